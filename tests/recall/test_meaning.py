"""Recall with the real embedding model."""

import contextlib
import signal
import sqlite3

import psutil
import pytest

from tests.recall.sets import figures, outcomes, own_sets
from tests.support.embedding import damage_model, install_model
from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put
from tests.support.waiting import wait_for
from tests.support.worker import command_after

watches_processes = posix("signals and a list of child processes")

NOTES = {
    "day.md": memory("Releases ship on Tuesdays", "Support has no cover at weekends, so never release on a Friday."),
    "db.md": memory("The database is Postgres 16", "Migrations live in db/migrate."),
    "tone.md": memory("Error messages never blame the user", "Say what happened and what to do."),
}
CHINESE = "我们每周哪一天发布版本？"


@pytest.fixture(autouse=True)
def installed(home, folder):
    install_model(home)
    put(folder, NOTES)


def recall(worker, query, **params):
    found = worker("recall", key=KEY, query=query, auto=True, **params)
    return [row["name"] for row in found["memories"]], found["semantic"]


def model_process(worker):
    [child] = psutil.Process(worker.process.pid).children()
    return child


def cached_names(home):
    [file] = home.glob("dsh-zcode-memory/cache/meaning/*.sqlite")
    with contextlib.closing(sqlite3.connect(file)) as db:
        return sorted(name for (name,) in db.execute("SELECT name FROM vectors"))


@watches_processes
@pytest.mark.real_processes
def test_the_model_meets_its_floors_on_folders_that_were_not_fitted_on(worker, root):
    for labelled in own_sets():
        put(folder_of(root, labelled.name), labelled.files)
    found = figures([outcome for labelled in own_sets() for outcome in outcomes(worker, labelled)])
    floors = {"first five": 0.88, "in full": 0.60, "full or hint": 0.78, "precision": 0.70, "quiet": 0.93}
    assert {name: found[name] for name, floor in floors.items() if found[name] < floor} == {}
    assert found["hints when none applies"] <= 1 / 3
    assert model_process(worker).memory_info().rss < 300e6


@watches_processes
@pytest.mark.real_processes
def test_no_prompt_waits_for_the_model_and_a_new_note_is_found_by_its_words(worker, folder):
    assert recall(worker, "postgres migrations") == (["db.md"], False)
    assert wait_for(lambda: recall(worker, CHINESE) == (["day.md"], True))
    put(folder, {"queue.md": memory("Kafka lag pages the team", "Lag is checked each minute.\n\n" * 500)})
    assert recall(worker, "kafka lag") == (["queue.md"], False)
    model_process(worker).send_signal(signal.SIGSTOP)
    assert recall(worker, "postgres migrations") == (["db.md"], False)
    model_process(worker).send_signal(signal.SIGCONT)
    assert wait_for(lambda: recall(worker, "kafka lag") == (["queue.md"], True))


def test_vectors_outlast_a_restart_are_rebuilt_when_damaged_and_go_with_a_purge(start, home):
    first = start()
    first("warmUp", workspace=WORKSPACE)
    assert recall(first, CHINESE, wait=True) == (["day.md"], True)
    [file] = home.glob("dsh-zcode-memory/cache/meaning/*.sqlite")
    written = file.read_bytes()
    assert (recall(start(), CHINESE, wait=True), file.read_bytes()) == ((["day.md"], True), written)
    file.write_bytes(b"junk" * 2000)
    assert recall(start(), CHINESE, wait=True) == (["day.md"], True)
    first("deleteMemory", key=KEY, name="day", purge=True)
    assert cached_names(home) == ["db.md", "tone.md"]


@pytest.mark.real_processes
@watches_processes
@pytest.mark.real_processes
def test_the_model_leaves_when_idle_comes_back_and_ends_with_the_worker(start):
    worker = start(command=command_after("from zcode_memory.recall.embeddings import client; client.IDLE_SECONDS = 1"))
    assert recall(worker, CHINESE, wait=True)[1]
    wait_for(lambda: not psutil.Process(worker.process.pid).children())
    assert recall(worker, CHINESE, wait=True)[1]
    other = start()
    assert recall(other, CHINESE, wait=True)[1]
    child = model_process(other)
    other.close()
    wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


@posix("a file that can be replaced while it is open")
def test_with_a_damaged_model_recall_goes_by_words(worker, home):
    assert recall(worker, CHINESE, wait=True)[1]
    damage_model(home)
    assert recall(worker, "postgres migrations", wait=True) == (["db.md"], False)


def test_the_command_waits_for_the_model(cli):
    assert cli("recall", "--auto", "-k", KEY, CHINESE).stdout.startswith("day.md\t")


def test_waiting_for_a_model_that_is_slow_to_load_does_not_end_it(start):
    """Polled this often, it is as slow as on a busy Windows machine."""
    worker = start(
        command=command_after("from zcode_memory.recall.embeddings import client; client._POLL_SECONDS = 0.0001")
    )
    assert recall(worker, CHINESE, wait=True) == (["day.md"], True)
