"""The `diff` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.READ_FILES


def run(
    ctx: Call,
    path: str = ".",
    other: str | None = None,
    part: str | None = None,
    context: int = 3,
    start: int = 1,
) -> Reply:
    """Compare two files or folders of any format: lines, words, cells or values.

    Without other: git status and changes since HEAD, or a commit's.

    Args:
        path: Old side; or alone a working path, REV:, A..B: or A...B:.
        start: From a footer.
    """
    from lookonly._diff.pairs import implied_pair, named_pair
    from lookonly._diff.report import report

    require_start(start)
    if context < 0:
        raise LookError("bad_argument", f"context must be 0 or more, not {context}.")
    pair = named_pair(ctx.sandbox, path, other) if other else implied_pair(ctx.sandbox, path)
    title, rows = report(pair, part or None, context, start, ctx.pager.listing_bytes)
    return ctx.pager.page(title, rows, noun=None)
