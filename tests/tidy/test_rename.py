import random

import pytest

from tests.support.stores import KEY, folder_of, memory, put, tree
from tests.support.worker import WorkerDiedError, command_after

CODE = "`[[old]]`\n\n```\n[[old]] [x](old.md)\n```\n\n    [[old]]\n\n> ```\n> [[old]]\n> ```\n\n<!-- [[old]] -->"


def test_the_entry_and_the_links_follow(worker, folder):
    links = '[[{0}]] [[{0}.md]] [[{0}#why|alias]] [[{1}]] [a](./{2}#why "t") [[older]]\n\n[ref]: {2}\n\n' + CODE
    index = "# Rules\r\n- [Our day]({0}) — own words\r\n  - a detail\r\n- [B](b.md) — see [{1}]({0})\r\n"
    files = {
        "old.md": memory("Old", name="Our day"),
        "b.md": memory("B", links.format("old", "Our day", "old.md")),
        "sub/c.md": "[up](../old.md) [here](old.md)".encode("utf-16"),
        "MEMORY.md": index.format("old.md", "old"),
    }
    before = tree(put(folder, files, mtime=1e9))
    renamed = worker("renameMemory", key=KEY, name="old", newName="new day")
    assert [ref["name"] for ref in renamed["relinked"]] == ["b.md", "sub/c.md"]
    assert tree(folder) == {
        "new day.md": memory("Old", name="new day").encode(),
        "b.md": memory("B", links.format("new day", "new day", "new%20day.md")).encode(),
        "sub": None,
        "sub/c.md": "[up](../new%20day.md) [here](old.md)".encode("utf-16"),
        "MEMORY.md": index.format("new%20day.md", "new day").encode(),
    }
    assert {(folder / name).stat().st_mtime for name in ("new day.md", "b.md")} == {1e9}
    assert worker("undoChanges", changeIds=[renamed["changeId"]])["leftAlone"] == []
    assert tree(folder) == before


def test_a_move_to_a_folder_and_an_undo_after_the_index_has_grown(worker, folder):
    index = "- [a](a.md) — A\n- [b](b.md) — B\n"
    put(folder, {"a.md": "[b](b.md) [[a]]", "b.md": "B", "MEMORY.md": index})
    change = worker("renameMemory", key=KEY, name="a", newName="sub/z")["changeId"]
    assert (folder / "sub/z.md").read_text("utf-8") == "[b](../b.md) [[sub/z]]"
    worker("saveMemory", key=KEY, name="c", description="C", body="C")
    assert worker("undoChanges", changeIds=[change])["leftAlone"] == []
    assert (folder / "MEMORY.md").read_text("utf-8") == f"{index}- [c](c.md) — C\n"


def test_refusals_change_nothing(worker, folder):
    before = tree(put(folder, {"a.md": "A", "b-c.md": "B", "MEMORY.md": "- [a](a.md)\n"}))
    for params, code in (
        *(({"newName": name}, "exists") for name in ("b-c", "B_C")),
        *(({"newName": name}, "invalid-name") for name in ("MEMORY", "memory", "../x", "con", "x#y", "")),
        ({"name": "MEMORY.md"}, "invalid-name"),
        ({"name": "none"}, "not-found"),
        ({"expectedVersion": "0"}, "changed"),
    ):
        assert worker.error("renameMemory", key=KEY, **{"name": "a", "newName": "z"} | params)["code"] == f"file/{code}"
    assert tree(folder) == before


DIES_AT_A_WRITE = """
import os
from zcode_memory.changes.disk import Writer
left = [{}]
def dying(method):
    def run(*arguments, **options):
        left[0] -= 1
        return method(*arguments, **options) if left[0] else os._exit(1)
    return run
Writer.write, Writer.remove = dying(Writer.write), dying(Writer.remove)
"""


@pytest.mark.parametrize(("new", "write"), [("z", 2), ("z", 3), ("A", 2), ("A", 3), ("A", 4)])
def test_a_crash_leaves_the_text_in_the_folder(start, folder, new, write):
    put(folder, {"a.md": "The only copy", "MEMORY.md": "- [a](a.md)\n"})
    with pytest.raises(WorkerDiedError):
        start(command=command_after(DIES_AT_A_WRITE.format(write)))("renameMemory", key=KEY, name="a", newName=new)
    assert b"The only copy" in tree(folder).values()


@pytest.mark.parametrize("seed", range(3))
def test_any_rename_leaves_no_dead_link_and_is_undone_exactly(worker, root, seed):
    rng, names = random.Random(seed), ["day", "b_c", "发布", "café"]
    lines = [
        "- [{0}]({0}.md) — about it",
        "- [T]({0}.md) — own words\n  - detail",
        "- [T]({0}.md) — see [that]({1}.md)",
        "- [T]({0}.md) · [U](other.md)",
        "\n## Part\n* **[T](./{0}.md)**: words",
        "| [T]({0}.md) | cell |",
        "- [[{0}]] — cited",
        "Prose on [it]({0}.md).",
        "",
    ]
    for number in range(20):
        key, end = f"p{number}", rng.choice(["\n", "\r\n"])
        files = {
            f"{name}.md": memory(f"On {name}", "[[{}]] [x]({}.md)".format(*rng.choices(names, k=2)), name=name)
            for name in names
        }
        entries = [rng.choice(lines).format(name, rng.choice(names)) for name in rng.sample(names, 4)]
        files["MEMORY.md"] = "\n".join(entries) + rng.choice(["\n", "\n", ""])
        folder = put(folder_of(root, key), {name: text.replace("\n", end) for name, text in files.items()})
        before, old = tree(folder), rng.choice(names)
        new = rng.choice([old.upper().replace("发", "法"), "new name", "新"])
        change = worker("renameMemory", key=key, name=old, newName=new)["changeId"]
        after = tree(folder)
        assert after.keys() == before.keys() - {f"{old}.md"} | {f"{new}.md"}
        assert not any(f"{old}{tail}".encode() in data for data in after.values() for tail in (".md)", "]]"))
        assert worker("tidy", key=key)["deadLinks"] == []
        assert worker("undoChanges", changeIds=[change])["leftAlone"] == []
        assert tree(folder) == before, (old, new)


def test_a_name_that_would_take_over_anothers_links_is_refused(worker, root, folder):
    notes = {"project_auth.md": memory("Auth", name="auth"), "a.md": memory("A"), "hub.md": "[[auth]] [[style]]"}
    before = tree(put(folder, notes))
    put(folder_of(root, "global"), {"style.md": memory("Style"), "uncited.md": memory("Uncited")})
    for name in ("auth", "style"):
        assert worker.error("renameMemory", key=KEY, name="a", newName=name)["code"] == "file/exists"
    assert tree(folder) == before
    assert worker("renameMemory", key=KEY, name="a", newName="uncited")["name"] == "uncited.md"


def test_a_link_in_a_table_follows(worker, folder):
    put(folder, {"a.md": memory("A"), "hub.md": "| [[a\\|alias]] | x |"})
    worker("renameMemory", key=KEY, name="a", newName="b")
    assert (folder / "hub.md").read_text() == "| [[b\\|alias]] | x |"


def test_a_purge_reaches_the_name_of_an_undone_rename(worker, home, folder):
    put(folder, {"plan.md": memory("Plan", "Confidential")})
    worker("undoChanges", changeIds=[worker("renameMemory", key=KEY, name="plan", newName="roadmap")["changeId"]])
    worker("deleteMemory", key=KEY, name="plan", purge=True)
    assert b"Confidential" not in b"".join(filter(None, tree(home).values()))
    assert worker("log", key=KEY)["events"] == []


def test_a_purge_by_an_earlier_name_names_the_present_one_and_erases_nothing(worker, folder):
    before = tree(put(folder, {"plan.md": memory("Plan")}))
    change = worker("renameMemory", key=KEY, name="plan", newName="roadmap")["changeId"]
    assert "roadmap.md" in worker.error("deleteMemory", key=KEY, name="plan", purge=True)["message"]
    worker("undoChanges", changeIds=[change])
    assert tree(folder) == before


def test_a_rename_whose_memory_was_purged_is_not_undone(worker, folder):
    put(folder, {"plan.md": memory("Plan"), "other.md": "See [[plan]]."})
    change = worker("renameMemory", key=KEY, name="plan", newName="roadmap")["changeId"]
    worker("deleteMemory", key=KEY, name="roadmap", purge=True)
    assert worker.error("undoChanges", changeIds=[change])["code"] == "change/not-found"


def test_a_purge_spares_a_deleted_memory_whose_name_an_undone_rename_had(worker, folder):
    put(folder, {"plan.md": memory("The old plan"), "tmp.md": memory("Scratch")})
    revision = worker("deleteMemory", key=KEY, name="plan")["revision"]
    worker("undoChanges", changeIds=[worker("renameMemory", key=KEY, name="tmp", newName="plan")["changeId"]])
    worker("deleteMemory", key=KEY, name="tmp", purge=True)
    assert [row["revision"] for row in worker("history", key=KEY)["revisions"]] == [revision]
