"""The `source` tool."""

from lookonly._context import Call, Privilege, require_positive, require_start
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.READ_SOURCE


def run(ctx: Call, symbol: str, start: int = 1, limit: int | None = None) -> Reply:
    """Show a name's definition, in any language in the project or an installed Python package. Runs no code.

    Args:
        symbol: Bare or dotted, e.g. ParseFlags, pandas.DataFrame.merge.
        start: First line.
    """
    require_start(start)
    require_positive(limit=limit)
    from lookonly._source import show_source

    return show_source(ctx, symbol, start, limit)
