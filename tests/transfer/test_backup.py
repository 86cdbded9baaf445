"""History and undo in a copied home, and after a Share."""

import json
import shutil

import pytest

from tests.support.secrets import made_up
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

BOTH = [{"key": KEY, "name": "a.md", "choice": "both"}]


def write(worker, *texts, name="a.md"):
    for text in texts:
        there = name in worker.names("listFiles", key=KEY)
        version = worker("readFile", key=KEY, name=name)["version"] if there else None
        worker("writeFile", key=KEY, name=name, content=text, expectedVersion=version)


def history(worker):
    revisions = worker("history", key=KEY, name="a.md")["revisions"]
    return [worker("readRevision", key=KEY, revision=row["revision"])["content"] for row in revisions]


def test_a_copied_home_keeps_its_records_and_undoes_in_itself(worker, start, cli, home, root, folder, tmp_path):
    write(worker, "one", "two")
    worker("saveMemory", workspace=WORKSPACE, name="day", description="Tuesdays", type="user", body="x")
    worker("runTool", workspace=WORKSPACE, tool="memory_search", arguments={"query": "a.md"})
    worker("importProject", sourceDir=str(put(tmp_path / "old", {"b.md": "b"})), workspace=WORKSPACE)
    copy, before = shutil.copytree(home, tmp_path / "copy"), tree(home)
    assert history(start(home=copy)) == ["one"]
    assert start(home=copy)("stats", key=KEY)["memories"][0]["recalls"] == 1
    put(folder_of(copy / "memories"), {"day.md": memory("Fridays")})
    assert "Tuesdays" not in start(home=copy)("context", workspace=WORKSPACE)["text"]
    cli("undo", "--home", copy)
    assert "b.md" not in tree(folder_of(copy / "memories"))
    assert tree(home) == before


def test_a_copy_does_not_undo_in_a_root_that_it_does_not_use(cli, worker, start, home, tmp_path):
    other = put(tmp_path / "other", {})
    request = {"sourceDir": str(put(tmp_path / "old", {"b.md": "b"})), "workspace": WORKSPACE}
    import_id = start("--root", str(other))("importProject", **request)["importId"]
    copy = shutil.copytree(home, tmp_path / "copy")
    assert "no change" in cli("undo", import_id, "--home", copy, code=1).stderr
    assert tree(folder_of(other)) == {"b.md": b"b"}


def test_share_merges_history_once_and_its_undo_loses_none(worker, start, folder, zcode):
    put(folder_of(zcode), {})
    theirs = start("--root", str(zcode))
    write(worker, "one", "two")
    write(theirs, "theirs", "three")
    write(worker, "three")
    for _ in range(2):
        import_id = worker("adoptZcodeStore")["importId"]
        assert history(worker) == ["two", "theirs", "one"]
        worker("undoImport", importId=import_id)
        assert history(worker) == ["two", "one"]


@pytest.mark.parametrize("undone", [False, True])
@pytest.mark.parametrize(("method", "params"), [("deleteMemory", {"purge": True}), ("removeSecrets", {})])
def test_what_is_erased_after_a_share_is_in_no_history(worker, home, folder, zcode, *, method, params, undone):
    secret = "ghp_" + made_up(36)
    put(folder_of(zcode), {})
    put(folder, {"a.md": f"Token {secret}"})
    write(worker, "clean")
    import_id = worker("adoptZcodeStore")["importId"]
    if undone:
        worker("undoImport", importId=import_id)

    def holders():
        return [data for data in tree(home / "dsh-zcode-memory" / "ledgers").values() if secret.encode() in data]

    assert len(holders()) == 2
    worker(method, key=KEY, name="a.md", expectedVersion=worker("readFile", key=KEY, name="a.md")["version"], **params)
    assert holders() == []


def test_a_copy_does_not_undo_in_a_store_that_the_original_still_uses(cli, worker, home, folder, zcode, tmp_path):
    put(folder_of(zcode, "other"), {"b.md": "Theirs"})
    write(worker, "one")
    worker("adoptZcodeStore")
    copy, before = shutil.copytree(home, tmp_path / "copy"), tree(folder_of(zcode))
    assert "Undo it there" in cli("undo", "-y", "--home", copy, code=1).stderr
    assert tree(folder_of(zcode)) == before


def test_a_chosen_root_inside_the_home_is_the_copys_own(worker, start, home, tmp_path):
    worker("setRoot", memoryRoot=str(put(folder_of(home / "notes"), {}).parents[2]))
    write(worker, "one", "two")
    in_copy = start(home=shutil.copytree(home, tmp_path / "copy"))
    assert in_copy("status")["memoryRoot"] == str(tmp_path / "copy" / "notes")
    assert history(in_copy) == ["one"]


def test_history_and_deletions_follow_a_root_that_was_copied(worker, root, folder, tmp_path):
    request = {"sourceDir": str(put(tmp_path / "old", {"b.md": "b"})), "workspace": WORKSPACE}
    worker("importProject", **request)
    worker("deleteMemory", key=KEY, name="b", purge=True)
    write(worker, "one", "two")
    worker("setRoot", memoryRoot=str(shutil.copytree(root, tmp_path / "sync")))
    assert history(worker) == ["one"]
    worker("importProject", **request)
    assert "b.md" not in worker.names("listFiles", key=KEY)


def test_a_purge_leaves_an_unrelated_root_with_the_same_names_alone(worker, root, folder, tmp_path):
    write(worker, "one", "two")
    log = worker("log", key=KEY)
    other = put(folder_of(tmp_path / "other"), {"a.md": "Another note"}).parents[2]
    worker("setRoot", memoryRoot=str(other))
    worker("undoImport", importId=worker("importZcodeExecute", sourceRoot=str(root), resolutions=BOTH)["importId"])
    worker("deleteMemory", key=KEY, name="a", purge=True)
    worker("setRoot", memoryRoot="")
    assert (history(worker), worker("log", key=KEY)) == (["one"], log)


def test_a_root_that_an_earlier_release_saved_inside_the_home_is_the_copys_own(start, home, tmp_path):
    put(home, {"dsh-zcode-memory.json": json.dumps({"memoryRoot": str(put(home / "notes", {}))})})
    start()("status")
    assert start(home=shutil.copytree(home, tmp_path / "copy"))("status")["memoryRoot"] == str(tmp_path / "copy/notes")
