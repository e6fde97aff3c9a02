"""The `search` tool."""

from contextlib import closing

from lookonly._context import Call, Privilege, require_positive, require_start
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply
from lookonly._core.signatures import LongNumber
from lookonly._formats.opening import open_view

PRIVILEGE = Privilege.READ_FILES

_MOST_CONTEXT = 100


def run(
    ctx: Call,
    pattern: str,
    path: str = ".",
    glob: str | None = None,
    regex: bool = False,
    ignore_case: bool = False,
    context: int = 0,
    ignored: bool = False,
    files_only: bool = False,
    start: LongNumber = 1,
    limit: int | None = None,
    multiline: bool = False,
    ranked: bool = False,
) -> Reply:
    """Find matching lines in a file or tree, inside any format or archive.

    Hits carry the path, part and line that read accepts.

    Args:
        pattern: Literal text, unless regex is true.
        glob: Only files that match, e.g. *.py; !x excludes.
        context: Lines around each hit.
        ignored: Include what .gitignore hides.
        files_only: Only each file's count.
        start: From a footer.
        limit: Most hits.
        multiline: A match may span lines.
        ranked: pattern is a question or plain words; best passages first.
    """
    from lookonly._search import Pattern, Search

    require_start(start)
    if not 0 <= context <= _MOST_CONTEXT:
        raise LookError(
            "bad_argument", f"context must be from 0 to {_MOST_CONTEXT}, not {context}. read shows more."
        )
    require_positive(limit=limit)
    if ranked and (regex or multiline or context):
        raise LookError("bad_argument", "ranked takes plain words. Leave out regex, multiline and context.")
    with open_view(ctx.sandbox, path) as target:
        if ranked:
            from lookonly._search.ranking import Ranking

            ranking = Ranking(
                ctx.sandbox,
                target,
                pattern,
                glob=glob,
                ignored=ignored,
                files_only=files_only,
                start=start,
                limit=limit,
            )
            return ctx.pager.page(ranking.title, ranking.rows(), noun=None)
        search = Search(
            target,
            Pattern(pattern, regex, ignore_case, multiline),
            glob=glob,
            ignored=ignored,
            context=context,
            files_only=files_only,
            start=start,
            limit=limit,
            width=ctx.pager.excerpt_bytes,
        )
        with closing(search):
            return ctx.pager.page(search.title, search.rows(), noun=None)
