"""Lists what a page draws: lines, fills, pictures, and how each piece of text is painted."""

import ctypes
from collections.abc import Iterator, Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from lookonly._formats.pdf import native
from lookonly._formats.pdf.geometry import Box, Matrix, area, composed, intersection, transformed

Colour = list[int]
"""Red, green, blue and opacity, each to 255."""

_TEXT = pdfium.FPDF_PAGEOBJ_TEXT
_THICKEST_LINE = 4.5  # PDFium's bounds of a stroke are twice its width
_SMALLEST_SHAPE = 7
_MOST_SEGMENTS = 4000
_MOST_IN_ROUNDED_BOX = 24
_SHAPES_IN_DRAWING = 10
_LARGEST_PIECE = 400  # square points
_STRAIGHT = 0.5

_Point = tuple[float, float]


class Text(NamedTuple):
    """A text object. `order` counts those drawn before it, and `address` is how characters refer to it."""

    order: int
    address: int
    box: Box
    render_mode: int
    colour: Colour
    clip: Box | None


class Fill(NamedTuple):
    """A filled rectangle, drawn after `order` texts. `is_opaque` is whether it surely hides them."""

    order: int
    box: Box
    colour: Colour
    is_opaque: bool


class Graphics:
    """What a page draws, in the page's own coordinates.

    Attributes:
        count: The number of objects, of which a form is one.
        marked: The texts in marked content, which may be a layer.
        lines: The bounds of level and upright lines, and of rectangles thin enough to pass for them.
        shapes: The bounds of curved or slanted paths, and of shadings.
        pictures: For each image, the number of texts drawn before it, and its bounds.
    """

    def __init__(self, page: Any) -> None:
        self.texts: list[Text] = []
        self.marked: list[Text] = []
        self.lines: list[Box] = []
        self.fills: list[Fill] = []
        self.shapes: list[Box] = []
        self.pictures: list[tuple[int, Box]] = []
        self._is_in_drawing = False
        self._clips: dict[int | None, Box] = {}
        self._point, self._to_point = native.slots(ctypes.c_float, 2)
        self._matrix = (ctypes.c_float * 6)()
        self._mode, self._to_mode = native.slots(ctypes.c_int, 2)
        self._colour, self._to_colour = native.slots(ctypes.c_uint, 4)
        self.count: int = pdfium.FPDFPage_CountObjects(page)
        self._walk(
            map(native.page_object, repeat(native.pointer(page)), range(self.count)),
            None,
            None,
            is_solid=True,
        )

    def _walk(self, objects: Iterator[Any], matrix: Matrix | None, clip: Box | None, is_solid: bool) -> None:
        """Take in the objects of the page, or of a form that is drawn with this matrix and clip."""
        bounds, (left, bottom, right, top) = native.slots(ctypes.c_float, 4)
        texts, colour, (red, green, blue, alpha) = self.texts, self._colour, self._to_colour
        get_type, get_bounds, get_colour = native.object_type, native.object_bounds, native.fill_colour
        get_mode, get_clip, count_clips = native.render_mode, native.clip_of, native.count_clip_paths
        count_marks = native.count_marks
        for each in objects:
            kind = get_type(each)
            get_bounds(each, left, bottom, right, top)
            box = transformed(bounds.tolist(), matrix) if matrix else bounds.tolist()
            if kind == _TEXT:
                if box[0] < box[2]:
                    get_colour(each, red, green, blue, alpha)
                    own_clip = self._clip(each, matrix, clip) if count_clips(get_clip(each)) > 0 else clip
                    fields = len(texts), each.value, box, get_mode(each), colour.tolist(), own_clip
                    texts.append(tuple.__new__(Text, fields))  # a third of the cost of Text(...)
                    if count_marks(each):
                        self.marked.append(texts[-1])
                continue
            width, height = box[2] - box[0], box[3] - box[1]
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = map(native.form_object, repeat(each), range(native.count_form_objects(each)))
                stays_solid = is_solid and not native.is_transparent(each)
                self._walk(inner, self._matrix_of(each, matrix), self._clip(each, matrix, clip), stays_solid)
            elif width < _THICKEST_LINE or height < _THICKEST_LINE:
                self.lines.append(box)  # Even an image: Distiller draws thin rules as stretched pixels.
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self.pictures.append((len(texts), box))
            elif kind == pdfium.FPDF_PAGEOBJ_SHADING:
                self.shapes.append(box)
            elif width > _SMALLEST_SHAPE or height > _SMALLEST_SHAPE:
                self._add_path(each, box, matrix, clip, is_solid)

    def _add_path(self, path: Any, box: Box, outer: Matrix | None, clip: Box | None, is_solid: bool) -> None:
        # A drawing can have thousands of small pieces, and none of them rules a table.
        is_piece = (
            self._is_in_drawing and len(self.shapes) > _SHAPES_IN_DRAWING and area(box) < _LARGEST_PIECE
        )
        outlines = [] if is_piece else self._outlines(path)
        self._is_in_drawing = not outlines
        if not outlines:
            # A plot's curve often runs far past its frame, which clips it.
            window = self._clip(path, outer, clip) if area(box) > _LARGEST_PIECE else None
            self.shapes.append(intersection(box, window) if window else box)
            return
        matrix = self._matrix_of(path, outer)
        native.draw_mode(path, *self._to_mode)
        is_filled, is_stroked = self._mode.tolist()
        for points in outlines if is_stroked else ():
            sides = (ends for ends in pairwise(points) if _is_straight(*ends))
            self.lines += [transformed(_bounds(ends), matrix) for ends in sides]
        for points in outlines if is_filled else ():
            filled = box if len(outlines) == 1 and not is_stroked else transformed(_bounds(points), matrix)
            if filled[2] - filled[0] < _THICKEST_LINE or filled[3] - filled[1] < _THICKEST_LINE:
                self.lines.append(filled)
                continue
            native.fill_colour(path, *self._to_colour)
            window = self._clip(path, outer, clip)
            is_rectangle = len(outlines) == 1 and len(points) <= 5 and not (matrix[0] and matrix[1])
            is_opaque = is_solid and is_rectangle and not window and not native.is_transparent(path)
            shown = intersection(filled, window) if window else filled
            self.fills.append(Fill(len(self.texts), shown, self._colour.tolist(), is_opaque))

    def _matrix_of(self, drawn: Any, outer: Matrix | None) -> Matrix:
        native.object_matrix(drawn, self._matrix)
        return composed(self._matrix[:], outer) if outer else self._matrix[:]

    def _outlines(self, path: Any) -> list[list[_Point]]:
        """Return the points of each subpath, or nothing unless all sides are level or upright."""
        count = native.count_segments(path)
        outlines: list[list[_Point]] = []
        curved = 0
        get_segment, get_point, (to_x, to_y) = native.path_segment, native.segment_point, self._to_point
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            segment = get_segment(path, index)
            get_point(segment, to_x, to_y)
            point = self._point.tolist()
            kind = native.segment_type(segment) if index else pdfium.FPDF_SEGMENT_MOVETO
            if kind == pdfium.FPDF_SEGMENT_MOVETO:
                outlines.append([point])
                continue
            if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
                curved += 1
                # A rounded corner is one curve of three points, between straight sides.
                if curved > 3 or count > _MOST_IN_ROUNDED_BOX:
                    return []
            elif _is_straight(outlines[-1][-1], point):
                curved = 0
            else:
                return []
            outlines[-1].append(point)
        return outlines

    def _clip(self, drawn: Any, matrix: Matrix | None, clip: Box | None) -> Box | None:
        paths = native.clip_of(drawn)
        for index in range(native.count_clip_paths(paths)):
            # Objects under one clip share its points, so the first point's address names it.
            key = native.clip_segment(paths, index, 0).value
            if key is None:
                continue
            box = self._clips.get(key) or self._clips.setdefault(key, self._clip_bounds(paths, index))
            box = transformed(box, matrix) if matrix else box
            clip = intersection(clip, box) if clip else box
        return clip

    def _clip_bounds(self, paths: Any, index: int) -> Box:
        points = []
        for at in range(native.count_clip_segments(paths, index)):
            native.segment_point(native.clip_segment(paths, index, at), *self._to_point)
            points.append(self._point.tolist())
        return _bounds(points)


def _bounds(points: Sequence[_Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _is_straight(one: _Point, other: _Point) -> bool:
    if one[0] == other[0] or one[1] == other[1]:
        return True
    across, up = abs(one[0] - other[0]), abs(one[1] - other[1])
    return min(across, up) <= min(_STRAIGHT, max(across, up) / 20)
