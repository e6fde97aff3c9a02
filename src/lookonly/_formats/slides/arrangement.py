"""Puts the shapes of a slide in the order that a person reads them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lookonly._views import markup
from lookonly._views.markup import Block

Box = tuple[float, float, float, float]
"""Left, top, width and height, in any one unit."""

_ACROSS, _DOWN = 0, 1
_SLACK = 0.12  # of a shape's size, on each side: boxes overlap where their text does not
_ALIKE = 0.7  # sizes within this ratio are those of equals
_MOST_ARRANGED = 200  # more shapes than this are a drawing
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_LETTER = re.compile(r"[^\W\d_]")


class Shape(NamedTuple):
    """What a shape or a group of them shows, and where. Its role is "title", "footer" or ""."""

    blocks: list[Block]
    box: Box | None = None
    role: str = ""


def in_reading_order(shapes: Sequence[Shape]) -> list[Block]:
    """Return the title, the shapes that have no place, the others by columns and rows, and the footers."""
    shapes = [shape for shape in shapes if any(shape.blocks)]
    text = "".join(line for shape in shapes for block in shape.blocks for line in block if line[:2] != "![")
    is_mirrored = not text.isascii() and 2 * len(_RIGHT_TO_LEFT.findall(text)) > len(_LETTER.findall(text))
    placed = [
        _Placed((-box[0] - box[2] if is_mirrored else box[0], box[1]), box[2:], shape)
        for shape in shapes
        if (box := shape.box) and not shape.role
    ]
    placed.sort(key=lambda each: each.corner[::-1])
    ordered = [
        *(shape for shape in shapes if shape.role == "title"),
        *(shape for shape in shapes if not (shape.role or shape.box)),
        *(each.shape for each in (placed if len(placed) > _MOST_ARRANGED else _arranged(placed))),
        *(shape for shape in shapes if shape.role == "footer"),
    ]
    return [block for shape in ordered for block in shape.blocks]


def around(shapes: Sequence[Shape]) -> Box | None:
    """Return the box that holds these shapes."""
    boxes = [shape.box for shape in shapes if shape.box]
    if not boxes:
        return None
    left, top = (min(box[axis] for box in boxes) for axis in (_ACROSS, _DOWN))
    right, bottom = (max(box[axis] + box[axis + 2] for box in boxes) for axis in (_ACROSS, _DOWN))
    return left, top, right - left, bottom - top


def is_off_slide(box: Box | None, width: float, height: float) -> bool:
    if box is None or not (width and height):
        return False
    return box[0] >= width or box[1] >= height or box[0] + box[2] < 0 or box[1] + box[3] < 0


def from_template(blocks: Sequence[Block]) -> Block:
    """The text that a slide's layout or master draws on it. Their pictures are decoration."""
    lines = [line for block in blocks for line in block if line and not line.startswith("![")]
    return [f"[from the master: {markup.one_line(' / '.join(lines))}]"] if lines else []


class _Placed(NamedTuple):
    corner: tuple[float, float]
    size: tuple[float, float]
    shape: Shape

    def span(self, axis: int, slack: float = 0) -> tuple[float, float]:
        return self.corner[axis] + self.size[axis] * slack, self.corner[axis] + self.size[axis] * (1 - slack)


def _arranged(shapes: list[_Placed]) -> Iterator[_Placed]:
    """Cut along the clear strips between shapes, again and again."""
    if len(shapes) < 2:
        yield from shapes
        return
    rows = _cut(shapes, _DOWN)
    pieces = list(_sections(rows)) if len(rows) > 1 else _cut(shapes, _ACROSS)
    if len(pieces) == 1:
        # Nothing parts them. A backdrop comes before what lies on it, and otherwise the highest is first.
        largest = max(shapes, key=lambda each: each.size[0] * each.size[1])
        rest = [each for each in shapes if each is not largest]
        is_backdrop = 2 * sum(_lies_on(each, largest) for each in rest) > len(rest)
        pieces = [[largest], rest] if is_backdrop else [shapes[:1], shapes[1:]]
    for piece in pieces:
        yield from _arranged(sorted(piece, key=lambda each: each.corner[::-1]))


def _sections(rows: list[list[_Placed]]) -> Iterator[list[_Placed]]:
    """Yield rows, but columns where several rows in turn are headings over their texts."""
    while rows:
        count = 1
        while count < len(rows) and _continues(rows, count):
            count += 1
        section, rows = rows[:count], rows[count:]
        columns = _cut([each for row in section for each in row], _ACROSS)
        yield from columns if count > 1 and _reads_down(section, columns) else section


def _continues(rows: list[list[_Placed]], index: int) -> bool:
    """Whether a row keeps to the columns of those before it, and does not head a new set of them."""
    height, before = _extent(rows[index], _DOWN), _extent(rows[index - 1], _DOWN)
    heads = (
        index > 1 and index + 1 < len(rows) and height < _ALIKE * min(before, _extent(rows[index + 1], _DOWN))
    )
    together = _cut([each for row in rows[: index + 1] for each in row], _ACROSS)
    return not heads and 1 < len(_cut(rows[0], _ACROSS)) <= len(together)


def _reads_down(rows: list[list[_Placed]], columns: list[list[_Placed]]) -> bool:
    """Equal rows are a grid or a list of labels, read across. Unequal ones are the parts of columns."""
    heights = [_extent(row, _DOWN) for row in rows]
    widths = [_extent(column, _ACROSS) for column in columns]
    if min(widths) < _ALIKE / 2 * max(widths):  # labels or icons, beside their texts
        return False
    if min(heights) < _ALIKE * max(heights):
        return True
    lengths = [
        max(sum(len(line) for block in each.shape.blocks for line in block) for each in row) for row in rows
    ]
    return len(rows) == 2 and 3 * lengths[0] < lengths[1]


def _cut(shapes: list[_Placed], axis: int) -> list[list[_Placed]]:
    pieces: list[list[_Placed]] = []
    reach = float("-inf")
    for shape in sorted(shapes, key=lambda each: each.span(axis, _SLACK)):
        start, end = shape.span(axis, _SLACK)
        if start > reach:
            pieces.append([])
        pieces[-1].append(shape)
        reach = max(reach, end)
    return pieces


def _extent(shapes: list[_Placed], axis: int) -> float:
    return max(each.span(axis)[1] for each in shapes) - min(each.corner[axis] for each in shapes)


def _lies_on(shape: _Placed, other: _Placed) -> bool:
    return all(
        other.span(axis)[0] <= sum(shape.span(axis)) / 2 <= other.span(axis)[1] for axis in (_ACROSS, _DOWN)
    )
