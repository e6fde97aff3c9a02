"""The `query` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.READ_FILES


def run(ctx: Call, path: str, sql: str, start: int = 1) -> Reply:
    """Run one SELECT (DuckDB SQL) on any table: CSV, JSON, Parquet, sheets, SQLite, logs, documents.

    Args:
        path: A file is table t; sheets and SQLite tables keep their names. Under a folder, name
            files: FROM 'sales/*.csv', 'a.xlsx/Sheet1', '*.npz/*' (statistics of each array).
        sql: DESCRIBE t lists columns.
        start: First row.
    """
    from lookonly._sql.answer import answer

    require_start(start)
    return answer(ctx.sandbox, ctx.pager, path, sql, start)
