"""Bookmarks as parts, each a range of pages."""

import re
from collections.abc import Sequence

from lookonly._views.view import Part, unique_names

Bookmark = tuple[int, str, int, bool]
"""Its level from 1, its title, its page from 1, and whether it points to the top of that page."""


def bookmark_parts(bookmarks: Sequence[Bookmark], last_page: int) -> list[Part]:
    """Make a part of each bookmark, running to where the next of its level or above begins."""
    ends = [last_page] * len(bookmarks)
    unended: list[int] = []
    for index, (level, _, page, is_at_top) in enumerate(bookmarks):
        while unended and bookmarks[unended[-1]][0] >= level:
            ends[unended.pop()] = page - is_at_top
        unended.append(index)
    names = unique_names(_unlike_a_page(title) for _, title, _, _ in bookmarks)
    parts = []
    for name, (level, _, first, _), end in zip(names, bookmarks, ends, strict=True):
        pages = f"pages {first}-{end}" if end > first else f"page {first}"
        parts.append(Part(name, f"h{level} · {pages}", first, max(first, end)))
    return parts


def _unlike_a_page(title: str) -> str:
    """A bookmark called "2024" or "Page 3" need not lead to the page of that number."""
    is_like = re.fullmatch(r"(?i)\s*(?:pages?\s*)?\d+(?:\s*(?:-|\.\.)\s*\d*)?\s*", title)
    return f"{title} (bookmark)" if is_like else title
