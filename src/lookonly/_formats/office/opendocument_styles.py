"""The styles of an OpenDocument file, and the numbers of its lists."""

import re
from xml.etree.ElementTree import Element

from lookonly._formats.office.package import attribute, integer
from lookonly._views.markup import Style, one_line
from lookonly._views.numerals import format_like, numeral

Counts = dict[int, int]
"""How far each level of a list has got."""

_ROLES = {"Title": "title", "Preformatted_20_Text": "code", "Source_20_Text": "code", "Quotations": "quote"}


class Styles:
    """Built from the elements that hold styles. Where names clash, the later holder wins."""

    def __init__(self, *holders: Element) -> None:
        defined = [each for holder in holders for each in holder]
        self._styles = {(attribute(each, "family"), attribute(each, "name")): each for each in defined}
        self._fonts = {
            attribute(each, "name"): attribute(each, "font-family")
            for each in defined
            if each.tag == "font-face"
        }
        self.lists = {attribute(each, "name"): each for each in defined if each.tag == "list-style"}
        self.outline = next((each for each in defined if each.tag == "outline-style"), None)
        self._settings: dict[tuple[str, str], dict[str, str]] = {}

    def settings(self, family: str, name: str) -> dict[str, str]:
        """Return a style's attributes and those of its properties, with what it inherits."""
        if (family, name) not in self._settings:
            settings = self._settings[family, name] = {}
            if (style := self._styles.get((family, name))) is not None:
                settings |= self.settings(family, attribute(style, "parent-style-name"))
                for holder in (
                    style,
                    *style.findall("text-properties"),
                    *style.findall("drawing-page-properties"),
                ):
                    own = {key.rpartition("}")[2]: value for key, value in holder.items()}
                    if font := own.get("font-name"):
                        own.setdefault("font-family", self._fonts.get(font) or font)
                    settings |= own
            if name in _ROLES:
                settings["role"] = _ROLES[name]
        return self._settings[family, name]

    def applied(self, style: Style, font: str, family: str, name: str) -> tuple[Style, str]:
        """Return the style and font of text after one more named style is applied to it."""
        settings = self.settings(family, name)
        if not settings:
            return style, font
        weight, slant = settings.get("font-weight"), settings.get("font-style")
        line, position = settings.get("text-line-through-style"), settings.get("text-position")
        return Style(
            style.change,
            style.hidden or settings.get("display") == "none",
            style.address,
            style.struck if line is None else line != "none",
            style.bold if weight is None else weight == "bold" or integer(weight) >= 600,
            style.italic if slant is None else slant != "normal",
            style.code or (family == "text" and settings.get("role") == "code"),
            style.position if position is None else _side(position),
        ), settings.get("font-family", font).strip("'\"")


def next_label(style: Element | None, counts: Counts, depth: int, start: str = "") -> str:
    """Count an item at a depth from 1, and return its label. `start` is the number that it asks for."""
    levels = {integer(attribute(each, "level")): each for each in ([] if style is None else style)}
    for at in [at for at in counts if at > depth]:
        del counts[at]
    starts = {at: integer(attribute(levels.get(at), "start-value"), 1) for at in range(1, depth + 1)}
    counts[depth] = integer(start, counts.get(depth, starts[depth] - 1) + 1)
    level = levels.get(depth)
    if level is None or level.tag.endswith(("bullet", "image")):
        return "-"

    def count(at: int) -> str:
        if at not in starts:
            return ""
        number, name = counts.setdefault(at, starts[at]), format_like(attribute(levels.get(at), "num-format"))
        if name.endswith("Letter") and number > 26 and attribute(levels.get(at), "num-letter-sync") != "true":
            rounds, last = divmod(number - 1, 26)  # aa, ab, ac, unlike Word
            return numeral(rounds, name) + numeral(last + 1, name)
        return numeral(number, name)

    if pattern := attribute(level, "num-list-format"):
        return one_line(re.sub(r"%(\d\d?)%", lambda found: count(int(found[1])), pattern))
    shown = range(max(depth - integer(attribute(level, "display-levels"), 1), 0) + 1, depth + 1)
    number = ".".join(filter(None, map(count, shown)))
    return one_line(attribute(level, "num-prefix") + number + attribute(level, "num-suffix"))


def _side(position: str) -> int:
    return 1 if re.match(r"super|\+?0*[1-9]", position) else -1 if re.match(r"sub|-0*[1-9]", position) else 0
