"""Where `source` looks, and where it must not."""

import os
import subprocess
import sys
import venv

import pytest
from projects import write
from replies import failure, header, texts

from lookonly import Privilege, Toolkit

SITE = f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
PYTHON = "bin/python"
if os.name == "nt":
    SITE, PYTHON = "Lib/site-packages", "Scripts/python.exe"
ENVIRONMENT = {".venv/pyvenv.cfg": "home = /usr/bin", f".venv/{SITE}/dep.py": "x = 'installed'"}


@pytest.fixture
def outside(tmp_path):
    return write(tmp_path / "outside", {"secret.py": "x = 'secret'", f"{SITE}/secret.py": "x = 'secret'"})


@pytest.fixture
def other_python(tmp_path):
    venv.create(tmp_path / "other", symlinks=os.name != "nt")
    return tmp_path / "other"


def test_roots_come_before_their_environment_and_that_before_the_interpreter(kit, root):
    write(root, {**ENVIRONMENT, f".venv/{SITE}/requests.py": "x = 'installed'"})
    assert texts(kit.source("dep.x")) == texts(kit.source("requests.x")) == ["x = 'installed'"]
    write(root, {"dep.py": "x = 'own'"})
    assert texts(kit.source("dep.x")) == ["x = 'own'"]


def test_a_backport_does_not_hide_the_standard_library(kit, root):
    write(root, {**ENVIRONMENT, f".venv/{SITE}/argparse.py": ""})
    assert ".venv" not in header(kit.source("argparse.Namespace"))


def test_a_project_s_module_is_not_what_an_installed_package_imports(kit, root):
    write(root, {"posixpath.py": "def join(): ...", "ntpath.py": "def join(): ..."})
    assert texts(kit.source("os.path.join"))[0] != "def join(): ..."


def test_a_root_that_is_a_package_answers_to_its_name(kit, root):
    write(root, {"__init__.py": "", "a.py": "from .types import x", "types.py": "x = 1"})
    assert texts(kit.source("root.a.x")) == texts(kit.source("a.x")) == ["x = 1"]
    assert "def new_class" in kit.source("types.new_class")


def test_editable_installs_inside_the_root_are_followed(kit, root):
    finder = f"MAPPING: dict[str, str] = {{'b': {str(root / 'libs/second')!r}}}"
    write(root, {**ENVIRONMENT, "libs/first/a.py": "x = 1", "libs/second/__init__.py": "x = 2"})
    write(root / ".venv" / SITE, {"a.pth": str(root / "libs/first"), "__editable___b_finder.py": finder})
    assert texts(kit.source("a.x")) + texts(kit.source("b.x")) == ["x = 1", "x = 2"]


def test_files_of_an_environment_in_a_root_widen_nothing(kit, root, outside):
    write(root, {".venv/pyvenv.cfg": f"home = {outside}/bin\ninclude-system-site-packages = true"})
    finder = f"MAPPING = {{'secret': {str(outside)!r}}}"
    links = f"{outside}\n../../../../../outside\n{root}/way\n"
    write(root / ".venv" / SITE, {"a.pth": links, "__editable___b_finder.py": finder})
    for link in ("way", "src", "venv"):
        (root / link).symlink_to(outside)
    for symbol in ("secret.x", "way.secret.x", "secret.secret.x", "secrett"):
        message = failure(kit, "source", symbol=symbol).message
        assert "there is no module" in message
        assert "mean secret?" not in message and "or secret?" not in message


def test_a_link_out_of_the_root_is_refused_whether_or_not_it_leads_anywhere(kit, root, outside):
    (root / "a.py").symlink_to(outside / "secret.py")
    (root / "b.py").symlink_to(outside / "absent.py")
    assert failure(kit, "source", symbol="a.x").kind == failure(kit, "source", symbol="b.x").kind == "denied"


def test_a_link_inside_the_root_is_followed(kit, root):
    write(root, {"real/m.py": "x = 1"})
    (root / "p").symlink_to("real")
    assert texts(kit.source("p.m.x")) == ["x = 1"]


def test_a_fifo_is_no_module(kit, root):
    os.mkfifo(root / "pipe.py")
    assert failure(kit, "source", symbol="pipe.x").kind == "not_found"


def test_a_denied_file_is_neither_read_nor_listed(root):
    write(root, {"p/__init__.py": "from .keys import *", "p/keys.py": "TOKEN = 'hush'"})
    (root / "alias.py").symlink_to("p/keys.py")
    kit = Toolkit(root, deny=["keys.py"])
    for symbol in ("p.keys.TOKEN", "p.TOKEN", "p.keys.__file__", "alias.TOKEN", "p.key"):
        assert "Did you mean" not in failure(kit, "source", symbol=symbol).message
    assert "keys" not in kit.source("p")


def test_roots_are_not_read_without_the_privilege(root):
    write(root, {"mine.py": "x = 1"})
    kit = Toolkit(root, privileges=Privilege.READ_SOURCE)
    assert failure(kit, "source", symbol="mine.x").kind == "not_found"
    assert "def dumps" in kit.source("json.dumps")


def test_the_current_folder_is_not_searched(root, outside):
    command = [sys.executable, "-m", "lookonly", "--root", root, "source", "secret.x"]
    assert b"not_found" in subprocess.run(command, cwd=outside, capture_output=True).stderr


def test_another_interpreter_gives_its_own_packages_and_runs_none_of_them(root, outside, other_python):
    ran = root / "ran"
    code = f"import os; os.mkdir({str(ran)!r})"
    write(
        other_python / SITE,
        {"dep.py": f"{code}\nx = 1", "a.pth": f"{code}\n{outside}", "sitecustomize.py": code},
    )
    kit = Toolkit(root, python=other_python / PYTHON)
    assert texts(kit.source("dep.x")) == ["x = 1"]
    assert texts(kit.source("secret.x")) == ["x = 'secret'"]
    assert failure(kit, "source", symbol="pandas").kind == "not_found"
    assert not ran.exists()


def test_an_interpreter_inside_a_root_is_held_to_the_root_s_rules(outside, other_python):
    write(other_python / SITE, {"dep.py": "x = 1", "hidden.py": "x = 2", "a.pth": str(outside)})
    kit = Toolkit(other_python, python=other_python / PYTHON, deny=["hidden.py"])
    assert texts(kit.source("dep.x")) == ["x = 1"]
    for symbol in ("hidden.x", "secret.x"):
        assert failure(kit, "source", symbol=symbol).kind == "not_found"


def test_an_interpreter_that_does_not_start_is_named(root):
    error = failure(Toolkit(python=root / "python"), "source", symbol="json")
    assert error.kind == "unavailable"
    assert "--python" in error.message
