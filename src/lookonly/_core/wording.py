"""How sizes, counts and awkward names are written in replies."""

import re
from collections.abc import Iterable

_AWKWARD = "[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]"
# Every character at which `str.splitlines` splits.
_BREAKS = str.maketrans("\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029", "␊␍␋␌␜␝␞␤↵¶")
_RESERVED_STARTS = ("# ", "[next]", "[end]", "error: ")


def size_text(size: int) -> str:
    """Write a byte count as `ls -h` scales it: 812 B, 1.2 KB, 1.0 GB."""
    if size < 1024:
        return f"{size} B"
    scaled = float(size)
    for unit in ("KB", "MB", "GB"):
        scaled /= 1024
        if scaled < 1024:
            return f"{scaled:.1f} {unit}"
    return f"{scaled / 1024:.1f} TB"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write "1 row" or "1,200 rows"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 20) -> str:
    """Join names with commas, counting those past `most`."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def shortened(text: str, most: int) -> str:
    """Cut to `most` characters, the last of them an ellipsis."""
    return text if len(text) <= most else text[: most - 1] + "…"


def install_command(extra: str) -> str:
    """By path, since in an index the project's name could be a stranger's package."""
    return f"pip install '.[{extra}]' in lookonly's clone"


def escape_name(name: str) -> str:
    r"""Write control characters and undecodable bytes as `\xNN`, one escape a byte.

    The result is safe at the start of a reply line, and `unescape_name` reverses it.
    """
    if not name.isprintable():
        name = re.sub(_AWKWARD, _escape_bytes, name.replace("\\", "\\x5c"))
    elif "\\x" in name:
        name = name.replace("\\", "\\x5c")
    return escape_start(name)


def escape_start(text: str) -> str:
    """Escape the first character of a text that begins as a note, a footer or an error does."""
    return f"\\x{ord(text[0]):02x}{text[1:]}" if text.startswith(_RESERVED_STARTS) else text


def show_breaks(text: str) -> str:
    """Put one visible character in place of each that a client might take for the end of a line."""
    return text if text.splitlines() == [text] else text.translate(_BREAKS)


def unescape_name(name: str) -> str:
    """Reverse `escape_name`."""
    if "\\x" not in name:
        return name
    raw = re.sub(rb"\\x([0-9a-f]{2})", lambda match: bytes([int(match[1], 16)]), _bytes_of(name))
    return raw.decode("utf-8", "surrogateescape")


def _escape_bytes(match: re.Match[str]) -> str:
    return "".join(f"\\x{byte:02x}" for byte in _bytes_of(match[0]))


def _bytes_of(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass")
