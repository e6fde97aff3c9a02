"""Guesses among the encodings that came before UTF-8.

A charset that the file declares wins if it fits. Otherwise chardet's statistics are weighed with how
odd each reading looks and how common its codec is, which is what decides a file with few accents.
"""

import codecs
import math
import re
from itertools import islice

from lookonly._core.oddness import oddness
from lookonly._fs.files import BLOCK
from lookonly._text.codec import Encoding

_DECLARATION = re.compile(
    rb"""<\?xml[^>]+?encoding\s*=\s*["']([\w.:-]+)|<meta[^>]+?charset\s*=\s*["']?([\w.:-]+)"""
    rb"""|\A(?:#.*\n)?#.*?coding[:=][ \t]*([\w.-]+)|\A@charset "([\w-]+)"""
    rb"""|^"?Content-Type:.*?charset="?([\w-]+)""",
    re.IGNORECASE | re.MULTILINE,
)
_LONG_ASCII = re.compile(rb"(?:^|(?<=[\0-\x7f]{8}))[\0-\x7f]{16,}(?=[\0-\x7f]{8})")
# What programs write under the narrower name.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "iso8859-11": "cp874",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "cp950",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
_COMMON = "cp1251 cp1250 cp932 gb18030 cp949 big5 cp1254 cp1253 cp1255 cp1256 cp1257 cp874"
_FAIRLY_COMMON = "iso8859-1 iso8859-2 iso8859-15 iso8859-7 iso8859-9 koi8-r euc_jp euc_kr shift_jis cp950"

# Costs, in points of oddness. They were fitted on translations, tables of names and the public corpus.
_RARITY = {"cp1252": 0.0} | dict.fromkeys(_COMMON.split(), 0.25) | dict.fromkeys(_FAIRLY_COMMON.split(), 0.35)
_RARITY["mac-roman"] = 0.5
_RARITY_OF_OTHERS = 0.55
_FIRST_CHOICE = 0.25
_WEIGHT_OF_A_BYTE = 0.27
_NO_CONFIDENCE = 0.03
_CLOSE = 0.35


def legacy_encoding(sample: bytes, head: bytes, late: bool = False) -> Encoding:
    """Judge bytes that are not UTF-8. `late` says that the file is ASCII before them."""
    telling = _around_high_bytes(sample)
    declared = _declared(head, sample)
    if declared and oddness(telling.decode(declared, "ignore")) * 8 <= _high_bytes(telling) + 4:
        return Encoding(declared, "declared")
    (cost, codec), *others = _ranked(sample, telling, late)
    rival = others[0][1] if others and others[0][0] - cost < _CLOSE else None
    return Encoding(codec if len(sample) < BLOCK else _SUPERSETS.get(codec, codec), "guessed", rival=rival)


def seven_bit_encoding(head: bytes) -> Encoding | None:
    """Recognise ISO-2022 and HZ, which spell other scripts with ASCII bytes between escapes."""
    if b"\x1b$" in head:
        names = ["iso2022_kr"] if b"\x1b$)C" in head else ["iso2022_jp", "iso2022_jp_ext", "iso2022_jp_2004"]
    else:
        # `~{` also occurs in code, so HZ must prove itself with a run of Chinese.
        names = ["hz"] * bool(re.search(rb"~\{(?:[0-w][!-~]){4,}", head))
    for name in names:
        letters = re.sub(r"[\0-\x7f]", "", _decoded(head, name) or "")[:2000]
        if letters and (name != "hz" or oddness(letters) * 10 < len(letters)):
            return Encoding(name, "guessed")
    return None


def _declared(head: bytes, sample: bytes) -> str | None:
    match = _DECLARATION.search(head, 0, 4096)
    try:
        name = codecs.lookup(match[match.lastindex or 0].decode()).name if match else None
        if name is None or name.startswith(("utf", "iso2022", "hz")) or b"a\n".decode(name) != "a\n":
            return None
    except (LookupError, ValueError):
        return None
    wider = _SUPERSETS.get(name, name)
    for codec in (name, wider) if len(sample) < BLOCK else (wider, name):
        text = _decoded(sample, codec)
        if text is not None and not re.search("[\x80-\x9f]", text):
            return codec
    return None


def _ranked(sample: bytes, telling: bytes, late: bool) -> list[tuple[float, str]]:
    """Return the cost and codec of the readings worth a thought, the likeliest first."""
    ranked: list[tuple[float, str]] = []
    for cost, codec in sorted(_readings(sample, _high_bytes(telling), late)):
        if ranked and cost > min(ranked)[0] + _CLOSE:
            break
        ranked.append((cost + oddness(telling.decode(codec, "ignore")), codec))
    return sorted(ranked)


def _readings(sample: bytes, evidence: int, late: bool) -> list[tuple[float, str]]:
    """Return a cost by statistics, and the commonest codec, for each different text that the bytes give."""
    import chardet

    guesses = [
        g for g in chardet.detect_all(sample, ignore_threshold=True, compat_names=False) if g["encoding"]
    ]
    confidences = {codecs.lookup(guess["encoding"] or "").name: guess["confidence"] for guess in guesses}
    weight = _WEIGHT_OF_A_BYTE * math.sqrt(min(evidence, 300))
    first_choice = next(iter(confidences), None)
    may_be_ebcdic = not late and " ".encode("cp500") in sample
    alike: dict[int, list[str]] = {}
    for codec in sorted(_RARITY | confidences, key=_rarity):
        usable = not codec.startswith("utf") and (may_be_ebcdic or b"a\n".decode(codec) == "a\n")
        if usable and (text := _decoded(sample, codec)) is not None:
            alike.setdefault(hash(text), []).append(codec)
    return [
        (
            _rarity(same[0])
            - weight * math.log(max(confidences.get(codec, 0) for codec in same) + _NO_CONFIDENCE)
            - _FIRST_CHOICE * (first_choice in same) * min(evidence / 2, 1),
            same[0],
        )
        for same in alike.values()
    ]


def _rarity(codec: str) -> float:
    return _RARITY.get(codec, _RARITY_OF_OTHERS)


def _around_high_bytes(sample: bytes) -> bytes:
    """Return up to 2 KB of the words that are not ASCII: all that tells one codec from another."""
    words = dict.fromkeys(word for word in sample.split() if not word.isascii())
    return b" ".join(_LONG_ASCII.sub(b" ", word) for word in islice(words, 500))[:2048]


def _high_bytes(data: bytes) -> int:
    return len(data.translate(None, bytes(range(128))))


def _decoded(sample: bytes, codec: str) -> str | None:
    """Decode strictly, allowing for a character cut at the end of a long sample."""
    try:
        return codecs.getincrementaldecoder(codec)().decode(sample, len(sample) < BLOCK // 4)
    except UnicodeError:
        return None
