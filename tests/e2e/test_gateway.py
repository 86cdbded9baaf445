"""dsh's HTTP gateway, as a script uses it."""

import shutil
import urllib.error

import pytest

from tests.support.examples import Examples, make_store, outcomes
from tests.support.stores import memory, put
from tests.support.worker import check_envelope
from zcode_memory.api.contract import CONTRACT


def test_every_browser_method_answers_with_one_envelope_and_its_own_codes_and_no_other_does(site, web):
    assert web.call("status")["value"]["dshHome"] == str(site.home)
    for method, spec in CONTRACT["methods"].items():
        if not spec["browser"]:
            with pytest.raises(urllib.error.HTTPError, match="404"):
                web.call(method)
            continue
        for outcome in (outcome for outcome in outcomes(method) if not outcome.endswith("/pinned")):
            for path in (site.root, site.top / ".zcode", site.home / "dsh-zcode-memory" / "ledgers"):
                shutil.rmtree(path, ignore_errors=True)
            (site.home / "dsh-zcode-memory" / "state.sqlite").unlink(missing_ok=True)
            web.call("setRoot", memoryRoot="")
            make_store(site.top, site.root)
            examples = Examples(site.top, site.root, web.call)
            params = examples.success(method) if outcome == "success" else examples.failure(method, outcome)
            envelope = check_envelope(method, web.call(method, **params))
            assert ("success" if envelope["ok"] else envelope["error"]["code"]) == outcome, method


def test_the_memory_command_shows_what_is_loaded_and_searches(site, web):
    put(site.folder, {"day.md": memory("Ship on Tuesdays", "Never Friday."), "MEMORY.md": "- [Day](day.md)\n"})
    session = web.new_session()

    def run(line):
        return web.post("commands/execute", agentId=session, line=line, submittedAttachments=[])["value"]["result"][
            "text"
        ]

    assert "- [Day](day.md)" in run("/memory")
    assert run("/memory shipping") == "day.md: Ship on Tuesdays\n  Never Friday."
    assert site.model.requests == []
