"""Trees that must be parsed whole. A large one is parsed in the worker, and stays there."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from lookonly._fs import File
from lookonly._text import Text
from lookonly._text.codec import Encoding
from lookonly._views.trees.views import TreeView
from lookonly._views.view import Part

T = TypeVar("T")

_PARSED_HERE = 256 * 1024  # bytes, which take about as long as starting a worker
_FIRST_ENTRIES = 2000


class ParsedView(TreeView):
    def is_light(self) -> bool:
        """Whether parsing needs so little time and memory that it can be done in this process."""
        return not self.file.read_at(_PARSED_HERE, 1)

    def run(self, method: Callable[..., T], *arguments: object) -> T:
        """Call a method that parses the file and returns plain data."""
        if self.is_light():
            with suppress(RecursionError):  # the worker has room for more
                return method(self, *arguments)
        from lookonly._worker import in_worker

        self.file.require_whole()
        text = self.text
        result, encoding, strays = in_worker(self._run_anew, self.file, text.encoding, method, arguments)
        text.encoding, text.strays = encoding, text.strays + strays  # for the header
        return result

    @classmethod
    def _run_anew(
        cls, file: File, encoding: Encoding, method: Callable[..., T], arguments: tuple[object, ...]
    ) -> tuple[T, Encoding, int]:
        view = cls(Text(file, encoding))
        return method(view, *arguments), view.text.encoding, view.text.strays

    def outline(self, part: str | None) -> Iterator[Part]:
        start, stop = 0, _FIRST_ENTRIES
        while True:
            entries = self.run(ParsedView._entries, part, start, stop)
            yield from entries
            if start + len(entries) < stop:
                return
            start, stop = stop, stop * 3

    def _entries(self, part: str | None, start: int, stop: int) -> list[Part]:
        return list(islice(super().outline(part), start, stop))
