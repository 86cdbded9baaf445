"""Where Claude Code keeps a folder's memories."""

import os
import re
import string
from pathlib import Path
from typing import Any

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError
from zcode_memory.format.keys import slug_of
from zcode_memory.projects.repositories import repository_of
from zcode_memory.store import files, layout
from zcode_memory.store.settings import read_json

_MAX_NAME = 200
_BASE_36 = string.digits + string.ascii_lowercase
# What becomes of a path that starts with a separator or a drive.
_NAME = re.compile(r"(?:-|[A-Za-z]--)[A-Za-z0-9-]*")


def config_dir() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR", "").strip() or "~/.claude"))


def claude_memory_dir(workspace: str) -> Path:
    config = config_dir()
    if chosen := local_choice(workspace) or user_choice(config):
        return Path(chosen)
    folders = [layout.memory_dir(config, name_of(path)) for path in (named_after(workspace), workspace)]
    return Path(next(filter(os.path.isdir, folders), folders[0]))


def name_of(path: str) -> str:
    """Claude Code counts in UTF-16 code units, so an emoji becomes two hyphens."""
    name = re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)
    return name if len(name) <= _MAX_NAME else f"{name[:_MAX_NAME]}-{_hash(path)}"


def named_after(workspace: str) -> str:
    """Return the path that names a folder's project: its repository, or the folder itself."""
    real = os.path.realpath(workspace)
    repository = repository_of(real)
    if repository is None:
        return real
    if not (repository.is_worktree and repository.git_dir):
        return repository.top
    checkout, name = os.path.split(repository.git_dir)
    return checkout if name == ".git" else repository.git_dir


def user_choice(config: str) -> str | None:
    """Return the one memory folder that the user set for all projects, if any."""
    return _chosen_in(os.path.join(config, "settings.json"))


def local_choice(workspace: str) -> str | None:
    """Return the memory folder set for this project. As in Claude Code, the checked-in settings have no say."""
    real = os.path.realpath(workspace)
    repository = repository_of(real)
    folders = dict.fromkeys([real, repository.top, named_after(real)] if repository else [real])
    return next(filter(None, (_chosen_in(os.path.join(at, ".claude", "settings.local.json")) for at in folders)), None)


def settings_in(file: str) -> dict[str, Any]:
    """Read another program's settings, taking a file that cannot be read as empty."""
    try:
        return read_json(file)
    except (ValueError, OSError):
        return {}


def refuse_as_store(root: str, code: ErrorCode) -> None:
    """Refuse Claude Code's folder. It has the shape of a store, but its names are no folder's keys."""
    try:
        names = os.listdir(layout.projects_dir(root))
    except OSError:
        return
    is_default = os.path.realpath(root) == os.path.realpath(config_dir())
    has_keys = any(slug_of(name) != name and not name.startswith("-") for name in names)
    if not has_keys and (is_default or any(map(_NAME.fullmatch, names))):
        command = "zcode-memory import --from claude --all" + ("" if is_default else f' "{root}"')
        raise CodedError(code, f"{root} is Claude Code's folder, not a ZCode store. To import it, run `{command}`.")


def _chosen_in(file: str) -> str | None:
    value = settings_in(file).get("autoMemoryDirectory")
    if not isinstance(value, str) or "\0" in value:
        return None
    try:
        folder = os.path.normpath(os.path.expanduser(value) if value.startswith(("~/", "~\\")) else value)
        # A folder that holds the user's home is no folder of memories.
        return folder if Path(folder).is_absolute() and not files.is_inside(os.path.expanduser("~"), folder) else None
    except (ValueError, OSError):
        return None


def _hash(path: str) -> str:
    value = 0
    for unit in memoryview(path.encode("utf-16", "surrogatepass")).cast("H")[1:]:
        value = (31 * value + unit) % 2**32
    value, digits = min(value, 2**32 - value), ""
    while value:
        value, digit = divmod(value, 36)
        digits = _BASE_36[digit] + digits
    return digits or "0"
