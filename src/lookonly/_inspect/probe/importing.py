"""The subprocess that imports what it is asked about: a frame of JSON in, a frame of JSON out."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import os
import pkgutil
import signal
import sys
import threading
import time
import types
from typing import Any

from .answering import Record, answer_as_json, answer_from, look_of
from .attributes import attribute, attributes_of
from .expression import Step
from .lookup import Place
from .passive import MISSING, by_name, is_a, module_file, stored, text_of
from .records import Refusal
from .summary import failure_text


def serve(projects: list[str], libraries: list[str], memory: int) -> None:
    """Answer until stdin closes. `projects` go between the standard library and installed packages."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    _limit_memory(memory)
    if os.name != "nt":  # there, the parent's job object ends us
        threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    installed = (at for at, path in enumerate(sys.path) if path.endswith(("site-packages", "dist-packages")))
    at = next(installed, len(sys.path))
    sys.path[at:at] = projects
    sys.path += [path for path in libraries if path not in sys.path]
    sys.argv = [""]
    importer, process = _Importer(), os.getpid()
    while prefix := requests.read(8):
        reply = importer.reply(requests.read(int.from_bytes(prefix, "big"))).encode()
        if os.getpid() != process:  # the module forked
            break
        answers.write(len(reply).to_bytes(8, "big") + reply)
        answers.flush()
    os._exit(0)  # without waiting for threads, or running the exit handlers, that modules have left


class _Importer:
    def __init__(self) -> None:
        self._changed_at: dict[str, float | None] = {}
        self._files: list[str] = []

    def reply(self, frame: bytes) -> str:
        return answer_as_json(lambda: self._answer(json.loads(frame)))

    def _answer(self, request: Record) -> Record:
        if any(_changed_at(file) != then for file, then in self._changed_at.items()):
            return {"stale": True}
        importlib.invalidate_caches()
        self._files = []
        record = answer_from(request, look_of(request), self._start)
        for module in by_name(sys.modules).values():
            if (file := module_file(module)) and file not in self._changed_at:
                self._changed_at[file] = _changed_at(file)
        return {**record, "files": self._files}

    def _start(self, root: str, steps: list[Step]) -> tuple[Place, list[Step]]:
        """Import the modules that an expression starts with, as `from module import name` would."""
        obj, path = self._import(root), root
        if obj is MISSING:
            names = [*sys.builtin_module_names, *(module.name for module in pkgutil.iter_modules())]
            raise Refusal("not_found", f"{sys.executable} has no module {root[:200]}.", root, names)
        while steps and steps[0].is_attribute and is_a(obj, types.ModuleType):
            found = self._member(obj, steps[0].key)
            if found is MISSING:
                message = f"the module {path} has no attribute or submodule {steps[0].key[:200]}."
                raise Refusal("not_found", message, steps[0].key, attributes_of(obj))
            if not is_a(found, types.ModuleType):  # a lazy module need not keep what it has supplied
                return Place(types.SimpleNamespace(**{steps[0].key: found}), path), steps
            obj, path, steps = found, path + steps[0].text, steps[1:]
            self._files.append(module_file(obj))
        return Place(obj, path), steps

    def _member(self, module: Any, name: str) -> Any:
        found = attribute(module, name)
        if found is MISSING and stored(module, "__path__") is not MISSING:
            found = self._import(f"{text_of(stored(module, '__name__'))}.{name}")
        if found is MISSING:
            with contextlib.suppress(Exception):  # a lazy package imports its names in __getattr__
                found = getattr(module, name)
        return found

    def _import(self, name: str) -> Any:
        if name.rpartition(".")[2] == "__main__":
            raise Refusal("denied", f"importing {name} would run a program. source reads it instead.")
        with contextlib.suppress(Exception):  # noted first, as an error may quote a file that is denied
            spec = importlib.util.find_spec(name)
            self._files.append(text_of(spec.origin) if spec and spec.has_location else "")
        try:
            return importlib.import_module(name)
        except BaseException as error:
            if type(error) is ModuleNotFoundError and error.name == name:
                return MISSING
            message = f"importing {name} raised {failure_text(error)}. source reads it without importing."
            raise Refusal("unavailable", message) from None


def _changed_at(file: str) -> float | None:
    try:
        return os.stat(file).st_mtime
    except (OSError, ValueError):
        return None


def _limit_memory(most: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _end_with_parent(parent: int) -> None:
    """A hung import never sees stdin close. What it has started goes with it."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
