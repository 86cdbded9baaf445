"""One running call, and the pause rule.

In a pause, calls of a higher priority run to their end on this same thread. They may read anything, save or delete
a memory, and refresh any cache. So a job pauses only where its own state is whole, and never while it holds the
write lock, which such a call would wait for in vain. It may hold the import lock: no call with a priority takes that.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError

T = TypeVar("T")

_SLICE_SECONDS = 0.01
_REPORT_SECONDS = 0.1
# A lock that another worker holds for one write is free again sooner.
_BLOCKED_SECONDS = 0.25

Pause = Callable[[bool], None]
"""Runs the more urgent calls and, if the job is blocked, the read-only ones."""


class Job:
    def __init__(self) -> None:
        self.cancelled = False
        self.may_pause = True
        self.start()

    def start(self, on_pause: Pause | None = None, on_progress: Callable[[int, int], None] | None = None) -> None:
        self._on_pause = on_pause
        self._on_progress = on_progress
        self._next_pause = monotonic() + _SLICE_SECONDS
        self._next_report = 0.0

    def raise_if_cancelled(self) -> None:
        if self.cancelled:
            raise CodedError(ErrorCode.REQUEST_CANCELLED, "The call was cancelled.")

    def pause(self) -> None:
        """Stop here if cancelled. Otherwise, about every 10 ms, let more urgent calls run."""
        if not self.may_pause:
            raise RuntimeError("A job paused while it held the write lock.")
        self.raise_if_cancelled()
        if self._on_pause and monotonic() >= self._next_pause:
            self._on_pause(False)
            self._next_pause = monotonic() + _SLICE_SECONDS

    def wait(self, waited_seconds: float) -> None:
        """A pause while another process is in the way. If that lasts, calls that only read may run too."""
        self.pause()
        if self._on_pause and waited_seconds > _BLOCKED_SECONDS:
            self._on_pause(True)

    @contextlib.contextmanager
    def without_pauses(self) -> Iterator[None]:
        self.may_pause = False
        try:
            yield
        finally:
            self.may_pause = True

    def paced(self, items: Sequence[T], every: int = 16) -> Iterator[T]:
        """Iterate, with a pause before every few items."""
        for start in range(0, len(items), every):
            self.pause()
            yield from items[start : start + every]

    def report(self, done: int, total: int) -> None:
        if self._on_progress and (done == total or monotonic() >= self._next_report):
            self._next_report = monotonic() + _REPORT_SECONDS
            self._on_progress(done, total)
