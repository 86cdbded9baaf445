"""Which model we use, and where it is kept."""

import contextlib
import hashlib
from collections.abc import Callable
from pathlib import Path

from zcode_memory.errors import describe
from zcode_memory.store.settings import Settings, read_json, write_json

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
WEIGHTS, TOKENIZER = "model.safetensors", "sentencepiece.bpe.model"
DOWNLOADS = {
    WEIGHTS: (214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
    TOKENIZER: (5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
}
"""Each file has its size and its SHA-256."""
DOWNLOAD_BYTES = sum(size for size, _ in DOWNLOADS.values())

CHECKSUMS = "checksums.json"
CONVERTED = ("config.json", "vocabulary.json", TOKENIZER, "model.bin")


def model_folder(settings: Settings) -> Path:
    return settings.state_dir / "models" / REPOSITORY.rpartition("/")[2]


def installed_stamp(settings: Settings) -> object | None:
    """Return a value that changes whenever a file of the model does, or None if there is no model."""
    folder = model_folder(settings)
    if not folder.is_dir():
        return None
    stamps = []
    for name in (*CONVERTED, CHECKSUMS):
        with contextlib.suppress(OSError):
            info = (folder / name).stat()
            stamps.append((name, info.st_ino, info.st_size, info.st_mtime_ns))
    return tuple(stamps)


def problem_with(folder: Path, pause: Callable[[], None] = lambda: None) -> str | None:
    """Return why the model in `folder` must not be loaded, if there is a reason. This reads all of it."""
    try:
        recorded = read_json(folder / CHECKSUMS)
        if recorded.get("revision") != REVISION:
            return f"{CHECKSUMS} is missing, or is for another model"
        for name in CONVERTED:
            if checksum_of(folder / name, pause) != recorded.get(name):
                return f"{name} has changed since it was installed"
    except ValueError:
        return f"{CHECKSUMS} cannot be read"
    except OSError as error:
        return describe(error)
    return None


def record_checksums(folder: Path) -> None:
    write_json(folder / CHECKSUMS, {"revision": REVISION} | {name: checksum_of(folder / name) for name in CONVERTED})


def checksum_of(path: Path, pause: Callable[[], None] = lambda: None) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
            pause()
    return digest.hexdigest()
