"""Where a repository keeps its files, and the few settings that we obey."""

import io
import os
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._fs.files import File
from lookonly._fs.folders import Folder, Link

if TYPE_CHECKING:
    from dulwich.config import ConfigFile


def decoded(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")


def encoded(name: str) -> bytes:
    return name.encode("utf-8", "surrogateescape")


def reach(folder: Folder, path: str) -> File | Folder | None:
    """Open a path from a folder, or return None if nothing is there. What leads outside is refused."""
    names = path.split("/")
    is_plain = {"", ".", ".."}.isdisjoint(names) and path.isprintable() and "\\" not in path
    try:
        # Most files that we look for are absent, and the sandbox would work out a suggestion for each.
        if is_plain and not os.path.isabs(path):
            node: File | Folder | Link = folder
            while names and isinstance(node, Folder):
                node = node.open(names.pop(0))
            if not names and not isinstance(node, Link):
                return node
        return folder.locate(path)[1]
    except LookError as error:
        if error.kind != "not_found":
            raise
        return None


def small_file(folder: Folder, path: str, most: int = MB) -> bytes:
    """Return the start of a file, or nothing if it is absent or hidden from us."""
    try:
        file = reach(folder, path)
    except LookError:
        return b""
    return file.read_at(0, most) if isinstance(file, File) else b""


class Layout:
    """The folders of one repository.

    Attributes:
        top: The top of its working tree, or a bare repository's own folder.
        own: The folder that holds its HEAD and index.
        common: The folder that holds its objects and refs, which linked worktrees share.
    """

    def __init__(self, top: Folder, own: Folder) -> None:
        self.top = top
        self.own = own
        common = decoded(small_file(own, "commondir")).strip()
        self.common = _named_folder(own, common, own.path_of("commondir")) if common else own

    @classmethod
    def of(cls, folder: Folder) -> "Layout | None":
        """Return the repository whose top this folder is, if it is one."""
        if folder.nesting or folder.is_revision:
            return None
        if folder.denies and folder.denies((*folder.parts, ".git")):
            raise LookError("denied", "a deny rule of the operator hides .git, and with it all revisions.")
        try:
            found = reach(folder, ".git")
        except LookError:
            raise _unreachable(folder.path_of(".git")) from None
        if isinstance(found, File):
            mark, _, path = decoded(found.read_at(0, 4096)).strip().partition("gitdir: ")
            found = _named_folder(folder, path, folder.path_of(".git")) if path and not mark else None
        if found is not None:
            return (
                cls(folder, found) if small_file(found, "HEAD") or small_file(found, "info/exclude") else None
            )
        # Through .git itself, a file would have a path that the deny rules were not written for.
        if ".git" in folder.parts or not small_file(folder, "HEAD"):
            return None
        bare = cls(folder, folder)
        return bare if bare.is_on("core", "bare") else None

    @property
    def is_bare(self) -> bool:
        return self.top is self.own

    def setting(self, *key: str) -> str | None:
        """Return a value of the repository's own configuration. Included files are not read."""
        *section, name = map(encoded, key)
        if name not in self._config_text.lower():
            return None
        try:
            return decoded(self._config.get(tuple(section), name))
        except KeyError:
            return None

    def is_on(self, section: str, name: str, default: bool = False) -> bool:
        value = self.setting(section, name)
        return default if value is None else value.lower() not in ("false", "no", "off", "0", "")

    @cached_property
    def id_size(self) -> int:
        """The bytes in an object's id."""
        return 32 if self.setting("extensions", "objectformat") == "sha256" else 20

    @cached_property
    def _config_text(self) -> bytes:
        return small_file(self.common, "config")

    @cached_property
    def _config(self) -> "ConfigFile":
        return parse_config(self._config_text)


def parse_config(text: bytes) -> "ConfigFile":
    """Parse git's configuration syntax. What does not parse holds no settings."""
    from dulwich.config import ConfigFile

    try:
        return ConfigFile.from_file(io.BytesIO(text), expand_includes=False)
    except ValueError:
        return ConfigFile()


def _named_folder(start: Folder, path: str, named_in: str) -> Folder:
    try:
        found = reach(start, path)
    except LookError:
        found = None
    if not isinstance(found, Folder):
        raise _unreachable(named_in)
    return found


def _unreachable(path: str) -> LookError:
    # The same words whether the target is outside, denied or missing: they must not tell which.
    return LookError(
        "denied",
        f"{path} leads to a repository that is not readable in the roots. "
        "The operator can add the main checkout as a root.",
    )
