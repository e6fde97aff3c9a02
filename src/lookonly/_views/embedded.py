"""What the Markdown of a document or slide only names: embedded files and pictures."""

import re
from collections.abc import Sequence

from lookonly._core.wording import counted
from lookonly._views.omissions import Omission

_EMBEDDED = re.compile(r"!\[embedded ([^\]]{1,200})\]\(([^)]{0,500})\)")
_PICTURE = re.compile(r"!\[(?!embedded ).{1,2000}?\]\([^:)]{1,500}\)")
_MOST_LISTED = 5
_UNREAD = "embedded objects"


def embedded_files(path: str, lines: Sequence[str]) -> list[Omission]:
    found = dict.fromkeys(each for line in lines if "![embedded " in line for each in _EMBEDDED.findall(line))
    omissions = [
        Omission(
            f"Embedded {kind} is left out.",
            f'To see it, read path="{path}/{member}".' if member and ":" not in member else "",
            _UNREAD,
        )
        for kind, member in found
    ]
    if len(omissions) > _MOST_LISTED:
        more = counted(len(omissions) - _MOST_LISTED, "more embedded file")
        omissions[_MOST_LISTED:] = [Omission(f"So too for {more}.", _how(path), _UNREAD)]
    return omissions


def pictures(path: str, lines: Sequence[str]) -> list[Omission]:
    names_members = any("![" in line and _PICTURE.search(line) for line in lines)
    return [Omission("Images are left out.", _how(path))] if names_members else []


def _how(path: str) -> str:
    return f'To see one, read path="{path}/" + its target.'
