"""The `readFile` tool."""

from lookonly._context import Call, Privilege
from lookonly._core.errors import LookError
from lookonly._core.paging import json_failure
from lookonly._core.reply import Reply
from lookonly._readfile.request import DEFAULT_MAX_SIZE, Mode, ParseOptions, request_of
from lookonly._readfile.results import failure
from lookonly._readfile.wire import as_json

PRIVILEGE = Privilege.READ_FILES


def run(
    ctx: Call,
    filePath: str,
    readMode: Mode = "auto",
    encoding: str = "auto-detect",
    startByte: int | None = None,
    endByte: int | None = None,
    maxSize: int = DEFAULT_MAX_SIZE,
    parseOptions: ParseOptions | None = None,
) -> Reply:
    """Read a file as text, base64 or parsed data, with its metadata, as JSON.

    Args:
        filePath: File, relative to the root. /sandbox/ stands for the root.
        readMode: auto parses what it recognises; document gives the text of a PDF or Office file.
        encoding: A Python codec name.
        startByte: First byte, from 0.
        endByte: Last byte, inclusive.
        maxSize: Most bytes to read.
        parseOptions: CSV: delimiter, header, quote, skipRows, maxRows. JSON: pointer, such as /items/0.
    """
    given = {"filePath": filePath, "readMode": readMode, "encoding": encoding, "parseOptions": parseOptions}
    request = request_of(given | {"startByte": startByte, "endByte": endByte, "maxSize": maxSize})
    return Reply(as_json(ctx.sandbox, request, ctx.json_budget))


def refuse(error: LookError) -> Reply:
    """Return a failure as this tool's JSON."""
    return json_failure(error, lambda message: failure(LookError(error.kind, message)))
