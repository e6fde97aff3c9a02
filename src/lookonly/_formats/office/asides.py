"""What a converter gathers beside the body of a document."""

from collections.abc import Callable, Hashable, Iterable

from lookonly._views import markup
from lookonly._views.markup import Block


class Asides:
    """Footnotes and the like, which follow the body, and notes on the whole.

    Attributes:
        comments: Those that are attached to no place in the text.
        margins: The lines of each header and footer.
        editors: The author of each tracked change.
        notes: What a reader should know of the whole.
        damage: A sentence on each fault that may have cost text.
    """

    def __init__(self) -> None:
        self.comments: list[Block] = []
        self.margins: list[Block] = []
        self.editors: set[str] = set()
        self.notes: list[str] = []
        self.damage: list[str] = []
        self._numbers: dict[Hashable, int] = {}
        self._footnotes: dict[int, Block] = {}

    def footnote(self, key: Hashable, lines: Callable[[], Block]) -> str:
        """Return the reference to a footnote or endnote. They are numbered as they are first cited."""
        if key not in self._numbers:
            number = self._numbers[key] = len(self._numbers) + 1
            self._footnotes[number] = markup.item(f"[^{number}]:", lines())
        return f"[^{self._numbers[key]}]"

    def after(self, body: Iterable[Block]) -> list[str]:
        """Return the lines of the whole document."""
        return markup.spaced(
            [
                markup.spaced(body),
                markup.titled("Footnotes", (self._footnotes[each] for each in sorted(self._footnotes))),
                markup.titled("Comments", self.comments),
                markup.titled("Headers and footers", map(list, dict.fromkeys(map(tuple, self.margins)))),
            ]
        )

    def all_notes(self) -> list[str]:
        names = ", ".join(sorted(filter(None, map(markup.one_line, self.editors)))[:10])
        changes = f"Tracked changes{' by ' if names else ''}{names} show as [inserted: …] and [deleted: …]."
        return [*self.notes, changes] if self.editors else self.notes
