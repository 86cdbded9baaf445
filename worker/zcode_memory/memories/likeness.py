"""Whether two texts are the same memory. It goes by words, so a translation is not found."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from zcode_memory.language.terms import UNSPACED, terms

ALIKE = 1.0
"""The likeness from which two notes are twins."""

_SAME_CLAIM, _SAME_TEXT, _SAME_GROUND = 0.65, 0.6, 0.4
_LONG_BODY_TERMS = 30
_READ_CHARACTERS = 20_000
_RAREST_TERMS, _HOLDERS_PER_TERM, _NEIGHBOURS = 12, 30, 5
# Words that any two notes may share.
_FILLER = frozenset(
    terms(
        "a an the and or but of on in at to for from by with as is are was were be been it its this that these those "
        "we our i my you your they their he she s do does has have will should must not no never always every each "
        "when if so than then user prefer like want use project note why how apply"
    ).split()
)
_UNSPACED_FILLER = re.compile("用户|项目|喜欢|偏好|希望|使用|必须|不要|总是|[的了是在和与要都每]")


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
        _singles(claim),
        frozenset(term for term in claim | _terms(body) if len(term) > 1 or not UNSPACED.match(term)),
        _singles(terms(line).split()),
    )


def likeness(one: Gist, other: Gist) -> float:
    """`ALIKE` or more when they make nearly the same claim, or have mostly the same text."""
    by_claim, by_text = _shared(one.claim, other.claim), _shared(one.whole, other.whole)
    if one.claim and one.claim == other.claim:
        by_claim = 1
    elif len(one.claim & other.claim) == 1 and len(one.wording ^ other.wording) == 2:
        # Without its filler, too little is left of "Deploy on Thursdays" to go by.
        by_claim = _shared(one.wording, other.wording)
    score = by_claim / _SAME_CLAIM
    if (shorter := min(len(one.whole), len(other.whole))) >= _LONG_BODY_TERMS:
        # Long notes in a series, such as "phase 1" and "phase 2", have like descriptions and nothing else.
        score = min(score, len(one.whole & other.whole) / shorter / _SAME_GROUND)
    return max(score, by_text / _SAME_TEXT)


def resembles(one: str, other: str) -> bool:
    """Each is a description, and a body from the second line on."""
    return likeness(gist_of(*one.partition("\n")[::2]), gist_of(*other.partition("\n")[::2])) >= ALIKE


def neighbours(gists: Sequence[Gist], pause: Callable[[], None]) -> dict[tuple[int, int], float]:
    """The likeness of each note to the few that share its rarest terms, so the time grows with their number only."""
    found: dict[tuple[int, int], float] = {}
    for field in ([gist.claim for gist in gists], [gist.whole for gist in gists]):
        for one, other in _sharing_rare_terms(field, pause):
            if (pair := (min(one, other), max(one, other))) not in found:
                found[pair] = likeness(gists[one], gists[other])
    return found


def _sharing_rare_terms(notes: list[frozenset[str]], pause: Callable[[], None]) -> Iterator[tuple[int, int]]:
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, note in enumerate(notes):
        pause()
        for term in note:
            holders[term].append(number)
    for number, note in enumerate(notes):
        pause()
        rarest = sorted((count, term) for term in note if (count := len(holders[term])) > 1)[:_RAREST_TERMS]
        votes = Counter(other for _, term in rarest for other in holders[term][:_HOLDERS_PER_TERM] if other != number)
        yield from ((number, other) for other, _ in votes.most_common(_NEIGHBOURS))


def _terms(text: str) -> set[str]:
    return set(terms(text if text.isascii() else _UNSPACED_FILLER.sub(" ", text)).split()) - _FILLER


def _singles(found: Iterable[str]) -> frozenset[str]:
    return frozenset(term for term in found if len(term) == 1 or not UNSPACED.match(term))


def _shared(one: frozenset[str], other: frozenset[str]) -> float:
    """Dice's coefficient. One word in common is only a subject."""
    common = len(one & other)
    return 2 * common / (len(one) + len(other)) if common > 1 else 0
