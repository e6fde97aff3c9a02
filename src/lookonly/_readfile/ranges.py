"""Byte ranges of text. A character, or a line, belongs to the range that holds its first byte."""

import codecs
import re
from collections.abc import Iterator

from lookonly._core.errors import LookError
from lookonly._fs.files import HEAD
from lookonly._text import Text
from lookonly._text.utf8 import Stretch

_LONGEST_CHARACTER = 8  # bytes, with room for an escape sequence before it
# In Shift-JIS, GB18030, Big5 and the EUC encodings, no byte below "0" continues a character.
_LAST_WHOLE_BYTE = re.compile(rb"(?s:.*)[\x00-\x2f]")


def text_between(text: Text, start: int, stop: int | None) -> Iterator[str]:
    """Yield the characters that begin from byte `start` up to byte `stop`."""
    file, codec = text.file, text.encoding.codec
    start = max(start, text.encoding.mark)
    if (stop is not None and stop <= start) or not file.read_at(start, 1):
        return
    decoder = codecs.getincrementaldecoder(codec)("replace")
    for block in Stretch(file, _character_before(text, start), start).blocks():
        decoder.decode(block)
    skip, at = _unfinished(decoder, text), start
    for block in Stretch(file, start, stop).blocks(size=HEAD):
        before = decoder.getstate()
        chunk = decoder.decode(block)
        if "\ufffd" in chunk[skip:]:
            _note_strays(text, before, block, at, range(start, at + len(block)))
        yield chunk[skip:]
        skip, at = max(skip - len(chunk), 0), at + len(block)
    before, unfinished = decoder.getstate(), _unfinished(decoder, text)
    after = file.read_at(at, _LONGEST_CHARACTER)
    chunk = decoder.decode(after, len(after) < _LONGEST_CHARACTER)[skip : unfinished if after else None]
    if "\ufffd" in chunk:
        _note_strays(text, before, after, at, range(start, at))
    yield chunk


def line_start(text: Text, offset: int) -> int:
    """Return where the first line that begins at or after `offset` does, or the end of the file."""
    mark, codec = text.encoding.mark, text.encoding.codec
    if offset <= mark:
        return mark
    if not text.seekable:
        raise LookError("bad_argument", f"rows in {codec} cannot be read by range. Use maxRows, or text.")
    newline = text.newline.encode(codec)
    unit = len(newline)
    at = offset - unit + -(offset - mark) % unit
    for block in text.file.blocks(at, HEAD):
        found = block.find(newline)
        while found >= 0 and found % unit:
            found = block.find(newline, found + 1)
        if found >= 0:
            return at + found + unit
        at += len(block)
    return min(at, text.file.size)


def _character_before(text: Text, offset: int) -> int:
    """Return an offset from which a decoder is in step by the time it reaches `offset`."""
    mark, codec = text.encoding.mark, text.encoding.codec
    if not text.seekable:
        return mark
    if codec.startswith("utf-") or not _is_multibyte(codec):
        return max(offset - (offset - mark) % 4 - 4, mark)
    while offset > mark:
        begin = max(offset - HEAD, mark)
        if match := _LAST_WHOLE_BYTE.match(text.file.read_at(begin, offset - begin)):
            return begin + match.end()
        offset = begin
    return mark


def _is_multibyte(codec: str) -> bool:
    return hasattr(codecs.getincrementaldecoder(codec), "codec")


def _unfinished(decoder: codecs.IncrementalDecoder, text: Text) -> int:
    """Count the characters that the decoder has begun and not given: 0 or 1."""
    pending = decoder.getstate()[0]
    if not text.seekable and (text.encoding.codec == "utf-7" or pending.startswith((b"\x1b", b"~"))):
        return 0
    return int(bool(pending))


def _note_strays(text: Text, state: tuple[bytes, int], block: bytes, at: int, ours: range) -> None:
    """Count, or under a named encoding refuse, bytes in `ours` that do not decode. U+FFFD itself may."""
    data, at = state[0] + block, at - len(state[0])
    while data and at < ours.stop:
        decoder = codecs.getincrementaldecoder(text.encoding.codec)()
        decoder.setstate((b"", state[1]))
        try:
            decoder.decode(data, not text.file.read_at(at + len(data), 1))
            return
        except UnicodeDecodeError as error:
            if at + error.start in ours:
                if text.encoding.basis == "given":
                    raise text.undecodable(at + error.start) from None
                text.strays += 1
                return
            data, at = data[error.end :], at + error.end
