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
        ("ZCode is an agent; see [n](notes.zcode.md), [m](中文.zcode.md) and `zcode-memory list`", []),
    ],
)
def test_each_kind_is_found_with_its_line(line, kinds):
    found = list(find_references(f"first\r\n{line}\r\n".encode("utf-16")))
    assert [(reference.line, reference.kind) for reference in found] == [(2, kind) for kind in kinds]
