"""Rewrites an Outlook `.msg` file as a MIME message, which is then read like any other.

The file is an OLE container of numbered properties: see [MS-OXMSG], and [MS-OXPROPS] for the numbers.
"""

import base64
import struct
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.parser import HeaderParser
from email.utils import format_datetime
from typing import Any
from urllib.parse import quote

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._fs.files import File
from lookonly._fs.outlook_rtf import codec_of, html_in

_CLASS, _SUBJECT, _TRANSPORT_HEADERS = 0x001A, 0x0037, 0x007D
_SENT, _DELIVERED, _STARTS, _ENDS = 0x0039, 0x0E06, 0x0060, 0x0061
_PLAIN, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_CODE_PAGE, _INTERNET_CODE_PAGE, _LOCALE = 0x3FFD, 0x3FDE, 0x3FF1
_RECIPIENT_KIND, _RECIPIENT_FIELDS = 0x0C15, {1: "To", 2: "Cc", 3: "Bcc"}
_DISPLAYED = {"To": 0x0E04, "Cc": 0x0E03, "Bcc": 0x0E02}
# A person's name, SMTP address, and address of any type.
_AUTHOR, _SENDER, _RECIPIENT = (0x0042, 0x5D02, 0x0065), (0x0C1A, 0x5D01, 0x0C1F), (0x3001, 0x39FE, 0x3003)
_DATA, _MEDIA_TYPE, _NAMES, _LINKS = 0x3701, 0x370E, (0x3707, 0x3704, 0x3001), (0x370D, 0x3708)
_PROPERTIES = "__properties_version1.0"
_TOP_HEADER, _EMBEDDED_HEADER, _OTHER_HEADER = 32, 24, 8  # bytes before the properties of a fixed size
_MOST_RTF = 4 * MB  # it is unpacked in Python, with no look at the clock

# The system code page that goes with a language, or with the code page in which a message travelled.
_BY_LOCALE = {0x0404: 950, 0x0C04: 950, 0x0804: 936, 0x0411: 932, 0x0412: 949, 0x041E: 874, 0x042A: 1258}
_BY_LOCALE |= {0x0408: 1253, 0x041F: 1254, 0x040D: 1255, 0x0401: 1256, 0x0429: 1256}
_BY_LOCALE |= dict.fromkeys((0x0405, 0x040E, 0x0415, 0x0418, 0x041A, 0x041B, 0x0424), 1250)
_BY_LOCALE |= dict.fromkeys((0x0402, 0x0419, 0x0422, 0x0423), 1251)
_BY_LOCALE |= dict.fromkeys((0x0425, 0x0426, 0x0427), 1257)
_BY_INTERNET = {20866: 1251, 21866: 1251, 28595: 1251, 28592: 1250, 28597: 1253, 28599: 1254}
_BY_INTERNET |= {50220: 932, 50221: 932, 50222: 932, 51932: 932, 51949: 949, 54936: 936}


def as_mime(file: File) -> bytes:
    import olefile

    file.require_whole()
    try:
        _require_sane_header(file)
        with olefile.OleFileIO(file.stream()) as ole:
            # olefile follows a chain of sectors, even in a circle, for as long as a stream claims to be.
            sizes = [entry.size for entry in ole.direntries if entry]
            if sum(sizes[1:]) > file.size or sizes[0] > file.size:
                raise ValueError("it is shorter than its contents")
            if not ole.exists(_PROPERTIES):
                raise ValueError("its list of properties is missing")
            return _message(_Item(ole, ole.root, [], _TOP_HEADER))
    except (OSError, ValueError, LookupError, OverflowError, RecursionError, struct.error) as error:
        raise LookError(
            "bad_format",
            f"{file.path} is a truncated or corrupt Outlook message ({error}). Get a new copy; "
            'mode="bytes" shows what is there.',
        ) from None


def _require_sane_header(file: File) -> None:
    shift, table, mini_table, index = struct.unpack_from("<30xH12xI16xI4xI", file.head)
    if shift not in (9, 12) or max(table, mini_table, index) << shift > file.size:
        raise ValueError("its header cannot be right")


class _Item:
    """A message, recipient or attachment, and its properties."""

    def __init__(self, ole: Any, entry: Any, path: list[str], header: int, codec: str = "cp1252") -> None:
        self._ole, self._path = ole, path
        self.entries = {kid.name.lower(): kid for kid in entry.kids}
        fixed = (self.stream(_PROPERTIES) or b"")[header:]
        records = struct.iter_unpack("<HH4xQ", fixed[: len(fixed) // 16 * 16])
        self.numbers: dict[int, int] = {
            tag: value & 0xFFFFFFFF if kind == 3 else value for kind, tag, value in records if kind in (3, 64)
        }
        """Its integers and times."""
        internet = self.numbers.get(_INTERNET_CODE_PAGE, 0)
        pages = (
            self.numbers.get(_CODE_PAGE),
            _BY_LOCALE.get(self.numbers.get(_LOCALE, 0)),
            _BY_INTERNET.get(internet, internet if internet < 2000 else None),
        )
        self.codec = next(filter(None, map(codec_of, pages)), codec)

    def stream(self, name: str) -> bytes | None:
        entry = self.entries.get(name)
        if entry is None or entry.entry_type != 2:
            return None
        checkpoint("reading")
        data: bytes = self._ole.openstream([*self._path, name]).read()
        if len(data) < entry.size:
            raise ValueError("a part of it is cut short")
        return data

    def data(self, tag: int) -> bytes | None:
        return self.stream(f"__substg1.0_{tag:04x}0102")

    def text(self, *tags: int) -> str:
        """Return the first of these properties that holds any."""
        for tag in tags:
            if data := self.stream(f"__substg1.0_{tag:04x}001f"):
                return data.decode("utf-16-le", "replace").rstrip("\0")
            if data := self.stream(f"__substg1.0_{tag:04x}001e"):
                with suppress(UnicodeDecodeError):  # whatever the code page says, other writers use this
                    return data.decode("iso2022_jp" if b"\x1b$B" in data else "utf-8").rstrip("\0")
                return data.decode(self.codec, "replace").rstrip("\0")
        return ""

    def time(self, tag: int) -> str:
        with suppress(OverflowError):
            if ticks := self.numbers.get(tag):
                return format_datetime(datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7))
        return ""

    def person(self, tags: tuple[int, int, int]) -> str:
        name, address = self.text(tags[0]), self.text(*tags[1:])
        if name and (address in name or "@" not in address):  # Exchange's own addresses tell nothing
            return name
        return f"{name} <{address}>" if name else address

    def children(self, prefix: str, header: int = _OTHER_HEADER) -> Iterator["_Item"]:
        for name in sorted(name for name in self.entries if name.startswith(prefix)):
            yield _Item(self._ole, self.entries[name], [*self._path, name], header, self.codec)


def _message(item: _Item) -> bytes:
    forms = _multipart("alternative", list(_bodies(item)))
    attachments = [_attachment(each) for each in item.children("__attach_version1.0_")]
    lines = (f"{name}: {' '.join(value.split())}\n" for name, value in _headers(item) if value.strip())
    return "".join(lines).encode("utf-8", "replace") + _multipart("mixed", [forms, *attachments])


def _headers(item: _Item) -> Iterator[tuple[str, str]]:
    """Yield the fields as Outlook shows them, then the others that the message arrived with."""
    text = item.text(_TRANSPORT_HEADERS).lstrip()
    arrived = HeaderParser().parsestr(text.partition("\n")[2] if text.startswith("Microsoft Mail") else text)
    author, sender = item.person(_AUTHOR), item.person(_SENDER)
    fields = {"From": author or sender}
    if author and item.text(_AUTHOR[2]).lower() not in ("", item.text(_SENDER[2]).lower()):
        fields["Sender"] = sender
    if "@" not in fields["From"]:
        fields["From"] = str(arrived["From"] or fields["From"])
    recipients = [
        (_RECIPIENT_FIELDS.get(each.numbers.get(_RECIPIENT_KIND, 1) & 3, "To"), each.person(_RECIPIENT))
        for each in item.children("__recip_version1.0_")
    ]
    for name, tag in _DISPLAYED.items():
        fields[name] = ", ".join(person for kind, person in recipients if kind == name) or item.text(tag)
    fields["Date"] = str(arrived["Date"] or item.time(_SENT) or item.time(_DELIVERED))
    fields["Subject"] = item.text(_SUBJECT)
    kind = item.text(_CLASS)
    if not kind.upper().startswith(("IPM.NOTE", "IPM.POST", "REPORT.")):
        fields |= {"Outlook-Item": kind, "Starts": item.time(_STARTS), "Ends": item.time(_ENDS)}
    yield from fields.items()
    taken = {name.lower() for name, value in fields.items() if value}
    for name, value in arrived.raw_items():
        if name.lower() not in taken and not name.lower().startswith("content-"):
            yield name, value


def _bodies(item: _Item) -> Iterator[bytes]:
    plain, html = item.text(_PLAIN), item.text(_HTML)
    if plain:
        yield _part("text/plain; charset=utf-8", plain.encode())
    if data := item.data(_HTML):
        yield _part(f"text/html; charset={codec_of(item.numbers.get(_INTERNET_CODE_PAGE)) or 'utf-8'}", data)
    elif html:
        yield _part("text/html; charset=utf-8", html.encode())
    elif (packed := item.data(_RTF)) and not (plain and len(packed) > _MOST_RTF):
        rtf = _unpacked(packed)
        if b"\\fromhtml" in rtf[:1000]:
            yield _part("text/html; charset=utf-8", html_in(rtf).encode())
        elif not (plain and b"\\fromtext" in rtf[:1000]):
            yield _part("text/rtf", rtf)


def _unpacked(packed: bytes) -> bytes:
    from compressed_rtf import decompress

    if len(packed) > _MOST_RTF:
        raise ValueError(f"its only text is over {_MOST_RTF // MB} MB of compressed RTF")
    try:
        rtf: bytes = decompress(packed)
    except Exception as error:  # the library has no class of its own
        raise ValueError(f"its RTF text cannot be unpacked: {error}") from None
    return rtf


def _attachment(item: _Item) -> bytes:
    name, kind = item.text(*_NAMES), item.text(_MEDIA_TYPE).partition(";")[0].strip().lower()
    data = item.data(_DATA)
    for inner in item.children(f"__substg1.0_{_DATA:04x}000d", _EMBEDDED_HEADER):
        if _PROPERTIES in inner.entries:
            title = item.text(_NAMES[2]) or inner.text(_SUBJECT) or "attachment"
            name = title.removesuffix(".msg").replace("/", "-").replace("\\", "-") + ".eml"
            return _part("application/octet-stream", _message(inner), name)
        # An OLE object, such as a pasted picture, keeps its content in its largest stream.
        data = max((inner.stream(each) or b"" for each in inner.entries), key=len, default=b"")
    if data is None and (link := item.text(*_LINKS)):
        return _part("text/plain", f"Only a link is attached: {link}\n".encode(), f"{name}.txt")
    if kind == "multipart/signed" and data:
        return data  # the whole of a signed message, as it was sent
    is_plain = kind.isascii() and kind.isprintable() and not kind.startswith(("multipart/", "message/"))
    return _part(kind if is_plain and "/" in kind else "application/octet-stream", data or b"", name)


def _part(kind: str, data: bytes, name: str | None = None) -> bytes:
    header = f"Content-Type: {kind}\nContent-Transfer-Encoding: base64\n"
    if name is not None:
        header += f"Content-Disposition: attachment; filename*=utf-8''{quote(name, safe='')}\n"
    return f"{header}\n".encode() + base64.encodebytes(data)


def _multipart(kind: str, parts: list[bytes]) -> bytes:
    boundary = f"=_outlook_{kind}"
    body = b"".join(f"--{boundary}\n".encode() + part + b"\n" for part in parts or [b"\n"])
    header = f'Content-Type: multipart/{kind}; boundary="{boundary}"\n\n'
    return header.encode() + body + f"--{boundary}--\n".encode()
