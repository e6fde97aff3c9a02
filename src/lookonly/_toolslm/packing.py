"""Packs the files of a folder as one XML text."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lookonly._core.errors import LookError
from lookonly._core.wording import escape_name
from lookonly._fs import File, Sandbox
from lookonly._text import open_text
from lookonly._toolslm.locations import Location
from lookonly._toolslm.notebooks import element, notebook_markup
from lookonly._toolslm.selection import Entry, Selection

_INTRODUCTION = "Here are some documents for you to reference for your task:\n\n"
_OWN_TAG = re.compile(r"<(?=/?(?:documents|document|src|document-content)[\s>])")


class Layout(NamedTuple):
    """The options of `symfiles_folder` that say how files are written."""

    prefix: bool
    out: bool
    include_base: bool
    title: str | None
    max_size: int | None
    max_total: int | None
    readme_first: bool
    files_only: bool
    sigs_only: bool
    ids: bool


def pack(location: Location, options: Mapping[str, Any]) -> str | dict[str, int]:
    """Return what `symfiles_folder` and `symfiles_package` do, given their arguments by name."""
    layout = Layout(*(options[name] for name in Layout._fields))
    selection = Selection(*(options[name] for name in Selection._fields))
    if location.only:
        # Beside a lone module lie other people's, and it may be a link into a store of packages.
        location = Location(*os.path.split(os.path.realpath(os.path.join(*filter(None, location)))))
        selection = selection._replace(recursive=False)
    sandbox = Sandbox([location.folder])
    chosen = selection.entries(sandbox, location.folder)
    entries = [entry for entry in chosen if location.only in (None, entry.path)]
    if layout.files_only:
        return {entry.path: entry.size for entry in entries}
    if layout.readme_first:
        entries.sort(key=lambda entry: entry.path.split(os.sep))
        entries.sort(key=lambda entry: "readme" not in os.path.basename(entry.path).lower())
    return _within(_pieces(sandbox, location.folder, entries, layout), layout.max_total)


def _pieces(sandbox: Sandbox, folder: str, entries: list[Entry], layout: Layout) -> Iterator[str]:
    closing = "</documents>"
    if layout.prefix:
        yield _INTRODUCTION
    yield element("documents", "", title=layout.title).removesuffix(closing)
    for index, entry in enumerate(entries, 1):
        if content := _content(sandbox, entry, layout).strip():
            source = os.path.join(folder, entry.path) if layout.include_base else entry.path
            parts = (("src", escape_name(source)), ("document-content", content))
            inside = "".join(element(tag, f"\n{_OWN_TAG.sub('&lt;', text)}\n") for tag, text in parts)
            yield element("document", inside, index=index)
    yield closing


def _content(sandbox: Sandbox, entry: Entry, layout: Layout) -> str:
    name = os.path.basename(entry.path)
    if entry.is_folder:
        return f"[Folder: {name}]"
    too_large = f"[Skipped: {name} exceeds {layout.max_size} bytes]"
    most = layout.max_size or float("inf")
    # The limit is on what is packed, which for these two is far less than the file.
    if entry.size > most and not (layout.sigs_only or name.endswith(".ipynb")):
        return too_large
    try:
        with sandbox.open_file(escape_name(entry.path)) as file:
            text = _text_of(file, layout)
    except LookError as error:
        return f"[Skipped: {error.message}]"
    if text is None:
        return f"[Skipped: {name} is binary]"
    return too_large if len(_encoded(text)) > most else text


def _text_of(file: File, layout: Layout) -> str | None:
    decoded = open_text(file)
    if decoded is None:
        return None
    text = decoded.whole().replace("\r\n", "\n").replace("\r", "\n")
    if file.suffix == ".ipynb":
        return notebook_markup(text, layout.out, layout.ids) or text
    if layout.sigs_only:
        from lookonly._formats.code import signatures_only

        signatures = signatures_only(file.name, text)
        return text if signatures is None else signatures
    return text


def _within(pieces: Iterable[str], most: int | None) -> str:
    """Join pieces, keeping no more than `most` bytes and only counting the rest."""
    kept = []
    size = 0
    for piece in map(_encoded, pieces):
        if not most or size <= most:
            kept.append(piece)
        size += len(piece)
    if not most or size <= most:
        return b"".join(kept).decode()
    mark = f"\n\n[TRUNCATED: output size {size} exceeded max size {most} bytes]"
    return b"".join(kept)[: max(most - len(mark), 0)].decode("utf-8", "ignore") + mark


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")
