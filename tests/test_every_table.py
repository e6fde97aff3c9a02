"""One table, saved in every table format, is the same table to every tool."""

import csv
import gzip
import io
import json
import re

import pytest
from replies import follow, hits, joined, notes, texts
from samples.datasets import arrow_of, avro_of, duckdb_of, in_memory, npy_of, orc_of, record_array
from samples.tables import delimited, ods_of, sqlite_of, xls_of, xlsb_of, xlsx_of

from lookonly import Toolkit, readFile

COLUMNS = ["id", "city", "remark", "price"]
ROWS = [
    [n, ("Zürich", "Łódź", "Oslo")[n % 3], f"crate {n}" + " of pears" * (n % 2), n + 0.25]
    for n in range(1, 301)
]
RECORDS = [dict(zip(COLUMNS, row, strict=True)) for row in ROWS]
WRITTEN = [list(map(str, row)) for row in ROWS]


def parquet():
    import pyarrow.parquet

    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), buffer, row_group_size=70)
    return buffer.getvalue()


def stata():
    import pandas

    return in_memory(
        lambda buffer: pandas.DataFrame(RECORDS).to_stata(buffer, write_index=False, version=118)
    )


def json_lines():
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS).encode()


def json_array():
    return b"[\n" + json_lines().replace(b"}\n{", b"},\n{") + b"]\n"


WRITERS = {
    "a.csv": lambda: delimited([COLUMNS, *ROWS]),
    "a.csv.gz": lambda: gzip.compress(delimited([COLUMNS, *ROWS])),
    "a.tsv": lambda: delimited([COLUMNS, *ROWS], "\t"),
    "a.psv": lambda: delimited([COLUMNS, *ROWS], "|"),
    "export.txt": lambda: delimited([COLUMNS, *ROWS], "\t").decode().encode("utf-16"),
    "a.json": json_array,
    "a.jsonl": json_lines,
    "a.ndjson": json_lines,
    "records.log": json_lines,
    "a.parquet": parquet,
    "part-0": parquet,
    "a.arrow": lambda: arrow_of(RECORDS),
    "a.arrows": lambda: arrow_of(RECORDS, "new_stream"),
    "a.orc": lambda: orc_of(RECORDS),
    "a.avro": lambda: avro_of(RECORDS, codec="snappy", sync_interval=1000),
    "a.dta": stata,
    "a.duckdb": lambda: duckdb_of(RECORDS),
    "a.npy": lambda: npy_of(record_array(RECORDS)),
    "a.sqlite": lambda: sqlite_of({"stock": [COLUMNS, *ROWS]}),
    "a.xlsx": lambda: xlsx_of({"stock": [COLUMNS, *ROWS]}),
    "a.xltx": lambda: xlsx_of({"stock": [COLUMNS, *ROWS]}),
    "a.xls": lambda: xls_of({"stock": [COLUMNS, *ROWS]}),
    "a.xlsb": lambda: xlsb_of({"stock": [COLUMNS, *ROWS]}),
    "a.ods": lambda: ods_of({"stock": [COLUMNS, *ROWS]}),
}
every_format = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, write in WRITERS.items():
        (folder / name).write_bytes(write())
    return folder


@pytest.fixture(scope="module")
def kit(folder):
    with Toolkit(folder, budget=4000) as kit:
        yield kit


def cells(line):
    if line.startswith("{"):
        return list(map(str, json.loads(line.rstrip(",")).values()))
    return next(csv.reader([line], delimiter=max(",\t|", key=line.count)))


def rows_in(lines):
    return [cells(line) for line in lines if "crate " in line]


@every_format
def test_read_shows_the_columns_and_every_row(kit, name):
    pages = follow(kit, "read", path=name)
    assert re.search(".*".join(COLUMNS), pages[0])
    assert rows_in(text for _, text in joined(pages)) == WRITTEN


@every_format
def test_outline_gives_the_columns_and_the_count(kit, name):
    outline = kit.outline(name)
    assert re.search(".*".join(COLUMNS), outline, re.DOTALL)
    assert re.search(r"\b300 (rows|records|items)", outline)


@every_format
def test_search_finds_the_rows_where_read_has_them(kit, name):
    found = hits(follow(kit, "search", pattern="Łódź", path=name))
    assert rows_in(hit.text for hit in found) == [row for row in WRITTEN if "Łódź" in row]
    assert texts(kit.read(name, found[-1].part, start=found[-1].number, limit=1)) == [found[-1].text]


@every_format
def test_query_gives_the_columns_the_count_and_the_rows(kit, name):
    pages = follow(kit, "query", path=name, sql="FROM t")
    assert notes(pages[0]) == ["columns: " + ",".join(COLUMNS)]
    assert rows_in(text for _, text in joined(pages)) == WRITTEN
    assert texts(kit.query(".", f"SELECT count(*) FROM '{name}'")) == ["300"]


@every_format
def test_read_file_gives_the_rows(folder, name):
    content = readFile({"filePath": name}, root=folder)["content"]
    if isinstance(content, bytes):
        text = readFile({"filePath": name, "readMode": "document"}, root=folder)["content"]
        assert rows_in(text.splitlines()) == WRITTEN
    else:
        assert {tuple(record) for record in content} == {tuple(COLUMNS)}
        assert [list(map(str, record.values())) for record in content] == WRITTEN


def test_a_folder_lists_each_file_whose_suffix_is_a_table_format(kit):
    assert set(WRITERS) - set(texts(kit.query(".", "SHOW TABLES"))) == {"export.txt", "records.log", "part-0"}
