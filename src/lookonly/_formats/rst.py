"""reStructuredText: exact lines, whose parts are its sections."""

import re
from collections.abc import Iterable, Iterator, Sequence

from lookonly._text import Text
from lookonly._views.headings import HeadedView, Heading

_ADORNMENTS = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
_NOT_A_TITLE = r"(?:\.\.|[-*+|]|>>>|__)(?: |$)|:[^:`]+:(?: |$)"
_INLINE = (
    r"``(?P<literal>.+?)``|(?::[\w:.+-]+:)?`[~!]?(?P<role>[^`]+?)(?: <[^<>`]*>)?`_{0,2}"
    r"|(?<![\w\\])(?P<stars>\*\*?)(?P<stressed>[^*\s][^*]*)(?P=stars)|\\(?P<escaped>.)"
)


class RstView(HeadedView):
    kind = "reStructuredText"

    def headings(self) -> Sequence[Heading]:
        return list(_headings(self.text.read()))


def view(text: Text) -> RstView:
    return RstView(text)


def _headings(lines: Iterable[tuple[int, str]]) -> Iterator[Heading]:
    """A style of adornment takes its level from the order in which it first appears."""
    levels: dict[tuple[str, bool], int] = {}
    block: list[str] = []  # the first lines since the last gap or title
    for number, line in lines:
        line = line.rstrip()
        if block and line[:1].strip() and (block[0][0].isspace() or re.match(_NOT_A_TITLE, block[0])):
            block = block if _is_adornment(line) and len(block) == 1 else []
        if not line:
            block = []
        elif block and _is_adornment(line) and (title := _title(block, line)):
            level = levels.setdefault((line[0], len(block) == 2), len(levels) + 1)
            yield Heading(number - len(block), level, re.sub(_INLINE, _unmarked, title[:1000]))
            block = []
        elif len(block) < 3:
            block.append(line)


def _is_adornment(line: str) -> bool:
    return bool(line) and line[0] in _ADORNMENTS and not line.strip(line[0])


def _title(block: list[str], underline: str) -> str | None:
    title = block[-1]
    if len(block) == 1:
        fits = not title[0].isspace() and not re.match(_NOT_A_TITLE, title)
        fits = fits and not (_is_adornment(title) and len(title) > 3)
    else:
        fits = len(block) == 2 and block[0] == underline
    # Docutils forgives an underline that is too short, if it has four characters.
    return title.strip() if fits and len(underline) >= min(len(title), 4) else None


def _unmarked(match: re.Match[str]) -> str:
    return match["literal"] or match["role"] or match["stressed"] or match["escaped"].strip()
