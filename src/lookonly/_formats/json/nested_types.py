"""Mends the types that DuckDB detects in nested JSON, where they alter a value. Runs in the worker."""

from collections.abc import Callable, Iterable
from typing import Any

import duckdb

from lookonly._views.tables.quoting import identifier

LONG_INTEGER = r"(^|[^0-9.])[0-9]{16,}($|[^0-9.eE])"
"""Finds an integer that a double may not hold, in values that were printed as text."""

_SHAPES = bytes(48 if 48 <= byte <= 57 else 32 if byte in b":[,- \t\r\n" else 120 for byte in range(256))
_LONG_SHAPE = b" " + b"0" * 16


def may_hold_long_integer(blocks: Iterable[bytes]) -> bool:
    """A quick look, which spares most files a reading of their values."""
    seam = b" "
    for block in blocks:
        shapes = seam + block.translate(_SHAPES)
        if _LONG_SHAPE in shapes:
            return True
        seam = shapes[-len(_LONG_SHAPE) :]
    return False


def double_places(kind: str, column: str) -> list[str]:
    """Return the places that `retyped` asks about."""
    places = []

    def record(place: str) -> bool:
        places.append(place)
        return False

    retyped(kind, column, record)
    return places


def retyped(kind: str, column: str, is_text: Callable[[str], bool]) -> str:
    """Return a nested type with text for its times and UUIDs, and for the doubles that `is_text` picks.

    `is_text` is given SQL for a value that holds all the numbers at one place in the column, and no others.
    """

    def spell(each: Any, value: str, gather: Callable[[str], str], depth: int) -> str:
        if each.id == "struct":
            fields = (
                f"{identifier(name)} {spell(field, f'struct_extract_at({value}, {at})', gather, depth)}"
                for at, (name, field) in enumerate(each.children, 1)
            )
            return f"STRUCT({', '.join(fields)})"
        if each.id in ("list", "map"):
            items, item = value if each.id == "list" else f"map_values({value})", f"_item{depth}"
            inner = spell(
                each.children[-1][1],
                item,
                lambda leaf: gather(f"list_transform({items}, lambda {item}: {leaf})"),
                depth + 1,
            )
            return f"{inner}[]" if each.id == "list" else f"MAP(VARCHAR, {inner})"
        is_altered = each.id in ("time", "uuid") or (each.id == "double" and is_text(gather(value)))
        return "VARCHAR" if is_altered else str(each)

    return spell(duckdb.sqltype(kind), column, str, 0)
