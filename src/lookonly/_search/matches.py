"""The lines of one section that match, in whichever ways its view and the pattern call for."""

import heapq
from collections.abc import Iterator
from operator import attrgetter

from lookonly._search.hits import Hit, hex_hits, hits_in
from lookonly._search.pattern import Pattern
from lookonly._search.runs import Runs
from lookonly._views.view import Lines, View


class Matches:
    """The hits from line `start` on. `width` and `most_stretches` are as for `hits_in`."""

    def __init__(
        self, view: View, lines: Lines, start: int, pattern: Pattern, width: int, most_stretches: int | None
    ) -> None:
        self._runs = Runs(lines, start, pattern)
        self._spanning = None
        if view.is_binary:
            self._within_lines = hex_hits(view.file, start, pattern)
            return
        self._within_lines = hits_in(self._runs, pattern, width, most_stretches)
        if view.is_prose and pattern.as_phrase:
            from lookonly._search.prose import as_read
            from lookonly._search.spanning import Spanning

            self._spanning = Spanning(lines, start, pattern.as_phrase, width, as_read)
        elif pattern.across_lines:
            from lookonly._search.spanning import Spanning

            self._spanning = Spanning(lines, start, pattern.across_lines, width)

    @property
    def reached(self) -> int:
        """The first line that has not been searched, for a search that must stop."""
        return min(self._runs.reached, self._spanning.reached) if self._spanning else self._runs.reached

    def __iter__(self) -> Iterator[Hit]:
        if self._spanning is None:
            yield from self._within_lines
            return
        latest = 0
        for hit in heapq.merge(self._within_lines, self._spanning, key=attrgetter("number")):
            if hit.number > latest or hit.stretch:
                latest = hit.number
                yield hit
