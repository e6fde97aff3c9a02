"""Chooses the files of a folder that are to be packed."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import escape_name
from lookonly._fs import Folder, Sandbox

Names = str | Iterable[str] | None

_EXTENSIONS = {
    "py": "py ipynb",
    "js": "js jsx mjs cjs",
    "java": "java kt scala gradle",
    "c": "c h",
    "cpp": "cpp hpp cc cxx",
    "rb": "rb rake",
    "r": "r R",
    "ex": "ex exs erl hrl",
    "sh": "sh bash",
    "web": "html css",
    "doc": "md rst",
    "cfg": "json yaml yml toml xml",
}


class Entry(NamedTuple):
    """A file or folder, by its path from the top folder."""

    path: str
    size: int
    is_folder: bool


class Selection(NamedTuple):
    """The options of `symfiles_folder` that say which files it takes."""

    types: Names
    exts: Names
    file_glob: str | None
    file_re: str | None
    path_glob: str | None
    path_re: str | None
    folder_re: str | None
    skip_file_glob: str | None
    skip_file_re: str | None
    skip_folder_re: str | None
    recursive: bool
    maxdepth: int | None
    symlinks: bool
    ret_folders: bool
    sort: bool

    def entries(self, sandbox: Sandbox, top: str) -> Iterator[Entry]:
        """Yield what is chosen, each folder's files where the folder stands among its neighbours."""
        kinds = (_EXTENSIONS.get(kind, kind).split() for kind in _split(self.types))
        extensions = (*_split(self.exts), *(each for kind in kinds for each in kind))
        endings = tuple("." + each.removeprefix(".") for each in extensions) or ("",)
        return self._beneath(sandbox, top, endings, "", [sandbox.roots[0]], set())

    def _beneath(
        self,
        sandbox: Sandbox,
        top: str,
        endings: tuple[str, ...],
        prefix: str,
        chain: list[Folder],
        linked: set[tuple[str, ...]],
    ) -> Iterator[Entry]:
        for name, kind in self._ordered(chain[-1], os.path.join(top, prefix)):
            path = prefix + name
            takes_file = name.endswith(endings) and self._takes_file(name, os.path.join(top, path))
            if not (takes_file if kind == "file" else kind == "folder" or (kind == "link" and self.symlinks)):
                continue
            try:
                with sandbox.open(escape_name(path)) as node:
                    if not isinstance(node, Folder):
                        if takes_file:
                            yield Entry(path, node.size, False)
                        continue
                node.entries()
            except LookError:  # a link that dangles or leads out, or an entry that may not be read
                if kind == "file":
                    yield Entry(path, 0, False)
                continue
            is_loop = any(node.parts == above.parts for above in chain) or (
                kind == "link" and node.parts in linked
            )
            if is_loop or not self._enters(name, os.path.join(top, path)):
                continue
            if kind == "link":
                linked.add(node.parts)
            if self.ret_folders:
                yield Entry(path, chain[-1].size_of(name) or 0, True)
            if self.maxdepth is None or len(chain) < self.maxdepth:
                yield from self._beneath(sandbox, top, endings, path + os.sep, [*chain, node], linked)

    def _ordered(self, folder: Folder, path: str) -> list[tuple[str, str]]:
        if self.sort:
            return folder.entries()
        kinds = dict(folder.entries())
        return [(name, kinds[name]) for name in os.listdir(path) if name in kinds]

    def _takes_file(self, name: str, path: str) -> bool:
        return (
            (not self.file_glob or fnmatch(name, self.file_glob))
            and (not self.path_glob or fnmatch(path, self.path_glob))
            and not (self.skip_file_glob and fnmatch(name, self.skip_file_glob))
            and _allows(self.file_re, name)
            and _allows(self.path_re, path)
            and not (self.skip_file_re and re.search(self.skip_file_re, name))
        )

    def _enters(self, name: str, path: str) -> bool:
        is_skipped = self.skip_folder_re and re.search(self.skip_folder_re, name)
        is_wanted = _allows(self.folder_re, name) or _allows(self.folder_re, path)
        return self.recursive and is_wanted and not is_skipped


def _allows(pattern: str | None, text: str) -> bool:
    return not pattern or re.search(pattern, text) is not None


def _split(names: Names) -> list[str]:
    entries = [names] if isinstance(names, str) else names or ()
    return [name.strip() for entry in entries for name in entry.split(",") if name.strip()]
