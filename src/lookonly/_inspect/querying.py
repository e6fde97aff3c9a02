"""Fetches the columns that a SELECT needs from wherever the object is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from lookonly._context import Call
from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.paging import Pager
from lookonly._core.reply import Reply
from lookonly._core.wording import listed, shortened, size_text
from lookonly._inspect.asking import Record, ask
from lookonly._inspect.showing import LAST, spelled_out
from lookonly._inspect.table import TEXT, UNSENT, LiveTable, chunk_line, common_form
from lookonly._views.tables.table import Table

_FIRST_ROWS = re.compile(r"(?i)\s*(?:select\s+\*\s+)?from\s+t\s+limit\s+(\d{1,9})[\s;]*")
_DESCRIBES = re.compile(r"(?i)\s*(describe|desc|show)\b")
_NOTES = {
    "masked": "Text that may be a secret is masked, also to filters and groups, in {}.",
    "described": "Objects that SQL has no type for are given as their descriptions in {}.",
    "mixed": "Values of several types are all read as text in {}. try_cast picks out those of one type.",
    "zoned": "Times are in UTC in {}.",
}


def select(ctx: Call, expression: str, sql: str, run: Callable[[Table, Pager], Reply]) -> Reply:
    """Have `run` answer over the object as a table."""
    if not expression.strip():
        raise LookError("bad_argument", "sql needs an expression: the frame, array or list that is table t.")
    path = spelled_out(ctx, expression)
    pager = ctx.pager.continuing(expression=path)
    try:
        reply = run(_fetched(ctx, path, sql, everything=bool(_FIRST_ROWS.fullmatch(sql))), pager)
    except LookError as error:
        if UNSENT not in error.message:
            raise
        reply = run(_fetched(ctx, path, sql, everything=True), pager)  # as for * or COLUMNS(...)
    ctx.state[LAST] = path
    return reply


def _fetched(ctx: Call, path: str, sql: str, everything: bool) -> LiveTable:
    limit = _FIRST_ROWS.fullmatch(sql)
    request = {
        "verb": "export",
        "expression": path,
        "mentions": None if everything else sql.lower(),
        "names": None,
        "first": 0,
        "end": int(limit[1]) if limit else None,
    }
    first = ask(ctx, request)
    names, sent = first["names"], first["sent"]
    if not names:
        raise LookError("bad_argument", f"{path} is empty: it has no columns to select.")
    forms = [set(each) for each in first["forms"]]
    flagged: dict[str, set[int]] = defaultdict(set)
    lines = bytearray()
    for count, cells in _chunks(ctx, request, first):
        columns = []
        for at, (found, values, flags) in zip(sent, cells, strict=True):
            columns.append((at, found, values))
            forms[at].update(found)
            for flag in flags:
                flagged[flag].add(at)
        lines += chunk_line(count, columns)
        if len(lines) > WHOLE_FILE_BYTES:
            raise LookError(
                "too_large",
                f"the columns that sql reads are over the limit of {size_text(WHOLE_FILE_BYTES)}. "
                f"Name fewer, or take a slice such as {path}[:100000].",
            )
    common = list(map(common_form, forms))
    flagged["mixed"] = {at for at in sent if common[at] is None and at not in flagged["masked"]}
    flagged["zoned"] = {at for at in sent if (form := common[at]) and form.type == "TIMESTAMPTZ"}
    notes = [
        text.format(listed([names[at] for at in sorted(flagged[flag])], 8))
        for flag, text in _NOTES.items()
        if flagged[flag]
    ]
    if _DESCRIBES.match(sql) and len(sent) < len(names):
        notes.append("The types of Python objects are from the first rows. A query judges by all of them.")
    kind = " · ".join(filter(None, (first["kind"], first.get("where"))))
    typed = [(name or f"column{at}", common[at] or TEXT) for at, name in enumerate(names)]
    return LiveTable(shortened(path, 200), kind, typed, sent, bytes(lines), notes)


def _chunks(ctx: Call, request: Record, first: Record) -> Iterator[tuple[int, list[Any]]]:
    """Yield each chunk's count of rows and its columns. Rows that are added meanwhile are left out."""
    end = first["height"] if request["end"] is None else min(request["end"], first["height"])
    row, record = 0, first
    while True:
        for count, cells in record["chunks"]:
            yield count, cells
            row += count
        if row >= end:
            return
        record = ask(ctx, {**request, "names": first["names"], "first": row, "end": end})
        if record["height"] < first["height"] or record["names"] != first["names"]:
            raise LookError(
                "unavailable", f"{request['expression']} changed while it was being read. Try again."
            )
