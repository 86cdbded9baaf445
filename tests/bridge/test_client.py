"""The bridge's client in Node, against the real worker."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from filelock import FileLock

from tests.support.needs import program
from tests.support.stores import folder_of, put
from tests.support.worker import clean_environment
from zcode_memory.store.locks import IMPORT_LOCK


@pytest.fixture
def scenario(tmp_path, home):
    def run(name, python=sys.executable):
        command = [program("node"), Path(__file__).with_name("scenarios.mjs"), name, python]
        env = clean_environment(tmp_path, DSH_HOME=str(home))
        return json.loads(subprocess.run(command, env=env, check=True, stdout=subprocess.PIPE, timeout=60).stdout)

    return run


def test_the_descriptors(scenario, snapshot):
    assert [json.dumps(descriptor) for descriptor in scenario("descriptors")] == snapshot


def test_200_calls_in_flight_each_get_an_envelope_when_the_worker_dies(scenario):
    assert scenario("killedWithCallsInFlight") == [["worker/unavailable"] * 200, "ok"]


def test_a_worker_that_keeps_dying_is_not_restarted_for_every_call(scenario):
    assert 2 <= scenario("backOff", "false") < 10


def test_no_call_rejects_whatever_its_params(scenario):
    expected = ["request/invalid", "worker/unavailable", "request/invalid", "worker/unavailable", "request/cancelled"]
    assert scenario("oddParams") == [*expected, "ok", True]


def test_a_turn_waits_once_and_its_timeout_does_not_kill_the_worker(scenario):
    assert scenario("slowWorker") == ["worker/timeout", "worker/timeout", "ok", True]


def test_a_job_that_outlasts_the_watchdog_is_not_killed(scenario, root, zcode):
    put(folder_of(zcode), {"a.md": "a"})
    lock = FileLock(put(root, {}) / IMPORT_LOCK, thread_local=False)
    lock.acquire()
    threading.Timer(4, lock.release).start()  # This scenario's watchdog ends a silent worker after 2.4 s.
    assert scenario("longJob") == "ok"
