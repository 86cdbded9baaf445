"""Running one method, and folding every outcome into the envelope."""

import logging
from typing import Any

from zcode_memory import migration
from zcode_memory.api import contract
from zcode_memory.enums import ErrorCode, Tool
from zcode_memory.errors import CodedError, io_failure
from zcode_memory.job import Job
from zcode_memory.runtime import Call, Runtime

_log = logging.getLogger(__name__)
# Besides the read-only methods, these go on when old state cannot be migrated. The doctor may hold the cure.
_NEED_NO_MIGRATION = {"context", "recallForPrompt", "warmUp", "listFolders", "stats", "importProgress", "doctor"}


def run(runtime: Runtime, name: str, params: Any, job: Job) -> Any:
    """Run a method and return its value. Every failure is raised as a CodedError."""
    try:
        method = contract.method(name)
        given = method.parse(params)
        job.raise_if_cancelled()
        reads = method.spec.get("readOnly") or name in _NEED_NO_MIGRATION or params.get("tool") == Tool.MEMORY_SEARCH
        migration.ensure(runtime, may_fail=reads)
        return method.handler(Call(runtime, job), given)
    except CodedError:
        raise
    except OSError as error:
        failure = io_failure(error)
        _log.warning("%s failed: %s", name, failure.message)
        raise failure from None
    except Exception as error:
        _log.exception("%s met a bug", name)
        raise CodedError(ErrorCode.INTERNAL, f"{type(error).__name__}: {error}"[:500]) from None


def dispatch(runtime: Runtime, name: str, params: Any, job: Job) -> dict[str, Any]:
    try:
        return {"ok": True, "value": run(runtime, name, params, job)}
    except CodedError as error:
        return error.envelope()
