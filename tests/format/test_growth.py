"""Texts that take minutes for a quadratic reader, and about a second for a linear one."""

import subprocess
import sys

import pytest

from tests.support.stores import KEY, WORKSPACE, memory, put

resource = pytest.importorskip("resource")

MARKS = "a" + "\u0301\u0316" * 200_000
PRELUDE = """
from zcode_memory.format.blocks import as_data
from zcode_memory.format.memory_file import compose
from zcode_memory.format.references import find_references
from zcode_memory.format.secrets.scan import mask
from zcode_memory.format.text import Editable, encode_over, normalized
"""


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (600 << 20,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (15, 15))


CALLS = {
    "block markers": "as_data('<' + ' ' * 500_000); as_data('< /' * 200_000)",
    "combining marks": r"normalized('\u0301\u0316' * 200_000, 'NFC'); normalized('\u0f73\uff9e' * 100_000, 'NFKC')",
    "token starts": "mask('eyJ' * 150_000); mask('sk-' * 100_000); mask('a://b:' * 50_000)",
    "labels": r"mask('Bearer token=\\' * 40_000); mask('password: `' * 30_000); mask('password' + ' ' * 300_000)",
    "key blocks": r"mask('-----BEGIN PRIVATE' ' KEY-----\n' * 10_000 + ' ' * 300_000)",
    "references": "[*find_references(b'zcode' + b' ' * 300_000 + b'A=' * 100_000 + b'.zcode' + b'/' * 300_000)]",
    "frontmatter": r"compose('a', 'b', None, '\n' * 300_000 + '---\ndescription: ' + 'a ' * 30_000 + '#\n---\n')",
    "stray bytes": r"old = b'it\x92 s\n' * 50_000; Editable(old).doubt; encode_over('it\ufffd s\n' * 50_000, old)",
}


@pytest.mark.parametrize("kind", CALLS)
def test_reading_grows_in_line_with_the_text(kind):
    subprocess.run([sys.executable, "-c", PRELUDE + CALLS[kind]], preexec_fn=cap, check=True)


def test_a_run_of_combining_marks_does_not_stall_a_search(start, folder):
    put(folder, {"a.md": f"{MARKS} needle"})
    [hit] = start(preexec_fn=cap)("searchFiles", key=KEY, query="needle")["files"]
    assert hit["firstSnippet"].endswith("needle")


def test_spaces_after_an_angle_bracket_do_not_stall_the_context(start, folder):
    put(folder, {"a.md": memory("Kept"), "MEMORY.md": "- [a](a.md) — Kept <" + " " * 24_000 + "x\n"})
    worker = start(preexec_fn=cap)
    for _ in range(5):
        assert "Kept" in str(worker("context", workspace=WORKSPACE))
