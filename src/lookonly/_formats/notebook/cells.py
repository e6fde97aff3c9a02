"""Reads the cells out of a notebook's JSON, in format 4 or the older 3."""

import re
from typing import Any, NamedTuple

from lookonly._core.deadline import checkpoint
from lookonly._formats.notebook.outputs import Output, joined, read_attachments, read_outputs

_INLINE_DATA = r"(data:[\w/+.-]{1,60});base64,[A-Za-z0-9+/=]{200,}"


class NotANotebook(Exception):
    """The JSON has another shape."""


class Cell(NamedTuple):
    kind: str
    source: str
    run: int | None
    outputs: list[Output]


class Notebook(NamedTuple):
    language: str
    cells: list[Cell]


def read_notebook(data: Any) -> Notebook:
    cells = _at(data, "cells")
    if cells is None and isinstance(sheets := _at(data, "worksheets"), list):
        cells = [cell for sheet in sheets if isinstance(its := _at(sheet, "cells"), list) for cell in its]
    if not isinstance(cells, list):
        raise NotANotebook('it has no list of "cells"')
    metadata = _at(data, "metadata")
    language = _at(metadata, "language_info", "name") or _at(metadata, "kernelspec", "language")
    return Notebook(joined(language)[:40], [_cell(number, cell) for number, cell in enumerate(cells, 1)])


def _cell(number: int, cell: Any) -> Cell:
    checkpoint("reading cells")
    kind = _at(cell, "cell_type")
    if not isinstance(kind, str):
        raise NotANotebook(f'cell {number} has no "cell_type"')
    source = joined(cell.get("source", cell.get("input")))
    if kind == "heading":
        level = cell.get("level")
        kind, source = "markdown", f"{'#' * (int(level) if level in range(1, 7) else 1)} {source}"
    if kind == "markdown":
        source = re.sub(_INLINE_DATA, r"\1,… (left out)", source)
    run = cell.get("execution_count", cell.get("prompt_number"))
    outputs = [*read_outputs(cell.get("outputs")), *read_attachments(cell.get("attachments"))]
    return Cell(" ".join(kind[:40].split()), source, run if isinstance(run, int) else None, outputs)


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
