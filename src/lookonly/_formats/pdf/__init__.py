"""PDF files, as text by page. A bookmark is a part too, and `image` mode draws a page."""

from collections.abc import Iterable, Iterator

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import listed
from lookonly._formats.pdf import pages
from lookonly._formats.pdf.bookmarks import bookmark_parts
from lookonly._fs import File
from lookonly._views.batches import BatchedView
from lookonly._views.view import Content, Part
from lookonly._worker import in_worker


class PdfView(BatchedView):
    kind = "PDF"
    noun = "page"
    convert = staticmethod(pages.page_text)

    _has_tables = False

    def count(self) -> int:
        return self._summary[0]

    def facts(self) -> list[str]:
        guesses = ["tables guessed from the layout"] * self._has_tables
        return [*super().facts(), *self._summary[1], *guesses]

    def load(self, index: int) -> Content:
        content = super().load(index)
        self._has_tables = self._has_tables or any(line.startswith("| ") for line in self.leaf(index)[0])
        return content._replace(notes=[self._with_advice(note, index) for note in content.notes])

    def describe(self, index: int) -> str:
        return (
            'no text; mode="image" shows it'
            if pages.SCANNED in self.leaf(index)[1]
            else super().describe(index)
        )

    def outline(self, part: str | None) -> Iterable[Part]:
        if part is None:
            return self._whole_outline()
        names = [bookmark.name for bookmark in self._bookmarks]
        inner = self._under(names.index(part)) if part in names else ()
        return [*inner] or super().outline(part)

    def range_named(self, part: str) -> range:
        for wanted in (part, part.removesuffix("..")):
            found = [each for each in self._bookmarks if each.name == wanted]
            found = found or [
                each for each in self._bookmarks if (each.name or "").casefold() == wanted.casefold()
            ]
            if found:
                return range(found[0].first - 1, found[0].last if wanted == part else self.count())
        raise self.no_such_part(part, (each.name or "" for each in self._bookmarks))

    def picture(self, part: str | None) -> Image:
        wanted = self.select(part)
        if not wanted:
            raise LookError("bad_format", f"{self.file.path} has no pages.")
        if len(wanted) > 1:
            self._summary = self.count(), [*self._summary[1], f"only {self.names[wanted[0]]} is drawn"]
        return Image(*in_worker(pages.page_picture, self.file, wanted[0]))

    @cached_property
    def _summary(self) -> tuple[int, list[str]]:
        return CACHE.get((self.file.key, "PDF"), lambda: in_worker(pages.summary, self.file))

    @cached_property
    def _catalogue(self) -> pages.Catalogue:
        return CACHE.get(
            (self.file.key, "PDF catalogue"),
            lambda: in_worker(pages.catalogue, self.file),
            lambda made: 300 * len(made[1]),
        )

    @cached_property
    def _bookmarks(self) -> list[Part]:
        return bookmark_parts(self._catalogue[1], self.count())

    def _whole_outline(self) -> Iterator[Part]:
        about, _, attached = self._catalogue
        if about:
            yield Part(None, about)
        if attached:
            yield Part(None, f"Files attached to it, which are not shown: {listed(attached)}")
        if self._bookmarks:
            yield Part(
                None,
                'Bookmarks. Pages count from the start of the file; "page 1" and "page 1-3" are parts too.',
            )
            yield from self._bookmarks
        else:
            yield from super().outline(None)

    def _under(self, index: int) -> list[Part]:
        """Return a bookmark and those nested in it, or nothing if none is."""
        levels = [level for level, *_ in self._catalogue[1]]
        stop = next((at for at in range(index + 1, len(levels)) if levels[at] <= levels[index]), len(levels))
        return self._bookmarks[index:stop] if stop > index + 1 else []

    def _with_advice(self, note: str, index: int) -> str:
        if note not in pages.BETTER_SEEN:
            return note
        import json

        call = {"path": self.file.path, "part": self.names[index], "mode": "image"}
        return f"{note} To see it: read {json.dumps(call, ensure_ascii=False, separators=(',', ':'))}"


def view(file: File) -> PdfView:
    return PdfView(file)
