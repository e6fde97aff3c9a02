"""Looks with SIMD for the strings of which every match must hold one."""

import re
from collections.abc import Sequence

from lookonly._core import simd as _simd

ESCAPE = b"\x1b"
_LOWER_CASE = bytes(range(256)).lower()
_FOLDED_FIRST = 128 * 1024  # on less than this, folding ASCII beats setting up a search in any case


def without_colours(data: bytes | memoryview) -> bytes:
    """Take out the codes that colour a terminal's text."""
    return re.sub(rb"\x1b(?:\[[0-9;:]*[mK]|\(B)", b"", data)


class Literals:
    """With no strings, anything may match."""

    def __init__(self, strings: Sequence[str], any_case: bool) -> None:
        find = _simd.find_in_any_case if any_case else _simd.find
        strings = strings if find else ()
        self._find = find or _simd.find
        self.are_ascii = bool(strings) and "".join(strings).isascii()
        """Whether raw bytes can be judged, in any encoding that extends ASCII."""
        self.strings = [string.encode().lower() if any_case else string.encode() for string in strings]
        self.longest = 4 * max(map(len, self.strings), default=0)
        """The most bytes that one can take, in any case."""
        self._can_fold = any_case and self.are_ascii
        # Case-insensitive search is faster with a short literal, and slow with k (for the Kelvin sign).
        self._probes = [max(each.split(b"k"), key=len)[:8] or each for each in self.strings if self._can_fold]

    def occur_in(self, data: bytes | memoryview) -> bool:
        """Whether one is there, or may be once colour codes are taken out."""
        return self._occur_in(data) or (
            ESCAPE in data if type(data) is bytes else _simd.find(data, ESCAPE) >= 0
        )

    def _occur_in(self, data: bytes | memoryview) -> bool:
        find = self._find
        if self._can_fold and type(data) is bytes and len(data) < _FOLDED_FIRST and data.isascii():
            data, find = _simd.translate(data, _LOWER_CASE), _simd.find
        elif self._probes and not any(find(data, probe) >= 0 for probe in self._probes):
            return False
        for string in self.strings:
            if find(data, string) >= 0:
                return True
        return not self.strings

    def next_of(self, string: bytes, data: bytes, begin: int, end: int) -> int:
        """Return where one of the strings next occurs, or `end`."""
        found = self._find(memoryview(data)[begin:end], string)
        return end if found < 0 else begin + found
