"""What is known of a format without loading it."""

from typing import NamedTuple


class FormatSpec(NamedTuple):
    """One row of the registry.

    Attributes:
        name: What people call the format.
        module: Its module in `_formats`, or None for a type that is only named. One with signatures has
            `view(file)`, any other `view(text)`. Either may return None to pass the file on.
        suffixes: Extensions in lower case, with spaces between them.
        media_type: What `readFile` reports, if not that of its container or of plain text.
        signatures: The bytes that may stand at `offset` of a file.
        by_name: Whether `view(file)` is asked for its suffix alone, as not every such file has a signature.
        openings: How text under any other suffix may begin, in lower case. The module's `recognises(text)`
            then looks closer.
        loose_suffixes: If given, the only other suffixes under which `openings` count.
        converts: For text, whether `read` shows something other than its lines.
        has_tables: Whether a file with one of its suffixes is offered to SQL by a folder or a bare `*`.
        read_mode: The mode in which `readFile` parses it.
    """

    name: str
    module: str | None
    suffixes: str = ""
    media_type: str | None = None
    signatures: tuple[bytes, ...] = ()
    offset: int = 0
    openings: tuple[bytes, ...] = ()
    loose_suffixes: str = ""
    converts: bool = False
    has_tables: bool = False
    read_mode: str | None = None
    by_name: bool = False

    def signs(self, head: bytes) -> bool:
        """Whether these first bytes of a file bear one of its signatures."""
        return head.startswith(self.signatures, self.offset)
