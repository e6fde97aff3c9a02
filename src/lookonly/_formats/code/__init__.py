"""Source code: exact lines, whose parts are its definitions.

Every plain read of a source file passes through here, so all that an outline needs is imported late.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from lookonly._core.errors import LookError
from lookonly._core.limits import MB
from lookonly._core.properties import cached_property
from lookonly._formats.code.languages import language_of
from lookonly._text import Text
from lookonly._views.view import Part, Section, TextView, only_part

if TYPE_CHECKING:
    from lookonly._formats.code.indentation import Indentation
    from lookonly._formats.code.parts import Outline


class CodeView(TextView):
    def __init__(self, text: Text, language: str) -> None:
        super().__init__(text)
        self.kind = language

    def parts(self) -> Sequence[Part]:
        return self._outline.parts

    def enclosing(self, line: int) -> str | None:
        if self._indentation and (name := self._indentation.name_at(line)) is not None:
            return name or None
        inner = (part.name for part in reversed(self._named_in_search) if part.first <= line <= part.last)
        return next(inner, None)

    def needs_parser(self, line: int) -> bool:
        """Whether `enclosing` would wait for a worker."""
        from lookonly._formats.code.parts import is_outlined

        if self._indentation and self._indentation.name_at(line) is not None:
            return False
        return (self.file.known_size or MB) < MB and not is_outlined(self.text, self.kind)

    @cached_property
    def _indentation(self) -> "Indentation | None":
        from lookonly._formats.code.indentation import Indentation
        from lookonly._text.line_ends import with_lf

        is_known = Indentation.knows(self.kind) and (self.file.known_size or MB) < MB
        return Indentation(self.kind, with_lf(self.text)) if is_known else None

    @cached_property
    def _named_in_search(self) -> Sequence[Part]:
        """A hit is worth more than its symbol, so a large file or a failure to parse only costs the names."""
        try:
            return self.parts() if (self.file.known_size or MB) < MB else []
        except LookError:
            return []

    def find_part(self, part: str) -> Part:
        from lookonly._formats.code.parts import dotted, parts_named, unnumbered

        if any(each.name == part.removesuffix("..") for each in self.parts()):
            return super().find_part(part)
        part = dotted(part)
        named = parts_named(self.text, self.kind, unnumbered(part).rpartition(".")[2])
        # A short name means a field only where it can mean nothing else.
        fitting = [(each, is_field) for each, is_field in named if f".{each.name}".endswith(f".{part}")]
        for found in (
            [each for each, _ in fitting if each.name == part],
            [each for each, is_field in fitting if not is_field],
            [each for each, _ in fitting],
        ):
            if found:
                return only_part(part, found)
        return super().find_part(part)

    def sections(self, part: str | None) -> Iterable[Section]:
        if part is None:
            return super().sections(None)
        from lookonly._formats.code.parts import namesakes

        (section,) = super().sections(part)
        found = self.find_part(part)
        notes = namesakes(found, self.parts())
        if any(found.first <= line <= found.last for line in self._outline.unparsed_lines):
            notes.append("not all of this parses, so it may end on another line; start and limit show more")
        return [Section(None, lambda: section.load()._replace(notes=notes))]

    def outline(self, part: str | None) -> Iterable[Part]:
        from lookonly._formats.code.parts import members, unparsed_note

        parts, unparsed = self._outline
        shown = super().outline(None) if part is None else members(self.find_part(part), parts)
        return [*unparsed_note(unparsed), *shown]

    @cached_property
    def _outline(self) -> "Outline":
        from lookonly._formats.code.parts import outline_of

        return outline_of(self.text, self.kind)


def recognises(text: Text) -> bool:
    return language_of(text.file.name, text.file.head) is not None


def view(text: Text) -> CodeView | None:
    language = language_of(text.file.name, text.file.head)
    return CodeView(text, language) if language else None


def signatures_only(name: str, text: str) -> str | None:
    """Return a file's definitions with signatures and docstrings in place of bodies.

    None means that the language has no outline.
    """
    language = language_of(name, text[:200].encode("ascii", "replace"))
    if language is None:
        return None
    from lookonly._formats.code.skeleton import skeleton
    from lookonly._worker import in_worker

    return in_worker(skeleton, language, text.replace("\r\n", "\n"))
