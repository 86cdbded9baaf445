import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.needs import need, program
from tests.support.stores import KEY, WORKSPACE, folder_of, put, tree
from tests.support.worker import COMMAND, obey_permissions

SAVE = {"key": KEY, "description": "D", "type": "user", "body": "x" * 20_000}


@pytest.mark.parametrize("small", ["memories", "dsh-zcode-memory", ""], ids=["root", "state", "both"])
def test_a_full_disk_is_reported_harms_nothing_and_a_rerun_finishes(start, home, root, zcode, small):
    disk = put(home / small, {})
    mounted = [
        program("unshare"),
        "-Urm",
        "sh",
        "-c",
        f'mount -t tmpfs -o size=1m x {shlex.quote(str(disk))} && exec "$@"',
        "sh",
    ]
    need(subprocess.run([*mounted, "true"], capture_output=True).returncode == 0, "user namespaces, for a small disk")
    worker = start(command=[*mounted, *COMMAND])
    worker("status")
    view = Path(f"/proc/{worker.process.pid}/root")
    folder, filler = view / folder_of(root).relative_to("/"), view / disk.relative_to("/") / "filler"
    version = worker("saveMemory", name="a", **SAVE)["version"]
    theirs = tree(put(folder_of(zcode), {"b.md": "b" * 20_000, "MEMORY.md": "- b\n"}))
    before = tree(folder)
    with pytest.raises(OSError, match="No space"):
        filler.write_bytes(bytes(2 << 20))

    error = worker.error("saveMemory", name="a", expectedVersion=version, **SAVE | {"description": "New"})
    assert error["code"] == "io/failed"
    assert "No space" in error["message"] or "disk is full" in error["message"]
    assert re.search("No space|disk is full", worker("importZcodeExecute")["errors"][0])
    assert "(a.md)" in worker("context", workspace=WORKSPACE)["text"]
    assert tree(folder) == before

    filler.unlink()
    assert worker("importZcodeExecute")["errors"] == []
    assert tree(folder) == before | theirs | {"MEMORY.md": before["MEMORY.md"] + b"- b\n"}


def test_a_read_only_root_is_read_and_refuses_writes_clearly(start, root, folder, zcode):
    before = tree(put(folder, {"a.md": "kafka", "MEMORY.md": "- a\n"}))
    put(folder_of(zcode), {"b.md": "b"})
    folders = [root, *(path for path in root.rglob("*") if path.is_dir())]
    for path in folders:
        path.chmod(0o500)
    worker = start(preexec_fn=obey_permissions)
    assert "- a" in worker("context", workspace=WORKSPACE)["text"]
    assert worker.names("recall", key=KEY, query="kafka") == ["a.md"]
    writes = {"saveMemory": SAVE | {"name": "b"}, "deleteMemory": {"key": KEY, "name": "a"}, "importZcodeExecute": {}}
    for method, params in writes.items():
        error = worker.error(method, **params)
        assert (error["code"], error["details"]) == ("io/failed", {"errno": "EACCES"})
    assert tree(folder) == before
    for path in folders:
        path.chmod(0o700)
