"""The command's options: the operator's, which mirror `Toolkit`, and each tool's, from its signature."""

import argparse
from collections.abc import Mapping
from functools import partial
from typing import Any

from lookonly._context import Privilege
from lookonly._core.errors import did_you_mean
from lookonly._core.limits import DEFAULT_BUDGET, DEFAULT_TIMEOUT
from lookonly.tool_loader import Tool

_DESCRIPTION = "Look at any file, Python symbol or live object, and change nothing."
_USAGE = """lookonly [OPTIONS] TOOL ARGS...
       lookonly serve DIR... [--http [HOST:]PORT] [OPTIONS]"""
_EXAMPLES = """examples:
  lookonly read app.log --start -100                  the last 100 lines
  lookonly read report.pdf --all | less               every page
  lookonly outline report.pdf                         its pages and bookmarks
  lookonly --root /data read sales.xlsx --part Q2     one sheet
  lookonly find src --glob '*.py'
  lookonly search 'time(d )?out' src --regex          inside any format
  lookonly query sales.csv 'SELECT count(*) FROM t'
  lookonly source json.dumps                          without importing it
  lookonly --grant import inspect numpy.linalg
  lookonly serve ~/project --deny .env                an MCP server on stdio

`lookonly TOOL --help` describes a tool. Exit status: 0, 1 for a tool's error, 2 for usage."""

# A fixed width spares argparse its import of shutil.
_Formatter = partial(argparse.RawDescriptionHelpFormatter, width=100, max_help_position=30)


def operator_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "lookonly", _USAGE, _DESCRIPTION, formatter_class=_Formatter, add_help=False, allow_abbrev=False
    )
    add = parser.add_argument
    add("--root", action="append", default=[], metavar="DIR", help="a folder that may be read (default: .)")
    add(
        "--deny", action="append", default=[], metavar="GLOB", help="hide what matches, in gitignore's syntax"
    )
    grants = "allow more: evaluate, import or read_tool_code"
    add("--grant", action="append", default=[], type=_privileges, metavar="NAME", help=grants)
    add("--tools", type=lambda names: names.split(","), metavar="A,B", help="offer only these tools")
    add("--tools-dir", metavar="DIR", help="a trusted folder of further tools")
    add("--kernel", metavar="FILE", help="inspect a Jupyter kernel: a connection file, an id or latest")
    add("--no-mask", action="store_true", help="let inspect show text that may be a secret")
    add("--python", metavar="PATH", help="the interpreter whose packages source and inspect see")
    add(
        "--budget",
        type=int,
        metavar="BYTES",
        help=f"most bytes in a reply (default: {DEFAULT_BUDGET}, or what the MCP host takes if less)",
    )
    seconds = f"most seconds for a call (default: {DEFAULT_TIMEOUT:g})"
    add("--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help=seconds)
    add("--log", action="store_true", help="write a JSON line for each call to stderr")
    add("--all", action="store_true", help="follow the footers to the end")
    add("--http", metavar="[HOST:]PORT", help="serve Streamable HTTP; the token is $LOOKONLY_TOKEN")
    add("--version", action="store_true", help="show the version")
    add("-h", "--help", action="store_true", help="show this help")
    return parser


def help_text(parser: argparse.ArgumentParser, tools: list[Tool]) -> str:
    summaries = "".join(f"  {tool.name:15} {tool.description.split('. ')[0].rstrip('.')}\n" for tool in tools)
    parser.description = f"{_DESCRIPTION}\n\ntools:\n{summaries}"
    parser.epilog = _EXAMPLES
    return parser.format_help()


def tool_help(tool: Tool) -> str:
    import textwrap

    parser = _tool_parser(tool)
    parser.description = textwrap.fill(tool.description, 100)
    for name in _leading(tool):
        parser.add_argument(name.upper(), help=_about(tool.parameters["properties"][name]))
    examples = [line for line in _EXAMPLES.splitlines() if tool.name in line.split("   ")[0].split()]
    shown = "\n".join(["examples:", *examples, "", ""]) if examples else ""
    parser.epilog = f"{shown}`lookonly --help` lists the OPTIONS."
    return parser.format_help()


def _tool_parser(tool: Tool) -> argparse.ArgumentParser:
    """Values stay strings: the tool converts them, as it does a model's."""
    leading, required = _leading(tool), tool.parameters.get("required", ())
    values = [name.upper() if name in required else f"[{name.upper()}]" for name in leading]
    parser = argparse.ArgumentParser(
        f"lookonly {tool.name}",
        " ".join(["lookonly [OPTIONS]", tool.name, *values, "[FLAGS]"]),
        formatter_class=_Formatter,
        add_help=False,
        allow_abbrev=False,
        argument_default=argparse.SUPPRESS,
    )
    for name, schema in tool.parameters["properties"].items():
        about = argparse.SUPPRESS if name in leading else _about(schema)
        flags = dict.fromkeys([_flag(name), f"--{name}"][: 1 + name.isalnum()])
        if schema.get("type") == "boolean" and name not in leading:
            action = argparse.BooleanOptionalAction if schema.get("default") else "store_true"
            parser.add_argument(*flags, dest=name, action=action, help=about)
        elif name == "glob" and tool._built_in:
            parser.add_argument(*flags, dest=name, action="append", help=about)
        else:
            choices = "|".join(map(str, schema.get("enum", ())))
            parser.add_argument(*flags, dest=name, metavar=choices or None, help=about)
    return parser


def _about(schema: Mapping[str, Any]) -> str:
    return str(schema.get("description", "")).replace("%", "%%")


def tool_arguments(tool: Tool, words: list[str]) -> dict[str, Any]:
    """Parse a tool's words, which may mix flags and positional values in any order until `--`."""
    parser = _tool_parser(tool)
    cut = words.index("--") if "--" in words else len(words)
    # argparse matches optional positionals only in one run, so the values are placed here.
    arguments, left = parser.parse_known_args(words[:cut])
    given = vars(arguments)
    if isinstance(given.get("glob"), list):
        given["glob"] = ",".join(given["glob"])
    if stranger := next(filter(is_flag, left), None):
        hint = did_you_mean(stranger.partition("=")[0], map(_flag, tool.parameters["properties"]))
        parser.error(f"there is no flag {stranger}.{hint or ' Put -- before a value that starts with -.'}")
    values = left + words[cut + 1 :]
    vacant = [name for name in _leading(tool) if name not in given]
    if len(values) > len(vacant):
        parser.error(f"unrecognized arguments: {' '.join(values[len(vacant) :])}")
    given.update(zip(vacant, values, strict=False))
    if missing := [name for name in tool.parameters.get("required", ()) if name not in given]:
        parser.error(f"the following arguments are required: {', '.join(missing)}")
    return given


def is_flag(word: str) -> bool:
    """Whether a word looks meant as a flag, so that taking it for a value would be a guess."""
    return word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in word.partition("=")[0]


def shell_command(options: argparse.Namespace, tool: Tool, arguments: Mapping[str, Any]) -> str:
    """Write the command that makes this call under the same options."""
    import shlex

    chosen: list[tuple[str, Any]] = [("root", root) for root in options.root]
    chosen += [("deny", glob) for glob in options.deny]
    chosen += [("grant", grant.name.lower()) for grants in options.grant for grant in grants]
    chosen += [(name, getattr(options, name)) for name in ("tools_dir", "kernel", "python", "budget")]
    chosen += [("timeout", f"{options.timeout:g}")] if options.timeout != DEFAULT_TIMEOUT else []
    chosen += [("no_mask", True)] if options.no_mask else []
    words = ["lookonly", *(word for option in chosen for word in _spelled(*option)), tool.name]
    leading = _leading(tool)
    for name, value in arguments.items():
        if leading[:1] == [name] and isinstance(value, str) and not value.startswith("-"):
            leading.pop(0)
            words.append(value)
        else:
            words += _spelled(name, value)
    return shlex.join(words)


def _spelled(name: str, value: Any) -> list[str]:
    import json

    if value is None:
        return []
    if isinstance(value, bool):
        return [_flag(name if value else f"no_{name}")]
    if isinstance(value, str):
        return [f"{_flag(name)}={value}"] if value.startswith("-") else [_flag(name), value]
    return [_flag(name), json.dumps(value)]


def _leading(tool: Tool) -> list[str]:
    """The arguments given by position: those required, then one more if its default is a string."""
    leading = []
    for name, parameter in tool._signature.parameters.items():
        required = name in tool.parameters.get("required", ())
        if required or isinstance(parameter.default, str):
            leading.append(name)
        if not required:
            break
    return [*leading, "other"] if tool._built_in and tool.name == "diff" else leading


def _flag(name: str) -> str:
    words = "".join("_" + letter.lower() if letter.isupper() else letter for letter in name)
    return "--" + words.replace("_", "-")


def _privileges(names: str) -> Privilege:
    granted = Privilege(0)
    for name in names.split(","):
        try:
            granted |= Privilege[name.strip().upper().replace("-", "_")]
        except KeyError:
            known = ", ".join(Privilege.__members__).lower()
            raise argparse.ArgumentTypeError(f"there is no privilege {name}; they are {known}") from None
    return granted
