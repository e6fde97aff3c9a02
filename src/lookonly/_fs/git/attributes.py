"""`.gitattributes`, as far as it says how a working file differs from what git stores."""

from lookonly._fs.folders import Parts
from lookonly._fs.git.layout import Layout, decoded, small_file
from lookonly._fs.globs import GlobSet

_Rules = list[tuple[GlobSet, dict[str, str]]]


class Attributes:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._by_folder: dict[Parts | None, _Rules] = {}

    def of(self, path: Parts) -> dict[str, str]:
        """Return a working file's attributes. One that is only set has "set", and `-name` has "unset"."""
        found: dict[str, str] = {}
        for folder in (*(path[:depth] for depth in range(len(path))), None):
            way = "".join(name + "/" for name in path[len(folder or ()) : -1])
            for glob, attributes in self._rules(folder):
                if glob.matches(way, path[-1]):
                    found |= attributes
        return found

    def converts_line_ends(self, path: Parts) -> bool:
        attributes = self.of(path)
        if "text" in attributes or "eol" in attributes:
            return attributes.get("text") != "unset"
        return self._layout.is_on("core", "autocrlf")

    def _rules(self, folder: Parts | None) -> _Rules:
        """Return a folder's rules, or for None the repository's own, which outrank them all."""
        if folder not in self._by_folder:
            if folder is None:
                text = small_file(self._layout.common, "info/attributes")
            else:
                text = small_file(self._layout.top, "/".join((*folder, ".gitattributes")))
            lines = (line.split() for line in decoded(text).splitlines() if not line.startswith("#"))
            self._by_folder[folder] = [
                (GlobSet(words[:1]), dict(map(_attribute, words[1:]))) for words in lines if words
            ]
        return self._by_folder[folder]


def _attribute(word: str) -> tuple[str, str]:
    name, _, value = ("-text" if word == "binary" else word).partition("=")
    return (name[1:], "unset") if name.startswith("-") else (name, value or "set")
