"""The sections that list things: variables, attributes, items, rows and the pieces of a string."""

from __future__ import annotations

import enum
import types
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from .attributes import MODEL, Unread, attributes_of, is_routine
from .containers import Items, literal
from .dataframes import Frame, table_of
from .lookup import LAST_EXCEPTION, Place
from .masking import secrecy
from .passive import MISSING, among, by_name, is_a, loaded, members_of, of_type, stored
from .ranges import range_text, sample_note
from .records import GRANT_EVALUATE, Entry, Look, Section, amount, remark
from .signatures import declared_fields, doc_of
from .summary import LINE, summary, text_piece, text_type, value_text

PIECE = 200

_SAMPLE_ITEMS = 100
_SAMPLE_ROWS = 20
_SAMPLE_PIECES = 25
_ROW_WIDTH = 20
_CELL = 40
_GROUPS = ("attributes", "properties", "classes", "functions", "modules")


def visible_variables(variables: dict[str, Any], look: Look) -> dict[str, Any]:
    """Leave out private names and those that IPython itself defines, unless they are asked for."""
    if look.private:
        return variables
    getter = variables.get("get_ipython")
    hidden = stored(getter.__self__, "user_ns_hidden") if type(getter) is types.MethodType else None
    hidden = by_name(hidden) if type(hidden) is dict else {}
    return {
        name: value
        for name, value in variables.items()
        if name == LAST_EXCEPTION or not (name.startswith("_") or hidden.get(name, MISSING) is value)
    }


def variable_sections(variables: dict[str, Any], look: Look) -> Iterator[Section]:
    shown = visible_variables(variables, look)
    if not shown:
        yield remark("There are no variables.")
    yield from _grouped(shown, lambda name: name if name.isidentifier() else ascii(name), look, "variables")
    yield from _hidden(len(variables) - len(shown))


def attribute_step(name: str) -> str:
    return f".{name}" if name.isidentifier() else f".__dict__[{name[:200]!r}]"


def member_sections(place: Place, look: Look, beyond: type | None = None) -> Iterator[Section]:
    """List an object's attributes, less those that it has from the class `beyond`."""
    obj = place.obj
    members = attributes_of(obj)
    cls = obj if is_a(obj, type) else type(obj)
    # What every model or enum has would bury what this one has.
    for base in (loaded(*MODEL), enum.Enum if cls is obj else None):
        if among(base, *of_type(cls, "__mro__")[1:]):
            beyond = base
    fields = declared_fields(cls)
    if beyond is not None and not look.private:
        usual, actual = members_of(beyond), members_of(cls)
        members = {
            name: value
            for name, value in members.items()
            if name not in usual or (actual.get(name) is not usual[name] and name != "model_config")
        }
    shown = {name: value for name, value in members.items() if look.private or not name.startswith("_")}
    methods = "functions" if is_a(obj, types.ModuleType) else "methods"
    yield from _grouped(
        shown, lambda name: place.path + attribute_step(name), look, "attributes", methods, fields
    )
    yield from _hidden(sum(not name.startswith("__") for name in members.keys() - shown.keys()))


def _hidden(count: int) -> Iterator[Section]:
    if count:
        yield remark(f"Not shown: {amount(count, 'private name')}. private=true lists them.")


def _grouped(
    members: dict[str, Any],
    label: Callable[[str], str],
    look: Look,
    values: str,
    functions: str = "functions",
    fields: Mapping[str, str] = types.MappingProxyType({}),
) -> Iterator[Section]:
    groups: dict[str, list[str]] = {group: [] for group in _GROUPS}
    for name, value in members.items():
        groups[_group_of(value)].append(name)
    how = "inspect one to run it" if look.evaluate else f"running one needs {GRANT_EVALUATE}"
    headings = {"attributes": values, "functions": functions, "properties": f"properties: {how}"}

    def entry(name: str) -> Entry:
        text = _described(members[name], look, secrecy(name))
        if name in fields and not text.startswith(f"{fields[name]} · "):
            text += f" · declared {fields[name]}"
        return Entry(label(name), text)

    for group, names in groups.items():
        yield _lazily(headings.get(group, group), names, entry)


def _lazily(heading: str, names: list[str], entry: Callable[[str], Entry]) -> Section:
    return Section(heading, len(names), lambda skip: map(entry, names[skip:]))


def _group_of(value: object) -> str:
    if type(value) is Unread:
        return "properties"
    if is_a(value, type):
        return "classes"
    return "modules" if is_a(value, types.ModuleType) else "functions" if is_routine(value) else "attributes"


def _described(value: Any, look: Look, secret: int) -> str:
    """Summarise a member, with the first line of its docstring if it is code."""
    group = _group_of(value)
    if is_a(value, property):
        text, documented = "property", value
    elif group == "properties":
        text = summary(value, look)
        documented = value.descriptor if is_a(value.descriptor, property) else None
    elif group in ("classes", "functions"):
        text, documented = summary(value, look).partition(" · ")[2], value
    else:
        return summary(value, look, secret)
    first = doc_of(documented)[:1] if documented is not None else []
    return " · ".join([text, *(line if len(line) <= 100 else line[:99] + "…" for line in first)])


def item_text(items: Items, key: Any, value: Any, step: str, look: Look) -> str:
    """Summarise an item, and its key where the expression does not show that."""
    text = summary(value, look, secrecy(key, items.secret))
    if key is MISSING or step == f"[{literal(key)}]":
        return text
    return f"key {value_text(key, look, LINE // 2)} · {text}"


def item_section(place: Place, items: Items, look: Look, heading: str = "") -> Section:
    def entries(skip: int) -> Iterator[Entry]:
        for index, (key, value) in enumerate(items.pairs(skip), skip):
            step = items.step(index, key)
            yield Entry(place.path + step, item_text(items, key, value, step, look))

    return Section(heading, items.length, entries, _sample(items.length, items.sample))


def frame_sections(place: Place, frame: Frame, look: Look) -> Iterator[Section]:
    columns = frame.items()
    height, width = frame.twin.shape
    names = [name for _, (name, _) in zip(range(_ROW_WIDTH), columns.pairs(0))]

    def under(name: object) -> Look:
        return look._replace(secret=secrecy(name, look.secret))

    def column_entries(skip: int) -> Iterator[Entry]:
        for index, (name, column) in enumerate(columns.pairs(skip), skip):
            step, text = columns.step(index, name), str(column.dtype)
            if step != f"[{literal(name)}]":
                text = f"named {value_text(name, look, _CELL)} · {text}"
            within = under(name)
            if (table := table_of(column)) and (facts := range_text(table, within)):
                text += f" · {facts}"
            if index >= _ROW_WIDTH:  # the rows below stop short of it
                text += f" · {value_text(column, within, _CELL)}"
            yield Entry(place.path + step, text)

    def row_entries(skip: int) -> Iterator[Entry]:
        for index, (label, cells) in enumerate(frame.rows(skip, _ROW_WIDTH), skip):
            texts = (value_text(cell, under(name), _CELL) for name, cell in zip(names, cells))
            prefix = "" if label is MISSING else f"{value_text(label, look, _CELL)}: "
            yield Entry(place.path + frame.row_step.format(index), prefix + ", ".join(texts))

    yield Section(
        f"columns{sample_note(height, 'row')}", width, column_entries, _sample(width, _SAMPLE_ITEMS)
    )
    heading = "rows: " + ", ".join(value_text(name, look, _CELL) for name in names)
    heading += f" (the first {_ROW_WIDTH} of {width:,} columns)" if width > _ROW_WIDTH else ""
    yield Section(heading, height if width else 0, row_entries, _sample(height, _SAMPLE_ROWS))


def text_section(place: Place) -> Section:
    length = text_type(place.obj).__len__(place.obj)

    def entries(skip: int) -> Iterator[Entry]:
        for begin in range(skip * PIECE, length, PIECE):
            end = min(begin + PIECE, length)
            yield Entry(f"{place.path}[{begin}:{end}]", text_piece(place.obj, begin, end))

    count = -(-length // PIECE)
    return Section("", count, entries, _sample(count, _SAMPLE_PIECES))


def _sample(count: int, sample: int) -> int:
    """A first look at something large should not cost a whole reply. What is little more is shown whole."""
    return sample if count > 2 * sample else 0
