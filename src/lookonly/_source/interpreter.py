"""What must be known of an interpreter to find its modules as it would."""

import ast
import os
import sys
from typing import NamedTuple

from lookonly._core.deadline import seconds_left
from lookonly._core.errors import LookError

# Started with -S, and with site shown only empty folders, it runs no .pth file or sitecustomize.
_QUESTION = """
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import os, site
os.listdir = lambda folder: []
site.execsitecustomize = site.execusercustomize = site.enablerlcompleter = lambda: None
library = [os.path.abspath(entry) for entry in sys.path]
site.main()
sites = [entry for entry in sys.path if entry not in library]
print(ascii((library, sites, tuple(sys.version_info), sys.platform, sys.implementation.name,
             sys.builtin_module_names)))
"""


class Interpreter(NamedTuple):
    """An installation of Python.

    Attributes:
        library: The folders of the standard library.
        sites: The folders of installed packages.
        built_in: The modules that are compiled into it.
        is_named: Whether the operator named it; if not, it is the one that runs lookonly.
    """

    library: list[str]
    sites: list[str]
    version: tuple[int | str, ...]
    platform: str
    implementation: str
    built_in: tuple[str, ...]
    is_named: bool = False

    def close(self) -> None:
        """Nothing to release; the toolkit keeps it so that it is asked for once."""


def this_interpreter() -> Interpreter:
    """Describe the running one. `sys.path` will not do: it holds the current folder and PYTHONPATH."""
    import site

    library = os.path.dirname(os.__file__)
    compiled = [entry for entry in sys.path if os.path.basename(entry) in ("lib-dynload", "DLLs")]
    known = {*site.getsitepackages(), site.USER_SITE if site.ENABLE_USER_SITE else None}
    return Interpreter(
        [library, *(entry for entry in compiled if entry.startswith(sys.base_exec_prefix))],
        [entry for entry in dict.fromkeys([*sys.path, *site.getsitepackages()]) if entry in known],
        tuple(sys.version_info),
        sys.platform,
        sys.implementation.name,
        tuple(sys.builtin_module_names),
    )


def other_interpreter(python: str) -> Interpreter:
    """Ask the interpreter that the operator named."""
    import subprocess

    try:
        answer = subprocess.run(
            [os.path.expanduser(python), "-E", "-S", "-B", "-c", _QUESTION],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=min(seconds_left(), 60),
        )
        return Interpreter(*ast.literal_eval(answer.stdout.decode().splitlines()[-1]))._replace(is_named=True)
    except subprocess.TimeoutExpired:
        raise LookError("timeout", f"{python} did not say in time where its packages are.") from None
    except OSError as error:
        cause = f"could not be started: {error.strerror}"
    except (ValueError, SyntaxError, TypeError, IndexError):
        cause = "did not answer as Python 3 does"
    raise LookError("unavailable", f"{python} {cause}. The operator names the interpreter with --python.")
