"""Finds text in the keys, values and attribute names of nested data."""

from __future__ import annotations

import enum
import json
import re
import time
import types
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from .attributes import attributes_of, is_named_tuple, is_routine, state_of
from .containers import Items, exception_field, items_of, unwrapped
from .dataframes import table_of
from .listings import attribute_step, item_text
from .masking import hides, secrecy, starred
from .passive import MISSING, is_a, name_of, stored, text_of
from .records import Entry, Look, Section
from .summary import LINE, scalar_text, summary, text_piece, text_size, text_type

_MOST_DEPTH = 500
_TICK = 1024
_MOST_NAMED = 10
_NUMBER_PARTS = re.compile(r"[-+.\de]*|-?(na|an|nan|in|nf|inf|n|a|i|f)")


class _Level:
    """A container being searched: its expression, the children still to look at, and the latest's index."""

    def __init__(self, path: str, items: Items, secret: int) -> None:
        self.path = path
        self.secret = max(secret, items.secret)
        self.items = items
        self.children = enumerate(items.pairs(0))
        self.at = 0

    def rest(self, first: int) -> Iterator[str]:
        """Yield expressions for the children from an index on: one slice, unless they are attributes."""
        if not self.items.brackets:
            yield from (self.path + self.items.step(0, name) for name, _ in self.items.pairs(first))
        elif first < self.items.length:
            yield self.path + self.items.step(first, MISSING).removeprefix(".values")[:-1] + ":]"


def named_items(members: dict[str, Any], step: Callable[[str], str]) -> Items:
    pairs = list(members.items())
    return Items(len(pairs), "", lambda skip: iter(pairs[skip:]), lambda _index, name: step(name), "")


def search_section(obj: object, path: str, text: str, look: Look, within: Items | None = None) -> Section:
    """Search an object, or the variables that `within` holds."""

    def entries(skip: int) -> Iterator[Entry]:
        return islice(_Search(text, look).entries(obj, path, within), skip, None)

    return Section("", None, entries)


class _Search:
    def __init__(self, text: str, look: Look) -> None:
        self._given = text
        self._text = text.lower()
        self._pattern = re.compile(re.escape(text), re.IGNORECASE)
        self._may_be_number = _NUMBER_PARTS.fullmatch(self._text) is not None
        self._look = look._replace(evaluate=False)
        # The objects are held because a table's rows are made on demand, and a freed one's id is used again.
        self._entered: dict[int, object] = {}
        self._stack: list[_Level] = []
        self._visited = 0
        self._secret = look.secret  # of the value at hand

    def entries(self, obj: object, path: str, within: Items | None) -> Iterator[Entry]:
        found = False
        if within is not None:
            self._push(path, within)
        elif text_type(obj):
            for found_entry in self._in_text(obj, path):
                found = True
                yield found_entry
        elif self._matches(obj):
            found = True
            yield Entry(path, summary(obj, self._look))
        else:
            self._enter(obj, path, is_root=True)
        for found_entry in self._walk():
            found = True
            yield found_entry
        if not found:
            private = "" if self._look.private else "private names (private=true), "
            unseen = "masked values, properties, tracebacks, and the modules and classes met on the way"
            yield Entry(None, f"No match. Not searched: {private}{unseen}.")

    def _walk(self) -> Iterator[Entry]:
        end = time.monotonic() + self._look.seconds
        while self._stack:
            level = self._stack[-1]
            path, items = level.path, level.items
            for index, (key, value) in level.children:
                level.at = index
                self._visited += 1
                if self._visited % _TICK == 0:
                    self._look.tick()
                    if time.monotonic() > end:
                        yield Entry(None, self._stopped(path + items.step(index, key)))
                        return
                secret = self._secret = level.secret if key is MISSING else secrecy(key, level.secret)
                masked = secret and hides(secret, value)
                hit = None if masked else self._matches(value)
                if hit or (key is not MISSING and self._matches(key)):
                    yield self._entry(level, index, key, value, bool(hit))
                if hit is None and not masked and id(value) not in self._entered:
                    if len(self._stack) >= _MOST_DEPTH:
                        yield Entry(
                            path + items.step(index, key), f"not searched: over {_MOST_DEPTH} levels deep"
                        )
                    elif self._enter(value, path + items.step(index, key)):
                        break
            else:
                self._stack.pop()

    def _stopped(self, path: str) -> str:
        """Name the call that takes up the longest container where it was left, and what lies beyond that."""
        stack = self._stack
        depth = max(range(len(stack)), key=lambda each: (stack[each].at, each))
        following, *beyond = stack[depth].rest(stack[depth].at)
        beyond += [rest for level in reversed(stack[:depth]) for rest in level.rest(level.at + 1)]
        call = {
            "expression": following,
            "search": self._given,
            **({"private": True} if self._look.private else {}),
        }
        text = (
            f"Stopped at {path}, after {self._visited:,} values and the limit of {self._look.seconds:.3g} s. "
            f"Go on with inspect {json.dumps(call, ensure_ascii=False, separators=(',', ':'))}"
        )
        if len(beyond) > _MOST_NAMED:
            beyond[_MOST_NAMED:] = [f"and {len(beyond) - _MOST_NAMED:,} more"]
        return f"{text} and then search {', '.join(beyond)}" if beyond else text

    def _matches(self, value: Any) -> bool | None:
        """Whether a plain value holds the text. None for a value that has parts."""
        kind = type(value)
        if kind is str:
            return self._text in value.lower() and self._text in starred(value).lower()
        if kind is float or (kind is int and value.bit_length() < 64):
            return self._may_be_number and self._text in repr(value)
        if kind is dict or kind is list or kind is tuple:
            return None
        if text_type(value):
            return self._pattern.search(_searchable(value)) is not None
        text = text_of(stored(value, "_name_")) if is_a(value, enum.Enum) else scalar_text(value)
        return None if text is None else self._text in text.lower()

    def _entry(self, level: _Level, index: int, key: Any, value: Any, in_value: bool) -> Entry:
        step, look = level.items.step(index, key), self._look._replace(secret=self._secret)
        match = self._pattern.search(_searchable(value)) if in_value and text_type(value) else None
        if match and match.end() > LINE - 10:
            begin, end = _around(match)
            stretch = f"[{begin}:{end}] is {text_piece(value, begin, end)}"
            text = f"{name_of(type(value))} · {text_size(value)} · {stretch}"
        elif level.items.brackets:
            text = item_text(level.items, key, value, step, look)
        else:
            text = summary(value, look)
        return Entry(level.path + step, text)

    def _in_text(self, obj: object, path: str) -> Iterator[Entry]:
        text, at = _searchable(obj), 0
        while match := self._pattern.search(text, at):
            begin, end = _around(match)
            yield Entry(f"{path}[{begin}:{end}]", text_piece(obj, begin, end))
            at = max(end - len(match[0]) + 1, match.end())  # past the matches that this stretch shows whole

    def _enter(self, obj: Any, path: str, is_root: bool = False) -> bool:
        """Stack an object's items and attributes. Code is entered only when the search starts at it."""
        self._entered[id(obj)] = obj
        kind, depth = type(obj), len(self._stack)
        is_plain = kind is dict or kind is list or kind is tuple
        is_code = not is_plain and (is_a(obj, type) or is_a(obj, types.ModuleType) or is_routine(obj))
        if is_code and not is_root:
            return False
        if not is_plain and (table := table_of(obj)):
            for part in reversed(table.searched()):
                if self._may_be_number or not part.numeric:
                    self._push(path, part)
            return len(self._stack) > depth
        items = items_of(obj)
        if items and (is_plain or not is_named_tuple(obj)):
            self._push(path, items)
        if not is_plain:
            self._push(path, named_items(self._members(obj, is_root and items is None), attribute_step))
        return len(self._stack) > depth

    def _members(self, obj: object, with_methods: bool) -> dict[str, Any]:
        if type(obj) is types.FrameType:
            return {"f_locals": obj.f_locals} if obj.f_locals is not obj.f_globals else {}
        members = attributes_of(obj) if with_methods else state_of(obj)
        if is_a(obj, BaseException):
            members["args"] = exception_field(obj, "args")
        held = unwrapped(obj)
        self._entered[id(held)] = held  # a UserDict's `data` is its items over again
        hidden = "__" if self._look.private else "_"
        return {name: value for name, value in members.items() if not name.startswith(hidden)}

    def _push(self, path: str, items: Items) -> None:
        self._stack.append(_Level(path, items, self._secret))


def _searchable(obj: Any) -> str:
    base = text_type(obj)
    return starred(text_of(obj) if base is str else base.decode(obj, "latin-1"))


def _around(match: re.Match[str]) -> tuple[int, int]:
    return max(match.start() - 60, 0), min(match.start() + 100, len(match.string))
