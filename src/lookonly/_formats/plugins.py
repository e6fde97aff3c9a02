"""Formats that other packages add through the entry-point group `lookonly.formats`."""

import contextlib
import os
import sys
from collections.abc import Callable
from functools import cache
from typing import BinaryIO

from lookonly._core.errors import LookError
from lookonly._fs import File
from lookonly._views.view import View
from lookonly.formats import Format

_GROUP = "lookonly.formats"


def plugin_view(file: File) -> View | None:
    plugin = plugin_for(file.stream, file.name, file.path)
    if plugin is None:
        return None
    from lookonly._formats.plugin_views import view

    return view(file, plugin)


def plugin_for(stream: Callable[[], BinaryIO], name: str, path: str) -> Format | None:
    """Return the installed format that accepts a file, given a way to open it afresh."""
    for plugin in installed_formats():
        try:
            if plugin.accepts(stream(), name):
                return plugin
        except LookError:
            raise
        except Exception as error:
            _warn(f"the format {plugin.name} failed on {path}: {error!r}")
    return None


@cache
def installed_formats() -> list[Format]:
    # The current folder may be a user's, and what it holds must never run.
    paths = [path for path in sys.path if path and path != os.getcwd() and _declares_formats(path)]
    if not paths:
        return []
    from importlib.metadata import distributions

    formats = []
    for distribution in distributions(path=paths):
        for entry in distribution.entry_points.select(group=_GROUP):
            try:
                formats.append(entry.load()())
            except Exception as error:
                _warn(f"the format {entry.name} failed to load: {error!r}")
    return formats


def _declares_formats(path: str) -> bool:
    """A first look that costs a millisecond, where importing importlib.metadata costs thirty."""
    with contextlib.suppress(OSError):
        for name in os.listdir(path):
            if name.endswith((".dist-info", ".egg-info")):
                with (
                    contextlib.suppress(OSError),
                    open(f"{path}/{name}/entry_points.txt", "rb", 0) as entries,
                ):
                    if _GROUP.encode() in entries.read():
                        return True
    return False


def _warn(message: str) -> None:
    import logging

    logging.getLogger("lookonly").warning(message)
