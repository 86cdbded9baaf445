import json
import shutil

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, folder_of, put, tree
from tests.support.worker import obey_permissions

SAVE = {"key": KEY, "name": "a", "description": "x", "type": "user", "body": "x"}


def test_the_default_root_is_created_at_start(worker, root):
    status = worker("status")
    assert (status["memoryRoot"], status["source"], root.is_dir()) == (str(root), "default", True)


@pytest.mark.parametrize("typed", ["~/notes", '"~/notes"', " '~/notes/' ", "“~/notes”"])
def test_a_root_is_accepted_as_people_type_it_and_other_workers_follow(start, tmp_path, home, typed):
    put(home, {"dsh-zcode-memory.json": '\ufeff{"other": 1}'})
    one, other = start(), start()
    assert other("status")["source"] == "default"
    assert one("setRoot", memoryRoot=typed)["source"] == "settings"
    assert (tmp_path / "notes").is_dir()
    assert other("listProjects")["memoryRoot"] == str(tmp_path / "notes")
    assert json.loads((home / "dsh-zcode-memory.json").read_text()) == {
        "other": 1,
        "memoryRoot": str(tmp_path / "notes"),
    }
    assert one("setRoot", memoryRoot="")["source"] == "default"


def test_a_root_that_is_a_link_works_and_may_be_pointed_elsewhere(start, tmp_path):
    for name in "ab":
        put(folder_of(tmp_path / name), {f"{name}.md": "x"})
    (tmp_path / "link").symlink_to("a")
    worker = start("--root", tmp_path / "link")
    assert worker.names("listFiles", key=KEY) == ["a.md"]
    (tmp_path / "link").unlink()
    (tmp_path / "link").symlink_to("b")
    assert worker.names("listFiles", key=KEY) == ["b.md"]
    assert worker("readFile", key=KEY, name="b.md")["content"] == "x"


@pytest.mark.parametrize("settings", ['{"memoryRoot": "/sr', "", "[]", '{"memoryRoot": 3}', '{"memoryRoot": "notes"}'])
def test_a_broken_settings_file_is_an_error_until_the_root_is_set_again(start, home, root, settings):
    put(home, {"dsh-zcode-memory.json": settings})
    worker = start()
    error = worker.error("listProjects")
    assert (error["code"], root.exists()) == ("settings/invalid", False)
    assert "dsh-zcode-memory.json" in error["message"]
    assert worker("setRoot", memoryRoot="")["memoryRoot"] == str(root)


def test_a_root_that_is_a_file_is_named(start, home):
    put(home, {"memories": "x"})
    assert "it is a file" in start().error("listProjects")["message"]


def test_the_root_may_be_removed_or_swapped_while_the_worker_runs(worker, root, folder, tmp_path):
    put(folder, {"a.md": "x"})
    assert worker.names("searchAll", query="x") == ["a.md"]
    root.rename(tmp_path / "away")
    put(folder, {"b.md": "x"})
    assert worker.names("searchAll", query="x") == ["b.md"]
    shutil.rmtree(root)
    assert worker("listProjects")["projects"] == []
    worker("saveMemory", key=KEY, name="c", description="x", type="user", body="x")
    assert sorted(worker.names("listFiles", key=KEY)) == ["MEMORY.md", "c.md"]


def test_an_unusable_root_is_refused_and_not_saved(worker, tmp_path):
    bad = put(tmp_path / "bad", {"projects": "a file"})
    assert worker.error("setRoot", memoryRoot=str(bad))["code"] == "root/write-failed"
    assert worker("status")["source"] == "default"


@posix("a folder's mode")
@pytest.mark.parametrize("shut", ["", "projects"])
def test_an_unwritable_root_is_refused(start, tmp_path, shut):
    notes = put(tmp_path / "notes" / "projects", {}).parent
    (notes / shut).chmod(0o500)
    worker = start(preexec_fn=obey_permissions)
    error = worker.error("setRoot", memoryRoot=str(notes))
    assert (error["code"], worker("status")["source"]) == ("root/write-failed", "default")
    assert f"Permission denied: {notes / shut}" in error["message"]
    assert tree(notes) == {"projects": None}


@pytest.mark.parametrize("pinned", [False, True])
def test_a_custom_root_that_is_away_is_named_and_never_created_again(start, cli, tmp_path, pinned):
    drive = tmp_path / "drive"
    options = ("--root", drive / "notes") if pinned else ()
    running = start(*options)
    if not pinned:
        running("setRoot", memoryRoot=str(drive / "notes"))
    running("saveMemory", **SAVE)
    drive.rename(tmp_path / "away")
    for worker in (running, start(*options)):
        for method, params in {"listProjects": {}, "context": {"workspace": WORKSPACE}, "saveMemory": SAVE}.items():
            error = worker.error(method, **params)
            assert (error["code"], str(drive / "notes") in error["message"]) == ("root/invalid", True)
    assert "is not there" in cli("save", "b", "-d", "x", "-b", "x", *options, code=1).stderr
    assert not drive.exists()
    (tmp_path / "away").rename(drive)
    assert "a.md" in running.names("listFiles", key=KEY)


@posix("symbolic links")
def test_a_default_root_that_links_to_nowhere_is_named(start, home, root, tmp_path):
    home.mkdir()
    root.symlink_to(tmp_path / "drive")
    assert f"{tmp_path / 'drive'}, which is not there" in start().error("listProjects")["message"]


def test_only_a_command_that_writes_creates_the_default_root(cli, home, root):
    cli("projects")
    assert not home.exists()
    cli("save", "a", "-d", "x", "-b", "x")
    assert root.is_dir()
