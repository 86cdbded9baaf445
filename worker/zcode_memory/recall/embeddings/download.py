"""Fetching the published files from Hugging Face, or from the mirror that HF_ENDPOINT names."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx2
from huggingface_hub import constants, hf_hub_url, logging
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.file_download import http_get
from huggingface_hub.utils.tqdm import disable_progress_bars

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.recall.embeddings.model import DOWNLOADS, REPOSITORY, REVISION, checksum_of

_CURES = (
    "set HF_ENDPOINT to a mirror of Hugging Face, "
    f"or fetch {' and '.join(DOWNLOADS)} of {REPOSITORY} yourself and run `zcode-memory model install --from DIR`"
)
# The library's own blocks are of 10 MB. On a slow line the bar would stand still, and a break would lose minutes.
_BLOCK_BYTES = 1 << 18


def download(folder: Path, on_progress: Callable[[], None]) -> None:
    """Download what `folder` still lacks, and verify the checksums."""
    constants.DOWNLOAD_CHUNK_SIZE = _BLOCK_BYTES
    disable_progress_bars()
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    for name, (size, checksum) in DOWNLOADS.items():
        path = folder / name
        _complete(path, size, on_progress)
        if checksum_of(path) != checksum:
            path.unlink()
            raise _wrong_file(name)


class _PartialFile(io.BufferedWriter):
    def __init__(self, path: Path, size: int, on_progress: Callable[[], None]) -> None:
        super().__init__(io.FileIO(path, "ab"))
        self._name, self._size, self._on_progress = path.name, size, on_progress

    def write(self, block: Any) -> int:
        if self.tell() + len(block) > self._size:
            raise _wrong_file(self._name)
        written = super().write(block)
        self._on_progress()
        return written


def _complete(path: Path, size: int, on_progress: Callable[[], None]) -> None:
    """`hf_hub_download` starts afresh in each process. The call beneath it resumes, and sends no token or telemetry."""
    if path.exists() and path.stat().st_size > size:
        path.unlink()
    try:
        with _PartialFile(path, size, on_progress) as file:
            url = hf_hub_url(REPOSITORY, path.name, revision=REVISION)
            http_get(url, file, resume_size=file.tell(), expected_size=size)
    except (httpx2.HTTPError, httpx2.InvalidURL, OfflineModeIsEnabled, ValueError) as error:
        response = getattr(error, "response", None)
        raise _unreachable(str(error) if response is None else f"HTTP {response.status_code}") from None
    except CodedError:
        path.unlink()
        raise
    except OSError as error:
        if error.errno:
            raise
        # The library's complaint that the whole answer had another size, as a hotel's login page has.
        path.unlink()
        raise _wrong_file(path.name) from None


def _unreachable(cause: str) -> CodedError:
    message = f"Cannot download the model from {_source()}: {cause.rstrip('.')}. Try again to resume, or {_CURES}."
    return CodedError(ErrorCode.MODEL_DOWNLOAD_FAILED, message)


def _wrong_file(name: str) -> CodedError:
    message = f"The {name} from {_source()} is not the published one, and was deleted. Try again, or {_CURES}."
    return CodedError(ErrorCode.MODEL_CHECKSUM, message)


def _source() -> str:
    """Return the download address without the password that a mirror's may hold."""
    return constants.ENDPOINT.rpartition("@")[2]
