"""What a file's path and look say of its place in a project."""

import re

DEPENDENCY_FOLDERS = frozenset(("node_modules", "vendor", "site-packages", ".venv", "venv"))

_ROLES = {
    "tests": r"(?:^|/)(?:_*(?:tests?|specs?|mocks?|fixtures|snapshots)_*"
    r"|testdata|testsuite|e2e|[^/]*[._-]tests)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|tests?\.\w+)$|(?:[._](?:test|spec)|(?-i:[a-z]Tests?))\.\w+$",
    "generated": r"(?:^|/)(?:_*generated_*|gen|dist|^build|^out|^target|__pycache__)/"
    r"|(?:[._](?:min|pb|pb2|gen|generated))\.\w+$",
    "third-party": rf"(?:^|/)(?:{'|'.join(map(re.escape, DEPENDENCY_FOLDERS))}|_vendor|third[_-]?party)/",
    "hidden": r"(?:^|/)\.[^/.]",
}
_ROLE = [(role, re.compile(pattern, re.IGNORECASE)) for role, pattern in _ROLES.items()]


def side_role(path: str) -> str | None:
    """Say why a file, or a folder with its slash, is not a project's main code; None if it is."""
    return next((role for role, pattern in _ROLE if pattern.search(path)), None)


def is_minified(size: int, lines: int) -> bool:
    return size > 5000 + 500 * lines
