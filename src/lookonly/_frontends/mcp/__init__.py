"""The MCP server, on the official SDK. Only `lookonly serve` imports this package."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from lookonly._toolkit import Toolkit

_GRACE_SECONDS = 1.5  # clients wait about two before they resort to signals

# Pydantic's plugins would see each reply, and finding them reads every installed package's metadata.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


def claim_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Move the protocol to private descriptors, so that a stray print, native or not, lands on stderr."""
    sys.stdout.flush()
    wire = os.fdopen(os.dup(0), "rb", closefd=False), os.fdopen(os.dup(1), "wb", closefd=False)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return wire


def serve_stdio(kit: Toolkit, wire: tuple[BinaryIO, BinaryIO], *, fit_host: bool) -> None:
    with _lasting_objects():
        from lookonly._frontends.mcp import stdio

    with _then_exit():
        stdio.serve(kit, *wire, fit_host)


def serve_http(kit: Toolkit, host: str, port: int, token: str, *, fit_host: bool) -> None:
    with _lasting_objects():
        from lookonly._frontends.mcp import http

    with _then_exit():
        http.serve(kit, host, port, token, fit_host)


@contextmanager
def _lasting_objects() -> Iterator[None]:
    """Spare the garbage collector the SDK's classes, at the start and in every long call after it."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def _then_exit() -> Iterator[None]:
    """A call that cannot be stopped, such as an operator's endless loop, must not keep us alive."""
    try:
        yield
    finally:
        reaper = threading.Timer(_GRACE_SECONDS, os._exit, [0])
        reaper.daemon = True
        reaper.start()
