"""List numbers as they are drawn. The formats have Word's names (ECMA-376, ST_NumberFormat)."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

_LATIN = "abcdefghijklmnopqrstuvwxyz"
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_GREEK = "αβγδεζηθικλμνξοπρστυφχψω"
_HEBREW = "אבגדהוזחטיכלמנסעפצקרשת"
_HAN = "〇一二三四五六七八九"
_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)
_HEBREW_VALUES = dict(
    zip((400, 300, 200, *range(100, 10, -10), *range(10, 0, -1)), _HEBREW[::-1], strict=True)
)
_UNITS_TEXT = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_UNITS = _UNITS_TEXT.split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_HINDI_TEXT = "एक दो तीन चार पाँच छः सात आठ नौ दस ग्यारह बारह तेरह चौदह पंद्रह सोलह सत्रह अठारह उन्नीस बीस"
_HINDI = _HINDI_TEXT.split()
_LARGEST_SPELLED = 9999


def numeral(number: int, name: str) -> str:
    """Write a number in a format. Like Word, use digits for what the format has no way to write."""
    if name == "none":
        return ""
    if name.startswith("0"):  # padded with zeros, to the width of this name
        return str(number).zfill(len(name))
    is_digits = name in _DIGITS or name == "decimalZero"
    return (
        _FORMATS.get(name, str)(number)
        if (0 if is_digits else 1) <= number <= _LARGEST_SPELLED
        else str(number)
    )


@lru_cache(64)
def format_like(sample: str) -> str:
    """Name the format that a sample shows, such as `i`, `001, 002, 003, ...` or `α, β, γ, ...`."""
    shown = re.split(r"[,.]\s*", sample.partition(", ..")[0])[:3]
    if re.fullmatch("0{1,8}1", shown[0]):
        return shown[0]
    matches = (name for name in _FORMATS if [numeral(each + 1, name) for each in range(len(shown))] == shown)
    return next(matches, "decimal") if sample else "none"


def _additive(values: dict[int, str], number: int) -> str:
    text = ""
    for value, letters in values.items():
        count, number = divmod(number, value)
        text += letters * count
    return text


def _repeating(letters: str, number: int) -> str:
    """After z come aa, bb, cc."""
    rounds, index = divmod(number - 1, len(letters))
    return letters[index] * (rounds + 1)


def _cycling(letters: str, number: int) -> str:
    return letters[(number - 1) % len(letters)]


def _listed(signs: Sequence[str], number: int) -> str:
    return signs[number - 1] if number <= len(signs) else str(number)


def _in_digits(digits: str, number: int) -> str:
    return "".join(digits[int(each)] for each in str(number))


def _counting(digits: str, powers: Sequence[str], bare_one: str, number: int, zero: str = "") -> str:
    """Write 123 as one hundred, two tens, three. `bare_one` says where a one goes unwritten."""
    text = ""
    for power, digit in reversed(list(enumerate(map(int, str(number)[::-1])))):
        is_bare = digit == 1 and power and (bare_one == "always" or (bare_one == "teens" and number < 20))
        if digit:
            text += ("" if is_bare else digits[digit]) + (powers[power - 1] if power else "")
        elif number % 10**power and not text.endswith(zero):
            text += zero
    return text


def _english(number: int) -> str:
    for size, word in ((1000, "thousand"), (100, "hundred")):
        if number >= size:
            count, rest = divmod(number, size)
            return f"{_UNITS[count]} {word}" + (f" {_english(rest)}" if rest else "")
    tens, units = divmod(number, 10)
    return _UNITS[number] if number < 20 else _TENS[tens - 2] + (f"-{_UNITS[units]}" if units else "")


def _english_ordinal(number: int) -> str:
    def ordinal(word: re.Match[str]) -> str:
        return _ORDINALS.get(word[0]) or re.sub("y$", "ie", word[0]) + "th"

    return re.sub(r"\w+$", ordinal, _english(number)).capitalize()


def _ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"


def _native_korean(number: int) -> str:
    tens = ["", "열", "스물", "서른", "마흔", "쉰", "예순", "일흔", "여든", "아흔"]
    units = ["", "하나", "둘", "셋", "넷", "다섯", "여섯", "일곱", "여덟", "아홉"]
    return tens[number // 10] + units[number % 10] if number < 100 else _FORMATS["koreanCounting"](number)


def _thai(number: int) -> str:
    units = ["", "หนึ่ง", "สอง", "สาม", "สี่", "ห้า", "หก", "เจ็ด", "แปด", "เก้า"]
    text = "".join(
        units[digit] + power
        for size, power in ((1000, "พัน"), (100, "ร้อย"), (10, "สิบ"), (1, ""))
        if (digit := number // size % 10)
    )
    text = text.replace("หนึ่งสิบ", "สิบ").replace("สองสิบ", "ยี่สิบ")
    return text.removesuffix("หนึ่ง") + "เอ็ด" if number > 10 and number % 10 == 1 else text


def _vietnamese(number: int) -> str:
    units = ["", "một", "hai", "ba", "bốn", "năm", "sáu", "bảy", "tám", "chín"]
    tens, last = divmod(number, 10)
    if tens > 9:
        return str(number)
    opening = ("", "mười")[tens] if tens < 2 else f"{units[tens]} mươi"
    ending = "lăm" if tens and last == 5 else "mốt" if tens > 1 and last == 1 else units[last]
    return f"{opening} {ending}".strip()


def _from(first: str, count: int) -> str:
    return "".join(chr(ord(first) + index) for index in range(count))


_DIGITS = {
    "decimalFullWidth": _from("０", 10),
    "decimalFullWidth2": _from("０", 10),
    "hindiNumbers": _from("०", 10),
    "thaiNumbers": _from("๐", 10),
    "arabicIndic": _from("٠", 10),
    "persian": _from("۰", 10),
    "ideographDigital": _HAN,
    "japaneseDigitalTenThousand": _HAN,
    "taiwaneseDigital": "○" + _HAN[1:],
    "koreanDigital": "영일이삼사오육칠팔구",
    "koreanDigital2": "零" + _HAN[1:],
}
_ALPHABETS = {
    "lowerLetter": _LATIN,
    "upperLetter": _LATIN.upper(),
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "greekLower": _GREEK,
    "greekUpper": _GREEK.upper(),
    "chicago": "*†‡§",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "arabicAbjad": "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
    # Word's names for these two are the wrong way round.
    "hindiVowels": _from("क", 37),
    "hindiConsonants": _from("अ", 16),
    "thaiLetters": "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
}
_CYCLES = {
    "aiueoFullWidth": "アイウエオカキクケコサシスセソタチツテトナニヌネノ"
    + "ハヒフヘホマミムメモヤユヨラリルレロワヲン",
    "irohaFullWidth": "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰ"
    + "ノオクヤマケフコエテアサキユメミシヱヒモセスン",
    "aiueo": _from("ｱ", 44) + "ｦﾝ",
    "iroha": "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
}
_LISTS: dict[str, Sequence[str]] = {
    "decimalEnclosedCircle": _from("①", 20),
    "decimalEnclosedCircleChinese": _from("①", 10),
    "decimalEnclosedFullstop": _from("⒈", 20),
    "decimalEnclosedParen": _from("⑴", 20),
    "ideographEnclosedCircle": _from("㈠", 10),
    "ideographTraditional": _STEMS,
    "ideographZodiac": _BRANCHES,
    "hindiCounting": _HINDI,
}
_chinese = partial(_counting, _HAN, "十百千", "teens", zero="零")


def _short_chinese(number: int) -> str:
    return _chinese(number) if number < 100 else _in_digits("○" + _HAN[1:], number)


# Where two formats begin alike, `format_like` takes the earlier.
_FORMATS: dict[str, Callable[[int], str]] = {
    "decimal": str,
    "decimalZero": "{:02}".format,
    "hex": "{:X}".format,
    "numberInDash": "- {} -".format,
    "lowerRoman": partial(_additive, _ROMAN),
    "upperRoman": lambda number: _additive(_ROMAN, number).upper(),
    "ordinal": _ordinal,
    "cardinalText": lambda number: _english(number).capitalize(),
    "ordinalText": _english_ordinal,
    "dollarText": lambda number: _english(number).capitalize() + " and 00/100",
    "chineseCountingThousand": _chinese,
    "taiwaneseCountingThousand": _chinese,
    "chineseCounting": _short_chinese,
    "taiwaneseCounting": _short_chinese,
    "chineseLegalSimplified": partial(_counting, "零壹贰叁肆伍陆柒捌玖", "拾佰仟", "never", zero="零"),
    "ideographLegalTraditional": partial(_counting, "零壹貳參肆伍陸柒捌玖", "拾佰仟", "never", zero="零"),
    "japaneseCounting": partial(_counting, _HAN, "十百千", "always"),
    "japaneseLegal": partial(_counting, "〇壱弐参四伍六七八九", "拾百阡", "never"),
    "koreanCounting": partial(_counting, _DIGITS["koreanDigital"], "십백천", "always"),
    "koreanLegal": _native_korean,
    "thaiCounting": _thai,
    "bahtText": lambda number: _thai(number) + "บาทถ้วน",
    "vietnameseCounting": _vietnamese,
    "ideographZodiacTraditional": lambda number: _cycling(_STEMS, number) + _cycling(_BRANCHES, number),
    # 15 and 16 are written 9+6 and 9+7, so as not to spell a name of God.
    "hebrew1": lambda number: _additive(_HEBREW_VALUES, number).replace("יה", "טו").replace("יו", "טז"),
    "hebrew2": lambda number: "ת" * ((number - 1) // len(_HEBREW)) + _cycling(_HEBREW, number),
    **{name: partial(_repeating, letters) for name, letters in _ALPHABETS.items()},
    **{name: partial(_cycling, letters) for name, letters in _CYCLES.items()},
    **{name: partial(_listed, signs) for name, signs in _LISTS.items()},
    **{name: partial(_in_digits, digits) for name, digits in _DIGITS.items()},
}
