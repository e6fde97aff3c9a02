"""What SQLite does for a query must not change its answer."""

import csv
import os
import random
import sqlite3
from contextlib import closing

import pytest
from replies import failure, follow, joined, notes, texts

ROWS = 1300  # more than types are judged from
COLUMNS = (
    "id INTEGER PRIMARY KEY, n INT, price REAL, x REAL, name TEXT COLLATE NOCASE, code STRING, day DATE, "
    "seen DATETIME, loose, data BLOB"
)
NAMES = ["Ann", "ann", "ANN", "Bob", "bob ", "", "é", "a%b", "a_b", "10", "9", None]
STRAYS = {
    "n": ["", "NA", "1,000", 2.5, b"\1", 2**63 - 1],
    "price": [0.125, "", float("inf"), 1e17],
    "name": [b"Ann", "a\0nn"],
    "code": [5, 1.5],
    "day": ["", " 2024-01-05", "05/01/2024", "2024-01-05 10:00"],
    "seen": ["2024-01-06T01:00:00+09:00", 1704412800],
    "loose": [1.0, "1"],
}
TESTS = [
    *("id = 1200", "id > 1290", "7 >= id", "id IN (3, 1250, 9999)", "id BETWEEN 1001 AND 1010", "id = -1"),
    *("n = 3", "n <> 3", "n > 2.5", "n >= 900", "n IS NULL", "n IS NOT NULL", "n % 2 = 0", "loose = 1"),
    *("price < 0.3", "price = 1.1", "price >= 4", "x > 0.5", "name = 'Ann'", "name < 'a'", "name >= 'é'"),
    *("name = 'bob'", "name IN ('', '10')", "name <> 'ann'", "name LIKE 'a%'", "name LIKE '%nn'"),
    *("name LIKE 'a_b'", "code = 'k1'", "code < '5'", "code = '5'", "name IS NULL", "(n = 1 OR n = 2)"),
    *("day = '2024-01-05'", "day > DATE '2024-01-20'", "day IS NULL", "seen < '2024-01-05 20:00'"),
]
TOTALS = [
    *("count(*)", "count(n)", "count(name)", "sum(n)", "avg(n)", "min(n)", "max(id)", "sum(price)"),
    *("avg(price)", "max(price)", "round(sum(x), 6)", "count(DISTINCT name)", "max(name)", "median(id)"),
    *("sum(id) + count(*)", "sum(id * 2)", "count(*) FILTER (WHERE id > 5)", "max(day)"),
]
KEYS = ["name", "n", "code", "loose", "day", "lower(name)", "name, n"]
ORDERS = [
    "id DESC",
    "n DESC, id",
    "n, id",
    "price DESC, id",
    "name, id",
    "seen DESC, id",
    "n NULLS FIRST, id",
]


def make(path, rng, strays=(), encoding="UTF-8"):
    def row(number):
        day = f"2024-01-{rng.randint(1, 28):02}"
        return (
            *(number, rng.choice([None, -4, 0, 1, 2, 3]), rng.randrange(500) / 100, rng.random()),
            *(rng.choice(NAMES), rng.choice(["k1", "k2", "1a"]), rng.choice([day] * 9 + [None])),
            *(f"{day} {rng.randrange(24):02}:00:00", rng.choice([1, 2]), rng.randbytes(2)),
        )

    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"""
            PRAGMA encoding = '{encoding}';
            CREATE TABLE item ({COLUMNS});
            CREATE INDEX by_n ON item (n);
            CREATE INDEX by_name ON item (name);
            CREATE INDEX by_day ON item (day);
            CREATE VIEW seen AS SELECT * FROM item;
            CREATE TABLE padding AS SELECT zeroblob(2200000);
        """)
        database.executemany(f"INSERT INTO item VALUES ({', '.join('?' * 10)})", map(row, range(1, ROWS + 1)))
        for column in strays:
            change = (rng.choice(STRAYS[column]), rng.randint(1100, ROWS))
            database.execute(f"UPDATE item SET {column} = ? WHERE id = ?", change)


def statement(rng):
    tests = " AND ".join(rng.sample(TESTS, rng.choice([0, 1, 1, 2])))
    where = tests and f"WHERE {tests}"
    source, join = f"{{}} t {where}", rng.choice(["LEFT", "RIGHT", "INNER"])
    totals, key = ", ".join(rng.sample(TOTALS, 2)), rng.choice(KEYS)
    return rng.choice(
        [
            f"SELECT {totals} FROM {source}",
            f"SELECT {key}, {totals} FROM {source} GROUP BY {key}",
            f"SELECT {key}, sum(n) AS n FROM {source} GROUP BY ALL HAVING count(*) > 1 ORDER BY ALL",
            f"SELECT DISTINCT {key} FROM {source}",
            f"SELECT id, name, data FROM {source} ORDER BY {rng.choice(ORDERS)} LIMIT 4 OFFSET 1",
            f"SELECT id, code FROM {source} LIMIT {rng.choice([0, 3, 1200])}",
            f"SELECT count(*), count(k) FROM (SELECT 3 k) u {join} JOIN {{}} t ON n = k {where}",
        ]
    )


def outcome(kit, sql):
    reply = kit.call("query", {"path": "a.db", "sql": sql})
    if reply.error:
        return reply.error.kind, []
    pages = follow(kit, "query", path="a.db", sql=sql) if reply.next else [reply]
    return notes(reply)[-1], [text for _, text in joined(pages)]


def values(lines):
    def value(cell):
        try:
            return pytest.approx(float(cell), rel=1e-14)
        except ValueError:
            return cell

    return [list(map(value, row)) for row in csv.reader(line or '""' for line in lines)]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOOKONLY_SEEDS", 3))))
def test_answers_are_those_of_reading_every_row(root, kit, seed):
    rng = random.Random(seed)
    strays = rng.sample(list(STRAYS), 4) if seed % 2 else ()
    make(root / "a.db", rng, strays, "UTF-16le" if seed % 4 == 2 else "UTF-8")
    for number in range(12):
        os.utime(root / "a.db", (number, number))  # forget the types that the last query widened
        sql = statement(rng)
        pushed = outcome(kit, sql.format("seen" if number % 5 == 0 and "LIMIT" not in sql else "item"))
        plain = outcome(kit, sql.format("(FROM item)"))
        assert pushed[0] == plain[0], sql
        if strays or "avg" in sql:  # a stray in a row that is filtered out no longer widens its column
            assert values(pushed[1]) == values(plain[1]), sql
        else:
            assert pushed[1] == plain[1], sql


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT count(*), sum(n), min(n), max(id), round(avg(price), 6) FROM item WHERE id > 10",
        "SELECT code, count(n), round(sum(price), 2) FROM item GROUP BY code ORDER BY 1",
        "SELECT id, code FROM item WHERE n = 3 AND day >= '2024-01-27' ORDER BY id DESC LIMIT 5",
    ],
)
def test_answers_are_those_of_sqlite(root, kit, sql):
    make(root / "a.db", random.Random(0))
    with closing(sqlite3.connect(root / "a.db")) as database:
        expected = [",".join(map(str, row)) for row in database.execute(sql)]
    assert values(texts(kit.query("a.db", sql))) == values(expected)


def test_totals_have_the_types_that_duckdb_gives(root, kit):
    make(root / "a.db", random.Random(0))
    totals = ("count(*)", "sum(n)", "avg(n)", "min(n)", "sum(price)", "avg(price)", "max(price)", "sum(x)")
    sql = f"SELECT {', '.join(f'typeof({each})' for each in totals)} FROM "
    assert texts(kit.query("a.db", sql + "item")) == texts(kit.query("a.db", sql + "(FROM item)"))


@pytest.mark.parametrize(
    ("last", "sql", "expected"),
    [
        ("'1,000'", "SELECT id FROM t WHERE n = 1000 AND id > 1000", "1300"),
        ("''", "SELECT count(*) FROM t WHERE n IS NULL", "1"),
        ("''", "SELECT count(n) FROM t", "1299"),
        ("'many'", "SELECT count(*) FROM t WHERE n > 0", "1299"),
        ("0.5", "SELECT sum(n) FROM t", "844350.5"),
        ("9223372036854775807", "SELECT sum(n) FROM t", str(844350 + 2**63 - 1)),
        ("7", "SELECT count(*) FROM t NATURAL JOIN (SELECT 7 AS n)", "2"),
        ("7", "SELECT t FROM t WHERE id = 1300", "\"{'id': 1300, 'n': 7}\""),
        ("7", "SELECT #2 FROM read_csv('t', all_varchar=true) WHERE id = '1300'", "7"),
        ("7", "SELECT count(*) FROM t a, t b WHERE a.id = 1 AND b.id > 1298", "2"),
        ("7", "SELECT count(*), count(DISTINCT 1) FROM t WHERE n IS NULL", "0,0"),
        ("7", "SELECT -id AS n FROM t ORDER BY n LIMIT 1", "-1300"),
    ],
)
def test_what_sqlite_would_get_wrong_is_left_to_duckdb(root, kit, last, sql, expected):
    with closing(sqlite3.connect(root / "a.db")) as database, database:
        database.executescript("CREATE TABLE t (id INTEGER PRIMARY KEY, n INT); CREATE TABLE padding (x);")
        database.execute("INSERT INTO padding VALUES (zeroblob(2200000))")
        database.executemany("INSERT INTO t VALUES (?, ?)", ((n, n) for n in range(1, ROWS)))
        database.execute(f"INSERT INTO t VALUES ({ROWS}, {last})")
    assert texts(kit.query("a.db", sql)) == [expected]


def test_an_empty_text_among_truth_values_is_null(root, kit):
    with closing(sqlite3.connect(root / "a.db")) as database:
        database.executescript("CREATE TABLE t (ok); INSERT INTO t VALUES ('true'), ('False'), ('');")
    assert texts(kit.query("a.db", "SELECT count(*) FROM t WHERE ok IS NULL")) == ["1"]
    assert "t(ok BOOLEAN)" in failure(kit, "query", path="a.db", sql="SELECT ok, count(*) FROM t").message


def test_lookups_and_totals_reach_the_indexes(root, kit):
    """The table has a ruined page, so only a query that does not read it through can succeed."""
    path = root / "a.db"
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, n INT, mail TEXT, day DATE, note TEXT)")
        rows = ((n, n // 2, f"u{n}", f"{2000 + n // 10}-01-01", f"<{n}>" * 100) for n in range(6000))
        database.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", rows)
        database.executescript(
            "CREATE INDEX a ON t (n); CREATE INDEX b ON t (mail); CREATE INDEX c ON t (day);"
        )
    data = bytearray(path.read_bytes())
    page = data.index(b"<3000>" * 100) // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    path.write_bytes(data)
    assert failure(kit, "query", path="a.db", sql="SELECT max(note) FROM t").kind == "bad_format"
    for sql, expected in {
        "SELECT length(note) FROM t WHERE id = 5000": ["600"],
        "SELECT id, length(note) FROM t WHERE n = 2500": ["5000,600", "5001,600"],
        "SELECT length(note) FROM t WHERE mail = 'u5000'": ["600"],
        "SELECT max(length(note)) FROM t WHERE mail LIKE 'u500%'": ["600"],
        "SELECT max(length(note)) FROM t WHERE day = '2500-01-01'": ["600"],
        "SELECT id, length(note) FROM t ORDER BY id DESC LIMIT 1": ["5999,600"],
        "SELECT count(*) FROM t": ["6000"],
        "SELECT n, count(*) FROM t GROUP BY n ORDER BY n DESC LIMIT 1": ["2999,2"],
    }.items():
        assert texts(kit.query("a.db", sql)) == expected


def test_a_view_may_search_a_full_text_table(root, kit):
    import apsw

    with closing(apsw.Connection(str(root / "a.db"))) as database:
        database.execute("""
            CREATE VIRTUAL TABLE page USING fts5(body);
            INSERT INTO page VALUES ('a red fox'), ('a blue jay');
            CREATE VIEW red AS SELECT highlight(page, 0, '<', '>') AS body FROM page WHERE page MATCH 'red'
                ORDER BY bm25(page);
        """)
    assert texts(kit.query("a.db", "FROM red")) == texts(kit.read("a.db", part="red")) == ["a <red> fox"]


def test_a_view_of_an_untyped_column_holds_no_blobs(root, kit):
    with closing(sqlite3.connect(root / "a.db")) as database:
        database.executescript("""
            CREATE TABLE a (n, data BLOB); INSERT INTO a VALUES (1, x'00ff');
            CREATE VIEW b AS SELECT * FROM a;
        """)
    assert texts(kit.query("a.db", "SELECT n + 1, octet_length(data) FROM b")) == ["2,2"]


def test_a_table_named_t_is_found_beside_another(root, kit):
    with closing(sqlite3.connect(root / "a.db")) as database:
        database.executescript("CREATE TABLE a AS SELECT 1 AS n; CREATE TABLE t AS SELECT 2 AS n;")
    assert texts(kit.query("a.db", "FROM t")) == texts(kit.query(".", "FROM 'a.db/t'")) == ["2"]
