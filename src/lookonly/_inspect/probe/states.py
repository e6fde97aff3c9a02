"""The state of locks, events, queues, futures, tasks and threads, read without waiting on any."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from .attributes import attribute
from .containers import items_of
from .passive import MISSING, is_a, loaded, text_of
from .records import amount


class State(NamedTuple):
    """A state in words, the library's class that has it, and any attribute that holds the contents."""

    text: str
    base: type
    holder: str = ""


Reader = Callable[[Any, Any], tuple[str, str]]


def state_in_words(obj: object) -> State | None:
    for module, name, reader in _READERS:
        if is_a(obj, base := loaded(module, name)):
            text, holder = reader(obj, base)
            return State(text, base, holder)
    return None


def is_task(obj: object) -> bool:
    return is_a(obj, loaded("_asyncio", "Task")) or is_a(obj, loaded("asyncio.tasks", "_PyTask"))


def task_name(task: object) -> str:
    native = loaded("_asyncio", "Task")
    return text_of(native.get_name(task) if is_a(task, native) else attribute(task, "_name"))


def thread_of(ident: int) -> object:
    return dict(loaded("threading", "_active") or {}).get(ident)


def thread_name(ident: int) -> str:
    return text_of(attribute(thread_of(ident), "_name")) or f"thread {ident}"


def _number(obj: object, name: str) -> int:
    value = attribute(obj, name)
    return int.__add__(value, 0) if is_a(value, int) else 0


def _length(obj: object, name: str) -> int:
    items = items_of(attribute(obj, name))
    return items.length if items else 0


def _waiting(count: int, purpose: str = "") -> str:
    return f", {count:,} waiting{purpose}" if count else ""


def _waiters(obj: object) -> str:
    """Those of threading's classes wait on a condition, and asyncio's in a list of their own."""
    return _waiting(_length(obj, "_waiters") or _length(attribute(obj, "_cond"), "_waiters"))


def _native_lock(lock: Any, base: Any) -> tuple[str, str]:
    text = base.__repr__(lock)  # the only way to a reentrant lock's owner
    if text.startswith("<unlocked"):
        return "unlocked", ""
    held = re.search(r"owner=(\d+) count=(\d+)", text)
    depth = f", {held[2]} times" if held and held[2] != "1" else ""
    return f"locked by {thread_name(int(held[1]))}{depth}" if held else "locked", ""


def _lock(lock: object, _base: object) -> tuple[str, str]:
    return ("locked" if _number(lock, "_locked") else "unlocked") + _waiters(lock), ""


def _condition(condition: object, _base: object) -> tuple[str, str]:
    return f"with {_length(condition, '_waiters'):,} waiting", "_lock"


def _event(event: object, _base: object) -> tuple[str, str]:
    return ("set" if _number(event, "_flag") or _number(event, "_value") else "not set") + _waiters(event), ""


def _semaphore(semaphore: object, _base: object) -> tuple[str, str]:
    return f"with {_number(semaphore, '_value'):,} free{_waiters(semaphore)}", ""


def _queue_text(size: int, most: int, unfinished: int, getters: int, putters: int) -> str:
    text = f"with {amount(size, 'item')}" + (f" of at most {most:,}" if most > 0 else "")
    text += f", {unfinished:,} not marked done" if unfinished > size else ""
    return text + _waiting(getters, " to get") + _waiting(putters, " to put")


def _queue(queue: object, _base: object) -> tuple[str, str]:
    getters, putters = (_length(attribute(queue, name), "_waiters") for name in ("not_empty", "not_full"))
    most, unfinished = _number(queue, "maxsize"), _number(queue, "unfinished_tasks")
    return _queue_text(_length(queue, "queue"), most, unfinished, getters, putters), "queue"


def _asyncio_queue(queue: object, _base: object) -> tuple[str, str]:
    size, getters, putters = (_length(queue, name) for name in ("_queue", "_getters", "_putters"))
    most, unfinished = _number(queue, "_maxsize"), _number(queue, "_unfinished_tasks")
    return _queue_text(size, most, unfinished, getters, putters), "_queue"


def _simple_queue(queue: object, base: Any) -> tuple[str, str]:
    return f"with {amount(base.qsize(queue), 'item')}", ""


def _future(future: object, _base: object) -> tuple[str, str]:
    """Its `exception()` would wait, or count as having handled the failure."""
    state = text_of(attribute(future, "_state")).lower().partition("_")[0]
    name = f"{task_name(future)!r} " if is_task(future) else ""
    if state != "finished":
        return name + state, "_coro" if name and state == "pending" else ""
    if is_a(attribute(future, "_exception"), BaseException):
        return f"{name}failed", "_exception"
    return f"{name}finished", "_result"


def _thread_state(thread: object, _base: object) -> tuple[str, str]:
    ident = _number(thread, "_ident")
    is_alive = thread_of(ident) is thread and ident in sys._current_frames()
    state = "running" if is_alive else "finished" if ident else "not started"
    daemon = ", daemon" if _number(thread, "_daemonic") else ""
    return f"{text_of(attribute(thread, '_name'))!r} {state}{daemon}", ""


def held_by(obj: object, state: State) -> Any:
    return attribute(obj, state.holder) if state.holder else MISSING


_READERS: tuple[tuple[str, str, Reader], ...] = (
    ("_thread", "LockType", _native_lock),
    ("_thread", "RLock", _native_lock),
    ("threading", "Condition", _condition),
    ("threading", "Event", _event),
    ("threading", "Semaphore", _semaphore),
    ("threading", "Thread", _thread_state),
    ("queue", "Queue", _queue),
    ("_queue", "SimpleQueue", _simple_queue),
    ("concurrent.futures._base", "Future", _future),
    ("_asyncio", "Task", _future),
    ("_asyncio", "Future", _future),
    ("asyncio.futures", "_PyFuture", _future),
    ("asyncio.locks", "Lock", _lock),
    ("asyncio.locks", "Condition", _condition),
    ("asyncio.locks", "Event", _event),
    ("asyncio.locks", "Semaphore", _semaphore),
    ("asyncio.queues", "Queue", _asyncio_queue),
)
