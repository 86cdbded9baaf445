"""Reading and replacing one file safely."""

import contextlib
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_READ_BYTES = 64 * 1024 * 1024

_BINARY = getattr(os, "O_BINARY", 0)
# Opening a FIFO must not wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | _BINARY
# Windows answers so for a name that no file can have, such as `a?.md` or `con.md`.
_NO_SUCH_NAME = (errno.EINVAL, errno.EBADF) if sys.platform == "win32" else ()
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, *_NO_SUCH_NAME)

STAGING_PREFIX = ".dsh-zcode-memory"
# Windows refuses to replace a file that an editor, an indexer or a virus scanner has open. dsh waits as long.
_RETRY_SECONDS = (0.02, 0.04, 0.08, 0.16, 0.2, 0.2, 0.2, 0.2) if sys.platform == "win32" else ()
_JUNCTION_TAG = 0xA0000003
_FLUSH_THREADS = 8


class Contents(NamedTuple):
    data: bytes
    stat: os.stat_result


def read(path: str | Path, limit: int = MAX_READ_BYTES) -> Contents | None:
    """Return a regular file's contents, or None if there is none. Raise EFBIG past `limit`."""
    try:
        descriptor = os.open(path, _READ_FLAGS)
    except OSError as error:
        if error.errno in ABSENT or os.path.isdir(path):
            return None
        raise
    try:
        info = os.fstat(descriptor)
        if not stat.S_ISREG(info.st_mode):
            return None
        if info.st_size > limit:
            raise OSError(errno.EFBIG, f"The file is over {limit >> 20} MiB", str(path))
        data = os.read(descriptor, info.st_size + 1)
        # The file grew meanwhile, or a network file system answered in parts.
        while len(data) != info.st_size and (more := os.read(descriptor, 1 << 20)):
            data += more
        return Contents(data, info)
    finally:
        os.close(descriptor)


def read_bytes(path: str | Path, limit: int = MAX_READ_BYTES) -> bytes | None:
    contents = read(path, limit)
    return contents.data if contents else None


@contextlib.contextmanager
def staged(
    folder: str | Path,
    data: bytes,
    mode: int = 0o600,
    owner: os.stat_result | None = None,
    mtime_ns: int | None = None,
    flushed: bool = True,
) -> Iterator[str]:
    """Write `data` to a temporary file for `put_in_place`. Unless `flushed`, call `flush_together` first.

    The name is this writer's own, even if a lock has failed.
    """
    staging = os.path.join(folder, f"{STAGING_PREFIX}.{os.urandom(8).hex()}.tmp")
    try:
        try:
            _write_new(staging, data, mode, owner, flushed)
            if mtime_ns is not None:
                os.utime(staging, ns=(mtime_ns, mtime_ns))
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(folder)) from None
        yield staging
    finally:
        if os.access(staging, os.F_OK):
            with contextlib.suppress(OSError):
                remove(staging)


def put_in_place(staging: str | Path, path: str | Path, check: Callable[[], None] = lambda: None) -> None:
    """Rename a staged file to `path`. `check` runs before each try, since whoever has it open may be writing."""
    _when_free(path, check, lambda: os.replace(staging, path))


def remove(path: str | Path, check: Callable[[], None] = lambda: None) -> None:
    _when_free(path, check, lambda: os.unlink(path))


def replace(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Atomically write a file outside the root; `mode` is for a new one. The root's files go through the writer."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    old = path.stat() if path.exists() else None
    with staged(path.parent, data, old.st_mode if old else mode_of_copy(mode), old) as staging:
        put_in_place(staging, path)
    sync_folders([path.parent])


def mode_of_copy(mode: int) -> int:
    """Return the mode for a copy, which we may write and which runs with nobody's rights."""
    return mode & 0o777 | stat.S_IWUSR


def sync_folders(folders: Iterable[str | Path]) -> None:
    """Make the renames in these folders survive a power cut, where the system can."""
    for folder in folders if sys.platform != "win32" else ():
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                flush(descriptor)
            finally:
                os.close(descriptor)


def flush(descriptor: int) -> None:
    """On macOS, `fsync` stops at the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        with contextlib.suppress(OSError):  # Network shares have only `fsync`.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_together(paths: Sequence[str]) -> None:
    """Flushes that wait at once share the drive's work. `syncfs` would wait for every other program's writes too."""
    if len(paths) <= 2:
        _flush_each(paths)
        return
    shares = [paths[start::_FLUSH_THREADS] for start in range(min(len(paths), _FLUSH_THREADS))]
    flushes = [_flushers().submit(_flush_each, share) for share in shares]
    # Every one is waited for, so that no file is still open when a failure is cleaned up.
    for failure in list(filter(None, (each.exception() for each in flushes))):
        raise failure


def is_link(path: str | Path) -> bool:
    """Tell whether a path is a link or a Windows junction, which Python takes for a plain folder."""
    try:
        info = os.lstat(path)
    except (OSError, ValueError):
        return False
    return stat.S_ISLNK(info.st_mode) or getattr(info, "st_reparse_tag", 0) == _JUNCTION_TAG


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """Tell whether `path` is in `folder` once links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def _write_new(path: str, data: bytes, mode: int, owner: os.stat_result | None, flushed: bool) -> None:
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, 0o600)
    try:
        left = memoryview(data)
        while left:
            left = left[os.write(descriptor, left) :]
        if owner and sys.platform != "win32":
            # One at a time: a member may keep the group, while only root may keep another owner.
            for user, group in ((-1, owner.st_gid), (owner.st_uid, -1)):
                with contextlib.suppress(OSError):
                    os.fchown(descriptor, user, group)
        # Last, because writing and a new owner both clear setgid. FAT and some shares have no modes.
        with contextlib.suppress(OSError):
            os.chmod(path, stat.S_IMODE(mode))
        if flushed:
            flush(descriptor)
    finally:
        os.close(descriptor)


@cache
def _flushers() -> "Executor":
    from concurrent.futures import ThreadPoolExecutor  # Deferred: only an import needs it.

    return ThreadPoolExecutor(_FLUSH_THREADS)


def _flush_each(paths: Sequence[str]) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_WRONLY | _BINARY)  # Windows flushes only what is open for writing.
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def _when_free(path: str | Path, check: Callable[[], None], change: Callable[[], None]) -> None:
    def attempt() -> None:
        check()
        if sys.platform != "win32" or os.access(path, os.W_OK) or not os.path.exists(path):
            change()
            return
        # Windows neither replaces nor removes a read-only file.
        os.chmod(path, stat.S_IWRITE)
        try:
            change()
        except OSError:
            os.chmod(path, stat.S_IREAD)
            raise

    for seconds in _RETRY_SECONDS:
        try:
            return attempt()
        except PermissionError:
            time.sleep(seconds)
    return attempt()
