"""The keys under a prefix, as a folder."""

from contextlib import suppress

from lookonly._core.errors import LookError
from lookonly._fs.files import File
from lookonly._fs.folders import Folder, Parts
from lookonly._fs.s3.bucket import Bucket, Entry
from lookonly._fs.s3.client import Object
from lookonly._fs.s3.files import ObjectFile
from lookonly._fs.spelling import joined

_KEY_BYTES = 1024


class PrefixFolder(Folder):
    """Only a key that the store has listed under the prefix is ever read."""

    is_remote = True

    def __init__(self, bucket: Bucket, prefix: str, path: str, parts: Parts, parent: Folder | None) -> None:
        super().__init__(path, parts, parent, parent.denies if parent else None)
        self._bucket = bucket
        self._key_prefix = prefix

    def size_of(self, name: str) -> int | None:
        entry = self._listed(name)
        return entry.size if isinstance(entry, Object) else None

    def peek(self, name: str, count: int) -> bytes | None:
        with suppress(LookError):
            if isinstance(entry := self._listed(name), Object):
                return self._file(name, entry).read_at(0, count)
        return None

    def prefetch(self, name: str) -> None:
        if self._bucket.client.is_busy:
            return
        with suppress(LookError):  # opening it will tell
            entry = self._listed(name)
            if isinstance(entry, Object):
                self._file(name, entry).prefetch()
            elif entry is not None:
                self._bucket.listing(entry)

    def some_names(self) -> list[str]:
        names = sorted(self._bucket.listing(self._key_prefix).start())
        return [name for name in names if not (self.denies and self.denies((*self.parts, name)))]

    def _scan(self) -> list[tuple[str, str]]:
        self._require_root()
        return [
            (name, "file" if isinstance(entry, Object) else "folder" if entry else "special")
            for name, entry in self._bucket.listing(self._key_prefix).whole().items()
        ]

    def _open(self, name: str) -> File | Folder:
        self._require_root()
        path, listing = self.path_of(name), self._bucket.listing(self._key_prefix)
        entries = listing.around(name) if _is_possible(self._key_prefix + name) else {}
        if name not in entries:
            raise LookError("not_found", f"{path} does not exist.")
        entry = entries[name]
        if entry is None:
            raise LookError(
                "denied", f"{path} stands for keys with . or .. as a part, which could lead out of the root."
            )
        if isinstance(entry, Object):
            return self._file(name, entry)
        return PrefixFolder(self._bucket, entry, path, (*self.parts, name), self)

    def _listed(self, name: str) -> Entry:
        return self._bucket.listing(self._key_prefix).whole().get(name)

    def _file(self, name: str, entry: Object) -> ObjectFile:
        return ObjectFile(self._bucket, entry, self.path_of(name), name)

    def _require_root(self) -> None:
        """A mistyped prefix must not pass for an empty folder."""
        if self.parent is None and self._key_prefix and not self._bucket.listing(self._key_prefix).exists:
            raise LookError(
                "unavailable", f"the root {joined(self.parts)} holds no object. Have the operator check it."
            )


def _is_possible(key: str) -> bool:
    try:
        return len(key.encode()) <= _KEY_BYTES
    except UnicodeEncodeError:
        return False
