"""A prompt as weighted terms. A word weighs more the rarer it is in its language."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from zcode_memory.format.text import normalized, well_formed
from zcode_memory.language import lexicon, terms

# The request is at one end of a prompt with a pasted log.
_END_CHARACTERS = 2000
# Zipf values: "the" has 7.7, "please" 5.7, "perfect" 5.2, "deploy" 3.7.
_FUNCTION_WORD = 6.2
# Weights: "commit" and "yep" have about 0.6.
_SPECIFIC, _SPECIFIC_ALONE, _SHORT = 0.5, 0.66, 1
# Two neighbouring characters above this weight, though no listed word, may be a technical one.
_PARTICLE = 0.1


class Query(NamedTuple):
    text: str
    weights: dict[str, float]
    """A term weighs from 0 for a function word to 1 for a rare one."""
    phrases: set[tuple[str, str]]
    words: list[float]
    """These are the weights of the words as they were typed."""

    @property
    def is_trivial(self) -> bool:
        """Tell whether the prompt is only a few common words, as "ok thanks" is."""
        return sum(self.words) < _SHORT and max(self.words, default=0) < (
            _SPECIFIC_ALONE if len(self.words) == 1 else _SPECIFIC
        )

    @property
    def is_follow_up(self) -> bool:
        """Tell whether the prompt needs the one before it, as "ok do it" does. One common word asks for nothing."""
        return sum(self.words) < _SHORT and not (len(self.words) <= 1 and self.is_trivial)


def parse_query(prompt: str) -> Query:
    if len(prompt) > 2 * _END_CHARACTERS:
        prompt = f"{prompt[:_END_CHARACTERS]} {prompt[-_END_CHARACTERS:]}"
    text = normalized(well_formed(prompt), "NFKC")
    query = Query(text.strip(), {}, set(), [])
    spaced = list(_spaced_terms(text, query.words))
    for term, weight in [*spaced, *_unspaced_terms(text, query.words)]:
        if weight > 0 and term:
            query.weights[term] = max(weight, query.weights.get(term, 0))
    query.phrases.update((one, other) for (one, first), (other, second) in pairwise(spaced) if first and second)
    return query


def _weight(zipf: float) -> float:
    return max(0, _FUNCTION_WORD - zipf) / (_FUNCTION_WORD - lexicon.RARE)


def _spaced_terms(text: str, words: list[float]) -> Iterator[tuple[str, float]]:
    typed = [forms for forms in map(terms.forms, terms.WORD.findall(text)) if forms]
    if not typed:
        return
    english = lexicon.frequencies("en")
    own = lexicon.frequencies(lexicon.language_of([forms[0] for forms in typed]))
    for forms in typed:
        # The lists have "didn't" whole, where we see "didn" and "t".
        zipfs = [max(english.get(form, lexicon.RARE), english.get(f"{form}'t", 0), own.get(form, 0)) for form in forms]
        words.append(_weight(zipfs[0]))
        yield from zip(map(terms.stem, forms), map(_weight, zipfs), strict=True)


def _unspaced_terms(text: str, words: list[float]) -> Iterator[tuple[str, float]]:
    has_kana = bool(terms.KANA.search(text))
    for hangul, other in terms.UNSPACED.findall(text):
        if hangul or has_kana:
            segments = lexicon.segments(hangul or other, "ko" if hangul else "ja")
        else:
            segments = lexicon.segments(terms.simplified(other), "zh")
        weighted = [(word if hangul else terms.simplified(word), _weight(zipf)) for word, zipf in segments]
        for word, weight in weighted:
            # One character has many meanings, and the pairs of a longer word overlap.
            words.append(weight if len(word) > 1 else weight / 2)
            yield from ((term, words[-1] / max(1, len(word) - 1)) for term in terms.pairs(word) or [word])
        for (left, one), (right, other_weight) in pairwise(weighted):
            if len(left) == len(right) == 1 and min(one, other_weight) > _PARTICLE:
                words.append((one + other_weight) / 2)
                yield left + right, words[-1]
            elif min(len(left), len(right)) == 1:
                yield left[-1] + right[0], min(one, other_weight) / 2
