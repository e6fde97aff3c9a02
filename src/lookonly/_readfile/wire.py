"""A result as JSON, for the command line and MCP."""

from typing import Any

from lookonly._core.errors import LookError
from lookonly._fs import Sandbox
from lookonly._readfile.contents import OverMaxSize
from lookonly._readfile.request import Request
from lookonly._readfile.results import success
from lookonly._views.trees.rendering import json_text

_MARGIN = 16  # bytes by which the same result can differ next time, in `readTime`


def as_json(sandbox: Sandbox, request: Request, budget: int | None) -> str:
    """Return the result, or raise an error that names a range that fits."""
    if budget is None:
        return _written(success(sandbox, request))
    try:
        # No character takes over four bytes, so more than this as text or bytes cannot fit.
        is_plain = request.mode in ("text", "binary") or (request.mode == "auto" and request.ranged)
        most = min(request.max_size, 4 * budget) if is_plain else request.max_size
        result = success(sandbox, request._replace(max_size=most))
    except OverMaxSize:
        if request.max_size <= 4 * budget:
            raise
        kind = request.mode
    else:
        if len((text := _written(result)).encode()) <= budget:
            return text
        kind = result["readInfo"]["format"]
    advice = _advice(sandbox, request, kind, budget)
    raise LookError("too_large", f"the result is over the limit of {budget:,} bytes for a reply. {advice}")


def _written(result: dict[str, Any]) -> str:
    if isinstance(result["content"], bytes):
        result["readInfo"]["contentEncoding"] = "base64"
    # JSON allows these three unescaped, but `splitlines` splits at them.
    return (
        json_text(result).replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029")
    )


def _advice(sandbox: Sandbox, request: Request, kind: Any, budget: int) -> str:
    """Name a range that fits: in the format that was read if a range of that parses, or else as text."""
    is_tree = kind in ("json", "yaml", "toml", "xml")
    options = request.options.copy()
    options.pop("pointer", None)
    for mode in ("text",) if is_tree else (kind, "text"):
        trial = request._replace(mode=mode, ranged=True, options=options if mode != "text" else {})
        try:
            length = _fitting_length(sandbox, trial, budget)
        except LookError:
            continue
        if length:
            named = "" if mode == request.mode else f'readMode="{mode}", '
            other = " Or take one value with parseOptions.pointer." if is_tree else ""
            last = request.start + length - 1
            return f"This range fits: {named}startByte={request.start}, endByte={last}.{other}"
    return "Read a smaller range with startByte and endByte."


def _fitting_length(sandbox: Sandbox, request: Request, budget: int) -> int:
    length = min(budget, request.max_size, (request.stop or request.start + budget) - request.start)
    while length:
        result = success(sandbox, request._replace(stop=request.start + length))
        size = len(_written(result).encode()) + _MARGIN
        if size <= budget:
            return length if result["content"] else 0
        length = length * budget * 19 // (20 * size)
    return 0
