"""What a root in an object store fetches, and how long a search of it takes: `python -m bench.stores`."""

import random
import sys
import tempfile
import time
from pathlib import Path

import pyarrow
import pyarrow.parquet

from bench.inputs import DATA, MB
from bench.measuring import Server
from bench.report import size
from tests.stores import BUCKET, NO_SERVER, WEED, Proxy, Store, point_at, running_store

OBJECTS, DELAY = 1000, 0.03


def main():
    if not WEED:
        sys.exit(NO_SERVER)
    DATA.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_store(Path(scratch)) as store,
        Proxy(store.port) as proxy,
    ):
        point_at(proxy.server_port)
        with Server(sys.executable, "-m", "lookonly", "serve", f"s3://{BUCKET}") as server:
            server.call("find")  # loads the client
            print("| Work | Cost | Of | Share | Target |\n| --- | --- | --- | --- | --- |")
            _searches(store, proxy, server)  # first, while the store is not busy with large uploads
            _tail(store, proxy, server, Path(scratch) / "app.log")
            _column(store, proxy, server, Path(scratch) / "wide.parquet")


def _tail(store, proxy, server, path):
    with open(path, "wb") as log:
        log.writelines([b"2026-01-23 16:18:27 INFO all is well\n" * 28_340] * 1024 + [b"the end\n"])
    _fetched(
        "Last 100 lines of a log",
        store,
        proxy,
        path,
        "the end",
        server.calling("read", path=path.name, start=-100),
    )


def _column(store, proxy, server, path):
    rng = random.Random(0)
    column = [rng.getrandbits(40) for _ in range(200 * MB // 800)]
    table = pyarrow.table(dict.fromkeys((f"c{number}" for number in range(100)), pyarrow.array(column)))
    pyarrow.parquet.write_table(table, path, row_group_size=25_000, use_dictionary=False, compression="none")
    call = server.calling("query", path=path.name, sql="SELECT sum(c50) FROM t")
    _fetched("Sum of one of 100 Parquet columns", store, proxy, path, str(sum(column)), call)


def _fetched(work, store, proxy, path, expected, call):
    with open(path, "rb") as file:
        store.put({path.name: file})
    before, whole = proxy.fetched, path.stat().st_size
    path.unlink()
    reply = call().reply
    assert expected in reply, reply
    _row(work, proxy.fetched - before, whole, size)


def _searches(store, proxy, server):
    layouts = {
        "one folder": [f"flat/{number}.txt" for number in range(OBJECTS)],
        "100 folders": [f"tree/{number // 10}/{number}.txt" for number in range(OBJECTS)],
    }
    for keys in layouts.values():
        store.put({key: b"some words on a line\n" * 50 + key.encode() + b"\n" for key in keys})
    proxy.delay = DELAY
    client, began = Store(proxy.server_port).client, time.perf_counter()
    for key in layouts["one folder"]:
        client.get_object(Bucket=BUCKET, Key=key)["Body"].read()
    one_by_one = time.perf_counter() - began
    for layout, keys in layouts.items():
        sample = server.calling("search", pattern=keys[-1], path=keys[-1].partition("/")[0])()
        assert sample.reply.endswith(f"\t{keys[-1]}\n[end]"), sample.reply
        work = (
            f"Search {OBJECTS:,} objects in {layout} ({sample.cpu:.1f} s of CPU), against fetching one by one"
        )
        _row(work, sample.wall, one_by_one, "{:.1f} s".format)
    proxy.delay = 0


def _row(work, cost, whole, shown):
    verdict = "met" if cost < whole / 10 else "**missed**"
    print(f"| {work} | {shown(cost)} | {shown(whole)} | {cost / whole:.2%} | < 10%: {verdict} |", flush=True)


main()
