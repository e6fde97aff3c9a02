"""Imports the SDK's server in half the time, by putting off what a server may never use.

Nothing is replaced or left out: whatever is put off happens by itself when it is first needed.
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec, module_from_spec
from types import UnionType
from typing import Any, Union, get_origin


@contextmanager
def importing_sdk() -> Iterator[None]:
    # Finding pydantic's plugins reads every installed package's metadata, and they would see each reply.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    with ExitStack() as stack:
        gc.disable()
        stack.callback(gc.enable)
        stack.callback(gc.freeze)
        stack.enter_context(_validators_on_demand())
        # These only gather names, among them the whole client and the high-level server.
        for package in ("mcp", "mcp.server"):
            _initialise_on_demand(package)
        yield


@contextmanager
def _validators_on_demand() -> Iterator[None]:
    """Make `defer_build` pydantic's default: the SDK defines some 500 models, and we meet a tenth."""
    from pydantic import BaseModel, TypeAdapter

    eager = TypeAdapter.__init__

    def deferred(self: Any, type: Any, **options: Any) -> None:
        # A union of models has no configuration to inherit, and would build every one of its members.
        if get_origin(type) in (Union, UnionType) and not options:
            options = {"config": {"defer_build": True}}
        eager(self, type, **options)

    BaseModel.model_config["defer_build"] = True
    setattr(TypeAdapter, "__init__", deferred)  # noqa: B010
    try:
        yield
    finally:
        setattr(TypeAdapter, "__init__", eager)  # noqa: B010
        del BaseModel.model_config["defer_build"]


def _initialise_on_demand(name: str) -> None:
    """Let a package's modules be imported now, and run its `__init__` when one of its own names is wanted."""
    spec = None if name in sys.modules else find_spec(name)
    if spec is None or spec.loader is None:
        return
    package, loader = module_from_spec(spec), spec.loader

    def initialise(attribute: str) -> Any:
        del package.__dict__["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    package.__dict__["__getattr__"] = initialise
    sys.modules[name] = package
    if "." in name:
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, package)
