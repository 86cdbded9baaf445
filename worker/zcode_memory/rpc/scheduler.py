"""Runs calls in the order sent, and lets urgent ones overtake a long job.

The thread that reads a request also runs it, which saves a hand-over on every call. When a job turns out to be
long, a new thread takes over the reading and only queues. The job's thread runs urgent calls at the job's pauses.
So only one call runs at any moment, and nothing else in the worker needs to be thread-safe.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from zcode_memory.job import Pause


class Urgency(NamedTuple):
    priority: int = 0
    read_only: bool = False


@dataclass(frozen=True, slots=True, eq=False)
class Task:
    urgency: Urgency
    run: Callable[[Pause], None]


class Scheduler:
    def __init__(self, next_task: Callable[[], Task | None]) -> None:
        """`next_task` blocks for input, and gives None at its end."""
        self._next_task = next_task
        self._lock = threading.Lock()
        self._waiting: deque[Task] = deque()
        self._busy = False
        self._reader: threading.Thread | None = None
        self._ended = False
        self._finished = threading.Event()

    def run(self) -> None:
        """Run tasks until the input has ended and everything is answered."""
        self._reader = threading.current_thread()
        self._read()
        self._finished.wait()

    def _read(self) -> None:
        while self._reader is threading.current_thread():
            task = self._next_task()
            with self._lock:
                if task is None:
                    self._ended, self._reader = True, None
                else:
                    self._waiting.append(task)
                if self._busy:
                    continue
                self._busy = True
            self._work()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._busy = False
                    if self._ended:
                        self._finished.set()
                    return
                task = self._waiting.popleft()
            self._start(task)

    def _start(self, task: Task) -> None:
        task.run(lambda blocked: self._pause(task.urgency.priority, blocked))

    def _pause(self, priority: int, blocked: bool) -> None:
        if self._reader is threading.current_thread():
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()
        with self._lock:
            urgent = [
                task
                for task in self._waiting
                if task.urgency.priority > priority or (blocked and task.urgency.read_only)
            ]
        for task in urgent:
            with self._lock:
                # It may have run meanwhile, at a pause of the task before it.
                if task not in self._waiting:
                    continue
                self._waiting.remove(task)
            self._start(task)
