"""Delta and Iceberg tables: folders of Parquet files, of which only some hold the current rows."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import unquote

from lookonly._core.deadline import checkpoint
from lookonly._core.errors import LookError
from lookonly._core.limits import WHOLE_FILE_BYTES
from lookonly._core.wording import counted, escape_name
from lookonly._fs import File, Folder, Sandbox
from lookonly._worker import in_worker

_LOG = "_delta_log"
_KNOWN_FEATURES = ("columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck")
_NOT_THE_TABLE = (
    "These files are not the table: they can hold rows that were since deleted or replaced, so counts and "
    "totals can be wrong. Export it with its own tools."
)


class _Unsupported(Exception):
    """Why the current rows of a Delta table are not simply those of some of its files."""


def live_files(sandbox: Sandbox, paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the paths without those that a Delta table has dropped, and a note for each table met."""
    data = [path for path in paths if path.endswith(".parquet") and _LOG not in path.split("/")]
    folders = {path[: end.start()] for path in data for end in re.finditer("^|(?<=/)", path)}
    kept, notes = list(paths), []
    for folder in sorted(folders):
        name = folder.rstrip("/") or "This folder"
        if log := _names_in(sandbox, folder + _LOG):
            try:
                version, live = _replay(sandbox, folder, log)
            except _Unsupported as cause:
                notes.append(f"{name} is a Delta table, but {cause}. {_NOT_THE_TABLE}")
                kept = [path for path in kept if not path.startswith(f"{folder}{_LOG}/")]
                continue
            before, kept = len(kept), [path for path in kept if path in live or not path.startswith(folder)]
            missed = len(live.difference(kept))
            notes.append(
                f"{name} is a Delta table, read as of version {version}: its log rules out "
                f"{counted(before - len(kept), 'file')} that the glob matches."
            )
            if missed:
                notes[-1] += f" The glob misses {missed:,} of its {len(live):,} current files."
        elif any(path.startswith(folder + "data/") for path in data) and any(
            ".metadata.json" in each for each in _names_in(sandbox, folder + "metadata")
        ):
            notes.append(f"{name} is an Iceberg table. {_NOT_THE_TABLE}")
    return kept, notes


def delta_files(sandbox: Sandbox, folder: Folder) -> tuple[list[str], str] | None:
    """If a folder is a Delta table, return the paths of its current files and a note."""
    log = _names_in(sandbox, folder.path_of(_LOG))
    if not log:
        return None
    try:
        version, live = _replay(sandbox, folder.path_of(""), log)
        if not live:
            raise _Unsupported(f"it has no rows as of version {version}")
    except _Unsupported as cause:
        raise LookError(
            "bad_format", f"{folder.path} is a Delta table, but {cause}. Export it with its own tools."
        ) from None
    return sorted(live), f"{folder.path} is a Delta table, read as of version {version}."


def _names_in(sandbox: Sandbox, path: str) -> list[str]:
    try:
        with sandbox.open(path) as node:
            return [name for name, _ in node.entries()] if isinstance(node, Folder) else []
    except LookError:
        return []


def _replay(sandbox: Sandbox, folder: str, log: list[str]) -> tuple[int, set[str]]:
    """Return the latest version and the paths of its files, by github.com/delta-io/delta's PROTOCOL.md."""
    start, names = _last_checkpoint(log)
    commits = [int(name[:20]) for name in log if re.fullmatch(r"[0-9]{20}\.json", name)]
    version = max([start, *commits])
    if version < 0 or sum(each > start for each in commits) != version - start:
        raise _Unsupported("its log is incomplete")
    names += [f"{each:020}.json" for each in range(start + 1, version + 1)]
    live: dict[str, object] = {}
    settings: dict[str, str] = {}
    partitions: list[str] = []
    features: set[str] = set()
    try:
        for name in names:
            checkpoint("reading a Delta table's log")
            with sandbox.open_file(f"{folder}{_LOG}/{name}") as file:
                actions = list(_actions(file))
            # A commit may remove a file and add it again, in either order. A checkpoint's removals are old.
            for action in actions if name.endswith(".json") else ():
                if action.get("remove"):
                    live.pop(unquote(action["remove"]["path"]), None)
            for action in actions:
                if action.get("add"):
                    live[unquote(action["add"]["path"])] = action["add"].get("deletionVector")
                elif action.get("metaData"):
                    settings = action["metaData"].get("configuration") or {}
                    partitions = list(action["metaData"].get("partitionColumns") or ())
                elif action.get("protocol"):
                    features = set(map(str, action["protocol"].get("readerFeatures") or ()))
                elif action.get("sidecar"):
                    raise _Unsupported("its checkpoint has sidecar files")
        is_mapped = settings.get("delta.columnMapping.mode", "none") != "none"
    except (LookError, ValueError, KeyError, TypeError, AttributeError):
        raise _Unsupported("its log cannot be read") from None
    if any(live.values()):
        raise _Unsupported("it has deletion vectors, which are not applied")
    if is_mapped:
        raise _Unsupported("it has column mapping, which is not applied")
    if any(re.match(r"/|\w+:/", path) for path in live):
        raise _Unsupported("it has files in other places")
    if unknown := sorted(features.difference(_KNOWN_FEATURES)):
        raise _Unsupported(f"it needs the feature {unknown[0][:40]}, which is not applied")
    if any(f"/{column}=" not in f"/{path}" for path in live for column in partitions):
        raise _Unsupported("its partitions are not named by its folders")
    return version, {folder + "/".join(map(escape_name, path.split("/"))) for path in live}


def _last_checkpoint(log: list[str]) -> tuple[int, list[str]]:
    """Return the version and the parts of the last checkpoint that is complete, or -1 and none."""
    parts: dict[tuple[int, int], list[str]] = {}
    for name in log:
        if match := re.fullmatch(r"([0-9]{20})\.checkpoint(?:\.[0-9]{10}\.([0-9]{10}))?\.parquet", name):
            parts.setdefault((int(match[1]), int(match[2] or 1)), []).append(name)
    complete = ((version, names) for (version, count), names in parts.items() if len(names) == count)
    return max(complete, default=(-1, []))


def _actions(file: File) -> Iterator[Any]:
    if file.size > WHOLE_FILE_BYTES:
        raise _Unsupported("its log is too large")
    is_commit = file.name.endswith(".json")
    lines = file.read_at(0, file.size).splitlines() if is_commit else in_worker(_checkpoint_lines, file)
    return (json.loads(line) for line in lines if line.strip())


def _checkpoint_lines(file: File) -> list[str]:
    from lookonly._formats.parquet.reader import json_rows

    return json_rows(file)
