"""What a test needs of the machine. A user's run skips without it; CI fails."""

import os
import shutil

import pytest


def need(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return present


def program(*names):
    return need(next(filter(None, map(shutil.which, names)), None), f"{names[0]} on PATH")
