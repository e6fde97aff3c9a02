"""Tells from the lines that hold a word whether a file may define it, which spares parsing its users."""

import re
from functools import cache

from lookonly._core import simd

_AROUND = 200  # bytes of the line on either side of the word that are judged
_NOT_CODE = re.compile(rb"\s*(?:import |//|/?\*[\s*](?!.*\*/))")
_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")

# Each is matched against a line in which a NUL stands for the word.
_SIGNS = {
    "Go": rb"func\s*(?:\(.*\)\s*)?\0\s*[(\[]"
    rb"|(?:^|[{;]|\b(?:type|var|const)[\s(])\s*(?:\w+, *)*\0(?![.:]|\s*:=)",
    "Python": rb"\b(?:def|class|type)\s+\0|(?:^|[:;])\s*\0\s*[:=]",
    "Ruby": rb"\b(?:def|class|module)\s+[\w:.]*\0|(?:^|;)\s*\0\s*=",
    "Rust": rb"\b(?:fn|struct|enum|union|trait|mod|const|static|static mut|type|macro_rules!)\s*\0"
    rb"|(?:^|\]|\b(?:enum|struct|union) .*[{,]|\bpub(?:\(.*\))?)\s*\0\s*(?:[,({=}/]|:(?!:)|$)",
}
_ANY_LANGUAGE = (
    rb"\b(?:class|struct|enum|union|interface|record|trait|type|typealias|typedef|define|namespace|module"
    rb"|object|protocol|actor|concept|using|function|func|fun|const|let|var|val)\b[^=]*\0"
    rb"|\bfunction\W*\0|\0['\"]?\s*=(?!=)|\(\s*\w*\s*\*\s*\0"
    rb"|(?<![.(!])(?<!->)(?<![=|?+] )(?<!return )(?<!new )(?<!await )"
    rb"\0['\"]?\s*(?:[(<:;,\[{}?!/)]|__|[A-Z]{2}|$)"
)


def may_define(language: str, data: bytes, word: bytes) -> bool:
    at = simd.find(data, word)
    while at >= 0:
        end = at + len(word)
        if (not at or data[at - 1] not in _WORD_BYTES) and (end == len(data) or data[end] not in _WORD_BYTES):
            before = data[max(at - _AROUND, 0) : at].rpartition(b"\n")[2]
            after = data[end : end + _AROUND].partition(b"\n")[0].rstrip()
            if not _NOT_CODE.match(before) and _signs(language).search(before + b"\0" + after):
                return True
        at = data.find(word, end)
    return False


@cache
def _signs(language: str) -> re.Pattern[bytes]:
    return re.compile(_SIGNS.get(language, _ANY_LANGUAGE))
