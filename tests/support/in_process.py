"""The command and the worker inside the test's own process, which saves starting Python for each."""

import contextlib
import gc
import io
import json
import logging
import os
import socket
import subprocess
import sys
import tempfile
from unittest import mock

import pytest

from tests.support.worker import Caller, check_envelope, clean_environment
from zcode_memory.__main__ import main
from zcode_memory.api.dispatch import dispatch
from zcode_memory.job import Job
from zcode_memory.rpc import framing, server


class StandInProcess(contextlib.ExitStack):
    """What a process gives its code: an environment, and an end to its children and inotify descriptors."""

    def __init__(self, environment):
        super().__init__()
        self._environment = environment
        if sys.platform == "win32":
            self.callback(gc.collect)  # A file that garbage holds open cannot be deleted there.

    @contextlib.contextmanager
    def running(self):
        with contextlib.ExitStack() as patches:
            patches.callback(_set_environment, dict(os.environ))
            _set_environment(self._environment)
            patches.enter_context(mock.patch.object(tempfile, "tempdir", None))
            patches.enter_context(mock.patch.object(os, "execve", _refuse))
            patches.enter_context(mock.patch.object(socket, "getaddrinfo", _refuse))
            patches.enter_context(self._ending(subprocess.Popen, _end_child))
            if sys.platform == "linux":
                from inotify_simple import INotify

                patches.enter_context(self._ending(INotify, INotify.close))
            yield

    def _ending(self, kind, end):
        """Has `close` call `end` with each instance of `kind` that is made meanwhile."""
        initialise = kind.__init__

        def initialise_and_note(instance, *args, **options):
            initialise(instance, *args, **options)
            self.callback(end, instance)

        return mock.patch.object(kind, "__init__", initialise_and_note)

    def run(self, args, stdin=b""):
        """The real entry point, with pipes for its streams. An exception that escapes it fails the test."""
        stdout, stderr, code = _pipe(), _pipe(errors="backslashreplace"), 0
        streams = mock.patch.multiple(
            sys, argv=["zcode-memory", *args], stdin=_pipe(stdin), stdout=stdout, stderr=stderr
        )
        # Without pytest's handlers, the command sets up its own.
        with self.running(), streams, mock.patch.object(logging.root, "handlers", []):
            try:
                main()
            except SystemExit as end:
                code = end.code or 0
        return subprocess.CompletedProcess(args, code, stdout.buffer.getvalue(), stderr.buffer.getvalue())


def _pipe(data=b"", errors="strict"):
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", errors=errors, write_through=True)


def _set_environment(wanted):
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - os.environ.items())


def _refuse(*_, **__):
    pytest.fail("Only a process of its own may exec or use the network. Mark the test `real_processes`.")


def _end_child(child):
    child.kill()
    child.wait()


def run_command(args, stdin, cwd, env):
    with contextlib.chdir(cwd), StandInProcess(env) as process:
        return process.run(args, stdin)


class InProcessWorker(Caller):
    """Starts as `serve` does, and then hands each call to `dispatch`, through the wire's JSON."""

    def __init__(self, home, *args, env=None):
        self._process = StandInProcess(clean_environment(home.parent, DSH_HOME=str(home), **(env or {})))
        with mock.patch.object(server, "Server") as stub:
            done = self._process.run(["serve", *map(str, args)])
        assert done.returncode == 0, done.stderr
        self._app = stub.call_args.args[0]

    def envelope(self, method, /, **params):
        with self._process.running():
            reply = dispatch(self._app, method, framing.parse(json.dumps(params).encode()), Job())
        return check_envelope(method, json.loads(framing.serialise(reply)))

    def close(self):
        self._app = None
        self._process.close()
