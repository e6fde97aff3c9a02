"""Names the definition around a line from the lines that it is indented under, with no parser.

Parsing each file with a hit would make a search several times slower. This knows only the usual ways to begin
a definition, and at any other line leaves the question to the outline.
"""

import re
from functools import cache
from typing import NamedTuple

from lookonly._formats.code.grammar import without_arguments
from lookonly._views.view import unique_names

_STRING = r"\"(?:[^\"\\\n]++|\\.)*+\"|'(?:[^'\\\n]++|\\.)*+'"
_COMMENT = r"/\*[^*]*+\*++(?:[^/*][^*]*+\*++)*+/"
_CONTINUED = "\x01"  # stands for a line inside a string or comment
_EMPTY = {"", _CONTINUED}
# Blank lines, comments, decorators and labels. JavaScript's #name is none of them.
_ASIDE = re.compile(
    r"\s*(?:$|\x01|//|/\*|#(?![\w$]+ ?[(=;]|[\w$]+$)"
    r"|@(?!interface)[\w.]+(?:\(.*\))?$|\w+:$(?<!try:)(?<!else:))"
)
_NEVER_AROUND = re.compile(r"\s*(?:\}$|.*;$|#\[[^]]*$)")  # an end, or an attribute of several lines
_NEW_NAME = re.compile(r"(?<![.\w])(?=([#$]?[\w$]+)(?:[(<]| =))")
_GOES_ON = re.compile(r"[)\]}>{]|where\b")


class _Syntax(NamedTuple):
    """Patterns for a language. The last three are matched at a line's first word.

    Attributes:
        inline: A comment, or a string that stays on its line.
        multiline: One that need not.
        heads: What begins a definition. The name is in the group `scope` if an outline lists what it holds,
            in `leaf` if not, and in `value` if the definition itself is listed only outside all others.
        blocks: What defines nothing but may hold definitions.
        plain: What holds none.
    """

    inline: str
    multiline: str
    heads: tuple[str, ...]
    blocks: str
    plain: str


_SCRIPT = _Syntax(
    rf"//.*|{_STRING}",
    rf"{_COMMENT}|`(?:[^`\\]|\\(?s:.))*+`",
    (
        r"(?:(?:export|default|declare|abstract|async) )*(?:function\*?|class|interface) (?P<scope>[\w$]+)",
        r"(?:export )?const (?P<scope>[\w$]+) = (?:async )?(?:function\b|(?:\([^()]*\)(?:: [^=]+)?|\w+) =>)",
        r"(?:(?:public|private|protected|static|async|override|get|set) )*(?!(?:if|for|while|switch|catch)\b)"
        r"(?!function\b)(?P<member>[#\w$]+) ?\([^()]*\)(?:: [^=]+)? \{$",
    ),
    r"(?:if|else|for|while|switch|try|do|case|default)\b",
    r"import\b|['\"]use |(?:const|var) .* = (?:\w+\()?require\("
    r"|(?:(?!.*(?:=>|\bfunction\b|\bclass\b))|(?:return |await |\.)[^'\"`]*$)(?P<local>)",
)
_SYNTAXES = {
    "Python": _Syntax(
        rf"#.*|(?!\"{{3}}|'{{3}})(?:{_STRING})",
        r"(?P<quote>\"{3}|'{3})(?:[^\\\"']++|\\(?s:.)|(?!(?P=quote)).)*+(?P=quote)",
        (
            r"(?:async )?(?:def|class) (?P<scope>\w+)",
            r"(?!else|try|finally|except)(?P<value>\w+) *(?::|=(?!=))",
        ),
        r"(?:if|elif|else|try|except|finally|with|for|while|match|case|async)\b",
        r"(?!@|type )",
    ),
    "Go": _Syntax(
        rf"//.*|{_STRING}",
        rf"{_COMMENT}|`[^`]*+`",
        (
            r"func (?:\((?:\w+ )?\*?(?P<owner>\w+)(?:\[[^]]*\])?\) )?(?P<leaf>\w+)",
            r"(?:var|const|type(?! \S+ (?:= )?interface|.*\] interface)) (?!_\b)(?P<leaf>\w+)",
            r"(?!(?:func|type|var|const|import|package)\b)(?P<leaf>[A-Za-z]\w*)",
        ),
        r"(?:var|const) \($",
        r"import\b|package\b",
    ),
    "Rust": _Syntax(
        r"//.*|'(?:[^'\\]|\\.[^']*)'|'",
        rf"{_COMMENT}|(?:(?<=r#)\"(?s:.*?)\"#|(?<=r##)\"(?s:.*?)\"##|(?<=\br)\"[^\"]*\")|\"(?:[^\"\\]|\\(?s:.))*+\"",
        (
            r"(?:(?:pub(?:\([^)]*\))?|default|const|async|unsafe|extern \"\w+\") )*"
            r"(?:(?:trait|mod) (?P<scope>\w+)"
            r"|(?:fn|struct|enum|const|static(?: mut)?|type|macro_rules!) (?P<leaf>\w++)(?!#))",
            r"(?:unsafe )?impl (?:(?:\w+::)*(?P<trait>\w+) for )?(?:\w+::)*(?P<group>\w+)"
            r"(?: \{.*|\s+where\b.*)$",
        ),
        r"(?!)",
        r"(?:pub(?:\([^)]*\))? )?use\b",
    ),
    "Java": _Syntax(
        rf"//.*|(?!\"{{3}})(?:{_STRING})",
        rf"{_COMMENT}|\"{{3}}(?s:.*?)\"{{3}}",
        (
            r"(?:[a-z-]+ )*(?:class|interface|record) (?P<scope>\w+)",
            r"(?:(?!new )[\w.\[\]<>?,]+ )+(?P<leaf>\w+)\(",
        ),
        r"(?!)",
        r"import\b|package\b|(?!.*\bfinal\b)(?:private|protected) [^(){]*;$",
    ),
    **dict.fromkeys(("JavaScript", "TypeScript"), _SCRIPT),
}


class _Unsure(Exception):
    pass


class Indentation:
    """One file's lines, with what lies inside strings and comments taken out."""

    def __init__(self, language: str, text: str) -> None:
        self._syntax = _SYNTAXES[language]
        self._text = _masked(language, text)
        self._lines = self._text.split("\n")
        self._numbered: dict[int, str] = {}
        self._named: dict[int, str | None] = {}

    @staticmethod
    def knows(language: str) -> bool:
        return language in _SYNTAXES

    def name_at(self, line: int) -> str | None:
        """Return the part that an outline has around a line: "" if none, and None if it takes a parser."""
        if line not in self._named:
            self._named[line] = self._name_at(line)
        return self._named[line]

    def _name_at(self, line: int) -> str | None:
        if not self._text or line > len(self._lines):
            return None
        try:
            name, head = self._innermost(line - 1)
            if name and head not in self._numbered:
                self._numbered[head] = unique_names([name] * (1 + self._namesakes(name, head)))[-1]
            return self._numbered[head] if name else ""
        except _Unsure:
            return None

    def _namesakes(self, name: str, head: int) -> int:
        word = re.split(r"[. ]", name)[-1]
        count, margin = 0, _margin(self._lines[head])
        for index in [index for index, line in enumerate(self._lines[:head]) if word in line]:
            line = self._lines[index]
            if _ASIDE.match(line):
                continue
            if word in (self._head(index) or {}).values():
                count += self._innermost(index) == (name, index)
                continue
            follows_impl = " " in name and "impl" in self._lines[index - 1] and not self._head(index - 1)
            if follows_impl or (_margin(line) == margin and word in _maybe_defined(line)):
                raise _Unsure  # a namesake, perhaps, written in a way that is not known here
        # An outline lists a variable only once.
        if count and name.islower() and "value" in (self._head(head) or ()):
            raise _Unsure
        return count

    def _innermost(self, index: int) -> tuple[str, int]:
        """Return the name of the definition around a line, and the index of its first line."""
        name, head, prefix, is_in_function = "", -1, "", False
        for at in reversed(self._chain(index)):
            code, found = self._lines[at].strip(), self._head(at)
            if found is None or (name and "value" in found):
                if found is None and re.match(self._syntax.blocks, code):
                    continue
                plain = re.match(self._syntax.plain, code)
                if not plain or (plain.lastgroup == "local" and not is_in_function):
                    raise _Unsure
                if plain.lastgroup != "local":
                    break
            elif "member" in found and (is_in_function or not name):
                raise _Unsure
            elif group := found.get("group"):
                trait = f"{found['trait']} for " if "trait" in found else ""
                name, head, prefix = f"impl {trait}{group}", at, f"{prefix}{group}."
            else:
                name, head = prefix + ".".join(found.values()), at
                prefix, is_in_function = f"{name}.", not re.search(r"\b(?:class|interface) ", code)
                if "leaf" in found or "value" in found:
                    break
        return name, head

    def _head(self, index: int) -> dict[str, str] | None:
        code = self._lines[index].strip()
        if code.startswith(("impl", "unsafe impl")):
            code = without_arguments(" ".join([code, *self._lines[index + 1 : index + 2]]))
        for pattern in self._syntax.heads:
            if found := re.match(pattern, code):
                return {group: word for group, word in found.groupdict().items() if word}
        return None

    def _chain(self, index: int) -> list[int]:
        """Return the statement that a line belongs to, then each that it is indented under."""
        lines = self._lines
        while lines[index].startswith(_CONTINUED):
            index -= 1
        chain = []
        if _ASIDE.match(lines[index]):
            # Comments and decorators belong to a definition that follows at once.
            after = next((at for at in range(index, len(lines)) if not _ASIDE.match(lines[at])), index)
            is_apart = not all(line.strip() for line in lines[index:after])
            if _margin(lines[index]) != _margin(lines[after]) or (is_apart and "/**" in lines[index]):
                raise _Unsure
            if not is_apart and not lines[index].startswith(("//!", "#!")):
                index = after
        margin = _margin(lines[index])
        deeper = (f"{margin} ", f"{margin}\t")
        for at in range(index, -1, -1):
            line = lines[at]
            if (line in _EMPTY and at != index) or line.startswith(deeper):
                continue
            if at != index and _NEVER_AROUND.match(line):
                raise _Unsure
            if at == index or not _ASIDE.match(line):
                margin = _margin(line)
                if _GOES_ON.match(line, len(margin)):
                    deeper = (f"{margin} ", f"{margin}\t")
                    continue
                chain += [] if _ASIDE.match(line) else [at]
                if not margin:
                    break
                deeper = (margin, margin)
        return chain


def _maybe_defined(line: str) -> list[str]:
    """Return the words up to a line's first `=` or `(` that stand as a new name would."""
    return _NEW_NAME.findall("".join(re.split(r"([=(])", line, maxsplit=1)[:2]))


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _masked(language: str, text: str) -> str:
    """Blank and mark each line that begins in a string or comment. Return "" if one is left open."""
    pieces, done = [], 0
    while found := _up_to_multiline(language).match(text, done):
        first, *rest = (found["multiline"] or "").split("\n")
        pieces += [found["before"], first, f"\n{_CONTINUED}" * len(rest)]
        done = found.end()
        if done == len(text):
            return "".join(pieces)
    return ""


@cache
def _up_to_multiline(language: str) -> re.Pattern[str]:
    syntax = _SYNTAXES[language]
    before = rf"(?:[^\"'`/#]++|{syntax.inline}|#|/(?!\*))*+"
    return re.compile(rf"(?P<before>{before})(?:(?P<multiline>{syntax.multiline})|\Z)")
