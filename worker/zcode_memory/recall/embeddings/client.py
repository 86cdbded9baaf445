"""The worker's side of the model's process. Whatever that process does, a prompt waits for it only briefly."""

import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from itertools import count
from pathlib import Path

import msgspec

from zcode_memory.job import Job
from zcode_memory.recall.embeddings.messages import Request, Similarities
from zcode_memory.recall.embeddings.model import installed_stamp, model_folder
from zcode_memory.store.caches import CacheFiles
from zcode_memory.store.settings import Settings

IDLE_SECONDS = 300.0

_ANSWER_SECONDS = 0.3
_RETRY_SECONDS = 60
_POLL_SECONDS = 0.05
_STALLED_SECONDS = 30
_PROMPT_END_CHARACTERS = 400
_UNANSWERED = 50


class _Process:
    def __init__(self, folder: Path) -> None:
        command = [
            sys.executable,
            "-X",
            "utf8",
            "-P",
            "-m",
            "zcode_memory.recall.embeddings.process",
            str(folder),
            str(IDLE_SECONDS),
        ]
        one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
        self.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | one_thread
        )
        self.started = time.monotonic()
        self.loaded = False
        self.replies: queue.SimpleQueue[Similarities] = queue.SimpleQueue()
        self.requests: queue.Queue[Request | None] = queue.Queue(_UNANSWERED)
        for pump in (self._read, self._write):
            threading.Thread(target=pump, daemon=True).start()

    def _read(self) -> None:
        with contextlib.suppress(msgspec.DecodeError):
            for line in self.child.stdout or ():
                self.loaded = True
                self.replies.put(msgspec.json.decode(line, type=Similarities))
        self.child.wait()
        with contextlib.suppress(queue.Full):
            self.requests.put_nowait(None)

    def _write(self) -> None:
        """Send the requests. This runs on a thread, since the pipe of a process that hangs fills up."""
        with contextlib.suppress(OSError), self.child.stdin or contextlib.nullcontext() as pipe:
            while pipe and (request := self.requests.get()):
                pipe.write(msgspec.json.encode(request) + b"\n")
                pipe.flush()


class Embedder:
    def __init__(self, settings: Settings, enabled: bool) -> None:
        self._settings = settings
        self._enabled = enabled
        self._process: _Process | None = None
        self._stamp: object = None
        self._ids = count(1)

    def wake(self) -> None:
        self._send(Request(next(self._ids)))

    def embed(self, files: CacheFiles, generation: str) -> None:
        self._send(Request(next(self._ids), str(files.words), str(files.vectors), generation))

    def compare(
        self, files: CacheFiles, generation: str, text: str, documents: list[int], limit: int, waiting: Job | None
    ) -> Similarities | None:
        """Return None if no model is loaded yet. With `waiting`, first wait until everything is embedded."""
        if len(text) > 2 * _PROMPT_END_CHARACTERS:
            text = f"{text[:_PROMPT_END_CHARACTERS]}\n{text[-_PROMPT_END_CHARACTERS:]}"
        request = Request(0, str(files.words), str(files.vectors), generation, text, documents, limit)
        if waiting:
            self._wait_until_embedded(msgspec.structs.replace(request, text=None), waiting)
        return self._ask(request, _STALLED_SECONDS if waiting else _ANSWER_SECONDS)

    def _wait_until_embedded(self, request: Request, job: Job) -> None:
        give_up = time.monotonic() + _STALLED_SECONDS
        while (process := self._running()) and time.monotonic() < give_up:
            # Requests would pile up while it loads, and it would be taken for hung.
            reply = self._ask(request, _STALLED_SECONDS) if process.loaded else None
            if reply and reply.complete:
                return
            if reply and reply.embedding:
                give_up = time.monotonic() + _STALLED_SECONDS
            job.pause()
            time.sleep(_POLL_SECONDS)

    def _ask(self, request: Request, seconds: float) -> Similarities | None:
        request = msgspec.structs.replace(request, id=next(self._ids))
        process = self._send(request)
        give_up = time.monotonic() + seconds
        while (
            process and process.loaded and process.child.returncode is None and (left := give_up - time.monotonic()) > 0
        ):
            with contextlib.suppress(queue.Empty):
                if (reply := process.replies.get(timeout=min(left, _POLL_SECONDS))).id == request.id:
                    return reply
        return None

    def _send(self, request: Request) -> _Process | None:
        process = self._running()
        if process:
            while not process.replies.empty():
                process.replies.get()
            try:
                process.requests.put_nowait(request)
            except queue.Full:
                process.child.kill()
        return process

    def _running(self) -> _Process | None:
        """Return the model's process, starting it when due: after idleness, an install, or a minute after a failure."""
        stamp, process = installed_stamp(self._settings) if self._enabled else None, self._process
        if process and stamp != self._stamp:
            process.child.kill()
        elif process and process.child.returncode is None:
            return process
        elif process and process.child.returncode and time.monotonic() < process.started + _RETRY_SECONDS:
            return None
        self._stamp, self._process = stamp, None
        if stamp is not None:
            with contextlib.suppress(OSError):
                self._process = _Process(model_folder(self._settings))
        return self._process
