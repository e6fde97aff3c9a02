"""The outline of a folder: each source file with its top-level names, and each document in brief."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from lookonly._core.cache import CACHE
from lookonly._core.deadline import seconds_left
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import escape_name, shortened, size_text
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.layout import is_minified
from lookonly._formats.code.symbols import top_level_names
from lookonly._fs import File, Folder
from lookonly._fs.files import suffix_of
from lookonly._fs.prefetch import prefetching
from lookonly._fs.walk import Walk
from lookonly._outline.schemas import MOST_FILES, schemas
from lookonly._outline.synopsis import is_document, synopsis_of
from lookonly._text import open_text
from lookonly._text.line_ends import with_lf
from lookonly._views.view import Part
from lookonly._worker import in_worker

_FILES_JUDGED = 2000
_LEAST_SHARE = 28
_SHARE_OVER_PAGES = 120
_FEWEST_SHARES = 18  # so that one long file does not fill the map
_BATCH_FILES = 48
_BATCH_CHARACTERS = MB // 2
_LARGEST_PARSED = MB


class _Entry(NamedTuple):
    path: str
    names: list[str]
    """What the file defines, or one remark in brackets."""


class _Unparsed(NamedTuple):
    path: str
    key: object
    language: str
    text: str


def folder_outline(folder: Folder, room: int, skip: int = 0) -> Iterable[Part]:
    """Yield a part for each file that is listed, then notes on what was left out.

    Long lists of names are cut as far as it takes for the map to fit `room` bytes. The first `skip` files,
    which an earlier page has shown, are not parsed.
    """
    walk = Walk(folder, folders=False)
    is_project = _is_mostly_source(folder)
    files = _listed_files(walk, is_project)
    few = [] if is_project or skip or folder.is_remote else list(islice(files, MOST_FILES + 1))
    files = chain(few, files)
    count = 0
    for parent, name in islice(files, skip):
        count += 1
        yield Part(parent.path_of(name), "")
    entries = _entries(prefetching(folder, files))
    first_page, share = _plan(entries, room)
    for entry in chain(first_page, entries):
        count += 1
        yield Part(entry.path, _description(entry.names, share))
    notes = [note.replace("(ignored=true", "(find with ignored=true") for note in walk.omissions.notes()]
    if not count:
        yield Part(None, "no files here")
    if 0 < len(few) <= MOST_FILES:
        # Only into room that is spare, since a later page could not be sure to have the same ones.
        used = sum(_line_bytes(entry, share) for entry in first_page) + len("# \n".join(notes).encode())
        yield from schemas([each for each in few if not _is_source(*each)], room - used)
    yield from (Part(None, note) for note in notes)


def _is_mostly_source(folder: Folder) -> bool:
    names = [name for _, name, _ in islice(Walk(folder, folders=False), _FILES_JUDGED)]
    return 4 * sum(language_of(name) is not None for name in names) >= len(names)


def _listed_files(walk: Walk, is_project: bool) -> Iterator[tuple[Folder, str]]:
    for parent, name, kind in walk:
        if kind == "file" and (not is_project or is_document(name) or _is_source(parent, name)):
            yield parent, name
        else:
            reason = "that are links" if kind == "link" else "that are not source code (find lists them)"
            walk.omissions.add("other", reason, parent.path_of(name))


def _is_source(parent: Folder, name: str) -> bool:
    head = b"" if suffix_of(name) else parent.peek(name, 200) or b""
    return language_of(name, head) is not None


def _entries(files: Iterator[tuple[Folder, str]]) -> Iterator[_Entry]:
    batch: list[_Entry | _Unparsed] = []
    characters, seconds = 0, seconds_left()
    for parent, name in files:
        if not _is_source(parent, name):
            # A document is costly to open, so it is not held for a batch that the page may never reach.
            yield from _parse(batch)
            batch, characters = [], 0
            yield _Entry(parent.path_of(name), [synopsis_of(parent, name, seconds)])
            continue
        batch.append(loaded := _load(parent, name))
        characters += len(loaded.text) if isinstance(loaded, _Unparsed) else 0
        if len(batch) == _BATCH_FILES or characters > _BATCH_CHARACTERS:
            yield from _parse(batch)
            batch, characters = [], 0
    yield from _parse(batch)


def _load(parent: Folder, name: str) -> _Entry | _Unparsed:
    path = parent.path_of(name)
    with suppress(LookError):
        if (file := parent.file_or_none(name)) is not None:
            with file:
                return _read(file, path)
    return _Entry(path, ["(could not be read; read says why)"])


def _read(file: File, path: str) -> _Entry | _Unparsed:
    key = (file.key, "top-level names", file.suffix)
    if (names := CACHE.take(key)) is not None:
        return _remember(path, key, names)
    if file.size > _LARGEST_PARSED:
        return _Entry(path, [f"({size_text(file.size)}: outline it by itself)"])
    text, language = open_text(file), language_of(file.name, file.head)
    if text is None or language is None:
        return _Entry(path, ["(binary)"])
    source = with_lf(text)
    if is_minified(len(source), source.count("\n")):
        return _Entry(path, ["(minified or generated: outline it by itself)"])
    return _Unparsed(path, key, language, source) if source.strip() else _Entry(path, ["(empty)"])


def _parse(batch: list[_Entry | _Unparsed]) -> list[_Entry]:
    sources = [(each.language, each.text) for each in batch if isinstance(each, _Unparsed)]
    try:
        found = iter(in_worker(top_level_names, sources) if sources else ())
    except LookError:
        if len(batch) == 1:
            return [_Entry(batch[0].path, ["(could not be parsed; outline it by itself to see why)"])]
        half = len(batch) // 2
        return _parse(batch[:half]) + _parse(batch[half:])
    return [
        each if isinstance(each, _Entry) else _remember(each.path, each.key, next(found)) for each in batch
    ]


def _remember(path: str, key: object, names: list[str]) -> _Entry:
    CACHE.put(key, names, 80 * len(names))
    return _Entry(path, [escape_name(shortened(" ".join(name.split()), 60)) for name in names])


def _plan(entries: Iterator[_Entry], room: int) -> tuple[list[_Entry], int]:
    """Draw entries while they could fit one reply. Return them, and the characters that each may take."""
    drawn = []
    used = 0
    for entry in entries:
        drawn.append(entry)
        used += _line_bytes(entry, _LEAST_SHARE)
        if used > room:
            return drawn, _SHARE_OVER_PAGES
    share = max(room // _FEWEST_SHARES, _SHARE_OVER_PAGES)
    while share > _LEAST_SHARE and sum(_line_bytes(entry, share) for entry in drawn) > room:
        share = max(share * 9 // 10, _LEAST_SHARE)
    return drawn, share


def _line_bytes(entry: _Entry, share: int) -> int:
    return len(f"{entry.path}\t{_description(entry.names, share)}\n".encode())


def _description(names: list[str], share: int) -> str:
    shown = used = 0
    while shown < len(names) and (not shown or used + len(names[shown]) <= share):
        used += len(names[shown]) + 2
        shown += 1
    rest = f" +{len(names) - shown} more" if shown < len(names) else ""
    return ", ".join(names[:shown]) + rest or "(no definitions)"
