"""What a tool is given: its privileges, the sandbox and the pager."""

import enum
import threading
from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any, Protocol, TypeVar

from lookonly._core.budget import Budget
from lookonly._core.errors import LookError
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


class Setup:
    """The operator's choices, and whatever tools keep open for as long as their Toolkit is."""

    def __init__(
        self,
        sandbox: Sandbox | None = None,
        namespace: Mapping[str, Any] | None = None,
        kernel: str | None = None,
        python: str | None = None,
        tools_dir: str | None = None,
    ) -> None:
        self.sandbox = sandbox or Sandbox(())
        self.namespace = namespace
        self.kernel = kernel
        self.python = python
        self.tools_dir = tools_dir
        self._resources: dict[str, Any] = {}
        self._lock = threading.RLock()

    def resource(self, name: str, make: Callable[[], C]) -> C:
        """Return the resource of this name, made on first use and closed with the Toolkit."""
        with self._lock:
            if name not in self._resources:
                self._resources[name] = make()
            resource: C = self._resources[name]
            return resource

    def close(self) -> None:
        with self._lock:
            while self._resources:
                self._resources.popitem()[1].close()
        self.sandbox.close()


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
