"""Pages or slides that the worker converts a few at a time, as they are asked for."""

import gc
import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, Generic, Protocol, TypeVar

from lookonly._core.ahead import cores
from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import DEFAULT_BUDGET
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted, shortened
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.view import Content, LineList, PagedView, Section
from lookonly._worker import in_worker

Leaf = tuple[list[str], Sequence[str | Omission]]
"""The lines of a page or slide, and notes on them or on what they leave out."""

_MOST_IN_BATCH = 32
_LEAST_SHARED = 8
_SECOND_THREAD = threading.Lock()


class Counted(Protocol):
    @property
    def sections(self) -> int: ...


S = TypeVar("S", bound=Counted)


class BatchedView(PagedView, Generic[S]):
    """Converts only what was selected, and of that about a reply's worth in each trip to the worker."""

    is_markdown = True
    noun: str
    """What one section is called."""

    convert: Callable[[File, int], Leaf]
    """A module-level function that converts the section at an index, in the worker."""

    summarise: Callable[[File], S]
    """A module-level function that says what the file holds, in the worker."""

    may_share = False
    """Whether two workers share a long file, which pays if a section costs far more than a trip."""

    _wanted = range(0)
    _most_in_batch = _MOST_IN_BATCH
    _is_read_from_start = False

    @cached_property
    def summary(self) -> S:
        return CACHE.get((self.file.key, "summary", self.noun), self.fetch_summary)

    def fetch_summary(self) -> S:
        view = type(self)
        if self._is_read_from_start:
            # After a failure, separate trips tell whether the file or a section is at fault.
            with suppress(LookError):
                summary, leaves = in_worker(_summary_and_first_batch, view.summarise, view.convert, self.file)
                for index, leaf in enumerate(leaves):
                    self.keep(index, leaf)
                return summary
        return in_worker(view.summarise, self.file)

    def count(self) -> int:
        return self.summary.sections

    def sections(self, part: str | None) -> Iterable[Section]:
        self._is_read_from_start = part is None
        return super().sections(part)

    def searched_sections(self) -> Iterable[Section]:
        self.may_share = False  # A search keeps every core busy with a file of its own.
        return super().searched_sections()

    def facts(self) -> list[str]:
        return [counted(len(self.names), self.noun)]

    def section_names(self) -> Sequence[str]:
        return [f"{self.noun} {number}" for number in range(1, self.count() + 1)]

    def no_such_part(self, part: str, names: Iterable[str]) -> LookError:
        hint = did_you_mean(part, (name for name in names if not name.startswith(self.noun + " ")))
        return LookError(
            "bad_argument",
            f'{self.file.path} has no part "{shortened(part, 200)}".{hint} It has '
            f'{counted(len(self.names), self.noun)}: use part="{self.noun} 1", or a range such as '
            f'"{self.noun} 1-3".',
        )

    def select(self, part: str | None) -> range:
        self._wanted = self.range_of(part)
        return self._wanted

    def range_of(self, part: str | None) -> range:
        """Return the indexes that `part` means. Besides what any paged view takes, that is `page 3-5`."""
        span = re.fullmatch(r"(?i)(?:[a-z]+ ?)?(\d{1,9}) ?(?:-|\.\.) ?(\d{1,9})", (part or "").strip())
        if span and 1 <= int(span[1]) <= min(int(span[2]), len(self.names)):
            return range(int(span[1]) - 1, min(int(span[2]), len(self.names)))
        try:
            return super().select(part)
        except LookError:
            return self.range_named(part or "")

    def range_named(self, part: str) -> range:
        """Return the indexes of a part that is not named by its number."""
        raise self.no_such_part(part, ())

    def part_from(self, name: str, part: str | None) -> str:
        if self._wanted.stop == len(self.names) and len(self._wanted) > 1:
            return name + ".."
        last = str(self._wanted.stop)
        return name if name.endswith(" " + last) else f"{name}-{last}"

    def load(self, index: int) -> Content:
        lines, notes = self.leaf(index)
        omissions = [note for note in notes if isinstance(note, Omission)]
        return Content(
            LineList(lines), [note for note in notes if isinstance(note, str)], omissions=omissions
        )

    def describe(self, index: int) -> str:
        lines = self.leaf(index)[0]
        opening = " ".join(" ".join(lines[:4]).removeprefix("## ").split())
        return shortened(opening, 70) or "no text"

    def leaf(self, index: int) -> Leaf:
        return CACHE.get((self.file.key, "leaf", index), lambda: self._fetch(index), _weight)

    def keep(self, index: int, leaf: Leaf) -> None:
        """Cache a leaf that was converted along with something else."""
        CACHE.put((self.file.key, "leaf", index), leaf, _weight(leaf))

    def _fetch(self, index: int) -> Leaf:
        left = range(index, self._wanted.stop if index in self._wanted else index + 1)
        # One reply from the middle of a file would not repay the start of a second worker.
        is_reading_on = (self.file.key, "leaf", index - 1) in CACHE
        is_shared = self.may_share and is_reading_on and len(left) >= _LEAST_SHARED and can_share(self.file)
        leaves = (self._fetch_shared if is_shared else self._fetch_batch)(left[:_MOST_IN_BATCH])
        for later, leaf in enumerate(leaves[1:], index + 1):
            self.keep(later, leaf)
        return leaves[0]

    def _fetch_batch(self, indexes: range) -> list[Leaf]:
        indexes = indexes[: self._most_in_batch]
        try:
            return in_worker(_convert_batch, type(self).convert, self.file, indexes)
        except LookError as error:
            # One that crashes the parser must not hide its neighbours.
            if error.kind not in ("bad_format", "internal"):
                raise
            if len(indexes) == 1:
                return [([], [Omission(error.message, unread=f"a damaged {self.noun}")])]
            self._most_in_batch = 1
            return self._fetch_batch(indexes)

    def _fetch_shared(self, indexes: range) -> list[Leaf]:
        """Two workers each take the next section, until they have a reply's worth together."""
        waiting, leaves, sizes = iter(indexes), {}, []

        def convert() -> None:
            for index in waiting:
                leaves[index] = self._fetch_batch(range(index, index + 1))[0]
                sizes.append(_characters(leaves[index]))
                if sum(sizes) > DEFAULT_BUDGET:
                    break

        on_two_threads(convert)
        return [leaves[index] for index in sorted(leaves)]


def can_share(file: File) -> bool:
    """Whether two workers can convert a file at once. One that is not on disk has one reader at a time."""
    return file.fd is not None and cores() > 1


def on_two_threads(work: Callable[[], None]) -> None:
    """Run `work` here and on a second thread, unless another call has that. Both have ended on return."""
    from concurrent.futures import ThreadPoolExecutor

    if not _SECOND_THREAD.acquire(blocking=False):
        return work()
    try:
        with ThreadPoolExecutor(1, "lookonly-pages") as executor:
            other = executor.submit(copy_context().run, work)  # the copy carries the time limit
            work()
            return other.result()
    finally:
        _SECOND_THREAD.release()


@contextmanager
def without_collections() -> Iterator[None]:
    """For the worker. Converting makes thousands of objects and few cycles, so collecting only costs time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _summary_and_first_batch(
    summarise: Callable[[File], S], convert: Callable[[File, int], Leaf], file: File
) -> tuple[S, list[Leaf]]:
    """Most files are no longer than a batch, and so take one trip."""
    summary = summarise(file)
    return summary, _convert_batch(convert, file, range(min(summary.sections, _MOST_IN_BATCH)))


def _convert_batch(convert: Callable[[File, int], Leaf], file: File, indexes: Iterable[int]) -> list[Leaf]:
    leaves = []
    characters = 0
    for index in indexes:
        with without_collections():
            leaves.append(convert(file, index))
        characters += _characters(leaves[-1])
        if characters > DEFAULT_BUDGET:
            break
    return leaves


def _characters(leaf: Leaf) -> int:
    return sum(map(len, leaf[0]))


def _weight(leaf: tuple[list[str], Any]) -> int:
    return weigh_lines(leaf[0])
