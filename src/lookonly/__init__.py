"""Let an LLM agent look at any file, symbol or live Python object, and change nothing."""

from typing import TYPE_CHECKING, Any

from lookonly._context import Privilege, ToolContext
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply
from lookonly._toolkit import Toolkit

if TYPE_CHECKING:
    from lookonly._readfile import readFile, streamFile

__version__ = "0.1.0"
__all__ = ["LookError", "Privilege", "Reply", "ToolContext", "Toolkit", "readFile", "streamFile"]


def __getattr__(name: str) -> Any:
    # The command line starts faster without the parsers behind these two.
    if name in ("readFile", "streamFile"):
        from lookonly import _readfile

        return getattr(_readfile, name)
    raise AttributeError(f"module 'lookonly' has no attribute {name!r}")
