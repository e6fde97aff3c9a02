"""Text of any language as the terms by which it is ranked."""

import re
import unicodedata
from collections import Counter

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""The scripts that put no space between words, for a character class."""

_PAIRED = UNSPACED.replace("\u3000", "\u3040") + "\uac00-\ud7af"  # Korean joins its particles to words
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # whose vowel signs are no word characters to `re`
_WORD = re.compile(rf"([{_PAIRED}]+)|((?:[^\W_{_PAIRED}]|[{_INDIC}])+)")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652]")
_SHORT_STEM, _LONG_STEM = 4, 7


def terms_of(text: str) -> Counter[str]:
    """Count two beginnings of each word, and the characters and pairs of characters of unspaced text.

    A beginning serves as a stem in every language, with no need to tell which one it is.
    """
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    terms = []
    for run, word in _WORD.findall(text):
        if run:
            terms += [*run, *map(str.__add__, run, run[1:])]
        else:
            terms += [word[:_SHORT_STEM] + "-", word[:_LONG_STEM]] if word.isalpha() else [word + "-", word]
    return Counter(terms)
