"""Erasing and undoing reach the memory that is meant, all of it, and no other."""

import shutil

import pytest

from tests.support.secrets import made_up
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree
from zcode_memory.changes import log
from zcode_memory.format.keys import project_key

HERE = {"key": KEY}
SECRET, OTHER_SECRET = "ghp_" + made_up(36), "ghp_" + made_up(37)[::-1][:36]


def save(worker, name, body, project=HERE, description="About it"):
    read = worker.envelope("readFile", name=f"{name}.md", **project)
    over = {"expectedVersion": read["value"]["version"]} if read["ok"] else {}
    return worker("saveMemory", name=name, description=description, body=body, **project, **over)


def rename(worker, name, new_name):
    return worker("renameMemory", key=KEY, name=name, newName=new_name)["changeId"]


def texts_in_history(worker, name, key=KEY):
    revisions = worker("history", key=key, name=name)["revisions"]
    return [worker("readRevision", key=key, revision=row["revision"])["content"] for row in revisions]


def holders(home, text):
    return [name for name, data in tree(home).items() if data and text.encode() in data]


@pytest.mark.parametrize("name", ["repository:db", "db"])
def test_a_purge_through_a_link_never_takes_the_other_projects_memory(worker, cli, home, folder, tmp_path, name):
    shop = {"workspace": str(put(tmp_path / "shop", {}))}
    save(worker, "db", "The linked one.")
    own = save(worker, "db", "The own one.", shop)["key"]
    worker("linkProject", **shop, key=KEY)
    name = name.replace("repository", "folder")
    worker("deleteMemory", **shop, name=name)
    if name == "db":
        error = worker.error("deleteMemory", **shop, name=name, purge=True)
        assert (error["code"], [each["key"] for each in error["details"]["candidates"]]) == (
            "file/ambiguous",
            [KEY, own],
        )
        assert holders(home, "The own one.") and holders(home, "The linked one.")
    else:
        said = cli("delete", name, "--purge", "-w", shop["workspace"]).stdout
        assert f"the deleted db.md of {own}" in said and "conversation logs" in said
        assert (holders(home, "The own one."), (folder / "db.md").exists()) == ([], True)


def test_a_deleted_memory_and_a_new_one_of_its_name_are_purged_apart(worker, home, folder):
    save(worker, "db", "First.", description="First hook")
    revision = worker("deleteMemory", key=KEY, name="db")["revision"]
    save(worker, "db", "Second.", description="Second hook")
    change = save(worker, "db", "Third.", description="Third hook")["changeId"]
    assert worker.error("deleteMemory", key=KEY, name="db", purge=True)["code"] == "file/ambiguous"
    worker("deleteMemory", key=KEY, name="db", purge=True, revision=revision)
    assert holders(home, "First") == []
    worker("undoChanges", changeIds=[change])
    assert "Second." in (folder / "db.md").read_text()
    assert (folder / "MEMORY.md").read_text("utf-8") == "- [db](db.md) — Second hook\n"


def test_removing_secrets_spares_a_new_memory_under_the_old_name(worker, home, folder):
    save(worker, "db", SECRET)
    rename(worker, "db", "old-db")
    for body in (OTHER_SECRET, f"{OTHER_SECRET} again"):
        save(worker, "db", body)
    version = worker("readFile", key=KEY, name="old-db.md")["version"]
    worker("removeSecrets", key=KEY, name="old-db.md", expectedVersion=version)
    assert (holders(home, SECRET), OTHER_SECRET in (folder / "db.md").read_text()) == ([], True)


def test_a_purge_spares_the_history_of_another_memory_that_once_had_the_name(worker, home):
    for body in ("First of b.", "Second of b."):
        save(worker, "a", body)
    rename(worker, "a", "b")
    kept = texts_in_history(worker, "b")
    save(worker, "a", "Only c.")
    rename(worker, "a", "c")
    worker("deleteMemory", key=KEY, name="c", purge=True)
    assert (texts_in_history(worker, "b"), holders(home, "Only c.")) == (kept, [])
    assert "First of b." in kept[-1]


def renamed_long_ago(worker, tmp_path, monkeypatch):
    monkeypatch.setattr(log, "MAX_EVENTS", 1)
    rename(worker, "db", "store")
    for _ in range(3):
        worker("runTool", workspace=WORKSPACE, tool="memory_search", arguments={"query": "store.md"})
    return KEY, "store.md"


def repaired(worker, tmp_path, monkeypatch):
    assert len(worker("doctor", key=KEY, fix=True)["revisions"]) == 2
    return KEY, "db.md"


def replaced_by_an_import(worker, tmp_path, monkeypatch):
    source = put(tmp_path / "source", {"db.md": memory("Clean"), "MEMORY.md": "- theirs\n"})
    choice = [{"key": KEY, "name": "db.md", "choice": "theirs"}]
    worker("importProject", key=KEY, sourceDir=str(source), resolutions=choice)
    return KEY, "db.md"


def promoted(worker, tmp_path, monkeypatch):
    return "global", worker("promoteMemory", key=KEY, name="db")["name"]


def merged(worker, tmp_path, monkeypatch):
    versions = {name: worker("readFile", key=KEY, name=name)["version"] for name in ("other.md", "db.md")}
    contents = {"other.md": memory("Both", SECRET), "db.md": None}
    rewrites = [
        HERE | {"name": name, "expectedVersion": versions[name], "content": contents[name]} for name in versions
    ]
    worker("applyTidy", rewrites=rewrites)
    return KEY, "other.md"


def renamed_in_a_shell(worker, tmp_path, monkeypatch):
    save(worker, "db", f"{SECRET} again")
    folder = folder_of(tmp_path / "dsh/memories")
    (folder / "db.md").rename(folder / "store.md")
    put(folder, {"MEMORY.md": ""})
    return KEY, "store.md"


@pytest.mark.parametrize("method", ["deleteMemory", "removeSecrets"])
@pytest.mark.parametrize(
    "since", [renamed_long_ago, repaired, replaced_by_an_import, promoted, merged, renamed_in_a_shell]
)
def test_erasing_leaves_no_byte_in_a_file_of_ours(worker, home, folder, tmp_path, monkeypatch, *, since, method):
    index = f"- [db](db.md) — Key {SECRET}\n"
    put(folder, {"db.md": memory("Key: here", SECRET), "other.md": memory("Other"), "MEMORY.md": index}, mtime=1e9)
    worker("searchAll", query="key")
    worker("recall", key=KEY, query="key")
    key, name = since(worker, tmp_path, monkeypatch)
    version = worker("readFile", key=key, name=name)["version"]
    worker(method, key=key, name=name, expectedVersion=version, **({"purge": True} if method == "deleteMemory" else {}))
    assert holders(home, SECRET) == []


@pytest.mark.parametrize("across_drives", [False, True])
def test_a_purge_reaches_the_history_of_a_linked_folder_that_was_moved(worker, home, tmp_path, across_drives):
    shop = {"workspace": str(put(tmp_path / "shop", {}))}
    old = put(tmp_path / "notes", {"MEMORY.md": ""})
    worker("linkProject", **shop, folder=str(old))
    for body in ("Confidential.", "Public."):
        save(worker, "db", body, shop)
    if across_drives:
        shutil.copytree(old, tmp_path / "moved")
        shutil.rmtree(old)
    else:
        old.rename(tmp_path / "moved")
    key = worker("linkProject", **shop, folder=str(tmp_path / "moved"))["key"]
    assert across_drives or "Confidential." in texts_in_history(worker, "db", key)[0]
    worker("deleteMemory", **shop, name="db", purge=True)
    assert holders(home, "Confidential") == []


def test_a_purge_names_the_copies_that_are_not_ours_to_erase(worker, root, folder, zcode, tmp_path):
    source = put(folder_of(zcode), {"db.md": "Text"})
    worker("importZcodeExecute")
    new = put(tmp_path / "new", {})
    worker("attachProject", key=KEY, workspace=str(new))
    request = {"key": project_key(str(new)), "name": "db", "purge": True}
    asked = worker("deleteMemory", **request, dryRun=True)
    assert asked["erased"]["elsewhere"] == sorted([str(source / "db.md"), str(folder / "db.md")])
    assert worker("deleteMemory", **request) == asked


def test_an_import_is_not_undone_while_a_later_change_can_bring_its_note_back(worker, folder, zcode):
    put(folder_of(zcode), {"a.md": memory("A"), "z.md": memory("Z"), "MEMORY.md": "- [a](a.md) — A\n- [z](z.md) — Z\n"})
    import_id = worker("importZcodeExecute")["importId"]
    change = rename(worker, "a", "b")
    assert worker("undoImport", importId=import_id)["leftAlone"] == [{"key": KEY, "name": "a.md"}]
    assert (folder / "MEMORY.md").read_text("utf-8") == "- [b](b.md) — A\n"
    worker("undoChanges", changeIds=[change])
    assert [row["importId"] for row in worker("listImports")["imports"]] == [import_id]
    worker("undoImport", importId=import_id)
    assert not folder.exists() or tree(folder) == {}


def test_there_is_one_list_of_changes_and_undo_asks_about_the_latest(worker, cli, folder, zcode):
    put(folder_of(zcode), {"a.md": "a"})
    import_id = worker("importZcodeExecute")["importId"]
    change = save(worker, "new", "Text")["changeId"]
    assert [line.split("\t")[0] for line in cli("undo", "--list").stdout.splitlines()] == [change, import_id]
    assert [(e["kind"], e["changeId"]) for e in worker("log", key=KEY)["events"]] == [
        ("saved", change),
        ("imported", import_id),
    ]
    assert "saved new.md" in cli("undo", "-k", KEY, code=1).stderr
    cli("undo", "-k", KEY, stdin="y\n")
    assert tree(folder) == {"a.md": b"a"}
    cli("import", "--undo")
    assert tree(folder) == {}


def test_a_rename_is_a_rename_and_keeps_its_history_and_its_counts(worker, folder):
    for body in ("First.", "Second."):
        save(worker, "a", body)
    worker("runTool", workspace=WORKSPACE, tool="memory_search", arguments={"query": "a.md"})
    rename(worker, "a", "b")
    event = worker("log", key=KEY)["events"][0]
    assert (event["kind"], event["from"]["name"], event["name"]) == ("renamed", "a.md", "b.md")
    save(worker, "a", "Another.")
    assert {row["name"]: row["recalls"] for row in worker("stats", key=KEY)["memories"]} == {"a.md": 0, "b.md": 1}
    revisions = worker("history", key=KEY, name="b")["revisions"]
    assert [(row["action"], row["earlierName"]) for row in revisions] == [("rename", "a.md"), ("save", "a.md")]
    assert worker("restore", key=KEY, revision=revisions[1]["revision"])["name"] == "b.md"
    assert ("name: b\n" in (text := (folder / "b.md").read_text()), "First." in text) == (True, True)
    assert "Another." in (folder / "a.md").read_text()


def test_undoing_the_save_of_a_note_that_went_to_global_memory_moves_it_back_first(worker, root, folder):
    everywhere = tree(
        put(folder_of(root, "global"), {"tone.md": memory("Old"), "MEMORY.md": "- [T](tone.md) — mine\n"})
    )
    change = save(worker, "tone", "Be brief.")["changeId"]
    saved = tree(folder)
    worker("promoteMemory", key=KEY, name="tone", replaces=worker("readFile", key="global", name="tone.md")["version"])
    assert worker("undoChanges", changeIds=[change]) == {
        "undone": [],
        "leftAlone": [],
        "movedBack": [HERE | {"name": "tone.md"}],
    }
    assert (tree(folder), tree(folder_of(root, "global"))) == (saved, everywhere)
    worker("undoChanges", changeIds=[change])
    assert tree(folder) == {}


def test_a_rename_writes_the_ledger_as_often_however_many_notes_cite_it(worker, home, folder):
    def commits():
        return int.from_bytes(next(home.glob("*/ledgers/*.sqlite")).read_bytes()[24:28])

    counts = []
    for name, citing in (("few", 3), ("many", 60)):
        put(folder, {f"{name}-{n}.md": f"See [[{name}]]." for n in range(citing)})
        save(worker, name, "Cited.")
        before = commits()
        rename(worker, name, f"{name}-renamed")
        counts.append(commits() - before)
    assert counts[0] == counts[1]
