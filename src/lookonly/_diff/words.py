"""Changed words in prose, marked as `git diff --word-diff` marks them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lookonly._diff.sequences import Edit, edits

# A figure such as 1,200.50 is one word. Chinese, Japanese and Thai have no spaces, so each letter is one.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]++(?:(?:['’]|(?<=\d)[.,](?=\d))[^\W{_UNSPACED}]++)*+|\S)\s*+")
_LEAST_KEPT = 0.4  # of the shorter side's words; below this, marks are harder to read than both versions


class Passage(NamedTuple):
    """Marked text, with the index of the new line and the column at which its first change lies.

    `begins` is the line and the offset in it of the text's first word.
    """

    line: int
    column: int
    text: str
    begins: tuple[int, int]


def marked(before: Sequence[str], after: Sequence[str], context: int) -> list[Passage]:
    """Return the changes with `context` words around each; nothing if the two have too little in common."""
    old = [word for line in before for word in _WORD.findall(line + " ")]
    found = [(at, word) for at, line in enumerate(after) for word in _WORD.finditer(line + " ")]
    new = [word[0] for _, word in found]
    changes = edits([*map(str.rstrip, old)], [*map(str.rstrip, new)])
    kept = len(old) - sum(edit.stop - edit.start for edit in changes)
    if not kept or kept < _LEAST_KEPT * min(len(old), len(new)):
        return []
    groups: list[list[Edit]] = []
    for edit in changes:
        if not groups or edit.start - groups[-1][-1].stop > 2 * context:
            groups.append([])
        groups[-1].append(edit)
    passages = []
    for group in groups:
        at = max(group[0].new_start - context, 0)
        text = "…" if at else ""
        first_line, first_word = found[min(at, len(new) - 1)]
        for edit in group:
            removed, added = (
                "".join(old[edit.start : edit.stop]),
                "".join(new[edit.new_start : edit.new_stop]),
            )
            text += "".join(new[at : edit.new_start])
            text += (removed and f"[-{removed.rstrip()}-]") + (added and f"{{+{added.rstrip()}+}}")
            text += " " if (added or removed)[-1].isspace() else ""
            at = edit.new_stop
        text = (text + "".join(new[at : at + context])).rstrip() + ("…" if at + context < len(new) else "")
        line, word = found[min(group[0].new_start, len(new) - 1)]
        passages.append(Passage(line, word.start() + 1, text, (first_line, first_word.start())))
    return passages
