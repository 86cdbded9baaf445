"""Installed outside the checkout, the product still carries a memory from one conversation to the next."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.model import texts, tool
from tests.support.needs import program

REPOSITORY = Path(__file__).parents[2]


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_saved_memory_reaches_a_new_conversation(site, tmp_path, source):
    uv, clone = program("uv"), tmp_path / "clone"
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=REPOSITORY).splitlines():
        if (REPOSITORY / name).exists():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(REPOSITORY / name, clone / name)
    if source == "wheel":
        run(uv, "build", "--quiet", cwd=clone)
        [package] = (clone / "dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "copy"]):
            run("git", *command, cwd=clone)
        package = f"git+{clone.as_uri()}"
    run(uv, "venv", "--quiet", "my venv", cwd=tmp_path)
    run(uv, "pip", "install", "--quiet", "--python", "my venv", package, cwd=tmp_path)
    shutil.rmtree(clone)

    site.install(command=[tmp_path / "my venv" / "bin" / "zcode-memory"])
    with site.sdk() as dsh:
        site.turn(dsh, tool("memory_save", name="day", description="Ship on Tuesdays", type="project", body="x"))
        site.turn(dsh)
    assert "- [day](day.md) — Ship on Tuesdays" in "".join(texts(site.model.requests[-1]))
    assert list((tmp_path / "my venv").rglob("wheel-web-patch.yml"))
