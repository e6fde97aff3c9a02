"""Asks a running Jupyter kernel about its variables, leaving the notebook as it was.

A request is a silent `execute_request` with no code, whose one `user_expressions` entry gives the answer.
So nothing is counted, stored in the history or bound to a name, and nothing is broadcast but the kernel's
busy and idle status. Nothing is ever interrupted.

ipykernel 7 files what a background thread prints under the latest request on the shell channel. So our
requests carry the id of the latest cell, which we learn by an `inspect_request` on the control channel.

While a cell runs, requests go to a subshell of our own if the kernel has those: see `probe.guarding`.
"""

import contextlib
import json
import math
import re
import time
from collections.abc import Iterator
from typing import Any

import zmq
from jupyter_client.blocking.client import BlockingKernelClient
from traitlets import TraitError

from lookonly._core.deadline import Timeout, checkpoint, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.wording import shortened
from lookonly._inspect.bundle import probe_bundle
from lookonly._inspect.connection_files import connections
from lookonly._inspect.probe.answering import MIME_TYPE

_CONNECT_SECONDS = 2.0
_POLL_MILLISECONDS = 50
# The notebook may have its own `exec`, `locals` or `sys`.
_BUILTINS = "__import__('builtins')"
_MODULES = "__import__('sys').modules"
# An `inspect_request` follows attributes, and makes no calls.
_LATEST_HEADER = "get_ipython.__self__.displayhook._parent_header_global"
_CELL_LOCK = "get_ipython.__self__.kernel._main_asyncio_lock"  # only where there are subshells
_ALLOWS_INPUT = "get_ipython.__self__.kernel._allow_stdin"
_USER = "lookonly"
_UNUSABLE = (zmq.ZMQError, TraitError, ValueError, TypeError, AttributeError)


class Kernel:
    """Each call has a socket of its own, so a late reply or a restart never confuses the next."""

    def __init__(self, given: str) -> None:
        self._given = given
        self._context: zmq.Context[Any] = zmq.Context()
        # With this, a socket can be written to only while a kernel is really at its other end.
        self._context.setsockopt(zmq.IMMEDIATE, 1)
        self._context.setsockopt(zmq.RECONNECT_IVL, 200)

    def ask(self, request: dict[str, Any], longest_wait: float) -> dict[str, Any]:
        """Return the answer, with the kernel's id under `kernel`. A cell has `longest_wait` to end."""
        entry = f"{probe_bundle().package}.answering"
        with (
            self._connected() as shell,
            shell.beside_any_cell(min(longest_wait, seconds_left() / 3)) as is_busy,
        ):
            # A request cannot be taken back, so only this question ever waits behind a running cell.
            if "True" not in shell.evaluate(f"{entry!r} in {_MODULES}", longest_wait).get("text/plain", ""):
                shell.evaluate(f"{_BUILTINS}.exec({probe_bundle().installation('answering')!r}, {{}})")
            question = json.dumps({**request, "is_busy": is_busy})
            data = shell.evaluate(f"{_MODULES}[{entry!r}].KernelAnswer({question!r}, {_BUILTINS}.locals())")
        if MIME_TYPE not in data:
            raise LookError("unavailable", f"the kernel {shell.name} has its display formatters turned off.")
        return {**json.loads(data[MIME_TYPE]), "kernel": shell.name, "is_busy": is_busy}

    def close(self) -> None:
        """Calls under way close their own sockets, which are not safe to touch from this thread."""
        self._context.term()

    @contextlib.contextmanager
    def _connected(self) -> Iterator["_Shell"]:
        try:
            with contextlib.ExitStack() as stack:
                yield _first_alive([stack.enter_context(contextlib.closing(each)) for each in self._shells()])
        except _UNUSABLE as error:
            cause = shortened(str(error), 200)
            raise LookError("unavailable", f"the kernel {self._given} cannot be reached: {cause}.") from None

    def _shells(self) -> Iterator["_Shell"]:
        """Pass over a connection file that cannot be used, unless none can."""
        known, causes = connections(self._given), []
        for name, details in known.items():
            try:
                yield _Shell(self._context, name, details)
            except _UNUSABLE as error:
                causes.append(str(error))  # the error itself would keep its socket open
        if len(causes) == len(known):
            raise ValueError(causes[0])


class _Shell:
    """A kernel's shell channel, and the control channel, which answers while a cell runs."""

    def __init__(self, context: "zmq.Context[Any]", name: str, details: Any) -> None:
        self.name = name
        self._client = client = BlockingKernelClient(context=context)
        client.load_connection_info(details)
        self._session = client.session
        self._socket = client.connect_shell()
        self._session.username = _USER
        self._cell: dict[str, str] = {}
        self._subshell: str | None = None
        self._is_waiting = False

    def is_connected(self, milliseconds: int = 0) -> bool:
        return bool(self._socket.poll(milliseconds, zmq.POLLOUT))

    def close(self) -> None:
        self._socket.close(linger=0)

    @contextlib.contextmanager
    def beside_any_cell(self, seconds: float) -> Iterator[bool]:
        """Turn to a subshell if a cell is running and one can be had in time. Yields whether that is so."""
        end = time.monotonic() + seconds
        if self._is_running_cell(end):
            self._subshell = self._control("create_subshell_request", {}, seconds_left()).get("subshell_id")
        if not self._subshell:
            self._join_latest_cell(end - time.monotonic())
        try:
            yield bool(self._subshell)
        finally:
            # Deleting a subshell that is still at work would hold up every message to the kernel.
            if self._subshell and not self._is_waiting:
                self._control("delete_subshell_request", {"subshell_id": self._subshell}, _CONNECT_SECONDS)

    def _is_running_cell(self, end: float) -> bool:
        """Asked twice, as the kernel holds the lock for a moment after any reply."""
        if "[locked" not in self._peek(_CELL_LOCK, end - time.monotonic()):
            return False
        time.sleep(_POLL_MILLISECONDS / 1000)
        return "[unlocked" not in self._peek(_CELL_LOCK, end - time.monotonic())

    def _join_latest_cell(self, seconds: float) -> None:
        """Give later requests the latest cell's id, if the kernel tells it in time."""
        header = dict(re.findall(r"'(\w+)': '([^']+)'", self._peek(_LATEST_HEADER, seconds)))
        # Another subshell's cell may still be running when the main shell reports ours as finished.
        is_safe = self._subshell or "subshell_id" not in header or header.get("username") == _USER
        if header.get("msg_type") == "execute_request" and is_safe:
            self._cell = {key: header[key] for key in ("msg_id", "session") if key in header}

    def _peek(self, path: str, seconds: float) -> str:
        """Return the kernel's description of an attribute, or nothing."""
        question = {"code": path, "cursor_pos": len(path), "detail_level": 1}
        text: str = self._control("inspect_request", question, seconds).get("data", {}).get("text/plain", "")
        return text

    def _control(self, kind: str, content: dict[str, Any], seconds: float) -> dict[str, Any]:
        """Return the content of the reply, or nothing if it is late."""
        end = time.monotonic() + seconds
        with self._client.connect_control() as control, contextlib.suppress(zmq.Again):
            control.linger = 0
            control.sndtimeo = int(1000 * max(min(seconds, _CONNECT_SECONDS), 0))
            control.send_multipart(self._session.serialize(self._session.msg(kind, content)))
            while time.monotonic() < end and self.is_connected():
                if control.poll(_POLL_MILLISECONDS):
                    return self._receive(control)
        return {}

    def evaluate(self, expression: str, longest_wait: float = math.inf) -> dict[str, str]:
        """Return an expression's value by MIME type."""
        code, allows_input = "", False
        if self._subshell:
            code = f"{_BUILTINS}.exec({probe_bundle().sources['guarding'] + 'guard()'!r}, {{}})"
            # The kernel has one such setting, which the running cell's input() obeys too.
            allows_input = not re.search("String form:.*False", self._peek(_ALLOWS_INPUT, seconds_left() / 3))
            self._join_latest_cell(seconds_left() / 3)
        content = {
            "code": code,
            "silent": True,
            "store_history": False,
            "user_expressions": {"answer": expression},
            "allow_stdin": allows_input,
            "stop_on_error": False,
        }
        end = time.monotonic() + longest_wait
        # When a cell fails, the kernel aborts every request that was waiting behind it.
        while (reply := self._exchange(content, end)).get("status") in ("abort", "aborted"):
            time.sleep(_POLL_MILLISECONDS / 1000)
        result: dict[str, Any] | None = (reply.get("user_expressions") or {}).get("answer")
        if result is None:
            raise LookError("unavailable", f"the kernel {self.name} is not an IPython kernel.")
        if result["status"] != "ok":
            cause = shortened(f"{result.get('ename')}: {result.get('evalue')}", 200)
            raise LookError(
                "unavailable",
                f"the kernel {self.name} could not answer ({cause}). It must be Python 3.9 or later.",
            )
        data: dict[str, str] = result["data"]
        return data

    def _exchange(self, content: dict[str, Any], end: float) -> dict[str, Any]:
        message = self._session.msg("execute_request", content)
        message["header"].update(self._cell)
        if self._subshell:
            message["header"]["subshell_id"] = self._subshell
        try:
            self._socket.send_multipart(self._session.serialize(message), zmq.NOBLOCK)
        except zmq.Again:
            raise self._died() from None
        self._is_waiting = True
        while not self._socket.poll(_POLL_MILLISECONDS):
            if not self.is_connected():
                raise self._died()
            self._keep_waiting(end)
        self._is_waiting = False
        return self._receive(self._socket)

    def _receive(self, socket: "zmq.Socket[bytes]") -> dict[str, Any]:
        _, frames = self._session.feed_identities(socket.recv_multipart())
        reply: dict[str, Any] = self._session.deserialize(frames)["content"]
        return reply

    def _keep_waiting(self, end: float) -> None:
        with contextlib.suppress(Timeout):
            checkpoint("waiting for the kernel")
            if time.monotonic() < end:
                return
        raise LookError(
            "timeout",
            f"the kernel {self.name} is busy, and was not interrupted. Try again when its cell has "
            "finished. To answer during a cell it needs subshells (ipykernel 7 or later), and a cell that is "
            "not held up in compiled code. If none is running, the connection file's key is out of date.",
        )

    def _died(self) -> LookError:
        return LookError(
            "unavailable", f"the kernel {self.name} stopped during the call. Try again once it is restarted."
        )


def _first_alive(shells: list[_Shell]) -> _Shell:
    """Return the first kernel that accepts a connection, as a busy one does and a crashed one cannot."""
    shells[0].is_connected(int(1000 * max(min(_CONNECT_SECONDS, seconds_left() / 2), 0.05)))
    for shell in shells:
        if shell.is_connected():
            return shell
    raise LookError(
        "unavailable",
        f"the kernel {shells[0].name} is not running. Try again once it is started or restarted.",
    )
