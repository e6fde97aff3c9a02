"""Sends a request to wherever the object is."""

import math
import os
from typing import Any

from lookonly._context import Call, Privilege
from lookonly._core.deadline import checkpoint, seconds_left
from lookonly._core.errors import LookError, did_you_mean

Record = dict[str, Any]

_SEARCH_SECONDS = 10.0  # for which a notebook's cells may have to wait


def ask(ctx: Call, request: Record) -> Record:
    """Return the answer of the namespace or kernel; for a name that it lacks, of an import if granted."""
    record = ask_variables(ctx, request)
    may_import = Privilege.IMPORT in ctx.privileges
    if record.get("unknown") and may_import and request["expression"]:
        imported = _ask_importer(ctx, request)
        error = imported.get("error")
        if error and error["kind"] == "not_found" and not any(imported.get("files", ())):
            error["message"] = " ".join(filter(None, (record["error"]["message"], error["message"])))
            error["choices"] += record["error"]["choices"]
        record = imported
    if "error" not in record:
        return record
    error = record["error"]
    message = error["message"]
    if not message:
        message = "no namespace or kernel is attached, so there are no variables."
        message += " Name a module, such as json.decoder." if may_import else ""
    message += did_you_mean(error["missing"], error["choices"]) if error["missing"] else ""
    if record.get("unknown") and not may_import:
        message += " If it is a module, source reads it; to inspect it needs --grant import."
    raise LookError(error["kind"], message)


def ask_variables(ctx: Call, request: Record, longest_wait: float = math.inf) -> Record:
    """Ask the namespace or kernel, waiting at most `longest_wait` seconds for a running cell."""
    setup = ctx.setup
    if (kernel := setup.kernel) is not None:
        from lookonly._inspect.kernel import Kernel

        record = setup.resource("kernel", lambda: Kernel(kernel)).ask(
            _with_options(ctx, request), longest_wait
        )
        busy = ", which is busy" if record["is_busy"] else ""
        return {**record, "where": f'in kernel "{record["kernel"]}"{busy}'}
    if setup.namespace is not None:
        from lookonly._inspect.probe.answering import answer

        return answer(_with_options(ctx, request), setup.namespace, lambda: checkpoint("reading objects"))
    return {"error": {"kind": "not_found", "message": "", "missing": "", "choices": []}, "unknown": True}


def _ask_importer(ctx: Call, request: Record) -> Record:
    from lookonly._inspect.importer import Importer

    setup = ctx.setup
    importer = setup.resource("importer", lambda: Importer(setup.python, setup.sandbox.root_paths))
    record = importer.ask(_with_options(ctx, request))
    if any(is_denied(ctx, file) for file in record.get("files", ())):
        raise LookError("denied", "the operator's deny rules hide that module's file.")
    return {**record, "where": f"imported by {importer.python}" if setup.python else "imported"}


def _with_options(ctx: Call, request: Record) -> Record:
    return {
        "private": False,
        **request,
        "evaluate": Privilege.EVALUATE in ctx.privileges,
        "source": Privilege.READ_SOURCE in ctx.privileges,
        "mask": ctx.setup.mask,
        "seconds": max(min(_SEARCH_SECONDS, seconds_left() / 2), 0),
    }


def is_denied(ctx: Call, file: str) -> bool:
    """Whether a deny rule hides a file that Python has loaded."""
    denies = next((root.denies for root in ctx.setup.sandbox.roots), None)  # all roots share the rules
    if not (denies and file) or "\0" in file:
        return False
    for path in (os.path.abspath(file), os.path.realpath(file)):
        parts = tuple(filter(None, path.split(os.sep)))
        if any(denies(parts[:end]) for end in range(1, len(parts) + 1)):
            return True
    return False
