"""Formats that other packages add through the entry-point group `lookonly.formats`."""

import contextlib
import os
import sys
from collections.abc import Sequence
from functools import cache

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._fs import File
from lookonly._views.view import Content, LineList, PagedView, View, unique_names
from lookonly.formats import Format

_GROUP = "lookonly.formats"


def plugin_view(file: File) -> View | None:
    for plugin in installed_formats():
        try:
            if plugin.accepts(file.stream(), file.name):
                return _PluginView(file, plugin)
        except LookError:
            raise
        except Exception as error:
            _warn(f"the format {plugin.name} failed on {file.path}: {error!r}")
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


class _PluginView(PagedView):
    def __init__(self, file: File, plugin: Format) -> None:
        super().__init__(file)
        self.kind = plugin.name
        self._plugin = plugin

    def section_names(self) -> Sequence[str]:
        return unique_names(name for name, _ in self._parts())

    def load(self, index: int) -> Content:
        return Content(LineList.of(self._parts()[index][1]))

    def describe(self, index: int) -> str:
        return counted(self.load(index).lines.count(), "line")

    def _parts(self) -> list[tuple[str, str]]:
        key = (self.file.key, self._plugin)
        return CACHE.get(key, self._convert, lambda parts: sum(len(text) for _, text in parts))

    def _convert(self) -> list[tuple[str, str]]:
        self.file.require_whole()
        try:
            return [(str(name), str(text)) for name, text in self._plugin.convert(self.file.stream())]
        except LookError:
            raise
        except Exception as error:
            raise LookError(
                "bad_format",
                f'{self.file.path} could not be read as {self.kind} ({error!r}). Try mode="bytes".',
            ) from None
