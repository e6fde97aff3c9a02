"""Reads the text in a picture, for the formats that hold scans. It needs the `ocr` extra."""

from collections.abc import Callable, Hashable
from importlib.util import find_spec

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.wording import install_command
from lookonly._formats.ocr.engine import LONGEST_SIDE, Reading, read_picture
from lookonly._views.omissions import Omission

__all__ = ["INSTALL", "LONGEST_SIDE", "MARK", "Reading", "cached", "doubts", "is_installed", "read_picture"]

INSTALL = install_command("ocr")
MARK = "read by OCR, which can err, and knows only Latin and Chinese characters"


def is_installed() -> bool:
    return find_spec("faster_paddle") is not None


def cached(key: Hashable, read: Callable[[], Reading]) -> Reading:
    return CACHE.get((key, "OCR"), read, lambda made: weigh_lines(made.lines))


def doubts(reading: Reading) -> list[Omission]:
    """Say so if much of what looked like text could not be read."""
    what = "OCR could not make out some of the text, which may be handwritten or in another script."
    return [Omission(what, unread="text that OCR could not make out")] if reading.is_partial else []
