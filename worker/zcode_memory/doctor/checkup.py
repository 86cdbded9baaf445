"""Checking a whole project, and making its repairs."""

import os
from operator import attrgetter
from typing import NamedTuple

from zcode_memory.doctor.file_check import check_file
from zcode_memory.doctor.findings import Check, Finding
from zcode_memory.doctor.index_check import check_index
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import INDEX, is_index
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.editor import Editor
from zcode_memory.store.listing import Entry, Listing


class Checkup(NamedTuple):
    findings: list[Finding]
    repairs: list[tuple[str, bytes | None, bytes]]

    def fix(self, editor: Editor, job: Job) -> list[tuple[str, str | None]]:
        """Gives each changed file with the revision that holds its earlier bytes."""
        revisions = []
        for name, old, new in job.paced(self.repairs, every=1):
            with editor.writer.locked():
                revisions.append((name, editor.replace(name, new, old, "fix")))
        return revisions


class Doctor:
    def __init__(self) -> None:
        self._last: dict[Entry, Check] = {}
        """The page checks its project after every edit; only the changed files are read again."""

    def examine(self, catalog: Catalog, listing: Listing, job: Job) -> Checkup:
        reason = "It is not listed: it links out of the root, or its name is not portable."
        findings = [Finding(name, "unreadable", reason) for name in listing.unusable]
        if listing.problem:
            findings.append(Finding("", "unreadable", f"A part of the folder cannot be listed: {listing.problem}."))
        checked: dict[Entry, Check] = {}
        for entry in job.paced(sorted(listing.entries, key=attrgetter("name"))):
            try:
                checked[entry] = self._last.get(entry) or _check(catalog, listing, entry.name)
            except (CodedError, OSError) as error:
                findings.append(Finding(entry.name, "unreadable", describe(error)))
        self._last = checked

        checks = [(entry.name, check) for entry, check in checked.items()]
        if not any(finding.name == INDEX for finding in findings):
            index = catalog.read(listing.key, INDEX)
            descriptions = {name: check.description for name, check in checks if not is_index(name)}
            checks.append((INDEX, check_index(listing.folder, index.data if index else None, descriptions, job)))
        findings += [finding for _, check in checks for finding in check.findings]
        return Checkup(findings, [(name, *check.repair) for name, check in checks if check.repair])


def _check(catalog: Catalog, listing: Listing, name: str) -> Check:
    file = catalog.read(listing.key, name)
    return check_file(name, file.data, not os.path.islink(os.path.join(listing.folder, name))) if file else Check()
