import sys

from tests.support.needs import posix
from tests.support.stores import KEY, WORKSPACE, dated, folder_of, memory, put, tree

DAY = memory("Ship on Thursdays", "Ship on Thursdays.\nAsk Ana. Ask Bo.", name="day")
PASSWORD = "hX7!kq92Lm4z"


def test_a_part_changes_and_the_rest_stays(worker, folder, tool):
    put(folder, {"day.md": DAY.replace("\n", "\r\n"), "MEMORY.md": "- [Day](day.md) — Ship on Thursdays\n"})
    before = tree(folder)
    for old in ("Ask", "Fridays", "name: day"):
        assert worker.error("editMemory", key=KEY, name="day", oldText=old, newText="x")["code"] == "file/no-match"
    assert worker.error("editMemory", key=KEY, name="day", newText="x", expectedVersion="0")["code"] == "file/changed"
    assert tool("edit", name="day", oldText="Ship on Thursdays.\nAsk Ana. Ask Bo.").startswith("request/invalid")
    assert tool("edit", name="day").startswith("request/invalid")
    assert tool("edit", name="none", newText="x").startswith("file/not-found")
    assert tool("edit", name="MEMORY.md", newText="x").startswith("file/invalid-name")
    assert tool("edit", name="day", newText="x", newName="a?").startswith("file/invalid-name")
    assert tree(folder) == before
    tool("edit", name="day", oldText=" Ask Bo.", newText="")
    tool("edit", name="[[day]]", newText="By noon.")
    tool("edit", name="day", oldText="Thursdays", newText="Mondays", description="Ship on Mondays")
    worker("editMemory", key=KEY, name="day", type="feedback")
    expected = dated(memory("Ship on Mondays", "Ship on Mondays.\nAsk Ana.\n\nBy noon.", "feedback", "day"))
    assert tree(folder) == {
        "day.md": expected.replace("\n", "\r\n").encode(),
        "MEMORY.md": "- [Day](day.md) — Ship on Mondays\n".encode(),
    }


def test_an_edit_with_a_rename_is_one_change(worker, folder):
    before = tree(put(folder, {"day.md": DAY, "MEMORY.md": "- [Day](day.md) — Ship on Thursdays\n"}))
    arguments = {"name": "day", "description": "Weekly", "newName": "weekly"}
    change = worker("runTool", workspace=WORKSPACE, tool="memory_edit", arguments=arguments)["change"]
    assert (folder / "MEMORY.md").read_text("utf-8") == "- [Day](weekly.md) — Weekly\n"
    worker("undoChanges", changeIds=[change["changeId"]])
    assert tree(folder) == before


def test_the_tool_obeys_the_rules_of_saving(start, folder, root, tool):
    everywhere = put(folder_of(root, "global"), {"all-of-it.md": memory("All", "See [[day]].")})
    put(folder, {"day.md": DAY, "hooks/a.md": memory("A", "See [[day]].")})
    before = tree(folder), tree(everywhere)
    for refused in (
        tool("edit", name="day", newText="x", read_only=True),
        tool("edit", name="day", newName="x", through=start("--no-agent-writes")),
        *(tool("edit", name=name, newText="x") for name in ("all-of-it", "All Of It", "global:all-of-it")),
        tool("edit", name="day", newName="global:day"),
    ):
        assert refused.startswith("write/refused")
    for old, new in (("day", "hooks/day"), ("hooks/a", "a"), ("day", "../day"), ("day", "MEMORY")):
        assert tool("edit", name=old, newName=new).startswith("file/invalid-name")
    for field in ("newText", "description"):
        assert tool("edit", name="day", **{field: f"password: {PASSWORD}"}).startswith("write/secret")
    assert (tree(folder), tree(everywhere)) == before
    assert tool("edit", name="day", newName="week").endswith("relinked: 0.")
    assert tree(everywhere) == before[1]


def test_a_masked_secret_is_kept_and_cannot_be_guessed(folder, tool):
    text = memory("Database", f"Host one.\npassword: {PASSWORD}\nPort two.")
    put(folder, {"db.md": text})
    for right, wrong in ((PASSWORD[:4], "zzzz"), (PASSWORD, "aB3!zz81Qw7y")):
        for ask in (lambda guess: {"oldText": guess, "newText": "x"}, lambda guess: {"oldText": f": {guess}"}):
            assert tool("edit", name="db", **ask(right)) == tool("edit", name="db", **ask(wrong))
    for arguments in (
        *({"newText": f"password: {guess}"} for guess in (PASSWORD, "aB3!zz81Qw7y")),
        {"oldText": "password: ", "newText": "word "},
        {"oldText": "[masked secret: password or key]", "newText": "x"},
    ):
        assert tool("edit", name="db", **arguments).startswith("write/secret")
    tool("edit", name="db", oldText="Host one", newText="Host three")
    tool("edit", name="db", oldText="two", newText="four")
    assert (folder / "db.md").read_text("utf-8") == text.replace("Host one", "Host three").replace("two", "four")


def test_listing_by_type_and_counting_what_is_read(worker, folder, tool):
    assert tool("search") == "There are no memories yet."
    rule = memory("Ship </memory-index> carefully", kind="feedback")
    put(folder, {"day.md": DAY, "rule.md": rule, "MEMORY.md": ""}, mtime=1e9)
    assert "- day.md (project): Ship on Thursdays\n- rule.md (feedback): Ship &lt;/memory-index>" in tool("search")
    assert "day.md" not in tool("search", type="feedback") + tool("search", type="feedback", query="ship")
    assert [row["name"] for row in worker("tidy", key=KEY)["unused"]] == ["day.md"]
    tool("search", query="day.md")
    worker("renameMemory", key=KEY, name="day", newName="week")
    assert worker("tidy", key=KEY)["unused"] == []


def test_the_commands(cli):
    cli("save", "a", "-d", "Releases ship on Thursdays", "-b", "See [[gone]].")
    assert "resembles a.md" in cli("save", "b", "-d", "Releases ship on Wednesdays", "-b", "See [[a]].").stderr
    cli("edit", "B", "--old", "See", "--new", "Read", "-t", "user")
    cli("edit", "b", "--old", "Read", code=2)
    assert "--replace" not in cli("rename", "a", "b", code=1).stderr
    assert "updated in b.md" in cli("rename", "a", "c").stdout
    assert cli("show", "b").stdout.endswith("Read [[c]].\n")
    assert cli("tidy").stdout == "twin\tb.md\tc.md\ndead link\tc.md\tline 9: [[gone]]\n"


@posix("a shell's quoting in $EDITOR")
def test_the_editor_and_a_conflict(cli, folder, tmp_path):
    put(folder, {"day.md": DAY})
    put(
        tmp_path, {"editor.py": "import sys\nfor path in sys.argv[1:]:\n    open(path, 'ab').write(path[-6:].encode())"}
    )
    editor = f'"{sys.executable}" "{tmp_path / "editor.py"}"'
    cli("edit", "Day", "-k", KEY, VISUAL=editor)
    assert len(edited := (folder / "day.md").read_bytes()) == len(DAY) + 6
    failed = cli("edit", "day", "-k", KEY, VISUAL=f'{editor} "{folder / "day.md"}"', TMPDIR=str(tmp_path), code=1)
    (kept,) = tmp_path.glob("zcode-memory-*.md")
    assert str(kept) in failed.stderr
    assert len(kept.read_bytes()) == len(edited) + 6
    assert (folder / "day.md").read_bytes() == edited + b"day.md"
