"""`inspect` with the import grant."""

import os
import sys
import time

import pytest
from replies import failure, header, labels, rows
from servers import has_ended, run_command

from lookonly import Privilege, Toolkit

GRANTS = Privilege.IMPORT | Privilege.READ_SOURCE | Privilege.READ_FILES


@pytest.fixture
def kit(root):
    with Toolkit(root, privileges=GRANTS, namespace={"count": 3}, deny=["hidden.py"]) as kit:
        yield kit


def test_the_command_line_imports_only_with_the_grant(root):
    done = run_command("--grant", "import", "inspect", "numpy.linalg", cwd=root)
    assert "numpy.linalg.solve\tsolve(a, b)" in done.stdout
    assert run_command("inspect", "numpy.linalg", cwd=root).returncode == 1


def test_a_projects_modules_are_imported_elsewhere_and_leave_no_files(root, kit):
    (root / "shop").mkdir()
    (root / "shop" / "__init__.py").write_text("print('noise' * 99999)\nimport os\nos.write(1, b'more')\n")
    (root / "shop" / "prices.py").write_text("import json\nRATES = json.loads('{\"vat\": 25}')\n")
    (root / "json.py").write_text("raise SystemExit")
    assert rows(kit.inspect("shop.prices.RATES")) == [("shop.prices.RATES['vat']", "int · 25")]
    assert rows(kit.inspect("_last['vat']")) == [("shop.prices.RATES['vat']", "25")]
    assert rows(kit.inspect("count")) == [("count", "3")]
    assert "shop" not in sys.modules
    assert not list(root.rglob("__pycache__"))


def test_an_edited_module_is_imported_again(root, kit):
    for version in (1, 2):
        (root / "settings.py").write_text(f"VERSION = {version}\n")
        os.utime(root / "settings.py", (version, version))
        assert rows(kit.inspect("settings.VERSION")) == [("settings.VERSION", str(version))]


def test_a_lazy_modules_names_are_found(root, kit):
    (root / "lazy.py").write_text("def __getattr__(name):\n    return {'answer': 42}[name]\n")
    assert rows(kit.inspect("lazy.answer")) == [("lazy.answer", "42")]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("raise SystemExit(3)", "SystemExit(3)"),
        ("import os; os._exit(3)", "exit status 3"),
        ("input()", "EOFError"),
        ("import not_installed", "No module named 'not_installed'"),
        ("def f(:", "SyntaxError"),
    ],
)
def test_a_module_that_fails_does_no_harm(root, kit, text, says):
    (root / "bad.py").write_text(text)
    error = failure(kit, "inspect", expression="bad")
    assert (error.kind, says in error.message) == ("unavailable", True), error
    assert "string.digits" in labels(kit.inspect("string"))


def test_a_module_that_hangs_is_killed_with_what_it_started(root, tmp_path):
    (root / "stuck.py").write_text(
        "import os, pathlib, subprocess, sys\n"
        "child = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(100)'])\n"
        f"pathlib.Path({str(tmp_path / 'pids')!r}).write_text(f'{{os.getpid()}} {{child.pid}}')\n"
        "child.wait()\n"
    )
    with Toolkit(root, privileges=GRANTS) as kit:
        kit.inspect("subprocess.PIPE")
        kit._timeout = 2
        assert failure(kit, "inspect", expression="stuck").kind == "timeout"
        while not all(has_ended(int(pid)) for pid in (tmp_path / "pids").read_text().split()):
            time.sleep(0.01)
        kit._timeout = 30
        assert kit.inspect("string.digits")


def test_refusals_name_their_cause(root, kit):
    (root / "hidden.py").write_text("VALUE = = 1\n")
    for expression, kind, says in [
        ("hidden.VALUE", "denied", "deny"),
        ("venv.__main__", "denied", "would run a program"),
        ("jsoon", "not_found", "json"),
        ("cuont", "not_found", "count"),
        ("json.dumpz", "not_found", "dumps"),
    ]:
        error = failure(kit, "inspect", expression=expression)
        assert (error.kind, says in error.message) == (kind, True), error


def test_another_interpreter_sees_its_own_packages(other_python):
    with Toolkit(python=other_python, privileges=GRANTS) as kit:
        assert os.path.dirname(os.path.dirname(other_python)) in header(kit.inspect("ipykernel"))
        assert "\tdef dumps(" in kit.inspect("json.dumps")
        assert failure(kit, "inspect", expression="lookonly").kind == "not_found"


@pytest.mark.parametrize("python", ["/no/such/python", "true"])
def test_an_interpreter_that_is_none_is_unavailable(python):
    with Toolkit(python=python, privileges=GRANTS) as kit:
        assert failure(kit, "inspect", expression="json").kind == "unavailable"
