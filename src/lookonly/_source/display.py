"""Writes the reply for a target."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.paging import Pager, Row, note
from lookonly._core.reply import Reply
from lookonly._source.modules import Module
from lookonly._source.origin import origin_of
from lookonly._source.overview import overview_rows
from lookonly._source.resolver import Resolver, built_in
from lookonly._source.scope import decorators
from lookonly._source.script import Function, Script, unless_unreadable
from lookonly._source.target import Target

_ASK_INSPECT = "inspect shows a live object's signature and docstring."
_MADE_FROM = "made from"
_PROPERTIES = {"property", "cached_property"}


class Page(NamedTuple):
    """Which page was asked for. `start` is a line of the file or, in a list, an entry."""

    start: int = 1
    limit: int | None = None


class Display:
    """Pages what one call found.

    Args:
        symbol: The name as it was asked for.
        notes: What else the name could mean.
    """

    def __init__(self, pager: Pager, resolver: Resolver, symbol: str, page: Page, notes: list[str]) -> None:
        self._pager = pager
        self._resolver = resolver
        self._symbol = symbol
        self._page = page
        self._notes = notes

    def target(self, target: Target) -> Reply:
        if target.kind == "module" and target.module:
            return self._module(target, target.module)
        if target.scope is None:
            return self._compiled(target)
        script = target.scope.script
        title = self._title(_kind(target), target.scope.module, script)
        notes = [
            *self._origin(target),
            *target.notes,
            *target.doubts,
            *self._remarks(target, script),
            *self._notes,
        ]
        nodes = list(target.nodes)
        with unless_unreadable():
            for relation, other in self._related(target):
                notes.append(f"{relation} {other.name}")
                if (
                    relation == _MADE_FROM
                    and other.kind == "function"
                    and other.scope
                    and other.scope.script is script
                ):
                    nodes += other.nodes
        numbers = sorted({number for node in nodes for number in script.span(node)})
        if target.kind == "class" and self._lines(title, notes, script, numbers, Page()).next:
            notes.append(
                f"too long for one reply, so members are listed, each under the symbol that reads it; "
                f'symbol="{target.scope.module.name}.__file__" with start={numbers[0]} gives every line'
            )
            return self._overview(title, notes, target)
        return self._lines(title, notes, script, numbers, self._page)

    def file(self, module: Module, script: Script) -> Reply:
        numbers = range(1, len(script.lines) + 1)
        return self._lines(self._title("file", module, script), [], script, numbers, self._page)

    def _title(self, kind: str, module: Module, script: Script) -> str:
        origin = origin_of(module, self._resolver.modules.disk, self._resolver.modules.interpreter)
        stub = ["stub"] if script.is_stub else []
        return " · ".join([self._symbol, kind, *stub, *origin, script.path, *script.facts])

    def _lines(
        self, title: str, notes: list[str], script: Script, numbers: Sequence[int], page: Page
    ) -> Reply:
        return page_of_lines(self._pager, title, notes, ((n, script.lines[n - 1]) for n in numbers), page)

    def _overview(self, title: str, notes: list[str], target: Target) -> Reply:
        start, limit = self._page
        rows = overview_rows(self._resolver, target, self._symbol, start)
        return self._pager.page(title, chain(_notes(notes, start), rows), noun="entries", limit=limit)

    def _module(self, target: Target, module: Module) -> Reply:
        script = module.script
        notes = [*self._origin(target), *target.doubts, *self._notes]
        if script is not None:
            title = self._title("package" if module.folders else "module", module, script)
            notes.append(f"a member's symbol reads it, and {module.name}.__file__ gives every line")
        elif module.is_compiled:
            title = f"{self._symbol} · compiled module"
            notes.append(f"{module.name} is compiled and ships no stub, so it has no source. {_ASK_INSPECT}")
        else:
            title = f"{self._symbol} · namespace package"
        return self._overview(title, notes, target)

    def _compiled(self, target: Target) -> Reply:
        if target.module is None:
            found = built_in(target.name)
            said = f"{target.name.removeprefix('builtins.')} is compiled into Python, so it has no source"
            doc = (found.__doc__ or "") if callable(found) else ""
            notes = [*target.notes, *self._notes, f"{said}; this is its docstring" if doc else said]
            return page_of_lines(
                self._pager, f"{self._symbol} · compiled", notes, enumerate(doc.splitlines(), 1), self._page
            )
        said = (
            "comes from" if target.kind == "compiled" else "is not written in Python. If it exists, it is in"
        )
        text = f"{self._symbol} {said} {target.module.name}, which is compiled and ships no stub for it."
        notes = [f"{text} {_ASK_INSPECT}", *target.notes]
        return self._pager.page(f"{self._symbol} · compiled", _notes(notes, 1))

    def _origin(self, target: Target) -> list[str]:
        is_said = f"inherited from {target.name.rpartition('.')[0]}" in target.notes
        is_plain = target.name == self._symbol or is_said or target.kind == "import"
        return [] if is_plain else [f"defined as {target.name}"]

    def _remarks(self, target: Target, script: Script) -> Iterator[str]:
        node = target.nodes[0]
        if script.is_stub:
            yield "this is a stub: the implementation is compiled, or made at run time"
        elif target.module and target.module.is_compiled:
            yield "a compiled build of this file is what runs"
        if target.kind == "import":
            yield "this import could not be followed: its module is absent, or makes the name at run time"
        elif target.kind == "class":
            if bases := list(self._resolver.classes.bases(target)):
                yield f"inherits from {', '.join(base.name.removeprefix('builtins.') for base in bases)}"
        elif isinstance(node, Function) and isinstance(problem := script.whole(node), str):
            yield f"{node.name} {problem} Its extent is judged by indentation."

    def _related(self, target: Target) -> Iterator[tuple[str, Target]]:
        """Yield what an assigned value is made of, so that the reader has its name to ask for."""
        if (meant := self._resolver.behind_aliases(target)) is not target:
            yield "another name for", meant
        if target.scope is None or not isinstance(target.value, ast.Call):
            return
        maker = self._resolver.evaluate(target.scope, target.value.func)
        if maker is not None and maker.kind in ("class", "function"):
            yield "made by calling", maker
        if (made := self._resolver.classes.made_by_factory(target)) is not None:
            yield "a class, whose members are those of", made
        for argument in target.value.args[:3]:
            given = self._resolver.evaluate(target.scope, argument)
            if given is not None and given.kind in ("class", "function"):
                yield _MADE_FROM, given


def page_of_lines(
    pager: Pager, title: str, notes: list[str], lines: Iterable[tuple[int, str]], page: Page
) -> Reply:
    """Page numbered lines from the line `start`; any earlier number means the first."""
    start = page.start
    rows = (Row(number, line, number) for number, line in lines if number >= start)
    first = next(rows, None)
    if first is None and start > 1:
        raise LookError(
            "bad_argument",
            f"start is {start:,}, past the definition's last line. It counts lines of the file.",
        )
    return pager.page(
        title,
        chain(_notes(notes, first.start if first else 1), [first] if first else [], rows),
        limit=page.limit,
    )


def _notes(notes: list[str], position: int) -> list[Row]:
    return [note(text, position) for text in dict.fromkeys(notes)]


def _kind(target: Target) -> str:
    if target.kind == "function" and target.scope and isinstance(target.scope.node, ast.ClassDef):
        return "method" if _PROPERTIES.isdisjoint(decorators(target.nodes[0])) else "property"
    return target.kind
