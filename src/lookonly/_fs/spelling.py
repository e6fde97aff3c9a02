"""How each system spells a path. Only text is handled here, so any system can test the rules of another."""

import ntpath
import re
import sys
import unicodedata

from lookonly._core.wording import escape_name, unescape_name
from lookonly._fs.folders import Parts

SYSTEM: str = sys.platform
STORE_SCHEME = "s3://"

_EXTENDED = re.compile(r"\A//[?.]/(?:(UNC/)|(?=[a-z]:))", re.IGNORECASE)
_DRIVE_AFTER_SLASH = re.compile(r"\A/([a-z]):?(?=/|\Z)", re.IGNORECASE)  # as Git Bash and file URIs write it


def on_windows() -> bool:
    return SYSTEM == "win32"


def ignores_case() -> bool:
    """Whether the system's usual disks take a name in any letter case."""
    return SYSTEM in ("win32", "darwin")


def folded(text: str) -> str:
    """Fold letter case and Unicode form."""
    return unicodedata.normalize("NFC", text).casefold()


def appearance(name: str) -> str:
    """Fold what a screen hides: decomposed accents, narrow spaces, and the ending that Windows drops."""
    name = unicodedata.normalize("NFC", name).replace("\u202f", " ").replace("\xa0", " ")
    return name.rstrip(". ") if on_windows() else name


def split(path: str) -> Parts:
    """Split at the separators. A drive comes first, as `C:` or `//server/share`, and so does `s3://bucket`."""
    drive = ""
    if in_store((path,)):
        path = path.replace("\\", "/") if on_windows() else path
        bucket, _, path = path.removeprefix(STORE_SCHEME).partition("/")
        drive = STORE_SCHEME + bucket
    elif on_windows():
        path = _DRIVE_AFTER_SLASH.sub(r"\1:", path).replace("\\", "/")
        drive, path = ntpath.splitdrive(_EXTENDED.sub(lambda found: "//" if found[1] else "", path))
        drive = drive.upper() if len(drive) == 2 else drive
    return tuple(part for part in (drive, *path.split("/")) if part not in ("", "."))


def has_drive(parts: Parts) -> bool:
    return on_windows() and bool(parts and ntpath.splitdrive(parts[0])[0])


def in_store(parts: Parts) -> bool:
    return bool(parts) and parts[0].startswith(STORE_SCHEME)


def joined(parts: Parts) -> str:
    """Write an absolute path with slashes, which every system accepts."""
    if in_store(parts):
        return "/".join(parts)
    if has_drive(parts):
        return parts[0] + "/" + "/".join(parts[1:])
    return "/" + "/".join(parts)


def is_absolute(path: str) -> bool:
    return path.startswith(("/", STORE_SCHEME)) or (
        on_windows() and (path.startswith("\\") or has_drive((path,)))
    )


def anchored(path: str, root: Parts) -> Parts:
    """Split an absolute path. One that leaves out its drive is on that of `root`."""
    parts = split(path)
    return (root[0], *parts) if has_drive(root) and not (has_drive(parts) or in_store(parts)) else parts


def aliases(parts: Parts) -> list[Parts]:
    """The spellings of a real path: macOS keeps /etc, /tmp and /var in /private."""
    if SYSTEM == "darwin" and parts[:2] in (("private", "etc"), ("private", "tmp"), ("private", "var")):
        return [parts, parts[1:]]
    return [parts]


def readings(path: str) -> list[str]:
    r"""What a tool's `path` may mean, in the order to try.

    On Windows `bin\x86` is a folder in a folder, and also how a reply would escape one odd name.
    """
    unescaped = unescape_name(path)
    if unescaped == path or not on_windows():
        return [unescaped]
    is_from_a_reply = all(escape_name(unescape_name(part)) == part for part in path.split("/"))
    return [unescaped, path] if is_from_a_reply else [path]


def extended(path: str) -> str:
    r"""Give an absolute path the `\\?\` that Windows takes as it is: of any length, and never a device."""
    parts = split(path)
    if not has_drive(parts):
        return path
    return ("//?/" + joined(parts).replace("//", "UNC/", 1)).replace("/", "\\")
