"""An exception's chain, and the frames of tracebacks, threads and tasks with their locals."""

from __future__ import annotations

import types
from collections.abc import Iterator
from itertools import groupby

from .blocks import script_of
from .containers import exception_field, frames_of
from .lookup import Place
from .masking import secrecy
from .passive import by_name, is_a, loaded, text_of
from .records import Entry, Look, Section, amount, remark, section_of
from .stacks import Stack, in_library, package_of
from .summary import summary, value_text

MESSAGE = 800

_MOST_LINKS = 20
_FRAMES_WITH_LOCALS = 10
_FUNCTION_FRAME = 0x1
_MOST_REPEATS = 3


def chain_of(place: Place) -> list[tuple[str, Place]]:
    """Return an exception and those behind it, each with how it relates to the one before."""
    chain = [("", place)]
    for _, (error, path, _) in chain:
        for relation, step, behind in _behind(error):
            if len(chain) < _MOST_LINKS and not any(behind is link.obj for _, link in chain):
                chain.append((relation, Place(behind, path + step)))
    return chain


def _behind(error: object) -> Iterator[tuple[str, str, object]]:
    cause, context = exception_field(error, "__cause__"), exception_field(error, "__context__")
    if cause is not None:
        yield "cause", ".__cause__", cause
    elif context is not None:
        suppressed = exception_field(error, "__suppress_context__")
        yield "suppressed context" if suppressed else "while handling", ".__context__", context
    if is_a(error, group := loaded("builtins", "BaseExceptionGroup")):
        for index, member in enumerate(vars(group)["exceptions"].__get__(error)):
            yield "in the group", f".exceptions[{index}]", member


def chain_sections(chain: list[tuple[str, Place]], look: Look) -> Iterator[Section]:
    links = (Entry(link.path, f"{how} · {value_text(link.obj, look, MESSAGE)}") for how, link in chain[1:])
    yield section_of("chain", links)
    if len(chain) == _MOST_LINKS:
        yield remark("The chain may go on: inspect one of its exceptions for those behind that.")


def traceback_sections(traceback: object, path: str, look: Look) -> Iterator[Section]:
    """Locals come with the innermost frame, and with the nearest outside any library."""
    links = frames_of(traceback)
    stack = Stack("traceback", [link.tb_frame for link in links])
    stack.lines = [link.tb_lineno or 0 for link in links]
    detailed = [*_own_frames(stack)[-_FRAMES_WITH_LOCALS:], len(stack) - 1]
    return _frame_sections(f"frames of {path}, innermost first", stack, path, detailed, look)


def stack_sections(stack: Stack, path: str, look: Look) -> Iterator[Section]:
    detailed = _own_frames(stack)[-_FRAMES_WITH_LOCALS:]
    return _frame_sections(f"frames of {path}, innermost first", stack, path, detailed, look)


def threads_sections(place: Place, look: Look) -> Iterator[Section]:
    """A stack that is all in libraries, as those of a kernel's own threads are, gets one line."""
    yield remark("Frames are innermost first. Inspect a frame, or a whole stack, for its locals.")
    others = []
    for name, stack in place.obj.items():
        path = f"{place.path}[{name!r}]"
        if _own_frames(stack):
            yield from _frame_sections(f"{path} · {stack.kind}", stack, path, [], look)
        else:
            where = f" · in {text_of(stack[-1].f_code.co_name)} of {package_of(stack[-1])}" if stack else ""
            others.append(Entry(path, f"{stack.kind} · {amount(len(stack), 'frame')}{where}"))
    yield section_of("in libraries only", others)


def frame_section(place: Place, look: Look) -> Section:
    frame = place.obj
    entries = list(_frame_entries(frame, frame.f_lineno or 0, place.path, look))
    if not frame.f_code.co_flags & _FUNCTION_FRAME:
        entries.append(Entry(None, f"It is a module's or cell's: its variables are {place.path}.f_locals."))
    return _with_locals("", entries, frame, _local_names(frame, look), place.path, look)


def _own_frames(stack: Stack) -> list[int]:
    return [index for index, frame in enumerate(stack) if not in_library(frame)]


def _frame_sections(
    heading: str, stack: Stack, path: str, detailed: list[int], look: Look
) -> Iterator[Section]:
    """List frames, innermost first, with one line for a run of libraries' frames or of repeats."""
    folds = not look.private and bool(_own_frames(stack))

    def fold_key(index: int) -> object:
        if not folds or (index == len(stack) - 1 and in_library(stack[index])):
            return index
        return None if in_library(stack[index]) else (id(stack[index].f_code), stack.lines[index])

    for key, group in groupby(reversed(range(len(stack))), fold_key):
        run = list(group)
        most = 0 if key is None else _MOST_REPEATS
        for index in run[:most]:
            frame, step = stack[index], f"{path}[{index}]"
            entries = list(_frame_entries(frame, stack.lines[index], step, look))
            names = _local_names(frame, look) if index in detailed else []
            yield _with_locals(heading, entries, frame, names, step, look)
            heading = ""
        if folded := run[most:]:
            packages = ", ".join(dict.fromkeys(package_of(stack[index]) for index in folded))
            what = f"of {packages}" if key is None else "at that same line"
            yield remark(f"Folded: {amount(len(folded), 'frame')} {what}. private=true lists them.")


def _frame_entries(frame: types.FrameType, line: int, path: str, look: Look) -> Iterator[Entry]:
    file = text_of(frame.f_code.co_filename)
    yield Entry(path, f"{text_of(frame.f_code.co_name)} · {file}:{line}")
    script = script_of(file) if look.source else None
    if script and 0 < line <= len(script.lines):
        yield Entry(line, script.lines[line - 1].rstrip("\r\n")[:MESSAGE], file)


def _local_names(frame: types.FrameType, look: Look) -> list[str]:
    """A module's or cell's locals are its globals, which would swamp the rest."""
    if not frame.f_code.co_flags & _FUNCTION_FRAME:
        return []
    # pytest keeps the parts of an assertion under names such as @py_assert1.
    names = by_name(frame.f_locals)
    return [name for name in names if look.private or (name.isidentifier() and not name.startswith("__"))]


def _with_locals(
    heading: str, first: list[Entry], frame: types.FrameType, names: list[str], path: str, look: Look
) -> Section:
    def entries(skip: int) -> Iterator[Entry]:
        yield from first[skip:]
        values = by_name(frame.f_locals) if names else {}
        for name in names[max(skip - len(first), 0) :]:
            text = summary(values[name], look, secrecy(name)) if name in values else "no longer set"
            yield Entry(f"{path}.f_locals[{name!r}]", text)

    return Section(heading, len(first) + len(names), entries)
