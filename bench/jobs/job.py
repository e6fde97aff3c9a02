"""What a job is, and how an answer to it is checked."""

import inspect
import re
from collections.abc import Callable
from typing import NamedTuple

_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_LEADING_WORD = r"^(?:(?:the|section|clause|version|release|commit|host|node|column) )+"


class Job(NamedTuple):
    """`build` fills the job's folder and returns a fact for each part of the answer.

    A job with `cells` has a kernel. Its first cell makes the data, and is kept out of the kernel's history.
    """

    name: str
    kind: str
    origin: str
    question: str
    form: list[str]
    build: Callable
    cells: tuple[str, ...]


JOBS: dict[str, Job] = {}


def job(name, kind, origin, cells=()):
    """Register a builder, whose docstring is the question and then `Answer: one part; another`."""

    def register(build):
        question, form = " ".join(inspect.getdoc(build).split()).split(" Answer: ")
        JOBS[name] = Job(name, kind, origin, question, form.split("; "), build, cells)
        return build

    return register


class Fact(NamedTuple):
    """One part of a right answer. `values` are the accepted spellings, or for "names" the whole list."""

    kind: str
    values: list[str]
    tolerance: float = 0

    def __str__(self):
        return ", ".join(self.values) if self.kind == "names" else self.values[0]

    def accepts(self, text):
        """A part holds one value, so one that lists several candidates is wrong."""
        text = re.sub(r"\s+\(.*?\)|\(\)", "", text).strip()
        if self.kind == "number":
            found = re.findall(_NUMBER, re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()))
            return len(found) == 1 and abs(float(found[0]) - float(self.values[0])) <= self.tolerance
        if self.kind == "time":
            return re.findall(r"\d\d:\d\d:\d\d", text) == self.values
        if self.kind == "commit":
            return len(_plain(text)) >= 7 and self.values[0].startswith(_plain(text))
        if self.kind == "names":
            given = re.split(r",\s*(?:and )?| and ", text)
            found = all(any(_same(each, value) for each in given) for value in self.values)
            return found and len(given) == len(self.values)
        return any(_same(text, value) for value in self.values)


def number(value, tolerance=0):
    return Fact("number", [f"{float(value):.12g}"], tolerance)


def name(*spellings):
    return Fact("name", list(map(str, spellings)))


def names(values):
    return Fact("names", sorted(map(str, values)))


def commit(full_id):
    return Fact("commit", [full_id])


def time_of_day(text):
    return Fact("time", re.findall(r"\d\d:\d\d:\d\d", str(text)))


def is_right(facts, answer):
    parts = answer.split(";")
    return len(parts) == len(facts) and all(map(Fact.accepts, facts, parts))


def _plain(text):
    return re.sub(_LEADING_WORD, "", " ".join(text.lower().split()).strip("`'\". "))


def _same(given, value):
    """A bare name may come with its class, module or folder before it, and a version with a v."""
    prefix = "v?" if value[0].isdigit() else r"(?:\./)?" if "/" in value else r"(?:[\w./-]*[./])?"
    return bool(re.fullmatch(prefix + re.escape(_plain(value)), _plain(given)))
