"""MCP over standard input and output."""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator
from typing import Any, BinaryIO, cast

from mcp.server.stdio import stdio_server

from lookonly._frontends.mcp.server import build_server
from lookonly._toolkit import Session, Toolkit


def serve(kit: Toolkit, requests: BinaryIO, responses: BinaryIO, fit_host: bool) -> None:
    """Serve until the client closes its end."""
    session = Session(kit)
    server = build_server(kit, lambda _request: session, fit_host)

    async def run() -> None:
        # The SDK's own wrappers go through a thread for each read, write and flush; these two do not.
        async with stdio_server(cast(Any, _lines(requests)), cast(Any, _Writer(responses))) as (read, write):
            await server.run(read, write, server.create_initialization_options())

    asyncio.run(run())


async def _lines(stream: BinaryIO) -> AsyncIterator[str]:
    loop = asyncio.get_running_loop()
    lines: asyncio.Queue[bytes] = asyncio.Queue()

    def pump() -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            with contextlib.suppress(OSError):
                for line in stream:
                    loop.call_soon_threadsafe(lines.put_nowait, line)
            loop.call_soon_threadsafe(lines.put_nowait, b"")

    threading.Thread(target=pump, name="lookonly-stdin", daemon=True).start()
    while line := await lines.get():
        yield line.decode("utf-8", "replace")


class _Writer:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    async def write(self, text: str) -> None:
        # A client that has gone also closes our input, which ends the server.
        with contextlib.suppress(OSError):  # EPIPE, or EINVAL on Windows
            self._stream.write(text.encode())
            self._stream.flush()

    async def flush(self) -> None:
        """Nothing is left to do after `write`."""
