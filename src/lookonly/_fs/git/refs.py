"""Where a repository keeps its refs and their logs: in files, in packed-refs, or in reftables."""

import io
import re
from collections.abc import Iterator
from itertools import islice

from dulwich.errors import PackedRefsException
from dulwich.refs import read_packed_refs_with_peeled

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._fs.files import File
from lookonly._fs.folders import Folder
from lookonly._fs.git.layout import Layout, decoded, encoded, reach, small_file
from lookonly._fs.git.packs import corrupt
from lookonly._fs.git.reftable import LOGS, REFS, Record, read_tables

_LOG_LINE = re.compile(rb"(?m)^[0-9a-f]+ ([0-9a-f]+) [^\t\n]*\t?(.*)")
_MOST_LISTED = 5000


class Refs:
    """A name is a full one, and must have been checked."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._has_tables = layout.setting("extensions", "refstorage") == "reftable"

    def value(self, name: str) -> bytes:
        """Return an id, or `ref: ` and another name, or nothing."""
        folder = self._folder_of(name)
        if self._has_tables and name not in ("FETCH_HEAD", "MERGE_HEAD"):
            return read_tables(folder, REFS).get(encoded(name), Record(b"")).value
        return small_file(folder, name, 1024) or self._packed.get(name, b"")

    def log(self, name: str) -> list[Record]:
        """Return where a ref has been, the latest first."""
        folder = self._folder_of(name)
        if self._has_tables:
            entries = sorted(read_tables(folder, LOGS).items())
            return [entry for key, entry in entries if key[:-9] == encoded(name)]
        return [Record(*line) for line in _LOG_LINE.findall(small_file(folder, f"logs/{name}", 64 * MB))][
            ::-1
        ]

    def names(self) -> set[str]:
        if self._has_tables:
            return {*map(decoded, read_tables(self._layout.common, REFS))}
        return {
            *islice(_loose_names(reach(self._layout.common, "refs"), "refs/"), _MOST_LISTED),
            *self._packed,
        }

    def _folder_of(self, name: str) -> Folder:
        is_shared = name.startswith("refs/") and not name.startswith(("refs/bisect/", "refs/worktree/"))
        return self._layout.common if is_shared else self._layout.own

    @cached_property
    def _packed(self) -> dict[str, bytes]:
        file = reach(self._layout.common, "packed-refs")
        if not isinstance(file, File):
            return {}

        def parse() -> dict[str, bytes]:
            try:
                refs = read_packed_refs_with_peeled(io.BytesIO(file.read_all()))
                return {decoded(name): id for id, name, _ in refs}
            except PackedRefsException:
                raise corrupt(file) from None

        return CACHE.get((file.key, "packed refs"), parse, lambda refs: 250 * len(refs))


def _loose_names(folder: object, way: str) -> Iterator[str]:
    if isinstance(folder, Folder):
        for name, kind in folder.entries():
            yield from _loose_names(folder.open(name), f"{way}{name}/") if kind == "folder" else [way + name]
