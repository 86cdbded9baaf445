"""The two locks of a root. They are in the root, because workers with different homes can share one."""

import contextlib
import os
import time
from collections.abc import Iterator

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.job import Job

WRITE_LOCK = ".dsh-zcode-memory.lock"
IMPORT_LOCK = ".dsh-zcode-memory.import.lock"
WRITE_WAIT_SECONDS = 30.0


@contextlib.contextmanager
def write_lock(root: str, job: Job) -> Iterator[None]:
    with _held(root, WRITE_LOCK, job, WRITE_WAIT_SECONDS), job.without_pauses():
        yield


def import_lock(root: str, job: Job) -> contextlib.AbstractContextManager[None]:
    """An import may take any time, so a second one waits until it is cancelled."""
    return _held(root, IMPORT_LOCK, job, float("inf"))


@contextlib.contextmanager
def _held(root: str, name: str, job: Job, seconds: float) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Deferred: it takes as long to import as a small scan takes to run.

    if not os.path.isdir(root):  # The library would create it.
        raise CodedError(ErrorCode.ROOT_INVALID, f"The memory root {root} is not there.")
    lock = FileLock(os.path.join(root, name))
    started = time.monotonic()
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.01, poll_interval=0.001)
        except Timeout:
            waited = time.monotonic() - started
            if waited > seconds:
                raise CodedError(ErrorCode.STORE_BUSY, f"Another process holds {lock.lock_file}. Try again.") from None
            job.wait(waited)
    try:
        yield
    finally:
        lock.release()
