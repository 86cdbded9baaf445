"""The lines in docs/mcp.md, with the real Claude Code and the scripted model."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.model import Model, texts, tool, tool_results
from tests.support.needs import posix
from tests.support.stores import folder_of, memory, put
from tests.support.worker import clean_environment
from zcode_memory.format.keys import project_key


# Claude Code is not ours to install, so CI skips this too.
@pytest.mark.skipif(not shutil.which("claude"), reason="needs claude on PATH")
@posix("a POSIX shell")
def test_the_documented_set_up_gives_claude_code_the_index_recall_and_tools(tmp_path, home, root):
    project = put(tmp_path / "project", {})
    notes = {f"area-{n}.md": memory(f"Who owns area {n} of the warehouse, and whom to ask") for n in range(200)}
    notes["canary.md"] = memory(
        "Canary deploys wait for the smoke suite", "Hold the canary for 17 minutes.", "feedback"
    )
    folder = put(folder_of(root, project_key(str(project))), notes)
    page = (Path(__file__).parents[2] / "docs" / "mcp.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    config = put(tmp_path / ".claude", {"settings.json": blocks["json"]})

    with contextlib.closing(Model()) as model:
        environment = clean_environment(tmp_path, DSH_HOME=str(home), CLAUDE_CONFIG_DIR=str(config))
        environment = {k: v for k, v in environment.items() if not k.startswith(("ANTHROPIC_", "CLAUDECODE"))} | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        save = tool("mcp__memory__memory_save", name="day", description="Ship on Tuesdays", type="user", body="Yes.")
        model.script.extend([save, "Done."])
        for line in (blocks["sh"], "claude -p 'How long do canary deploys wait for the smoke suite?'"):
            subprocess.run(
                line, shell=True, cwd=project, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120
            )

    first, second = model.requests
    given = "\n".join(texts(first))
    assert "(canary.md)" in given.partition("<memory-index>")[2].partition("</memory-index>")[0]
    assert "</project-memory>" in given
    assert "Hold the canary for 17 minutes." in given
    # It connects in the background, so the first request may go without the server.
    assert "memory_search without a query lists it" in "\n".join(texts(second))
    assert "Save one lasting fact" in json.dumps(second)
    assert re.match(r"Saved day\.md", tool_results(second)[0])
    assert "<project-memory>" not in tool_results(second)[0]
    assert "Ship on Tuesdays" in (folder / "MEMORY.md").read_text()
