"""Goes through folders, archives and sections in order, and turns their hits into rows."""

from collections.abc import Iterable, Iterator

from lookonly._core.deadline import Timeout, checkpoint
from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row, note
from lookonly._core.wording import counted, shortened
from lookonly._formats.opening import view_or_archive
from lookonly._fs import File, Folder
from lookonly._fs.files import FileChanged
from lookonly._fs.walk import Omissions, Walk
from lookonly._search.hits import Hit, hex_hits, hits_in, matching_numbers, with_context
from lookonly._search.pattern import Pattern
from lookonly._search.places import FIRST_PLACE, Place, as_start, from_start
from lookonly._search.prefilter import prefilter_for
from lookonly._search.runs import Runs
from lookonly._views.view import Content, Section, View

_STRETCHES_IN_A_TREE = 3  # of one long line: a minified bundle must not crowd out every other file
_LOOKS_LIKE_REGEX = ("|", ".*", ".+", "\\", "^", "$", "]+", "]*", "(?")


class Search:
    """One page of one search.

    Args:
        start: A place from a footer, or the ordinal of a hit.
        width: Most bytes of a line to show whole.
    """

    def __init__(
        self,
        pattern: Pattern,
        *,
        glob: str | None,
        ignored: bool,
        context: int,
        files_only: bool,
        start: int,
        width: int,
    ) -> None:
        self._pattern = pattern
        self._glob = glob
        self._ignored = ignored
        self._context = context
        self._files_only = files_only
        self._width = width
        self._start = start
        self._resume = from_start(start) if start >= FIRST_PLACE else ()
        self._to_skip = 0 if self._resume else start - 1
        self._omissions = Omissions()
        self._files = 0
        self._place = self._resume
        """The first place not yet searched and shown."""
        self._entry: tuple[Place, str] | None = None
        """The file being searched in a folder."""

    def title(self, target: View | Folder) -> str:
        if isinstance(target, View):
            return f"{target.title} · matching lines"
        what = "files that match" if self._files_only else "matching lines"
        return " · ".join(filter(None, (target.path, what, self._omissions.summary())))

    def rows(self, target: View | Folder) -> Iterator[Row]:
        row = None
        try:
            for row in self._rows_of(target, (), self._resume):
                yield row
        except Timeout as timeout:
            yield self._pause(timeout)
            return
        texts = self._omissions.notes(None if row is None else "unreadable")
        if row is None:
            texts = [self._nothing_found(target), *texts]
        yield from (note(text, row.start if row else self._start) for text in texts)

    def _pause(self, timeout: Timeout) -> Pause:
        if self._to_skip:
            raise timeout
        if as_start(self._place) != as_start(self._resume) and self._place > self._resume:
            return Pause(None, "out of time; the footer goes on from here", as_start(self._place))
        if self._entry is None:
            raise timeout
        # A whole call was not enough to get anywhere in this file, so another would not be either.
        place, path = self._entry
        after = (*place[:-1], place[-1] + 1)
        return Pause(None, f"{path} could not be searched in the time for one call", as_start(after))

    def _nothing_found(self, target: View | Folder) -> str:
        pattern = self._pattern
        said = ["no match" if self._start == 1 else "no further match"]
        if isinstance(target, Folder):
            said[0] += f" in {counted(self._files, 'file')}" + (" that glob allows" if self._glob else "")
        if not pattern.is_regex and any(sign in pattern.text for sign in _LOOKS_LIKE_REGEX):
            said.append("the pattern was taken literally (regex=true reads it as a regex)")
        if not pattern.ignores_case and pattern.text.lower() != pattern.text.upper():
            said.append("case had to match (ignore_case=true lifts that)")
        return "; ".join(said if self._start == 1 else said[:1])

    def _rows_of(self, target: View | Folder, place: Place, resume: Place) -> Iterator[Row]:
        if isinstance(target, Folder):
            return self._folder(target, place, resume)
        if target.is_picture or (place and target.is_binary):
            advice = (
                "as pictures" if target.is_picture else "as binary (give one as path to search its bytes)"
            )
            self._omissions.add("binary", advice, target.file.path)
            return iter(())
        return self._count(target, place) if self._files_only else self._sections(target, place, resume)

    def _folder(self, top: Folder, place: Place, resume: Place) -> Iterator[Row]:
        glob = None if place else self._glob
        walk = Walk(top, glob=glob, ignored=self._ignored, omissions=self._omissions, folders=False)
        has_no_match = prefilter_for(self._pattern)
        index = first = resume[0] if resume else 0
        try:
            for index, (folder, name, kind) in enumerate(walk.after(first), first):
                self._files += 1
                if not index & 255:
                    checkpoint("searching files", self._files)
                if kind != "file":
                    reason = "as links or special files (give one as path)"
                    self._omissions.add("linked", reason, folder.path_of(name))
                elif not has_no_match(folder, name):
                    yield from self._file(folder, name, (*place, index), resume[1:] if index == first else ())
        except Timeout:
            self._place = max(self._place, (*place, index))
            raise

    def _file(self, folder: Folder, name: str, place: Place, resume: Place) -> Iterator[Row]:
        checkpoint("searching files", self._files)
        self._entry = (place, folder.path_of(name))
        try:
            file = folder.open(name)
            if isinstance(file, File):
                with file:
                    for row in self._rows_of(view_or_archive(file, folder), place, resume):
                        file.verify()  # one file's change must not fail the search, nor misnumber a hit
                        yield row
        except FileChanged:
            self._omissions.add(
                "unreadable", "as changed during the search (try again)", folder.path_of(name)
            )
        except LookError:
            self._omissions.add("unreadable", "as unreadable (read one to learn why)", folder.path_of(name))
        self._place, self._entry = (*place[:-1], place[-1] + 1), None

    def _count(self, view: View, place: Place) -> Iterator[Row]:
        count = 0
        try:
            for section in view.sections(None):
                if view.is_binary:
                    numbers: Iterable[object] = hex_hits(view.file, 1, self._pattern)
                else:
                    runs = Runs(self._content(view, section).lines, 1, self._pattern)
                    numbers = matching_numbers(runs, self._pattern)
                for _ in numbers:
                    count += 1
        except Timeout:
            if not count:
                raise
            amount = f"{counted(count, 'matching line')} when time ran out"
        else:
            amount = counted(count, "matching line")
        if count and not self._skips():
            yield Row(view.file.path, amount, as_start(place))

    def _sections(self, view: View, place: Place, resume: Place) -> Iterator[Row]:
        sections = list(view.sections(None))
        if len(sections) == 1:
            yield from self._section(view, sections[0], place, resume)
            return
        first = resume[0] if resume else 0
        for index, section in enumerate(sections[first:], first):
            self._place = max(self._place, (*place, index))
            checkpoint("searching", index, len(sections))
            yield from self._section(view, section, (*place, index), resume[1:] if index == first else ())

    def _section(self, view: View, section: Section, place: Place, resume: Place) -> Iterator[Row]:
        content = self._content(view, section)
        resume = (*resume, 0, 0)[:2]
        runs = Runs(content.lines, max(resume[0] - self._context, 1), self._pattern)
        if view.is_binary:
            hits = hex_hits(view.file, runs.reached, self._pattern)
        else:
            hits = hits_in(runs, self._pattern, self._width, _STRETCHES_IN_A_TREE if self._entry else None)
        hits = (hit for hit in hits if not self._skips())
        if self._context:
            hits = with_context(hits, content.lines, self._context, self._width)
        heading = [view.file.path + (f" · part: {section.name}" if section.name else ""), content.reminder]
        latest = None
        try:
            for hit in hits:
                if (hit.number, hit.stretch) >= resume:
                    start = as_start((*place, hit.number, hit.stretch))
                    if latest is None:
                        yield from (note(shortened(text, 5000), start) for text in heading if text)
                    yield Row(hit.number, hit.text, start)
                    latest = hit
        except Timeout:
            self._place = max(self._place, (*place, *self._unshown(latest, runs.reached)))
            raise

    def _unshown(self, latest: Hit | None, reached: int) -> Place:
        """Return the first line and stretch that an interrupted section may still have to show."""
        if latest is not None and (self._context or latest.number >= reached):
            return latest.number, latest.stretch + 1
        return (reached - self._context,) if reached > self._context + 1 else ()

    def _content(self, view: View, section: Section) -> Content:
        content = section.load()
        where = f"{view.file.path} {section.name or ''}".strip()
        unread = dict.fromkeys(each.unread for each in content.omissions if each.unread)
        for kind in unread:
            self._omissions.add("partly searched", f"with {kind}, not searched", where)
        if content.remarks and not unread and next(content.lines.read(), None) is None:
            self._omissions.add("without text", "without text (read one to learn why)", where)
        return content

    def _skips(self) -> bool:
        skips = self._to_skip > 0
        self._to_skip -= skips
        return skips
