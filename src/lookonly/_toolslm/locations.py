"""The folder and the package in which a live object was defined."""

import os
import sys
from typing import NamedTuple

from lookonly._inspect.probe.definition import file_of, module_name_of


class Location(NamedTuple):
    """A folder; with `only`, just that file of it."""

    folder: str
    only: str | None = None


def folder_of(obj: object, path: str) -> Location:
    folders = _package_folders(obj)
    return Location(folders[0] if folders else os.path.dirname(_file_of(obj, path)))


def package_of(obj: object, path: str) -> Location:
    module = sys.modules.get(module_name_of(obj))
    # A module that was run with -m is called __main__, but its spec knows its package.
    name = getattr(getattr(module, "__spec__", None), "name", None) or module_name_of(obj)
    top = sys.modules.get(name.partition(".")[0])
    if folders := _package_folders(top) or _package_folders(obj):
        return Location(folders[0])
    return Location(*os.path.split(_file_of(obj, path)))


def _package_folders(obj: object) -> list[str]:
    folders = vars(obj).get("__path__", ()) if isinstance(obj, type(sys)) else ()
    return [folder for folder in folders if os.path.isdir(folder)]


def _file_of(obj: object, path: str) -> str:
    file = file_of(obj)
    if file is None or not os.path.isfile(file):
        raise TypeError(
            f"{path} is built in or was defined in this session, so no folder holds its definition"
        )
    return os.path.abspath(file)
