"""The embedding model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.api import params
from zcode_memory.recall.embeddings.model import DOWNLOAD_BYTES, REPOSITORY
from zcode_memory.recall.embeddings.setup import ModelSetup
from zcode_memory.runtime import Call

if TYPE_CHECKING:
    from zcode_memory.api import results


def model_status(call: Call, given: params.ModelStatusParams) -> results.ModelStatus:
    return _status(ModelSetup(call))


def install_model(call: Call, given: params.InstallModelParams) -> results.ModelStatus:
    setup = ModelSetup(call)
    setup.start_install()
    return _status(setup)


def remove_model(call: Call, given: params.RemoveModelParams) -> results.ModelStatus:
    setup = ModelSetup(call)
    setup.remove()
    return _status(setup)


def _status(setup: ModelSetup) -> results.ModelStatus:
    current, installation = setup.status(), setup.installation
    status: results.ModelStatus = {
        "state": current.state,
        "name": REPOSITORY,
        "folder": str(installation.folder),
        "downloadBytes": DOWNLOAD_BYTES,
        "downloadedBytes": installation.downloaded_bytes(),
        "installedBytes": installation.installed_bytes(),
    }
    if current.problem:
        status["problem"] = current.problem
    if current.failure:
        status["error"] = current.failure.envelope()["error"]
    return status
