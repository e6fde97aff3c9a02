"""The data behind an Office chart or SmartArt diagram."""

from xml.etree.ElementTree import Element

from lookonly._formats.office.package import first
from lookonly._views import markup
from lookonly._views.markup import Block


def chart_lines(space: Element) -> Block:
    """Name a chart, and tabulate the values that it keeps a copy of."""
    kinds = [each.tag.removesuffix("Chart") for each in space.iter() if each.tag.endswith("Chart")]
    title = _words(space.find("chart/title"))
    axes = [_words(axis.find("title")) for axis in space.iterfind("chart/plotArea/*")]
    caption = f"Chart ({', '.join(kinds) or 'of a kind whose data is not shown'})"
    caption += f": {title}" if title else ""
    caption += f"; axes: {', '.join(filter(None, axes))}" if any(axes) else ""
    return markup.spaced([[caption], markup.table([[cell] for cell in row] for row in _rows(space))])


def diagram_lines(model: Element) -> Block:
    """List the texts of a SmartArt diagram."""
    return [f"- {text}" for point in model.iter("pt") if (text := _words(point.find("t")))]


def _rows(space: Element) -> list[list[str]]:
    columns: list[tuple[str, dict[int, str]]] = []
    labels: dict[int, str] | None = None
    for number, series in enumerate(space.iter("ser"), 1):
        own_labels = _points(series.find("cat")) or _points(series.find("xVal"))
        if own_labels != labels:
            labels = own_labels
            columns.append(("x" if series.find("xVal") is not None else "", labels))
        name = _words(series.find("tx")) or f"Series {number}"
        columns.append((name, _points(series.find("val")) or _points(series.find("yVal"))))
        if sizes := _points(series.find("bubbleSize")):
            columns.append((f"{name} size", sizes))
    indexes = sorted({index for _, points in columns for index in points})
    return [[name for name, _ in columns], *([points.get(at, "") for _, points in columns] for at in indexes)]


def _points(data: Element | None) -> dict[int, str]:
    """Return values by their index. Categories of several levels come inner first, and are joined."""
    points: dict[int, str] = {}
    if data is not None:
        code = first(data, "formatCode")
        are_dates = code is not None and "yy" in (code.text or "").lower()
        for point in data.iter("pt"):
            index, value = int(point.get("idx", "0")), markup.one_line(point.findtext("v") or "")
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
    pieces = (
        " " if each.tag in ("p", "pt", "br") else each.text or ""
        for each in element.iter()
        if each.tag in ("p", "pt", "br", "t", "v")
    )
    return markup.one_line("".join(pieces))
