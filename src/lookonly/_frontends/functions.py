"""Gives a tool the shape of an ordinary function: a name, a signature, type hints and a docstring."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Optional, get_args, get_type_hints, is_typeddict

from lookonly._core.reply import Reply
from lookonly._core.signatures import REQUIRED, Parameter
from lookonly._frontends.frameworks import for_caller
from lookonly.tool_loader import Tool

Call = Callable[[str, Mapping[str, Any]], Reply]


def as_method(tool: Tool, call: Call) -> Callable[..., Reply]:
    """Return the tool as a function for programmers, which raises what fails."""

    def method(*args: Any, **kwargs: Any) -> Reply:
        reply = call(tool.name, _named(tool, args, kwargs))
        if reply.error and not tool._refuse:
            raise reply.error
        return reply

    return _dressed(method, tool, _parameters(tool), Reply)


def as_function(tool: Tool, call: Call) -> Callable[..., Any]:
    """Return the tool as a function for models, which returns what fails."""

    def function(*args: Any, **kwargs: Any) -> Any:
        return for_caller(call(tool.name, _named(tool, args, kwargs)))

    return _dressed(function, tool, map(_for_frameworks, _parameters(tool)), str)


def _parameters(tool: Tool) -> list[Parameter]:
    # A default may come before a required keyword-only parameter, which a plain signature cannot express.
    return sorted(tool._signature.parameters.values(), key=lambda each: each.default is not REQUIRED)


def _named(tool: Tool, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    if not args:
        return kwargs
    names = [each.name for each in _parameters(tool)]
    if len(args) > len(names):
        raise TypeError(f"{tool.name}() takes at most {len(names)} arguments")
    return dict(**dict(zip(names, args, strict=False)), **kwargs)


def _for_frameworks(parameter: Parameter) -> Parameter:
    """Frameworks check arguments before we see them, and models send null for an option left out."""
    annotation = parameter.annotation
    if record := next(filter(is_typeddict, (annotation, *get_args(annotation))), None):
        annotation = _for_pydantic(record)
    return parameter._replace(
        annotation=annotation if parameter.default is REQUIRED else _or_none(annotation)
    )


def _for_pydantic(record: type) -> Any:
    """Remake a `typing.TypedDict`, which pydantic refuses before Python 3.12."""
    import typing_extensions

    make: Any = typing_extensions.TypedDict
    fields = {name: _or_none(hint) for name, hint in get_type_hints(record).items()}
    return make(record.__name__, fields, total=False)


def _or_none(annotation: Any) -> Any:
    return Optional[annotation]  # noqa: UP045 - an operator's annotation may not support `|`


def _dressed(
    function: Callable[..., Any], tool: Tool, parameters: Iterable[Parameter], returns: type
) -> Callable[..., Any]:
    parameters = list(parameters)
    function.__name__ = function.__qualname__ = tool.name
    described = "".join(f"\n    {each.name}: {each.description}" for each in parameters if each.description)
    function.__doc__ = (tool.description or tool.name) + (f"\n\nArgs:{described}" if described else "")
    hints = {each.name: each.annotation for each in parameters} | {"return": returns}
    if sys.version_info >= (3, 14):
        function.__annotate__ = lambda _format: dict(hints)  # this is what functools.wraps copies
    else:
        function.__annotations__ = hints
    function.__dict__["__signature__"] = inspect.Signature(
        [
            inspect.Parameter(
                each.name,
                inspect.Parameter.POSITIONAL_OR_KEYWORD,
                default=inspect.Parameter.empty if each.default is REQUIRED else each.default,
                annotation=each.annotation,
            )
            for each in parameters
        ],
        return_annotation=returns,
    )
    return function
