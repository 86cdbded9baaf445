import pytest

from zcode_memory.format.references import find_references


@pytest.mark.parametrize(
    ("line", "kinds"),
    [
        ("see ~/.zcode/cli/memories/projects/x", ["zcode-memory-path"]),
        (r"in C:\Users\me\.zcode\skills", ["zcode-path"]),
        ("配置在.zcode目录", ["zcode-path"]),
        ("run `zcode mcp list`", ["zcode-command"]),
        ("运行zcode --version", ["zcode-command"]),
        ("ZCODE_STORAGE_DIR=/x zcode", ["zcode-env", "zcode-command"]),
        ("/usr/local/bin/zcode login", ["zcode-command"]),
        ("npx zcode@latest", ["zcode-command"]),
        ('"command": "zcode"', ["zcode-command"]),
        ('"command": "/opt/z/bin/zcode",', ["zcode-command"]),
        (r"C:\Tools\zcode.exe", ["zcode-command"]),
        ("npm install -g zcode", ["zcode-command"]),
        ("$ make && zcode", ["zcode-command"]),
        ("First zcode login, then push", ["zcode-command"]),
        ("We moved from zcode to dsh", []),
        ("zcode is slow, and zcode login is slower", []),
        ("We no longer use zcode", []),
        ("以前用zcode - 现在不用了", []),
        ("`dsh` replaced zcode; see ~/src/zcode and https://example.com/zcode/docs", []),
        ("ZCode is an agent; see [n](notes.zcode.md), [m](中文.zcode.md) and `zcode-memory list`", []),
    ],
)
def test_each_kind_is_found_with_its_line(line, kinds):
    found = list(find_references(f"first\r\n{line}\r\n".encode("utf-16")))
    assert [(reference.line, reference.kind) for reference in found] == [(2, kind) for kind in kinds]


def test_in_a_code_block_a_line_that_starts_with_the_name_is_a_command():
    assert [found.line for found in find_references(b"```sh\rzcode sync\r```\rzcode syncs slowly\r")] == [2]
