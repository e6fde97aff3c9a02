"""Text for a parser that reports line numbers."""

from lookonly._text import Text


def with_lf(text: Text) -> str:
    """Return all of the text with LF as its only line end, so that any parser counts lines as `read` does."""
    whole = text.whole()
    if "\r" not in whole:
        return whole
    return whole.replace("\r\n", "\n").replace("\r", "\n" if text.newline == "\r" else " ")
