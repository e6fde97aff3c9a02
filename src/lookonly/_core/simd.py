"""Byte searches from stringzilla or, on a Python for which it has no wheel, Python's own slower ones."""

from collections.abc import Callable
from functools import cache

Bytes = bytes | bytearray | memoryview
Search = Callable[[Bytes, bytes], int]

_STEP = 64 * 1024  # a translated copy of this much stays in the cache, and is cheap to allocate

count: Search
"""Counts one byte."""
count_and_spoil: Callable[[memoryview, bytes], int]
"""Counts one byte, and may overwrite the data to do so."""
find: Search
find_in_any_case: Search | None
translate: Callable[[bytes, bytes], bytes]

try:
    import stringzilla
except ImportError:

    def _count(data: Bytes, string: bytes) -> int:
        return bytes(data).count(string)

    def _find(data: Bytes, string: bytes) -> int:
        return bytes(data).find(string)

    count = count_and_spoil = _count
    find, find_in_any_case, translate = _find, None, bytes.translate
else:

    @cache
    def _ones_for(byte: bytes) -> bytes:
        return bytes(value == ord(byte) for value in range(256))

    def _count_by_sum(data: Bytes, byte: bytes) -> int:
        """Turn the byte into ones and all others into zeros, and add them up."""
        view, table = memoryview(data), _ones_for(byte)
        steps = range(0, len(view), _STEP)
        return sum([stringzilla.bytesum(stringzilla.translate(view[at : at + _STEP], table)) for at in steps])

    def _count_by_sum_in_place(data: memoryview, byte: bytes) -> int:
        stringzilla.translate(data, _ones_for(byte), inplace=True)
        return int(stringzilla.bytesum(data))

    # `stringzilla.count` stops at each match. Summing takes a third as long where one instruction
    # translates a vector (AVX-512 VBMI), and longer elsewhere.
    if "icelake" in stringzilla.__capabilities__:
        count, count_and_spoil = _count_by_sum, _count_by_sum_in_place
    else:
        count = count_and_spoil = stringzilla.count
    find, translate = stringzilla.find, stringzilla.translate
    find_in_any_case = stringzilla.utf8_uncased_search
