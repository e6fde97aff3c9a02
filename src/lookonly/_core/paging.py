"""Cuts rows to the budget and writes the header and footer. Nothing else knows the budget."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lookonly._core.budget import Budget, encodable
from lookonly._core.errors import LookError
from lookonly._core.limits import MIN_BUDGET
from lookonly._core.reply import END, Image, Reply
from lookonly._core.wording import escape_start, show_breaks

CUT = "… [cut to fit]"
_RANGE_BYTES = 64  # room for the " · lines 1-180" that closes a header


class Row(NamedTuple):
    """One line of a reply, and the arguments that make a reply begin with it.

    A row with no label is a `# ` note. Neighbouring rows with the same `start` and `part` stay on
    one page, so a note that introduces a line takes that line's position.
    """

    label: int | str | None
    text: str
    start: int
    part: str | None = None

    def is_with(self, other: "Row") -> bool:
        """Whether the two must stay on one page."""
        return self.start == other.start and self.part == other.part


class Pause(Row):
    """A note that ends the page early. The footer resumes at its position."""


def note(text: str, start: int, part: str | None = None) -> Row:
    return Row(None, text, start, part)


class Pager:
    """Makes the one page that answers a call.

    Args:
        budget: The most that the reply may take.
        tool: The tool that was called.
        arguments: What it was called with; the footer repeats these, moved on.
    """

    def __init__(self, budget: Budget, tool: str, arguments: dict[str, Any]) -> None:
        self._budget = budget
        self._tool = tool
        self._arguments = arguments

    def continuing(self, **arguments: Any) -> "Pager":
        """Return a pager whose footer has these arguments in place of those that the call gave."""
        return Pager(self._budget, self._tool, {**self._arguments, **arguments})

    @property
    def excerpt_bytes(self) -> int:
        """How much of a page one search hit may take."""
        return max(self._budget.most // 20, 300)

    @property
    def listing_bytes(self) -> int:
        """How much of a page a list may plan to fill. The rest is for the header, notes and footer."""
        return self._budget.most - min(self._budget.most // 3, 1500)

    def page(
        self,
        title: str | Callable[[], str],
        rows: Iterable[Row],
        *,
        noun: str | None = "lines",
        limit: int | None = None,
        column: int | None = None,
        image: Image | None = None,
    ) -> Reply:
        """Take as many rows as fit, and no more than that from a lazy iterable.

        Args:
            title: The header. A callable is asked last, when reading has settled what there is to say.
            rows: The content, from the position that was asked for.
            noun: What the header calls the range of positions shown; None leaves the range out.
            limit: Most labelled rows to show.
            column: The column at which the first line's text begins, for a tool whose footer can carry
                one. With None, a line longer than a page is cut, and says so.
            image: A picture to go with the text.
        """
        taken, lines, following = self._take(rows, limit, splits=column is not None)
        budget, newline = self._budget, self._budget.size("\n")
        header = _one_line(title if isinstance(title, str) else title())
        header = budget.clip(escape_start(header), budget.most // 4)
        room = budget.most - budget.size(header) - _RANGE_BYTES - newline
        used = budget.size("\n".join([*lines, ""]))

        count = len(taken)
        while True:
            resume = taken[count] if count < len(taken) else following
            then = self._arguments_at(resume) if resume else None
            whole = count == 0 or resume is None or isinstance(resume, Pause)
            whole = whole or (resume is not None and not resume.is_with(taken[count - 1]))
            if count == 0 or (whole and used + budget.size(self._footer(then)) <= room):
                break
            count -= 1
            used -= budget.size(lines[count]) + newline

        if count == 0 and taken:
            count, lines, then = self._squeeze(taken, following, room, column)
        span = budget.clip(_span(noun, taken[:count], column), _RANGE_BYTES)
        text = "\n".join([header + span, *lines[:count], self._footer(then)])
        return Reply(text, next=(self._tool, then) if then else None, image=image)

    def _take(
        self, rows: Iterable[Row], limit: int | None, splits: bool
    ) -> tuple[list[Row], list[str], Row | None]:
        """Draw rows until the budget or limit is passed. Also returns the row after them, if any."""
        taken: list[Row] = []
        lines: list[str] = []
        used = labelled = 0
        most, escaped = self._budget
        for row in rows:
            if (used > most or labelled == limit) and not row.is_with(taken[-1]):
                return taken, lines, row
            label, text, _, _ = row
            # Nearly every line is a number and short, plain ASCII, which needs no care.
            if type(label) is int and len(text) < most and text.isascii() and text.isprintable():
                line = f"{label}\t{text}"
                size = self._budget.size(line) if escaped else len(line)
            else:
                line = _render(row, most)
                size = self._budget.size(line)
            taken.append(row)
            lines.append(line)
            used += size + 1
            if label is not None:
                labelled += 1
                # The page ends in this line, and finding the next could mean reading through 200 MB.
                if splits and size > most:
                    return taken, lines, row
            elif isinstance(row, Pause):
                return taken, lines, row
        return taken, lines, None

    def _squeeze(
        self, taken: list[Row], following: Row | None, room: int, column: int | None
    ) -> tuple[int, list[str], dict[str, Any] | None]:
        """Fit the first position's rows, which alone pass the budget, by splitting or cutting them."""
        group = [row for row in taken if row.is_with(taken[0])]
        resume = taken[len(group)] if len(group) < len(taken) else following
        then = self._arguments_at(resume) if resume else None
        split_at = {**self._arguments_at(group[0]), "column": 10**12}
        budget, newline = self._budget, self._budget.size("\n")
        room -= max(budget.size(self._footer(then)), budget.size(self._footer(split_at)) if column else 0)
        if room < 40 * len(group) + 60:
            raise LookError(
                "too_large",
                f"these arguments leave no room for content in a reply of {budget.most:,} bytes. "
                "Shorten them, or have the operator raise --budget.",
            )
        notes = sum(row.label is None for row in group)
        lines = []
        for index, row in enumerate(group):
            if row.label is None:
                share = room // (len(group) - index + 1) if notes < len(group) else room // (notes - index)
            else:
                share = room // (len(group) - index)
            line = _render(row, budget.most)
            if budget.size(line) + newline > share:
                if column and row.label is not None:
                    line = budget.prefix(line, share - newline)
                    shown = len(line.partition("\t")[2])
                    then = {**split_at, "column": column + shown}
                else:
                    line = budget.prefix(line, share - 24) + CUT
            lines.append(line)
            room -= budget.size(line) + newline
        return len(group), lines, then

    def _arguments_at(self, row: Row) -> dict[str, Any]:
        arguments = {key: value for key, value in self._arguments.items() if key not in ("start", "column")}
        if row.part is not None:
            arguments["part"] = row.part
        # A host written in JavaScript would round a larger number.
        arguments["start"] = row.start if row.start < 2**53 else str(row.start)
        return arguments

    def _footer(self, arguments: dict[str, Any] | None) -> str:
        if arguments is None:
            return END
        import json

        text = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"), default=str)
        return f"[next] {self._tool} {text if text.isprintable() else json.dumps(arguments, default=str)}"


def failure(error: LookError, budget: Budget) -> Reply:
    """The reply that reports an error."""
    return Reply(budget.clip(f"error: {error.kind}: {_one_line(error.message)}", budget.most), error=error)


def json_failure(error: LookError, document: Callable[[str], object]) -> Reply:
    """The reply of a tool that answers in JSON, with the message cut so that it fits any budget."""
    import json

    room, clip = MIN_BUDGET, Budget(MIN_BUDGET).clip
    while len(text := json.dumps(document(clip(error.message, room)))) > MIN_BUDGET:
        room -= 100
    return Reply(text, error=error)


def _render(row: Row, most: int) -> str:
    label, text = row.label, row.text[: most + 1]
    if label is None:
        return encodable(f"# {_one_line(text)}")
    if isinstance(label, str):
        label = escape_start(label)
    # Both replacements keep one character for one, so that a footer's column stays true.
    line = show_breaks(f"{label}\t{text}")
    return line if line.isascii() else line.encode("utf-8", "replace").decode()


def _span(noun: str | None, rows: list[Row], column: int | None) -> str:
    shown = [row for row in rows if row.label is not None]
    if noun is None or not shown or shown[0].part != shown[-1].part:
        return ""
    first, last = shown[0].start, shown[-1].start
    span = f" · {noun} {first}{' to ' if first < 0 else '-'}{last}"
    if column and column > 1:
        span += f" from column {column}"
    return span


def _one_line(text: str) -> str:
    return " ".join(text.splitlines())
