import pytest

from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree
from zcode_memory.memories.likeness import resembles
from zcode_memory.memories.names import spelling

THURSDAYS = memory("Releases ship on Thursdays", "Releases ship on Thursdays.", name="release-day")


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        ("Releases ship on Thursdays\nAfter the freeze.", "Releases ship on Wednesdays\nAsk Ana first.", True),
        ("每周四发布版本\n周四。", "每周三发布版本\n周三。", True),
        ("发布日是周四\n发布日是周四", "發布日是周三\n發布日是周三", True),
        ("Use pnpm, not npm\nAlways pnpm.", "The user wants pnpm instead of npm\nNever npm.", True),
        ("Deploy on Thursdays\nLate.", "Deploy on Wednesdays\nEarly.", True),
        ("用户喜欢 pnpm\n用户喜欢 pnpm", "用户喜欢 pnpm\n用户喜欢 pnpm", True),
        ("Kafka broker\nHost one.", "Kafka topics\nOrders.", False),
        ("Releases ship on Thursdays\nWeekly.", "Release notes are written in English\nFor customers.", False),
        ("User prefers tabs\nTabs.", "User prefers pnpm\npnpm.", False),
        ("User prefers short answers\nBe brief.", "User prefers answers in Chinese\nReply in Chinese.", False),
        ("用户喜欢简短的回答\n简短", "用户喜欢中文的回答\n中文", False),
        ("Staging database listens on port 5433\nNot 5432.", "Staging database is reset nightly\nAt 2.", False),
        ("每周四发布版本\n周四。", "发布前先跑完整测试\n测试。", False),
    ],
)
def test_what_resembles(one, other, alike):
    assert resembles(one, other) is resembles(other, one) is alike


def test_names_that_are_not_the_same():
    names = ["v1-12", "v11-2", "c", "c++", "a/b", "ab", "cafe", "café"]
    assert len(set(map(spelling, names))) == len(names)


def test_another_spelling_is_the_same_memory(worker, folder, tool):
    put(folder, {"release-day.md": THURSDAYS, "café.md": memory("Coffee")})
    before, draft = tree(folder), {"description": "New", "type": "project", "body": "New."}
    for name in ("Release Day", "release_day.md", "ReleaseDay", "cafe\u0301"):
        assert worker.error("saveMemory", key=KEY, name=name, **draft)["code"] == "file/changed"
        assert "now holds the text below" in tool("save", name=name, **draft)
        assert "now holds the text below" in tool("forget", name=name)
    assert tree(folder) == before
    assert "Thursdays" in tool("search", query="Release_Day")
    version = worker("editMemory", key=KEY, name="Release Day", newText="More.")["version"]
    assert (
        worker("saveMemory", key=KEY, name="RELEASE_DAY", expectedVersion=version, **draft)["name"] == "release-day.md"
    )
    worker("deleteMemory", key=KEY, name="Release Day")
    assert not (folder / "release-day.md").exists()


def test_a_spelling_does_not_get_around_the_write_rule_or_pick_among_twins(worker, folder, tool):
    put(folder, {"hooks/a.md": memory("A"), "a-b.md": memory("One"), "a_b.md": memory("Two")})
    assert tool("edit", name="ho_oks/a", newText="x").startswith("file/invalid-name")
    assert worker.error("deleteMemory", key=KEY, name="a b")["code"] == "file/not-found"
    assert worker("editMemory", key=KEY, name="a_b", newText="x")["name"] == "a_b.md"


@pytest.mark.parametrize("others", [0, 300])
def test_a_new_memory_is_saved_and_shown_its_twin(worker, folder, root, tool, others):
    put(folder, {"release-day.md": THURSDAYS}, mtime=1e9)
    put(folder, {f"n{n}.md": memory(f"Part{n} of module{n} releases", f"thing{n} ships") for n in range(others)})
    put(folder_of(root, "global"), {"tabs.md": memory("Indent Python files with tabs")})
    wednesdays = {"description": "Releases ship on Wednesdays", "type": "project", "body": "Since May."}
    text = tool("save", name="shipping", **wednesdays)
    assert text.startswith("Saved shipping.md")
    assert all(part in text for part in ("merge or correct", '<stored-memory name="release-day.md"', "Thursdays"))
    saved = worker("saveMemory", workspace=WORKSPACE, name="x", description="Indent Python files with spaces", body="4")
    assert saved["similar"] == [{"key": "global", "name": "tabs.md", "description": "Indent Python files with tabs"}]
    assert "resembles" not in tool("save", name="lunch", description="Lunch is at noon", type="user", body="Noon.")
