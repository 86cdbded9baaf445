"""One project's vectors: in a cache on disk by the hash of each document's content, and in memory for comparing."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
from numpy.typing import NDArray

from zcode_memory.recall.embeddings.encoder import DIMENSIONS, Encoder
from zcode_memory.recall.embeddings.messages import Nearness
from zcode_memory.store import caches

_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (content_hash TEXT PRIMARY KEY, name TEXT NOT NULL, rows BLOB NOT NULL);
PRAGMA user_version = 1;
"""
_PASSAGES = 48
_NEAREST = 12
# A component of a unit vector is far below 0.5, so this fits a byte.
_SCALE = 250

Rows = NDArray[np.int8]


class ProjectVectors:
    """A document's first row is the whole document's, and the others are its passages'."""

    def __init__(self, words: Path, vectors: Path) -> None:
        self._words = words
        self._file = vectors
        self._generation: str | None = None
        self._hashes: dict[int, str] = {}
        self._rows: dict[str, Rows] = {}
        self._table: tuple[list[int], NDArray[np.float32]] | None = None
        self._pending: list[int] = []
        self._unfinished: list[NDArray[np.float32]] = []
        """A document is embedded one text at a time, into this list, so that a prompt never waits for a long one."""

    @property
    def has_work(self) -> bool:
        return bool(self._pending)

    @property
    def size(self) -> int:
        return len(self._hashes) * 12 * DIMENSIONS

    def sync(self, generation: str) -> bool:
        """Catch up with the word index. Return False if it is of another generation, whose ids mean other texts."""
        if generation != self._generation:
            with contextlib.closing(self._read_words()) as db:
                db.execute("BEGIN")
                statistics = orjson.loads(db.execute("SELECT value FROM meta WHERE name = 'statistics'").fetchone()[0])
                self._hashes = dict(db.execute("SELECT id, content_hash FROM documents"))
            self._generation, self._table, self._unfinished = next(iter(statistics[1:]), None), None, []
            self._load()
            self._pending = [document for document, content in self._hashes.items() if content not in self._rows][::-1]
        return generation == self._generation

    def embed_one_text(self, encoder: Encoder) -> None:
        content = self._hashes[self._pending[-1]]
        with contextlib.closing(self._read_words()) as db:
            query = "SELECT name, title, summary, passages, text FROM documents WHERE id = ? AND content_hash = ?"
            row = db.execute(query, (self._pending[-1], content)).fetchone()
        if row is None:  # It has changed since; the next prompt brings the new generation.
            self.give_up()
            return
        name, title, summary, passages, text = row
        texts = [title, summary or title, *(text[start:end] for start, end in orjson.loads(passages)[:_PASSAGES])]
        done = len(self._unfinished)
        self._unfinished.append(self._unfinished[0] if done == 1 and not summary else encoder.vector(texts[done]))
        if len(self._unfinished) == len(texts):
            self._keep(content, name, _rows_of(self._unfinished))
            self._pending.pop()
            self._unfinished = []

    def give_up(self) -> None:
        self._generation, self._pending, self._unfinished = None, [], []

    def compare(self, vector: NDArray[np.float32], wanted: list[int], limit: int) -> dict[int, Nearness]:
        if self._table is None:
            ids = [document for document, content in self._hashes.items() if content in self._rows]
            wholes = [self._rows[self._hashes[document]][0] for document in ids]
            self._table = ids, np.array(wholes, np.float32).reshape(-1, DIMENSIONS)
        ids, table = self._table
        # A passage can be near when its document is not, so more are looked into than are kept.
        nearest = [ids[row] for row in np.argsort(-(table @ vector))[: 10 * max(limit, _NEAREST)]]
        found = {}
        for document in {*nearest, *wanted}:
            if (rows := self._rows.get(self._hashes.get(document, ""))) is not None:
                cosines = rows @ vector / _SCALE
                best = int(cosines[1:].argmax())
                found[document] = Nearness(float(cosines[0]), float(cosines[1 + best]), best)
        best_first = sorted(found, key=lambda document: -found[document].whole - found[document].passage)
        return {
            document: found[document]
            for document in [*best_first[: max(limit, _NEAREST)], *wanted]
            if document in found
        }

    def _read_words(self) -> sqlite3.Connection:
        return sqlite3.connect(f"{self._words.as_uri()}?mode=ro", uri=True, timeout=0.1)

    def _load(self) -> None:
        wanted = set(self._hashes.values())
        self._rows = {content: rows for content, rows in self._rows.items() if content in wanted}
        with self._cache() as db:
            stored = {content for (content,) in db.execute("SELECT content_hash FROM vectors")}
            db.executemany("DELETE FROM vectors WHERE content_hash = ?", [(content,) for content in stored - wanted])
            for content in (stored & wanted) - self._rows.keys():
                (blob,) = db.execute("SELECT rows FROM vectors WHERE content_hash = ?", (content,)).fetchone()
                if len(blob) > DIMENSIONS and len(blob) % DIMENSIONS == 0:
                    self._rows[content] = np.frombuffer(blob, np.int8).reshape(-1, DIMENSIONS)
            # The file was damaged or purged, and what is in memory would never reach it again.
            self._rows = {content: rows for content, rows in self._rows.items() if content in stored}

    def _keep(self, content: str, name: str, rows: Rows) -> None:
        self._rows[content], self._table = rows, None
        if self._words.exists():  # A purge removes it, and this may be the purged memory.
            with self._cache() as db:
                db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (content, name, rows.tobytes()))

    @contextlib.contextmanager
    def _cache(self) -> Iterator[sqlite3.Connection]:
        """Open the vector cache. A damaged one is removed, for the next request to rebuild."""
        try:
            self._file.parent.mkdir(exist_ok=True)
            with contextlib.closing(caches.connect(self._file, _SCHEMA)) as db, db:
                yield db
        except sqlite3.DatabaseError as error:
            if not caches.is_busy(error):
                caches.discard(self._file)
            raise


def _rows_of(vectors: list[NDArray[np.float32]]) -> Rows:
    """Build a document's rows from its title, summary and passage vectors. The body is half of the first row."""
    passages = vectors[2:] or vectors[:1]
    whole = vectors[0] + vectors[1] + 2 * np.mean(passages, axis=0)
    scaled = np.array([whole / np.linalg.norm(whole), *passages]) * _SCALE
    rows: Rows = np.clip(scaled.round(), -127, 127).astype(np.int8)
    return rows
