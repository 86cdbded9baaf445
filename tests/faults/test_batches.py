"""New files are written several at a time, and each is as safe as one written alone."""

import json

import pytest

from tests.support.stores import folder_of, put, tree
from tests.support.worker import command_after

THEIRS = {f"n{number:02}.md": f"text {number}" for number in range(40)}

# At each rename into the root: whether that file, has been flushed, and its record committed.
WATCH_FLUSHES = """
import json, os, sqlite3
from pathlib import Path
from zcode_memory.store import files
flush, replace, sizes = files.flush, os.replace, {{}}
def flushing(descriptor):
    info = os.fstat(descriptor)
    flush(descriptor)
    sizes[info.st_ino] = info.st_size
def on_disk(path):
    return path.read_bytes()[: sizes.get(path.stat().st_ino, 0)]
def replacing(source, target):
    source, target = Path(source), Path(target)
    if str(target).endswith(".md"):
        [ledger] = Path(os.environ["DSH_HOME"]).glob("*/ledgers/*.sqlite")
        recorded = sqlite3.connect(ledger).execute("SELECT 1 FROM files WHERE name = ?", [target.name]).fetchall()
        with open({log!r}, "a") as log:
            print(json.dumps([on_disk(source).decode(), bool(recorded)]), file=log)
    replace(source, target)
files.flush, os.replace = flushing, replacing
"""
AFTER_FIRST_FLUSH = """
from pathlib import Path
from zcode_memory.store import files
flush_together = files.flush_together
def once(paths):
    files.flush_together = flush_together
    flush_together(paths)
    {statement}
files.flush_together = once
"""


@pytest.fixture(autouse=True)
def theirs(zcode):
    return tree(put(folder_of(zcode), THEIRS))


def test_a_file_and_its_record_are_on_disk_before_it_is_visible(start, tmp_path):
    log = tmp_path / "renames"
    start(command=command_after(WATCH_FLUSHES.format(log=str(log))))("importZcodeExecute")
    assert [json.loads(line) for line in log.read_text().splitlines()] == [[text, True] for text in THEIRS.values()]


def test_a_file_that_appears_meanwhile_is_kept_and_the_others_arrive(start, root, theirs):
    statement = "(Path(paths[-1]).parent / 'n03.md').write_text('mine')"
    worker = start(command=command_after(AFTER_FIRST_FLUSH.format(statement=statement)))
    report = worker("importZcodeExecute")
    [error] = report["errors"]
    assert "n03.md" in error
    assert tree(folder_of(root)) == theirs | {"n03.md": b"mine"}
    worker("undoImport", importId=report["importId"])
    assert tree(folder_of(root)) == {"n03.md": b"mine"}


def test_a_failed_flush_shows_none_of_its_files_and_a_rerun_finishes(start, root, theirs):
    worker = start(command=command_after(AFTER_FIRST_FLUSH.format(statement="raise OSError(5, 'Input/output error')")))
    cause, advice = worker("importZcodeExecute")["errors"]
    assert "Input/output error" in cause and "run it again" in advice
    assert not list(root.rglob("*.md"))
    assert worker("importZcodeExecute")["errors"] == []
    assert tree(folder_of(root)) == theirs
