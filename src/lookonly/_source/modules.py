"""Finds a module's files by its name, as the import system would."""

import os
from collections.abc import Iterable, Iterator

from lookonly._core.properties import cached_property
from lookonly._source.disk import Disk
from lookonly._source.interpreter import Interpreter
from lookonly._source.places import (
    ENVIRONMENT,
    LIBRARY,
    PROJECT,
    Place,
    interpreter_places,
    project_places,
)
from lookonly._source.script import Script

_COMPILED = (".so", ".pyd")


class Module:
    """A module or package. Its files are read when they are first needed.

    Attributes:
        folders: Where its submodules are.
        stub_folders: Where a separate package of stubs keeps theirs.
    """

    def __init__(self, disk: Disk, name: str, place: Place) -> None:
        self._disk = disk
        self.name = name
        self.place = place
        self.parent: Module | None = None
        self.source_path: str | None = None
        self.stub_path: str | None = None
        self.is_compiled = False
        self.folders: list[str] = []
        self.stub_folders: list[str] = []

    @property
    def is_namespace(self) -> bool:
        return not (self.source_path or self.stub_path or self.is_compiled)

    @cached_property
    def source(self) -> Script | None:
        return self._disk.script(self.source_path) if self.source_path else None

    @cached_property
    def stub(self) -> Script | None:
        return self._disk.script(self.stub_path) if self.stub_path else None

    @property
    def script(self) -> Script | None:
        """Its source or, failing that, its stub."""
        return self.source or self.stub


class Modules:
    """The modules that one call can see."""

    def __init__(self, disk: Disk, interpreter: Interpreter, with_roots: bool) -> None:
        self.interpreter = interpreter
        self.disk = disk
        self._places = [*(project_places(disk) if with_roots else ()), *interpreter_places(disk, interpreter)]
        self._tops: dict[tuple[str, bool], Module | None] = {}
        self._submodules: dict[tuple[Module, str], Module | None] = {}

    def top(self, name: str, importer: Module | None = None) -> Module | None:
        """Find a top-level module. A project's own `types.py` is not what an installed package means."""
        key = (name, importer is None or importer.place.tier == PROJECT)
        if key not in self._tops:
            self._tops[key] = self._find_top(*key)
        return self._tops[key]

    def submodule(self, package: Module, name: str) -> Module | None:
        if (package, name) not in self._submodules:
            places = [package.place._replace(folder=folder, package=None) for folder in package.folders]
            module = self._find(f"{package.name}.{name}", places)
            if module is not None:
                module.parent = package
                self._add_stubs(module, package.stub_folders, name)
            self._submodules[package, name] = module
        return self._submodules[package, name]

    def top_names(self) -> list[str]:
        names = {place.package for place in self._places if place.package}
        folders = (place.folder for place in self._places if not place.package)
        return sorted(names.union(self.interpreter.built_in, self.names_in(folders)))

    def names_in(self, folders: Iterable[str]) -> list[str]:
        """Return the names of the modules and packages in some folders."""
        names = set()
        for folder in folders:
            for entry, kind in self.disk.entries(folder).items():
                if entry.endswith((".py", ".pyi", *_COMPILED)) or (kind != "file" and "." not in entry):
                    names.add(entry.partition(".")[0])
        return sorted(name for name in names - {"__init__", "__pycache__"} if name.isidentifier())

    def _find_top(self, name: str, project_first: bool) -> Module | None:
        if name in self.interpreter.built_in:
            module = Module(self.disk, name, Place("", LIBRARY))
            module.is_compiled = True
            return module
        standard = self._find(name, [place for place in self._places if place.tier == LIBRARY])
        places = [place for place in self._places if not (standard and place.tier == ENVIRONMENT)]
        if not project_first:
            places.sort(key=lambda place: place.tier == PROJECT)
        found = self._find(name, places) or next(self._in_root_packages(name), None)
        if found is not None:
            self._add_stubs(found, (place.folder for place in places), f"{name}-stubs")
        return found

    def _in_root_packages(self, name: str) -> Iterator[Module]:
        """Yield the module of this name in each root that is itself a package."""
        for place in self._places:
            if place.tier == PROJECT and place.package:
                package = self._find(place.package, [place], place.package)
                if package and (module := self.submodule(package, name)):
                    yield module

    def _find(self, name: str, places: list[Place], last: str | None = None) -> Module | None:
        """Return the first regular module or package, else a namespace package of all the bare folders."""
        last = last or name.rpartition(".")[2]
        bare: list[tuple[Place, str]] = []
        found = None
        for place in places:
            module = Module(self.disk, name, place)
            folder = self._folder_of(place, last)
            if folder and self._take_files(module, folder, "__init__"):
                module.folders = [folder]
            elif place.package or not self._take_files(module, place.folder, last):
                bare += [(place, folder)] if folder else []
                continue
            if module.source_path or module.is_compiled:
                module.stub_path = module.stub_path or (found.stub_path if found else None)
                return module
            found = found or module
        if found is None and bare:
            found = Module(self.disk, name, bare[0][0])
            found.folders = list(dict.fromkeys(folder for _, folder in bare))
        return found

    def _folder_of(self, place: Place, name: str) -> str | None:
        if place.package:
            return place.folder if place.package == name else None
        if self.disk.entries(place.folder).get(name) not in ("folder", "link"):
            return None
        folder = self.disk.inside(place.folder, name)
        return folder if self.disk.entries(folder) else None

    def _take_files(self, module: Module, folder: str, stem: str) -> bool:
        """Give a module the files of this stem, and say whether there are any."""
        for entry, kind in self.disk.entries(folder).items():
            if entry.startswith(stem) and entry.partition(".")[0] == stem and kind in ("file", "link"):
                if entry == f"{stem}.py":
                    module.source_path = self.disk.inside(folder, entry)
                elif entry == f"{stem}.pyi":
                    module.stub_path = self.disk.inside(folder, entry)
                elif os.path.splitext(entry)[1] in _COMPILED:
                    module.is_compiled = True
        return not module.is_namespace

    def _add_stubs(self, module: Module, folders: Iterable[str], entry: str) -> None:
        stubs = self._find(module.name, [Place(folder, module.place.tier) for folder in folders], entry)
        if stubs is not None:
            module.stub_path = module.stub_path or stubs.stub_path
            module.stub_folders = stubs.folders
