"""Converts a whole document to Markdown. Runs in the worker."""

from importlib import import_module
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._formats.office.asides import Asides
from lookonly._fs import File
from lookonly._views.batches import without_collections
from lookonly._views.omissions import Omission


class Converted(NamedTuple):
    """A document as Markdown. `naming` is those of its lines that name a picture or an embedded file."""

    lines: list[str]
    notes: list[str]
    omissions: list[Omission]
    naming: list[str]


def convert(file: File, kind: str) -> Converted:
    asides = Asides()
    module = import_module(f"lookonly._formats.document.{kind.lower()}")
    try:
        with without_collections():
            lines = asides.after(module.body(file, asides))
    except RecursionError:
        raise LookError(
            "too_large", f"{file.path} nests its content too deeply to be converted. Get a plainer copy."
        ) from None
    damage = [Omission(each, unread="damaged parts") for each in dict.fromkeys(asides.damage)]
    return Converted(lines, asides.all_notes(), damage, [line for line in lines if "![" in line])
