"""Where each thread and asyncio task is now."""

from __future__ import annotations

import gc
import os
import sys
import types
from typing import Any

from .attributes import attribute
from .passive import by_name, entry, is_a, loaded, stored, text_of
from .states import is_task, task_name, thread_name, thread_of

SUSPENDED = {
    id(types.GeneratorType): ("gi_frame", "gi_yieldfrom"),
    id(types.CoroutineType): ("cr_frame", "cr_await"),
    id(types.AsyncGeneratorType): ("ag_frame", "ag_await"),
}
"""The attributes that give the frame of each, and what it waits for."""

_FUNCTION_FRAME = 0x1
_OUR_PACKAGE = __name__.partition(".")[0]
_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_SCRIPTS = tuple(os.path.join(sys.prefix, folder, "") for folder in ("bin", "Scripts"))


class Stack(list[types.FrameType]):
    """The frames of a thread or task, outermost first, and the line that each had reached."""

    def __init__(self, kind: str, frames: list[types.FrameType]) -> None:
        super().__init__(frames)
        self.kind = kind
        self.lines = [frame.f_lineno or 0 for frame in frames]


class Stacks(dict[str, Stack]):
    """What `_threads` stands for: each stack by name, those in the program's own code first."""


def all_stacks() -> Stacks:
    named = [
        (thread_name(ident), _thread_stack(frame)) for ident, frame in sorted(sys._current_frames().items())
    ]
    tasks = [(task_name(task), _task_stack(task)) for task in sorted(_pending_tasks(), key=id)]
    named = [*sorted(named, key=_natural_order), *sorted(tasks, key=_natural_order)]
    stacks: dict[str, Stack] = {}
    repeats: dict[str, int] = {}
    for name, stack in named:
        repeats[name] = repeats.get(name, 0) + 1
        stacks[name if repeats[name] == 1 else f"{name} #{repeats[name]}"] = stack
    return Stacks(sorted(stacks.items(), key=lambda pair: all(map(in_library, pair[1]))))


def stack_of(obj: object) -> tuple[str, Stack] | None:
    """Return the stack of a running thread or pending task, and its name in `_threads`."""
    if is_task(obj):
        own = _task_stack(obj)
    elif is_a(obj, loaded("threading", "Thread")):
        frames = [frame for ident, frame in sys._current_frames().items() if thread_of(ident) is obj]
        own = _thread_stack(frames[0] if frames else None)
    else:
        return None
    return next((pair for pair in all_stacks().items() if own and pair[1][:1] == own[:1]), None)


def package_of(frame: types.FrameType) -> str:
    return text_of(entry(frame.f_globals, "__name__")).partition(".")[0]


def is_function(frame: types.FrameType) -> bool:
    return bool(frame.f_code.co_flags & _FUNCTION_FRAME)


def locals_of(frame: types.FrameType) -> dict[str, Any]:
    """A class body or `exec` may keep its names in any mapping, whose methods must not run."""
    held = frame.f_locals
    return by_name(held) if is_function(frame) or is_a(held, dict) else {}


def globals_of(frame: types.FrameType) -> dict[str, Any]:
    """Return the globals that no local hides, even one that is not set yet."""
    code = frame.f_code
    hidden = set(map(text_of, (*code.co_varnames, *code.co_cellvars, *code.co_freevars)))
    if frame.f_locals is not frame.f_globals:
        hidden.update(locals_of(frame))
    return {name: value for name, value in by_name(frame.f_globals).items() if name not in hidden}


def in_library(frame: types.FrameType) -> bool:
    return is_library_file(text_of(frame.f_code.co_filename))


def is_library_file(file: str) -> bool:
    is_installed = "site-packages" in file or "dist-packages" in file
    return is_installed or file.startswith((_STANDARD_LIBRARY, "<frozen ", *_SCRIPTS))


def _natural_order(pair: tuple[str, Stack]) -> tuple[bool, int, str]:
    return pair[0] != "MainThread", len(pair[0]), pair[0]  # Task-2 before Task-10


def _thread_stack(frame: types.FrameType | None) -> Stack:
    frames: list[types.FrameType] = []
    kind = "thread"
    while frame is not None:
        frames.append(frame)
        # In a kernel, the frame below ours is the expression that IPython evaluates for us.
        is_carrier = kind != "thread" and text_of(frame.f_code.co_name) == "user_expressions"
        if is_carrier or package_of(frame) == _OUR_PACKAGE:
            frames, kind = [], "thread in a call to lookonly"
        frame = frame.f_back
    return Stack(kind, frames[::-1])


def _task_stack(task: object) -> Stack:
    frames = []
    step = attribute(task, "_coro")
    while (names := SUSPENDED.get(id(type(step)))) and (frame := getattr(step, names[0])):
        frames.append(frame)
        step = getattr(step, names[1])
    return Stack("task", frames)


def _pending_tasks() -> list[Any]:
    """`asyncio.all_tasks` knows one loop only, and calls each task's own methods."""
    if (registry := loaded("asyncio.tasks", "_all_tasks")) is not None:
        found = [reference() for reference in list(stored(registry, "data"))]
    elif (native := loaded("_asyncio", "Task")) is not None:  # from Python 3.12, a task refers to its class
        found = gc.get_referrers(
            native, loaded("asyncio.tasks", "_PyTask") or native, *native.__subclasses__()
        )
    else:
        found = []
    return [task for task in found if is_task(task) and text_of(attribute(task, "_state")) == "PENDING"]
