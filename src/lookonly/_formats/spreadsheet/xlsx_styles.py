"""The styles and the runs of text that bear on what an XLSX cell means."""

import re
from xml.etree.ElementTree import Element

from lookonly._formats.spreadsheet.extras import CellStyle, Run
from lookonly._formats.spreadsheet.number_formats import number_format
from lookonly._formats.spreadsheet.xlsx_sheet import text_of

UNUSED = (b"<fills", b"<borders", b"<cellStyleXfs", b"<cellStyles", b"<dxfs", b"<tableStyles")
"""The parts of a workbook's styles that `cell_styles` does not read."""

_STRUCK = re.compile(rb"""strike(?:\s*/?>|\s+val=["'](?:1|true))""")
_POSITION = re.compile(rb"""vertAlign\s+val=["']su(per|b)script""")
_RUN = re.compile(rb"(?s)<(?:\w+:)?r>(.*?)<(?:\w+:)?t(?:\s[^<>]*)?(?:/>|>([^<]*))")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")


def cell_styles(styles: Element) -> dict[int, CellStyle]:
    codes = {
        _index(each, "numFmtId"): each.get("formatCode", "") for each in styles.iterfind("numFmts/numFmt")
    }
    struck = {
        index
        for index, font in enumerate(styles.iterfind("fonts/font"))
        if any(each.get("val") not in ("0", "false") for each in font.iter("strike"))
    }
    uses = [(_index(each, "numFmtId"), _index(each, "fontId")) for each in styles.iterfind("cellXfs/xf")]
    formats = {code: number_format(code, codes) for code in {code for code, _ in uses}}
    found = (CellStyle(formats[code], font in struck) for code, font in uses)
    return {index: each for index, each in enumerate(found) if each.matters}


def shared_runs(strings: bytes, has_struck_font: bool) -> dict[int, list[Run]]:
    """Return the strings with marks. Under a struck font, a run that is not struck is one too."""
    if b"rPr>" not in strings or not (has_struck_font or _has_marks(strings)):
        return {}
    items = enumerate(re.split(rb"<(?:\w+:)?si\b", strings)[1:])
    return {
        at: runs_in(each) for at, each in items if b"rPr>" in each and (has_struck_font or _has_marks(each))
    }


def runs_in(string: bytes) -> list[Run]:
    runs = []
    for font, text in _RUN.findall(string):
        position = _POSITION.search(font)
        runs.append(
            Run(
                _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text_of(text).replace("\r\n", "\n")),
                bool(_STRUCK.search(font)) if b"rPr" in font else None,
                (1 if position[1] == b"per" else -1) if position else 0,
            )
        )
    return runs


def _has_marks(xml: bytes) -> bool:
    return bool(_STRUCK.search(xml) or _POSITION.search(xml))


def _index(element: Element, name: str) -> int:
    text = element.get(name, "")[:9]
    return int(text) if text.isdecimal() else 0
