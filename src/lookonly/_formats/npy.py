"""NumPy's NPY files, and NPZ files, which are ZIPs of them."""

import ast
import re
from math import prod
from typing import Any

from lookonly._core.errors import LookError
from lookonly._formats.office.containers import zip_names
from lookonly._fs import File
from lookonly._views.arrays.array import Array, ArrayFile, Contents, Entry
from lookonly._views.arrays.elements import Element, element_of, record_of
from lookonly._views.arrays.packed import (
    HeaderReader,
    Packed,
    is_shape,
    open_member,
    packed_array,
    strides_of,
    zip_members,
)
from lookonly._views.arrays.view import ArrayView

_MAGIC = b"\x93NUMPY"
_LONGEST_HEADER = 256 * 1024
_PYTHON_2_LONG = re.compile(r"(?<=[0-9])L(?=[0-9L, ]*\), *})")


class Npy(ArrayFile):
    kind = "NPY"

    def contents(self) -> Contents:
        return Contents([Entry("array", array=_array_in(self.file, None))])


class Npz(ArrayFile):
    kind = "NPZ"

    def contents(self) -> Contents:
        return Contents([self._entry(name) for name in zip_members(self.file)])

    def _entry(self, member: str) -> Entry:
        try:
            array = _array_in(open_member(self.file, member), member)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            array = Array((), "unknown", unreadable=error.message.rstrip("."))
        return Entry(member.removesuffix(".npy"), array=array)


def _array_in(file: File, member: str | None) -> Array:
    reader = HeaderReader(file, "NPY", "<")
    magic, version = reader.take(6), reader.take(2)[0]
    length = reader.number("H" if version == 1 else "I")
    if magic != _MAGIC or version not in (1, 2, 3) or length > _LONGEST_HEADER:
        raise reader.fault("its header is not NumPy's")
    text = reader.take(length).decode("utf-8" if version == 3 else "latin-1", "replace")
    try:
        header = ast.literal_eval(_PYTHON_2_LONG.sub("", text))
        shape, element, is_fortran = header["shape"], _element(header["descr"]), header["fortran_order"]
    except (SyntaxError, ValueError, TypeError, LookupError, MemoryError, RecursionError):
        raise reader.fault("its header cannot be parsed") from None
    if not is_shape(shape):
        raise reader.fault("its header has no valid shape")
    packed = Packed(element, reader.offset, strides_of(shape, element.size, is_fortran), member)
    return packed_array(shape, packed, file.known_size)


def _element(description: Any) -> Element:
    """Read a `descr`. The fields of a nested record take dotted names."""
    if isinstance(description, str):
        return element_of(description)
    fields: list[tuple[str, int, Element, int | None]] = []
    offset = 0
    for name, inner, *shape in description:
        element, name = _element(inner), str(name[1] if isinstance(name, tuple) else name)
        if shape and not is_shape(shape[0]):
            raise ValueError
        count = prod(shape[0]) if shape else None
        if element.fields and count is None:
            fields += [(f"{name}.{each[0]}", offset + each[1], *each[2:]) for each in element.fields]
        elif name:  # one without a name is padding
            fields.append((name, offset, element._replace(sql="") if element.fields else element, count))
        offset += element.size * (1 if count is None else count)
    return record_of(fields, offset)


def view(file: File) -> ArrayView | None:
    if file.head.startswith(_MAGIC):
        return ArrayView(Npy(file))
    names = zip_names(file) if file.suffix == ".npz" else ()
    return ArrayView(Npz(file)) if names and all(name.endswith(".npy") for name in names) else None
