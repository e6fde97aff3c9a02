"""JSON Lines whose records are the entries of a log."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lookonly._core.cache import CACHE
from lookonly._core.errors import LookError
from lookonly._formats import log
from lookonly._formats.json.records import record_lines
from lookonly._formats.json.values import parse_json
from lookonly._text import Text

_SAMPLED_RECORDS = 100


def log_of(text: Text) -> log.RecordLog | None:
    def judge() -> log.RecordLog | None:
        lines = islice(record_lines(text), _SAMPLED_RECORDS)
        return log.record_log([value for _, value in _objects(lines)], text.file)

    return CACHE.get((text.file.key, "JSON log", text.encoding), judge)


def log_summary(text: Text) -> list[str]:
    if (found := log_of(text)) is None:
        return []
    lines = log.summary(text, lambda each: (found.entry(*record) for record in _objects(record_lines(each))))
    columns = "Beside its keys, a query may name line, time, level, message and pattern."
    return [*lines, columns, *found.assumptions]


def _objects(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in lines:
        try:
            if line.lstrip().startswith("{"):
                yield number, parse_json(line, "", [], number)
        except LookError as error:
            if error.kind not in ("bad_format", "too_large"):
                raise
