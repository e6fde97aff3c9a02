"""Arrow, Avro, ORC, DuckDB and the data sets of statistics packages keep their types and labels."""

import datetime
import decimal
import shutil

import pyarrow
import pytest
from replies import failure, header, notes, rows, texts
from samples.datasets import arrow_of, avro_of, duckdb_of, in_memory, orc_of, statistics_of

from lookonly import Toolkit

DAY = datetime.date(2024, 2, 29)


def shown(kit, name):
    assert texts(kit.read(name)) == texts(kit.query(name, "FROM t"))
    return texts(kit.read(name))


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.arrow", arrow_of),
        ("a.orc", orc_of),
        ("a.avro", lambda made: avro_of(made, sync_interval=500)),
        ("a.sav", lambda made: statistics_of(made, "write_sav", row_compress=True)),
        ("a.xpt", lambda made: statistics_of(made, "write_xport")),
    ],
)
def test_a_page_may_start_anywhere(root, name, write):
    (root / name).write_bytes(write([{"n": n + 0.5} for n in range(1, 4501)]))
    kit = Toolkit(root)
    for start in (70, 1000, 2100, 4499):
        assert texts(kit.read(name, start=start, limit=2)) == [f"{start}.5", f"{start + 1}.5"]
    assert texts(kit.query(name, "SELECT count(*), max(a.n) FROM t a JOIN t b USING (n)")) == ["4500,4500.5"]


def test_arrow_types(root):
    columns = {
        "a": pyarrow.array([1_000_000_001], pyarrow.timestamp("ns")),
        "A": pyarrow.array(["007"]).dictionary_encode(),
        "half": pyarrow.array([1.5]).cast(pyarrow.float16()),
        "nested": pyarrow.array([{"x": [1]}]),
        "wide": pyarrow.array([decimal.Decimal("1.50")], pyarrow.decimal256(50, 2)),
        "none": pyarrow.nulls(1),
    }
    (root / "a.feather").write_bytes(arrow_of(pyarrow.table(columns)))
    assert shown(Toolkit(root), "a.feather") == ["1970-01-01 00:00:01.000000001,007,1.5,{'x': [1]},1.50,"]


def test_nanoseconds_that_are_lost_are_named(root):
    (root / "a.arrow").write_bytes(arrow_of(pyarrow.table({"took": pyarrow.array([1500], "duration[ns]")})))
    assert "microseconds in: took" in Toolkit(root).query("a.arrow", "FROM t")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{"version": 1}, {"compression": "zstd"}])
def test_feather(root, options):
    from pyarrow import feather

    table = pyarrow.table({"n": [1, 2], "s": ["a", None]})
    (root / "a.feather").write_bytes(in_memory(lambda to: feather.write_feather(table, to, **options)))
    assert shown(Toolkit(root), "a.feather") == ["1,a", "2,"]


def test_avro_types(root):
    link = {"type": "record", "name": "Link", "fields": [{"name": "next", "type": ["null", "Link"]}]}
    fields = {
        "day": ["null", {"type": "int", "logicalType": "date"}],
        "cost": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2},
        "either": ["long", "string"],
        "tags": {"type": "map", "values": "long"},
        "link": link,
    }
    row = {"day": DAY, "cost": decimal.Decimal("1.50"), "either": 7, "tags": {"a": 1}, "link": {"next": None}}
    (root / "a.avro").write_bytes(avro_of([row], fields, codec="deflate"))
    assert shown(Toolkit(root), "a.avro") == ['2024-02-29,1.50,7,{a=1},"{""next"": null}"']


@pytest.mark.parametrize(("name", "writer"), [("a.dta", "write_dta"), ("a.sav", "write_sav")])
def test_labels_dates_and_missing_values(root, name, writer):
    made = [{"area": 1.0, "day": DAY, "pay": 2.5}, {"area": 2.0, "day": DAY, "pay": None}]
    labels = {
        "column_labels": {"pay": "Pay by the hour"},
        "variable_value_labels": {"area": {1: "N", 2: "S"}},
    }
    (root / name).write_bytes(statistics_of(made, writer, **labels))
    kit = Toolkit(root)
    assert shown(kit, name) == ["1.0,2024-02-29,2.5", "2.0,2024-02-29,"]
    assert dict(rows(kit.outline(name)))["pay"] == "DOUBLE Pay by the hour"
    assert "area: 1=N, 2=S" in notes(kit.outline(name))
    assert "These hold codes: area" in kit.query(name, "SELECT avg(pay) FROM t")


def test_a_long_vector_is_cut_with_the_way_to_the_rest(root):
    for name, last in (("a.arrow", 0.25), ("b.arrow", 0.75)):
        (root / name).write_bytes(arrow_of([{"id": 1, "vector": [0.5] * 767 + [last]}]))
    kit = Toolkit(root)
    assert texts(kit.read("a.arrow")) == ['1,"[0.5, 0.5, 0.5, 0.5, … 768 in all]"']
    assert 'part="vector"' in kit.read("a.arrow")
    assert texts(kit.read("a.arrow", "vector"))[0].endswith('0.5, 0.25]"')
    assert "the same" not in kit.diff("a.arrow", "b.arrow")


def test_a_duckdb_view_leads_to_no_other_file(tmp_path):
    (root := tmp_path / "inside").mkdir()
    (outside := tmp_path / "other.csv").write_text("n\nhidden row\n")
    sql = (
        f"CREATE VIEW away AS FROM '{outside}'; CREATE SCHEMA s; CREATE VIEW s.big AS FROM stock WHERE n > 1"
    )
    (root / "a.duckdb").write_bytes(duckdb_of([{"n": 1}, {"n": 2}], sql))
    kit = Toolkit(root)
    assert texts(kit.read("a.duckdb")) == ["1", "2", "2"]
    assert texts(kit.query("a.duckdb", 'SELECT count(*) FROM stock, "s.big"')) == ["2"]
    assert "no other file" in failure(kit, "query", path="a.duckdb", sql="FROM away").message
    assert "cannot be read" in kit.search("hidden row")


def test_a_duckdb_view_means_its_own_tables_and_keeps_their_types(root):
    made = [{"n": 1, "b": b"\xff\\", "words": ["a, b", "it's", None], "day": DAY}]
    (root / "a.duckdb").write_bytes(duckdb_of(made, "CREATE VIEW v AS FROM stock"))
    (root / "stock.csv").write_text("n\n7\n")
    kit = Toolkit(root)
    assert texts(kit.query(".", "SELECT v.n, stock.n FROM stock, 'a.duckdb/v' v")) == ["1,7"]
    assert texts(kit.query("a.duckdb", "FROM v")) == texts(kit.query("a.duckdb", "FROM stock"))


def test_a_delta_table_goes_by_its_folder(root):
    import deltalake

    made = pyarrow.table({"n": range(10), "side": ["a b", "c"] * 5})
    deltalake.write_deltalake(root / "lake", made, partition_by="side")
    table = deltalake.DeltaTable(root / "lake")
    table.delete("n < 4")
    table.create_checkpoint()
    table.update({"n": "n + 100"}, predicate="n = 9")
    kit, sql = Toolkit(root), "SELECT side, sum(n) FROM {} GROUP BY 1 ORDER BY 1"
    for path, name in (("lake", "t"), (".", "lake"), (".", "'./lake'")):
        assert texts(kit.query(path, sql.format(name))) == ["a b,18", "c,121"]
    protocol = '{"protocol": {"minReaderVersion": 3, "readerFeatures": ["newThing"]}}'
    (root / f"lake/_delta_log/{3:020}.json").write_text(protocol)
    assert "newThing" in failure(kit, "query", path="lake", sql="FROM t").message


def test_duckdb_commits_that_are_only_in_the_log(root, tmp_path_factory):
    import duckdb

    live = tmp_path_factory.mktemp("live") / "a.db"
    with duckdb.connect(live) as connection:
        connection.execute("CREATE TABLE n AS SELECT 1; CHECKPOINT; INSERT INTO n VALUES (2)")
        connection.execute("PRAGMA disable_checkpoint_on_shutdown")
    for each in live.parent.iterdir():
        shutil.copy(each, root)
    kit = Toolkit(root)
    assert shown(kit, "a.db") == ["1", "2"]
    assert ".wal" in header(kit.read("a.db"))
