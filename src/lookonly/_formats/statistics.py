"""Data sets of Stata, SPSS and SAS, with their labels, through ReadStat."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from lookonly._core.wording import counted, listed
from lookonly._fs import File
from lookonly._views.arrays.array import damaged
from lookonly._views.omissions import Omission
from lookonly._views.tables.arrow import ArrowTable
from lookonly._views.tables.rows import cached
from lookonly._views.tables.table import Column
from lookonly._views.tables.view import TableView

_FIRST_ROWS = 1000
_CELLS_AT_ONCE = 1_000_000
_DATED = re.compile(r"(?i)%-?[td]|.*(?:DATE|TIME|YY|DT|8601|HHMM|TOD)")
_READERS = (
    (rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", "Stata", "read_dta"),
    (rb"\$FL[23]@\(#\)", "SPSS", "read_sav"),
    (rb"\0{12}\xc2\xea\x81\x60", "SAS", "read_sas7bdat"),
    (rb"HEADER RECORD\*{7}LIB", "SAS transport", "read_xport"),
)


class StatisticsTable(ArrowTable):
    def __init__(self, file: File, kind: str, reader: str) -> None:
        super().__init__(file)
        self.kind = kind
        self._reader = reader

    def schema(self) -> Any:
        import pyarrow

        data, meta = self._read(row_limit=_FIRST_ROWS)
        fields = []
        for name, stored in meta.readstat_variable_types.items():
            kind = pyarrow.array(data[name], from_pandas=True).type
            if pyarrow.types.is_null(kind):
                # Whether later values come as dates is not known yet, and text holds either.
                is_text = stored == "string" or _DATED.match(meta.original_variable_types[name] or "")
                kind = pyarrow.string() if is_text else pyarrow.float64()
            fields.append(
                (name, pyarrow.float32() if stored == "float" and kind == pyarrow.float64() else kind)
            )
        return pyarrow.schema(fields)

    def columns(self) -> Sequence[Column]:
        labels = (" ".join((each or "").split()) for each in self._meta().column_labels)
        return [each._replace(remark=label) for each, label in zip(super().columns(), labels, strict=False)]

    def summary(self) -> str:
        return " · ".join(filter(None, (counted(self.count(), "row"), self._meta().file_label)))

    def definitions(self) -> Sequence[str]:
        meta = self._meta()
        labelled = [
            f"{name}: " + ", ".join(f"{_code(code)}={label}" for code, label in labels.items())
            for name, labels in meta.variable_value_labels.items()
        ]
        return [*labelled, *meta.notes]

    def omissions(self) -> Sequence[Omission]:
        meta, found = self._meta(), []
        if coded := listed(meta.variable_value_labels, 8):
            found.append(
                Omission(f"These hold codes: {coded}.", "outline gives their labels.", "value labels")
            )
        if missing := listed(meta.missing_ranges, 8):
            found.append(Omission(f"Values that the file declares missing are read as NULL in: {missing}."))
        return found

    def lengths(self) -> list[int]:
        meta = self._meta()
        rows, step = meta.number_rows, max(_CELLS_AT_ONCE // max(meta.number_columns, 1), 1)
        if not rows or rows < 0:  # not every header counts them
            rows = max(map(len, self._read(usecols=meta.column_names[:1])[0].values()), default=0)
        elif not any(map(len, self._read(row_offset=rows - 1, row_limit=1)[0].values())):
            raise damaged(self.file, self.kind, f"it lacks some of its {rows:,} rows")
        return [min(rows, _FIRST_ROWS), *(min(step, rows - at) for at in range(_FIRST_ROWS, rows, step))]

    def pieces(self, first: int) -> Iterator[Any]:
        import pyarrow

        schema, starts = cached((self.key, "Arrow schema"), self.schema), self._starts()
        for start, stop in zip(starts[first:], starts[first + 1 :], strict=False):
            data = self._read(row_offset=start, row_limit=stop - start)[0]
            columns = [pyarrow.array(data[each.name], from_pandas=True).cast(each.type) for each in schema]
            yield pyarrow.record_batch(columns, schema=schema)

    def _meta(self) -> Any:
        options = {"user_missing": True} if self.kind == "SPSS" else {}
        return cached((self.key, "metadata"), lambda: self._read(metadataonly=True, **options)[1])

    def _read(self, **options: object) -> Any:
        import pyreadstat

        return getattr(pyreadstat, self._reader)(self.file.stream(), output_format="dict", **options)


def _code(value: object) -> str:
    return str(value).removesuffix(".0")


def view(file: File) -> TableView | None:
    for signature, kind, reader in _READERS:
        if re.match(signature, file.head):
            return TableView(file, kind, [StatisticsTable(file, kind, reader)])
    return None
