"""The real embedding model, fetched and installed once for each machine."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

from tests.support.needs import need
from tests.support.worker import COMMAND, clean_environment
from zcode_memory.recall.embeddings.model import (
    CHECKSUMS,
    CONVERTED,
    DOWNLOADS,
    REPOSITORY,
    REVISION,
    model_folder,
    problem_with,
)
from zcode_memory.store.settings import Settings

OPT_IN = "ZCODE_MEMORY_TEST_DOWNLOAD"
MAY_DOWNLOAD = bool(os.environ.get("CI") or os.environ.get(OPT_IN))


@cache
def published_files():
    """A folder with the files as Hugging Face has them."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    for name in DOWNLOADS:
        path = try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
        if not isinstance(path, str):
            need(MAY_DOWNLOAD, f"the embedding model; {OPT_IN}=1 lets the tests download it (209 MiB)")
            path = hf_hub_download(REPOSITORY, name, revision=REVISION, token=False)
    return Path(path).parent


@cache
def installed_model():
    """The folder of an installed model, which tests share and must not change. The command takes its own lock."""
    home = Path.home() / ".cache" / "zcode-memory-test-model"
    folder = model_folder(Settings(home))
    if problem_with(folder):
        command = [*COMMAND, "model", "install", "--from", str(published_files()), "--home", str(home)]
        subprocess.run(command, env=clean_environment(home), input=b"", stdout=subprocess.PIPE, check=True)
    return folder


def install_model(home):
    """Gives the model's folder in that dsh home. Its files may be hard links: use `damage_model` to change one."""
    source, folder = installed_model(), model_folder(Settings(home))
    staging = folder.with_name("staging")
    staging.mkdir(parents=True)
    put_file = os.link if source.stat().st_dev == staging.stat().st_dev else shutil.copyfile
    for name in (*CONVERTED, CHECKSUMS):
        put_file(source / name, staging / name)
    return staging.rename(folder)


def damage_model(home, name="model.bin"):
    path = model_folder(Settings(home)) / name
    path.unlink()
    path.write_bytes(b"damaged")
