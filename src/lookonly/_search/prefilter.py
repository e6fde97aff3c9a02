"""Rules out small plain files from their bytes alone, which is what makes a search of a tree quick."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from lookonly._core.errors import LookError
from lookonly._formats.recognition import may_be_converted, plugin_names
from lookonly._fs import Folder
from lookonly._fs.compression import COMPRESSED
from lookonly._fs.descriptors import most_descriptors
from lookonly._search.literals import ESCAPE
from lookonly._search.order import Found
from lookonly._search.pattern import Pattern
from lookonly._text.encoding import is_plain_utf8

RULED_OUT = "ruled out"
"""In place of an entry's kind: it needs no search, and comes only to show how far the walk has got."""

_SMALL = 120 * 1024  # below the size at which malloc maps fresh pages for each buffer
_BATCH = 256  # entries
_LF, _CR = b"\n\r"
_NOT_PLAIN = (*COMPRESSED, b"\xff\xfe", b"\xfe\xff")


class Prefilter:
    """Takes the files of text with no match out of a walk.

    Attributes:
        taken_out: How many.
    """

    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern
        self.taken_out = 0

    def sift(self, top: Folder, found: Iterator[Found]) -> Iterator[Found]:
        # One by one at first, since a page may be full long before a batch is through.
        for index, (folder, name, kind) in found if top.fd is None else islice(found, _BATCH):
            is_ruled_out = kind == "file" and _has_no_match(self._pattern, folder, name)
            yield index, (folder, name, RULED_OUT if is_ruled_out else kind)
        if (following := next(found, None)) is None:
            return
        from lookonly._worker.scouts import shared_out

        work = partial(_suspects, self._pattern, plugin_names())
        for batch, suspects in shared_out(work, _batches(chain([following], found))):
            yield from (batch.found[at] for at in suspects)
            is_last_kept = suspects[-1:] == [len(batch.found) - 1]
            self.taken_out += len(batch.found) - len(suspects) - (not is_last_kept)
            if not is_last_kept:
                index, (folder, name, _) = batch.found[-1]
                yield index, (folder, name, RULED_OUT)


class _Batch:
    """Neighbouring entries of a walk. A scout gets only `names`: by folder, with None for what is no file."""

    def __init__(self) -> None:
        self.found: list[Found] = []
        self.names: list[tuple[Folder, list[str | None]]] = []

    def __getstate__(self) -> dict[str, object]:
        return {"names": self.names}


def _batches(found: Iterator[Found]) -> Iterator[_Batch]:
    most_folders = min(max(most_descriptors() // 64, 1), 32)  # each stays open until its batch is done
    batch, latest = _Batch(), None
    names: list[str | None] = []
    for each in found:
        folder, name, kind = each[1]
        if folder is not latest or len(names) == _BATCH:
            if len(batch.found) >= _BATCH or len(batch.names) == most_folders:
                yield batch
                batch = _Batch()
            latest, names = folder, []
            batch.names.append((folder, names))
        batch.found.append(each)
        names.append(name if kind == "file" else None)
    yield batch


def _suspects(pattern: Pattern, plugins: list[str], batch: _Batch) -> list[int]:
    """Return the places in a batch of the entries that must be searched."""
    if plugins != plugin_names():
        raise LookError("unavailable", "this process has other formats than its caller.")
    verdicts = (
        name is not None and _has_no_match(pattern, folder, name)
        for folder, names in batch.names
        for name in names
    )
    return [at for at, has_no_match in enumerate(verdicts) if not has_no_match]


def _has_no_match(pattern: Pattern, folder: Folder, name: str) -> bool:
    data = folder.peek(name, _SMALL)
    if data is None or len(data) == _SMALL or data.startswith(_NOT_PLAIN) or 0 in data:
        return False
    if may_be_converted(name, data):
        return False
    # Text with an LF and no NUL is in an encoding that extends ASCII.
    if _LF not in data:
        return not data
    if pattern.literals.are_ascii and not pattern.literals.occur_in(data):
        return True
    if pattern.is_multiline or ESCAPE in data:
        return False
    return _CR not in data and is_plain_utf8(data) and next(pattern.lines(data), None) is None
