"""Paths, globs and deny rules as people spell them on Windows and macOS."""

import os
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from replies import failure, labels, texts
from servers import run_command

from lookonly import Toolkit
from lookonly._core.wording import escape_name
from lookonly._fs import Sandbox, spelling
from lookonly._fs.deny import DenyRules

on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows' own file system calls")
on_posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX paths")
FILES = ["secrets/keys/a.txt", "secrets/open.txt", "bin/x64/a.txt", "bin/x86/a.txt", "app/[id]/a.txt"]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(spelling, "SYSTEM", "win32")


@pytest.fixture
def macos(monkeypatch):
    if os.name == "nt":
        pytest.skip("needs POSIX paths")
    monkeypatch.setattr(spelling, "SYSTEM", "darwin")


@pytest.fixture
def root(tmp_path):
    root = tmp_path.resolve() / "Café [1]"
    for name in FILES:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return root


def hidden(root, rule):
    """The files that a rule hides, both from a listing and from a call that names them."""
    kit = Toolkit(root, deny=[rule])
    refused = [name for name in FILES if kit.call("read", {"path": name}).error]
    assert set(FILES) - set(labels(kit.find())) == set(refused)
    return refused


@pytest.mark.parametrize(
    ("path", "plain"),
    [
        (r"c:\proj\.\a", "C:/proj/a"),
        ("C:\\", "C:/"),
        (r"\\?\c:\proj", "C:/proj"),
        (r"\\.\C:\proj", "C:/proj"),
        ("/c/proj", "C:/proj"),
        ("/c:/proj", "C:/proj"),
        (r"\\host\share\proj", "//host/share/proj"),
        (r"\\?\UNC\host\share\proj", "//host/share/proj"),
        (r"\\wsl$\Debian", "//wsl$/Debian/"),
    ],
)
def test_each_spelling_of_a_windows_path_gives_one_absolute_path(windows, path, plain):
    assert spelling.is_absolute(path)
    assert spelling.joined(spelling.split(path)) == plain
    assert spelling.split(spelling.extended(path)) == spelling.split(plain)


@pytest.mark.parametrize(
    "path",
    [r"bin\x64\a.txt", r"bin\x86\a.txt", r"bin\x86/a.txt", r".\bin\x86\..\x64\a.txt", r"bin.\x64 \a.txt. "],
)
def test_a_backslash_separates_on_windows(windows, root, path):
    assert texts(Toolkit(root).read(path)) == [f"bin/{re.findall('x[68].', path)[-1]}/a.txt"]


def test_a_name_that_a_reply_escapes_still_opens_on_windows(windows, root):
    for name in ("# notes", "a\x7f", "a\u2028b"):
        (root / "bin" / name).write_text("odd")
        (root / name).write_text("odd")
    kit = Toolkit(root)
    escaped = [path for path in labels(kit.find()) if "\\x" in path]
    assert len(escaped) == 6
    assert all(texts(kit.read(path)) == ["odd"] for path in escaped)
    assert labels(kit.find(r"bin\x86")) == ["bin/x86/a.txt"]


@given(st.text("ab\\x64# \n\x86\udc86", max_size=8))
def test_what_a_reply_shows_is_read_first_as_what_it_stands_for(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spelling, "SYSTEM", "win32")
        assert spelling.readings(escape_name(name))[0] == name


@pytest.mark.parametrize(
    ("glob", "found"),
    [
        (r"BIN\X64\*.TXT", ["bin/x64/a.txt"]),
        (r".\bin\{x64,x86}\*", ["bin/x64/a.txt", "bin/x86/a.txt"]),
        (r"**\open.*", ["secrets/open.txt"]),
        (r"app/\[id\]/*", ["app/[id]/a.txt"]),
    ],
)
def test_a_glob_is_spelled_as_a_windows_path_is(windows, root, glob, found):
    assert labels(Toolkit(root).find(glob=glob)) == found


@pytest.mark.parametrize(
    "rule",
    [
        r"secrets\keys",
        "SECRETS\\Keys\\",
        r".\secrets\keys",
        r"\secrets\keys",
        r"secrets.\keys ",
        r"**\keys\*",
        r"secrets\{keys,b}",
    ],
)
def test_a_windows_rule_hides(windows, root, rule):
    assert hidden(root, rule) == ["secrets/keys/a.txt"]


@pytest.mark.parametrize(
    ("top", "rule"),
    [
        (r"C:\proj", r"C:\proj\secrets"),
        (r"C:\proj", "c:/PROJ/Secrets/"),
        (r"C:\proj", r"\\?\C:\proj\secrets"),
        (r"C:\proj", r"\proj\secrets"),
        (r"C:\proj", "/c/proj/secrets"),
        (r"C:\proj", r"C:\*\secrets"),
        (r"C:\proj", r"..\proj\secrets"),
        ("C:\\", r"C:\secrets"),
        (r"\\.\UNC\.\share\proj", r"\\.\UNC\.\SHARE\proj\secrets"),
    ],
)
def test_an_absolute_windows_rule_hides(windows, top, rule):
    parts = spelling.split(top)
    rules = DenyRules([rule], {parts: parts})
    assert rules.denies((*parts, "secrets"))
    assert not rules.denies((*parts, "src"))
    assert not rules.denies((*parts, "src", "secrets"))


@pytest.mark.parametrize("rule", [r"D:\proj\secrets", r"C:\project\secrets", r"C:\proj", r"%NOT_SET%\keys"])
def test_a_windows_rule_that_cannot_apply_is_refused(windows, rule):
    with pytest.raises(ValueError, match="cannot apply"):
        DenyRules([rule], {("C:", "proj"): ("C:", "proj")})


@pytest.mark.parametrize("respell", [str.upper, str.lower, lambda text: unicodedata.normalize("NFD", text)])
def test_on_macos_case_and_unicode_form_do_not_matter(macos, root, respell):
    assert hidden(root, respell(f"{root}/secrets/keys")) == ["secrets/keys/a.txt"]
    assert texts(Toolkit(root).read(respell(str(root)) + "/bin/x64/a.txt")) == ["bin/x64/a.txt"]
    assert labels(Toolkit(root.parent).find(glob=respell("Café*/secrets/o*"))) == [f"{root.name}/{FILES[1]}"]


def test_on_macos_tmp_is_private_tmp(macos):
    assert ("tmp", "a") in spelling.aliases(("private", "tmp", "a"))


@pytest.mark.parametrize(
    "rule",
    [
        "/secrets/keys",
        "./secrets//keys/",
        "bin/../secrets/keys",
        "keys ",
        "{root}/secrets/keys",
        "{root.parent}/*/secrets/keys",
        "{root.parent}/**/keys",
        "../{root.name}/secrets/keys",
        "$TOP/secrets/keys",
        "${{TOP}}/secrets/keys",
    ],
)
def test_a_rule_hides_however_it_leads_to_the_file(root, monkeypatch, rule):
    monkeypatch.setenv("TOP", str(root))
    assert hidden(root, rule.format(root=root)) == ["secrets/keys/a.txt"]


@pytest.mark.parametrize("rule", ["{base}/alias/secrets/keys", "shortcut/keys", "{base}/to-keys"])
def test_a_rule_hides_through_a_link(root, rule):
    (root.parent / "alias").symlink_to(root)
    (root.parent / "to-keys").symlink_to(root / "secrets" / "keys")
    (root / "shortcut").symlink_to("secrets")
    assert hidden(root, rule.format(base=root.parent)) == ["secrets/keys/a.txt"]


@pytest.mark.parametrize("rule", ["app/[id]", r"app/\[id\]"])
def test_a_rule_hides_a_name_with_brackets(root, rule):
    assert hidden(root, rule) == ["app/[id]/a.txt"]


@pytest.mark.parametrize("rule", ["/later/a.txt", "/later", "{root}/later", "/{first}", "/{first}/**"])
def test_a_rule_may_name_what_does_not_exist_yet(root, rule):
    first = root.parts[1]
    kit = Toolkit(root, deny=[rule.format(root=root, first=first)])
    folder = first if "first" in rule else "later"
    (root / folder).mkdir()
    (root / folder / "a.txt").write_text("new")
    assert failure(kit, "read", path=f"{folder}/a.txt").kind == "denied"
    assert set(FILES) <= set(labels(kit.find()))


def test_an_absolute_rule_hides_only_in_its_own_root(root):
    kit = Toolkit(root / "bin" / "x64", root / "bin" / "x86", deny=[str(root / "bin" / "x86" / "a.txt")])
    assert texts(kit.read("a.txt")) == ["bin/x64/a.txt"]
    assert failure(kit, "read", path=str(root / "bin" / "x86" / "a.txt")).kind == "denied"


@pytest.mark.parametrize(
    "rule",
    [
        "{root.parent}/typo/secrets",
        "{root}",
        "../secrets",
        ".",
        "/",
        "${{workspaceFolder}}/secrets",
        pytest.param(r"secrets\keys", marks=on_posix),
        r"Q:\proj\secrets",
    ],
)
def test_a_rule_that_cannot_apply_is_refused(root, rule):
    with pytest.raises(ValueError, match=re.escape(f"{rule.format(root=root)} cannot apply: ")):
        Toolkit(root, deny=[rule.format(root=root)])


def test_a_rule_that_cannot_apply_stops_the_server(root):
    ended = run_command("serve", root, "--deny", "../secrets", input="")
    assert ended.returncode == 2
    assert "../secrets cannot apply" in ended.stderr


def short(path):
    import win32api

    return win32api.GetShortPathName(str(path))


@on_windows
@pytest.mark.parametrize("respell", [str, str.upper, str.lower, short, lambda path: rf"\\?\{path}"])
def test_a_root_a_rule_and_a_path_may_each_be_spelled_their_own_way(root, respell):
    assert hidden(respell(str(root)), str(root / "secrets" / "keys")) == ["secrets/keys/a.txt"]
    assert hidden(root, respell(str(root / "secrets" / "keys"))) == ["secrets/keys/a.txt"]
    path = respell(str(root / "bin" / "x64" / "a.txt"))
    assert texts(Toolkit(respell(str(root))).read(path)) == ["bin/x64/a.txt"]


@on_windows
def test_no_other_name_of_a_file_gets_past_a_rule(root):
    (root / "a long name.text").write_text("classified")
    alias = os.path.basename(short(root / "a long name.text"))
    assert texts(Toolkit(root).read(alias)) == ["classified"]
    kit = Toolkit(root, deny=["*.text"])
    for path in (
        alias,
        "a long name.text.",
        "a long name.text ",
        "a long name.text::$DATA",
        "A LONG NAME.TEXT",
    ):
        assert failure(kit, "read", path=path).kind in ("denied", "not_found")
    assert "long" not in failure(kit, "read", path=alias).message
    assert failure(Toolkit(root, deny=[alias]), "read", path="a long name.text").kind == "denied"


@on_windows
def test_a_path_may_be_longer_than_260_characters(root):
    path = "/".join(["long" * 20] * 5)
    os.makedirs(folder := spelling.extended(str(root / path)))
    with open(folder + r"\a.txt", "w") as file:
        file.write("deep")
    assert texts(Toolkit(root).read(f"{path}/a.txt")) == ["deep"]


def test_a_file_can_be_renamed_while_it_is_open(root):
    file = Sandbox([root]).open_file("bin/x64/a.txt")
    os.rename(root / "bin" / "x64" / "a.txt", root / "rotated.txt")
    assert file.read_all() == b"bin/x64/a.txt"


@on_windows
def test_a_junction_is_a_link(root):
    import _winapi

    _winapi.CreateJunction(str(root / "bin" / "x64"), str(root / "bin" / "inside"))
    _winapi.CreateJunction(str(root / "secrets"), str(root / "bin" / "outside"))
    kit = Toolkit(root / "bin")
    assert texts(kit.read("inside/a.txt")) == ["bin/x64/a.txt"]
    assert "leads outside" in failure(kit, "read", path="outside/open.txt").message
