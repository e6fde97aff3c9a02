"""What a third-party format needs.

Subclass `Format`, and name the class in an entry point of the group `lookonly.formats`.
"""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

__all__ = ["Format"]


class Format:
    """A kind of file that lookonly should read as text or tables. It is asked before the built-in formats."""

    name = "document"
    """What a reply's header calls the format."""

    def accepts(self, stream: BinaryIO, filename: str) -> bool:
        """Say, from the first bytes or the name, whether the file is of this format."""
        raise NotImplementedError

    def convert(self, stream: BinaryIO) -> Iterable[tuple[str, str]]:
        """Yield the name and text of each part. Raise `LookError` to explain a failure."""
        raise NotImplementedError

    def tables(self, stream: BinaryIO) -> Iterable[tuple[str, Sequence[str], Iterable[Sequence[object]]]]:
        """Yield the name, column names and rows of each table. Without `convert`, `read` shows these."""
        return ()
