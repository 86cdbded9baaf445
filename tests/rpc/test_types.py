"""The types that the contract generates, and the rules of the layers that no import shows."""

import os
import subprocess
import sys
import typing

import pytest

from contract.generate import PACKAGE, modules
from tests.support.worker import command_after
from zcode_memory.api import contract, results
from zcode_memory.job import Job
from zcode_memory.store.locks import write_lock

PLANTED = """
from zcode_memory.api import params, results
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError

def handler(given: params.SaveMemoryParams) -> results.Saved:
    print(given.descripton)
    print(CodedError("import/no-stor", ""))
    print(ErrorCode.IMPORT_NO_STOR)
    return {"key": "", "name": "", "verison": ""}
"""


def test_the_generated_modules_are_up_to_date():
    generated = modules()
    assert {path: path.read_text(encoding="utf-8") for path in generated} == generated


def test_each_handler_takes_its_own_methods_params():
    for name in contract.CONTRACT["methods"]:
        method = contract.method(name)
        assert typing.get_type_hints(method.handler, localns={"results": results})["given"] is method.params_type


def test_a_misspelt_field_or_code_fails_mypy(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", "--follow-imports=silent", "-c", PLANTED]
    env = os.environ | {"MYPYPATH": str(PACKAGE.parent)}
    output = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True).stdout
    assert {int(line.split(":")[1]) for line in output.splitlines() if ": error:" in line} == {7, 8, 9, 10}


def test_a_job_cannot_pause_under_the_write_lock(tmp_path):
    job = Job()
    with write_lock(str(tmp_path), job), pytest.raises(RuntimeError, match="write lock"):
        job.pause()
    job.pause()


def test_no_call_that_takes_the_import_lock_may_run_in_a_pause():
    methods = contract.CONTRACT["methods"]
    assert [name for name, spec in methods.items() if "progress" in spec and "priority" in spec] == []


def test_a_bug_is_answered_and_its_traceback_is_logged(start):
    broken = command_after("from zcode_memory.projects import zcode; zcode.default_zcode_root = lambda: 1 / 0")
    worker = start(command=broken, stderr=subprocess.PIPE)
    assert worker.error("status")["code"] == "internal"
    log = worker.process.communicate()[1].decode()
    assert "zcode-memory: ERROR: status met a bug\nTraceback" in log
    assert "ZeroDivisionError" in log
    worker.process.stdin = worker.process.stdout = worker.process.stderr = None
