"""What `streamFile` yields."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from lookonly._core.errors import LookError
from lookonly._core.wording import listed
from lookonly._formats.json.records import line_batches
from lookonly._readfile.contents import at_pointer, parsed_whole, range_as_text
from lookonly._readfile.ranges import text_between
from lookonly._readfile.rows import Rows
from lookonly._readfile.subject import Subject
from lookonly._text import Text
from lookonly._text.utf8 import Stretch, Transcoded, as_utf8


def stream_of(subject: Subject) -> Iterator[Any]:
    request, text = subject.request, subject.text
    if text is None:
        yield from Stretch(subject.file, request.start, request.stop).blocks()
    elif subject.format in ("text", "document"):
        yield from _lines(subject, text)
    elif "pointer" in request.options and subject.format not in ("json", "toml"):
        raise LookError("bad_argument", f"streamFile takes no pointer for {subject.format}; readFile does.")
    elif subject.format in ("csv", "jsonl"):
        rows = Rows(subject, text, request.stop)
        yield from islice(rows, request.options.get("maxRows"))
        rows.finish()
    elif not request.ranged or subject.length(1):
        yield from islice(_values(subject, range_as_text(subject, text)), request.options.get("maxRows"))


def _lines(subject: Subject, text: Text) -> Iterator[str]:
    start, stop = subject.request.start, subject.request.stop
    chunks = text.chunks() if subject.is_whole else text_between(text, start, stop)
    for lines, ended in line_batches(chunks, text.newline, text.file.path):
        yield from [line + text.newline for line in lines] if ended else lines


def _values(subject: Subject, text: Text) -> Iterable[Any]:
    if subject.format == "json":
        return _json_items(subject, text)
    if subject.format == "xml":
        from lookonly._formats.xml.values import children

        return children(text, subject.warnings)
    if subject.format == "yaml":
        from lookonly._formats.yaml.values import documents

        return documents(text, subject.warnings)
    return [at_pointer(subject, parsed_whole(subject.format, text, subject.warnings))]


def _json_items(subject: Subject, text: Text) -> Iterator[Any]:
    from lookonly._formats.json.scanner import Scanner
    from lookonly._views.trees.pointer import joined

    pointer = subject.request.options.get("pointer", "")
    # A key is followed to the end of its object, and going back costs a transcoded file a second pass.
    scanner = Scanner(as_utf8(text) if pointer else Transcoded(text), text.newline)
    node, pointer = scanner.find(pointer)
    if node.opener != b"[":
        members = islice(scanner.members(node), 100) if node.is_container else ()
        arrays = [joined(pointer, key) for key, child in members if child.opener == b"["]
        advice = f"Name one with parseOptions.pointer: {listed(arrays)}." if arrays else "Use readFile."
        raise LookError(
            "bad_format", f"{pointer or 'the top level'} of {text.file.path} is no array to stream. {advice}"
        )
    yield from scanner.items(node)
    subject.warnings += scanner.warnings
