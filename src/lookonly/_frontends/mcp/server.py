"""Offers a Toolkit's tools over MCP, whatever the transport."""

import asyncio
import base64
import copy
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

import lookonly
from lookonly._core.budget import encodable
from lookonly._core.deadline import Progress
from lookonly._core.reply import Reply
from lookonly._frontends.mcp.hosts import host_budget
from lookonly._toolkit import Session, Toolkit
from lookonly.tool_loader import Tool

Request = ServerRequestContext[Any, Any]
# Results are plain dicts. The SDK checks each against the client's revision of the protocol, and its
# own result classes would be a second check, built at start-up and run on every call.
Result = dict[str, Any]


def build_server(kit: Toolkit, session_of: Callable[[Request], Session], fit_host: bool) -> Server[Any]:
    """Make the server.

    Args:
        kit: The tools.
        session_of: Gives the session of the client that sent a request.
        fit_host: Whether a host that takes less than the budget gets smaller replies.
    """
    schemas = {tool.name: tool.parameters for tool in kit.tools}

    async def list_tools(_request: Request, params: types.PaginatedRequestParams) -> Result:
        if params.cursor:
            raise MCPError(types.INVALID_PARAMS, "Unknown cursor: the tools are all on one page.")
        tools = [_described(tool) for tool in kit.tools]
        return {"tools": tools, "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}

    async def call_tool(request: Request, params: types.CallToolRequestParams) -> Result:
        session = session_of(request)
        client = request.session.client_params
        if fit_host and client and (budget := host_budget(client.client_info.name)):
            # A copy with the same state: from revision 2026-07-28 each request names its own client.
            session = copy.copy(session)
            session.budget = budget
        with _progress_of(request) as progress:
            reply = await session.acall(params.name, params.arguments, progress)
        if reply.error and session.tool(params.name) is None:
            raise MCPError(types.INVALID_PARAMS, str(reply))
        return {"content": _blocks(reply), "isError": reply.error is not None, "resultType": "complete"}

    server: Server[Any] = Server(
        "lookonly",
        version=lookonly.__version__,
        instructions=_instructions(kit),
        get_tool_input_schema=schemas.get,  # or over HTTP the SDK lists the tools before every call
    )
    server.add_request_handler("tools/list", types.PaginatedRequestParams, list_tools)
    server.add_request_handler("tools/call", types.CallToolRequestParams, call_tool)
    server.middleware.clear()  # the SDK's tracing, which nothing here exports
    return server


def _instructions(kit: Toolkit) -> str:
    """Without this a model could not learn of any root but the first."""
    first, *others = map(encodable, Session(kit).root_paths)
    further = f" Absolute paths also reach {', '.join(others)}." if others else ""
    return (
        "Read-only looks at files of any format, git history and Python code. In a folder of data or logs, "
        f'outline "." first: it gives the tables and columns for query. Paths start at {first}.{further}'
    )


def _described(tool: Tool) -> dict[str, Any]:
    described = {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters}
    # What the operator's own tools do is not ours to vouch for.
    return described | (
        {"annotations": {"readOnlyHint": True, "openWorldHint": False}} if tool._built_in else {}
    )


def _blocks(reply: Reply) -> list[dict[str, str]]:
    blocks = [{"type": "text", "text": encodable(reply)}]
    if reply.image:
        data = base64.b64encode(reply.image.data).decode()
        blocks.append({"type": "image", "data": data, "mimeType": reply.image.mime_type})
    return blocks


@contextmanager
def _progress_of(request: Request) -> Iterator[Progress | None]:
    """Send progress if the client asked for it, and none once the call has ended or been cancelled.

    Progress must only rise, and one call may have several stages, so its value is the seconds so far.
    """
    if not request.meta or request.meta.get("progress_token") is None:
        yield None
        return
    loop = asyncio.get_running_loop()
    began = time.monotonic()
    under_way = True

    async def send(message: str) -> None:
        if under_way:
            await request.session.report_progress(time.monotonic() - began, None, message)

    def report(done: float, total: float | None, doing: str) -> None:
        message = doing + (f": {done / total:.0%}" if total else "")
        asyncio.run_coroutine_threadsafe(send(encodable(message)), loop)

    try:
        yield report
    finally:
        under_way = False
