"""What a root in an object store fetches, and how long a search of it takes, with SeaweedFS on loopback."""

import random
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from bench.inputs import MB
from bench.measuring import Comparison, Library, Server, compare
from bench.report import size
from tests.stores import BUCKET, NO_SERVER, WEED, Proxy, point_at, running_store

_OBJECTS, _DELAY, _MOST_SHARE = 1000, 0.03, 0.1
_ROOT = f"s3://{BUCKET}"
_FETCHING = f"""
import botocore.session
client = botocore.session.Session().create_client("s3")
fetch = lambda key: client.get_object(Bucket={BUCKET!r}, Key=key)["Body"].read()
"""


def object_store():
    if not WEED:
        yield Comparison(
            "An S3 root", dict.fromkeys(("lookonly", "fetching one by one"), f"not run: {NO_SERVER}")
        )
        return
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_store(Path(scratch)) as store,
        Proxy(store.port) as proxy,
    ):
        point_at(proxy.server_port)
        yield from _searches(store, proxy)  # first, while the store is not busy with large uploads
        yield _tail(store, proxy, Path(scratch) / "app.log")
        yield _column(store, proxy, Path(scratch) / "wide.parquet")


@contextmanager
def _new_server(root):
    """A server that has its client loaded and no object cached. The tests' environment has the s3 extra."""
    with Server(sys.executable, "-m", "lookonly", "serve", root) as server:
        server.call("outline", path="nothing")
        yield server


def _searches(store, proxy):
    layouts = {
        "one folder": [f"flat/{number}.txt" for number in range(_OBJECTS)],
        "100 folders": [f"tree/{number // 10}/{number}.txt" for number in range(_OBJECTS)],
    }
    for keys in layouts.values():
        store.put({key: b"some words on a line\n" * 50 + key.encode() + b"\n" for key in keys})
    proxy.delay = _DELAY
    for layout, keys in layouts.items():
        last = keys[-1]

        def search(last=last):
            with _new_server(_ROOT) as server:
                return server.calling("search", pattern=last, path=last.partition("/")[0])()

        with Library(sys.executable, _FETCHING) as botocore:
            fetching = botocore.evaluating(f"[fetch(key) for key in {keys}][-1]")
            contenders = {"lookonly": search, "fetching one by one": fetching}
            expected = dict(zip(contenders, (f"\t{last}\n[end]", last), strict=True))
            work = f"Search {_OBJECTS:,} S3 objects in {layout}, {_DELAY * 1000:.0f} ms away"
            yield compare(work, contenders, expected, rounds=3, target=_MOST_SHARE)
    proxy.delay = 0


def _tail(store, proxy, path):
    with open(path, "wb") as log:
        log.writelines([b"2026-01-23 16:18:27 INFO all is well\n" * 28_340] * 1024 + [b"the end\n"])
    return _fetched("Last 100 lines of a log in S3", store, proxy, path, "the end", "read", start=-100)


def _column(store, proxy, path):
    import pyarrow.parquet

    rng = random.Random(0)
    column = [rng.getrandbits(40) for _ in range(200 * MB // 800)]
    table = pyarrow.table(dict.fromkeys((f"c{number}" for number in range(100)), pyarrow.array(column)))
    pyarrow.parquet.write_table(table, path, row_group_size=25_000, use_dictionary=False, compression="none")
    work, sql = "Sum of one of 100 Parquet columns in S3", "SELECT sum(c50) FROM t"
    return _fetched(work, store, proxy, path, str(sum(column)), "query", sql=sql)


def _fetched(work, store, proxy, path, expected, tool, **arguments):
    """The target is a share of the object's bytes, not a time. Fetching more counts as a failure."""
    with open(path, "rb") as file:
        store.put({path.name: file})
    with _new_server(_ROOT) as in_store, _new_server(path.parent) as on_disk:
        servers = {"lookonly": in_store, "lookonly, on disk": on_disk}
        contenders = {name: each.calling(tool, path=path.name, **arguments) for name, each in servers.items()}
        before = proxy.fetched
        results = compare(work, contenders, expected, rounds=1).results
    fetched, whole = proxy.fetched - before, path.stat().st_size
    path.unlink()
    if fetched >= _MOST_SHARE * whole:
        results["lookonly"] = f"fetched over {_MOST_SHARE:.0%} of the object"
    return Comparison(f"{work}, fetching {size(fetched)} of {size(whole)}", results)
