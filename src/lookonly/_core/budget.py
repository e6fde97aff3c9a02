"""How much a reply may take, and how that is counted."""

from bisect import bisect_right
from typing import NamedTuple


class Budget(NamedTuple):
    """The most that a reply may take.

    Attributes:
        most: Bytes of UTF-8.
        escaped: Whether they are counted inside a JSON string, where a tab or a quote takes two.
    """

    most: int
    escaped: bool = False

    def size(self, text: str) -> int:
        if not self.escaped:
            return len(text.encode("utf-8", "backslashreplace"))
        import json

        return len(json.dumps(encodable(text), ensure_ascii=False).encode()) - len('""')

    def prefix(self, text: str, most: int) -> str:
        """Return the longest start of the text that takes no more than `most`."""
        return text[: bisect_right(range(1, len(text) + 1), most, key=lambda end: self.size(text[:end]))]

    def clip(self, text: str, most: int) -> str:
        """Cut text to `most`, ending in an ellipsis if anything was lost."""
        text = encodable(text[: most + 1])
        return text if self.size(text) <= most else self.prefix(text, most - self.size("…")) + "…"


def encodable(text: str) -> str:
    """Escape lone surrogates, which UTF-8 cannot carry."""
    return text.encode("utf-8", "backslashreplace").decode()
