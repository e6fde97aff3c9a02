"""The content that `readFile` returns."""

from itertools import islice
from typing import Any, NamedTuple

from lookonly._core.errors import LookError
from lookonly._fs import MemoryFile
from lookonly._readfile.ranges import text_between
from lookonly._readfile.rows import Rows
from lookonly._readfile.subject import Subject
from lookonly._text import Text
from lookonly._text.encoding import UTF8
from lookonly._views.trees.collector import collector_paused
from lookonly._views.trees.pointer import follow, member


class Contents(NamedTuple):
    value: Any
    bytes_read: int
    is_partial: bool


class OverMaxSize(LookError):
    def __init__(self, subject: Subject) -> None:
        request, size = subject.request, subject.stored.size
        super().__init__(
            "too_large",
            f"{subject.file.path} ({size:,} bytes) has more to read than maxSize, {request.max_size:,}. "
            f"Raise maxSize, use streamFile, or read a range such as startByte={request.start}, "
            f"endByte={request.start + max(request.max_size, 1) - 1}.",
        )


def contents_of(subject: Subject) -> Contents:
    request, text = subject.request, subject.text
    length = subject.length(request.max_size)
    takes_few = "maxRows" in request.options and subject.format in ("csv", "jsonl")
    if length > request.max_size and not takes_few:
        raise OverMaxSize(subject)
    if text is None:
        return Contents(subject.file.read_at(request.start, length), length, not subject.is_whole)
    if subject.format not in ("text", "document"):
        known = len(subject.warnings)
        try:
            with collector_paused(length):
                return _parsed(subject, text, length)
        except LookError as error:
            may_be_text = request.mode == "auto" and length <= request.max_size
            if not may_be_text or error.kind not in ("bad_format", "too_large"):
                raise
            subject.warnings[known:] = [f"Given as text, since {error.message}"]
            subject.format = "text"
    return Contents(_string(subject, text), length, not subject.is_whole)


def parsed_whole(kind: str, text: Text, warnings: list[str]) -> Any:
    """Parse JSON, YAML, TOML or XML."""
    if kind == "json":
        from lookonly._formats.json.values import load_json

        return load_json(text, warnings)
    if kind == "yaml":
        from lookonly._formats.yaml import load_yaml

        return load_yaml(text, warnings)
    if kind == "toml":
        from lookonly._formats.toml import TomlView

        return TomlView(text).value()
    from lookonly._formats.xml.values import load_xml

    return load_xml(text, warnings)


def range_as_text(subject: Subject, text: Text) -> Text:
    """Return the range as a text of its own, for a parser."""
    if subject.is_whole:
        return text
    file, request = text.file, subject.request
    key = (file.key, text.encoding, request.start, request.stop)
    path = f"the range of {file.path} from byte {request.start}"
    return Text(MemoryFile(_string(subject, text).encode("utf-8", "replace"), path, file.name, key), UTF8)


def at_pointer(subject: Subject, value: Any) -> Any:
    return follow(value, subject.request.options.get("pointer", ""), member, subject.file.path)[0]


def _string(subject: Subject, text: Text) -> str:
    if subject.is_whole:
        return text.whole()
    return "".join(text_between(text, subject.request.start, subject.request.stop))


def _parsed(subject: Subject, text: Text, length: int) -> Contents:
    if subject.format in ("csv", "jsonl"):
        found = _rows(subject, text, length)
    elif length == 0 and subject.request.ranged:
        return Contents(None, 0, not subject.is_whole)
    else:
        value = parsed_whole(subject.format, range_as_text(subject, text), subject.warnings)
        found = Contents(value, length, not subject.is_whole)
    return found._replace(value=at_pointer(subject, found.value))


def _rows(subject: Subject, text: Text, length: int) -> Contents:
    request, most = subject.request, subject.request.options.get("maxRows")
    is_cut = length > request.max_size
    rows = Rows(subject, text, request.start + request.max_size if is_cut else request.stop)
    remaining = iter(rows)
    taken = list(islice(remaining, most))
    if is_cut and len(taken) != most:
        raise OverMaxSize(subject)
    try:
        has_more = is_cut or any(True for _ in remaining)
    except LookError as error:
        if error.kind != "bad_format":
            raise
        has_more = True  # and what is wrong with it was not asked for
    rows.finish()
    read = min(rows.stretch.reached, length, request.max_size) if has_more else length
    return Contents(taken, read, has_more or not subject.is_whole)
