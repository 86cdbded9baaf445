"""Running the contract's methods from the event loop."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from zcode_memory.api.dispatch import dispatch
from zcode_memory.app.wiring import Application
from zcode_memory.job import Job

Envelope = dict[str, Any]


class Calls:
    """One at a time and on one thread, as the use cases expect, while the loop stays free to answer pings."""

    def __init__(self, app: Application) -> None:
        self._app = app
        self._thread = ThreadPoolExecutor(1)
        self._warming = Job()

    async def run(self, method: str, **params: object) -> Envelope:
        job = Job()
        try:
            return await asyncio.wrap_future(self._submit(method, params, job))
        except asyncio.CancelledError:
            job.cancelled = True
            raise

    def warm_up(self, workspace: str) -> None:
        """Many conversations search only once, so the index and the model should be ready by then."""
        self._submit("warmUp", {"workspace": workspace}, self._warming)

    def close(self) -> None:
        self._warming.cancelled = True
        self._thread.shutdown(cancel_futures=True)

    def _submit(self, method: str, params: dict[str, object], job: Job) -> Future[Envelope]:
        def call() -> Envelope:
            job.start()
            return dispatch(self._app, method, params, job)

        return self._thread.submit(call)
