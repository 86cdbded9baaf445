"""Checking a whole project."""

import contextlib
import os
from collections.abc import Callable
from operator import attrgetter
from typing import NamedTuple

from zcode_memory.changes.ledger import Ledger
from zcode_memory.changes.summaries import Pairings
from zcode_memory.doctor.file_check import check_file
from zcode_memory.doctor.findings import FileReport, Finding, Repair
from zcode_memory.doctor.history_check import HistoryCheck, HistoryReport
from zcode_memory.doctor.index_check import IndexCheck, Project
from zcode_memory.enums import FindingKind
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX, is_memory, is_name
from zcode_memory.format.versions import version_of
from zcode_memory.runtime import Call, Runtime
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.database import DamagedError
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile, Listing


class Checkup(NamedTuple):
    findings: list[Finding]
    reports: list[FileReport]
    index_check: IndexCheck | None

    def repairs(self, chosen: Callable[[Finding], bool]) -> list[Repair]:
        repairs = [file.repair for file in self.reports if any(chosen(each) for each in file.findings if each.fixable)]
        repairs.append(self.index_check.repair(chosen) if self.index_check else None)
        return [repair for repair in repairs if repair]


class Doctor:
    def __init__(self, runtime: Runtime) -> None:
        self._secrets = runtime.options.mask_secrets
        self._history_check = HistoryCheck()
        self._last: dict[ListedFile, FileReport] = {}
        """The page checks its project after every edit; only the changed files are read again."""

    def examine(self, call: Call, listing: Listing, workspace: str | None) -> Checkup:
        job = call.job
        reason = "It is not listed: it links out of the root, or its name is not portable."
        findings = [Finding(name, FindingKind.UNREADABLE, reason) for name in listing.unusable]
        if listing.problem:
            message = f"A part of the folder cannot be listed: {listing.problem}."
            findings.append(Finding("", FindingKind.UNREADABLE, message))
            if not listing.files:
                return Checkup(findings, [], None)
        checked: dict[ListedFile, FileReport] = {}
        for file in job.paced(sorted(listing.files, key=attrgetter("name")), every=4):
            try:
                checked[file] = self._last.get(file) or self._check(call.catalog, file)
            except (CodedError, OSError) as error:
                findings.append(Finding(file.name, FindingKind.UNREADABLE, describe(error)))
        self._last = checked
        index_is_readable = not any(finding.name == INDEX for finding in findings)
        findings += [finding for report in checked.values() for finding in report.findings]
        history = self._check_history(call, listing.key, findings)

        index_check = None
        if index_is_readable:
            memories = {file.name: report for file, report in checked.items() if is_memory(file.name)}
            index = call.catalog.read(MemoryRef(listing.key, INDEX))
            project = Project(
                listing.folder, workspace, memories, Pairings.of(Ledger.of(call), listing.key), history.descriptions
            )
            index_check = IndexCheck(project, index.data if index else None, job)
            findings += index_check.findings
            # So that a later edit by another program is noticed. Read anew, as a save may have run in a pause.
            pairings = Pairings.of(Ledger.of(call), listing.key)
            for name, summary in index_check.restated:
                pairings.seen(name, summary, memories[name].description)
            if pairings.changed:
                with (
                    contextlib.suppress(CodedError, OSError),
                    Ledger.of(call, create=True).transaction(writes=True) as db,
                ):
                    pairings.save(db)
        return Checkup(findings, list(checked.values()), index_check)

    def _check(self, catalog: Catalog, listed: ListedFile) -> FileReport:
        file, writable = catalog.read(listed.ref), not os.path.islink(os.path.join(listed.folder, listed.name))
        return check_file(listed.name, file.data, writable, self._secrets) if file else FileReport()

    def _check_history(self, call: Call, key: str, findings: list[Finding]) -> HistoryReport:
        try:
            history = self._history_check.examine(Ledger.of(call), key, call.job)
        except DamagedError as error:
            findings.append(Finding("", FindingKind.HISTORY_DAMAGED, error.message, fixable=True))
            return HistoryReport({}, {})
        reported = {finding.name for finding in findings if finding.kind == FindingKind.SECRET}
        for name, kinds in sorted(history.secret_kinds.items()) if self._secrets else ():
            if name not in reported and is_name(name):
                file = call.catalog.read(MemoryRef(key, name))
                message = f"An earlier text in history holds a secret ({', '.join(sorted(kinds))})."
                findings.append(Finding(name, FindingKind.SECRET, message, version=file and version_of(file.data)))
        return history
