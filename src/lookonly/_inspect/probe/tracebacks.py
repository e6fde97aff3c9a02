"""An exception's chain, its frames and their locals."""

from __future__ import annotations

import os
import types
from collections.abc import Iterator

from .blocks import script_of
from .containers import exception_field, frames_of
from .masking import is_secret_name
from .passive import by_name, is_a, loaded, text_of
from .reaching import Place
from .records import Entry, Look, Section, remark, section_of
from .summary import summary, value_text

MESSAGE = 800

_MOST_LINKS = 20
_FRAMES_WITH_LOCALS = 10
_FUNCTION_FRAME = 0x1
_STANDARD_LIBRARY = os.path.dirname(os.__file__)


def chain_of(place: Place) -> list[tuple[str, Place]]:
    """Return an exception and those behind it, each with how it relates to the one before."""
    chain = [("", place)]
    for _, (error, path, _) in chain:
        for relation, step, behind in _behind(error):
            if len(chain) < _MOST_LINKS and not any(behind is link.obj for _, link in chain):
                chain.append((relation, Place(behind, path + step)))
    return chain


def _behind(error: object) -> Iterator[tuple[str, str, object]]:
    cause, context = exception_field(error, "__cause__"), exception_field(error, "__context__")
    if cause is not None:
        yield "cause", ".__cause__", cause
    elif context is not None:
        suppressed = exception_field(error, "__suppress_context__")
        yield "suppressed context" if suppressed else "while handling", ".__context__", context
    if is_a(error, group := loaded("builtins", "BaseExceptionGroup")):
        for index, member in enumerate(vars(group)["exceptions"].__get__(error)):
            yield "in the group", f".exceptions[{index}]", member


def chain_sections(chain: list[tuple[str, Place]], look: Look) -> Iterator[Section]:
    links = (Entry(link.path, f"{how} · {value_text(link.obj, look, MESSAGE)}") for how, link in chain[1:])
    yield section_of("chain", links)
    if len(chain) == _MOST_LINKS:
        yield remark("The chain may go on: inspect one of its exceptions for those behind that.")


def traceback_sections(traceback: object, path: str, look: Look) -> Iterator[Section]:
    """List frames, innermost first. Locals come with that one, and with the nearest outside any library."""
    links = frames_of(traceback)
    detailed = [index for index, link in enumerate(links) if not _in_library(link.tb_frame)]
    detailed = [*detailed[-_FRAMES_WITH_LOCALS:], len(links) - 1]
    heading = f"frames of {path}, innermost first"
    for index in reversed(range(len(links))):
        link = links[index]
        entries = list(_frame_entries(link, f"{path}[{index}]", look))
        names = _local_names(link.tb_frame, look) if index in detailed else []
        yield _with_locals(heading, entries, link.tb_frame, names, f"{path}[{index}]", look)
        heading = ""


def frame_section(place: Place, look: Look) -> Section:
    return _with_locals("locals", [], place.obj, _local_names(place.obj, look), place.path, look)


def _frame_entries(link: types.TracebackType, path: str, look: Look) -> Iterator[Entry]:
    code = link.tb_frame.f_code
    file, line = text_of(code.co_filename), link.tb_lineno or 0
    yield Entry(path, f"{text_of(code.co_name)} · {file}:{line}")
    script = script_of(file) if look.source else None
    if script and 0 < line <= len(script.lines):
        yield Entry(line, script.lines[line - 1].rstrip("\r\n")[:MESSAGE], file)


def _local_names(frame: types.FrameType, look: Look) -> list[str]:
    """A module's or cell's locals are its globals, which would swamp the rest."""
    if not frame.f_code.co_flags & _FUNCTION_FRAME:
        return []
    return [name for name in by_name(frame.f_locals) if look.private or not name.startswith("__")]


def _with_locals(
    heading: str, first: list[Entry], frame: types.FrameType, names: list[str], path: str, look: Look
) -> Section:
    def entries(skip: int) -> Iterator[Entry]:
        yield from first[skip:]
        values = by_name(frame.f_locals) if names else {}
        for name in names[max(skip - len(first), 0) :]:
            yield Entry(f"{path}.f_locals[{name!r}]", summary(values.get(name), look, is_secret_name(name)))

    return Section(heading, len(first) + len(names), entries)


def _in_library(frame: types.FrameType) -> bool:
    file = text_of(frame.f_code.co_filename)
    return (
        file.startswith((_STANDARD_LIBRARY, "<frozen ")) or "site-packages" in file or "dist-packages" in file
    )
