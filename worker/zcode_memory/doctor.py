"""Finding what is wrong in a project, and repairing what can be repaired without losing a word."""

import os
from typing import NamedTuple

from zcode_memory.errors import CodedError, describe
from zcode_memory.format import frontmatter
from zcode_memory.format.index_edit import Entry, Index, entry_line
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import INDEX, is_index
from zcode_memory.format.references import find_references
from zcode_memory.format.text import decode, rewrite
from zcode_memory.job import Job
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.editor import Editor
from zcode_memory.store.listing import Listing

_ZCODE_ENCODINGS = ("utf-8", "utf-16le", "gb18030")


class Finding(NamedTuple):
    name: str
    kind: str
    message: str
    fixable: bool = False
    line: int | None = None
    target: str | None = None
    reference: str | None = None


class Checkup:
    """The findings of one project, with the repairs worked out but not made."""

    def __init__(self, catalog: Catalog, listing: Listing, job: Job) -> None:
        self.findings: list[Finding] = []
        self._folder = listing.folder
        self._job = job
        self._repairs: dict[str, tuple[bytes | None, bytes]] = {}
        self._descriptions: dict[str, str] = {}
        if listing.problem:
            self._add("", "unreadable", f"A part of the folder cannot be listed: {listing.problem}.")
        for name in listing.unusable:
            self._add(name, "unreadable", "It is not listed: it links out of the root, or its name is not portable.")
        index: bytes | None = None
        index_readable = INDEX not in listing.unusable
        for name in job.paced(sorted(entry.name for entry in listing.entries)):
            try:
                file = catalog.read(listing.key, name)
            except (CodedError, OSError) as error:
                self._add(name, "unreadable", describe(error))
                index_readable &= name != INDEX
                continue
            if file:
                self._check_file(name, file.data)
                index = file.data if name == INDEX else index
        if index_readable:
            self._check_index(index)

    def fix(self, editor: Editor) -> list[tuple[str, str | None]]:
        """Gives each changed file with the revision that holds its earlier bytes."""
        revisions = []
        for name, (old, new) in self._job.paced(list(self._repairs.items()), every=1):
            with editor.writer.locked():
                revisions.append((name, editor.replace(name, new, old, "fix")))
        return revisions

    def _add(self, name: str, kind: str, message: str, fixable: bool = False) -> None:
        self.findings.append(Finding(name, kind, message, fixable))

    def _can_rewrite(self, name: str, data: bytes) -> bool:
        return not os.path.islink(os.path.join(self._folder, name)) and rewrite(data, "") is not None

    def _check_file(self, name: str, data: bytes) -> None:
        decoded = decode(data)
        if decoded.encoding not in _ZCODE_ENCODINGS or rewrite(data, "") is None:
            self._add(name, "encoding", "ZCode cannot read its encoding, and ours is a guess. Save it as UTF-8.")
        for found in find_references(data):
            message = f"Line {found.line}: {found.snippet} ({found.suggestion})"
            self.findings.append(Finding(name, "zcode-reference", message, line=found.line, reference=found.kind))
        if is_index(name):
            return
        header = frontmatter.parse(decoded.text)
        self._descriptions[name] = header.description or ""
        if header.problem:
            fixable = header.repairable and self._can_rewrite(name, data)
            self._add(name, "invalid-frontmatter", f"ZCode cannot read it: {header.problem}.", fixable)
            if fixable:
                self._repairs[name] = data, rewrite(data, _with_header(decoded.raw, header)) or data
        elif not header.description:
            self._add(name, "missing-description", "It has no description in its frontmatter.")

    def _check_index(self, data: bytes | None) -> None:
        index, editable = Index(data or b""), self._can_rewrite(INDEX, data or b"")
        loaded = load_index(data or b"")
        if loaded.truncated:
            self._add(INDEX, "index-over-limit", loaded.overflow)
        by_lower_case = {name.lower() for name in self._descriptions}
        first: dict[str, str] = {}
        linked: set[str] = set()
        surplus: list[Entry] = []
        for count, entry in enumerate(index.entries()):
            if count % 16 == 0:
                self._job.pause()
            linked.add(entry.name)
            line, item = index.line(entry.line).strip(), index.is_item(entry)
            if not os.path.lexists(os.path.join(self._folder, entry.name)):
                # A link that is wrong only by case works on other systems.
                kind, fixable = "dead-entry", item and entry.name.lower() not in by_lower_case
                message = f"Line {entry.line + 1} links to {entry.name}, which does not exist."
            elif item and entry.name in first:
                # A repeat in other words may say something that the first entry does not.
                kind, fixable = "repeated-entry", first[entry.name] == line
                message = f"Line {entry.line + 1} is a second entry for {entry.name}."
            else:
                if item:
                    first[entry.name] = line
                continue
            self.findings.append(Finding(INDEX, kind, message, fixable and editable, entry.line + 1, entry.name))
            surplus += [entry] if fixable else []
        index.remove_entries(surplus)
        for name, description in self._descriptions.items():
            if name not in linked:
                self._add(name, "unindexed", f"{INDEX} has no entry for it.", editable)
                index.append(entry_line(name, description))
        if editable and (repaired := index.to_bytes()) != (data or b""):
            self._repairs[INDEX] = data, repaired


def _with_header(raw: str, header: frontmatter.Frontmatter) -> str:
    """A repair keeps the number of lines, so each line can keep its own line end."""
    lines = raw.split("\n")
    for number, line in enumerate(f"---\n{header.source}---".split("\n")):
        lines[number] = line + ("\r" if lines[number].endswith("\r") else "")
    return "\n".join(lines)
