"""Reads a function's signature and docstring into parameters that give a schema and check arguments.

This avoids `inspect` and `dataclasses`, whose import would be a third of the command line's start-up.
"""

import os
import sys
import types
from collections.abc import Callable, Mapping
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from lookonly._core.errors import LookError, did_you_mean
from lookonly._core.wording import shortened

REQUIRED: Any = type("Required", (), {"__repr__": lambda _: "REQUIRED"})()

LongNumber = Annotated[int, object()]
"""A number from a footer that is no offset or count, and may be longer than a machine word."""

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
_PYTHON_TYPES: dict[str, Any] = {
    "integer": int,
    "number": int | float,
    "array": list | tuple,
    "object": Mapping,
}
_IN_WORDS = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
}
_LARGEST_INTEGER = 2**62
_VARIADIC_KEYWORDS = 0x08  # inspect.CO_VARKEYWORDS

# Names that models carry over from other tools, and ours for the same thing.
_OTHER_NAMES = {
    "path": "file file_path filepath filename file_name dir directory folder paths",
    "filePath": "path file file_path filename",
    "start": "offset line start_line from tail",
    "limit": "lines max_lines count head length end end_line",
    "part": "page sheet section table symbol pointer",
    "pattern": "query text term search",
    "glob": "pattern include name",
    "sql": "query statement",
    "symbol": "name sym",
    "expression": "expr name object variable",
    "ignore_case": "case_insensitive case_sensitive",
}

# What hosts add to calls for their own use: Gemini CLI the first, n8n the second.
_HOST_ARGUMENTS = frozenset({"wait_for_previous", "toolCallId"})


class Parameter(NamedTuple):
    name: str
    annotation: Any
    default: Any
    description: str

    @property
    def schema(self) -> dict[str, Any]:
        schema = schema_of(self.annotation)
        if self.description:
            schema["description"] = self.description
        if isinstance(self.default, str | int | float) and self.default not in ("", False):
            schema["default"] = self.default
        return schema


class Signature:
    """A tool function's description and parameters, without `ctx`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__
        code = function.__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        defaults = dict(
            zip(reversed(names[: code.co_argcount]), reversed(function.__defaults__ or ()), strict=False)
        )
        defaults |= function.__kwdefaults__ or {}
        self.description, notes = _parse_docstring(function.__doc__ or "")
        self.takes_extras = bool(code.co_flags & _VARIADIC_KEYWORDS)
        self.takes_context = "ctx" in names or self.takes_extras
        self.parameters = {
            name: Parameter(
                name, _annotation(function, name, defaults), defaults.get(name, REQUIRED), notes.get(name, "")
            )
            for name in names
            if name != "ctx"
        }

    def schema(self) -> dict[str, Any]:
        properties = {name: parameter.schema for name, parameter in self.parameters.items()}
        required = [name for name, parameter in self.parameters.items() if parameter.default is REQUIRED]
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})

    def check(self, tool: str, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return the arguments in order and in their types, without those that are null or the default."""
        strangers = [
            str(name) for name in given if name not in self.parameters and name not in _HOST_ARGUMENTS
        ]
        if strangers and not self.takes_extras:
            raise self._unknown(tool, strangers[0])
        checked = {}
        for name, parameter in self.parameters.items():
            if given.get(name) is not None:
                value = coerced(given[name], parameter.annotation, name)
                if value != parameter.default:
                    checked[name] = value
            elif parameter.default is REQUIRED:
                if strangers:
                    raise self._unknown(tool, strangers[0])
                raise LookError(
                    "bad_argument", f"{tool} needs the argument {name}. {parameter.description}".strip()
                )
        return checked

    def _unknown(self, tool: str, name: str) -> LookError:
        ours = (own for own in self.parameters if name.lower() in _OTHER_NAMES.get(own, "").split())
        hint = next((f" Use {own}." for own in ours), "") or did_you_mean(name, self.parameters)
        names = ", ".join(self.parameters) or "none"
        return LookError(
            "bad_argument", f"{tool} has no argument {shortened(name, 80)}.{hint} Its arguments: {names}."
        )


def schema_of(annotation: Any) -> dict[str, Any]:
    """Return the JSON Schema of a type. Null is left out: every optional argument accepts it."""
    annotation = _bare(annotation)
    origin = get_origin(annotation) or annotation
    if origin is Literal:
        return {"type": _JSON_TYPES[type(get_args(annotation)[0])], "enum": list(get_args(annotation))}
    if origin in (Union, types.UnionType):
        return {"anyOf": [schema_of(member) for member in get_args(annotation) if member is not type(None)]}
    if is_typeddict(annotation):
        fields = {name: schema_of(hint) for name, hint in get_type_hints(annotation).items()}
        return {"type": "object", "properties": fields, "additionalProperties": False}
    if origin is list:
        return {"type": "array", "items": schema_of(next(iter(get_args(annotation)), Any))}
    return {"type": _JSON_TYPES[origin]} if origin in _JSON_TYPES else {}


def coerced(value: Any, annotation: Any, name: str) -> Any:
    """Return `value` as its declared type, taking "10" for 10 as models and shells send it."""
    schema = schema_of(annotation)
    kind = schema.get("type")
    converted = _convert(value, kind) if kind else value
    if converted is None:
        raise LookError("bad_argument", f"{name} must be {_IN_WORDS[kind or '']}, not {_shown(value)}.")
    if "enum" in schema and converted not in schema["enum"]:
        choices = ", ".join(map(str, schema["enum"]))
        raise LookError("bad_argument", f"{name} must be one of {choices}; not {_shown(value)}.")
    if kind == "integer" and abs(converted) > _LARGEST_INTEGER and annotation != LongNumber:
        raise LookError("bad_argument", f"{name} is out of range: too large a number.")
    if kind == "array":
        return [coerced(item, next(iter(get_args(_bare(annotation))), Any), name) for item in converted]
    return converted


def _convert(value: Any, kind: str) -> Any:
    """Return the value as this JSON type, or None."""
    if kind == "string":
        if type(value) is int and abs(value) < _LARGEST_INTEGER:
            return str(value)
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        return value if isinstance(value, str) else None
    if isinstance(value, str):
        import json

        try:
            value = json.loads(value.strip().lower() if kind == "boolean" else value)
        except (ValueError, RecursionError):
            return None
    if kind == "boolean":
        return bool(value) if isinstance(value, int) and value in (0, 1) else None
    if kind == "integer" and isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value if isinstance(value, _PYTHON_TYPES[kind]) and not isinstance(value, bool) else None


def _shown(value: Any) -> str:
    if isinstance(value, str | bool | float):
        return shortened(repr(value), 80)
    return f"a value of type {type(value).__name__}"


def _bare(annotation: Any) -> Any:
    """Strip `Annotated` and `| None`."""
    if get_origin(annotation) is Annotated:
        return _bare(get_args(annotation)[0])
    if get_origin(annotation) in (Union, types.UnionType):
        members = [member for member in get_args(annotation) if member is not type(None)]
        return _bare(members[0]) if len(members) == 1 else annotation
    return annotation


def _annotation(function: Callable[..., Any], name: str, defaults: Mapping[str, Any]) -> Any:
    """Return the declared type; failing that the default's, or any."""
    if name not in function.__annotations__:
        return type(defaults[name]) if type(defaults.get(name)) in _JSON_TYPES else Any
    annotation = function.__annotations__[name]
    if isinstance(annotation, str):
        # One at a time, since the annotation of `ctx` may name what is imported only for type checkers.
        holder = types.SimpleNamespace(__annotations__={name: annotation})
        return get_type_hints(holder, function.__globals__)[name]
    return annotation


def _parse_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Split a Google-style docstring into its prose and what it says of each argument."""
    prose: list[str] = []
    notes: dict[str, str] = {}
    section = name = ""
    indent = sys.maxsize
    for line in docstring.splitlines():
        text = line.strip()
        if text in ("Args:", "Arguments:", "Returns:", "Raises:", "Yields:"):
            section = text
        elif not section:
            prose.append(text)
        elif text and section.startswith("Arg"):
            depth = len(line) - len(line.lstrip())
            if depth <= indent:
                label, _, text = text.partition(":")
                name, indent = label.partition(" ")[0], depth
            notes[name] = f"{notes.get(name, '')} {text.strip()}".strip()
    return " ".join(filter(None, prose)), notes
