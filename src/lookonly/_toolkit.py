"""The core that all three front ends share."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self

from lookonly._context import NO_PRIVILEGE, Call, Privilege, Setup
from lookonly._core.budget import Budget
from lookonly._core.deadline import Deadline, Progress, Timeout
from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.limits import DEFAULT_BUDGET, DEFAULT_TIMEOUT, MAX_BUDGET, MIN_BUDGET
from lookonly._core.paging import Pager, failure
from lookonly._core.reply import Reply
from lookonly._core.wording import shortened
from lookonly._fs import Sandbox
from lookonly._fs.descriptors import own_process as own_process  # for the command
from lookonly._fs.files import FileChanged
from lookonly.tool_loader import _BUILT_IN, Tool, load_tool, load_tools

StrPath = str | os.PathLike[str]
P = ParamSpec("P")

_ATTEMPTS = 3  # at a file that keeps changing under the call


class Toolkit:
    """The tools, bound to what the operator allows. Safe to share between threads.

    Each tool is a method that raises `LookError`; `call` returns the same failure as a `Reply`.

    Args:
        roots: Folders that may be read, or `s3://bucket/prefix`. A relative path starts at the first.
        namespace: Variables for `inspect`, such as `globals()`.
        kernel: A running Jupyter kernel for `inspect`: a connection file, a kernel id or "latest".
        python: Another interpreter, whose packages `source` reads and `inspect` imports.
        privileges: Exactly what is allowed. By default `READ_SOURCE`, `READ_FILES` with a root, and
            `INSPECT` with a namespace or kernel.
        deny: Globs, in gitignore's syntax without `!`, of what to hide inside the roots.
        tools: The names of the tools to offer, if not all that the privileges allow.
        tools_dir: A trusted folder of further tools, one `.py` file each.
        budget: Most bytes in a reply.
        timeout: Most seconds for a call.
        mask: Whether `inspect` hides text that may be a secret.
    """

    def __init__(
        self,
        *roots: StrPath,
        namespace: Mapping[str, Any] | None = None,
        kernel: StrPath | None = None,
        python: StrPath | None = None,
        privileges: Privilege | None = None,
        deny: Iterable[str] = (),
        tools: Iterable[str] | None = None,
        tools_dir: StrPath | None = None,
        budget: int = DEFAULT_BUDGET,
        timeout: float = DEFAULT_TIMEOUT,
        mask: bool = True,
    ) -> None:
        if not MIN_BUDGET <= budget <= MAX_BUDGET:
            raise ValueError(f"budget must be from {MIN_BUDGET:,} to {MAX_BUDGET:,} bytes, not {budget:,}")
        if not timeout > 0:
            raise ValueError(f"timeout must be more than 0 seconds, not {timeout}")
        if namespace is not None and kernel is not None:
            raise ValueError("give a namespace or a kernel, not both")
        if privileges is None:
            privileges = default_privileges(bool(roots), namespace is not None or kernel is not None)
        if privileges & (Privilege.EVALUATE | Privilege.IMPORT):
            privileges |= Privilege.INSPECT
        self._privileges = privileges
        self._budget = int(budget)
        self._timeout = timeout
        self._session = Session(self)
        self._loaded = {tool.name: tool for tool in load_tools(tools_dir)[0]} if tools_dir else {}
        self._names = _chosen_names([*dict.fromkeys([*_BUILT_IN, *self._loaded])], tools)
        self._setup = Setup(
            Sandbox(roots, [deny] if isinstance(deny, str) else deny),
            namespace,
            None if kernel is None else os.fspath(kernel),
            None if python is None else os.fspath(python),
            None if tools_dir is None else os.path.abspath(tools_dir),
            mask,
        )

    @property
    def tools(self) -> list[Tool]:
        """The tools on offer, each with a `name`, a `description` and JSON Schema `parameters`."""
        return [tool for tool in map(self._load, self._names) if tool.privilege in self._privileges]

    def call(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Reply:
        """Call a tool with a model's arguments, as a mapping or as JSON. Never raises."""
        return self._session.call(name, arguments)

    async def acall(self, name: str, arguments: Mapping[str, Any] | str | None = None) -> Reply:
        """Like `call`, off the event loop. Cancelling it stops the work."""
        return await self._session.acall(name, arguments)

    def functions(self) -> list[Callable[..., Any]]:
        """Return the tools as typed, documented functions that never raise, for an agent framework."""
        from lookonly._frontends.functions import as_function

        return [as_function(tool, self.call) for tool in self.tools]

    def close(self) -> None:
        """Release the roots, and any kernel connection or subprocess."""
        self._setup.close()
        self._session.state.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._names}

    def __getattr__(self, name: str) -> Callable[..., Reply]:
        if name.startswith("_") or (name not in _BUILT_IN and name not in self._loaded):
            raise AttributeError(f"'Toolkit' object has no attribute {name!r}")
        from lookonly._frontends.functions import as_method

        return as_method(self._load(name), self.call)

    if TYPE_CHECKING:
        # For type checkers and editors: each method has the signature of its tool's run().
        from lookonly.tools import diff as _diff
        from lookonly.tools import find as _find
        from lookonly.tools import history as _history
        from lookonly.tools import inspect as _inspect
        from lookonly.tools import outline as _outline
        from lookonly.tools import query as _query
        from lookonly.tools import read as _read
        from lookonly.tools import search as _search
        from lookonly.tools import source as _source

        @staticmethod
        def _method(
            run: Callable[Concatenate[Call, P], Reply],
        ) -> Callable[Concatenate[Any, P], Reply]: ...

        read = _method(_read.run)
        outline = _method(_outline.run)
        find = _method(_find.run)
        search = _method(_search.run)
        query = _method(_query.run)
        diff = _method(_diff.run)
        history = _method(_history.run)
        source = _method(_source.run)
        inspect = _method(_inspect.run)

    def _load(self, name: str) -> Tool:
        if name not in self._loaded:
            self._loaded[name] = load_tool(name)
        return self._loaded[name]

    def _find_tool(self, name: str) -> Tool | None:
        return self._load(name) if name in self._names else None

    def _offered(self, name: str) -> Tool:
        if tool := self._find_tool(name):
            if tool.privilege in self._privileges:
                return tool
            if tool.privilege is Privilege.INSPECT:
                raise LookError(
                    "denied",
                    f"{name} is off: the operator must give a namespace, --kernel or --grant import.",
                )
            grant = (tool.privilege.name or "").lower()
            raise LookError(
                "denied", f"{name} needs a privilege that the operator has not granted: --grant {grant}."
            )
        names = [tool.name for tool in self.tools]
        hint = did_you_mean(str(name), names)
        raise LookError(
            "bad_argument", f"there is no tool {shortened(str(name), 80)}.{hint} Tools: {', '.join(names)}."
        )


class Session:
    """One client's calls to a Toolkit. This is all that a front end needs beyond the public methods.

    Attributes:
        state: What its calls share, such as `_last`.
        budget: The most that a reply to it may take.
        bounds_json: Whether that also holds for the tools that answer in JSON, which have no next page.
    """

    def __init__(self, kit: Toolkit) -> None:
        self._kit = kit
        self.state: dict[str, Any] = {}
        self.budget = Budget(kit._budget)
        self.bounds_json = True

    @property
    def root_paths(self) -> list[str]:
        return self._kit._setup.sandbox.root_paths

    def tool(self, name: str) -> Tool | None:
        """Return the tool of this name, even one whose privilege is lacking."""
        return self._kit._find_tool(name)

    def call(self, name: str, arguments: Any, progress: Progress | None = None) -> Reply:
        return self._call(name, arguments, Deadline(self._kit._timeout, progress))

    async def acall(self, name: str, arguments: Any, progress: Progress | None = None) -> Reply:
        from lookonly._core.threads import in_thread

        deadline = Deadline(self._kit._timeout, progress)
        try:
            return await in_thread(lambda: self._call(name, arguments, deadline))
        finally:
            deadline.cancel()

    def _call(self, name: str, arguments: Any, deadline: Deadline) -> Reply:
        began = time.perf_counter()
        tool = None
        try:
            tool = self._kit._offered(name)
            arguments = _as_mapping(arguments)
            with deadline:
                reply = self._run(tool, tool._signature.check(name, arguments))
        except (Exception, SystemExit, Timeout) as raised:
            error = _as_look_error(raised, name, arguments)
            reply = tool._refuse(error) if tool and tool._refuse else failure(error, self.budget)
        # Until some code has imported logging, nobody can be listening.
        if "logging" in sys.modules:
            from lookonly._core.audit import record

            record(name, arguments, reply, time.perf_counter() - began)
        return reply

    def _run(self, tool: Tool, arguments: dict[str, Any]) -> Reply:
        budget = self.budget
        # Escaping at most doubles a text that is JSON already.
        json_budget = budget.most // 2 if budget.escaped else budget.most
        pager = Pager(budget, tool.name, arguments)
        ctx = Call(
            self._kit._privileges,
            self._kit._setup,
            pager,
            self.state,
            json_budget if self.bounds_json else None,
        )
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                result = tool._call_checked(arguments, ctx)
                break
            except FileChanged:
                if attempt == _ATTEMPTS:
                    raise
        if isinstance(result, Reply) or tool._built_in:
            return result if isinstance(result, Reply) else Reply(result)
        if not isinstance(result, str):
            import json

            result = json.dumps(result, ensure_ascii=False, default=str)
        fits = budget.size(result) <= budget.most
        cut = "" if fits else f"\n# cut at the limit of {budget.most:,} bytes for a reply"
        return Reply(budget.clip(result, budget.most - budget.size(cut)) + cut)


def default_privileges(has_root: bool, has_objects: bool) -> Privilege:
    files = Privilege.READ_FILES if has_root else NO_PRIVILEGE
    return Privilege.READ_SOURCE | files | (Privilege.INSPECT if has_objects else NO_PRIVILEGE)


def _chosen_names(known: list[str], chosen: Iterable[str] | None) -> list[str]:
    if chosen is None:
        return [name for name in known if name != "readFile"]
    wanted = set(chosen.split(",") if isinstance(chosen, str) else chosen)
    if unknown := sorted(wanted.difference(known)):
        raise ValueError(f"there is no tool {unknown[0]}. Tools: {', '.join(known)}")
    return [name for name in known if name in wanted]


def _as_mapping(arguments: Any) -> Mapping[str, Any]:
    if isinstance(arguments, str):
        import json

        try:
            arguments = json.loads(arguments or "{}")
        except (ValueError, RecursionError) as error:
            raise LookError("bad_argument", f"the arguments are not valid JSON: {error}.") from None
    if arguments is not None and not isinstance(arguments, Mapping):
        raise LookError("bad_argument", 'the arguments must be an object, such as {"path": "README.md"}.')
    return arguments or {}


def _as_look_error(raised: BaseException, tool: str, arguments: Any) -> LookError:
    """Return an error with no traceback, whose frames would keep files open while the reply lives."""
    raised = raised.error if isinstance(raised, Timeout) else raised
    if isinstance(raised, LookError):
        return LookError(raised.kind, raised.message)
    if isinstance(raised, MemoryError):
        return LookError("too_large", "this call needs more memory than there is. Ask for less at once.")
    import logging

    from lookonly._core.blame import blame

    logging.getLogger("lookonly.internal").debug("%s failed", tool, exc_info=raised)
    return blame(raised, tool, arguments.get("path") if isinstance(arguments, Mapping) else None)
