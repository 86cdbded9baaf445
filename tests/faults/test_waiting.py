"""Another process is in the way, or an index is built to be slow."""

import contextlib
import sqlite3

import pytest
from filelock import FileLock

from tests.support.needs import posix, set_limit
from tests.support.stores import KEY, WORKSPACE, memory, put
from zcode_memory.store.locks import WRITE_LOCK


@contextlib.contextmanager
def reading_history(home):
    with contextlib.closing(sqlite3.connect(next(home.glob("*/ledgers/*.sqlite")), isolation_level=None)) as db:
        db.execute("BEGIN")
        db.execute("SELECT count(*) FROM files").fetchone()
        yield


@pytest.mark.real_processes
@pytest.mark.parametrize("held", ["lock", "history"])
def test_reads_and_pings_pass_two_writes_that_are_kept_waiting(worker, home, root, folder, held):
    put(folder, dict.fromkeys(["a.md", "b.md", "c.md"], "kafka"))
    worker("deleteMemory", key=KEY, name="c")
    with FileLock(root / WRITE_LOCK) if held == "lock" else reading_history(home):
        writes = [worker.send("deleteMemory", key=KEY, name=name) for name in "ab"]
        worker.write(b'{"jsonrpc":"2.0","id":"ping","method":"$/ping"}\n')
        assert worker.read()["id"] == "ping"
        assert worker("searchAll", query="kafka")["total"] == 2
    assert [(reply["id"], reply["result"]["ok"]) for reply in (worker.reply(), worker.reply())] == [
        (n, True) for n in writes
    ]


def cap():
    set_limit("AS", 800 << 20)
    set_limit("CPU", 20)


@posix("limits on time and memory")
@pytest.mark.parametrize(
    "index",
    [
        "> # a\nb\n" * 30_000 + "<!-- c -->\n",
        ("".join(f"[a](n{n}.md) — x; " for n in range(1000)) + "\n") * 10,
        "- [a](a.md) " + "".join(f"[b](n{n}.md) " for n in range(1500)) + "\n" + "- prose\n" * 20_000,
        "".join(f"## H{n}\n- [a](n{n}.md)\n" for n in range(10_000)),
    ],
    ids=["quotes", "links", "mentions", "headings"],
)
def test_an_index_takes_time_in_line_with_its_size(start, folder, index):
    put(folder, {"a.md": memory("A"), "MEMORY.md": index})
    worker = start(preexec_fn=cap)
    assert worker("context", workspace=WORKSPACE)["text"]
    assert worker("doctor", key=KEY, fix=True)["fixed"] or "[a](a.md)" in index
    assert worker("deleteMemory", key=KEY, name="a")["revision"]


@posix("limits on time and memory")
def test_a_note_built_to_be_slow_is_recalled(start, folder):
    put(folder, {"a.md": memory("Kafka lag", "<" + " " * 200_000 + "a" + "\u0301\u0316" * 200_000)})
    assert "Kafka" in start(preexec_fn=cap)("recallForPrompt", workspace=WORKSPACE, prompt="kafka lag")["text"]
