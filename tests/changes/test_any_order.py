"""Seeded runs of every operation, in any order. `tests/support/operations.py` says what is checked after each step.

`MODEL_SEEDS=300` runs more seeds. `MODEL_NOTES` names memory folders to start from, separated as in `PATH`; they are
copied, and not changed.
"""

import os
from pathlib import Path

import pytest

from tests.support.operations import Run, random_steps

STEPS = 60
SEEDS = [0, *(pytest.param(n, marks=pytest.mark.volume) for n in range(1, int(os.environ.get("MODEL_SEEDS", 12))))]
NOTES = [Path(path) for path in os.environ.get("MODEL_NOTES", "").split(os.pathsep) if path]


@pytest.mark.parametrize("notes", NOTES or [None], ids=lambda notes: notes.name if notes else "made-up")
@pytest.mark.parametrize("seed", SEEDS)
def test_no_order_of_operations_loses_a_text_or_keeps_an_erased_one(worker, home, zcode, seed, notes):
    run = Run(worker, home, zcode, notes)
    try:
        for step in random_steps(seed, STEPS):
            run.step(*step)
    except AssertionError as error:
        error.add_note("\n".join(run.log))
        raise
