"""The `inspect` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.INSPECT


def run(
    ctx: Call, expression: str = "", search: str | None = None, private: bool = False, start: int = 1
) -> Reply:
    """Show a live Python object or notebook variable: type, value, items, members, source, traceback.

    Args:
        expression: Such as rows[0].name; no calls. Omit to list variables.
            _last is the previous object, _exception the latest error.
        search: Find this text in nested keys, values and attribute names.
        private: Include names that start with _.
        start: First entry to show.
    """
    from lookonly._inspect.showing import show

    require_start(start)
    return show(ctx, expression, search, private, start)
