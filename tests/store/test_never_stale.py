"""Outside edits mixed with calls, compared with a fresh read."""

import contextlib
import os
import random
import shutil
import threading
import time

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, folder_of, put

KEYS = ["a", "b", "c"]
NAMES = ["MEMORY.md", "x.md", "y.md", "sub/z.md", "sub/deep/w.md"]
WORDS = ["kafka", "redis", "nginx"]


def edit_somehow(rng, root, spare):
    folder, other = (folder_of(root, rng.choice(KEYS)) for _ in "12")
    path, text = folder / rng.choice(NAMES), " ".join(rng.choices(WORDS, k=2))

    def same_size_and_mtime():
        before = path.stat()
        with path.open("r+") as file:
            file.write(text)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def swap(target):
        target.rename(spare / str(rng.random()))
        put(folder, {"y.md": text})

    def through_a_hard_link():
        outside = put(spare, {"hard": text}) / "hard"
        os.link(outside, path)

    edits = [
        *[lambda: put(folder, {rng.choice(NAMES): text})] * 6,
        *[same_size_and_mtime] * 3,
        lambda: (put(spare, {"new": text}) / "new").replace(path),
        lambda: os.utime(path, (rng.randrange(10**9),) * 2),
        path.unlink,
        lambda: path.rename(other / "y.md"),
        lambda: path.symlink_to(other / "x.md"),
        lambda: (folder / "sub").rename(other / "sub"),
        lambda: folder.parent.rename(other.parent),
        lambda: shutil.rmtree(rng.choice([folder, folder.parent, folder / "sub"])),
        lambda: swap(rng.choice([folder, folder.parent, root / "projects", root])),
        through_a_hard_link,
    ]
    with contextlib.suppress(OSError):
        rng.choice(edits)()


def fresh_read(root):
    return {
        folder.parent.name: {
            path.relative_to(folder).as_posix(): (path.read_text(), path.stat().st_mtime_ns // 10**6)
            for path in folder.rglob("*.md")
            if path.is_file() and path.resolve().is_relative_to(root)
        }
        for folder in root.glob("projects/*/memory")
    }


@pytest.mark.parametrize("flags", [(), ("--no-watch",)], ids=["notified", "polled"])
@pytest.mark.parametrize("seed", range(3))
def test_every_answer_matches_a_fresh_read(start, root, tmp_path, flags, seed):
    rng, worker, spare = random.Random(seed), start(*flags), put(tmp_path / "spare", {})
    for _ in range(250):
        for _ in range(rng.randint(1, 3)):
            edit_somehow(rng, root, spare)
        truth, word = fresh_read(root), rng.choice(WORDS)
        hits = {(k, n): t.count(word) for k, files in truth.items() for n, (t, _) in files.items() if word in t}
        if rng.random() < 0.5:
            counts = {project["key"]: project["memoryCount"] for project in worker("listProjects")["projects"]}
            assert counts == {key: len(files) for key, files in truth.items()}
            assert {(f["key"], f["name"]): f["matchCount"] for f in worker("searchAll", query=word)["files"]} == hits
        for key in rng.sample(sorted(truth), min(1, len(truth))):
            listed = {file["name"]: file["lastModifiedMs"] for file in worker("listFiles", key=key)["files"]}
            assert listed == {name: mtime for name, (_, mtime) in truth[key].items()}
            wanted = {name for project, name in hits if project == key}
            assert set(worker.names("searchFiles", key=key, query=word)) == wanted
            assert set(worker.names("recall", key=key, query=word)) == wanted


@posix("a time of last change, which `stat` on Windows lacks")
def test_an_edit_with_the_same_size_and_mtime_shows_in_a_file_that_has_long_been_cached(start, folder):
    put(folder, {"a.md": "kafka"}, mtime=1000)
    time.sleep(2.1)  # Until then the catalog does not trust a file's stamp at all.
    workers = [start(), start("--no-watch")]
    assert [worker.names("searchAll", query="kafka") for worker in workers] == [["a.md"]] * 2
    put(folder, {"a.md": "redis"}, mtime=1000)
    assert [worker.names("searchAll", query="redis") for worker in workers] == [["a.md"]] * 2


@posix("inotify")
def test_a_change_is_seen_after_the_event_queue_overflows(worker, root, folder):
    put(folder, {"a.md": "", "b.md": ""})
    quiet = put(folder_of(root, "quiet"), {"c.md": "old"})
    assert worker.names("searchAll", query="old") == ["c.md"]
    for number in range(20_000):
        os.utime(folder / f"{'ab'[number % 2]}.md")
    put(quiet, {"c.md": "new"})
    assert worker.names("searchAll", query="new") == ["c.md"]


def test_files_that_vanish_mid_listing_do_not_hide_the_rest(worker, folder):
    put(folder, {"stays.md": "x"})
    done = threading.Event()

    def churn():
        while not done.is_set():
            # Windows does not remove a file that is being read, and removes such a folder late.
            with contextlib.suppress(PermissionError, FileNotFoundError):
                shutil.rmtree(put(folder / "sub", {f"{n}.md": "x" for n in range(20)}))

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        assert all("stays.md" in worker.names("searchFiles", key=KEY, query="x") for _ in range(200))
    finally:
        done.set()
        thread.join()
