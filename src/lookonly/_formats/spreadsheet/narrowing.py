"""Closes up the empty columns of an XLSX sheet before calamine sees it. Runs in the worker.

calamine holds every cell of the rectangle in use, so one stray value in the last column costs gigabytes.
"""

import io
import re
import zipfile
from collections.abc import Sequence

from lookonly._formats.office.containers import zip_member, zip_names
from lookonly._formats.spreadsheet.places import column_index, column_name
from lookonly._fs import File

_FAR_CELL = re.compile(rb'c r="[A-Z]{3}[0-9]+"[^<>/]*>')
_CELL = re.compile(rb'(<(?:\w+:)?c r=")([A-Z]{1,3})(?=[0-9])')
_ANY_CELL = re.compile(rb"<(?:\w+:)?c[\s>/]")


def narrowed(
    file: File, members: Sequence[str], index: int, xml: bytes
) -> tuple[io.BytesIO, list[int]] | None:
    """Return a workbook in which this sheet's columns are adjacent, and where each of them belongs.

    None if that is not needed, or if some cells do not name their column.
    """
    if not _FAR_CELL.search(xml):
        return None
    used = sorted({found[2] for found in _CELL.finditer(xml)}, key=lambda name: (len(name), name))
    columns = [column_index(name.decode()) for name in used]
    if not columns or 2 * len(columns) > columns[-1]:
        return None
    names = {name: column_name(at).encode() for at, name in enumerate(used)}
    moved, count = _CELL.subn(lambda found: found[1] + names[found[2]], xml)
    if count != sum(1 for _ in _ANY_CELL.finditer(xml)):
        return None
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr(members[index], moved)
        for name in zip_names(file).difference(members):
            if name.endswith((".xml", ".rels")):
                archive.writestr(name, zip_member(file, name) or b"")
    workbook.seek(0)
    return workbook, columns
