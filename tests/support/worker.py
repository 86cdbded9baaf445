"""The real worker process. Every reply is checked against the contract."""

import ctypes
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

from tests.support.needs import need_posix
from zcode_memory.api.contract import CONTRACT, PREFIX

COMMAND = [sys.executable, "-m", "zcode_memory"]
# With an empty home, dsh would unpack 80 MB and compile its code again.
_DSH_CACHE = str(Path.home() / ".cache" / "zcode-memory-test-dsh")
_CACHES = {"PKG_NATIVE_CACHE_PATH": _DSH_CACHE, "NODE_COMPILE_CACHE": _DSH_CACHE}


def command_after(statement):
    """The real command, after a line of Python."""
    return [sys.executable, "-c", f"{statement}\nfrom zcode_memory.__main__ import main\nmain()"]


def validator_for(schema):
    """Another library than the worker's."""
    return Draft202012Validator({**schema, "$defs": CONTRACT["$defs"]})


@cache
def result_validator(method):
    return validator_for(CONTRACT["methods"][method]["result"])


def check_envelope(method, envelope):
    if envelope["ok"]:
        assert envelope.keys() == {"ok", "value"}
        result_validator(method).validate(envelope["value"])
    else:
        error = envelope["error"]
        assert error.keys() == {"code", "message", "details"}
        assert error["code"] in CONTRACT["commonErrors"] + CONTRACT["methods"][method]["errors"], error
        assert error["message"]
    return envelope


def clean_environment(user_home, **extra):
    """No setting of the person running the tests may lead to their real memories."""
    dropped = ("ZCODE_", "DSH_", "CLAUDE_", "DEEPSEEK_", "PYTHONUTF8")
    dropped += ("PYTHONDONTWRITEBYTECODE",)  # Each process would compile all that it imports.
    kept = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
    offline = {"DSH_TELEMETRY_DISABLED": "1", "DEEPSEEK_BASE_URL": "http://127.0.0.1:9"}
    offline["HF_ENDPOINT"] = "http://127.0.0.1:9"
    return {**kept, **offline, **_CACHES, "HOME": str(user_home), "USERPROFILE": str(user_home), **extra}


def obey_permissions():
    """For `preexec_fn`: without these two capabilities, even root is held to a file's mode."""
    if os.geteuid() == 0:
        drop_from_bounding_set, dac_override, dac_read_search = 24, 1, 2
        for capability in (dac_override, dac_read_search):
            ctypes.CDLL(None).prctl(drop_from_bounding_set, capability, 0, 0, 0)


class WorkerDiedError(Exception):
    pass


class Caller:
    """Shorthands over `envelope`."""

    def __call__(self, method, /, **params):
        envelope = self.envelope(method, **params)
        assert envelope["ok"], envelope
        return envelope["value"]

    def error(self, method, /, **params):
        envelope = self.envelope(method, **params)
        assert not envelope["ok"], envelope
        return envelope["error"]

    def names(self, method, /, **params):
        value = self(method, **params)
        return [row["name"] for row in value["memories" if method == "recall" else "files"]]


class Worker(Caller):
    def __init__(self, home, *args, env=None, command=COMMAND, **popen):
        if "preexec_fn" in popen:
            need_posix("resource limits or POSIX permissions")
        self.notifications = []
        self._last_id = 0
        self.process = subprocess.Popen(
            [*command, "serve", *args],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=clean_environment(home.parent, DSH_HOME=str(home), **(env or {})),
            **popen,
        )

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, method, /, **params):
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": PREFIX + method, "params": params}
        self.write(json.dumps(request).encode() + b"\n")
        return self._last_id

    def cancel(self, request_id):
        self.write(b'{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":%d}}\n' % request_id)

    def read(self):
        line = self.process.stdout.readline()
        if not line:
            raise WorkerDiedError
        return json.loads(line)

    def reply(self):
        while "method" in (message := self.read()):
            self.notifications.append(message)
        return message

    def envelope(self, method, /, **params):
        request_id = self.send(method, **params)
        reply = self.reply()
        assert reply["id"] == request_id
        return check_envelope(method, reply["result"])

    def close(self):
        self.process.kill()
        self.process.communicate()
