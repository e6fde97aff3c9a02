"""Cuts a walk into batches, in which a scout can rule out files."""

from collections.abc import Callable, Iterator

from lookonly._fs import Folder
from lookonly._fs.descriptors import most_descriptors

BATCH = 256  # entries

_Found = tuple[int, tuple[Folder, str, str]]
"""An entry of a walk, after its index."""


class Batch:
    """Neighbouring entries of a walk. A scout gets only `names`: by folder, with None for what is no file."""

    def __init__(self) -> None:
        self.found: list[_Found] = []
        self.names: list[tuple[Folder, list[str | None]]] = []

    def __getstate__(self) -> dict[str, object]:
        return {"names": self.names}


def batches(found: Iterator[_Found]) -> Iterator[Batch]:
    most_folders = min(max(most_descriptors() // 64, 1), 32)  # each stays open until its batch is done
    batch, latest = Batch(), None
    names: list[str | None] = []
    for each in found:
        folder, name, kind = each[1]
        if folder is not latest or len(names) == BATCH:
            if len(batch.found) >= BATCH or len(batch.names) == most_folders:
                yield batch
                batch = Batch()
            latest, names = folder, []
            batch.names.append((folder, names))
        batch.found.append(each)
        names.append(name if kind == "file" else None)
    yield batch


def suspects_in(rules_out: Callable[[Folder, str], bool], batch: Batch) -> list[int]:
    """Return the places in a batch of all entries but the files that are ruled out."""
    verdicts = (
        name is not None and rules_out(folder, name) for folder, names in batch.names for name in names
    )
    return [at for at, is_ruled_out in enumerate(verdicts) if not is_ruled_out]
