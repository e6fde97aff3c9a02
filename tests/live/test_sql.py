"""`inspect` with `sql`, against what pandas and Python compute."""

import collections
import csv
import dataclasses
import datetime
import decimal
import os

import numpy as np
import pandas as pd
import polars as pl
import pytest
from replies import failure, follow, joined, notes, rows

from lookonly import Toolkit


def run(obj, sql, **options):
    return Toolkit(namespace={"x": obj}, **options).inspect("x", sql=sql)


def lines(obj, sql="FROM t", **options):
    return [text for _, text in rows(run(obj, sql, **options))]


def test_a_group_by_over_a_million_rows_agrees_with_pandas():
    random, size = np.random.default_rng(0), 1_000_000
    cities = np.array(["Oslo", "Rome", "Köln", "東京", None], dtype=object)
    frame = pd.DataFrame(
        {
            "city": cities[random.integers(0, 5, size)],
            "units": random.integers(-(2**40), 2**40, size),
            "price": np.where(random.random(size) < 0.1, np.nan, random.random(size)),
        }
    )
    sql = "SELECT city, count(*), sum(units), count(price), avg(price), max(price) FROM t GROUP BY 1"
    found = {city: tuple(map(float, rest)) for city, *rest in csv.reader(lines(frame, sql))}
    groups = frame.fillna({"city": ""}).groupby("city")
    assert len(found) == 5
    for city, group in groups:
        mean = pytest.approx(group.price.mean(), rel=1e-12)
        assert found[city] == (len(group), group.units.sum(), group.price.count(), mean, group.price.max())


Pair = collections.namedtuple("Pair", "a b")
Record = dataclasses.make_dataclass("Record", ["a", "b"])
TABLES = {
    "pandas": pd.DataFrame({"a": [1, 2], "b": ["007", "y"]}),
    "index": pd.DataFrame({"a": [1, 2], "b": ["007", "y"]}).set_index("a"),
    "series": pd.Series(["007", "y"], index=pd.Index([1, 2], name="a"), name="b"),
    "polars": pl.DataFrame({"a": [1, 2], "b": ["007", "y"]}),
    "structured array": np.array([(1, "007"), (2, "y")], dtype=[("a", "i2"), ("b", "U3")]),
    "dicts": [{"a": 1, "b": "007"}, {"b": "y", "a": np.int8(2)}],
    "named tuples": collections.deque([Pair(1, "007"), Pair(2, "y")]),
    "dataclasses": (Record(1, "007"), Record(2, "y")),
    "dict of lists": {"a": [1, 2], "b": ["007", "y"]},
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
def test_each_kind_of_table_is_read_with_its_types(table):
    assert lines(table) == ["1,007", "2,y"]
    assert lines(table, "SELECT sum(a), min(b), count(*) FROM t") == ["3,007,2"]


MOMENT = datetime.datetime(2026, 3, 1, 12, 30, 0, 5)
OSLO = pd.Series([MOMENT, None]).dt.tz_localize("Europe/Oslo")


@pytest.mark.parametrize(
    ("column", "kind", "values"),
    [
        (pd.Series([2**62 + 1, None], dtype="Int64"), "BIGINT", [str(2**62 + 1), ""]),
        (np.array([2**64 - 1, 1], dtype="u8"), "HUGEINT", [str(2**64 - 1), "1"]),
        (np.array([np.inf, np.nan, 0.1]), "DOUBLE", ["inf", "", "0.1"]),
        (np.float32([0.1, -np.inf]), "FLOAT", ["0.1", "-inf"]),
        (pd.Series(pd.Categorical([2**62 + 1, None])), "BIGINT", [str(2**62 + 1), ""]),
        (np.ma.array([1, 2], mask=[0, 1]), "BIGINT", ["1", ""]),
        (pl.Series([float("nan"), None]), "DOUBLE", ["nan", ""]),
        (pd.Series(["a", None], dtype="category"), "VARCHAR", ["a", ""]),
        (pd.Series([True, None], dtype="boolean"), "BOOLEAN", ["true", ""]),
        (pd.Series([MOMENT, None], dtype="M8[us]"), "TIMESTAMP", [str(MOMENT), ""]),
        (np.array([1], dtype="M8[ns]"), "TIMESTAMP_NS", ["1970-01-01 00:00:00.000000001"]),
        (OSLO, "TIMESTAMP WITH TIME ZONE", ["2026-03-01 11:30:00.000005+00", ""]),
        (pl.Series([MOMENT]), "TIMESTAMP", [str(MOMENT)]),
        (pd.Series(pd.to_timedelta([90, None], unit="s")), "INTERVAL", ["00:01:30", ""]),
        ([MOMENT.date(), None], "DATE", ["2026-03-01", ""]),
        ([decimal.Decimal("0.10"), 3], "DECIMAL(38,2)", ["0.10", "3.00"]),
        ([1] * 20 + [0.5], "DOUBLE", ["1.0"] * 20 + ["0.5"]),
        ([1, "one", "\ud800"], "VARCHAR", ["1", "one", "?"]),
        ([b"ab"], "BLOB", ["ab"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_arrive_unchanged(column, kind, values):
    found = list(csv.reader(lines(column, "SELECT typeof(value), value FROM t")))
    assert found == [[kind, value] for value in values]


def test_records_may_differ_and_nest():
    records = [{"id": n} for n in range(100)] + [{"id": 100, "user": {"name": "Ada", "tags": [1, 2]}}]
    assert lines(records, "SELECT id, user.name, user.tags[1] FROM t WHERE user IS NOT NULL") == [
        '100,"""Ada""",2'
    ]
    assert lines(np.arange(6).reshape(3, 2), "SELECT sum(column1) FROM t") == ["9"]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("SELECT count(*) FROM (SELECT DISTINCT * FROM t)", ["2"]),
        ("SELECT count(COLUMNS(*)) FROM t", ["2,1"]),
        ("SELECT count(*) FROM t NATURAL JOIN t u", ["1"]),
        ("SELECT count(#2) FROM t", ["1"]),
        ("SELECT * FROM t LIMIT 1", ["1,5"]),
        ("SELECT column_type FROM (DESCRIBE t)", ["BIGINT", "BIGINT"]),
    ],
)
def test_columns_that_the_sql_does_not_name_are_there_too(sql, expected):
    assert lines([{"qq": 1, "zz": 5}, {"qq": 1, "zz": None}], sql) == expected


def test_footers_lead_through_every_row():
    kit = Toolkit(namespace={"x": list(range(500))}, budget=1000)
    kit.inspect("x")
    pages = follow(kit, "inspect", expression="_last[100:]", sql="FROM t")
    assert [text for _, text in joined(pages)] == list(map(str, range(100, 500)))


def test_secrets_are_masked_before_sql_sees_them():
    records = [{"password": "hunter2", "url": "db://a:hunter2@h", "more": {"api_key": "hunter2"}}]
    for table in (records, pd.DataFrame(records), pl.DataFrame(records)):
        reply = run(table, "FROM t")
        assert "hunter2" not in reply
        assert "password, url, more" in notes(reply)[0]
        assert run(table, "FROM t", mask=False).count("hunter2") == 3


@pytest.mark.parametrize(
    "sql",
    [
        "FROM 'a.csv'",
        "FROM a",
        "FROM read_csv('{}')",
        "FROM read_text('{}')",
        "COPY t TO '{}'",
        "DROP TABLE t",
    ],
)
def test_no_file_can_be_reached_and_nothing_but_a_select_runs(root, sql):
    (root / "a.csv").write_text("word\nclassified\n")
    kit = Toolkit(root, namespace={"x": [1]})
    error = failure(kit, "inspect", expression="x", sql=sql.format(root / "a.csv"))
    assert error.kind in ("bad_argument", "denied") and "classified" not in error.message
    assert (root / "a.csv").read_text() == "word\nclassified\n"


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"expression": ""}, "needs an expression"),
        ({"expression": "x[0]['price']"}, "is no table"),
        ({"expression": "x[:0]"}, "is empty"),
        ({"expression": "cube"}, "3 dimensions"),
        ({"expression": "x", "search": "a"}, "not both"),
        ({"expression": "x", "sql": "SELECT prise FROM t"}, "price BIGINT"),
    ],
)
def test_a_failure_names_its_cause(arguments, says):
    kit = Toolkit(namespace={"x": [{"price": 1}], "cube": np.zeros((2, 2, 2))})
    assert says in failure(kit, "inspect", **{"sql": "FROM t", **arguments}).message


def test_a_dict_is_its_keys_and_values():
    needs = {"build": ["fetch", "lint"], "lint": [], "ship": ["build"]}
    steps = "SELECT unnest(value::VARCHAR[]) AS step FROM t"
    assert lines(needs, f"SELECT step FROM ({steps}) WHERE step NOT IN (SELECT key FROM t)") == ["fetch"]
    assert lines(collections.Counter("banana"), "SELECT arg_max(key, value), sum(value) FROM t") == ["a,6"]


def test_a_value_under_a_secret_key_is_masked_from_sql(monkeypatch):
    settings = {"host": "db", "password": "hunter22", "api_keys": ["hunter22"]}
    assert lines(settings, "SELECT count(*) FROM t WHERE value LIKE '%hunter%'") == ["0"]
    monkeypatch.setenv("PLAIN_NAME", "hunter22")
    assert lines(os.environ, "SELECT count(*) FROM t WHERE value LIKE '%hunter%'") == ["0"]
