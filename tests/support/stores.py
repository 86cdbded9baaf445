"""Making and comparing memory folders."""

import os
import re
import subprocess
from datetime import date

from tests.support.needs import need_posix
from zcode_memory.format.keys import project_key

WORKSPACE = os.path.abspath("/srv/work/demo")
OTHER_WORKSPACE = os.path.abspath("/srv/other")
KEY = project_key(WORKSPACE)


def memory(description, body="Body.", kind="project", name="note"):
    return f"---\nname: {name}\ndescription: {description}\nmetadata:\n  type: {kind}\n---\n\n{body}\n"


def dated(text):
    """As a save leaves it."""
    return re.sub(r"(?m)^(  type: .*\n)", rf"\1  modified: {date.today()}\n", text, count=1)


def folder_of(root, key=KEY):
    return root / "projects" / key / "memory"


def put(folder, files, mtime=None):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if mtime is not None:
            os.utime(path, (mtime, mtime))
    return folder


def tree(top):
    """Every file's bytes, and None for every folder."""
    return {path.relative_to(top).as_posix(): path.read_bytes() if path.is_file() else None for path in top.rglob("*")}


def git(folder, *arguments):
    need_posix("git")
    settings = ["user.name=test", "user.email=test@example.com", "commit.gpgsign=false", "protocol.file.allow=always"]
    options = [word for setting in settings for word in ("-c", setting)]
    subprocess.run(["git", *options, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def git_repository(folder, *options):
    git(put(folder, {}), "init", *options)
    git(folder, "commit", "--allow-empty", "-m", "start")
    return folder


def git_worktree(parent):
    """A real repository, and a linked worktree of it."""
    main, linked = git_repository(parent / "main"), parent / "linked"
    git(main, "worktree", "add", linked)
    return main, linked
