"""ZIP and TAR archives as folders. Nothing is unpacked to disk."""

import struct
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError, encrypted
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import size_text
from lookonly._fs.compression import WINDOW, UnpackedFile, decompressed
from lookonly._fs.files import File, SliceFile
from lookonly._fs.folders import Folder, Link, Parts

if TYPE_CHECKING:
    import zipfile

_BOMB_RATIO = 200


class _Member(NamedTuple):
    kind: str
    size: int
    mtime: float
    offset: int
    zip_info: "zipfile.ZipInfo | None" = None


_Tree = dict[str, "_Tree | _Member"]


def archive_kind(file: File) -> str | None:
    """Return "zip" or "tar" if that is what the file's content is."""
    head = file.head
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return "zip"
    if head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:157]:
        return "tar"
    # A launcher script or program may come before a ZIP's first entry.
    if file.suffix in (".zip", ".jar", ".pyz") and b"PK\x05\x06" in file.read_at(
        max(file.size - 1024, 0), 1024
    ):
        return "zip"
    return None


def open_archive(file: File, parent: Folder) -> Folder | None:
    """Open a file of `parent` as a folder, or return None if it is not an archive."""
    stored_name = file.path.rpartition("/")[2]
    file = decompressed(file)
    kind = archive_kind(file)
    if kind is None:
        return None
    nesting = parent.nesting_inside(file)
    members = _zip_members if kind == "zip" else _tar_members
    tree, _, file.known_size = CACHE.get(
        (file.key, "archive"), lambda: (*_tree(members(file)), file.size), lambda made: made[1] * 600
    )
    return _ArchiveFolder(file, tree, file.path, (*parent.parts, stored_name), parent, nesting)


class _ArchiveFolder(Folder):
    def __init__(
        self, archive: File, tree: _Tree, path: str, parts: Parts, parent: Folder, nesting: int
    ) -> None:
        super().__init__(path, parts, parent, parent.denies)
        self.nesting = nesting
        self.is_sequential = archive.fd is None and archive.size > WINDOW
        self._archive = archive
        self._tree = tree

    def size_of(self, name: str) -> int | None:
        member = self._tree.get(name)
        return member.size if isinstance(member, _Member) else None

    def offset_of(self, name: str) -> int:
        member = self._tree.get(name)
        return member.offset if isinstance(member, _Member) else 0

    def peek(self, name: str, count: int) -> bytes | None:
        file = self.file_or_none(name)
        try:
            return file.read_at(0, count) if file else None
        except LookError:
            return None

    def _scan(self) -> list[tuple[str, str]]:
        return [
            (name, node.kind if isinstance(node, _Member) else "folder") for name, node in self._tree.items()
        ]

    def _open(self, name: str) -> File | Folder | Link:
        path, node = self.path_of(name), self._tree.get(name)
        if node is None:
            raise LookError("not_found", f"{path} does not exist.")
        if isinstance(node, dict):
            return _ArchiveFolder(self._archive, node, path, (*self.parts, name), self, self.nesting)
        if node.kind != "file":
            raise LookError("denied", f"{path} is stored as a link or special file, which is never followed.")
        if node.zip_info is None:
            return SliceFile(self._archive, node.offset, node.size, path, name, node.mtime)
        return _open_zip_member(self._archive, node.zip_info, path, name, node.mtime)


def _tree(members: Iterator[tuple[str, _Member | None]]) -> tuple[_Tree, int]:
    """Arrange members by path. Every one stays reachable: a clash of names gets `#2`, and `..` is `__`."""
    top: _Tree = {}
    count = 0
    for count, (path, member) in enumerate(members, 1):
        checkpoint("listing an archive", count)
        names = ["__" if name == ".." else name for name in path.split("/") if name not in ("", ".")]
        last = names.pop() if member and names else "_"
        folder = top
        for name in names:
            while not isinstance(child := folder.setdefault(name, {}), dict):
                name += "#2"
            folder = child
        if member and last in folder:
            # As when it is unpacked, the name goes to the file that was added last.
            if isinstance(earlier := folder[last], _Member):
                folder[last], member = member, earlier
            last = _free_name(folder, last)
        if member:
            folder[last] = member
    return top, count


def _free_name(folder: _Tree, name: str) -> str:
    number = 2 if f"{name}#2" not in folder else len(folder) + 1
    while f"{name}#{number}" in folder:
        number += 1
    return f"{name}#{number}"


def _damaged(file: File, kind: str, error: Exception) -> LookError:
    return LookError(
        "bad_format",
        f'{file.path} is a truncated or corrupt {kind} archive ({error}). mode="bytes" shows what is there.',
    )


def _zip_members(file: File) -> Iterator[tuple[str, _Member | None]]:
    import stat
    import zipfile

    try:
        with zipfile.ZipFile(file.stream()) as archive:
            infos = archive.infolist()
    except (
        zipfile.BadZipFile,
        OSError,
        ValueError,
        NotImplementedError,
        OverflowError,
        struct.error,
    ) as error:
        raise _damaged(file, "ZIP", error) from None
    for info in infos:
        name = _zip_name(info).replace("\\", "/")
        kind = "special" if stat.S_ISLNK(info.external_attr >> 16) else "file"
        mtime = time.mktime((*info.date_time, 0, 0, -1))
        yield (
            name,
            None if name.endswith("/") else _Member(kind, info.file_size, mtime, info.header_offset, info),
        )


def _zip_name(info: "zipfile.ZipInfo") -> str:
    """Many tools write UTF-8 names without setting the flag that says so."""
    try:
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _open_zip_member(archive: File, info: "zipfile.ZipInfo", path: str, name: str, mtime: float) -> File:
    import zipfile

    if info.flag_bits & 1:
        raise encrypted(path)
    if info.file_size > WHOLE_FILE_BYTES and info.file_size > _BOMB_RATIO * info.compress_size:
        raise LookError(
            "too_large",
            f"{path} would unpack from {size_text(info.compress_size)} to {size_text(info.file_size)}, "
            f"as a zip bomb does. The limit for such a member is {size_text(WHOLE_FILE_BYTES)}.",
        )
    header = archive.read_at(info.header_offset, 30) if info.header_offset >= 0 else b""
    if len(header) < 30 or not header.startswith(b"PK\x03\x04"):
        raise _damaged(archive, "ZIP", ValueError(f"no entry where {name} should be"))
    offset = info.header_offset + 30 + sum(struct.unpack("<HH", header[26:]))
    packed = SliceFile(archive, offset, info.compress_size, path, name, mtime)
    if info.compress_type == zipfile.ZIP_STORED:
        return packed
    return UnpackedFile(
        packed, lambda stream: zipfile.ZipExtFile(stream, "r", info), "ZIP", path, name, mtime, info.file_size
    )


def _tar_members(file: File) -> Iterator[tuple[str, _Member | None]]:
    import tarfile

    try:
        with tarfile.open(fileobj=file.stream(), mode="r:", encoding="utf-8") as archive:
            for info in archive:
                kind = "file" if info.isreg() and not info.issparse() else "special"
                yield (
                    info.name,
                    None if info.isdir() else _Member(kind, info.size, info.mtime, info.offset_data),
                )
            # tarfile takes a damaged header past the first for the end of the archive.
            if file.read_at(archive.offset, 512).strip(b"\0"):
                raise ValueError(f"a bad header at byte {archive.offset:,}")
    except (tarfile.TarError, OSError, ValueError, OverflowError, RecursionError) as error:
        raise _damaged(file, "TAR", error) from None
