"""Rules out a small plain file from its bytes alone, which is what makes a search of a tree quick."""

from collections.abc import Callable

from lookonly._formats.recognition import may_be_converted
from lookonly._fs import Folder
from lookonly._fs.compression import COMPRESSED
from lookonly._search.literals import ESCAPE
from lookonly._search.pattern import Pattern
from lookonly._text.encoding import is_plain_utf8

_SMALL = 120 * 1024  # below the size at which malloc maps fresh pages for each buffer
_LF, _CR = b"\n\r"
_NOT_PLAIN = (*COMPRESSED, b"\xff\xfe", b"\xfe\xff")


def prefilter_for(pattern: Pattern) -> Callable[[Folder, str], bool]:
    """Return a test that is true of a listed file only if it is text with no match."""
    by_literals, may_match = pattern.literals.are_ascii, pattern.literals.occur_in

    def has_no_match(folder: Folder, name: str) -> bool:
        data = folder.peek(name, _SMALL)
        if data is None or len(data) == _SMALL or data.startswith(_NOT_PLAIN) or 0 in data:
            return False
        if may_be_converted(name, data):
            return False
        # Text with an LF and no NUL is in an encoding that extends ASCII.
        if _LF not in data:
            return not data
        if by_literals and not may_match(data):
            return True
        if pattern.is_multiline or ESCAPE in data:
            return False
        return _CR not in data and is_plain_utf8(data) and next(pattern.lines(data), None) is None

    return has_no_match
