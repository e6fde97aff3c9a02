"""Reads a regular expression: what it must contain, and how RE2 should spell it.

RE2's `\\w`, `\\d`, `\\s` and `\\b` know only ASCII, while those of ripgrep and Python know Unicode. Text
that is not ASCII therefore gets a spelling of its own.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lookonly._core.errors import LookError

WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
"""Unicode's general categories of the characters of a word."""

_CLASSES = {
    r"\w": "".join(rf"\p{{{category}}}" for category in WORD_CATEGORIES),
    r"\W": r"\p{Pd}\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{Po}\p{No}\pS\pZ\pC",
    r"\d": r"\p{Nd}",
    r"\D": r"\P{Nd}",
    r"\s": r"\s\v\x85\pZ",
    r"\S": r"\pL\pM\pN\pP\pS\p{Cf}\p{Co}\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f",
}
_ASSERTIONS = {"^": "^", r"\A": "^", "$": "$", r"\z": "$", r"\Z": "$"}
_BOUNDARIES = {r"\b": r"\b", r"\B": r"\B", r"\<": r"\b", r"\>": r"\b"}
_BACKTRACKING = {
    r"\(\?[=!]": "a lookahead",
    r"\(\?<[=!]|\\K": "a lookbehind",
    r"\\[1-9kg]|\(\?P=": "a backreference",
    r"\(\?>": "an atomic group",
    r"\(\?\(": "a conditional",
    r"\(\?(?:[R&\d]|P>)": "recursion",
    r"(?:[*+?]|\{\d+(?:,\d*)?\})\+": "a possessive quantifier",
}
_TOKEN = re.compile(
    rf"""(?P<backtracking>{"|".join(_BACKTRACKING)})
    |\\Q(?P<quoted>.*?)(?:\\E|\Z)
    |(?P<flags>\(\?[a-zA-Z-]*\))
    |(?P<open>\((?:\?(?:P?<\w+>|[a-zA-Z-]*:))?)
    |(?P<close>\))
    |(?P<bar>\|)
    |(?P<repeat>(?:[*+?]|\{{\d*,\d+\}}|\{{\d+,?\}})\??)
    |(?P<assertion>[\^$]|\\[AzZ])
    |(?P<boundary>\\[bB<>])
    |(?P<set>\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]
        |\\(?:[pPx]\{{[^}}]*\}}|[pP].|x..|u.{{4}}|U.{{8}}|0[0-7]{{0,2}}|[a-zA-Z]))
    |\\?(?P<character>.)""",
    re.VERBOSE | re.DOTALL,
)
_MOST_LITERALS = 8
_MOST_LEVELS = 100


class Token(NamedTuple):
    """A piece of a pattern. `text` is in RE2's syntax, except that a character stands for itself."""

    kind: str
    text: str


def tokens_of(pattern: str) -> list[Token]:
    """Split a pattern. Syntax errors are left for RE2 to name."""
    tokens = []
    for match in _TOKEN.finditer(pattern):
        kind = match.lastgroup or ""
        text = match[kind]
        if kind == "backtracking":
            construct = next(name for form, name in _BACKTRACKING.items() if re.match(form, text))
            raise LookError(
                "bad_argument",
                f"the pattern has {construct}, {text}, which needs backtracking; search runs in linear time "
                "and has none. Match the surrounding text instead, or search twice.",
            )
        if kind == "quoted":
            tokens += characters_of(text)
        elif kind == "character" and match[0] in ("[", "\\"):
            tokens.append(Token("unfinished", match[0]))
        else:
            tokens.append(Token(kind, text if kind == "character" else _respelled(kind, text)))
    return tokens


def characters_of(literal: str) -> list[Token]:
    return [Token("character", character) for character in literal]


def spellings_of(literal: str) -> list[Token]:
    """Match accents whether they are composed or, as macOS writes them, follow their letters."""
    import unicodedata

    forms = {literal, unicodedata.normalize("NFC", literal), unicodedata.normalize("NFD", literal)}
    return [token for form in sorted(forms) for token in (Token("bar", "|"), *characters_of(form))][1:]


def turns_on_any_case(token: Token) -> bool:
    return token.kind in ("flags", "open") and "i" in token.text and "<" not in token.text


def depends_on_unicode(tokens: list[Token]) -> bool:
    return any(kind == "boundary" or (kind == "set" and _widened(text) != text) for kind, text in tokens)


def for_ascii(tokens: list[Token]) -> str:
    return "".join(_atom(token) for token in tokens)


def for_unicode(tokens: list[Token], *, boundaries: bool) -> str:
    """Spell the pattern with Unicode's classes. Boundaries stay ASCII's, or are dropped."""
    return "".join(
        "(?:)" if token.kind == "boundary" and not boundaries else _atom(token, widen=True)
        for token in tokens
    )


def for_spaced(tokens: list[Token]) -> str:
    """Spell the pattern for a line that has a filler character before and after each of its own."""
    body = "".join(
        f"(?:(?s:.){_atom(token, widen=True)}(?s:.))" if token.kind in ("character", "set") else token.text
        for token in tokens
    )
    return rf"\A(?s:.(?:...)*?)(?m:{body})"


def required_literals(tokens: list[Token]) -> list[str]:
    """Return strings one of which is in every match, or none if no useful ones are known."""
    literals = _alternation(iter(tokens), 0)
    return literals if _worth(literals) >= 2 or len(tokens) == 1 else []


def _respelled(kind: str, text: str) -> str:
    if kind == "set":
        return re.sub(
            r"\\u(\w{4})|\\U(\w{8})|\\.", lambda m: rf"\x{{{m[1] or m[2]}}}" if m.lastindex else m[0], text
        )
    if kind == "repeat":
        return text.replace("{,", "{0,")
    return _ASSERTIONS.get(text) or _BOUNDARIES.get(text) or text


def _atom(token: Token, *, widen: bool = False) -> str:
    kind, text = token
    if kind == "character":
        return text if text.isalnum() else "\\" + text if " " < text < "\x7f" else rf"\x{{{ord(text):x}}}"
    return _widened(text) if widen and kind == "set" else text


def _widened(text: str) -> str:
    if text in _CLASSES:
        return f"[{'^' * text.isupper()}{_CLASSES[text.lower()]}]"
    return re.sub(r"\\.", lambda match: _CLASSES.get(match[0], match[0]), text) if text[0] == "[" else text


def _alternation(tokens: Iterator[Token], level: int) -> list[str]:
    """Read up to the `)` that closes this group."""
    if level > _MOST_LEVELS:
        raise LookError("too_large", f"the pattern nests groups more than {_MOST_LEVELS} deep.")
    branches: list[list[list[str]]] = [[]]
    run = ""
    for kind, text in tokens:
        required = branches[-1]
        if kind == "character":
            run += text
            continue
        if kind == "repeat" and text.startswith(("*", "?", "{0")):
            # What may be absent is the last character of a run, or else the last group or set.
            if not run:
                del required[-1:]
            run = run[:-1]
        if run:
            required.append([run])
        run = ""
        if kind == "close":
            break
        if kind == "bar":
            branches.append([])
        elif kind != "flags":
            required.append(_alternation(tokens, level + 1) if kind == "open" else [])
    if run:
        branches[-1].append([run])
    best = [max(required, key=_worth, default=[]) for required in branches]
    literals = sorted({literal for choice in best for literal in choice})
    return literals if all(best) and len(literals) <= _MOST_LITERALS else []


def _worth(literals: list[str]) -> float:
    return min(map(len, literals)) - len(literals) / 100 + 0.5 if literals else 0
