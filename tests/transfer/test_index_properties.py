"""Seeded runs of edits, restores, imports, repairs and undos. After each step, every entry is true."""

import os
import random
import re
from itertools import count

import pytest

from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put

HEADINGS = {"a": "## Now", "b": "## Now", "c": "## Never do", "d": "## Never do", "e": "## Theirs", "f": None}
HERE = {"workspace": WORKSPACE}


def store(rng, names, facts):
    """Half the entries have a detail line, which must stay with them."""
    descriptions = {name: next(facts) for name in sorted(names)}
    lines = []
    for heading in dict.fromkeys([None, *HEADINGS.values()]):
        here = [name for name in descriptions if HEADINGS[name] == heading]
        lines += ["", heading] if heading and here else []
        for name in here:
            lines += [f"- [{name}]({name}.md) — {descriptions[name]}", *rng.choice([[], [f"  - detail of {name}"]])]
    return {f"{name}.md": memory(text) for name, text in descriptions.items()} | {"MEMORY.md": "\n".join([*lines, ""])}


def check(folder, log, left_over):
    """`left_over` gathers the details that outlasted their entry, because the source had removed that note."""
    heading, owner, seen = None, None, []
    text = (folder / "MEMORY.md").read_text(encoding="utf-8") if (folder / "MEMORY.md").exists() else ""
    context = "\n".join([*log, text])
    for line in filter(None, text.splitlines()):
        if line.startswith("#"):
            heading, owner = line, None
        elif line.startswith("  "):
            assert line == f"  - detail of {owner}", context
        elif line.startswith("- detail of "):
            assert line in left_over or not (folder / f"{line[-1]}.md").exists(), context
            left_over.add(line)
            owner = None
        else:
            name, summary = re.fullmatch(r"- \[.*\]\((.*)\) — (.*)", line).groups()
            owner = name[0]
            assert (folder / name).exists(), f"{name} is dead\n{context}"
            assert f"description: {summary}\n" in (folder / name).read_text(), f"{name} is stale\n{context}"
            assert name not in seen, f"{name} is doubled\n{context}"
            assert heading in (None, HEADINGS[owner]), f"{name} is under {heading}\n{context}"
            seen.append(name)


class Actions:
    def __init__(self, worker, folder, zcode, rng):
        self.worker, self.folder, self.theirs, self.rng = worker, folder, folder_of(zcode), rng
        self.facts = (f"Fact {number}" for number in count())
        put(folder, store(rng, "abcd", self.facts))
        self.their_edit()

    def _file(self):
        present = sorted(path.name for path in self.folder.glob("[a-z]*.md") if path.name != "MEMORY.md")
        name = self.rng.choice([*present, f"{self.rng.choice('abcdef')}.md"])
        read = self.worker.envelope("readFile", key=KEY, name=name)
        return name, read["value"]["version"] if read["ok"] else None

    def their_edit(self):
        for path in self.theirs.glob("*"):
            path.unlink()
        put(self.theirs, store(self.rng, self.rng.sample(sorted(HEADINGS), 4), self.facts))

    def save(self):
        name, version = self._file()
        arguments = {
            "name": name,
            "description": next(self.facts),
            "type": "user",
            "body": "x",
            "expectedVersion": version,
        }
        self.worker("runTool", **HERE, tool="memory_save", arguments=arguments)
        assert f"({name})" in (self.folder / "MEMORY.md").read_text(encoding="utf-8")
        return name

    def write(self):
        name, version = self._file()
        self.worker("writeFile", key=KEY, name=name, content=memory(next(self.facts)), expectedVersion=version)
        return name

    def file_tool(self):
        name, _ = self._file()
        self.worker("prepareWrite", **HERE, path=str(self.folder / name))
        put(self.folder, {name: memory(next(self.facts))})
        self.worker("reviewWrite", **HERE, path=str(self.folder / name))
        return name

    def delete(self):
        name, version = self._file()
        return version and self.worker("deleteMemory", key=KEY, name=name) and name

    def restore(self):
        if revisions := [row for row in self.worker("history", key=KEY)["revisions"] if row["name"] != "MEMORY.md"]:
            chosen = self.rng.choice(revisions)
            self.worker("restore", key=KEY, revision=chosen["revision"])
            return chosen["name"], chosen["action"]
        return None

    def run_import(self):
        plan = self.worker("importZcodeScan")
        files = [file for file in plan["projects"][0]["files"] if file["choices"]]
        choices = [{"key": KEY, "name": file["name"], "choice": self.rng.choice(file["choices"])} for file in files]
        report = self.worker("importZcodeExecute", planId=plan["planId"], resolutions=choices)
        assert report["errors"] == []
        for row in report["resolved"]:
            assert f"({row['savedAs']})" in (self.folder / "MEMORY.md").read_text(encoding="utf-8")
        assert all(file["action"].startswith("skip") for file in self.worker("importZcodeScan")["projects"][0]["files"])
        return report["importId"], [(row["name"], row["choice"]) for row in choices]

    def repair(self):
        return self.worker("doctor", key=KEY, fix=True).get("importId")

    def undo(self):
        if changes := self.worker("listImports", all=True)["imports"]:
            import_id = self.rng.choice(changes[:2])["importId"]
            envelope = self.worker.envelope("undoImport", importId=import_id)
            problem = envelope["value"]["errors"] if envelope["ok"] else envelope["error"]["code"]
            assert problem in ([], "import/blocked")
            return import_id, envelope["ok"]
        return None


MORE_SEEDS = [pytest.param(seed, marks=pytest.mark.volume) for seed in range(1, int(os.environ.get("INDEX_SEEDS", 6)))]


@pytest.mark.parametrize("seed", [0, *MORE_SEEDS])
def test_no_entry_is_ever_stale_dead_doubled_or_under_another_heading(worker, folder, zcode, seed):
    rng, log, left_over = random.Random(seed), [], set()
    actions = Actions(worker, folder, zcode, rng)
    steps = [
        "save",
        "write",
        "file_tool",
        "delete",
        "restore",
        "their_edit",
        "run_import",
        "run_import",
        "repair",
        "undo",
        "undo",
    ]
    for step in rng.choices(steps, k=60):
        log.append(f"{step} {getattr(actions, step)()}")
        check(folder, log, left_over)
