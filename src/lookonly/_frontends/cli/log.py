"""`--log`: the `lookonly` logger's records as JSON lines on stderr."""

import json
import logging
from datetime import UTC, datetime

_CALL_FIELDS = ("tool", "arguments", "outcome", "bytes", "seconds")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        facts = {name: getattr(record, name) for name in _CALL_FIELDS if hasattr(record, name)}
        facts = facts or {"level": record.levelname.lower(), "message": record.getMessage()}
        return json.dumps({"time": time, **facts}, default=str)


def log_to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logger = logging.getLogger("lookonly")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
