"""Streams the rows of a delimited file, in constant memory."""

from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import counted, size_text
from lookonly._formats.csv.syntax import LONGEST_CELL, Syntax, parser, split_lines
from lookonly._text.text import Text
from lookonly._views.tables.header_row import TOTAL_STEMS, column_names, total_label

FENCE = "```"
"""Surrounds a table that was copied from a chat."""


class Dialect(NamedTuple):
    """All that is needed to read a delimited file. The first four fields are those of `Syntax`.

    Attributes:
        skip: Lines above the header, or above the first row if there is none.
        header: Whether the first row after those names the columns.
        columns: Unique names; `column_1` and so on where the file gives none.
        doubts: A sentence for each thing skipped, renamed or in doubt, and any option that overrules it.
        rival: A delimiter that fits nearly as well, or "".
        offset: The characters in the lines that are skipped.
        commented: Whether the file opens with `#` comments or a code fence, so that more may follow.
        body: The characters above the first row of data, if that is known.
    """

    delimiter: str
    quote: str
    escape: str
    padded: bool
    skip: int
    header: bool
    columns: tuple[str, ...]
    doubts: tuple[tuple[str, str], ...]
    rival: str
    offset: int
    commented: bool
    body: int | None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(sentence for sentence, _ in self.doubts)

    @property
    def syntax(self) -> Syntax:
        return Syntax(*self[:4])


class _Tally:
    """Keeps one sentence of a list of warnings up to date, since a reader may stop at any row."""

    def __init__(self, warnings: list[str] | None, sentence: str, noun: str = "row") -> None:
        self._warnings = warnings
        self._sentence = sentence
        self._noun = noun
        self._count = 0

    def add(self, where: object) -> None:
        if self._warnings is None:
            return
        if not self._count:
            self._where, self._slot = where, len(self._warnings)
            self._warnings.append("")
        self._count += 1
        self._warnings[self._slot] = self._sentence.format(counted(self._count, self._noun), self._where)


def rows(text: Text, dialect: Dialect, warnings: list[str] | None = None) -> Iterator[list[str]]:
    """Yield the cells of each row below the header, passing over empty rows.

    Args:
        text: The file.
        dialect: From `sniff`.
        warnings: Gains a sentence for each kind of irregular row met so far.
    """
    return (row for _, row in numbered_rows(text, dialect, warnings))


def records(
    text: Text, dialect: Dialect, warnings: list[str] | None = None
) -> Iterator[dict[str, str]] | Iterator[list[str]]:
    """Like `rows`, but under a header each row is a dict that has every column and loses no cell."""
    return _dicts(text, dialect, warnings) if dialect.header else rows(text, dialect, warnings)


def numbered_rows(
    text: Text, dialect: Dialect, warnings: list[str] | None = None, from_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    """Like `rows`, with the number of the line where each row begins.

    `from_line` is such a number from an earlier reading. The rows above it are left out where the
    encoding lets the file be entered there.
    """
    entry = text.offset_of(from_line) if from_line > dialect.skip + 1 else None
    if entry is not None:
        return _numbered_rows(text, dialect._replace(skip=from_line - 1, offset=0), warnings, entry)
    return islice(_numbered_rows(text, dialect, warnings, None), dialect.header, None)


def _dicts(text: Text, dialect: Dialect, warnings: list[str] | None) -> Iterator[dict[str, str]]:
    columns = dialect.columns
    width = len(columns)
    widened = list(columns)
    blank = dict.fromkeys(columns, "")
    short = _Tally(warnings, '{} had too few cells (first at line {}); the missing ones are "".')
    long = _Tally(warnings, "{} had more cells than the header (first at line {}), kept as column_N.")
    for number, row in numbered_rows(text, dialect, warnings):
        if len(row) == width:
            record = blank.copy()  # already the right size, so filling it never grows it
            record.update(zip(columns, row))  # noqa: B905 (the keyword costs a tenth of the time)
            yield record
            continue
        while len(row) > width and not row[-1].strip():
            row.pop()
        if len(row) > width:
            long.add(number)
            if len(row) > len(widened):
                widened = column_names(columns, len(row))
        elif len(row) < width:
            short.add(number)
        yield dict(zip_longest(widened[: max(width, len(row))], row, fillvalue=""))


class _Feed:
    """Gives the parser lines a block at a time, and keeps the block for when it fails on one."""

    def __init__(self, text: Text, offset: int, entry: int | None) -> None:
        self._text = text
        self._entry = entry
        self._offset = offset
        self._block: list[str] = []
        self._before = 0
        self.may_hold_total = False
        self.inner_ends = 0
        """How many of the parser's lines ended at a lone CR, where `read` goes on with the same line."""

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(self._blocks())

    def line(self, number: int) -> str:
        """Return the line that the parser took last, given how many it has taken."""
        return self._block[number - 1 - self._before]

    def _blocks(self) -> Iterator[list[str]]:
        for piece in self._whole_lines():
            folded = piece.lower()
            self.may_hold_total = any(stem in folded for stem in TOTAL_STEMS)
            if self._text.newline == "\n" and "\r" in piece and piece.count("\r") != piece.count("\r\n"):
                # One line at a time, so that the count is right whenever a row comes out.
                for line in split_lines(piece):
                    yield self._give([line])
                    self.inner_ends += line.endswith("\r")
            else:
                yield self._give(split_lines(piece))

    def _give(self, block: list[str]) -> list[str]:
        self._before += len(self._block)
        self._block = block
        return block

    def _whole_lines(self) -> Iterator[str]:
        held: list[str] = []
        size = 0
        for chunk in self._text.after(self._offset, self._entry):
            end = chunk.rfind(self._text.newline) + 1
            if end:
                yield "".join([*held, chunk[:end]])
                held, size = [], 0
            held.append(chunk[end:])
            size += len(held[-1])
            if size > WHOLE_FILE_BYTES:
                limit = size_text(WHOLE_FILE_BYTES)
                raise LookError("too_large", f"{self._text.file.path} has a line over the limit of {limit}.")
        if size:
            yield "".join(held)


def _numbered_rows(
    text: Text, dialect: Dialect, warnings: list[str] | None, entry: int | None
) -> Iterator[tuple[int, list[str]]]:
    syntax, width, first = dialect.syntax, len(dialect.columns), dialect.skip + 1
    empty = _Tally(warnings, "Skipped {} (first at line {}).", "empty row")
    comments = _Tally(warnings, "Skipped {} below the header (first at line {}).", "comment line")
    mended = _Tally(warnings, "{} had a stray quote, kept as text (first at {}).")
    totals = _Tally(warnings, "{1} looks like a total; it was kept as data ({0} in all).")
    feed = _Feed(text, dialect.offset, entry)
    reader = syntax.reader(feed)
    commented = dialect.commented
    taken = 0
    is_watched = warnings is not None
    header_line = first if dialect.header and entry is None else 0
    while True:
        try:
            for row in reader:
                number, taken = first + taken - feed.inner_ends, reader.line_num
                if not (row and row[0].strip()) and not any(map(str.strip, row)):
                    empty.add(number)
                elif commented and row == [FENCE]:
                    continue
                elif commented and len(row) < width and row[0].startswith("#"):
                    comments.add(number)
                else:
                    if (
                        is_watched
                        and feed.may_hold_total
                        and number != header_line
                        and (label := total_label(row))
                    ):
                        totals.add(f'The row "{label}" (line {number})')
                    yield number, row
            return
        except parser().Error as error:
            if reader.line_num > taken + 1 or "expected after" not in str(error):
                raise _broken(text, dialect, entry, taken, reader.line_num, str(error)) from None
        number, taken = first + taken - feed.inner_ends, reader.line_num
        line = feed.line(taken)
        mended.add(f"line {number}, column {syntax.fault_in(line) + 1}")
        yield number, syntax.mended(line, width)


def _broken(text: Text, dialect: Dialect, entry: int | None, before: int, last: int, cause: str) -> LookError:
    """Describe the row that begins after `before` of the parser's lines, and failed in line `last`."""
    lines = iter(_Feed(text, dialect.offset, entry))
    number = dialect.skip + 1 + sum(line.endswith(text.newline) for line in islice(lines, before))
    record = "".join(islice(lines, min(last - before, 1000)))
    at = dialect.syntax.fault_in(record) if dialect.quote else 0
    number += record.count(text.newline, 0, at)
    where = f"line {number}, column {at - record.rfind(text.newline, 0, at)}"
    if "limit" in cause:
        return LookError(
            "too_large",
            f"{text.file.path} has a cell over the limit of {size_text(LONGEST_CELL)} at {where}. "
            "A quote there may never be closed.",
        )
    return LookError(
        "bad_format",
        f"{text.file.path} has broken quoting at {where}: the quote that opens there is not closed at the "
        'end of a cell. Read the file as text. If its quotes are plain text, give readFile "quote": "", '
        "or query FROM read_csv('FILE', quote='').",
    )
