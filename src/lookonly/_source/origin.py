"""Which version of a package a module belongs to, and whose environment that is in."""

import os
import re

from lookonly._source.disk import Disk
from lookonly._source.interpreter import Interpreter
from lookonly._source.modules import Module
from lookonly._source.places import LIBRARY, PROJECT

_METADATA = re.compile(r"([\w.]+)-(\d[\w.!+]*?)(?:-py[\d.]+)?\.(?:dist|egg)-info")


def origin_of(module: Module, disk: Disk, interpreter: Interpreter) -> list[str]:
    """Return what a header says of a module, which is nothing for one of the project's own."""
    place = module.place
    if place.tier == PROJECT:
        return []
    if place.tier == LIBRARY:
        version = ".".join(map(str, interpreter.version[:2]))
        return [f"Python {version}, {'named by --python' if interpreter.is_named else 'which runs lookonly'}"]
    if disk.in_root(place.site):
        whose = "the project's environment"
    elif interpreter.is_named:
        whose = "the environment that --python names"
    else:
        whose = "lookonly's own environment, which may not be the project's"
    return [f"{_distribution(module, disk) or 'installed'} in {whose}"]


def _distribution(module: Module, disk: Disk) -> str | None:
    site, top = module.place.site, module.name.partition(".")[0].lower()
    installed = [found for entry in disk.entries(site) if (found := _METADATA.fullmatch(entry))]
    owners = [found for found in installed if found[1].lower() == top]
    path = module.source_path or module.stub_path or ""
    if len(owners) != 1 and path.startswith(os.path.join(site, "")):
        # PyYAML installs yaml: only its list of files says so.
        listed = f"\n{path[len(site) + 1 :].replace(os.sep, '/')},".encode("utf-8", "replace")
        owners = [found for found in owners or installed if listed in b"\n" + disk.record(site, found[0])]
    return f"{owners[0][1]} {owners[0][2]}" if len(owners) == 1 else None
