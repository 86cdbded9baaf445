"""Whether the plugin would load: dsh's version, the bundle, the interpreter and the root."""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from zcode_memory import __version__
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.host import bundle
from zcode_memory.host.config import Config
from zcode_memory.host.dsh import find_dsh, require_dsh
from zcode_memory.host.profile import DESKTOP, Profile
from zcode_memory.store.settings import read_json, typed_path


class InstallCheck(NamedTuple):
    check: str
    ok: bool
    message: str


def check_installation(home: Path, profile_name: str, dsh_program: str | None, root: str) -> list[InstallCheck]:
    profile = Profile(home, profile_name)
    cure = f" Run `zcode-memory install --profile {profile_name}`."

    def dsh_version() -> str:
        if profile_name == DESKTOP and find_dsh(home, dsh_program) is None:
            return "The desktop app checks its own version."
        dsh = require_dsh(home, dsh_program)
        return f"{dsh.supported_version()} at {dsh.program}"

    return [
        _run("dsh", dsh_version, ""),
        _run("bundle", lambda: _bundle(profile), cure),
        _run("interpreter", lambda: _interpreter(profile), cure),
        _run("root", lambda: _same_root(Config(home, profile_name), root), ""),
    ]


def is_working(profile: Profile) -> bool:
    """Tell whether the plugin would load. Another environment's install of this release counts too."""
    return all(_run("", partial(check, profile), "").ok for check in (_bundle, _interpreter))


def _run(name: str, check: Callable[[], str], cure: str) -> InstallCheck:
    try:
        return InstallCheck(name, True, check())
    except (CodedError, OSError, ValueError, subprocess.SubprocessError) as error:
        return InstallCheck(name, False, f"{describe(error).rstrip('.')}.{cure}")


def _bundle(profile: Profile) -> str:
    if not profile.is_listed():
        raise ValueError(f"The profile in {profile.folder} does not list this plugin")
    if not bundle.is_this_release(profile.installed):
        raise ValueError(f"{profile.installed} is missing or from another release")
    return str(profile.installed)


def _interpreter(profile: Profile) -> str:
    python = read_json(profile.installed / bundle.INTERPRETER_FILE).get("python")
    if not isinstance(python, str):
        raise ValueError("No interpreter is recorded")
    # As the bridge starts it.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = [python, "-P", "-m", "zcode_memory", "--version"]
    done = subprocess.run(command, env=environment, capture_output=True, timeout=60)
    if done.stdout.split()[-1:] != [__version__.encode()]:
        raise ValueError(f"{python} does not run release {__version__} of the worker")
    return python


def _same_root(config: Config, root: str) -> str:
    """Check that the profile's root is the commands' root. --root or another profile can make them differ."""
    pinned = config.get("memoryRoot", "").strip()
    if pinned and typed_path(pinned, ErrorCode.ROOT_INVALID) != root:
        raise ValueError(f"This profile's memoryRoot is {pinned}, but these commands use {root}")
    return root
