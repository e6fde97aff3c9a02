"""Tells a message or a mailbox from other files. Every file is asked, so no parser is loaded."""

import re
from collections.abc import Iterator

from lookonly._fs.files import File, suffix_of

_OF_A_LETTER = {b"from", b"subject"}
_OF_A_MAILER = {b"mime-version", b"message-id", b"received"}
_USUAL = _OF_A_LETTER | _OF_A_MAILER | {b"to", b"date", b"content-type"}
# These can open with the very same fields, and are edited as text.
_LOOKALIKES = (".yaml", ".yml", ".patch", ".diff")
_IN_A_MAILDIR = re.compile(r"\d{9,}[._]\w+\..|.*[:;!]2,[A-Za-z]*$")
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

SEPARATOR = (
    rb"From (?![0-9a-f]{4,64} Mon Sep 17 00:00:00 2001)"  # with which git opens a patch
    rb"(?:[^\n]{0,300}\d:\d\d[^\n]{0,100}|[^\s]{0,300} ?\r?)\n(?=>?[!-9;-~]{1,80}:|>From )"
)
"""The line before each message of an mbox. Not every writer quotes a "From " in a text, so more must fit."""
SEPARATOR_BYTES = 1024


def is_mail(name: str, head: bytes) -> bool:
    """Whether a file with this name and these first bytes is one message."""
    head = head.removeprefix(b"\xef\xbb\xbf")
    if name[-4:].lower() == ".eml":
        # Under any other name, a "From " line opens a mailbox of many messages, or a patch.
        return not _USUAL.isdisjoint(_fields(re.sub(rb"\A(?:>?From .*\n)+", b"", head)))
    if not head[:80].partition(b":")[0].replace(b"-", b"").isalnum():
        return False
    fields = set(_fields(head))
    is_mailed = fields & _OF_A_MAILER or _IN_A_MAILDIR.match(name)
    return bool(fields & _OF_A_LETTER and is_mailed) and suffix_of(name) not in _LOOKALIKES


def is_mailbox(name: str, head: bytes) -> bool:
    """Whether a file with this name and these first bytes is an mbox."""
    if not head.startswith(b"From ") or suffix_of(name) in (".eml", *_LOOKALIKES):
        return False
    return re.match(SEPARATOR, head) is not None and is_mail(".eml", head)


def is_outlook(file: File) -> bool:
    """Whether it is an Outlook message: an OLE file whose directory opens with that format's names."""
    if not file.head.startswith(_OLE):
        return False
    if file.suffix in (".msg", ".oft"):
        return True
    if file.head[30:31] not in (b"\x09", b"\x0c"):
        return False
    first = int.from_bytes(file.head[48:52], "little")
    names = file.read_at((first + 1) << file.head[30], 512).decode("utf-16-le", "replace")
    return re.search(r"__(?:substg1|(?:properties|nameid|recip|attach)_version1)\.0", names) is not None


def _fields(head: bytes) -> Iterator[bytes]:
    start = 0
    while end := head.find(b"\n", start) + 1:
        if head[start] not in b" \t":
            field, colon, _ = head[start:end].partition(b":")
            if not colon or b" " in field:
                return
            yield field.lower()
        start = end
