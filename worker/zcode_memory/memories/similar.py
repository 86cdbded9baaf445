"""Finding the memories that a new one would double. It needs no word index, so a save never waits for one."""

import logging
import re
from collections import Counter
from dataclasses import dataclass
from heapq import nlargest

from zcode_memory.errors import CodedError
from zcode_memory.format import memory_file
from zcode_memory.format.names import is_memory
from zcode_memory.language.terms import UNSPACED, pairs
from zcode_memory.learning.claims import Statement
from zcode_memory.memories.likeness import ALIKE, Gist, gist_of, likeness
from zcode_memory.projects.scope import Scope
from zcode_memory.recall.find import Recall
from zcode_memory.recall.recalled import Recalled
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile

LARGEST_NOTE_BYTES = 200_000

_COMPARED, _MOST = 16, 3
_PROBES, _HEAD_BYTES = 24, 600
_WORD_START = re.compile(r"\b\w{2,6}")
_DESCRIPTION = re.compile(rb"^description:(.{6,})", re.MULTILINE)
_Hits = tuple[list[bytes], float]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Twins:
    catalog: Catalog
    recall: Recall

    def resembling(self, scope: Scope, description: str, body: str, but: MemoryRef | None = None) -> list[Recalled]:
        """The most alike first."""
        files = [file for file in self._files(scope) if file.size <= LARGEST_NOTE_BYTES and file.ref != but]
        new, body = gist_of(description, body), body[:LARGEST_NOTE_BYTES]
        notes = [self.recall.read(scope, file) for file in _likeliest(files, description, body)]
        rated = sorted(((likeness(new, gist_of_note(note.text)), note) for note in notes), key=lambda pair: -pair[0])
        return [note for score, note in rated[:_MOST] if score >= ALIKE]

    def of_saved(self, scope: Scope, ref: MemoryRef, description: str, body: str) -> list[Recalled]:
        """The memory is saved by now, so no failure here may say otherwise."""
        try:
            return self.resembling(scope, description, memory_file.body_of(body), but=ref)
        except Exception:
            _log.exception("Could not look for memories that resemble a new one")
            return []

    def _files(self, scope: Scope) -> list[ListedFile]:
        files: list[ListedFile] = []
        for place in scope.places:
            try:
                listing = self.catalog.find(place.key)
            except (CodedError, OSError):
                continue  # What is out of reach is not recalled either.
            files += [file for file in listing.files if is_memory(file.name)] if listing else []
        return files


def gist_of_note(text: str) -> Gist:
    return gist_of(*Statement.of_note(text))


def _likeliest(files: list[ListedFile], description: str, body: str) -> list[ListedFile]:
    """By a look at the bytes, since parsing every note of a large project takes seconds."""
    if len(files) <= 2 * _COMPARED:
        return files
    of_claim, of_text = _probes(description), _probes(f"{description}\n{body}")
    by_claim, by_text = dict[ListedFile, _Hits](), dict[ListedFile, _Hits]()
    claim_bytes, text_bytes = len(description.encode()), len(body.encode()) + _HEAD_BYTES
    for file in files:
        data = (file.read(LARGEST_NOTE_BYTES) or b"").lower()
        line = _DESCRIPTION.search(data, 0, _HEAD_BYTES)
        by_claim[file] = _hits(of_claim, line[1] if line else data[:_HEAD_BYTES], claim_bytes)
        by_text[file] = _hits(of_text, data[: 2 * text_bytes], text_bytes)
    return list(dict.fromkeys([*_best(by_claim), *_best(by_text)]))


def _hits(probes: list[bytes], text: bytes, own_bytes: int) -> _Hits:
    """A longer text holds more by chance, so its hits weigh less."""
    return [probe for probe in probes if probe in text], (own_bytes + len(text) + 1) ** -0.5


def _best(hits: dict[ListedFile, _Hits]) -> list[ListedFile]:
    holders = Counter(probe for found, _ in hits.values() for probe in found)
    scores = {file: weight * sum(holders[probe] ** -0.25 for probe in found) for file, (found, weight) in hits.items()}
    return nlargest(_COMPARED, scores, key=scores.__getitem__)


def _probes(text: str) -> list[bytes]:
    """Starts of words and pairs of characters, from all over the text."""
    runs = [hangul or other for hangul, other in UNSPACED.findall(text)]
    words = [*_WORD_START.findall(UNSPACED.sub(" ", text)), *(pair for run in runs for pair in pairs(run))]
    distinct = list(dict.fromkeys(word.encode().lower() for word in words))
    return distinct[:: len(distinct) // _PROBES + 1]
