"""Fonts that draw a sign in the place of a letter: in Symbol, what is stored as "5 mg" reads "5 μg"."""

import re

_SYMBOL = dict(
    zip(
        (*range(0x20, 0x7F), *range(0xA0, 0xE6), 0xF1, 0xF2),
        " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼"
        "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⟩∫",
        strict=True,
    )
)
_WINGDINGS = dict(zip(b"\x4a\x4c\x6f\xa7\xa8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹☐▪☐←→→✗✓☒☑", strict=True))
_FONTS = {"Symbol": _SYMBOL, "Wingdings": _WINGDINGS}
# Office stores such a character at its code plus 0xF000, among those that Unicode leaves to private use.
_PRIVATE = re.compile("[\uf020-\uf0ff]")


def is_symbolic(font: str) -> bool:
    return font in _FONTS or font.startswith(("Wingdings", "Webdings"))


def as_drawn(text: str, font: str, is_whole: bool = True) -> str:
    """Return what a font draws for this text: for all of it, or only for its private characters."""
    if not (is_whole and is_symbolic(font)):
        return _PRIVATE.sub(lambda found: _signs(found[0], font), text) if font else text
    return _signs(text, font)


def _signs(text: str, font: str) -> str:
    signs = _FONTS.get(font, {})
    codes = (ord(each) & 0xFF if _PRIVATE.match(each) else ord(each) for each in text)
    return "".join(
        signs.get(code, f"[{font} {code:02X}]" if 0x20 < code <= 0xFF else chr(code)) for code in codes
    )


def with_guesses(text: str) -> str:
    """Show the private characters of a font that is not known, which a reader would overlook."""
    return _PRIVATE.sub(_guess, text)


def _guess(found: re.Match[str]) -> str:
    code = ord(found[0]) & 0xFF
    if code in b" \xb7":
        return _SYMBOL[code]
    signs = " or ".join(font[code] for font in _FONTS.values() if code in font)
    return f"[symbol, perhaps {signs}]" if signs else "[symbol]"
