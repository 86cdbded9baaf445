"""Running the contract's methods from the event loop."""

import asyncio
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

from zcode_memory.api.dispatch import dispatch
from zcode_memory.job import Job
from zcode_memory.runtime import Runtime

Envelope = dict[str, Any]


class _Call(NamedTuple):
    method: str
    params: dict[str, object]
    job: Job
    reply: Future[Envelope]


class Calls:
    """Calls run one at a time on one thread, as the use cases expect, while the loop stays free for pings."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._thread = ThreadPoolExecutor(1)
        self._waiting: deque[_Call] = deque()
        self._warming = Job()

    async def run(self, method: str, **params: object) -> Envelope:
        self._waiting.append(call := _Call(method, params, Job(), Future()))
        self._thread.submit(self._answer_waiting)
        try:
            return await asyncio.wrap_future(call.reply)
        except asyncio.CancelledError:
            call.job.cancelled = True
            raise

    def warm_up(self, workspace: str) -> None:
        """Many conversations search only once, so the index and the model should be ready by then."""
        self._warming.start(on_pause=lambda _: self._answer_waiting())
        self._thread.submit(dispatch, self._runtime, "warmUp", {"workspace": workspace}, self._warming)

    def close(self) -> None:
        self._warming.cancelled = True
        self._thread.shutdown(cancel_futures=True)

    def _answer_waiting(self) -> None:
        while self._waiting:
            method, params, job, reply = self._waiting.popleft()
            if reply.set_running_or_notify_cancel():
                reply.set_result(dispatch(self._runtime, method, params, job))
