"""Listing what a source holds. Unlike the catalog, this takes every file, since attachments are worth keeping too."""

import errno
import os
import re
from typing import NamedTuple

from zcode_memory.enums import ErrorCode, LeftOutReason
from zcode_memory.errors import CodedError, describe
from zcode_memory.format.names import is_segment
from zcode_memory.store import files, layout

# Locks, and the half-written files of ZCode, dsh, editors and ourselves.
_TRANSIENT = re.compile(
    r"\.consolidate-lock|\.DS_Store|\.#.*|\.~lock\..*#|\..*\.sw[a-p]|.*\.(?:lock|tmp|tmpdir)|.*\.tmp\.\d+\.[0-9a-f]+",
    re.DOTALL,
)


class LeftOut(NamedTuple):
    key: str
    name: str
    reason: LeftOutReason


class SourceProject(NamedTuple):
    key: str
    """The key it will have in the target."""
    folder: str
    workspace: str | None = None
    """What a project of Claude Code was matched to. Its folders may be anywhere, and links must stay in each."""
    more_folders: tuple[str, ...] = ()


class Unplaced(NamedTuple):
    name: str
    folder: str
    file_count: int
    candidates: list[str]


class Source(NamedTuple):
    root: str
    """Links that lead out of this folder are not followed."""
    exists: bool
    projects: list[SourceProject]
    unplaced: list[Unplaced] | None = None
    """Only Claude Code has such projects."""
    has_memories: bool = False
    """The source is known to have memories, though there may be none to import."""


def same_folder(one: str, other: str) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def whole_store(root: str) -> Source:
    if (keys := _list_top(layout.projects_dir(root))) is None:
        return Source(root, False, [])
    return Source(root, True, [SourceProject(key, layout.memory_dir(root, key)) for key in sorted(keys)])


def one_folder(folder: str, key: str) -> Source:
    if _list_top(folder) is None:
        return Source(folder, False, [])
    return Source(folder, True, [SourceProject(key, folder)])


def _list_top(folder: str) -> list[str] | None:
    """List a source, or return None if it is absent. One that cannot be listed is an error."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise CodedError(ErrorCode.IMPORT_UNREADABLE, f"Cannot list the source: {describe(error)}.") from None


def list_files(top: str, project: SourceProject, left_out: list[LeftOut]) -> list[str]:
    """Return the names to import. All else, apart from locks and temporary files, goes into `left_out`."""
    names, pending = [], [""]
    if not files.is_inside(project.folder, top):
        left_out.append(LeftOut(project.key, "", LeftOutReason.OUTSIDE_LINK))
        return []
    while pending:
        prefix = pending.pop()
        try:
            with os.scandir(os.path.join(project.folder, prefix)) as listed:
                children = [child for child in listed if not _is_transient(child)]
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                left_out.append(LeftOut(project.key, prefix, LeftOutReason.UNREADABLE))
            continue
        for child in children:
            name = prefix + child.name
            linked = files.is_link(child.path) if child.is_dir(follow_symlinks=False) else child.is_symlink()
            if child.name == ".git":
                left_out.append(LeftOut(project.key, name, LeftOutReason.GIT))
            elif linked and not files.is_inside(child.path, top):
                left_out.append(LeftOut(project.key, name, LeftOutReason.OUTSIDE_LINK))
            elif child.is_dir(follow_symlinks=False) and not linked and name.count("/") < layout.MAX_DEPTH:
                pending.append(f"{name}/")
            elif child.is_file(follow_symlinks=False) or os.path.isfile(child.path):
                names.append(name)
            else:
                left_out.append(LeftOut(project.key, name, LeftOutReason.SPECIAL))
    if names and not is_segment(project.key):
        left_out.append(LeftOut(project.key, "", LeftOutReason.SPECIAL))
        return []
    return sorted(names)


def _is_transient(child: os.DirEntry[str]) -> bool:
    """A folder named `uv.lock` may well hold notes; only dsh's staging folders are transient."""
    return bool(_TRANSIENT.fullmatch(child.name)) and (child.name.endswith(".tmpdir") or not child.is_dir())
