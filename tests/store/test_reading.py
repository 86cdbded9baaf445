"""Files as people keep them."""

import os

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree
from tests.support.worker import obey_permissions

NOTE = memory("止损阈值固定为百分之三", "部署说明：先走灰度。")


@pytest.mark.parametrize(
    ("encoding", "reported"), [("utf-8", "utf-8"), ("utf-8-sig", "utf-8"), ("utf-16", "utf-16le"), ("gbk", "gb18030")]
)
def test_every_encoding_reads_searches_and_loads_like_clean_utf8(worker, folder, encoding, reported):
    data = NOTE.replace("\n", "\r\n").encode(encoding)
    put(folder, {"a.md": data, "MEMORY.md": "- 止损阈值\r\n- 部署说明\r\n".encode(encoding)})
    file = worker("readFile", key=KEY, name="a.md")
    assert (file["content"], file["encoding"], file["type"], file["bodyLine"]) == (NOTE, reported, "project", 6)
    assert (
        worker.names("searchFiles", key=KEY, query="灰度") == worker.names("recall", key=KEY, query="灰度") == ["a.md"]
    )
    assert "\n- 止损阈值\n- 部署说明\n" in worker("context", workspace=WORKSPACE)["text"]


def test_imperfect_files_are_listed_read_searched_and_recalled_and_never_changed(worker, folder):
    files = {
        "colon.md": memory("Deploy: staging first", "kafka"),
        "at.md": memory("@team owns it", "kafka"),
        **dict.fromkeys(
            ["bare.md", "v1..v2.md", "NOTES.MD", "部署 说明.md", "feedback/tests.md", ".hid/a.md"], "kafka"
        ),
        "kafka-empty.md": "",
    }
    before = tree(put(folder, files | {"other.txt": "kafka"}))
    for method, query in (
        ("listFiles", {"details": True}),
        ("searchFiles", {"query": "kafka"}),
        ("recall", {"query": "kafka"}),
    ):
        assert sorted(worker.names(method, key=KEY, **query)) == sorted(files)
    assert {name: worker("readFile", key=KEY, name=name)["content"] for name in files} == files
    worker("doctor")
    assert tree(folder) == before


@posix("FIFOs, links and names that are not UTF-8")
def test_odd_directory_entries_neither_hang_nor_hide_the_rest(worker, folder):
    put(folder, {"old.md": "x"}, mtime=-86400)
    put(folder, {"good.md": "x", os.fsdecode(b"bad\xff.md"): "x", "back\\slash.md": "x"})
    os.mkfifo(folder / "fifo.md")
    (folder / "dir.md").mkdir()
    (folder / "loop.md").symlink_to("loop.md")
    (folder / "gone.md").symlink_to("nothing")
    (folder / "up").symlink_to(".")
    assert worker.names("searchFiles", key=KEY, query="x") == ["good.md", "old.md"]
    assert worker("listFiles", key=KEY)["files"][1]["lastModifiedMs"] == -86_400_000
    for name in ("fifo.md", "dir.md", "loop.md", "gone.md"):
        assert worker.error("readFile", key=KEY, name=name)["code"] == "file/not-found"
    assert sum(finding["kind"] == "unreadable" for finding in worker("doctor")["findings"]) == 2


def test_nothing_outside_the_root_is_read_or_written(worker, root, folder, tmp_path):
    outside = put(tmp_path / "outside" / "memory", {"secret.md": "secret"})
    (folder / "link.md").symlink_to(outside / "secret.md")
    (folder / "MEMORY.md").symlink_to(outside / "secret.md")
    (folder / "out").symlink_to(outside)
    (root / "projects" / "linked").symlink_to(outside.parent)
    calls = {"readFile": {}, "deleteMemory": {}, "writeFile": {"content": "x", "expectedVersion": None}}
    for method, extra in calls.items():
        for name in ("../x.md", str(outside / "secret.md"), "a\0.md", "a\\..\\b.md", "link.md", "out/secret.md", ""):
            assert worker.error(method, key=KEY, name=name, **extra)["code"] == "file/invalid-name"
        for key in ("../../x", "..", "", "a\0", "linked"):
            assert worker.error(method, key=key, name="secret.md", **extra)["code"] == "project/invalid-key"
    assert worker("searchAll", query="secret") == {"total": 0, "files": []}
    assert "\nsecret" not in worker("context", workspace=WORKSPACE)["text"]
    assert tree(outside) == {"secret.md": b"secret"}


def test_projects_are_summarised_newest_first(worker, root):
    put(folder_of(root), {"MEMORY.md": "12345", "a.md": "123"}, mtime=1000)
    put(folder_of(root, "app-0123456789abcdef"), {"a.md": "1"}, mtime=2000)
    put(root / "projects", {"stray.txt": ""})
    fields = ("slug", "memoryCount", "indexPresent", "totalBytes", "lastModifiedMs")
    rows = [tuple(map(project.get, fields)) for project in worker("listProjects")["projects"]]
    assert rows == [("app", 1, False, 1, 2_000_000), ("demo", 2, True, 8, 1_000_000)]


def test_a_file_over_5_mib_is_refused_for_preview_but_searched(worker, folder):
    put(folder, {"big.md": "x" * (5 << 20) + "needle", "MEMORY.md": "x" * (6 << 20)})
    assert worker.error("readFile", key=KEY, name="big.md")["code"] == "file/too-large"
    assert worker.names("searchFiles", key=KEY, query="needle") == ["big.md"]
    assert "over 5 MiB" in worker("context", workspace=WORKSPACE)["text"]


def test_what_cannot_be_read_is_named_not_silently_missed(start, folder):
    put(folder, {"locked.md": "x", "shut/a.md": "x", "open.md": "x"})
    (folder / "locked.md").chmod(0)
    (folder / "shut").chmod(0)
    worker = start(preexec_fn=obey_permissions)
    result = worker("searchFiles", key=KEY, query="x")
    assert ([file["name"] for file in result["files"]], result["unsearched"]) == (
        ["open.md"],
        [{"key": KEY, "name": "locked.md"}],
    )
    assert "Permission denied" in worker("listProjects")["projects"][0]["unreadable"]
    (folder / "shut").chmod(0o700)
    (folder / "locked.md").chmod(0o600)
    assert len(worker.names("searchFiles", key=KEY, query="x")) == 3
