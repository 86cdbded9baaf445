"""Where Claude Code keeps its memories."""

import os
import re
from pathlib import Path


def claude_memory_dir(workspace: str) -> Path:
    config = Path(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR", "").strip() or "~/.claude"))
    # Claude Code replaces UTF-16 code units, so an emoji becomes two hyphens.
    real, typed = (
        config.absolute()
        / "projects"
        / re.sub("[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", path)
        for path in (os.path.realpath(workspace), workspace)
    )
    return typed / "memory" if os.path.isdir(typed) and not os.path.isdir(real) else real / "memory"
