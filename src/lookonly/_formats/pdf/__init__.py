"""PDF files, as text by page. A bookmark or heading is a part too, and `image` mode draws a page.

`content.py` lists the steps that turn a page into lines.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import counted, listed
from lookonly._formats import ocr
from lookonly._formats.pdf import pages
from lookonly._formats.pdf.headings import NO_TYPE, headings_of
from lookonly._formats.pdf.parts import (
    Catalogue,
    Chapter,
    Mark,
    Summary,
    between_titles,
    chapter_named,
    chapters_of,
    nested_in,
)
from lookonly._formats.pdf.picture import page_picture
from lookonly._formats.pdf.scans import with_ocr
from lookonly._fs import File
from lookonly._views.batches import BatchedView, can_share, on_two_threads
from lookonly._views.omissions import Omission
from lookonly._views.regions import box_text, split_region, top_left_of
from lookonly._views.view import Content, Part, Section, Span, View
from lookonly._worker import in_worker

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table

_MOST_PAGES_FOR_HEADINGS = 300
_PAGES_IN_TRIP = 10
_MOST_PAGES_FOR_ONE_WORKER = 30  # that find headings sooner than a second worker starts
_NEVER_A_HEADING = re.compile(r"(?i)(?:table|page) \d+")
_PAGE = re.compile(r"(?i)page ?\d+")


class PdfView(BatchedView[Summary]):
    kind = "PDF"
    noun = "page"
    may_share = True
    convert = staticmethod(pages.page_text)
    summarise = staticmethod(pages.summary)

    def __init__(self, file: File, reads_scans: bool = True) -> None:
        super().__init__(file)
        self._reads_scans = reads_scans
        self._later_facts: dict[str, None] = {}
        self._named: dict[str | None, Chapter] = {}

    def facts(self) -> list[str]:
        facts = super().facts()
        if self.summary.is_cut_short:
            facts.append("its end is missing, so pages may be incomplete")
        if self.summary.is_xfa_form:
            facts.append("an XFA form, whose content is not shown")
        if self.summary.attachments:
            facts.append(f"{self.summary.attachments} attached, not shown")
        return [*facts, *self._later_facts]

    def load(self, index: int) -> Content:
        content = super().load(index)
        if any(line.startswith("| ") for line in self.leaf(index)[0]):
            self._later_facts["tables guessed from the layout"] = None
        omissions = [self._with_advice(omission, index) for omission in content.omissions]
        content = content._replace(omissions=omissions if index else [*self._beside_the_pages(), *omissions])
        return with_ocr(content, self.file, index) if self._reads_scans else content

    def synopsis(self) -> list[str]:
        return PdfView(self.file, reads_scans=False).synopsis() if self._reads_scans else super().synopsis()

    def tables(self) -> Sequence["Table"]:
        return PdfView(self.file, reads_scans=False).tables() if self._reads_scans else super().tables()

    def holder_of(self, part: str | None) -> View:
        name, region = split_region(part)
        self.is_picture = bool(region and _PAGE.fullmatch(name or ""))
        return super().holder_of(part)

    def describe(self, index: int) -> str:
        notes = self.leaf(index)[1]
        if pages.SCANNED in notes:
            return (
                "a scan; read gives its text by OCR"
                if ocr.is_installed()
                else 'no text; mode="image" shows it'
            )
        return super().describe(index) + (" (mostly a picture)" if pages.MOSTLY_PICTURE in notes else "")

    def sections(self, part: str | None) -> Iterable[Section]:
        sections = super().sections(part)
        if part not in self._named:
            return sections
        load = partial(self._load_within, self._named[part])
        return (Section(self.names[index], partial(load, index)) for index in self.select(part))

    def compared(self, part: str | None) -> Iterable[Section]:
        """A bookmark's pages may hold some of its neighbours, whose changes are not its own."""
        self.select(part)
        if part not in self._named or not self._catalogue.bookmarks:
            return self.sections(part)
        chapter = between_titles(self._named[part], self._chapters, lambda page: self.leaf(page - 1)[0])
        indexes = range(chapter.first.page - 1, chapter.last.page)
        return (Section(self.names[index], partial(self._load_within, chapter, index)) for index in indexes)

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is None:
            return self._whole_outline()
        self.select(part)
        inner = nested_in(self._named[part], self._chapters) if part in self._named else []
        return [each.part for each in inner] or super().outline(part)

    def range_named(self, part: str) -> range:
        # Looking for headings reads every page, and each query asks whether its table's name is one.
        chapters = (
            [] if _NEVER_A_HEADING.fullmatch(part) and not self._catalogue.bookmarks else self._chapters
        )
        found = chapter_named(part, chapters, self.count())
        if found is None:
            raise self.no_such_part(part, (each.name for each in chapters))
        self._named[part] = found
        return range(found.first.page - 1, found.last.page)

    def part_from(self, name: str, part: str | None) -> str:
        if part in self._named and self._named[part].last.line:
            return self._named[part].resumed_at(name)
        return super().part_from(name, part)

    def picture(self, part: str | None) -> Image:
        name, region = split_region(part)
        if name and not (name.isdigit() or _PAGE.fullmatch(name)):  # a heading may end as a region does
            name, region = part, None
        wanted = self.select(name)
        if not wanted:
            raise LookError("bad_format", f"{self.file.path} has no pages.")
        if len(wanted) > 1:
            self._later_facts[f"only {self.names[wanted[0]]} is drawn"] = None
        data, mime_type, size, box = in_worker(page_picture, self.file, wanted[0], region)
        whole = "{}×{}".format(*size)
        hint = (
            f'part="{self.names[wanted[0]]} {top_left_of(size)}" (left,top,right,bottom of {whole}) zooms in'
        )
        self._later_facts[f"{box_text(box)} of {whole}, enlarged" if region else hint] = None
        return Image(data, mime_type)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return CACHE.get(
            (self.file.key, "PDF catalogue"),
            lambda: in_worker(pages.catalogue, self.file),
            lambda made: 300 * len(made.bookmarks),
        )

    @cached_property
    def _chapters(self) -> list[Chapter]:
        """The bookmarks, or else the headings."""
        marks = self._catalogue.bookmarks or CACHE.get(
            (self.file.key, "PDF headings"), self._find_headings, lambda made: 300 * len(made)
        )
        return chapters_of(marks, self.count())

    @property
    def _pages_for_headings(self) -> range:
        return range(min(self.count(), _MOST_PAGES_FOR_HEADINGS))

    def _find_headings(self) -> list[Mark]:
        indexes = self._pages_for_headings
        types = [NO_TYPE] * len(indexes)
        starts = iter(indexes[::_PAGES_IN_TRIP])

        def read_types() -> None:
            for start in starts:
                checkpoint("finding headings", start)
                batch = indexes[start : start + _PAGES_IN_TRIP]
                try:
                    converted = in_worker(pages.pages_with_type, self.file, batch)
                except LookError as error:
                    # A page that crashes the parser is named when it is read, and must not hide the others.
                    if error.kind not in ("bad_format", "internal"):
                        raise
                    continue
                for index, (leaf, page_type) in zip(batch, converted, strict=True):
                    types[index] = page_type
                    self.keep(index, leaf)

        if len(indexes) > _MOST_PAGES_FOR_ONE_WORKER and can_share(self.file):
            on_two_threads(read_types)
        else:
            read_types()
        return headings_of(types)

    def _whole_outline(self) -> Iterator[Part]:
        about, bookmarks, attached = self._catalogue
        if about:
            yield Part(None, about)
        if attached:
            yield Part(None, f"Files attached to it, which are not shown: {listed(attached)}")
        is_partial = self.count() > _MOST_PAGES_FOR_HEADINGS
        if self._chapters:
            where = f" of the first {_MOST_PAGES_FOR_HEADINGS} pages" if is_partial else ""
            what = "Bookmarks" if bookmarks else f"Headings{where}, guessed from their tags or type"
            yield Part(
                None,
                f'{what}. Pages count from the start of the file; "page 1" and "page 1-3" are parts too.',
            )
            yield from (each.part for each in self._chapters)
        if bookmarks:
            return
        if is_partial or len(self._chapters) < max(2, self.count() / 2):
            yield from super().outline(None)
        elif unread := [self.names[at] for at in self._pages_for_headings if self._has_unread_text(at)]:
            yield Part(None, f'Not all text could be read on {listed(unread)}; mode="image" shows a page.')

    def _has_unread_text(self, index: int) -> bool:
        return any(isinstance(note, Omission) and note.unread for note in self.leaf(index)[1])

    def _load_within(self, chapter: Chapter, index: int) -> Content:
        content = self.load(index)
        return content._replace(
            lines=Span(content.lines, *chapter.lines_on(index + 1, content.lines.count()))
        )

    def _beside_the_pages(self) -> Iterator[Omission]:
        if self.summary.is_xfa_form:
            yield Omission("The form itself is XFA, and is not shown.", unread="an XFA form")
        if count := self.summary.attachments:
            what = f"Not shown: {counted(count, 'attached file')}."
            yield Omission(what, "outline gives the names.", unread="attached files")

    def _with_advice(self, omission: Omission, index: int) -> Omission:
        if omission not in pages.BETTER_SEEN:
            return omission
        call = {"path": self.file.path, "part": self.names[index], "mode": "image"}
        return omission._replace(
            call=f"To see it: read {json.dumps(call, ensure_ascii=False, separators=(',', ':'))}"
        )


def view(file: File) -> PdfView:
    return PdfView(file)
