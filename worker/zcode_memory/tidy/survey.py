"""What is untidy in a project: twins, dead links, and old notes that were never recalled."""

import time
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from zcode_memory.changes import log
from zcode_memory.changes.ledger import Ledger
from zcode_memory.format.names import is_memory
from zcode_memory.format.note_links import NoteLink, note_links
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.memories.likeness import ALIKE, Gist, gist_of_note
from zcode_memory.memories.names import link_target, listings_of, spelling
from zcode_memory.memories.similar import similar_pairs
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store.layout import GLOBAL, MemoryRef
from zcode_memory.store.listing import ListedFile

UNUSED_DAYS = 90

_DAY_MS = 86_400_000
_RELATED = 0.45
_LINES_PER_KIND = 20


class Pair(NamedTuple):
    one: ListedFile
    other: ListedFile
    same_name: bool = False


class DeadLink(NamedTuple):
    ref: MemoryRef
    line: int
    target: str


class Survey(NamedTuple):
    files: list[ListedFile]
    twins: list[Pair]
    related: list[Pair]
    """These pairs are less alike than twins. The closest come first."""
    dead_links: list[DeadLink]
    unused: list[tuple[MemoryRef, int]]
    """Each memory comes with its age in days."""

    @property
    def text(self) -> str:
        sections = {
            "Twins": [f"{pair.one.name} and {pair.other.name}" for pair in self.twins],
            "Dead links": [f"{link.ref.name}, line {link.line}: [[{link.target}]]" for link in self.dead_links],
            "Old and never recalled": [f"{ref.name}, {days} days" for ref, days in self.unused],
        }
        parts = []
        for title, lines in sections.items():
            more = ["… `zcode-memory tidy` lists the rest."] if lines[_LINES_PER_KIND:] else []
            parts += ["\n- ".join([f"{title} ({len(lines)}):", *lines[:_LINES_PER_KIND], *more])] if lines else []
        return "\n\n".join(parts) or "No twins, dead links or unused memories."


def survey(call: Call, scope: Scope, must_exist: bool) -> Survey:
    listings = scope.required_listings(call.catalog) if must_exist else scope.listings(call.catalog)
    files = [file for listing in listings for file in listing.files if is_memory(file.name)]
    citable = listings_of(call.catalog, [*(listing.key for listing in listings), GLOBAL])
    notes = [_read(file) for file in call.job.paced(files, 4)]
    dead = [
        DeadLink(file.ref, link.line + 1, link.target)
        for file, (_, links) in zip(files, notes, strict=True)
        for link in links
        if not link_target(citable, file.ref, link.target, link.cites, call.job)
    ]
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    for number, file in enumerate(files):
        by_name[spelling(file.name)].append(number)
    named = [(first, other) for first, *others in by_name.values() for other in others]
    scores = similar_pairs([gist for gist, _ in notes], call.job)
    twins, related = [Pair(files[one], files[other], True) for one, other in named], list[Pair]()
    for (one, other), score in sorted(scores.items(), key=lambda item: -item[1]):
        if score >= _RELATED and spelling(files[one].name) != spelling(files[other].name):
            (twins if score >= ALIKE else related).append(Pair(files[one], files[other]))
    return Survey(files, twins, related, sorted(dead), _unused(call, files))


def _unused(call: Call, files: list[ListedFile]) -> list[tuple[MemoryRef, int]]:
    now_ms, uses = time.time_ns() // 1_000_000, {key: log.uses(Ledger.of(call), key) for key in {f.key for f in files}}
    ages = [
        (file.ref, now_ms - file.written_ms) for file in files if file.name not in uses[file.key] and not file.is_rule
    ]
    old = [(ref, age // _DAY_MS) for ref, age in ages if age > UNUSED_DAYS * _DAY_MS]
    return sorted(old, key=lambda each: (-each[1], each[0]))


@lru_cache(maxsize=2000)
def _read(file: ListedFile) -> tuple[Gist, list[NoteLink]]:
    text = decode(file.read(MAX_TEXT_BYTES) or b"").text
    cited = note_links(text, file.name, lambda link: link.cites) if "[[" in text else []
    return gist_of_note(text), cited
