"""Member names that do not say which code page they are in."""

import math
from collections.abc import Sequence

from lookonly._core.oddness import oddness

# Costs, in points of oddness, for being uncommon. ZIP has the code pages of DOS, and TAR those of Unix.
_EITHER = {"gb18030": 0.25, "cp932": 0.25, "cp949": 0.3, "cp950": 0.35, "cp874": 0.6}
_EITHER |= {"cp1252": 0.3, "cp1251": 0.4} | dict.fromkeys(("cp1250", "cp1253", "cp1255", "cp1256"), 0.6)
ZIP_CODE_PAGES = _EITHER | {"cp437": 0.0, "cp850": 0.1, "cp866": 0.25, "cp852": 0.3, "cp857": 0.4}
ZIP_CODE_PAGES |= dict.fromkeys(("cp720", "cp737", "cp775", "cp862"), 0.6)
TAR_CODE_PAGES = ZIP_CODE_PAGES | {"cp1252": 0.0, "cp437": 0.3, "cp850": 0.4, "cp852": 0.6, "euc_jp": 0.3}
TAR_CODE_PAGES |= {"koi8-r": 0.35, "iso8859-2": 0.35, "cp1254": 0.5, "cp1257": 0.6, "iso8859-7": 0.6}
_SAMPLE_BYTES = 2048


def decoded(names: Sequence[str | bytes], code_pages: dict[str, float]) -> tuple[list[str], str | None]:
    """Decode the names that are bytes. Also returns the code page, if one had to be guessed."""
    legacy = [name for name in names if isinstance(name, bytes) and not _fits(name, "utf-8")]
    codec = _likeliest(legacy, code_pages) if legacy else None
    return [name if isinstance(name, str) else _decoded(name, codec) for name in names], codec


def _decoded(name: bytes, codec: str | None) -> str:
    if codec is None or name.isascii():
        return name.decode()
    # One archive can hold both, and a short legacy name can be valid UTF-8 by chance.
    readings = [name.decode(each) for each in ("utf-8", codec) if _fits(name, each)]
    return min(readings, key=oddness) if len(readings) > 1 else readings[0]


def _likeliest(names: list[bytes], code_pages: dict[str, float]) -> str:
    import chardet

    words = dict.fromkeys(word for name in names for word in name.split(b"/") if not word.isascii())
    whole = b" ".join(words)
    sample = whole[:_SAMPLE_BYTES]
    confidences: dict[str, float] = {}
    for guess in chardet.detect_all(sample, ignore_threshold=True, compat_names=False):
        # By the text that a codec gives, since chardet may name another that gives the same.
        confidences.setdefault(sample.decode(guess["encoding"] or "ascii", "ignore"), guess["confidence"])
    weight = 0.27 * math.sqrt(min(sum(byte > 127 for byte in sample), 300))

    def cost(codec: str) -> float:
        text = sample.decode(codec, "ignore")
        return code_pages[codec] + oddness(text) - weight * math.log(confidences.get(text, 0) + 0.03)

    return min((codec for codec in code_pages if _fits(whole, codec)), key=cost)


def _fits(data: bytes, codec: str) -> bool:
    try:
        data.decode(codec)
    except UnicodeDecodeError:
        return False
    return True
