"""Memory folders with labelled prompts, and the figures that recall gets on them.

The two sets here are model-written and model-labelled, and the weights were not fitted on them.
"""

import json
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from tests.support.stores import memory

FIGURES = ("first five", "in full", "full or hint", "precision", "quiet", "hints when none applies")


class Labelled(NamedTuple):
    name: str
    files: dict
    prompts: list
    """Each has `kind`, `text` and the `wanted` file names."""


class Outcome(NamedTuple):
    wanted: list
    ranked: list
    full: list
    hints: list


def own_sets():
    sets = []
    for path in sorted(Path(__file__).parent.glob("*.json")):
        written = json.loads(path.read_text(encoding="utf-8"))
        files = {
            note["name"]: memory(
                json.dumps(note["description"], ensure_ascii=False), note["body"], note["type"], note["name"][:-3]
            )
            for note in written["notes"]
        }
        index = "".join(f"- [{note['name'][:-3]}]({note['name']}) — {note['summary']}\n" for note in written["notes"])
        sets.append(Labelled(path.stem, files | {"MEMORY.md": index}, written["prompts"]))
    return sets


def sets_in(top):
    """Each `NAME.json` in `top` has the `prompts` for the memory folder `NAME` beside it."""
    sets = []
    for path in sorted(Path(top).glob("*.json")):
        folder = path.with_suffix("")
        files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.md")}
        sets.append(Labelled(path.stem, files, json.loads(path.read_text(encoding="utf-8"))["prompts"]))
    return sets


def outcomes(worker, labelled):
    """From the real worker, whose root has the set as a project of its name."""
    for prompt in labelled.prompts:
        ask = {"key": labelled.name, "query": prompt["text"], "wait": True}
        automatic = worker("recall", **ask, auto=True)
        full, hints = ([row["name"] for row in automatic[part]] for part in ("memories", "hints"))
        yield Outcome(prompt["wanted"], worker.names("recall", **ask, limit=5), full, hints)


def figures(found):
    wanting, rest = [each for each in found if each.wanted], [each for each in found if not each.wanted]

    def brings(names):
        return mean(not set(each.wanted).isdisjoint(names(each)) for each in wanting)

    values = [
        brings(lambda each: each.ranked[:5]),
        brings(lambda each: each.full),
        brings(lambda each: each.full + each.hints),
        mean([name in each.wanted for each in found for name in each.full] or [1]),
        mean(not each.full for each in rest),
        mean(bool(each.hints) for each in rest),
    ]
    return {name: round(value, 3) for name, value in zip(FIGURES, values, strict=True)}
