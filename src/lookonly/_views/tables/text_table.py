"""A table that is written as text."""

from collections.abc import Hashable

from lookonly._text import Text
from lookonly._views.tables.table import Table


class TextTable(Table):
    """It keeps the encoding, since a `Text` does not travel to the worker."""

    def __init__(self, text: Text, name: str = "") -> None:
        super().__init__(text.file, name)
        self._encoding = text.encoding

    @property
    def key(self) -> Hashable:
        return super().key, self._encoding

    @property
    def text(self) -> Text:
        return Text(self.file, self._encoding)
