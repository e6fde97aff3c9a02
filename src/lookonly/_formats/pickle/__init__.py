"""Pickles, joblib files and PyTorch checkpoints, by their opcodes. Nothing in them is imported or run."""

from collections.abc import Generator
from typing import BinaryIO

from lookonly._formats.office.containers import ZIP, zip_names
from lookonly._formats.registry import by_suffix
from lookonly._fs import File
from lookonly._fs.compression import UnpackedFile
from lookonly._fs.unpackers import Inflater, one_stream
from lookonly._views.arrays.array import ArrayFile, Contents
from lookonly._views.arrays.view import ArrayView

_WALKED_HERE = 64 * 1024
_ZLIB = (b"x\x01", b"x^", b"x\x9c", b"x\xda")
_LEGACY_TORCH = b"\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19"


class Pickle(ArrayFile):
    """`member` names the pickle in a checkpoint that is a ZIP."""

    def __init__(self, file: File, kind: str, member: str | None = None) -> None:
        super().__init__(file)
        self.kind = kind
        self._member = member

    def contents(self) -> Contents:
        from lookonly._formats.pickle.structure import contents_of

        is_legacy = _LEGACY_TORCH in self.file.head[:32]
        if not (self.file.fd is None or self._member or self.file.read_at(_WALKED_HERE, 1)):
            return contents_of(self.file, self._member, is_legacy)
        from lookonly._worker import in_worker

        return in_worker(contents_of, self.file, self._member, is_legacy)  # for its limit on memory


def _inflate(source: BinaryIO) -> Generator[bytes, None, bool]:
    yield from one_stream(Inflater(15), source)
    return False


def view(file: File) -> ArrayView | None:
    if file.head.startswith(ZIP):
        names = zip_names(file)
        folders = (name.removesuffix("data.pkl") for name in names if name.endswith("/data.pkl"))
        folder = next((each for each in folders if {each + "version", each + ".data/version"} & names), None)
        is_checkpoint = folder and folder.count("/") == 1 and file.suffix != ".zip"
        return ArrayView(Pickle(file, "PyTorch checkpoint", f"{folder}data.pkl")) if is_checkpoint else None
    from lookonly._formats.pickle.opcodes import begins_as_pickle

    is_claimed = by_suffix(file.name).module == "pickle"
    if is_claimed and file.head.startswith(_ZLIB):  # joblib's own compression
        file = UnpackedFile(file, _inflate, "zlib", file.path, file.name, file.mtime, None)
        file.packing = ("zlib",)
    if not ((is_claimed and file.head.startswith(b"\x80")) or begins_as_pickle(file.head)):
        return None
    return ArrayView(Pickle(file, "PyTorch checkpoint" if _LEGACY_TORCH in file.head[:32] else "pickle"))
