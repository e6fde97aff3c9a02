"""Chooses what to say about an object: a title, and the sections that suit its kind."""

from __future__ import annotations

import math
import types
from collections.abc import Iterator
from typing import Any

from .attributes import hooks_of, is_named_tuple, is_routine, state_of
from .containers import Items, items_of
from .dataframes import Frame, Table, contents_of, table_of
from .definition import Definition, definition_of
from .frames import FrameWriter
from .listings import PIECE, frame_sections, item_section, member_sections, text_section
from .lookup import THREADS, Place
from .masking import MASK, hides
from .passive import (
    MISSING,
    belongs_to,
    full_name,
    inherited,
    is_a,
    is_heap_type,
    module_file,
    module_of,
    of_type,
    stored,
    text_of,
)
from .ranges import range_text, sample_note
from .records import GRANT_EVALUATE, Entry, Look, Section, amount, remark, section_of
from .signatures import declared_fields, doc_of
from .stacks import Stack, Stacks, stack_of
from .states import State, held_by, state_in_words
from .summary import LINE, has_own_repr, scalar_text, signature, summary, text_size, text_type, value_text
from .tracebacks import (
    MESSAGE,
    chain_of,
    chain_sections,
    exception_frames,
    lone_frame_sections,
    stack_sections,
    threads_sections,
    traceback_sections,
)

_OPENING_LINES = 8
_STANDARD = ("builtins", "collections", "array", "os")


def is_masked(place: Place) -> bool:
    return hides(place.secret, place.obj)


def title_of(place: Place) -> list[str]:
    """Return an object's type and size."""
    obj = place.obj
    if is_masked(place):
        return [full_name(type(obj))]
    if is_a(obj, type):
        return [f"class {full_name(obj)}"]
    if is_a(obj, types.ModuleType):
        return [f"module {text_of(stored(obj, '__name__'))}", module_file(obj)]
    if type(obj) is Stacks:
        tasks = sum(stack.kind == "task" for stack in obj.values())
        return [amount(len(obj) - tasks, "thread"), amount(tasks, "task")]
    if type(obj) is Stack:
        return [obj.kind, amount(len(obj), "frame")]
    items = contents_of(obj)
    size = items.size if items else text_size(obj) if text_type(obj) else ""
    return [full_name(type(obj)), size]


def sections_of(place: Place, look: Look) -> Iterator[Section]:
    obj = place.obj
    if is_masked(place):
        return iter(
            [
                section_of("", [Entry(place.path, MASK)]),
                remark("The environment's values, and those under a name such as password, are masked."),
            ]
        )
    if is_a(obj, types.ModuleType):
        return _module(place, look)
    if is_a(obj, type):
        return _class(place, look)
    if is_routine(obj) or is_a(obj, property):
        return _routine(place, look)
    if is_a(obj, BaseException):
        return _exception(place, look)
    if type(obj) is types.TracebackType:
        return traceback_sections(obj, place.path, FrameWriter(look))
    if type(obj) is types.FrameType:
        return lone_frame_sections(place, look)
    if type(obj) is Stacks:
        return threads_sections(place, look)
    if type(obj) is Stack:
        return stack_sections(obj, place.path, look)
    if state := state_in_words(obj):
        return _stateful(place, state, look)
    if table := table_of(obj):
        return _table(place, table, look)
    if (items := items_of(obj)) and not is_named_tuple(obj):
        return _container(place, items, look)
    return _instance(place, look)


def _value(place: Place, look: Look) -> Section:
    """Write the object itself: briefly if that only spells out the attributes that follow."""
    obj = place.obj
    is_brief = not (look.evaluate and has_own_repr(obj)) and not is_a(obj, BaseException) and state_of(obj)
    return section_of("", [Entry(place.path, value_text(obj, look, LINE if is_brief else MESSAGE))])


def _module(place: Place, look: Look) -> Iterator[Section]:
    yield from _opening_doc(place.obj, f"{place.path}.__doc__")
    yield from _not_run(place.obj, look)
    yield from member_sections(place, look, beyond=types.ModuleType)


def _class(place: Place, look: Look) -> Iterator[Section]:
    cls = place.obj
    facts = [Entry(place.path, signature(cls, look))]
    if bases := of_type(cls, "__mro__")[1:-1]:
        facts.append(Entry(f"{place.path}.__mro__", "inherits from " + ", ".join(map(full_name, bases))))
    yield section_of("", facts)
    yield from _opening_doc(cls, f"{place.path}.__doc__")
    yield from member_sections(place, look, beyond=_standard_base(cls, but=cls))
    yield _source(definition_of(cls) if look.source else None, look)


def _routine(place: Place, look: Look) -> Iterator[Section]:
    obj = place.obj
    if not is_a(obj, property):
        yield section_of("", [Entry(place.path, signature(obj, look))])
    definition = definition_of(obj) if look.source else None
    doc = doc_of(obj)
    if definition is None or not all(line.strip() in definition.text for line in doc[:3]):
        yield _doc(doc)
    yield _source(definition, look)
    if look.private:
        yield from member_sections(place, look)


def _exception(place: Place, look: Look) -> Iterator[Section]:
    chain = chain_of(place)
    yield _value(place, look)
    if not look.evaluate and type(inherited(type(place.obj), "__str__")) is types.FunctionType:
        yield remark("These are its arguments: its own __str__ was not run.")
    yield from chain_sections(chain, look)
    yield from member_sections(place, look, beyond=BaseException)
    yield from exception_frames(chain, look)


def _stateful(place: Place, state: State, look: Look) -> Iterator[Section]:
    yield _value(place, look)
    if (held := held_by(place.obj, state)) is not MISSING:
        inner = Place(held, f"{place.path}.{state.holder}")
        if is_a(held, BaseException):
            yield from _exception(inner, look)
        else:
            yield section_of("", [Entry(inner.path, summary(held, look))])
    if found := stack_of(place.obj):
        yield from stack_sections(found[1], f"{THREADS}[{found[0]!r}]", look)
    if look.private or type(place.obj) is not state.base:
        yield from member_sections(place, look, beyond=state.base)


def _table(place: Place, table: Table, look: Look) -> Iterator[Section]:
    if type(place.obj) is not type(table.twin):
        yield remark(
            f"Shown as the {full_name(type(table.twin))} that it stores, without its class's changes."
        )
        yield from member_sections(place, look, beyond=type(table.twin))
    if isinstance(table, Frame):
        yield from frame_sections(place, table, look)
    else:
        items, size = table.items(), math.prod(table.twin.shape)
        if size > items.sample and (facts := range_text(table, look)):
            yield remark(facts + sample_note(size, "value"))
        yield item_section(place, items, look)


def _container(place: Place, items: Items, look: Look) -> Iterator[Section]:
    cls = type(place.obj)
    base = _standard_base(cls)
    if base is not cls:
        if look.evaluate and has_own_repr(place.obj):
            yield _value(place, look)
        yield from _not_run(place.obj, look)
        yield from member_sections(place, look, beyond=base)
    if items.secret:
        yield remark("The environment's values are masked.")
    if not items.length:
        yield _value(place, look)
    yield item_section(place, items, look, "" if base is cls else "items, as they are stored")
    if base is cls and look.private:
        yield from member_sections(place, look)


def _instance(place: Place, look: Look) -> Iterator[Section]:
    obj, cls = place.obj, type(place.obj)
    base, text = _standard_base(cls), text_type(obj)
    yield text_section(place) if text and text.__len__(obj) > PIECE else _value(place, look)
    if text is cls or scalar_text(obj) is not None:
        if look.private:
            yield from member_sections(place, look)
        return
    yield from _not_run(obj, look)
    if not declared_fields(cls) and not is_named_tuple(obj):
        yield from _opening_doc(obj, f"{place.path}.__class__.__doc__")
    if callable(obj) and is_routine(call := inherited(cls, "__call__")):
        yield section_of("", [Entry(f"{place.path}.__call__", signature(call, look))])
    yield from member_sections(place, look, beyond=None if base is cls else base)
    if base is not cls and is_heap_type(cls):
        yield remark(f"{place.path}.__class__ shows its class and source.")


def _standard_base(cls: type, but: type | None = None) -> type | None:
    """Return the nearest built-in class or standard container, whose methods need no introduction."""
    for base in of_type(cls, "__mro__"):
        is_static = not is_heap_type(base) and module_of(base) == "builtins"
        if base is not but and (is_static or any(belongs_to(base, package) for package in _STANDARD)):
            found: type = base
            return found
    return None


def _not_run(obj: object, look: Look) -> Iterator[Section]:
    """Name the object's own methods that a passive look has left out."""
    if look.evaluate:
        return
    hooks = hooks_of(obj)
    if has_own_repr(obj):
        hooks.append("__repr__")
    if type(inherited(type(obj), "__getitem__")) is types.FunctionType:
        hooks.append("__getitem__")
    if hooks:
        yield remark(f"Not run: its {', '.join(hooks)}. The operator can allow that with {GRANT_EVALUATE}.")


def _opening_doc(obj: Any, path: str) -> Iterator[Section]:
    lines = doc_of(obj)
    opening = lines[:_OPENING_LINES]
    if len(lines) > _OPENING_LINES and "" in opening:
        opening = opening[: len(opening) - 1 - opening[::-1].index("")]  # whole paragraphs
    yield _doc(opening)
    if len(opening) < len(lines):
        yield remark(f"The docstring goes on in {path}.")


def _doc(lines: list[str]) -> Section:
    return section_of("", (Entry("doc", line) for line in lines))


def _source(definition: Definition | None, look: Look) -> Section:
    if not look.source:
        return remark("Its source is not shown: that needs --grant read_source.")
    if definition is None:
        return remark("It has no source to show: it is compiled, or was generated.")
    lines = enumerate(definition.text.removesuffix("\n").split("\n"), definition.line)
    heading = " · ".join(filter(None, ("source", definition.file, definition.note)))
    return section_of(heading, (Entry(number, line, definition.file) for number, line in lines))
