"""Git's index: which files are tracked, and what each looked like when it was last staged.

Parsed here, because dulwich's reader takes 0.3 s to import and passes over split and sparse indexes.
"""

import struct
from collections.abc import Iterator

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._fs.files import File
from lookonly._fs.git.layout import Layout, decoded, reach

TREE, LINK, SUBMODULE, PLAIN, EXECUTABLE = 0o040000, 0o120000, 0o160000, 0o100644, 0o100755

Entry = tuple[int, bytes]
"""A mode, and an object's id in hex."""

Stamp = tuple[int, int, int]
"""A file's times of modification and change in nanoseconds, and its size."""

Staged = tuple[Entry, Stamp | None, int]
"""What the index holds for a name: its entry, a stamp that proves a file unchanged, and flags."""

Index = dict[str, dict[str, Staged]]
"""By folder, which is empty or ends in a slash, and then by name."""

CONFLICT, ASSUMED_UNCHANGED, INTENT_TO_ADD = 0x3000, 0x8000 | 0x4000 << 16, 0x2000 << 16
_EXTENDED = 0x4000
_SUBFOLDER: Staged = ((TREE, b""), None, 0)


def read_index(layout: Layout) -> Index:
    file = reach(layout.own, "index")
    if not isinstance(file, File):
        return {}
    try:
        return CACHE.get((file.key, "git index"), lambda: _by_folder(file, layout), lambda _: 5 * file.size)
    except (struct.error, ValueError, IndexError):
        raise LookError("bad_format", f"{file.path} is corrupt. git reset rebuilds it.") from None


def _by_folder(file: File, layout: Layout) -> Index:
    index: Index = {"": {}}
    for path, staged in _entries(file, layout):
        folder, slash, name = decoded(path).rstrip("/").rpartition("/")
        way = folder + slash
        if way not in index:
            above = ""
            for step in folder.split("/"):
                index[above].setdefault(step, _SUBFOLDER)
                above += step + "/"
                index.setdefault(above, {})
        index[way][name] = staged
    return index


def _entries(file: File, layout: Layout, is_shared: bool = False) -> list[tuple[bytes, Staged]]:
    data, id_size = file.read_all(), layout.id_size
    signature, version, count = struct.unpack_from(">4sII", data)
    if signature != b"DIRC" or version not in (2, 3, 4):
        raise ValueError
    fields = struct.Struct(f">IIII8xI8xI{id_size}sH")
    entries: list[tuple[bytes, Staged]] = []
    written, at, path = int(file.mtime), 12, b""
    for number in range(count):
        if not number % 4096:
            checkpoint("reading git's index", number, count)
        changed, changed_ns, modified, modified_ns, mode, size, raw_id, flags = fields.unpack_from(data, at)
        begin = at + fields.size
        if flags & _EXTENDED:
            flags |= int.from_bytes(data[begin : begin + 2]) << 16
            begin += 2
        if version == 4:
            dropped, begin = offset_number(data, begin)
            at = data.index(0, begin) + 1
            path = path[: len(path) - dropped] + data[begin : at - 1]
        else:
            end = data.index(0, begin)
            path, at = data[begin:end], at + (end - at + 8 & ~7)
        # A file written in the same second as the index may have changed again under the same stamp.
        is_settled = modified < written and not flags & (CONFLICT | INTENT_TO_ADD)
        stamp = (modified * 10**9 + modified_ns, changed * 10**9 + changed_ns, size) if is_settled else None
        entries.append((path, ((mode, raw_id.hex().encode()), stamp, flags)))
    while at < len(data) - id_size and not is_shared:
        name, size = struct.unpack_from(">4sI", data, at)
        at += 8 + size
        if name == b"link":
            return _with_shared(entries, data[at - size : at], layout)
    return entries


def _with_shared(own: list[tuple[bytes, Staged]], link: bytes, layout: Layout) -> list[tuple[bytes, Staged]]:
    """Join a split index, which holds only what differs from a shared one."""
    shared_id, bitmaps = link[: layout.id_size], link[layout.id_size :]
    if not any(shared_id):
        return own
    file = reach(layout.own, f"sharedindex.{shared_id.hex()}")
    if not isinstance(file, File):
        raise ValueError
    shared = dict(enumerate(_entries(file, layout, is_shared=True)))
    deleted = replaced = []
    if bitmaps:
        second = 12 + 8 * int.from_bytes(bitmaps[4:8])
        deleted, replaced = (list(_set_bits(bitmaps[at:], len(shared))) for at in (0, second))
    for position, (_, staged) in zip(replaced, own, strict=False):
        shared[position] = (shared[position][0], staged)
    for position in deleted:
        del shared[position]
    return [*shared.values(), *own[len(replaced) :]]


def _set_bits(bitmap: bytes, most: int) -> Iterator[int]:
    """Decode EWAH, in which a word gives a run of equal words and the count of literal ones after it."""
    words = iter(struct.unpack_from(f">{int.from_bytes(bitmap[4:8])}Q", bitmap, 8))
    position = 0
    for marker in words:
        run = 64 * (marker >> 1 & 0xFFFFFFFF)
        if marker & 1:
            yield from range(position, min(position + run, most))
        position += run
        for _, word in zip(range(marker >> 33), words, strict=False):
            yield from (bit for bit in range(position, min(position + 64, most)) if word >> bit % 64 & 1)
            position += 64


def offset_number(data: bytes, at: int) -> tuple[int, int]:
    """Read git's "offset" encoding of a number. Also returns where it ends."""
    number = data[at] & 0x7F
    while data[at] & 0x80 and number < 1 << 64:
        at += 1
        number = number + 1 << 7 | data[at] & 0x7F
    return number, at + 1
