"""Every name, argument, default and flag that was released is still there, and the examples still run.

released_surface.txt is what `surface` yields on the code of commit 8ef765f.
"""

import inspect
import re
from pathlib import Path

import pytest
from manual import EXAMPLES, cases, check_console, check_python
from servers import run_command

import lookonly
from lookonly import LookError, Privilege, Toolkit, formats, inspecttools, tool_loader
from lookonly.tools import read_tool_code

RELEASED = Path(__file__).with_name("released_surface.txt")
RELEASED_EXAMPLES = [Path(__file__).with_name("released_examples.md")]


def arguments(name, function):
    yield name
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        place = position if each.kind is each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
        yield f"{name} {place} {each.name}" + ("" if each.default is each.empty else f"={each.default!r}")


def library():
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
    yield from (
        f"read_tool_code.{name}" for name in vars(read_tool_code) if name.isupper() and name[0] != "_"
    )
    yield from (f"Privilege.{each.name}={each.value}" for each in Privilege)


def attributes(kit):
    """Those that only an instance has."""
    context = lookonly.ToolContext()
    for thing in (kit.call("find", {"depth": 1}), kit.tools[0], LookError("denied", "No."), context):
        names = (name for name in dir(thing) if name[0] != "_" and not hasattr(str, name))
        yield from (f"{type(thing).__name__} has {name}" for name in names)


def command_line(*words):
    usage, name = run_command(*words, "--help").stdout, " ".join(["command", *words])
    listed = " ".join(re.findall(r"(?m)^  (-.*?)(?:  |$)", usage))
    yield from (f"{name} {flag}" for flag in re.findall(r"(?<!\S)--?[\w-]+", listed))
    positional = re.findall(r"(?m)^  ([A-Z]+)\b", usage)
    yield from (f"{name} {position} {each}" for position, each in enumerate(positional))


def surface():
    yield from library()
    yield from command_line()
    with Toolkit(".", privileges=~Privilege(0)) as kit:
        yield from attributes(kit)
        for tool in [*kit.tools, tool_loader.load_tool("readFile")]:
            yield from arguments(tool.name, getattr(kit, tool.name))
            yield from command_line(tool.name)
            yield f"{tool.name} requires {tool.parameters.get('required', [])} and {tool.privilege!r}"
            for name, schema in tool.parameters["properties"].items():
                yield from (
                    f"{tool.name} {name} takes {each}" for each in schema.get("enum", [schema.get("type")])
                )


def test_nothing_that_was_released_has_gone_or_moved():
    assert set(RELEASED.read_text("utf-8").splitlines()) - set(surface()) == set()


@pytest.mark.parametrize("block", cases(RELEASED_EXAMPLES, "console"))
def test_a_released_command_gives_the_same_reply(block):
    check_console(block, EXAMPLES / "shop")


@pytest.mark.parametrize("block", cases(RELEASED_EXAMPLES, "python"))
def test_a_released_python_example_runs(block, tmp_path):
    check_python(block, EXAMPLES / "shop", tmp_path)
