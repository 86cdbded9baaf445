"""Reading and replacing one file safely."""

import contextlib
import errno
import os
import stat
import sys
from pathlib import Path
from typing import NamedTuple

MAX_READ_BYTES = 64 * 1024 * 1024

# Opening a FIFO must not wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG)


class Contents(NamedTuple):
    data: bytes
    stat: os.stat_result


def read(path: str | Path, limit: int = MAX_READ_BYTES) -> Contents | None:
    """None unless a regular file is there. Raises EFBIG past `limit`."""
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


def stage(staging: Path, data: bytes, mode: int = 0o600, mtime_ns: int | None = None) -> None:
    """Put `data` on disk under a temporary name, ready for `os.replace`."""
    staging.unlink(missing_ok=True)
    try:
        with staging.open("xb") as file:
            # FAT and some shares have no modes.
            with contextlib.suppress(PermissionError):
                staging.chmod(stat.S_IMODE(mode) & 0o777 | stat.S_IWUSR)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if mtime_ns is not None:
            os.utime(staging, ns=(mtime_ns, mtime_ns))
    except OSError as error:
        staging.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(staging.parent)) from None


def replace(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Atomically write a file outside the root. The root's files go through the writer."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    staging = path.with_name(f".{os.getpid()}.tmp")
    stage(staging, data, mode)
    staging.replace(path)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Make a rename survive a power cut, where the system can."""
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def is_inside(path: str | Path, folder: str | Path) -> bool:
    """After following links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
