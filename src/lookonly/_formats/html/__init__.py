"""HTML: exact lines with headings as parts, or Markdown in `document` mode."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.properties import cached_property
from lookonly._core.wording import counted
from lookonly._formats.registry import by_suffix
from lookonly._text import Text
from lookonly._text.line_ends import with_lf
from lookonly._views.headings import HeadedView, Heading, parts_under
from lookonly._views.view import Content, LinedView, LineList, Part, View

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table


class HtmlView(HeadedView):
    kind = "HTML"

    def facts(self) -> list[str]:
        return [*super().facts(), 'mode="document" shows it as Markdown']

    def document(self) -> View:
        return _MarkdownView(self.text)

    def tables(self) -> Sequence["Table"]:
        return self.document().tables()

    def unlisted_table(self, name: str) -> "Table | None":
        return self.document().unlisted_table(name)

    def headings(self) -> Sequence[Heading]:
        from lookonly._formats.html.parsing import source_headings
        from lookonly._worker import in_worker

        return [Heading(*found) for found in in_worker(source_headings, with_lf(self.text))]


class _MarkdownView(LinedView):
    kind = "HTML as Markdown"
    is_markdown = True

    def __init__(self, text: Text) -> None:
        super().__init__(text.file)
        self._text = text

    def facts(self) -> list[str]:
        return [*self._text.facts, counted(self.content().lines.count(), "line")]

    def content(self) -> Content:
        lines, notes, _ = self._converted
        return Content(LineList(lines), notes)

    def parts(self) -> Sequence[Part]:
        return self._converted[2]

    @cached_property
    def _converted(self) -> tuple[Sequence[str], list[str], list[Part]]:
        key = (self.file.key, "HTML as Markdown", self._text.encoding)
        return CACHE.get(key, self._convert, lambda made: weigh_lines(made[0]))

    def _convert(self) -> tuple[Sequence[str], list[str], list[Part]]:
        from lookonly._formats.html.parsing import page_as_markdown
        from lookonly._worker import in_worker

        title, lines, found = in_worker(page_as_markdown, with_lf(self._text))
        notes = [f"title: {title}"] if title else []
        if not lines:
            notes.append('the page has no text outside its markup and scripts; mode="text" shows those')
        return lines, notes, parts_under([Heading(*heading) for heading in found], len(lines))


def recognises(text: Text) -> bool:
    """A doctype or an `html` tag at the start is proof enough, and in an exported workbook a table is."""
    opening = text.file.head[:256].replace(b"\0", b"").lower()
    return _is_export(text) or b"<html" in opening or b"<!doctype html" in opening


def view(text: Text) -> View:
    return _MarkdownView(text) if _is_export(text) else HtmlView(text)


def _is_export(text: Text) -> bool:
    """Many sites offer a page with one table as a workbook, since Excel opens it."""
    return by_suffix(text.file.name).module == "spreadsheet"


def to_markdown(html: str) -> str:
    """Convert a page or a fragment, in the worker. Code that is already there calls `parsing.convert`."""
    from lookonly._formats.html.parsing import convert
    from lookonly._worker import in_worker

    return in_worker(convert, html)


def packaged_lines(
    data: bytes,
    member: Callable[[str], str] = str,
    sheet: Callable[[str], bytes] = lambda _: b"",
    is_text: bool = False,
) -> list[str]:
    """Convert a page, a page saved as a MIME message, or plain text, from a package. Call it in the worker.

    Given an address in the page, `member` finds its path in the package and `sheet` the styles there.
    """
    from lookonly._formats.html.packaged import lines_of

    return lines_of(data, member, sheet, is_text)
