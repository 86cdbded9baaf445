"""The files that dsh loads: the bridge, the contract, and a note of the interpreter that runs the worker."""

import shutil
import sys
from pathlib import Path

import orjson

from zcode_memory import resources
from zcode_memory.store import files

NAME = "dsh-zcode-memory"
INTERPRETER_FILE = "worker.json"


def bundle_files() -> dict[str, bytes]:
    bridge = resources.BRIDGE
    paths = [bridge / "package.json", bridge / "cordis.patch.yml", bridge / "client.js", *bridge.glob("host/*.js")]
    return {
        **{path.relative_to(bridge).as_posix(): path.read_bytes() for path in paths},
        "contract.json": resources.CONTRACT.read_bytes(),
        # Not resolved: the link inside a virtual environment is what selects that environment.
        INTERPRETER_FILE: orjson.dumps({"python": sys.executable}),
    }


def is_this_release(folder: Path) -> bool:
    wanted = bundle_files()
    return all(files.read_bytes(folder / name) == wanted[name] for name in wanted.keys() - {INTERPRETER_FILE})


def write_bundle(folder: Path) -> None:
    """Replace whatever is in the folder, the JavaScript plugin included, once the new files are complete."""
    staging = folder.with_name(f".{folder.name}.new")
    remove(staging)
    for name, data in bundle_files().items():
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        (staging / name).write_bytes(data)
    remove(folder)
    staging.rename(folder)


def remove(folder: Path) -> None:
    """A link, which may lead to someone's checkout, is removed and not followed."""
    if folder.resolve() != folder.parent.resolve() / folder.name or folder.is_symlink() or folder.is_file():
        folder.unlink()
    elif folder.exists():
        shutil.rmtree(folder)
