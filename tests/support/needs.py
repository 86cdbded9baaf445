"""What a test needs of the machine. A user's run skips without it; CI fails."""

import os
import shutil
import sys

import pytest

WINDOWS = sys.platform == "win32"


def posix(what):
    """Marks a test that needs `what`, which Windows, or Windows under Wine, does not have."""
    return pytest.mark.skipif(WINDOWS, reason=f"needs {what}")


windows_only = pytest.mark.skipif(not WINDOWS, reason="is about Windows; .ci/wine runs it")


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return present


def program(*names):
    need_posix(names[0])
    return need(next(filter(None, map(shutil.which, names)), None), f"{names[0]} on PATH")


def need_posix(what):
    """As `posix`, from inside a helper."""
    if WINDOWS:
        pytest.skip(f"needs {what}")


def set_limit(name, value):
    """For `preexec_fn`. `name` is such as AS or CPU."""
    import resource

    resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (value, value))
