"""One project's documents and their terms in SQLite FTS5, kept in step with its listing."""

import os
import sqlite3
from collections.abc import Callable
from typing import NamedTuple

import orjson

from zcode_memory.format.index.links import canonical
from zcode_memory.format.names import INDEX, is_memory
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.format.versions import version_of
from zcode_memory.job import Job
from zcode_memory.language.terms import terms
from zcode_memory.recall import documents
from zcode_memory.recall.documents import Document
from zcode_memory.store.listing import ListedFile, Listing

SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS meta (name TEXT PRIMARY KEY, value NOT NULL);
CREATE TABLE IF NOT EXISTS documents (
    id INTEGER PRIMARY KEY, name TEXT, stamp TEXT, version TEXT, content_hash TEXT, length INTEGER,
    description TEXT, title TEXT, summary TEXT, passages TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS listed ON documents (name, stamp, content_hash, length);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(title, body, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(terms, row);
PRAGMA user_version = 1;
COMMIT;
"""
_BATCH = 64


class Statistics(NamedTuple):
    state: str = ""
    """This identifies the state of the listing that the index is in step with."""
    generation: str = ""
    """The generation is new after every change, since document ids may then be reused."""
    documents: int = 0
    mean_length: float = 1.0


class Terms(NamedTuple):
    id: int
    name: str
    length: int
    title: str
    body: str
    """The body has one line of terms for each passage."""


class _Prepared(NamedTuple):
    document: Document
    stamp: str
    version: str
    title_terms: str
    body_terms: str


class WordIndex:
    """Other workers share the file, and other calls run in our pauses, so no transaction outlasts a few statements."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def statistics(self) -> Statistics:
        return Statistics(*orjson.loads(self._meta("statistics") or "[]"))

    def sync(
        self,
        listing: Listing,
        state: str,
        stamp_of: Callable[[ListedFile], str],
        masked: Callable[[str], str],
        job: Job,
    ) -> None:
        summaries = self._sync_index(listing, stamp_of, masked, job)
        query = "SELECT name, stamp FROM documents WHERE name != ?"
        stored = dict(self._db.execute(query, (INDEX,)))
        listed = {file.name: file for file in listing.files if is_memory(file.name)}
        self._write([], list(stored.keys() - listed.keys()))
        batch: list[_Prepared] = []
        for name, file in listed.items():
            summary = summaries.get(canonical(name), "")
            stamp = f"{stamp_of(file)} {version_of(summary.encode())}"
            if stored.get(name) == stamp:
                continue
            job.pause()
            data = file.read(MAX_TEXT_BYTES) or b""
            document = documents.of_memory(name, masked(decode(data).text), summary)
            batch.append(_prepared(document, stamp, version_of(data), job))
            if len(batch) == _BATCH:
                self._write(batch, [each.document.name for each in batch])
                batch = []
        self._write(batch, [each.document.name for each in batch])
        with self._db:
            count, mean = self._db.execute("SELECT count(*), avg(length) FROM documents").fetchone()
            self._set_meta("statistics", [state, os.urandom(8).hex(), count, max(1.0, mean or 0)])

    def frequencies(self, wanted: list[str]) -> dict[str, int]:
        """Count the documents that have each term. Terms that none has are left out."""
        query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, (orjson.dumps(wanted).decode(),)))

    def longer_forms(self, term: str, limit: int) -> dict[str, int]:
        """Count the documents that have each longer term that starts with `term`."""
        query = "SELECT term, doc FROM vocabulary WHERE term > ? AND term < ? LIMIT ?"
        return dict(self._db.execute(query, (term, f"{term}\U0010ffff", limit)))

    def candidates(self, wanted: list[str], limit: int) -> list[int]:
        """Return a first, rough ranking. Terms hold only word characters, + and #, so quoting them is safe."""
        query = "SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY bm25(terms, 3, 1) LIMIT ?"
        rows = self._db.execute(query, (" OR ".join(f'"{term}"' for term in wanted), limit)) if wanted else ()
        return [row for (row,) in rows]

    def terms_of(self, ids: list[int]) -> list[Terms]:
        query = """SELECT documents.id, name, length, terms.title, body FROM json_each(?) AS wanted
            CROSS JOIN documents ON documents.id = wanted.value CROSS JOIN terms ON terms.rowid = documents.id"""
        return list(map(Terms._make, self._db.execute(query, (orjson.dumps(ids).decode(),))))

    def document(self, document_id: int) -> tuple[Document, str] | None:
        """Return the document and its version."""
        query = "SELECT name, text, title, summary, passages, description, version FROM documents WHERE id = ?"
        row = self._db.execute(query, (document_id,)).fetchone()
        return row and (Document(row[0], row[1], row[2], row[3], orjson.loads(row[4]), row[5]), row[6])

    def index_versions(self) -> set[str]:
        return {version for (version,) in self._db.execute("SELECT version FROM documents WHERE name = ?", (INDEX,))}

    def _sync_index(
        self, listing: Listing, stamp_of: Callable[[ListedFile], str], masked: Callable[[str], str], job: Job
    ) -> dict[str, str]:
        """Index the free text of MEMORY.md if it has changed, and return each memory's summary."""
        file = next((file for file in listing.files if file.name == INDEX), None)
        stamp = stamp_of(file) if file else ""
        stored_stamp, summaries = orjson.loads(self._meta("index") or '["", {}]')
        if stamp != stored_stamp:
            text = decode((file and file.read(MAX_TEXT_BYTES)) or b"").text
            summaries, facts = documents.of_index(text, listing.folder, masked, job.pause)
            prepared = [_prepared(fact, "", version_of(fact.text.encode()), job) for fact in facts]
            self._write(prepared, [INDEX], index=[stamp, summaries])
        return dict(summaries)

    def _write(self, added: list[_Prepared], removed_names: list[str], index: object = None) -> None:
        if not (added or removed_names):
            return
        with self._db:
            self._set_meta("statistics", [])
            names = [(name,) for name in removed_names]
            self._db.executemany("DELETE FROM terms WHERE rowid IN (SELECT id FROM documents WHERE name = ?)", names)
            self._db.executemany("DELETE FROM documents WHERE name = ?", names)
            for document, stamp, version, title_terms, body_terms in added:
                name, text, title, summary, passages, description = document
                content_hash, length = version_of(orjson.dumps([title, summary, text])), len(body_terms.split())
                row = (
                    name,
                    stamp,
                    version,
                    content_hash,
                    length,
                    description,
                    title,
                    summary,
                    orjson.dumps(passages),
                    text,
                )
                new = self._db.execute("INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
                values = (new.lastrowid, title_terms, body_terms)
                self._db.execute("INSERT INTO terms (rowid, title, body) VALUES (?, ?, ?)", values)
            if index:
                self._set_meta("index", index)

    def _meta(self, name: str) -> bytes | None:
        row = self._db.execute("SELECT value FROM meta WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def _set_meta(self, name: str, value: object) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (name, orjson.dumps(value)))


def _prepared(document: Document, stamp: str, version: str, job: Job) -> _Prepared:
    body = "\n".join(terms(document.text[start:end]) for start, end in job.paced(document.passages, every=32))
    return _Prepared(document, stamp, version, terms(f"{document.title} {document.summary}"), body)
