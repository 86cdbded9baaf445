"""`kill -9` at every step of each kind of write."""

import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.support.stores import KEY, folder_of, memory, put, tree
from zcode_memory.format.versions import version_of

OLD = memory("Old: text")
FILES = {"a.md": OLD, "b.md": "ours", "MEMORY.md": "- [a](a.md) — Old\n- [x](gone.md)\n"}
OVER_OLD = {"key": KEY, "name": "a.md", "expectedVersion": version_of(OLD.encode())}
CHOICES = [{"key": KEY, "name": "a.md", "choice": "theirs"}, {"key": KEY, "name": "b.md", "choice": "both"}]


def with_revision(worker):
    revision = worker("deleteMemory", key=KEY, name="a")["revision"]
    worker("writeFile", key=KEY, name="a.md", content="Newer", expectedVersion=None)
    return {"key": KEY, "revision": revision}


WRITES = {
    "saveMemory": lambda _: OVER_OLD | {"description": "New", "type": "user", "body": "New"},
    "writeFile": lambda _: OVER_OLD | {"content": "New"},
    "deleteMemory": lambda _: OVER_OLD,
    "restore": with_revision,
    "doctor": lambda _: {"fix": True},
    "importZcodeExecute": lambda _: {"resolutions": CHOICES},
    "undoImport": lambda worker: {"importId": worker("importZcodeExecute", resolutions=CHOICES)["importId"]},
}


def texts(root):
    return {name: data for name, data in tree(root).items() if name.endswith(".md")}


@pytest.mark.parametrize("method", WRITES)
def test_every_file_is_whole_nothing_is_lost_and_a_rerun_finishes(start, worker, home, root, zcode, method):
    put(folder_of(zcode), {"a.md": "theirs", "b.md": "theirs", "sub/c.md": "c", "MEMORY.md": "- theirs\n"})
    put(folder_of(zcode, "new"), {"d.md": "d", "e.md": "e"})

    def prepare():
        shutil.rmtree(home, ignore_errors=True)
        put(folder_of(root), FILES)
        return WRITES[method](worker)

    worker("status")
    params = prepare()
    before = texts(root)
    worker(method, **params)
    after = texts(root)
    assert before != after

    doomed = start(command=[sys.executable, str(Path(__file__).with_name("killed_at.py"))])
    for step in count(1):
        params = prepare()
        doomed.write(b"%d " % step)
        doomed.send(method, **params)
        reply = doomed.reply()
        if "killed" not in reply:
            assert reply["result"]["ok"]
            break
        now = texts(root)
        assert all(now.get(name) in (before.get(name), after.get(name)) for name in {*before, *after, *now})
        path = f"projects/{KEY}/memory/a.md"
        if now.get(path) != before[path]:
            kept = worker("history", key=KEY, name="a")["revisions"][0]["revision"]
            assert worker("readRevision", key=KEY, revision=kept)["content"].encode() == before[path]

        if "expectedVersion" in params and now.get(path) != before[path]:
            # The file was done, so the caller's version is out of date. At worst, the index is one step behind.
            assert not worker.envelope(method, **params)["ok"]
            continue
        worker(method, **params)
        assert texts(root) == after
        assert not list(root.rglob("*.tmp"))
        if method == "importZcodeExecute":
            for done in worker("listImports")["imports"]:
                worker("undoImport", importId=done["importId"])
            assert texts(root) == before
    assert step > 5


def test_a_note_that_a_killed_import_brought_is_not_brought_back_once_removed(start, worker, home, folder, zcode):
    put(folder_of(zcode), {"a.md": "a", "b.md": "b"})
    doomed = start(command=[sys.executable, str(Path(__file__).with_name("killed_at.py"))])
    for step in count(1):
        shutil.rmtree(home, ignore_errors=True)
        doomed.write(b"%d " % step)
        doomed.send("importZcodeExecute")
        assert "killed" in doomed.reply()
        if (folder / "a.md").exists():
            break
    worker("importZcodeExecute")
    (folder / "a.md").unlink()
    worker("importZcodeExecute")
    assert set(tree(folder)) == {"b.md"}
