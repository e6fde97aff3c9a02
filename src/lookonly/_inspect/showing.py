"""Turns answers about live objects into replies, and keeps `_last`."""

import functools
from collections.abc import Iterator

from lookonly._context import Call
from lookonly._core.errors import LookError
from lookonly._core.paging import Pause, Row
from lookonly._core.reply import Reply
from lookonly._core.wording import shortened
from lookonly._inspect.asking import Record, ask, ask_variables, is_denied
from lookonly._inspect.probe.expression import MOST_CHARACTERS, BadExpression, parse

LAST = "_last"
_FIRST_BATCH = 21_000  # characters; the pager draws further batches if it has room for them
_CELL_WAIT = 1.0  # seconds; most names that `source` is asked for need no kernel


def show(ctx: Call, expression: str, search: str | None, private: bool, start: int) -> Reply:
    if max(len(expression), len(search or "")) > MOST_CHARACTERS:
        raise LookError(
            "too_large", f"the limit for an expression or search is {MOST_CHARACTERS:,} characters."
        )
    path = spelled_out(ctx, expression) if expression.strip() else ""
    request = {
        "verb": "inspect",
        "expression": path,
        "search": search,
        "private": private,
        "start": start,
        "sample": start == 1,
        "characters": _FIRST_BATCH,
    }
    record = ask(ctx, request)
    if start > 1 and not record["rows"]:
        raise LookError("bad_argument", f"start is {start:,}, past the last entry. Begin again from start=1.")
    facts = (shortened(path, 200) or "namespace", *record["title"], record.get("where"))
    title = " · ".join(filter(None, facts)) + (f" · search {shortened(search, 80)!r}" if search else "")
    # The footer names the object itself, as `_last` will have moved on.
    pager = ctx.pager.continuing(expression=path) if path else ctx.pager
    reply = pager.page(title, _rows(ctx, request, record), noun=None)
    if path:
        ctx.state[LAST] = path
    return reply


def spelled_out(ctx: Call, expression: str) -> str:
    """Check an expression and write it on one line, with `_last` replaced by what that stands for."""
    try:
        root, steps = parse(expression)
        if root == LAST and LAST not in ctx.state:
            raise LookError("not_found", "_last is the object inspected before, and there is none yet.")
        texts = [step.text if step.text.isprintable() else f"[{_written(step.key)}]" for step in steps]
        path = "".join([ctx.state[LAST] if root == LAST else root, *texts])
        parse(path)
    except BadExpression as error:
        raise LookError("bad_argument", str(error)) from None
    return path


def _written(key: object) -> str:
    if isinstance(key, slice):
        return ":".join("" if part is None else repr(part) for part in (key.start, key.stop, key.step))
    if isinstance(key, tuple) and any(isinstance(part, slice) for part in key):
        return ", ".join(map(_written, key))
    return repr(key)


def _rows(ctx: Call, request: Record, record: Record) -> Iterator[Row]:
    denied = functools.cache(lambda file: is_denied(ctx, file))
    heading = None
    while True:
        for position, label, text, file, is_heading in record["rows"]:
            if is_heading and text == heading and position == request["start"]:
                continue  # a batch that begins inside a section repeats its heading
            heading = text if is_heading else heading
            yield Row(label, "<hidden by a deny rule>" if denied(file) else text, position)
        if record["next"] is None:
            return
        if "sampled" in record:
            yield Pause(
                None,
                f"{record['sampled']:,} more follow. A subscript or search goes straight to one.",
                record["next"],
            )
            return
        request = {**request, "start": record["next"], "characters": request["characters"] * 2}
        record = ask(ctx, request)


def cell_definition(ctx: Call, symbol: str) -> tuple[str, int, str] | None:
    """Return the title, first line number and text of a function or class that a cell defines."""
    try:
        path = spelled_out(ctx, symbol)
    except LookError:
        return None
    try:
        record = ask_variables(ctx, {"verb": "define", "expression": path}, _CELL_WAIT)
    except LookError as error:
        raise LookError("not_found", f"Cells could not be searched: {error.message}") from None
    if "error" in record:
        return None
    if record["definition"] is None:
        raise LookError("not_found", f"{path} is a live object, though, and inspect shows it.")
    _file, line, text, note = record["definition"]
    return " · ".join(filter(None, (path, "notebook cell", record.get("where"), note))), line, text
