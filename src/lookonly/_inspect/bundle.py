"""The text of `probe`, for the interpreters that have no lookonly."""

import functools
import zlib
from importlib import resources
from typing import NamedTuple


class Bundle(NamedTuple):
    """`package` is the name to install under: it differs between versions, which may share a kernel."""

    package: str
    sources: dict[str, str]

    def installation(self, entry: str) -> str:
        """Write a program that installs the package, and binds its module `entry` to that name."""
        call = f"install({self.package!r}, {self.sources!r}, {entry!r})"
        return f"{self.sources['installing']}\n{entry} = {call}\n"


@functools.cache
def probe_bundle() -> Bundle:
    files = sorted(resources.files("lookonly._inspect.probe").iterdir(), key=lambda file: file.name)
    sources = {file.name[:-3]: file.read_text("utf-8") for file in files if file.name.endswith(".py")}
    return Bundle(f"_lookonly_{zlib.crc32(repr(sources).encode()):08x}", sources)
