"""An email message: its body, and its attachments as files."""

import re
from collections.abc import Iterator
from email import message_from_bytes
from email.errors import HeaderParseError
from email.feedparser import BytesFeedParser
from email.header import decode_header
from email.message import Message
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import WORKER_BYTES
from lookonly._core.wording import escape_name, shortened, size_text
from lookonly._fs.files import File, MemoryFile
from lookonly._fs.folders import Folder
from lookonly._fs.mail_headers import is_outlook

MESSAGE = "message"
"""What the text is called, and so no attachment is."""
_ENCODED_WORDS = r"(?:=\?[^?\s]+\?[bqBQ]\?[^?]*\?=(?: (?==\?))?)+"
_BODY_TYPES = ("text/plain", "text/html", "text/rtf")


class Mail(NamedTuple):
    """A parsed message.

    Attributes:
        message: The whole of it, for its headers.
        bodies: Its texts in order, each as the alternative forms that it was sent in.
        attachments: The media type and bytes of each, by a name that is fit for a path.
    """

    message: Message
    bodies: list[list[Message]]
    attachments: dict[str, tuple[str, bytes]]


def mail_of(file: File) -> Mail:
    return CACHE.get((file.key, "mail"), lambda: _parse(mime_of(file)), lambda _: 2 * file.size)


def mime_of(file: File) -> File:
    """Return a message in the form in which mail is sent."""
    if not is_outlook(file):
        return file
    from lookonly._fs.outlook import as_mime

    return MemoryFile(as_mime(file), file.path, file.name, (file.key, "MIME"), file.mtime)


def payload_of(part: Message) -> bytes:
    """Return a part's content, decoded from base64 or quoted-printable."""
    inner = part.get_payload() if part.is_multipart() else None
    if isinstance(inner, list):
        data = b"\n".join(each.as_bytes() for each in inner if isinstance(each, Message))
        # The parser takes an attached message as it stands, even one that was wrongly sent in base64.
        is_encoded = str(part.get("Content-Transfer-Encoding", "")).strip().lower() == "base64"
        return (
            payload_of(message_from_bytes(b"Content-Transfer-Encoding: base64\n" + data))
            if is_encoded
            else data
        )
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def header_text(value: str) -> str:
    """Return a header's value on one line, with its encoded words and raw 8-bit bytes decoded."""
    text = " ".join(_decoded(value.encode("utf-8", "surrogateescape"), None).split())
    return " ".join(re.sub(_ENCODED_WORDS, _decoded_words, text).split()) if "=?" in text else text


def _decoded_words(words: re.Match[str]) -> str:
    try:
        pieces = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(piece if isinstance(piece, str) else _decoded(piece, charset) for piece, charset in pieces)


def _decoded(data: bytes, charset: str | None) -> str:
    for codec in filter(None, (charset, "utf-8")):
        try:
            return data.decode(codec.partition("*")[0])
        except (LookupError, ValueError):
            continue
    return data.decode("cp1252", "replace")


def _parse(file: File) -> Mail:
    file.require_whole()
    # Python's parser keeps a string for each line, and an object for each part.
    needs = (3 * len(each) + 70 * each.count(b"\n") + 2000 * each.count(b"\n--") for each in file.blocks())
    if sum(needs) > WORKER_BYTES:
        raise LookError(
            "too_large",
            f"{file.path} has too many lines or parts to be parsed in the limit of {size_text(WORKER_BYTES)} "
            'of memory. mode="text" takes any size.',
        )
    parser = BytesFeedParser()
    try:
        for block in file.blocks(3 if file.head.startswith(b"\xef\xbb\xbf") else 0):
            parser.feed(block)
        mail = Mail(parser.close(), [], {})
        mail.bodies.extend(_sorted_out(mail.message, mail.attachments))
    except (RecursionError, ValueError, LookupError, TypeError) as error:
        cause = "its parts are nested too deeply" if isinstance(error, RecursionError) else error
        raise LookError(
            "bad_format", f'{file.path} is a corrupt email ({cause}). mode="text" shows its lines.'
        ) from None
    return mail


def _sorted_out(part: Message, attachments: dict[str, tuple[str, bytes]]) -> Iterator[list[Message]]:
    """Yield the bodies in a part, and add all else in it to `attachments`."""
    kind = part.get_content_type()
    children = part.get_payload() if kind.startswith("multipart/") else None
    if isinstance(children, list):
        groups = [list(_sorted_out(each, attachments)) for each in children if isinstance(each, Message)]
        if kind == "multipart/alternative" and all(len(group) <= 1 for group in groups):
            yield from filter(None, [[form for group in groups for body in group for form in body]])
        else:
            yield from (body for group in groups for body in group)
    elif children is not None or (
        kind in _BODY_TYPES and part.get_content_disposition() != "attachment" and not part.get_filename()
    ):
        yield [part]
    else:
        attachments[_free_name(part, attachments)] = kind, payload_of(part)


def _free_name(part: Message, taken: dict[str, tuple[str, bytes]]) -> str:
    name = header_text(part.get_filename() or "").replace("\\", "/").rpartition("/")[2].strip(". ")
    if not name:
        import mimetypes

        # A new table, since the module's own would read the system's files.
        known = mimetypes.MimeTypes().types_map_inv[True].get(part.get_content_type(), [""])
        name = f"attachment{known[0] if part.get_content_type() != 'text/calendar' else '.ics'}"
    stem, dot, suffix = name.rpartition(".") if "." in name else (name, "", "")
    stem, suffix = shortened(stem, 100), suffix[:20]
    name, number = stem + dot + suffix, 1
    while name in taken or name == MESSAGE:
        number = max(number + 1, len(taken) if number > 9 else 0)
        name = f"{stem}#{number}{dot}{suffix}"
    return name


class MailFolder(Folder):
    """The attachments of a message, for a path that goes through it."""

    def __init__(self, file: File, parent: Folder) -> None:
        super().__init__(file.path, (*parent.parts, file.path.rpartition("/")[2]), parent, parent.denies)
        self.nesting = parent.nesting_inside(file)
        self._file = file
        self._attachments = mail_of(file).attachments

    def size_of(self, name: str) -> int | None:
        return len(self._attachments[name][1])

    def _scan(self) -> list[tuple[str, str]]:
        return [(name, "file") for name in self._attachments]

    def _open(self, name: str) -> File:
        if name not in self._attachments:
            raise LookError("not_found", f"{self.path_of(name)} does not exist.")
        return attached_file(self._file, name, self._attachments[name][1])


def attached_file(message: File, name: str, data: bytes) -> File:
    return MemoryFile(data, f"{message.path}/{escape_name(name)}", name, (message.key, name), message.mtime)
