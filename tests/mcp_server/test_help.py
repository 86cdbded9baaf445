import re

import click

from zcode_memory.cli.group import HEADINGS
from zcode_memory.cli.main import cli as group


def test_every_command_is_under_one_heading(cli):
    named = " ".join(HEADINGS.values()).split()
    assert sorted(named) == group.list_commands(click.Context(group))
    assert re.findall(r"^  ([a-z][a-z-]+)  ", cli("--help").stdout, re.MULTILINE) == named
