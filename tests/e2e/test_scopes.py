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
