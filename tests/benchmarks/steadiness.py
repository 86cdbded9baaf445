"""Memory over 100,000 calls, CPU while idle, and what a hung worker costs a turn."""

import time

import psutil

from tests.benchmarks.report import elapsed_ms
from tests.support.dsh import Site
from tests.support.model import Model, tool
from tests.support.stores import folder_of, memory, put
from tests.support.worker import Worker

CALLS = 100_000
IDLE_SECONDS = 5


def run(store):
    worker, queries, measures = Worker(store.home), store.queries(), {}
    process = psutil.Process(worker.process.pid)
    for number in range(1, CALLS + 1):
        word = f"{queries['rare'][number % 300]}{number if number % 2 else ''}"
        calls = [
            ("listProjects", {}),
            ("listFiles", {"key": store.key, "details": True}),
            ("searchFiles", {"key": store.key, "query": word}),
            ("searchAll", {"query": word}),
            ("context", {"workspace": store.workspace}),
            ("recall", {"key": store.key, "query": word}),
            ("readFile", {"key": f"absent-{number}", "name": "a.md"}),
        ]
        if number % 50 == 0:
            put(folder_of(store.root, store.key), {"changing.md": memory(word)})
        method, params = calls[number % len(calls)]
        worker.send(method, **params)
        worker.reply()
        if number in (CALLS // 10, CALLS // 2, CALLS):
            measures[f"Memory after {number:,} calls, MB"] = process.memory_info().rss / 1e6
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    measures[f"CPU in {IDLE_SECONDS} idle seconds, ms"] = (sum(process.cpu_times()[:2]) - before) * 1000
    worker.close()
    return measures


def turns(top):
    """A turn of four model requests in real dsh, which needs the worker at every step."""
    site, measures = Site(put(top / "turns", {}), Model()), {}
    site.install()
    hung = put(site.top, {"hung": "#!/bin/sh\nexec sleep 60\n"}) / "hung"
    hung.chmod(0o755)
    search = tool("memory_search", query="anything")
    for label in ("a healthy", "a hung"):
        with site.sdk() as dsh:
            measures[f"A turn with {label} worker, ms"] = elapsed_ms(site.turn, dsh, search, search, search)
        site.use_interpreter(hung)
    return measures
