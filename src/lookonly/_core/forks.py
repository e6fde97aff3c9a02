"""What a forked copy of this process must let go of.

It has only the thread that forked, so a lock that another thread held would stay held for ever.
"""

import os
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

_resets: "weakref.WeakKeyDictionary[Any, Callable[[Any], None]]" = weakref.WeakKeyDictionary()

NO_FORK = threading.RLock()
"""Held for a brief step whose descriptors a forked copy must not inherit."""


def after_fork(reset: Any) -> None:
    """Call a bound method in each forked copy, for as long as its object lives."""
    _resets[reset.__self__] = reset.__func__


def _start_afresh() -> None:
    NO_FORK.release()
    _abandon_imports()
    for owner, reset in list(_resets.items()):
        reset(owner)


def _abandon_imports() -> None:
    """Any call may be importing a library, and Python does not free the lock of a half-imported module."""
    locks = getattr(sys.modules.get("_frozen_importlib"), "_module_locks", {})
    for name, lock in list(locks.items()):
        if getattr(lock(), "owner", None) != threading.get_ident():
            locks.pop(name, None)
            if getattr(getattr(sys.modules.get(name), "__spec__", None), "_initializing", False):
                del sys.modules[name]


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=NO_FORK.acquire, after_in_parent=NO_FORK.release, after_in_child=_start_afresh)
