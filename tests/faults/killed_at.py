"""`killed_at.py N ARGS...` runs the real command, which gets SIGKILL just before its Nth step on the disk."""

import os
import signal
import sys

from zcode_memory.__main__ import main

STEPS = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.utime", "os.chmod", "sqlite3.connect"}
left = int(sys.argv.pop(1))


def count(event, arguments):
    global left
    if event in STEPS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        left -= 1
        if left == 0:
            os.kill(os.getpid(), signal.SIGKILL)


sys.dont_write_bytecode = True
sys.addaudithook(count)
main()
