"""Text of no known format."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lookonly._views.view import TextView

if TYPE_CHECKING:
    from lookonly._views.tables.table import Table


class PlainView(TextView):
    def tables(self) -> Sequence["Table"]:
        from lookonly._formats import csv, json

        is_fenced = self.file.head.startswith(b"```json")
        return (json.view(self.text) if is_fenced else csv.view(self.text)).tables()
