"""Installs lookonly and its peers in a scratch folder."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).parents[1]
SCRATCH = PROJECT / ".bench"
OURS = SCRATCH / "lookonly" / "bin"
THEIRS = SCRATCH / "peers" / "bin"
_REFERENCE = SCRATCH / "node" / "node_modules" / "@modelcontextprotocol" / "server-filesystem"
REFERENCE_SERVER = ["node", _REFERENCE / "dist" / "index.js"]

# The second row is also what `source` looks at, so its answers depend on these versions.
_PACKAGES = [
    *[
        "markitdown[pdf,docx,pptx,xlsx,xls]==0.1.10",
        "deepagents==0.7.32",
        "duckdb==2.0.1",
        "jedi",
        "toolslm==0.3.48",
    ],
    *[
        "numpy==2.4.6",
        "pandas==3.1.2",
        "pydantic==2.14.4",
        "requests==2.34.2",
        "sqlalchemy==2.1.10",
        "ipykernel",
    ],
]
_PROGRAMS = {"rg": "ripgrep", "pdfgrep": "pdfgrep", "pdftotext": "poppler", "pandoc": "pandoc"}
_VERSION_FLAGS = {"rg": "-V", "pdfgrep": "-V", "pdftotext": "-v", "pandoc": "-v", "git": "--version"}
_UV = [sys.executable, "-m", "uv", "--quiet"]


def install():
    if not shutil.which("npm"):
        sys.exit("The benchmark needs Node.js and npm, for the reference server.")
    for folder, packages in ((OURS, ["--reinstall-package", "lookonly", PROJECT]), (THEIRS, _PACKAGES)):
        _run(*_UV, "venv", "--allow-existing", "--python", sys.executable, folder.parent)
        _run(*_UV, "pip", "install", "--compile-bytecode", "--python", folder / "python", *packages)
    if not _REFERENCE.exists():
        server = "@modelcontextprotocol/server-filesystem@2026.8.31"
        _run("npm", "install", "--silent", "--ignore-scripts", "--prefix", SCRATCH / "node", server)
    # conda-forge has the newest of these; a distribution's are often years old.
    programs = SCRATCH / "programs"
    if shutil.which("micromamba") and not programs.exists():
        channel = "--override-channels", "--channel", "conda-forge"
        _run("micromamba", "create", "--quiet", "--yes", "--prefix", programs, *channel, *_PROGRAMS.values())
    os.environ["PATH"] = f"{programs / 'bin'}{os.pathsep}{os.environ['PATH']}"
    if missing := [package for command, package in _PROGRAMS.items() if not shutil.which(command)]:
        sys.exit(f"The benchmark needs {', '.join(missing)}: install that, or micromamba to fetch it.")
    # Idle threads of a numerical library spin, and would be charged to the peer.
    os.environ |= {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "XDG_CACHE_HOME": str(SCRATCH / "cache"),
    }


def versions():
    listing = json.loads(_output(*_UV, "pip", "list", "--format", "json", "--python", THEIRS / "python"))
    wanted = ("markitdown", "deepagents", "duckdb", "jedi", "toolslm")
    return [
        f"reference server {json.loads((_REFERENCE / 'package.json').read_text())['version']}",
        f"Node.js {_output('node', '--version').strip().lstrip('v')}",
        *(f"{name} {_version_of(name, flag)}" for name, flag in _VERSION_FLAGS.items()),
        *(f"{package['name']} {package['version']}" for package in listing if package["name"] in wanted),
    ]


def _version_of(*command):
    printed = subprocess.check_output(command, text=True, stderr=subprocess.STDOUT)
    return re.search(r"\d+(\.\d+)+", printed)[0]


def _run(*command):
    subprocess.run(command, check=True)


def _output(*command):
    return subprocess.check_output(command, text=True)
