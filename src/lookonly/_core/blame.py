"""Whose fault an unexpected exception is: the file's, the installation's or ours.

It goes by where the exception arose, so a format needs no handler to be blamed rightly. One case does need
one: a built-in class such as ValueError, raised by a native function that we call, looks like our own.
"""

import re
import sys
from traceback import walk_tb

from lookonly._core.errors import LookError
from lookonly._core.wording import install_command, shortened

_READERS = ("lookonly._formats.", "lookonly._fs.", "lookonly._views.", "lookonly._worker.")
_STANDARD_PARSERS = re.compile(
    r"_?(binascii|bz2|compression|csv|email|gzip|html|json|lzma|mailbox|plistlib|pyexpat|struct|tarfile"
    r"|tomllib|xml|zipfile|zlib|zstd)"
)


def blame(error: BaseException, work: str, path: str | None) -> LookError:
    """Return the error to report, when `work` on the file at `path`, if there is one, ended in `error`."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)]
    modules = [str(frame.f_globals.get("__name__", "")) for frame in frames]
    ours = max((at for at, module in enumerate(modules) if _package(module) == "lookonly"), default=0)
    cause = shortened(f"{type(error).__name__}: {error}", 300)

    loading = [modules[at] for at in range(ours + 1, len(frames)) if frames[at].f_code.co_name == "<module>"]
    if isinstance(error, ImportError):
        loading.append(error.name or "a library")
    if loading and (library := _package(loading[0])) not in ("lookonly", ""):
        return LookError(
            "unavailable", f"{work} needs {library}, which did not load ({cause}). {_mend(library)}"
        )

    if path is not None and any(module.startswith(_READERS) for module in modules):
        if isinstance(error, RecursionError):
            return LookError("too_large", f'{path} nests too deeply to be parsed. mode="bytes" shows it raw.')
        if any(map(_is_parser, [*modules[ours:], type(error).__module__])):
            return LookError(
                "bad_format",
                f'{path} could not be parsed ({cause}). It may be damaged; mode="bytes" shows it raw.',
            )
    return LookError("internal", f"{work} failed ({cause}). That is a bug; try another way.")


def _package(module: str) -> str:
    return module.partition(".")[0]


def _is_parser(module: str) -> bool:
    package = _package(module)
    if package in sys.stdlib_module_names:
        return _STANDARD_PARSERS.fullmatch(package) is not None
    return package not in ("lookonly", "__main__", "")


def _mend(library: str) -> str:
    """Name the command that installs a library: by its extra, if only an extra requires it."""
    from importlib.metadata import distributions

    commands = []
    for line in (line for each in distributions(name="lookonly") for line in each.requires or ()):
        name = re.split(r"[^\w.-]", line)[0]
        if library.lower() in name.lower().replace("-", "_"):
            extra = re.search(r"extra *== *.([\w-]+)", line)
            command = install_command(extra[1]) if extra else f"pip install --force-reinstall {name}"
            commands.append((len(name), command))
    return f"Have the operator run: {min(commands)[1]}" if commands else "Have the operator install it."
