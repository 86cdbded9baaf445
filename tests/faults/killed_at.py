"""Answers one request with the real worker, which gets SIGKILL just before its Nth step on the disk.

Each line of input is `N REQUEST`. The worker is forked from this process, so Python starts only once.
"""

import gc
import importlib
import io
import os
import pkgutil
import signal
import sys

import filelock  # noqa: F401

import zcode_memory
from zcode_memory.__main__ import main
from zcode_memory.api import contract

STEPS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime", "os.chmod", "sqlite3.connect"}


def serve_until_step(left, request):
    def count(event, arguments):
        nonlocal left
        if event in STEPS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            left -= 1
            if left == 0:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.stdin = io.TextIOWrapper(io.BytesIO(request))
    sys.addaudithook(count)
    main()


# Whatever is not imported here is imported again in each of the hundreds of forks.
for module in pkgutil.walk_packages(zcode_memory.__path__, "zcode_memory."):
    if module.name.split(".")[1] not in ("mcp", "meaning"):
        importlib.import_module(module.name)
for name in contract.CONTRACT["methods"]:
    contract.method(name)
sys.dont_write_bytecode = True  # Writing it would count as a step.
gc.freeze()
for line in sys.stdin.buffer:
    step, _, request = line.partition(b" ")
    if os.fork() == 0:
        serve_until_step(int(step), request)
    if os.WIFSIGNALED(os.wait()[1]):
        print('{"killed": true}', flush=True)
