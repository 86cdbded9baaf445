"""Asking the doctor, and making its repairs."""

from dataclasses import dataclass, field

from zcode_memory.app.scope import Scope
from zcode_memory.app.writing import Change, Writing
from zcode_memory.doctor.checkup import Doctor
from zcode_memory.doctor.findings import Finding
from zcode_memory.enums import Action
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef


@dataclass(slots=True)
class Diagnosis:
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    fixed: list[tuple[str, Finding]] = field(default_factory=list)
    """Each finding comes with its project's key."""
    revisions: list[tuple[MemoryRef, str | None]] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Repairs:
    catalog: Catalog
    writing: Writing
    doctor: Doctor
    job: Job

    def examine(self, scope: Scope | None, fix: bool) -> Diagnosis:
        """Without a scope, every project."""
        diagnosis = Diagnosis()
        for listing in scope.required_listings(self.catalog) if scope else self.catalog.listings(self.job):
            key, checkup = listing.key, self.doctor.examine(self.catalog, listing, self.job)
            if fix and checkup.repairs:
                for repair in self.job.paced(checkup.repairs, every=1):
                    change = Change(MemoryRef(key, repair.name), repair.before, repair.after, Action.FIX)
                    with self.writing.locked():
                        diagnosis.revisions.append((change.ref, self.writing.commit(change)))
                diagnosis.fixed += [(key, finding) for finding in checkup.findings if finding.fixable]
                self.catalog.refresh()
                checkup = self.doctor.examine(self.catalog, self.catalog.require(key), self.job)
            diagnosis.findings += [(key, finding) for finding in checkup.findings]
        return diagnosis
