"""The `source` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.READ_SOURCE


def run(ctx: Call, symbol: str, start: int = 1) -> Reply:
    """Show the definition of a Python name, in the project or an installed package, without importing it.

    A module or long class comes as its docstring and members.

    Args:
        symbol: Dotted name, e.g. pandas.DataFrame.merge.
        start: First line.
    """
    require_start(start)
    from lookonly._source import show_source

    return show_source(ctx, symbol, start)
