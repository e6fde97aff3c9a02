"""Goes through folders, archives and sections in order, and turns their hits into rows."""

import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial

from lookonly._core.deadline import Timeout, at_most, checkpoint, grace
from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row, note
from lookonly._core.wording import counted, listed, shortened
from lookonly._formats.opening import is_dropped, view_or_archive
from lookonly._fs import File, Folder
from lookonly._search.ahead import Converters
from lookonly._search.coverage import Coverage, advice_on
from lookonly._search.hits import Hit, with_context
from lookonly._search.matches import Matches
from lookonly._search.order import Found, PicturesLeft, files_in
from lookonly._search.pattern import Pattern
from lookonly._search.places import FIRST_PLACE, Place, as_start, from_start
from lookonly._search.prefilter import RULED_OUT, Prefilter
from lookonly._search.table_heads import header_above
from lookonly._search.transcripts import TRANSCRIPTS, transcribe, transcribed
from lookonly._views.view import Content, Section, View

_STRETCHES_IN_A_TREE = 3  # of one long line: a minified bundle must not crowd out every other file
_LINES_UNDER_A_HEADING = 60  # with context, which are held until their heading can say which of them match
_COUNTING_SECONDS = 0.05, 1.0
_HITS_IN_A_PAGE = 200  # roughly


class Search:
    """One page of one search.

    Args:
        start: A place from a footer, or the ordinal of a hit.
        limit: Most matching lines, or files, to show.
        width: Most bytes of a line to show whole.
    """

    def __init__(
        self,
        target: View | Folder,
        pattern: Pattern,
        *,
        glob: str | None,
        ignored: bool,
        context: int,
        files_only: bool,
        start: int,
        limit: int | None,
        width: int,
    ) -> None:
        self._target = target
        self._pattern = pattern
        self._glob = glob
        self._ignored = ignored
        self._context = context
        self._files_only = files_only
        self._width = width
        self._start = start
        self._limit = limit
        self._resume = from_start(start) if start >= FIRST_PLACE else ()
        self._to_skip = 0 if self._resume else start - 1
        self._coverage = Coverage()
        self._files = 0
        self._place = self._resume
        """The first place not yet searched and shown."""
        self._entry: tuple[Place, str] | None = None
        """The file being searched in a folder."""
        self._matching: Counter[str] = Counter()
        """The matching lines met so far, by file."""
        self._shown = 0
        self._has_more = True
        self._is_counting = False
        self._began = time.monotonic()
        self._prefilter = Prefilter(pattern)
        enough = None if files_only else min(limit or _HITS_IN_A_PAGE, _HITS_IN_A_PAGE)
        self._converters = Converters(TRANSCRIPTS, partial(transcribe, pattern, enough))
        self._all_rows = self._rows_of(target, (), self._resume)

    def close(self) -> None:
        """Stop the work that was begun ahead of the page."""
        self._all_rows.close()
        self._converters.close()

    def title(self) -> str:
        """Ask last: for a page that is cut, this counts on for a moment to say how much more there is."""
        target = self._target
        what = "files that match" if self._files_only and isinstance(target, Folder) else "matching lines"
        facts = [target.title if isinstance(target, View) else target.path, what]
        if 1 < self._start < FIRST_PLACE:
            facts.append(f"from match {self._start:,} (start counts matches, not lines)")
        left_out = self._coverage.summary() if isinstance(target, Folder) else ""
        return " · ".join(filter(None, (*facts, self._extent() if self._has_more else "", left_out)))

    def rows(self) -> Iterator[Row]:
        row = None
        try:
            for row in self._all_rows:
                yield row
                if isinstance(row, Pause):
                    return
        except Timeout as timeout:
            self._has_more = False
            yield self._pause(timeout)
            return
        self._has_more = False
        texts = ([] if row else [self._nothing_found()]) + self._coverage.remarks(row is not None)
        yield from (note(text, row.start if row else self._start) for text in texts)

    def _extent(self) -> str:
        self._is_counting, is_whole = True, False
        least, most = _COUNTING_SECONDS
        with (
            suppress(Timeout, LookError),
            at_most(min(max((time.monotonic() - self._began) / 2, least), most)),
        ):
            for _ in self._all_rows:
                pass
            is_whole = True
        extent = f"{'' if is_whole else 'at least '}{self._matching.total():,} from here on"
        if isinstance(self._target, View):
            return extent
        top, places = len(self._target.path_of("")), Counter[str]()
        for path, count in self._matching.items():
            name, slash, _ = path[top:].partition("/")
            places[shortened(name, 40) + slash] += count
        where = listed((f"{name} {count:,}" for name, count in places.most_common()), 4)
        return f"{extent}, in {counted(len(self._matching), 'file')}: {where}"

    def _pause(self, timeout: Timeout) -> Pause:
        if self._to_skip:
            raise timeout
        if as_start(self._place) != as_start(self._resume) and self._place > self._resume:
            why = (
                str(timeout)
                if isinstance(timeout, PicturesLeft)
                else "out of time; the footer goes on from here"
            )
            return Pause(None, why, as_start(self._place))
        if self._entry is None:
            raise timeout
        # A whole call was not enough to get anywhere in this file, so another would not be either.
        place, path = self._entry
        after = (*place[:-1], place[-1] + 1)
        return Pause(None, f"{path} could not be searched in the time for one call", as_start(after))

    def _nothing_found(self) -> str:
        if self._to_skip:
            return f"no further match: there are only {self._start - 1 - self._to_skip:,}"
        said = "no match" if self._start == 1 else "no further match"
        if isinstance(self._target, Folder):
            files = counted(self._files + self._prefilter.taken_out, "file")
            said += f" in {files}" + (" that glob allows" if self._glob else "")
        return "; ".join([said, *advice_on(self._pattern)]) if self._start == 1 else said

    def _rows_of(self, target: View | Folder, place: Place, resume: Place) -> Generator[Row, None, None]:
        if isinstance(target, Folder):
            yield from self._folder(target, place, resume)
        elif not self._coverage.passes_over(target, bool(place)):
            yield from (
                self._count(target, place) if self._files_only else self._sections(target, place, resume)
            )

    def _folder(self, top: Folder, place: Place, resume: Place) -> Iterator[Row]:
        glob = None if place else self._glob
        index = first = resume[0] if resume else 0

        def ahead(found: Iterator[Found]) -> Iterator[Found]:
            return self._converters.ahead_of(self._prefilter.sift(top, found))

        found = files_in(top, glob, self._ignored, self._coverage, first, ahead=ahead)
        try:
            for index, (folder, name, kind) in found:
                self._files += 1
                checkpoint("searching files", self._files + self._prefilter.taken_out)
                if kind == "file":
                    yield from self._file(folder, name, (*place, index), resume[1:] if index == first else ())
                elif kind != RULED_OUT:
                    self._coverage.add_link(folder, name)
        except Timeout:
            self._place = max(self._place, (*place, index))
            raise

    def _file(self, folder: Folder, name: str, place: Place, resume: Place) -> Iterator[Row]:
        self._entry = (place, folder.path_of(name))
        try:
            file = folder.open(name)
            if isinstance(file, File):
                with file:
                    for count, row in enumerate(self._rows_of_file(file, folder, place, resume)):
                        if not (count or self._is_counting) and is_dropped(folder, name):
                            yield note(f"{file.path} is no longer part of its Delta table", row.start)
                        file.verify()  # one file's change must not fail the search, nor misnumber a hit
                        yield row
        except LookError as error:
            self._coverage.add_failure(error, folder.path_of(name))
        self._place, self._entry = (*place[:-1], place[-1] + 1), None

    def _rows_of_file(self, file: File, folder: Folder, place: Place, resume: Place) -> Iterator[Row]:
        view = transcribed(file)
        if view is None or view.may_match(self._pattern):
            yield from self._rows_of(view or view_or_archive(file, folder), place, resume)
            return
        for section in view.searched_sections():
            self._coverage.load(view, section)

    def _count(self, view: View, place: Place) -> Iterator[Row]:
        count, ending = 0, ""
        try:
            for section in self._sections_of(view):
                lines = self._load(view, section).lines
                for hit in Matches(view, lines, 1, self._pattern, self._width, 1):
                    count += not hit.stretch
        except Timeout:
            if not count or self._is_counting:
                raise
            ending = " when time ran out"
        if count and not self._skips():
            self._matching[view.file.path] = count
            if len(self._matching) - 1 == self._limit:
                yield Pause(None, "limit reached", as_start(place))
            yield Row(view.file.path, counted(count, "matching line") + ending, as_start(place))

    def _sections(self, view: View, place: Place, resume: Place) -> Iterator[Row]:
        sections = self._sections_of(view)
        if len(sections) == 1:
            yield from self._section(view, sections[0], place, resume)
            return
        first = resume[0] if resume else 0
        for index, section in enumerate(sections[first:], first):
            self._place = max(self._place, (*place, index))
            checkpoint("searching", index, len(sections))
            yield from self._section(view, section, (*place, index), resume[1:] if index == first else ())

    def _sections_of(self, view: View) -> list[Section]:
        with grace() if self._is_counting else nullcontext():
            return list(view.searched_sections())

    def _load(self, view: View, section: Section) -> Content:
        # Stopping in a conversion would end its worker, which a mere count is not worth.
        with grace() if self._is_counting else nullcontext():
            return self._coverage.load(view, section)

    def _section(self, view: View, section: Section, place: Place, resume: Place) -> Iterator[Row]:
        content = self._load(view, section)
        resume = (*resume, 0, 0)[:2]
        first, stretches = max(resume[0] - self._context, 1), _STRETCHES_IN_A_TREE if self._entry else None
        matches = Matches(view, content.lines, first, self._pattern, self._width, stretches)
        hits: Iterable[Hit] = (hit for hit in matches if not self._skips())
        if self._context and not self._is_counting:
            hits = with_context(hits, content.lines, self._context, self._width)
        hits = (hit for hit in hits if (hit.number, hit.stretch) >= resume)
        path, latest, shown_under, shown_header = view.file.path, None, "", 0
        try:
            for group in self._groups(hits):
                found = [hit.number for hit in group if not hit.is_context and not hit.stretch]
                is_past_limit = bool(found) and self._shown == self._limit
                self._matching[path] += len(found)
                self._shown += len(found)
                if self._is_counting:
                    continue
                part = section.name or self._symbol_at(view, found[0] if found else group[0].number)
                heading = path + (f" · part: {part}" if part else "")
                start = as_start((*place, group[0].number, group[0].stretch))
                if is_past_limit:
                    yield Pause(None, "limit reached", start)
                    continue
                if self._context or heading != shown_under:
                    marks = self._context and found and f"match at {', '.join(map(str, found))}"
                    texts = (heading, None if shown_under else content.reminder, marks)
                    yield from (note(shortened(text, 5000), start) for text in texts if text)
                    shown_under = heading
                is_row = view.is_prose and group[0].text.startswith("|")
                header = header_above(content.lines, group[0].number) if is_row else None
                if header and header[0] != shown_header:
                    yield note(f"columns: {shortened(header[1], self._width)}", start)
                    shown_header = header[0]
                for latest in group:
                    yield Row(latest.number, latest.text, as_start((*place, latest.number, latest.stretch)))
        except Timeout:
            self._place = max(self._place, (*place, *self._unshown(latest, matches.reached)))
            raise

    def _symbol_at(self, view: View, line: int) -> str | None:
        if view.needs_parser(line):
            return self._prefilter.sift_during(partial(view.enclosing, line))
        return view.enclosing(line)

    def _groups(self, hits: Iterable[Hit]) -> Iterator[list[Hit]]:
        """Yield each hit alone or, with context, each stretch of adjoining lines, cut where `limit` falls."""
        if not self._context:
            yield from ([hit] for hit in hits)
            return
        group: list[Hit] = []
        found = 0
        try:
            for hit in hits:
                is_match = not hit.is_context and not hit.stretch
                is_past_limit = is_match and self._shown + found == self._limit
                is_apart = bool(group) and hit.number > group[-1].number + 1
                if group and (is_apart or is_past_limit or len(group) == _LINES_UNDER_A_HEADING):
                    yield group
                    group, found = [], 0
                group.append(hit)
                found += is_match
        except Timeout:
            yield from filter(None, [group])
            raise
        yield from filter(None, [group])

    def _unshown(self, latest: Hit | None, reached: int) -> Place:
        """Return the first line and stretch that an interrupted section may still have to show."""
        if latest is not None and (self._context or latest.number >= reached):
            return latest.number, latest.stretch + 1
        return (reached - self._context,) if reached > self._context + 1 else ()

    def _skips(self) -> bool:
        skips = self._to_skip > 0
        self._to_skip -= skips
        return skips
