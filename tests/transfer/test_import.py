import os
import shutil
from pathlib import Path

import pytest

from tests.support.needs import WINDOWS
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree
from tests.support.worker import obey_permissions


@pytest.fixture
def theirs(zcode):
    return put(folder_of(zcode), {})


def actions(plan):
    return {file["name"]: file["action"] for project in plan["projects"] for file in project["files"]}


def choose(name, choice):
    return [{"key": KEY, "name": name, "choice": choice}]


def test_a_scan_writes_nothing_and_an_empty_target_gets_everything(worker, tmp_path, zcode, root, theirs):
    kept = {
        "MEMORY.md": "\ufeff- a",
        "a.md": b"\xff\x00",
        "deep/er/b.md": "b",
        "p.png": "p",
        "uv.lock/why.md": "c",
        "\xff.md" if WINDOWS else os.fsdecode(b"\xff.md"): "x",
    }
    put(theirs, kept, mtime=1234567)
    put(theirs, dict.fromkeys([".consolidate-lock", "a.md.tmp.12.ab", ".a.md.1.x.tmpdir/a.md.tmp", ".a.md.swp"], "x"))
    worker("status")
    before = tree(tmp_path)
    plan = worker("importZcodeScan")
    assert (tree(tmp_path), plan["totals"]["copyProjects"], plan["totals"]["copyFiles"]) == (before, 1, 0)
    source = tree(zcode)
    report = worker("importZcodeExecute", planId=plan["planId"])
    assert (report["copiedProjects"], report["errors"], report["backupsDir"]) == ([KEY], [], None)
    copied = {name: data for name, data in tree(folder_of(root)).items() if data is not None}
    assert copied == {name: (theirs / name).read_bytes() for name in kept}
    assert {(folder_of(root) / name).stat().st_mtime for name in kept} == {1234567}
    assert tree(zcode) == source
    assert len(worker("undoImport", importId=report["importId"])["removed"]) == len(kept)
    assert not (root / "projects").exists()


@pytest.mark.real_processes
@pytest.mark.volume
def test_nothing_is_capped(worker, zcode, root, folder, theirs):
    for number in range(510):
        put(folder_of(zcode, f"p{number}"), {"a.md": "run `zcode x`" if number < 300 else "a"})
    put(theirs, {f"n{n}.md": "theirs" for n in range(630)})
    put(folder, {f"n{n}.md": "ours" for n in range(120)})
    plan, report = worker("importZcodeScan"), worker("importZcodeExecute")
    totals = plan["totals"]
    assert (totals["copyProjects"], totals["copyFiles"], totals["conflicts"], len(plan["warnings"])) == (
        510,
        510,
        120,
        300,
    )
    assert (len(report["copiedProjects"]), report["copiedFiles"], len(report["conflicts"])) == (510, 510, 120)
    assert report["warnings"] == plan["warnings"]
    assert len(list(root.rglob("*.md"))) == 510 + 630
    assert worker.notifications[-1]["params"] == {"id": 2, "done": 1140, "total": 1140}


def test_the_index_is_backed_up_and_merged_once(worker, home, folder, theirs, tmp_path):
    put(folder, {"MEMORY.md": "- a\n"})
    put(theirs, {"MEMORY.md": "- a\n- b\n", "sub/c.md": "c"})
    report = worker("importZcodeExecute")
    assert tree(folder) == {"MEMORY.md": b"- a\n- b\n", "sub": None, "sub/c.md": b"c"}
    assert report["mergedIndexes"] == [{"key": KEY, "addedLines": 1}]
    assert b"- a\n" in b"".join(tree(Path(report["backupsDir"])).values())
    before = tree(tmp_path)
    assert worker("importZcodeExecute")["importId"] is None
    assert tree(tmp_path) == before


def test_one_folder_as_both_source_and_target_is_left_alone(worker, root, folder, tmp_path):
    put(folder, {"MEMORY.md": "- a\n"})
    (tmp_path / "alias").symlink_to(root)
    before = tree(tmp_path)
    assert worker("importZcodeScan", sourceRoot=str(tmp_path / "alias"))["sameStore"]
    assert worker("importZcodeExecute", sourceRoot=str(tmp_path / "alias"))["importId"] is None
    assert tree(tmp_path) == before


def test_a_conflict_keeps_ours_or_takes_theirs_with_a_backup(worker, folder, theirs):
    put(folder, {"a.md": "ours"})
    put(theirs, {"a.md": "theirs"})
    assert worker("importZcodeExecute")["conflicts"] == [{"key": KEY, "name": "a.md", "reason": "content"}]
    report = worker("importZcodeExecute", resolutions=choose("a.md", "theirs"))
    assert tree(folder) == {"a.md": b"theirs"}
    assert worker("history", key=KEY)["revisions"][0]["action"] == "import"
    worker("undoImport", importId=report["importId"])
    assert tree(folder) == {"a.md": b"ours"}


def test_keeping_both_adds_one_file_and_one_index_line_for_each_text(worker, folder, theirs):
    put(folder, {"a.md": "ours"})
    for text in ("First", "First", "Second", "Second"):
        put(theirs, {"a.md": memory(text)})
        worker("importZcodeExecute", resolutions=choose("a.md", "both"))
    assert tree(folder) == {
        "a.md": b"ours",
        "a.zcode.md": memory("First").encode(),
        "a.zcode-2.md": memory("Second").encode(),
        "MEMORY.md": "- [a.zcode](a.zcode.md) — First\n- [a.zcode-2](a.zcode-2.md) — Second\n".encode(),
    }


@pytest.mark.parametrize("choice", ["ours", "theirs"])
def test_links_folders_and_case_twins_are_conflicts_and_are_never_replaced(worker, folder, theirs, tmp_path, choice):
    outside = put(tmp_path / "outside", {"index.md": "- a\n"})
    put(folder, {"notes.md": "ours", "dir.md/x.md": "x"})
    (folder / "MEMORY.md").symlink_to(outside / "index.md")
    (folder / "out").symlink_to(outside)
    names = {"MEMORY.md": "not-a-file", "Notes.md": "case", "dir.md": "not-a-file", "out/a.md": "not-a-file"}
    put(theirs, dict.fromkeys(names, "- theirs"))
    before = tree(folder), tree(outside)
    report = worker("importZcodeExecute", resolutions=[row for name in names for row in choose(name, choice)])
    assert {conflict["name"]: conflict["reason"] for conflict in report["conflicts"]} == names
    assert (tree(folder), tree(outside)) == before


def test_what_changed_since_the_scan_is_reported_and_not_written(worker, folder, theirs):
    put(folder, {"MEMORY.md": "- a\n", "taken.md": "ours"})
    put(theirs, dict.fromkeys(["MEMORY.md", "taken.md", "raced.md", "edited.md", "fine.md"], "- theirs"))
    plan = worker("importZcodeScan")
    put(folder, {"MEMORY.md": "- newer\n", "taken.md": "newer", "raced.md": "newer"})
    put(theirs, {"edited.md": "newer", "late.md": "late"})
    before = tree(folder)
    report = worker("importZcodeExecute", planId=plan["planId"], resolutions=choose("taken.md", "theirs"))
    assert tree(folder) == before | {"fine.md": b"- theirs"}
    assert ["changed since the scan" in error for error in report["errors"]] == [True] * 4


def test_another_worker_honours_a_plan_only_while_it_still_holds(start, theirs):
    put(theirs, {"a.md": "a"})
    plan_id = start()("importZcodeScan")["planId"]
    put(theirs, {"a.md": "b"})
    assert start().error("importZcodeExecute", planId=plan_id)["code"] == "import/plan-expired"
    put(theirs, {"a.md": "a"})
    assert start()("importZcodeExecute", planId=plan_id)["copiedProjects"] == [KEY]


def test_undo_leaves_alone_and_names_what_was_edited_and_keeps_what_it_removes(worker, folder, theirs):
    put(folder, {"MEMORY.md": "- a\n"})
    put(theirs, {"MEMORY.md": "- b\n", "edited.md": "x", "plain.md": "only copy"})
    import_id = worker("importZcodeExecute")["importId"]
    put(folder, {"edited.md": "mine"})
    undone = worker("undoImport", importId=import_id)
    names = {field: [row["name"] for row in rows] for field, rows in undone.items()}
    assert names == {"restored": ["MEMORY.md"], "removed": ["plain.md"], "leftAlone": ["edited.md"], "errors": []}
    assert tree(folder) == {"MEMORY.md": b"- a\n", "edited.md": b"mine"}
    [kept] = worker("history", key=KEY, name="plain")["revisions"]
    assert worker("readRevision", key=KEY, revision=kept["revision"])["content"] == "only copy"
    assert worker("listImports")["imports"] == []
    worker("importZcodeExecute")
    assert worker("undoImport", importId=import_id)["removed"] == []
    assert (folder / "plain.md").exists()


@pytest.mark.parametrize("how", ["delete", "purge", "rm"])
def test_a_memory_deleted_here_stays_deleted_until_the_user_asks_for_it(worker, folder, theirs, how):
    put(theirs, {"MEMORY.md": "- [A](a.md) — a\n- [B](b.md) — b\n", "a.md": "a", "b.md": "b"})
    worker("importZcodeExecute")
    if how == "rm":
        (folder / "a.md").unlink()
    else:
        worker("deleteMemory", key=KEY, name="a", purge=how == "purge")
    before = tree(folder)
    assert actions(worker("importZcodeScan")) == {
        "a.md": "skip-deleted",
        "b.md": "skip-identical",
        "MEMORY.md": "skip-identical",
    }
    worker("importZcodeExecute")
    assert tree(folder) == before
    put(theirs, {"a.md": "a, revised"})
    assert worker("importZcodeExecute")["conflicts"] == [{"key": KEY, "name": "a.md", "reason": "deleted"}]
    worker("importZcodeExecute", resolutions=choose("a.md", "theirs"))
    assert (folder / "a.md").read_text() == "a, revised"
    assert "(a.md)" in (folder / "MEMORY.md").read_text()


def test_the_plan_says_when_the_merged_index_passes_200_lines(worker, folder, theirs):
    put(folder, {"MEMORY.md": "".join(f"- ours {n}\n" for n in range(150))})
    put(theirs, {"MEMORY.md": "".join(f"- theirs {n}\n" for n in range(60))})
    assert worker("importZcodeScan")["projects"][0]["indexOverLimit"]["lines"] == 210


def test_an_unlistable_source_is_an_error_and_an_absent_one_is_not(start, zcode):
    worker = start(preexec_fn=obey_permissions)
    assert worker("importZcodeScan")["sourceExists"] is False
    assert worker.error("importZcodeExecute")["code"] == "import/nothing-to-import"
    put(zcode / "projects", {}).chmod(0)
    assert worker.error("importZcodeScan")["code"] == "import/unreadable"
    (zcode / "projects").chmod(0o700)


def test_what_is_not_copied_is_named(start, theirs, tmp_path):
    put(theirs, {"a.md": "a", "locked.md": "x", ".git/HEAD": "x"})
    (theirs / "locked.md").chmod(0)
    (theirs / "out.md").symlink_to(put(tmp_path, {"secret": "x"}) / "secret")
    os.mkfifo(theirs / "fifo.md")
    left_out = start(preexec_fn=obey_permissions)("importZcodeExecute")["leftOut"]
    expected = {".git": "git", "out.md": "outside-link", "fifo.md": "special", "locked.md": "unreadable"}
    assert {row["name"]: row["reason"] for row in left_out} == expected


def test_zcodes_store_is_found_as_zcode_finds_it(start, worker, tmp_path, zcode, theirs):
    for picked in (zcode.parent.parent, zcode.parent, zcode, zcode / "projects", '"~/.zcode"'):
        assert worker("importZcodeScan", sourceRoot=str(picked))["sourceRoot"] == str(zcode)
    put(zcode.parent, {"config.json": '{"storage": {"dir": "~/configured"}}'})
    places = {
        "configured/cli": {},
        ".zcode-beta/cli": {"ZCODE_BETA": "1"},
        "x/cli": {"ZCODE_STORAGE_DIR": "~/x", "ZCODE_ENV": "beta"},
        "cli": {"ZCODE_STORAGE_DIR": "~/cli"},
    }
    for place, env in places.items():
        assert start(env=env)("importZcodeScan")["sourceRoot"] == str(tmp_path / place / "memories")


def test_nothing_is_changed_when_the_backup_cannot_be_made(worker, home, folder, theirs):
    put(folder, {"MEMORY.md": "- a\n"})
    put(theirs, {"MEMORY.md": "- b\n"})
    blocker = put(home / "dsh-zcode-memory", {"ledgers": "a file in the way"}) / "ledgers"
    assert "backup" in worker("importZcodeExecute")["errors"][0]
    assert tree(folder) == {"MEMORY.md": b"- a\n"}
    blocker.unlink()
    assert worker("importZcodeExecute")["errors"] == []
    assert tree(folder) == {"MEMORY.md": b"- a\n- b\n"}


@pytest.mark.real_processes
def test_two_imports_at_once_do_not_interleave(start, folder, theirs):
    put(theirs, {f"n{n}.md": "x" for n in range(200)})
    workers = [start(), start()]
    for worker in workers:
        worker.send("importZcodeExecute")
    reports = [worker.reply()["result"]["value"] for worker in workers]
    assert sorted((report["copiedFiles"], report["errors"]) for report in reports) == [(0, []), (200, [])]


@pytest.mark.real_processes
def test_a_turn_overtakes_an_import_which_can_be_cancelled_and_undone(worker, root, zcode):
    put(folder_of(zcode, "big"), {f"n{n}.md": "x" for n in range(5000)})
    importing = worker.send("importZcodeExecute")
    assert worker.read()["method"] == "$/progress"
    queued = worker.send("listProjects")
    assert worker("importProgress")["total"] == 5000
    worker("context", workspace=WORKSPACE)
    arguments = {"name": "a", "description": "D", "type": "user", "body": "x"}
    worker("runTool", workspace=WORKSPACE, tool="memory_save", arguments=arguments)
    worker.cancel(importing)
    cancelled, listed = worker.reply(), worker.reply()
    assert (cancelled["id"], listed["id"], cancelled["result"]["error"]["code"]) == (
        importing,
        queued,
        "request/cancelled",
    )
    worker("undoImport", importId=cancelled["result"]["error"]["details"]["importId"])
    assert os.listdir(root / "projects") == [KEY]


def test_an_import_rescues_a_lost_store_even_after_a_conversation_remade_its_folder(worker, root, theirs):
    put(theirs, {"a.md": "a", "forgotten.md": "x"})
    worker("importZcodeExecute")
    worker("deleteMemory", key=KEY, name="forgotten")
    shutil.rmtree(root)
    worker("context", workspace=WORKSPACE)
    assert actions(worker("importZcodeScan")) == {"a.md": "copy", "forgotten.md": "skip-deleted"}


def test_importing_again_does_not_bring_back_the_index_line_of_a_corrected_fact(worker, folder, theirs):
    put(theirs, {"pm.md": memory("Use npm"), "MEMORY.md": "- [PM](pm.md) — Use npm\n"})
    worker("importZcodeExecute")
    version = worker("readFile", key=KEY, name="pm.md")["version"]
    worker("saveMemory", key=KEY, name="pm", description="Use pnpm", type="user", body="", expectedVersion=version)
    assert actions(worker("importZcodeScan"))["pm.md"] == "skip-kept"
    assert worker("importZcodeExecute")["importId"] is None
    assert (folder / "MEMORY.md").read_text() == "- [PM](pm.md) — Use pnpm\n"
