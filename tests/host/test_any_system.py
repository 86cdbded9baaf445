"""The command line where Windows differs. These run everywhere, and bite under `.ci/wine`."""

import os

import pytest

from tests.support.needs import WINDOWS
from tests.support.stores import KEY, memory, put

pytestmark = pytest.mark.real_processes


def test_arguments_are_taken_as_typed(cli, folder, tmp_path):
    put(tmp_path, {"file.txt": ""})
    for number, typed in enumerate(["%USERPROFILE% $HOME *", "*", "~"]):
        cli("save", f"n{number}", "-d", "d", "-b", typed, "-k", KEY)
        assert (folder / f"n{number}.md").read_text().endswith(f"\n{typed}\n")


def test_a_pipe_gets_utf8(cli, folder):
    put(folder, {"部署.md": memory("先走灰度🙂")})
    assert "先走灰度🙂" in cli("list", "-k", KEY).stdout
    assert "没有" in cli("show", "没有", "-k", KEY, code=1).stderr


def test_a_dsh_in_the_current_folder_is_not_run(cli, tmp_path):
    def fake_dsh(folder, version):
        name, script = ("dsh.cmd", f"@echo {version}\r\n") if WINDOWS else ("dsh", f"#!/bin/sh\necho {version}\n")
        (put(folder, {name: script}) / name).chmod(0o755)
        return folder

    repository, programs = fake_dsh(tmp_path / "repository", "9.9.9"), fake_dsh(tmp_path / "programs", "8.8.8")
    path = os.pathsep.join([".", "", str(programs)])
    for named in ((), ("--dsh", "dsh")):
        assert "8.8.8" in cli("install", *named, cwd=repository, code=1, PATH=path).stderr
