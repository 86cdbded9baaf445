import io
import json
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.needs import need, program, set_limit
from tests.support.stores import KEY, OTHER_WORKSPACE, put
from zcode_memory.rpc.framing import LineReader, LineTooLongError
from zcode_memory.rpc.server import Server
from zcode_memory.runtime import Options, Runtime

pytestmark = pytest.mark.real_processes

STATUS = {"jsonrpc": "2.0", "method": "zcodeMemory/status"}


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"{", -32700),
        (b'"\xff"', -32700),
        (b"[" * 100_000, -32700),
        (b'{"jsonrpc":"2.0","id":NaN,"method":"zcodeMemory/status"}', -32700),
        (b"[]", -32600),
        (b"3", -32600),
        (b'{"id":1,"method":"zcodeMemory/status"}', -32600),
        (b'{"jsonrpc":"2.0","id":true,"method":"zcodeMemory/status"}', -32600),
        (b'{"jsonrpc":"2.0","id":1,"method":"status"}', -32601),
    ],
    ids=range(9),
)
def test_what_is_not_a_call_gets_a_json_rpc_error_and_the_worker_goes_on(worker, line, code):
    worker.write(line + b"\n")
    assert worker.read()["error"]["code"] == code
    assert worker("status")


@pytest.mark.parametrize(
    ("params", "field"),
    [
        ({"key": KEY}, "name"),
        ({"key": KEY, "name": 3}, "name"),
        ({"key": KEY, "name": "a.md", "extra": 1}, "extra"),
        ({"name": "a.md"}, "key"),
        ({"name": "a.md", "key": KEY, "workspace": "/a"}, "key"),
    ],
)
def test_bad_params_name_the_field(worker, params, field):
    error = worker.error("readFile", **params)
    assert (error["code"], error["details"]) == ("request/invalid", {"field": field})


def test_notifications_batches_and_the_end_of_input(cli):
    unknown = {"jsonrpc": "2.0", "method": "nothing"}
    messages = [STATUS, unknown, [STATUS], [STATUS | {"id": "a"}, STATUS, 1], STATUS | {"id": None}, STATUS | {"id": 0}]
    replies = cli("serve", stdin="\ufeff" + "\r\n\n".join(map(json.dumps, messages))).stdout.splitlines()
    batch, null_id, last = map(json.loads, replies)
    assert [batch[0]["id"], batch[1]["error"]["code"], len(batch), null_id["id"], last["id"]] == [
        "a",
        -32600,
        2,
        None,
        0,
    ]


def test_requests_take_effect_in_the_order_sent_even_behind_a_long_job(worker, folder):
    put(folder, {f"n{n}.md": "x" for n in range(3000)})
    sent = [worker.send("listFiles", key=KEY, details=True)]
    for number in range(20):
        sent.append(worker.send("writeFile", key=KEY, name=f"w{number}.md", content="x", expectedVersion=None))
        sent.append(worker.send("readFile", key=KEY, name=f"w{number}.md"))
    worker.process.stdin.close()
    replies = [json.loads(line) for line in worker.process.stdout]
    worker.process.stdin = None
    assert [(reply["id"], reply["result"]["ok"]) for reply in replies] == [(number, True) for number in sent]
    assert worker.process.wait() == 0


def test_a_cold_recall_holds_up_neither_a_context_nor_a_ping(worker, folder):
    put(folder, {f"n{n}.md": " ".join(f"word{n}x{m}" for m in range(300)) for n in range(500)})
    worker("status")
    recall = worker.send("recall", key=KEY, query="word1x1")
    worker.write(b'{"jsonrpc":"2.0","id":"ping","method":"$/ping"}\n')
    context = worker.send("context", workspace=OTHER_WORKSPACE)
    assert [worker.read()["id"] for _ in range(3)] == ["ping", context, recall]


@pytest.mark.parametrize("locale", ["C", "zh_CN.GBK"])
def test_text_and_names_survive_any_locale_and_a_character_split_across_reads(start, folder, tmp_path, locale):
    if locale != "C":
        made = subprocess.run(
            [program("localedef"), "-f", "GBK", "-i", "zh_CN", tmp_path / locale], capture_output=True
        )
        need(made.returncode == 0, "the locales package")
    worker = start(env={"LC_ALL": locale, "LOCPATH": str(tmp_path), "PYTHONUTF8": "0"})
    params = {"key": KEY, "name": "中文🙂.md", "content": "中文🙂", "expectedVersion": None}
    line = json.dumps(STATUS | {"id": 0, "method": "zcodeMemory/writeFile", "params": params}, ensure_ascii=False)
    worker("status")
    for byte in f"{line}\n".encode():
        worker.write(bytes([byte]))
        time.sleep(0.0005)
    assert worker.read()["result"]["ok"]
    assert (folder / "中文🙂.md").read_bytes() == "中文🙂".encode()
    assert "中文🙂.md" in worker.names("searchFiles", key=KEY, query="文🙂")


def test_an_endless_line_is_refused_at_once_and_is_not_held_in_memory(start):
    worker = start(preexec_fn=lambda: set_limit("AS", 300 << 20))
    worker.write(b"x" * (33 << 20))
    assert "32 MiB" in worker.read()["error"]["message"]
    for _ in range(600):
        worker.write(b"x" * (1 << 20))
    worker.write(b"\n")
    assert worker("status")


@given(st.lists(st.binary(max_size=20).filter(lambda line: b"\n" not in line)), st.integers(1, 16))
def test_the_line_reader_gives_or_refuses_each_line_once(lines, limit):
    reader = LineReader(io.BytesIO(b"".join(line + b"\n" for line in lines)), limit)
    for line in lines:
        if len(line) > limit:
            with pytest.raises(LineTooLongError):
                reader.read()
        else:
            assert reader.read() == line + b"\n"
    assert reader.read() is None


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["jsonrpc", "id", "method", "params"]), inner),
    max_leaves=6,
)


@given(st.lists(st.binary() | JSON.map(lambda value: json.dumps(value).encode())))
def test_any_input_gets_only_json_replies_and_the_next_call_works(tmp_path, lines):
    output = io.BytesIO()
    source = io.BytesIO(b"\n".join([*lines, json.dumps(STATUS | {"id": "last"}).encode()]))
    Server(Runtime(Options(tmp_path, watch=False)), source, output).run()
    replies = [json.loads(line) for line in output.getvalue().split(b"\n")[:-1]]
    assert replies[-1]["result"]["ok"]
