"""Converts an RTF file, by way of WordprocessingML."""

from functools import cache
from xml.etree.ElementTree import Element

from lookonly._formats.document.rtf.groups import (
    Group,
    Tables,
    found_in,
    groups_in,
    name_of,
    numbers_of,
    parsed,
    text_of,
)
from lookonly._formats.document.word.building import Flow, form_node, node, text_node
from lookonly._formats.document.word.story import Document, Story
from lookonly._formats.office.asides import Asides
from lookonly._formats.office.legacy import whole
from lookonly._fs import File
from lookonly._views.markup import Block
from lookonly._views.symbol_fonts import is_symbolic

_Settings = dict[str, int]

_TOGGLES = {"b": "b", "i": "i", "strike": "strike", "striked": "dstrike", "v": "vanish"}
_RUN_WORDS = {*_TOGGLES, "f", "deleted", "revised", "revauth", "revauthdel"}
_POSITIONS = {"super": 1, "sub": -1, "nosupersub": 0}
_PARAGRAPH_WORDS = {"s", "outlinelevel", "ls", "ilvl", "intbl", "itap", "dropcapt"}
_SIGNS = {"tab": "\t", "line": "\n", "page": "\n", "column": "\n", "~": "\xa0", "_": "-", "bullet": "•"}
_SIGNS |= {"emdash": "—", "endash": "–", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_SIGNS |= {"emspace": " ", "enspace": " ", "qmspace": " ", "zwj": "\u200d", "zwnj": "\u200c"}
_ENDS = {"par", "\n", "\r", "sect", "cell", "nestcell"}
_ROW_WORDS = {"trowd", "trleft", "cellx", "clvmrg", "row", "nestrow"}
_MARGINS = {side + page for side in ("header", "footer") for page in ("", "l", "r", "f")}
_NOT_TEXT = {
    "fonttbl",
    "colortbl",
    "stylesheet",
    "info",
    "listtable",
    "listoverridetable",
    "revtbl",
    "xe",
    "tc",
}
_NOT_TEXT |= {
    "nonshppict",
    "shprslt",
    "nonesttables",
    "pn",
    "mmathPict",
    "ftnsep",
    "ftnsepc",
    "aftnsep",
    "aftnsepc",
}
# A group that begins with \* is for readers that know it. These are the ones that hold text.
_KNOWN = {
    "fldinst",
    "shppict",
    "shpinst",
    "nesttableprops",
    "ud",
    "do",
    "footnote",
    "annotation",
    "atnauthor",
}
_KNOWN |= {"moMath", "moMathPara", "dptxbxtext"}
_SPECIAL = {
    *_MARGINS,
    "field",
    "upr",
    "footnote",
    "annotation",
    "atnauthor",
    "listtext",
    "pntext",
    "pict",
    "object",
}
_SPECIAL |= {"sp", "shptxt", "dptxbxtext", "moMath", "moMathPara"}


def body(file: File, asides: Asides) -> list[Block]:
    root, is_closed = parsed(file.read_all())
    if not is_closed:
        asides.damage.append("The file is truncated: it ends early.")
    shared = _Shared(Tables(root))
    translated = _Translator(shared).story(root, {})
    document = Document(shared.tables.styles, lambda: shared.tables.numbering, asides)
    document.add_notes(shared.notes, Story(document))
    blocks = Story(document).body(translated)
    asides.margins += [Story(document).lines(margin) for margin in shared.margins]
    return blocks


class _Shared:
    """What the stories of a file share."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.notes: list[Element] = []
        self.margins: list[Element] = []
        self.run_node = cache(self._run_node)

    def font(self, run: _Settings) -> tuple[str, str]:
        """Return the name and the encoding of a run's font."""
        return self.tables.fonts.get(run.get("f", self.tables.default_font), ("", self.tables.encoding))

    def _run_node(self, *items: tuple[str, int]) -> Element:
        run = dict(items)
        found = node("rPr", *(node(tag) for word, tag in _TOGGLES.items() if run.get(word)))
        found.append(node("rFonts", ascii=self.font(run)[0]))
        if side := run.get("side"):
            found.append(node("vertAlign", val="superscript" if side > 0 else "subscript"))
        if "offset" in run:
            found.append(node("position", val=run["offset"]))
        for word, tag, author in (("deleted", "del", "revauthdel"), ("revised", "ins", "revauth")):
            if run.get(word):
                found.append(node(tag, author=self.tables.editors.get(run.get(author, -1), "")))
        return found


class _Translator:
    """Translates one story. Settings are replaced and never changed, so that a group can restore them."""

    def __init__(self, shared: _Shared) -> None:
        self._shared = shared
        self._flow = Flow()
        self._run: _Settings = {}
        self._paragraph: _Settings = {}
        self._runs: list[Element] = []
        self._text: list[str] = []
        self._text_settings: _Settings = {}
        self._label = ""
        self._author = ""
        self._edges: list[int] = [0]
        self._continued: list[bool] = [False]

    def story(self, group: Group, run: _Settings) -> Element:
        self._run = {word: run[word] for word in ("f",) if word in run}
        self._items(group)
        if self._runs or self._text:
            self._end_paragraph("par")
        return self._flow.finished()

    def _items(self, group: Group) -> None:
        for item in group:
            if isinstance(item, tuple):
                word, number = item
                if word in _RUN_WORDS:
                    self._run = self._run | {word: 1 if number is None else number}
                elif word in _CONTROLS:
                    self._control(word, number)
            elif isinstance(item, list):
                self._group(item)
            else:
                self._write(
                    item if isinstance(item, str) else item.decode(self._shared.font(self._run)[1], "replace")
                )

    def _group(self, group: Group) -> None:
        name = name_of(group)
        if name in _NOT_TEXT or (group[:1] == [("*", None)] and name not in _KNOWN):
            return
        saved, row = (self._run, self._paragraph), (self._edges, self._continued)
        if name in _SPECIAL:
            self._special(name, group)
        else:
            self._items(group)
        self._run, self._paragraph = saved
        if name == "nesttableprops":
            self._edges, self._continued = row

    def _control(self, word: str, number: int | None) -> None:
        if word in _SIGNS:
            self._write(_SIGNS[word])
        elif word in _ENDS:
            self._end_paragraph(word)
        elif word == "plain":
            self._run = {}
        elif word == "pard":
            self._paragraph = {}
        elif word in _PARAGRAPH_WORDS:
            self._paragraph = self._paragraph | {word: 1 if number is None else number}
        elif word in _POSITIONS:
            self._run = self._run | {"side": _POSITIONS[word] if number != 0 else 0}
        elif word in ("up", "dn"):
            self._run = self._run | {
                "offset": (6 if number is None else number) * (1 if word == "up" else -1)
            }
        elif word == "trowd":
            self._edges, self._continued = [0], [False]
        elif word == "trleft":
            self._edges[0] = number or 0
        elif word == "clvmrg":
            self._continued[-1] = True
        elif word == "cellx":
            self._edges.append(number or 0)
            self._continued.append(False)
        else:
            depth = 1 if word == "row" else max(self._paragraph.get("itap", 2), 2)
            self._flow.end_row(depth, list(self._edges), self._continued)

    def _write(self, text: str) -> None:
        if self._text and self._text_settings != self._run:
            self._flush()
        self._text_settings = self._run
        self._text.append(text)

    def _flush(self) -> None:
        if self._text:
            text, self._text = whole("".join(self._text)), []
            self._add_run(text_node(text), self._text_settings)

    def _add(self, content: Element) -> None:
        self._flush()
        self._add_run(content, self._run)

    def _add_run(self, content: Element, settings: _Settings) -> None:
        properties = self._shared.run_node(*settings.items())
        run = node("r", properties, content)
        if properties[-1].tag in ("ins", "del"):
            change = properties.find("del") if settings.get("deleted") else properties[-1]
            assert change is not None
            (outer := Element(change.tag, change.attrib)).append(run)
            run = outer
        self._runs.append(run)

    def _end_paragraph(self, word: str) -> None:
        self._flush()
        own = self._paragraph
        # The offset that is still on at the end may be that of the last word only.
        mark = self._shared.run_node(*(item for item in self._run.items() if item[0] != "offset"))
        settings = node("pPr", node("pStyle", val=own.get("s", 0)), mark)
        if "outlinelevel" in own:
            settings.append(node("outlineLvl", val=own["outlinelevel"]))
        if "ls" in own:
            settings.append(node("numPr", node("numId", val=own["ls"]), node("ilvl", val=own.get("ilvl", 0))))
        if own.get("dropcapt"):
            settings.append(node("framePr", dropCap="drop"))
        if self._label:
            settings.append(node("label", val=self._label))
        if word == "sect":
            settings.append(node("sectPr"))
        depth = own.get("itap") or own.get("intbl", 0)
        depth = 1 if word == "cell" else max(depth, 2) if word == "nestcell" else depth
        self._flow.add(node("p", settings, *self._runs), depth, word.endswith("cell"))
        self._runs, self._label = [], ""

    def _story(self, group: Group) -> Element:
        return _Translator(self._shared).story(group, self._run)

    def _special(self, name: str, group: Group) -> None:
        encoding = self._shared.tables.encoding
        match name:
            case "field":
                self._field(group)
            case "upr":  # the same text twice: for old readers, and in Unicode
                self._items(list(groups_in(group, "ud")))
            case "footnote" | "annotation":
                tag = "footnote" if name == "footnote" else "comment"
                note = node(tag, self._story(group), id=len(self._shared.notes), author=self._author)
                self._add(node(f"{tag}Reference", id=len(self._shared.notes)))
                self._shared.notes.append(note)
            case "atnauthor":
                self._author = text_of(group, encoding)
            case "listtext" | "pntext":
                drawn = self._story(group)
                label = "".join(each.text or "" for each in drawn.iter("t")).strip()
                is_sign = any(
                    is_symbolic(font) for each in drawn.iter("rFonts") for font in each.attrib.values()
                )
                is_bullet = label == "o" or not any(map(str.isalnum, label)) or (is_sign and len(label) == 1)
                self._label = "-" if label and is_bullet else label
            case "pict":
                self._add(node("drawing", node("blip")))
            case "object":
                kind = "".join(text_of(each, encoding) for each in groups_in(group, "objclass"))
                self._add(node("object", node("objectEmbed", progId=kind.strip())))
                self._items([each for each in groups_in(group, "result") if not any(found_in(each, "pict"))])
            case "sp":  # a property of a shape
                key, value = (
                    "".join(text_of(each, encoding) for each in groups_in(group, part))
                    for part in ("sn", "sv")
                )
                if key.strip() in ("pib", "gtextUNICODE"):
                    self._add(
                        node("drawing", node("blip") if "pib" in key else Element("textpath", string=value))
                    )
            case "shptxt" | "dptxbxtext":
                self._add(node("drawing", node("txbxContent", self._story(group))))
            case "moMath" | "moMathPara":
                self._flush()
                self._runs += _equation([group], encoding)
            case _:
                self._shared.margins.append(self._story(group))

    def _field(self, group: Group) -> None:
        forms = []
        for form in found_in(group, "formfield"):
            settings = numbers_of([*form, *(item for inner in groups_in(form) for item in inner)])
            entries = [text_of(each, self._shared.tables.encoding) for each in found_in(form, "ffl")]
            forms.append(
                form_node(
                    settings.get("fftype", 0), settings.get("ffres", 25), settings.get("ffdefres", 0), entries
                )
            )
        self._add(node("fldChar", *forms, fldCharType="begin"))
        self._items(list(groups_in(group, "fldinst")))
        self._add(node("fldChar", fldCharType="separate"))
        self._items([item for item in group if not (isinstance(item, list) and name_of(item) == "fldinst")])
        self._add(node("fldChar", fldCharType="end"))


_CONTROLS = {*_SIGNS, *_ENDS, *_PARAGRAPH_WORDS, *_POSITIONS, *_ROW_WORDS, "plain", "pard", "up", "dn"}


def _equation(group: Group, encoding: str) -> list[Element]:
    """Each element of Office's markup for equations is a group, named with an m before its tag."""
    found = []
    for inner in groups_in(group):
        words = [item[0] for item in inner if isinstance(item, tuple) and item[0].startswith("m")]
        text = text_of(inner, encoding)
        if not words or words[0] == "mr":
            found += [text_node(text), *_equation(inner, encoding)]
        else:
            found.append(node(words[0][1:], *_equation(inner, encoding), val=text.strip()))
    return found
