"""The folders and files in which modules are looked for.

Whatever lies in a root goes through the toolkit's sandbox, however it was reached, so deny rules and
confinement hold even when the interpreter is installed there. Other paths come only from the
interpreter's own installation, which the operator trusts, and so are its links.
"""

import os

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import escape_name
from lookonly._fs import File, Folder, Sandbox
from lookonly._source.script import Script, read_script
from lookonly._text import open_text

_READABLE = (".py", ".pyi", ".pth", "RECORD")


class Disk:
    """Reads by absolute path, for the length of one call."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.roots = sandbox.root_paths
        self._prefixes = tuple(os.path.join(root, "") for root in self.roots)
        self._listings: dict[str, dict[str, str]] = {}

    def in_root(self, path: str) -> bool:
        return os.path.join(path, "").startswith(self._prefixes)

    def settled(self, path: str) -> str:
        """Resolve the links of a trusted path as far as a root; those inside are for the sandbox."""
        above, name = os.path.split(path)
        if self.in_root(path) or not name:
            return path
        return self.inside(self.settled(above), name)

    def inside(self, folder: str, name: str) -> str:
        """Return the path of an entry in a settled folder."""
        path = os.path.join(folder, name)
        return path if self.in_root(path) or not os.path.islink(path) else os.path.realpath(path)

    def entries(self, folder: str) -> dict[str, str]:
        """Return the kind of each entry; none if the folder is absent, denied or leads out."""
        if folder not in self._listings:
            try:
                node = self._sandbox.open(escape_name(folder)) if self.in_root(folder) else _trusted(folder)
                self._listings[folder] = dict(node.entries()) if isinstance(node, Folder) else {}
            except LookError:
                self._listings[folder] = {}
        return self._listings[folder]

    def script(self, path: str) -> Script:
        with self._open(path) as file:
            return read_script(file)

    def lines(self, path: str) -> list[str]:
        """Return the lines of a small file of settings; none if it cannot be read."""
        try:
            with self._open(path) as file:
                text = open_text(file)
                return text.whole().splitlines() if text and file.size <= len(file.head) else []
        except LookError:
            return []

    def record(self, site: str, metadata: str) -> bytes:
        """Return the list of the files that a distribution installed; nothing if it cannot be read."""
        try:
            with self._open(self.inside(self.inside(site, metadata), "RECORD")) as file:
                return file.read_at(0, min(file.size, 8 * MB))
        except LookError:
            return b""

    def _open(self, path: str) -> File:
        if self.in_root(path):
            return self._sandbox.open_file(escape_name(path))
        folder, name = os.path.split(path)
        file = _trusted(folder).file_or_none(name) if name.endswith(_READABLE) else None
        if file is None:
            raise LookError("denied", f"{escape_name(path)} is not a readable file of Python source.")
        file.path = escape_name(path)
        return file


def _trusted(folder: str) -> Folder:
    return Sandbox([folder]).roots[0]
