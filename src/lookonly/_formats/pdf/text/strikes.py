"""Marks the words that a line is drawn through."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter

from lookonly._formats.pdf.geometry import Rule
from lookonly._formats.pdf.text.characters import Characters
from lookonly._formats.pdf.text.stretches import Word
from lookonly._formats.pdf.text.words import split_word

# In heights of the text, above its baseline.
_LOWEST, _HIGHEST = 0.13, 0.5
_LONGEST_OVERHANG = 1.0
_DRAWN_WITH_A_LINE = ("√", "·", "•", "\ufffd")


def mark_struck(characters: Characters, words: list[Word], rules: Sequence[Rule]) -> list[Rule]:
    """Put `~~` around the words that the rules strike, and return the rules that strike nothing."""
    if not rules or not words:
        return list(rules)
    ordered = sorted(words, key=attrgetter("base"))
    bases = list(map(attrgetter("base"), ordered))
    reach = _HIGHEST * max(map(attrgetter("height"), words))
    struck: dict[Word, list[Rule]] = {}
    others = []
    for rule in rules:
        at, start, stop = rule
        crossed = [
            word
            for word in ordered[bisect_left(bases, at - reach) : bisect_right(bases, at)]
            if _LOWEST * word.height < at - word.base < _HIGHEST * word.height
            and word.left < stop
            and start < word.right
        ]
        if crossed and _is_strike(rule, crossed):
            for word in crossed:
                struck.setdefault(word, []).append(rule)
        else:
            others.append(rule)
    if struck:
        words[:] = [piece for word in words for piece in _marked(characters, word, struck.get(word, ()))]
    return others


def _is_strike(rule: Rule, crossed: Sequence[Word]) -> bool:
    """A chart's gridline passes through words too, but it does not begin and end with them."""
    slack = _LONGEST_OVERHANG * crossed[0].height
    left, right = min(word.left for word in crossed), max(word.right for word in crossed)
    covered = min(right, rule.stop) - max(left, rule.start)
    return (
        left - slack < rule.start and rule.stop < right + slack and covered > 0.6 * (rule.stop - rule.start)
    )


def _marked(characters: Characters, word: Word, rules: Sequence[Rule]) -> list[Word]:
    if not rules:
        return [word]
    start, stop = min(rule.start for rule in rules), max(rule.stop for rule in rules)
    pieces = split_word(characters, word, start, stop)
    for piece in pieces:
        if start <= (piece.left + piece.right) / 2 <= stop and piece.text not in _DRAWN_WITH_A_LINE:
            piece.text = f"~~{piece.text}~~"
    return pieces
