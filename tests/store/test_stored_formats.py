"""State in format 1, spelt out here so that no later release can stop reading it unnoticed."""

import contextlib
import hashlib
import json
import os
import sqlite3

from tests.support.stores import KEY, folder_of, put, tree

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


def test_history(worker, home, root, folder, zcode):
    name = hashlib.sha256(os.fsencode(os.path.normcase(root.resolve()))).hexdigest()[:16]
    with contextlib.closing(sqlite3.connect(put(home / "dsh-zcode-memory/history", {}) / f"{name}.sqlite")) as db:
        db.executescript(HISTORY)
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
