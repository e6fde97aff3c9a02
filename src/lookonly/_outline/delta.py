"""The outline of a Delta table: its current files, and not those that its log has dropped."""

from collections.abc import Iterable, Iterator

from lookonly._core.deadline import seconds_left
from lookonly._core.errors import LookError
from lookonly._formats.opening import delta_files
from lookonly._fs import Folder, Sandbox
from lookonly._outline.synopsis import synopsis_of
from lookonly._views.view import Part


def delta_outline(sandbox: Sandbox, folder: Folder) -> Iterable[Part] | None:
    """Return None for any other folder."""
    try:
        found = delta_files(sandbox, folder)
    except LookError as error:
        return [Part(None, f"{error.message} find lists its files.")]
    return found and _parts(sandbox, *found)


def _parts(sandbox: Sandbox, paths: list[str], note: str) -> Iterator[Part]:
    yield Part(None, f"{note} query with this path has it as t. Its current files follow; find lists all.")
    seconds = seconds_left()
    for path in paths:
        try:
            parent, node = sandbox.locate(path)
        except LookError:
            yield Part(None, "its log names a file that cannot be read")
            continue
        with node:
            yield Part(
                path, "(a folder)" if isinstance(node, Folder) else synopsis_of(parent, node.name, seconds)
            )
