"""An email: its headers and text, then each attachment as what it is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message
from itertools import islice
from typing import NamedTuple

from lookonly._core.cache import CACHE, weigh_lines
from lookonly._core.errors import LookError
from lookonly._core.limits import ARCHIVE_DEPTH
from lookonly._core.properties import cached_property
from lookonly._core.reply import Image
from lookonly._core.wording import counted, shortened, size_text
from lookonly._fs import File
from lookonly._fs.files import MemoryFile
from lookonly._fs.mail import MESSAGE, Mail, attached_file, header_text, mail_of, payload_of
from lookonly._fs.mail_headers import is_mailbox, is_outlook
from lookonly._text import Text, open_text
from lookonly._views.omissions import Omission
from lookonly._views.view import (
    Content,
    LineList,
    PagedView,
    Part,
    Section,
    Span,
    View,
    first_number,
    unique_names,
)

_SHOWN_HEADERS = ("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject", "Starts", "Ends")
# How a CMS structure names itself: as enveloped in either way, or as signed with the text inside.
_ENVELOPED = (bytes.fromhex("2a864886f70d010703"), bytes.fromhex("2a864886f70d0109100117"))
_SIGNED = bytes.fromhex("2a864886f70d010702")
_ENCRYPTED_TYPES = "multipart/encrypted|enveloped-data|pgp-encrypted|rpmsg-message"
# Senders who name these often mean the larger set, as browsers assume too.
_SUPERSETS = {
    "iso-8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "ks_c_5601-1987": "cp949",
}


class _Converted(NamedTuple):
    lines: list[str]
    notes: list[str]
    headings: list[Part]


class EmailView(PagedView):
    kind = "email"
    is_prose = True

    _depth = 0

    def facts(self) -> list[str]:
        return [*self._attachment_count(), 'mode="text" shows all headers']

    def synopsis(self) -> list[str]:
        return [self.describe(0), *self._attachment_count()]

    def section_names(self) -> Sequence[str]:
        return unique_names([MESSAGE, *(file.name for _, file in self._attachments)])

    def sections(self, part: str | None) -> Iterable[Section]:
        heading = self._heading(part)
        if heading is None:
            return super().sections(part)
        content = self.load(0)
        last = heading.last if heading.name == part else content.lines.count()
        return [Section(None, lambda: content._replace(lines=Span(content.lines, heading.first, last)))]

    def outline(self, part: str | None) -> Iterator[Part]:
        if outer := self._heading(part):
            yield from (each for each in self._converted.headings if outer.first <= each.first <= outer.last)
            return
        for index in self.select(part):
            yield Part(self.names[index], self.describe(index))
            if index == 0:
                yield from self._converted.headings

    def describe(self, index: int) -> str:
        if index == 0:
            return (
                shortened(" · ".join(self._header_lines(("Subject", "From", "Date"))), 240)
                or "headers and text"
            )
        media_type, file = self._attachments[index - 1]
        return f'attachment · {media_type} · {size_text(file.size)} · also at path="{file.path}"'

    def load(self, index: int) -> Content:
        if index == 0:
            lines, notes, _ = self._converted
            return Content(LineList(lines), notes, omissions=self.omissions(None))
        try:
            return _attached_content(self._view_of(index), self.describe(index))
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
            return Content(LineList([]), omissions=[Omission(error.message, unread="a damaged attachment")])

    def omissions(self, part: str | None) -> list[Omission]:
        return list(_unread(mail_of(self.file)))

    def picture(self, part: str | None) -> Image:
        index = self.select(part)[0]
        return self._view_of(index).picture(None) if index else super().picture(part)

    @cached_property
    def _attachments(self) -> list[tuple[str, File]]:
        found = mail_of(self.file).attachments.items()
        return [(media_type, attached_file(self.file, name, data)) for name, (media_type, data) in found]

    @cached_property
    def _converted(self) -> _Converted:
        return CACHE.get((self.file.key, "message"), self._convert, lambda made: weigh_lines(made.lines))

    def _attachment_count(self) -> list[str]:
        return [counted(len(self._attachments), "attachment")] if self._attachments else []

    def _convert(self) -> _Converted:
        lines = self._header_lines(_SHOWN_HEADERS)
        if self._attachments:
            lines.append(f"Attachments: {', '.join(self.names[1:])}")
        notes: list[str] = []
        headings: list[Part] = []
        mail = mail_of(self.file)
        for number, forms in enumerate(mail.bodies):
            text, is_html = _best_form(self.file, number, forms, notes)
            body = LineList.of(text.strip("\r\n").rstrip()).lines
            if is_html and not headings and "#" in text:
                from lookonly._formats.markdown import heading_parts

                headings = heading_parts([""] * (len(lines) + 1) + [*body])
            lines += ["", *body] if body else []
        notes += _remarks(mail.message)
        names = unique_names([*self.names, *(each.name or "" for each in headings)])[len(self.names) :]
        parts = [each._replace(name=name) for each, name in zip(headings, names, strict=True)]
        return _Converted(lines, list(dict.fromkeys(notes)), parts)

    def _header_lines(self, names: Sequence[str]) -> list[str]:
        headers = list(mail_of(self.file).message.raw_items())
        return [
            f"{name}: {header_text(value)}"
            for name in names
            for key, value in headers
            if key.lower() == name.lower()
        ]

    def _heading(self, part: str | None) -> Part | None:
        if part is None or part.removesuffix("..") in self.names:
            return None
        return next((each for each in self._converted.headings if each.name == part.removesuffix("..")), None)

    def _view_of(self, index: int) -> View:
        from lookonly._formats.recognition import view_of

        inner = view_of(self._attachments[index - 1][1])
        if isinstance(inner, EmailView):
            inner._depth = self._depth + 1
            if inner._depth > ARCHIVE_DEPTH:
                raise LookError(
                    "too_large", f"{inner.file.path} is past the limit of {ARCHIVE_DEPTH} nested messages."
                )
        return inner


def view(source: Text | File) -> EmailView | None:
    if isinstance(source, Text):
        return EmailView(source.file)
    return EmailView(source) if is_outlook(source) else None


def _remarks(message: Message) -> Iterator[str]:
    if any(isinstance(each, CloseBoundaryNotFoundDefect) for each in message.defects):
        yield "The message is truncated: its last part may be incomplete."
    if (message.epilogue or "").strip():
        yield 'Text follows the last part, as in a mailbox of several messages; mode="text" shows it.'


def _unread(mail: Mail) -> Iterator[Omission]:
    types = " ".join([str(mail.message["Content-Type"]), *(kind for kind, _ in mail.attachments.values())])
    openings = b"".join(data[:24] for name, (_, data) in mail.attachments.items() if name.endswith(".p7m"))
    if re.search(_ENCRYPTED_TYPES, types.lower()) or any(each in openings for each in _ENVELOPED):
        yield Omission("The message is encrypted, so only its headers can be read.", unread="encrypted text")
    elif _SIGNED in openings:
        yield Omission("What is inside its S/MIME signature is not unpacked.", unread="signed content")
    if kind := mail.message["Outlook-Item"]:
        what = f"This is an Outlook item of class {shortened(str(kind), 80)}, whose own fields are left out."
        yield Omission(what, unread="fields of an Outlook item")


def _best_form(file: File, number: int, forms: list[Message], notes: list[str]) -> tuple[str, bool]:
    """Return a body's text, and whether it came from HTML or RTF."""
    texts = {}
    for at, form in enumerate(forms):
        payload = MemoryFile(payload_of(form), file.path, "", (file.key, number, at))
        if form.get_content_type() != "text/rtf" or not payload.head.startswith(b"{\\rtf"):
            texts[form.get_content_type() == "text/html"] = _text_of(form, payload, notes)
        elif converted := _from_rtf(payload):
            notes.append("The RTF text is shown as Markdown.")
            return converted, True
    plain, html = texts.get(False, ""), texts.get(True, "")
    if not html.strip():
        return plain, False
    if not _says_more(html, plain):
        notes.append("The plain text is shown, and its HTML form left out.")
        return plain, False
    from lookonly._formats.html import to_markdown

    notes.append("The HTML text is shown as Markdown.")
    return to_markdown(html), True


def _from_rtf(file: File) -> str:
    from lookonly._formats import document

    return "\n".join(line for _, line in document.DocumentView(file, "RTF").content().lines.read())


def _says_more(html: str, plain: str) -> bool:
    """The plain form is the shorter, but it has no tables, may lack links, and in a newsletter is a stub."""
    addresses = re.findall(r"(?i)href=[\"']?(https?:[^\"'&<>\s]+)", html)[:100]
    return (
        "<table" in html.lower()
        or any(address.rstrip("/") not in plain for address in addresses)
        or len(plain.strip()) <= len(re.sub(r"<[^<>]*>", "", html)) / 2
    )


def _text_of(form: Message, file: File, notes: list[str]) -> str:
    charset = form.get_content_charset() or "utf-8"
    try:
        return file.read_all().decode(_SUPERSETS.get(charset, charset))
    except (LookupError, ValueError):
        text = open_text(file)
    notes.append(f"The text is not valid {charset}, and is read as {text.encoding if text else 'utf-8'}.")
    return text.whole() if text else file.read_all().decode(errors="replace")


def _attached_content(inner: View, description: str) -> Content:
    if inner.is_picture:
        inner = inner.document()
    if inner.is_picture or inner.is_binary or is_mailbox(inner.file.name, inner.file.head):
        omission = Omission(f"{description}, where read shows it", unread="an attachment to open by its path")
        return Content(LineList([]), omissions=[omission])
    sections = list(inner.sections(None))
    if len(sections) == 1:
        content = sections[0].load()
        return content._replace(notes=[inner.title, *content.notes])
    return Content(_Joined(sections), [inner.title])


class _Joined:
    """The pages, slides or sheets of an attachment as one run of lines."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self._sections = sections

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        start = first_number(self, start)
        for number, line in islice(enumerate(self._lines(), 1), start - 1, None):
            yield number, line[column - 1 if number == start else 0 :]

    def count(self) -> int:
        return sum(1 for _ in self._lines())

    def _lines(self) -> Iterator[str]:
        for section in self._sections:
            content = section.load()
            yield from (f"[{note}]" for note in (section.name, *content.remarks) if note)
            yield from (line for _, line in content.lines.read())
