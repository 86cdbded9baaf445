"""From signals to a score, and from scores to the chance that a document is wanted.

`weights.json` holds one set of weights for words alone and one for words with meaning. `tests/recall/fit.py` fits them.
"""

import math
from functools import cache
from operator import mul
from pathlib import Path
from typing import NamedTuple

import msgspec

from zcode_memory.recall.signals import Signals

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_LARGEST_FITTED = 110


class GateFeatures(NamedTuple):
    """These features of a document decide whether it is shown in full, as a hint, or not at all."""

    bias: float
    score: float
    behind: float
    """This is its score minus the best score."""
    ahead: float
    """This is its score minus the fifth best, which stands for a chance match."""
    size: float
    """This is the log of the number of documents."""
    words: float
    """This is the log of how many of the prompt's terms the document has."""
    complete: float
    """This nears 1 only when one passage and the title hold the whole prompt."""
    alone: float
    """This is its coverage if no other document has any of the prompt's terms, and otherwise 0."""
    generic: float
    """This says how much the prompt resembles one that fits any project. It is 0 without the model."""


class Weights(msgspec.Struct, frozen=True):
    score: dict[str, float]
    gate: dict[str, float]
    sure: float
    """From this chance on, a document is given in full."""
    near: float
    """From this chance on, a document is given as a hint."""

    def score_of(self, signals: Signals) -> float:
        return float(sum(map(mul, self.score.values(), signals)))

    def chance(self, features: GateFeatures) -> float:
        odds = sum(map(mul, self.gate.values(), features))
        return 1 / (1 + math.exp(min(50, -odds)))


@cache
def fitted(with_meaning: bool) -> Weights:
    weights = msgspec.json.decode(WEIGHTS_FILE.read_bytes(), type=dict[str, Weights])
    return weights["meaning" if with_meaning else "words"]


def gate_features(
    scores: list[float], found: list[tuple[int, float]], documents: int, generic: float
) -> list[GateFeatures]:
    """Return each candidate's features. `found` has each one's number of matching terms and its coverage.

    By words, a document that is no candidate has a score of 0. By meaning, it has about the lowest.
    """
    lowest = min(scores, default=0) if generic else 0
    best, *_, fifth = [*sorted(scores, reverse=True), *[lowest] * 5][:5]
    is_alone = sum(count > 0 for count, _ in found) == 1
    size = math.log(min(max(documents, 1), _LARGEST_FITTED))
    return [
        GateFeatures(
            1,
            score,
            score - best,
            score - fifth,
            size,
            math.log1p(count),
            coverage**2,
            coverage if is_alone else 0,
            generic,
        )
        for score, (count, coverage) in zip(scores, found, strict=True)
    ]
