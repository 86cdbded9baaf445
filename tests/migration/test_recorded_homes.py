"""Homes that earlier releases really wrote open whole. `record.py` made them, with those releases' own answers."""

import os
import re
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest

from tests.migration import recorded
from tests.support.needs import need_posix
from tests.support.stores import KEY, WORKSPACE, put, tree
from zcode_memory.migration import OLD_NAMES, TRASH

OWN_INDEX = f"dsh/memories/projects/{KEY}/memory/MEMORY.md"
SUB_ITEM = "  - it is cleared on Fridays\n"
SHARED_INDEX = f"store/projects/{KEY}/memory/MEMORY.md"
HOMES = [f"{release}{shared}" for release in ("1.0", "1.1", "1.2") for shared in ("", "-shared")]


@pytest.fixture(params=HOMES)
def old(request, tmp_path):
    need_posix("the paths in the recorded homes")
    recording = recorded.load(request.param, tmp_path)
    recorded.unpack(tmp_path, recording["files"])
    return recording


def only(*names):
    return pytest.mark.parametrize("old", names, indirect=True)


def reset(base, files):
    for path in base.iterdir():
        shutil.rmtree(path)
    recorded.unpack(base, files)


def fields(rows, *names):
    return [tuple(map(row.get, names)) for row in rows]


def check_history(worker, old):
    for key, revisions in old["history"].items():
        now = worker("history", key=key)["revisions"]
        # A promoted memory has taken its history along.
        own = [row for row in now if key != "global" or (row["revision"],) in fields(revisions, "revision")]
        assert fields(own, "revision", "size") == fields(revisions, "revision", "size")
        assert all(row["by"] == then["by"] for row, then in zip(own, revisions, strict=True) if "by" in then)


def test_history_and_its_texts_are_the_same(old, worker, home):
    check_history(worker, old)
    for key, revisions in old["history"].items():
        for row in revisions:
            assert worker("readRevision", key=key, revision=row["revision"])["content"] == row["content"]
    assert not {*OLD_NAMES, TRASH} & set(os.listdir(home / "dsh-zcode-memory"))


def test_the_same_imports_can_be_undone(old, worker):
    params, then = old["answers"]["listImports"]
    names = "importId", "atMs", "sourceRoot"
    assert fields(worker("listImports", **params)["imports"], *names) == fields(then["imports"], *names)


@only("1.0", "1.1", "1.2")
def test_the_next_import_knows_what_earlier_ones_brought(old, worker):
    def actions(plan):
        return dict(row for project in plan["projects"] for row in fields(project["files"], "name", "action"))

    # Only the source has changed that note since, which is no longer a conflict.
    expected = actions(old["answers"]["importZcodeScan"][1]) | {"deploy.md": "replace"}
    assert actions(worker("importZcodeScan")) == expected


@only("1.2", "1.2-shared")
def test_the_log_its_figures_and_the_links_are_the_same(old, worker):
    answers = {name: (worker(name, **params), then) for name, (params, then) in old["answers"].items()}
    assert answers["listLinks"][0] == answers["listLinks"][1]
    for stats in answers["stats"]:
        del stats["contextCharacters"]  # It counts the root's path.
        stats["memories"].sort(key=lambda row: row["name"])
    assert answers["stats"][0] == answers["stats"][1]
    now, then = (answer["events"] for answer in answers["log"])
    names = "changeId", "via", "conversation", "undone"
    logged = {row.get("changeId") for row in then} - {None}
    in_both = ([row for row in rows if row.get("changeId") in logged or row["via"] == "prompt"] for rows in (now, then))
    assert list(dict.fromkeys(fields(next(in_both), *names))) == list(dict.fromkeys(fields(next(in_both), *names)))
    moves = [row for row in now if row["kind"] in ("renamed", "moved")]
    assert [row["name"][:-3] for row in moves] == ["visitor", "visitor", "editor", "short", "long", "lint"]


def test_every_restore_and_undo_gives_the_bytes_that_the_release_gave(old, worker, tmp_path):
    worker("status")
    files, before = recorded.pack(tmp_path), recorded.notes(tmp_path)
    names = {row["revision"]: row["name"] for row in worker("history", key=KEY)["revisions"]}
    renamed = {row["revision"] for row in old["history"][KEY] if names[row["revision"]] != row["name"]}
    for method, params, then in old["calls"]:
        worker.envelope(method, **params)
        after, expected = recorded.notes(tmp_path), before | then
        if params.get("revision") in renamed:
            expected = before  # That release made a twin under the old name. The text is the one that it has now.
        elif SUB_ITEM in before.get(OWN_INDEX, "") and OWN_INDEX.replace("MEMORY", "cache") in then:
            # 1.0 left this line behind when it deleted the note, so it stays below the entry that it has had since.
            expected[OWN_INDEX] = re.sub(f"(.*\n)({SUB_ITEM})", r"\2\1", expected[OWN_INDEX])
        elif method == "undoImport" and SHARED_INDEX in before:
            # The note that was changed after the Share stays, with its entry. Releases differ in the headings left.
            assert re.findall(r"\]\((.*?)\)", after[SHARED_INDEX]) == ["deploy.md"]
            expected[SHARED_INDEX] = after[SHARED_INDEX]
        elif method == "undoImport" and not any(name.endswith("/finished") for name in old["files"]):
            expected = without_dead_entries(expected)
        assert after == {name: text for name, text in expected.items() if text is not None}, (method, params)
        reset(tmp_path, files)


def without_dead_entries(notes):
    """An undo by 1.0 left an index alone once it had been edited."""

    def is_alive(index, line):
        return all(notes.get(index.replace("MEMORY.md", name)) for name in re.findall(r"\]\((.*?)\)", line))

    indexes = {name: text.splitlines(True) for name, text in notes.items() if text and name.endswith("MEMORY.md")}
    return notes | {name: "".join(line for line in lines if is_alive(name, line)) for name, lines in indexes.items()}


@only("1.0", "1.1", "1.2", "1.2-shared")
def test_a_purge_leaves_no_byte_and_spares_another_memory_of_that_name(old, worker, home):
    def holders(word):
        return [name for name, data in tree(home / "dsh-zcode-memory").items() if data and word in data]

    assert holders(b"zebrafish")
    first = next(row for row in old["history"][KEY] if "zebrafish" in row["content"])
    worker("deleteMemory", key=KEY, name="reused.md", purge=True, revision=first["revision"])
    assert not holders(b"zebrafish")
    assert "quokka" in worker("readFile", key=KEY, name="reused.md")["content"]
    version = worker("readFile", key=KEY, name="reused.md")["version"]
    worker("deleteMemory", key=KEY, name="reused.md", purge=True, expectedVersion=version)
    assert not holders(b"quokka")


@only("1.2", "1.2-shared")
@pytest.mark.parametrize(("name", "word"), [("ports.md", b"The twin text"), ("lint.md", b"The linter text")])
def test_a_purge_reaches_what_was_merged_or_renamed(old, worker, home, *, name, word):
    worker("status")
    assert any(word in (data or b"") for data in tree(home / "dsh-zcode-memory").values())
    worker("deleteMemory", key=KEY, name=name, purge=True)
    assert not any(word in (data or b"") for data in tree(home / "dsh-zcode-memory").values())


@only("1.0", "1.2-shared")
def test_a_kill_at_any_step_loses_nothing(old, start, worker, home, tmp_path):
    def outcome():
        check_history(worker, old)
        asked = {name: worker(name, **params) for name, (params, _) in old["answers"].items()}
        asked.get("stats", {}).get("memories", []).sort(key=lambda row: row["name"])
        return asked | {"importZcodeScan": asked["importZcodeScan"]["totals"]}, sorted(os.listdir(state))

    state = home / "dsh-zcode-memory"
    whole = outcome()
    doomed = start(command=[sys.executable, str(Path(__file__).parents[1] / "faults/killed_at.py")])
    for step in count(1):
        reset(tmp_path, old["files"])
        doomed.write(b"%d " % step)
        doomed.send("status")
        if "killed" not in doomed.reply():
            break
        assert outcome() == whole, step
        assert len(list(state.glob("ledgers/*.sqlite"))) == sum(
            "/history/" in n and "sqlite" in n for n in old["files"]
        )
    assert step > 20


@only("1.2")
def test_files_that_an_old_worker_writes_again_bring_nothing_twice(old, worker, tmp_path):
    before = worker("log", limit=200), worker("stats", key=KEY)
    recorded.unpack(tmp_path, {name: each for name, each in old["files"].items() if "/dsh-zcode-memory/" in name})
    assert (worker("log", limit=200), worker("stats", key=KEY)) == before
    check_history(worker, old)


@only("1.2")
def test_what_cannot_be_read_is_set_aside_and_named_by_a_purge(old, worker, home):
    state = home / "dsh-zcode-memory"
    for path in (*state.glob("history/*.sqlite"), min(state.glob("import-backup/*/journal.jsonl"))):
        path.write_bytes(b"damaged" * 100)
    purged = worker("deleteMemory", key=KEY, name="ports.md", purge=True)
    aside = list(state.glob("ledgers/*.damaged-*"))
    assert len(aside) == 2
    assert set(map(str, aside)) <= set(purged["erased"]["elsewhere"])


@only("1.2")
@pytest.mark.parametrize("text", ["{", '{"format": 2}', '{"links": [7]}'])
def test_links_that_cannot_be_read_stay_an_error(old, worker, home, text):
    put(home / "dsh-zcode-memory", {"links.json": text})
    assert "delete it and link again" in worker.error("listFiles", key=KEY)["message"]
    (home / "dsh-zcode-memory/links.json").unlink()
    assert "ports.md" in worker.names("listFiles", key=KEY)


@only("1.2")
def test_reading_goes_on_while_migration_fails(old, worker, home):
    obstacle = put(home / "dsh-zcode-memory", {"ledgers": "not a folder"}) / "ledgers"
    assert "ports.md" in worker.names("listFiles", key=KEY)
    assert "Ports" in str(worker("context", workspace=WORKSPACE))
    assert "ports.md" in worker.names("recall", key=KEY, query="ports of services")
    assert "ledgers" in worker.error("deleteMemory", key=KEY, name="ports.md")["message"]
    obstacle.unlink()
    check_history(worker, old)
