"""JSON records: one on each line that is not blank, or pretty-printed in a row, as jq writes them."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._formats.json.kinds import is_spread
from lookonly._text import Text
from lookonly._views.trees.faults import warn_once

# Before a record, RFC 7464 puts a separator, and joining files leaves their byte-order marks.
_MARKS = "\x1e\ufeff"
_BETWEEN = re.compile(rf"(?:[\s{_MARKS}]++|(?://|```)[^\r\n]*+)*+")
_OPENS_RECORD = re.compile(rf"[\r\n](?=[\[{{{_MARKS}])")
_SKIP = json.JSONDecoder().raw_decode
_PASSED_OVER = "Lines that are comments or code fences were passed over"


def line_batches(chunks: Iterable[str], newline: str, path: str) -> Iterator[tuple[list[str], bool]]:
    """Yield whole lines without their `newline`, a block at a time, and whether the last of them had one."""
    held: list[str] = []
    size = 0
    for chunk in chunks:
        *lines, rest = chunk.split(newline)
        if lines:
            lines[0] = "".join([*held, lines[0]])
            held, size = [], 0
            yield lines, True
        held.append(rest)
        size += len(rest)
        _require_holdable(size, path, "line")
    if size:
        yield ["".join(held)], False


def record_lines(text: Text, skip: int = 0, warnings: list[str] | None = None) -> Iterator[tuple[int, str]]:
    """Yield the first line's number and the text of each record, after the first `skip` of them."""
    if is_spread(text):
        yield from islice(_spread_records(text, [] if warnings is None else warnings), skip, None)
        return
    number = 1
    for lines, _ in line_batches(text.chunks(), text.newline, text.file.path):
        found = [each for each in enumerate(lines, number) if _is_record(each[1])]
        if warnings is not None and len(found) < sum(map(bool, map(str.strip, lines))):
            warn_once(warnings, _PASSED_OVER)
        yield from ((at, line.lstrip(_MARKS).removesuffix("\r")) for at, line in found[skip:])
        skip = max(skip - len(found), 0)
        number += len(lines)


def count_records(text: Text) -> int:
    if is_spread(text):
        return sum(1 for _ in record_lines(text))
    batches = line_batches(text.chunks(), text.newline, text.file.path)
    return sum(sum(map(_is_record, lines)) for lines, _ in batches)


def records(text: Text, warnings: list[str]) -> Iterator[Any]:
    from lookonly._formats.json.values import parse_json

    path = text.file.path
    return (parse_json(line, path, warnings, number) for number, line in record_lines(text, 0, warnings))


def _spread_records(text: Text, warnings: list[str]) -> Iterator[tuple[int, str]]:
    chunks, held, at, number, is_last = text.chunks(), "", 0, 1, False
    while at < len(held) or not is_last:
        between = _BETWEEN.match(held, at)
        start = between.end() if between else at
        end = _record_end(held, start)
        if not is_last and len(held) - end <= len("e+"):  # even a number may go on
            pieces, wanted = [held[at:]], len(held) - at
            _require_holdable(wanted, text.file.path, "record")
            while wanted >= 0 and (chunk := next(chunks, "")):
                pieces.append(chunk)
                wanted -= len(chunk)
            held, at, is_last = "".join(pieces), 0, wanted >= 0
            continue
        if held[at:start].strip(_MARKS + " \t\r\n"):
            warn_once(warnings, _PASSED_OVER)
        if start < end:
            yield number + held.count(text.newline, at, start), held[start:end].rstrip()
        number, at = number + held.count(text.newline, at, end), end


def _record_end(held: str, start: int) -> int:
    """One that is not strict JSON is taken to last until a line opens another."""
    try:
        end = _SKIP(held, start)[1]
    except (ValueError, RecursionError) as error:
        end = max(getattr(error, "pos", 0) - 1, start)
    else:
        # The 2024 of a stray 2024-03-01 is no record.
        if held[end - 1] in ']}"' or not held[end : end + 1].strip():
            return end
    following = _OPENS_RECORD.search(held, end)
    return following.start() if following else len(held)


def _require_holdable(size: int, path: str, what: str) -> None:
    if size > WHOLE_FILE_BYTES:
        raise LookError("too_large", f"{path} has a {what} over the limit of {size_text(WHOLE_FILE_BYTES)}.")


def _is_record(line: str) -> bool:
    return line[:1] == "{" or not (
        (rest := line.lstrip(_MARKS).strip()) == "" or rest.startswith(("//", "```"))
    )
