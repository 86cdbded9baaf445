"""One project's terms in a temporary SQLite FTS5 table, kept in step with its listing."""

import sqlite3
from typing import NamedTuple

import orjson

from zcode_memory.format import frontmatter
from zcode_memory.format.names import is_memory
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.job import Job
from zcode_memory.search.terms import terms, units
from zcode_memory.store.listing import ListedFile, Listing

_SCHEMA = """
PRAGMA cache_size = -20000;
PRAGMA journal_mode = OFF;
CREATE VIRTUAL TABLE memories USING fts5(title, body, tokenize = "ascii tokenchars '+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab(memories, row);
"""


class Document(NamedTuple):
    file: ListedFile
    title: list[str]
    """The terms of the name and the description."""
    units: list[list[str]]


class TermIndex:
    def __init__(self) -> None:
        # A temporary database stays in its 20 MB cache, and only a project of thousands of memories spills to disk.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._listing: Listing | None = None
        self._files: dict[int, ListedFile] = {}
        self._lengths: dict[int, int] = {}
        self._last_row = 0
        self.mean_length = 1.0

    def __len__(self) -> int:
        return len(self._files)

    def __del__(self) -> None:
        self._db.close()

    def sync(self, listing: Listing, job: Job) -> None:
        if listing is self._listing:
            return
        self._listing = None
        wanted, indexed = set(listing.files), set(self._files.values())
        for row in job.paced([row for row, file in self._files.items() if file not in wanted]):
            self._db.execute("DELETE FROM memories WHERE rowid = ?", (row,))
            del self._files[row], self._lengths[row]
        for file in job.paced([e for e in listing.files if e not in indexed and is_memory(e.name)], every=1):
            self._add(file, job)
        self._db.commit()
        self.mean_length = max(1.0, sum(self._lengths.values()) / max(1, len(self._lengths)))
        self._listing = listing

    def frequencies(self, wanted: list[str]) -> dict[str, int]:
        """In how many memories each term is; absent terms are left out."""
        query = "SELECT term, doc FROM vocabulary WHERE term IN (SELECT value FROM json_each(?))"
        return dict(self._db.execute(query, (orjson.dumps(wanted).decode(),)))

    def longer_forms(self, term: str, limit: int) -> dict[str, int]:
        """As `frequencies`, for the terms that start with `term`."""
        query = "SELECT term, doc FROM vocabulary WHERE term > ? AND term < ? LIMIT ?"
        return dict(self._db.execute(query, (term, f"{term}\U0010ffff", limit)))

    def candidates(self, wanted: list[str], limit: int) -> list[Document]:
        """A first, rough ranking. Terms hold only word characters, + and #, so quoting them is safe."""
        query = "SELECT rowid FROM memories WHERE memories MATCH ? ORDER BY bm25(memories, 2, 1) LIMIT ?"
        rows = self._db.execute(
            f"SELECT rowid, title, body FROM memories WHERE rowid IN ({query})",
            (" OR ".join(f'"{term}"' for term in wanted), limit),
        )
        return [
            Document(self._files[row], title.split(), [unit.split() for unit in body.split("\n")])
            for row, title, body in rows
        ]

    def _add(self, file: ListedFile, job: Job) -> None:
        text = decode(file.read(MAX_TEXT_BYTES) or b"").text
        header = frontmatter.parse(text)
        title = " ".join(terms(f"{file.name[:-3]} {header.description or ''}"))
        body = "\n".join(" ".join(terms(unit)) for unit in job.paced(units(text[header.end :]), every=256))
        row = self._last_row = self._last_row + 1
        self._db.execute("INSERT INTO memories (rowid, title, body) VALUES (?, ?, ?)", (row, title, body))
        self._files[row], self._lengths[row] = file, len(title.split()) + body.count(" ") + body.count("\n") + 1
