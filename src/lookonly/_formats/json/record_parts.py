"""A record of JSON Lines by its index, and the shape of them all."""

import re
from collections.abc import Iterable
from typing import Any

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted, shortened
from lookonly._formats.json.kinds import is_spread
from lookonly._formats.json.parts import SAMPLED_BYTES, sampled_members, sampled_value, shown_value
from lookonly._formats.json.records import count_records, record_lines, records
from lookonly._formats.json.scanner import Scanner
from lookonly._formats.json.values import parse_json
from lookonly._fs import MemoryFile
from lookonly._text import Text
from lookonly._views.trees.shape import NOTHING, Sample, SomeItems
from lookonly._views.trees.views import Shown

_COUNTED_BYTES = 64 * MB  # past this the outline counts lines, which is much quicker


def shown_record(text: Text, pointer: str) -> Shown:
    scanner, above, rest = _record(text, pointer)
    return shown_value(scanner, rest, above)


def sampled_record(text: Text, pointer: str) -> Sample:
    scanner, above, rest = _record(text, pointer)
    return sampled_value(scanner, rest, above)


def members_at(text: Text, pointer: str) -> Iterable[tuple[Any, Any]]:
    if not pointer:
        return enumerate(records(text, []))
    scanner, _, rest = _record(text, pointer)
    return sampled_members(scanner, rest)


def sampled_file(text: Text) -> Sample:
    """Take the first records. A log with a few other lines, or a last one half written, still has a shape."""
    sample = SomeItems()
    faults: list[tuple[int, LookError]] = []
    size = 0
    for number, line in record_lines(text):
        if size > SAMPLED_BYTES:
            break
        size += len(line) + 20
        try:
            sample.append(parse_json(line, text.file.path, [], number))
        except LookError as error:
            if error.kind != "bad_format":
                raise
            faults.append((number, error))
            sample.append(NOTHING)
    if faults and len(faults) == len(sample):
        raise faults[0][1]
    is_counted = size <= SAMPLED_BYTES or (text.file.known_size or 0) <= _COUNTED_BYTES or is_spread(text)
    sample.total = len(sample) if size <= SAMPLED_BYTES else _count(text) if is_counted else text.count()
    notes = [f"not JSON: {counted(len(faults), 'record')}, first at line {faults[0][0]}"] if faults else []
    total = counted(sample.total, "record" if is_counted else "line")
    return Sample(
        sample, "", notes, f"{total}; /0 is the first record, /-1 the last" if sample else "no records"
    )


def _count(text: Text) -> int:
    return CACHE.get((text.file.key, "JSONL records", text.encoding), lambda: count_records(text))


def _record(text: Text, pointer: str) -> tuple[Scanner, str, str]:
    """Return a scanner of the record that a pointer begins with, the pointer to it, and the rest."""
    file = text.file
    match = re.fullmatch(r"(?s)[/\[]?(-?[0-9]{1,18})\]?([/.\[].*)?", pointer)
    if not match or match[2] == "..":
        raise LookError(
            "bad_argument",
            f'"{shortened(pointer, 200)}" must begin with a record of {file.path}, as in /0/name.',
        )
    index = int(match[1]) + (_count(text) if int(match[1]) < 0 else 0)
    key = (file.key, "JSONL record", text.encoding, index)
    found = CACHE.get(
        key,
        lambda: next(record_lines(text, index), None) if index >= 0 else None,
        lambda found: len(found[1]) if found else 0,
    )
    if found is None:
        total = counted(_count(text), "record")
        raise LookError("bad_argument", f"{file.path} has no record /{match[1]}: it has {total}, from /0.")
    record = MemoryFile(found[1].encode("utf-8", "replace"), file.path, file.name, key)
    return Scanner(record, text.newline, found[0]), f"/{index}", match[2] or ""
