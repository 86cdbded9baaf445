"""Which keys and file names are accepted, and which the agent may write."""

import re
import sys

from zcode_memory.enums import ErrorCode
from zcode_memory.errors import CodedError

INDEX = "MEMORY.md"

# Surrogates stand for bytes that are not UTF-8. On Windows a colon names a drive or a hidden stream.
_UNUSABLE = re.compile("[\0\\\\/\ud800-\udfff" + (":]" if sys.platform == "win32" else "]"))
_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f<>:"|?*]|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:[./]|$)', re.IGNORECASE)
_INVISIBLE = re.compile("[\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]")
_SYNC_CONFLICT = re.compile(r"\.sync-conflict-|\([^()]*(?:conflicted copy|冲突副本)", re.IGNORECASE)
_MAX_SEGMENT_BYTES = 255
_MAX_DEPTH = 32

# Folders whose contents other tools may run or obey. The list is ZCode's.
_PROTECTED = {
    *(".git", "hooks", ".husky", ".githooks", "node_modules", ".vscode", ".idea", "head", "config", "objects"),
    *("refs", ".claude", ".zcode", "skills", "commands", "agents", ".cargo", ".devcontainer", ".yarn", ".mvn"),
}


def is_segment(text: str) -> bool:
    return text not in ("", ".", "..") and not _UNUSABLE.search(text)


def is_markdown(name: str) -> bool:
    return name[-3:].lower() == ".md"


def is_index(name: str) -> bool:
    """ZCode counts no `MEMORY.md`, at any depth, as a memory."""
    return name.rpartition("/")[2] == INDEX


def is_sync_conflict(name: str) -> bool:
    """Tell whether this is the losing copy that Syncthing, Dropbox or Nextcloud leaves beside a file."""
    return bool(_SYNC_CONFLICT.search(name))


def is_memory(name: str) -> bool:
    """Tell whether a listed file belongs in the index and in recall."""
    return not (is_index(name) or is_sync_conflict(name))


def is_name(name: str) -> bool:
    return is_markdown(name) and all(is_segment(part) and part != ".git" for part in name.split("/"))


def check_key(key: str) -> str:
    if not is_segment(key) or len(key.encode()) > _MAX_SEGMENT_BYTES:
        raise CodedError(
            ErrorCode.PROJECT_INVALID_KEY, f"{key[:300]!r} is not a project key: a key is one folder name."
        )
    return key


def check_name(name: str) -> str:
    if not is_name(name):
        raise CodedError(
            ErrorCode.FILE_INVALID_NAME, f"{name[:300]!r} is not a .md path inside the project's memory folder."
        )
    return name


def with_suffix(name: str) -> str:
    return check_name(name if is_markdown(name) or not name.rpartition("/")[2].strip(". ") else f"{name}.md")


def check_new_name(name: str) -> None:
    """Hold a file that we create to what ZCode lists and every system can store."""
    if not name.endswith(".md"):
        problem = "ZCode only lists names that end in lowercase .md"
    elif _UNPORTABLE.search(name):
        problem = 'Windows cannot store it; avoid < > : " | ? * and device names such as con'
    elif any(len(part.encode()) > _MAX_SEGMENT_BYTES for part in name.split("/")):
        problem = f"it is longer than {_MAX_SEGMENT_BYTES} bytes"
    elif name.count("/") > _MAX_DEPTH:
        problem = f"it is more than {_MAX_DEPTH} folders deep"
    elif any(map(is_markdown, name.split("/")[:-1])):
        problem = "a folder whose name ends in .md would be in the way of that file"
    elif any(part.lower().startswith(".dsh-zcode-memory") for part in name.split("/")):
        problem = "that name is kept for our temporary files"
    elif name != INDEX and name.lower() == INDEX.lower():
        problem = f"it is the same file as {INDEX} on Windows and macOS"
    else:
        return
    raise CodedError(ErrorCode.FILE_INVALID_NAME, f"Cannot create {name[:300]!r}: {problem}.")


def agent_may_write(name: str) -> bool:
    """Apply ZCode's `memory.file.markdown` rule to a normalised path below the memory folder."""
    segments = (_INVISIBLE.sub("", part.lower()).partition(":")[0].rstrip(". ") for part in re.split(r"[\\/]", name))
    return name.endswith(".md") and _PROTECTED.isdisjoint(segments)
