"""A repository's objects by id: loose, packed, or borrowed from another repository in the roots."""

import re
from collections.abc import Hashable
from typing import Any

from dulwich.errors import ApplyDeltaError
from dulwich.pack import apply_delta

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._fs.files import File
from lookonly._fs.folders import Folder
from lookonly._fs.git.layout import Layout, decoded, reach, small_file
from lookonly._fs.git.packs import Pack, corrupt, inflate, require_small, size_after

_KINDS = {1: b"commit", 2: b"tree", 3: b"blob", 4: b"tag"}
_LOOSE_HEADER = re.compile(rb"(commit|tree|blob|tag) (\d{1,19})\0")
_LONGEST_CHAIN = 10_000  # git writes at most 4,095 deltas in a row, so a longer chain is a loop
_MOST_STORES = 16


class Memo:
    """A repository's one entry in the cache. A history reads thousands of objects, each too small for one.

    When it is full, what was not used since it was last full is dropped.
    """

    _HALF = 14 * MB

    def __init__(self) -> None:
        self._recent: dict[Hashable, tuple[Any, int]] = {}
        self._older: dict[Hashable, tuple[Any, int]] = {}
        self._held = 0

    @property
    def weight(self) -> int:
        return self._held + (self._HALF if self._older else 0)

    def get(self, key: Hashable) -> Any:
        kept = self._recent.get(key)
        if kept is None:
            kept = self._older.get(key)
            return kept and self.put(key, *kept)
        return kept[0]

    def put(self, key: Hashable, value: Any, weight: int = 0) -> Any:
        if weight < self._HALF:
            if self._held > self._HALF:
                self._older, self._recent, self._held = self._recent, {}, 0
            self._recent[key] = (value, weight)
            self._held += weight + 200
        return value


class Objects:
    """Ids are in hex.

    Attributes:
        key: Tells these objects from any other repository's. Start cache keys with it.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.key = ("git", *(store.parts for store in self._stores))
        self.memo: Memo = CACHE.take(self.key) or Memo()
        CACHE.put(self.key, self.memo, self.memo.weight)

    def read(self, id: bytes) -> tuple[bytes, bytes]:
        """Return an object's kind and content."""
        place = self._find(id)
        if isinstance(place, File):
            kind, size, begin = _loose_header(place)
            require_small(size)
            data = inflate(place, 0, begin + size + 1)[begin:]
            if len(data) != size:
                raise corrupt(place)
            return kind, data
        return self._unpack(*place)

    def size(self, id: bytes) -> int:
        place = self._find(id)
        if isinstance(place, File):
            return _loose_header(place)[1]
        packed = place[0].read(place[1], most=20)
        try:
            return packed.size if packed.base is None else size_after(packed.data)
        except IndexError:
            raise corrupt(place[0].file) from None

    def ids_from(self, prefix: bytes) -> list[bytes]:
        """Return the ids that begin with these hex digits, of which there are at least four."""
        ids = {id for pack in self._packs for id in pack.ids_from(prefix)}
        for store in self._stores:
            if isinstance(folder := reach(store, prefix[:2].decode()), Folder):
                loose = (prefix[:2] + name.encode("ascii", "replace") for name, _ in folder.entries())
                ids.update(id for id in loose if id.startswith(prefix) and id.isalnum())
        return sorted(ids)

    @cached_property
    def digits(self) -> int:
        """How many digits of an id git shows in a repository of this size."""
        return max(7, (sum(pack.count for pack in self._packs).bit_length() + 1) // 2)

    def _find(self, id: bytes) -> File | tuple[Pack, int]:
        for _ in range(2):
            for pack in self._packs:
                if (offset := pack.offset_of(id)) is not None:
                    return pack, offset
            for store in self._stores:
                if isinstance(file := reach(store, f"{id[:2].decode()}/{id[2:].decode()}"), File):
                    return file
            del self._packs  # git gc may have just moved it into a new pack
        raise LookError(
            "unavailable",
            f"git object {id[:12].decode()} is missing from {self._layout.common.path}. The clone is "
            "partial or damaged, or borrows from one outside the roots: git fetch --refetch or "
            "git repack -a mends that.",
        )

    def _unpack(self, pack: Pack, offset: int) -> tuple[bytes, bytes]:
        deltas = []
        while (found := self.memo.get(key := (pack.file.key, offset))) is None:
            packed = pack.read(offset)
            if packed.base is None:
                found = self.memo.put(key, (_KINDS[packed.kind], packed.data), packed.size)
                break
            deltas.append((key, packed.data))
            base = packed.base if isinstance(packed.base, int) else pack.offset_of(packed.base)
            if base is None or len(deltas) > _LONGEST_CHAIN:
                raise corrupt(pack.file)
            offset = base
        kind, data = found
        for key, delta in reversed(deltas):
            try:
                require_small(size_after(delta))
                data = b"".join(apply_delta(data, delta))
            except (ApplyDeltaError, IndexError):
                raise corrupt(pack.file) from None
            self.memo.put(key, (kind, data), len(data))
        return kind, data

    @cached_property
    def _stores(self) -> list[Folder]:
        stores: list[Folder] = []
        pending = [(self._layout.common, "objects")]
        while pending and len(stores) < _MOST_STORES:
            try:
                store = reach(*pending.pop(0))
            except LookError:
                continue
            if isinstance(store, Folder) and all(store.parts != other.parts for other in stores):
                stores.append(store)
                lines = decoded(small_file(store, "info/alternates")).splitlines()[:_MOST_STORES]
                pending += [(store, line) for line in lines if line and not line.startswith("#")]
        return stores

    @cached_property
    def _packs(self) -> list[Pack]:
        packs = []
        for store in self._stores:
            folder = reach(store, "pack")
            if not isinstance(folder, Folder):
                continue
            for name, _ in folder.entries():
                if name.endswith(".idx"):
                    index, file = reach(folder, name), reach(folder, name.removesuffix("idx") + "pack")
                    if isinstance(index, File) and isinstance(file, File):
                        packs.append(Pack(index, file, self._layout.id_size))
        return sorted(packs, key=lambda pack: -pack.count)


def _loose_header(file: File) -> tuple[bytes, int, int]:
    """Return a loose object's kind and size, and where its content begins."""
    header = _LOOSE_HEADER.match(inflate(file, 0, 32))
    if header is None:
        raise corrupt(file)
    return header[1], int(header[2]), header.end()
