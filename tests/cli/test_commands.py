import json
import os
import re
import subprocess

import pytest

from tests.support.needs import need_posix, posix
from tests.support.stores import KEY, WORKSPACE, dated, folder_of, memory, put, tree
from tests.support.worker import COMMAND, clean_environment
from zcode_memory import __version__


def on_a_terminal(home, *args, typed=""):
    need_posix("a pseudo-terminal")
    terminal, child_end = os.openpty()
    env = clean_environment(home.parent, DSH_HOME=str(home), COLUMNS="120", TERM="xterm")
    process = subprocess.Popen([*COMMAND, *args], stdin=child_end, stdout=child_end, stderr=child_end, env=env)
    os.close(child_end)
    os.write(terminal, typed.encode())
    output = b""
    try:
        while chunk := os.read(terminal, 65536):
            output += chunk
    except OSError:
        os.close(terminal)
    assert process.wait() == 0, output
    return output.decode()


def test_the_life_of_a_memory_in_the_current_folder(cli, tmp_path):
    cli("save", "day", "-d", "Ship on Tuesdays", stdin="\ufeff止损\r\n")
    assert re.fullmatch(
        r"day\.md\tproject\t[-\d :]+\tShip on Tuesdays", min(cli("list").stdout.splitlines(), key=str.lower)
    )
    assert cli("projects").stdout.split("\t")[::4] == [cli("key").stdout.strip(), f"{tmp_path}\n"]
    assert cli("show", "day").stdout == dated(memory("Ship on Tuesdays", "止损", name="day"))
    assert cli("search", "止损").stdout.startswith("day.md\t1\t")
    assert "/day.md\t1\t" in cli("search", "--all", "止损").stdout
    assert cli("recall", "shipping").stdout.startswith("day.md\t")
    assert "- [day](day.md) — Ship on Tuesdays" in cli("context").stdout

    assert "--expected-version" in cli("write", "day", stdin="New", code=1).stderr
    cli("write", "day", "--expected-version", json.loads(cli("show", "day", "--json").stdout)["version"], stdin="New")
    assert "+New" in cli("diff", cli("history", "day").stdout.split()[0]).stdout
    undo = cli("delete", "day").stdout.partition("zcode-memory ")[2].split()
    cli("show", "day", code=1)
    cli(*undo)
    assert cli("show", "day").stdout == "New"


def test_root_key_call_and_version(cli, tmp_path, root):
    assert cli("root", "~/notes").stdout == cli("root").stdout == f"{tmp_path / 'notes'}\n"
    assert json.loads(cli("--json", "root", "--reset").stdout)["memoryRoot"] == str(root)
    assert cli("key", "C:\\Work\\Demo", "--platform", "win32").stdout == "demo-28657313b6abe2e2\n"
    assert json.loads(cli("call", "projectKey", "-", stdin=json.dumps({"path": WORKSPACE})).stdout) == {"key": KEY}
    assert cli("--version").stdout == f"zcode-memory {__version__}\n"


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (["list", "-k", "nothing"], 1, "There is no project nothing"),
        (["list", "--json", "-k", ".."], 1, '"code": "project/invalid-key"'),
        (["call", "nothing"], 2, "The methods are status,"),
        (["call", "status", "{"], 2, "not JSON"),
        (["call", "readFile"], 1, "name is required"),
        (["import", "--yes"], 1, os.path.normpath(".zcode/cli/memories is not there")),
        (["import", "--undo"], 1, "no import to undo"),
    ],
)
def test_errors_go_to_stderr_with_an_exit_code(cli, args, code, said):
    done = cli(*args, code=code)
    assert done.stdout == ""
    assert said in done.stderr


def test_a_terminal_gets_a_table_in_which_stored_text_stays_text(home, folder):
    put(folder, {"a.md": memory('"[bold]x[/bold] \\e]0;title\\a"')})
    output = on_a_terminal(home, "list", "-k", KEY)
    assert "Description" in output
    assert "[bold]x[/bold]" in output
    assert "\x1b]0;" not in output


def test_import_shows_the_plan_asks_and_can_be_undone(cli, home, folder, zcode):
    before = tree(put(folder, {"a.md": "ours"}))
    put(folder_of(zcode), {"a.md": "theirs", "b.md": "see ~/.zcode/x"})
    assert f"ZCode only: {KEY}/b.md:1: see ~/.zcode/x" in cli("import", "--dry-run").stdout
    cli("import", stdin="n\n", code=1)
    assert tree(folder) == before
    output = on_a_terminal(home, "import", typed="both\ny\n")
    assert "-ours\r\n+theirs" in output
    assert "100%" in output
    assert f"incoming text saved as: {KEY}/a.zcode.md" in output
    assert "Removed: 3" in cli("import", "--undo").stdout
    assert tree(folder) == before
    assert json.loads(cli("import", "--yes", "--json").stdout)["copiedFiles"] == 1
    cli("delete", "b", "-k", KEY)
    assert "Nothing was written" in cli("import").stdout
    cli("import", "--bring-back", "--yes")
    assert (folder / "b.md").exists()


def test_import_from_claude_finds_this_folders_memory_or_says_where_it_looked(cli, tmp_path, folder):
    source = tmp_path / "claude" / "projects" / re.sub(r"\W", "-", WORKSPACE) / "memory"
    command, env = (
        ["import", "--from", "claude", "--yes", "-w", WORKSPACE],
        {"CLAUDE_CONFIG_DIR": str(tmp_path / "claude")},
    )
    assert str(source) in cli(*command, code=1, **env).stderr
    put(source, {"a.md": "a"})
    cli(*command, **env)
    assert tree(folder) == {"a.md": b"a"}


@posix("dsh, which crashes under Wine")
def test_doctor_attach_and_adopt(cli, tmp_path, folder, zcode):
    put(folder, {"a.md": memory("A")})
    cli("install")
    assert "unindexed" in cli("doctor", "--all", code=1).stdout
    assert "Repaired MEMORY.md" in cli("doctor", "-k", KEY, "--fix").stdout
    cli("attach", KEY)
    put(zcode / "projects", {})
    cli("adopt", "--yes")
    assert (cli("root").stdout, cli("show", "a").stdout) == (f"{zcode}\n", memory("A"))
