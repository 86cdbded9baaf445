import re

import pytest

from tests.support.stores import folder_of, git_worktree, memory, put
from zcode_memory.format.keys import project_key
from zcode_memory.format.versions import version_of


def key_for(worker, path):
    return worker("context", workspace=str(path))["key"]


def test_a_linked_worktree_shares_the_same_place_in_the_main_checkout(start, worker, tmp_path):
    main, linked = git_worktree(tmp_path)
    assert key_for(worker, linked) == key_for(worker, main) == project_key(str(main))
    assert key_for(worker, linked / "src") == project_key(str(main / "src"))
    own = project_key(str(linked))
    assert worker("projectKey", path=str(linked))["key"] == key_for(start("--no-share-worktrees"), linked) == own


@pytest.mark.parametrize(
    "pointer", ["gitdir: {main}/.git/worktrees/linked", "gitdir: {main}/.git", "junk\0", "gitdir: "]
)
def test_a_repository_that_does_not_point_back_shares_nothing(worker, tmp_path, pointer):
    main, _ = git_worktree(tmp_path)
    stranger = put(tmp_path / "stranger", {".git": pointer.format(main=main)})
    assert key_for(worker, stranger) == project_key(str(stranger))


def test_a_git_file_that_links_to_a_real_worktrees_shares_nothing(worker, tmp_path):
    _, linked = git_worktree(tmp_path)
    stranger = put(tmp_path / "stranger", {})
    (stranger / ".git").symlink_to(linked / ".git")
    assert key_for(worker, stranger) == project_key(str(stranger))


def test_a_worktrees_own_memories_stay_visible_and_are_edited_where_they_are(worker, root, tmp_path):
    main, linked = git_worktree(tmp_path)
    own = put(folder_of(root, project_key(str(linked))), {"own.md": memory("Kafka")})
    put(folder_of(root, project_key(str(main))), {"shared.md": memory("Kafka")})
    here = {"workspace": str(linked)}
    for method, query in (("listFiles", {}), ("searchFiles", {"query": "kafka"}), ("recall", {"query": "kafka"})):
        assert sorted(worker.names(method, **here, **query)) == ["own.md", "shared.md"]
    version = worker("readFile", **here, name="own.md")["version"]
    worker("writeFile", **here, name="own.md", content="New", expectedVersion=version)
    assert (own / "own.md").read_text() == "New"


def test_the_model_can_name_a_worktrees_memory_that_the_main_checkouts_hides(worker, root, tmp_path):
    main, linked = git_worktree(tmp_path)
    own, shared = (put(folder_of(root, project_key(str(p))), {"a.md": memory("Kafka")}) for p in (linked, main))

    def tool(tool_name, **arguments):
        return worker("runTool", workspace=str(linked), tool=tool_name, arguments=arguments)["text"]

    assert sorted(re.findall(r'name="(.*?)"', tool("memory_search", query="kafka"))) == ["a.md", "worktree:a.md"]
    tool("memory_forget", name="worktree:a.md", expectedVersion=version_of(memory("Kafka").encode()))
    assert [(folder / "a.md").exists() for folder in (own, shared)] == [False, True]
