import json
import sqlite3
from contextlib import closing

import pytest
from replies import CORPORA, failure, follow, header, hits, labels, needs_corpora, notes, settle, texts
from samples import PHRASE, with_text, write_all

from lookonly import Toolkit
from lookonly._core.cache import Cache
from lookonly._search import ranking


def test_the_best_passage_comes_first_with_the_lines_that_read_takes(root, kit):
    filler = "The parties agree to deliver the goods on time. " * 8
    (root / "lease.md").write_text(f"{filler}\n\n# Ending\nEither party may terminate\nby giving notice.\n")
    (root / "other.txt").write_text(f"{filler}\nA party is planned.\n")
    found = hits([kit.search("How is the termination noticed?", ranked=True)])
    assert [(hit.path, hit.number) for hit in found[:3]] == [
        ("lease.md", 3),
        ("lease.md", 4),
        ("lease.md", 5),
    ]
    assert labels(kit.search("terminating parties", ranked=True, files_only=True)) == [
        "lease.md",
        "other.txt",
    ]


def test_every_format_is_ranked_and_each_hit_can_be_read(root):
    kit = Toolkit(write_all(root), timeout=170)
    found = hits(follow(kit, "search", pattern=PHRASE, ranked=True, limit=100))
    found = [hit for hit in found if PHRASE in hit.text]
    assert {hit.path.split("/")[0] for hit in found} == set(with_text(kit))
    for hit in found:
        assert PHRASE in texts(kit.read(hit.path, hit.part, start=hit.number, column=hit.column, limit=1))[0]


def test_footers_give_each_passage_once_in_order(root):
    for n in range(1, 13):
        (root / f"{n}.txt").write_text("pear " * n + "fig " * (13 - n) + "\n")
    pages = follow(Toolkit(root, budget=1000), "search", pattern="pears", ranked=True)
    assert [hit.path for hit in hits(pages)] == [f"{n}.txt" for n in range(12, 0, -1)]


def test_the_index_follows_changes_and_a_second_search_indexes_nothing(root, kit, monkeypatch):
    indexed, index = [], ranking.Index
    monkeypatch.setattr(ranking, "Index", lambda view: indexed.append(view.file.path) or index(view))
    for name in "abc":
        (root / name).write_text("apples\n")
    settle(root / "c")
    kit.search("apple", ranked=True)
    (root / "a").write_text("pears\n")
    (root / "b").unlink()
    assert [hit.path for hit in hits([kit.search("apple", ranked=True)])] == ["c"]
    assert indexed == ["a", "b", "c", "a"]


def test_it_follows_commits_that_are_only_in_a_wal(root, kit):
    with closing(sqlite3.connect(root / "a.db", isolation_level=None)) as owner:
        owner.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t (a); INSERT INTO t VALUES ('apples')")
        settle(root / "a.db-wal")
        assert "no passage" in notes(kit.search("pears", ranked=True, glob="*.db"))[0]
        owner.execute("INSERT INTO t VALUES ('pears')")
        assert "pears" in texts(kit.search("pears", ranked=True, glob="*.db"))


def test_a_folder_that_outgrows_the_cap_is_still_ranked_whole(root, kit, monkeypatch):
    monkeypatch.setattr(ranking, "INDEXES", Cache(10_000))
    for n in range(30):
        (root / f"{n:02}.txt").write_text("hay " * 9 + "needle" * (n == 0))
    reply = kit.search("needle", ranked=True)
    assert "30 passages in 30 files" in header(reply)
    assert [hit.path for hit in hits([reply])] == ["00.txt"]


def test_what_makes_no_sense_is_refused(kit):
    assert "needs words" in failure(kit, "search", pattern="?!", ranked=True).message
    assert "regex" in failure(kit, "search", pattern="a.*", ranked=True, regex=True).message


@needs_corpora
@pytest.mark.parametrize(("language", "least"), [("en", 0.91), ("ru", 0.87), ("zh", 0.87)])
def test_public_questions_find_their_paragraph(root, kit, language, least):
    articles = json.loads((CORPORA / "questions" / f"xquad.{language}.json").read_text("utf-8"))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    for number, paragraph in enumerate(paragraphs):
        (root / f"{number}.txt").write_text(paragraph["context"], "utf-8")
    asked = [
        (f"{n}.txt", each["question"]) for n, paragraph in enumerate(paragraphs) for each in paragraph["qas"]
    ]
    right = [notes(kit.search(question, ranked=True, limit=1))[0] == name for name, question in asked[::3]]
    assert sum(right) / len(right) >= least
