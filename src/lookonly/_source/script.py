"""The text of a Python file, parsed no further than a question needs.

Most of a module is function bodies, and a name's definition is found without them. So each function is
cut down to its name before the module is parsed, and is parsed by itself if it is asked for. That is
several times quicker, and a mistake or newer syntax in one function does not hide the others.
"""

import ast
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._core.wording import size_text
from lookonly._fs import File
from lookonly._source.rewriting import (
    without_function_bodies,
    without_new_syntax,
    without_prose,
    without_tables,
)
from lookonly._text import open_text

Function = ast.FunctionDef | ast.AsyncFunctionDef

_LARGEST = 16 * MB
_MOST_MARKS = 300_000  # the parser holds up to a kilobyte for each
_UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_AS_TEXT = "source with the module's name and .__file__ shows its lines."
_PARSED_AS = "lookonly-source"


class Script:
    """A source file.

    Attributes:
        path: How replies show it.
        facts: What a header should say about how it was decoded.
    """

    def __init__(self, path: str, text: str, facts: tuple[str, ...] = ()) -> None:
        self.path = path
        self.facts = facts
        self.text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")

    @property
    def is_stub(self) -> bool:
        return self.path.endswith(".pyi")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.removesuffix("\n").split("\n") if self.text else []

    @cached_property
    def tree(self) -> ast.Module:
        """The module, with true line numbers. Use `whole` to see inside one of its functions."""
        outline = without_function_bodies(self.text)
        if _is_too_large(outline) and _is_too_large(outline := without_tables(outline)):
            raise LookError(
                "too_large",
                f"{self.path} is over the limit of {_MOST_MARKS:,} lines and items for parsing. {_AS_TEXT} "
                "In a root, read with part finds one definition.",
            )
        with suppress(*_UNPARSABLE):
            return _parse(outline)
        try:
            return _parse(self.text)
        except _UNPARSABLE as error:
            problem = _explained(error, 0)
        try:
            return _parse(without_function_bodies(without_new_syntax(self.text)))
        except _UNPARSABLE:
            raise LookError("bad_format", f"{self.path} {problem} {_AS_TEXT}") from None

    def whole(self, function: Function) -> Function | str:
        """Return a function with its parameters and body, or else what is wrong with it."""
        lines = self.lines[function.lineno - 1 : function.end_lineno]
        # Blank lines before it keep the numbers true.
        opening = ("if 1:" if function.col_offset else "") + "\n" * (function.lineno - 1)
        text = opening + "\n".join(lines)
        try:
            node = _parse(text).body[0]
        except _UNPARSABLE as error:
            try:
                node = _parse(without_new_syntax(text)).body[0]
            except _UNPARSABLE:
                return _explained(error, function.lineno)
        node = node.body[0] if isinstance(node, ast.If) else node
        return node if isinstance(node, Function) else function

    def span(self, node: ast.stmt) -> range:
        """Return the numbers of a statement's lines, with its decorators."""
        first = node.lineno
        if decorators := getattr(node, "decorator_list", None):
            first = decorators[0].lineno
            while first > 1 and not self.lines[first - 1].lstrip().startswith("@"):
                first -= 1
        return range(first, min(node.end_lineno or node.lineno, len(self.lines)) + 1)


def read_script(file: File) -> Script:
    return CACHE.get((file.key, "script", file.path), lambda: _read(file), _weight)


@contextmanager
def unless_unreadable() -> Iterator[None]:
    """Give up a side question, and not the call, if it leads to a file that is broken or out of bounds."""
    try:
        yield
    except LookError as error:
        if error.kind not in ("bad_format", "denied", "not_found", "too_large"):
            raise


def _weight(script: Script) -> int:
    return 3 * len(script.text) + 100 * _marks(script.text)


def _read(file: File) -> Script:
    if file.size > _LARGEST:
        raise LookError(
            "too_large",
            f"{file.path} is over the limit of {size_text(_LARGEST)} for Python source. "
            "In a root, search and read take any size.",
        )
    text = open_text(file)
    if text is None:
        raise LookError("bad_format", f"{file.path} is binary, not Python source.")
    whole = text.whole()
    is_plain = text.encoding.codec == "utf-8" and not text.strays
    return Script(file.path, whole, () if is_plain else tuple(text.facts))


def _marks(text: str) -> int:
    """Estimate how many nodes a text parses into."""
    return sum(map(text.count, ",(=;\n"))


def _is_too_large(text: str) -> bool:
    return _marks(text) > _MOST_MARKS and _marks(without_prose(text)) > _MOST_MARKS


def _parse(text: str) -> ast.Module:
    if _is_too_large(text):
        raise ValueError(f"it is over the limit of {_MOST_MARKS:,} lines and items")
    # A filter for our own file name, because catch_warnings is not safe among threads.
    warnings.filterwarnings("ignore", module=_PARSED_AS)
    # The parser would count a stray CR as a line, and no other tool does.
    return ast.parse(text.replace("\r", " "), _PARSED_AS)


def _explained(error: BaseException, line: int) -> str:
    version = f"Python {sys.version_info[0]}.{sys.version_info[1]}"
    if isinstance(error, SyntaxError):
        return f"has a syntax error for {version} at line {error.lineno or line}: {error.msg}."
    return f"cannot be parsed by {version}: {str(error) or 'it is nested too deeply'}."
