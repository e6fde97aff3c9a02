"""Estimates which of a repository's definitions are used most, from its words alone.

Parsing every file would take minutes. So a pattern finds the likely definitions, a use is their name in a
file that could have imported them, and only the files of the winners are parsed.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from lookonly._core.deadline import Timeout, at_most, checkpoint, seconds_left
from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.wording import counted, shortened
from lookonly._formats.code.languages import language_of
from lookonly._formats.code.parts import parts_named
from lookonly._fs import Folder
from lookonly._fs.walk import Walk
from lookonly._text import open_text
from lookonly._views.view import Part

_HEAD = 120 * 1024  # of each file
_BYTES_FOR_DEFINITIONS = 64 * MB
_BYTES_FOR_USES = 12 * MB
_MOST_NAMESAKES = 8
_MOST_OF_A_FILE = 2
_MOST_OF_A_FOLDER = 6
_DEFINITION = re.compile(
    rb"\n(?:(?:export|default|declare|public|pub(?:\(\w+\))?|abstract|final|sealed|open|data|static|partial|async"
    rb"|unsafe) )*(?:class|struct|interface|trait|enum|record|protocol|type|func|fun|fn|def|function|const) "
    rb"([A-Za-z]\w{2,})[^;\n]*(?:=.*)?(?=\n)"
)
_NESTED_TYPE = re.compile(rb"\n {2,4}(?:[a-z]+ ){0,3}(?:class|interface|struct) ([A-Z]\w{2,})")
_C_FUNCTION = re.compile(rb"\n(?!static)(?:\w[\w *]*[ *])?([A-Za-z]\w{2,})\([^;{}]{0,400}\{")
_ALSO = {"C": _C_FUNCTION, "C++": _C_FUNCTION, "C#": _NESTED_TYPE, "Ruby": _NESTED_TYPE}
_COMMENT = re.compile(rb"\n[ \t]*(?://|# |/?\*[ *]).*")
_CHAINS_ONLY = re.sub(rb"[^\w.]", b" ", bytes(range(256)))
_DECORATORS = re.compile(r"^@.*? (?=(?:async )?def |class |export |public )")


class _Origin(NamedTuple):
    """A file that defines something.

    Attributes:
        modules: The words by which another file would import from it.
    """

    path: str
    folder: str
    modules: tuple[bytes, ...]


def most_used(top: Folder, sizes: dict[str, int], most: int) -> list[Part]:
    """Return a note and up to `most` definitions among the files with these paths and sizes."""
    parts: list[Part] = []
    with suppress(Timeout), at_most(seconds_left() / 2):
        sample = _sample(sizes, _BYTES_FOR_USES)
        uses = _uses(top, sample, _origins(top, _sample(sizes, _BYTES_FOR_DEFINITIONS)))
        among = "" if len(sample) == len(sizes) else f" in a sample of {len(sample):,}"
        said = f"most used definitions, by how many files{among} seem to use them; read takes each as path"
        parts.append(Part(None, said))
        taken: Counter[str] = Counter()
        for origin, word in sorted(uses, key=lambda key: (-uses[key], key)):
            if len(parts) > most:
                break
            if taken[origin.path] < _MOST_OF_A_FILE and taken[origin.folder] < _MOST_OF_A_FOLDER:
                taken.update((origin.path, origin.folder))
                for part in _defined(top, origin.path, word.decode())[:1]:
                    signature = shortened(_DECORATORS.sub("", part.description.rpartition(" · ")[0]), 60)
                    users = counted(uses[origin, word], "file")
                    parts.append(Part(f"{origin.path}::{part.name}", f"{signature} · {users}"))
    return parts


def _sample(sizes: dict[str, int], most_bytes: int) -> set[str]:
    total = sum(min(size, _HEAD) for size in sizes.values())
    return set(list(sizes)[:: total // most_bytes + 1])


def _heads(top: Folder, paths: Container[str]) -> Iterator[tuple[Folder, str, bytes]]:
    for folder, name, _ in Walk(top, folders=False):
        if folder.path_of(name) in paths:
            checkpoint("reading source files")
            data = folder.peek(name, _HEAD)
            if data is None and (file := folder.file_or_none(name)):
                with suppress(LookError), file:
                    data = file.read_at(0, _HEAD)
            yield folder, name, b"\n" + (data or b"")


def _origins(top: Folder, paths: set[str]) -> dict[bytes, list[_Origin]]:
    origins = defaultdict(list)
    for folder, name, data in _heads(top, paths):
        modules = (name.partition(".")[0], folder.parts[-1] if folder.parts else "")
        words = tuple(re.split(r"\W", each)[-1].encode() for each in modules)
        origin, language = _Origin(folder.path_of(name), folder.path, words), language_of(name) or ""
        also = _ALSO[language].findall(data) if language in _ALSO else []
        for word in {*_DEFINITION.findall(data), *also}:
            origins[word].append(origin)
    # Where a package has the name too, most uses mean the package.
    packages = {word.encode() for path in paths for word in path.split("/")[:-1] if word.islower()}
    return {
        word: found
        for word, found in origins.items()
        if len(found) <= _MOST_NAMESAKES and word not in packages
    }


def _uses(
    top: Folder, paths: set[str], origins: dict[bytes, list[_Origin]]
) -> Counter[tuple[_Origin, bytes]]:
    uses: Counter[tuple[_Origin, bytes]] = Counter()
    for folder, name, data in _heads(top, paths):
        chains = [chain.split(b".") for chain in set(_COMMENT.sub(b"", data).translate(_CHAINS_ONLY).split())]
        bare = {chain[0] for chain in chains}
        words = bare.union(*chains)
        used = {
            (origin, word)
            for chain in chains
            for module, word in pairwise(chain)
            for origin in [each for each in origins.get(word, ()) if module in each.modules][:1]
        }
        for word in origins.keys() & bare:
            # A plain word such as `name` is mostly a variable. Go always writes the package of an import.
            if word.islower() and b"_" not in word:
                continue
            likely = [origin for origin in origins[word] if origin.folder == folder.path]
            if not likely and not name.endswith(".go"):
                is_distinct = len(origins[word]) == 1 and len(word) > 7 and not word.istitle()
                likely = [each for each in origins[word] if is_distinct or not words.isdisjoint(each.modules)]
            if all(origin.path != folder.path_of(name) for origin in origins[word]):
                used.update((origin, word) for origin in likely[:1])
        uses.update(used)
    return uses


def _defined(top: Folder, path: str, word: str) -> list[Part]:
    sandbox = top.sandbox()
    if sandbox is not None:
        with suppress(LookError), sandbox.open_file(path) as file:
            text, language = open_text(file), language_of(file.name)
            if text and language and file.size < MB:
                found = [part for part, is_field in parts_named(text, language, word) if not is_field]
                return sorted(found, key=lambda part: part.name != word)
    return []
