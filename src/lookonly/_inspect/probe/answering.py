"""Answers a request about a namespace. Requests and answers hold only what JSON can carry.

A request has `verb` ("inspect", "define" or "export"), `expression`, `mask` and the fields of a `Look`; to
inspect, also `search`, `start` and `characters`, which is about how much to return. A kernel's has `is_busy`.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from itertools import chain
from typing import Any

from .attributes import is_routine
from .blocks import cell_names
from .definition import definition_of
from .details import is_masked, sections_of, title_of
from .exporting import export
from .expression import Step, parse
from .listings import variable_sections, visible_variables
from .lookup import Place, UnknownName, follow, start, variables_of
from .masking import masking
from .passive import is_a
from .records import Look, Refusal, Section, amount
from .searching import named_items, search_section
from .summary import failure_text
from .tracebacks import status_sections

Record = dict[str, Any]
Start = Callable[[str, list[Step]], tuple[Place, list[Step]]]
"""Finds the object that an expression starts at."""

MIME_TYPE = "text/x-lookonly"


def answer(request: Record, namespace: Mapping[str, Any], tick: Callable[[], None] = lambda: None) -> Record:
    variables = variables_of(namespace)
    look = look_of(request)._replace(tick=tick, variables=variables)
    if request["expression"]:
        return answer_from(request, look, lambda root, steps: start(variables, root, steps))
    shown = visible_variables(variables, look)
    sections: Iterable[Section] = chain(
        status_sections(request.get("is_busy", False), look), variable_sections(variables, look)
    )
    if request["search"]:
        sections = [search_section(None, "", request["search"], look, named_items(shown, str))]
    with masking(request["mask"]):
        return {"title": [amount(len(shown), "name")], **_page(sections, request)}


def look_of(request: Record) -> Look:
    return Look(request["evaluate"], request["source"], request["private"], request["seconds"])


def answer_from(request: Record, look: Look, begin: Start) -> Record:
    try:
        with masking(request["mask"]):
            place = follow(*begin(*parse(request["expression"])), look)
            return _about(place, request, look._replace(secret=place.secret))
    except Refusal as refusal:
        return {"error": refusal.as_record(), "unknown": isinstance(refusal, UnknownName)}


def _about(place: Place, request: Record, look: Look) -> Record:
    if request["verb"] == "define":
        return {"definition": _definition(place.obj)}
    if request["verb"] == "export":
        return export(place, request, look)
    sections: Iterable[Section]
    if request["search"] and not is_masked(place):
        sections = [search_section(place.obj, place.path, request["search"], look)]
    else:
        sections = sections_of(place, look)
    return {"title": title_of(place), **_page(sections, request)}


def _definition(obj: object) -> list[Any] | None:
    """Return the definition of an object, or of an instance's class, if a cell holds it."""
    is_code = is_a(obj, type) or is_a(obj, property) or is_routine(obj)
    definition = definition_of(obj if is_code else type(obj))
    return list(definition) if definition and definition.file in cell_names("") else None


def _page(sections: Iterable[Section], request: Record) -> Record:
    """Take entries from a position, as rows of position, label, text, file and whether it is a heading.

    `next` is the position after them, if there may be one; `sampled` counts the entries that a sample leaves.
    """
    first, room = request["start"], request["characters"]
    rows: list[list[Any]] = []
    passed = 0
    for heading, size, entries, sample in sections:
        skip = max(first - 1 - passed, 0)
        if size is None or skip < size:
            for index, (label, text, file) in enumerate(entries(skip), skip):
                position = passed + index + 1
                if size and sample and request["sample"] and index == sample:
                    return {"rows": rows, "next": position, "sampled": size - sample}
                if room <= 0:
                    return {"rows": rows, "next": position}
                if heading and index == skip:
                    rows.append([position, None, heading, "", True])
                rows.append([position, label, text, file, False])
                room -= len(str(label)) + len(text) + 2
        passed += size or 0
    return {"rows": rows, "next": None}


def answer_as_json(answering: Callable[[], Record]) -> str:
    """Answer in another process, where whatever goes wrong must come back as an answer too."""
    try:
        return json.dumps(answering())
    except BaseException as error:  # a Rust panic is not an Exception
        kind = "unavailable" if is_a(error, KeyboardInterrupt) else "internal"
        return json.dumps({"error": Refusal(kind, f"inspect stopped on {failure_text(error)}.").as_record()})


def _disown_output() -> None:
    """Keep what evaluated code prints out of the cell whose id this request carries.

    The setting is this thread's alone, and the kernel's next request replaces it.
    """
    shell = sys.modules["IPython"].get_ipython()
    for channel in (sys.stdout, sys.stderr, shell.display_pub):
        parent = getattr(channel, "_parent_header", None)
        if isinstance(parent, ContextVar):
            parent.set({})


class KernelAnswer:
    """An answer under a MIME type of its own, which no formatter that a notebook has set up will touch."""

    def __init__(self, request: str, namespace: Mapping[str, Any]) -> None:
        _disown_output()
        self._text = answer_as_json(lambda: answer(json.loads(request), namespace))

    def _repr_mimebundle_(self, **_options: object) -> dict[str, str]:
        return {MIME_TYPE: self._text}
