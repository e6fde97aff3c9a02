"""What a tool is given: its privileges, the sandbox and the pager."""

import enum
import sys
import weakref
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, Protocol, TypeVar

from lookonly._core.budget import Budget
from lookonly._core.errors import LookError
from lookonly._core.forks import after_fork
from lookonly._core.limits import DEFAULT_BUDGET
from lookonly._core.paging import Pager, Row
from lookonly._core.reply import Reply
from lookonly._fs import Sandbox


class Privilege(enum.Flag):
    """What the operator allows. A tool without its privilege is neither listed nor callable."""

    READ_FILES = enum.auto()
    READ_SOURCE = enum.auto()
    INSPECT = enum.auto()
    EVALUATE = enum.auto()
    IMPORT = enum.auto()
    READ_TOOL_CODE = enum.auto()


NO_PRIVILEGE = Privilege(0)


class Closable(Protocol):
    def close(self) -> None: ...


C = TypeVar("C", bound=Closable)

_open_setups: "weakref.WeakSet[Setup]" = weakref.WeakSet()


class Setup:
    """The operator's choices, and whatever tools keep open for as long as their Toolkit is."""

    def __init__(
        self,
        sandbox: Sandbox | None = None,
        namespace: Mapping[str, Any] | None = None,
        kernel: str | None = None,
        python: str | None = None,
        tools_dir: str | None = None,
        mask: bool = True,
    ) -> None:
        self.sandbox = sandbox or Sandbox(())
        self.namespace = namespace
        self.kernel = kernel
        self.python = python
        self.tools_dir = tools_dir
        self.mask = mask
        self._resources: dict[str, Any] = {}
        _open_setups.add(self)
        after_fork(self._forget)

    def resource(self, name: str, make: Callable[[], C]) -> C:
        """Return the resource of this name, made on first use and closed with the Toolkit."""
        resource: C | None = self._resources.get(name)
        if resource is None:
            # No lock, which would make one call wait for another's resource. A duplicate is closed.
            made = make()
            if (resource := self._resources.setdefault(name, made)) is not made:
                made.close()
        return resource

    def close(self) -> None:
        """Release it all. Every Toolkit shares the workers, so they end with the last."""
        for name in list(self._resources):
            if resource := self._resources.pop(name, None):
                resource.close()
        self.sandbox.close()
        _open_setups.discard(self)
        if not _open_setups and (pool := sys.modules.get("lookonly._worker.pool")):
            pool.stop_idle_workers()
        if not _open_setups and (scouts := sys.modules.get("lookonly._worker.scouts")):
            scouts.stop_idle_scouts()

    def _forget(self) -> None:
        """A forked copy makes its own connections and subprocesses."""
        self._resources = {}


class ToolContext:
    """Passed to a tool's `run` as `ctx`, one for each call.

    Attributes:
        privileges: What the operator granted.
    """

    def __init__(self, privileges: Privilege = NO_PRIVILEGE) -> None:
        self.privileges = privileges
        self._sandbox = Sandbox(())
        self._pager = Pager(Budget(DEFAULT_BUDGET), "", {})

    @property
    def sandbox(self) -> Sandbox:
        """The way to files: `with ctx.sandbox.open_file(path) as file: file.stream()`."""
        if Privilege.READ_FILES not in self.privileges:
            raise LookError("denied", "reading files needs a root and the read_files privilege.")
        return self._sandbox

    def page(self, title: str, lines: Iterable[str], start: int = 1) -> Reply:
        """Number `lines` from 1 and return those from `start` that fit, with a footer that continues."""
        require_start(start)
        numbered = islice(enumerate(lines, 1), start - 1, None)
        return self._pager.page(title, (Row(number, line, number) for number, line in numbered))


class Call(ToolContext):
    """The context as the built-in tools know it. What it adds is not public.

    Attributes:
        setup: The operator's choices.
        pager: Makes the reply, with a footer that repeats this call.
        state: What one client's calls share, such as `_last`.
        json_budget: Most bytes for a tool that answers in JSON, and so has no next page.
    """

    def __init__(
        self,
        privileges: Privilege,
        setup: Setup,
        pager: Pager,
        state: dict[str, Any],
        json_budget: int | None,
    ) -> None:
        self.privileges = privileges
        self.setup = setup
        self.pager = self._pager = pager
        self.state = state
        self.json_budget = json_budget
        self._sandbox = setup.sandbox

    @classmethod
    def of(cls, ctx: ToolContext) -> "Call":
        """Complete a context that a program made itself, outside any Toolkit."""
        return ctx if isinstance(ctx, Call) else cls(ctx.privileges, Setup(), ctx._pager, {}, None)


def require_start(start: int) -> None:
    """Refuse a `start` below 1, for the tools that cannot count from the end."""
    if start < 1:
        raise LookError("bad_argument", f"start counts from 1, so it cannot be {start}.")


def require_positive(**arguments: int | None) -> None:
    """Refuse any of these that is given and below 1."""
    for name, value in arguments.items():
        if value is not None and value < 1:
            raise LookError("bad_argument", f"{name} must be 1 or more, not {value}.")
