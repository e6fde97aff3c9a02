"""Reads TAR files."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from lookonly._core.limits import LINK_HOPS
from lookonly._fs.archives.names import TAR_CODE_PAGES, decoded
from lookonly._fs.archives.tree import Listing, Member, damaged, parts_of
from lookonly._fs.files import File, SliceFile

if TYPE_CHECKING:
    from tarfile import TarInfo

_CHECKSUM = re.compile(rb" *([0-7]{3,7})[\0 ]")


def is_tar(file: File) -> bool:
    head = file.head
    if head[257:263] in (b"ustar\0", b"ustar "):
        return b"\0" in head[:157]
    # The V7 format has no signature. A header's checksum counts its own field as spaces.
    stated = _CHECKSUM.match(head, 148, 156)
    return bool(stated and b"\0" in head[:512] and int(stated[1], 8) == sum(head[:148] + head[156:512]) + 256)


def members(file: File) -> Listing:
    import tarfile

    infos = []
    try:
        with tarfile.open(fileobj=file.stream(), mode="r:", encoding="utf-8") as archive:
            for info in archive:
                if info.sparse is not None:
                    _check_sparse(info, archive.offset)
                infos.append(info)
            # tarfile takes a damaged header past the first for the end of the archive.
            if file.read_at(archive.offset, 1024).strip(b"\0"):
                raise ValueError(f"a bad header at byte {archive.offset:,}")
    except (tarfile.TarError, OSError, ValueError, OverflowError, RecursionError, IndexError) as error:
        raise damaged(file, "TAR", error) from None
    stored = [info.name for info in infos] + [info.linkname for info in infos if info.islnk()]
    names, codec = decoded(
        [name if name.isascii() else name.encode("utf-8", "surrogateescape") for name in stored],
        TAR_CODE_PAGES,
    )
    return _members(infos, names, iter(names[len(infos) :])), codec


def _members(
    infos: "list[TarInfo]", names: list[str], targets: Iterator[str]
) -> Iterator[tuple[str, Member | None]]:
    earlier: dict[tuple[str, ...], Member] = {}
    for info, name in zip(infos, names, strict=False):
        opener = partial(_open, info.offset_data, info.size, _extents(info), info.mtime)
        member = Member(info.size, info.offset_data, opener if info.isreg() else None)
        if info.islnk():
            target = parts_of(next(targets))
            if (linked := earlier.get(target)) and len(linked.targets) < LINK_HOPS:
                member = linked._replace(targets=(*linked.targets, target))
        earlier[parts_of(name)] = member
        yield name, None if info.isdir() else member


def _extents(info: "TarInfo") -> list[tuple[int, int]] | None:
    """Return the offset and size of each stretch of a sparse member that is not a hole."""
    sparse: list[tuple[int, int]] | None = info.sparse  # type: ignore[assignment]
    return None if sparse is None else [(offset, size) for offset, size in sparse if size]


def _check_sparse(info: "TarInfo", end: int) -> None:
    extents = _extents(info) or []
    edges = [0, *(edge for offset, size in extents for edge in (offset, offset + size)), info.size]
    padding = end - info.offset_data - sum(size for _, size in extents)
    if edges != sorted(edges) or not 0 <= padding < 512:
        raise ValueError(f"a bad sparse map at byte {info.offset:,}")


def _open(
    offset: int,
    size: int,
    extents: list[tuple[int, int]] | None,
    mtime: float,
    tar: File,
    path: str,
    name: str,
) -> File:
    if extents is None:
        return SliceFile(tar, offset, size, path, name, mtime)
    stored = SliceFile(tar, offset, sum(length for _, length in extents), path, name, mtime)
    return _SparseFile(stored, extents, size)


class _SparseFile(File):
    def __init__(self, stored: File, extents: list[tuple[int, int]], size: int) -> None:
        super().__init__(stored.path, stored.name, (stored.key, "sparse"), stored.mtime, size)
        self._stored = stored
        self._extents = extents
        self._stored_at = list(accumulate((length for _, length in extents), initial=0))

    def read_at(self, offset: int, count: int) -> bytes:
        data = bytearray(max(min(count, self.size - offset), 0))
        for index in range(bisect_right(self._extents, offset, key=sum), len(self._extents)):
            start, length = self._extents[index]
            first, last = max(start, offset), min(start + length, offset + len(data))
            if first >= last:
                break
            at = self._stored_at[index] + first - start
            data[first - offset : last - offset] = self._stored.read_at(at, last - first)
        return bytes(data)

    def verify(self) -> None:
        self._stored.verify()
