"""What a format says of its arrays, and how their values are asked for."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple, ParamSpec, TypeVar

from lookonly._core.errors import LookError
from lookonly._core.wording import counted
from lookonly._fs import File
from lookonly._views.omissions import Omission
from lookonly._views.tables.table import Column

P = ParamSpec("P")
T = TypeVar("T")

MOST_ENTRIES = 100_000
LONGEST_INLINE = 16
"""A longer list is an array of its own, not the text of an entry."""
_NUMBERS = ("FLOAT", "DOUBLE", "BIGINT", "UBIGINT", "BOOLEAN")


class Array(NamedTuple):
    """An array, without its values.

    Attributes:
        type: What its format calls one element.
        columns: The SQL type of an element, under the name "", or of each field of a record.
        source: Where the values are, as plain data for `ArrayFile.values`.
        unreadable: Why the values cannot be shown, if so.
    """

    shape: tuple[int, ...]
    type: str
    columns: Sequence[Column] = ()
    source: Any = None
    element_bytes: int = 8
    unreadable: str = ""
    omissions: Sequence[Omission] = ()

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def has_fields(self) -> bool:
        return bool(self.columns and self.columns[0].name)

    @property
    def is_numeric(self) -> bool:
        """Whether its values can be read, and each is one real number."""
        if self.unreadable or self.has_fields or self.type.startswith(("timedelta", "datetime")):
            return False
        has_gaps = isinstance(self.source, list) and None in self.source
        return not has_gaps and any(each.declared in _NUMBERS for each in self.columns)

    def __str__(self) -> str:
        if self.has_fields and len(self.shape) == 1:
            return f"{counted(self.size, 'record')} of {self.type}"
        return f"{self.type} {list(self.shape)}"


class Entry(NamedTuple):
    """An array, a group or an attribute. A name goes on from that of its holder with `/`, `.` or `@`.

    Attributes:
        text: An attribute's value, or what to say after an array's type and shape.
        is_minor: Whether an outline of the whole file leaves it out, as one of many alike.
    """

    name: str
    text: str = ""
    array: Array | None = None
    is_minor: bool = False


class Contents(NamedTuple):
    entries: Sequence[Entry]
    facts: Sequence[str] = ()
    notes: Sequence[str] = ()
    omissions: Sequence[Omission] = ()


class ArrayFile:
    """A format defines `contents`, and `values` and `ndarray` unless each source is a `Packed` or a list.

    Like a `Table`, it is made at no cost and may be pickled to the worker.
    """

    kind: str
    is_native = False
    """Whether its methods must run in the worker."""

    def __init__(self, file: File) -> None:
        self.file = file

    def contents(self) -> Contents:
        raise NotImplementedError

    def values(self, array: Array, ranges: Sequence[range]) -> list[Any]:
        """Return the elements at a range of each axis, the last varying fastest. A record is a sequence."""
        from lookonly._views.arrays.packed import read_packed

        if isinstance(array.source, list):
            return [array.source[index] for index in ranges[0]]
        return read_packed(self.file, array.source, ranges)

    def ndarray(self, array: Array, ranges: Sequence[range]) -> Any:
        """Return the `values` of an array of numbers as NumPy's array. Only where NumPy is installed."""
        import numpy

        from lookonly._views.arrays.packed import packed_ndarray

        if isinstance(array.source, list):
            return numpy.array(self.values(array, ranges))
        return packed_ndarray(self.file, array.source, ranges)

    def run(self, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        if not self.is_native:
            return method(*args, **kwargs)
        from lookonly._worker import in_worker

        return in_worker(method, *args, **kwargs)


def damaged(file: File, kind: str, cause: str) -> LookError:
    return LookError(
        "bad_format",
        f'{file.path} is truncated or corrupt {kind}: {cause}. Get a new copy; mode="bytes" shows it raw.',
    )


def packing_omissions(attributes: Sequence[str]) -> list[Omission]:
    """Name those of a variable's attributes by which, in the CF conventions, its numbers mean others."""
    found = [
        name for name in ("scale_factor", "add_offset", "_FillValue", "missing_value") if name in attributes
    ]
    what = f"Values are as stored, without regard to {', '.join(found)}."
    return [Omission(what, "outline gives the attributes.")] if found else []
