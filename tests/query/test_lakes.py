"""Globs over the files that data platforms write."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from replies import labels, notes, texts

TOTAL = "SELECT count(*), sum(n) FROM 'lake/**/*.parquet'"


def save(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist(rows), path)


def commit(root, version, *actions):
    (root / "lake/_delta_log").mkdir(exist_ok=True)
    (root / f"lake/_delta_log/{version:020}.json").write_text("\n".join(map(json.dumps, actions)))


@pytest.fixture
def delta(root):
    """A table whose current files hold 10 and 100."""
    for name, n in (("k=a b/0", 1), ("k=a b/1", 10), ("k=c/2", 100), ("k=c/never committed", 1000)):
        save(root / f"lake/{name}.parquet", [{"n": n}])
    commit(root, 0, {"metaData": {"configuration": {}}}, {"add": {"path": "k=a%20b/0.parquet"}})
    commit(root, 1, {"add": {"path": "k=a%20b/1.parquet"}}, {"remove": {"path": "k=a%20b/0.parquet"}})
    commit(root, 2, {"add": {"path": "k=c/2.parquet"}}, {"remove": {"path": "k=c/2.parquet"}})


@pytest.mark.usefixtures("delta")
class TestDelta:
    def test_a_glob_gives_the_current_rows(self, kit):
        reply = kit.query(".", TOTAL)
        assert texts(reply) == ["2,110"]
        assert "version 2: its log rules out 2 files" in notes(reply)[0]

    def test_a_glob_over_a_part_says_so(self, kit):
        reply = kit.query("lake/k=c", "FROM '*.parquet'")
        assert texts(reply) == ["100,c"]
        assert "misses 1 of its 2" in notes(reply)[0]

    def test_a_checkpoint_stands_for_the_commits_before_it(self, root, kit):
        actions = [{"add": {"path": "k=a%20b/1.parquet"}, "remove": None}, {"remove": {"path": "old"}}]
        save(root / f"lake/_delta_log/{1:020}.checkpoint.parquet", actions)
        (root / f"lake/_delta_log/{0:020}.json").unlink()
        assert texts(kit.query(".", TOTAL)) == ["2,110"]

    @pytest.mark.parametrize(
        ("version", "action", "cause"),
        [
            (3, {"add": {"path": "k=c/2.parquet", "deletionVector": {"cardinality": 1}}}, "deletion vectors"),
            (3, {"metaData": {"configuration": {"delta.columnMapping.mode": "name"}}}, "column mapping"),
            (3, {"add": {"path": "s3://bucket/a.parquet"}}, "other places"),
            (3, ["no action"], "cannot be read"),
            (4, {"commitInfo": {}}, "incomplete"),
        ],
    )
    def test_a_log_that_cannot_be_followed_is_warned_of(self, root, kit, version, action, cause):
        commit(root, version, action)
        note = notes(kit.query(".", TOTAL))[0]
        assert cause in note and "not the table" in note


def test_the_files_of_an_iceberg_table_are_warned_of(root, kit):
    save(root / "lake/data/0.parquet", [{"n": 1}])
    (root / "lake/metadata").mkdir()
    assert notes(kit.query(".", TOTAL))[0].startswith("columns")
    (root / "lake/metadata/v1.metadata.json").write_text("{}")
    assert "Iceberg table. These files are not the table" in notes(kit.query(".", TOTAL))[0]


@pytest.mark.parametrize("glob", ["part-*", "*"])
def test_a_glob_finds_parquet_with_no_suffix(root, kit, glob):
    for n in (1, 2):
        save(root / f"part-0000{n}", [{"n": n}])
    (root / "part-list").write_text("part-00001\npart-00002\n")
    reply = kit.query(".", f"SELECT count(*), sum(n) FROM '{glob}'")
    assert texts(reply) == ["2,3"]
    assert "part-list" in notes(reply)[0]


def test_outline_and_search_tell_a_dropped_file_from_a_current_one(root, kit):
    deltalake, pyarrow = pytest.importorskip("deltalake"), pytest.importorskip("pyarrow")
    for word in ("quartz old", "quartz new"):
        deltalake.write_deltalake(root / "sales", pyarrow.table({"word": [word]}), mode="overwrite")
    (current,) = labels(kit.outline("sales"))
    assert texts(kit.read(current)) == texts(kit.query("sales", "FROM t")) == ["quartz new"]
    (warning,) = [each for each in notes(kit.search("quartz", glob="*.parquet")) if "no longer" in each]
    assert texts(kit.read(warning.split()[0])) == ["quartz old"]
