"""Tools with which a model looks at the caller's variables and modules: a drop-in for toolslm's.

A symbol is a path such as `mod.attr[1]` or `rows[-1].name`, never a call. Each one that resolves
becomes `_last`, which may start the next path. Unlike `Toolkit.inspect`, these functions run
properties and `__repr__`, and they set `_last` in the caller's namespace.
"""

from collections.abc import Callable
from importlib import import_module
from itertools import islice
from typing import Any, TypeVar

from lookonly._inspect.probe.definition import definition_of
from lookonly._inspect.probe.expression import split_list
from lookonly._toolslm.locations import Location, folder_of, package_of
from lookonly._toolslm.namespace import caller_namespace
from lookonly._toolslm.packing import pack
from lookonly._toolslm.paths import LAST, SymbolNotFound, walk
from lookonly._toolslm.values import matches, repr_of

__all__ = [
    "SymbolNotFound",
    "importmodule",
    "resolve",
    "symdir",
    "symfiles_folder",
    "symfiles_package",
    "symlen",
    "symnth",
    "symsearch",
    "symset",
    "symslice",
    "symsrc",
    "symtype",
    "symtype_val",
    "symval",
]

_F = TypeVar("_F", bound=Callable[..., Any])
_T = TypeVar("_T")


def _tool(function: _F) -> _F:
    """Mark a function as fastcore's `llmtool` does, for hosts that collect tools by that mark."""
    vars(function)["__llmtool__"] = True
    return function


@_tool
def importmodule(mod: str, caller_symbol: str = "__msg_id") -> bool:
    """Import a module into the caller's namespace, so that the other tools can name it.

    Args:
        mod: The module, e.g. torch.nn.functional.
        caller_symbol: The variable that marks the caller's namespace.
    """
    namespace = caller_namespace(caller_symbol)
    import_module(mod)
    top = mod.partition(".")[0]
    namespace[top] = import_module(top)
    return True


def resolve(sym: str) -> Any:
    """Return the object at a path, and make it `_last`. Raises SymbolNotFound.

    Args:
        sym: A path such as mod.attr[1] or rows[-1].name; _last is the previous result.
    """
    namespace = caller_namespace()
    namespace[LAST] = found = walk(sym, namespace) if isinstance(sym, str) else sym
    return found


@_tool
def symsrc(sym: str) -> str:
    """Get the file and source code of a module, class or function; for an instance, of its class.

    Args:
        sym: A path such as sympy.Interval or handlers['get']; _last is the previous result.
    """
    try:
        definition = definition_of(resolve(sym))
    except SymbolNotFound as error:
        return str(error)
    if definition is None:
        raise OSError(f"Source for {sym} not found: it is compiled or generated. Try symval of its __doc__.")
    remark = f"# Note: {definition.note}.\n" if definition.note else ""
    return f"File: {definition.file}\n\n{definition.text}{remark}"


@_tool
def symtype(syms: str) -> list[type | str]:
    """Get the type of each symbol.

    Args:
        syms: Comma-separated paths, e.g. df,rows[0].name; _last is the previous result.
    """
    return _each(syms, lambda obj, _: type(obj), str)


@_tool
def symval(syms: str) -> list[str]:
    """Get the repr of each symbol's value.

    Args:
        syms: Comma-separated paths, e.g. total,config['db']; _last is the previous result.
    """
    return _each(syms, repr_of, str)


def symtype_val(syms: str) -> list[tuple[type, str] | str]:
    """Get the type and repr of each symbol's value.

    Args:
        syms: Comma-separated paths, e.g. total,config['db']; _last is the previous result.
    """
    return _each(syms, lambda obj, path: (type(obj), repr_of(obj, path)), lambda _: "SymbolNotFound")


@_tool
def symdir(sym: str, exclude_private: bool = False) -> list[str]:
    """List the names of a symbol's attributes, as dir() does.

    Args:
        sym: A path such as sympy.Interval; _last is the previous result.
        exclude_private: Leave out names that start with an underscore.
    """
    return [name for name in dir(resolve(sym)) if not (exclude_private and name.startswith("_"))]


@_tool
def symnth(sym: str, n: int) -> Any:
    """Get the nth value of a dict, or of anything with .values(), and make it _last.

    Args:
        sym: A path such as dispatcher.funcs; _last is the previous result.
        n: Which value, from 0.
    """
    values = resolve(sym).values()
    for value in islice(values, n, None) if n >= 0 else [list(values)[n]]:
        caller_namespace()[LAST] = value
        return value
    raise IndexError(f"{sym} has no value {n}: they count from 0, and symlen gives their number")


@_tool
def symlen(sym: str) -> int:
    """Get the length of a symbol's value.

    Args:
        sym: A path such as rows or config['hosts']; _last is the previous result.
    """
    return len(resolve(sym))


@_tool
def symslice(sym: str, start: int, end: int) -> Any:
    """Get a slice of a symbol's value, or else "Error: " and the cause.

    Args:
        sym: A path to a list, string or other sequence; _last is the previous result.
        start: First index.
        end: The index after the last.
    """
    try:
        return resolve(sym)[start:end]
    except Exception as error:
        return f"Error: {error}"


@_tool
def symsearch(sym: str, term: str, regex: bool = True, flags: int = 0) -> str:
    """Search a string by regex for (match, start, end), or a collection for (item, index) equal to term.

    Args:
        sym: A path to the string or collection; _last is the previous result.
        term: The regex, or the item.
        regex: Whether term is a regex to find in a string.
        flags: Flags of Python's re, e.g. 2 to ignore case.
    """
    return matches(resolve(sym), term, regex, flags, sym)


def symset(val: str) -> None:
    """Set the variable _ai_sym in the caller's namespace.

    Args:
        val: Its value.
    """
    caller_namespace()["_ai_sym"] = val


@_tool
def symfiles_folder(
    sym: str,
    types: str | list[str] | None = "py",
    skip_file_re: str | None = "^_mod",
    prefix: bool = False,
    out: bool = True,
    include_base: bool = True,
    title: str | None = None,
    max_size: int | None = 100_000,
    max_total: int | None = 10_000_000,
    readme_first: bool = False,
    files_only: bool = False,
    sigs_only: bool = False,
    ids: bool = True,
    recursive: bool = True,
    symlinks: bool = True,
    file_glob: str | None = None,
    file_re: str | None = None,
    folder_re: str | None = None,
    skip_file_glob: str | None = None,
    skip_folder_re: str | None = None,
    ret_folders: bool = False,
    sort: bool = True,
    exts: str | list[str] | None = None,
    maxdepth: int | None = None,
    path_glob: str | None = None,
    path_re: str | None = None,
) -> str | dict[str, int]:
    """Get the files of the folder that holds a symbol's definition, packed as XML.

    Args:
        sym: A path such as sympy.Interval; _last is the previous result.
        types: Kinds of file, as a list or comma-separated: py, js, java, c, cpp, rb, r, ex, sh, web, doc,
            cfg. None takes all.
        skip_file_re: Skip files whose name matches this regex.
        prefix: Open with a sentence that introduces the documents.
        out: Include notebook outputs.
        include_base: Give full paths, not paths from the folder.
        title: A title for the whole.
        max_size: Skip a file of more bytes than this.
        max_total: Most bytes in all.
        readme_first: Put README files first.
        files_only: Return {relative path: size} instead of the files.
        sigs_only: Give signatures and docstrings in place of bodies.
        ids: Include notebook cell ids.
        recursive: Enter subfolders.
        symlinks: Follow links that stay inside the folder.
        file_glob: Only files whose name matches this glob.
        file_re: Only files whose name matches this regex.
        folder_re: Only enter folders that match this regex.
        skip_file_glob: Skip files whose name matches this glob.
        skip_folder_re: Skip folders whose name matches this regex.
        ret_folders: List folders too.
        sort: Sort by name within a folder.
        exts: Extensions to take besides those of types.
        maxdepth: Most levels of folders; 1 is the folder's own files.
        path_glob: Only files whose full path matches this glob.
        path_re: Only files whose full path matches this regex.
    """
    return _files(folder_of, locals())


@_tool
def symfiles_package(
    sym: str,
    types: str | list[str] | None = "py",
    skip_file_re: str | None = "^_mod",
    skip_folder_re: str | None = r"^(\.|__)",
    prefix: bool = False,
    out: bool = True,
    include_base: bool = True,
    title: str | None = None,
    max_size: int | None = 100_000,
    max_total: int | None = 10_000_000,
    readme_first: bool = False,
    files_only: bool = False,
    sigs_only: bool = False,
    ids: bool = True,
    recursive: bool = True,
    symlinks: bool = True,
    file_glob: str | None = None,
    file_re: str | None = None,
    folder_re: str | None = None,
    skip_file_glob: str | None = None,
    ret_folders: bool = False,
    sort: bool = True,
    exts: str | list[str] | None = None,
    maxdepth: int | None = None,
    path_glob: str | None = None,
    path_re: str | None = None,
) -> str | dict[str, int]:
    """Get the files of the top-level package that holds a symbol's definition, packed as XML."""
    return _files(package_of, locals())


# Frameworks describe each option from the docstring, and the two functions have the same options.
if symfiles_folder.__doc__ and symfiles_package.__doc__:
    symfiles_package.__doc__ += "".join(symfiles_folder.__doc__.partition("\n")[1:])


def _each(
    syms: str, describe: Callable[[Any, str], _T], missing: Callable[[SymbolNotFound], str]
) -> list[_T | str]:
    entries: list[_T | str] = []
    for path in split_list(syms):
        try:
            entries.append(describe(resolve(path), path))
        except SymbolNotFound as error:
            entries.append(missing(error))
    return entries


def _files(locate: Callable[[object, str], Location], arguments: dict[str, Any]) -> str | dict[str, int]:
    try:
        obj = resolve(arguments["sym"])
    except SymbolNotFound as error:
        return str(error)
    return pack(locate(obj, arguments["sym"]), arguments)
