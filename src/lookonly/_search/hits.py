"""The lines that match in one section, and the lines around them."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._fs.files import BLOCK
from lookonly._search.literals import ESCAPE, without_colours
from lookonly._search.pattern import Pattern
from lookonly._search.runs import OVERLAP, Run
from lookonly._views.hex import HexLines
from lookonly._views.view import Lines


class Hit(NamedTuple):
    """A line to show. `stretch` counts from 0 the places that are shown of one long line."""

    number: int
    text: str
    stretch: int = 0
    is_context: bool = False


def hits_in(runs: Iterable[Run], pattern: Pattern, width: int, most_stretches: int | None) -> Iterator[Hit]:
    """Yield each line that matches, or for a line of over `width` bytes the stretch around each match."""
    latest = stretch = shown_to = 0
    for run in runs:
        for number, before, data in _matching(run, pattern):
            if len(data) <= width and not before:
                yield Hit(number, data.decode("utf-8", "replace"))
                continue
            if number != latest:
                latest, stretch, shown_to = number, 0, 0
            line = Run(data, (), before, run.cut)
            for column, text in _stretches(line, pattern, min(width, 400)):
                if most_stretches is not None and stretch >= most_stretches:
                    if stretch == most_stretches:
                        yield Hit(
                            number, f"[column {column}] … and on; search this file alone for all", stretch
                        )
                    stretch += 1
                    break
                # Pieces of a line overlap, so the same match can come twice.
                if column + len(text) > shown_to:
                    yield Hit(number, f"[column {column}] {text}", stretch)
                    stretch, shown_to = stretch + 1, column + len(text)


def hex_hits(file: File, start: int, pattern: Pattern) -> Iterator[Hit]:
    """Search the bytes of a binary file, and yield the line of its hex dump in which each match begins."""
    dump = HexLines(file)
    offset = (start - 1) * dump.WIDTH
    latest = 0
    for block in file.blocks(offset):
        data = block + file.read_at(offset + len(block), OVERLAP) if len(block) == BLOCK else block
        for first, last in pattern.lines(data):
            for found, _ in pattern.spans(data[first:last], 0, last - first, 1):
                number = (offset + first + found) // dump.WIDTH + 1
                if first + found < len(block) and number > latest:
                    latest = number
                    yield Hit(*next(dump.read(number)))
        offset += len(block)


def with_context(hits: Iterable[Hit], lines: Lines, context: int, width: int) -> Iterator[Hit]:
    """Add the lines before and after each hit, each line once."""

    def between(first: int, last: int) -> Iterator[Hit]:
        near = takewhile(lambda line: line[0] <= last, lines.read(first)) if first <= last else ()
        return (Hit(number, shortened(text, width), is_context=True) for number, text in near)

    latest = 0
    for hit in hits:
        owed = min(latest + context, hit.number - 1) if latest else 0
        yield from between(latest + 1, owed)
        yield from between(max(hit.number - context, owed + 1), hit.number - 1)
        yield hit
        latest = hit.number
    if latest:
        yield from between(latest + 1, latest + context)


def _matching(run: Run, pattern: Pattern) -> Iterable[tuple[int, int, bytes]]:
    """Return each matching line's number, how many of its characters came before the run, and its text."""
    found = _matching_as_written(run, pattern)
    if ESCAPE not in run.data:
        return found
    written = {line[0]: line for line in found}
    plain = _matching_as_written(run._replace(data=without_colours(run.data)), pattern)
    return sorted(({line[0]: line for line in plain} | written).values())


def _matching_as_written(run: Run, pattern: Pattern) -> Iterator[tuple[int, int, bytes]]:
    index = counted_to = 0
    for first, last in pattern.lines(run.data, *run.bounds):
        index += run.data.count(b"\n", counted_to, first)
        counted_to = first
        yield run.numbers[index], run.column if first == 0 else 0, run.data[first:last]


def _stretches(line: Run, pattern: Pattern, width: int) -> Iterator[tuple[int, str]]:
    """Yield the column and text of stretches that between them show every match."""
    data, column, counted_to = line.data, line.column + 1, 0
    for found, _ in pattern.spans(data, *line.bounds, gap=width // 2):
        if line.cut and found > len(data) - OVERLAP // 2:
            return  # the next piece has it too, and what follows it
        first = _character_start(data, max(found - width // 4, 0))
        last = _character_start(data, first + width)
        column += len(data[counted_to:first].decode("utf-8", "replace"))
        counted_to = first
        yield column, data[first:last].decode("utf-8", "replace") + "…" * (line.cut or last < len(data))


def _character_start(data: bytes, at: int) -> int:
    for start in range(at, max(at - 4, -1), -1):
        if start >= len(data) or data[start] & 0xC0 != 0x80:
            return start
    return at
