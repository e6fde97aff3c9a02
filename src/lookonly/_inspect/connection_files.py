"""From what the operator wrote after --kernel to the connection files that it may mean."""

import contextlib
import json
import os
from typing import Any

from jupyter_core.paths import jupyter_runtime_dir

from lookonly._core.errors import LookError
from lookonly._core.wording import listed

_MOST_CANDIDATES = 30


def connections(given: str) -> dict[str, dict[str, Any]]:
    """Return connection details by kernel id: one kernel's, or for "latest" several, newest first.

    Read anew for every call, since a restarted kernel may have new ports and a new key.
    """
    folder = jupyter_runtime_dir()
    if given == "latest":
        found = {}
        for path in _newest_first(folder)[:_MOST_CANDIDATES]:
            with contextlib.suppress(LookError):
                found[_id_of(path)] = _read(path)
        if not found:
            raise LookError(
                "unavailable", f"no kernel is running: {folder} has no connection file. Open a notebook."
            )
        return found
    path = os.path.expanduser(given)
    if not os.path.isfile(path):
        path = _by_id(given, folder)
    return {_id_of(path): _read(path)}


def _by_id(given: str, folder: str) -> str:
    paths = _newest_first(folder) if os.path.basename(given) == given else []
    wanted = _id_of(given)
    matches = [path for path in paths if _id_of(path) == wanted]
    matches = matches or [path for path in paths if wanted and _id_of(path).startswith(wanted)]
    if len(matches) == 1:
        return matches[0]
    if matches:
        ids = listed(map(_id_of, matches), 5)
        raise LookError(
            "unavailable",
            f"several kernels have an id that starts with {given}: {ids}. Name one.",
        )
    raise LookError(
        "unavailable",
        f"the kernel {given} has no connection file: it was shut down, or has not started. "
        "%connect_info in the notebook names its file.",
    )


def _newest_first(folder: str) -> list[str]:
    changed = {}
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.name.startswith("kernel-") and entry.name.endswith(".json") and entry.is_file():
                    changed[entry.path] = entry.stat().st_mtime_ns
    return sorted(changed, key=changed.__getitem__, reverse=True)


def _id_of(path: str) -> str:
    return os.path.basename(path).removeprefix("kernel-").removesuffix(".json")


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            details = json.loads(file.read(1 << 16))
    except OSError as error:
        raise LookError(
            "unavailable", f"the connection file {path} cannot be read: {error.strerror}."
        ) from None
    except (ValueError, RecursionError):
        details = None
    if not (isinstance(details, dict) and isinstance(details.get("shell_port"), int) and "ip" in details):
        raise LookError(
            "unavailable",
            f"{path} is not a kernel's connection file. %connect_info in the notebook names one.",
        )
    return details
