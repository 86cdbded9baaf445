"""JSON-RPC 2.0 on a pair of byte streams."""

import os
import sys
from collections.abc import Callable
from typing import Any, BinaryIO

from zcode_memory.api.contract import CONTRACT, PREFIX, method
from zcode_memory.api.dispatch import dispatch
from zcode_memory.job import Job, Pause
from zcode_memory.projects.roots import create_root
from zcode_memory.rpc import framing
from zcode_memory.rpc.scheduler import Scheduler, Task, Urgency
from zcode_memory.runtime import Options, Runtime

Json = dict[str, Any]

_PARSE_ERROR, _INVALID_REQUEST, _METHOD_NOT_FOUND = -32700, -32600, -32601
_METHODS: dict[str, Json] = {PREFIX + name: spec for name, spec in CONTRACT["methods"].items()}
_ID_TYPES = (str, int, float, type(None))

Step = Callable[[Pause], Json | None]
"""Answers one message, given the function to call at each pause."""


def serve(options: Options) -> None:
    # Whatever a library prints must not land in the protocol.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    runtime = Runtime(options)
    create_root(runtime.settings)
    for first_needed in ("context", "listProjects"):
        method(first_needed)
    Server(runtime, sys.stdin.buffer, output).run()


class Server:
    def __init__(self, runtime: Runtime, source: BinaryIO, sink: BinaryIO) -> None:
        self._runtime = runtime
        self._lines = framing.LineReader(source)
        self._sink = sink
        self._jobs: dict[Any, Job] = {}

    def run(self) -> None:
        Scheduler(self._next_task).run()

    def _next_task(self) -> Task | None:
        try:
            while (line := self._lines.read()) and line.isspace():
                pass
            if line is None:
                return None
            message = framing.parse(line)
        except framing.LineTooLongError as error:
            return self._task(*_refusal(None, _INVALID_REQUEST, str(error)))
        except ValueError as error:
            return self._task(*_refusal(None, _PARSE_ERROR, f"The line is not UTF-8 JSON: {error}"))
        except OSError:
            return None  # A caller that dies with replies unread resets the socket.
        if isinstance(message, list) and message:
            steps = [self._accept(part)[1] for part in message]
            return self._task(Urgency(), lambda pause: [reply for step in steps if (reply := step(pause))])
        return self._task(*self._accept(message))

    def _task(self, urgency: Urgency, step: Callable[[Pause], Any]) -> Task:
        return Task(urgency, lambda pause: self._send(step(pause)))

    def _accept(self, message: Any) -> tuple[Urgency, Step]:
        """Turn a message into a step. This runs as it is read, so a cancellation takes effect at once."""
        if not isinstance(message, dict) or type(message.get("id")) not in _ID_TYPES:
            return _refusal(None, _INVALID_REQUEST, "A request is an object whose id is a string or a number.")
        request_id, name, params = message.get("id"), message.get("method"), message.get("params")
        if message.get("jsonrpc") != "2.0" or not isinstance(name, str):
            return _refusal(request_id, _INVALID_REQUEST, 'A request needs "jsonrpc":"2.0" and a method name.')
        if name in _METHODS:
            urgency, step = self._call(request_id, name, {} if params is None else params)
        elif name in ("$/cancelRequest", "$/ping"):
            target = params.get("id") if name == "$/cancelRequest" and isinstance(params, dict) else None
            if isinstance(target, str | int | float) and (job := self._jobs.get(target)):
                job.cancelled = True
            urgency, step = Urgency(sys.maxsize), lambda _: {"jsonrpc": "2.0", "id": request_id, "result": None}
        else:
            urgency, step = _refusal(request_id, _METHOD_NOT_FOUND, f"There is no method {name[:100]}.")
        if "id" in message:
            return urgency, step
        return urgency, _without_reply(step)

    def _call(self, request_id: Any, name: str, params: Any) -> tuple[Urgency, Step]:
        spec = _METHODS[name]
        job = self._jobs[request_id] = Job()

        def report(done: int, total: int) -> None:
            self._runtime.progress = done, total
            if request_id is not None:
                progress = {"id": request_id, "done": done, "total": total}
                self._send({"jsonrpc": "2.0", "method": "$/progress", "params": progress})

        def step(pause: Pause) -> Json:
            job.start(pause, report if "progress" in spec else None)
            result = dispatch(self._runtime, name[len(PREFIX) :], params, job)
            if "progress" in spec:
                self._runtime.progress = None
            if self._jobs.get(request_id) is job:
                del self._jobs[request_id]
            return {"jsonrpc": "2.0", "id": request_id, "result": result}

        return Urgency(spec.get("priority", 0), "readOnly" in spec), step

    def _send(self, message: Any) -> None:
        if not message:
            return
        try:
            self._sink.write(framing.serialise(message))
            self._sink.flush()
        except OSError:
            # The caller is gone. Replies are sent only between writes to the store, so stopping here is safe.
            os._exit(0)


def _without_reply(step: Step) -> Step:
    """Drop a step's reply, since a notification gets none."""

    def run(pause: Pause) -> None:
        step(pause)

    return run


def _refusal(request_id: Any, code: int, text: str) -> tuple[Urgency, Step]:
    return Urgency(), lambda _: {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
