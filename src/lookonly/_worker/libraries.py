"""Lets a worker import the libraries that its caller would, wherever they were installed.

`pip --target` may install them beside a user's own files. From such a folder a worker gets only what the
installer recorded, so a project's json.py shadows nothing and its data stays closed.
"""

import os
import re
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import TYPE_CHECKING, Any

from lookonly._worker.process import package_folders

if TYPE_CHECKING:
    from importlib.metadata import Distribution

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def library_folders() -> list[str]:
    """In the caller: its import path, but for a user's current folder, whose files must never run."""
    folders = dict.fromkeys(os.path.abspath(path) for path in sys.path if path and os.path.isdir(path))
    ours = (os.path.dirname(PACKAGE), *package_folders())
    return [each for each in folders if each in ours or not os.path.samefile(each, os.curdir)]


def adopt(folders: list[str]) -> list[str]:
    """In the worker: make what is installed in these folders importable, and return the paths to allow."""
    finder = _Recorded()
    shared = package_folders(folders)
    for at, folder in enumerate(folders):
        if folder not in shared and os.access(folder, os.R_OK):
            finder.add(folder, package_folders(folders[:at]))
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    sys.path += shared
    # Not all of sys.path: an editable install puts a user's project on it.
    standard = os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "lib")
    return [*package_folders(), *finder.paths, PACKAGE, *standard]


class _Recorded:
    """Finds modules and their metadata in folders that can no longer be listed."""

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self._specs: dict[str, ModuleSpec | None] = {}
        self._distributions: dict[str, Distribution] = {}

    def add(self, folder: str, earlier: list[str]) -> None:
        for name in os.listdir(folder):
            if not name.endswith(".dist-info"):
                continue
            from importlib.metadata import Distribution

            installed = Distribution.at(path := os.path.join(folder, name))
            self.paths.add(path)
            self._distributions.setdefault(_normal(name.partition("-")[0]), installed)
            for entry in set(re.findall(r"(?m)^\w[^/,\n]*", installed.read_text("RECORD") or "")):
                module = entry.partition(".")[0]
                if entry not in ("bin", "__pycache__") and module not in sys.stdlib_module_names:
                    self.paths.add(os.path.join(folder, entry))
                    if module.isidentifier() and not self._specs.get(module):
                        self._specs[module] = PathFinder.find_spec(module, [*earlier, folder])

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return self._specs.get(name)

    def find_distributions(self, context: Any) -> "list[Distribution]":
        found = self._distributions.get(_normal(context.name or ""))
        return [found] if found else []


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
