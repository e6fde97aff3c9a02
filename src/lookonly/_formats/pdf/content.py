"""From what PDFium knows of a page to its lines. The steps are in `PageContent`, in order."""

from collections.abc import Iterator, Sequence
from typing import Any

from lookonly._formats.pdf.annotations import struck_out
from lookonly._formats.pdf.drawing.graphics import Graphics
from lookonly._formats.pdf.drawing.rules import bar_charts, drawn_rules, fill_edges, joined
from lookonly._formats.pdf.geometry import Box, Rules, turned
from lookonly._formats.pdf.layout import Block, arranged, line_text
from lookonly._formats.pdf.tables.cells import Table
from lookonly._formats.pdf.tables.drawn import drawn_tables
from lookonly._formats.pdf.tables.headers import turned_headings
from lookonly._formats.pdf.tables.tagged import tagged_tables
from lookonly._formats.pdf.tags import Tags
from lookonly._formats.pdf.text import bidi
from lookonly._formats.pdf.text.accents import compose_accents
from lookonly._formats.pdf.text.characters import Characters
from lookonly._formats.pdf.text.leaders import without_leaders
from lookonly._formats.pdf.text.spelling import respelled
from lookonly._formats.pdf.text.stretches import Row, Stretch, Word, stretches_of
from lookonly._formats.pdf.text.strikes import mark_struck
from lookonly._formats.pdf.text.visibility import remove_unseen
from lookonly._formats.pdf.text.words import measure_words
from lookonly._views import markup


class PageContent:
    """The text of one page, as a reader sees it.

    Attributes:
        lines: The page's lines.
        rows: The words of each line that is neither a table's nor ours, by the line's index.
    """

    def __init__(self, page: Any, text_page: Any, is_tagged: bool) -> None:
        self.characters = characters = Characters(text_page.raw)
        self.graphics = Graphics(page.raw)
        self.tags = Tags(page.raw, text_page.raw) if is_tagged else None
        self.box: Box = page.get_bbox()
        self.unseen = remove_unseen(characters, self.graphics, page)
        compose_accents(characters)
        has_right_to_left = not characters.text.isascii() and bool(bidi.RIGHT_TO_LEFT.search(characters.text))
        self._is_right_to_left = bidi.is_right_to_left(characters.text) if has_right_to_left else None
        words, askew = measure_words(characters, has_right_to_left)
        rules = drawn_rules([*self.graphics.lines, *struck_out(page)], characters.turns)
        rules = rules._replace(horizontal=mark_struck(characters, words, rules.horizontal))
        self._restore_overflows([*words, *askew])
        words = without_leaders(words, characters.text)
        self.lines: list[str] = []
        self.rows: dict[int, Row] = {}
        self._write(self._blocks(words, askew, rules))

    def _restore_overflows(self, words: Sequence[Word]) -> None:
        """Give back the ends of lines that a clip cut off, now that they cannot reach into the next cell."""
        overflows = self.unseen.overflows
        for word in words if overflows else ():
            if word.stop in overflows:
                word.text += overflows.pop(word.stop)
                word.is_cut = True

    def _blocks(self, words: list[Word], askew: list[Word], rules: Rules) -> Iterator[Block]:
        turns = self.characters.turns
        shapes = [turned(box, turns) for box in self.graphics.shapes] + bar_charts(self.graphics.fills, turns)
        edges = fill_edges(self.graphics.fills, turns)
        headings = turned_headings(askew, words) if len(askew) > 1 else []
        asides = [Stretch([word]) for word in askew if word not in headings]
        # A line that runs up or down the page may be in a ruled cell. If not, it follows the page's text.
        sideways = [each for each in asides if each.right - each.left < each.height / 2]
        stretches = stretches_of(
            sorted([*words, *headings], key=lambda word: word.start) if headings else words
        )
        tables, rest = drawn_tables(stretches + sideways, rules, edges, shapes)
        stretches = [each for each in rest if each not in sideways] if sideways else rest
        level = joined([*rules.horizontal, *edges.horizontal]) if edges.horizontal else rules.horizontal
        blocks = list(arranged(stretches, tables, level, shapes))
        # Loading the tags costs as much as the rest of the page, so lines that are all of a piece do without.
        if self.tags and sum(isinstance(each, Table) or len(each) > 1 for each in blocks) > len(tables):
            tagged, stretches = tagged_tables(stretches, self.tags)
            blocks = list(arranged(stretches, tables + tagged, level, shapes)) if tagged else blocks
        yield from blocks
        yield from ([each] for each in asides if each not in sideways or each in rest)

    def _write(self, blocks: Iterator[Block]) -> None:
        written: list[str] = []
        rows: dict[int, Row] = {}
        between_tables = set()
        for block in blocks:
            if isinstance(block, Table):
                if written and len(written) - 1 not in rows:
                    between_tables.add(len(written))
                    written.append("")
                written += block.markdown(self._is_right_to_left)
                continue
            line = line_text(block)
            if self._is_right_to_left is not None:
                line = bidi.reading_order(line, self._is_right_to_left)
            rows[len(written)] = block
            written.append("\\" + line if line.startswith("| ") else line)
        written += map(markup.hidden, self.unseen.passages)
        for index, line in enumerate(respelled(written)):
            if line or index in between_tables:
                if index in rows:
                    self.rows[len(self.lines)] = rows[index]
                self.lines.append(line)
