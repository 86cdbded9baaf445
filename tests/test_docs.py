import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import posix
from tests.support.worker import clean_environment

REPOSITORY = Path(__file__).parents[1]


def test_the_references_are_up_to_date():
    # In a process of its own, as click keeps the help option that a command had when it first ran.
    script = "import json; from docs.generate import pages; print(json.dumps(pages()))"
    pages = json.loads(subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY))
    assert {page: (REPOSITORY / "docs" / page).read_text(encoding="utf-8") for page in pages} == pages


def test_every_local_link_leads_somewhere():
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md")]:
        prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
        assert [
            link for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose) if not (page.parent / link).exists()
        ] == []


@posix("a POSIX shell")
@pytest.mark.parametrize("readme", ["README.md", "README.zh.md"])
def test_the_readmes_stdio_example_prints_what_it_shows(tmp_path, readme):
    text = (REPOSITORY / readme).read_text(encoding="utf-8")
    command, shown = re.search(r"^(echo .*\n.* serve)\n# (.*)$", text, re.MULTILINE).groups()
    command = command.replace("uv run zcode-memory", f'"{sys.executable}" -m zcode_memory')
    assert json.loads(subprocess.check_output(command, shell=True, env=clean_environment(tmp_path))) == json.loads(
        shown
    )
