"""A source file's definitions as parts, and how they are asked for."""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.errors import too_large_to_outline
from lookonly._core.limits import OUTLINED_BYTES
from lookonly._core.wording import listed
from lookonly._formats.code.symbols import Described, list_symbols, symbols_named
from lookonly._text import Text
from lookonly._text.line_ends import with_lf
from lookonly._views.headings import line_range, weigh_parts
from lookonly._views.view import Part, unique_names
from lookonly._worker import in_worker


class Outline(NamedTuple):
    parts: list[Part]
    unparsed_lines: list[int]


def outline_of(text: Text, language: str) -> Outline:
    def parse() -> Outline:
        symbols, unparsed = in_worker(list_symbols, language, _whole(text))
        return Outline(_as_parts(symbols), unparsed)

    return CACHE.get(_key(text, language), parse, lambda outline: weigh_parts(outline.parts))


def is_outlined(text: Text, language: str) -> bool:
    return _key(text, language) in CACHE


def parts_named(text: Text, language: str, word: str) -> list[tuple[Part, bool]]:
    """Return the definitions whose names end in a word, listed or not, and whether each is a field."""

    def parse() -> list[tuple[Part, bool]]:
        symbols, are_fields = in_worker(symbols_named, language, _whole(text), word)
        return list(zip(_as_parts(symbols), are_fields, strict=True))

    return CACHE.get((_key(text, language), word), parse, lambda found: 400 * len(found))


def _key(text: Text, language: str) -> Hashable:
    return text.file.key, language, text.encoding


def _whole(text: Text) -> str:
    if text.file.read_at(OUTLINED_BYTES, 1):
        raise too_large_to_outline(text.file.path)
    return with_lf(text)


def _as_parts(symbols: list[Described]) -> list[Part]:
    names = unique_names(name for name, *_ in symbols)
    return [
        Part(name, f"{signature} · {line_range(first, last)}", first, last)
        for name, (_, signature, first, last) in zip(names, symbols, strict=True)
    ]


def dotted(part: str) -> str:
    """Turn a name as tools write it, such as `A::b`, `A#b`, `b()`, `(*A).b` or `test[1]`, into ours."""
    part = re.sub(r"(?<=\w)\[.*\]$", "", part.strip().removesuffix("()"))
    return re.sub(r"::|->|(?<=\w)#(?=[^\d\W])", ".", re.sub(r"\(\*?(\w+)\)(?=\.)", r"\1", part))


def unnumbered(name: str) -> str:
    """Drop the `#2` that tells a repeated name from the first."""
    return re.sub(r"#\d+$", "", name)


def members(outer: Part, parts: Sequence[Part]) -> list[Part]:
    """Return a part and what belongs to it, also where methods stand apart from their type, as in Go."""
    prefix = f"{outer.name}."
    return [
        each
        for each in parts
        if (outer.first <= each.first and each.last <= outer.last) or (each.name or "").startswith(prefix)
    ]


def namesakes(part: Part, parts: Sequence[Part]) -> list[str]:
    """Return a note on the other definitions of the same name: overloads, a setter, a redefinition."""
    repeat = re.compile(re.escape(unnumbered(part.name or "")) + r"(#\d+)?")
    others = [
        f"{each.name} ({line_range(each.first, each.last)})"
        for each in parts
        if each.name != part.name and repeat.fullmatch(each.name or "")
    ]
    return [f"also defined as {listed(others, 8)}"] if others else []


def unparsed_note(lines: Sequence[int]) -> list[Part]:
    if not lines:
        return []
    where = f"{'lines' if len(lines) > 1 else 'line'} {listed(map(str, lines), 5)}"
    return [Part(None, f"syntax not understood at {where}: definitions near there may be missing or cut")]
