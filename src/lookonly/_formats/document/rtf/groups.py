"""Parses RTF into nested groups, and reads the tables at the top of a file."""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

from lookonly._formats.document.word.building import level_node, node
from lookonly._formats.office.legacy import whole

Word = tuple[str, int | None]
"""A control word or symbol, and its number."""

Group = list["Word | bytes | str | Group"]
"""What stands between braces. Text is bytes in the code page of its font, or a string."""

_TOKEN = re.compile(rb"(?s)\\[a-zA-Z]+(?:-?\d{1,10})? ?|(?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++|[{}]|\\.")
_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d+)?")
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_BINARY = re.compile(rb"\\bin(?<!\\\\bin)(\d{1,10}) ?")
_CODE_PAGES = {
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "gbk",
    136: "cp950",
    161: "cp1253",
}
_CODE_PAGES |= {162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251"}
_CODE_PAGES |= {2: "latin-1", 222: "cp874", 238: "cp1250", 254: "cp437", 255: "cp850"}
_CHARACTER_SETS = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}


def parsed(data: bytes) -> tuple[Group, bool]:
    """Return the document's group, and whether it is closed."""
    root: Group = []
    group, is_closed = root, False
    outer: list[tuple[Group, int]] = []
    fallback_size, to_skip = 1, 0  # each \u is followed by characters for readers that lack Unicode
    for token in _TOKEN.findall(_without_binary(data), 1):
        if token == b"{":
            outer.append((group, fallback_size))
            group.append(inner := Group())
            group, to_skip = inner, 0
        elif token == b"}":
            # A stray brace may close the document early, so what follows is read too.
            is_closed = not outer
            (group, fallback_size), to_skip = outer.pop() if outer else (root, fallback_size), 0
        elif token[0] != 0x5C or token[1] in b"'\\{}":
            text = token.translate(None, b"\r\n\0")
            text = _ESCAPE.sub(_unescaped, text) if b"\\" in text and text != b"\\'" else text
            if len(text) > to_skip:
                group.append(text[to_skip:])
            to_skip = max(to_skip - len(text), 0)
        elif to_skip and not token.startswith(b"\\u"):
            to_skip -= 1
        elif (word := _word(token))[0] == "u" and word[1] is not None:
            group.append(chr(word[1] & 0xFFFF))
            to_skip = fallback_size
        elif word[0] == "uc":
            fallback_size = word[1] or 0
        else:
            group.append(word)
    return root, is_closed


def name_of(group: Group) -> str:
    """Return the first control word, which says what a group is."""
    for item in group[:2]:
        if not isinstance(item, tuple):
            break
        if item[0] != "*":
            return item[0]
    return ""


def groups_in(group: Group, name: str | None = None) -> list[Group]:
    return [item for item in group if isinstance(item, list) and name in (None, name_of(item))]


def found_in(group: Group, name: str) -> Iterator[Group]:
    """Yield the groups of a name at any depth."""
    for inner in groups_in(group):
        yield from [inner] if name_of(inner) == name else found_in(inner, name)


def numbers_of(group: Group) -> dict[str, int]:
    return {item[0]: 1 if item[1] is None else item[1] for item in group if isinstance(item, tuple)}


def text_of(group: Group, encoding: str) -> str:
    """Return the text that is in a group itself."""
    texts = (
        item if isinstance(item, str) else item.decode(encoding, "replace")
        for item in group
        if isinstance(item, str | bytes)
    )
    return whole("".join(texts))


class Tables:
    """The fonts, styles, lists and editors of a document.

    Attributes:
        encoding: That of text whose font names none.
        fonts: The name and encoding of each, by its number.
    """

    def __init__(self, root: Group) -> None:
        settings = numbers_of(root[:50])
        named = next((_CHARACTER_SETS[each] for each in settings if each in _CHARACTER_SETS), "cp1252")
        self.encoding = _encoding(settings.get("ansicpg"), named)
        self.default_font = settings.get("deff", 0)
        self.fonts = dict(each for table in groups_in(root, "fonttbl") for each in self._fonts(table))
        editors = [each for table in groups_in(root, "revtbl") for each in groups_in(table)]
        self.editors = {index: self._name(each) for index, each in enumerate(editors)}
        self.styles = node(
            "styles", *(each for sheet in groups_in(root, "stylesheet") for each in self._styles(sheet))
        )
        self.numbering = node("numbering", *self._lists(root))

    def _name(self, group: Group) -> str:
        return text_of(group, self.encoding).partition(";")[0].strip()

    def _fonts(self, table: Group) -> Iterator[tuple[int, tuple[str, str]]]:
        fonts: list[Group] = [[]]
        for item in table:  # each font may have a group of its own, or not
            if isinstance(item, list) and "f" in numbers_of(item):
                fonts += [item, []]
            elif isinstance(item, tuple) and item[0] == "f":
                fonts.append([item])
            else:
                fonts[-1].append(item)
        for font in fonts:
            if "f" in (settings := numbers_of(font)):
                encoding = _CODE_PAGES.get(settings.get("fcharset", 1), self.encoding)
                yield settings["f"], (self._name(font), _encoding(settings.get("cpg"), encoding))

    def _styles(self, sheet: Group) -> Iterator[Element]:
        """A paragraph repeats the formatting of its style, so little but the name is needed."""
        for style in groups_in(sheet):
            if "s" in (settings := numbers_of(style)):
                level = (
                    [node("outlineLvl", val=settings["outlinelevel"])] if "outlinelevel" in settings else []
                )
                yield node(
                    "style", node("name", val=self._name(style)), node("pPr", *level), styleId=settings["s"]
                )

    def _lists(self, root: Group) -> Iterator[Element]:
        for table in groups_in(root, "listtable"):
            for each in groups_in(table, "list"):
                levels = (
                    self._level(level, depth) for depth, level in enumerate(groups_in(each, "listlevel"))
                )
                yield node("abstractNum", *levels, abstractNumId=numbers_of(each).get("listid"))
        for table in groups_in(root, "listoverridetable"):
            for each in groups_in(table, "listoverride"):
                settings = numbers_of(each)
                use = node("num", node("abstractNumId", val=settings.get("listid")), numId=settings.get("ls"))
                for depth, change in enumerate(groups_in(each, "lfolevel")):
                    own = groups_in(change, "listlevel")
                    use.append(
                        override := node("lvlOverride", *(self._level(one, depth) for one in own), ilvl=depth)
                    )
                    if "listoverridestartat" in numbers_of(change):
                        start = numbers_of([*change, *(own[0] if own else [])]).get("levelstartat", 1)
                        override.append(node("startOverride", val=start))
                yield use

    def _level(self, level: Group, depth: int) -> Element:
        settings = numbers_of(level)
        pattern = "".join(text_of(each, self.encoding) for each in groups_in(level, "leveltext"))
        return level_node(
            depth,
            settings.get("levelstartat", 1),
            settings.get("levelnfc", settings.get("levelnfcn", 0)),
            pattern[1:].removesuffix(";"),  # it begins with its length
            node("isLgl", val=settings.get("levellegal", 0)),
            node("lvlRestart", val=0 if settings.get("levelnorestart") else 9),
        )


@lru_cache(4096)
def _word(token: bytes) -> Word:
    found = _WORD.match(token)
    return (found[1].decode(), int(found[2]) if found[2] else None) if found else (chr(token[1]), None)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes.fromhex(escape[1].decode()) if escape[1] else escape[2]


def _without_binary(data: bytes) -> bytes:
    """Cut out raw bytes, such as a picture's, which may hold braces."""
    kept, at = [], 0
    while found := _BINARY.search(data, at):
        kept.append(data[at : found.start()])
        at = found.end() + int(found[1])
    return b"".join([*kept, data[at:]])


def _encoding(code_page: int | None, default: str) -> str:
    try:
        return codecs.lookup("mac_roman" if code_page == 10000 else f"cp{code_page}").name
    except LookupError:
        return default
