import json
import re
import shutil

import pytest

from tests.support.stores import folder_of, git, git_repository, git_worktree, memory, put
from zcode_memory.format.keys import project_key
from zcode_memory.format.versions import version_of


def key_for(worker, path):
    return worker("context", workspace=str(path))["key"]


def save(worker, path, name):
    return worker("saveMemory", workspace=str(path), name=name, description=f"About {name}", body="Text.")["key"]


def seen_from(worker, path):
    return set(re.findall(r"About (\w+)", worker("context", workspace=str(path))["text"]))


def test_a_subfolder_uses_the_repositorys_memory_and_hides_none_of_its_own(start, worker, tmp_path):
    main, linked = git_worktree(tmp_path)
    apart = start("--no-share-subfolders")
    assert save(apart, main / "packages/api", "own") == project_key(str(main / "packages/api"))
    assert save(worker, main / "packages/api", "shared") == project_key(str(main))
    assert seen_from(worker, main) == seen_from(worker, main / "docs") == {"shared"}
    assert seen_from(worker, main / "packages/api") == seen_from(worker, linked / "packages/api") == {"own", "shared"}
    assert seen_from(apart, main / "packages/api") == {"own"}


def test_opening_a_folder_leaves_no_project(worker, tmp_path):
    worker("context", workspace=str(git_repository(tmp_path / "shop")))
    assert worker("listProjects")["projects"] == []


def test_a_repository_at_the_home_folder_shares_nothing(worker, tmp_path):
    git_repository(tmp_path)
    assert key_for(worker, tmp_path / "shop") == project_key(str(tmp_path / "shop"))


def test_a_submodule_is_its_own_repository_also_in_its_worktrees(worker, tmp_path):
    shop, tree = git_repository(tmp_path / "shop"), tmp_path / "tree"
    git(shop, "submodule", "add", git_repository(tmp_path / "library"), "vendor/库 one")
    module = shop / "vendor/库 one"
    git(module, "worktree", "add", tree)
    assert key_for(worker, tree / "src") == key_for(worker, module / "src") == project_key(str(module))
    assert key_for(worker, shop / "vendor") == project_key(str(shop))


@pytest.mark.parametrize("first", ["main", "tree"])
def test_the_checkouts_of_a_separate_git_folder_share_in_either_order(worker, tmp_path, first):
    main = git_repository(tmp_path / "main", f"--separate-git-dir={tmp_path / 'store.git'}")
    git(main, "worktree", "add", tmp_path / "tree")
    save(worker, tmp_path / first, "early")
    assert save(worker, main, "late") == key_for(worker, tmp_path / "tree") == project_key(str(main))
    assert seen_from(worker, main) == seen_from(worker, tmp_path / "tree") == {"early", "late"}
    stranger = put(tmp_path / "stranger", {".git": f"gitdir: {tmp_path / 'store.git'}"})
    assert seen_from(worker, stranger) == set()


def test_the_worktrees_of_a_bare_repository_share(worker, tmp_path):
    git(tmp_path, "clone", "--bare", git_repository(tmp_path / "origin"), "bare.git")
    for name in ("one", "two"):
        git(tmp_path / "bare.git", "worktree", "add", tmp_path / name)
    save(worker, tmp_path / "one", "shared")
    assert seen_from(worker, tmp_path / "two") == {"shared"}


def test_a_linked_worktree_shares_the_main_checkouts_memory(start, worker, tmp_path):
    main, linked = git_worktree(tmp_path)
    assert key_for(worker, linked) == key_for(worker, main) == project_key(str(main))
    assert key_for(worker, linked / "src") == project_key(str(main))
    assert key_for(start("--no-share-subfolders"), linked / "src") == project_key(str(main / "src"))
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


@pytest.mark.parametrize("target", ["shop", "bare.git"])
def test_a_git_file_cannot_claim_another_folders_memory(worker, tmp_path, target):
    git(tmp_path, "clone", "--bare", git_repository(tmp_path / "shop"), "bare.git")
    git(tmp_path / "bare.git", "worktree", "add", tmp_path / "tree")
    for folder in ("shop", "tree"):
        save(worker, tmp_path / folder, "private")
    assert seen_from(worker, put(tmp_path / "download", {".git": f"gitdir: ../{target}"})) == set()


def test_a_subfolders_notes_that_were_attached_to_the_repository_leave_no_twin(start, worker, tmp_path):
    shop = git_repository(tmp_path / "shop")
    worker("attachProject", key=save(start("--no-share-subfolders"), shop / "api", "day"), workspace=str(shop))
    worker("deleteMemory", workspace=str(shop / "api"), name="day")
    assert seen_from(worker, shop / "api") == set()


def test_what_zcode_saves_in_a_subfolder_after_an_attach_is_seen(start, worker, root, tmp_path):
    shop = git_repository(tmp_path / "shop")
    key = save(start("--no-share-subfolders"), shop / "api", "day")
    worker("attachProject", key=key, workspace=str(shop))
    put(folder_of(root, key), {"later.md": memory("From ZCode")})
    assert worker("readFile", workspace=str(shop / "api"), name="later.md")["key"] == key
    worker("attachProject", key=key, workspace=str(shop))
    assert {file.get("key") for file in worker("listFiles", workspace=str(shop / "api"))["files"]} == {None}


def test_an_empty_git_folder_is_no_repository(worker, tmp_path):
    put(tmp_path / "code/.git", {})
    save(worker, put(tmp_path / "code/a", {}), "private")
    assert seen_from(worker, put(tmp_path / "code/b", {})) == set()


def test_attached_notes_stay_unread_once_the_repository_is_linked(start, worker, tmp_path):
    shop = git_repository(tmp_path / "shop")
    worker("attachProject", key=save(start("--no-share-subfolders"), shop / "api", "day"), workspace=str(shop))
    worker("deleteMemory", workspace=str(shop), name="day", purge=True)
    worker("linkProject", workspace=str(shop), folder=str(put(tmp_path / "team", {})))
    assert seen_from(worker, shop / "api") == set()


def test_attached_notes_stay_unread_in_a_copy_and_after_an_upgrade(start, worker, home, tmp_path):
    shop = git_repository(tmp_path / "shop")
    worker("attachProject", key=save(start("--no-share-subfolders"), shop / "api", "day"), workspace=str(shop))
    worker("deleteMemory", workspace=str(shop), name="day")
    copy = shutil.copytree(home, tmp_path / "copy", copy_function=shutil.copy)
    assert seen_from(start(home=copy), shop / "api") == set()
    # An earlier release did not note the version of the attached files.
    (home / "dsh-zcode-memory/state.sqlite").unlink()
    record = {project_key(str(shop / "api")): {"workspace": str(shop / "api"), "attachedTo": project_key(str(shop))}}
    put(home / "dsh-zcode-memory", {"workspaces.json": json.dumps(record)})
    assert seen_from(worker, shop / "api") == set()
