"""Recall in the biggest project: new, after a restart and warm, by words and with the model."""

import shutil
import subprocess
import sys
from statistics import median

import psutil

from tests.benchmarks.report import elapsed_ms
from tests.support.embedding import install_model
from tests.support.worker import Worker, clean_environment


def run(store):
    prompts = store.queries()["prompts"]

    def recall(worker, query, **params):
        worker.send("recall", key=store.key, query=query, **params)
        assert worker.reply()["result"]["ok"]

    def first(number):
        worker = Worker(store.home)
        worker("context", workspace=store.workspace)
        return worker, elapsed_ms(recall, worker, prompts[number])

    def after_restart(number):
        worker, took = first(number)
        worker.close()
        return took

    def in_a_shell(*arguments):
        command = [sys.executable, "-m", "zcode_memory", f"--home={store.home}", *arguments]
        return elapsed_ms(subprocess.check_output, command, env=clean_environment(store.top))

    shutil.rmtree(store.home / "dsh-zcode-memory" / "cache", ignore_errors=True)
    worker, first_ever = first(0)
    figures = {"First ever, with no cache, ms": first_ever}
    figures["Warm, by words, ms"] = median(elapsed_ms(recall, worker, prompt) for prompt in prompts)
    worker.close()
    figures["First after a restart, ms"] = median(map(after_restart, range(1, 6)))
    pairs = [(in_a_shell("call", "status"), in_a_shell("recall", "-k", store.key, prompt)) for prompt in prompts[:9]]
    status, by_words = map(median, zip(*pairs, strict=True))
    figures["From a shell: call status, ms"] = status
    figures["From a shell: recall by words, ms"] = by_words
    figures["From a shell: recall, times as long"] = by_words / status
    if store.size != "huge":
        folder, worker = install_model(store.home), Worker(store.home)
        figures["Embedding it all, s"] = elapsed_ms(recall, worker, prompts[0], wait=True) / 1000
        figures["Warm, with the model, ms"] = median(elapsed_ms(recall, worker, prompt) for prompt in prompts)
        figures["The model's process, MB"] = psutil.Process(worker.process.pid).children()[0].memory_info().rss / 1e6
        worker.close()
        shutil.rmtree(folder)
    return figures
