"""Several files in one read.

A footer needs no state: its `part` is `a.py..`, from that file on, or `a.pdf::page 2..` inside one. The part
that is wanted of every file moves to the end of `path`.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from lookonly._context import Call
from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.paging import Row, note
from lookonly._core.reply import Reply
from lookonly._core.wording import counted, shortened
from lookonly._formats.opening import open_view
from lookonly._fs import Folder, Sandbox
from lookonly._fs.files import FileChanged
from lookonly._fs.globs import split_globs
from lookonly._fs.walk import Omissions, Walk
from lookonly._read.locations import Location, exists
from lookonly._read.rows import rows_of

_MOST_FILES = 10_000


def read_several(
    ctx: Call,
    where: Location,
    given_part: str | None,
    limit: int | None,
    column: int,
    encoding: str | None,
    mode: str,
) -> Reply:
    """Answer a `read` whose path is a glob. `given_part` may be a footer's."""
    if where.start < 1 or mode == "image":
        wrong = 'mode="image"' if mode == "image" else "A start below 1"
        raise LookError("bad_argument", f"{wrong} takes one file, not a glob. find lists the matches.")
    omissions = Omissions()
    paths = _expanded(ctx.sandbox, where.path, omissions)
    first, inner = _resumed(paths, given_part)
    wanted = None if first is not None and where.part == given_part else where.part

    def rows() -> Iterator[Row]:
        part, start, at_column = inner or wanted, where.start, column
        row = None
        for path in paths[first:]:
            checkpoint("reading files")
            for row in _file_rows(ctx.sandbox, path, mode, encoding, part, start, at_column):
                yield (row := row._replace(part=f"{path}::{row.part}" if row.part else f"{path}.."))
            part, start, at_column = wanted, 1, 1
        if row and (brief := omissions.brief()):
            said = brief.replace("(ignored=true includes them)", "(name one, or its folder, to read it)")
            yield note(f"left out {said}", row.start, row.part)

    pager = ctx.pager.continuing(path=f"{where.path}::{wanted}" if wanted else where.path)
    title = f"{where.path} · {counted(len(paths), 'file')}" + (f" · from file {first + 1}" if first else "")
    return pager.page(title, rows(), noun=None, limit=limit, column=column)


def _resumed(paths: list[str], part: str | None) -> tuple[int | None, str | None]:
    """Return the index of the file that a footer's part names, and the part inside it."""
    for index, path in enumerate(paths if part else ()):
        if part == f"{path}.." or (part and part.startswith(f"{path}::")):
            return index, part[len(path) + 2 :] or None
    return None, None


def _file_rows(
    sandbox: Sandbox,
    path: str,
    mode: str,
    encoding: str | None,
    part: str | None,
    start: int,
    column: int,
) -> Iterator[Row]:
    """Yield a heading and the file's rows. One file's failure is a note, and does not stop the others."""
    row = note("", start, part)
    try:
        with open_view(sandbox, path, mode, encoding, part) as view:
            if isinstance(view, Folder) or view.is_picture or (view.is_binary and mode != "bytes"):
                kind = "a folder or archive" if isinstance(view, Folder) else view.kind
                yield note(f"{path} · {kind} · not shown; read it alone", start, part)
                return
            rows = rows_of(view, part, start, column)
            opening = list(islice(rows, 1))
            first = opening[0] if opening else row
            yield note(view.title, first.start, first.part)
            for row in chain(opening, rows):
                view.file.verify()  # a page may end here, before the file is closed
                yield row
    except FileChanged:
        raise
    except LookError as error:
        said = error.message if error.message.startswith(path) else f"{path}: {error.message}"
        yield note(shortened(said, 400), row.start, row.part)


def _expanded(sandbox: Sandbox, text: str, omissions: Omissions) -> list[str]:
    """Return the matching files, alternative by alternative, as a shell would."""
    included, excluded = split_globs(text)
    paths: dict[str, None] = {}
    failure = None
    for glob in included:
        try:
            paths |= dict.fromkeys(islice(_matches(sandbox, glob, excluded, omissions), _MOST_FILES + 1))
        except LookError as error:
            failure = failure or error
            omissions.add("missing", "that matched no readable file", glob)
        if len(paths) > _MOST_FILES:
            raise LookError(
                "too_large", f"{shortened(text, 200)} matches over {_MOST_FILES:,} files. Narrow it."
            )
    if not paths:
        raise failure or LookError("bad_argument", "the glob only excludes. Write *.go,!*_test.go.")
    return list(paths)


def _matches(sandbox: Sandbox, glob: str, excluded: list[str], omissions: Omissions) -> Iterator[str]:
    if exists(sandbox, glob) or not re.search(r"[*?\[]", glob):
        with sandbox.open(glob) as node:
            yield node.path
        return
    top, rest = _fixed_folder(sandbox, glob)
    only = ",".join(["/" + rest.replace(",", "\\,"), *(f"!{each}" for each in excluded)])
    depth = None if "**" in rest else rest.count("/") + 1
    is_found = False
    # Ignore rules keep ** out of node_modules, but must not hide all that was asked for.
    for ignored in (True,) if depth else (False, True):
        walk = Walk(top, glob=only, depth=depth, ignored=ignored, folders=False)
        for folder, name, _ in walk:
            is_found = True
            yield folder.path_of(name)
        if is_found:
            omissions.merge(walk.omissions)
            return
    raise LookError("not_found", f"no file matches {shortened(glob, 200)}. ** goes into subfolders.")


def _fixed_folder(sandbox: Sandbox, glob: str) -> tuple[Folder, str]:
    """Split a glob after the last folder that it names, which may be a revision or `[locale]`."""
    fixed = re.split(r"[*?]", glob)[0]
    ends = [0, *(found.end() for found in re.finditer(r"[/:]", fixed))]
    for end in reversed(ends):
        try:
            with open_view(sandbox, glob[:end] or ".") as top:
                if isinstance(top, Folder):
                    return top, glob[end:]
        except LookError as error:
            if error.kind != "not_found" or ("[" not in glob[:end] and glob[end - 1] != ":"):
                raise
    raise LookError("not_found", f"no file matches {shortened(glob, 200)}.")
