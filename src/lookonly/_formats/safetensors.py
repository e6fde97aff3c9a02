"""safetensors: a header in JSON, then the tensors' bytes."""

from math import prod

import msgspec

from lookonly._core.wording import counted, shortened
from lookonly._fs import File
from lookonly._views.arrays.array import ArrayFile, Contents, Entry
from lookonly._views.arrays.elements import element_of, value_text
from lookonly._views.arrays.packed import HeaderReader, Packed, is_shape, packed_array, strides_of
from lookonly._views.arrays.view import ArrayView

_CODES = {
    "BOOL": "|b1",
    "BF16": "bfloat16",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    "C64": "<c8",
    **{f"{kind}{8 * size}": f"<{kind.lower()}{size}" for kind in "IUF" for size in (1, 2, 4, 8)},
}


class _Tensor(msgspec.Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


class Safetensors(ArrayFile):
    kind = "safetensors"

    def contents(self) -> Contents:
        reader = HeaderReader(self.file, self.kind, "<")
        try:
            header = msgspec.json.decode(reader.take(reader.number("Q")), type=dict[str, msgspec.Raw])
            metadata = msgspec.json.decode(header.pop("__metadata__", b"{}"), type=dict[str, object] | None)
            tensors = {name: msgspec.json.decode(raw, type=_Tensor) for name, raw in header.items()}
        except (msgspec.DecodeError, ValueError) as error:
            raise reader.fault(f"its header cannot be parsed ({shortened(str(error), 100)})") from None
        entries = [Entry(f"@{key}", value_text(value)) for key, value in (metadata or {}).items()]
        for name, tensor in tensors.items():
            element, (start, end) = element_of(_CODES.get(tensor.dtype, tensor.dtype)), tensor.data_offsets
            is_valid = is_shape(tensor.shape) and start >= 0
            if not is_valid or (element.sql and end - start != prod(tensor.shape) * element.size):
                raise reader.fault(f"the shape of {shortened(name, 100)} does not fit its bytes")
            packed = Packed(element, reader.offset + start, strides_of(tensor.shape, element.size))
            entries.append(Entry(name, array=packed_array(tensor.shape, packed, self.file.known_size)))
        total = sum(prod(tensor.shape) for tensor in tensors.values())
        return Contents(entries, [counted(len(tensors), "tensor"), counted(total, "value")])


def view(file: File) -> ArrayView | None:
    is_claimed = file.suffix == ".safetensors" or b'"data_offsets"' in file.head
    # Without a NUL it is text, such as the pointer that Git LFS leaves in a model's place.
    return ArrayView(Safetensors(file)) if is_claimed and b"\0" in file.head[:8] else None
