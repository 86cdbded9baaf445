"""State as earlier releases wrote it, spelt out here so that no later release can stop reading it unnoticed."""

import contextlib
import hashlib
import json
import os
import shutil
import sqlite3

import pytest

from tests.support.stores import KEY, folder_of, put, tree
from zcode_memory.store.state import Kind, State

HISTORY = f"""
CREATE TABLE revisions (id INTEGER PRIMARY KEY, revision TEXT, key TEXT, name TEXT, action TEXT, at_ms INTEGER,
    size INTEGER, version TEXT, index_lines TEXT, content BLOB);
INSERT INTO revisions VALUES (1, '0123456789ab', '{KEY}', 'a.md', 'delete', 1, 1, 'ca978112ca1bbdca',
    '[[0, "- [A](a.md)", null]]', x'61');
CREATE TABLE known (key TEXT, name TEXT, version TEXT, origin TEXT);
INSERT INTO known VALUES ('{KEY}', 'a.md', 'ca978112ca1bbdca', '');
CREATE TABLE usage (bytes INTEGER);
INSERT INTO usage VALUES (1);
PRAGMA user_version = 1;
"""
HISTORY_2 = f"""{HISTORY}
ALTER TABLE revisions ADD COLUMN actor TEXT;
ALTER TABLE revisions ADD COLUMN attributes TEXT;
PRAGMA user_version = 2;
"""


def put_history(home, root, script=HISTORY):
    name = hashlib.sha256(os.fsencode(os.path.normcase(root.resolve()))).hexdigest()[:16]
    with contextlib.closing(sqlite3.connect(put(home / "dsh-zcode-memory/history", {}) / f"{name}.sqlite")) as db:
        db.executescript(script)


@pytest.mark.parametrize("script", [HISTORY, HISTORY_2], ids=["1", "2"])
def test_history(worker, home, root, folder, zcode, *, script):
    put_history(home, root, script)
    put(folder_of(zcode), {"a.md": "a"})
    assert worker("importZcodeScan")["totals"]["deletedFiles"] == 1
    worker("restore", key=KEY, revision="0123456789ab")
    assert tree(folder) == {"a.md": b"a", "MEMORY.md": b"- [A](a.md)\n"}


def test_an_imports_journal_and_the_workspace_record(worker, home, root, folder):
    import_id = "2027-01-02T03-04-05-000006Z"
    lines = [
        {"format": 1, "sourceRoot": "/srv/zcode", "targetRoot": str(root)},
        [KEY, "MEMORY.md", "ca978112ca1bbdca", "3e23e8160039594a", []],
        [KEY, "sub/b.md", None, "3e23e8160039594a", [f"projects/{KEY}/memory/sub"]],
    ]
    state = put(home / "dsh-zcode-memory", {"workspaces.json": json.dumps({KEY: {"workspace": "/srv/work/demo"}})})
    backup = put(state / "import-backup" / import_id, {"journal.jsonl": "\n".join(map(json.dumps, lines))})
    put(folder_of(backup), {"MEMORY.md": "a"})
    put(folder, {"MEMORY.md": "b", "sub/b.md": "b"})
    worker("undoImport", importId=import_id)
    assert tree(folder) == {"MEMORY.md": b"a"}
    assert worker("listProjects")["projects"][0]["workspace"] == "/srv/work/demo"


def test_the_history_of_a_root_outside_the_home(start, home, zcode):
    put(folder_of(zcode), {})
    put_history(home, zcode)
    assert len(start("--root", str(zcode))("history", key=KEY)["revisions"]) == 1


@pytest.mark.parametrize(("had_another_root", "used"), [(False, False), (True, False), (True, True)])
def test_a_copy_finds_its_history_and_undo_but_never_guesses(start, home, root, tmp_path, *, had_another_root, used):
    import_id = "2027-01-02T03-04-05-000006Z"
    lines = [{"sourceRoot": "/srv/zcode", "targetRoot": str(root)}, [KEY, "b.md", None, "3e23e8160039594a", []]]
    put(home / "dsh-zcode-memory/import-backup" / import_id, {"journal.jsonl": "\n".join(map(json.dumps, lines))})
    put(folder_of(root), {"b.md": "b"})
    put_history(home, root)
    if had_another_root:
        put(home, {"dsh-zcode-memory.json": '{"memoryRoot": ""}'})
    if used:
        start()("history", key=KEY)
    copy = shutil.copytree(home, tmp_path / "copy")
    worker, is_known = start(home=copy), used or not had_another_root
    assert bool(worker("history", key=KEY)["revisions"]) == is_known
    assert worker.envelope("undoImport", importId=import_id)["ok"] == is_known
    assert tree(folder_of(copy / "memories")) == ({} if is_known else {"b.md": b"b"})
    assert tree(folder_of(root)) == {"b.md": b"b"}


def test_the_small_state_files(worker, home):
    state, noted = home / "dsh-zcode-memory", {"memoryRoot": {"js": "root()", "value": "/srv/notes"}}
    put(state, {"config/web.json": json.dumps(noted), "model-declined": "", "pinned-roots/0123456789abcdef": ""})
    put(state, {f"hooks/{'a' * 16}{'b' * 16}.json": '{"shown": ["x"], "has_index": true}', "workspaces.json": "{"})
    with contextlib.closing(sqlite3.connect(put(state / "activity", {}) / "learning.db")) as db:
        db.executescript("CREATE TABLE cursors (conversation, cursor); INSERT INTO cursors VALUES ('c', '[4,5,[],0]')")
    worker("status")
    assert State(state).database.rows("SELECT kind, key, value FROM state ORDER BY kind") == [
        (Kind.ANSWER, "model-declined", "true"),
        (Kind.CONFIG, "web", json.dumps(noted)),
        (Kind.HOOK, "a" * 16, '[["x"], true]'),
        (Kind.LEARNING, "c", "[4, 5, [], 0]"),
        (Kind.PINNED_ROOT, "0123456789abcdef", "true"),
    ]
