"""SQL over a large SQLite database and a wide CSV file."""

import random
import sqlite3
import time
from contextlib import closing

from bench.inputs import DATA, REGIONS, WORDS
from bench.measuring import Library, compare
from bench.peers import THEIRS
from bench.workloads import _touching, our_server

_ROWS = 5_000_000
_COLUMNS = 3000


def tables():
    _make_database()
    connecting = "import sqlite3; run = lambda sql: sqlite3.connect('orders.db').execute(sql).fetchall()"
    with our_server() as ours, Library(THEIRS / "python", connecting) as sqlite:
        contenders = {
            name: ours.calling("query", 20, path=path, sql="SELECT * FROM orders WHERE id = 77")
            for name, path in (("lookonly", "orders.db"), ("lookonly, 100 rows", "few_orders.db"))
        }
        yield compare("5 million SQLite rows: key lookup", contenders, "77,", target=3)
        totals = {
            "count": ("SELECT count(*) FROM orders", str(_ROWS)),
            "group-by": (
                "SELECT region, count(*), sum(units), sum(price) FROM orders GROUP BY region",
                str(_ROWS // len(REGIONS)),
            ),
        }
        for work, (sql, expected) in totals.items():
            contenders = {
                "lookonly": ours.calling("query", path="orders.db", sql=sql),
                "sqlite3": sqlite.evaluating(f"run({sql!r})"),
            }
            yield compare(f"5 million SQLite rows: {work}", contenders, expected, rounds=3, target=3)

    last = _make_wide_file()
    sql = "SELECT * FROM 'wide.csv' LIMIT 1"
    with our_server() as ours, Library(THEIRS / "python", "import duckdb") as duckdb:
        ours.call("query", path=".", sql="SELECT 1")
        contenders = {
            "lookonly": _touching(DATA / "wide.csv", ours.calling("query", path=".", sql=sql)),
            "DuckDB": duckdb.evaluating(f"duckdb.connect().sql({sql!r}).fetchall()"),
        }
        yield compare("First row of 3,000 columns", contenders, last, rounds=3, target=2)


def _make_database():
    for name, count in (("orders.db", _ROWS), ("few_orders.db", 100)):
        if (DATA / name).exists():
            continue
        rng = random.Random(name)
        rows = (
            (n, REGIONS[n % len(REGIONS)], rng.choice(WORDS), rng.randrange(50), rng.randrange(10_000) / 100)
            for n in range(1, count + 1)
        )
        unfinished = DATA / "unfinished.db"
        unfinished.unlink(missing_ok=True)
        with closing(sqlite3.connect(unfinished)) as database, database:
            columns = "id INTEGER PRIMARY KEY, region TEXT, item TEXT, units INTEGER, price REAL"
            database.execute(f"CREATE TABLE orders ({columns})")
            database.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?)", rows)
        unfinished.rename(DATA / name)
        time.sleep(2.1)  # until then it is read as a database that is being written


def _make_wide_file():
    """Return a cell of the first row."""
    rng = random.Random("wide")
    rows = [[str(rng.randrange(10_000)) for _ in range(_COLUMNS)] for _ in range(10)]
    rows[0][0] = "123456"
    lines = [",".join(f"c{n}" for n in range(_COLUMNS)), *map(",".join, rows)]
    (DATA / "wide.csv").write_text("\n".join(lines) + "\n")
    return rows[0][0]
