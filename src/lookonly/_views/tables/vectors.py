"""Cuts long vectors, such as embeddings, to a sample, so that a page holds more than a row or two."""

import re
from collections.abc import Sequence

from lookonly._views.omissions import Omission
from lookonly._views.tables.rows import Batch, cached
from lookonly._views.tables.table import Column, Table

_NUMBER = r"(?:[-+0-9.e]++|-?nan|-?inf|NULL)"
_LONG_VECTOR = re.compile(rf"\[((?:{_NUMBER}, ){{4}})(?:{_NUMBER}, ){{28,}}+{_NUMBER}\]")
_VECTOR_TYPE = re.compile(r"(?:FLOAT|DOUBLE|INT|INTEGER)\[[0-9]*\]")
_ROWS_JUDGED = 16


def long_vectors(table: Table, columns: Sequence[Column]) -> list[int]:
    """Return the indexes of the columns that have a long vector among their first rows."""

    def has_one(index: int) -> bool:
        lines, _ = table.run(table.lines, index, 1, _ROWS_JUDGED)
        return any(_LONG_VECTOR.search(line) for _, line in lines)

    typed = [at for at, each in enumerate(columns) if _VECTOR_TYPE.search(each.declared)]
    return cached((table.key, "long vectors"), lambda: list(filter(has_one, typed))) if typed else []


def sampled(batch: Batch) -> Batch:
    def cut(vector: re.Match[str]) -> str:
        return f"[{vector[1]}… {vector[0].count(',') + 1} in all]"

    return [(number, _LONG_VECTOR.sub(cut, line)) for number, line in batch[0]], batch[1]


def cut_vectors(part: str | None) -> Omission:
    call = f'A column as part shows them whole: part="{part}".'
    return Omission("Long vectors are cut to their first values.", call, unread="the ends of long vectors")
