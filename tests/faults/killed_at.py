"""Answers one request with the real worker, which gets SIGKILL just before its Nth step on the disk.

Each line of input is `N REQUEST`. The worker is forked from this process, so Python starts only once.
"""

import io
import os
import signal
import sys

import filelock  # noqa: F401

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


sys.dont_write_bytecode = True
for name in contract.CONTRACT["methods"]:
    contract.method(name)
for line in sys.stdin.buffer:
    step, _, request = line.partition(b" ")
    if os.fork() == 0:
        serve_until_step(int(step), request)
    if os.WIFSIGNALED(os.wait()[1]):
        print('{"killed": true}', flush=True)
