"""The dicts that `readFile` returns."""

import time
from datetime import UTC, datetime
from typing import Any

from lookonly._core.errors import LookError
from lookonly._fs import File, Sandbox
from lookonly._fs.sandbox import PathTooLong
from lookonly._readfile.contents import contents_of
from lookonly._readfile.media import media_type
from lookonly._readfile.request import Request
from lookonly._readfile.subject import Subject

_ERROR_TYPES = {
    "not_found": "File Not Found",
    "denied": "Permission Denied",
    "bad_argument": "Invalid Parameter",
    "bad_encoding": "Encoding Error",
    "bad_format": "Format Error",
    "too_large": "File Too Large",
    "timeout": "File Too Large",
    "unavailable": "File Not Found",
    "internal": "Format Error",
}


def success(sandbox: Sandbox, request: Request) -> dict[str, Any]:
    """Read the file, or raise `LookError`."""
    began = time.perf_counter()
    with opened(sandbox, request) as file:
        if request.mode == "document" and not request.ranged and file.size > request.max_size:
            most = f"{request.max_size:,}"
            raise LookError(
                "too_large", f"{file.path} has {file.size:,} bytes, over maxSize, {most}. Raise it."
            )
        subject = Subject(file, request)
        contents = contents_of(subject)
        is_converted = subject.format == "document" and not subject.file.packing and subject.file is not file
        metadata = {
            "size": file.size,
            "encoding": subject.text.encoding.codec if subject.text and not is_converted else None,
            "mimeType": media_type(file, subject.text is not None),
            "lastModified": _moment(file.mtime),
        }
    info = {
        "bytesRead": file.size if is_converted else contents.bytes_read,
        "readTime": round((time.perf_counter() - began) * 1000, 3),
        "format": subject.format,
        "isPartial": contents.is_partial,
    }
    if warnings := subject.remarks():
        info["warnings"] = warnings
    return {"success": True, "content": contents.value, "metadata": metadata, "readInfo": info}


def failure(error: LookError) -> dict[str, Any]:
    name = _ERROR_TYPES[error.kind]
    return {"success": False, "errorType": name, "error": f"{name}: {error.message}"}


def opened(sandbox: Sandbox, request: Request) -> File:
    try:
        return sandbox.open_file(request.path)
    except PathTooLong as error:  # which is no large file
        raise LookError("bad_argument", error.message) from None


def _moment(mtime: float) -> str:
    last = 253_402_300_799  # of the year 9999
    return datetime.fromtimestamp(min(max(mtime, 0), last), UTC).isoformat(timespec="seconds")
