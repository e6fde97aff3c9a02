"""The two public functions."""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from lookonly._core.deadline import Deadline, Timeout
from lookonly._core.errors import LookError
from lookonly._core.limits import DEFAULT_TIMEOUT
from lookonly._fs import Sandbox
from lookonly._fs.files import FileChanged
from lookonly._readfile.request import ROOT_ALIAS, Request, request_of
from lookonly._readfile.results import failure, opened, success
from lookonly._readfile.streams import stream_of
from lookonly._readfile.subject import Subject

Root = str | os.PathLike[str] | None

_ATTEMPTS = 3  # at a file that keeps changing


def readFile(params: Mapping[str, Any], *, root: Root = None) -> dict[str, Any]:
    """Read a file beneath the root as text, bytes or parsed data. Never raises.

    Args:
        params: `filePath`, and optionally `readMode`, `encoding`, `startByte` and `endByte` (from 0,
            both inclusive), `maxSize` and `parseOptions`.
        root: By default `$LOOKONLY_ROOT`, else /sandbox if it exists, else the current folder.

    Returns:
        `success`, with `content`, `metadata` and `readInfo`, or with `errorType` and `error`.
    """
    try:
        request = request_of(params)
        with closing(_sandbox(root)) as sandbox:
            for _ in range(_ATTEMPTS - 1):
                try:
                    return _attempt(sandbox, request)
                except FileChanged:
                    continue
            return _attempt(sandbox, request)
    except LookError as error:
        return failure(error)
    except MemoryError:
        return failure(LookError("too_large", "there is not enough memory for this. Use streamFile."))
    except Exception as error:
        from lookonly._core.blame import blame

        return failure(blame(error, "readFile", "the file"))


def streamFile(params: Mapping[str, Any], *, root: Root = None) -> Iterator[Any]:
    """Yield a file of any size piece by piece: lines, chunks, rows, records, items or child elements.

    Takes what `readFile` takes, with no `maxSize`. What `readFile` gives as warnings is logged at the end.

    Raises:
        LookError: At the point where reading cannot go on.
    """
    request = request_of(params)
    with closing(_sandbox(root)) as sandbox, opened(sandbox, request) as file:
        with _deadline(request):
            subject = Subject(file, request)
        yield from stream_of(subject)
    for warning in subject.remarks():
        import logging

        logging.getLogger("lookonly.streamFile").warning("%s: %s", file.path, warning)


def _attempt(sandbox: Sandbox, request: Request) -> dict[str, Any]:
    with _deadline(request):
        return success(sandbox, request)


@contextmanager
def _deadline(request: Request) -> Iterator[None]:
    """Only a converter can hang. Parsing takes as long as the size that the caller has allowed."""
    try:
        with Deadline(DEFAULT_TIMEOUT if request.mode == "document" else float("inf")):
            yield
    except Timeout as timeout:
        raise timeout.error from None


def _sandbox(root: Root) -> Sandbox:
    if root is None:
        root = os.environ.get("LOOKONLY_ROOT") or (ROOT_ALIAS if os.path.isdir(ROOT_ALIAS) else os.curdir)
    try:
        return Sandbox([os.fsdecode(root)])
    except (TypeError, ValueError):
        raise LookError("bad_argument", "root must be the path of a folder.") from None
