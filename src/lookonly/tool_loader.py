"""Finds a tool by its module's `run`, derives its schema, and checks arguments and privileges.

A tool's module holds:

- `run`, plain or async. Its signature and docstring are the tool's whole definition, and a parameter
  named `ctx` receives the `ToolContext`.
- Optionally `PRIVILEGE`, without which the tool is neither listed nor callable.
- Optionally `refuse(error) -> Reply`, for a tool that reports failures in a form of its own.
"""

import os
import sys
from collections.abc import Awaitable, Mapping
from importlib import import_module
from types import ModuleType
from typing import Any

from lookonly._context import NO_PRIVILEGE, Call, Privilege, ToolContext
from lookonly._core.errors import LookError
from lookonly._core.signatures import Signature

__all__ = ["Tool", "load_tool", "load_tools"]

# In the order in which they are listed.
_BUILT_IN = (
    *("read", "outline", "find", "search", "query", "diff", "history"),
    *("source", "inspect", "read_tool_code", "readFile"),
)
_REPLACEABLE = ("diff", "history")  # an operator may have had a tool of this name before we did


class Tool:
    """A tool, as a model needs it described.

    Attributes:
        name: What to call it by: its file's name.
        description: The prose of its docstring.
        parameters: The JSON Schema of its arguments.
        privilege: What a context must hold to call it.
    """

    def __init__(self, name: str, module: ModuleType) -> None:
        run = getattr(module, "run", None)
        if not callable(run):
            raise TypeError("it defines no run()")
        self._run = run
        self._refuse = getattr(module, "refuse", None)
        self._signature = Signature(run)
        self._built_in = module.__name__ == f"lookonly.tools.{name}"
        self.name = name
        self.description = self._signature.description or (module.__doc__ or "").strip()
        self.privilege = Privilege(getattr(module, "PRIVILEGE", NO_PRIVILEGE))

    @property
    def parameters(self) -> dict[str, Any]:
        return self._signature.schema()

    def __call__(self, arguments: Mapping[str, Any], ctx: ToolContext | None = None) -> Any:
        """Check the privilege and the arguments, and return what `run` returns, awaited if need be."""
        ctx = ctx or ToolContext()
        if self.privilege not in ctx.privileges:
            raise LookError("denied", f"{self.name} needs the privilege {self.privilege.name}.")
        return self._call_checked(
            self._signature.check(self.name, arguments), Call.of(ctx) if self._built_in else ctx
        )

    def __repr__(self) -> str:
        return f"<Tool {self.name}({', '.join(self._signature.parameters)})>"

    def _call_checked(self, arguments: dict[str, Any], ctx: ToolContext) -> Any:
        result = self._run(**arguments, **({"ctx": ctx} if self._signature.takes_context else {}))
        return _awaited(result) if isinstance(result, Awaitable) else result


def load_tool(module: ModuleType | str) -> Tool:
    """Make a tool of a module, or of the built-in module of this name."""
    if isinstance(module, str):
        if module not in _BUILT_IN:
            raise LookError(
                "not_found", f"there is no built-in tool {module}. They are {', '.join(_BUILT_IN)}."
            )
        module = import_module(f"lookonly.tools.{module}")
    return Tool(module.__name__.rpartition(".")[2], module)


def load_tools(tools_dir: str | os.PathLike[str]) -> tuple[list[Tool], dict[str, str]]:
    """Run each `.py` file of a trusted folder, except those that start with `_` or `.`.

    Returns:
        The tools, and for each file that failed, its name and the reason. Failures are also logged.
    """
    try:
        filenames = sorted(os.listdir(tools_dir))
    except OSError as error:
        raise LookError(
            "bad_argument", f"the tools folder {tools_dir} cannot be listed: {error.strerror}."
        ) from None
    tools, failures = [], {}
    for filename in filenames:
        name, extension = os.path.splitext(filename)
        if extension != ".py" or name.startswith(("_", ".")):
            continue
        try:
            if name in _BUILT_IN and name not in _REPLACEABLE:
                raise ValueError("a built-in tool has that name")
            tools.append(Tool(name, _run_file(name, os.path.join(tools_dir, filename))))
        except (Exception, SystemExit) as error:
            import logging

            failures[filename] = f"{type(error).__name__}: {error}"
            logging.getLogger("lookonly").warning(
                "the tool %s failed to load: %s", filename, failures[filename]
            )
    return tools, failures


def _run_file(name: str, path: str) -> ModuleType:
    # Compiled here, as importing it would write a __pycache__ into the operator's folder.
    module = ModuleType(f"lookonly_tool_{name}")
    module.__file__ = path
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True)
    sys.modules[module.__name__] = module
    exec(code, module.__dict__)
    return module


def _awaited(result: Awaitable[Any]) -> Any:
    """Run a coroutine to its end on a loop of its own, stopping it when the call must stop."""
    import asyncio
    import contextvars
    from concurrent.futures import ThreadPoolExecutor

    from lookonly._core.deadline import checkpoint

    awaited = True

    async def watch() -> Any:
        task = asyncio.ensure_future(result)
        while awaited and not (await asyncio.wait([task], timeout=0.05))[0]:
            checkpoint("running")
        return task.result()

    # In a thread, because the caller's own thread may already run a loop, as a notebook's does.
    with ThreadPoolExecutor(1) as executor:
        try:
            return executor.submit(contextvars.copy_context().run, lambda: asyncio.run(watch())).result()
        finally:
            awaited = False  # or Ctrl-C would wait here for the coroutine
