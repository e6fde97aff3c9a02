"""Changed values in JSON, YAML and TOML, each under its JSON Pointer."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lookonly._core.deadline import checkpoint
from lookonly._core.wording import counted, escape_name
from lookonly._diff.cells import change_text
from lookonly._diff.sequences import edits
from lookonly._diff.sides import Comparison, Line, Side
from lookonly._views.trees.pointer import joined, key_text

ABSENT: Any = object()

_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|((?<!\S)(?:#|//|/\*).*)')


def compare_values(old: Any, new: Any, pointer: str) -> Comparison:
    """A removed item has its old index, and any other its new one."""
    lines = list(_changes(old, new, pointer))
    return Comparison(counted(len(lines), "value") if lines else "", lines)


def changed_comments(old: Side, new: Side) -> list[Line]:
    """Return the lines whose comment the other side lacks. A comment is no value, yet may be the change."""
    before, after = (
        {at: comment for at, line in enumerate(side.lines) if (comment := _comment(line))}
        for side in (old, new)
    )
    lines: list[Line] = []
    for side, sign, own, other in ((old, "-", before, after), (new, "+", after, before)):
        surplus = Counter(own.values()) - Counter(other.values())
        lines += [
            (f"{sign}{side.numbers[at]}", side.lines[at]) for at, text in own.items() if text in surplus
        ]
    return lines


def _comment(line: str) -> str:
    return "".join(_COMMENT.findall(line)).rstrip() if "#" in line or "/" in line else ""


def _changes(old: Any, new: Any, pointer: str) -> Iterator[Line]:
    label = escape_name(pointer) or "(top)"
    if isinstance(old, dict) and isinstance(new, dict):
        checkpoint("comparing values")
        before, after = ({key_text(key): value for key, value in side.items()} for side in (old, new))
        for key in before | after:
            yield from _changes(before.get(key, ABSENT), after.get(key, ABSENT), joined(pointer, key))
    elif isinstance(old, list) and isinstance(new, list):
        for edit in edits([*map(repr, old)], [*map(repr, new)]):
            removed = list(range(edit.start, edit.stop))[::-1]
            for left, at in zip(range(edit.new_stop - edit.new_start, 0, -1), range(*edit[2:]), strict=True):
                # With as many on each side, they pair off in order.
                near = (
                    removed[-1:]
                    if len(removed) == left
                    else [i for i in removed[-8:] if _alike(old[i], new[at])]
                )
                best = max(near, key=lambda index: (_alike(old[index], new[at]), -index), default=None)
                while best is not None and (index := removed.pop()) != best:
                    yield from _changes(old[index], ABSENT, joined(pointer, index))
                yield from _changes(ABSENT if best is None else old[best], new[at], joined(pointer, at))
            for index in reversed(removed):
                yield from _changes(old[index], ABSENT, joined(pointer, index))
    elif old is ABSENT:
        yield f"+{label}", _text(new)
    elif new is ABSENT:
        yield f"-{label}", _text(old)
    elif repr(old) != repr(new):  # unlike ==, this tells 1 from true and takes NaN for itself
        yield f"~{label}", change_text(_text(old), _text(new))


def _alike(old: Any, new: Any) -> float:
    """Return the share of members that two objects have in common, or 0 if that is under half."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return 0
    share = sum(new.get(key, ABSENT) == value for key, value in old.items()) / max(len(old), len(new), 1)
    return share if share >= 0.5 else 0


def _text(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except TypeError:  # a key that is a date or a list, as YAML allows
        return str(value)
