"""Finding the notes that say the same as another. It needs no word index, so a save never waits for one.

Comparing in full is slow, so a note is compared only with the few that share most of its rare terms.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest

from zcode_memory.format import memory_file
from zcode_memory.format.names import is_memory
from zcode_memory.format.text import decode
from zcode_memory.job import Job
from zcode_memory.language.terms import UNSPACED, pairs
from zcode_memory.memories.likeness import ALIKE, Gist, gist_of, gist_of_note, likeness
from zcode_memory.memories.names import listings_of
from zcode_memory.projects.scope import Scope
from zcode_memory.runtime import Call
from zcode_memory.store.layout import MemoryRef
from zcode_memory.store.listing import ListedFile

_LARGEST_NOTE_BYTES = 200_000
_MOST_SIMILAR = 3
_CANDIDATES_FOR_ONE, _CANDIDATES_FOR_EACH = 16, 5
_RAREST_TERMS, _HOLDERS_PER_TERM = 12, 30
_PROBES, _HEAD_BYTES = 24, 600
_WORD_START = re.compile(r"\b\w{2,6}")
_log = logging.getLogger(__name__)


def similar_to_saved(call: Call, scope: Scope, ref: MemoryRef, description: str, body: str) -> list[ListedFile]:
    """The memory is saved by now, so no failure here may say otherwise."""
    try:
        return similar_to(call, scope, description, memory_file.body_of(body), but=ref)
    except Exception:
        _log.exception("Could not look for memories that resemble a new one")
        return []


def similar_to(call: Call, scope: Scope, description: str, body: str, but: MemoryRef | None = None) -> list[ListedFile]:
    """Return the memories that a new one would double, the most alike first."""
    listings = listings_of(call.catalog, (place.key for place in scope.places))
    listed = (file for listing in listings for file in listing.files if file.size <= _LARGEST_NOTE_BYTES)
    files = [file for file in listed if is_memory(file.name) and file.ref != but]
    new, body = gist_of(description, body), body[:_LARGEST_NOTE_BYTES]
    if len(files) > 2 * _CANDIDATES_FOR_ONE:
        # Splitting every note into terms takes seconds, so the new note's words are looked for in their bytes.
        claims, texts, length = [], [], 2 * (len(body.encode()) + _HEAD_BYTES)
        for file in call.job.paced(files, 64):
            texts.append(text := (file.read() or b"")[:length].lower())
            claims.append(text.partition(b"\ndescription:")[2].partition(b"\n")[0].strip(b" >|-") or text[:_HEAD_BYTES])
        numbers = [*_probed(description, claims), *_probed(f"{description}\n{body}", texts)]
        files = [files[number] for number in dict.fromkeys(numbers)]
    scores = {file: likeness(new, gist_of_note(decode(file.read() or b"").text)) for file in files}
    return [file for file in nlargest(_MOST_SIMILAR, scores, key=scores.__getitem__) if scores[file] >= ALIKE]


def similar_pairs(gists: Sequence[Gist], job: Job) -> dict[tuple[int, int], float]:
    """Return the likeness of each note to its candidates, by position. The time grows with their number only."""
    found: dict[tuple[int, int], float] = {}
    for notes in ([gist.claim for gist in gists], [gist.whole for gist in gists]):
        holders, sizes = defaultdict[str, list[int]](list), list(map(len, notes))
        for number, note in enumerate(job.paced(notes)):
            for term in note:
                holders[term].append(number)
        for one, note in enumerate(job.paced(notes)):
            rarest = sorted((count, term) for term in note if (count := len(holders[term])) > 1)[:_RAREST_TERMS]
            shared = (holders[term][:_HOLDERS_PER_TERM] for _, term in rarest)
            for other in _candidates(shared, sizes, len(note), _CANDIDATES_FOR_EACH + 1):
                if other != one and (pair := (min(one, other), max(one, other))) not in found:
                    found[pair] = likeness(gists[one], gists[other])
    return found


def _candidates(holders: Iterable[list[int]], sizes: list[int], own_size: int, count: int) -> list[int]:
    """Choose the notes to compare, given those that hold each term. Rare terms and short notes weigh more."""
    votes = defaultdict[int, float](float)
    for numbers in filter(None, holders):
        weight = len(numbers) ** -0.25
        for number in numbers:
            votes[number] += weight
    return nlargest(count, votes, key=lambda number: votes[number] * (own_size + sizes[number]) ** -0.5)


def _probed(text: str, others: list[bytes]) -> list[int]:
    """Choose candidates by the starts of words and the pairs of characters from all over `text`."""
    runs = [hangul or other for hangul, other in UNSPACED.findall(text)]
    words = [*_WORD_START.findall(UNSPACED.sub(" ", text)), *(pair for run in runs for pair in pairs(run))]
    distinct = list(dict.fromkeys(word.encode().lower() for word in words))
    probes = distinct[:: len(distinct) // _PROBES + 1]
    holders = ([number for number, other in enumerate(others) if probe in other] for probe in probes)
    return _candidates(holders, list(map(len, others)), len(text.encode()), _CANDIDATES_FOR_ONE)
