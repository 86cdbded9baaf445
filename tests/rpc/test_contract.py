"""Every method has a handler, docs, and a stdio transcript of its success and of each failure."""

import json
import re
import shutil

import pytest
from filelock import FileLock
from jsonschema import Draft202012Validator

from tests.support.examples import HUGE, Examples, make_store, outcomes
from tests.support.needs import posix
from tests.support.secrets import VALUES
from tests.support.stores import KEY, put
from tests.support.worker import command_after
from zcode_memory import __version__, resources
from zcode_memory.api.contract import CONTRACT, PREFIX
from zcode_memory.format.keys import project_key
from zcode_memory.store.locks import WRITE_LOCK


def transcript(method, params, envelope, top):
    request = {"jsonrpc": "2.0", "id": 1, "method": PREFIX + method, "params": params}
    lines = [
        json.dumps(message, ensure_ascii=False)
        for message in (request, {"jsonrpc": "2.0", "id": 1, "result": envelope})
    ]
    text = f"→ {lines[0]}\n← {lines[1]}".replace(HUGE, "<over 5 MiB>").replace(str(top), "<top>")
    varying = {
        project_key(str(top / "renamed")): "<key>",
        r"\d{4}-\d\d-\d\dT[\d-]+Z": "<import>",
        r"\b[0-9a-f]{12}\b": "<revision>",
        r'(?<="planId": ")[0-9a-f]{16}': "<plan>",
        VALUES["GitHub token"]: "<token>",
        r'(?<="new\.md", "version": ")\w+|(?<=tool\.md \(version )\w+': "<of today>",
        r'(?<="atMs": )\d+|(?<="ageDays": )\d+|(?<="contextCharacters": )\d+|\d+(?= days)': "0",
        r'(?<="ticket": ")[0-9a-f]{16}': "<ticket>",
        r"<project-memory>.*</project-memory>": "<see the agent's snapshots>",
    }
    if method == "editMemory" and envelope["ok"]:
        varying[envelope["value"]["version"]] = "<of today>"
    for pattern, placeholder in varying.items():
        text = re.sub(pattern, placeholder, text)
    return text


@posix("the paths that the transcripts show")
@pytest.mark.parametrize("method", CONTRACT["methods"])
def test_transcripts(start, worker, tmp_path, root, snapshot, method):
    worker("status")
    for outcome in outcomes(method):
        for path in tmp_path.iterdir():
            shutil.rmtree(path)
        make_store(tmp_path, root)
        examples = Examples(tmp_path, root, worker.envelope)
        params = examples.success(method) if outcome == "success" else examples.failure(method, outcome)
        answering = start("--root", root, "--auto-learn") if outcome.endswith("/pinned") else worker
        envelope = answering.envelope(method, **params)
        assert ("success" if envelope["ok"] else envelope["error"]["code"]) == outcome
        assert transcript(method, params, envelope, tmp_path) == snapshot(name=outcome)


@posix("the paths that the transcripts show")
def test_transcripts_of_the_errors_that_any_method_may_give(worker, tmp_path, home, root, snapshot):
    def record(method, **params):
        envelope = worker.envelope(method, **params)
        assert transcript(method, params, envelope, tmp_path) == snapshot(name=envelope["error"]["code"])

    worker("status")
    put(root / "projects", {"blocked": "a file"})
    record("writeFile", key="blocked", name="a.md", content="", expectedVersion=None)
    linked = put(tmp_path / "linked", {})
    worker("linkProject", workspace=str(put(tmp_path / "renamed", {})), folder=str(linked))
    linked.rmdir()
    record("context", workspace=str(tmp_path / "renamed"))
    shutil.rmtree(root)
    put(home, {"memories": "a file"})
    record("status")
    put(home, {"dsh-zcode-memory.json": "[]"})
    record("status")


@posix("the paths that the transcripts show")
def test_transcripts_of_a_write_that_waits_for_another_process(start, tmp_path, root, folder, snapshot):
    worker = start(command=command_after("from zcode_memory.store import locks; locks.WRITE_WAIT_SECONDS = 1"))
    params = {"key": KEY, "name": "a.md", "content": "", "expectedVersion": None}
    with FileLock(root / WRITE_LOCK):
        worker.cancel(worker.send("writeFile", **params))
        envelopes = [worker.reply()["result"], worker.envelope("writeFile", **params)]
    for code, envelope in zip(("request/cancelled", "store/busy"), envelopes, strict=True):
        assert envelope["error"]["code"] == code
        assert transcript("writeFile", params, envelope, tmp_path) == snapshot(name=code)
    assert list(folder.iterdir()) == []


def test_the_contract_is_a_valid_schema_and_explains_every_code_it_uses():
    specs = CONTRACT["methods"].values()
    tools = [tool["parameters"] for tool in CONTRACT["tools"].values()]
    for schema in [CONTRACT, *tools, *(spec[part] for spec in specs for part in ("params", "result"))]:
        Draft202012Validator.check_schema(schema)
    used = [code for spec in specs for code in spec["errors"]] + CONTRACT["commonErrors"] + CONTRACT["commandErrors"]
    assert set(used) == set(CONTRACT["errors"])


def test_the_bridge_has_the_workers_version():
    assert json.loads((resources.BRIDGE / "package.json").read_text())["version"] == __version__
