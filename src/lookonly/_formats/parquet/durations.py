"""Parquet has no type for a duration. Arrow writes an integer, and its unit in a schema of its own.

That is a FlatBuffers message, laid out as in Arrow's Message.fbs and Schema.fbs.
"""

import base64
import struct
from collections.abc import Iterator
from typing import NamedTuple

_DURATION = 18
_UNITS = ("seconds", "milliseconds", "microseconds", "nanoseconds")
_MOST_FIELDS = 1_000_000


class Duration(NamedTuple):
    """`is_nested` if it lies somewhere inside the column of this position."""

    position: int
    unit: str
    is_nested: bool


def durations_in(encoded: bytes) -> list[Duration]:
    """Return the durations in the value of the key `ARROW:schema`; none if that is damaged."""
    try:
        data = base64.b64decode(encoded)
        data = data[8:] if data.startswith(b"\xff" * 4) else data[4:]
        schema = _Record(data, struct.unpack_from("<I", data)[0]).record(2)
        pending = [(at, field, False) for at, field in enumerate(schema.records(1))]
        found = []
        for at, field, is_nested in pending:
            if field.number(2, "B", 0) == _DURATION:
                found.append(Duration(at, _UNITS[field.record(3).number(0, "H", 1)], is_nested))
            if len(pending) < min(len(data), _MOST_FIELDS):
                pending += [(at, child, True) for child in field.records(5)]
        return found
    except (ValueError, IndexError, struct.error):
        return []


class _Record(NamedTuple):
    """A FlatBuffers table: its fields are found through a list of offsets."""

    data: bytes
    start: int

    def number(self, slot: int, form: str, default: int) -> int:
        place = self._place(slot)
        return self._read(form, place) if place else default

    def record(self, slot: int) -> "_Record":
        return _Record(self.data, self._target(self._place(slot)))

    def records(self, slot: int) -> Iterator["_Record"]:
        if place := self._place(slot):
            vector = self._target(place)
            for index in range(1, self._read("I", vector) + 1):
                yield _Record(self.data, self._target(vector + 4 * index))

    def _place(self, slot: int) -> int:
        offsets = self.start - self._read("i", self.start)
        is_listed = 4 + 2 * slot < self._read("H", offsets)
        offset = self._read("H", offsets + 4 + 2 * slot) if is_listed else 0
        return offset and self.start + offset

    def _target(self, place: int) -> int:
        return place + self._read("I", place)

    def _read(self, form: str, place: int) -> int:
        return int(struct.unpack_from("<" + form, self.data, place)[0])
