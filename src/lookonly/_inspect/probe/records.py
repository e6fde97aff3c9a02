"""What a look may do, and the plain records in which it answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from types import MappingProxyType
from typing import Any, NamedTuple

GRANT_EVALUATE = "--grant evaluate"


class Look(NamedTuple):
    """The terms of one call.

    Attributes:
        evaluate: Whether properties, `__repr__`, `__getattr__` and `__getitem__` may run.
        source: Whether source text may be shown.
        private: Whether names that start with an underscore are wanted.
        seconds: How long a search may go on.
        tick: Called now and then in a long loop; it raises if the call must stop.
        secret: The level of secrecy of what is being shown, by the names on the way to it.
        variables: The namespace that expressions start from.
    """

    evaluate: bool = False
    source: bool = True
    private: bool = False
    seconds: float = 10.0
    tick: Callable[[], None] = lambda: None
    secret: int = 0
    variables: Mapping[str, Any] = MappingProxyType({})


class Refusal(Exception):
    """A failure to report. `kind` is a LookError's; `missing` and `choices` feed a "did you mean"."""

    def __init__(self, kind: str, message: str, missing: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.message = message
        self.missing = missing
        self.choices = list(islice(choices, 2000))

    def as_record(self) -> dict[str, Any]:
        return {"kind": self.kind, "message": self.message, "missing": self.missing, "choices": self.choices}


class Entry(NamedTuple):
    """One line: an expression or line number and its text, or with no label a note.

    `file` names the source file that the text is quoted from, if it is.
    """

    label: str | int | None
    text: str
    file: str = ""


class Section(NamedTuple):
    """A run of entries that can be entered at any of them.

    Attributes:
        heading: A note above whichever entry comes first on a page.
        size: How many entries there are. None, for the last section only, when that is not known.
        entries: Yields them, less the given number at the start.
        sample: If not 0, the first page ends after this many.
    """

    heading: str
    size: int | None
    entries: Callable[[int], Iterator[Entry]]
    sample: int = 0


def section_of(heading: str, entries: Iterable[Entry]) -> Section:
    held = list(entries)
    return Section(heading, len(held), lambda skip: iter(held[skip:]))


def remark(text: str) -> Section:
    return section_of("", [Entry(None, text)])


def amount(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
