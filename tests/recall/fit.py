"""`python -m tests.recall.fit [SETS] [--write]` fits recall's weights, and scores each folder on the others' fit."""

import argparse
import json
import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.benchmarks.report import table
from tests.recall.sets import FIGURES, Outcome, figures, own_sets, sets_in
from tests.support.embedding import install_model
from tests.support.stores import folder_of, put
from zcode_memory.job import Job
from zcode_memory.recall.find import make_ranker
from zcode_memory.recall.query import parse_query
from zcode_memory.recall.scoring import WEIGHTS_FILE, GateFeatures, Weights, gate_features
from zcode_memory.recall.signals import Signals
from zcode_memory.runtime import Options, Runtime

# Every project starts small, so parts of each folder are fitted on too.
SMALL_PROJECTS = (1, 3, 3, 8)
# Of the prompts that need nothing, the share that gets nothing in full, and the share that gets nothing at all.
QUIET, SILENT = 0.96, 0.72
RIDGE = 0.5


class Case(NamedTuple):
    folder: str
    is_whole: bool
    needs_nothing: bool
    wanted: list
    is_trivial: bool
    documents: int
    generic: float
    names: list
    signals: np.ndarray
    words: list

    @property
    def labels(self):
        return np.array([name in self.wanted for name in self.names], float)


def projects(labelled):
    yield labelled.files, labelled.prompts, True
    rng, names = random.Random(labelled.name), sorted(labelled.files.keys() - {"MEMORY.md"})
    for size in SMALL_PROJECTS:
        kept = rng.sample(names, size)
        prompts = [prompt | {"wanted": sorted(set(kept) & set(prompt["wanted"]))} for prompt in labelled.prompts]
        # A sample of the others keeps about as many that need nothing as a whole folder has.
        yield (
            {name: labelled.files[name] for name in kept},
            [p for p in prompts if p["wanted"] or rng.random() < 0.04],
            False,
        )


def cases(sets, home):
    runtime, job = Runtime(Options(home)), Job()
    ranker = make_ranker(runtime)
    for labelled in sets:
        for number, (files, prompts, is_whole) in enumerate(projects(labelled)):
            key = f"{labelled.name}-{number}"
            put(folder_of(home / "memories", key), files)
            listings = [runtime.catalog(str(home / "memories")).require(key)]
            for prompt in prompts:
                asked = parse_query(prompt["text"])
                found, documents, generic, _ = ranker.indexes.using(
                    listings, job, lambda opened, asked=asked: ranker.candidates(opened, asked, 5, True, job)
                )
                # Facts in the index are in the context already, and have no labels.
                found = [each for each in found if each.name != "MEMORY.md"]
                signals = np.array([each.signals for each in found]).reshape(-1, len(Signals._fields))
                about = labelled.name, is_whole, prompt["kind"] == "none", prompt["wanted"], asked.is_trivial
                yield Case(
                    *about,
                    documents,
                    generic,
                    [each.name for each in found],
                    signals,
                    [each.overlap.found for each in found],
                )


def newton(size, gradient_and_hessian):
    weights = np.zeros(size)
    for _ in range(40):
        gradient, hessian = gradient_and_hessian(weights)
        step = np.linalg.solve(hessian + np.diag(ridges(size)), gradient - ridges(size) * weights)
        weights += step * min(1, 5 / (np.abs(step).max() + 1e-9))
    return weights


def ridges(size):
    """Cosines differ by hundredths, so their weights must be free to grow."""
    return (
        np.array([RIDGE] * (size - 2) + [RIDGE / 100] * 2)
        if size == len(Signals._fields)
        else np.full(size, RIDGE / 100)
    )


def fit_score(training):
    """The wanted note should win the softmax over a prompt's candidates."""
    lists = [
        (case.signals, case.labels / case.labels.sum()) for case in training if case.is_whole and case.labels.any()
    ]

    def derivatives(weights):
        gradient, hessian = 0, 0
        for signals, labels in lists:
            shares = np.exp(signals @ weights - (signals @ weights).max())
            shares /= shares.sum()
            expected = shares @ signals
            gradient += labels @ signals - expected
            hessian += (signals.T * shares) @ signals - np.outer(expected, expected)
        return gradient, hessian

    return newton(len(Signals._fields), derivatives)


def gate_inputs(case, score):
    found = gate_features(list(case.signals @ score), case.words, case.documents, case.generic)
    return np.array(found).reshape(-1, len(GateFeatures._fields))


def fit(training):
    score = fit_score(training)
    open_cases = [case for case in training if case.names and not case.is_trivial]
    best = [np.argsort(-case.signals @ score)[:3] for case in open_cases]
    inputs = np.vstack([gate_inputs(case, score)[rows] for case, rows in zip(open_cases, best, strict=True)])
    labels = np.concatenate([case.labels[rows] for case, rows in zip(open_cases, best, strict=True)])

    def derivatives(weights):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        return inputs.T @ (labels - chances), (inputs.T * (chances * (1 - chances))) @ inputs

    gate = newton(len(GateFeatures._fields), derivatives)
    named = [
        dict(zip(kind._fields, np.round(values, 3).tolist(), strict=True))
        for kind, values in ((Signals, score), (GateFeatures, gate))
    ]
    needless = [
        max(chances_of(case, Weights(*named, 0, 0)), default=0)
        for case in training
        if case.needs_nothing and case.is_whole
    ]
    return Weights(*named, *(round(float(np.quantile(needless, share)), 3) for share in (QUIET, SILENT)))


def chances_of(case, weights):
    inputs = gate_inputs(case, np.array(list(weights.score.values())))
    return [0.0 if case.is_trivial else weights.chance(GateFeatures(*row)) for row in inputs]


def outcome(case, weights):
    chances = chances_of(case, weights)
    order = np.argsort(-case.signals @ np.array(list(weights.score.values())))
    full = [case.names[row] for row in order[:3] if chances[row] >= weights.sure]
    hints = [case.names[row] for row in order[:3] if weights.near <= chances[row] < weights.sure]
    return Outcome(case.wanted, [case.names[row] for row in order], full, hints)


def held_out(every):
    """For whole folders, and for their small parts."""
    fits = {
        folder: fit([case for case in every if case.folder != folder]) for folder in {case.folder for case in every}
    }
    for is_whole in (True, False):
        asked = [case for case in every if case.is_whole == is_whole and (case.wanted or case.needs_nothing)]
        yield figures([outcome(case, fits[case.folder]) for case in asked])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="?", help="a folder of NAME/ and NAME.json; default: the sets beside this file")
    parser.add_argument("--write", action="store_true", help="replace the product's weights")
    options = parser.parse_args()
    sets, rows, fitted = sets_in(options.sets) if options.sets else own_sets(), [], {}
    for mode in ("words", "meaning"):
        with tempfile.TemporaryDirectory() as home:
            if mode == "meaning":
                install_model(Path(home))
            every = list(cases(sets, Path(home)))
        for size, found in zip(("whole folders", "1 to 8 notes"), held_out(every), strict=True):
            rows.append([f"{mode}, {size}", *found.values()])
        weights = fit(every)
        fitted[mode] = {field: getattr(weights, field) for field in weights.__struct_fields__}
    table("Each folder on weights fitted without it", ["", *FIGURES], rows)
    if options.write:
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
