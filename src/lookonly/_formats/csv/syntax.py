"""Splits delimited text into cells, and says where its quoting is broken."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from lookonly._core.limits import MB

LONGEST_CELL = 128 * MB


class Syntax(NamedTuple):
    """How cells are written.

    Attributes:
        delimiter: One character.
        quote: One character, or "" if quotes mean nothing.
        escape: What precedes a quote inside quotes: a backslash, or "" if the quote is doubled.
        padded: Whether spaces after a delimiter are layout and no part of the cell.
    """

    delimiter: str = ","
    quote: str = '"'
    escape: str = ""
    padded: bool = False

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        """Return a `csv.reader`. It raises `parser().Error`, and can go on with the next line after."""
        reader = parser().reader(
            map(self._protected, lines) if self.escape else lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=parser().QUOTE_MINIMAL if self.quote else parser().QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=self.padded,
            strict=strict,
        )
        return _Unescaping(reader, self.delimiter) if self.escape else reader

    def _protected(self, line: str) -> str:
        """Double the backslashes that do not decide where a cell ends, as the parser would drop them."""
        if "\\" not in line:
            return line
        ends = (self.delimiter, self.quote, "\r", "\n")
        return re.sub(
            r"(?s)\\(.?)", lambda m: m[0] if m[1] and m[1] in ends else m[0].replace("\\", "\\\\"), line
        )

    def fault_in(self, record: str) -> int:
        """Return the offset of the quote that opens the first cell that does not end properly."""
        cells = re.match(f"(?:{self._cell(self._sound_inside)}{re.escape(self.delimiter)})*+ *", record)
        return cells.end() if cells else 0

    def mended(self, line: str, width: int) -> list[str]:
        """Split a line whose quotes were not doubled, in the way that comes nearest to `width` cells."""
        line = line.rstrip("\r\n")
        readings = (list(self._cells(line, inside)) for inside in (".*?", self._sound_inside))
        return min(readings, key=lambda cells: abs(len(cells) - width))

    @property
    def _sound_inside(self) -> str:
        quote = re.escape(self.quote)
        if self.escape:
            return rf"(?:[^{quote}\\]++|\\[\s\S]|{quote}{quote})*+"
        return f"(?:[^{quote}]++|{quote}{quote})*+"

    def _cell(self, inside: str) -> str:
        quote, delimiter = re.escape(self.quote), re.escape(self.delimiter)
        return f"{' *+' * self.padded}(?:{quote}{inside}{quote}|(?!{quote})[^{delimiter}\r\n]*+)"

    def _cells(self, line: str, inside: str) -> Iterator[str]:
        quote, delimiter = re.escape(self.quote), re.escape(self.delimiter)
        spaces = "" if self.delimiter == " " else " *+"
        quoted = re.compile(f"{spaces * self.padded}{quote}({inside}){quote}{spaces}(?:{delimiter}|()$)")
        at, may_close = 0, True
        while True:
            if may_close and (match := quoted.match(line, at)):
                yield match[1].replace((self.escape or self.quote) + self.quote, self.quote)
                if match[2] is not None:
                    return
                at = match.end()
                continue
            # Where no later quote can close this cell, none can close the next: searching again is quadratic.
            may_close = may_close and not (inside == ".*?" and line.startswith(self.quote, at))
            end = line.find(self.delimiter, at)
            cell = line[at:] if end < 0 else line[at:end]
            yield cell.lstrip(" ") if self.padded else cell
            if end < 0:
                return
            at = end + 1


class _Unescaping:
    """A reader that decodes what MySQL and PostgreSQL write, and keeps every other backslash."""

    def __init__(self, reader: Any, delimiter: str) -> None:
        self._reader = reader
        self._escapes = {"\\": "\\", "n": "\n", "r": "\r"} | ({"t": "\t"} if delimiter == "\t" else {})

    @property
    def line_num(self) -> int:
        return int(self._reader.line_num)

    def __iter__(self) -> Iterator[list[str]]:
        return self

    def __next__(self) -> list[str]:
        return [self._decoded(cell) if "\\" in cell else cell for cell in next(self._reader)]

    def _decoded(self, cell: str) -> str:
        if cell == "\\N":
            return ""
        is_path = re.search(r"\b[A-Za-z]:\\(?!\\)", cell)
        if is_path or not set(re.findall(r"(?s)\\(.?)", cell)) <= self._escapes.keys():
            return cell
        return re.sub(r"\\(.)", lambda escape: self._escapes[escape[1]], cell)


@cache
def parser() -> Any:
    """Our own instance of the C module behind `csv`, whose limit on a cell is a setting of the module."""
    from importlib.util import find_spec, module_from_spec

    spec = find_spec("_csv")
    assert spec is not None and spec.loader is not None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(LONGEST_CELL)
    return module


def split_lines(text: str) -> list[str]:
    """Split at LF, CRLF and CR, keeping them, and nowhere else."""
    return io.StringIO(text, newline="").readlines()
