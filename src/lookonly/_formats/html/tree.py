"""The parsed page: turbohtml's, or a slower one with the same methods where that has no wheel."""

from typing import TYPE_CHECKING

__all__ = ["Document", "Element", "Text", "parse", "write_markdown"]

try:
    import turbohtml
    from turbohtml import Document, Element, Markdown, Text
except ModuleNotFoundError:
    if not TYPE_CHECKING:
        from lookonly._formats.html.soup import Document, Element, Text, parse, write_markdown
else:
    _STYLE = Markdown(
        # Backslashes in prose would cost tokens and hide `a_b` or `x[0]` from a search.
        escaping=Markdown.Escaping(mode="none", asterisks=False, underscores=False),
        links=Markdown.Links(skip_internal=True),
        tables=Markdown.Tables(cell_blocks="text"),
    )

    def parse(html: str) -> Document:
        return turbohtml.parse(html, allow_declarative_shadow_roots=False)

    def write_markdown(page: Document) -> str:
        return page.to_markdown(_STYLE)
