"""Scores how unlike writing a reading of some bytes is. The wrong codec leaves typical scars."""

import re
import unicodedata
from functools import cache

_ALPHABETS = (
    "àâæçéèêëîïôœùûüÿ",  # French
    "áéíóúüñçàèïò",  # Spanish, Catalan, Italian
    "áâãàçéêíóôõúü",  # Portuguese
    "àèéìíòóùú",  # Italian
    "äöüßé",  # German
    "åäöéüšž",  # Swedish, Finnish
    "æøåéóòô",  # Danish, Norwegian
    "áðéíóúýþæöø",  # Icelandic, Faroese
    "ąćęłńóśźż",  # Polish
    "áčďéěíňóřšťúůýž",  # Czech
    "áäčďéíĺľňóôŕšťúýž",  # Slovak
    "áéíóöőúüű",  # Hungarian
    "ăâîșțşţ",  # Romanian
    "čćđšž",  # Croatian, Slovene
    "çğıi̇öşüâîû",  # Turkish
    "ąčęėįšųūž",  # Lithuanian
    "āčēģīķļņšūž",  # Latvian
    "äöõüšž",  # Estonian
    "ċġħżàèìòù",  # Maltese
    "ĉĝĥĵŝŭ",  # Esperanto
    "âêîôûŵŷáéëï",  # Welsh
    "àáâãèéêìíòóôõùúýăđơư",  # Vietnamese
)
_IN_WORDS = "’‘–—…·\xa0\xad×"
_BESIDE_WORDS = "“”„«»‹›•°¿¡€£¥§№±µ"
_AFTER_WORDS = "²³¹ºª®©™½¼¾"
_COMMON_IDEOGRAPHS = (("gb2312", 0xB0, 0xD7), ("big5", 0xA4, 0xC6), ("shift_jis", 0x88, 0x98))


def oddness(text: str) -> float:
    """Return about one point for each thing in the text that a writer would hardly have put there."""
    scars = 0.0
    latin = set()
    for match in re.finditer(r"[^\0-\x7f]", text):
        at = match.start()
        before, character, after = text[at - 1 : at] or " ", match[0], text[at + 1 : at + 2] or " "
        script = _script(character)
        if script == "LATIN":
            latin.add(character.lower()[0])
        scars += _letter(before, character, after) if script else _sign(before, character, after)
    return scars + 0.6 * min(len(latin.difference(alphabet)) for alphabet in _ALPHABETS)


def _letter(before: str, letter: str, after: str) -> float:
    script = _script(letter)
    neighbours = {_script(before), _script(after)} - {""}
    if script == "CJK":
        return 0.5 * _is_rare(letter) + 0.8 * (neighbours == {"LATIN"})
    scars = float((before.islower() and letter.isupper()) or (letter.islower() and after.isupper()))
    scars += 0.7 * (before.isupper() and letter.isupper() and after.islower())
    if neighbours - {script}:
        return scars + 1.5
    if script == "LATIN":
        return scars + 0.3 * (not before.isascii() and not after.isascii())
    return scars + 0.5 * (before.isascii() and after.isascii())


def _sign(before: str, sign: str, after: str) -> float:
    category = unicodedata.category(sign)
    if category in ("Cc", "Co", "Cn") or sign == "\ufffd":
        return 2.0
    if category[0] == "M":
        return 0.0 if not before.isascii() else 1.5
    letters = bool(_script(before)) + bool(_script(after))
    if sign in _IN_WORDS:
        return 0.0
    if "\u0590" <= sign <= "\u0e7f" or "\u3000" <= sign <= "\u30ff" or sign >= "\uff00":
        return 0.8 * (before.isascii() and after.isascii() and letters > 0)
    if sign in _AFTER_WORDS:
        return 0.8 * after.isalpha() + 0.4 * (letters == 2)
    if sign in _BESIDE_WORDS:
        return 1.0 * (letters == 2 and "CJK" not in (_script(before), _script(after)))
    # Boxes and shading come in runs, apart from words.
    return (
        0.0 if "\u2500" <= sign <= "\u259f" and not letters and sign in (before, after) else 0.7 + letters / 2
    )


@cache
def _script(character: str) -> str:
    """Name a letter's script, with Chinese, Japanese and Korean as one; give "" for anything else."""
    if not character.isalpha() or character in "ºªµˆˇƒ":
        return ""
    return "CJK" if character >= "\u2e80" and not "\ufb00" <= character < "\uff00" else _first_word(character)


def _first_word(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0]


@cache
def _is_rare(character: str) -> bool:
    """Whether it is outside the everyday level of each national standard."""
    if "\u3040" <= character <= "\u30ff" or character == "々":
        return False
    levels = (("euc_kr", 0xB0, 0xC8),) if "\uac00" <= character <= "\ud7a3" else _COMMON_IDEOGRAPHS
    return not any(
        first <= (character.encode(codec, "ignore") or b"\0")[0] <= last for codec, first, last in levels
    )
