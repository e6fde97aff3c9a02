"""Keeps a request to a subshell from disturbing the cell that is running. The kernel runs this by `exec`.

IPython ends every request as if no other were under way, and some of that is skipped here.
"""

from __future__ import annotations

import sys
import threading
import uuid
from typing import Any


def guard() -> None:
    shell = sys.modules["IPython"].get_ipython()
    # The request has the cell's id. An idle status under that id would tell front ends that the cell is over.
    request = shell.kernel.get_parent("shell")
    header = {**request["header"], "msg_id": uuid.uuid4().hex, "session": uuid.uuid4().hex}
    shell.kernel._shell_parent.set({**request, "header": header, "msg_id": header["msg_id"]})
    # Matplotlib's post_execute hook would show and close a figure that is half drawn.
    _skip_once(shell.events, "trigger")
    # Payloads, such as the next cell's text, belong in the cell's own reply.
    _skip_once(shell.payload_manager, "read_payload")
    _skip_once(shell.payload_manager, "clear_payload")


def _skip_once(owner: object, name: str) -> None:
    """Make this thread's next call of a method do nothing. Other threads' calls go through."""
    method = getattr(owner, name)
    if hasattr(method, "skipping"):  # another request of ours is under way
        method.skipping.add(threading.get_ident())
        return
    skipping, was_own = {threading.get_ident()}, name in vars(owner)

    def stand_in(*args: Any, **kwargs: Any) -> Any:
        if threading.get_ident() not in skipping:
            return method(*args, **kwargs)
        skipping.discard(threading.get_ident())
        if not skipping and was_own:
            setattr(owner, name, method)
        elif not skipping:
            vars(owner).pop(name, None)
        return []

    vars(stand_in)["skipping"] = skipping
    setattr(owner, name, stand_in)
