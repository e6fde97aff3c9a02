"""The one exception that a tool raises."""

from collections.abc import Iterable
from typing import Any, Literal

from lookonly._core.limits import MB, OUTLINED_BYTES

Kind = Literal[
    "not_found",
    "denied",
    "bad_argument",
    "bad_encoding",
    "bad_format",
    "too_large",
    "timeout",
    "unavailable",
    "internal",
]


class LookError(Exception):
    """A failure that its reader can act on: `message` names the cause and the way forward."""

    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(f"{kind}: {message}")
        self.kind: Kind = kind
        self.message = message

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.kind, self.message)


def did_you_mean(name: str, candidates: Iterable[str], prefix: str = "") -> str:
    """Return " Did you mean X?" for the nearest candidates, or nothing when none is near."""
    import difflib

    spellings: dict[str, str] = {}
    for candidate in candidates:
        spellings.setdefault(candidate.casefold(), candidate)
    near = difflib.get_close_matches(name.casefold()[:200], spellings, n=3, cutoff=0.7)
    return f" Did you mean {' or '.join(prefix + spellings[key] for key in near)}?" if near else ""


def too_large_to_outline(path: str) -> LookError:
    return LookError(
        "too_large",
        f"{path} is over the limit of {OUTLINED_BYTES // MB} MB for an outline or a part. "
        "search and read with start take any size.",
    )


def encrypted(path: str) -> LookError:
    return LookError("bad_format", f"{path} is encrypted. Ask for a copy without a password.")
