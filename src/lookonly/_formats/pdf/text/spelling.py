"""Makes words what a search would look for: without ligatures, and whole where a line's end split them."""

import re
import unicodedata
from itertools import pairwise

BREAK = "\ufffe"
"""PDFium writes this for a hyphen that ends a line, and leaves the line's end out."""

_BROKEN_WORD = re.compile(f"(\\w*){BREAK}$")
_REST_OF_WORD = re.compile(r"([^\W\d]\S*+)(?: |$)")
_LONGEST_WORD = 60
_LIGATURES = re.compile("[\ufb00-\ufb06\ufb1d-\ufdff\ufe70-\ufefc]+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_WORD_BULLET = re.compile("^[\uf0b7\uf0a7\uf0d8]")  # as the Symbol and Wingdings fonts number theirs


def respelled(lines: list[str]) -> list[str]:
    """Return the lines, each at its old index. One that held only the end of a word is left empty."""
    lines = [line if line.isascii() else _plain(line) for line in lines]
    text = "\n".join(lines)
    return _rejoined(lines, text.casefold()) if BREAK in text else lines


def unbroken(upper: str, lower: str) -> str:
    """Join two lines of a table's cell."""
    if upper.endswith((BREAK, "-", "–", "/")) and upper[-2:-1].isalnum():
        return upper.replace(BREAK, "-") + lower
    return upper + lower if is_ideographic(upper[-1:]) and is_ideographic(lower[:1]) else f"{upper} {lower}"


def is_ideographic(text: str) -> bool:
    """Tell text with Chinese or Japanese signs, which have no spaces between them and may run downwards."""
    return not text.isascii() and any(
        "\u2e80" <= each <= "\u9fff" or "\uff01" <= each <= "\uff60" for each in text
    )


def _plain(line: str) -> str:
    if _SURROGATE.search(line):
        line = line.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _WORD_BULLET.sub("•", line))


def _rejoined(lines: list[str], folded: str) -> list[str]:
    """Put each word that is split at a line's end on one line.

    Nothing in a PDF tells the hyphen of "re-sign" from that of "re-sult". So it stays, unless the page
    also has the word without one, and a last line spells the doubtful words whole for a search to find.
    """
    doubtful = []
    for at in range(len(lines) - 1):
        line = lines[at]
        broken = line.endswith(BREAK) and _BROKEN_WORD.search(line[-_LONGEST_WORD:])
        if not broken or not (rest := _REST_OF_WORD.match(lines[at + 1])):
            continue
        head, tail, hyphen = broken[1], rest[1], "-"
        ending = re.split(r"\W", tail)[0]
        is_one_word = head[-1:].isalpha() and head[-1].islower() == tail[0].islower()
        if is_one_word and not _has_word(folded, f"{head}-{ending}"):
            if _has_word(folded, head + ending):
                hyphen = ""
            else:
                doubtful.append(head + ending)
        lines[at], lines[at + 1] = line[:-1] + hyphen + tail, lines[at + 1][rest.end() :]
    if doubtful:
        lines.append(f"[hyphenated at a line's end, so perhaps: {', '.join(dict.fromkeys(doubtful))}]")
    return [line.replace(BREAK, "-") for line in lines]


def _has_word(folded: str, word: str) -> bool:
    pieces = folded.split(word.casefold())
    return any(not before[-1:].isalpha() and not after[:1].isalpha() for before, after in pairwise(pieces))
