"""The compression methods, each as a generator of unpacked pieces of bounded size.

Python's file classes for these take a damaged or padded second stream for the end of the data.
"""

import re
import sys
import zlib
from collections.abc import Callable, Generator
from typing import Any, BinaryIO, NamedTuple

from lookonly._fs.files import BLOCK, HEAD

Pieces = Generator[bytes, None, Any]
"""Raises EOFError if the data is truncated, and any other exception if it is corrupt."""

_CONTROL = re.compile(rb"[\x01-\x06\x0e-\x19\x1c-\x1f]")


class TrailingBytes(EOFError):
    """What follows a whole stream is neither another nor anything that can safely be ignored."""


class Inflater:
    """Gives zlib's decompressor the interface of the others."""

    def __init__(self, window_bits: int) -> None:
        self._zlib = zlib.decompressobj(window_bits)

    def decompress(self, data: bytes, most: int) -> bytes:
        piece = self._zlib.decompress(data or self._zlib.unconsumed_tail, most)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = len(piece) < most
        return piece


def _bzip2() -> Any:
    import bz2

    return bz2.BZ2Decompressor()


def _xz() -> Any:
    import lzma

    return lzma.LZMADecompressor(lzma.FORMAT_XZ)


def zstd_module() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


def _zstd() -> Any:
    zstd = zstd_module()
    # The default refuses what `zstd --long` writes. A window's memory is used only as it fills.
    window = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={window: window.bounds()[1]})


class Method(NamedTuple):
    """A kind of compressed file, and what its own program accepts around the streams.

    Attributes:
        padding: Zero bytes may follow a stream in multiples of this; 0 allows none.
        allows_text: Whether text may follow the last stream.
    """

    signatures: tuple[bytes, ...]
    decompressor: Callable[[], Any]
    padding: int
    allows_text: bool

    def unpack(self, source: BinaryIO) -> Generator[bytes, None, bool]:
        """Yield the data of every stream, and return whether text came after them."""
        data = b""
        while True:
            data = yield from one_stream(self.decompressor(), source, data)
            zeros = 0
            while True:
                more = source.read(HEAD) if len(data) < 8 else None
                padded = data + (more or b"")
                data = padded.lstrip(b"\0")
                zeros += len(padded) - len(data)
                if len(data) >= 8 or more == b"":
                    break
            if zeros and (not self.padding or zeros % self.padding):
                raise TrailingBytes
            if not data:
                return False
            if not any(signature.startswith(data[: len(signature)]) for signature in self.signatures):
                break
        # Anything but text may be a stream whose signature is damaged.
        while data:
            if not self.allows_text or _CONTROL.search(data):
                raise TrailingBytes
            data = source.read(HEAD)
        return True


_SKIPPABLE_FRAMES = tuple(bytes([first]) + b"\x2a\x4d\x18" for first in range(0x50, 0x60))
METHODS = {
    "gzip": Method((b"\x1f\x8b\x08",), lambda: Inflater(16 + zlib.MAX_WBITS), 1, True),
    "bzip2": Method((b"BZh",), _bzip2, 1, True),
    "xz": Method((b"\xfd7zXZ\x00",), _xz, 4, False),
    "zstd": Method((b"\x28\xb5\x2f\xfd", *_SKIPPABLE_FRAMES), _zstd, 0, False),
}


def one_stream(decompressor: Any, source: BinaryIO, data: bytes = b"") -> Generator[bytes, None, bytes]:
    """Unpack the stream that begins with `data` and goes on in `source`; return what was read past it."""
    while True:
        yield decompressor.decompress(data, BLOCK)
        if decompressor.eof:
            return bytes(decompressor.unused_data)
        data = b""
        if decompressor.needs_input and not (data := source.read(HEAD)):
            raise EOFError("it ends early")
