"""Has DuckDB read a `LiveTable`. Runs in the worker."""

from lookonly._inspect.table import UNSENT, LiveTable
from lookonly._views.tables.quoting import literal
from lookonly._views.tables.scans import Field, Reading, Scan


class LiveScan(Scan):
    table: LiveTable
    is_parallel = False

    def reading(self) -> Reading:
        self.url = self.engine.register(self.table.file, self.table.label)
        types, unnested, fields = ["rows: 'BIGINT'"], ["unnest(range(rows)) AS position"], []
        for at, (name, form) in enumerate(self.table.forms):
            if at in self.table.sent:
                types.append(f"c{at}: '{form.carrier}[]'")
                unnested.append(f"unnest(c{at}) AS c{at}")
                value = form.conversion.format(f"c{at}")
            else:
                # A cast that fails, since error() would keep the optimiser from dropping it unused.
                value = f"({literal(UNSENT)} || position)::INTEGER::VARCHAR"
            fields.append(Field(name, f"({value})::{form.type}", "values"))
        options = f"format='newline_delimited', columns={{{', '.join(types)}}}, {self._row_limit}"
        return Reading("read_json", options, tuple(fields), steps=(", ".join(unnested),))
