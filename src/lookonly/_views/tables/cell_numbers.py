"""Numbers as people write them: `1,234.50`, `1.234,50`, `1 234`, `$12`, `(3.10)`, `15%`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_UNITS = "[$€£¥₹%]|R\\$|USD|EUR|GBP|CHF"
_SPACES = " \xa0\u202f"
_GAP = f"[{_SPACES}]*"
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_PLAIN_INTEGER = re.compile("-?(?:0|[1-9][0-9]{0,17})")
_EXPONENT = "(?:[eE][-+]?[0-9]{1,2}|[eE][-+]?[012][0-9][0-9])"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1?[0-9]?[0-9])"
_GROUPED_CODE = rf"{_OCTET}(?:\.{_OCTET}){{3}}|[0-9]{{3}} [0-9]{{3}} [0-9]{{3}}"  # an address or a telephone
INFINITY = "[-+]?(?i:inf|infinity)"
_EXACT_PLACES = 4  # with more, a column is measurements rather than money
_DOUBLE_DIGITS = 15
_PRINTED_DIGITS = 21  # programs print doubles with more digits than they hold: NumPy with 19


class NumberReading(NamedTuple):
    """How a column's numbers are written. `lossy` marks codes such as `00123`, which are better as text.

    `twins` are two values that show a column to be neither padded with zeros nor free of them, as versions
    are: it may hold both 1.1 and 1.10. `unpadded` marks one that has no such zeros.
    """

    sql: str
    pattern: str
    edits: tuple[tuple[str, str], ...]
    note: str
    held: set[str]
    lossy: bool
    twins: tuple[str, ...] = ()
    unpadded: bool = False


class _Style(NamedTuple):
    """The decimal mark, the marks between thousands, the unit, and whether signs go beyond a leading `-`."""

    point: str
    groups: str = ""
    unit: str = ""
    signs: bool = False

    def pattern(self, whole: int, fraction: str, zeros: bool = False) -> str:
        """Match up to `whole` digits before the decimal mark, and `fraction` after them."""
        digits = f"[0-9]{{1,{whole}}}" if zeros else f"0|[1-9][0-9]{{0,{whole - 1}}}"
        if self.groups:
            mark = f"[{self.groups}]"
            digits += f"|[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}}){{1,{max(whole // 3 - 1, 1)}}}"
            if "," in self.groups:
                digits += "|[1-9][0-9]?(?:,[0-9]{2}){1,3},[0-9]{3}"  # lakhs and crores
        fraction = fraction.replace("POINT", f"[{self.point}]")
        body = f"(?:{digits}){fraction}"
        if fraction:
            body = f"(?:{body}|{fraction.replace(')?', ')', 1)})"
        sign = "[-+−]?" if self.signs else "[-+]?"
        if self.unit:
            unit = re.escape(self.unit)
            body = f"(?:{unit}{_GAP}{body}|{body}(?:{_GAP}{unit})?)"
            plain = f"{sign}{body}|{unit}{_GAP}[-−]{body}"
        else:
            plain = sign + body
        return f"{plain}|\\({body}\\)|{body}-" if self.signs else plain

    @property
    def edits(self) -> tuple[tuple[str, str], ...]:
        dropped = [f"[{self.groups}]"] * bool(self.groups)
        dropped += [f"{_GAP}{re.escape(self.unit)}{_GAP}"] * bool(self.unit)
        edits = [("|".join(dropped), "")] * bool(dropped) + [(",", ".")] * (self.point == ",")
        if self.signs:
            edits += [("−", "-"), (r"^\((.*)\)$", r"-\1"), ("^(.*)-$", r"-\1")]
        return tuple(edits)

    def held(self, values: Sequence[str]) -> set[str]:
        return set(filter(re.compile(self.pattern(90, _any_fraction(60), True)).fullmatch, values))


def number_reading(values: Sequence[str], decimal_comma: bool) -> NumberReading:
    """Find the way of writing numbers that fits the most values, and the narrowest type that holds them."""
    if values and all(
        map(_PLAIN_INTEGER.fullmatch, values)
    ):  # the commonest case, which needs none of what follows
        return NumberReading("BIGINT", _Style(".").pattern(19, ""), (), "", set(values), False)
    infinite = set(filter(re.compile(INFINITY).fullmatch, values))
    style, held, note = _style([value for value in values if value not in infinite], decimal_comma)
    plain = list(held)
    for old, new in style.edits:
        edit = re.compile(old).sub
        plain = [edit(new, value) for value in plain]
    sql, whole, fraction, lossy = _fitting_type([value.lstrip("+-") for value in plain])
    # A leading zero makes a code, and so does the plus of a telephone number.
    lossy = lossy or any(map(re.compile(r"[-+]?0[0-9]|\+[0-9]{7,}$").match, plain))
    lossy = lossy or all(re.fullmatch(_GROUPED_CODE, value) for value in held)
    if style.unit:
        note = "; ".join(filter(None, (note, f"in {style.unit}")))
    if infinite and held and not lossy and (sql == "DOUBLE" or max(map(len, plain)) <= _DOUBLE_DIGITS):
        pattern = f"{style.pattern(_DOUBLE_DIGITS, _any_fraction(60))}|{INFINITY}"
        return NumberReading("DOUBLE", pattern, style.edits, note, held | infinite, False)
    twins: tuple[str, ...] = ()
    unpadded = False
    if sql.startswith("DECIMAL(18") and not style.edits:
        fraction, twins, unpadded = _padding(plain, 18 - whole)
    pattern = style.pattern(whole, fraction, lossy)
    return NumberReading(sql, pattern, style.edits, note, held, lossy, twins, unpadded)


def _padding(numbers: Sequence[str], places: int) -> tuple[str, tuple[str, ...], bool]:
    """Return the pattern of the fractions, so narrow that a later 1.10 beside 1.1 does not fit unnoticed."""
    fractions = {value: digits for value in numbers if (digits := value.partition(".")[2]).strip("0")}
    padded = [value for value in fractions if value.endswith("0")]
    if not padded:
        return f"(?:POINT[0-9]{{0,{places - 1}}}[1-9]|POINT0{{1,{places}}})?", (), places > 1
    example = min(padded)
    size = len(fractions[example])
    if others := [value for value, digits in fractions.items() if len(digits) != size]:
        twin = example.rstrip("0")
        return f"(?:POINT[0-9]{{1,{places}}})?", (twin if twin in others else min(others), example), False
    return f"(?:POINT[0-9]{{{size}}}|POINT0{{1,{places}}})?", (), False


def _style(values: Sequence[str], decimal_comma: bool) -> tuple[_Style, set[str], str]:
    if not decimal_comma and all(map(_PLAIN.fullmatch, values)):
        return _Style("."), set(values), ""
    text = "\n".join(values)
    units = Counter(re.findall(_UNITS, text)).most_common(1)
    signs = re.search(r"(?m)−|^\(.*\)$|[0-9]-$", text) is not None
    styles = [
        _Style(point, "".join(filter(text.__contains__, groups)), units[0][0] if units else "", signs)
        for point, groups in ((".", f",'’{_SPACES}"), (",", f".'’{_SPACES}"))
    ]
    likely, other = reversed(styles) if decimal_comma else styles
    held, rival = likely.held(values), other.held(values)
    if len(rival) > len(held):
        return other, rival, ""
    doubtful = min((value for value in held if "." in value or "," in value), default=None)
    if doubtful is None:
        return _Style(".", likely.groups.strip(".,"), likely.unit, signs), held, ""
    if len(rival) < len(held) or (likely.point == "." and "," not in text):
        return likely, held, ""
    mark = "comma" if likely.point == "," else "point"
    return likely, held, f'the decimal mark was taken to be a {mark}, which "{doubtful}" leaves in doubt'


def _fitting_type(numbers: Sequence[str]) -> tuple[str, int, str, bool]:
    """Return a type, its most digits before the mark, its pattern for the rest, and whether it rounds."""
    pieces = [number.lower().partition("e")[0].partition(".") for number in numbers]
    whole = max((len(piece[0]) for piece in pieces), default=0)
    places = max((len(piece[2]) for piece in pieces), default=0)
    digits = max((len((piece[0] + piece[2]).strip("0")) for piece in pieces), default=0)
    if any("e" in number.lower() for number in numbers):
        # 12E3 with no point and no sign is a code more often than a number.
        codes = all(re.fullmatch("[0-9]+(?:[eE][0-9]+)?", number) for number in numbers)
        if codes or whole > _DOUBLE_DIGITS or digits > _PRINTED_DIGITS:
            return "DOUBLE", 90, _any_fraction(60), True
        return "DOUBLE", _DOUBLE_DIGITS, f"(?:POINT0*[0-9]{{1,{_PRINTED_DIGITS}}}0*)?{_EXPONENT}?", False
    if not places:
        if whole <= 18 or (whole == 19 and max(map(int, numbers)) < 9 * 10**18):
            return ("BIGINT", 19, "", False)
        return ("HUGEINT", 38, "", False) if whole <= 38 else ("DOUBLE", 90, "", True)
    if places <= _EXACT_PLACES and whole + places <= 18:
        return f"DECIMAL(18,{places})", 18 - places, f"(?:POINT[0-9]{{1,{places}}})?", False
    if whole <= _DOUBLE_DIGITS and digits <= 17:
        return "DOUBLE", _DOUBLE_DIGITS, f"(?:POINT0*[0-9]{{1,17}}0*)?{_EXPONENT}?", False
    if whole + places <= 38:
        return f"DECIMAL(38,{places})", 38 - places, f"(?:POINT[0-9]{{1,{places}}})?", False
    return "DOUBLE", 90, _any_fraction(60), True


def _any_fraction(places: int) -> str:
    return f"(?:POINT[0-9]{{1,{places}}})?{_EXPONENT}?"
