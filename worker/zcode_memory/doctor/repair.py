"""Asking the doctor, and making its repairs as one change that can be undone."""

from collections.abc import Collection
from dataclasses import dataclass, field

from zcode_memory.changes.write import Change, Writing
from zcode_memory.doctor.checkup import Checkup, Doctor, Records
from zcode_memory.doctor.findings import Finding, Repair
from zcode_memory.enums import Action, Actor, ChangeKind, FindingKind
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import FileChangedError
from zcode_memory.job import Job
from zcode_memory.projects.scope import Scope
from zcode_memory.projects.workspaces import Record, Workspaces
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.journal import Journal, JournalHeader
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import Listing
from zcode_memory.store.settings import Settings


@dataclass(slots=True)
class Diagnosis:
    journal: Journal
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    fixed: list[tuple[str, Finding]] = field(default_factory=list)
    """Each finding comes with its project's key."""
    revisions: list[tuple[MemoryRef, str | None]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Repairs:
    settings: Settings
    catalog: Catalog
    writing: Writing
    workspaces: Workspaces
    doctor: Doctor
    job: Job

    def examine(self, scope: Scope | None, fix: bool, only: Collection[str] | None) -> Diagnosis:
        """Without a scope, every project. `only` holds the ids of the findings to repair."""
        header = JournalHeader(self.catalog.root, self.catalog.root, ChangeKind.REPAIR)
        diagnosis, known = Diagnosis(Journal(self.settings, header)), self.workspaces.known()
        folders = {place.key: place.workspace for place in scope.places} if scope else {}
        for listing in scope.required_listings(self.catalog) if scope else self.catalog.listings(self.job):
            key = listing.key
            workspace = folders.get(key) or known.get(key, Record()).workspace
            checkup = self._checkup(listing, workspace)
            if fix and self._repair(key, checkup, only, diagnosis):
                self.catalog.refresh()
                checkup = self._checkup(self.catalog.require(key), workspace)
            diagnosis.findings += [(key, finding) for finding in checkup.findings]
        diagnosis.journal.finish()
        return diagnosis

    def _checkup(self, listing: Listing, workspace: str | None) -> Checkup:
        records = Records(self.catalog, self.writing.history, self.writing.summaries)
        return self.doctor.examine(records, listing, workspace, self.job)

    def _repair(self, key: str, checkup: Checkup, only: Collection[str] | None, diagnosis: Diagnosis) -> bool:
        chosen = [found for found in checkup.findings if found.fixable and (only is None or found.id_in(key) in only)]
        if any(finding.kind == FindingKind.HISTORY_DAMAGED for finding in chosen):
            with self.writing.locked():
                self.writing.history.file.set_aside()
        for repair in self.job.paced(checkup.repairs(set(chosen).__contains__), every=1):
            ref = MemoryRef(key, repair.name)
            with self.writing.locked():
                diagnosis.revisions.append((ref, self._commit(ref, repair, diagnosis.journal)))
        diagnosis.fixed += [(key, finding) for finding in chosen]
        return bool(chosen)

    def _commit(self, ref: MemoryRef, repair: Repair, journal: Journal) -> str | None:
        file = self.writing.read(ref)
        if (file.data if file else None) != repair.before:
            raise FileChangedError(ref.name, file.data if file else None)
        # Mending a memory's form does not make its facts any younger.
        like = file.stat if file and ref.name != INDEX else None
        return self.writing.commit(Change(ref, file, repair.after, Action.FIX, Actor.REPAIR, like), journal).revision
