"""Finds which added file is a removed one under a new name, by git's measure of likeness."""

import re
from collections import Counter
from collections.abc import Callable, Iterable

from lookonly._core.deadline import checkpoint
from lookonly._fs.folders import Parts
from lookonly._fs.git.index import SUBMODULE
from lookonly._fs.git.status import UNREAD, Change

Load = Callable[[Change], bytes | None]
"""Gives the content of an added or removed file, or None if it is too large or unreadable."""

_MOST_CANDIDATES = 1000  # on each side, as in git; past this only unchanged files are paired
_LEAST_LIKENESS = 0.5
_CHUNK = re.compile(rb"[^\n]{0,63}\n|[^\n]{1,64}")


def with_renames(changes: Iterable[Change], load: Load) -> list[Change]:
    """Return the changes in order of their paths, with each rename as one."""
    changes = sorted(changes, key=lambda change: "/".join(change.path))
    removed = {c.path: c for c in changes if c.old and not c.new and c.old[0] != SUBMODULE}
    added = {
        c.path: c for c in changes if c.new and not c.old and c.new[0] != SUBMODULE and c.state != "untracked"
    }
    origins: dict[Parts, Change] = {}

    def pair(source: Change, target: Change) -> None:
        if source.path in removed and target.path in added:
            origins[added.pop(target.path).path] = removed.pop(source.path)

    # Unchanged files first, and of those the ones that kept their name.
    for name in (slice(-1, None), slice(0)):
        waiting: dict[tuple[bytes, Parts], list[Change]] = {}
        for change in reversed(removed.values()):
            if change.old and change.old[1] != UNREAD:
                waiting.setdefault((change.old[1], change.path[name]), []).append(change)
        for change in list(added.values()):
            if change.new and (same := waiting.get((change.new[1], change.path[name]))):
                pair(same.pop(), change)
    for source, target in _alike([*removed.values()], [*added.values()], load):
        pair(source, target)
    sources = {source.path for source in origins.values()}
    return [
        change._replace(old=origin.old, origin=origin.path)
        if (origin := origins.get(change.path))
        else change
        for change in changes
        if change.path not in sources
    ]


def _alike(removed: list[Change], added: list[Change], load: Load) -> Iterable[tuple[Change, Change]]:
    """Pair files that share at least half the bytes of the larger, the most alike first."""
    if not (removed and added) or len(removed) * len(added) > _MOST_CANDIDATES**2:
        return []
    holders: dict[int, list[tuple[int, int]]] = {}
    sizes = []
    for index, change in enumerate(removed):
        chunks = _chunks(load(change))
        sizes.append(chunks.total())
        for chunk, size in chunks.items():
            holders.setdefault(chunk, []).append((index, size))
    scored = []
    for change in added:
        chunks = _chunks(load(change))
        shared = [0] * len(removed)
        for chunk, size in chunks.items():
            for index, held in holders.get(chunk, ()):
                shared[index] += min(size, held)
        total = chunks.total()
        for source, common, size in zip(removed, shared, sizes, strict=True):
            if common and (likeness := common / max(size, total)) >= _LEAST_LIKENESS:
                scored.append((-likeness, source.path[-1] != change.path[-1], source, change))
    return [(source, target) for *_, source, target in sorted(scored, key=lambda each: each[:2])]


def _chunks(data: bytes | None) -> Counter[int]:
    """Count the bytes in each distinct line, with long lines cut in pieces."""
    checkpoint("looking for renames")
    found = Counter(_CHUNK.findall((data or b"").replace(b"\r\n", b"\n")))
    return Counter({hash(chunk): len(chunk) * times for chunk, times in found.items()})
