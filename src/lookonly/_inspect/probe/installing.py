"""Makes this package importable, from its text, in an interpreter that has no lookonly.

This file is run there by `exec`, so it imports nothing from the package.
"""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class _Finder:
    def __init__(self, package: str, sources: dict[str, str]) -> None:
        self._package = package
        self._sources = {f"{package}.{name}": text for name, text in sources.items()}
        self._sources[package] = ""

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(name, loader, is_package=name == self._package) if name in self._sources else None

    def create_module(self, _spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(self._sources[name], f"<{name}>", "exec", dont_inherit=True), vars(module))


def install(package: str, sources: dict[str, str], entry: str) -> ModuleType:
    """Import the module `entry` of the package, and leave nothing behind but entries in `sys.modules`."""
    finder: Any = _Finder(package, sources)
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.meta_path.insert(0, finder)
    try:
        return importlib.import_module(f"{package}.{entry}")
    finally:
        sys.meta_path.remove(finder)
        sys.dont_write_bytecode = writes
