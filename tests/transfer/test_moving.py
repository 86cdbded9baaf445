"""One folder into a project, a project to a new folder, and the root into ZCode's store."""

from tests.support.stores import KEY, OTHER_WORKSPACE, WORKSPACE, folder_of, memory, put, tree


def test_any_folder_of_memories_goes_into_a_workspaces_project(worker, root, tmp_path):
    source = put(tmp_path / "old" / "memory", {"a.md": "a", "MEMORY.md": "- a\n"})
    request = {"sourceDir": str(source.parent), "workspace": WORKSPACE}
    plan = worker("importProject", **request, dryRun=True)
    assert not folder_of(root).exists()
    elsewhere = request | {"workspace": OTHER_WORKSPACE, "planId": plan["planId"]}
    assert worker.error("importProject", **elsewhere)["code"] == "import/plan-expired"
    worker("importProject", **request, planId=plan["planId"])
    assert tree(folder_of(root)) == tree(source)


def test_a_renamed_folder_is_marked_and_one_call_attaches_it(worker, root, tmp_path):
    old, new = put(tmp_path / "old", {}), tmp_path / "new"
    key = worker("saveMemory", workspace=str(old), name="day", description="Tuesdays", type="user", body="x")["key"]

    def project():
        return next(row for row in worker("listProjects")["projects"] if row["key"] == key)

    assert (project()["workspace"], project()["workspaceMissing"]) == (str(old), False)
    old.rename(new)
    assert project()["workspaceMissing"]
    worker("saveMemory", workspace=str(new), name="day", description="Fridays", type="user", body="y")
    report = worker("attachProject", key=key, workspace=str(new))
    assert project()["attachedTo"] == report["key"]
    assert "Tuesdays" in worker("context", workspace=str(new))["text"]
    assert sorted(tree(folder_of(root, report["key"]))) == ["MEMORY.md", "day.md", "day.moved.md"]
    worker("undoImport", importId=report["importId"])
    assert "attachedTo" not in project()


def test_adopting_keeps_both_sides_switches_the_root_and_can_be_undone(worker, root, folder, zcode):
    ours = tree(put(folder, {"a.md": memory("Ours"), "new.md": "new", "MEMORY.md": "- ours\n"}))
    theirs = tree(put(folder_of(zcode), {"a.md": "theirs", "MEMORY.md": "- theirs\n"}))
    report = worker("adoptZcodeStore")
    assert worker("status")["memoryRoot"] == report["memoryRoot"] == str(zcode)
    assert tree(folder_of(zcode)) == {
        "a.md": b"theirs",
        "a.dsh.md": ours["a.md"],
        "new.md": b"new",
        "MEMORY.md": "- theirs\n- ours\n- [a.dsh](a.dsh.md) — Ours\n".encode(),
    }
    assert worker("adoptZcodeStore")["sameStore"]
    assert worker("undoImport", importId=report["importId"])["memoryRoot"] == str(root)
    assert (tree(folder), tree(folder_of(zcode)), worker("status")["memoryRoot"]) == (ours, theirs, str(root))


def test_adopting_does_not_switch_unless_every_file_arrived(worker, root, folder, zcode):
    put(folder, {"a.md": "a"})
    put(zcode / "projects" / KEY, {"memory": "a file in the way"})
    assert worker.error("adoptZcodeStore")["code"] == "import/incomplete"
    assert worker("status")["memoryRoot"] == str(root)


def test_adopting_refuses_up_front_when_the_root_is_pinned(start, root, folder, zcode):
    put(folder, {"a.md": "a"})
    put(zcode / "projects", {})
    assert start("--root", root).error("adoptZcodeStore")["code"] == "root/pinned"
    assert tree(zcode) == {"projects": None}


def test_a_whole_store_is_not_mistaken_for_one_projects_folder(worker, zcode):
    put(folder_of(zcode), {"a.md": "a"})
    assert "whole store" in worker.error("importProject", sourceDir="~/.zcode", workspace=WORKSPACE)["message"]


def test_import_attach_and_undo_in_a_linked_folder(worker, root, tmp_path):
    shop, before = str(put(tmp_path / "shop", {})), {"a.md": b"a", "MEMORY.md": b"- [A](a.md)\n"}
    team, new = put(tmp_path / "team", before), {"sub/b.md": b"b", "MEMORY.md": b"- [B](sub/b.md)\n"}
    after = {**before, **new, "sub": None, "MEMORY.md": b"- [A](a.md)\n- [B](sub/b.md)\n"}
    worker("linkProject", workspace=shop, folder=str(team))
    import_id = worker("importProject", sourceDir=str(put(tmp_path / "old", new)), workspace=shop)["importId"]
    worker("unlinkProject", workspace=shop)
    assert worker.error("undoImport", importId=import_id)["code"] == "import/blocked"
    assert tree(team) == after
    worker("linkProject", workspace=shop, folder=str(team))
    worker("undoImport", importId=import_id)
    assert tree(team) == before
    put(folder_of(root), new)
    import_id = worker("attachProject", key=KEY, workspace=shop)["importId"]
    assert tree(team) == after
    worker("undoImport", importId=import_id)
    assert tree(team) == before


def test_share_carries_global_memory(worker, root, zcode):
    put(folder_of(zcode), {"a.md": "a"})
    put(folder_of(root, "global"), {"language.md": "Chinese"})
    worker("adoptZcodeStore")
    assert tree(folder_of(zcode, "global")) == {"language.md": b"Chinese"}


def test_a_folder_goes_into_global_memory(cli, root, tmp_path):
    cli("import", "--from", put(tmp_path / "rules", {"a.md": memory("Reply in Chinese")}), "--global", "-y")
    assert "a.md" in tree(folder_of(root, "global"))
