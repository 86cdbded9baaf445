"""ZCode's project key: `<slug>-<hash of the folder's path>`."""

import hashlib
import posixpath
import re
import sys

from zcode_memory.enums import ErrorCode, Platform
from zcode_memory.errors import CodedError
from zcode_memory.format.text import JS_WHITESPACE, well_formed

THIS_PLATFORM = Platform.WIN32 if sys.platform == "win32" else Platform.POSIX

# As Node reads them: any run of separators may stand between a server and its share.
_WINDOWS_ROOT = re.compile(r"(?P<drive>[A-Za-z]:)\\|\\\\(?P<server>[^\\]+)\\+(?P<share>[^\\]+)")


def project_key(path: str, identity: str = "", platform: Platform = THIS_PLATFORM) -> str:
    if identity := identity.strip(JS_WHITESPACE):
        return f"project-{_hash(identity)}"
    resolved, last = _resolve_windows(path) if platform == Platform.WIN32 else _resolve_posix(path)
    slug = re.sub(r"[^a-z0-9._-]+", "-", last.lower()).strip("-")[:48]
    return f"{slug or 'project'}-{_hash(resolved)}"


def slug_of(key: str) -> str:
    return re.sub(r"-[0-9a-f]{16}\Z", "", key) or key


def _hash(text: str) -> str:
    return hashlib.sha256(well_formed(text).encode()).hexdigest()[:16]


def _resolve_posix(path: str) -> tuple[str, str]:
    if not path.startswith("/") or "\0" in path:
        raise _relative(path)
    resolved = posixpath.normpath("/" + path.lstrip("/"))
    return resolved, posixpath.basename(resolved)


def _resolve_windows(path: str) -> tuple[str, str]:
    root = _WINDOWS_ROOT.match(path.replace("/", "\\"))
    if root is None or "\0" in path:
        raise _relative(path)
    drive = root["drive"] or f"\\\\{root['server']}\\{root['share']}"
    # Node keeps the backslash of a share's root, which ntpath.normpath drops.
    below = posixpath.normpath("/" + path[root.end() :].replace("\\", "/").lstrip("/")).replace("/", "\\")
    return (drive + below).lower(), below.rpartition("\\")[2] or root["share"] or ""


def _relative(path: str) -> CodedError:
    return CodedError(ErrorCode.WORKSPACE_RELATIVE, f"The folder must be an absolute path, not {path!r}.")
