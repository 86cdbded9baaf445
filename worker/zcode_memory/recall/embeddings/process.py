"""The model's own process: `python -m zcode_memory.recall.embeddings.process MODEL_FOLDER IDLE_SECONDS`.

It answers prompts first, embeds documents in between, and ends when it has been idle, which gives its memory back.
"""

import logging
import os
import queue
import sqlite3
import sys
import threading
from pathlib import Path

import msgspec
import numpy as np
from cachetools import LRUCache

from zcode_memory.recall.embeddings.encoder import Encoder
from zcode_memory.recall.embeddings.messages import Request, Similarities
from zcode_memory.recall.embeddings.model import problem_with
from zcode_memory.recall.embeddings.vectors import ProjectVectors

_VECTOR_BYTES = 48 * 1024 * 1024
# The gate is told how near a prompt is to these. The model carries them into other languages.
_IN_ANY_PROJECT = (
    "thanks, that works",
    "ok, go on",
    "continue from where you stopped",
    "undo that change",
    "make it shorter",
    "fix the typo",
    "refactor this function",
    "rename this variable",
    "add a comment to this code",
    "write a unit test for this function",
    "explain what this code does",
    "write a regex for this",
    "remove the unused imports",
    "split this into smaller functions",
    "convert this code to another syntax",
    "add type annotations",
    "format this file",
    "write a small helper that parses a string",
    "why does this line throw an error?",
    "how do I do this in git?",
    "which shell command does this?",
    "explain this algorithm and its complexity",
    "what does this programming term mean?",
    "translate this sentence",
    "summarise what you changed",
    "how do I sort a list in JavaScript?",
    "what is the difference between these two in Python?",
)
_log = logging.getLogger(__name__)


class Service:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._generic = np.array([encoder.vector(prompt) for prompt in _IN_ANY_PROJECT])
        self._projects: LRUCache[str, ProjectVectors] = LRUCache(
            _VECTOR_BYTES, lambda each: min(each.size, _VECTOR_BYTES)
        )
        self._to_embed: list[ProjectVectors] = []
        """The project that was asked about last is last."""

    @property
    def has_work(self) -> bool:
        return bool(self._to_embed)

    def answer(self, request: Request) -> Similarities:
        if request.words is None:
            return Similarities(request.id)
        project = self._projects.get(request.words) or ProjectVectors(Path(request.words), Path(request.vectors))
        try:
            is_current = project.sync(request.generation)
        except (sqlite3.Error, OSError, ValueError, TypeError) as error:
            _log.warning("Cannot read a recall cache: %s", error)
            project.give_up()
            return Similarities(request.id)
        self._projects[request.words] = project
        self._to_embed = [other for other in self._to_embed if other is not project]
        if project.has_work:
            self._to_embed.append(project)
        if not (is_current and request.text):
            return Similarities(request.id, complete=is_current and not project.has_work, embedding=project.has_work)
        vector = self._encoder.vector(request.text)
        near = project.compare(vector, request.documents, request.limit)
        return Similarities(request.id, near, float((self._generic @ vector).max()), not project.has_work)

    def work(self) -> None:
        project = self._to_embed[-1]
        try:
            project.embed_one_text(self._encoder)
        except (sqlite3.Error, OSError) as error:
            _log.warning("Cannot keep a memory's vectors: %s", error)
            project.give_up()
        if not project.has_work:
            self._to_embed.pop()


def main(folder: Path, idle_seconds: float) -> None:
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    if problem := problem_with(folder):
        sys.exit(f"zcode-memory: recall goes by words alone: {problem}")
    service = Service(Encoder(folder))
    _send(Similarities(0))
    while True:
        if not folder.exists():  # The model was removed, and its vectors with it.
            os._exit(0)
        if service.has_work and requests.empty():
            service.work()
            continue
        try:
            _send(service.answer(requests.get(timeout=idle_seconds)))
        except queue.Empty:
            os._exit(0)


def _read(requests: "queue.SimpleQueue[Request]") -> None:
    # Not sys.stdin, whose lock this thread would hold while Python shuts down.
    with open(sys.stdin.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            requests.put(msgspec.json.decode(line, type=Request))
    os._exit(0)  # The worker is gone.


def _send(reply: Similarities) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(reply) + b"\n")
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]), float(sys.argv[2]))
