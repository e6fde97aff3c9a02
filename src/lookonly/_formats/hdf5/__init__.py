"""HDF5, and what is built on it: NetCDF-4, Keras weights, AnnData and MATLAB 7.3."""

from collections.abc import Sequence
from typing import Any

from lookonly._fs import File
from lookonly._views.arrays.array import Array, ArrayFile, Contents
from lookonly._views.arrays.view import ArrayView


class Hdf5(ArrayFile):
    kind = "HDF5"
    is_native = True

    def contents(self) -> Contents:
        from lookonly._formats.hdf5.reader import contents_of

        return contents_of(self.file)

    def values(self, array: Array, ranges: Sequence[range]) -> list[Any]:
        from lookonly._formats.hdf5.reader import values_of

        return values_of(self.file, array.source, ranges)

    def ndarray(self, array: Array, ranges: Sequence[range]) -> Any:
        from lookonly._formats.hdf5.reader import ndarray_of

        return ndarray_of(self.file, array.source, ranges)


def view(file: File) -> ArrayView:
    return ArrayView(Hdf5(file))
