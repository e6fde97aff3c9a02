"""Text with a limit, at a cost that follows the limit and not the object."""

from __future__ import annotations

from collections.abc import Iterable

_MOST_INT_BITS = 14_000  # just under the 4,300 digits past which repr raises


def joined(pieces: Iterable[str], most: int) -> str:
    """Join pieces until there are more than `most` characters; then cut there and add "…"."""
    taken = []
    size = 0
    for piece in pieces:
        taken.append(piece)
        size += len(piece)
        if size > most:
            return "".join(taken)[:most] + "…"
    return "".join(taken)


def int_text(number: int) -> str:
    """Write an int, or only its size when the digits would take long or `repr` would refuse."""
    bits = int.bit_length(number)
    if bits <= _MOST_INT_BITS:
        try:
            return int.__repr__(number)
        except ValueError:  # the process has lowered its limit on digits
            pass
    sign = "negative " if int.__lt__(number, 0) else ""
    return f"<{sign}int of about {int(bits * 0.30103) + 1:,} digits>"
