"""The passages that best answer a question, by BM25."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import takewhile

from lookonly._core.deadline import Timeout, at_most, checkpoint, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.limits import PATTERN_CHARACTERS
from lookonly._core.paging import Pause, Row, note
from lookonly._core.wording import counted
from lookonly._formats.opening import open_view, view_or_archive
from lookonly._fs import File, Folder, Sandbox
from lookonly._fs.files import FileChanged
from lookonly._search.ahead import Converters, key_of
from lookonly._search.coverage import Coverage
from lookonly._search.order import Ahead, files_in
from lookonly._search.passages import INDEXES, Index, Passage, hashes_of
from lookonly._search.transcripts import transcribed
from lookonly._views.headings import line_range
from lookonly._views.view import View

_USUAL_LIMIT = 5
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b


class Ranking:
    """One page of a ranked search. `start` is the first rank to show."""

    def __init__(
        self,
        sandbox: Sandbox,
        target: View | Folder,
        question: str,
        *,
        glob: str | None,
        ignored: bool,
        files_only: bool,
        start: int,
        limit: int | None,
    ) -> None:
        self._hashes = hashes_of(question[:PATTERN_CHARACTERS])
        if not self._hashes:
            raise LookError("bad_argument", "a ranked search needs words. Leave ranked out to find signs.")
        self._sandbox = sandbox
        self._target = target
        self._glob = glob
        self._ignored = ignored
        self._files_only = files_only
        self._start = start
        self._limit = limit or _USUAL_LIMIT * (4 if files_only else 1)
        self._coverage = Coverage()
        self._files = self._passages = self._terms = 0
        # By term, each passage that holds it with its count. An index is not held, so the cap on them holds.
        self._found: dict[int, list[tuple[str, Passage, int, int]]] = defaultdict(list)

    def title(self) -> str:
        target = self._target
        among = f"best first, of {counted(self._passages, 'passage')} in {counted(self._files, 'file')}"
        path = target.path if isinstance(target, Folder) else target.file.path
        return " · ".join(filter(None, (path, among, self._coverage.summary())))

    def rows(self) -> Iterator[Row]:
        warnings = []
        try:
            with at_most(0.8 * seconds_left()), closing(Converters(INDEXES, _index_ahead)) as converters:
                self._gather(self._target, self._glob, converters.ahead_of)
        except Timeout:
            if not self._files:
                raise
            warnings.append(
                "Only these files were indexed in time. They are kept, so the same call gets further."
            )
        best = self._best(self._start + self._limit)[self._start - 1 :]
        if not best:
            warnings.append("no passage has any of these words" if self._start == 1 else "no further passage")
        yield from (note(text, self._start) for text in warnings + self._coverage.remarks(bool(best)))
        for rank, (path, passage) in enumerate(best[: self._limit], self._start):
            yield from self._shown(path, passage, rank)
        if best[self._limit :]:
            yield Pause(None, "limit reached", self._start + self._limit)

    def _gather(self, target: View | Folder, glob: str | None, ahead: Ahead = iter) -> None:
        if isinstance(target, View):
            self._add(_index_of(target))
            return
        for _, (folder, name, kind) in files_in(target, glob, self._ignored, self._coverage, ahead=ahead):
            checkpoint("indexing files", self._files)
            if kind != "file":
                self._coverage.add_link(folder, name)
                continue
            try:
                if isinstance(file := folder.open(name), File):
                    with file:
                        self._gather_file(file, folder)
            except LookError as error:
                self._coverage.add_failure(error, folder.path_of(name))

    def _gather_file(self, file: File, folder: Folder) -> None:
        # That is the key of most views, so most files need not be read to be found unchanged.
        if index := INDEXES.find(key_of(file)):
            self._add(index)
            return
        inside = transcribed(file) or view_or_archive(file, folder)
        if isinstance(inside, Folder):
            self._gather(inside, None)
            return
        self._add(_index_of(inside))

    def _add(self, index: Index) -> None:
        self._coverage.merge(index.coverage)
        self._files += 1
        self._passages += len(index.passages)
        self._terms += sum(index.lengths)
        for hashed in self._hashes:
            for number, count in index.counts(hashed):
                self._found[hashed].append((index.path, index.passages[number], count, index.lengths[number]))

    def _best(self, most: int) -> list[tuple[str, Passage]]:
        scores: dict[tuple[str, Passage], float] = defaultdict(float)
        usual = self._terms / max(self._passages, 1)
        for found in self._found.values():
            rarity = math.log(1 + (self._passages - len(found) + 0.5) / (len(found) + 0.5))
            for path, passage, count, length in found:
                damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * length / usual)
                scores[path, passage] += rarity * count / (count + damping)
        ranked = heapq.nlargest(len(scores) if self._files_only else most, scores, key=scores.__getitem__)
        if self._files_only:
            first_of = dict(reversed(ranked))
            return [(path, passage) for path, passage in ranked if first_of[path] == passage][:most]
        return ranked

    def _shown(self, path: str, passage: Passage, rank: int) -> list[Row]:
        with open_view(self._sandbox, path) as view:
            sections = list(view.searched_sections()) if isinstance(view, View) else []
            if passage.section >= len(sections):
                raise FileChanged(path)
            section = sections[passage.section]
            if self._files_only:
                place = " ".join(filter(None, (section.name, line_range(passage.first, passage.last))))
                return [Row(path, f"best at {place}", rank)]
            content = section.load()
            lines = takewhile(lambda line: line[0] <= passage.last, content.lines.read(passage.first))
            rows = [Row(number, text, rank) for number, text in lines if text.strip()]
        if passage.columns:
            begin, end = passage.columns
            rows = [row._replace(text=f"[column {begin + 1}] {row.text[begin:end]}") for row in rows]
        heading = path + (f" · part: {section.name}" if section.name else "")
        return [note(text, rank) for text in (heading, content.reminder) if text] + rows


def _index_of(view: View) -> Index:
    return INDEXES.get((view.key, view.file.path), lambda: Index(view), lambda index: index.weight)


def _index_ahead(view: View, _goes_on: Callable[[], bool]) -> None:
    """A ranking shows nothing until every file is indexed, so no document is worth giving up."""
    _index_of(transcribed(view.file) or view)
