"""What is wrong with a data file, said the same way for every format."""

import gc
import re

from lookonly._core.errors import LookError
from lookonly._core.limits import DATA_DEPTH

_BATCH = 256  # values whose children still fit the processor's cache
# What parsers report only as an unexpected character, and the formats in which it is a fault.
_MISTAKES = (
    (r"\s*```", "YAML TOML", "There is a Markdown code fence"),
    (r".*[:=,]\xa0| *\xa0", "JSON YAML TOML", "There is a no-break space where a space belongs"),
    (r" *\t", "YAML", "A line is indented with a tab"),
    (r".*\{[{%]", "YAML TOML", "The file looks like a template"),
    (r"(?:.*[\[{:=,])?\s*[“”]", "JSON TOML", "There are typographic quotes"),
    (r"<{7} |={7}$|>{7} ", "JSON YAML TOML", "There is a merge conflict marker"),
)


def malformed(path: str, kind: str, line: int, column: int, cause: str, written: str = "") -> LookError:
    """`written` is the text at that line, if it is at hand."""
    mistakes = (
        mistake
        for pattern, kinds, mistake in _MISTAKES
        if kind in kinds and re.search(f"(?m)^(?:{pattern})", written[:1000])
    )
    cause = ". ".join(filter(None, (cause.rstrip("."), next(mistakes, ""))))
    return LookError(
        "bad_format",
        f"{path} is not valid {kind} at line {line}, column {column}: {cause}. It can still be read as text.",
    )


def too_deep(path: str) -> LookError:
    return LookError(
        "too_large",
        f"{path} nests deeper than the limit of {DATA_DEPTH} levels. It can still be read as text.",
    )


def bomb(path: str, references: str) -> LookError:
    return LookError(
        "too_large",
        f"the {references} of {path} would expand it past the limit of 100 times its size. "
        "It can still be read as text.",
    )


def require_shallow(value: object, path: str, above: int = 0) -> None:
    """Refuse lists and dicts that, under `above` levels, nest past the limit."""
    pending = [([value], above)]
    while pending:
        level, depth = pending.pop()
        if depth >= DATA_DEPTH:
            if any(isinstance(each, list | dict) for each in level):
                raise too_deep(path)
        elif len(level) > 4 * _BATCH:
            pending.append((level, depth))
            pending.append((level[-_BATCH:], depth))
            del level[-_BATCH:]
        # The collector lists children in C, ten times quicker than a walk in Python.
        elif children := gc.get_referents(*level):
            pending.append((children, depth + 1))


def warn_once(warnings: list[str], sentence: str, detail: str = "") -> None:
    """Add a warning, unless one that opens with the same `sentence` is there."""
    if not any(warning.startswith(sentence) for warning in warnings):
        warnings.append(f"{sentence}{detail}.")
