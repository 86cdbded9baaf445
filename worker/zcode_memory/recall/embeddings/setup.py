"""The worker installs and removes the embedding model, and reports its status."""

import time
from dataclasses import dataclass

from zcode_memory.enums import ErrorCode, ModelState
from zcode_memory.errors import CodedError
from zcode_memory.recall.embeddings import model
from zcode_memory.recall.embeddings.install_process import InstallProcess
from zcode_memory.recall.embeddings.installation import Installation
from zcode_memory.runtime import Call, Runtime

# Long enough for another process's look at the lock, and for the system to free that of a child that was stopped.
_REMOVE_WAIT_SECONDS = 0.5


@dataclass(slots=True)
class _KeptState:
    child: InstallProcess | None = None
    checked_stamp: object = None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class ModelStatus:
    state: ModelState
    problem: str | None = None
    failure: CodedError | None = None


class ModelSetup:
    def __init__(self, call: Call) -> None:
        self.installation = Installation(call.settings)
        self._settings, self._job = call.settings, call.job
        self._kept = call.kept(_kept)

    def status(self) -> ModelStatus:
        child = self._kept.child
        if child and child.is_running():
            return ModelStatus(ModelState.INSTALLING)
        # Before the stamp, so that an install that ends between the two is not taken for none.
        busy = self.installation.is_busy()
        stamp = model.installed_stamp(self._settings)
        problem = None if stamp is None else self._problem_at(stamp)
        if stamp is not None and not problem:
            self._kept.child = None
            return ModelStatus(ModelState.READY)
        if busy:
            return ModelStatus(ModelState.INSTALLING)
        state = ModelState.DAMAGED if problem else ModelState.ABSENT
        return ModelStatus(state, problem, child.failure() if child else None)

    def start_install(self) -> None:
        if self.status().state in (ModelState.ABSENT, ModelState.DAMAGED):
            self._kept.child = InstallProcess(self._settings.home)

    def remove(self) -> None:
        if self._kept.child:
            self._kept.child.stop()
            self._kept.child = None
        give_up = time.monotonic() + _REMOVE_WAIT_SECONDS

        def wait() -> None:
            if time.monotonic() > give_up:
                message = "Another process is installing the model. Stop it, or let it finish, and try again."
                raise CodedError(ErrorCode.MODEL_BUSY, message)
            self._job.pause()

        self.installation.remove(wait)

    def _problem_at(self, stamp: object) -> str | None:
        if stamp != self._kept.checked_stamp:
            self._kept.problem = model.problem_with(self.installation.folder, self._job.pause)
            self._kept.checked_stamp = stamp
        return self._kept.problem


def _kept(_: Runtime) -> _KeptState:
    return _KeptState()
