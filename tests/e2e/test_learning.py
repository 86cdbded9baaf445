"""Learning after a turn, in real dsh."""

import json
import threading

from tests.support.dsh import Web
from tests.support.model import OVERFLOW, texts, tool
from tests.support.stores import put
from tests.support.waiting import wait_for

WORDS = "From now on, releases ship on Tuesdays."
PRIVATE = "My diagnosis came back, so I always work in the mornings."
DAY = {"name": "day", "type": "project", "description": "Ship on Tuesdays", "body": "Tuesdays.", "quote": WORDS}
LEARNT = json.dumps({"memories": [DAY]})


def test_under_sdk_it_is_off_until_set_and_then_outlasts_a_failure_a_compaction_and_a_restart(site):
    site.install()
    model = site.model
    with site.sdk() as dsh:
        site.turn(dsh, prompt="Kafka carries all our orders.")
    assert model.side_requests == []
    site.configure(autoLearn=True, rows=[{"id": "compaction-basic", "config": {"retainTokens": 50}}])
    put(site.workspace, {"notes.txt": "Output of a tool."})
    model.side_script.extend([OVERFLOW, "No JSON here.", LEARNT])
    with site.sdk() as dsh:
        model.input_tokens = 990_000
        site.turn(dsh, "Noted. " * 200, prompt=WORDS, session="one")
        site.turn(dsh, tool("read", file_path="notes.txt"), prompt="ok", session="one")
    assert (len(model.side_requests), model.compactions > 0, site.folder.exists()) == (2, True, False)
    for _ in range(2):
        with site.sdk() as dsh:
            dsh.resume_session("one")
            site.turn(dsh, prompt="thanks", session="one")
    assert "Tuesdays" in (site.folder / "day.md").read_text()
    assert len(model.side_requests) == 3
    for request in model.side_requests:
        assert (request["model"], request.get("tools") or []) == (model.requests[0]["model"], [])
        assert WORDS in texts(request)[0]
        assert "Output of a tool" not in json.dumps(request)


def test_a_subagents_task_is_not_the_users_words(site):
    site.install()
    site.configure(autoLearn=True)
    requests = site.model.requests
    with site.sdk() as dsh:
        site.model.script.append(tool("subagent", description="Look", prompt=WORDS))
        dsh.run("Delegate.", session_id="one")
        # The parent is woken once the subagent's turn has ended.
        wait_for(lambda: len(requests) >= 4)
    assert any(WORDS in "".join(texts(request)) for request in requests)
    assert site.model.side_requests == []


def test_in_the_web_ui_it_is_on_and_no_turn_waits_for_it(site):
    release = threading.Event()
    site.model.side_script.append(lambda _: release.wait(60) and LEARNT)
    web = Web(site)
    try:
        session = web.new_session()
        web.turn(session, prompt=WORDS)
        wait_for(lambda: site.model.side_requests)
        web.turn(session, tool("write", file_path=str(site.folder / "own.md"), content="x"))
        release.set()
        wait_for((site.folder / "day.md").exists)
        events = web.call("log", conversation=session)["value"]["events"]
    finally:
        release.set()
        web.close()
    assert [(event["kind"], event["via"]) for event in events] == [
        ("saved", "learning"),
        ("asked", "learning"),
        ("saved", "agent"),
    ]
    assert events[1]["usage"] == {"inputTokens": 10, "outputTokens": 1}


def test_a_turn_behind_a_slow_call_is_not_skipped_with_a_later_one_in_which_the_agent_saves(site):
    release, model = threading.Event(), site.model
    model.side_script.extend([lambda _: release.wait(60) and '{"memories": []}', LEARNT])
    web = Web(site)
    try:
        session = web.new_session()
        web.turn(session, prompt="Please explain the checkout module.")
        wait_for(lambda: model.side_requests)
        web.turn(session, prompt=WORDS)
        save = tool("memory_save", name="queue", description="Kafka carries orders", type="project", body="Kafka.")
        web.turn(session, save, prompt="Remember that Kafka carries orders.")
        release.set()
        wait_for((site.folder / "day.md").exists)
        assert "Remember that" not in texts(model.side_requests[1])[0]
    finally:
        release.set()
        web.close()


def test_switching_learning_on_during_an_answer_does_not_send_that_turn(site):
    web = Web(site)
    try:
        session = web.new_session()
        web.call("setLearning", enabled=False)
        answer = tool("memory_search", query="mornings")
        web.turn(session, lambda _: web.call("setLearning", enabled=True) and answer, prompt=PRIVATE)
        web.turn(session, prompt=WORDS)
        wait_for(lambda: any(WORDS in texts(request)[0] for request in site.model.side_requests))
    finally:
        web.close()
    assert "diagnosis" not in json.dumps(site.model.side_requests)
