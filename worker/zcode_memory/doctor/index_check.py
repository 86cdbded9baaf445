"""MEMORY.md against the files that it should list."""

import os

from zcode_memory.doctor.findings import Finding, Repair, Verdict
from zcode_memory.enums import FindingKind
from zcode_memory.format.index_edit import Entry, Index
from zcode_memory.format.index_line import entry_line
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX
from zcode_memory.job import Job
from zcode_memory.store import files


def check_index(folder: str, data: bytes | None, descriptions: dict[str, str], job: Job) -> Verdict:
    """`descriptions` has every memory, by name."""
    index, verdict = Index(data or b""), Verdict()
    editable = not os.path.islink(os.path.join(folder, INDEX))
    if (loaded := load_index(data or b"")).truncated:
        verdict.findings.append(Finding(INDEX, FindingKind.INDEX_OVER_LIMIT, loaded.overflow))
    lower_case = {name.lower() for name in descriptions}
    own_lines: dict[str, str] = {}
    linked: set[str] = set()
    surplus: list[Entry] = []
    for entry in index.entries():
        job.pause()
        linked.add(entry.name)
        line, is_item = index.line(entry.line).strip(), index.is_item(entry)
        if entry.name not in descriptions and _is_absent(os.path.join(folder, entry.name)):
            # A link that is wrong only by case works on other systems.
            kind, fixable = FindingKind.DEAD_ENTRY, is_item and entry.name.lower() not in lower_case
            message = f"Line {entry.line + 1} links to {entry.name}, which does not exist."
        elif is_item and entry.name in own_lines:
            # A repeat in other words may say something that the first entry does not.
            kind, fixable = FindingKind.REPEATED_ENTRY, own_lines[entry.name] == line
            message = f"Line {entry.line + 1} is a second entry for {entry.name}."
        else:
            if is_item:
                own_lines[entry.name] = line
            continue
        verdict.findings.append(Finding(INDEX, kind, message, fixable and editable, entry.line + 1, entry.name))
        if fixable:
            surplus.append(entry)
    index.remove_entries(surplus)
    for name, description in descriptions.items():
        if name not in linked:
            verdict.findings.append(Finding(name, FindingKind.UNINDEXED, f"{INDEX} has no entry for it.", editable))
            index.append(entry_line(name, description))
    if editable and (repaired := index.to_bytes()) != (data or b""):
        verdict.repair = Repair(INDEX, data, repaired)
    return verdict


def _is_absent(path: str) -> bool:
    """A file in a folder that we may not enter is not absent."""
    try:
        os.lstat(path)
    except OSError as error:
        return error.errno in files.ABSENT
    except ValueError:
        return True
    return False
