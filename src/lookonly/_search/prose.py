"""Lets a literal match a converted document as a person reads it, whatever its layout and our marks."""

import re
import unicodedata
from itertools import pairwise

from lookonly._search.words import UNSPACED

_LONGEST_PHRASE = 400
_PLAIN_FORMS = (
    dict.fromkeys("‘’‚‛′´ʼ", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("\xad\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\ufeff", "")
)
# None of these reaches over a line end, so lines keep their numbers.
_ASIDES = re.compile(r"\[(?:\^|comment\b|deleted: )[^\[\]\n]*+\]|!\[[^\[\]\n]*+\]\([^()\n]*+\)")
_WRAPPED = re.compile(
    r"\[([^\[\]\n]*+)\]\([^()\s]*+\)|\[(?:inserted|hidden): ([^\[\]\n]*+)\]|[\^_]\(([^()\n]*+)\)"
)
_LINE_MARKS = re.compile(r"(?m)^(?:[|: -]++$|[ >]*+(?:#++ |- )?)")
_MARKS = "*`\\|~#"
_SPACE, _WRAP = r"[ \t\n]", r"(?: *\n[ \n]*)?"


def as_read(text: str) -> str:
    """Return Markdown without its marks, and with plain letters, quotes and hyphens."""
    if not text.isascii():
        for form, plain in _PLAIN_FORMS.items():  # many times faster than str.translate
            text = text.replace(form, plain)
        text = "\n".join([unicodedata.normalize("NFKC", line) for line in text.split("\n")])
    if "[" in text or "(" in text:
        text = _WRAPPED.sub(r"\1\2\3", _ASIDES.sub("", text))
    text = _LINE_MARKS.sub("", text)
    for mark, plain in (("*", ""), ("`", ""), ("\\", ""), ("~~", ""), ("<br>", " "), ("|", " ")):
        text = text.replace(mark, plain)
    return text


def phrase_regex(literal: str) -> str | None:
    """Spell a literal so that it matches `as_read` text across wraps and hyphenation.

    None means that it is no phrase: it is very long, or so short that a mark at its edge matters.
    """
    bare = literal.strip()
    if len(bare.split()) > 2:
        bare = re.sub(r"(?<=[^\W\d])-$", "", bare)  # copied up to a line's end
    elif bare.strip(_MARKS) != bare:
        return None
    if len(bare) > _LONGEST_PHRASE:
        return None
    # A hyphen between letters, or a dash between spaces, counts as part of the gap.
    pieces = re.findall(r"((?<=[^\W\d])-\s*(?=[^\W\d])|\s+-\s+|\s*)(\S)", as_read("." + bare)[1:].strip())
    if not pieces:
        return None
    regex = _quoted(pieces[0][1])
    for (_, before), (gap, after) in pairwise(pieces):
        regex += _gap(before, gap, after) + _quoted(after)
    opening = f"(?:^|{_SPACE})" if literal[0].isspace() else ""
    return opening + regex + (f"(?:$|{_SPACE})" if literal[-1].isspace() else "")


def _gap(before: str, gap: str, after: str) -> str:
    if re.search(f"[{UNSPACED}]", before + after):
        return f"-?{_SPACE}*" if "-" in gap else f"{_SPACE}*"
    if "-" in gap and gap[0].isspace():
        return f"(?:{_SPACE}*-|{_SPACE}){_SPACE}*"
    if "-" in gap or (not gap and before.isalpha() and after.isalpha()):
        return f"(?:-{_SPACE}*)?"
    if gap:
        return _SPACE + ("+" if before.isalnum() and after.isalnum() else "*")
    return _WRAP if "-" in (before, after) or before == "/" else ""


def _quoted(character: str) -> str:
    return character if character.isalnum() else rf"\x{{{ord(character):x}}}"
