"""Keeps the garbage collector from slowing a parser down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lookonly._core.limits import MB


@contextmanager
def collector_paused(size: int) -> Iterator[None]:
    """Pause it while `size` bytes are parsed, if that is many.

    Parsed data has no cycles, and searching it for them as it grows takes longer than parsing it.
    """
    pausing = size > MB and gc.isenabled()
    if pausing:
        gc.disable()
    try:
        yield
    finally:
        if pausing:
            gc.enable()
