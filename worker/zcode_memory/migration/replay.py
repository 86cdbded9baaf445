"""Writing one root's old changes into its ledger, in the order of time, so that each memory gets its id."""

import sqlite3
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

from zcode_memory.changes import settle
from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.schema import ChangeRow, ChangeState, Record, Seen, place_columns
from zcode_memory.changes.summaries import Pairings
from zcode_memory.enums import Action, ChangeKind, Via
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.outline import item_end
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import version_if_any, version_of
from zcode_memory.migration.old_changes import WRITES, OldChange, OldChanges, derived_id, in_order
from zcode_memory.migration.old_files import OldRoot, Row, read_if_possible
from zcode_memory.store import layout
from zcode_memory.store.layout import MemoryRef

_DELETED_WITH_TEXT = """SELECT memory FROM files JOIN memories ON id = memory
    WHERE deleted AND memories.key = ? AND memories.name = ? AND before = ? ORDER BY files.rowid DESC LIMIT 1"""


class Replay:
    def __init__(self, ledger: Ledger, db: sqlite3.Connection, root: OldRoot, memory_of: dict[str, str]) -> None:
        """`memory_of` has the memory of each revision in the ledgers so far. A Share left copies of revisions."""
        self._ledger, self._db, self._root, self._memory_of = ledger, db, root, memory_of
        self._old = OldChanges(root, ledger.id)
        self._deletes: list[Record] = []

    def run(self) -> None:
        db, tables = self._db, self._root.tables
        for key in {record.ref.key for change in self._old.changes for record in change.records}:
            self._old.keep(self._root.present(MemoryRef(key, INDEX)) or b"")
        uses = [event for event in in_order(tables["events"]) if event["kind"] not in WRITES]
        steps: list[tuple[int, OldChange | Row]] = [(change.row.position, change) for change in self._old.changes]
        for _, step in sorted([*steps, *((use["position"], use) for use in uses)], key=lambda step: step[0]):
            self._change(*step) if isinstance(step, OldChange) else self._event(step)
        for ref in dict.fromkeys(record.ref for record in self._deletes):
            if present := self._root.present(ref):
                self._memory(ref, version_of(present))
        for use in tables["uses"]:
            # A rename left its count under both names.
            ref = MemoryRef(use["key"], use["name"])
            if self._ledger.memory_at(ref) or self._root.present(ref) is not None or not self._root.path:
                query = "UPDATE memories SET recalls = max(recalls, ?), recalled_ms = max(ifnull(recalled_ms, 0), ?)"
                db.execute(f"{query} WHERE id = ?", (use["count"], use["last_ms"], self._memory(ref, None)))
        self._join_with_other_ledgers()
        self._indexes_before_deletes()
        self._known()
        for file in self._root.summaries:
            pairings = Pairings.of(self._ledger, file.name)
            pairings.inherit(Pairings(file.name, read_if_possible(file) or b""))
            pairings.save(db)

    def _change(self, row: ChangeRow, records: list[Record]) -> None:
        db = self._db
        if any(self._ledger.rows("SELECT 1 FROM files WHERE revision = ?", each.revision) for each in records):
            return
        if not db.execute("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row.columns()).rowcount:
            return
        added = []
        for record in records:
            # A Share's copy of a file is the memory whose history came along.
            if record.before or record.is_index or row.kind == ChangeKind.SHARE:
                memory = self._memory(record.old_ref, record.before, record.revision)
            else:
                memory = self._restored(record.ref, record.after) or record.revision
            added.append(self._insert(record._replace(memory=memory)))
        notes = [record for record in added if not record.is_index]
        self._deletes += [record for record in notes if record.after is None]
        kept = next((record.memory for record in notes if record.after), None)
        for record in notes:
            if row.kind == ChangeKind.ATTACH:
                earlier = self._ledger.memory_at(MemoryRef(row.details["attached"], record.ref.name))
                self._succeed(earlier, record.memory, row)
            elif record.after is None and (row.via == Via.TIDY or record.action == Action.MOVE):
                self._succeed(record.memory, kept, row)

    def _succeed(self, memory: str | None, successor: str | None, row: ChangeRow) -> None:
        query = "UPDATE memories SET successor = ?, succeeded_in = ? WHERE id = ?"
        self._db.execute(query, (successor, row.id, memory))

    def _insert(self, record: Record) -> Record:
        self._db.execute(f"INSERT INTO files VALUES ({'?, ' * 16}0)", record.columns())
        self._store(record.before, record.entry, record.after if record.is_index else None)
        settle.apply(self._db, record)
        return record

    def _store(self, *versions: str | None) -> None:
        texts = [(version, self._old.texts[version]) for version in versions if version in self._old.texts]
        self._db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", texts)

    def _restored(self, ref: MemoryRef, version: str | None) -> str | None:
        """A restore left no trace but the text, so a deleted memory whose text is there again has come back."""
        return next((memory for (memory,) in self._ledger.rows(_DELETED_WITH_TEXT, *place_columns(ref), version)), None)

    def _memory(self, ref: MemoryRef, version: str | None, new_id: str | None = None) -> str:
        """Return the memory that is at this place with this text."""
        memory = self._ledger.memory_at(ref) or self._restored(ref, version) or new_id
        memory = memory or derived_id(*ref, len(self._ledger.memories("key = ? AND name = ?", *place_columns(ref))))
        while self._ledger.memories("id = ? AND NOT (key = ? AND name = ?)", memory, *place_columns(ref)):
            memory = derived_id(memory)
        query = "INSERT INTO memories (id, key, name) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET deleted = 0"
        self._db.execute(query, (memory, *place_columns(ref)))
        return memory

    def _event(self, event: Row) -> None:
        if self._ledger.rows(
            "SELECT 1 FROM events WHERE position = ? AND at_ms = ?", event["position"], event["at_ms"]
        ):
            return
        ref = MemoryRef(event["key"], event["name"])
        memory = self._memory(ref, None) if ref.name else None
        query = """INSERT INTO events VALUES (:position, :at_ms, :key, :memory, :kind, :via, :conversation, :characters,
            :input_tokens, :output_tokens)"""
        self._db.execute(query, event | {"memory": memory})
        if event["kind"] == "recalled":
            query = "UPDATE memories SET recalls = recalls + 1, recalled_ms = ? WHERE id = ?"
            self._db.execute(query, (event["at_ms"], memory))

    def _join_with_other_ledgers(self) -> None:
        """A purge finds a memory in every ledger by its id."""
        db, query = self._db, "SELECT revision, memory FROM files"
        others = {own: self._memory_of[name] for name, own in self._ledger.rows(query) if name in self._memory_of}
        for own, other in others.items():
            if own != other and db.execute("UPDATE OR IGNORE memories SET id = ? WHERE id = ?", (other, own)).rowcount:
                for table, column in (("files", "memory"), ("events", "memory"), ("memories", "successor")):
                    db.execute(f"UPDATE {table} SET {column} = ? WHERE {column} = ?", (other, own))
        self._memory_of |= dict(self._ledger.rows(query))

    def _indexes_before_deletes(self) -> None:
        """Work back from each present index, since history has only the numbers of the lines that a delete removed."""
        by_key = defaultdict[str, list[Record]](list)
        for old in reversed(self._old.changes):
            if not (old.row.kind or old.row.state == ChangeState.UNDONE or any(r.is_index for r in old.records)):
                for record in reversed(old.records):
                    has_left = record.after is None or record.ref.key != record.old_ref.key
                    if has_left and record.entry:
                        by_key[record.old_ref.key].append(record)
        for key, records in by_key.items():
            ref = MemoryRef(key, INDEX)
            # The entry of another memory with the same name would be out of a purge's reach at that time.
            index, reused = Index(self._root.present(ref) or b""), self._reused_names(key)
            for change, group in groupby(records, lambda record: record.change):
                removed, revision = list(group), derived_id(change, key)
                names = {record.old_ref.name for record in removed}
                index = index.without(names)
                for record in removed:
                    _put_back(index, self._old.removals[record.revision])
                before, after = (self._old.keep(index.without(n).to_bytes()) for n in (reused - names, reused | names))
                if self._ledger.changes("id = ?", change) and not self._ledger.records("revision = ?", revision):
                    record = Record(revision, change, self._memory(ref, None), Action.DELETE, ref, before, ref, after)
                    self._insert(record._replace(in_history=False))

    def _reused_names(self, key: str) -> set[str]:
        """Return the names that a memory left, and that another has had since."""
        holders = defaultdict[str, set[str]](set)
        query = (
            "SELECT old_name, memory FROM files WHERE old_key = ?1 UNION SELECT name, id FROM memories WHERE key = ?1"
        )
        for name, memory in self._ledger.rows(query, key):
            holders[name].add(memory)
        return {name for name, memories in holders.items() if len(memories) > 1}

    def _known(self) -> None:
        """`origin` is empty for a deleted text, an import's id for one that it brought, or `kept:` and that id."""
        imports = {change.row.id: change for change in self._old.changes if "source" in change.row.details}
        rows = [(row["key"], row["name"], row["version"], row["origin"]) for row in self._root.tables["known"]]
        for name, (row, records) in imports.items():
            if row.state == ChangeState.RUNNING and row.kind != ChangeKind.REPAIR:  # A killed import noted nothing.
                here = [r for r in records if r.after and version_if_any(self._root.present(r.ref)) == r.after]
                rows += [(*record.ref, record.after, name) for record in here if not record.is_index]
        line_ids, deleted = defaultdict[tuple[str, str], set[str]](set), defaultdict[str, set[str]](set)
        seen = set(self._ledger.rows("SELECT key, name, version, kind, change FROM seen"))

        def note(key: str, name: str, version: str, kind: Seen, origin: str) -> None:
            row = imports[origin].row if origin in imports else None
            if (key, name, version, kind, origin or None) not in seen:
                values = (
                    key,
                    name,
                    version,
                    kind,
                    row and row.details["source"],
                    origin or None,
                    row.position if row else 0,
                )
                self._db.execute("INSERT INTO seen VALUES (?, ?, ?, ?, ?, ?, ?)", values)

        for key, name, version, origin in rows:
            kind = Seen.DECLINED if origin.startswith("kept:") else Seen.IMPORTED if origin else Seen.DELETED
            if name == INDEX:
                line_ids[key, origin.removeprefix("kept:")].add(version)
            else:
                deleted[key] |= set() if origin else {name}
                note(key, name, version, kind, origin.removeprefix("kept:"))
        for (key, origin), ids in line_ids.items():
            if origin in imports:
                base = self._old.keep(self._base(imports[origin], key, ids).without(deleted[key]).to_bytes())
                self._store(base)
                note(key, INDEX, base, Seen.IMPORTED, origin)

    def _base(self, change: OldChange, key: str, line_ids: set[str]) -> Index:
        """Return the source's index at the time of an import, of which only hashes of the lines were kept."""
        source = self._root.settings.home / change.row.details["source"]
        texts = [read_if_possible(Path(folder, INDEX)) for folder in (layout.memory_dir(source, key), source)]
        texts += [self._old.texts.get(str(r.after)) for r in change.records if r.ref == (key, INDEX)]
        indexes = [Index(text or b"") for text in (*texts, self._root.present(MemoryRef(key, INDEX)))]
        for index in indexes:
            ids = ((n, version_of(line.strip().encode("utf-8", "replace"))) for n, line in enumerate(index.lines))
            index.rewrite({n: None for n, line_id in ids if index.lines[n].strip() and line_id not in line_ids})
        return max(indexes, key=lambda index: len(set(filter(None, index.lines))))


def _put_back(index: Index, removals: list[list[Any]]) -> None:
    """Each removal is a line's number, its text before and after, and from 1.1 its headings and offset below them."""
    for number, before, after, *place in removals:
        headings, offset = place or (None, 0)
        if after is not None:
            index.rewrite({index.lines.index(after): before} if after in index.lines else {})
        elif headings is None:
            index.insert({(at := min(number, len(index.lines))): [before]})
            # 1.0 left an entry's sub-items in the index, so they must not come back with it a second time.
            index.rewrite(dict.fromkeys(range(at + 1, item_end(index.lines, at))))
        elif section := next(
            (each for each in index.outline.sections if list(map(list, each.headings)) == headings), None
        ):
            at = section.body + offset
            index.insert({at if at <= section.end else index.outline.end_of_content(section): [before]})
        else:
            index.insert({len(index.lines): [*(f"{'#' * level} {text}" for level, text in headings), before]})
