"""Cuts a picture that is too tall to be legible in one piece, such as the screenshot of a whole web page."""

from typing import NamedTuple

from lookonly._formats.image.encoding import LONGEST_SIDE

_TALL = 2.5  # times its width; a phone's screen is not


class Strip(NamedTuple):
    """Rows of pixels. Neighbours overlap, so that a line of text is whole in one of them.

    Attributes:
        top: The first row shown.
        bottom: The row after the last.
        own: The shares of its height between which the text is its own, and not a neighbour's.
    """

    top: int
    bottom: int
    own: tuple[float, float]


def strips_of(width: int, height: int) -> list[Strip]:
    """Return none for a picture that is shown whole."""
    if height <= max(_TALL * width, 1.25 * LONGEST_SIDE):
        return []
    most = max(width, LONGEST_SIDE)
    overlap = most // 16
    strips = []
    for top in range(0, height - overlap, most - overlap):
        bottom = min(top + most, height)
        margin = overlap / 2 / (bottom - top)
        strips.append(Strip(top, bottom, (margin if top else 0, 1 - margin if bottom < height else 1)))
    return strips
