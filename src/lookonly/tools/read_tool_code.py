"""The `read_tool_code` tool: lets an agent read how its own tools are written."""

import asyncio
import json
import logging
import os
from bisect import bisect_right
from pathlib import Path
from typing import Any

from lookonly._context import Call, Privilege, ToolContext
from lookonly._core.errors import LookError
from lookonly._core.paging import json_failure
from lookonly._core.reply import Reply
from lookonly._core.wording import shortened
from lookonly._fs import File, Sandbox

__all__ = ["TOOLS_ROOT", "run"]

PRIVILEGE = Privilege.READ_TOOL_CODE
TOOLS_ROOT = Path(__file__).parent

logger = logging.getLogger(__name__)


async def run(
    filename: str,
    max_lines: int | None = None,
    start_line: int | None = None,
    end_line: int | None = None,
    ctx: ToolContext | None = None,
    **_kwargs: Any,
) -> str:
    """Read the Python source of one of these tools, as JSON.

    Args:
        filename: A bare file name, such as read.py.
        max_lines: Only this many lines from the top, if no range is given.
        start_line: First line, from 1.
        end_line: Last line, inclusive.
    """
    if refusal := _check_read_tool_code(ctx):
        return refusal
    try:
        _check_name(filename)
        tools_dir, budget = (ctx.setup.tools_dir, ctx.json_budget) if isinstance(ctx, Call) else (None, None)
        folders = [folder for folder in (tools_dir, TOOLS_ROOT) if folder]
        lines = await asyncio.to_thread(_read_lines, filename, folders)
        first, last = _span(len(lines), max_lines, start_line, end_line)
        return _fitted(filename, lines, first, last, budget)
    except LookError as error:
        return refuse(error)
    except Exception as error:
        return refuse(LookError("internal", f"{filename!r} could not be read: {error!r}"))


def refuse(error: LookError) -> Reply:
    """Log a failure and return it as this tool's JSON."""
    logger.error("read_tool_code: %s", error.message)
    return json_failure(error, lambda message: {"success": False, "error": message})


def _check_read_tool_code(ctx: ToolContext | None) -> str | None:
    """Return the error JSON unless `ctx` holds the privilege."""
    privileges = getattr(ctx, "privileges", None)
    if isinstance(privileges, Privilege) and Privilege.READ_TOOL_CODE in privileges:
        return None
    return refuse(LookError("denied", "Permission denied: this tool needs the READ_TOOL_CODE privilege."))


def _check_name(filename: object) -> None:
    if not isinstance(filename, str) or filename in ("", ".", "..") or any(c in filename for c in "/\\\0"):
        raise LookError(
            "bad_argument", "Invalid filename: give a bare name such as read.py, with no folder part."
        )


def _read_lines(filename: str, folders: list[str | Path]) -> list[str]:
    known: set[str] = set()
    for folder in folders:
        sandbox = Sandbox([folder])
        try:
            node = sandbox.open(filename)
        except LookError as error:
            if error.kind != "not_found":
                cause = f"{shortened(filename, 80)} is not a regular file inside the tools folder"
                raise LookError(error.kind, f"Invalid filename: {cause}.") from None
            known.update(name for name, _ in sandbox.roots[0].entries() if name.endswith(".py"))
            continue
        with node:
            if not isinstance(node, File):
                raise LookError("bad_argument", f"{filename} is not a regular file.")
            if os.path.splitext(filename)[1] != ".py":
                raise LookError(
                    "bad_argument", f"{filename} is not a Python file: only .py files can be read."
                )
            return _split(filename, node.read_all())
    raise LookError(
        "not_found", f"File not found: {filename}. The tool files are {', '.join(sorted(known))}."
    )


def _split(filename: str, data: bytes) -> list[str]:
    try:
        *ended, rest = data.decode().split("\n")
    except UnicodeDecodeError as error:
        raise LookError("bad_encoding", f"{filename} is not valid UTF-8 at byte {error.start}.") from None
    return [line + "\n" for line in ended] + ([rest] if rest else [])


def _span(total: int, max_lines: int | None, start_line: int | None, end_line: int | None) -> tuple[int, int]:
    for name, value in (("max_lines", max_lines), ("start_line", start_line), ("end_line", end_line)):
        if value is not None and (not isinstance(value, int) or isinstance(value, bool)):
            raise LookError("bad_argument", f"{name} must be a whole number, not {value!r}.")
    if start_line is None and end_line is None:
        if max_lines is not None and max_lines < 0:
            raise LookError("bad_argument", f"max_lines cannot be negative, and is {max_lines}.")
        return 1, total if max_lines is None else min(max_lines, total)
    first = 1 if start_line is None else start_line
    if start_line is not None and not 1 <= first <= total:
        raise LookError(
            "bad_argument", f"start_line {first} is out of range: the file has lines 1 to {total}."
        )
    if end_line is not None and end_line < first:
        raise LookError("bad_argument", f"start_line {first} is after end_line {end_line}.")
    return first, total if end_line is None else min(end_line, total)


def _fitted(filename: str, lines: list[str], first: int, last: int, budget: int | None) -> str:
    def result(end: int) -> str:
        content = "".join(lines[first - 1 : end])
        counts = {"total_lines": len(lines), "returned_lines": end - first + 1}
        return json.dumps({"success": True, "filename": filename, "content": content, **counts})

    whole = result(last)
    if budget is None or len(whole) <= budget:
        return whole
    fitting = bisect_right(range(first, last), budget, key=lambda end: len(result(end)))
    advice = (
        f"start_line={first}, end_line={first + fitting - 1} fits"
        if fitting
        else f"Line {first} alone does not fit"
    )
    raise LookError("too_large", f"The result is over the limit of {budget:,} bytes for a reply. {advice}.")
