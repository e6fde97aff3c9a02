"""The order in which a search takes a folder's files: pictures last, since OCR is slow."""

import time
from collections.abc import Callable, Iterator
from itertools import islice

from lookonly._core.deadline import Timeout
from lookonly._formats.recognition import needs_ocr
from lookonly._fs import Folder
from lookonly._fs.prefetch import prefetching
from lookonly._fs.walk import Entry, Omissions, Walk

_FIRST_PICTURE = 9**9  # past the index of any other file
_PICTURE_SECONDS = 5.0

Found = tuple[int, Entry]
"""An entry, after its index in the walk."""
Ahead = Callable[[Iterator[Found]], Iterator[Found]]


class PicturesLeft(Timeout):
    """One call has spent long enough on pictures."""


def files_in(
    top: Folder, glob: str | None, ignored: bool, omissions: Omissions, first: int = 0, *, ahead: Ahead
) -> Iterator[Found]:
    """Yield the entries from index `first` on. They pass through `ahead`, which may start on them early."""
    may_have_pictures = first > 0
    if first < _FIRST_PICTURE:
        walk = Walk(top, glob=glob, ignored=ignored, omissions=omissions, folders=False)
        for index, entry in ahead(enumerate(prefetching(top, walk.after(first)), first)):
            if needs_ocr(entry[1]):
                may_have_pictures = True
            else:
                yield index, entry
    if not may_have_pictures:
        return
    pictures = (each for each in Walk(top, glob=glob, ignored=ignored, folders=False) if needs_ocr(each[1]))
    end = None
    for index, entry in islice(enumerate(pictures, _FIRST_PICTURE), max(first - _FIRST_PICTURE, 0), None):
        if end is not None and time.monotonic() >= end:
            raise PicturesLeft("only pictures are left, which OCR reads slowly; the footer goes on with them")
        end = end or time.monotonic() + _PICTURE_SECONDS
        yield index, entry
