"""No call releases a POSIX lock of the program that embeds us."""

import importlib
import os
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from replies import labels, texts
from samples.documents import zip_of

from lookonly import inspecttools, readFile
from lookonly._fs import descriptors, locks

fcntl = pytest.importorskip("fcntl", reason="Windows has no POSIX locks")

TRY_LOCKS = """
import fcntl, sys
for path in sys.argv[1:]:
    try:
        fcntl.lockf(open(path, "r+b"), fcntl.LOCK_EX | fcntl.LOCK_NB)
        print(path)
    except OSError:
        pass
"""


def elsewhere(code, *words):
    return subprocess.run([sys.executable, "-Sc", code, *words], capture_output=True, text=True)


def open_descriptors():
    return len(os.listdir("/dev/fd"))


@pytest.fixture(params=["open file description locks", "none"])
def system(request, monkeypatch):
    if request.param == "none":
        monkeypatch.setattr(locks, "_GET", -1)


def test_a_search_loses_none_of_the_programs_wal_commits(root, kit):
    with closing(sqlite3.connect(root / "a.db", isolation_level=None)) as owner:
        owner.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1), (2)")
        kit.search("x")
        count = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); "
        count += "print(*c.execute('SELECT count(*) FROM t').fetchone()); c.close()"
        assert elsewhere(count, root / "a.db").stdout == "2\n"
        owner.execute("INSERT INTO t VALUES (3)")
        assert elsewhere(count, root / "a.db").stdout == "3\n"


def test_an_exclusive_transaction_still_keeps_others_out(root, kit):
    with closing(sqlite3.connect(root / "a.db", isolation_level=None)) as owner:
        owner.executescript("CREATE TABLE t (n); INSERT INTO t VALUES (1); BEGIN EXCLUSIVE; DELETE FROM t")
        assert texts(kit.read("a.db", part="t")) == ["1"]
        write = "import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=0).execute('BEGIN EXCLUSIVE')"
        assert "database is locked" in elsewhere(write, root / "a.db").stderr


def test_no_tool_releases_a_lock_on_any_file(root, kit, system):
    files = {
        "app.lock": b"",
        "script": b"#!/bin/sh\n",
        ".gitignore": b"*.tmp\n",
        "jobs.py": b"def run(): pass\n",
        "a.csv": b"n\n1\n",
        "a.zip": zip_of({"b.csv": b"n\n1\n"}),
    }
    with ExitStack() as stack:
        for name, data in files.items():
            (root / name).write_bytes(data)
            fcntl.lockf(stack.enter_context(open(root / name, "ab")), fcntl.LOCK_EX)
        os.link(root / "a.csv", root / "same.csv")
        assert "jobs.py" in kit.search("def run") and "def run" in kit.source("jobs.run")
        kit.find()
        kit.outline(".")
        for name in (*files, "same.csv", "a.zip/b.csv"):
            kit.call("read", {"path": name})
            kit.call("query", {"path": name, "sql": "FROM t"})
            readFile({"path": name}, root=root)
        tried = elsewhere(TRY_LOCKS, *(root / name for name in files))
        assert (tried.stdout, tried.stderr) == ("", "")


def test_a_lock_is_kept_by_a_program_with_one_thread(root):
    (root / "app.lock").write_text("pid\n")
    code = """
import fcntl, os, subprocess, sys, lookonly
kit = lookonly.Toolkit(sys.argv[1])
kit.search("x")
fcntl.lockf(os.open(sys.argv[1] + "/app.lock", os.O_RDWR), fcntl.LOCK_EX)
kit.search("x")
subprocess.run([sys.executable, "-c", sys.argv[2], sys.argv[1] + "/app.lock"], check=True)
"""
    assert subprocess.check_output([sys.executable, "-c", code, root, TRY_LOCKS]) == b""


@pytest.mark.skipif(sys.platform != "linux", reason="asks for the holder of a lock as Linux does")
def test_a_locked_folder_is_listed_and_stays_locked(root, kit):
    (root / "inner").mkdir()
    (root / "a.txt").write_text("a\n")
    expected = labels(kit.find())
    fd = os.open(root, os.O_RDONLY)
    try:
        fcntl.lockf(fd, fcntl.LOCK_SH)
        assert labels(kit.find()) == expected
        assert locks.holder(fd) == os.getpid()
    finally:
        os.close(fd)


def test_a_lock_taken_just_after_we_looked_for_one_is_kept(root, kit, monkeypatch):
    (root / "app.lock").write_text("pid\n")
    monkeypatch.setattr(descriptors, "_next_survey", 0.0)
    monkeypatch.setattr(locks, "holder", lambda _fd: None)
    with open(root / "app.lock", "ab") as theirs:
        fcntl.lockf(theirs, fcntl.LOCK_EX)
        kit.read("app.lock")
        assert elsewhere(TRY_LOCKS, root / "app.lock").stdout == ""


def test_descriptors_do_not_pile_up(root, kit):
    before = open_descriptors()
    for number in range(60):
        with open(root / f"{number}.lock", "w") as theirs:
            fcntl.lockf(theirs, fcntl.LOCK_EX)
            for _ in range(5):
                kit.read(f"{number}.lock")
            kit.search("x")
    assert open_descriptors() <= before + 16


def test_a_kept_descriptor_is_closed_once_the_program_is_done(root, kit, monkeypatch):
    monkeypatch.setattr(descriptors, "_IDLE_SECONDS", 0.0)
    (root / "other.txt").write_text("a\n")

    def held_after_a_call():
        descriptors._next_survey = 0.0
        kit.read("other.txt")
        return open_descriptors()

    before = held_after_a_call()
    with open(root / "app.lock", "w") as theirs:
        fcntl.lockf(theirs, fcntl.LOCK_EX)
        kit.read("app.lock")
        assert held_after_a_call() == before + 2
    assert held_after_a_call() == before


def test_showing_a_live_modules_source_keeps_the_lock_on_it(root, monkeypatch):
    (root / "only_once.py").write_text("def run():\n    return 'alone'\n")
    monkeypatch.syspath_prepend(root)
    module = importlib.import_module("only_once")
    with open(root / "only_once.py", "ab") as theirs:
        fcntl.lockf(theirs, fcntl.LOCK_EX)
        assert "'alone'" in inspecttools.symsrc("only_once.run")
        assert elsewhere(TRY_LOCKS, module.__file__).stdout == ""
