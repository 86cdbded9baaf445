"""An action applies to what the user saw, and an undo takes back that action alone."""

import shutil
import time

import pytest

from tests.support.stores import KEY, folder_of, memory, put, tree


def noted(**descriptions):
    files = {f"{name}.md": memory(description) for name, description in descriptions.items()}
    return files | {"MEMORY.md": "".join(f"- [{name}]({name}.md) — {text}\n" for name, text in descriptions.items())}


def index(folder):
    return (folder / "MEMORY.md").read_text(encoding="utf-8")


def save(worker, name, description, **project):
    project = project or {"key": KEY}
    read = worker.envelope("readFile", name=f"{name}.md", **project)
    over = {"expectedVersion": read["value"]["version"]} if read["ok"] else {}
    return worker("saveMemory", name=name, description=description, body="x", **project, **over)


def actions(plan):
    return {file["name"]: file["action"] for project in plan["projects"] for file in project["files"]}


@pytest.mark.parametrize(
    ("choice", "lines"),
    [
        ("ours", "- [Ours](x.md) — Tuesdays\n"),
        ("theirs", "- [Theirs](x.md) — Fridays\n"),
        ("both", "- [Ours](x.md) — Tuesdays\n- [Theirs](x.zcode.md) — Fridays\n"),
    ],
)
def test_each_choice_leaves_one_line_for_each_text_and_is_remembered(worker, folder, zcode, choice, lines):
    before = tree(put(folder, {"x.md": memory("T"), "MEMORY.md": "- [Ours](x.md) — Tuesdays\n"}))
    put(folder_of(zcode), {"x.md": memory("F"), "MEMORY.md": "- [Theirs](x.md) — Fridays\n"})
    import_id = worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "x.md", "choice": choice}])["importId"]
    assert index(folder) == lines
    assert all(action.startswith("skip") for action in actions(worker("importZcodeScan")).values())
    assert (worker("importZcodeExecute")["importId"], index(folder)) == (None, lines)
    put(folder_of(zcode), {"x.md": memory("F", "Revised.")})
    assert actions(worker("importZcodeScan"))["x.md"] == ("replace" if choice == "theirs" else "conflict")
    if import_id:
        worker("undoImport", importId=import_id)
    assert tree(folder) == before


def test_a_merged_line_that_was_deleted_does_not_return(worker, folder, zcode):
    put(folder, {"MEMORY.md": "- mine\n"})
    put(folder_of(zcode), noted(a="A") | {"MEMORY.md": "- [a](a.md) — A\n- a tip\n"})
    worker("importZcodeExecute")
    put(folder, {"MEMORY.md": "- mine\n"})
    assert (worker("importZcodeExecute")["importId"], index(folder)) == (None, "- mine\n")


def test_an_index_in_a_doubtful_encoding_is_neither_merged_nor_repaired(worker, folder, zcode):
    big5 = ("- 這個專案的部署說明與注意事項，請務必先閱讀。\n" * 20).encode("big5")
    put(folder, {"MEMORY.md": big5})
    put(folder_of(zcode), noted(a="部署"))
    assert worker("importZcodeExecute")["leftOut"] == [{"key": KEY, "name": "MEMORY.md", "reason": "encoding"}]
    findings = worker("doctor", fix=True)["findings"]
    assert "Big5" in next(finding["message"] for finding in findings if finding["kind"] == "encoding")
    assert tree(folder)["MEMORY.md"] == big5


@pytest.mark.parametrize("ours", [{}, {"MEMORY.md": "- mine\n"}])
def test_undoing_an_import_after_a_save_takes_only_the_imported_lines(worker, folder, zcode, ours):
    put(folder, ours)
    put(folder_of(zcode), noted(a="A") | {"MEMORY.md": "- a tip\n\n## Theirs\n- [a](a.md) — A\n  - detail\n"})
    import_id = worker("importZcodeExecute")["importId"]
    save(worker, "new", "New")
    assert worker("undoImport", importId=import_id)["leftAlone"] == []
    assert index(folder) == ours.get("MEMORY.md", "") + "- [new](new.md) — New\n"


def test_a_repair_is_only_what_was_listed_and_its_undo_spares_later_work(worker, folder):
    put(folder, {"a.md": memory("A"), "b.md": memory("B: b")})
    seen = {
        f["id"]: f for f in worker("doctor", key=KEY)["findings"] if f["name"] == "a.md" or f["kind"] != "unindexed"
    }
    put(folder, {"c.md": memory("C"), "b.md": memory("B: edited")})
    repair = worker("doctor", key=KEY, fix=True, only=list(seen))
    assert [finding["name"] for finding in repair["fixed"]] == ["a.md"]
    assert [seen[missed]["name"] for missed in repair["missed"]] == ["b.md"]
    save(worker, "new", "New")
    assert worker("listImports")["imports"] == []
    [row] = worker("listImports", all=True)["imports"]
    assert (row["importId"], row["kind"], row["fileCount"], row["finished"]) == (repair["importId"], "repair", 1, True)
    worker("undoImport", importId=repair["importId"])
    assert index(folder) == "- [new](new.md) — New\n"


@pytest.mark.parametrize("name", ["a.md", "MEMORY.md"])
def test_undoing_a_deletion_does_not_replace_a_new_file(worker, folder, name):
    put(folder, {name: "old"})
    revision = worker("deleteMemory", key=KEY, name=name)["revision"]
    put(folder, {name: "new"})
    assert worker.error("restore", key=KEY, revision=revision, expectedVersion=None)["details"]["content"] == "new"


def test_a_share_with_nothing_to_copy_is_undone_back_to_a_custom_root(worker, cli, tmp_path, zcode):
    put(zcode / "projects", {})
    worker("setRoot", memoryRoot=str(tmp_path / "custom"))
    worker("adoptZcodeStore")
    assert "\tshare\t0\t" in cli("undo", "--list").stdout
    cli("undo")
    assert worker("status")["memoryRoot"] == str(tmp_path / "custom")


def test_a_share_that_failed_is_listed_and_undone_from_the_old_root(worker, root, folder, zcode):
    put(folder, {"a.md": "a"})
    put(folder_of(root, "blocked"), {"a.md": "a"})
    before = tree(put(zcode / "projects", {"blocked": "a file in the way"}))
    import_id = worker.error("adoptZcodeStore")["details"]["importId"]
    assert [(row["importId"], row["finished"]) for row in worker("listImports")["imports"]] == [(import_id, False)]
    worker("undoImport", importId=import_id)
    assert tree(zcode / "projects") == before


def test_in_a_share_the_text_that_was_only_edited_from_loses(worker, folder, zcode):
    theirs = put(folder_of(zcode), noted(fixed="Tuesdays", dropped="Wrong", newer="First"))
    worker("importZcodeExecute")
    save(worker, "fixed", "Thursdays")
    worker("deleteMemory", key=KEY, name="dropped")
    before = tree(put(theirs, noted(fixed="Tuesdays", dropped="Wrong", newer="Second")))
    plan = worker("adoptZcodeStore", dryRun=True)
    assert actions(plan).items() >= {"fixed.md": "replace", "dropped.md": "remove", "newer.md": "skip-kept"}.items()
    assert (tree(theirs), worker("status")["source"]) == (before, "default")
    report = worker("adoptZcodeStore", planId=plan["planId"])
    assert index(theirs) == "- [fixed](fixed.md) — Thursdays\n- [newer](newer.md) — Second\n"
    assert sorted(tree(theirs)) == ["MEMORY.md", "fixed.md", "newer.md"]
    worker("undoImport", importId=report["importId"])
    assert tree(theirs) == before


def test_undoing_a_share_never_removes_an_only_copy(worker, root, folder, zcode, tmp_path):
    put(folder, noted(a="A", b="B"))
    put(zcode / "projects", {})
    import_id = worker("adoptZcodeStore")["importId"]
    root.rename(tmp_path / "away")
    assert worker.error("undoImport", importId=import_id)["code"] == "import/blocked"
    (tmp_path / "away").rename(root)
    (folder / "a.md").unlink()
    assert worker("undoImport", importId=import_id)["leftAlone"] == [{"key": KEY, "name": "a.md"}]
    assert tree(folder_of(zcode)) == {name: text.encode() for name, text in noted(a="A").items()}


def test_attaching_back_keeps_the_newer_text_under_its_name(worker, root, tmp_path):
    old, new = put(tmp_path / "old", {}), tmp_path / "new"
    old_key = save(worker, "day", "Tuesdays", workspace=str(old))["key"]
    old.rename(new)
    new_key = worker("attachProject", key=old_key, workspace=str(new))["key"]
    save(worker, "day", "Thursdays", key=new_key)
    new.rename(old)
    assert worker("attachProject", key=new_key, workspace=str(old))["replaced"] == [{"key": old_key, "name": "day.md"}]
    assert tree(folder_of(root, old_key)) == tree(folder_of(root, new_key))


def test_an_undo_that_cannot_work_yet_stays_possible(worker, home, root, folder, zcode, tmp_path):
    put(folder_of(zcode), {"a.md": "first", "b.md": "b"})
    older = worker("importZcodeExecute")["importId"]
    put(folder_of(zcode), {"a.md": "second"})
    newer = worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "a.md", "choice": "theirs"}])["importId"]
    assert worker.error("undoImport", importId=older)["details"] == {"importId": newer}
    root.rename(tmp_path / "away")
    assert worker.error("undoImport", importId=newer)["code"] == "root/invalid"
    shutil.rmtree(root, ignore_errors=True)
    (tmp_path / "away").rename(root)
    worker("undoImport", importId=newer)

    worker("undoImport", importId=older)
    assert (tree(folder), worker("listImports")["imports"]) == ({}, [])


def test_the_latest_change_is_the_last_one_made_whatever_the_clock_said(worker, zcode, monkeypatch):
    put(folder_of(zcode), {"a.md": "a"})
    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: 4_070_908_800 * 10**9)
        worker("importZcodeExecute")
    put(folder_of(zcode), {"b.md": "b"})
    assert worker("importZcodeExecute")["importId"] == worker("listImports")["imports"][0]["importId"]


@pytest.mark.parametrize(
    ("name", "ours", "theirs", "difference", "removed_line"),
    [
        ("A.md", "one\n", "two\n", "text", "-one"),
        ("a.md", "one\r\n", "one\n", "form", ""),
        ("a.md", b"\x89PNG\0\0\1", b"\x89PNG\0\0\2", "binary", ""),
    ],
    ids=range(3),
)
def test_a_comparison_says_how_the_sides_differ(worker, folder, zcode, name, ours, theirs, difference, removed_line):
    put(folder, {"a.md": ours})
    put(folder_of(zcode), {name: theirs})
    compared = worker("importDiff", planId=worker("importZcodeScan")["planId"], key=KEY, name=name)
    assert compared["difference"] == difference
    assert removed_line in compared["diff"]


def test_a_reference_is_reported_where_it_is_after_the_import(worker, folder, zcode):
    put(folder, {"a.md": "ours", "b.md": "ours", "MEMORY.md": "- one\n- two\n"})
    put(folder_of(zcode), dict.fromkeys(["a.md", "b.md", "MEMORY.md"], "- run `zcode login`\n"))
    report = worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "a.md", "choice": "both"}])
    assert [(found["name"], found["line"]) for found in report["warnings"]] == [("a.zcode.md", 1), ("MEMORY.md", 3)]


def test_undo_spares_a_later_code_block_and_a_line_added_under_an_imported_entry(worker, folder, zcode):
    put(folder, {"MEMORY.md": "- mine\n"})
    put(folder_of(zcode), noted(a="A") | {"MEMORY.md": "- [a](a.md) — A\n## Theirs\n```sh\nnpm test\n```\n"})
    import_id = worker("importZcodeExecute")["importId"]
    later = "## Later\n```sh\nls\n```\n"
    put(folder, {"MEMORY.md": index(folder).replace("— A\n", "— A\n  - my note\n") + later})
    worker("undoImport", importId=import_id)
    assert index(folder) == f"- mine\n- my note\n{later}"


def test_a_share_does_not_bring_back_an_index_line_that_was_corrected(worker, folder, zcode):
    theirs = put(folder_of(zcode), {"MEMORY.md": "- Staging port is 5432\n"})
    worker("importZcodeExecute")
    put(folder, {"MEMORY.md": "- Staging port is 6543\n"})
    put(theirs, {"MEMORY.md": "- Staging port is 5432\n- Their later line\n"})
    worker("adoptZcodeStore")
    assert index(theirs) == "- Staging port is 6543\n- Their later line\n"
