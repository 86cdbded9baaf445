"""MEMORY.md against the files that it should list."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from zcode_memory.changes.summaries import Pairings
from zcode_memory.doctor.file_check import conflict_line
from zcode_memory.doctor.findings import FileReport, Finding, Repair
from zcode_memory.enums import FindingKind
from zcode_memory.format.index.edit import Entry, Index
from zcode_memory.format.index.line import entry_line, restates, with_summary
from zcode_memory.format.index.links import canonical
from zcode_memory.format.index.load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.job import Job
from zcode_memory.store import files


@dataclass(frozen=True, slots=True)
class Project:
    folder: str
    workspace: str | None
    memories: Mapping[str, FileReport]
    pairings: Pairings
    earlier_descriptions: Mapping[str, set[str]]


class IndexCheck:
    def __init__(self, project: Project, data: bytes | None, job: Job) -> None:
        self._project = project
        self._data = data
        self._files = {canonical(name): name for name in project.memories}
        self._lower_case = {name.lower() for name in self._files}
        self._index = index = self._parsed()
        is_link = files.is_link(os.path.join(project.folder, INDEX))
        self._editable = not (is_link or index.file.doubt or conflict_line(index.file.decoded.text))
        self._found: list[tuple[Finding, Entry | None]] = []
        self.restated: list[tuple[str, str]] = []
        """These entries, as name and summary, only repeat their file's description."""
        self._check(job)

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding, _ in self._found]

    def repair(self, chosen: Callable[[Finding], bool]) -> Repair | None:
        found = [(finding, entry) for finding, entry in self._found if finding.fixable and chosen(finding)]
        if not found:
            return None
        index, unindexed = self._parsed(), dict[str | None, list[str]]()
        index.remove_entries([entry for finding, entry in found if entry and finding.kind != FindingKind.STALE_ENTRY])
        for finding, _ in found:
            if finding.kind == FindingKind.STALE_ENTRY and (entry := index.own_entry(str(finding.target))):
                index.set_summary(entry, str(finding.description), sure=True)
            elif finding.kind == FindingKind.UNINDEXED:
                memory = self._project.memories[finding.name]
                unindexed.setdefault(memory.type, []).append(entry_line(finding.name, memory.description))
        for kind, lines in unindexed.items():
            index.add(lines, kind)
        return Repair(INDEX, self._data, index.to_bytes())

    def _parsed(self) -> Index:
        cited = {memory.cited_as: name for name, memory in self._project.memories.items() if memory.cited_as}
        return Index(self._data or b"", self._project.folder, cited)

    def _check(self, job: Job) -> None:
        if (loaded := load_index(self._data or b"")).truncated:
            self._found.append((Finding(INDEX, FindingKind.INDEX_OVER_LIMIT, loaded.overflow), None))
        items: dict[str, list[str]] = {}
        linked: set[str] = set()
        for entry in self._index.entries():
            job.pause()
            linked.add(entry.name)
            if entry.name not in self._files:
                self._check_dead(entry)
            elif entry.link.alone and entry.name in items:
                # A repeat in other words may say something that the first entry does not.
                exact = items[entry.name] == list(map(str.strip, self._index.item(entry)))
                self._add(entry, FindingKind.REPEATED_ENTRY, f"is a second entry for {entry.name}", exact)
            elif entry.link.words:
                if entry.link.alone:
                    items[entry.name] = list(map(str.strip, self._index.item(entry)))
                self._check_stale(entry)
        for name in self._project.memories:
            if canonical(name) not in linked:
                finding = Finding(name, FindingKind.UNINDEXED, f"{INDEX} has no entry for it.", self._editable)
                self._found.append((finding, None))

    def _check_dead(self, entry: Entry) -> None:
        name, workspace = entry.name, self._project.workspace
        if not all(_is_absent(os.path.join(top, name)) for top in (self._project.folder, workspace) if top):
            return
        # It may mean a file in the repository, a note not yet written, or one that differs only by case.
        in_repository = (
            not os.path.isdir(os.path.join(self._project.folder, os.path.dirname(name))) or name[:-3].isupper()
        )
        may_be_meant = in_repository or entry.link.cites or name.lower() in self._lower_case
        is_only_link = entry.link.alone and len(self._index.links(entry.line)) == 1
        problem = f"links to {name}, which does not exist"
        self._add(entry, FindingKind.DEAD_ENTRY, problem, is_only_link and not may_be_meant)

    def _check_stale(self, entry: Entry) -> None:
        name = self._files[entry.name]
        summary, description = self._index.summary(entry), self._project.memories[name].description
        if not summary:
            return
        if restates(summary, description):
            self.restated.append((name, summary))
            return
        pairings = self._project.pairings
        pairing = pairings.outdated(name, summary, description)
        earlier = () if pairings.knows(name, summary) else self._project.earlier_descriptions.get(name, ())
        restated = pairing.restated if pairing else any(restates(summary, text) for text in earlier)
        if pairing or restated:
            line, links = self._index.lines[entry.line], self._index.links(entry.line)
            fixable = restated and with_summary(line, links, entry.link, description, sure=True) is not None
            problem = (
                f'says "{summary}", which was written for an earlier description of {name}. It is now "{description}"'
            )
            self._add(entry, FindingKind.STALE_ENTRY, problem, fixable, summary, description)

    def _add(
        self,
        entry: Entry,
        kind: FindingKind,
        problem: str,
        fixable: bool,
        summary: str | None = None,
        description: str | None = None,
    ) -> None:
        number, target = entry.line + 1, self._files.get(entry.name, entry.name)
        item = self._index.item(entry) if entry.link.alone else [self._index.summary(entry)]
        finding = Finding(INDEX, kind, f"Line {number} {problem}.", fixable and self._editable, number, target)
        evidence = "\n".join([*item, description or ""])
        self._found.append((finding._replace(entry=summary, description=description, evidence=evidence), entry))


def _is_absent(path: str) -> bool:
    """A file in a folder that we may not enter is not absent."""
    try:
        os.lstat(path)
    except OSError as error:
        return error.errno in files.ABSENT
    except ValueError:
        return True
    return False
