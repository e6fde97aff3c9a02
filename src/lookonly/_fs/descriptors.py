"""Opens and closes descriptors of users' files without releasing the locks of the program around us.

Closing any descriptor of a file drops every POSIX lock that the process holds on it. So ours is kept,
and used again, while the program has the file locked or merely open: another thread may be about to lock it.

There is no mutex, as a finalizer may close a file at any point. Whoever pops a spare owns it.
"""

import contextlib
import os
import stat
import sys
import threading
import time
from typing import NamedTuple

from lookonly._core.deadline import Deadline, current_call
from lookonly._fs import locks

if sys.platform != "win32":
    import fcntl

_SURVEY_SECONDS = 0.02
_SURVEY_SHARE = 50  # listing a great many descriptors may take one part in this many of the time
# A program that connects anew for each transaction has the file closed in between, but not for long.
_IDLE_SECONDS = 5.0
_MOST_IDLE = 8

_Identity = tuple[int, int]


class _Spare(NamedTuple):
    fd: int
    name: str
    status: os.stat_result
    last_used: float


_names: dict[int, str] = {}
"""Every descriptor that we hold, and the name by which it was opened."""
_spares: dict[int, _Spare] = {}
_spare_names: set[str] = set()
_reused: set[int] = set()
_theirs: set[_Identity] = set()
"""The regular files that the rest of the process had open at the last survey."""
_next_survey = 0.0
_owns_process = False
_verdict: tuple[Deadline | None, bool] = (None, False)


def own_process() -> None:
    """Declare that no code but ours runs here, which makes a search of a tree quicker."""
    global _owns_process
    _owns_process = True


def is_alone() -> bool:
    """Whether the process holds no lock, and has no thread that could take one during this call."""
    global _verdict
    if _owns_process or sys.platform == "win32":
        return True
    call = current_call()
    judged, verdict = _verdict
    if judged is not call:
        verdict = call is not None and _has_no_other_thread() and not _holds_a_lock()
        _verdict = call, verdict
    return verdict


def acquire(name: str, flags: int, dir_fd: int | None = None) -> int:
    """Like `os.open`, for reading. The position is undefined, and `release` takes the place of closing."""
    if name in _spare_names:
        wanted = _access(os.lstat(name, dir_fd=dir_fd))
        for spare in _spares.copy().values():
            if _access(spare.status) == wanted and _claim(spare):
                _reused.add(spare.fd)
                return spare.fd
    fd = os.open(name, flags, dir_fd=dir_fd)
    _names[fd] = name
    _reused.discard(fd)
    return fd


def release(fd: int) -> None:
    """Close a descriptor, now or once that is harmless."""
    # A worker is sent its descriptors, and holds no locks.
    if _owns_process or sys.platform == "win32" or fd not in _names:
        close(fd)
        return
    if time.monotonic() > _next_survey:
        _survey()
    is_in_use = fd in _reused or (_theirs and _identity(os.fstat(fd)) in _theirs)
    if is_in_use or not _close_if_unlocked(fd):
        _keep(fd)


def close(fd: int) -> None:
    """Close a descriptor at once, which is harmless only if `is_alone`."""
    _names.pop(fd, None)
    os.close(fd)


def is_locked_here(fd: int) -> bool:
    """Whether this process may hold a POSIX lock on the file."""
    if sys.platform == "win32" or (pid := locks.holder(fd)) is None:
        return False
    # Only one holder is named, and it may hide us. But no lock outlives its descriptor.
    return pid == os.getpid() or _identity(os.fstat(fd)) in map(_identity, _other_files().values())


def _close_if_unlocked(fd: int) -> bool:
    if is_locked_here(fd):
        return False
    del _names[fd]
    locks.close(fd)
    return True


def _keep(fd: int) -> None:
    _spares[fd] = _Spare(fd, _names[fd], os.fstat(fd), time.monotonic())
    _spare_names.add(_names[fd])
    if len(_spares) % _MOST_IDLE == 0:
        _survey()


def _claim(spare: _Spare) -> bool:
    found = _spares.pop(spare.fd, None)
    if found is not None and found is not spare:  # the number has been used again meanwhile
        _spares[found.fd] = found
    return found is spare


def _survey() -> None:
    """Learn which files the program has open, and close the spares that it is done with."""
    global _theirs, _next_survey, _spare_names
    began = time.thread_time()
    _theirs = {_identity(status) for status in _other_files().values() if stat.S_ISREG(status.st_mode)}
    now = time.monotonic()
    _next_survey = now + max(_SURVEY_SECONDS, _SURVEY_SHARE * (time.thread_time() - began))
    spares = sorted(_spares.copy().values(), key=lambda spare: -spare.last_used)
    in_use = [spare for spare in spares if _identity(spare.status) in _theirs]
    idle = [spare for spare in spares if _identity(spare.status) not in _theirs]
    expired = [spare for spare in idle[:_MOST_IDLE] if now - spare.last_used > _IDLE_SECONDS]
    # Past a share of the process's descriptors, only a lock is reason enough to keep one.
    for spare in (*expired, *idle[_MOST_IDLE:], *in_use[most_descriptors() // 8 :]):
        if _claim(spare) and not _close_if_unlocked(spare.fd):
            _spares[spare.fd] = spare
    _spare_names = {spare.name for spare in _spares.copy().values()}


def _other_files() -> dict[int, os.stat_result]:
    """Return the files and folders that are open under descriptors other than ours."""
    try:
        fds = [int(name) for name in os.listdir("/proc/self/fd" if sys.platform == "linux" else "/dev/fd")]
    except OSError:
        fds = list(range(min(most_descriptors(), 4096)))
    found = {}
    for fd in fds:
        if fd not in _names:
            with contextlib.suppress(OSError):
                found[fd] = os.fstat(fd)
    return {
        fd: each for fd, each in found.items() if stat.S_IFMT(each.st_mode) in (stat.S_IFREG, stat.S_IFDIR)
    }


def _holds_a_lock() -> bool:
    """Whether one of the program's files may be locked. An O_PATH handle, as of our roots, cannot be."""
    if sys.platform != "linux":
        return True
    try:
        lockable = [fd for fd in _other_files() if not fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_PATH]
    except OSError:  # a finalizer closed one meanwhile
        return True
    return any(locks.holder(fd) is not None for fd in lockable)


def _has_no_other_thread() -> bool:
    try:
        running = len(os.listdir("/proc/self/task"))
    except OSError:
        return False  # a library may have threads that Python does not know of
    return running == 1 + sum(thread.name == "lookonly-child" for thread in threading.enumerate())


def most_descriptors() -> int:
    if sys.platform != "win32" and (most := os.sysconf("SC_OPEN_MAX")) > 0:
        return most
    return 4096


def _identity(status: os.stat_result) -> _Identity:
    return status.st_dev, status.st_ino


def _access(status: os.stat_result) -> tuple[int, ...]:
    """A spare must not let us read a file whose permissions have changed since."""
    return (*_identity(status), status.st_mode, status.st_uid, status.st_gid)


def _drop_spares() -> None:
    """A forked child holds no locks yet, and would share ours through a spare."""
    while _spares:
        close(_spares.popitem()[0])


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_drop_spares)
