"""Seeded random pairs of stores."""

import random

import pytest

from tests.support.stores import folder_of, put, tree
from zcode_memory.format.text import decode

NAMES = ["a.md", "A.md", "b.md", "a.zcode.md", "sub/a.md", "sub/deep/c.md", "部署.md", "pic.png"]
LINES = ["# 项目的记忆索引", "- [A](a.md) — 部署说明文档", "- [B](b.md)", "- plain", "", "| x | y |", "Prose."]


def random_store(rng, root):
    put(root / "projects", {})
    for key in rng.sample("pqrs", rng.randint(1, 4)):
        files = {name: f"text {rng.randrange(3)}" for name in rng.sample(NAMES, rng.randint(1, 6))}
        if rng.random() < 0.8:
            newline = rng.choice(["\n", "\r\n"])
            text = newline.join(rng.choices(LINES, k=rng.randint(1, 6))) + rng.choice(["", newline])
            files["MEMORY.md"] = f"# {key}{newline}{text}".encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "gbk"]))
        put(folder_of(root, key), files)
    return tree(root / "projects")


def lines(data):
    return set(filter(None, decode(data).text.split("\n")))


def is_within(data, larger):
    remaining = iter(larger)
    return all(byte in remaining for byte in data)


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.volume) for seed in range(1, 6))])
def test_nothing_is_lost_a_rerun_is_idle_the_report_matches_and_undo_restores(worker, tmp_path, seed):
    rng = random.Random(seed)
    for number in range(20):
        source, target = tmp_path / f"source{number}", tmp_path / f"target{number}"
        theirs, ours = random_store(rng, source), random_store(rng, target)
        worker("setRoot", memoryRoot=str(target))
        plan = worker("importZcodeScan", sourceRoot=str(source))
        choices = {
            (project["key"], file["name"]): rng.choice(["ours", "both", "theirs"][: 2 + (file["reason"] == "content")])
            for project in plan["projects"]
            for file in project["files"]
            if file["action"] == "conflict"
        }
        request = {
            "sourceRoot": str(source),
            "resolutions": [{"key": key, "name": name, "choice": choice} for (key, name), choice in choices.items()],
        }
        report = worker("importZcodeExecute", planId=plan["planId"], **request)
        after = tree(target / "projects")
        assert (tree(source / "projects"), report["errors"]) == (theirs, [])

        for path, data in filter(lambda item: item[1] is not None, ours.items()):
            key, _, name = path.split("/", 2)
            if choices.get((key, name)) == "theirs":
                [kept] = worker("history", key=key, name=name)["revisions"] if name.endswith(".md") else [None]
                assert (
                    not kept or worker("readRevision", key=key, revision=kept["revision"])["content"] == data.decode()
                )
            else:
                assert after[path] == data or (name == "MEMORY.md" and is_within(data, after[path]))
        for path, data in filter(lambda item: item[1] is not None, theirs.items()):
            key, _, name = path.split("/", 2)
            stem = path.rpartition(".")[0]
            if name == "MEMORY.md":
                assert {line for line in lines(data) if line[0] != "#" and "](" not in line} <= lines(after[path])
            elif choices.get((key, name)) != "ours":
                assert data in [
                    text for other, text in after.items() if other == path or other.startswith(f"{stem}.zcode")
                ]

        totals = plan["totals"]
        assert (len(report["copiedProjects"]), report["copiedFiles"]) == (totals["copyProjects"], totals["copyFiles"])
        assert report["skippedFiles"] == totals["skipFiles"]
        assert {
            (c["key"], c["name"]): c.get("choice", "ours") for c in report["conflicts"] + report["resolved"]
        } == choices
        # Keeping both adds an index line that the scan could not foresee.
        with_twins = {p["key"] for p in plan["projects"] if any("keptAs" in file for file in p["files"])}
        with_twins |= {key for (key, _), choice in choices.items() if choice == "both"}
        planned = {project["key"] for project in plan["projects"] if project["mergeCount"]}
        assert planned <= {merged["key"] for merged in report["mergedIndexes"]} <= planned | with_twins

        assert worker("importZcodeExecute", **request)["importId"] is None
        assert tree(target / "projects") == after
        if report["importId"]:
            assert worker("undoImport", importId=report["importId"])["leftAlone"] == []
        assert tree(target / "projects") == ours
