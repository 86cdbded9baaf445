"""No import, Share, undo or restore loses what the user wrote in the index."""

import itertools

import pytest

from tests.support.secrets import made_up
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

NOTES = {f"{name}.md": memory(f"About {name}") for name in ("aa", "bb", "cc")}
BASE = "- [aa](aa.md) — first\n- [bb](bb.md) — second\n- [cc](cc.md) — third\n- port 1\n- tip\n\n## Obsolete\n"
EDITED = "- [aa](aa.md) — reworded\n- [cc](cc.md) — third\n- port 2\n\n## Obsolete\n- [bb](bb.md) — second\n"


@pytest.fixture
def theirs(worker, folder, zcode):
    """ZCode's folder, after an import."""
    put(folder_of(zcode), NOTES | {"MEMORY.md": BASE})
    worker("importZcodeExecute")
    return folder_of(zcode)


def index(folder):
    return (folder / "MEMORY.md").read_text("utf-8")


def planned(plan):
    return {file["name"]: file for project in plan["projects"] for file in project["files"]}


def save(worker, name, description):
    read = worker.envelope("readFile", key=KEY, name=f"{name}.md")
    arguments = {"name": name, "description": description, "type": "user", "body": "x"}
    arguments |= {"expectedVersion": read["value"]["version"]} if read["ok"] else {}
    return worker("runTool", workspace=WORKSPACE, tool="memory_save", arguments=arguments)["change"]["changeId"]


def test_a_share_brings_our_edits_and_its_undo_keeps_a_later_entry(worker, folder, theirs):
    put(folder, {"MEMORY.md": EDITED})
    share = worker("adoptZcodeStore")["importId"]
    assert index(theirs) == EDITED
    save(worker, "new", "New")
    worker("undoImport", importId=share)
    assert index(theirs).replace("- [new](new.md) — New\n", "", 1) == BASE != index(theirs)


def test_a_second_import_brings_their_edits_and_the_plan_shows_them(worker, folder, theirs):
    put(theirs, {"MEMORY.md": EDITED})
    put(folder, {"MEMORY.md": BASE.replace("— third", "— mine")})
    plan = worker("importZcodeScan")
    assert planned(plan)["MEMORY.md"]["action"] == "merge"
    diff = worker("importDiff", planId=plan["planId"], key=KEY, name="MEMORY.md")["diff"]
    assert ("+- port 2" in diff, "third" in diff) == (True, False)
    worker("importZcodeExecute", planId=plan["planId"])
    assert index(folder) == EDITED.replace("— third", "— mine")


@pytest.mark.parametrize(
    ("choice", "words"), [("ours", "mine\n"), ("theirs", "reworded\n"), ("both", "mine\n  - reworded\n")]
)
def test_only_a_line_that_both_sides_changed_asks_and_only_once(worker, folder, theirs, choice, words):
    put(theirs, {"MEMORY.md": EDITED})
    put(folder, {"MEMORY.md": BASE.replace("first", "mine")})
    file = planned(worker("importZcodeScan"))["MEMORY.md"]
    assert file["lines"] == [{"ours": "- [aa](aa.md) — mine", "theirs": "- [aa](aa.md) — reworded"}]
    worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "MEMORY.md", "choice": choice}])
    assert index(folder) == EDITED.replace("reworded\n", words)
    assert planned(worker("importZcodeScan"))["MEMORY.md"]["action"] == "skip-identical"


def test_a_file_that_changed_on_one_side_takes_that_change(worker, cli, folder, theirs):
    put(theirs, {"aa.md": memory("Theirs")})
    put(folder, {"bb.md": memory("Ours")})
    (theirs / "cc.md").unlink()
    before = tree(folder)
    actions = {name: file["action"] for name, file in planned(worker("importZcodeScan")).items()}
    assert actions.items() >= {"aa.md": "replace", "bb.md": "skip-kept", "cc.md": "remove"}.items()
    assert "only the source has changed" in cli("import", "--yes").stdout
    assert {name: text.decode() for name, text in tree(folder).items() if name != "MEMORY.md"} == {
        "aa.md": memory("Theirs"),
        "bb.md": memory("Ours"),
    }
    cli("import", "--undo")
    cli("import", "--yes", "--conflicts", "ours")
    cli("import", "--yes")
    assert tree(folder) == before


def test_another_folder_at_the_same_path_removes_nothing(worker, folder, theirs):
    for path in theirs.iterdir():
        path.unlink()
    put(theirs, {"dd.md": "d", "MEMORY.md": "- [dd](dd.md)\n"})
    worker("importZcodeExecute")
    assert set(tree(folder)) == {*NOTES, "dd.md", "MEMORY.md"}
    assert set(index(folder).splitlines()) == {*BASE.splitlines(), "- [dd](dd.md)"}


@pytest.mark.parametrize("words", ["my own words\n", "Saved\n  - my own words\n"])
@pytest.mark.parametrize("name", ["new", "aa"])
def test_undoing_a_save_keeps_what_the_user_wrote_in_its_entry(worker, folder, name, words):
    put(folder, NOTES | {"MEMORY.md": BASE})
    change = save(worker, name, "Saved")
    put(folder, {"MEMORY.md": index(folder).replace("Saved\n", words)})
    worker("undoChanges", changeIds=[change])
    assert ("my own words" in index(folder), "Saved" in index(folder), "new.md" in index(folder)) == (
        True,
        False,
        False,
    )
    assert {name: text.decode() for name, text in tree(folder).items() if name != "MEMORY.md"} == NOTES


def test_undoing_the_edit_of_a_note_that_the_index_omits_leaves_the_folder_as_it_was(worker, folder):
    before = tree(put(folder, NOTES | {"MEMORY.md": "- tip\n"}))
    worker("editMemory", key=KEY, name="aa", newText="More.")
    worker("undoChanges", changeIds=[worker("log")["events"][0]["changeId"]])
    assert tree(folder) == before


@pytest.mark.parametrize("text", [BASE, "# T\n\n- [aa](aa.md) — a; [bb](bb.md) — b · [cc](cc.md) — c"])
@pytest.mark.parametrize("restored", list(itertools.permutations(["aa", "bb", "cc"])), ids="-".join)
def test_entries_come_back_byte_for_byte_in_any_order(worker, folder, text, restored):
    before = tree(put(folder, NOTES | {"MEMORY.md": text}))
    revisions = {name: worker("deleteMemory", key=KEY, name=name)["revision"] for name in ("bb", "aa", "cc")}
    for name in restored:
        worker("restore", key=KEY, revision=revisions[name])
    assert tree(folder) == before


def test_a_citation_on_a_wrapped_line_is_no_second_entry(worker, folder):
    text = "- [aa](aa.md) — follows\n  [[bb]] closely\n- [cc](cc.md)\n"
    put(folder, NOTES | {"MEMORY.md": text + "- [bb](bb.md)\n"})
    assert worker("doctor", key=KEY)["findings"] == []
    worker("deleteMemory", key=KEY, name="bb")
    assert index(folder) == text


def test_an_entry_follows_a_description_that_is_removed(worker, folder):
    save(worker, "day", "Tuesdays")
    version = worker("readFile", key=KEY, name="day.md")["version"]
    worker("writeFile", key=KEY, name="day.md", content="Only a body.", expectedVersion=version)
    assert index(folder) == "- [day](day.md)\n"


def test_an_entry_follows_a_description_that_loses_its_secret(worker, folder):
    saved = worker("saveMemory", key=KEY, name="ci", description=f"CI uses ghp_{made_up(36)}", body="x")
    worker("removeSecrets", key=KEY, name="ci.md", expectedVersion=saved["version"])
    assert index(folder) == "- [ci](ci.md) — CI uses [removed]\n"
