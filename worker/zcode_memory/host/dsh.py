"""Finding a dsh that we support."""

import importlib.util
import os
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from semver import Version

from zcode_memory import resources
from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError, describe
from zcode_memory.store.settings import read_json

_WHEEL_PACKAGE = "deepseek_harness_runtime"
_WHEEL_PROGRAM = "deepseek-harness-sdk-runtime"
_TIMEOUT_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Dsh:
    program: str
    home: Path

    @property
    def environment(self) -> dict[str, str]:
        # The wheel's dsh has no default home.
        return {**os.environ, "DSH_HOME": str(self.home)}

    @property
    def is_wheel(self) -> bool:
        """Tell whether this is the PyPI wheel's program, or the script that pip makes for it."""
        with open(self.program, "rb") as file:
            return _WHEEL_PROGRAM in Path(self.program).resolve().name or _WHEEL_PACKAGE.encode() in file.read(1 << 18)

    def run(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                [self.program, *arguments],
                env=self.environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise CodedError(ErrorCode.DSH_FAILED, f"Cannot run {self.program}: {describe(error)}") from None
        if done.returncode:
            raise CodedError(
                ErrorCode.DSH_FAILED, f"{self.program} {' '.join(arguments)} failed: {done.stderr.strip()[-500:]}"
            )
        return done.stdout

    def supported_version(self) -> str:
        supported = read_json(resources.BRIDGE / "package.json")["engines"]["dsh"]
        found = self.run("--version").strip().removeprefix("v")
        if not (Version.is_valid(found) and all(map(Version.parse(found).match, supported.split()))):
            message = f"{self.program} is version {found[:80]!r}, and this plugin needs dsh {supported}."
            raise CodedError(ErrorCode.DSH_UNSUPPORTED, f"{message} Update it, or name another with --dsh.")
        return found


def find_dsh(home: Path, given: str | None) -> Dsh | None:
    """The user's own dsh comes before the wheel, even when our environment's scripts are first on PATH."""
    if given:
        if not (program := _which(os.path.expanduser(given))):
            raise CodedError(ErrorCode.DSH_NOT_FOUND, f"{given} is not a program.")
        return Dsh(program, home)
    if program := _which("dsh"):
        return Dsh(program, home)
    if importlib.util.find_spec(_WHEEL_PACKAGE):
        return Dsh(str(import_module(_WHEEL_PACKAGE).bundled_runtime_path()), home)
    return None


def require_dsh(home: Path, given: str | None) -> Dsh:
    if dsh := find_dsh(home, given):
        return dsh
    raise CodedError(
        ErrorCode.DSH_NOT_FOUND,
        "There is no dsh on PATH. Name it with --dsh, or install this package with its dsh extra: "
        'uv tool install ".[dsh]" in the clone.',
    )


def _which(name: str) -> str | None:
    """Find a program on PATH. On Windows `shutil.which` tries the current folder, which may be anyone's."""
    if os.path.dirname(name):
        paths = [os.path.abspath(name)]
    else:
        ours = os.path.realpath(sysconfig.get_path("scripts"))
        folders = sorted(filter(os.path.isabs, os.get_exec_path()), key=lambda folder: os.path.realpath(folder) == ours)
        paths = [os.path.join(folder, name) for folder in folders]
    if sys.platform == "win32":
        suffixes = tuple(filter(None, os.environ.get("PATHEXT", ".EXE;.CMD").lower().split(";")))
        if not name.lower().endswith(suffixes):
            paths = [path + suffix for path in paths for suffix in suffixes]
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
