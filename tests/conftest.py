import os
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest
import wine
from hypothesis import HealthCheck, settings
from wine.skips import POSIX_ONLY_FILES, reason_to_skip

from lookonly import Toolkit

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

if os.name == "nt":
    collect_ignore = POSIX_ONLY_FILES
    # A sample has the same bytes on every system.
    _write_text = partial(Path.write_text, newline="\n")
    Path.write_text = lambda path, text, encoding="utf-8", **rest: _write_text(path, text, encoding, **rest)
    _read_text = Path.read_text
    Path.read_text = lambda path, encoding="utf-8", **rest: _read_text(path, encoding, **rest)
    os.mkfifo = lambda _path: None  # so that a fixture can make the rest of its folder
if wine.RUNNING:
    os.symlink = wine.symlink
    vars(sys.modules["_winapi"]).pop("CopyFile2", None)  # Wine 8 aborts on it, and shutil can do without


def pytest_collection_modifyitems(items):
    for item in items:
        if reason := reason_to_skip(item.nodeid):
            item.add_marker(pytest.mark.skip(reason=reason))


# Tests see a plain install, whether or not the `ocr` extra is there, unless they ask for it.
sys.modules["faster_paddle"] = None


@pytest.fixture
def ocr(monkeypatch):
    monkeypatch.delitem(sys.modules, "faster_paddle")
    if find_spec("faster_paddle") is None:
        pytest.skip("the ocr extra is not installed")
    if wine.RUNNING:
        pytest.skip("Wine has no DirectML, which the OCR engine links to")


@pytest.fixture
def root(tmp_path):
    folder = tmp_path / "root"
    folder.mkdir()
    return folder


@pytest.fixture
def kit(root):
    # Not closed: closing stops the idle workers, which the next test can use.
    return Toolkit(root)
