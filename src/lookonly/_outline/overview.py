"""A first look at a large repository, in one short page: its folders, then its most used definitions."""

import json
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import accumulate

from lookonly._core.deadline import Timeout, at_most, seconds_left
from lookonly._core.wording import counted, escape_name, listed, shortened, size_text
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.layout import side_role
from lookonly._fs import Folder
from lookonly._fs.files import suffix_of
from lookonly._fs.walk import Walk
from lookonly._outline.usage import most_used
from lookonly._views.view import Part

_PAGE_BYTES = 5800
_LARGE = 100  # source files in subfolders
_FILES_JUDGED = 20_000
_OTHER_WEIGHT = 100
_MOST_WEIGHT = 100_000  # of one file, since larger ones are mostly generated


class _Tally:
    """What a folder holds, at any depth."""

    def __init__(self) -> None:
        self.files = 0
        self.size = 0
        self.weight = 0.0
        """How much it deserves a row: its main code, and a little for every other file."""
        self.languages: Counter[str] = Counter()
        """Bytes of source."""
        self.suffixes: Counter[str] = Counter()
        """How many other files."""

    def add(self, other: "_Tally") -> None:
        self.files += other.files
        self.size += other.size
        self.weight += other.weight
        self.languages.update(other.languages)
        self.suffixes.update(other.suffixes)

    def __str__(self) -> str:
        kinds = [name for name, size in self.languages.most_common(3) if 10 * size >= self.languages.total()]
        kinds += [name for name, count in self.suffixes.most_common(2) if name and 4 * count >= self.files]
        facts = (counted(self.files, "file"), size_text(self.size), shortened(", ".join(kinds), 40))
        return " · ".join(filter(None, facts))


def repository_overview(top: Folder, room: int) -> list[Part] | None:
    """Return None for a folder that is small or holds little code, whose files are better listed."""
    walk, skipped = Walk(top, folders=False), len(top.path_of(""))
    own: defaultdict[str, _Tally] = defaultdict(_Tally)
    main: dict[str, int] = {}
    top_files: list[str] = []
    count = sources = 0
    notes = ["there was not time to count every file, so folders may be missing or larger"]
    with suppress(Timeout), at_most(seconds_left() / 3):
        for count, (folder, name, kind) in enumerate(walk, 1):
            path = folder.path_of("")[skipped:]
            tally, size = own[path], (kind == "file" and folder.size_of(name)) or 0
            tally.files += 1
            tally.size += size
            tally.weight += _OTHER_WEIGHT
            if not path:
                top_files.append(name)
            if language := language_of(name):
                tally.languages[language.removesuffix(" header")] += size
                sources += bool(path)
                if kind == "file" and not side_role(path + name):
                    main[folder.path_of(name)] = size
                    tally.weight += min(size, _MOST_WEIGHT)
            else:
                tally.suffixes[escape_name(suffix_of(name))] += 1
            if count == _FILES_JUDGED and not sources:
                return None
        notes = []
    if sources <= _LARGE or 10 * sources < count:
        return None

    room = min(room, _PAGE_BYTES)
    tallies = _totals(own)
    paths = _chosen(tallies, max(room // 150, 3))
    parts = [Part(None, f"in all: {tallies['']}")]
    for path in paths:
        role = side_role(path)
        parts.append(Part(top.path_of("") + path, str(tallies[path]) + (f" · {role}" if role else "")))
    shown_tops = {path[: path.index("/") + 1] for path in paths}
    if others := [path for path in tallies if path.count("/") == 1 and path not in shown_tops]:
        others.sort(key=lambda path: side_role(path) is not None)
        notes.append(f"other folders: {_names(others, room // 8)}")
    if top_files:
        top_files.sort(key=lambda name: (name.startswith("."), not name.lower().startswith("readme")))
        notes.append(f"files here: {_names([*map(escape_name, top_files)], room // 14)}")
    if left_out := walk.omissions.summary():
        notes.append(left_out)
    parts += [Part(None, text) for text in notes]
    deeper = json.dumps(
        {"path": top.path_of("") + max(paths, key=lambda path: _weight(path, tallies))},
        ensure_ascii=False,
        separators=(",", ":"),
    )
    closing = Part(None, f"outline {deeper} goes deeper; find with depth=1 lists all that is here")
    room -= sum(map(_line_bytes, [*parts, closing]))
    used = most_used(top, main, room // 100)
    fitting = [
        part for part, total in zip(used, accumulate(map(_line_bytes, used)), strict=True) if total <= room
    ]
    return [*parts, *(fitting if len(fitting) > 1 else ()), closing]


def _totals(own: dict[str, _Tally]) -> dict[str, _Tally]:
    """Add each folder's own files to it and to every folder above it."""
    totals: defaultdict[str, _Tally] = defaultdict(_Tally)
    for path, tally in own.items():
        for above in accumulate((f"{name}/" for name in path.split("/")[:-1]), initial=""):
            totals[above].add(tally)
    return dict(totals)


def _weight(path: str, tallies: dict[str, _Tally]) -> float:
    return tallies[path].weight / path.count("/") ** 2


def _chosen(tallies: dict[str, _Tally], most: int) -> list[str]:
    """Choose the top folders, then with the rows left the largest inside them. Main code comes first."""
    wrappers = {
        above for path in tallies if (above := _parent(path)) and tallies[above].files == tallies[path].files
    }
    least = tallies[""].weight / 100
    tops, inner = [], []
    # A folder that holds just one other, as src/main/java does, is shown as that one.
    for path in sorted(tallies.keys() - wrappers - {""}, key=lambda path: (-_weight(path, tallies), path)):
        if tallies[path].files == tallies[path[: path.index("/") + 1]].files:
            tops.append(path)
        elif tallies[path].weight >= least and not _fills_parent(path, tallies, wrappers):
            inner.append(path)
    assured = most * 2 // 3
    rest = sorted(tops[assured:] + inner, key=lambda path: -_weight(path, tallies))
    chosen = [*tops[:assured], *rest][:most]
    return sorted(chosen, key=lambda path: (side_role(path) is not None, side_role(path) == "hidden", path))


def _fills_parent(path: str, tallies: dict[str, _Tally], wrappers: set[str]) -> bool:
    """Whether a folder is nearly all of the one above it, as a crate's src is."""
    return _parent(path) not in wrappers and tallies[path].weight > 0.9 * tallies[_parent(path)].weight


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _names(names: list[str], room: int) -> str:
    return listed(names, max(sum(total <= room for total in accumulate(len(name) + 2 for name in names)), 1))


def _line_bytes(part: Part) -> int:
    return len(f"{part.name or '#'}\t{part.description}\n".encode())
