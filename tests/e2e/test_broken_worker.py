"""dsh and its turns outlive whatever happens to the worker."""

import os
import signal
import sys

import psutil
import pytest

from tests.support.dsh import Web, has_ended, workers_under
from tests.support.model import texts, tool
from tests.support.waiting import wait_for

BROKEN = {
    "missing": (None, "worker/unavailable", "ENOENT"),
    "dies": ("echo 'No module named zcode_memory' >&2; exit 1", "worker/unavailable", "No module named zcode_memory"),
    "hangs": ("exec sleep 30", "worker/timeout", "stopped answering"),
    "junk": ("exec yes junk", "worker/unavailable", "not JSON-RPC"),
}


def break_worker(site, how, profile):
    site.install(profile)
    python, script = site.top / "python", BROKEN[how][0]
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    site.use_interpreter(python, profile)


@pytest.mark.parametrize("how", BROKEN)
def test_the_turn_goes_on_and_workspace_writes_work(site, how):
    break_worker(site, how, "sdk")
    with site.sdk() as dsh:
        _, denied, saved = site.turn(
            dsh,
            tool("write", file_path="code.py", content="x"),
            tool("write", file_path=str(site.folder / "a.md"), content="x"),
            tool("memory_save", name="a", description="A", type="user", body="x"),
        )
    assert (site.workspace / "code.py").read_text() == "x"
    assert "file access denied" in denied
    assert "memory worker" in saved


def test_the_gateway_names_the_cause_and_the_cure_and_recovers_without_a_restart(site, web):
    for how, (_, code, cause) in BROKEN.items():
        break_worker(site, how, "web")
        for worker in web.workers():
            worker.kill()
        error = wait_for(lambda cause=cause: cause in str(reply := web.call("status")) and reply)["error"]
        assert error["code"] == code
        assert "zcode-memory install" in error["message"]
    site.use_interpreter(sys.executable, "web")
    assert wait_for(lambda: web.call("status")["ok"])


def test_a_killed_worker_is_back_for_the_next_turn_and_has_no_provider_key(site):
    site.install()
    with site.sdk(OPENAI_API_KEY="scripted", SOME_TOKEN="scripted") as dsh:
        site.turn(dsh)
        [worker] = [w for w in workers_under(os.getpid()) if f"--home={site.home}" in w.cmdline()]
        assert "scripted" not in str(worker.environ())
        worker.kill()
        wait_for(lambda: not psutil.pid_exists(worker.pid))
        site.turn(dsh)
    assert any("<project-memory>" in text for text in texts(site.model.requests[-1]))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_ending_dsh_leaves_no_orphan(site, how):
    web = Web(site)
    try:
        assert web.call("status")["ok"]
        [worker] = web.workers()
        web.process.send_signal(how)
        assert wait_for(lambda: has_ended(worker))
    finally:
        web.close()


def test_switching_the_plugin_off_while_dsh_runs_ends_the_worker_and_the_allowance(site, web):
    session = web.new_session()
    web.turn(session, tool("write", file_path=str(site.folder / "a.md"), content="x"))
    [worker] = web.workers()
    site.configure("web", enabled=False)
    wait_for(lambda: has_ended(worker))
    web.turn(session, tool("write", file_path=str(site.folder / "b.md"), content="x"))
    assert [path.name for path in site.folder.iterdir()] == ["a.md"]
    site.configure("web")
    wait_for(web.workers)
    assert web.call("status")["ok"]
