"""As much of turbohtml's interface as we use, in pure Python, for Macs with an Intel processor."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString
from markdownify import MarkdownConverter

Text = NavigableString

_DEEPEST = 150  # markdownify recurses, three frames a level


class Element(Tag):
    # Beautiful Soup compares by content.
    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = object.__hash__

    def __init__(self, tag: str | None, *arguments: Any, **options: Any) -> None:
        """Take a tag, attributes and children. The parser passes None, and then arguments of its own."""
        if tag is None:
            super().__init__(None, *arguments, **options)
        else:
            self._build(tag, *arguments)

    def _build(self, tag: str, attrs: Any = None, children: Iterable[PageElement] = ()) -> None:
        super().__init__(name=tag, attrs=attrs)
        self.extend(list(children))

    @property
    def tag(self) -> str:
        return self.name

    @tag.setter
    def tag(self, name: str) -> None:
        self.name = name

    @property
    def source_line(self) -> int | None:
        return self.sourceline

    def attr(self, name: str) -> Any:
        return self.get(name)

    def closest(self, selector: str) -> Tag | None:
        return self.css.closest(selector)

    def wrap_children(self, wrapper: "Element") -> None:
        wrapper.extend(list(self.contents))
        self.append(wrapper)


class Document(BeautifulSoup):
    def remove(self, selector: str) -> Self:
        for element in self.select(selector):
            element.extract()
        return self


class _Converter(MarkdownConverter):
    def convert_a(self, element: Element, text: str, parent_tags: set[str]) -> Any:
        is_internal = (element.attr("href") or "").startswith("#")
        return text if is_internal else super().convert_a(element, text, parent_tags)  # type: ignore[misc]

    def convert_img(self, element: Element, text: str, parent_tags: set[str]) -> Any:
        return super().convert_img(element, text, parent_tags - {"_inline"})  # type: ignore[misc]

    def convert_td(self, element: Element, text: str, parent_tags: set[str]) -> str:
        return " " + " ".join(text.split()).replace("|", "\\|") + " |"

    convert_th = convert_td


def parse(html: str) -> Document:
    with warnings.catch_warnings(action="ignore"):  # that the page looks like XML, or like a file's name
        page = Document(html, "html5lib", element_classes={Tag: Element}, multi_valued_attributes=None)
    depths = {id(page): 0}
    for node in list(page.descendants):
        if isinstance(node, PreformattedString):  # a comment or a doctype
            node.extract()
        elif isinstance(node, Tag):
            depths[id(node)] = depths[id(node.parent)] + 1
            if depths[id(node)] > _DEEPEST and node.name not in ("script", "style"):
                node.unwrap()
    return page


def write_markdown(page: Document) -> str:
    converter = _Converter(
        autolinks=False,
        bullets="-",
        code_language_callback=_language,
        escape_asterisks=False,
        escape_underscores=False,
        heading_style="atx",
        table_infer_header=True,
    )
    page.smooth()  # spaces collapse only within one text node
    return converter.convert_soup(page.remove("head")).strip()


def _language(block: Element) -> str:
    code = block.select_one("code[class*=language-]")
    return str(code["class"]).partition("language-")[2].partition(" ")[0] if code else ""
