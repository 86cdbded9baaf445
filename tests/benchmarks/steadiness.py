"""Memory over 100,000 calls, and CPU while idle."""

import time

import psutil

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
            measures[f"Memory after {number:,} calls, MB"] = process.memory_info().rss / 2**20
    before = sum(process.cpu_times()[:2])
    time.sleep(IDLE_SECONDS)
    measures[f"CPU in {IDLE_SECONDS} idle seconds, ms"] = (sum(process.cpu_times()[:2]) - before) * 1000
    worker.close()
    return measures
