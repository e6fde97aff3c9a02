"""An mbox file as a folder of messages, and the line that tells one message from another in a listing."""

import re
import sys
from array import array

from lookonly._core.cache import CACHE
from lookonly._core.deadline import Timeout, checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import MB, WHOLE_FILE_BYTES
from lookonly._core.wording import shortened
from lookonly._fs.compression import decompressed
from lookonly._fs.files import HEAD, File, MemoryFile, SliceFile
from lookonly._fs.folders import Folder, Link
from lookonly._fs.mail_headers import SEPARATOR, SEPARATOR_BYTES, is_mail, is_mailbox

_NEXT_SEPARATOR = rb"\n" + SEPARATOR
_QUOTED_FROM = re.compile(rb"\n>(>*From )")
_NAME = re.compile(r"(\d{1,12})(?:\.eml)?")


class _Index:
    """Where the messages begin, as far as the file has been scanned. A later call goes on from there."""

    def __init__(self) -> None:
        self.starts = array("q", [0])
        self.scanned = 0
        self.is_whole = False

    def copy(self) -> "_Index":
        other = _Index()
        other.starts, other.scanned, other.is_whole = self.starts[:], self.scanned, self.is_whole
        return other

    def extend(self, file: File, count: int) -> None:
        while len(self.starts) <= count and not self.is_whole:
            checkpoint("finding messages", self.scanned, file.known_size)
            block = file.read_at(self.scanned, MB + SEPARATOR_BYTES)
            self.is_whole = len(block) < MB + SEPARATOR_BYTES
            found = [each.start() for each in re.finditer(_NEXT_SEPARATOR, block)]
            self.starts.extend(self.scanned + at + 1 for at in found if at < MB or self.is_whole)
            self.scanned += len(block) if self.is_whole else MB


class MailboxFolder(Folder):
    """Its messages are named by their order in the file: `000001.eml`, or `1` for short."""

    def __init__(self, file: File, parent: Folder) -> None:
        super().__init__(file.path, (*parent.parts, file.path.rpartition("/")[2]), parent, parent.denies)
        self.nesting = parent.nesting_inside(file)
        self.remarks = ("mailbox", 'read with mode="text" shows its lines')
        self._file = file
        self._index = _Index()

    def open(self, name: str) -> File | Folder | Link:
        short = _NAME.fullmatch(name)
        return super().open(_name_of(int(short[1])) if short else name)

    def size_of(self, name: str) -> int | None:
        return self._slice(name).size

    def peek(self, name: str, count: int) -> bytes | None:
        return self._slice(name).read_at(0, count)

    def _scan(self) -> list[tuple[str, str]]:
        count = len(self._indexed(sys.maxsize).starts)
        return [(_name_of(number), "file") for number in range(1, count + 1)]

    def _open(self, name: str) -> File:
        message = self._slice(name)
        if message.size > WHOLE_FILE_BYTES:
            return message
        data = _QUOTED_FROM.sub(rb"\n\1", message.read_all())
        return MemoryFile(data, message.path, name, (message.key, "message"), message.mtime)

    def _slice(self, name: str) -> File:
        """Return a message as it is stored, without the line that separates it from the one before."""
        number = int(found[1]) if (found := _NAME.fullmatch(name)) else 0
        index = self._indexed(number)
        if not 1 <= number <= len(index.starts):
            raise LookError("not_found", f"{self.path_of(name)} does not exist. find lists the messages.")
        start = index.starts[number - 1]
        start += self._file.read_at(start, SEPARATOR_BYTES).find(b"\n") + 1
        end = index.starts[number] if number < len(index.starts) else index.scanned
        return SliceFile(self._file, start, end - start, self.path_of(name), name, self._file.mtime)

    def _indexed(self, count: int) -> _Index:
        """Return an index that says where this many messages end."""
        if len(self._index.starts) <= count and not self._index.is_whole:
            key = (self._file.key, "mailbox")
            # Extend a copy, since another thread may be using the one in the cache.
            self._index = CACHE.get(key, _Index).copy()
            try:
                self._index.extend(self._file, count)
            except Timeout as timeout:
                raise Timeout(f"{timeout} To a server, the same call again gets further.") from None
            finally:
                CACHE.put(key, self._index, 8 * len(self._index.starts))
        return self._index


def open_mailbox(file: File, parent: Folder) -> Folder | None:
    """Open a file of `parent` as a folder, or return None if it is no mbox."""
    inside = decompressed(file)
    return MailboxFolder(inside, parent) if is_mailbox(inside.name, inside.head) else None


def is_maildir(folder: Folder) -> bool:
    try:
        return all(isinstance(folder.open(name), Folder) for name in ("cur", "new"))
    except LookError:
        return False


def _name_of(number: int) -> str:
    return f"{number:06}.eml"


def letter_facts(folder: Folder, name: str) -> list[str]:
    """Return the date, sender and subject of a listed message of an mbox or Maildir."""
    if not (isinstance(folder, MailboxFolder) or folder.parts[-1:] in (("cur",), ("new",))):
        return []
    head = folder.peek(name, HEAD) or b""
    if not is_mail(name, head):
        return []
    from email.parser import BytesHeaderParser
    from email.utils import parsedate_tz

    from lookonly._fs.mail import header_text

    block = re.split(rb"\n\r?\n", head, maxsplit=1)[0]
    fields = {key.lower(): value for key, value in BytesHeaderParser().parsebytes(block).raw_items()}
    date, sender, subject = (header_text(fields.get(key, "")[:2000]) for key in ("date", "from", "subject"))
    if moment := parsedate_tz(date):
        date = "{:04}-{:02}-{:02} {:02}:{:02}".format(*moment[:5])
    return [each for each in (shortened(date, 40), shortened(sender, 60), shortened(subject, 100)) if each]
