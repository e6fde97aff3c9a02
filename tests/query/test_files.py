import gzip
import json
import sqlite3
import zipfile
from contextlib import closing
from datetime import date, timedelta

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from replies import failure, header, notes, texts
from samples.query import parquet
from samples.tables import xlsx_of

from lookonly import readFile

CLEAN = "name,city,n\nJosé Müller,Zürich,1\nZoë Köln,Besançon,2\n"
ROWS = CLEAN.splitlines()[1:]
LARGE = "name,city,n\n" + "".join(f"{'x' * 200},Oslo,{n}\n" for n in range(6000))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").replace("\n", "\r"),
        "sep=|\n" + CLEAN.replace(",", "|"),
        "Staff list\n\n" + CLEAN + ",,\n\n",
        "# exported today\n" + CLEAN,
        gzip.compress(CLEAN.encode("utf-16"), mtime=0),
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(ask, content):
    reply = ask(content)
    assert texts(reply) == ROWS
    assert notes(reply)[-1] == "columns: name,city,n"


def test_guesses_are_named(ask):
    reply = ask(("Staff list\n\n" + CLEAN.replace(",", ";")).encode("utf-16"))
    assert "utf-16-le with BOM · semicolon-separated" in header(reply)
    assert "Staff list" in notes(reply)[0]


@pytest.mark.parametrize(
    "content",
    [
        LARGE,
        "Größe\r\n\r\n" + LARGE.replace("\n", "\r\n"),
        LARGE + ",,\n\n,,\n",
        LARGE + '"","",""\n',
        LARGE + "short,row\n",
        LARGE + 'short,"row\nof two lines"\nlong,row,1,extra\n',
        LARGE + "long,row,1,extra\n",
        LARGE + 'a "b" c,"line\nbreak",1\n',
        LARGE + '"5" pipe",x,1\r\n',
        LARGE.encode() + "Zoë,Besançon café crème,1\n".encode("cp1252"),
        LARGE.encode("utf-16"),
    ],
    ids=range(11),
)
def test_a_large_csv_has_the_rows_that_readfile_gives(root, ask, content):
    reply = ask(content, "SELECT count(*) OVER (), * FROM t QUALIFY row_number() OVER () = count(*) OVER ()")
    records = readFile({"filePath": "a.csv"}, root=root)["content"]
    last = ",".join([str(len(records)), *records[-1].values()])
    assert texts(reply)[0].replace('"', "").replace("␊", "\n") == last.replace('"', "")
    assert texts(ask(content, "SELECT count(*) FROM t")) == [str(len(records))]


@pytest.mark.parametrize("content", [CLEAN, LARGE], ids=["small", "large"])
def test_a_total_row_is_pointed_out(ask, content):
    assert "looks like a total" in notes(ask(content + "Total,,3\n", "SELECT sum(n) FROM t"))[0]


def test_names_that_differ_only_in_case_are_both_columns(ask):
    assert notes(ask('id,ID,it\'s,"a ""b"""\n1,2,3,4\n'))[-1] == 'columns: id,ID_2,it\'s,"a ""b"""'


def test_options_override_a_guess(answer):
    assert answer("a;b\n1;2\n", "FROM read_csv('t', delim=',', header=false)") == ["a;b", "1;2"]


@pytest.mark.parametrize("name", ["a.csv", "a.json", "a.jsonl"])
def test_an_empty_file_is_said_to_be(kit, ask, name):
    assert "The table is empty." in notes(ask("", name=name))
    assert "t is empty" in failure(kit, "query", path=name, sql="SELECT x FROM t").message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '[{"a": 1, "b": "é"}, {"a": 2}]'.encode("utf-16")),
        ("a.json", '// note\n[{"a": 1, "b": "é",}, {"a": 2},]'),
        ("a.json", '{"a": 1, "b": "é"}\n{"a": 2}\n'),
        ("a.jsonl", '\ufeff{"a": 1, "b": "é"}\r\n\r\n{"a": 2}'),
        ("app.log", gzip.compress('{"a": 1, "b": "é"}\n{"a": 2}\n'.encode(), mtime=0)),
    ],
)
def test_json_reads_the_same_however_it_was_saved(answer, name, content):
    assert answer(content, name=name) == ["1,é", "2,"]


def test_a_cut_line_of_jsonl_is_left_out_and_named(ask):
    reply = ask('{"a": 1}\n{"a": 2}\n{"a":', name="a.jsonl")
    assert texts(reply) == ["1", "2"]
    assert "line 3" in notes(reply)[0]


def test_broken_json_says_where(root, kit):
    (root / "a.json").write_text('[{"a": 1},\n {"a": 2}')
    error = failure(kit, "query", path="a.json", sql="FROM t")
    assert error.kind == "bad_format"
    assert "line 2" in error.message


def test_an_array_inside_json_is_a_table(kit, ask):
    reply = ask(json.dumps({"page": 1, "data": {"n": 2}, "items": [{"a": 1}, {"a": 2}]}), name="a.json")
    assert "FROM 'a.json/items'" in notes(reply)[0]
    assert texts(kit.query("a.json", "SELECT sum(a) FROM items")) == ["3"]
    assert texts(kit.query(".", "FROM 'a.json/items'")) == ["1", "2"]
    assert texts(kit.query("a.json", "SELECT data.n FROM t")) == ["2"]


def test_records_with_many_keys_are_columns(answer):
    record = json.dumps({f"k{n}": n for n in range(300)})
    assert answer(f"{record}\n{record}\n", "SELECT sum(k299) FROM t", name="a.jsonl") == ["598"]


def test_sheets_keep_their_names_and_types(root, kit):
    book = openpyxl.Workbook()
    book.active.title = "Q1 sales"
    for row in (["Report"], [], ["zip", "day", "n"], ["007", date(2024, 1, 2), 3], ["Total", None, 3]):
        book.active.append(row)
    codes = book.create_sheet("Codes")
    for row in (["zip", "town"], ["007", "Bond"]):
        codes.append(row)
    book.save(root / "a.xlsx")
    reply = kit.query("a.xlsx", 'SELECT town, day + 1, n FROM "Q1 sales" JOIN codes USING (zip)')
    assert texts(reply) == ["Bond,2024-01-03,3"]
    assert "looks like a total" in notes(reply)[1]
    assert "a.xlsx/Q1 sales" in header(kit.query("a.xlsx", "FROM t"))
    assert texts(kit.query(".", "FROM 'a.xlsx/Codes'")) == ["007,Bond"]
    assert texts(kit.query("a.xlsx", "SHOW TABLES")) == ["Q1 sales", "Codes"]


def test_sqlite_gives_its_committed_rows_whatever_their_types(root, kit):
    with closing(sqlite3.connect(root / "a.db")) as database:
        database.executescript("""
            PRAGMA journal_mode=WAL;
            CREATE TABLE item (code TEXT, n INTEGER, data BLOB, x REAL);
            CREATE TABLE other (id);
            INSERT INTO item VALUES ('12', 1, x'00ff', 0.5), ('', 'many', NULL, 9e999), (NULL, 2, 'hi', 1);
        """)
        assert texts(kit.query("a.db", "FROM item")) == ["12,1,x'00ff',0.5", '"",many,,inf', ",2,hi,1.0"]
        assert texts(kit.query(".", "SELECT sum(n), max(octet_length(data)) FROM 'a.db/item'")) == ["3,2"]
        assert "item(code, n, data, x); other(id)" in failure(kit, "query", path="a.db", sql="FROM t").message


def test_files_of_different_formats_join(root, kit):
    (root / "data").mkdir()
    (root / "data/orders.parquet").write_bytes(parquet("x"))
    with zipfile.ZipFile(root / "data/a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("who.csv", "order;name\n2;Ann\n")
    sql = """SELECT who.name, orders.amount FROM 'orders.parquet' JOIN 'a.zip/who.csv' USING ("order")"""
    assert texts(kit.query("data", sql)) == ["Ann,2.50"]
    assert texts(kit.query("data", "SELECT count(*) FROM orders, read_csv('data/a.zip/*.csv')")) == ["60"]


def test_a_glob_unites_files_by_column_name(root, kit):
    for name, content in (("year=2024/a.csv", "id,v\n1,2\n"), ("year=2025/b.csv", "V;id;x\n1,5;2;k\n")):
        (root / name).parent.mkdir()
        (root / name).write_text(content)
    (root / "year=2025/README").write_text("Read me.")
    (root / ".gitignore").write_text("*.csv")
    reply = kit.query(".", "SELECT id, v, x, year + 1, filename FROM '*/*'")
    assert texts(reply) == ["1,2.0,,2025,year=2024/a.csv", "2,1.5,k,2026,year=2025/b.csv"]
    assert "README" in notes(reply)[0]
    assert texts(kit.query("**/*.csv", "SELECT count(*) FROM t")) == ["2"]


def test_a_glob_over_files_that_may_differ_in_their_decimal_mark_says_so(root, kit):
    (root / "a.csv").write_text("k,v\na,1.5\n")
    (root / "b.csv").write_text("k;v\nb;1.234\n")
    assert "one decimal mark" in notes(kit.query(".", "SELECT sum(v) FROM '*.csv'"))[0]


def test_a_glob_may_match_more_files_than_are_held_open(root, kit):
    for n in range(150):
        (root / f"{n}.csv").write_text(f"n\n{n}\n")
    assert texts(kit.query(".", "SELECT sum(n) FROM '*.csv'")) == [str(sum(range(150)))]


def test_a_changed_file_is_judged_afresh(answer):
    assert answer("v\n1\n") == ["1"]
    assert answer("v\nx\n") == ["x"]


def test_a_cut_gzip_is_an_error(root, kit):
    (root / "a.csv.gz").write_bytes(gzip.compress((LARGE * 2).encode())[:-200])
    assert "truncated" in failure(kit, "query", path="a.csv.gz", sql="SELECT count(*) FROM t").message


def test_numbers_typed_as_text_in_a_sheet_share_a_decimal_mark_and_real_ones_do_not(root, kit):
    book = openpyxl.Workbook()
    for row in (["price", "count", "weight"], ["2,5", "1.500", 1.234]):
        book.active.append(row)
    book.save(root / "a.xlsx")
    assert texts(kit.query("a.xlsx", "FROM t")) == ["2.5,1500,1.234"]


def test_json_in_a_code_fence_is_read(ask, answer):
    fenced = '```json\n{"items": [{"a": 1}, {"a": 2}]}\n```\n'
    assert answer(fenced, "FROM items", "a.json") == ["1", "2"]
    for name in ("a.json", "a.jsonl", "a.txt"):
        assert answer('```json\n{"a": 1}\n{"a": 2}\n```\n', name=name) == ["1", "2"]
    assert any("a.json/items" in each for each in notes(ask(fenced, name="a.json")))


def test_the_first_sheet_names_the_others_and_shows_durations_as_read_does(ask):
    book = xlsx_of({"Cover": [["took"], [timedelta(hours=30)]], "Data": [["n"], [1]]})
    reply = ask(book, name="a.xlsx")
    assert texts(reply) == ["30:00:00"]
    assert '"Data"' in notes(reply)[0]


def test_a_glob_unites_rotated_files(root, kit):
    (root / "access.log").write_text("path,status,ms\n/a,200,1\n/b,404,2\n")
    (root / "access.log.1").write_text("path,status,ms\n/c,200,3\n/d,200,4\n")
    (root / "access.log.2.gz").write_bytes(gzip.compress(b"path,status,ms\n/e,200,5\n/f,500,6\n"))
    assert texts(kit.query(".", "SELECT count(*), sum(ms) FROM read_csv('access.log*')")) == ["6,21"]


def test_a_parquet_duration_keeps_its_unit(root, kit):
    span = timedelta(seconds=90)
    columns = {unit: pa.array([span], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")}
    pq.write_table(pa.table({"n": [90], **columns, "laps": [[span]]}), root / "a.parquet")
    for reply in (kit.query("a.parquet", "FROM t"), kit.read("a.parquet")):
        assert texts(reply) == ["90" + ",00:01:30" * 4 + ",[90000000]"]
        assert any("inside laps shows as a number of microseconds" in each for each in notes(reply))
    assert texts(kit.query("a.parquet", "SELECT epoch(ms) FROM t WHERE s > INTERVAL 1 MINUTE")) == ["90.0"]


def test_a_table_may_have_thousands_of_columns(answer):
    row = ",".join(map(str, range(3000)))
    content = ",".join(f"c{n}" for n in range(3000)) + f"\n{row}" * 30
    assert answer(content, "SELECT * FROM t LIMIT 1") == [row]
