"""Writes the text of OpenDocument elements as Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from lookonly._core.errors import encrypted
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.office.equations import latex_of
from lookonly._formats.office.opendocument_styles import Counts, Styles, next_label
from lookonly._formats.office.package import attribute, children, integer, xml_member
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import PLAIN, Block, Cell, Run, Style
from lookonly._views.symbol_fonts import as_drawn, is_symbolic

_MOST_REPEATS = 256  # a row or cell may claim to repeat a million times, to fill a sheet
_DEEPEST_LIST = 10
_SPACES = {"tab": "\t", "line-break": "\n"}
_BLANKS = re.compile(r"[ \t\r\n]{2,}|[\t\r\n]")
_SHAPES = {"frame", "g", "custom-shape", "rect", "ellipse", "circle", "caption", "measure"}
_SHAPES |= {"line", "polyline", "polygon", "regular-polygon", "path", "connector"}
_NOT_TEXT = ("tracked-changes", "forms", "number", "binary-data", "change-info")


class _Place(NamedTuple):
    """Where a block is. A compact place, such as a cell, has no room for headings or grids."""

    is_compact: bool = False
    style: Style = PLAIN
    list_style: Element | None = None
    counts: Counts | None = None
    depth: int = 0


def require_unencrypted(file: File) -> None:
    if b"encryption-data" in (zip_member(file, "META-INF/manifest.xml") or b""):
        raise encrypted(file.path)


def lines_in(element: Element) -> Block:
    """Return the lines of the paragraphs, lists and tables in an element, without their styles."""
    return Writer(None, Element("absent"), Element("absent"), Asides()).lines(element)


class Writer:
    """Writes the text of one member, `root`, which may use the styles of `common`."""

    def __init__(self, file: File | None, root: Element, common: Element, asides: Asides) -> None:
        self._file = file
        self._asides = asides
        self.styles = Styles(
            *common.findall("font-face-decls"),
            *common.findall("styles"),
            *root.findall("font-face-decls"),
            *root.findall("automatic-styles"),
        )
        self._changes = {attribute(each, "id"): each for each in root.iter("changed-region")}
        self._controls = {attribute(each, "id"): each for form in root.iter("form") for each in form}
        self._open_changes: dict[str, str] = {}
        self._counts: dict[object, Counts] = {}

    def blocks(self, parent: Iterable[Element], style: Style = PLAIN) -> list[Block]:
        return markup.with_fences(self._blocks(parent, _Place(style=style)))

    def lines(self, parent: Iterable[Element], style: Style = PLAIN) -> Block:
        return [line for block in self._blocks(parent, _Place(True, style)) for line in block if line]

    def _blocks(self, parent: Iterable[Element], place: _Place) -> Iterator[Block]:
        for child in parent:
            tag = child.tag
            if tag in ("p", "h"):
                yield from self._paragraph(child, place)
            elif tag in ("list", "numbered-paragraph"):
                yield from self._list(child, place)
            elif tag == "table":
                yield from self._table(child, place)
            elif tag in _SHAPES or tag.startswith("change") or tag in ("annotation", "control"):
                (holder := Element("p")).append(child)
                yield from self._paragraph(holder, place)
            elif (tag == "section" and attribute(child, "display") == "none") or attribute(
                child, "is-hidden"
            ) == "true":
                yield from self._blocks(child, place._replace(style=place.style._replace(hidden=True)))
            elif tag not in _NOT_TEXT and not tag.endswith("-source"):
                yield from self._blocks(child, place)

    def _list(self, element: Element, place: _Place) -> Iterator[Block]:
        name = attribute(element, "style-name")
        if not name and place.list_style is None:
            first = attribute(element.find(".//p"), "style-name")
            name = self.styles.settings("paragraph", first).get("list-style-name", "")
        style, counts = self.styles.lists.get(name, place.list_style), place.counts
        if counts is None:
            earlier = attribute(element, "continue-list") or attribute(element, "list-id")
            continues = attribute(element, "continue-numbering") == "true"
            counts = self._counts.setdefault(earlier or style, {}) if earlier or continues else {}
            self._counts[attribute(element, "id")] = self._counts[style] = counts
        depth = min(max(integer(attribute(element, "level"), place.depth + 1), 1), _DEEPEST_LIST)
        inner = place._replace(list_style=style, counts=counts, depth=depth)
        for item in element if element.tag == "list" else [element]:
            parts = [each for each in item if each.tag not in ("number", "soft-page-break")]
            if item.tag != "list-header" and parts and parts[0].tag in ("p", "h"):
                own = self.styles.lists.get(attribute(item, "style-override"), style)
                label = next_label(own, counts, depth, attribute(item, "start-value"))
                yield from self._paragraph(parts.pop(0), inner, item.findtext("number") or label)
            yield from self._blocks(parts, inner)

    def _table(self, table: Element, place: _Place) -> list[Block]:
        rows = list(children(table, "table-row"))
        if len(rows) == 1 and len(rows[0]) == 1:  # a box around the text, and no table
            return list(self._blocks(rows[0][0], _Place(place.is_compact, place.style)))
        cells: list[list[Cell]] = []
        covered_until: dict[int, int] = {}
        for row in rows:
            found: list[Cell] = []
            for cell in children(row, "table-cell", "covered-table-cell"):
                lines = self.lines(cell, place.style)
                if cell.tag == "table-cell":
                    covered_until[len(found)] = len(cells) + integer(
                        attribute(cell, "number-rows-spanned"), 1
                    )
                for _ in range(_repeats(cell, "columns")):
                    side = "above" if covered_until.get(len(found), 0) > len(cells) else "left"
                    found.append(Cell(lines, "" if cell.tag == "table-cell" else side))
            while len(found) > len(row) and found[-1] == Cell([]):
                found.pop()
            cells += [found] * (_repeats(row, "rows") if any(each.lines for each in found) else 1)
        return [markup.merged_table(cells, place.is_compact)]

    def _paragraph(self, element: Element, place: _Place, label: str = "") -> list[Block]:
        name = attribute(element, "style-name")
        settings = self.styles.settings("paragraph", name)
        style, font = self.styles.applied(place.style, "", "paragraph", name)
        if attribute(element.find("hidden-paragraph"), "is-hidden") == "true":
            style = style._replace(hidden=True)
        runs: list[Run] = []
        anchored: list[Block] = []
        self._inlines(element, style, font, runs, anchored, place.is_compact)

        role = "" if place.is_compact else settings.get("role")
        level = (
            min(max(integer(attribute(element, "outline-level"), 1), 1), _DEEPEST_LIST)
            if element.tag == "h"
            else 0
        )
        is_outlined = level and not place.depth and settings.get("list-style-name") != ""
        if is_outlined and self.styles.outline is not None and attribute(element, "is-list-header") != "true":
            restart = attribute(element, "restart-numbering") == "true"
            start = attribute(element, "start-value") or "1" if restart else ""
            label = next_label(
                self.styles.outline, self._counts.setdefault(self.styles.outline, {}), level, start
            )
        label = element.findtext("number") or label
        if (level and not place.is_compact) or role == "title":
            block = markup.heading(level, f"{'' if label == '-' else label} {markup.styled(runs, True)}")
        elif role == "code":
            block = markup.Code(markup.styled(runs, True).split("\n"))
        elif role == "quote" and not label:
            block = [f"> {line}" for line in markup.paragraph(markup.styled(runs))]
        else:
            block = markup.labelled(label, markup.styled(runs), max(place.depth - 1, 0))
        return [block, *anchored]

    def _inlines(
        self,
        parent: Element,
        style: Style,
        font: str,
        runs: list[Run],
        anchored: list[Block],
        is_compact: bool,
    ) -> None:
        def add(text: str, style: Style) -> None:
            if self._open_changes and not style.change:
                style = style._replace(change=min(self._open_changes.values()))
            if text:
                runs.append((style, text))

        def add_stored(text: str | None) -> None:
            if text:
                text = text if text.isprintable() and "  " not in text else _BLANKS.sub(" ", text)
                add(as_drawn(text, font) if is_symbolic(font) else text, style)

        add_stored(parent.text)
        for child in parent:
            tag = child.tag
            if tag == "span":
                inner = self.styles.applied(style, font, "text", attribute(child, "style-name"))
                self._inlines(child, *inner, runs, anchored, is_compact)
            elif tag == "s":
                add(" " * min(integer(attribute(child, "c"), 1), _MOST_REPEATS), style)
            elif tag in _SPACES:
                add(_SPACES[tag], style)
            elif tag == "a" and not (address := attribute(child, "href")).startswith("#"):
                self._inlines(child, style._replace(address=address), font, runs, anchored, is_compact)
            elif tag in ("change", "change-start", "change-end"):
                add(self._change(child), Style("deleted"))
            elif tag == "hidden-text" and attribute(child, "is-hidden") == "true":
                add(attribute(child, "string-value") or child.text or "", style._replace(hidden=True))
            elif tag in _SHAPES:
                add(self._shape(child, _Place(is_compact, Style(*style[:2])), anchored), Style(*style[:3]))
            elif tag in ("note", "annotation", "control"):
                add(self._remark(child), Style(*style[:2]))
            elif tag == "fieldmark":
                add(_form_state(child), style)
            elif tag == "ruby-text":
                add(f"({child.text})" if child.text else "", style)
            elif tag not in _NOT_TEXT:
                self._inlines(child, style, font, runs, anchored, is_compact)
            add_stored(child.tail)

    def _change(self, mark: Element) -> str:
        """Open or close a tracked change. Return deleted text that is kept with it and not in the body."""
        identity = attribute(mark, "change-id")
        region = self._changes.get(identity)
        if region is None or not len(region) or region[0].tag not in ("insertion", "deletion"):
            return ""
        self._asides.editors.update(each.text or "" for each in region.iterfind(".//creator"))
        self._asides.editors.add("")
        if mark.tag == "change":
            return " ".join(self._apart(self._changes.pop(identity)))
        if mark.tag == "change-start":
            self._open_changes[identity] = "inserted" if region[0].tag == "insertion" else "deleted"
        else:
            self._open_changes.pop(identity, None)
        return ""

    def _apart(self, element: Element) -> Block:
        """Return the lines of a note, which a change around its reference does not mark again."""
        changes, self._open_changes = self._open_changes, {}
        lines = self.lines(element)
        self._open_changes = changes
        return lines

    def _remark(self, element: Element) -> str:
        if element.tag == "note":
            return self._asides.footnote(element, lambda: self._apart(element))
        if element.tag == "annotation":
            return markup.comment(element.findtext("creator") or "", " ".join(self._apart(element)))
        control = self._controls.get(attribute(element, "control"), element)
        if control.tag in ("checkbox", "radio"):
            is_ticked = (
                attribute(control, "current-state") == "checked"
                or attribute(control, "current-selected") == "true"
            )
            return f"[{'x' if is_ticked else ' '}] {attribute(control, 'label')}"
        chosen = [each for each in control.iter("option") if attribute(each, "current-selected") == "true"]
        typed = (
            attribute(control, "current-value")
            or " ".join(self._apart(control))
            or attribute(control, "label")
        )
        return typed or ", ".join(attribute(each, "label") for each in chosen)

    def _shape(self, shape: Element, place: _Place, anchored: list[Block]) -> str:
        """Anchor the blocks of a shape, and return what stands in the line for it."""
        description = shape.findtext("desc") or shape.findtext("title") or ""
        # A frame may hold a picture of its table or object too, for programs that cannot draw them.
        main = next(
            (each for each in shape if each.tag in ("table", "object", "object-ole", "plugin", "image")),
            shape,
        )
        member = attribute(main, "href").removeprefix("./").rstrip("/")
        anchored += self._blocks(shape, place)
        if main.tag in ("object-ole", "plugin"):
            return markup.embedded("object", member)
        if main.tag == "object":
            return self._object(main, member, place, anchored)
        return markup.image(description, member) if main.tag == "image" else ""

    def _object(self, element: Element, member: str, place: _Place, anchored: list[Block]) -> str:
        """An embedded formula, chart or document is a folder of the package."""
        name = f"{member}/content.xml"
        if (formula := element.find("math")) is not None:
            return f"${latex_of(formula)}$"
        if self._file is None or name not in zip_names(self._file):
            return markup.embedded("object", member)
        content = xml_member(self._file, name, self._asides.damage)
        if content.tag == "math":
            return f"${latex_of(content)}$"
        # Without the file, it cannot open objects of its own, which would have other paths.
        writer = Writer(None, content, Element("absent"), self._asides)
        chart = content.find("body/chart/chart")
        if chart is None:
            anchored += writer._blocks(content.findall("body"), place)
            return ""
        title = ", ".join(writer.lines(each for each in chart if each.tag != "table"))
        anchored.append(
            [f"Chart ({attribute(chart, 'class').rpartition(':')[2]}){': ' if title else ''}{title}"]
        )
        anchored += writer._blocks(chart.findall("table"), place)
        return ""


def _form_state(field: Element) -> str:
    """A tick box or drop-down list that came from Word keeps its state in its parameters."""
    given = [(attribute(each, "name"), attribute(each, "value")) for each in field]
    if attribute(field, "type").endswith("FORMCHECKBOX"):
        return "[x]" if ("Checkbox_Checked", "true") in given else "[ ]"
    entries = dict(enumerate(value for name, value in given if name == "Dropdown_ListEntry"))
    return entries.get(integer(dict(given).get("Dropdown_Selected")), "")


def _repeats(element: Element, noun: str) -> int:
    return min(integer(attribute(element, f"number-{noun}-repeated"), 1), _MOST_REPEATS)
