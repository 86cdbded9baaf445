"""A first import, a Share and an attach, each against `cp -a` and `sync` of the same files."""

import os
import subprocess
import time
from statistics import median

from tests.benchmarks.report import elapsed_ms, table
from tests.support.stores import folder_of, put
from tests.support.worker import COMMAND, Worker

RUNS = 3
TURN_SECONDS = 0.05


def copy(source, target):
    subprocess.run(["cp", "-a", source, target], check=True)
    os.sync()


def with_turns(worker, workspace, method, params):
    """The milliseconds of the call, and of each `context` that was asked for meanwhile."""
    started, job, turns = time.perf_counter(), worker.send(method, **params), []
    while True:
        asked = time.perf_counter()
        worker.send("context", workspace=workspace)
        reply = worker.reply()
        if reply["id"] == job:
            assert reply["result"]["value"]["errors"] == []
            return (time.perf_counter() - started) * 1000, turns
        turns.append((time.perf_counter() - asked) * 1000)
        time.sleep(TURN_SECONDS)


def one_round(store, top, command=COMMAND):
    """By change: the copy's time, ours, and the turns' times. The store itself is only read."""
    idle, renamed = (str(put(top / name, {})) for name in ("idle", "renamed"))
    put(top / "zcode/projects", {})
    changes = {
        "Import": (store.root, "importZcodeExecute", {"sourceRoot": str(store.root)}),
        "Share": (store.root, "adoptZcodeStore", {"storeRoot": str(top / "zcode")}),
        "Attach": (folder_of(store.root, store.key), "attachProject", {"key": store.key, "workspace": renamed}),
    }
    times = {}
    for name, (source, method, params) in changes.items():
        worker = Worker(top / "dsh", command=command)
        worker("context", workspace=idle)
        os.sync()
        times[name] = (elapsed_ms(copy, source, top / f"copy-{name}"), *with_turns(worker, idle, method, params))
        worker.close()
    return times


def run(store):
    rounds, rows = [one_round(store, store.top / f"import-{number}") for number in range(RUNS)], []
    for name in rounds[0]:
        copies, ours, turns = zip(*(times[name] for times in rounds), strict=True)
        waits = [wait for each in turns for wait in each] or [0.0]
        rows.append([name, median(copies), median(ours), median(ours) / median(copies), median(waits), max(waits)])
    headings = ["", "cp -a and sync, ms", "Ours, ms", "Times as long", "Usual context, ms", "Slowest context, ms"]
    table(f"{store.size}: importing", headings, rows)
