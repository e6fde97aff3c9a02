"""The rows of CSV and JSONL, from the whole file or from the lines that begin in a range."""

from collections.abc import Iterator
from typing import Any

from lookonly._core.errors import LookError
from lookonly._formats.json.kinds import is_spread
from lookonly._readfile.ranges import line_start
from lookonly._readfile.subject import Subject
from lookonly._text import Text
from lookonly._text.utf8 import Stretch

_CUT_CELL = "The range may begin or end inside a quoted cell of several lines."


class Rows:
    """Iterates once. `stretch` says how much was read for that."""

    def __init__(self, subject: Subject, text: Text, stop: int | None) -> None:
        self._subject = subject
        self._whole = text
        self._dialect = None
        options = subject.request.options
        if subject.format == "csv":
            from lookonly._formats.csv.dialect import sniff

            self._dialect = sniff(
                text,
                delimiter=options.get("delimiter"),
                quote=options.get("quote"),
                header=options.get("header", True),
                skip_rows=options.get("skipRows"),
            )
            subject.warnings += self._dialect.warnings
        elif not subject.is_whole and is_spread(text):
            raise LookError(
                "bad_argument",
                f"the records of {text.file.path} are not one to a line, so a range would cut them. "
                'Use maxRows, streamFile or readMode "text".',
            )
        # Later rows go under the file's own opening, so that they have its header.
        self._begin = line_start(text, subject.request.start) if subject.request.start else 0
        prefix = text.file.read_at(0, self._first_row()) if self._begin else b""
        self._begin = max(self._begin, len(prefix))
        end = None if stop is None else max(line_start(text, stop), self._begin or self._first_row())
        self.stretch = Stretch(text.file, self._begin, end, prefix)
        self._text = Text(self.stretch, text.encoding)

    def __iter__(self) -> Iterator[Any]:
        warnings = self._subject.warnings
        try:
            if self._dialect is None:
                from lookonly._formats.json.records import records as json_records

                yield from json_records(self._text, warnings)
            else:
                from lookonly._formats.csv.dialect import records

                self._check_cut()
                yield from records(self._text, self._dialect, warnings)
        except LookError as error:
            remarks = [_CUT_CELL] if _CUT_CELL in warnings else []
            if self._begin:
                remarks.append(self._numbering())
            if remarks and error.kind in ("bad_format", "bad_encoding"):
                raise LookError(error.kind, " ".join([error.message, *remarks])) from None
            raise

    def finish(self) -> None:
        """Pass on what reading has shown."""
        self._whole.encoding, self._whole.strays = self._text.encoding, self._text.strays
        if self._begin and any("at line" in warning for warning in self._subject.warnings):
            self._subject.warnings.append(self._numbering())

    def _first_row(self) -> int:
        if self._dialect is None:
            return self._whole.encoding.mark
        from lookonly._formats.csv.dialect import numbered_rows

        first = next(numbered_rows(self._whole, self._dialect), None)
        offset = self._whole.offset_of(first[0]) if first else None
        return self._whole.file.size if offset is None else offset

    def _check_cut(self) -> None:
        quote = self._dialect.quote if self._dialect and not self._subject.is_whole else ""
        if (
            quote
            and sum(chunk.count(quote) for chunk in Text(self.stretch, self._text.encoding).chunks()) % 2
        ):
            self._subject.warnings.append(_CUT_CELL)

    def _numbering(self) -> str:
        return f"Positions are counted as if the rows began with the one at byte {self._begin}."
