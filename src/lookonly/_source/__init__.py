"""From a name to its definition, by reading source and importing nothing."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from lookonly._context import Call, Privilege
from lookonly._core.deadline import Timeout, at_most
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply
from lookonly._source.disk import Disk
from lookonly._source.display import Display, Page, page_of_lines
from lookonly._source.interpreter import other_interpreter, this_interpreter
from lookonly._source.modules import Modules
from lookonly._source.places import ENVIRONMENT
from lookonly._source.resolver import Resolver
from lookonly._source.symbols import find_symbol, near_names, split_symbol

if TYPE_CHECKING:
    from lookonly._source.definitions import Definition

_NAMESAKE_SECONDS = 3


def show_source(ctx: Call, symbol: str, start: int, limit: int | None) -> Reply:
    """Answer a call of `source`."""
    lookup = _Lookup(ctx, symbol, Page(start, limit))
    # A cell's `main` outranks main.py, but a dotted name is more likely a module's.
    is_cell_first = len(lookup.parts) == 1 or lookup.parts[0] == "__main__"
    places = [lookup.in_cells, lookup.by_import] if is_cell_first else [lookup.by_import, lookup.in_cells]
    misses = {}
    for place in [*places, lookup.in_roots]:
        try:
            return place()
        except LookError as error:
            if error.kind != "not_found":
                raise
            misses[place] = error.message
        except RecursionError:
            raise LookError(
                "too_large",
                f"{symbol} lies behind too long a chain of imports, bases or nested code. Name the module "
                "that defines it; that module's name with .__file__ shows its lines.",
            ) from None
    said = (misses[lookup.by_import], misses[lookup.in_cells], misses[lookup.in_roots])
    raise LookError("not_found", " ".join(filter(None, said)))


class _Lookup:
    """The places where a name may be defined. Each answers, or raises `not_found`."""

    def __init__(self, ctx: Call, symbol: str, page: Page) -> None:
        self.parts = split_symbol(symbol)
        self._ctx = ctx
        self._name = ".".join(self.parts)
        self._page = page
        self._is_python = all(part.isidentifier() for part in self.parts)
        self._has_roots = Privilege.READ_FILES in ctx.privileges
        self._is_dotted = len(self.parts) > 1 and "::" not in symbol
        setup, python = ctx.setup, ctx.setup.python
        interpreter = (
            setup.resource("interpreter", lambda: other_interpreter(python)) if python else this_interpreter()
        )
        self._resolver = Resolver(Modules(Disk(setup.sandbox), interpreter, self._has_roots))

    def by_import(self) -> Reply:
        if not self._is_python:
            raise LookError("not_found", "")
        resolver, parts = self._resolver, self.parts
        if parts[-1] == "__file__" and len(parts) > 1:
            module = find_symbol(resolver, parts[:-1], as_module=True).module
            if module and (script := module.script):
                return self._display([]).file(module, script)
        target = find_symbol(resolver, parts)
        folders = target.module.folders if target.module and target.module.is_namespace else []
        if target.kind == "unseen" or (
            target.kind == "module" and folders and not self._holds_python(folders)
        ):
            # Go's time.Now is not hidden by Python's time, nor a function by a folder of its name.
            try:
                return self.in_roots(with_dependencies=False)
            except LookError as error:
                if error.kind != "not_found":
                    raise
        if target.kind == "unseen":
            near = near_names(resolver, find_symbol(resolver, parts[:-1]), parts, len(parts) - 1)
            target = target.noting(near.strip()) if near else target
        return self._display(self._namesakes()).target(target)

    def in_cells(self) -> Reply:
        ctx, found = self._ctx, None
        has_cells = Privilege.INSPECT in ctx.privileges and (
            ctx.setup.namespace is not None or ctx.setup.kernel
        )
        if has_cells and self._is_python:
            from lookonly._inspect.showing import cell_definition

            found = cell_definition(ctx, self._name.removeprefix("__main__."))
        if found is None:
            raise LookError("not_found", "")
        title, first, text = found
        lines = enumerate(text.removesuffix("\n").split("\n"), first)
        return page_of_lines(ctx.pager, title, [], lines, self._page)

    def in_roots(self, with_dependencies: bool = True) -> Reply:
        if not self._has_roots:
            raise LookError(
                "not_found", "" if self._is_python else f"no root is open to look for {self._name} in."
            )
        from lookonly._source.definitions import Definitions
        from lookonly._source.listing import others, show_definitions, unparsed

        word = self.parts[-1]
        module = self._resolver.modules.top(self.parts[0]) if self._is_python and self.parts[1:] else None
        module = None if module is None or module.is_namespace else module
        search = Definitions(self._ctx.sandbox, self.parts)
        found = search.find(with_dependencies and not (module and module.place.tier <= ENVIRONMENT))
        # Where the imports have said that a module lacks the name, a Python namesake is only a hint.
        namesakes: list[Definition] = []
        found = _except_python(found, namesakes) if module else found
        if reply := show_definitions(self._ctx, self._name, search, found, self._page):
            return reply
        hints = others(word, iter(namesakes), "Of that name")
        if not hints:
            hints.append(f"No outline of a source file in the roots has {self._name}")
            if self.parts[1:] and self.parts[0] != "*":
                hints.append(f'symbol="*.{word}" looks under any owner')
            hints.append(f'search with pattern="{word}" and ignored=true finds it in any file')
        raise LookError("not_found", "; ".join([*hints, *unparsed(search)]) + ".")

    def _holds_python(self, folders: list[str]) -> bool:
        entries = self._resolver.modules.disk.entries
        return any(name.endswith((".py", ".pyi")) for folder in folders for name in entries(folder))

    def _display(self, notes: list[str]) -> Display:
        return Display(self._ctx.pager, self._resolver, self._name, self._page, notes)

    def _namesakes(self) -> list[str]:
        """Name what the roots define under a name that Python also has, such as `open` or `queue::Queue`."""
        if self._is_dotted or not self._has_roots or self._page.start > 1:
            return []
        from lookonly._source.definitions import Definitions
        from lookonly._source.listing import others

        found = Definitions(self._ctx.sandbox, self.parts).find(with_dependencies=False)
        found = _except_python(found, []) if self.parts[1:] else found
        with suppress(Timeout), at_most(_NAMESAKE_SECONDS):
            return others(self._name, found, "this is Python's name; the roots also define it")
        return [f'this is Python\'s name; symbol="*.{self._name}" looks for it in the roots']


def _except_python(found: "Iterator[Definition]", python: "list[Definition]") -> "Iterator[Definition]":
    for each in found:
        if each.language == "Python":
            python.append(each)
        else:
            yield each
