"""Any text as UTF-8 bytes at any offset, for the parsers that report positions in bytes."""

import codecs

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.limits import MB, WHOLE_FILE_BYTES
from lookonly._fs import File
from lookonly._fs.files import BLOCK
from lookonly._text import Text
from lookonly._text.line_index import count_byte

_CONTINUATIONS = bytes(range(0x80, 0xC0))


class Stretch(File):
    """Bytes `start` up to `end` of another file, after `prefix`. With no `end`, the rest of it.

    Attributes:
        reached: How many of those bytes have been read, the prefix aside.
    """

    def __init__(self, whole: File, start: int, end: int | None, prefix: bytes = b"") -> None:
        end = whole.known_size if end is None else end
        size = None if end is None else len(prefix) + max(end - start, 0)
        super().__init__(whole.path, whole.name, (whole.key, start, end, prefix), whole.mtime, size)
        self._whole = whole
        self._start = start
        self._prefix = prefix
        self.reached = 0

    @property
    def size(self) -> int:
        if self.known_size is None:
            self.known_size = len(self._prefix) + max(self._whole.size - self._start, 0)
        return self.known_size

    def read_at(self, offset: int, count: int) -> bytes:
        if self.known_size is not None:
            count = max(min(count, self.known_size - offset), 0)
        lead = self._prefix[offset : offset + count]
        offset = max(offset - len(self._prefix), 0)
        data = self._whole.read_at(self._start + offset, count - len(lead))
        self.reached = max(self.reached, offset + len(data) if data else 0)
        return lead + data if lead else data


class Transcoded(File):
    """Text encoded as it is read. It keeps only the latest bytes, and going further back starts over."""

    def __init__(self, text: Text) -> None:
        file = text.file
        super().__init__(file.path, file.name, (file.key, "as UTF-8", text.encoding), file.mtime, None)
        self._text = text
        self._kept_behind = MB
        self._rewind()

    @property
    def size(self) -> int:
        if self.known_size is None:
            self.known_size = sum(map(len, self.blocks()))
        return self.known_size

    def read_at(self, offset: int, count: int) -> bytes:
        if offset < self._start:
            # Or an array of very large items would start over for each.
            self._kept_behind = min(2 * self._kept_behind, WHOLE_FILE_BYTES)
            self._rewind()
        while self._start + len(self._held) < offset + count and (chunk := next(self._chunks, "")):
            self._held += chunk.encode("utf-8", "replace")
            spare = min(offset - self._start, len(self._held)) - self._kept_behind
            if spare > MB:
                del self._held[:spare]
                self._start += spare
        return bytes(self._held[offset - self._start : offset - self._start + count])

    def _rewind(self) -> None:
        self._chunks = self._text.chunks()
        self._held = bytearray()
        self._start = 0


def as_utf8(text: Text) -> File:
    """Return the text as valid UTF-8 with no mark: the file's own bytes if they are that."""
    file = text.file
    if text.encoding.codec == "utf-8" and CACHE.get((file.key, "all UTF-8"), lambda: _is_utf8(file)):
        return Stretch(file, text.encoding.mark, None)
    return Transcoded(text)


def position_of(file: File, offset: int, newline: str) -> tuple[int, int]:
    """Return the line and column, both from 1, of an offset in UTF-8."""
    end, line, line_start = newline.encode(), 1, 0
    for at in range(0, offset, BLOCK):
        checkpoint("counting lines", at, offset)
        block = file.read_at(at, min(BLOCK, offset - at))
        if (last := block.rfind(end)) >= 0:
            line, line_start = line + count_byte(block, end), at + last + 1
    blocks = Stretch(file, line_start, offset).blocks()
    return line, 1 + sum(len(b if b.isascii() else b.translate(None, _CONTINUATIONS)) for b in blocks)


def _is_utf8(file: File) -> bool:
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        for block in file.blocks():
            decoder.decode(block)
        decoder.decode(b"", True)
    except UnicodeDecodeError:
        return False
    return True
