"""Starting dsh's web UI with the plugin in it."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from zcode_memory.host.checks import is_working
from zcode_memory.host.dsh import require_dsh
from zcode_memory.host.profile import Profile

_BROKEN_WHEEL = "0.2.1-rc.2"
_WHEEL_PATCH = Path(__file__).with_name("wheel-web-patch.yml")


def start_web(
    home: Path, dsh_program: str | None, dsh_arguments: Sequence[str], before_start: Callable[[], None]
) -> None:
    dsh, profile = require_dsh(home, dsh_program), Profile(home, "web")
    version = dsh.supported_version()
    if not is_working(profile):
        profile.install(dsh.program)
    before_start()
    patch = ["--patch", str(_WHEEL_PATCH)] if version == _BROKEN_WHEEL and dsh.is_wheel else []
    command = [dsh.program, "web", *patch, *dsh_arguments]
    if sys.platform == "win32":
        sys.exit(subprocess.call(command, env=dsh.environment))
    os.execve(dsh.program, command, dsh.environment)
