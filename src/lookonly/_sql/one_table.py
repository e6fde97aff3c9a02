"""A catalog for a table that is in no file."""

from contextlib import ExitStack

from lookonly._core.errors import LookError
from lookonly._core.wording import shortened
from lookonly._views.tables.table import Options, Table


class OneTable(ExitStack):
    """Knows the table as `t`, and no other name: no file can be reached through it."""

    is_folder = False

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table
        self.path = table.label

    def names(self) -> list[str]:
        return ["t"]

    def tables(self, name: str, options: Options) -> list[Table]:
        if name.lower() != "t" or options:
            raise LookError(
                "bad_argument",
                f'there is no table "{shortened(name, 200)}" here: write FROM t. query reads files.',
            )
        return [self._table]

    def remarks(self) -> list[str]:
        return []
