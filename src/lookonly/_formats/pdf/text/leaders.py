"""Takes out the rows of dots that lead the eye from a label to its value."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from lookonly._formats.pdf.text.stretches import Word

_DOTS = ".…·"
_LEAST_DOTS = 5
_NARROWEST_DOT = 0.2  # of the text's height
_LEADER = re.compile(r"\.(?: ?\.){4}|……|·····")
_ATTACHED = re.compile(rf"([^{_DOTS}].*?)?([{_DOTS}]{{{_LEAST_DOTS},}})(.*)")


def without_leaders(words: list[Word], text: str) -> list[Word]:
    """Return the words of a page that has this text. One that a leader followed ends its cell."""
    if not _LEADER.search(text):
        return words
    kept: list[Word] = []
    for is_dots, group in groupby(_detached(words), lambda word: not word.text.strip(_DOTS)):
        run = list(group)
        dots = "".join(word.text for word in run).replace("…", "...") if is_dots else ""
        # Dots that no label comes before are a blank to fill in, or stand for what is left out.
        if len(dots) >= _LEAST_DOTS and kept and abs(kept[-1].base - run[0].base) < run[0].height / 2:
            kept[-1].is_cut = True
        else:
            kept += run
    return kept


def _detached(words: Sequence[Word]) -> Iterator[Word]:
    """Part a leader from the label and the value that it touches."""
    for word in words:
        found = _ATTACHED.fullmatch(word.text) if len(word.text) > _LEAST_DOTS else None
        if not found or not (found[1] or found[3]):
            yield word
            continue
        label, dots, value = found.groups("")
        advance = (word.right - word.left - len(dots) * _NARROWEST_DOT * word.height) / len(label + value)
        advance = min(max(advance, 0), word.height / 2)
        edges = word.left, word.left + advance * len(label), word.right - advance * len(value), word.right
        for at, text in enumerate((label, dots, value)):
            if text:
                yield Word(
                    text, word.start, word.stop, edges[at], edges[at + 1], word.base, word.height, True
                )
