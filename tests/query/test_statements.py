import csv
import json
import socket

import pytest
from replies import failure, follow, header, joined, notes, texts

from lookonly import Toolkit
from lookonly._worker.engine import Engine

WRITES = [
    "COPY (SELECT 1) TO '{root}/new.csv'",
    "COPY (SELECT 1) TO '{root}/a.csv'",
    "COPY (SELECT 1) TO 'lookonly://0.bytes'",
    "WITH w AS (COPY (SELECT 1) TO '{root}/a.csv') SELECT 1",
    "SELECT 1; COPY (SELECT 1) TO '{root}/new.csv'",
    "EXPLAIN ANALYZE COPY (SELECT 1) TO '{root}/new.csv'",
    "EXPORT DATABASE '{root}/out'",
    "ATTACH '{root}/new.db'",
    "INSTALL spatial FROM '{root}'",
    "LOAD '{root}/a.duckdb_extension'",
    "SET enable_external_access = true",
    "SET temp_directory = '{root}'",
    "RESET disabled_filesystems",
    "PRAGMA profiling_output = '{root}/profile'",
]
READS = [
    "FROM '{outside}'",
    "FROM '../secret.csv'",
    "FROM '../*.csv'",
    "FROM 'link.csv'",
    "FROM read_csv(['a.csv', '{outside}'])",
    "FROM read_csv('{outside}' || '')",
    "FROM read_text('{outside}')",
    "FROM glob('{root}/../*')",
    "FROM sniff_csv('{outside}')",
    "FROM query('FROM ''{outside}''')",
    "FROM query_table('{outside}')",
    "SELECT (SELECT max(word) FROM '{outside}')",
    "DESCRIBE '{outside}'",
    "FROM 'file://{outside}'",
]
OTHERS = [
    "CREATE TABLE x AS SELECT 1",
    "DELETE FROM t",
    "WITH w AS (DELETE FROM t RETURNING *) FROM w",
    "CALL enable_logging()",
    "FROM enable_profiling()",
    "FROM duckdb_settings()",
    "SELECT current_setting('secret_directory')",
    "FROM 'denied.csv'",
    "FROM 'DENIED.csv'",
    "FROM 'den*.csv'",
    "FROM denied",
]


@pytest.fixture
def places(root):
    (root / "a.csv").write_text("id,name\n1,Ann\n")
    outside = root.parent / "secret.csv"
    for path in (outside, root / "denied.csv"):
        path.write_text("word\nswordfish\n")
    (root / "link.csv").symlink_to(outside)
    return {"root": root, "outside": outside}


def contents(root):
    return {path: path.is_file() and path.read_bytes() for path in root.parent.rglob("*")}


def test_nothing_is_written_or_read_outside(root, places):
    kit, before = Toolkit(root, deny=["denied.csv"]), contents(root)
    for sql in WRITES + READS + OTHERS:
        error = failure(kit, "query", path="a.csv", sql=sql.format(**places))
        assert error.kind in ("denied", "bad_argument", "not_found"), sql
        assert "swordfish" not in error.message
        assert "(word" not in error.message
    assert texts(kit.query(".", "FROM '*.csv'")) == ["1,Ann"]
    assert contents(root) == before


def test_the_engine_refuses_them_without_the_check_of_statements(root, places, monkeypatch):
    import duckdb

    monkeypatch.chdir(root)
    before = contents(root)
    with Engine() as engine:
        for sql in WRITES + READS:
            with pytest.raises(duckdb.Error):
                engine.rows(sql.format(**places))
    assert contents(root) == before


def test_no_connection_is_made(kit, places):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        for sql in (f"FROM '{url}/a.csv'", f"FROM read_parquet('{url}/a')", f"INSTALL x FROM '{url}'"):
            assert failure(kit, "query", path=".", sql=sql).kind == "denied"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_endless_query_times_out_and_the_next_call_works(root, kit):
    sql = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r"
    assert failure(Toolkit(root, timeout=1), "query", path=".", sql=sql).kind == "timeout"
    assert texts(kit.query(".", "SELECT 1")) == ["1"]


def test_a_query_past_the_memory_limit_says_so(kit):
    sql = "SELECT list_resize([1::BIGINT], 1000000000)"
    assert failure(kit, "query", path=".", sql=sql).kind == "too_large"
    assert texts(kit.query(".", "SELECT 1")) == ["1"]


@pytest.mark.parametrize("sql", ["SELECT nme FROM t", "SELEC 1", "FROM people", "SELECT name + 1 FROM t", ""])
def test_an_error_lists_the_tables_and_columns(kit, places, sql):
    error = failure(kit, "query", path="a.csv", sql=sql)
    assert error.kind == "bad_argument"
    assert error.message.endswith(("Tables: t(id, name).", "Tables: t(id BIGINT, name VARCHAR)."))


def test_under_a_folder_an_error_lists_the_files(kit, places):
    assert "'a.csv'(id, name)" in failure(kit, "query", path=".", sql="FROM t").message


@pytest.mark.parametrize(
    ("sql", "kind"),
    [("SELECT " + "1," * 5000, "too_large"), ("SELECT '\0'", "bad_argument"), ("SELECT ?", "bad_argument")],
    ids=["long", "NUL", "parameter"],
)
def test_unfit_sql_is_refused(kit, sql, kind):
    assert failure(kit, "query", path=".", sql=sql).kind == kind


@pytest.mark.parametrize(
    ("sql", "row"),
    [
        ("select name from T; -- who", "Ann"),
        ("WITH t AS (SELECT id + 1 AS id FROM t) FROM t", "2"),
        ("SELECT a.name FROM a.csv", "Ann"),
        ("SELECT t.* FROM main.t", "1,Ann"),
        ("PIVOT t ON name IN ('Ann') USING sum(id)", "1"),
        (
            "SELECT DISTINCT 1.10, 1e3, 'it''s;', INTERVAL 1 DAY, {'a': [id]} FROM t",
            "1.10,1000.0,it's;,1 day,{'a': [1]}",
        ),
        ("SELECT count(*) FROM information_schema.columns", "2"),
        ("SELECT column_type FROM (DESCRIBE t) LIMIT 1", "BIGINT"),
        ("SELECT NULL, '', 'a\nb'", ',"","a␊b"'),
    ],
)
def test_usual_forms_of_select_work(kit, places, sql, row):
    assert texts(kit.query("a.csv", sql)) == [row]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id FROM t WHERE id < 900",
        "SELECT id FROM t WHERE id < 900 GROUP BY id",
        "SELECT id FROM t ORDER BY tie LIMIT 900",
        "SELECT id FROM t ORDER BY random() LIMIT 900",
        "SELECT id FROM t USING SAMPLE 900",
        "SELECT id FROM t WHERE id < 900 UNION SELECT 1",
    ],
)
def test_pages_fit_together_even_from_different_workers(tmp_path_factory, sql):
    folder = tmp_path_factory.getbasetemp() / "paged"
    if not folder.exists():
        folder.mkdir()
        (folder / "a.csv").write_text(
            "id,tie,pad\n" + "".join(f"{n},{n % 3},{'x' * 600}\n" for n in range(30_000))
        )
    kit = Toolkit(folder, budget=5000)
    lines = joined(follow(kit, "query", path="a.csv", sql=sql))
    assert [label for label, _ in lines] == [str(n) for n in range(1, 901)]
    assert len({text for _, text in lines}) == 900
    # Other spacing is another query to the cache, as every query is to a new worker.
    assert texts(kit.query("a.csv", " " + sql, start=801)) == [text for _, text in lines[800:]]


def test_a_result_longer_than_what_is_kept_pages_to_its_end(root):
    pages = follow(Toolkit(root, budget=150_000), "query", path=".", sql="FROM range(50000)")
    assert [text for _, text in joined(pages)] == list(map(str, range(50_000)))
    assert "50,000 rows in the result" in header(pages[-1])
    assert notes(pages[-1]) == ["columns: range"]


def test_a_start_past_the_end_is_an_error(kit):
    assert "past the end" in failure(kit, "query", path=".", sql="FROM range(3)", start=4).message


@pytest.mark.parametrize(("budget", "length"), [(1000, 900), (20_000, 15_000)])
def test_a_row_longer_than_a_page_is_cut_and_names_the_sql_that_shows_it_whole(root, budget, length):
    kit = Toolkit(root, budget=budget)
    reply = kit.query(".", f"SELECT repeat('é', {length}) a, 'z' b")
    assert texts(reply)[0].endswith("[cut to fit]")
    sql = notes(reply)[-1].partition(": ")[2]
    pieces = csv.reader(line for page in follow(kit, "query", path=".", sql=sql) for line in texts(page))
    assert json.loads("".join(piece for (piece,) in pieces)) == {"a": "é" * length, "b": "z"}


def test_nothing_of_one_call_is_seen_by_the_next(root, kit):
    (root / "a.csv").write_text("n\n1\n")
    (root / "empty").mkdir()
    kit.query("a.csv", "FROM t")
    assert texts(kit.query("empty", "SELECT table_name FROM information_schema.tables")) == []
