"""Checking a whole project."""

import os
from operator import attrgetter
from typing import NamedTuple

from zcode_memory.doctor.file_check import check_file
from zcode_memory.doctor.findings import Finding, Repair, Verdict
from zcode_memory.doctor.index_check import check_index
from zcode_memory.enums import FindingKind
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX, is_index
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile, Listing


class Checkup(NamedTuple):
    findings: list[Finding]
    repairs: list[Repair]


class Doctor:
    def __init__(self) -> None:
        self._last: dict[ListedFile, Verdict] = {}
        """The page checks its project after every edit; only the changed files are read again."""

    def examine(self, catalog: Catalog, listing: Listing, job: Job) -> Checkup:
        reason = "It is not listed: it links out of the root, or its name is not portable."
        findings = [Finding(name, FindingKind.UNREADABLE, reason) for name in listing.unusable]
        if listing.problem:
            findings.append(
                Finding("", FindingKind.UNREADABLE, f"A part of the folder cannot be listed: {listing.problem}.")
            )
        checked: dict[ListedFile, Verdict] = {}
        for file in job.paced(sorted(listing.files, key=attrgetter("name"))):
            try:
                checked[file] = self._last.get(file) or _check(catalog, listing, file.name)
            except (CodedError, OSError) as error:
                findings.append(Finding(file.name, FindingKind.UNREADABLE, describe(error)))
        self._last = checked

        verdicts = [(file.name, verdict) for file, verdict in checked.items()]
        if not any(finding.name == INDEX for finding in findings):
            index = catalog.read(MemoryRef(listing.key, INDEX))
            descriptions = {name: verdict.description for name, verdict in verdicts if not is_index(name)}
            verdicts.append((INDEX, check_index(listing.folder, index.data if index else None, descriptions, job)))
        findings += [finding for _, verdict in verdicts for finding in verdict.findings]
        return Checkup(findings, [verdict.repair for _, verdict in verdicts if verdict.repair])


def _check(catalog: Catalog, listing: Listing, name: str) -> Verdict:
    file = catalog.read(MemoryRef(listing.key, name))
    return check_file(name, file.data, not os.path.islink(os.path.join(listing.folder, name))) if file else Verdict()
