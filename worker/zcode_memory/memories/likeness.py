"""Whether two texts are the same memory. It goes by words, so a translation is not found."""

from collections.abc import Iterable
from typing import NamedTuple

from zcode_memory.format import frontmatter
from zcode_memory.language.filler import FILLER, NEGATIONS, UNSPACED_FILLER
from zcode_memory.language.terms import UNSPACED, terms

ALIKE = 1.0
"""The likeness from which two notes are twins."""

_SAME_CLAIM, _SAME_TEXT, _SAME_GROUND = 0.65, 0.6, 0.4
_LONG_BODY_TERMS = 30
_READ_CHARACTERS = 20_000
_IGNORED = FILLER | NEGATIONS


class Gist(NamedTuple):
    claim: frozenset[str]
    """The description's terms."""
    whole: frozenset[str]
    wording: frozenset[str]
    """The description's words, with the filler."""


def gist_of(description: str, body: str) -> Gist:
    body = body[:_READ_CHARACTERS].strip()
    line = description.strip() or body.partition("\n")[0]
    claim = _terms(line)
    # Characters suit one line of Chinese. Long texts share most of theirs, so there pairs count.
    return Gist(
        _without_pairs(claim),
        frozenset(term for term in claim | _terms(body) if len(term) > 1 or not UNSPACED.match(term)),
        _without_pairs(terms(line).split()),
    )


def gist_of_note(text: str) -> Gist:
    header = frontmatter.parse(text)
    return gist_of(header.description or "", text[header.end :])


def likeness(one: Gist, other: Gist) -> float:
    """Return `ALIKE` or more when two notes make nearly the same claim, or have mostly the same text."""
    by_claim, by_text = _overlap(one.claim, other.claim), _overlap(one.whole, other.whole)
    if one.claim and one.claim == other.claim:
        by_claim = 1
    elif len(one.claim & other.claim) == 1 and len(one.wording ^ other.wording) == 2:
        # Without its filler, too little is left of "Deploy on Thursdays" to go by.
        by_claim = _overlap(one.wording, other.wording)
    score = by_claim / _SAME_CLAIM
    if (shorter := min(len(one.whole), len(other.whole))) >= _LONG_BODY_TERMS:
        # Long notes in a series, such as "phase 1" and "phase 2", have like descriptions and nothing else.
        score = min(score, len(one.whole & other.whole) / shorter / _SAME_GROUND)
    return max(score, by_text / _SAME_TEXT)


def resembles(one: str, other: str) -> bool:
    """Compare two texts, each of which is a description followed by a body on later lines."""
    return likeness(gist_of(*one.partition("\n")[::2]), gist_of(*other.partition("\n")[::2])) >= ALIKE


def _terms(text: str) -> set[str]:
    return set(terms(text if text.isascii() else UNSPACED_FILLER.sub(" ", text)).split()) - _IGNORED


def _without_pairs(found: Iterable[str]) -> frozenset[str]:
    return frozenset(term for term in found if len(term) == 1 or not UNSPACED.match(term))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    """Dice's coefficient. One word in common is only a subject."""
    common = len(one & other)
    return 2 * common / (len(one) + len(other)) if common > 1 else 0
