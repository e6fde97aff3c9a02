"""What a number format says that the number does not: a unit, leading zeros, or that it is no date."""

import re
from itertools import takewhile
from typing import NamedTuple

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
# "General", as Excel's translations and other programs store it.
_GENERAL = re.compile(
    r"(?i)g/(?:標準|通用格式|표준)|gen[eé]rale?|geral|standaa?rd|est[aá]ndar|allmänt|yleinen"
)
_DATE = re.compile(r"(?i)yy|d[-/. ]+m|m[-/. ]+d|h:m|m:s|s[.,]0")
_PADDED = re.compile(r"[^0$¢-¥₠-₿]*0[-0 ()/.]*0")
CURRENCY = re.compile(r"[$¢-¥₠-₿]")
_BUILT_IN = {9: "0%", 10: "0%"} | dict.fromkeys((5, 6, 7, 8, 42, 44), '0 "local currency"')


class NumberFormat(NamedTuple):
    """The empty one says nothing.

    Attributes:
        unit: Such as `$`, `kg` or `%`.
        is_prefix: Whether the unit comes before the number.
        digits: A pattern such as `000-0000`, for a code that is stored as a number.
        has_letters: Whether it has bare letters, for which calamine may take it for a date's.
    """

    unit: str = ""
    is_prefix: bool = False
    digits: str = ""
    has_letters: bool = False

    def with_unit(self, number: str) -> str:
        return self.unit + number if self.is_prefix else f"{number} {self.unit}"

    def padded(self, number: float) -> str | float:
        if number < 0 or not number.is_integer():
            return number
        lead, *between = self.digits.split("0")
        digits = str(int(number)).zfill(len(between))
        extra = len(digits) - len(between)
        return lead + digits[:extra] + "".join(map(str.__add__, digits[extra:], between))


def number_format(identifier: int, codes: dict[int, str]) -> NumberFormat:
    """Judge the format of this id, given the codes that the workbook defines."""
    code = codes.get(identifier) or _BUILT_IN.get(identifier, "")
    tokens = _TOKEN.findall(_GENERAL.sub("#", code))
    is_conditional = any(token.startswith(("[<", "[>", "[=")) for token in tokens)
    tokens = list(takewhile(";".__ne__, tokens))  # later sections are for negatives, zero and text
    bare = "".join(token for token in tokens if len(token) == 1)
    first_digit = next((at for at, token in enumerate(tokens) if token in "0#?"), None)
    if first_digit is None or _DATE.search(bare):
        return NumberFormat()
    has_letters = bool(re.search("[A-Za-z]", re.sub("[eE][-+]", "", bare)))
    has_letters |= any(word.lower() != "general" for word in _GENERAL.findall(code))
    drawn = "".join(map(_literal, tokens)).strip()
    if _PADDED.fullmatch(drawn) and not (is_conditional or re.search("[.,#?eE]", bare)):
        return NumberFormat(digits=drawn)
    texts = ["" if token in "0123456789#?,./" else _literal(token) for token in tokens]
    sides = ("".join(texts[:first_digit]), re.sub("^[eE][-+]", "", "".join(texts[first_digit:])))
    before, after = (side.strip(" \xa0-+().").split() for side in sides)
    if is_conditional or re.search(r"[0#],+(?![0#,])", bare):  # scaled: its K or M is not the value's unit
        before, after = (CURRENCY.findall("".join(side)) for side in (before, after))
    unit = " ".join(before + after)
    if unit == "%" and "%" not in bare:
        unit = '"%"'  # only a label: 15 is shown as 15%
    return NumberFormat(unit, bool(before) and not after, has_letters=has_letters)


def _literal(token: str) -> str:
    """Return what a token of a format code draws."""
    if len(token) == 1:
        return token
    if token.startswith("[$"):  # a currency and a locale: [$¥-411]
        return token[2:-1].partition("-")[0]
    return token[1:-1] if token[0] == '"' else token[1] if token[0] == "\\" else ""
