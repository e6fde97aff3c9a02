"""The outline of XML: each path of names once, with its count, attributes and a sample of its text."""

from collections.abc import Iterator

from lookonly._core.cache import CACHE
from lookonly._core.limits import MB
from lookonly._core.wording import counted, shortened, size_text
from lookonly._formats.xml.parts import Finder, Step, steps_of
from lookonly._text import Text
from lookonly._views.trees.rendering import json_text
from lookonly._views.view import Part

_SURVEYED_BYTES = 16 * MB
_MOST_NAMES = 5000
_MOST_ATTRIBUTES = 40


class _Role:
    """The elements that share a path of names."""

    def __init__(self, route: tuple[tuple["_Role", int], ...], name: str, position: int) -> None:
        self.name = name
        self.route = (*route, (self, position))
        """The path to the first of them."""
        self.count = 0
        self.repeats = False
        self.attributes: dict[str, str] = {}
        self.sample = ""
        self.inner: dict[str, _Role] = {}


class _Survey(Finder):
    """Gathers the roles inside the element that it finds."""

    def __init__(self, text: Text, steps: list[Step]) -> None:
        super().__init__(text, steps)
        self.top = _Role((), "", 1)
        self.roles = 0
        self._open: list[tuple[_Role, int, dict[str, int]]] = []

    def start(self, name: str, attributes: dict[str, str]) -> None:
        super().start(name, attributes)
        if len(self.tags) != 1:
            return
        if self._open:
            holder, _, names = self._open[-1]
            names[name] = position = names.get(name, 0) + 1
            role = holder.inner.get(name) or self._new_role(holder, name, position)
            role.repeats |= position > 1
        else:
            role, position, self.top.name = self.top, 1, name
        role.count += 1
        if attributes and len(role.attributes) <= _MOST_ATTRIBUTES:
            for key, value in attributes.items():
                role.attributes.setdefault(key, value)
        self._open.append((role, position, {}))

    def end(self, name: str) -> None:
        if self._open:
            self._open.pop()
        super().end(name)

    def text(self, text: str) -> None:
        if self._open and not self._open[-1][0].sample:
            self._open[-1][0].sample = text.strip()[:200]

    def _new_role(self, holder: _Role, name: str, position: int) -> _Role:
        self.roles += 1
        if self.roles > _MOST_NAMES:
            return _Role((), name, position)
        holder.inner[name] = _Role(tuple(each[:2] for each in self._open), name, position)
        return holder.inner[name]


def element_shape(text: Text, part: str | None) -> list[Part]:
    return CACHE.get(
        (text.file.key, "XML shape", text.encoding, part),
        lambda: list(_shape(text, part)),
        lambda parts: 500 * len(parts),
    )


def repeated_paths(text: Text) -> list[tuple[str, ...]]:
    """Return the paths at which elements repeat: records before lone values, outer and many first."""

    def find() -> list[tuple[str, ...]]:
        survey = _Survey(text, steps_of("*"))
        survey.run(_SURVEYED_BYTES)
        roles = [survey.top]
        for role in roles:
            roles += role.inner.values()
        repeated = sorted(
            (role for role in roles if role.repeats),
            key=lambda role: (
                not (role.inner or role.attributes),
                sum(each.repeats for each, _ in role.route),
                -role.count * (len(role.inner) + len(role.attributes)),
            ),
        )
        return [tuple(each.name for each, _ in role.route) for role in repeated]

    return CACHE.get((text.file.key, "XML repeats", text.encoding), find, lambda paths: 200 * len(paths))


def _shape(text: Text, part: str | None) -> Iterator[Part]:
    survey = _Survey(text, steps_of(part or "*"))
    is_whole = survey.run(_SURVEYED_BYTES)
    if not is_whole:
        size = size_text(_SURVEYED_BYTES)
        yield Part(None, f"a sample: names and counts are those of the first {size}; read takes any path")
    if survey.roles > _MOST_NAMES:
        yield Part(None, f"only the first {_MOST_NAMES:,} paths are listed; outline with a part lists others")
    yield from (Part(None, warning) for warning in survey.warnings)
    base = survey.path if part else f"/{survey.top.name}"
    pending = [survey.top]
    while pending:
        role = pending.pop()
        pending += reversed(role.inner.values())
        steps = (Step(each.name, position if each.repeats else None) for each, position in role.route[1:])
        yield Part(base + "".join(map(str, steps)), _describe(role, is_whole))


def _describe(role: _Role, is_whole: bool) -> str:
    facts = [counted(role.count, "element") + (" or more" if not is_whole and role.count > 1 else "")]
    if role.attributes:
        pairs = [f"@{name}={json_text(shortened(value, 40))}" for name, value in role.attributes.items()]
        facts.append(" ".join(pairs[:_MOST_ATTRIBUTES]) + (" …" if pairs[_MOST_ATTRIBUTES:] else ""))
    if role.sample:
        facts.append(f"text {json_text(shortened(' '.join(role.sample.split()), 60))}")
    return " · ".join(facts)
