"""Replies as a person sees them: in colour, and unable to control the terminal."""

import os
import re
import sys

from lookonly._core.reply import END, Reply

# C0 and C1 controls but tab, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BOLD, _DIM, _REVERSE, _RED, _GREEN, _CYAN = "1", "2", "7", "31", "32", "36"


def for_terminal(reply: Reply, next_command: str | None) -> str:
    """Colour a reply. `next_command` replaces its footer; with None a `[next]` footer is dropped."""
    if reply.error:
        return _paint(_safe(reply), _RED)
    header, *lines = reply.split("\n")
    if not lines or not (reply.next or lines[-1] == END):
        return "\n".join(map(_safe, [header, *lines]))
    shown = [_paint(_safe(header), _BOLD), *map(_content, lines[:-1])]
    if reply.image:
        shown.append(
            _paint("# the picture itself goes to MCP hosts, and to the library as reply.image", _CYAN)
        )
    if next_command:
        shown.append(_paint("[next] ", _DIM) + _paint(_safe(next_command), _BOLD))
    elif not reply.next:
        shown.append(_paint(END, _DIM))
    return "\n".join(shown)


class ProgressLine:
    """One line on stderr, rewritten as a long call goes on."""

    def __init__(self) -> None:
        self._shown = False

    def __call__(self, done: float, total: float | None, doing: str) -> None:
        share = f" {done / total:.0%}" if total else ""
        self._write(f"{doing}…{share}")
        self._shown = True

    def clear(self) -> None:
        if self._shown:
            self._write("")
        self._shown = False

    def _write(self, text: str) -> None:
        sys.stderr.write(f"\r\x1b[K{_safe(text)}")
        sys.stderr.flush()


def _content(line: str) -> str:
    if line.startswith("# "):
        return _paint(_safe(line), _CYAN)
    label, tab, text = line.partition("\t")
    return _paint(_safe(label), _GREEN) + tab + _safe(text)


def _safe(text: str) -> str:
    return _UNSAFE.sub(lambda match: _paint(ascii(match[0])[1:-1], _REVERSE), text)


def _paint(text: str, code: str) -> str:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if plain else f"\x1b[{code}m{text}\x1b[0m"
