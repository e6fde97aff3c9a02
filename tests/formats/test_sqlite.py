import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest
from replies import failure, follow, header, joined, labels, notes, rows, texts
from samples.documents import zip_of
from samples.tables import ledger, sqlite_of

from lookonly import Toolkit
from lookonly._formats.sqlite.database import Database
from lookonly._formats.sqlite.table import SqliteTable
from lookonly._fs import Sandbox

SHOP = """
CREATE TABLE shop (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE sale (shop INTEGER REFERENCES shop (id), amount REAL, receipt BLOB);
CREATE INDEX by_amount ON sale (amount);
CREATE VIEW large AS SELECT amount FROM sale WHERE amount > 2;
INSERT INTO shop VALUES (7, 'North, upper'), (9, '');
INSERT INTO sale VALUES (7, 9.5, x'cafe'), (9, 1.5, zeroblob(2048)), (NULL, NULL, NULL);
"""
COUNT_TO = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {}) SELECT n FROM c"


@pytest.fixture
def owner(root):
    """The connection of the program that owns a.db."""
    with closing(sqlite3.connect(root / "a.db", isolation_level=None)) as connection:
        connection.execute("PRAGMA synchronous=OFF")
        yield connection


def snapshot(folder):
    return {path.name: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.iterdir()}


def test_rows_are_csv_and_null_differs_from_empty(owner, kit):
    owner.executescript(SHOP)
    reply = kit.read("a.db", part="shop")
    assert notes(reply) == ["shop", "columns: id,name"]
    assert rows(reply) == [("1", '7,"North, upper"'), ("2", '9,""')]
    assert texts(kit.read("a.db", part="sale")) == [
        "7,9.5,x'cafe'",
        "9,1.5,<blob 2.0 KB: 0000000000000000…>",
        ",,",
    ]


def test_the_outline_gives_tables_then_columns_and_sql(owner, kit):
    owner.executescript(SHOP)
    assert rows(kit.outline("a.db"))[:3] == [
        ("shop", "table · 2 rows · id INTEGER PRIMARY KEY, name TEXT"),
        ("sale", "table · 3 rows · shop INTEGER → shop.id, amount REAL, receipt BLOB"),
        ("large", "view · amount REAL"),
    ]
    reply = kit.outline("a.db", part="sale")
    assert labels(reply) == ["sale.shop", "sale.amount", "sale.receipt"]
    assert "CREATE INDEX by_amount ON sale (amount)" in notes(reply)


def test_a_column_keeps_the_tables_order_and_numbers(owner, kit):
    owner.executescript(SHOP)
    assert rows(kit.read("a.db", part="sale.amount")) == [("1", "9.5"), ("2", "1.5"), ("3", "")]
    assert "Did you mean sale.amount" in failure(kit, "read", path="a.db", part="sale.amont").message


@pytest.mark.parametrize(
    "making",
    [
        "CREATE TABLE t (n INTEGER PRIMARY KEY); INSERT INTO t {}",
        "CREATE TABLE t (n PRIMARY KEY) WITHOUT ROWID; INSERT INTO t {}",
        "CREATE TABLE t (rowid); INSERT INTO t {}",
        "CREATE VIEW t AS {}",
    ],
)
def test_footers_show_every_row_once(root, owner, making):
    owner.executescript(making.format(COUNT_TO.format(1500).replace("SELECT n FROM", "SELECT 3 * n FROM")))
    kit = Toolkit(root, budget=2000)
    expected = [(str(number), str(3 * number)) for number in range(1, 1501)]
    assert joined(follow(kit, "read", path="a.db", part="t")) == expected
    assert rows(kit.read("a.db", part="t", start=-2)) == expected[-2:]
    assert "1,500" in failure(kit, "read", path="a.db", part="t", start=1501).message


def test_wal_commits_are_shown_and_the_folder_stays_as_it_was(root, owner, kit, tmp_path):
    owner.executescript(f"""
        PRAGMA journal_mode=WAL; PRAGMA cache_size=1; CREATE TABLE t (n); INSERT INTO t VALUES ('kept');
        BEGIN; INSERT INTO t {COUNT_TO.format(20_000)};
    """)
    # As a crash or a backup leaves it, with no -shm file.
    copy = shutil.copytree(root, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm"))
    for folder in (root, copy):
        before = snapshot(folder)
        reply = Toolkit(folder).read("a.db", part="t")
        assert texts(reply) == ["kept"] and "-wal" in header(reply)
        assert snapshot(folder) == before
    owner.execute("COMMIT")
    assert "20,001 rows" in kit.outline("a.db")


def test_a_closed_wal_database_gains_no_side_files(root, owner, kit):
    owner.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
    owner.close()
    before = snapshot(root)
    assert texts(kit.read("a.db", part="t")) == ["1"]
    assert snapshot(root) == before and list(before) == ["a.db"]


def test_the_wal_is_found_through_a_link_and_in_an_archive(root, owner, kit):
    owner.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1)")
    (root / "all.zip").write_bytes(
        zip_of({name: (root / name).read_bytes() for name in ("a.db", "a.db-wal")})
    )
    (root / "latest.sqlite").symlink_to("a.db")
    for path in ("latest.sqlite", "all.zip/a.db"):
        assert texts(kit.read(path, part="t")) == ["1"]


def test_an_unfinished_transaction_is_undone_in_memory(root, owner, kit):
    owner.executescript(f"""
        CREATE TABLE t (n); INSERT INTO t {COUNT_TO.format(20_000)};
        PRAGMA cache_size=1; BEGIN; UPDATE t SET n = 'uncommitted';
    """)
    before = snapshot(root)
    assert b"uncommitted" in before["a.db"][0]
    reply = kit.read("a.db", part="t", limit=2)
    assert texts(reply) == ["1", "2"] and "unfinished transaction" in header(reply)
    assert snapshot(root) == before


def test_what_only_the_owner_understands_spares_the_rest(owner, kit):
    owner.create_collation("LOCALIZED", lambda a, b: (a > b) - (a < b))
    owner.executescript("""
        CREATE TABLE "odd ""one"" t" (name TEXT COLLATE LOCALIZED PRIMARY KEY, note) WITHOUT ROWID;
        INSERT INTO "odd ""one"" t" VALUES ('a', 1), ('b', CAST(x'62ff' AS TEXT));
        CREATE VIEW own AS SELECT private_function(1);
        CREATE VIEW gone AS SELECT * FROM dropped;
        PRAGMA writable_schema=ON;
        INSERT INTO sqlite_schema VALUES ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING vectors(x)');
    """)
    reply = kit.read("a.db")
    assert texts(reply)[:2] == ["a,1", "b,b\ufffd"]
    assert sum("cannot be read" in note for note in notes(reply)) == 3
    assert "no such module: vectors" in kit.outline("a.db")


def test_an_endless_view_costs_one_reply(root, owner):
    owner.executescript(
        f"CREATE VIEW v AS SELECT max(n) FROM ({COUNT_TO.format('n + 1')}); CREATE TABLE t (n)"
    )
    assert labels(Toolkit(root).outline("a.db"))[:2] == ["t", "v"]
    assert failure(Toolkit(root, timeout=0.3), "read", path="a.db", part="v").kind == "timeout"
    assert "It has no rows." in notes(Toolkit(root).read("a.db", part="t"))


def test_typed_rows_are_the_stored_values(root, owner):
    owner.executescript(SHOP)
    found = SqliteTable(Database.of(Sandbox([str(root)]).open_file("a.db")), "sale")
    amount = [column.name for column in found.columns()].index("amount")
    assert found.columns()[amount].declared == "REAL"
    assert [row[amount] for row in found.rows()] == [9.5, 1.5, None]


def test_a_compressed_database_under_any_name_is_read(root, kit):
    (root / "dump.bak.gz").write_bytes(gzip.compress(sqlite_of(ledger("figs"))))
    assert len(rows(kit.read("dump.bak.gz", part="Orders"))) == 40


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: data[:5000], "truncated"),
        (lambda data: data[:50], "truncated"),
        (lambda data: data[:4096] + b"\xff" * 4096 + data[8192:], "corrupt"),
        (lambda data: data[:16] + b"\xff" * 8 + data[24:], "corrupt"),
    ],
)
def test_a_damaged_database_is_called_that(root, kit, spoil, cause):
    (root / "a.db").write_bytes(spoil(sqlite_of(ledger("figs"))))
    error = failure(kit, "read", path="a.db")
    assert error.kind == "bad_format" and cause in error.message
