"""The `inspect` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.INSPECT


def run(
    ctx: Call,
    expression: str = "",
    search: str | None = None,
    private: bool = False,
    start: int = 1,
    sql: str | None = None,
) -> Reply:
    """Show a live Python object or notebook variable: value, members, source.

    Args:
        expression: As rows[0].name (no calls), _last (previous), _exception or _threads.
            Omit to list variables.
        search: Text in nested keys or values.
        private: Include _names.
        start: First entry.
        sql: One SELECT on a frame, array or records, as table t.
    """
    require_start(start)
    if not sql:
        from lookonly._inspect.showing import show

        return show(ctx, expression, search, private, start)
    if search:
        raise LookError("bad_argument", "give search or sql, not both. In sql, WHERE finds text.")
    from lookonly._inspect.querying import select
    from lookonly._sql.answer import answer_from
    from lookonly._sql.one_table import OneTable

    return select(ctx, expression, sql, lambda table, pager: answer_from(OneTable(table), pager, sql, start))
