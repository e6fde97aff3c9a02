"""A failure is laid on the file, the installation or us, whichever is at fault."""

import ctypes
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import pytest
from replies import failure
from samples import PHRASE, all_samples

import lookonly
from lookonly import LookError, readFile
from lookonly._formats.toml import TomlView
from lookonly._worker import in_worker

BUGS = ["{}['key']", "None.name", "unknown", "int('x')", "__import__('re').sub(None, '', '')"]
DAMAGE = [
    "__import__('zipfile').ZipFile(__import__('io').BytesIO(b'x'))",
    "__import__('zlib').decompress(b'x')",
    "__import__('PIL.Image').Image.open(__import__('io').BytesIO(b'x'))",
]
FAULTS = {
    **dict.fromkeys(BUGS, "internal"),
    **dict.fromkeys(DAMAGE, "bad_format"),
    "__import__('lookonly._absent')": "internal",
    "__import__('an_absent_library')": "unavailable",
}


@pytest.mark.parametrize(("fault", "kind"), FAULTS.items())
def test_in_the_worker(fault, kind):
    with pytest.raises(LookError) as raised:
        in_worker(eval, fault, {"__name__": "lookonly._formats.new"})
    assert (raised.value.kind, "damaged" in raised.value.message) == (kind, kind == "bad_format")


@pytest.mark.parametrize(("fault", "kind"), FAULTS.items())
def test_in_the_main_process(root, kit, monkeypatch, fault, kind):
    (root / "a.toml").write_text("a = 1")
    monkeypatch.setattr(TomlView, "_value", eval(f"lambda _: {fault}", {"__name__": "lookonly._formats.new"}))
    assert failure(kit, "outline", path="a.toml").kind == kind
    result = readFile({"filePath": "a.toml", "readMode": "toml"}, root=root)
    assert ("bug" in result["error"]) == (kind == "internal")


def test_a_worker_that_cannot_start_is_not_blamed_on_the_file(root):
    (root / "a.pdf").write_bytes(all_samples()["survey.pdf"](PHRASE))
    program = "import sys, lookonly; sys.executable = sys.argv[1]\n"
    program += "print(lookonly.Toolkit(sys.argv[2]).call('read', {'path': 'a.pdf'}))"
    if not (broken := shutil.which("false")):
        pytest.skip("there is no program that only fails")
    reply = subprocess.check_output([sys.executable, "-c", program, broken, root], text=True)
    assert reply.startswith("error: unavailable: the worker did not start")


@pytest.fixture
def target(tmp_path, root):
    """A folder as `pip --target` leaves it, with a user's own files in it too."""
    folder = tmp_path / "target"
    shutil.copytree(Path(lookonly.__file__).parent, folder / "lookonly")
    for name in ("pypdfium2", "duckdb", "fsspec", "msgspec"):
        installed = distribution(name)
        for entry in {each.parts[0] for each in installed.files} - {"..", "__pycache__"}:
            source = Path(installed.locate_file(entry))
            (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / entry)
    (folder / "notes.txt").write_text("mine")
    (root / "a.pdf").write_bytes(all_samples()["survey.pdf"](PHRASE))
    return folder


def has_landlock():
    return sys.platform == "linux" and ctypes.CDLL(None).syscall(444, None, ctypes.c_size_t(0), 1) > 0


def run_from(target, root, statements):
    """Run a Python that has no packages but those on its PYTHONPATH."""
    home = target.parent / "bare"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home], check=True)
    python = Path(sysconfig.get_path("scripts", "venv", {"base": home}), "python")
    program = f"import sys, json, lookonly\nkit = lookonly.Toolkit(sys.argv[1])\n{statements}"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, (target, root)))}
    return subprocess.check_output([python, "-c", program, root, target], env=env, text=True)


def test_libraries_on_pythonpath_load_and_what_lies_beside_them_does_not(target, root):
    statements = """
from lookonly._worker import in_worker
for folder in sys.argv[1:]:
    for name in ("json", "numpy"):
        open(f"{folder}/{name}.py", "w").write("import os; os._exit(1)")
print(kit.read("a.pdf"), kit.query(".", "SELECT 6 * 7"))
print(in_worker(eval, "__import__('importlib.util').util.find_spec('numpy')", {}))
for path in (sys.argv[1] + "/a.pdf", sys.argv[2] + "/notes.txt"):
    try:
        in_worker(eval, f"open({path!r}).close()", {})
    except lookonly.LookError as error:
        print(error)
"""
    printed = run_from(target, root, statements)
    assert PHRASE in printed and "1\t42" in printed and "\nNone\n" in printed
    assert printed.count("PermissionError") == (2 if has_landlock() else 0)


@pytest.mark.parametrize(
    ("requirement", "command"),
    [
        ("pypdfium2>=5", "--force-reinstall pypdfium2"),
        ("pypdfium2>=5; extra == 'data'", "'.[data]' in lookonly's clone"),
    ],
)
def test_a_library_that_will_not_load_is_named_with_the_way_to_mend_it(target, root, requirement, command):
    (target / "pypdfium2" / "__init__.py").write_text("import ctypes; ctypes.CDLL('absent.so')")
    (target / "lookonly-1.dist-info").mkdir()
    (target / "lookonly-1.dist-info" / "METADATA").write_text(
        f"Name: lookonly\nRequires-Dist: {requirement}\n"
    )
    reply = run_from(target, root, "print(kit.call('read', {'path': 'a.pdf'}))")
    assert reply.startswith("error: unavailable: ") and f"pip install {command}" in reply
