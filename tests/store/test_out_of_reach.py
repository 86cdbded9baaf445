"""A project that cannot be read is never passed off as an empty one."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, folder_of, put, tree
from tests.support.worker import command_after, obey_permissions

HERE = {"workspace": WORKSPACE}
CALLS = {
    "listFiles": HERE,
    "recall": HERE | {"query": "kafka"},
    "context": HERE,
    "runCommand": HERE | {"input": ""},
    "runTool": HERE | {"tool": "memory_search", "arguments": {"query": "kafka"}},
}


def assert_explained(worker, *words):
    rows = {project["key"]: project.get("unreadable") for project in worker("listProjects")["projects"]}
    assert rows["other"] is None
    told = [rows[KEY], *(worker.error(method, **params)["message"] for method, params in CALLS.items())]
    told.append(str([finding for finding in worker("doctor")["findings"] if finding["key"] == KEY]))
    assert all(word in text for text in told for word in words), told
    assert worker.names("searchAll", query="kafka") == ["b.md"]


@posix("symbolic links")
@pytest.mark.parametrize("level", ["memory", "project"])
def test_a_link_out_of_the_root_is_named_with_its_cure(worker, cli, root, folder, tmp_path, level):
    put(folder_of(root, "other"), {"b.md": "kafka"})
    put(folder, {"a.md": "kafka"})
    link = folder if level == "memory" else folder.parent
    link.rename(tmp_path / "outside")
    link.symlink_to(tmp_path / "outside")
    assert_explained(worker, "link out of the root", "Move")
    assert "link out of the root" in cli("projects").stderr
    link.unlink()
    (tmp_path / "outside").rename(link)
    assert worker.names("listFiles", key=KEY) == ["a.md"]


@posix("a folder's mode")
@pytest.mark.parametrize(("level", "mode"), [("memory", 0), ("memory", 0o400), ("project", 0)])
def test_a_folder_that_may_not_be_read_is_named_with_its_cure(start, root, folder, level, mode):
    put(folder_of(root, "other"), {"b.md": "kafka"})
    put(folder, {"a.md": "kafka"})
    shut = folder if level == "memory" else folder.parent
    worker = start(preexec_fn=obey_permissions)
    assert worker.names("listFiles", key=KEY) == ["a.md"]
    shut.chmod(mode)
    assert_explained(worker, "Permission denied", "right to read")
    shut.chmod(0o700)
    assert worker.names("listFiles", key=KEY) == ["a.md"]


@posix("symbolic links, to stand in for junctions")
def test_a_junction_is_treated_as_a_link(start, root, folder, zcode, tmp_path):
    outside = put(tmp_path / "outside" / "memory", {"secret.md": "secret"})
    (root / "projects" / "joined").symlink_to(outside.parent)
    for place in (folder, put(folder_of(zcode), {"a.md": "a"})):
        (place / "out").symlink_to(outside)
    worker = start(command=command_after(Path(__file__).with_name("as_junctions.py").read_text()))
    assert worker("searchAll", query="secret")["files"] == []
    assert worker.error("readFile", key="joined", name="secret.md")["code"] == "project/invalid-key"
    error = worker.error("writeFile", key=KEY, name="out/new.md", content="x", expectedVersion=None)
    assert (error["code"], tree(outside)) == ("file/invalid-name", {"secret.md": b"secret"})
    assert [row["reason"] for row in worker("importZcodeScan")["leftOut"]] == ["outside-link"]


@pytest.mark.parametrize("row", [{"workspace": None}, {"workspace": 5}, {"workspace": "/a\0"}, {"attachedTo": [1]}, []])
def test_a_damaged_record_of_folders_only_loses_its_labels(worker, home, folder, row):
    put(home / "dsh-zcode-memory", {"workspaces.json": json.dumps({KEY: row})})
    assert not {"workspace", "attachedTo"} & worker("listProjects")["projects"][0].keys()
    worker("context", **HERE)
    assert worker("listProjects")["projects"][0]["workspace"] == WORKSPACE


@pytest.fixture
def bury():
    """Without recursion, which `mkdir(parents=True)` and pytest's own clearing would overrun."""
    tops = []

    def bury_a_note(folder):
        tops.append(folder / "d")
        subprocess.run(["mkdir", "-p", folder / ("d/" * 1500)], check=True)
        put(folder, {"d/" * 1500 + "deep.md": "kafka", "top.md": "kafka"})

    yield bury_a_note
    subprocess.run(["rm", "-rf", *tops], check=True)


@posix("paths of 3,000 characters")
def test_a_tree_1500_folders_deep_in_the_root_is_reported_and_the_rest_is_used(worker, folder, bury):
    bury(folder)
    assert "64 folders deep" in worker("listProjects")["projects"][0]["unreadable"]
    assert worker.names("recall", key=KEY, query="kafka") == ["top.md"]
    assert "64 folders deep" in str(worker("doctor", fix=True)["findings"])


@posix("paths of 3,000 characters")
def test_a_tree_1500_folders_deep_in_a_source_is_left_out_and_the_rest_is_imported(worker, folder, zcode, bury):
    bury(folder_of(zcode))
    report = worker("importZcodeExecute")
    assert ([row["name"].count("d") for row in report["leftOut"]], report["errors"]) == ([65], [])
    assert tree(folder) == {"top.md": b"kafka"}
