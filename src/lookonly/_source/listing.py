"""Writes the reply for a name that was looked for in the roots: its one definition, or a list of them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from lookonly._context import Call
from lookonly._core.errors import LookError
from lookonly._core.paging import Row, note
from lookonly._core.reply import Reply
from lookonly._core.wording import counted, shortened
from lookonly._fs import Sandbox
from lookonly._source.definitions import Definition, Definitions
from lookonly._source.display import Page, page_of_lines
from lookonly._text import open_text
from lookonly._views.view import Span

_MOST_NAMED = 5
_MANY_FILES = 50
_SHORT_PAGE = 20  # definitions
_PACKAGE_FOLDER = re.compile(r"(?:.*/)?node_modules/((?:@[^/]+/)?[^/]+)/")


def show_definitions(
    ctx: Call, symbol: str, search: Definitions, found: Iterator[Definition], page: Page
) -> Reply | None:
    """Return None if there are no definitions."""
    first = list(islice(found, 2))
    if not first:
        return None
    if len(first) == 1 or (first[1].is_field and not first[0].is_field and not symbol.startswith("*")):
        return _show(ctx, symbol, search, first[0], [*first[1:], *found], page)
    count, is_whole = 0, False

    def rows() -> Iterator[Row]:
        nonlocal count, is_whole
        for count, each in enumerate(chain(first, found), 1):
            if count >= page.start:
                yield Row(each.call(), each.part.description, count)
        if count < page.start:
            raise LookError("bad_argument", f"start is {page.start:,}, past the {count:,} definitions.")
        is_whole = True
        yield from (note(text, count) for text in unparsed(search))

    def title() -> str:
        extent = f"{count:,} definitions"
        if not is_whole:
            extent = f"at least {extent}, in up to {counted(search.files, 'file')}; Owner.name narrows them"
        where = " · in dependencies, none in the project" if search.are_dependencies else ""
        return f"{symbol} · {extent}{where}"

    # Whoever asks for a name this common will narrow it, and each file on a page has to be parsed.
    is_short = page.limit is None and page.start == 1 and search.files > _MANY_FILES
    return ctx.pager.page(title, rows(), noun="entries", limit=_SHORT_PAGE if is_short else page.limit)


def others(name: str, found: Iterator[Definition], said: str) -> list[str]:
    """Return a note that gives the calls for a few definitions."""
    some = list(islice(found, _MOST_NAMED + 1))
    more = [f'symbol="*.{name}" lists all'] if len(some) > _MOST_NAMED else []
    return [f"{said}: {'; '.join([*(each.call() for each in some[:_MOST_NAMED]), *more])}"] if some else []


def unparsed(search: Definitions) -> list[str]:
    brief = search.omissions.brief()
    return [f"files that may define it and were not parsed: {brief}"] if brief else []


def _show(
    ctx: Call, symbol: str, search: Definitions, found: Definition, fields: list[Definition], page: Page
) -> Reply:
    part, word = found.part, (found.part.name or "").rpartition(".")[2]
    notes = [] if part.name == symbol else [f"defined as {part.name}"]
    notes += [*others(word, iter(fields), "also a field or variable"), *unparsed(search)]
    if not found.is_field and re.search(
        r"\b(?:type|struct|enum|class)\b", part.description.partition("(")[0]
    ):
        notes.append(f"{found.call('outline')} lists its members in this file")
    facts = [_dependency(ctx.sandbox, found.path)] if search.are_dependencies else []
    with ctx.sandbox.open_file(found.path) as file:
        text = open_text(file)
        lines = Span(text, part.first, part.last).read(page.start) if text else iter(())
        title = " · ".join([symbol, found.language, *facts, found.path])
        return page_of_lines(ctx.pager, title, notes, lines, page)


def _dependency(sandbox: Sandbox, path: str) -> str:
    if package := _PACKAGE_FOLDER.match(path):
        with suppress(LookError), sandbox.open_file(f"{package[0]}package.json") as file:
            if version := re.search(rb'"version"\s*:\s*"([\w.+-]+)"', file.head):
                return f"{package[1]} {shortened(version[1].decode(), 40)}, a dependency of the project"
    return "in a dependency of the project"
