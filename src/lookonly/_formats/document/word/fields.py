"""Word's fields. Most store the text that they show; the rest is worked out here."""

import re
from itertools import pairwise
from xml.etree.ElementTree import Element

from lookonly._formats.document.word.styles import is_on, value
from lookonly._formats.office.package import attribute, integer
from lookonly._views import markup
from lookonly._views.numerals import numeral
from lookonly._views.symbol_fonts import as_drawn

_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_RUBY = re.compile(r"\\o(?:\\a\w)?\(\\s\\(?:up|do) ?\d+\((.*?)\)[,;](.*)\)")
_CASED_FORMATS = {"alphabetic": "lowerLetter", "ALPHABETIC": "upperLetter"}
_CASED_FORMATS |= {"roman": "lowerRoman", "ROMAN": "upperRoman"}


class Field:
    """A field that has begun.

    Attributes:
        settings: Those of a form field.
        code: Its instruction, as far as it has been read.
        in_code: Whether the instruction is still being read.
        has_result: Whether it has shown any text.
        address: Where it links to. Known once the instruction is whole.
    """

    def __init__(self, settings: Element | None = None, code: str = "") -> None:
        self.settings = settings
        self.code = code
        self.in_code = True
        self.has_result = False
        self.address = ""

    def end_code(self) -> None:
        name, *arguments = self._words()
        self.in_code = name.upper() == "EMBED"  # its result is only a picture of the object
        self.code += " "
        if name.upper() == "HYPERLINK":
            pairs = list(pairwise(["", *arguments]))
            targets = [
                each for before, each in pairs if before not in ("\\l", "\\o", "\\t") and each[:1] != "\\"
            ]
            anchors = [each for before, each in pairs if before == "\\l"]
            self.address = "#".join(targets[:1] + anchors[:1]) if targets else ""

    def drawn(self, counts: dict[str, int]) -> str:
        """Return what Word draws for a field that stores no result. `counts` are those of its sequences."""
        name, *arguments = self._words()
        switches = dict(pairwise(arguments))
        if self.settings is not None and (state := _form_state(self.settings)):
            return state
        match name.upper():
            case "SYMBOL" if arguments and re.fullmatch(r"\d{2,4}|0x[\dA-Fa-f]{2}", arguments[0]):
                code = int(arguments[0], 16 if "x" in arguments[0] else 10)
                return as_drawn(chr(code), switches.get("\\f", ""))
            case "MACROBUTTON" | "GOTOBUTTON":
                return " ".join(self.code.split()[2:])
            case "EQ":
                ruby = _RUBY.search(self.code)
                return f"{ruby[2]}({ruby[1]})" if ruby else f"[equation: {self.code.strip()[2:].strip()}]"
            case "AUTONUM" | "AUTONUMLGL" | "SEQ" if "\\h" not in arguments:
                key = " ".join(arguments[:1]) if name.upper() == "SEQ" else name
                counts[key] = integer(switches.get("\\r"), counts.get(key, 0) + ("\\c" not in arguments))
                text = numeral(counts[key], _CASED_FORMATS.get(switches.get("\\*", ""), "decimal"))
                return text if name.upper() == "SEQ" else text + "."
            case "EMBED":
                return markup.embedded("".join(arguments[:1]))
            case "LISTNUM" | "AUTONUMOUT":
                return "[number]"
            case "INCLUDETEXT" | "LINK" | "DISPLAYBARCODE":
                return f"[field: {self.code.strip()}]"
        return ""

    def _words(self) -> list[str]:
        return [quoted or bare for quoted, bare in _ARGUMENT.findall(self.code)] or [""]


def _form_state(settings: Element) -> str:
    """A tick box or drop-down list keeps its state in its settings."""
    if (box := settings.find("checkBox")) is not None:
        states = [*box.findall("checked"), *box.findall("default"), None]
        return "[x]" if is_on(states[0]) else "[ ]"
    choices = settings.find("ddList")
    entries = dict(enumerate(attribute(each, "val") for each in settings.iter("listEntry")))
    return entries.get(integer(value(choices, "result") or value(choices, "default")), "")
