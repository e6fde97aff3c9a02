"""Decides whether bytes are text, and in which encoding.

The order is from proof to guess: a byte-order mark, the NULs of UTF-16 and UTF-32, strict UTF-8, and
only then the legacy encodings.
"""

import codecs
import re
from itertools import islice

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._fs import File
from lookonly._fs.files import BLOCK, HEAD
from lookonly._text.codec import Encoding

_SCANNED_WHOLE = 4 * MB
_FEW_STRAYS = 50
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NOT_CONTROL = bytes(set(range(256)) - set(range(32)) | set(b"\t\n\r\f\b\a\v\x1b\x1a\x1c\x1d\x1e\x1f"))


UTF8 = Encoding("utf-8", "valid")


def named_encoding(file: File, name: str) -> Encoding:
    """Check a caller's codec name, and settle the byte order that "utf-16" leaves open."""
    try:
        codec = codecs.lookup(name.strip()).name
        "\n".encode(codec)
        if codec in ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "charmap"):
            raise LookupError
    except (LookupError, ValueError):
        raise LookError(
            "bad_argument",
            f"{name!r} is not a text encoding. Use a Python codec name such as utf-8, utf-16, cp1252 or "
            "shift_jis, or leave encoding out to have it detected.",
        ) from None
    codec = codec.removesuffix("-sig")
    for mark, marked in _MARKS:
        if marked.startswith(codec) and file.head.startswith(mark):
            return Encoding(marked, "given", len(mark))
    if codec in ("utf-16", "utf-32"):
        codec = codec + "-be" if _wide_codec(file.head) == codec + "-be" else codec + "-le"
    return Encoding(codec, "given")


def detect_encoding(file: File) -> Encoding | None:
    """Return the file's encoding, or None if it is binary."""
    if is_plain_utf8(file.head) and len(file.head) < HEAD:
        return UTF8
    return CACHE.get((file.key, "encoding"), lambda: _detect(file))


def is_plain_utf8(data: bytes) -> bool:
    """Whether these bytes, as a whole file, are UTF-8 text beyond doubt, with no mark."""
    if b"\0" in data or (b"\x1b" in data and b"\x1b$" in data) or (b"~" in data and b"~{" in data):
        return False
    if data.isascii():
        return True
    try:
        return not data.decode().startswith("\ufeff")
    except UnicodeDecodeError:
        return False


def encoding_from(file: File, offset: int) -> Encoding:
    """Judge a file that is ASCII up to `offset` by what it holds from there."""
    sample = file.read_at(offset, BLOCK)
    if is_mostly_utf8(sample) or _has_only_strays(file, offset, sample):
        return UTF8
    from lookonly._text.legacy import legacy_encoding

    return legacy_encoding(sample.replace(b"\0", b" "), file.head, late=offset > 0)


def _has_only_strays(file: File, offset: int, sample: bytes) -> bool:
    """Whether the few odd bytes of a sample are outweighed by the UTF-8 that comes after it."""
    if len(sample) < BLOCK or len(sample) - len(sample.decode("ascii", "ignore")) > _FEW_STRAYS:
        return False
    blocks = islice(file.blocks(offset), _SCANNED_WHOLE // BLOCK)
    return is_mostly_utf8(b"".join(block for block in blocks if not block.isascii()))


def _detect(file: File) -> Encoding | None:
    head = file.head
    for mark, codec in _MARKS:
        if head.startswith(mark) and (codec == "utf-8" or _is_wide_text(head, codec)):
            return Encoding(codec, "mark", len(mark))
    if b"\0" in head and (codec := _wide_codec(head) or ""):
        return Encoding(codec, "guessed")
    if _is_binary(head):
        return None
    if not head.isascii():
        return encoding_from(file, 0)
    if b"\x1b$" in head or (b"~{" in head and b"~}" in head):
        from lookonly._text.legacy import seven_bit_encoding

        return seven_bit_encoding(head) or UTF8
    # A larger file is taken for UTF-8 until a page proves otherwise, so that its head stays cheap.
    if file.known_size is not None and file.known_size <= _SCANNED_WHOLE:
        for index, block in enumerate(file.blocks(size=HEAD)):
            if not block.isascii():
                return encoding_from(file, index * HEAD)
    return UTF8


def _is_binary(head: bytes) -> bool:
    controls = head.translate(None, _NOT_CONTROL)
    if not controls:
        return False
    nuls = controls.count(0)
    if nuls == 0:
        return len(controls) * 30 > len(head) and len(head) > 8 and not is_mostly_utf8(head)
    # A crash or a rotation leaves NULs in a log, alone or in runs. Such a file has lines and little noise.
    text = len(head) - nuls
    if (len(controls) - nuls) * 500 > text or text < 16:
        return True
    lone = re.sub(rb"\0{8,}", b"", head).count(0)
    lines = head.count(b"\n")
    return (lone > 0 and not lines) or lone * 20 > text or not (lines * 1000 > text or is_mostly_utf8(head))


def is_mostly_utf8(sample: bytes) -> bool:
    """Whether this is UTF-8, allowing for a few stray bytes and a character cut at the end."""
    try:
        text, used = codecs.utf_8_decode(sample, "strict", False)
        # At the end of a short file, a lone high byte after nothing but ASCII is a legacy letter.
        return used == len(sample) or len(sample) >= HEAD or not text.isascii()
    except UnicodeDecodeError:
        pass
    lines = [line for line in sample.decode("utf-8", "replace").split("\n") if not line.isascii()]
    text = "".join(lines)
    stray = text.count("\ufffd")
    valid = len(text) - len(text.encode("ascii", "ignore")) - stray
    # Legacy text forms valid sequences by chance, but seldom a whole line of them.
    clean = sum("\ufffd" not in line for line in lines)
    return valid > 2 * stray or (clean * 3 >= len(lines) and valid * 8 >= stray)


def _wide_codec(head: bytes) -> str | None:
    """Recognise UTF-16 or UTF-32 without a mark, by the reading that gives the most ASCII."""
    best, most = None, 0.03
    for _, codec in _MARKS[1:]:
        if _is_wide_text(head[:256], codec) and _is_wide_text(head, codec):
            text = head[:4096].decode(codec, "ignore")
            share = len(text.encode("ascii", "ignore")) / max(len(text), 1)
            if share > most and len(text) > 1 and (share > 0.5 or " " in text or "\n" in text):
                best, most = codec, share
    return best


def _is_wide_text(head: bytes, codec: str) -> bool:
    text = head[:4096].decode(codec, "replace")[1:-1]
    odd = sum(
        not (character.isprintable() or character.isspace() or character == "\x1b") for character in text
    )
    return (odd + text.count("\ufffd")) * 25 <= len(text) + 24
