import shutil
import stat

import pytest

from tests.support.stores import KEY, OTHER_WORKSPACE, dated, folder_of, memory, put, tree
from zcode_memory.changes import retention


def save(worker, name="a", **params):
    return worker.envelope(
        "saveMemory", **{"key": KEY, "name": name, "description": "D", "type": "user", "body": "B"} | params
    )


def test_one_call_writes_the_file_and_its_index_line(worker, folder):
    assert save(worker, "day", description="Ship: on\nTuesdays [x](y.md)")["value"]["name"] == "day.md"
    assert worker("readFile", key=KEY, name="day.md")["description"] == "Ship: on\nTuesdays [x](y.md)"
    assert (folder / "MEMORY.md").read_text() == "- [day](day.md) — Ship: on Tuesdays [x] (y.md)\n"


@pytest.mark.real_processes
def test_two_workers_with_different_homes_save_50_each(start, root, folder, tmp_path):
    workers = [start(), start("--root", root, home=tmp_path / "other")]
    for number in range(50):
        for tag, worker in enumerate(workers):
            worker.send("saveMemory", key=KEY, name=f"w{tag}-{number}", description="D", type="user", body="B")
    assert all(worker.reply()["result"]["ok"] for worker in workers for _ in range(50))
    assert len(list(folder.iterdir())) == 101
    assert len(set((folder / "MEMORY.md").read_text().splitlines())) == 100


def test_an_unseen_change_is_never_overwritten(worker, folder):
    seen = save(worker)["value"]["version"]
    put(folder, {"a.md": "Theirs"})
    before = tree(folder)
    refusals = [
        save(worker),
        save(worker, expectedVersion=seen),
        worker.envelope("writeFile", key=KEY, name="a.md", content="Mine", expectedVersion=seen),
        worker.envelope("deleteMemory", key=KEY, name="a.md", expectedVersion=seen),
    ]
    assert {(r["error"]["code"], r["error"]["details"]["content"]) for r in refusals} == {("file/changed", "Theirs")}
    assert tree(folder) == before
    assert save(worker, expectedVersion=refusals[0]["error"]["details"]["version"])["ok"]


def test_a_save_keeps_extra_keys_line_ends_and_mode(worker, folder):
    put(folder, {"a.md": "---\r\nname: a\r\nowner: 运维\r\n---\r\nOld\r\n"})
    (folder / "a.md").chmod(0o664)
    mode = stat.S_IMODE((folder / "a.md").stat().st_mode)
    save(worker, expectedVersion=worker("readFile", key=KEY, name="a.md")["version"])
    expected = dated("---\nname: a\nowner: 运维\ndescription: D\nmetadata:\n  type: user\n---\n\nB\n")
    assert (folder / "a.md").read_bytes() == expected.replace("\n", "\r\n").encode()
    assert stat.S_IMODE((folder / "a.md").stat().st_mode) == mode


@pytest.mark.parametrize("name", ["MEMORY", "memory", "a:b", "con", "X.MD", "x" * 300, "sub/", ".git/a", "a\nb"])
def test_a_name_that_zcode_or_another_system_could_not_use_is_refused(worker, folder, name):
    put(folder, {"notes.md": "x"})
    assert save(worker, name)["error"]["code"] == "file/invalid-name"
    assert tree(folder) == {"notes.md": b"x"}


def test_23_deleted_memories_are_restored_byte_for_byte_with_their_index_lines(worker, folder):
    files = {f"n{n}.md": memory(f"事实 kafka {n}").encode(["utf-8-sig", "gbk", "utf-16"][n % 3]) for n in range(23)}
    index = "# Notes\r\n" + "".join(f"- [N]({name}) — hook\r\n" for name in files) + "The end"
    before = tree(put(folder, files | {"MEMORY.md": index}))
    revisions = [worker("deleteMemory", key=KEY, name=name)["revision"] for name in files]
    assert tree(folder) == {"MEMORY.md": b"# Notes\r\nThe end"}
    assert worker.names("searchAll", query="kafka") == worker.names("recall", key=KEY, query="kafka") == []
    for revision in reversed(revisions):
        worker("restore", key=KEY, revision=revision)
    assert tree(folder) == before


def test_restoring_keeps_what_it_replaces_and_brings_back_the_old_summary(worker, folder):
    version = save(worker, description="First")["value"]["version"]
    first = tree(folder)
    save(worker, description="Second", expectedVersion=version)
    second = tree(folder)
    for expected in (first, second):
        revision = worker("history", key=KEY, name="a")["revisions"][0]["revision"]
        assert "-description: " in worker("readRevision", key=KEY, revision=revision)["diff"]
        worker("restore", key=KEY, revision=revision)
        assert tree(folder) == expected


def test_a_purge_leaves_no_trace_of_the_text(worker, folder, home):
    save(worker, description="hunter2-hook", body="hunter2-body " * 1000)
    index = worker("readFile", key=KEY, name="MEMORY.md")
    worker("writeFile", key=KEY, name="MEMORY.md", content=f"# T\n{index['content']}", expectedVersion=index["version"])
    worker("deleteMemory", key=KEY, name="a")
    assert worker("deleteMemory", key=KEY, name="a", purge=True)["revision"] is None
    assert worker("history", key=KEY, name="a")["revisions"] == []
    assert not [name for name, data in tree(home).items() if data and b"hunter2" in data]


def test_history_is_outside_the_root_and_apart_for_each_root_and_project(worker, root, tmp_path):
    save(worker)
    revision = worker("deleteMemory", key=KEY, name="a")["revision"]
    assert [name for name, data in tree(root).items() if data] == []
    assert worker.error("restore", key="other", revision=revision)["code"] == "revision/not-found"
    worker("setRoot", memoryRoot=str(tmp_path / "second"))
    assert worker("history", key=KEY)["revisions"] == []
    worker("setRoot", memoryRoot="")
    worker("restore", key=KEY, revision=revision)
    assert (folder_of(root) / "a.md").exists()


def rewrite(worker, name, *texts):
    for text in texts:
        read = worker.envelope("readFile", key=KEY, name=name)
        worker(
            "writeFile",
            key=KEY,
            name=name,
            content=text,
            expectedVersion=(read["ok"] and read["value"]["version"]) or None,
        )


def kept(worker, name):
    revisions = worker("history", key=KEY, name=name)["revisions"]
    return [worker("readRevision", key=KEY, revision=row["revision"])["content"] for row in revisions]


@pytest.mark.patches_worker
def test_the_bounds_drop_old_revisions_but_never_a_deleted_or_last_text(worker, folder, monkeypatch):
    monkeypatch.setattr(retention, "REVISIONS_PER_MEMORY", 10)
    rewrite(worker, "a.md", "deleted")
    worker("deleteMemory", key=KEY, name="a")
    rewrite(worker, "b.md", "last", "now")
    rewrite(worker, "a.md", *map(str, range(15)))
    assert kept(worker, "a") == [*map(str, range(13, 3, -1)), "deleted"]
    monkeypatch.setattr(retention, "MAX_BYTES", 2000)
    rewrite(worker, "a.md", *(f"{n:500}" for n in range(10)))
    assert kept(worker, "a") == [*(f"{n:500}" for n in range(8, 3, -1)), "deleted"]
    assert kept(worker, "b") == ["last"]


def test_nothing_is_replaced_when_history_cannot_keep_it(worker, folder, home):
    version = save(worker)["value"]["version"]
    shutil.rmtree(home / "dsh-zcode-memory/ledgers")
    put(home / "dsh-zcode-memory", {"ledgers": "a file in the way"})
    before = tree(folder)
    assert save(worker, body="New", expectedVersion=version)["error"]["code"] == "io/failed"
    assert worker.error("deleteMemory", key=KEY, name="a")["code"] == "io/failed"
    assert tree(folder) == before


def test_a_summary_in_the_users_words_stays_while_the_description_does(worker, folder):
    version = save(worker)["value"]["version"]
    put(folder, {"MEMORY.md": "- [Mine](a.md): my words\n"})
    assert save(worker, body="New", expectedVersion=version)["ok"]
    assert (folder / "MEMORY.md").read_text() == "- [Mine](a.md): my words\n"


def test_index_text_that_no_files_revision_would_hold_goes_into_history(worker, folder):
    put(folder, {"MEMORY.md": "- [A](a.md) — the only copy\n"})
    save(worker)
    [kept] = worker("history", key=KEY)["revisions"]
    assert "the only copy" in worker("readRevision", key=KEY, revision=kept["revision"])["content"]


def test_a_purge_reaches_a_line_shared_with_another_memory(worker, folder, home):
    put(folder, {"a.md": "a", "b.md": "b", "MEMORY.md": "- [A](a.md) — hunter2; [B](b.md) — b\n"})
    revision = worker("deleteMemory", key=KEY, name="b")["revision"]
    worker("deleteMemory", key=KEY, name="a", purge=True)
    assert not [name for name, data in tree(home).items() if data and b"hunter2" in data]
    worker("restore", key=KEY, revision=revision)
    assert (folder / "MEMORY.md").read_text() == "- [B](b.md) — b\n"


def test_a_damaged_history_is_named_with_its_cure(worker, home):
    save(worker)
    worker("deleteMemory", key=KEY, name="a")
    [file] = home.glob("*/ledgers/*.sqlite")
    file.write_bytes(b"junk" * 1000)
    assert "doctor --fix" in worker.error("history", key=KEY)["message"]


@pytest.mark.real_processes
def test_a_slow_diff_lets_a_turn_through(worker, folder):
    old, new = ("".join(f"| {n % 120} | {'ok' if n % 3 else mark} |\n" for n in range(4900)) for mark in ("ok", "no"))
    version = worker("writeFile", key=KEY, name="a.md", content=old, expectedVersion=None)["version"]
    worker("writeFile", key=KEY, name="a.md", content=new, expectedVersion=version)
    worker.send("readRevision", key=KEY, revision=worker("history", key=KEY)["revisions"][0]["revision"])
    assert worker("context", workspace=OTHER_WORKSPACE)
    assert worker.reply()["result"]["value"]["content"] == old


@pytest.mark.patches_worker
def test_texts_that_are_never_dropped_do_not_push_out_other_history(worker, folder, monkeypatch):
    monkeypatch.setattr(retention, "MAX_BYTES", 2000)
    rewrite(worker, "a.md", *map(str, range(6)))
    for name in "bcdefg":
        put(folder, {f"{name}.md": name * 1000})
        worker("deleteMemory", key=KEY, name=name)
    assert len(kept(worker, "a")) == 5


def test_an_edit_keeps_a_stray_byte_on_another_line(worker, folder):
    text = memory("Déploiement — le mardi", "it\udc92s so\n" + "Une ligne déjà écrite.\n" * 40)
    data = text.encode("utf-8", "surrogateescape")
    put(folder, {"a.md": data, "MEMORY.md": data.partition(b"\n\n")[2]})
    file = worker("readFile", key=KEY, name="a.md")
    worker("writeFile", key=KEY, name="a.md", content=file["content"] + "More.\n", expectedVersion=file["version"])
    save(worker, "b", description="Été")
    index = data.partition(b"\n\n")[2][:-1] + "- [b](b.md) — Été\n\n".encode()
    assert (tree(folder)["a.md"], tree(folder)["MEMORY.md"]) == (data + b"More.\n", index)
