import glob
import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin


def oldest_python():
    for version in ("3.9", "3.10"):
        managed = glob.glob(os.path.expanduser(f"~/.pyenv/versions/{version}.*/bin/python"))
        for python in filter(None, (shutil.which(f"python{version}"), *managed)):
            if subprocess.run([python, "-c", ""], capture_output=True).returncode == 0:
                return python
    return sys.executable


@pytest.fixture(scope="session")
def other_python(request, tmp_path_factory):
    """An interpreter with pandas, an ipykernel that has no subshells, and no lookonly. It is made once."""
    cache = getattr(request.config, "cache", None)
    folder = cache.mkdir("other-python") if cache else tmp_path_factory.mktemp("other-python")
    python = folder / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        # Made aside and moved into place, as several test processes may get here at once.
        draft, uv = folder / f"draft-{os.getpid()}", find_uv_bin()
        subprocess.run([uv, "venv", "-q", "--no-project", "-p", oldest_python(), draft], check=True)
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", draft, "ipykernel<7", "pandas"]
        subprocess.run(install, check=True)
        try:
            draft.rename(folder / "env")
        except OSError:
            shutil.rmtree(draft)
    return str(python)
