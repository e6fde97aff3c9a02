"""The search path: the roots, a virtual environment in one, then the interpreter's own folders."""

import ast
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from lookonly._source.disk import Disk
from lookonly._source.interpreter import Interpreter

PROJECT, ENVIRONMENT, LIBRARY, INSTALLED = range(4)

_LAYOUTS = ("src", "lib", "python")
_USUAL_ENVIRONMENTS = (".venv", "venv", ".env", "env")
_MOST_FOLDERS_TRIED = 200


class Place(NamedTuple):
    """A folder of top-level modules.

    Attributes:
        tier: Whose it is: `PROJECT`, `ENVIRONMENT`, `LIBRARY` or `INSTALLED`.
        package: If set, the folder is itself the one package of this name.
        version: The Python that its modules are for, if that is not the interpreter's.
        site: For what is installed, the folder that holds its metadata.
    """

    folder: str
    tier: int
    package: str | None = None
    version: tuple[int, ...] | None = None
    site: str = ""


def project_places(disk: Disk) -> Iterator[Place]:
    for root in disk.roots:
        entries = disk.entries(root)
        yield Place(root, PROJECT, os.path.basename(root) if "__init__.py" in entries else None)
        for layout in filter(entries.__contains__, _LAYOUTS):
            folder = os.path.join(root, layout)
            if "__init__.py" not in disk.entries(folder):
                yield Place(folder, PROJECT)
    for root in disk.roots:
        for site, version in _environment_sites(disk, root):
            yield from _site_places(disk, Place(site, ENVIRONMENT, version=version))


def interpreter_places(disk: Disk, interpreter: Interpreter) -> Iterator[Place]:
    for folder in interpreter.library:
        yield Place(disk.settled(folder), LIBRARY)
    for folder in interpreter.sites:
        yield from _site_places(disk, Place(disk.settled(folder), INSTALLED))


def _environment_sites(disk: Disk, root: str) -> Iterator[tuple[str, tuple[int, ...] | None]]:
    """Yield the package folders of a root's environment. Its layout says where; pyvenv.cfg is not read."""
    names = [name for name, kind in disk.entries(root).items() if kind in ("folder", "link")]
    names.sort(key=lambda name: (*_USUAL_ENVIRONMENTS, name).index(name))
    for name in names[:_MOST_FOLDERS_TRIED]:
        environment = os.path.join(root, name)
        entries = disk.entries(environment)
        if "pyvenv.cfg" not in entries and "conda-meta" not in entries:
            continue
        if "Lib" in entries:
            yield os.path.join(environment, "Lib", "site-packages"), None
        for python in disk.entries(os.path.join(environment, "lib")) if "lib" in entries else ():
            if match := re.match(r"(?:python|pypy)(3)\.(\d\d|[6-9])", python):
                site = os.path.join(environment, "lib", python, "site-packages")
                yield site, (int(match[1]), int(match[2]), 0)
        return


def _site_places(disk: Disk, site: Place) -> Iterator[Place]:
    """Yield a folder of packages, then the folders of what is installed there as editable."""
    site = site._replace(site=site.folder)
    yield site
    links: dict[str, str | None]
    for name in disk.entries(site.folder):
        if name.endswith(".pth"):
            lines = map(str.rstrip, disk.lines(disk.inside(site.folder, name)))
            links = {line: None for line in lines if line and not line.startswith(("#", "import"))}
        elif name.startswith("__editable__") and name.endswith("finder.py"):
            links = _editable_packages(disk.lines(disk.inside(site.folder, name)))
        else:
            continue
        for link, package in links.items():
            folder = os.path.normpath(os.path.join(site.folder, link))
            if "\0" in folder:
                continue
            # A file in a root is the user's data, which must not widen what may be read.
            if not disk.in_root(site.folder):
                yield site._replace(folder=disk.settled(folder), package=package)
            elif disk.in_root(folder):
                yield site._replace(folder=folder, package=package)


def _editable_packages(lines: list[str]) -> dict[str, str | None]:
    """Read the table that setuptools writes for an editable install: a package's name for each folder."""
    for line in lines:
        if line.startswith("MAPPING"):
            try:
                table = ast.literal_eval(line.partition("=")[2].strip())
                return {str(folder): name for name, folder in table.items()}
            except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError, MemoryError):
                break
    return {}
