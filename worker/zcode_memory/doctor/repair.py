"""Asking the doctor, and making its repairs as one change that can be undone."""

from collections.abc import Collection
from dataclasses import dataclass, field

from zcode_memory.changes.write import Change
from zcode_memory.doctor.checkup import Checkup, Doctor
from zcode_memory.doctor.findings import Finding
from zcode_memory.enums import Action, ChangeKind, FindingKind
from zcode_memory.format.names import INDEX
from zcode_memory.format.versions import FileChangedError
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store import locks
from zcode_memory.store.layout import MemoryRef


@dataclass(slots=True)
class Diagnosis:
    repair: Change
    findings: list[tuple[str, Finding]] = field(default_factory=list)
    fixed: list[tuple[str, Finding]] = field(default_factory=list)
    """Each finding comes with its project's key."""


def examine(call: Call, scope: Scope | None, fix: bool, only: Collection[str] | None) -> Diagnosis:
    """Check a scope, or every project. With `fix`, `only` holds the ids of the findings to repair."""
    catalog, doctor = call.catalog, call.kept(Doctor)
    diagnosis = Diagnosis(Change(call, kind=ChangeKind.REPAIR, source=call.settings.portable(catalog.root)))
    folders = {place.key: place.workspace for place in scope.places} if scope else {}
    for listing in scope.required_listings(catalog) if scope else catalog.listings(call.job):
        key = listing.key
        workspace = folders.get(key) or call.workspaces.get(key).path
        checkup = doctor.examine(call, listing, workspace)
        chosen = [
            each for each in checkup.findings if fix and each.fixable and (only is None or each.id_in(key) in only)
        ]
        if chosen:
            _repair(diagnosis.repair, key, checkup, chosen)
            diagnosis.fixed += [(key, finding) for finding in chosen]
            catalog.refresh()
            checkup = doctor.examine(call, catalog.require(key), workspace)
        diagnosis.findings += [(key, finding) for finding in checkup.findings]
    diagnosis.repair.finish()
    return diagnosis


def _repair(change: Change, key: str, checkup: Checkup, chosen: list[Finding]) -> None:
    job = change.call.job
    if any(finding.kind == FindingKind.HISTORY_DAMAGED for finding in chosen):
        with locks.write_lock(change.catalog.root, job):
            change.ledger.set_aside()
    for name, before, after in job.paced(checkup.repairs(set(chosen).__contains__), every=1):
        ref = MemoryRef(key, name)
        with change.locked():
            if (data := change.read(ref)) != before:
                raise FileChangedError(name, data)
            # Mending a memory's form does not make its facts any younger.
            change.put(ref, after, Action.FIX, like=None if name == INDEX else change.stat(ref))
