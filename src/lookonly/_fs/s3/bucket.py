"""A bucket as one call sees it: each prefix is listed at most once, and afresh in the next call."""

import os
from concurrent.futures import Future, wait
from typing import TypeVar

from lookonly._core.deadline import Deadline, checkpoint, current_call
from lookonly._fs.files import FileChanged
from lookonly._fs.s3.client import Client, Object, Page
from lookonly._fs.s3.failures import StoreFailure

T = TypeVar("T")

Entry = Object | str | None
"""An object, the prefix of a subfolder, or None for keys that must not be asked for."""

_FIRST_PAGE = 200  # keys; short, since every folder on the way to a file costs one
_PAGE = 1000  # the most that S3 gives
_POLL_SECONDS = 0.05


class Bucket:
    """What the folders and files of one root share.

    Attributes:
        identity: Tells this bucket from one of the same name under other settings. It holds no secret.
    """

    def __init__(self, name: str) -> None:
        self.client = Client(name)
        self.identity = name, hash(frozenset(each for each in os.environ.items() if each[0][:4] == "AWS_"))
        self._calls: dict[Deadline, _CallState] = {}

    def listing(self, prefix: str) -> "Listing":
        """Return a folder's listing, whose first page is then on its way."""
        listings = self._state().listings
        if prefix not in listings:
            self.require_working()
            listings[prefix] = Listing(self, prefix)
        return listings[prefix]

    def require_working(self) -> None:
        """Fail at once if the store has failed in this call, or each file of a tree would wait for it."""
        if failure := self._state().failure:
            raise failure.with_traceback(None)

    def result(self, future: "Future[T]", doing: str = "waiting for the object store") -> T:
        """Wait for a request within the call's time limit."""
        while not future.done():
            self.require_working()
            checkpoint(doing)
            wait([future], _POLL_SECONDS)
        error = future.exception()
        if isinstance(error, StoreFailure):
            self._state().failure = error
        elif isinstance(error, FileChanged):
            self._state().listings.clear()
        return future.result()

    def _state(self) -> "_CallState":
        call = current_call()
        if call is None:
            return _CallState()
        if call not in self._calls:
            for ended in [each for each in [*self._calls] if each.is_over]:
                self._calls.pop(ended, None)
        return self._calls.setdefault(call, _CallState())


class _CallState:
    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        self.failure: StoreFailure | None = None


class Listing:
    """The entries of one folder, fetched only as far as they are needed."""

    def __init__(self, bucket: Bucket, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = prefix
        self._first = bucket.client.list(prefix, _FIRST_PAGE)
        self._whole: dict[str, Entry] | None = None
        self._probed: dict[str, dict[str, Entry]] = {}

    @property
    def exists(self) -> bool:
        return any(self._bucket.result(self._first))

    def start(self) -> dict[str, Entry]:
        """Return the entries that cost no further request."""
        if self._whole is None and (first := self._bucket.result(self._first)).token:
            return _named(self._prefix, [first])
        return self.whole()

    def whole(self) -> dict[str, Entry]:
        if self._whole is None:
            self._whole = _named(self._prefix, self._pages())
        return self._whole

    def around(self, name: str) -> dict[str, Entry]:
        """Return entries among which `name` is, if it exists, without listing all of a large folder."""
        # A name of our making is no key, and a store that keeps files may take a backslash for a slash.
        is_odd = name.endswith("#2") or "\\" in name
        if self._whole is not None or is_odd or not self._bucket.result(self._first).token:
            return self.whole()
        if name not in self._probed:
            key, client = self._prefix + name, self._bucket.client
            # A key comes before all others that begin with it.
            as_file, as_folder = client.list(key, 1), client.list(key + "/", 1)
            objects = [each for each in self._bucket.result(as_file).objects if each.key == key]
            prefixes = [key + "/"] if any(self._bucket.result(as_folder)) else []
            self._probed[name] = _named(self._prefix, [Page(objects, prefixes, None)])
        return self._probed[name]

    def _pages(self) -> list[Page]:
        pages = [self._bucket.result(self._first)]
        doing = "listing a large folder of the store (its files can still be read by name)"
        while token := pages[-1].token:
            pages.append(self._bucket.result(self._bucket.client.list(self._prefix, _PAGE, token), doing))
        return pages


def _named(prefix: str, pages: list[Page]) -> dict[str, Entry]:
    """Give each key and prefix a name that a path can hold. One that is taken or impossible gains `#2`."""
    found: list[tuple[str, Entry]] = []
    for page in pages:
        found += [(each[len(prefix) : -1], each) for each in page.prefixes if each.startswith(prefix)]
    folders = {"", *(name for name, _ in found)}
    for page in pages:
        for each in page.objects:
            name = each.key[len(prefix) :]
            is_marker = not each.size and name in folders
            if each.key.startswith(prefix) and not is_marker:
                found.append((name, each))
    entries: dict[str, Entry] = {}
    renamed = []
    for name, entry in dict.fromkeys(found):  # a prefix may end one page and begin the next
        if name in ("", ".", "..") or name in entries:
            renamed.append((name, entry))
        elif "/" not in name:
            entries[name] = entry
    for name, entry in renamed:
        free = name + "#2"
        while free in entries:
            free += "#2"
        # A store or proxy may resolve the dots, and so leave the root.
        entries[free] = None if name in (".", "..") else entry
    return entries
