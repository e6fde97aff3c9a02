"""The streams of the binary Word and PowerPoint files of 1997 to 2003. Runs in the worker."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager

import olefile

from lookonly._core.errors import LookError
from lookonly._fs import File


@contextmanager
def reading(file: File, kind: str) -> Iterator[None]:
    """Report an offset that leads nowhere as damage to the file."""
    try:
        yield
    except (struct.error, IndexError) as error:
        raise unreadable(file, kind, "one of its records points outside it") from error


def unreadable(file: File, kind: str, reason: str) -> LookError:
    return LookError(
        "bad_format",
        f"{file.path} is a truncated or corrupt {kind} file, or older than Office 97 ({reason}). "
        'mode="bytes" shows what is there.',
    )


def streams_of(file: File, kind: str, *names: str) -> list[bytes]:
    """Return the streams of these names, empty where there is none."""
    data = io.BytesIO(file.read_all())
    try:
        with olefile.OleFileIO(data) as container:
            return [container.openstream(name).read() if container.exists(name) else b"" for name in names]
    except (OSError, ValueError, IndexError, OverflowError, struct.error) as error:
        raise unreadable(file, kind, str(error)) from None


def number(data: bytes, offset: int = 0, size: int = 2, signed: bool = False) -> int:
    """Read a little-endian integer. Past the end there are zeros."""
    return int.from_bytes(data[offset : offset + size], "little", signed=signed)


def wide_text(data: bytes) -> str:
    """Decode UTF-16 to one character a unit, as these formats count them. `whole` joins the pairs."""
    text = data.decode("utf-16-le", "replace")
    return (
        text
        if len(text) == len(data) // 2
        else "".join(map(chr, struct.unpack_from(f"<{len(data) // 2}H", data)))
    )


def whole(text: str) -> str:
    return (
        text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    )
