import pytest
from replies import failure, follow, joined, labels, notes, rows, texts
from samples.repositories import commit, git, needs_git, write

from lookonly import Toolkit
from lookonly._history import commits

pytestmark = needs_git

CART = "def add(a, b):\n    return a + b\n\n\ndef total(items):\n    tax = {}\n    return sum(items) * tax\n"


@pytest.fixture
def ids(root):
    return [
        commit(root, {"cart.py": CART.format(1)}, "Add a cart"),
        commit(root, {"cart.py": CART.format(1.2)}, "Charge tax\n\nThe law changed in May."),
        commit(root, {"cart.py": None, "shop/basket.py": "import os\n" + CART.format(1.2)}, "Move it"),
        commit(root, {"shop/basket.py": "import os\n" + CART.format(1.2).replace("a + b", "b + a")}, "Swap"),
    ]


def test_each_commit_has_its_id_date_author_and_subject_across_a_rename(root, kit, ids):
    expected = git(root, "log", "--format=%h\t%ad · %an · %s", "--date=format:%Y-%m-%d %H:%M").splitlines()
    expected[1] += " · renamed from cart.py"
    expected[3] += " · added"
    assert kit.history("shop/basket.py").split("\n")[1:-1] == expected


def test_a_rename_that_is_only_staged_and_a_link_lead_to_the_same_history(root, kit, ids):
    (root / "link.py").symlink_to("shop/basket.py")
    commit(root, {})
    expected = rows(kit.history("shop/basket.py", blame=True))
    assert rows(kit.history("HEAD:link.py", blame=True)) == expected
    git(root, "mv", "shop/basket.py", "trolley.py")
    assert rows(kit.history("trolley.py", blame=True)) == expected


def test_near_the_time_limit_it_shows_what_it_has_and_where_to_go_on(kit, ids, monkeypatch):
    monkeypatch.setattr(commits, "seconds_left", iter([30, 20, 10, 1]).__next__)
    reply = kit.history("shop/basket.py")
    assert labels(reply) == [ids[3], ids[2]]
    assert f'history path="{ids[1]}:cart.py"' in notes(reply)[0]


def test_a_deleted_file_keeps_its_history(kit, ids):
    assert labels(kit.history("cart.py")) == ids[2::-1]
    assert texts(kit.history("cart.py"))[0].endswith("deleted")


@pytest.mark.parametrize("part", ["total", "9-9"])
def test_why_a_function_changed_is_one_call_even_with_uncommitted_lines_above(root, kit, ids, part):
    write(root, {"shop/basket.py": "import re\nimport sys\n" + (root / "shop/basket.py").read_text()})
    reply = kit.history("shop/basket.py", part)
    assert [label for label in labels(reply) if label in ids] == [ids[1], ids[0]]
    assert rows(reply)[1:3] == [("-6", "    tax = 1"), ("+6", "    tax = 1.2")]
    assert notes(reply) == ["    The law changed in May."]
    assert "a + b" not in reply


def test_a_part_may_be_a_value(root, kit):
    versions = ['{"a": 1, "b": 1}', '{"a": 2, "b": 1}', '{"a": 2, "b": 2}', '{"b": 2,\n"a": 2}']
    ids = [commit(root, {"c.json": text}) for text in versions]
    found = rows(kit.history("c.json", "/a"))
    assert [label for label, _ in found if label in ids] == [ids[1], ids[0]]
    assert ("~/a", "1 → 2") in found


def commits_in(reply):
    return [label for label in labels(reply) if label[0] not in "-+~"]


def test_a_pattern_keeps_what_adds_or_removes_it_and_not_what_moves_it(root, kit, ids):
    lines = (root / "shop/basket.py").read_text().splitlines(keepends=True)
    commit(root, {"shop/basket.py": "".join(lines[5:] + lines[:5])})
    assert commits_in(kit.history(pattern="1.2")) == [ids[1]]
    assert commits_in(kit.history("shop/basket.py", pattern="a + b")) == [ids[3], ids[0]]
    assert commits_in(kit.history(pattern="b):\n    return b")) == [ids[3]]
    assert notes(kit.history(pattern="never there")) == ["no commit matches"]


def test_a_pattern_shows_who_changed_the_value_beside_it_and_why(kit, ids):
    reply = kit.history(pattern="tax =")
    assert labels(reply) == [ids[1], "-6", "+6", ids[0], "+6"]
    assert texts(reply)[1:3] == ["    tax = 1", "    tax = 1.2"]
    assert notes(reply) == ["    The law changed in May.", "cart.py", "cart.py"]
    assert commits_in(kit.history("shop/basket.py", "total", pattern="tax =")) == [ids[1], ids[0]]


def test_a_pattern_shows_the_one_of_equal_lines_that_came_and_the_changed_words_of_a_long_one(root, kit):
    long = "rate " + "word " * 100
    for text in (f"rate\na\nb\n{long}1\n", f"rate\na\nrate\nb\n{long}1\n", f"rate\na\nrate\nb\n{long}2\n"):
        commit(root, {"a.txt": text})
    found = rows(kit.history("a.txt", pattern="rate"))
    assert found[1] == ("~5", "…" + "word " * 6 + "[-1-]{+2+}")
    assert found[3] == ("+3", "rate") and found[4][0][0] != "+"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_pattern_and_blame_see_text_in_any_encoding(root, kit, encoding):
    first = "Le garçon a mangé à l'hôtel.\n"
    ids = [
        commit(root, {"a.txt": text.encode(encoding)}) for text in (first, first + "Un café très chaud.\n")
    ]
    assert labels(kit.history(pattern="café")) == [ids[1], "+2"]
    assert [text.split()[0] for text in texts(kit.history("a.txt", blame=True))] == ids


def test_blame_names_each_commit_once_and_marks_what_is_not_committed(root, kit, ids):
    write(root, {"shop/basket.py": (root / "shop/basket.py").read_text().replace("* tax", "/ tax")})
    reply = kit.history("shop/basket.py", "total", blame=True)
    assert rows(reply) == [
        ("6", f"{ids[0]} def total(items):"),
        ("7", f"{ids[1]}     tax = 1.2"),
        ("8", "0000000     return sum(items) / tax"),
    ]
    assert [note.split(" · ")[-1] for note in notes(reply)] == [
        "Add a cart",
        "Charge tax",
        "not committed yet",
    ]


@pytest.mark.parametrize("arguments", [{}, {"part": "1-150"}, {"blame": True}, {"pattern": "new"}])
def test_footers_show_everything_once(root, arguments):
    lines = [f"line {number}" for number in range(200)]
    for number in range(0, 200, 14):
        lines[number] = f"new {number}"
        commit(root, {"a.txt": "\n".join(lines)}, f"Change line {number}, for a reason that takes some words")
    pages = follow(Toolkit(root, budget=1000), "history", path="a.txt", **arguments)
    assert len(pages) > 1
    assert joined(pages) == rows(Toolkit(root).history("a.txt", **arguments))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"path": "shop/baskt.py"}, "Did you mean shop/basket.py?"),
        ({"path": "shop/basket.py", "part": "totl"}, "Did you mean total?"),
        ({"path": "shop/basket.py", "part": "90-99"}, "only 8 lines"),
        ({"path": "shop", "blame": True}, "need a file"),
        ({"start": 99}, "past the end"),
    ],
)
def test_a_mistake_gets_the_way_forward(kit, ids, arguments, words):
    assert words in failure(kit, "history", **arguments).message
