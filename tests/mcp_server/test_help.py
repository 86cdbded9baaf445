import re

from zcode_memory.cli.headings import HEADINGS
from zcode_memory.cli.main import cli as group


def test_every_command_is_under_one_heading(cli):
    named = " ".join(HEADINGS.values()).split()
    assert sorted(named) == sorted(group.commands)
    assert re.findall(r"^  ([a-z][a-z-]+)  ", cli("--help").stdout, re.MULTILINE) == named
