import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from replies import header, hits, notes, rows, texts
from samples.documents import zip_of

from lookonly._formats import opening, plugins, recognition
from lookonly.formats import Format

PACKAGE = """
import zipfile

from lookonly import LookError
from lookonly.formats import Format


class Cards(Format):
    name = "cards"

    def accepts(self, stream, filename):
        return stream.read(6) == b"CARDS\\n"

    def convert(self, stream):
        for line in stream.read().decode().splitlines()[1:]:
            if line == "locked":
                raise LookError("bad_format", "these cards are locked. Unlock them first.")
            name, text = line.split("=")
            yield name, text[::-1].replace("|", "\\n")


class Bundle(Format):
    def accepts(self, stream, filename):
        return filename.endswith(".bundle")

    def convert(self, stream):
        yield "text", zipfile.ZipFile(stream).read("text").decode()


class Touchy(Format):
    name = "touchy"

    def accepts(self, stream, filename):
        stream.read()
        raise RuntimeError("no")
"""
ENTRY_POINTS = """[lookonly.formats]
absent = cards:Absent
touchy = cards:Touchy
cards = cards:Cards
bundle = cards:Bundle
"""


def install(folder):
    (folder / "cards-1.0.dist-info").mkdir(parents=True)
    (folder / "cards-1.0.dist-info" / "METADATA").write_text("Name: cards\nVersion: 1.0\n")
    (folder / "cards-1.0.dist-info" / "entry_points.txt").write_text(ENTRY_POINTS)
    (folder / "cards.py").write_text(PACKAGE)


@pytest.fixture
def lookonly(tmp_path, root):
    install(tmp_path / "site")
    (root / "deck.txt").write_text("CARDS\nfront=owt|eno\nback=rohcna\nback=\n")

    def run(*arguments, site=tmp_path / "site"):
        command = [sys.executable, "-B", "-m", "lookonly", *arguments]
        env = {**os.environ, "PYTHONPATH": str(site)}
        done = subprocess.run(command, cwd=root, env=env, capture_output=True, encoding="utf-8", timeout=60)
        return done.stdout.rstrip("\n"), done.stderr

    return run


def test_an_installed_format_is_read_outlined_and_searched(lookonly):
    reply, _ = lookonly("read", "deck.txt")
    assert header(reply).startswith("deck.txt · cards")
    assert rows(reply) == [("1", "one"), ("2", "two"), ("1", "anchor")]
    assert rows(lookonly("outline", "deck.txt")[0]) == [
        ("front", "2 lines"),
        ("back", "1 line"),
        ("back#2", "0 lines"),
    ]
    (hit,) = hits([lookonly("search", "anchor")[0]])
    assert texts(lookonly("read", hit.path, "--part", hit.part)[0]) == ["anchor"]


def test_it_is_asked_before_a_zip_is_taken_for_a_folder(lookonly, root):
    (root / "a.bundle").write_bytes(zip_of({"text": "inside"}))
    assert texts(lookonly("read", "a.bundle")[0]) == ["inside"]


def test_one_that_fails_to_load_or_to_look_is_named_and_stops_nothing(lookonly, root):
    (root / "a.txt").write_text("plain\n")
    reply, warnings = lookonly("read", "a.txt")
    assert texts(reply) == ["plain"]
    assert "absent failed to load" in warnings
    assert "touchy failed on a.txt" in warnings


def test_one_that_fails_to_convert_costs_only_that_file(lookonly, root):
    (root / "bad.txt").write_text("CARDS\nno sign\n")
    (root / "locked.txt").write_text("CARDS\nlocked\n")
    assert (
        "error: bad_format: bad.txt could not be read as cards (ValueError" in lookonly("read", "bad.txt")[1]
    )
    assert "error: bad_format: these cards are locked." in lookonly("outline", "locked.txt")[1]
    reply, _ = lookonly("search", "anchor")
    assert texts(reply) == ["anchor"]
    assert "bad.txt" in " ".join(notes(reply))
    assert texts(lookonly("read", "bad.txt", "--mode", "text")[0]) == ["CARDS", "no sign"]


@pytest.mark.parametrize("site", ["", "."])
def test_a_package_in_the_current_folder_is_never_run(lookonly, root, site):
    install(root)
    assert texts(lookonly("read", "deck.txt", site=site)[0])[0] == "CARDS"


def test_the_table_format_in_the_contributing_guide_works_with_every_tool(lookonly, root, tmp_path):
    guide = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(python|toml)\n(.*?)```", guide, re.DOTALL))
    ((name, target),) = tomllib.loads(blocks["toml"])["project"]["entry-points"]["lookonly.formats"].items()
    (tmp_path / "site" / "my_package.py").write_text(blocks["python"])
    (tmp_path / "site" / "cards-1.0.dist-info" / "entry_points.txt").write_text(
        f"[lookonly.formats]\n{name} = {target}\n"
    )
    (root / "w.arff").write_text(
        "@relation weather\n@attribute sky string\n@attribute heat real\n@data\nsun,20.5\nrain,?\nsun,10\n"
    )
    sql = "SELECT sky, sum(heat), count(heat) FROM weather GROUP BY 1"
    assert texts(lookonly("query", "w.arff", sql)[0]) == ["rain,,0", "sun,30.5,2"]
    assert rows(lookonly("outline", "w.arff")[0]) == [("weather", "3 rows · sky, heat")]
    assert texts(lookonly("read", "w.arff", "--part", "weather.sky")[0]) == ["sun", "rain", "sun"]
    assert [(hit.part, hit.number) for hit in hits([lookonly("search", "rain")[0]])] == [("weather", 2)]


def test_a_search_opens_only_the_files_that_match_or_that_a_plug_in_accepts(root, kit, monkeypatch):
    class Reversed(Format):
        def accepts(self, stream, filename):
            return filename.endswith(".rev")

        def convert(self, stream):
            yield "text", stream.read().decode()[::-1]

    for module in (plugins, recognition):
        monkeypatch.setattr(module, "installed_formats", lambda: [Reversed()])
    opened, view_of = [], opening.view_of
    monkeypatch.setattr(
        opening, "view_of", lambda file, *rest: opened.append(file.name) or view_of(file, *rest)
    )
    for name, text in {"a.rev": "rohcna\n", "b.txt": "anchor\n", "c.txt": "nothing\n"}.items():
        (root / name).write_text(text)
    assert texts(kit.search("anchor")) == ["anchor", "anchor"]
    assert opened == ["a.rev", "b.txt"]
