"""How long work stays polite: it pauses often, can be cancelled, and says how far it is."""

from collections.abc import Callable, Iterator, Sequence
from time import monotonic
from typing import TypeVar

from zcode_memory.errors import CodedError

T = TypeVar("T")

_SLICE_SECONDS = 0.01
_REPORT_SECONDS = 0.1


class Job:
    """One running call."""

    def __init__(self) -> None:
        self.cancelled = False
        self.start()

    def start(
        self, on_pause: Callable[[], None] | None = None, on_progress: Callable[[int, int], None] | None = None
    ) -> None:
        self._on_pause = on_pause
        self._on_progress = on_progress
        self._next_pause = monotonic() + _SLICE_SECONDS
        self._next_report = 0.0

    def pause(self) -> None:
        """Let more urgent calls run, on this thread. Call it only where no lock is held and nothing is half done."""
        if self.cancelled:
            raise CodedError("request/cancelled", "The call was cancelled.")
        if self._on_pause and monotonic() >= self._next_pause:
            self._on_pause()
            self._next_pause = monotonic() + _SLICE_SECONDS

    def paced(self, items: Sequence[T], every: int = 16) -> Iterator[T]:
        """Iterate, with a pause before every few items."""
        for start in range(0, len(items), every):
            self.pause()
            yield from items[start : start + every]

    def report(self, done: int, total: int) -> None:
        if self._on_progress and (done == total or monotonic() >= self._next_report):
            self._next_report = monotonic() + _REPORT_SECONDS
            self._on_progress(done, total)
