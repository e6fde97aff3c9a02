"""Writes a story: the body of a Word document, or one of its notes, comments, headers or text boxes."""

from collections.abc import Callable, Iterable, Iterator
from xml.etree.ElementTree import Element

from lookonly._core.properties import cached_property
from lookonly._formats.document.word.fields import Field
from lookonly._formats.document.word.numbering import Numbering
from lookonly._formats.document.word.styles import Styles, value
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.drawing_text import text_lines
from lookonly._formats.office.equations import latex_of
from lookonly._formats.office.package import attribute, children, chosen_branch, integer
from lookonly._views import markup
from lookonly._views.markup import PLAIN, Block, Cell, Run, Style
from lookonly._views.symbol_fonts import as_drawn, is_symbolic

_BLOCKS = ("p", "tbl", "altChunk", "oMathPara", "oMath", "r")
_CHANGES = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MOST_COLUMNS = 256


class Document:
    """What the stories of a document share.

    Attributes:
        notes: Each footnote, endnote and comment, by its tag and id, with the story that can write it.
    """

    def __init__(self, styles: Element, numbering: Callable[[], Element], asides: Asides) -> None:
        self.styles = Styles(styles)
        self._numbering = numbering
        self.asides = asides
        self.notes: dict[tuple[str, str], tuple[Element, Story]] = {}
        self.sequences: dict[str, int] = {}
        self._uncited: dict[tuple[str, str], None] = {}

    @cached_property
    def numbering(self) -> Numbering:
        """Many documents define lists and use none, so the definitions are loaded on first use."""
        return Numbering(self._numbering())

    def add_notes(self, notes: Iterable[Element], story: "Story") -> None:
        for note in notes:
            if attribute(note, "type") in ("", "normal"):  # the others are the rules above the notes
                self.notes[note.tag, attribute(note, "id")] = note, story
                self._uncited[note.tag, attribute(note, "id")] = None

    def cite(self, tag: str, identity: str) -> str:
        """Return what stands in the text for a note or comment."""
        if (tag, identity) not in self.notes:
            return ""
        note, story = self.notes[tag, identity]
        self._uncited.pop((tag, identity), None)
        if tag != "comment":
            return self.asides.footnote(note, lambda: story.lines(note))
        del self.notes[tag, identity]
        return markup.comment(attribute(note, "author"), " ".join(story.lines(note)))

    def add_uncited(self) -> None:
        for tag, identity in list(self._uncited):
            if (text := self.cite(tag, identity)) and tag == "comment":
                self.asides.comments.append([text])


class _Line:
    """A paragraph as it is gathered: its runs, and the blocks that are anchored in it."""

    def __init__(self, style: str, baseline: int, is_compact: bool) -> None:
        self.style = style
        self.baseline = baseline
        self.is_compact = is_compact
        self.runs: list[Run] = []
        self.anchored: list[Block] = []


class Story:
    """Writes the stories of one member of a package.

    Args:
        document: What it belongs to.
        target: Finds the address or member that a relationship's id leads to.
        included: Writes an element whose content is in another member: a chart, a diagram, a document.
    """

    def __init__(
        self,
        document: Document,
        target: Callable[[str], str] = str,
        included: Callable[[Element], list[Block]] = lambda _: [],
    ) -> None:
        self._document = document
        self._target = target
        self._included = included
        self._fields: list[Field] = []
        self._initial: list[Run] = []

    def body(self, root: Element) -> list[Block]:
        blocks = self.blocks(root)
        # A field that never ends has taken the rest of the text for its instruction.
        return blocks + [markup.paragraph(field.code) for field in self._fields if field.in_code]

    def lines(self, parent: Element, outer: Style = PLAIN) -> Block:
        """Return the lines of what has no room for headings or grids: a cell, a note, a header."""
        return [line for block in self.blocks(parent, outer, is_compact=True) for line in block if line]

    def blocks(self, parent: Element, outer: Style = PLAIN, is_compact: bool = False) -> list[Block]:
        return markup.with_fences(self._blocks(parent, outer, is_compact))

    def _blocks(self, parent: Element, outer: Style, is_compact: bool) -> Iterator[Block]:
        for child in children(parent, *_BLOCKS, *_CHANGES):
            if child.tag == "p":
                yield from self._paragraph(child, outer, is_compact)
            elif child.tag == "tbl":
                yield from self._table(child, outer, is_compact)
            elif child.tag == "altChunk":
                yield from self._included(child)
            elif child.tag in _CHANGES:
                yield from self._blocks(child, self._changed(outer, child), is_compact)
            else:
                (holder := Element("p")).append(child)
                yield from self._paragraph(holder, outer, is_compact)

    def _changed(self, style: Style, change: Element) -> Style:
        self._document.asides.editors.add(attribute(change, "author"))
        return style if style.change == "deleted" else style._replace(change=_CHANGES[change.tag])

    def _table(self, table: Element, outer: Style, is_compact: bool) -> list[Block]:
        rows = []
        for row in children(table, "tr"):
            changes = [each for each in row.iterfind("trPr/*") if each.tag in _CHANGES]
            style = self._changed(outer, changes[-1]) if changes else outer
            rows.append((value(row.find("trPr"), "gridBefore"), style, list(children(row, "tc"))))
        if len(rows) == 1 and len(rows[0][2]) == 1:  # a box around the text, and no table
            return self.blocks(rows[0][2][0], rows[0][1], is_compact)
        grid = (
            [Cell([])] * min(integer(skipped), _MOST_COLUMNS)
            + [place for cell in cells for place in self._places(cell, style)]
            for skipped, style, cells in rows
        )
        return [markup.merged_table(grid, is_compact)]

    def _places(self, cell: Element, style: Style) -> list[Cell]:
        settings = {each.tag: attribute(each, "val") for own in cell.findall("tcPr") for each in own}
        merged = ""
        for tag, side in (("vMerge", "above"), ("hMerge", "left")):
            merged = side if settings.get(tag, "restart") != "restart" else merged
        covered = min(integer(settings.get("gridSpan")), _MOST_COLUMNS) - 1
        return [Cell(self.lines(cell, style), merged), *[Cell([], "left")] * covered]

    def _paragraph(self, element: Element, outer: Style, is_compact: bool) -> list[Block]:
        properties = element.find("pPr")
        mark = None if properties is None else properties.find("rPr")
        paragraph = self._document.styles.paragraph(properties)
        line = _Line(paragraph.style, integer(value(mark, "position") or "0"), is_compact)
        line.runs, self._initial = self._initial, []
        self._inlines(element, outer, line)
        if self._fields and self._fields[-1].in_code:
            self._fields[-1].code += "\n"
        if properties is not None and attribute(properties.find("framePr"), "dropCap") in ("drop", "margin"):
            self._initial = line.runs  # the large first letter of the next paragraph
            return line.anchored

        if paragraph.role == "code" and not is_compact:
            return [markup.Code(markup.styled(line.runs, in_heading=True).split("\n")), *line.anchored]
        is_heading = bool(paragraph.level) and not is_compact
        text = markup.styled(line.runs, is_heading)
        label, depth = "", 0
        # The empty paragraph that ends a section draws no number.
        if paragraph.list_id and (text or properties is None or properties.find("sectPr") is None):
            is_deleted = mark is not None and any(_CHANGES.get(each.tag) == "deleted" for each in mark)
            is_hidden = self._document.styles.run(mark, paragraph.style, 0)[0].hidden
            is_gone = is_deleted or is_hidden or outer.change == "deleted"
            label, depth = self._document.numbering.label(paragraph, is_counted=not is_gone)
            if is_gone and label != "-":
                label = markup.styled([(Style("" if is_hidden else "deleted", is_hidden), label)])
        label = value(properties, "label") or label  # RTF stores it as it was drawn
        if is_heading:
            block = markup.heading(paragraph.level, text if label == "-" else f"{label} {text}")
        elif paragraph.role == "quote" and not label:
            block = [f"> {each}" for each in markup.paragraph(text)]
        else:
            block = markup.labelled(label, text, depth)
        return [block, *line.anchored]

    def _inlines(self, parent: Element, outer: Style, line: _Line) -> None:
        for child in parent:
            tag = child.tag
            if tag == "r":
                self._run(child, outer, line)
            elif tag.endswith("Pr"):
                continue
            elif tag in _CHANGES:
                self._inlines(child, self._changed(outer, child), line)
            elif tag == "hyperlink" and (address := self._target(attribute(child, "id"))):
                anchor = attribute(child, "anchor")
                self._inlines(child, outer._replace(address=address + (anchor and f"#{anchor}")), line)
            elif tag == "fldSimple":
                self._fields.append(Field(code=attribute(child, "instr")))
                self._fields[-1].end_code()
                self._inlines(child, outer, line)
                self._end_field(outer, line)
            elif tag in ("oMath", "oMathPara"):
                fence = "$" if tag == "oMath" else "$$"
                self._add(outer, (latex := latex_of(child)) and fence + latex + fence, line)
            elif tag in ("p", "tbl", "altChunk", "subDoc"):
                (holder := Element("body")).append(child)
                is_link = tag == "subDoc"
                line.anchored += (
                    self._included(child) if is_link else self.blocks(holder, outer, line.is_compact)
                )
            elif len(child):
                self._inlines(chosen_branch(child) if tag == "AlternateContent" else child, outer, line)

    def _run(self, run: Element, outer: Style, line: _Line) -> None:
        style, font = self._document.styles.run(run.find("rPr"), line.style, line.baseline)
        if outer is not PLAIN:
            style = style._replace(
                change=outer.change, address=outer.address, hidden=style.hidden or outer.hidden
            )
        self._contents(run, style, font, line)

    def _contents(self, parent: Element, style: Style, font: str, line: _Line) -> None:
        for child in parent:
            tag = child.tag
            if tag in ("t", "delText"):
                text = child.text or ""
                self._add(style, as_drawn(text, font) if is_symbolic(font) else text, line)
            elif tag == "rPr":
                continue
            elif tag in _SIGNS:
                self._add(style, _SIGNS[tag], line)
            elif tag in ("instrText", "delInstrText"):
                if self._fields:
                    self._fields[-1].code += child.text or ""
            elif tag == "fldChar":
                self._field_character(child, style, line)
            elif tag == "AlternateContent":
                self._contents(chosen_branch(child), style, font, line)
            else:
                self._add(Style(*style[:3]), self._object(child, style, line), line)

    def _add(self, style: Style, text: str, line: _Line) -> None:
        if not text:
            return
        for field in reversed(self._fields):
            if field.in_code:
                field.code += text
                return
            field.has_result = True
            style = style._replace(address=field.address) if field.address else style
        line.runs.append((style, text))

    def _field_character(self, character: Element, style: Style, line: _Line) -> None:
        kind = attribute(character, "fldCharType")
        if kind == "begin":
            self._fields.append(Field(character.find("ffData")))
        elif kind == "separate" and self._fields:
            self._fields[-1].end_code()
        elif kind == "end":
            self._end_field(style, line)

    def _end_field(self, style: Style, line: _Line) -> None:
        if self._fields and not (field := self._fields.pop()).has_result:
            self._add(style, field.drawn(self._document.sequences), line)

    def _object(self, element: Element, style: Style, line: _Line) -> str:
        match element.tag:
            case "footnoteReference" | "endnoteReference" | "commentReference":
                return self._document.cite(element.tag.removesuffix("Reference"), attribute(element, "id"))
            case "sym":
                code = attribute(element, "char")
                is_code = 0 < len(code) <= 4 and not code.strip("0123456789abcdefABCDEF")
                return as_drawn(chr(int(code, 16)), attribute(element, "font")) if is_code else ""
            case "ruby":  # a word with its pronunciation printed above it
                word, sound = (
                    "".join(each.text or "" for each in element.iterfind(f"{part}//t"))
                    for part in ("rubyBase", "rt")
                )
                return f"{word}({sound})" if sound else word
        return " ".join(self._drawn(element, Style(*style[:2]), line, ""))

    def _drawn(self, parent: Element, outer: Style, line: _Line, description: str) -> Iterator[str]:
        """Yield what stands in the line for a drawing, and anchor its text boxes, charts and diagrams."""
        if (embedded := parent.find("OLEObject")) is not None or (
            embedded := parent.find("objectEmbed")
        ) is not None:
            kind = embedded.get("ProgID") or attribute(embedded, "progId")
            yield markup.embedded(kind, self._target(attribute(embedded, "id")))
            return
        for child in parent:
            facts = child.find("cNvPr") if child.tag.startswith("nv") else child
            if facts is not None and child.tag != "imagedata":
                description = facts.get("descr") or facts.get("alt") or facts.get("title") or description
            match child.tag:
                case "txbxContent":
                    story = Story(self._document, self._target, self._included)
                    line.anchored += story.blocks(child, outer, line.is_compact)
                case "txBody":
                    line.anchored.append(text_lines(child, base=outer))
                case "chart" | "relIds":
                    line.anchored += self._included(child)
                case "blip" | "imagedata":
                    identity = attribute(child, "embed") or attribute(child, "link") or attribute(child, "id")
                    if identity or child.tag == "blip":
                        yield markup.image(description or attribute(child, "title"), self._target(identity))
                case "textpath" if child.get("string"):  # a watermark, or WordArt
                    yield child.get("string", "")
                case "control":
                    yield markup.embedded(
                        f"control {attribute(child, 'name')}", self._target(attribute(child, "id"))
                    )
                case "AlternateContent":
                    yield from self._drawn(chosen_branch(child), outer, line, description)
                case _:
                    yield from self._drawn(child, outer, line, description)
