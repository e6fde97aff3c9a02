"""Word, OpenDocument text, RTF and EPUB files, as Markdown whose parts are its headings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.errors import LookError
from lookonly._core.properties import cached_property
from lookonly._formats.office.containers import (
    OLE,
    ZIP,
    ole_is_truncated,
    ole_streams,
    require_sane_zip,
    zip_mimetype,
    zip_names,
)
from lookonly._formats.registry import by_suffix
from lookonly._fs import File
from lookonly._views.embedded import embedded_files, pictures
from lookonly._views.view import Content, LinedView, LineList, Part

if TYPE_CHECKING:
    from lookonly._formats.document.conversion import Converted


class DocumentView(LinedView):
    is_markdown = True

    def __init__(self, file: File, kind: str) -> None:
        super().__init__(file)
        self.kind = kind

    def facts(self) -> list[str]:
        return ["as Markdown"] + ["truncated, so text may be missing"] * ole_is_truncated(self.file)

    def content(self) -> Content:
        lines, notes, omissions, naming = self._converted
        return Content(
            LineList(lines),
            notes if lines else [*notes, "The document has no text."],
            omissions=[
                *omissions,
                *embedded_files(self.file.path, naming),
                *pictures(self.file.path, naming),
            ],
        )

    def parts(self) -> Sequence[Part]:
        from lookonly._formats.markdown import heading_parts
        from lookonly._views.headings import weigh_parts

        return CACHE.get(
            (self.file.key, "document headings"), lambda: heading_parts(self._converted.lines), weigh_parts
        )

    @cached_property
    def _converted(self) -> "Converted":
        return CACHE.get((self.file.key, "document"), self._convert, lambda made: weigh_lines(made.lines))

    def _convert(self) -> "Converted":
        from lookonly._formats.document.conversion import convert
        from lookonly._worker import in_worker

        require_sane_zip(self.file)
        return in_worker(convert, self.file, self.kind)


def view(file: File) -> DocumentView | None:
    """As the last of the Office formats to be asked, this also explains a file that none can read."""
    kind = _kind(file)
    if kind:
        return DocumentView(file, kind)
    streams = ole_streams(file)
    if "EncryptedPackage" in streams or "encrypted-package" in zip_names(file):
        raise LookError(
            "bad_format", f"{file.path} is an encrypted Office file. Ask for a copy without a password."
        )
    is_broken = file.head.startswith((ZIP, OLE)) and not (streams or zip_names(file))
    if is_broken and by_suffix(file.name).module in ("document", "slides"):
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt {file.suffix[1:].upper()} file: the directory of its "
            'contents is missing. Get a new copy; mode="bytes" shows what is there.',
        )
    return None


def _kind(file: File) -> str | None:
    if file.head.startswith(b"{\\rtf"):
        return "RTF"
    if "WordDocument" in ole_streams(file):
        return "DOC"
    names = zip_names(file)
    if "[Content_Types].xml" in names:
        is_word = any(name.startswith("word/document") and name.endswith(".xml") for name in names)
        return "DOCX" if is_word else None
    mimetype = zip_mimetype(file)
    if mimetype.startswith("application/vnd.oasis.opendocument.text"):
        return "ODT"
    is_book = mimetype == "application/epub+zip" or (file.suffix == ".epub" and not mimetype)
    return "EPUB" if is_book and "META-INF/container.xml" in names else None
