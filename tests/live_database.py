"""Reads a SQLite database while a writer works on it, for a minute in each mode: `make live-database`.

The writer moves money between accounts, rolls back large transactions and checkpoints. `read` and `query`
run from a real server and from the writer's own process, and every sum that they show must be the same.
"""

import asyncio
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from replies import texts
from servers import stdio_client, text_of

from lookonly import Toolkit

ACCOUNTS, BALANCE = 400, 1000
# Each balance is on a page of its own, and each transfer also changes a second table.
BANK = f"""
CREATE TABLE account (id INTEGER PRIMARY KEY, balance INTEGER, filler BLOB);
CREATE TABLE transfer (amount INTEGER);
CREATE TABLE moved (total INTEGER);
CREATE TABLE scratch (filler BLOB);
INSERT INTO moved VALUES (0);
WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < {ACCOUNTS})
INSERT INTO account SELECT n, {BALANCE}, zeroblob(3000) FROM c;
"""
ACROSS_TABLES = """
SELECT (SELECT sum(balance) FROM 'bank.db/account')
    + (SELECT coalesce(sum(amount), 0) FROM 'bank.db/transfer')
    - (SELECT total FROM 'bank.db/moved') + (SELECT count(*) FROM 'bank.db/scratch')
"""
CALLS = [
    ("read", {"path": "bank.db", "part": "account.balance"}),
    ("query", {"path": "bank.db", "sql": "SELECT sum(balance) FROM account"}),
    ("query", {"path": ".", "sql": ACROSS_TABLES}),
]


def write(path, stop):
    """Return the number of transactions. Any wait of over a second raises."""
    chance = random.Random(1)
    done = 0
    with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as bank:
        bank.executescript("PRAGMA cache_size=20; PRAGMA synchronous=OFF")
        while not stop.wait(0.002):
            done += 1
            bank.execute("BEGIN IMMEDIATE")
            if done % 25 == 0:
                bank.execute("UPDATE account SET balance = balance + 1")
                bank.execute("INSERT INTO scratch SELECT zeroblob(20000) FROM account")
                bank.execute("ROLLBACK")
                continue
            amount = chance.randint(1, 50)
            for change in (amount, -amount):
                who = chance.randint(1, ACCOUNTS)
                bank.execute("UPDATE account SET balance = balance + ? WHERE id = ?", (change, who))
            bank.execute("INSERT INTO transfer VALUES (?)", (amount,))
            bank.execute("UPDATE moved SET total = total + ?", (amount,))
            bank.execute("COMMIT")
            if done % 20 == 1:
                mode = chance.choice(["PASSIVE", "FULL", "RESTART", "TRUNCATE"])
                is_blocked = bank.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0]
                assert not is_blocked, f"a {mode} checkpoint timed out"
    return done


def verdict(reply):
    if reply.startswith("error:"):
        return reply
    return "right" if sum(map(int, texts(reply))) == ACCOUNTS * BALANCE else "wrong"


def from_this_process(root, seconds):
    kit, verdicts = Toolkit(root), Counter()
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        verdicts.update(verdict(kit.call(tool, arguments)) for tool, arguments in CALLS)
    return verdicts


async def from_a_server(root, seconds):
    verdicts = Counter()
    async with stdio_client(root) as client:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            for tool, arguments in CALLS:
                verdicts[verdict(text_of(await client.call_tool(tool, arguments)))] += 1
    return verdicts


def run(root, journal_mode, seconds):
    path, stop = root / "bank.db", threading.Event()
    with closing(sqlite3.connect(path)) as bank:
        bank.executescript(f"PRAGMA journal_mode={journal_mode}; {BANK}")
    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write, path, stop)
        try:
            own = threads.submit(from_this_process, root, seconds)
            readers = {"server": asyncio.run(from_a_server(root, seconds)), "own process": own.result()}
        finally:
            stop.set()
    print(f"{journal_mode}: {writer.result()} transactions", *(f"{k}: {dict(v)}" for k, v in readers.items()))
    for verdicts in readers.values():
        assert not verdicts["wrong"] and verdicts["right"] >= 0.99 * verdicts.total() > 0, verdicts
    with closing(sqlite3.connect(path)) as bank:
        assert bank.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert bank.execute("SELECT sum(balance) FROM account").fetchone() == (ACCOUNTS * BALANCE,)


if __name__ == "__main__":
    for mode in sys.argv[2:] or ("WAL", "DELETE"):
        with tempfile.TemporaryDirectory() as folder:
            run(Path(folder), mode, float(sys.argv[1]) if sys.argv[1:] else 60)
