"""Joining a root's old revisions, log events and journals into changes. Their memories are not known yet."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from zcode_memory.changes.schema import ChangeRow, ChangeState, Record, attributes_of
from zcode_memory.enums import Action, ChangeKind, Via
from zcode_memory.format.versions import version_of
from zcode_memory.migration.old_files import Journal, OldRoot, Row, read_if_possible
from zcode_memory.store import files, layout
from zcode_memory.store.layout import GLOBAL, MemoryRef

WRITES = ("saved", "changed", "forgotten")
_PRUNED = "pruned"
"""Stands for the version of a text that the log names and history no longer has."""


class OldChange(NamedTuple):
    row: ChangeRow
    records: list[Record]


class OldChanges:
    def __init__(self, root: OldRoot, ledger_id: str) -> None:
        self._root, self._ledger_id = root, ledger_id
        self.texts: dict[str, bytes] = {}
        self.removals: dict[str, list[list[object]]] = {}
        """By revision, the index lines that named its file."""
        self._revisions = {row["revision"]: row for row in in_order(root.tables["revisions"])}
        self._unclaimed = {name: self._of_revision(row) for name, row in self._revisions.items()}
        self._inherited = {row["revision"] for row in root.tables["inherited"]}
        self._imported = defaultdict[tuple[MemoryRef, str | None], list[str]](list)
        for name, record in self._unclaimed.items():
            if record.action in (Action.IMPORT, Action.FIX) and name not in self._inherited:
                self._imported[record.ref, record.before].append(name)
        self._moves = set[tuple[MemoryRef, MemoryRef]]()
        journaled = list(map(self._of_journal, root.journals))
        logged = defaultdict[str, list[Row]](list)
        for event in in_order(root.tables["events"]):
            if event["kind"] in WRITES:
                logged[event["change"] or derived_id(event["at_ms"], event["key"], event["name"])].append(event)
        changes = [*journaled, *map(self._of_events, logged, logged.values()), *self._of_the_rest(journaled)]
        self.changes = sorted(changes, key=lambda change: change.row.position)

    def keep(self, text: bytes) -> str:
        self.texts[version := version_of(text)] = text
        return version

    def _of_revision(self, row: Row) -> Record:
        """What a file became is not in its history. Unless it was deleted, the record says that it stayed."""
        ref, before, action = MemoryRef(row["key"], row["name"]), self.keep(row["content"]), Action(row["action"])
        removals = self.removals[row["revision"]] = json.loads(row["index_lines"])
        headings = [f"{'#' * level} {text}" for each in removals[:1] for level, text in (each[3:] or [()])[0] or ()]
        lines = "".join(f"{line}\n" for line in (*headings, *(each[1] for each in removals)))
        entry = self.keep(lines.encode("utf-8", "replace")) if removals else None
        after = None if action == Action.DELETE else before
        return Record(row["revision"], "", "", action, ref, before, ref, after, entry, row.get("attributes"))

    def _change(self, name: str, when: Row, records: list[Record], **fields: object) -> OldChange:
        is_inherited = any(record.revision in self._inherited for record in records)
        root = "inherited" if is_inherited else self._ledger_id
        row = ChangeRow(name, when["position"], when["at_ms"], root, None, None, None, ChangeState.FINISHED, {})
        return OldChange(row._replace(**fields), [each._replace(change=name) for each in records])  # type: ignore[arg-type]

    def _of_journal(self, journal: Journal) -> OldChange:
        (folder, started_ms, header, written), records = journal, list[Record]()
        is_undone, is_finished = (folder / "undone").exists(), header.format == 1 or (folder / "finished").exists()
        kind = ChangeKind.ATTACH if header.attached else header.kind or ChangeKind.IMPORT
        paths = {"source": header.source_root}
        if header.earlier_root is not None:
            kind, paths = ChangeKind.SHARE, paths | {"target": header.target_root, "earlierRoot": header.earlier_root}
        details = {name: path and self._root.settings.portable(path) for name, path in paths.items()}
        details |= {name: each for name, each in (("attached", header.attached), ("home", header.real_home)) if each}
        action = Action.FIX if kind == ChangeKind.REPAIR else Action.IMPORT
        for number, (key, name, before, after, new_folders) in enumerate(written):
            ref, earlier = MemoryRef(key, name), self._imported[MemoryRef(key, name), before]
            record = Record(derived_id(folder.name, number), "", "", action, ref, before, ref, after, in_history=False)
            if found := next((each for each in earlier if self._revisions[each]["at_ms"] >= started_ms), None):
                earlier.remove(found)
                record = self._unclaimed.pop(found)
            if before and (backup := files.read(Path(layout.memory_dir(folder, key), name))):
                self.keep(backup.data)
                record = record._replace(attributes=attributes_of(backup.stat))
            if record.is_index:
                self.keep(read_if_possible(folder / "indexes" / key) or b"")
            records.append(record._replace(after=after, new_folders=len(new_folders), undone=is_undone))
        state = ChangeState.UNDONE if is_undone else ChangeState.FINISHED if is_finished else ChangeState.RUNNING
        when = {"position": started_ms * 1000 + int(folder.name[-4:-1]), "at_ms": header.at_ms or started_ms}
        return self._change(folder.name, when, records, via=Via.USER, kind=kind, state=state, details=details)

    def _of_events(self, name: str, events: list[Row]) -> OldChange:
        records, via = list[Record](), Via(events[0]["via"])
        for number, event in enumerate(events):
            ref, before = MemoryRef(event["key"], event["name"]), event["revision"] and _PRUNED
            record = Record(derived_id(name, number), "", "", Action.SAVE, ref, before, ref, None)
            record = self._unclaimed.pop(event["revision"], record)
            records.append(record._replace(after=event["version"], undone=bool(event["undone"])))
        state = ChangeState.UNDONE if all(record.undone for record in records) else ChangeState.FINISHED
        if not events[0]["change"] or all(record.before == _PRUNED for record in records):
            state = ChangeState.FINAL
        records = records if via in (Via.TIDY, Via.LEARNING) else self._with_moves(records, via)
        return self._change(name, events[0], records, via=via, conversation=events[0]["conversation"], state=state)

    def _with_moves(self, records: list[Record], via: Via) -> list[Record]:
        """A rename or a promotion was logged as a save and a delete. So was its undo, among other changes."""
        notes = [record for record in records if not record.is_index]
        for source, target in [(one, other) for one in notes if one.before for other in notes if other.after]:
            if via == Via.UNDO:
                is_move = (target.ref, source.ref) in self._moves and target.before is None
            else:
                is_move = source.after is None and (not target.before or target.ref.key == GLOBAL != source.ref.key)
            if not (is_move and source in records and target in records):
                continue
            self._moves.add((source.ref, target.ref))
            action = Action.RENAME if source.ref.key == target.ref.key else Action.MOVE
            steps = [target._replace(action=action, after=None)] if target.before else []
            steps += [
                source._replace(action=Action.UNDO if via == Via.UNDO else action, ref=target.ref, after=target.after)
            ]
            steps += [target._replace(old_ref=source.ref, ref=source.ref, after=source.after)] if source.after else []
            at, rest = min(map(records.index, (source, target))), [r for r in records if r not in (source, target)]
            if via != Via.UNDO:
                rest = [each if each.is_index else each._replace(action=Action.RELINK) for each in rest]
            records = [*rest[:at], *steps, *rest[at:]]
        return records

    def _of_the_rest(self, journaled: list[OldChange]) -> Iterator[OldChange]:
        """Revisions that neither the log nor a journal names. Those of one import's undo stay together."""
        put_back = {(r.ref, r.after): r.before for change in journaled for r in change.records if r.undone}

        def together(record: Record) -> object:
            is_bulk = record.action in (Action.IMPORT, Action.UNDO)
            at = self._revisions[record.revision]
            return (record.action, at.get("actor"), at["at_ms"]) if is_bulk else record.revision

        for _, group in groupby(self._unclaimed.values(), together):
            records = list(group)
            first, action = self._revisions[records[0].revision], records[0].action
            actor = first.get("actor", _ACTORS.get(action))
            kind = ChangeKind(actor) if actor in ("import", "repair") else None
            via = Via.UNDO if action == Action.UNDO else Via.USER if kind else actor and Via(actor)
            if action == Action.UNDO:
                records = [each._replace(after=put_back.get((each.ref, each.before), each.after)) for each in records]
            # A transfer that cannot be undone must not stand in the way of an earlier one's undo.
            records = [record._replace(undone=kind is not None) for record in records]
            state = ChangeState.FINISHED if action == Action.DELETE and not kind else ChangeState.FINAL
            yield self._change(derived_id(first["revision"]), first, records, via=via, kind=kind, state=state)


# The first format did not say who acted.
_ACTORS = {"tool": "agent", "fix": "repair", "import": "import", "undo": "import", "write": "user", "restore": "user"}


def in_order(rows: list[Row]) -> list[Row]:
    """Give rows their positions, which rise even where the clock was set back."""
    positions = accumulate((row["at_ms"] * 1000 + 500 for row in rows), lambda last, own: max(last + 1, own))
    return [row | {"position": position} for row, position in zip(rows, positions, strict=True)]


def derived_id(*parts: object) -> str:
    """Return an id that is the same in a second run, and in another ledger that has the same change."""
    return version_of(json.dumps(parts).encode())[:12]
