"""dsh takes a folder by its real path, so everything else must."""

import re

import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, folder_of, memory, put
from zcode_memory.format.keys import project_key

pytestmark = posix("symbolic links")


@pytest.fixture
def real(tmp_path):
    return put(tmp_path / "real", {})


@pytest.fixture
def link(tmp_path, real):
    (tmp_path / "link").symlink_to(real)
    return tmp_path / "link"


def test_saves_imports_and_attachments_through_a_link_go_to_the_real_folders_project(
    cli, worker, root, folder, real, link
):
    put(folder, {"attached.md": "x"})
    source = put(real.parent / "source", {"imported.md": "x"})
    cli("save", "saved", "-d", "x", "-b", "x", "-w", link)
    worker("importProject", sourceDir=str(source), workspace=str(link))
    worker("attachProject", key=KEY, workspace=str(link))
    assert {"saved.md", "imported.md", "attached.md"} <= set(worker.names("listFiles", key=project_key(str(real))))
    assert not folder_of(root, project_key(str(link))).exists()


def test_claude_codes_memory_is_found_through_a_link(cli, root, real, link, tmp_path):
    put(tmp_path / ".claude" / "projects" / re.sub("[^A-Za-z0-9]", "-", str(real)) / "memory", {"a.md": "x"})
    cli("import", "--from", "claude", "--yes", "-w", link)
    assert (folder_of(root, project_key(str(real))) / "a.md").exists()


def test_key_stays_zcodes_and_says_where_conversations_save(cli, real, link):
    done = cli("key", link)
    assert (done.stdout.strip(), project_key(str(real)) in done.stderr) == (project_key(str(link)), True)
    assert cli("key", real).stderr == ""


def test_memories_under_the_links_own_key_are_reached_and_told_about_until_they_are_attached(cli, root, real, link):
    old_key = project_key(str(link))
    put(folder_of(root, old_key), {"old.md": memory("Old")})
    shown = cli("show", "old", "-w", link)
    assert (shown.stdout, f'attach {old_key} "{real}"' in shown.stderr) == (memory("Old"), True)
    cli("call", "attachProject", f'{{"key": "{old_key}", "workspace": "{link}"}}')
    listed = cli("list", "-w", link)
    assert (listed.stdout.count("old.md"), listed.stderr) == (1, "")
