"""Views whose parts are values, not whole lines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import shortened
from lookonly._fs import File
from lookonly._text import Text
from lookonly._text.encoding import UTF8
from lookonly._views.view import Content, Lines, Part, Section, Span, TextView

if TYPE_CHECKING:
    from lookonly._views.trees.shape import Sample

_SYNOPSIS_BYTES = 16 * MB


class Shown(NamedTuple):
    """A part as `read` shows it.

    Attributes:
        line: Where it begins in the file, if that is known.
    """

    lines: Lines
    note: str
    line: int | None
    warnings: Sequence[str] = ()


class Excerpt:
    """A stretch of UTF-8 as lines, numbered from `first`."""

    def __init__(self, file: File, first: int) -> None:
        self._text = Text(file, UTF8)
        self._before = first - 1

    def read(self, start: int = 1, column: int = 1) -> Iterator[tuple[int, str]]:
        start = self._text.count() + start + 1 if start < 0 else start - self._before
        return ((self._before + number, line) for number, line in self._text.read(max(start, 1), column))

    def count(self) -> int:
        return self._before + self._text.count()


class DataView(TextView):
    """The file is its exact lines; a part is one value."""

    def show(self, part: str) -> Shown:
        raise NotImplementedError

    def sections(self, part: str | None) -> Iterable[Section]:
        if part is None:
            return super().sections(None)
        try:
            shown = self.show(part)
        except LookError as error:
            if error.kind != "bad_argument" or not part.endswith(".."):
                raise
            onward = Span(self.text, self.show(part.removesuffix("..")).line or 1, self.text.count())
            return [Section(None, lambda: Content(onward))]
        return [Section(None, lambda: Content(shown.lines, [shown.note, *shown.warnings]))]


class TreeView(DataView):
    """A view whose parts are JSON Pointers, and whose outline is the shape of its values."""

    def sample(self, pointer: str) -> "Sample":
        """Return the value at a pointer, or enough of it to show its shape."""
        raise NotImplementedError

    def synopsis(self) -> list[str]:
        if self.file.read_at(_SYNOPSIS_BYTES, 1):
            return super().synopsis()
        return [shortened(part.description.partition(";")[0], 80) for part in islice(self.outline(None), 1)]

    def value(self) -> Any:
        """Return the whole value, for `diff`."""
        raise NotImplementedError

    def members(self, pointer: str) -> Iterable[tuple[Any, Any]]:
        """Return every key or index at a pointer, each with its value or a sample of that."""
        value = self.sample(pointer).value
        return value.items() if isinstance(value, dict) else enumerate(value)

    def outline(self, part: str | None) -> Iterable[Part]:
        from lookonly._views.trees.shape import EVERY_MEMBER, listing, shape

        try:
            return shape(self.sample(part or ""))
        except LookError as error:
            if error.kind != "bad_argument" or not (part and part.endswith(EVERY_MEMBER)):
                raise
        sample = self.sample(part.removesuffix(EVERY_MEMBER))
        return listing(sample, self.members(sample.pointer) if isinstance(sample.value, list | dict) else ())
