import pytest

from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, dated, folder_of, memory, put, tree

SAVE = {"description": "D", "type": "user", "body": "x"}


@posix("the paths that the snapshot shows")
def test_the_injected_texts(start, folder, root, snapshot):
    put(folder, {"day.md": memory("Releases ship on Tuesdays"), "MEMORY.md": "- [Day](day.md) — Tuesdays\n"})
    worker = start()
    texts = {
        "context": worker("context", workspace=WORKSPACE),
        "context, saving off": start("--no-agent-writes")("context", workspace=WORKSPACE),
        "recall": worker("recallForPrompt", workspace=WORKSPACE, prompt="When do releases ship?"),
    }
    for name, value in texts.items():
        assert value["text"].replace(str(root), "<root>") == snapshot(name=name)


def test_the_model_and_the_page_are_told_how_much_of_the_index_is_missing(worker, folder):
    put(folder, {"MEMORY.md": "".join(f"- entry {n}\n" for n in range(250))})
    text = worker("context", workspace=WORKSPACE)["text"]
    assert "- entry 199\n</memory-index>\nLeft out for lack of room: 50 other lines of MEMORY.md." in text
    usage = worker("readFile", key=KEY, name="MEMORY.md")["index"]
    assert (usage["lines"], usage["loadedLines"], usage["truncated"]) == (250, 200, True)


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        *((name, True) for name in ("a.md", "config.md", "x/y/a.md", "x/../a.md", "MEMORY.md")),
        *((name, False) for name in ("a.MD", "a.sh", "../a.md", "config/a.md", "x/.GIT/a.md", "x\\hooks\\a.md")),
        *((name, False) for name in ("hooks. /a.md", "hoo\u200dks/a.md", "skills:x/a.md", "a\0.md")),
    ],
)
def test_zcodes_write_rule(worker, folder, name, allowed):
    reply = worker("prepareWrite", workspace=WORKSPACE, path=f"{folder}/{name}")
    assert reply["allowedDir"] == (str(folder) if allowed else None)


@pytest.mark.parametrize(
    ("tool", "arguments", "code"),
    [
        ("memory_forget", {"name": "a", "purge": True}, "request/invalid"),
        ("memory_forget", {"name": "a"}, "file/changed"),
        ("memory_forget", {"name": "MEMORY.md"}, "file/invalid-name"),
        ("memory_forget", {"name": "../../other/memory/a.md"}, "file/invalid-name"),
        ("memory_search", {"query": "x", "workspace": "/srv/other"}, "request/invalid"),
        ("memory_save", SAVE | {"name": "skills/a"}, "file/invalid-name"),
        ("memory_save", SAVE | {"name": "a", "expectedVersion": ""}, "file/changed"),
        ("memory_save", "not an object", "request/invalid"),
    ],
)
def test_tools_cannot_purge_leave_the_project_or_act_on_an_unseen_text(worker, root, folder, tool, arguments, code):
    put(folder, {"a.md": "x", "MEMORY.md": "- a"})
    put(folder_of(root, "other"), {"a.md": "x"})
    before = tree(root / "projects")
    assert worker.error("runTool", workspace=WORKSPACE, tool=tool, arguments=arguments)["code"] == code
    assert tree(root / "projects") == before


def test_frontmatter_sent_as_part_of_the_body_is_not_doubled(worker, folder):
    arguments = {"name": "note", "description": "New", "type": "project", "body": memory("Old", "Text.")}
    worker("runTool", workspace=WORKSPACE, tool="memory_save", arguments=arguments)
    assert (folder / "note.md").read_text() == dated(memory("New", "Text."))
