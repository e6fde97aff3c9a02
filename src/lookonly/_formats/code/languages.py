"""Which language a file is in, by its extension or its `#!` line."""

from lookonly._formats.registry import by_suffix

_INTERPRETERS = {
    "Python": "python pypy uv",
    "JavaScript": "node nodejs",
    "TypeScript": "bun deno ts-node tsx",
    "Ruby": "ruby",
    "PHP": "php",
    "Swift": "swift",
    "shell": "ash bash dash ksh sh zsh",
}
_BY_INTERPRETER = {name: language for language, names in _INTERPRETERS.items() for name in names.split()}


def language_of(name: str, head: bytes = b"") -> str | None:
    """Return the language of a file with this name and these first bytes, if it is one with an outline."""
    if (spec := by_suffix(name)).module == "code":
        return spec.name
    if not head.startswith(b"#!"):
        return None
    for word in head[2:200].partition(b"\n")[0].decode("latin-1").split():
        program = word.rpartition("/")[2]
        if program != "env" and not word.startswith("-") and "=" not in word:
            return _BY_INTERPRETER.get(program.rstrip("0123456789."))
    return None
