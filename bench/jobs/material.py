"""Where the jobs' material comes from, and where it is kept."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from bench.jobs.job import Fact, is_right

PROJECT = Path(__file__).parents[2]
HOME = Path(os.environ.get("JOBS_MATERIAL", PROJECT / ".bench" / "jobs")).absolute()
CORPORA = Path(os.environ.get("JOBS_CORPORA", PROJECT.parent / "shared" / "corpora"))
FOLDERS = HOME / "folders"
PYTHON = HOME / "venv" / "bin" / "python"
LIBRARIES = [
    *["pandas", "numpy", "duckdb", "pyarrow", "openpyxl", "xlrd", "python-docx", "python-pptx", "pypdf"],
    *["pdfplumber", "safetensors", "h5py", "pyyaml", "jupyter_client", "ipykernel", "py-spy"],
]
_ANSWERS = HOME.with_name(f"{HOME.name}-answers.json")
_RELEASED = "8ef765f"
_RELEASES = {
    "requests": ["2.28.2", "2.29.0", "2.30.0", "2.31.0", "2.32.2", "2.32.3"],
    "flask": ["2.3.2", "2.3.3", "3.0.0", "3.0.3", "3.1.0", "3.1.1"],
    "simplejson": ["3.19.3"],
}


def set_up(jobs):
    if not CORPORA.is_dir():
        sys.exit(f"The jobs need the public test files in {CORPORA}, or where JOBS_CORPORA says.")
    if not PYTHON.exists():
        output(sys.executable, "-m", "venv", PYTHON.parents[1])
    backends = ["setuptools", "wheel", "flit_core<4"]  # pip needs them to download an sdist
    output(sys.executable, "-m", "uv", "pip", "install", "--python", PYTHON, *LIBRARIES, *backends)
    known = answers() if _ANSWERS.exists() else {}
    for job in jobs:
        print(job.name, end=" ", flush=True)
        shutil.rmtree(FOLDERS / job.name, ignore_errors=True)
        (FOLDERS / job.name).mkdir(parents=True)
        facts = known[job.name] = job.build(FOLDERS / job.name)
        _check(job, facts)
    _ANSWERS.write_text(json.dumps(known))
    print(f"are in {FOLDERS}")


def answers():
    return {job: [Fact(*fact) for fact in facts] for job, facts in json.loads(_ANSWERS.read_text()).items()}


def _check(job, facts):
    """The right answer passes, and fails once any part is changed or hedged."""
    right = list(map(str, facts))
    assert len(facts) == len(job.form) and is_right(facts, "; ".join(right)), (job.name, right)
    for index, part in enumerate(right):
        for wrong in ("", "987654321", f"{part}, 23:59:58", f"23:59:58 or {part}"):
            assert not is_right(facts, "; ".join([*right[:index], wrong, *right[index + 1 :]])), job.name


def output(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def git(folder, *words, date="2025-01-01T00:00:00Z"):
    settings = ["-c", "user.name=Releases", "-c", "user.email=releases@example.org"]
    dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
    return output("git", "-C", folder, *settings, *words, env=os.environ | dates).strip()


def own_history(folder):
    """This project up to its released commit, and nothing later."""
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "pull", "--quiet", "--no-tags", PROJECT, git(PROJECT, "rev-parse", _RELEASED))
    (folder / ".git" / "FETCH_HEAD").unlink()


def releases(folder, package):
    """A repository with a tagged commit for each sdist of a package."""
    git(folder, "init", "--quiet", "--initial-branch=main")
    for version in _RELEASES[package]:
        with tarfile.open(_sdist(package, version)) as archive, tempfile.TemporaryDirectory() as scratch:
            archive.extractall(scratch, filter="data")
            date = f"@{int(max(member.mtime for member in archive)) or 1_700_000_000} +0000"
            git(folder, "rm", "-r", "--quiet", "--ignore-unmatch", ".")
            shutil.copytree(next(Path(scratch).iterdir()), folder, dirs_exist_ok=True)
        git(folder, "add", "--all", "--force")
        git(folder, "commit", "--quiet", "--message", f"Release {version}", date=date)
        git(folder, "tag", f"v{version}")


def _sdist(package, version):
    folder = HOME / "sdists" / f"{package}-{version}"
    if not any(folder.glob("*.tar.gz")):
        flags = ["--quiet", "--no-deps", "--no-binary", ":all:", "--no-build-isolation", "--dest", folder]
        output(PYTHON, "-m", "pip", "download", *flags, f"{package}=={version}")
    return next(folder.glob("*.tar.gz"))
