"""Markdown: exact lines, whose parts are its headings as CommonMark finds them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from lookonly._core.deadline import checkpoint
from lookonly._text import Text
from lookonly._views.headings import HeadedView, Heading, parts_under
from lookonly._views.view import Part

_FRONT_MATTER_LINES = 2000
_TITLE_CHARACTERS = 1000
_ITEM = r"(?:[-+*]|\d{1,9}[.)])(?: {1,4}(?! )| |$)"
_RULE = r"([-*_]) *\1 *\1(?: *\1)* *$"
_RAW_ELEMENT = r"(?i)<(pre|script|style|textarea)(?:[\s>]|$)"
_HTML_HEADING = r"(?i)<h([1-6])(?:\s[^<>]*)?>(.+?)</h\1>"
_INLINE = (
    r"(?P<ticks>`+)(?P<code>.+?)(?P=ticks)|\\(?P<escaped>[!-/:-@\[-`{-~])|&#?\w+;"
    r"|!?\[(?P<label>(?:[^\[\]]|\[[^\[\]]*\])*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])"
    r"|<!--.*?-->|</?(?:a|b|br|code|em|i|img|kbd|small|span|strong|sub|sup|u)\b[^<>]*>|\{#[^{}]*\}$"
    r"|(?P<mark>\*{1,3}|~~|(?<!\w)_(?!_))(?P<marked>\S(?:.*?\S)??)(?P=mark)(?!(?<=_)\w)"
)


class MarkdownView(HeadedView):
    kind = "Markdown"
    is_markdown = True

    def headings(self) -> Sequence[Heading]:
        return _headings(line for _, line in self.text.read())


def view(text: Text) -> MarkdownView:
    return MarkdownView(text)


def heading_parts(lines: Sequence[str]) -> list[Part]:
    """Return a part for each heading, running to the next heading of its level or above."""
    return parts_under(_headings(lines), len(lines))


def _headings(lines: Iterable[str]) -> list[Heading]:
    scanner = _Scanner()
    for number, line in enumerate(_blank_front_matter(iter(lines)), 1):
        scanner.take(number, line)
        if not number % 4096:
            checkpoint("finding headings")
    return scanner.headings


def plain_title(markdown: str) -> str:
    """Return a heading's words as a reader sees them, without links, emphasis or code marks."""
    return re.sub(_INLINE, _unmarked, markdown[:_TITLE_CHARACTERS]).strip()


def _unmarked(match: re.Match[str]) -> str:
    if match[0][0] == "&":
        from html import unescape

        return unescape(match[0])
    return match["code"] or match["escaped"] or plain_title(match["label"] or match["marked"] or "")


def _blank_front_matter(lines: Iterator[str]) -> Iterator[str]:
    head = list(islice(lines, 2))
    # A rule with prose or a gap under it opens a document, not its metadata.
    if len(head) == 2 and head[0].rstrip() in ("---", "+++") and re.match(r"#|\[|[^:=]{1,80}[:=]", head[1]):
        head += islice(lines, _FRONT_MATTER_LINES)
        closers = (head[0].rstrip(), "...")
        length = next((count for count, line in enumerate(head[1:], 2) if line.rstrip() in closers), 0)
        head[:length] = [""] * length
    return chain(head, lines)


class _Scanner:
    """Follows as much of the block structure as decides what is a heading."""

    def __init__(self) -> None:
        self.headings: list[Heading] = []
        self._items: list[int] = []
        """For each open list item, the column of its content."""
        self._fence = ""
        self._raw_until = ""
        self._paragraph: Heading | None = None
        """The open paragraph, which an underline would turn into a heading."""
        self._lazy = False
        """Whether the open block is a quote, table or HTML, which takes in plain lines but has no title."""

    def take(self, number: int, line: str) -> None:
        if self._raw_until:
            if self._raw_until in line.lower():
                self._raw_until = ""
            return
        line = line[: 2 * _TITLE_CHARACTERS].expandtabs(4)
        text = line.lstrip(" ")
        if not text:
            self._close()
            return
        column = len(line) - len(text)
        margin = self._items[-1] if self._items else 0
        if self._fence and column >= margin:
            if column < margin + 4 and text.startswith(self._fence) and not text.rstrip().strip(text[0]):
                self._fence = ""
            return
        self._fence = ""
        if self._paragraph and margin <= column < margin + 4 and set(text.rstrip()) in ({"="}, {"-"}):
            self._add(self._paragraph.line, 1 if text[0] == "=" else 2, self._paragraph.title)
        else:
            self._take_block(number, text, column)

    def _take_block(self, number: int, text: str, column: int) -> None:
        items = [margin for margin in self._items if margin <= column]
        indented = column >= (items[-1] if items else 0) + 4
        while not indented and text[:1] in "-+*0123456789" and (marker := re.match(_ITEM, text)):
            if re.match(_RULE, text):
                break
            self._close()
            column += max(marker.end(), 2)
            items.append(column)
            text = text[marker.end() :]
            indented = text[:1] in ("", " ")
        if not indented and text[0] in "#`~<>|-*_" and self._opens_block(number, text):
            self._items = items
        elif self._paragraph:
            title = f"{self._paragraph.title} {text}"[:_TITLE_CHARACTERS]
            self._paragraph = Heading(self._paragraph.line, 0, title)
        elif not self._lazy:
            self._items = items
            self._paragraph = None if indented else Heading(number, 0, text)

    def _opens_block(self, number: int, text: str) -> bool:
        """Take a line that is more than a paragraph's text, and say whether it was one."""
        if atx := re.match(r"(#{1,6})(?: |$)", text):
            title = text[len(atx[1]) :].rstrip()
            bare = title.rstrip("#")
            self._add(number, len(atx[1]), bare if bare.endswith(" ") else title)
        elif fence := re.match(r"`{3,}+(?!.*`)|~{3,}", text):
            self._close()
            self._fence = fence[0]
        elif re.match(_RULE, text):
            self._close()
        elif text.startswith("<!--") or (raw := re.match(_RAW_ELEMENT, text)):
            self._close()
            closer = "-->" if text.startswith("<!--") or not raw else f"</{raw[1].lower()}>"
            self._raw_until = "" if closer in text.lower() else closer
        elif element := re.match(_HTML_HEADING, text):
            self._add(number, int(element[1]), element[2])
        elif re.match(r"[>|]|</?(?:details|div|p|summary|table|t[dhr])\b", text):
            self._paragraph, self._lazy = None, True
        else:
            return False
        return True

    def _add(self, number: int, level: int, title: str) -> None:
        checkpoint("finding headings")
        self._close()
        self.headings.append(Heading(number, level, plain_title(title.strip())))

    def _close(self) -> None:
        self._paragraph, self._lazy = None, False
