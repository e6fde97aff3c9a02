"""An exception's chain, and the frames of tracebacks, threads and tasks with their locals."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from .containers import exception_field, frames_of
from .frames import FrameWriter, place_of
from .lookup import LAST_EXCEPTION, THREADS, Place
from .passive import MISSING, inherited, is_a, loaded, text_of
from .records import Entry, Look, Section, amount, remark, section_of
from .stacks import Stack, all_stacks, in_library, is_function, package_of
from .summary import value_text

MESSAGE = 800

_MOST_LINKS = 20
_FRAMES_WITH_LOCALS = 10
_FRAMES_WITH_GLOBALS = 3
_STACKS_WITH_LOCALS = 10
_MOST_REPEATS = 3
_MOST_PACKAGES = 2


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


def exception_frames(chain: list[tuple[str, Place]], look: Look) -> Iterator[Section]:
    writer = FrameWriter(look)
    for _, (error, path, _) in chain:
        has_subscript = inherited(type(error), "__getitem__") is not MISSING
        path += ".__traceback__" if has_subscript else ""
        yield from traceback_sections(exception_field(error, "__traceback__"), path, writer)


def traceback_sections(traceback: object, path: str, writer: FrameWriter) -> Iterator[Section]:
    """Locals come with the innermost frame, and with the nearest outside any library."""
    stack = _stack_of(traceback)
    detailed = [*_own_frames(stack)[-_FRAMES_WITH_LOCALS:], len(stack) - 1]
    return _frame_sections(f"frames of {path}, innermost first", stack, path, detailed, writer)


def stack_sections(stack: Stack, path: str, look: Look) -> Iterator[Section]:
    detailed = _own_frames(stack)[-_FRAMES_WITH_LOCALS:]
    return _frame_sections(f"frames of {path}, innermost first", stack, path, detailed, FrameWriter(look))


def threads_sections(place: Place, look: Look) -> Iterator[Section]:
    """Stacks that are all in libraries, as those of a kernel's own threads are, are only counted."""
    writer, others = FrameWriter(look), []
    for number, (name, stack) in enumerate(place.obj.items()):
        path = f"{place.path}[{name!r}]"
        if own := _own_frames(stack):
            if number == _STACKS_WITH_LOCALS:
                yield remark("For the locals of a stack below, inspect it.")
            detailed = own[-_FRAMES_WITH_LOCALS:] if number < _STACKS_WITH_LOCALS else []
            yield from _frame_sections(f"{stack.kind}, innermost frame first", stack, path, detailed, writer)
        else:
            where = f" · in {text_of(stack[-1].f_code.co_name)} of {package_of(stack[-1])}" if stack else ""
            others.append(Entry(path, f"{stack.kind} · {amount(len(stack), 'frame')}{where}"))
    if look.private:
        yield section_of("in libraries only", others)
    elif others:
        yield remark(f"Folded: {amount(len(others), 'stack')} in libraries only. private=true lists them.")


def lone_frame_sections(place: Place, look: Look) -> Iterator[Section]:
    frame, writer = place.obj, FrameWriter(look)
    writer.enter([frame])
    yield writer.section(
        "", frame, frame.f_lineno or 0, place.path, with_locals=True, with_globals=True, in_context=True
    )
    if not is_function(frame):
        yield remark(f"It is a module's or cell's: its variables are {place.path}.f_locals.")


def status_sections(is_busy: bool, look: Look) -> Iterator[Section]:
    """Say where a busy kernel is, or else what failed last."""
    if is_busy:
        name, stack = next(iter(all_stacks().items()))
        if where := _innermost_place(stack, look):
            yield remark(f"{name} is{where}. inspect {THREADS} shows its code and variables.")
    elif is_a(error := look.variables.get(LAST_EXCEPTION), BaseException):
        where = _innermost_place(_stack_of(exception_field(error, "__traceback__")), look)
        yield remark(
            f"The last failure was {value_text(error, look)}{where}. "
            f"inspect {LAST_EXCEPTION} shows its code and variables."
        )


def _innermost_place(stack: Stack, look: Look) -> str:
    own = _own_frames(stack)
    return f" in {place_of(stack[own[-1]], stack.lines[own[-1]], look)}" if own else ""


def _stack_of(traceback: object) -> Stack:
    links = frames_of(traceback)
    stack = Stack("traceback", [link.tb_frame for link in links])
    stack.lines = [link.tb_lineno or 0 for link in links]
    return stack


def _own_frames(stack: Stack) -> list[int]:
    return [index for index, frame in enumerate(stack) if not in_library(frame)]


def _frame_sections(
    heading: str, stack: Stack, path: str, detailed: list[int], writer: FrameWriter
) -> Iterator[Section]:
    """List frames, innermost first, with one line for a run of libraries' frames or of repeats."""
    own = _own_frames(stack)
    folds = not writer.look.private and bool(own)
    nearest = [index for index in own[-_FRAMES_WITH_GLOBALS:] if index in detailed]
    writer.enter(stack)

    def fold_key(index: int) -> object:
        if not folds or (index == len(stack) - 1 and in_library(stack[index])):
            return index
        return None if in_library(stack[index]) else (id(stack[index].f_code), stack.lines[index])

    for key, group in groupby(reversed(range(len(stack))), fold_key):
        run = list(group)
        most = 0 if key is None else _MOST_REPEATS
        for index in run[:most]:
            yield writer.section(
                heading,
                stack[index],
                stack.lines[index],
                f"{path}[{index}]",
                with_locals=index in detailed,
                with_globals=index in nearest,
                in_context=index in nearest[-1:],
            )
            heading = ""
        if folded := run[most:]:
            packages = [*dict.fromkeys(package_of(stack[index]) for index in folded)]
            named = ", ".join(packages[:_MOST_PACKAGES]) + (
                " and others" if packages[_MOST_PACKAGES:] else ""
            )
            what = f"of {named}" if key is None else "at that same line"
            yield remark(f"Folded: {amount(len(folded), 'frame')} {what}. private=true lists them.")
