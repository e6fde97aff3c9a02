"""What a paragraph or run inherits from Word's styles."""

import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lookonly._formats.office.package import attribute, integer
from lookonly._views.markup import Style

_TOGGLES = {"b": "bold", "i": "italic", "strike": "struck", "dstrike": "doubly", "vanish": "hidden"}
_RUN_TAGS = {*_TOGGLES, "rStyle", "vertAlign", "position", "rFonts"}
_POSITIONS = {"superscript": 1, "subscript": -1}
_LEAST_OFFSET = 4  # half points: text that is moved less is only being aligned
_CODE = re.compile(r"(source )?code( block| char)?|html (preformatted|code)|preformatted text|verbatim char")
_QUOTE = re.compile(r"(intense |block )?quote|block text|quotations")

_Settings = dict[str, str]

OPPOSITE = "opposite"
"""The value by which a DOC file turns on what is off in the style, or off what is on."""


class Paragraph(NamedTuple):
    """The properties of a paragraph.

    Attributes:
        style: Its style's id.
        level: Its level as a heading, or 0.
        role: "code", "quote" or "".
        list_id: The `num` that it is an item of.
        depth: Its level in that list, if it says.
        list_style: The style that put it in the list.
    """

    style: str = ""
    level: int = 0
    role: str = ""
    list_id: str = ""
    depth: int | None = None
    list_style: str = ""


def value(parent: Element | None, tag: str) -> str:
    return "" if parent is None else attribute(parent.find(tag), "val")


def is_on(setting: Element | None) -> bool:
    return setting is not None and attribute(setting, "val") not in ("0", "false", "off")


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {attribute(each, "styleId"): each for each in root.iter("style")}
        self._default = next(
            (
                name
                for name, each in self._styles.items()
                if attribute(each, "type") == "paragraph" and attribute(each, "default") in ("1", "true")
            ),
            "",
        )
        self._paragraphs: dict[str, Paragraph] = {}
        self._runs: dict[tuple[object, ...], tuple[Style, str]] = {}

    def paragraph(self, properties: Element | None) -> Paragraph:
        name = value(properties, "pStyle") or self._default
        if name not in self._paragraphs:
            found = Paragraph(name)
            for identity, style in self._lineage(name):
                found = _with_properties(_named(found, value(style, "name")), style.find("pPr"), identity)
            self._paragraphs[name] = found if name in self._styles else _named(found, name)
        return _with_properties(self._paragraphs[name], properties)

    def run(self, properties: Element | None, paragraph: str, baseline: int) -> tuple[Style, str]:
        """Return the style and the font of a run, in a paragraph of this style and this offset."""
        own = _run_settings(properties)
        key = (paragraph, baseline, *own.items())
        if key not in self._runs:
            outer, inner = self._run_style(paragraph), self._run_style(own.get("rStyle", ""))
            # Italics within italics are upright, and so for each such property.
            flipped = {name: "" for name in _TOGGLES.values() if outer.get(name) and inner.get(name)}
            settings = _overridden(outer | inner | flipped, own)
            offset = integer(own.get("position"), baseline) - baseline
            moved = (offset >= _LEAST_OFFSET) - (offset <= -_LEAST_OFFSET)
            style = Style(
                hidden=bool(settings.get("hidden")),
                struck=bool(settings.get("struck") or settings.get("doubly")),
                bold=bool(settings.get("bold")),
                italic=bool(settings.get("italic")),
                code="code" in inner,
                position=_POSITIONS.get(settings.get("vertAlign", ""), moved),
            )
            self._runs[key] = style, settings.get("rFonts", "")
        return self._runs[key]

    def _run_style(self, name: str) -> _Settings:
        settings: _Settings = {}
        for _, style in self._lineage(name):
            settings = _overridden(settings, _run_settings(style.find("rPr")))
            if _CODE.fullmatch(value(style, "name").lower()):
                settings["code"] = "on"
        return settings

    def _lineage(self, name: str) -> list[tuple[str, Element]]:
        """Return a style after those that it is based on."""
        found: dict[str, Element] = {}
        while name and name in self._styles and name not in found:
            found[name] = self._styles[name]
            name = value(found[name], "basedOn")
        return list(found.items())[::-1]


def _named(paragraph: Paragraph, name: str) -> Paragraph:
    name = name.lower()
    if heading := re.fullmatch(r"heading ?([1-9])|title", name):
        return paragraph._replace(level=int(heading[1] or 1))
    role = "code" if _CODE.fullmatch(name) else "quote" if _QUOTE.fullmatch(name) else paragraph.role
    return paragraph._replace(role=role)


def _with_properties(paragraph: Paragraph, properties: Element | None, style: str = "") -> Paragraph:
    if properties is None:
        return paragraph
    if level := value(properties, "outlineLvl"):
        paragraph = paragraph._replace(level=(integer(level, 9) + 1) % 10)  # 9 is body text
    if (numbering := properties.find("numPr")) is not None:
        if list_id := value(numbering, "numId"):
            paragraph = paragraph._replace(list_id=list_id, list_style=style)
        if depth := value(numbering, "ilvl"):
            paragraph = paragraph._replace(depth=min(max(integer(depth), 0), 8), list_style=style)
    return paragraph


def _overridden(inherited: _Settings, own: _Settings) -> _Settings:
    flipped = {name: "" for name, setting in own.items() if setting == OPPOSITE and inherited.get(name)}
    return inherited | own | flipped


def _run_settings(properties: Element | None) -> _Settings:
    settings = {}
    for each in () if properties is None else properties:
        if (tag := each.tag) in _RUN_TAGS:
            if tag in _TOGGLES:
                settings[_TOGGLES[tag]] = (
                    OPPOSITE if attribute(each, "val") == OPPOSITE else "on" * is_on(each)
                )
            elif tag != "rFonts":
                settings[tag] = attribute(each, "val")
            elif font := attribute(each, "ascii") or attribute(each, "asciiTheme"):
                settings[tag] = font
    return settings
