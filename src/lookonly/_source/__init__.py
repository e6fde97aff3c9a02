"""From a dotted name to its definition, by reading source and importing nothing."""

from lookonly._context import Call, Privilege
from lookonly._core.errors import LookError
from lookonly._core.reply import Reply
from lookonly._source.disk import Disk
from lookonly._source.display import Display, page_of_lines
from lookonly._source.interpreter import other_interpreter, this_interpreter
from lookonly._source.modules import Modules
from lookonly._source.resolver import Resolver
from lookonly._source.symbols import find_symbol, near_names, split_symbol


def show_source(ctx: Call, symbol: str, start: int) -> Reply:
    """Answer a call of `source`."""
    parts = split_symbol(symbol)
    # A cell's `main` outranks main.py, but a dotted name is more likely a module's.
    places = (
        [_from_cell, _from_files] if len(parts) == 1 or parts[0] == "__main__" else [_from_files, _from_cell]
    )
    misses = {}
    for place in places:
        try:
            return place(ctx, parts, start)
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
    raise LookError("not_found", f"{misses[_from_files]} {misses[_from_cell]}".strip())


def _from_files(ctx: Call, parts: list[str], start: int) -> Reply:
    resolver = _resolver(ctx)
    display = Display(ctx.pager, resolver, ".".join(parts), start)
    if parts[-1] == "__file__" and len(parts) > 1:
        module = find_symbol(resolver, parts[:-1], as_module=True).module
        if module and (script := module.source or module.stub):
            return display.file(script)
    target = find_symbol(resolver, parts)
    if target.kind == "unseen":
        near = near_names(resolver, find_symbol(resolver, parts[:-1]), parts, len(parts) - 1)
        target = target.noting(near.strip()) if near else target
    return display.target(target)


def _resolver(ctx: Call) -> Resolver:
    setup, python = ctx.setup, ctx.setup.python
    interpreter = (
        setup.resource("interpreter", lambda: other_interpreter(python)) if python else this_interpreter()
    )
    return Resolver(Modules(Disk(setup.sandbox), interpreter, Privilege.READ_FILES in ctx.privileges))


def _from_cell(ctx: Call, parts: list[str], start: int) -> Reply:
    found = None
    if Privilege.INSPECT in ctx.privileges and (ctx.setup.namespace is not None or ctx.setup.kernel):
        from lookonly._inspect.showing import cell_definition

        found = cell_definition(ctx, ".".join(parts).removeprefix("__main__."))
    if found is None:
        raise LookError("not_found", "")
    title, first, text = found
    return page_of_lines(ctx.pager, title, [], enumerate(text.removesuffix("\n").split("\n"), first), start)
