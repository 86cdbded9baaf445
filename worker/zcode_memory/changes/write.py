"""The one way to write: every file in a root is changed through a `Change`.

A use case stages its files under the root's lock. The commit then records them in the ledger as pending, with the texts
that they replace, writes them, and confirms the records. After a kill, the next change settles what was pending.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path

from zcode_memory.changes import settle
from zcode_memory.changes.disk import Disk, Failures, Staged
from zcode_memory.changes.ledger import Ledger, mark_root, new_id, next_position
from zcode_memory.changes.schema import ChangeRow, ChangeState, Record, attributes_of, place_columns
from zcode_memory.changes.summaries import Pairings
from zcode_memory.enums import Action, ChangeKind, Choice, ErrorCode, Via
from zcode_memory.errors import CodedError, io_failure
from zcode_memory.format.index.edit import Index
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import FileChangedError, version_if_any, version_of
from zcode_memory.runtime import Call
from zcode_memory.store import locks
from zcode_memory.store.layout import MemoryRef


class LedgerError(CodedError):
    """The ledger could not keep what was about to be replaced, so nothing was written."""


class Change:
    """All that one call writes. It can be undone as a whole."""

    def __init__(
        self,
        call: Call,
        via: Via = Via.USER,
        conversation: str | None = None,
        kind: ChangeKind | None = None,
        **details: str,
    ) -> None:
        self.call = call
        self.catalog = call.catalog
        self.id = new_id()
        self.via, self.conversation, self.kind = via, conversation, kind
        self.is_recorded = False
        self.written: list[Record] = []
        self._details = {**details, "home": os.path.realpath(call.settings.home)} if kind else details
        # Neighbouring ids keep the ledger's indexes compact through an import.
        self._ids = (f"{number:012x}" for number in count(int(new_id(), 16) // 2))
        self._disk = Disk(self.catalog)
        self.discard()

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.of(self.call, create=True)

    @property
    def by_agent(self) -> bool:
        return self.via in (Via.AGENT, Via.LEARNING)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the root's write lock, and commit what is staged when the block ends without an error."""
        if os.path.isdir(self.catalog.root) and self.ledger.path.exists():
            # A wait for the ledger is better had here, where other calls can run meanwhile.
            with self.ledger.transaction(writes=True):
                pass
        with locks.write_lock(self.catalog.root, self.call.job):
            self._disk = Disk(self.catalog)
            self.discard()
            settle.after_a_kill(self.ledger, self._disk)
            try:
                yield
                self.commit()
            finally:
                self.discard()

    def read(self, ref: MemoryRef) -> bytes | None:
        """Return what a write would replace, with whatever is staged."""
        return self._file(ref).data

    def stat(self, ref: MemoryRef) -> os.stat_result | None:
        file = self._file(ref)
        return file.like or (file.original.stat if file.original else None)

    def index(self, key: str, cited: dict[str, str] | None = None) -> Index:
        """Return the project's index for editing. `put_index` stages the result."""
        return Index(self.read(MemoryRef(key, INDEX)) or b"", self.catalog.folder_of(key), cited)

    def pairings(self, key: str) -> Pairings:
        """Return the project's pairings, which are saved with the commit."""
        if key not in self._pairings:
            self._pairings[key] = Pairings.of(self.ledger, key)
        return self._pairings[key]

    def memory_at(self, ref: MemoryRef) -> str | None:
        """Return the id of the file that is there now. One that the ledger has not met gets its id here."""
        if ref not in self._memories:
            is_there = self.read(ref) is not None
            known = self.ledger.memory_at(ref) if is_there else None
            self._memories[ref] = known or (next(self._ids) if is_there else None)
        return self._memories[ref]

    def check_case(self, ref: MemoryRef) -> None:
        """Where case is ignored, `memory.md` would open the index; so the name must be exact on every system."""
        path = Path(self._disk.path(ref))
        siblings, wanted = os.listdir(path.parent) if path.parent.is_dir() else [], path.name.lower()
        alike = [other for other in siblings if other.lower() == wanted]
        if alike and path.name not in alike:
            message = f"{ref.name} differs from {alike[0]} only by case; on Windows and macOS they are one file."
            raise CodedError(ErrorCode.FILE_INVALID_NAME, message)

    def is_free(self, ref: MemoryRef, after_moving: MemoryRef) -> bool:
        """Tell whether a memory can move to this name. Where case is ignored, its own file seems to be in the way."""
        file, moving = self._file(ref), self._file(after_moving)
        is_respelt = ref != after_moving and file.path.casefold() == moving.path.casefold()
        if is_respelt and file.original and moving.original and os.path.samefile(file.path, moving.path):
            self._staged[ref] = Staged(file.path, None, None)
        return self.read(ref) is None

    def put(
        self,
        ref: MemoryRef,
        data: bytes | None,
        action: Action,
        *,
        like: os.stat_result | None = None,
        moved_from: MemoryRef | None = None,
        memory: str | None = None,
        entry: bytes | None = None,
        undoes: str | None = None,
        in_history: bool = True,
    ) -> None:
        """Stage a file's new bytes, or its removal with None.

        A file that is `moved_from` elsewhere keeps its id. `memory` is the id of a deleted one that comes back.
        `like` gives the mode and mtime to keep, and `entry` is the index entry that the file has had until now.
        """
        source = moved_from or ref
        before, stat = self.read(source), self.stat(source)
        if source == ref and before == data and action != Action.TOOL:
            return
        revision = next(self._ids)
        memory = self.memory_at(source) or memory or revision
        folder = ref.key, ref.name.rpartition("/")[0]
        is_first_there = self.kind and before is None and folder not in self._folders
        self._folders.add(folder)
        self._records.append(
            Record(
                *(revision, self.id, memory, action, source, self._keep(before), ref),
                after=self._keep(data) if ref.name == INDEX else version_if_any(data),
                entry=self._keep(entry),
                attributes=attributes_of(stat) if stat and before is not None else None,
                new_folders=self._disk.missing_folders(ref) if is_first_there else 0,
                in_history=in_history,
                undoes=undoes,
            )
        )
        self._file(source).data, self._memories[source] = None, None
        file = self._file(ref)
        file.data, file.like, file.is_copy = data, like, action == Action.IMPORT
        self._memories[ref] = None if data is None else memory

    def put_done(self, ref: MemoryRef, before: bytes | None, like: os.stat_result | None, entry: bytes | None) -> None:
        """Record a write that dsh's file tools have made already."""
        file = self._file(ref)
        data, file.data, file.like = file.data, before, like
        self.put(ref, data, Action.TOOL, entry=entry)

    def put_index(self, key: str, index: Index, action: Action, in_history: bool = False) -> None:
        """Stage an index that follows its memories."""
        ref, data = MemoryRef(key, INDEX), index.to_bytes()
        if data or self.read(ref) is not None:
            self.put(ref, data, action, in_history=in_history)

    def commit(self, independent: bool = False) -> Failures:
        """Write what is staged. A failure is raised, unless the files are `independent`: then all are returned."""
        records, changed = self._records, {ref: file for ref, file in self._staged.items() if file.data != file.old}
        if records or any(pairings.changed for pairings in self._pairings.values()):
            self._record()
        self.discard()
        if not records:
            return {}
        done = set[MemoryRef]()
        try:
            done, failures = self._disk.write(changed, independent)
        finally:
            applied = [record for record in records if record.ref in done or record.ref not in changed]
            settle.confirm(self.ledger, self._disk, records, applied)
            self.written += applied
        for record in records:
            if not record.in_history and isinstance(failures.get(record.ref), FileChangedError):
                del failures[record.ref]
                self._merge_with_an_editors(record, changed[record.ref])
        for failure in failures.values() if not independent else ():
            raise failure
        return failures | self.commit(independent)

    def begin(self) -> None:
        """Record a change that has something to undo even if it writes no file."""
        self._record(always=True)

    def finish(self) -> None:
        """Mark a change that has a `kind` as complete."""
        if self.is_recorded:
            with self.ledger.transaction(writes=True) as db:
                db.execute("UPDATE changes SET state = ? WHERE id = ?", (ChangeState.FINISHED, self.id))

    def note_successors(self, successors: dict[str, MemoryRef]) -> None:
        """Note which file took over each memory's facts, so that erasing that file reaches them too."""
        with self.ledger.transaction(writes=True) as db:
            for memory, ref in successors.items():
                successor = self.ledger.memory_at(ref) or next(self._ids)
                db.execute(
                    "INSERT OR IGNORE INTO memories (id, key, name) VALUES (?, ?, ?)", (successor, *place_columns(ref))
                )
                db.execute(
                    "UPDATE memories SET successor = ?, succeeded_in = ? WHERE id = ?", (successor, self.id, memory)
                )

    def clean_up(self, ref: MemoryRef, new_folders: int = 0) -> None:
        """Remove the leftovers of killed writes beside a file, and the empty folders that were made for it."""
        self._disk.sweep(ref)
        self._disk.remove_folders(ref, new_folders)

    def _file(self, ref: MemoryRef) -> Staged:
        if ref not in self._staged:
            self._staged[ref] = self._disk.read(ref)
        return self._staged[ref]

    def _keep(self, data: bytes | None) -> str | None:
        if data is None:
            return None
        self._texts[version := version_of(data)] = data
        return version

    def _record(self, always: bool = False) -> None:
        is_new = not self.is_recorded and (always or bool(self._records))
        try:
            with self.ledger.transaction(writes=True) as db:
                if is_new:
                    state = ChangeState.RUNNING if self.kind else ChangeState.FINISHED
                    when = next_position(db), time.time_ns() // 1_000_000
                    row = ChangeRow(
                        self.id, *when, self.ledger.id, self.via, self.conversation, self.kind, state, self._details
                    )
                    db.execute("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row.columns())
                db.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", self._texts.items())
                db.executemany(f"INSERT INTO files VALUES ({'?, ' * 16}1)", map(Record.columns, self._records))
                for pairings in self._pairings.values():
                    pairings.save(db)
        except (CodedError, OSError) as error:
            failure = error if isinstance(error, CodedError) else io_failure(error)
            raise LedgerError(failure.code, failure.message, **failure.details) from None
        if is_new:
            self.is_recorded = True
            mark_root(self.call.settings, self.catalog.root, self.ledger.id)

    def _merge_with_an_editors(self, record: Record, file: Staged) -> None:
        """An editor takes no lock, and has saved the index meanwhile. Stage our edit on top of its text."""
        from zcode_memory.format.index.merge import merge  # Deferred: a save rarely needs it.

        now = self.index(record.ref.key)
        data = merge(now.with_bytes(file.old or b""), now, now.with_bytes(file.data or b""), lambda _: Choice.OURS)
        self.put(record.ref, data, record.action, undoes=record.undoes, in_history=False)

    def discard(self) -> None:
        """Forget what is staged."""
        self._staged: dict[MemoryRef, Staged] = {}
        self._memories: dict[MemoryRef, str | None] = {}
        self._records: list[Record] = []
        self._texts: dict[str, bytes] = {}
        self._pairings: dict[str, Pairings] = {}
        self._folders: set[tuple[str, str]] = set()
