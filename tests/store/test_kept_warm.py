"""A prompt must not read a project anew when nothing in it has changed. Files opened are counted, not seconds."""

import os
import subprocess
import time

from tests.support.needs import posix
from tests.support.stores import KEY, folder_of, memory, put
from tests.support.worker import command_after

pytestmark = posix("inotify, links and a pipe that does not block")

NOTES = {f"n{number}.md": memory(f"Topic{number}") for number in range(20)}
REPORT_READS = """
import sys
def report(event, arguments):
    if event == "os.scandir" or (event == "open" and str(arguments[0]).endswith(".md")):
        print(event, file=sys.stderr)
sys.addaudithook(report)
"""
CLOCK_BEHIND_THE_FILES = "import time; now = time.time_ns; time.time_ns = lambda: now() - 10**12"


def settle():
    time.sleep(2.1)  # Until then the catalog does not trust a file's stamp at all.


def reads_in_later_rounds(start, keys, *flags, prelude=""):
    """What ten more rounds of prompts list and open, after the first two."""
    worker = start(*flags, command=command_after(REPORT_READS + prelude), stderr=subprocess.PIPE)
    log = worker.process.stderr
    os.set_blocking(log.fileno(), False)
    for number in range(12):
        for key in keys:
            assert worker.names("recall", key=key, query="zebra") == []
        if number == 0:
            settle()
        if number < 2:
            log.read()
    return (log.read() or b"").decode().split()


def test_many_projects_used_in_turn_stay_indexed(start, root):
    keys = [f"p{number}" for number in range(30)]
    for key in keys:
        put(folder_of(root, key), NOTES)
    assert reads_in_later_rounds(start, keys) == []


def test_files_dated_in_the_future_are_not_read_again(start, folder):
    put(folder, NOTES, mtime=time.time() + 10**6)
    assert "open" not in reads_in_later_rounds(start, [KEY], "--no-watch")


def test_nor_are_those_of_a_file_server_whose_clock_is_ahead(start, folder):
    put(folder, NOTES)
    assert "open" not in reads_in_later_rounds(start, [KEY], "--no-watch", prelude=CLOCK_BEHIND_THE_FILES)


def test_linked_files_do_not_make_their_project_be_listed_again(start, root, folder):
    shared = put(root / "shared", {"soft.md": "x", "hard.md": "x"})
    (put(folder, NOTES) / "soft.md").symlink_to(shared / "soft.md")
    (folder / "hard.md").hardlink_to(shared / "hard.md")
    assert reads_in_later_rounds(start, [KEY]) == []


def test_a_change_behind_a_link_that_has_long_been_cached_is_seen(worker, root, tmp_path):
    shared = put(root / "shared", dict.fromkeys(["edited", "hard", "moved-out", "removed"], "kafka"))
    for name in ("edited", "moved-out", "removed", "created"):
        (put(folder_of(root, name), {}) / "a.md").symlink_to(shared / name)
    (put(folder_of(root, "hard"), {}) / "a.md").hardlink_to(shared / "hard")

    def holding(word):
        return sorted(file["key"] for file in worker("searchAll", query=word)["files"])

    settle()
    assert holding("kafka") == ["edited", "hard", "moved-out", "removed"]
    put(shared, dict.fromkeys(["edited", "hard", "created"], "redis"))
    (shared / "removed").unlink()
    (shared / "moved-out").rename(tmp_path / "outside")
    (shared / "moved-out").symlink_to(tmp_path / "outside")
    assert (holding("kafka"), holding("redis")) == ([], ["created", "edited", "hard"])
