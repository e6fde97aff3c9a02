"""Runs calls off the event loop."""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_executor(), work)


@cache
def _executor() -> ThreadPoolExecutor:
    """Our own threads: the loop's default executor has few, and slow calls must not starve quick ones."""
    return ThreadPoolExecutor(64, "lookonly-call")


if hasattr(os, "register_at_fork"):
    # A forked copy would wait forever for threads that only its parent has.
    os.register_at_fork(after_in_child=_executor.cache_clear)
