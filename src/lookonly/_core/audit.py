"""One record on the `lookonly` logger for each call: what was asked and how it went, never content."""

import logging

from lookonly._core.reply import Reply

logger = logging.getLogger("lookonly")


def record(tool: str, arguments: object, reply: Reply, seconds: float) -> None:
    if not logger.isEnabledFor(logging.INFO):
        return
    outcome = reply.error.kind if reply.error else "ok"
    size = len(reply.encode("utf-8", "replace")) + (len(reply.image.data) if reply.image else 0)
    facts = {
        "tool": tool,
        "arguments": arguments,
        "outcome": outcome,
        "bytes": size,
        "seconds": round(seconds, 6),
    }
    logger.info("%s %r: %s, %d bytes, %.3f s", tool, arguments, outcome, size, seconds, extra=facts)
