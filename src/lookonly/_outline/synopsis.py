"""One line on a document or data file, for the outline of its folder."""

from lookonly._core.deadline import seconds_left
from lookonly._core.errors import LookError
from lookonly._core.wording import shortened, size_text
from lookonly._formats.opening import view_or_archive
from lookonly._formats.registry import by_suffix
from lookonly._fs import Folder

_SECONDS_TO_SPARE = 10


def is_document(name: str) -> bool:
    """Whether a name claims a document or a table, which are worth a line even among source files."""
    spec = by_suffix(name)
    is_packed = bool(spec.signatures) and spec.module not in (None, "image")
    return is_packed or spec.converts or (spec.has_tables and spec.name != "JSON")


def synopsis_of(folder: Folder, name: str, seconds: float) -> str:
    """`seconds` is the time that the call had left at its start."""
    size = size_text(folder.size_of(name) or 0)
    if seconds_left() < min(_SECONDS_TO_SPARE, seconds / 3):
        return f"{size} · not opened, for lack of time"
    file = folder.file_or_none(name)
    if file is None:
        return "(could not be read; read says why)"
    try:
        with file:
            view = view_or_archive(file, folder)
            facts = ["archive"] if isinstance(view, Folder) else [view.kind, *view.synopsis()]
    except LookError as error:
        facts = [shortened(error.message.removeprefix(file.path).strip(), 80)]
    return " · ".join([*facts, size])
