"""The text of a file or notebook cell that Python has run, and where each definition lies in it."""

from __future__ import annotations

import ast
import contextlib
import functools
import linecache
import os
import sys
import warnings
from collections.abc import Iterator
from importlib.util import decode_source
from typing import Any, BinaryIO, NamedTuple

_LARGEST_FILE = 32 << 20
_OTHER = object()
_kept: dict[tuple[int, int], BinaryIO] = {}


class Block(NamedTuple):
    """One definition.

    Attributes:
        kind: "def" (also a lambda), "class", or "call" for `Name = factory(...)`.
        anchor: The line that a code object reports as its first.
        first, last: Its lines, with decorators and closing comments.
        doc, bases, fields, assigned, methods: For a class, what its statement says.
    """

    kind: str
    name: str
    qualname: str
    anchor: int
    first: int
    last: int
    doc: str | None = None
    bases: int = 0
    fields: tuple[str, ...] = ()
    assigned: tuple[tuple[str, object], ...] = ()
    methods: tuple[str, ...] = ()


class Script:
    """The source of a file or cell."""

    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self._text = text
        self._found: list[Block] | None = None
        lines = text.split("\n")
        self.lines = [line + "\n" for line in (lines if lines[-1] else lines[:-1])]

    @property
    def blocks(self) -> list[Block]:
        """Every definition; none if the text is not valid Python."""
        if self._found is None:
            self._found = self._parse()
        return self._found

    def _parse(self) -> list[Block]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                tree = ast.parse(self._text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return []
        return list(self._blocks(tree))

    def class_holding(self, name: str, line: int) -> Block | None:
        """Return the class whose own body has the function of this name at this line."""
        for method in self.blocks:
            if method.anchor == line and method.name == name:
                holder = method.qualname.rpartition(".")[0]
                for block in self.blocks:
                    if (
                        block.kind == "class"
                        and block.qualname == holder
                        and block.first <= line <= block.last
                    ):
                        return block
        return None

    def _blocks(self, tree: ast.Module) -> Iterator[Block]:
        pending: list[tuple[ast.AST, str]] = [(tree, "")]
        while pending:
            node, prefix = pending.pop()
            if isinstance(node, ast.ClassDef):
                yield _described(self._statement("class", node, prefix), node)
                prefix += node.name + "."
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
                yield self._statement("def", node, prefix)
                prefix += node.name + ".<locals>."
            elif isinstance(node, ast.Lambda):
                yield _expression("def", "<lambda>", node, prefix)
            elif isinstance(node, ast.Assign) and (name := _made_by_name(node)):
                yield _expression("call", name, node, prefix)
            pending += [(child, prefix) for child in ast.iter_child_nodes(node)]

    def _statement(
        self, kind: str, node: ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef, prefix: str
    ) -> Block:
        anchor = first = node.decorator_list[0].lineno if node.decorator_list else node.lineno
        while node.decorator_list and first > 1 and not self.lines[first - 1].lstrip().startswith("@"):
            first -= 1
        last = node.end_lineno or node.lineno
        for number in range(last + 1, len(self.lines) + 1):
            line = self.lines[number - 1]
            if line.lstrip().startswith("#") and line.index("#") >= node.body[0].col_offset:
                last = number
            elif line.strip():
                break
        return Block(kind, node.name, prefix + node.name, anchor, first, last)


def script_of(file: str) -> Script | None:
    """Return the source behind a code object's file name, if it is still to be had."""
    if file.startswith("<frozen "):
        file = os.path.join(os.path.dirname(os.__file__), *file[8:-1].split(".")) + ".py"
    lines = _cell_lines(file)
    text = "".join(lines) if lines else _read(file) if os.path.isfile(file) else _zipped(file)
    return None if text is None else _script(file, text)


def cell_names(word: str) -> list[str]:
    """Return the names of the cells whose text holds a word."""
    return [name for name in list(linecache.cache) if any(word in line for line in _cell_lines(name))]


@functools.lru_cache(maxsize=32)
def _script(file: str, text: str) -> Script:
    return Script(file, text)


def _cell_lines(name: str) -> list[str]:
    # The cache is read directly because linecache's functions may call a module's own loader.
    entry: tuple[object, ...] = linecache.cache.get(name, ())
    if len(entry) != 4 or entry[1] is not None or type(entry[2]) is not list:
        return []
    return [line if line.endswith("\n") else line + "\n" for line in entry[2] if type(line) is str]


def _read(file: str) -> str | None:
    try:
        if file.endswith((".so", ".pyd", ".pyc")) or os.path.getsize(file) > _LARGEST_FILE:
            return None
        text = decode_source(_bytes_of(file))
    except (OSError, SyntaxError, ValueError):
        return None
    # Any file can be named as a module's. One that is not called Python must at least hold a definition.
    return text if file.endswith((".py", ".pyi", ".pyw")) or _script(file, text).blocks else None


def _bytes_of(file: str) -> bytes:
    """Closing a file drops the process's POSIX locks on it, so one that the program has open stays open."""
    status = os.stat(file)
    identity = status.st_dev, status.st_ino
    stream = _kept.pop(identity, None) or open(file, "rb", buffering=0)  # noqa: SIM115
    try:
        stream.seek(0)
        return stream.read()
    finally:
        if _is_open_twice(stream.fileno(), status):
            _kept[identity] = stream
        else:
            stream.close()


def _is_open_twice(ours: int, status: os.stat_result) -> bool:
    for name in os.listdir("/dev/fd") if os.path.isdir("/dev/fd") else ():
        with contextlib.suppress(OSError):
            if int(name) != ours and os.path.samestat(os.fstat(int(name)), status):
                return True
    return False


def _zipped(file: str) -> str | None:
    zipimport = sys.modules.get("zipimport")
    if zipimport is None or not file.endswith(".py"):
        return None
    importers: list[Any] = list(sys.path_importer_cache.values())
    for importer in importers:
        if type(importer) is zipimport.zipimporter and file.startswith(importer.archive + os.sep):
            try:
                return decode_source(importer.get_data(file))
            except (OSError, ImportError, SyntaxError, ValueError):
                return None
    return None


def _expression(kind: str, name: str, node: ast.expr | ast.stmt, prefix: str) -> Block:
    return Block(kind, name, prefix + name, node.lineno, node.lineno, node.end_lineno or node.lineno)


def _made_by_name(node: ast.Assign) -> str | None:
    """Return `Point` for `Point = namedtuple("Point", ...)` and its like."""
    target, call = node.targets[0], node.value
    if not (isinstance(target, ast.Name) and isinstance(call, ast.Call) and call.args):
        return None
    return target.id if isinstance(call.args[0], ast.Constant) and call.args[0].value == target.id else None


def _described(block: Block, node: ast.ClassDef) -> Block:
    fields, assigned, methods = [], [], []
    for statement in node.body:
        if isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef)):
            methods.append(statement.name)
        elif isinstance(statement, (ast.Assign, ast.AnnAssign)):
            target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
            if not isinstance(target, ast.Name):
                continue
            if isinstance(statement, ast.AnnAssign):
                fields.append(target.id)
            if statement.value is not None:
                constant = statement.value.value if isinstance(statement.value, ast.Constant) else _OTHER
                assigned.append((target.id, constant))
    return block._replace(
        doc=ast.get_docstring(node, clean=False),
        bases=len(node.bases),
        fields=tuple(fields),
        assigned=tuple(assigned),
        methods=tuple(methods),
    )
