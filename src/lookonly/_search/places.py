"""Where a search is, written as the one number that a footer's `start` can hold.

A place is a row of indexes: of the file in the walk, of the member in each archive, of the section, and
then the line and the stretch of it. Needing no memory of the last page, it resumes from the command line too.
"""

from lookonly._core.errors import LookError

Place = tuple[int, ...]

FIRST_PLACE = 10**9
"""A smaller `start` counts hits."""

_MOST_DIGITS = 17  # of one index, which must fit a machine word also as a byte offset


def as_start(place: Place) -> int:
    """Write 1, then the indexes in base 9 with a 9 between them."""
    return int("1" + "9".join(map(_in_base_nine, place)).rstrip("9").zfill(9))


def from_start(start: int) -> Place:
    text = str(start) if start < 10**100 else ""
    indexes = text[1:].split("9")
    if not text.startswith("1") or max(map(len, indexes)) > _MOST_DIGITS:
        raise LookError("bad_argument", "start is not from a footer of this search. Leave it out to begin.")
    return tuple(int(digits or "0", 9) for digits in indexes)


def _in_base_nine(number: int) -> str:
    return _in_base_nine(number // 9) + str(number % 9) if number else ""
