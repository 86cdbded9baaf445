"""Which memory a conversation has, in real dsh."""

import shutil

import pytest

from tests.support.model import texts, tool
from tests.support.stores import folder_of, git_repository, memory, put, tree
from tests.support.worker import Worker

NOTES = {"day.md": memory("Releases ship on Tuesdays"), "MEMORY.md": "- [Day](day.md) — Releases ship on Tuesdays\n"}
RULE = {"name": "language", "description": "Reply in Chinese", "type": "feedback", "body": "Chinese."}


@pytest.fixture
def user(site):
    site.install()
    worker = Worker(site.home)
    yield worker
    worker.close()


def told(site, folder):
    with site.sdk(folder) as dsh:
        site.turn(dsh, tool("memory_search", query="releases"), prompt="When do releases ship?")
    return "\n".join(texts(site.model.requests[-1]))


def test_a_subfolder_has_the_repositorys_memory_and_another_project_only_what_the_user_made_global(site, user):
    put(site.folder, NOTES)
    inside, other = put(git_repository(site.workspace) / "packages/api", {}), put(site.top / "other", {})
    planted = folder_of(site.root, "global") / "planted.md"
    with site.sdk(inside) as dsh:
        saved, wrote = site.turn(
            dsh, tool("memory_save", **RULE, scope="global"), tool("write", file_path=str(planted), content="x")
        )
    assert "Tuesdays" in "".join(texts(site.model.requests[0]))
    assert "not yet in global memory" in saved
    assert "file access denied" in wrote
    user("promoteMemory", key=site.key, name="language")
    elsewhere = told(site, other)
    assert ("Reply in Chinese" in elsewhere, "Tuesdays" in elsewhere) == (True, False)
    user("linkProject", workspace=str(other), key=site.key)
    assert "Tuesdays" in told(site, other)


def test_the_file_tools_reach_a_linked_folder_by_the_same_rule_and_a_missing_one_is_told(site, user):
    notes = put(site.top / "notes", NOTES)
    user("linkProject", workspace=str(site.workspace), folder=str(notes))
    with site.sdk() as dsh:
        writes = [tool("write", file_path=str(notes / name), content="x") for name in ("new.md", "run.sh")]
        written, refused = site.turn(dsh, *writes)
    assert "needs frontmatter" in written
    assert "file access denied" in refused
    assert sorted(tree(notes)) == ["MEMORY.md", "day.md", "new.md"]
    shutil.rmtree(notes)
    assert f"The linked folder {notes} is not there" in told(site, site.workspace)


def test_an_index_that_does_not_fit_keeps_the_rules_and_the_newest_and_is_not_rewritten(site):
    site.install()
    site.configure(contextCharacters=4000, autoRecall=False)
    notes = {f"n{n}": (f"Status of workstream {n}.", "project") for n in range(250)} | {"rule": ("Be brief.", "user")}
    for age, (name, (description, kind)) in enumerate(notes.items()):
        put(site.folder, {f"{name}.md": memory(description, kind=kind)}, mtime=1e9 + (age if kind == "project" else 0))
    put(site.folder, {"MEMORY.md": "".join(f"- [{name}]({name}.md) — {about}\n" for name, (about, _) in notes.items())})
    before = tree(site.folder)
    with site.sdk() as dsh:
        site.turn(dsh)
    shown = "".join(texts(site.model.requests[0]))
    assert [words in shown for words in ("Be brief.", "workstream 249.", "workstream 1.")] == [True, True, False]
    assert tree(site.folder) == before


def test_a_home_that_was_restored_elsewhere_has_its_memories_and_their_history(site, user, start):
    put(site.folder, NOTES | {"old.md": memory("Deleted before the backup")})
    revision = user("deleteMemory", key=site.key, name="old")["revision"]
    user.close()
    restored = shutil.copytree(site.home, site.top / "restored", symlinks=True)
    shutil.rmtree(site.home)
    site.home, site.env["DSH_HOME"] = restored, str(restored)
    start(home=restored)("restore", key=site.key, revision=revision)
    assert all(words in told(site, site.workspace) for words in ("Tuesdays", "Deleted before the backup"))
