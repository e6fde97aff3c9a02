"""Deflate64, which Windows writes into large ZIPs: RFC 1951 with a 64 KB window and longer matches."""

from collections.abc import Iterator
from itertools import accumulate
from typing import BinaryIO

from lookonly._core.deadline import checkpoint

_WINDOW = 64 * 1024
_LENGTH_BITS = [max(code // 4 - 1, 0) for code in range(28)]
_LENGTHS = [*zip(accumulate((1 << n for n in _LENGTH_BITS), initial=3), _LENGTH_BITS, strict=False), (3, 16)]
_DISTANCE_BITS = [max(code // 2 - 1, 0) for code in range(32)]
_DISTANCES = list(zip(accumulate((1 << n for n in _DISTANCE_BITS), initial=1), _DISTANCE_BITS, strict=False))
_FIXED_SIZES = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8
_SIZE_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)

_Table = list[tuple[int, int]]
"""For each value of the next few bits: the symbol, and the size of its code, or 0 if it has none."""


class _Bits:
    def __init__(self, source: BinaryIO) -> None:
        self._source = source
        self._value = self.held = 0

    def take(self, count: int) -> int:
        if self.held < count:
            self._fill(count // 8 + 16)
            if self.held < count:
                raise EOFError("it ends early")
        value = self._value & ((1 << count) - 1)
        self._value >>= count
        self.held -= count
        return value

    def symbol(self, table: _Table) -> int:
        if self.held < 15:
            self._fill(16)
        symbol, size = table[self._value & (len(table) - 1)]
        if not 0 < size <= self.held:
            raise ValueError("an invalid code")
        self._value >>= size
        self.held -= size
        return symbol

    def _fill(self, count: int) -> None:
        data = self._source.read(count)
        self._value |= int.from_bytes(data, "little") << self.held
        self.held += 8 * len(data)


def inflate64(source: BinaryIO) -> Iterator[bytes]:
    bits, window = _Bits(source), bytearray()
    given = is_last = 0
    while not is_last:
        checkpoint("unpacking ZIP")
        is_last, kind = bits.take(1), bits.take(2)
        if kind == 0:
            bits.take(bits.held % 8)
            size = bits.take(32) & 0xFFFF
            window += bits.take(8 * size).to_bytes(size, "little")
        else:
            literals, distances = (_table(_FIXED_SIZES), _table([5] * 32)) if kind == 1 else _tables(bits)
            while (symbol := bits.symbol(literals)) != 256:
                if symbol < 256:
                    window.append(symbol)
                else:
                    length, extra = _LENGTHS[symbol - 257]
                    length += bits.take(extra) if extra else 0
                    distance, extra = _DISTANCES[bits.symbol(distances)]
                    distance += bits.take(extra)
                    if (at := len(window) - distance) < 0:
                        raise ValueError("a match from before the start")
                    window += (window[at : at + length] * (length // distance + 1))[:length]
                if len(window) > 3 * _WINDOW:
                    yield bytes(window[given:])
                    del window[:-_WINDOW]
                    given = _WINDOW
        yield bytes(window[given:])
        del window[:-_WINDOW]
        given = len(window)


def _tables(bits: _Bits) -> tuple[_Table, _Table]:
    literals, distances, listed = bits.take(5) + 257, bits.take(5) + 1, bits.take(4) + 4
    given = {symbol: bits.take(3) for symbol in _SIZE_ORDER[:listed]}
    table = _table([given.get(symbol, 0) for symbol in range(19)])
    sizes: list[int] = []
    while len(sizes) < literals + distances:
        symbol = bits.symbol(table)
        if symbol < 16:
            sizes.append(symbol)
        elif symbol == 16:
            sizes += [sizes[-1]] * (3 + bits.take(2))
        else:
            sizes += [0] * (3 + bits.take(3) if symbol == 17 else 11 + bits.take(7))
    return _table(sizes[:literals]), _table(sizes[literals:])


def _table(sizes: list[int]) -> _Table:
    table = [(0, 0)] * (1 << max(sizes))
    code = previous = 0
    for size, symbol in sorted((size, symbol) for symbol, size in enumerate(sizes) if size):
        code <<= size - previous
        table[int(f"{code:0{size}b}"[::-1], 2) :: 1 << size] = [(symbol, size)] * (len(table) >> size)
        code, previous = code + 1, size
    return table
