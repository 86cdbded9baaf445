import json
import shutil

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, folder_of, git, git_repository, git_worktree, memory, put, tree
from zcode_memory.format.keys import project_key

NOTES = {"day.md": memory("Releases ship on Tuesdays"), "MEMORY.md": "- [Day](day.md) — Releases ship on Tuesdays\n"}
SAVE = {"name": "queue", "description": "Kafka is the queue", "type": "project", "body": "Kafka."}


@pytest.fixture
def shop(tmp_path):
    return str(put(tmp_path / "shop", {}))


def told(worker, workspace):
    """All that a conversation in that folder can get from us about releases."""
    search = {"tool": "memory_search", "arguments": {"query": "releases ship"}}
    calls = {"context": {}, "recallForPrompt": {"prompt": "When do releases ship?"}, "runTool": search}
    return "".join(worker(method, workspace=str(workspace), **params)["text"] for method, params in calls.items())


def test_another_projects_memory_is_seen_only_while_linked_and_unlinking_loses_nothing(worker, root, folder, shop):
    put(folder, NOTES)
    worker("saveMemory", workspace=shop, name="own", description="Own note", body="Own.")
    assert "Tuesdays" not in told(worker, shop)
    assert worker("linkProject", workspace=shop, key=KEY) == {"workspace": shop, "key": KEY, "missing": False}
    assert all(words in told(worker, shop) for words in ("Tuesdays", "Own note"))
    assert worker("saveMemory", workspace=shop, **SAVE)["key"] == KEY
    before = tree(root)
    assert worker("unlinkProject", workspace=shop)["key"] == project_key(shop)
    assert worker("unlinkProject", workspace=shop)["removed"] is None
    assert "Tuesdays" not in told(worker, shop)
    assert tree(root) == before


def test_everything_works_on_a_linked_folder_and_leaves_only_notes_in_it(worker, start, tmp_path, shop):
    team = put(tmp_path / "shop/.claude/memory", NOTES)
    key = worker("linkProject", workspace=shop, folder=str(team.parent))["key"]
    assert "Tuesdays" in told(start(), shop)
    worker("runTool", workspace=shop, tool="memory_save", arguments=SAVE)
    assert [(row["key"], row["linkedFolder"]) for row in worker("listProjects")["projects"]] == [(key, str(team))]
    put(team, {"pulled.md": memory("Kafka again")})
    assert sorted(worker.names("searchAll", query="kafka")) == ["MEMORY.md", "pulled.md", "queue.md"]
    repair = worker("doctor", key=key, fix=True)["importId"]
    assert "pulled.md" in (team / "MEMORY.md").read_text("utf-8")
    worker("undoImport", importId=repair)
    assert "pulled.md" not in (team / "MEMORY.md").read_text("utf-8")
    worker("restore", workspace=shop, revision=worker("deleteMemory", workspace=shop, name="day")["revision"])
    assert sorted(tree(team)) == ["MEMORY.md", "day.md", "pulled.md", "queue.md"]
    allowed = [
        worker("prepareWrite", workspace=shop, path=str(team / name), content="x")["allowedDir"]
        for name in ("day.md", "skills/a.md", "../a.md")
    ]
    assert allowed == [str(team), None, None]
    assert worker("history", key=key)["revisions"][0]["action"] == "tool"


@pytest.mark.parametrize("kind", ["key", "folder"])
def test_a_missing_target_is_an_error_and_is_not_made_again(worker, tmp_path, folder, shop, kind):
    target = put(folder if kind == "key" else tmp_path / "notes", NOTES)
    worker("linkProject", workspace=shop, **{kind: KEY if kind == "key" else str(target)})
    shutil.rmtree(target)
    for method, params in (("context", {}), ("listFiles", {}), ("recall", {"query": "day"}), ("saveMemory", SAVE)):
        assert worker.error(method, workspace=shop, **params)["code"] == "project/link-missing"
    assert not target.exists()
    assert worker("listLinks")["links"][0]["missing"]
    worker("listProjects", workspaces=[shop])
    assert worker("unlinkProject", workspace=shop)["removed"]["missing"]


def test_a_checkout_cannot_lead_a_linked_folder_elsewhere(worker, tmp_path, folder, shop):
    put(folder, NOTES)
    team = put(tmp_path / "shop/notes", {})
    worker("linkProject", workspace=shop, folder=str(team))
    (team / "day.md").symlink_to(folder / "day.md")
    assert "Tuesdays" not in told(worker, shop)
    shutil.rmtree(team)
    team.symlink_to(folder)
    assert worker.error("context", workspace=shop)["code"] == "project/link-missing"


def test_a_target_that_would_open_more_than_memories_is_refused(worker, tmp_path, root, shop):
    everywhere = put(folder_of(root, "global"), NOTES)
    put(root / "projects" / KEY, {"a.md": "Beside the memory folder."})
    for folder in (
        shop,
        tmp_path,
        root,
        root / "projects",
        everywhere.parent.parent / KEY,
        everywhere,
        tmp_path / "absent",
        everywhere / "day.md",
    ):
        assert worker.error("linkProject", workspace=shop, folder=str(folder))["code"] == "project/link-invalid"
    assert worker("listLinks")["links"] == []


def test_a_damaged_file_of_links_is_named_and_nothing_is_saved_elsewhere(worker, home, root, shop):
    put(home / "dsh-zcode-memory", {"state.sqlite": "junk" * 1000})
    assert "state.sqlite" in worker.error("saveMemory", workspace=shop, **SAVE)["message"]
    assert not (root / "projects").exists()


def test_a_second_machine_is_offered_the_project_with_its_remote(start, worker, cli, tmp_path, root):
    there, here, other = (git_repository(tmp_path / name) for name in ("there", "here", "other"))
    git(there, "remote", "add", "origin", "https://user:hunter2@example.com/Acme/shop.git")
    git(here, "remote", "add", "origin", "git@example.com:acme/shop")
    git(other, "remote", "add", "origin", "git@example.com:acme/shop-docs")
    first = start("--root", root, home=tmp_path / "first")
    key = first("saveMemory", workspace=str(there), name="day", description="Ship on Tuesdays", body="x")["key"]
    assert "hunter2" not in repr(tree(root))
    folders = worker("listLinks", workspaces=[str(here), str(other), str(there)])["folders"]
    assert [folder["sameRemote"] for folder in folders] == [[key], [], []]
    assert f"link {key}" in told(worker, here)
    assert "Tuesdays" not in told(worker, here)
    inside = put(here / "src", {})
    assert f"zcode-memory link {key}" in cli("link", cwd=inside).stdout
    cli("link", key, cwd=inside)
    assert "Tuesdays" in told(worker, here)
    assert json.loads(cli("unlink", "--json", cwd=here).stdout)["removed"]["key"] == key


def test_another_projects_own_folder_stands_for_its_memory_and_never_for_its_code(worker, tmp_path, shop):
    blog = str(put(tmp_path / "blog", {".git/HEAD": "", "README.md": "Code."}))
    assert worker.error("linkProject", workspace=shop, folder=blog)["code"] == "project/link-invalid"
    key = worker("saveMemory", workspace=blog, **SAVE)["key"]
    assert worker("linkProject", workspace=shop, folder=blog) == {"workspace": shop, "key": key, "missing": False}


@posix("renaming a folder that is in use")
def test_a_linked_folder_is_never_stale(worker, tmp_path, shop):
    def names():
        worker("listProjects")
        return {file["name"] for file in worker("listFiles", workspace=shop)["files"]}

    team = put(tmp_path / "team/memory", {"a.md": "A"})
    worker("linkProject", workspace=shop, folder=str(team))
    assert names() == {"a.md"}
    put(team, {"sub/b.md": "B"})
    assert names() == {"a.md", "sub/b.md"}
    team.parent.rename(tmp_path / "away")
    assert worker.envelope("listFiles", workspace=shop)["error"]["code"] == "project/link-missing"
    put(team, {"c.md": "C"})
    assert names() == {"c.md"}
    shutil.rmtree(team)
    put(team, {"d.md": "D"})
    assert names() == {"d.md"}


def test_a_linked_folder_that_is_now_in_the_root_is_fresh_under_both_keys(worker, zcode, shop):
    theirs = put(folder_of(zcode), {"a.md": "A"})
    worker("linkProject", workspace=shop, folder=str(theirs))
    worker("setRoot", memoryRoot=str(zcode))
    for count, name in enumerate(["b.md", "c.md"], 2):
        put(theirs, {name: "New"})
        keys = [row["key"] for row in worker("listProjects")["projects"]]
        assert [len(worker.names("listFiles", key=key)) for key in keys] == [count, count]


def test_a_folder_of_code_or_of_many_projects_is_no_folder_of_memories(worker, tmp_path, shop):
    blog, claude = git_repository(tmp_path / "blog"), tmp_path / ".claude"
    code = str(put(blog / "api", {"README.md": "Code.", "main.py": ""}))
    put(folder_of(claude, "-srv-blog"), NOTES)
    for folder in (code, claude, claude / "projects"):
        assert worker.error("linkProject", workspace=shop, folder=str(folder))["code"] == "project/link-invalid"
    key = worker("saveMemory", workspace=str(blog), **SAVE)["key"]
    assert worker("linkProject", workspace=shop, folder=code)["key"] == key


def test_a_link_made_in_a_worktree_outlives_it(worker, tmp_path):
    main, linked = git_worktree(tmp_path)
    request = {"workspace": str(linked), "folder": str(put(linked / ".claude/memory", NOTES))}
    assert "would go with this worktree" in worker.error("linkProject", **request)["message"]
    lasting = put(main / ".claude/memory", NOTES)
    assert worker("linkProject", **request)["folder"] == str(lasting)


@posix("renaming a folder that is in use")
def test_a_moved_checkout_is_offered_its_own_folder_and_its_dead_link_can_be_ended(worker, cli, tmp_path, shop):
    worker("linkProject", workspace=shop, folder=str(put(tmp_path / "shop/.claude/memory", NOTES)))
    moved = (tmp_path / "shop").rename(tmp_path / "moved")
    assert "Tuesdays" not in told(worker, moved)
    assert f"zcode-memory link {moved}/.claude/memory" in cli("link", cwd=moved).stdout
    cli("link", ".claude/memory", cwd=moved)
    assert len(worker("listLinks")["links"]) == 2
    cli("unlink", "-w", shop)
    assert [link["workspace"] for link in worker("listLinks")["links"]] == [str(moved)]


def test_the_recipe_for_two_machines_suggests_the_link(start, worker, tmp_path, root):
    there, here = (git_repository(tmp_path / name) for name in ("there", "here"))
    for checkout in (there, here):
        git(checkout, "remote", "add", "origin", "git@example.com:acme/shop")
    key = worker("saveMemory", workspace=str(there), **SAVE)["key"]
    second = start(home=tmp_path / "second")
    for machine in (worker, second):
        machine("setRoot", memoryRoot=str(tmp_path / "sync"))
    worker("importZcodeExecute", sourceRoot=str(root))
    assert second("listLinks", workspaces=[str(here)])["folders"][0]["sameRemote"] == [key]
    second("attachProject", key=key, workspace=str(here))
    assert second("listLinks", workspaces=[str(here)])["folders"][0]["sameRemote"] == []


def test_a_plan_names_the_linked_folder_that_it_would_write_to(worker, cli, tmp_path, shop):
    team = put(tmp_path / "shop/.claude/memory", NOTES)
    worker("linkProject", workspace=shop, folder=str(team))
    private = put(tmp_path / "private", {"salary.md": memory("Salary")})
    assert f"linked folder {team}" in cli("import", "--from", private, "--dry-run", cwd=shop).stdout


def test_a_key_that_is_no_longer_linked_takes_no_notes(worker, root, tmp_path):
    source = str(put(tmp_path / "old", NOTES))
    for method, params in {"saveMemory": SAVE, "importProject": {"sourceDir": source}}.items():
        assert worker.error(method, key="linked+gone", **params)["code"] == "project/link-missing"
    assert not (root / "projects").exists()
