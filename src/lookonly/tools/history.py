"""The `history` tool."""

from lookonly._context import Call, Privilege, require_start
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply

PRIVILEGE = Privilege.READ_FILES

_COMMITS_A_PAGE = 50


def run(
    ctx: Call,
    path: str = ".",
    part: str | None = None,
    pattern: str | None = None,
    blame: bool = False,
    start: int = 1,
) -> Reply:
    """List the git commits that changed a path. Every tool takes REV:PATH, e.g. HEAD~2:src/a.py.

    Args:
        part: A symbol, heading or lines (10-20); shows each change.
        pattern: Only commits that change a line with this text.
        blame: Each line's commit.
    """
    from lookonly._fs.git.paths import place_of
    from lookonly._history.report import History

    require_start(start)
    if blame and pattern:
        raise LookError("bad_argument", "blame takes no pattern. Give part, or leave blame out.")
    place = place_of(ctx.sandbox, path)
    history = History(place)
    title = " · ".join(filter(None, (place.path, part, "blame" if blame else "commits, newest first")))
    if blame:
        return ctx.pager.page(title, history.blamed(part or None, start, ctx.pager.listing_bytes))
    rows = history.commits(part or None, pattern, start, ctx.pager.listing_bytes)
    return ctx.pager.page(title, rows, noun=None, limit=None if part or pattern else _COMMITS_A_PAGE)
