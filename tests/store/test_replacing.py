"""What a replaced file keeps, and what other writers cannot do to it."""

import os
import stat
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.support.needs import WINDOWS, posix, windows_only
from tests.support.stores import KEY, folder_of, put, tree
from tests.support.worker import command_after
from zcode_memory.format.versions import version_of
from zcode_memory.store import files

PAUSE_BEFORE_RENAME = """
import os, sys
def pause(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith("first.md"):
        os.write(2, b"paused\\n")
        os.read({}, 1)
sys.addaudithook(pause)
"""


def write(worker, name, content, over):
    return worker.envelope("writeFile", key=KEY, name=name, content=content, expectedVersion=version_of(over))


def access_of(path):
    info = path.stat()
    return stat.S_IMODE(info.st_mode), info.st_uid, info.st_gid


@pytest.mark.parametrize("mode", [0o444, 0o2775, 0o640], ids=oct)
def test_mode_and_owner_outlast_an_edit_a_restore_an_import_and_its_undo(worker, folder, zcode, mode):
    path = put(folder, {"a.md": "Old"}) / "a.md"
    put(folder_of(zcode), {"a.md": "Theirs"})
    if not WINDOWS and os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(mode)
    before = access_of(path)
    assert write(worker, "a.md", "New", over=b"Old")["ok"]
    assert (path.read_text(), access_of(path)) == ("New", before)
    worker("restore", key=KEY, revision=worker("history", key=KEY, name="a")["revisions"][0]["revision"])
    assert (path.read_text(), access_of(path)) == ("Old", before)
    imported = worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "a.md", "choice": "theirs"}])
    assert (path.read_text(), access_of(path)) == ("Theirs", before)
    worker("undoImport", importId=imported["importId"])
    assert (path.read_text(), access_of(path)) == ("Old", before)


def test_the_settings_file_keeps_its_mode(worker, home):
    settings = put(home, {"dsh-zcode-memory.json": "{}"}) / "dsh-zcode-memory.json"
    settings.chmod(0o664)
    before = access_of(settings)
    worker("setRoot", memoryRoot="")
    assert access_of(settings) == before


@posix("to remove a lock that is held")
def test_a_writer_whose_lock_was_cleaned_away_never_gets_anothers_text(start, root, folder):
    put(folder, {"first.md": "1", "second.md": "2"})
    gates = {name: os.pipe() for name in ("first", "second")}
    workers = {}
    for name, (gate, _) in gates.items():
        hook = PAUSE_BEFORE_RENAME.format(gate).replace("first.md", f"{name}.md")
        worker = workers[name] = start(command=command_after(hook), pass_fds=[gate], stderr=subprocess.PIPE)
        for path in [*root.glob(".*.lock"), *folder.glob(".*.tmp")]:
            path.unlink()
        version = version_of((folder / f"{name}.md").read_bytes())
        worker.send("writeFile", key=KEY, name=f"{name}.md", content=name, expectedVersion=version)
        assert worker.process.stderr.readline() == b"paused\n"
    saved = []
    for name, pipe in gates.items():
        os.write(pipe[1], b"x")
        saved.append(workers[name].reply()["result"]["ok"])
        for end in pipe:
            os.close(end)
    assert (saved, tree(folder)) == ([False, True], {"first.md": b"1", "second.md": b"second"})


def test_what_killed_writers_staged_is_cleared_by_the_next(worker, folder):
    put(folder, {"a.md": "Old", ".dsh-zcode-memory.tmp": "", ".dsh-zcode-memory.0123.tmp": "", "mine.tmp": ""})
    assert write(worker, "a.md", "New", over=b"Old")["ok"]
    assert tree(folder).keys() == {"a.md", "mine.tmp"}


@windows_only
def test_a_write_waits_for_a_program_that_has_the_file_open(worker, folder):
    path = put(folder, {"a.md": "Old"}) / "a.md"
    with path.open() as reader:
        assert write(worker, "a.md", "New", over=b"Old")["error"]["code"] == "io/failed"
        assert tree(folder) == {"a.md": b"Old"}
        threading.Timer(0.3, reader.close).start()
        assert write(worker, "a.md", "New", over=b"Old")["ok"]
    assert tree(folder) == {"a.md": b"New"}


def test_macos_is_asked_to_flush_the_drives_cache(tmp_path, monkeypatch):
    """With a stand-in for its `fcntl`."""
    asked = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda fd, what: asked.append((os.fstat(fd).st_ino, what)))
    with monkeypatch.context() as macos:
        macos.setitem(sys.modules, "fcntl", fcntl)
        macos.setattr(sys, "platform", "darwin")
        files.replace(tmp_path / "a", b"a")
    assert asked[0] == ((tmp_path / "a").stat().st_ino, 51)
    assert WINDOWS or asked[1:] == [(tmp_path.stat().st_ino, 51)]
