"""Moving in from Claude Code."""

import json
import re
import subprocess

import pytest

from tests.cli.test_commands import on_a_terminal
from tests.support.stores import folder_of, git_worktree, put, tree
from zcode_memory.format.keys import project_key
from zcode_memory.importer.claude import claude_memory_dir, name_of


@pytest.fixture
def claude(tmp_path, monkeypatch):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path / ".claude"


def name(folder):
    return re.sub("[^A-Za-z0-9]", "-", str(folder))


def theirs(claude, folder):
    return folder_of(claude, name(folder))


def ours(root, folder):
    return folder_of(root, project_key(str(folder)))


def test_long_names_are_cut_and_hashed_as_javascript_does():
    assert name_of("/a/😀.é") == "-a-----"
    assert name_of("/" + "a" * 199) == "-" + "a" * 199
    assert name_of("/" + "a" * 200 + "😀") == "-" + "a" * 199 + "-v5ieum"
    assert name_of("/" + "b" * 250) == "-" + "b" * 199 + "-xbh6lr"


def test_a_subfolder_and_a_worktree_use_the_repositorys_folder(claude, tmp_path):
    main, linked = git_worktree(tmp_path)
    for folder in (main, linked, put(linked / "src", {})):
        assert claude_memory_dir(str(folder)) == theirs(claude, main)


def test_a_bare_repositorys_worktree_is_named_after_the_git_folder(claude, tmp_path, worker):
    main, _ = git_worktree(tmp_path)
    bare, checkout = tmp_path / "bare.git", tmp_path / "checkout"
    for command in (["clone", "--bare", main, bare], ["-C", bare, "worktree", "add", checkout]):
        subprocess.run(["git", *command], check=True, capture_output=True)
    assert claude_memory_dir(str(checkout)) == put(theirs(claude, bare), {"a.md": "a"})
    worker("importClaude", workspaces=[str(checkout)])
    assert worker.names("listFiles", workspace=str(checkout)) == ["a.md"]


def test_a_chosen_folder_counts_only_from_the_users_own_settings(claude, tmp_path, worker, root):
    shop = put(tmp_path / "shop", {".claude/settings.json": '{"autoMemoryDirectory": "~/planted"}'})
    for bad in ("{", "[]", *(json.dumps({"autoMemoryDirectory": v}) for v in (1, "notes", "~/", "/\0", "/\ud800"))):
        put(claude, {"settings.json": bad})
        assert claude_memory_dir(str(shop)) == theirs(claude, shop)
    put(claude, {"settings.json": '{"autoMemoryDirectory": "~/everywhere"}'})
    assert claude_memory_dir(str(shop)) == put(tmp_path / "everywhere", {"b.md": "b"})
    put(shop, {".claude/settings.local.json": '{"autoMemoryDirectory": "~/local"}'})
    assert claude_memory_dir(str(shop)) == put(tmp_path / "local", {"a.md": "a"})
    report = worker("importClaude", workspaces=[str(shop)])
    assert tree(ours(root, shop)) == {"a.md": b"a"}
    assert [row["sourceDir"] for row in report["unplaced"]] == [str(tmp_path / "everywhere")]


def test_known_folders_come_in_one_change_and_the_rest_is_listed(claude, tmp_path, worker, root):
    given, opened, talked, unknown, twin, other_twin = (
        put(tmp_path / each, {}) for each in ("given", "opened", "talked", "unknown", "a-b", "a/b")
    )
    gone = tmp_path / "gone"
    for folder in (given, opened, talked, unknown, twin, gone):
        put(theirs(claude, folder), {"a.md": folder.name})
    put(tmp_path, {".claude.json": json.dumps({"projects": {str(at): {} for at in (opened, twin, gone, "x", "/\0")}})})
    for folder, cwd in ((talked, talked), (unknown, given), (twin, other_twin)):
        put(theirs(claude, folder).parent, {"s.jsonl": "{broken\n[]\n" + json.dumps({"cwd": str(cwd)})})
    before = tree(claude)
    plan = worker("importClaude", workspaces=[str(given)], dryRun=True)
    assert [row["workspace"] for row in plan["projects"]] == [str(given), str(opened), str(talked)]
    assert {row["name"]: set(row["candidates"]) for row in plan["unplaced"]} == {
        name(twin): {str(twin), str(other_twin)},
        name(gone): set(),
        name(unknown): set(),
    }
    request = {"workspaces": [str(given)], "placements": [{"name": name(twin), "workspace": str(other_twin)}]}
    assert worker.error("importClaude", **request, planId=plan["planId"])["code"] == "import/plan-expired"
    report = worker("importClaude", **request, planId=worker("importClaude", **request, dryRun=True)["planId"])
    assert tree(ours(root, other_twin)) == {"a.md": b"a-b"}
    listed = {row["workspace"] for row in worker("listProjects")["projects"] if row["key"] != "global"}
    assert listed == set(map(str, (given, opened, talked, other_twin)))
    assert len(worker("undoImport", importId=report["importId"])["removed"]) == 4
    assert tree(claude) == before


def test_two_projects_that_land_in_one_lose_nothing(claude, tmp_path, worker, root):
    shop, old = put(tmp_path / "shop", {}), tmp_path / "was"
    put(theirs(claude, shop), {"a.md": "new", "same.md": "s", "MEMORY.md": "- [A](a.md) — new\n"})
    index = "- [A](a.md) — old\n- [B](b.md) — b\n"
    put(theirs(claude, old), {"a.md": "old", "same.md": "s", "b.md": "b", "MEMORY.md": index})
    request = {"workspaces": [str(shop)], "placements": [{"name": name(old), "workspace": str(shop)}]}
    report = worker("importClaude", **request)
    assert report["errors"] == []
    assert tree(ours(root, shop)) == {
        "a.md": b"new",
        "a.claude.md": b"old",
        "b.md": b"b",
        "same.md": b"s",
        "MEMORY.md": "- [A](a.md) — new\n- [A](a.claude.md) — old\n- [B](b.md) — b\n".encode(),
    }
    assert worker("importClaude", **request)["importId"] is None
    worker("undoImport", importId=report["importId"])
    assert not ours(root, shop).exists()


def test_a_project_linked_to_its_claude_folder_needs_nothing(claude, tmp_path, worker):
    shop = put(tmp_path / "shop", {})
    worker("linkProject", workspace=str(shop), folder=str(put(theirs(claude, shop), {"a.md": "a"})))
    report = worker("importClaude", workspaces=[str(shop)])
    assert (report["importId"], report["unplaced"], tree(theirs(claude, shop))) == (None, [], {"a.md": b"a"})


def test_claudes_folder_is_refused_as_a_store(claude, tmp_path, cli, worker, root):
    copy = tmp_path / "copy"
    for config in (claude, copy):
        put(theirs(config, tmp_path / "shop"), {"a.md": "a"})
        for command in (["import"], ["adopt"], ["import", "--from"]):
            assert "import --from claude --all" in cli(*command, config, "--yes", code=1).stderr
    assert "--from claude" in worker.error("importZcodeExecute", sourceRoot=str(claude / "projects"))["message"]
    assert not (root / "projects").exists()


def test_the_command_line(claude, tmp_path, cli, root):
    command = ["import", "--from", "claude", "--all", "--yes"]
    assert "Nothing to import" in cli(*command, code=1).stderr
    shop, blog = put(tmp_path / "shop", {}), put(tmp_path / "blog", {})
    for folder in (shop, blog):
        put(theirs(claude, folder), {"a.md": folder.name})
    assert f"Not placed: {name(blog)}" in cli(*command, cwd=shop).stdout
    assert "NAME=DIR" in cli(*command, "--place", "blog", code=2).stderr
    assert "no project 'blog'" in cli(*command, "--place", "blog=blog", code=1).stderr
    assert "no folder" in cli(*command, "--place", f"{name(blog)}=nowhere", code=1).stderr
    cli(*command, "--place", f"{name(blog)}=blog")
    assert [tree(ours(root, folder)) for folder in (shop, blog)] == [{"a.md": b"shop"}, {"a.md": b"blog"}]


def test_a_terminal_is_asked_for_the_rest(claude, tmp_path, home, root):
    blog = put(tmp_path / "blog", {})
    put(theirs(claude, blog), {"a.md": "a"})
    on_a_terminal(home, "import", "--from", "claude", "--all", typed=f"{blog}x\n{blog}\ny\n")
    assert tree(ours(root, blog)) == {"a.md": b"a"}


def test_a_name_that_also_fits_the_folder_next_door_is_not_guessed(worker, tmp_path):
    known, other = (put(tmp_path / name, {}) for name in ("博客", "商店"))
    put(tmp_path / ".claude/projects" / name_of(str(other)) / "memory", {"a.md": "Of the shop."})
    plan = worker("importClaude", workspaces=[str(known)], dryRun=True)
    assert (plan["projects"], plan["unplaced"][0]["candidates"]) == ([], sorted([str(known), str(other)]))
