"""What stands for the things that a pickle would build, and the arrays among them."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from lookonly._views.arrays.array import Array
from lookonly._views.arrays.elements import Element, element_of
from lookonly._views.arrays.packed import Packed, is_shape, packed_array, strides_of

# fmt: off
_TORCH_CODES = {
    "Float": "<f4", "Double": "<f8", "Half": "<f2", "BFloat16": "bfloat16", "Long": "<i8", "Int": "<i4",
    "Short": "<i2", "Char": "<i1", "Byte": "<u1", "Bool": "|b1", "ComplexFloat": "<c8",
    "ComplexDouble": "<c16", "uint16": "<u2", "uint32": "<u4", "uint64": "<u8",
}
# fmt: on


class Name(NamedTuple):
    """A class or function, which is never looked up."""

    dotted: str


class Blob(NamedTuple):
    """Bytes that were left in the file."""

    offset: int
    size: int


@dataclass(eq=False)
class Built:
    """A container, or what calling `kind` with `arguments` would give, with what was then put in it."""

    kind: str
    arguments: list[Any] = field(default_factory=list)
    items: list[Any] = field(default_factory=list)
    pairs: list[tuple[Any, Any]] = field(default_factory=list)
    state: Any = None
    data: Blob | None = None
    """What joblib wrote after it."""

    def is_a(self, package: str, *names: str) -> bool:
        return package in self.kind.split(".")[:-1] and self.kind.rpartition(".")[2] in names

    def attribute(self, name: str) -> Any:
        pairs = self.state.pairs if isinstance(self.state, Built) else []
        return next((value for key, value in pairs if key == name), None)


def items_of(value: Any) -> list[Any]:
    return value.items if isinstance(value, Built) else []


def shape_of(value: Any) -> tuple[int, ...] | None:
    if isinstance(value, Built) and value.kind == "torch.Size" and value.arguments:
        value = value.arguments[0]
    return tuple(value.items) if isinstance(value, Built) and is_shape(value.items) else None


def bytes_of(value: Any) -> bytes | None:
    """Before protocol 3, bytes are written as Latin-1 text."""
    if isinstance(value, Built) and value.kind == "_codecs.encode" and value.arguments:
        value = value.arguments[0]
    value = value.encode("latin-1", "replace") if isinstance(value, str) else value
    return value if isinstance(value, bytes) else None


def numpy_element(dtype: Any) -> Element | None:
    match dtype:
        case Built("numpy.dtype", [str(code), *_], state=Built(items=[_, str(order), *rest])):
            match rest:
                case [_, Built(), _, int(size), *_] if size >= 0:  # it has the names of fields
                    return Element("", "record", size)
                case [_, _, _, _, _, _, Built(items=[_, Built(items=[unit, 1, *_])])]:
                    return element_of(f"{order}{code}[{(bytes_of(unit) or b'').decode('latin-1')}]")
            return element_of(order + code)
    return None


def numpy_array(node: Built, member: str | None) -> Array | None:
    """Return the array that a node would build, unless it is one of objects."""
    if node.is_a("numpy", "_reconstruct") and len(state := items_of(node.state)) == 5:
        _, dimensions, dtype, is_fortran, data = state
    elif node.is_a("numpy", "_frombuffer") and node.arguments[3:] in (["C"], ["F"]):
        data, dtype, dimensions, order = node.arguments
        is_fortran = order == "F"
    elif node.is_a("numpy", "scalar") and len(node.arguments) == 2:
        (dtype, data), dimensions, is_fortran = node.arguments, Built("tuple"), False
    elif node.data:
        dtype, dimensions = node.attribute("dtype"), node.attribute("shape")
        data, is_fortran = node.data, node.attribute("order") == "F"
    else:
        return None
    shape, element = shape_of(dimensions), numpy_element(dtype)
    if shape is None or element is None or element.name == "object":
        return None
    strides = strides_of(shape, element.size, is_fortran is True)
    if isinstance(data, Blob):
        return packed_array(shape, Packed(element, data.offset, strides, member), data.offset + data.size)
    held = bytes_of(data) or b""
    return packed_array(shape, Packed(element, 0, strides, held), len(held))


def torch_tensor(node: Built, folder: str, sizes: dict[str, int]) -> Array | None:
    """`sizes` are those of the members that can be read, under whose `folder` the storages lie."""
    if not node.is_a("torch", "_rebuild_tensor", "_rebuild_tensor_v2", "_rebuild_tensor_v3"):
        return None
    match node.arguments:
        case [Built(arguments=[Built(items=["storage", Name(kind), str(key), *_])]), int(start), *rest]:
            shape, steps = map(shape_of, [*rest, None, None][:2])
        case _:
            return None
    if shape is None or steps is None or len(shape) != len(steps) or not 0 <= start < 2**62:
        return None
    kind = next((each.dotted for each in rest[4:5] if isinstance(each, Name)), kind)
    kind = kind.rpartition(".")[2].removesuffix("Storage")
    element, member = element_of(_TORCH_CODES.get(kind, kind)), f"{folder}data/{key}"
    if member not in sizes:
        return Array(shape, element.name, unreadable="they are read only from a little-endian ZIP checkpoint")
    packed = Packed(element, start * element.size, tuple(step * element.size for step in steps), member)
    return packed_array(shape, packed, sizes[member])
