"""The shortest orders of operations in which `test_any_order.py` has found a fault."""

import pytest

from tests.support.secrets import made_up
from tests.support.stores import KEY, folder_of, memory, put, tree

SECRET = "ghp_" + made_up(36)


def notes(**descriptions):
    index = "".join(f"- [{name}]({name}.md) — {text}\n" for name, text in descriptions.items())
    return {f"{name}.md": memory(text, name=name) for name, text in descriptions.items()} | {"MEMORY.md": index}


def kept(home, text):
    return [name for name, data in tree(home).items() if text.encode() in (data or b"") and "projects/" not in name]


def index(folder):
    return (folder / "MEMORY.md").read_text("utf-8")


def purge(worker, name, **which):
    worker("deleteMemory", key=KEY, name=name, purge=True, **which)


def chosen(**choices):
    return [{"key": KEY, "name": f"{name}.md", "choice": choice} for name, choice in choices.items()]


def test_a_purge_that_is_the_first_change_in_a_root_keeps_nothing(worker, home, folder):
    put(folder, notes(aa="Confidential"))
    purge(worker, "aa")
    assert kept(home, "Confidential") == []


def test_removing_secrets_as_the_first_change_in_a_root_keeps_none(worker, home, folder):
    put(folder, notes(aa=f"CI uses {SECRET}"))
    worker("removeSecrets", key=KEY, name="aa.md", expectedVersion=worker("readFile", key=KEY, name="aa.md")["version"])
    assert kept(home, SECRET) == []


def test_a_purge_reaches_the_copy_that_an_undone_share_took_back(worker, home, folder, zcode):
    put(folder, notes(aa="Confidential"))
    put(folder_of(zcode), notes(zz="Theirs"))
    worker("undoImport", importId=worker("adoptZcodeStore")["importId"])
    purge(worker, "aa")
    assert kept(home, "Confidential") == []


def test_a_purge_after_a_share_reaches_the_indexes_of_the_earlier_root(worker, home, folder, zcode):
    put(folder, notes(aa="Confidential", bb="Other"))
    put(folder_of(zcode), notes(zz="Theirs"))
    worker("deleteMemory", key=KEY, name="bb")
    worker("adoptZcodeStore")
    purge(worker, "aa")
    assert kept(home, "Confidential") == []


def test_a_share_does_not_bring_along_the_base_of_an_import(worker, home, folder, zcode):
    put(folder, notes(aa="Ours"))
    theirs = put(folder_of(zcode), notes(zz="Confidential", yy="Other"))
    worker("importZcodeExecute")
    put(theirs, {"MEMORY.md": index(theirs) + "- tip\n"})
    worker("adoptZcodeStore")
    purge(worker, "zz")
    assert kept(home, "Confidential") == []


def test_the_purge_of_a_kept_copy_reaches_its_entry_under_the_sources_name(worker, home, folder, zcode):
    put(folder, notes(aa="Ours"))
    put(folder_of(zcode), notes(aa="Confidential"))
    worker("importZcodeExecute", resolutions=chosen(aa="both"))
    purge(worker, "aa.zcode.md")
    assert kept(home, "Confidential") == []


def test_a_purge_reaches_the_entry_of_a_note_that_another_program_put_under_a_used_name(worker, home, folder):
    put(folder, notes(aa="Earlier", bb="Other"))
    worker("deleteMemory", key=KEY, name="aa")
    put(folder, notes(aa="Confidential", bb="Other"))
    worker("deleteMemory", key=KEY, name="bb")
    purge(worker, "aa", expectedVersion=worker("readFile", key=KEY, name="aa.md")["version"])
    assert kept(home, "Confidential") == []
    assert kept(home, "— Earlier")


def test_undoing_an_import_drops_every_entry_of_a_shared_line_that_was_moved(worker, folder, zcode):
    line = "- [aa](aa.md) — First · [bb](bb.md) — Second\n"
    put(folder, {"MEMORY.md": "- tip\n\n## Later\n"})
    put(folder_of(zcode), notes(aa="First", bb="Second") | {"MEMORY.md": line})
    change = worker("importZcodeExecute")["importId"]
    put(folder, {"MEMORY.md": index(folder).replace(line, "") + line})
    worker("undoImport", importId=change)
    assert index(folder) == "- tip\n\n## Later\n"


def test_a_restore_does_not_bring_back_the_entry_of_an_earlier_holder_of_the_name(worker, folder):
    put(folder, notes(aa="First", bb="Other"))
    worker("editMemory", key=KEY, name="aa", description="Second")
    revision = worker("history", key=KEY, name="aa")["revisions"][0]["revision"]
    worker("deleteMemory", key=KEY, name="bb")
    worker("renameMemory", key=KEY, name="aa", newName="bb")
    worker("deleteMemory", key=KEY, name="bb")
    worker("restore", key=KEY, revision=revision)
    assert index(folder) == "- [bb](bb.md) — First\n"


@pytest.mark.parametrize("we_join", [False, True])
def test_an_entry_that_one_side_joins_to_a_line_and_the_other_rewords_stays_single(worker, folder, zcode, we_join):
    theirs = put(folder_of(zcode), notes(aa="First", bb="Second"))
    worker("importZcodeExecute")
    joining, rewording = (folder, theirs) if we_join else (theirs, folder)
    put(joining, {"MEMORY.md": index(joining).replace("\n- ", " · ")})
    put(rewording, {"MEMORY.md": index(rewording).replace("Second", "reworded\n  - detail")})
    worker("importZcodeExecute", resolutions=chosen(MEMORY="theirs"))
    assert index(folder) == "- [aa](aa.md) — First\n- [bb](bb.md) — reworded\n  - detail\n"


def test_their_line_does_not_make_the_entry_of_a_text_that_we_keep_stale(worker, folder, zcode):
    theirs = put(folder_of(zcode), notes(aa="First"))
    worker("importZcodeExecute")
    worker("editMemory", key=KEY, name="aa", description="Second")
    put(theirs, {"MEMORY.md": "- [Title](aa.md) — First\n"})
    worker("importZcodeExecute", resolutions=chosen(MEMORY="theirs"))
    assert index(folder) == "- [Title](aa.md) — Second\n"


def test_undoing_the_save_of_a_global_note_does_not_move_back_the_one_that_replaced_it(worker, root, folder):
    put(folder, notes(aa="Promoted"))
    saved = worker("saveMemory", key="global", name="aa", description="Replaced", body="x")
    worker("promoteMemory", key=KEY, name="aa", replaces=saved["version"])
    before = tree(root)
    assert worker("undoChanges", changeIds=[saved["changeId"]])["leftAlone"] == [{"key": "global", "name": "aa.md"}]
    assert tree(root) == before


def test_an_attach_does_not_remove_the_kept_copy_that_stands_for_a_note_of_the_source(worker, root, folder, tmp_path):
    put(folder, {"aa.md": memory("Ours"), "aa.moved.md": memory("Kept")})
    request = {"key": KEY, "workspace": str(put(tmp_path / "new", {}))}
    new = folder_of(root, worker("attachProject", **request)["key"])
    worker("deleteMemory", key=KEY, name="aa.moved.md")
    put(folder, {"aa.md": memory("Kept")})
    worker("attachProject", **request)
    assert memory("Kept").encode() in tree(new).values()
