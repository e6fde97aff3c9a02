"""Writes reference.md from the code: `make reference`."""

import inspect
import json
import re
from pathlib import Path

import lookonly
from lookonly import Privilege, Toolkit, formats, inspecttools, tool_loader
from lookonly._core import limits as _limits
from lookonly._core.wording import size_text
from lookonly._frontends.cli.options import operator_parser
from lookonly.tools import read_tool_code

PAGE = Path(__file__).with_name("reference.md")
MODULES = (lookonly, tool_loader, formats, inspecttools)
GRANTS = {
    Privilege.READ_FILES: ("The file tools", "with a root"),
    Privilege.READ_SOURCE: ("`source`, also on the interpreter's own library and packages", "on"),
    Privilege.INSPECT: ("`inspect`, which runs none of your code", "with a namespace or kernel"),
    Privilege.EVALUATE: ("`inspect` may run properties, `__repr__`, `__getattr__` and `__getitem__`", "off"),
    Privilege.IMPORT: ("`inspect` may import a module that it is asked for", "off"),
    Privilege.READ_TOOL_CODE: ("`read_tool_code`", "off"),
}
ERRORS = {
    "not_found": "No such file or symbol",
    "denied": "Outside the roots, under a deny rule, a special file, or a missing grant",
    "bad_argument": "A wrong name, type or value, an unknown part, or an error in a pattern or SQL",
    "bad_encoding": "Bytes that the named encoding rejects",
    "bad_format": "A truncated, corrupt or encrypted file",
    "too_large": "Past a limit, which the message names",
    "timeout": "Past the time limit, or cancelled",
    "unavailable": "A dead kernel, a file that keeps changing, or a fault of the system",
    "internal": "A bug in lookonly",
}
LIMITS = {
    "Reply": f"{_limits.DEFAULT_BUDGET:,} bytes of UTF-8; `budget` takes "
    f"{_limits.MIN_BUDGET:,} to {_limits.MAX_BUDGET:,}",
    "One call": f"{_limits.DEFAULT_TIMEOUT:g} s; `search` returns what it has, and a footer that resumes",
    "Text, CSV, JSONL, Parquet, SQLite": "any size",
    "A file or archive member that is parsed whole": f"{size_text(_limits.WHOLE_FILE_BYTES)}, unpacked",
    "An outline or a part": f"{size_text(_limits.OUTLINED_BYTES)} of source code or TOML; "
    f"{_limits.YAML_VALUES:,} keys, values and brackets of YAML",
    "Nesting": f"data {_limits.DATA_DEPTH} levels, archives {_limits.ARCHIVE_DEPTH}, "
    f"links {_limits.LINK_HOPS}",
    "Path": f"{_limits.PATH_BYTES:,} bytes",
    "Pattern or SQL": f"{_limits.PATTERN_CHARACTERS:,} characters",
    "Image": f"{_limits.IMAGE_PIXELS // 10**6} megapixels",
    "Memory of a worker": size_text(_limits.WORKER_BYTES),
    "Workers at once": str(_limits.WORKERS),
}


def reference():
    tools = [*Toolkit(privileges=~Privilege(0)).tools, tool_loader.load_tool("readFile")]
    options = [
        (f"`{' '.join(filter(None, (action.option_strings[-1], action.metavar)))}`", action.help)
        for action in operator_parser()._actions
    ]
    grants = [(f"`{each.name}`", f"`{each.name.lower()}`", *GRANTS[each]) for each in Privilege]
    sections = [
        "# Reference\n\n<!-- Written by `make reference`. Change the code, not this page. -->\n\n"
        "What this page names is public, and keeps working in later releases. Everything else is private.",
        "## Tools\n\n`read_tool_code` is offered once it is granted, and `readFile` once `tools` names it.",
        *map(_tool, tools),
        "## Command line\n\n```text\nlookonly [OPTIONS] TOOL ARGS...\n"
        "lookonly serve DIR... [OPTIONS]\n```\n\n"
        "A tool's leading arguments are positional and the rest are flags: `ignore_case` is `--ignore-case`.",
        _table(("Option", "Meaning"), options),
        "## Privileges\n\nA tool without its privilege is neither listed nor callable. "
        "`--grant` adds to the defaults, so only the last three need it.",
        _table(("`Privilege`", "`--grant`", "Allows", "Default"), grants),
        "## Errors\n\nA failure is `error: KIND: cause and way forward`.",
        _table(("Kind", "Cause"), [(f"`{kind}`", cause) for kind, cause in ERRORS.items()]),
        "## Limits",
        _table(("What", "Limit"), LIMITS.items()),
        *(section for module in MODULES for section in _module(module)),
        "## `lookonly.tools.read_tool_code`\n\n`TOOLS_ROOT` is the folder of the built-in tools.",
        f"- `async {_call('run', read_tool_code.run)}`",
    ]
    return "\n\n".join(sections) + "\n"


def _tool(tool):
    rows = []
    for name, schema in tool.parameters["properties"].items():
        kind = ", ".join(schema["enum"]) if "enum" in schema else schema.get("type", "any")
        default = "required" if name in tool.parameters.get("required", ()) else ""
        default = f"`{json.dumps(schema['default'])}`" if "default" in schema else default
        rows.append((f"`{name}`", kind, default, schema.get("description", "")))
    table = _table(("Argument", "Type", "Default", "Meaning"), rows)
    return f"### `{tool.name}`\n\n{tool.description}\n\n{table}"


def _module(module):
    yield f"## `{module.__name__}`"
    things = {name: getattr(module, name) for name in module.__all__}
    if functions := [_summary(name, each) for name, each in things.items() if not inspect.isclass(each)]:
        yield "\n".join(functions)
    for name, each in things.items():
        if inspect.isclass(each):
            yield f"### `{_call(name, each.__init__) if '__init__' in vars(each) else name}`"
            yield re.sub(r"\n    (\w+): ", r"\n- `\1`: ", re.sub(r"\n {8}", " ", inspect.getdoc(each)))
            members = [
                (key, value) for key, value in vars(each).items() if key[0] != "_" and inspect.getdoc(value)
            ]
            if each is not Privilege and members:
                yield "Members:\n" + "\n".join(_summary(key, value) for key, value in members)


def _summary(name, thing):
    described = callable(thing) or isinstance(thing, property)
    sentence = (
        " ".join(inspect.getdoc(thing).split("\n\n")[0].split()) if described else f"{thing!r} by default."
    )
    return f"- `{_call(name, thing) if callable(thing) else name}`: {sentence}"


def _call(name, function):
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature(
        [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    )
    return f"{name}{bare}".replace(repr(Privilege(0)), "Privilege(0)")


def _table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
