"""A root in an object store gives what a folder on disk does, and fetches little more than it shows."""

import io
import itertools
import random
import subprocess
import threading

import pyarrow
import pyarrow.parquet
import pytest
from replies import failure, follow, hits, labels, texts
from samples import PHRASE, all_samples, write_all
from stores import BUCKET

from lookonly import Toolkit, readFile, streamFile
from lookonly._fs import Sandbox


def upload(store, folder, prefix):
    files = [path for path in folder.rglob("*") if path.is_file()]
    store.put({f"{prefix}/{path.relative_to(folder).as_posix()}": path.read_bytes() for path in files})
    return f"s3://{BUCKET}/{prefix}"


def assert_same(disk, remote, tool, **arguments):
    while True:
        expected = disk.call(tool, arguments)
        assert remote.call(tool, arguments) == expected
        if expected.next is None:
            return expected
        tool, arguments = expected.next


def test_every_format_gives_the_replies_that_it_does_on_disk(store, tmp_path):
    disk = Toolkit(write_all(tmp_path), budget=2000)
    remote = Toolkit(upload(store, tmp_path, "samples"), budget=2000)
    for path in all_samples():
        assert assert_same(disk, remote, "read", path=path).error is None
        for part in labels(assert_same(disk, remote, "outline", path=path))[:1]:
            assert_same(disk, remote, "read", path=path, part=part)
        assert_same(disk, remote, "query", path=path, sql="SELECT * FROM t ORDER BY ALL LIMIT 3")
    assert_same(disk, remote, "find", sort="largest")
    assert_same(disk, remote, "outline", path=".")
    assert_same(disk, remote, "search", pattern=PHRASE, ranked=True)
    assert hits(follow(remote, "search", pattern=PHRASE)) == hits(follow(disk, "search", pattern=PHRASE))


def test_a_project_with_its_history_gives_the_replies_that_it_does_on_disk(store, root):
    files = {"app.py": "def main():\n    return 1\n", ".gitignore": "out/\n", "out/a.txt": "return\n"}
    for name, text in (files | {f"d/y={year}/a.csv": f"n\n{year}\n" for year in (1, 2)}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git = ["git", "-C", root, "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for command in (["init", "--template="], ["add", "."], ["commit", "-m", "Begin"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    (root / "app.py").write_text("def main():\n    return 2\n")
    url = upload(store, root, "project")
    disk, remote = Toolkit(root), Toolkit(url)
    for tool, arguments in [
        ("find", {}),
        ("search", {"pattern": "return"}),
        ("read", {"path": "HEAD:app.py"}),
        ("diff", {}),
        ("diff", {"path": "d/y=1", "other": "d/y=2"}),
        ("history", {"path": "app.py"}),
        ("source", {"symbol": "app.main"}),
        ("query", {"path": "d/*/a.csv", "sql": "SELECT sum(n) FROM t"}),
    ]:
        assert assert_same(disk, remote, tool, **arguments).error is None
    assert "Did you mean app.py?" in assert_same(disk, remote, "read", path="apq.py")
    request = {"filePath": "app.py"}
    assert readFile(request, root=url)["content"] == (root / "app.py").read_text()
    assert list(streamFile(request, root=url)) == list(streamFile(request, root=root))


def test_a_store_and_a_folder_can_both_be_roots(store, root):
    store.put({"second/a.csv": b"n\n1\n"})
    (root / "b.csv").write_text("n\n2\n")
    url = f"s3://{BUCKET}/second"
    assert labels(Toolkit(root, url + "/").find(url)) == [f"{url}/a.csv"]
    for kit in (Toolkit(root, url), Toolkit(url, root)):
        sql = f"SELECT a.n + b.n FROM '{url}/*.csv' a, '{root}/b.csv' b"
        assert texts(kit.query(".", sql)) == ["3"]
        assert texts(kit.query(url, "SELECT n FROM 'a.csv'")) == ["1"]
    assert texts(Toolkit(f"s3://{BUCKET}").read("second/a.csv", mode="text")) == ["n", "1"]


def test_odd_keys_are_listed_and_read(store):
    names = [
        "a b",
        "a+b",
        "a%20b",
        "é/日本",
        "a&b=c?d#e",
        "<x>'\"",
        "tab\there",
        "new\nline",
        "x:1",
        "#2",
        " ",
    ]
    store.put({f"odd/{name}": f"key {number}".encode() for number, name in enumerate(names)})
    store.put({"odd/empty": b"", "odd/marked/": b""})
    kit = Toolkit(f"s3://{BUCKET}/odd")
    listed = labels(kit.find())
    assert [path for path in listed if path.endswith("/")] == ["marked/", "é/"]
    read = [text for path in listed if not path.endswith("/") for text in texts(kit.read(path))]
    assert sorted(read) == sorted(f"key {number}" for number in range(len(names)))


def test_each_call_sees_the_store_as_it_is_now(store):
    store.put({"now/a": b"old"})
    kit = Toolkit(f"s3://{BUCKET}/now")
    assert texts(kit.read("a")) == ["old"]
    assert failure(kit, "read", path="b").kind == "not_found"
    store.put({"now/a": b"new", "now/b": b"b"})
    assert texts(kit.read("a")) + texts(kit.read("b")) == ["new", "b"]


def test_reads_at_any_place_give_the_bytes_of_the_object(store):
    rng = random.Random(0)
    data = rng.randbytes(5_000_001)
    store.put({"random/a": data})
    file = Sandbox([f"s3://{BUCKET}/random"]).open_file("a")
    for _ in range(60):
        offset = rng.choice([rng.randrange(len(data)), 32768 * rng.randrange(160), len(data) - 1])
        count = rng.choice([0, 1, 32768, 32769, rng.randrange(200_000)])
        assert file.read_at(offset, count) == data[offset : offset + count]
    assert file.read_all() == data


def test_the_tail_of_a_log_costs_little_and_a_pass_over_it_few_requests(store, proxy):
    log = b"2026-01-23 16:18:27 INFO all is well\n" * 2_000_000 + b"the end\n"
    store.put({"logs/app.log": log})
    kit = Toolkit(f"s3://{BUCKET}/logs")
    assert texts(kit.read("app.log", start=-100))[-1] == "the end"
    assert proxy.fetched < 300_000
    assert labels(kit.search("the end", "app.log")) == ["2000001"]
    assert proxy.fetched < 1.05 * len(log)
    assert len(proxy.requests) < 100


def test_the_sum_of_a_column_fetches_under_a_tenth_of_a_wide_table(store, proxy):
    rng, data = random.Random(0), io.BytesIO()
    column = [rng.getrandbits(40) for _ in range(60_000)]
    table = pyarrow.table(dict.fromkeys((f"c{number}" for number in range(50)), pyarrow.array(column)))
    pyarrow.parquet.write_table(table, data, row_group_size=20_000, use_dictionary=False, compression="none")
    store.put({"wide/a.parquet": data.getvalue()})
    reply = Toolkit(f"s3://{BUCKET}/wide").query("a.parquet", "SELECT sum(c25) FROM t")
    assert texts(reply) == [str(sum(column))]
    assert proxy.fetched < data.tell() / 10


@pytest.mark.parametrize("layout", ["{}.csv", "{}/a.csv"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("search", {"pattern": "47"}), ("query", {"path": "**/*.csv", "sql": "SELECT max(n) FROM t"})],
)
def test_several_requests_are_under_way_and_each_object_is_fetched_once(
    store, proxy, layout, tool, arguments
):
    prefix = f"{tool}{len(layout)}"
    store.put({f"{prefix}/{layout.format(number)}": b"n\n%d\n" % number for number in range(48)})
    together = threading.Barrier(16, timeout=20)
    turns = {True: itertools.count(), False: itertools.count()}

    def hold_the_first_until_all_have_come(request, forward):
        if request.query.get("prefix") != f"{prefix}/" and next(turns[bool(request.key)]) < 16:
            together.wait()
        return forward()

    proxy.meddle = hold_the_first_until_all_have_come
    assert texts(Toolkit(f"s3://{BUCKET}/{prefix}").call(tool, arguments)) == ["47"]
    assert not together.broken
    assert len([request for request in proxy.requests if request.key]) == 48
