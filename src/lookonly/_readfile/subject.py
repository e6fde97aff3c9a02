"""Settles what a request is about: which bytes, in which encoding, as which format."""

import re
from typing import NoReturn

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._formats.recognition import text_format
from lookonly._formats.registry import UNKNOWN, by_signature
from lookonly._fs import File
from lookonly._fs.compression import decompressed
from lookonly._fs.files import BLOCK
from lookonly._readfile.request import Request, backward_range
from lookonly._text import Text, open_text
from lookonly._text.encoding import UTF8, encoding_from, named_encoding

_SCANNED_FOR_ENCODING = 64 * MB
# Formats whose first pages can pass for text.
_NEVER_TEXT = (b"%PDF-",)


class Subject:
    """An open file and a request for it.

    Attributes:
        stored: The file as it is kept.
        file: The bytes that ranges count: those unpacked from it, or the text of a document.
        text: The same as text, or None to give bytes.
        format: How to give it; never "auto".
        warnings: For `readInfo`.
    """

    def __init__(self, stored: File, request: Request) -> None:
        self.stored = self.file = stored
        self.request = request
        self.warnings: list[str] = []
        self.text: Text | None = None
        self.format: str = request.mode
        if request.encoding:
            named_encoding(stored, request.encoding)
        if request.mode == "auto":
            self._recognise()
        elif request.mode == "document":
            self._convert()
        elif request.mode != "binary":
            self.file = decompressed(stored)
            self.text = _text_of(self.file, request) or _refuse_binary(self.file)
        if self.file.packing:
            packing = " and ".join(self.file.packing)
            self.warnings.append(f"Unpacked from {packing}: ranges and bytesRead count the unpacked bytes.")
        if request.stop == request.start and self.file.read_at(request.start, 1):
            raise backward_range(request.start, request.start - 1)

    def length(self, most: int) -> int:
        """Count the bytes in the range, or give any number over `most` if there are more than that."""
        start, stop = self.request.start, self.request.stop
        if self.file.known_size is None:
            end = start + most + 1 if stop is None else min(stop, start + most + 1)
            if end > start and self.file.read_at(end - 1, 1):
                return end - start
        return max(min(self.file.size, self.file.size if stop is None else stop) - start, 0)

    @property
    def is_whole(self) -> bool:
        start, stop = self.request.start, self.request.stop
        if start and self.file.head:
            return False
        return stop is None or not self.file.read_at(stop, 1)

    def remarks(self) -> list[str]:
        """Return the warnings, with those about the encoding. Ask after reading."""
        remarks = list(self.warnings)
        if self.request.options and self.format in ("text", "binary", "document"):
            remarks.append(f"parseOptions has no effect on {self.format}.")
        if self.text and self.text.encoding.rival:
            codec, rival = self.text.encoding.codec, self.text.encoding.rival
            remarks.append(f"The encoding was guessed to be {codec}, but {rival} fits nearly as well.")
        if self.text and self.text.strays:
            remarks.append(f"Some bytes are not {self.text.encoding.codec}, and were given as U+FFFD.")
        return remarks

    def _convert(self) -> None:
        from lookonly._readfile.documents import document_text

        self.text = document_text(self.stored, self.request.encoding, self.warnings)
        self.file = self.text.file

    def _recognise(self) -> None:
        request = self.request
        try:
            inside = self.stored if request.ranged else decompressed(self.stored)
            self.text = None if _is_surely_binary(inside, request) else _text_of(inside, request)
        except LookError as error:
            if error.kind != "bad_format":
                raise
            self.warnings.append(f"Given as bytes, since {error.message}")
        if self.text is None:
            self.format = "binary"
        else:
            self.file = self.text.file
            otherwise = "csv" if "delimiter" in request.options else "text"
            self.format = "text" if request.ranged else data_format(self.text) or otherwise


def data_format(text: Text) -> str | None:
    """Name the parsed format that the text seems to be in."""
    name = text_format(text).read_mode
    if name in ("json", "jsonl"):
        from lookonly._formats.json.kinds import json_kind

        return json_kind(text, name)
    return name


def _is_surely_binary(file: File, request: Request) -> bool:
    """A program that names one encoding for every file still wants a picture as bytes."""
    if file.head.startswith(_NEVER_TEXT):
        return True
    is_known = by_signature(file.head) is not UNKNOWN
    return bool(request.encoding) and is_known and open_text(file) is None


def _text_of(file: File, request: Request) -> Text | None:
    """Open the text under the encoding of the whole file, so that every range of it agrees."""
    text = open_text(file, request.encoding)
    if not (text and request.ranged and text.encoding == UTF8 and file.head.isascii()):
        return text
    offset = CACHE.get((file.key, "first non-ASCII"), lambda: _non_ascii(file, 0, _SCANNED_FOR_ENCODING))
    if offset is None:
        begin, stop = max(request.start - 4, _SCANNED_FOR_ENCODING), request.start + request.max_size
        offset = _non_ascii(file, begin, min(request.stop or stop, stop))
    return text if offset is None else Text(file, encoding_from(file, offset))


def _non_ascii(file: File, start: int, stop: int) -> int | None:
    """Return an offset shortly before the first byte that is not ASCII."""
    for at, block in zip(range(start, stop, BLOCK), file.blocks(start), strict=False):
        if not block.isascii():
            return max(at + len(block) - len(block.lstrip(bytes(range(128)))) - 1024, 0)
    return None


def _refuse_binary(file: File) -> NoReturn:
    control = re.search(rb"[\x00-\x06\x0e-\x19]", file.head)
    offset = control.start() if control else 0
    try:
        file.head[:offset].decode()
    except UnicodeDecodeError as error:
        offset = error.start
    raise LookError(
        "bad_encoding",
        f"{file.path} is not text in any encoding that can be detected: it has binary data at byte offset "
        f'{offset}. Use readMode "binary", or "document" for a PDF or Office file, or name the encoding.',
    )
