"""The data behind an Office chart or SmartArt diagram."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from lookonly._formats.office.drawing_text import runs_of
from lookonly._formats.office.package import first, integer, relationships, targets, xml_member
from lookonly._fs import File
from lookonly._views import markup
from lookonly._views.markup import Block

_Column = tuple[str, dict[int, str]]


def chart_lines(file: File, member: str) -> Block:
    """Name a chart, and tabulate the values that it keeps a copy of."""
    space, related = xml_member(file, member), relationships(file, member)
    kinds = [each.tag.removesuffix("Chart") for each in space.iter() if each.tag.endswith("Chart")]
    kinds += [each.get("layoutId", "") for each in space.iter("series")]
    drawn = [each for name in targets(related, "chartUserShapes") for each in xml_member(file, name)]
    labels = [*space.iter("dLbl"), *space.iter("trendline"), *space.iter("dispUnitsLbl"), *drawn]
    units = [each.get("val", "") for each in space.iter("builtInUnit")]
    caption = f"Chart ({', '.join(dict.fromkeys(kinds)) or 'missing from the file'})"
    for opening, texts in (
        (": ", [_words(space.find("chart/title"))]),
        ("; axes: ", [_words(axis.find("title")) for axis in space.iterfind("chart/plotArea/*")]),
        ("; drawn in ", units),
        ("; labels: ", list(map(_words, labels))),
    ):
        caption += opening + ", ".join(filter(None, texts)) if any(texts) else ""
    rows = _rows(list(_columns(space) if space.find("chartData") is None else _newer_columns(space)))
    workbooks = (
        [] if rows[1:] else [markup.embedded("chart data", each) for each in targets(related, "package")]
    )
    return markup.spaced([[caption], markup.table([[cell] for cell in row] for row in rows), workbooks])


def diagram_lines(model: Element) -> Block:
    """List the texts of a SmartArt diagram, each under its parent."""
    texts = {point.get("modelId"): _words(point.find("t")) for point in model.iter("pt")}
    links = [each for each in model.iter("cxn") if each.get("type", "parOf") == "parOf"]
    below: dict[str | None, list[str | None]] = {}
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd"))):
        # The arrows to and from a node may have labels of their own.
        below.setdefault(link.get("srcId"), []).extend(map(link.get, ("parTransId", "destId", "sibTransId")))
    nested = {each for group in below.values() for each in group}
    waiting = [(each, 0) for each in sorted(texts, key=nested.__contains__)[::-1]]
    lines = []
    while waiting:
        point, depth = waiting.pop()
        if text := texts.pop(point, ""):
            lines += markup.item("-", [text], depth)
        waiting += [(each, depth + bool(text)) for each in reversed(below.pop(point, []))]
    return lines


def _columns(space: Element) -> Iterator[_Column]:
    labels: dict[int, str] | None = None
    for number, series in enumerate(space.iter("ser"), 1):
        own_labels = _points(series.find("cat")) or _points(series.find("xVal"))
        if own_labels != labels:
            labels = own_labels
            yield "x" if series.find("xVal") is not None else "", labels
        name = _words(series.find("tx")) or f"Series {number}"
        yield name, _points(series.find("val")) or _points(series.find("yVal"))
        if sizes := _points(series.find("bubbleSize")):
            yield f"{name} size", sizes
        if captions := _points(first(series, "datalabelsRange")):
            yield f"{name} label", captions


def _newer_columns(space: Element) -> Iterator[_Column]:
    """Waterfalls, treemaps and the other charts of Office 2016 keep their data apart from their series."""
    names = {
        reference.get("val"): _words(series.find("tx"))
        for series in space.iter("series")
        for reference in series.iterfind("dataId")
    }
    for data in space.iterfind("chartData/data"):
        for dimension in data:
            name = "" if dimension.get("type") == "cat" else names.get(data.get("id")) or "Series"
            yield name, _points(dimension)


def _rows(columns: list[_Column]) -> list[list[str]]:
    indexes = sorted({index for _, points in columns for index in points})
    return [[name for name, _ in columns], *([points.get(at, "") for _, points in columns] for at in indexes)]


def _points(data: Element | None) -> dict[int, str]:
    """Return values by their index. Categories of several levels come inner first, and are joined."""
    points: dict[int, str] = {}
    if data is not None:
        code = first(data, "formatCode")
        are_dates = code is not None and "yy" in (code.text or "").lower()
        for point in data.iter("pt"):
            index, value = integer(point.get("idx")), markup.one_line(point.findtext("v") or point.text or "")
            value = _date(value) if are_dates else value
            points[index] = f"{value} / {points[index]}" if index in points else value
    return points


def _date(serial: str) -> str:
    from datetime import datetime, timedelta

    try:
        moment = datetime(1899, 12, 30) + timedelta(seconds=round(float(serial) * 86_400))
    except (ValueError, OverflowError):
        return serial
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def _words(element: Element | None) -> str:
    if element is None:
        return ""
    stored = " ".join(each.text or "" for each in element.iter("v"))
    typed = " ".join(markup.styled(list(runs_of(each))) for each in element.iter("p"))
    return markup.one_line(typed) or markup.one_line(stored)
