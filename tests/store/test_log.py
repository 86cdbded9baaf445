import pytest

from tests.support.secrets import SECRETS, VALUES
from tests.support.stores import KEY, OTHER_WORKSPACE, WORKSPACE, folder_of, memory, put, tree
from zcode_memory.changes import log

HERE = {"workspace": WORKSPACE, "conversation": "one"}
NOTES = {
    "queue.md": memory("Kafka carries the orders", "The broker is Kafka."),
    "day.md": memory("Releases ship on Tuesdays"),
    "MEMORY.md": "# Notes\n- [Day](day.md) — Releases ship on Tuesdays\n- [Queue](queue.md) — our broker\n",
}
SAVE = {"description": "New", "type": "project", "body": "New."}


def change_by(worker, tool, **arguments):
    return worker("runTool", **HERE, tool=tool, arguments=arguments)["change"]["changeId"]


def version(worker, name):
    return worker("readFile", key=KEY, name=name)["version"]


def test_a_recall_is_logged_counted_and_purged(worker, cli, home, folder):
    put(folder, NOTES)
    given = worker("recallForPrompt", **HERE, prompt="Which Kafka broker carries orders?")
    assert [(row["name"], row["hint"]) for row in given["memories"]] == [("queue.md", False)]
    assert "recalled\tqueue.md\tprompt\tone" in cli("log", "queue", "-k", KEY).stdout
    assert worker("log", workspace=OTHER_WORKSPACE)["events"] == []
    stats = worker("stats", workspace=WORKSPACE)
    assert [(row["name"], row["recalls"]) for row in stats["memories"]] == [("queue.md", 1), ("day.md", 0)]
    assert stats["contextCharacters"] == len(worker("context", workspace=WORKSPACE)["text"])
    assert len(NOTES["queue.md"]) < stats["recallCharacters"] < len(given["text"])
    assert cli("stats", "-k", KEY).stdout.startswith("queue.md\t1\t")
    worker("deleteMemory", key=KEY, name="queue", purge=True)
    assert worker("log", name="queue")["events"] == []
    assert b"our broker" not in b"".join(filter(None, tree(home / "dsh-zcode-memory").values()))


def test_a_turns_changes_are_undone_newest_first_and_once(worker, folder):
    put(folder, NOTES)
    changes = [change_by(worker, "memory_save", name="new", **SAVE)]
    for body in ("Once.", "Twice."):
        changes += [
            change_by(
                worker, "memory_save", name="day", expectedVersion=version(worker, "day.md"), **SAVE | {"body": body}
            )
        ]
    changes += [change_by(worker, "memory_forget", name="queue", expectedVersion=version(worker, "queue.md"))]
    assert len(worker("undoChanges", changeIds=changes)["undone"]) == 3
    assert tree(folder) == {name: text.encode() for name, text in NOTES.items()}
    assert worker("undoChanges", changeIds=changes) == {"undone": [], "leftAlone": []}
    assert [event["undone"] for event in worker("log", changeIds=changes)["events"]] == [True] * 4


def test_an_undo_leaves_a_later_edit_alone(worker, folder):
    change = change_by(worker, "memory_save", name="new", **SAVE)
    put(folder, {"new.md": "Mine."})
    assert worker("undoChanges", changeIds=[change])["leftAlone"] == [{"key": KEY, "name": "new.md"}]
    assert (folder / "new.md").read_text() == "Mine."


@pytest.mark.patches_worker
def test_recalls_are_pruned_and_changes_are_not(worker, folder, monkeypatch):
    monkeypatch.setattr(log, "MAX_EVENTS", 2)
    change_by(worker, "memory_save", name="first", **SAVE)
    for _ in range(4):
        worker("runTool", **HERE, tool="memory_search", arguments={"query": "first.md"})
    assert [event["kind"] for event in worker("log")["events"]] == ["recalled", "recalled", "saved"]
    assert worker("stats", key=KEY)["memories"][0]["recalls"] == 4


def test_a_damaged_ledger_costs_no_turn_its_memory(worker, home, folder):
    put(folder, NOTES)
    change_by(worker, "memory_save", name="first", **SAVE)
    next(home.glob("*/ledgers/*.sqlite")).write_bytes(b"junk" * 2000)
    assert "our broker" in worker("context", workspace=WORKSPACE)["text"]
    assert worker("recallForPrompt", **HERE, prompt="Which Kafka broker carries orders?")["memories"]


def test_a_rename_is_undone_whole_or_not_at_all(worker, folder):
    put(folder, NOTES)
    change = worker("renameMemory", key=KEY, name="day", newName="release")["changeId"]
    worker("saveMemory", key=KEY, name="day", **SAVE)
    before = tree(folder)
    assert worker("undoChanges", changeIds=[change])["undone"] == []
    assert tree(folder) == before


@pytest.mark.parametrize("method", ["deleteMemory", "removeSecrets"])
def test_erasing_follows_a_memory_through_a_rename_and_a_promotion(worker, home, method):
    worker("saveMemory", key=KEY, name="old", **SAVE | {"body": SECRETS["GitHub token"]})
    worker("renameMemory", key=KEY, name="old", newName="New Name")
    moved = worker("promoteMemory", key=KEY, name="new_name")
    worker("saveMemory", key=KEY, name="old", **SAVE)
    kept = worker("deleteMemory", key=KEY, name="old")["revision"]
    assert worker("log", name="new-name")["events"]
    assert worker("readFile", key="global", name="new-name.md")["name"] == "New Name.md"
    given = {"purge": True} if method == "deleteMemory" else {"expectedVersion": moved["version"]}
    worker(method, key="global", name=moved["name"], **given)
    assert VALUES["GitHub token"].encode() not in b"".join(filter(None, tree(home).values()))
    worker("restore", key=KEY, revision=kept)


def test_an_edit_keeps_the_encoding_and_refuses_one_that_is_in_doubt(worker, folder):
    text = "\ufeff我们每周四发布新版本，周末没有人值班。Thursday\r\n"
    put(folder, {"wide.md": text.encode("utf-16-le"), "latin.md": "José, café: Thursday".encode("cp1252")})
    edit = {"key": KEY, "oldText": "Thursday", "newText": "Friday"}
    worker("editMemory", name="wide", **edit)
    assert (folder / "wide.md").read_bytes() == text.replace("Thursday", "Friday").encode("utf-16-le")
    assert "Save it as UTF-8" in worker.error("editMemory", name="latin", **edit)["message"]


def test_a_share_keeps_the_log_and_its_undo_and_a_purge_reaches_both_roots(worker, home, folder, zcode):
    put(folder, NOTES)
    put(folder_of(zcode, "other"), {"a.md": "Theirs"})
    worker("recallForPrompt", **HERE, prompt="Which Kafka broker carries orders?")
    change = change_by(worker, "memory_save", name="new", **SAVE)
    before = worker("log", key=KEY)
    worker("undoImport", importId=worker("adoptZcodeStore")["importId"])
    worker("adoptZcodeStore")
    assert worker("log", key=KEY)["events"][3:] == before["events"]
    assert worker("stats", key=KEY)["memories"][0]["recalls"] == 1
    assert worker("undoChanges", changeIds=[change])["undone"] == [{"key": KEY, "name": "new.md"}]
    worker("deleteMemory", key=KEY, name="queue", purge=True)
    assert worker("log", name="queue")["events"] == []
    assert b"our broker" not in b"".join(filter(None, tree(home / "dsh-zcode-memory").values()))


def test_a_rename_is_logged_as_the_users(worker, folder):
    put(folder, NOTES)
    worker("renameMemory", key=KEY, name="day", newName="release-day")
    assert {event["via"] for event in worker("log", key=KEY)["events"]} == {"user"}
