"""One frame: its place, its source, its locals, and the globals that its code names."""

from __future__ import annotations

import re
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

from .attributes import is_routine
from .blocks import Script, script_of
from .containers import items_of
from .definition import definition_of
from .masking import secrecy, starred_code
from .passive import MISSING, inherited, is_a, stored, text_of
from .records import Entry, Look, Section
from .stacks import globals_of, is_function, is_library_file, locals_of
from .summary import LINE, summary

_LONGEST_LINE = 800
_SHORT_FUNCTION = 12  # lines
_LINES_ABOVE, _LINES_BELOW = 4, 2
_MOST_GLOBALS = 8  # for one frame
_MOST_FUNCTIONS = 3
_LONG_LIST, _LIST_PREVIEW = 20, 50  # items, characters
_NAME = re.compile(r"(?<![\w.])\w+")


class _Variable(NamedTuple):
    """`first` is the label under which the same object came before, if it did."""

    label: str
    name: str
    value: Any
    first: str


class FrameWriter:
    """Writes the frames of one reply, and remembers what it has shown so as not to repeat it."""

    def __init__(self, look: Look) -> None:
        self.look = look
        self._variables: dict[int, _Variable] = {}
        self._globals: set[tuple[int, str]] = set()
        self._quoted: set[tuple[int, int]] = set()
        self._running: set[int] = set()

    def enter(self, frames: list[types.FrameType]) -> None:
        """Note the functions of a stack, which are shown as frames and not again as globals."""
        self._running.update(id(frame.f_code) for frame in frames)

    def section(
        self,
        heading: str,
        frame: types.FrameType,
        line: int,
        path: str,
        *,
        with_locals: bool,
        with_globals: bool,
        in_context: bool,
    ) -> Section:
        code, look = frame.f_code, self.look
        script = script_of(text_of(code.co_filename)) if look.source else None
        rows: list[Entry | _Variable] = [Entry(path, place_of(frame, line, look))]
        nearby = None
        if script and 0 < line <= len(script.lines):
            shown = scope = range(line, line + 1)
            if in_context and (id(code), line) not in self._quoted:
                self._quoted.add((id(code), line))
                shown, scope = _lines_around(script, frame, line)
            rows += [
                _quote(at, script.lines[at - 1], script.file) for at in shown if script.lines[at - 1].strip()
            ]
            nearby = "".join(script.lines[at - 1] for at in sorted(scope, key=lambda at: abs(at - line)))
        # A module's or cell's locals are its globals, which would swamp the rest.
        for name, value in locals_of(frame).items() if with_locals and is_function(frame) else ():
            # pytest keeps the parts of an assertion under names such as @py_assert1.
            if look.private or (name.isidentifier() and not name.startswith("__")):
                rows.append(self._variable(_label(path, name, "f_locals"), name, value))
        if with_globals:
            rows += self._named_globals(frame, path, nearby)
        return Section(heading, len(rows), lambda skip: map(self._entry, rows[skip:]))

    def _named_globals(self, frame: types.FrameType, path: str, text: str | None) -> list[Entry | _Variable]:
        """Return the data that some of a frame's code names, then the short functions, with their data."""
        values = globals_of(frame)
        names = _names_in(frame.f_code, text)
        data: list[Entry | _Variable] = []
        functions: list[list[Entry]] = []
        for name in names:
            value, key = values.get(name, MISSING), (id(frame.f_globals), name)
            if value is MISSING or key in self._globals or is_a(value, type) or is_a(value, types.ModuleType):
                continue
            is_in_namespace = self.look.variables.get(name, MISSING) is value
            label = name if is_in_namespace else _label(path, name, "f_globals")
            if not is_routine(value):
                if len(data) < _MOST_GLOBALS:
                    self._globals.add(key)
                    data.append(self._variable(label, name, value))
            elif len(functions) < _MOST_FUNCTIONS and (function := self._users_function(value)):
                self._globals.add(key)
                source = self._short_source(function)
                functions.append([Entry(label, "function" if source else summary(value, self.look)), *source])
                if source and function.__globals__ is frame.f_globals:
                    names += _names_in(function.__code__, "\n".join(entry.text for entry in source))
        return [*data, *(entry for entries in functions for entry in entries)]

    def _users_function(self, routine: object) -> types.FunctionType | None:
        """Return the function behind any decorator, unless it is a library's or is on a stack."""
        wrapped = stored(routine, "__wrapped__")
        function = routine if wrapped is MISSING else wrapped
        if type(function) is not types.FunctionType or id(function.__code__) in self._running:
            return None
        return None if is_library_file(text_of(function.__code__.co_filename)) else function

    def _short_source(self, function: types.FunctionType) -> list[Entry]:
        definition = definition_of(function) if self.look.source else None
        if definition is None or definition.note or definition.text.count("\n") > _SHORT_FUNCTION:
            return []
        lines = enumerate(definition.text.split("\n"), definition.line)
        return [_quote(number, line, definition.file) for number, line in lines if line.strip()]

    def _variable(self, label: str, name: str, value: object) -> _Variable:
        earlier = self._variables.get(id(value))
        variable = _Variable(label, name, value, earlier.label if earlier else "")
        self._variables.setdefault(id(value), variable)
        return variable

    def _entry(self, row: Entry | _Variable) -> Entry:
        if isinstance(row, Entry):
            return row
        items, secret = items_of(row.value), secrecy(row.name)
        is_long = items and items.length > _LONG_LIST and not is_a(row.value, dict)
        text = summary(row.value, self.look, secret, _LIST_PREVIEW if is_long else LINE)
        same = f"same as {row.first}"
        return Entry(row.label, same if row.first and not secret and len(same) < len(text) else text)


def place_of(frame: types.FrameType, line: int, look: Look) -> str:
    """Write a frame's function and line, in a file or in the cell that IPython keeps as `In[n]`."""
    file = text_of(frame.f_code.co_filename)
    cells = look.variables.get("In")
    if type(cells) is list and not is_library_file(file) and (script := script_of(file)):
        text = "".join(script.lines).strip()
        numbers = [at for at, cell in enumerate(cells) if text_of(cell).strip() == text]
        file = f"In[{numbers[-1]}]" if numbers else file
    return f"{text_of(frame.f_code.co_name)} · {file}:{line}"


def _label(path: str, name: str, holder: str) -> str:
    is_free = name.isidentifier() and inherited(types.FrameType, name) is MISSING
    return f"{path}.{name}" if is_free else f"{path}.{holder}[{name!r}]"


def _quote(number: int, line: str, file: str) -> Entry:
    return Entry(number, starred_code(line.rstrip("\r\n")[: 2 * _LONGEST_LINE])[:_LONGEST_LINE], file)


def _lines_around(script: Script, frame: types.FrameType, line: int) -> tuple[range, range]:
    """Return the numbers of the lines to show, and of those whose names count: all of a function's."""
    near = range(max(line - _LINES_ABOVE, 1), min(line + _LINES_BELOW, len(script.lines)) + 1)
    holders = [
        range(block.first, block.last + 1)
        for block in (script.blocks if is_function(frame) else ())
        if block.kind == "def" and block.first <= line <= block.last
    ]
    if not holders:
        return near, near
    whole = min(holders, key=len)
    if len(whole) <= _SHORT_FUNCTION:
        return whole, whole
    return range(max(near.start, whole.start), min(near.stop, whole.stop)), whole


def _names_in(code: types.CodeType, text: str | None) -> list[str]:
    """Return the names that code may look up as globals. Its text tells them from attributes."""
    names = [name for name in _all_names(code) if not name.startswith("__")]
    if text is None:
        return names
    known = set(names)
    return [name for name in dict.fromkeys(_NAME.findall(text)) if name in known]


def _all_names(code: types.CodeType) -> Iterator[str]:
    yield from map(text_of, code.co_names)
    for constant in code.co_consts:
        if type(constant) is types.CodeType:  # a comprehension, lambda or inner function
            yield from _all_names(constant)
