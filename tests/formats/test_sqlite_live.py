"""A reply from a database that is being written shows one committed state, and fails no writer."""

import os
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import live_database
import pytest
from replies import failure, texts

from lookonly import Toolkit
from lookonly._formats.sqlite import database as databases
from lookonly._formats.sqlite.connection import connected
from lookonly._formats.sqlite.database import Database
from lookonly._fs import Sandbox
from lookonly._fs.files import FileChanged

ROWS = 5000
FILL = f"""
CREATE TABLE t (n, filler);
WITH RECURSIVE c(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM c WHERE i < {ROWS})
INSERT INTO t SELECT 0, zeroblob(100) FROM c;
"""
SPILL = "BEGIN; UPDATE t SET n = 7 WHERE rowid > 3000; INSERT INTO t SELECT 7, filler FROM t"
modes = pytest.mark.parametrize("mode", ["WAL", "DELETE"])


@pytest.fixture
def owner(root, mode):
    connection = sqlite3.connect(root / "a.db", timeout=1, isolation_level=None, check_same_thread=False)
    with closing(connection):
        connection.executescript(f"PRAGMA synchronous=OFF; PRAGMA journal_mode={mode}; {FILL}")
        connection.execute("PRAGMA cache_size=5")
        yield connection


@pytest.fixture
def too_large_to_copy(monkeypatch):
    monkeypatch.setattr(databases, "_COPIED_AT_ONCE", 0)


@pytest.fixture(autouse=True)
def no_history(monkeypatch):
    monkeypatch.setattr(databases, "_busy_until", {})


@pytest.fixture
def quiet(monkeypatch):
    """As if the last write were long ago."""
    monkeypatch.setattr(databases, "_QUIET_SECONDS", -1)


@contextmanager
def opened(root):
    with Sandbox([str(root)]).open_file("a.db") as file:
        yield Database.of(file)


def values(database):
    with connected(database) as connection:
        return connection.execute("SELECT n, count(*) FROM t GROUP BY n").fetchall()


@contextmanager
def committing(owner):
    """Change every row, in one transaction after another."""
    stop = threading.Event()

    def write():
        while not stop.wait(0.01):
            owner.execute("UPDATE t SET n = n + 1")
            owner.execute("PRAGMA wal_checkpoint")

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write)
        try:
            yield
        finally:
            stop.set()
    writer.result()


@modes
def test_money_adds_up_while_it_is_moved(root, mode):
    live_database.run(root, mode, seconds=1.5)


@pytest.mark.parametrize("mode", ["DELETE"])
def test_a_quiet_database_that_only_grew_has_changed(root, owner, quiet):
    with pytest.raises(FileChanged), opened(root):
        owner.executescript(SPILL)


@modes
def test_a_quiet_database_is_neither_copied_nor_locked(root, owner, quiet):
    owner.execute("PRAGMA busy_timeout=0")
    with opened(root) as database:
        assert database.main.fd is not None and values(database) == [(0, ROWS)]
        owner.executescript("BEGIN EXCLUSIVE; ROLLBACK")


@modes
def test_the_state_outlasts_commits_checkpoints_and_spills(root, owner):
    owner.execute("PRAGMA busy_timeout=0")
    with opened(root) as database:
        owner.executescript(f"UPDATE t SET n = 1; PRAGMA wal_checkpoint(TRUNCATE); {SPILL}")
        assert values(database) == [(0, ROWS)]
    with opened(root) as database:
        assert values(database) == [(1, ROWS)]


@modes
@pytest.mark.parametrize("locking", ["NORMAL", "EXCLUSIVE"])
def test_a_database_that_is_always_written_answers(owner, kit, locking):
    owner.execute(f"PRAGMA locking_mode={locking}")
    twice = "SELECT count(DISTINCT n), count(*) FROM (FROM 'a.db/t' UNION ALL FROM './a.db/t')"
    with committing(owner):
        for path in (".", "a.db"):
            assert texts(kit.query(path, twice)) == [f"1,{2 * ROWS}"]


@pytest.mark.parametrize("mode", ["WAL"])
def test_a_large_wal_database_is_held_still_while_commits_go_on(root, owner, too_large_to_copy):
    owner.execute("PRAGMA busy_timeout=0")
    with opened(root) as database:
        owner.executescript("UPDATE t SET n = 1; PRAGMA wal_checkpoint; UPDATE t SET n = 2")
        assert database.main.fd is not None and values(database) == [(0, ROWS)]
    assert owner.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone() == (0, 0, 0)


@modes
def test_our_lock_yields_to_a_writer_that_waits(root, owner, too_large_to_copy):
    owner.execute("PRAGMA busy_timeout=1000")
    with pytest.raises(FileChanged), opened(root):
        owner.execute("UPDATE t SET n = 1")
        assert owner.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0
    with opened(root) as database:
        owner.execute("UPDATE t SET n = 2")
        assert values(database) == [(1, ROWS)]


@pytest.mark.parametrize("mode", ["MEMORY"])
def test_a_transaction_with_no_journal_is_not_passed_off_as_committed(owner, kit, quiet, monkeypatch):
    monkeypatch.setattr(databases, "_TRYING_SECONDS", 0)
    owner.executescript("BEGIN; UPDATE t SET n = 7")
    assert "uncommitted rows may show" in kit.read("a.db", part="t")
    owner.execute("INSERT INTO t SELECT 7, filler FROM t")
    assert "middle of a transaction" in failure(kit, "read", path="a.db", part="t").message


@pytest.mark.parametrize("mode", ["WAL"])
def test_a_denied_wal_is_an_error_that_does_not_tell_whether_it_exists(root, owner):
    kit = Toolkit(root, deny=["*-wal"])
    error = failure(kit, "query", path="a.db", sql="FROM t")
    assert error.kind == "denied" and "-wal" in error.message
    owner.close()
    assert failure(kit, "query", path="a.db", sql="FROM t").message == error.message


@pytest.mark.parametrize("mode", ["DELETE"])
def test_a_denied_journal_is_noted(root, owner):
    kit = Toolkit(root, deny=["*-wal", "*-journal"])
    for reply in (
        kit.outline("a.db"),
        kit.read("a.db", part="t"),
        kit.query("a.db", "SELECT count(*) FROM t"),
    ):
        assert "deny rule covers its -journal" in reply


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a file that not even root may read")
@pytest.mark.parametrize("mode", ["DELETE"])
@pytest.mark.parametrize("ending", ["-wal", "-journal"])
def test_an_unreadable_log_is_an_error(root, owner, kit, ending):
    os.mkfifo(root / f"a.db{ending}")
    assert f"without its {ending} file" in failure(kit, "read", path="a.db").message
