"""Every name, argument, default and flag that was released is still there, in its place."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import lookonly
from lookonly import Privilege, Toolkit, formats, inspecttools, tool_loader
from lookonly.tools import read_tool_code

RELEASED = Path(__file__).with_name("released_surface.txt")


def arguments(name, function):
    yield name
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = position if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
        yield f"{name} {place} {each.name}" + ("" if each.default is each.empty else f"={each.default!r}")


def surface():
    for module in (lookonly, formats, inspecttools, tool_loader):
        for name in module.__all__:
            thing, name = getattr(module, name), f"{module.__name__}.{name}"
            if not inspect.isclass(thing):
                yield from arguments(name, thing)
                continue
            yield from arguments(name, thing.__init__) if "__init__" in vars(thing) else [name]
            for key, member in vars(thing).items():
                if not key.startswith("_"):
                    yield from (
                        arguments(f"{name}.{key}", member)
                        if inspect.isfunction(member)
                        else [f"{name}.{key}"]
                    )
    yield from arguments("read_tool_code.run", read_tool_code.run)
    with Toolkit(".", privileges=~Privilege(0)) as kit:
        for tool in [*kit.tools, tool_loader.load_tool("readFile")]:
            yield from arguments(tool.name, getattr(kit, tool.name))
            for name, schema in tool.parameters["properties"].items():
                yield from (
                    f"{tool.name} {name} takes {each}" for each in schema.get("enum", [schema.get("type")])
                )
    usage = subprocess.check_output([sys.executable, "-m", "lookonly", "--help"], text=True)
    yield from (f"command {flag}" for flag in re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", usage))


def test_nothing_that_was_released_has_gone_or_moved():
    assert set(RELEASED.read_text("utf-8").splitlines()) - set(surface()) == set()
