"""Finds the namespace that a caller means, however many frames of a framework lie between."""

import os
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any

MARKERS = ("__msg_id", "__dialog_name")

_STANDARD_LIBRARY = os.path.join(os.path.dirname(os.__file__), "")
_INSTALLED = {"site-packages", "dist-packages"}


def caller_namespace(marker: str = MARKERS[0]) -> dict[str, Any]:
    """Return the nearest globals with a marker; else the nearest of the user's own; else `__main__`'s."""
    if not marker:
        return main_namespace()
    markers = MARKERS if marker in MARKERS else (marker,)
    for frame in _frames():
        if any(name in frame.f_globals for name in markers):
            return frame.f_globals
    return next((frame.f_globals for frame in _frames() if _is_users(frame)), main_namespace())


def main_namespace() -> dict[str, Any]:
    return vars(sys.modules["__main__"]) if "__main__" in sys.modules else {}


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def _is_users(frame: FrameType) -> bool:
    if str(frame.f_globals.get("__name__")).partition(".")[0] == "lookonly":
        return False
    file = frame.f_code.co_filename
    if file.startswith("<"):
        # Frozen or generated code belongs to the module whose globals it runs in.
        file = str(frame.f_globals.get("__file__") or file)
    return not file.startswith(("<frozen ", _STANDARD_LIBRARY)) and _INSTALLED.isdisjoint(file.split(os.sep))
