"""Running one method, and folding every outcome into the envelope."""

import sys
import traceback
from typing import Any

from zcode_memory.errors import CodedError, io_failure
from zcode_memory.job import Job
from zcode_memory.rpc import contract
from zcode_memory.service import Call, Json, Service


def dispatch(service: Service, name: str, params: Any, job: Job) -> Json:
    try:
        method = contract.method(name)
        method.check(params)
        if job.cancelled:
            job.pause()
        return {"ok": True, "value": method.handler(Call(service, job), params)}
    except CodedError as error:
        failure = error
    except OSError as error:
        failure = io_failure(error)
    except Exception as error:
        traceback.print_exc(file=sys.stderr)
        failure = CodedError("internal", f"{type(error).__name__}: {error}"[:500])
    return failure.envelope()
