"""An index entry describes the text that its file now holds, whole, under its own heading."""

import os
import re
import time
import unicodedata

import pytest

from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

OLD, NEW = "Ship on Tuesdays", "Ship on Thursdays"
HERE = {"workspace": WORKSPACE}


def index(folder):
    return (folder / "MEMORY.md").read_text(encoding="utf-8")


def version(worker, name="day.md"):
    return worker("readFile", key=KEY, name=name)["version"]


def rewrite(worker, description):
    return worker("writeFile", key=KEY, name="day.md", content=memory(description), expectedVersion=version(worker))


def tool(worker, tool_name, **arguments):
    return worker("runTool", **HERE, tool=tool_name, arguments=arguments)["text"]


def tool_save(worker, name="day", description=NEW):
    arguments = {
        "description": description,
        "type": "user",
        "body": "x",
        "expectedVersion": version(worker, f"{name}.md"),
    }
    return tool(worker, "memory_save", name=name, **arguments)


def file_tool_edit(worker, folder):
    worker("prepareWrite", **HERE, path=str(folder / "day.md"))
    put(folder, {"day.md": memory(NEW)})
    return worker("reviewWrite", **HERE, path=str(folder / "day.md"))["text"]


def stale(worker):
    return [(f["entry"], f["fixable"]) for f in worker("doctor", key=KEY)["findings"] if f["kind"] == "stale-entry"]


@pytest.mark.parametrize("how", ["writeFile", "file tool"])
def test_a_summary_that_was_the_description_follows_it(worker, folder, how):
    put(folder, {"day.md": memory(OLD), "MEMORY.md": f"- [Day](day.md) — {OLD}\n"})
    rewrite(worker, NEW) if how == "writeFile" else file_tool_edit(worker, folder)
    assert index(folder) == f"- [Day](day.md) — {NEW}\n"


@pytest.mark.parametrize("keep", [True, False])
def test_own_wording_is_asked_about_and_the_model_gets_the_description_meanwhile(worker, folder, keep):
    put(folder, {"day.md": memory(OLD), "MEMORY.md": "- [Day](day.md) — Tuesdays only\n"})
    assert rewrite(worker, NEW)["outdatedEntry"] == {"entry": "Tuesdays only", "description": NEW}
    assert (index(folder), stale(worker)) == ("- [Day](day.md) — Tuesdays only\n", [("Tuesdays only", False)])
    assert f"- [Day](day.md) — {NEW}\n" in worker("context", **HERE)["text"]
    worker("settleEntry", key=KEY, name="day.md", entry="Tuesdays only", keep=keep)
    line = f"- [Day](day.md) — {'Tuesdays only' if keep else NEW}\n"
    assert (index(folder), stale(worker)) == (line, [])
    assert line in worker("context", **HERE)["text"]


def test_the_model_is_shown_both_wordings(worker, folder):
    put(folder, {"day.md": memory(OLD), "MEMORY.md": "- [Day](day.md) — Tuesdays only\n"})
    assert re.search(f'"Tuesdays only".*"{NEW}"', file_tool_edit(worker, folder))
    assert 'which said "Tuesdays only"' in tool_save(worker)
    assert index(folder) == f"- [Day](day.md) — {NEW}\n"
    assert "is as it was" in tool_save(worker)


@pytest.mark.parametrize("cure", ["doctor", "save"])
def test_an_entry_that_another_program_left_behind_is_withheld_reported_and_mended(worker, folder, cure):
    worker("saveMemory", key=KEY, name="day", description=OLD, body="x")
    put(folder, {"day.md": memory(NEW)})
    assert "Tuesdays" not in worker("context", **HERE)["text"]
    assert stale(worker) == [(OLD, True)]
    worker("doctor", key=KEY, fix=True) if cure == "doctor" else tool_save(worker)
    assert index(folder) == f"- [day](day.md) — {NEW}\n"


def test_history_alone_is_enough_for_the_doctor(worker, folder):
    put(folder, {"day.md": memory(OLD)})
    rewrite(worker, NEW)
    put(folder, {"MEMORY.md": f"- [Day](day.md) — {OLD}\n"})
    assert stale(worker) == [(OLD, True)]


def test_a_line_that_cannot_take_the_description_is_left_and_the_model_is_told(worker, folder):
    line = "- [Day](day.md) — like [B](b.md) but on Tuesdays\n"
    put(folder, {"day.md": memory(OLD), "b.md": memory("B"), "MEMORY.md": line})
    assert "still says" in tool_save(worker)
    assert index(folder) == line
    assert "Tuesdays" not in worker("context", **HERE)["text"]


def test_entries_return_whole_and_under_their_own_heading(worker, folder):
    entries = {name: f"- [{name}]({name}.md) — no\n  wrapped\n  - detail of {name}\n" for name in "abc"}
    rest = "\n## Always\n- [z](z.md) — yes\n- y\n- x\n- w\n- v\n- u\n- t\n"
    put(
        folder,
        {f"{name}.md": name for name in "abcz"} | {"MEMORY.md": f"## Never do\n{''.join(entries.values())}{rest}"},
    )
    revisions = [worker("deleteMemory", key=KEY, name=name)["revision"] for name in "cba"]
    assert index(folder) == f"## Never do\n{rest}"
    worker("restore", key=KEY, revision=revisions[0])
    assert index(folder) == f"## Never do\n{entries['c']}{rest}"
    put(folder, {"MEMORY.md": rest})
    worker("restore", key=KEY, revision=revisions[1])
    assert index(folder) == f"## Never do\n{entries['b']}{rest}"


def test_a_new_memory_goes_under_the_heading_of_its_type_or_under_none(worker, folder):
    put(folder, {"MEMORY.md": "# Memory\n\n## Feedback\n- f\n\n## Obsolete\n- o\n"})
    worker("saveMemory", key=KEY, name="a", description="A", type="feedback", body="x")
    worker("writeFile", key=KEY, name="b.md", content=memory("B"), expectedVersion=None)
    assert index(folder) == "# Memory\n- [b](b.md) — B\n\n## Feedback\n- f\n- [a](a.md) — A\n\n## Obsolete\n- o\n"


@pytest.mark.parametrize("link", ["[[café]]", "[[Titled]]", "[C][c]", "[C]({folder}/café.md)", "[C](cafe%CC%81.md)"])
def test_every_way_to_link_counts_as_the_entry(worker, folder, link):
    name = unicodedata.normalize("NFD", "café")
    line = f"- {link.format(folder=folder.as_posix())} — "
    put(folder, {f"{name}.md": memory(OLD, name="Titled"), "MEMORY.md": f"{line}{OLD}\n\n[c]: café.md\n"})
    assert worker("doctor", key=KEY)["findings"] == []
    tool_save(worker, name)
    assert index(folder) == f"{line}{NEW}\n\n[c]: café.md\n"


@pytest.mark.parametrize(
    "name", ["部署%20说明.md", "[[部署 说明]]", "memory/部署 说明", "{folder}/部署 说明.md", "[[Titled]]"]
)
def test_the_model_may_spell_a_name_as_it_has_seen_it(worker, folder, name):
    put(folder, {"部署 说明.md": memory(OLD, name="Titled")})
    name, seen = name.format(folder=folder), version(worker, "部署 说明.md")
    assert seen in tool(worker, "memory_search", query=name)
    tool(worker, "memory_save", name=name, description=NEW, type="user", body="x", expectedVersion=seen)
    assert sorted(tree(folder)) == ["MEMORY.md", "部署 说明.md"]


def test_loose_arguments_are_understood(worker, folder):
    tool(worker, "memory_save", name="a", description="Kafka", type="user", body="x", expectedVersion=None)
    assert all("Kafka" in tool(worker, "memory_search", query="kafka", limit=limit) for limit in (None, "5", 50))


@pytest.mark.parametrize(
    ("change", "code"),
    [
        *(
            ({"name": name}, "file/invalid-name")
            for name in ("MEMORY.md/x", ".dsh-zcode-memory.tmp/x", "a/" * 1500 + "x")
        ),
        *(({"body": body}, "request/invalid") for body in ("", " \n", memory("D", ""))),
    ],
    ids=range(6),
)
def test_a_save_that_would_do_harm_is_refused_and_leaves_nothing(worker, folder, change, code):
    arguments = {"name": "a", "description": "D", "type": "user", "body": "x"} | change
    assert worker.error("runTool", **HERE, tool="memory_save", arguments=arguments)["code"] == code
    assert tree(folder) == {}


def test_a_save_without_a_type_keeps_it(cli, worker, folder):
    put(folder, {"day.md": memory(OLD, kind="feedback")})
    cli("save", "day", "-k", KEY, "-d", NEW, "-b", "x", "--expected-version", version(worker))
    assert worker("readFile", key=KEY, name="day.md")["type"] == "feedback"


def test_a_note_keeps_its_age_through_a_repair_a_restore_and_a_clone_until_it_is_edited(worker, folder):
    def age(name):
        return re.search(r'age="(.*?)"', tool(worker, "memory_search", query=name))[1]

    then = time.time() - 200.5 * 86400
    put(folder, {"day.md": memory("Ship: Tuesdays")}, mtime=then)
    worker("doctor", fix=True)
    worker("restore", key=KEY, revision=worker("deleteMemory", key=KEY, name="day")["revision"])
    assert age("day.md") == "200 days"
    cloned = memory(OLD).replace("metadata:", f"modified: {time.strftime('%Y-%m-%d', time.localtime(then))}\nmetadata:")
    put(folder, {"day.md": cloned})
    assert age("day.md") in ("199 days", "200 days")
    worker("writeFile", key=KEY, name="day.md", content=f"{cloned}More.\n", expectedVersion=version(worker))
    assert age("day.md") == "under a day"


@pytest.mark.skipif(os.name != "posix", reason="needs modes and owners")
def test_a_deleted_file_returns_with_its_mode_and_owner(worker, folder):
    file = put(folder, {"a.md": "x"}) / "a.md"
    os.chown(file, 1234 if os.geteuid() == 0 else -1, -1)
    file.chmod(0o444)
    before = file.stat()
    worker("restore", key=KEY, revision=worker("deleteMemory", key=KEY, name="a")["revision"])
    assert (file.stat().st_mode, file.stat().st_uid) == (before.st_mode, before.st_uid)


def test_history_says_who(worker, folder):
    put(folder, {"day.md": memory(OLD)})
    tool_save(worker)
    rewrite(worker, "Ship: never")
    worker("doctor", fix=True)
    assert [row["by"] for row in worker("history", key=KEY, name="day")["revisions"]] == ["repair", "user", "agent"]


@pytest.mark.parametrize(
    "line", ["- [{}](day.md)", "- **{}**: [r](day.md)", "| [r](day.md) | {} | Platform release engineering team |"]
)
def test_a_description_in_the_title_the_label_or_a_short_cell_follows_too(worker, folder, line):
    put(folder, {"day.md": memory(OLD), "MEMORY.md": line.format(OLD)})
    tool_save(worker)
    assert (index(folder), stale(worker)) == (line.format(NEW), [])


def test_an_outdated_entry_that_cites_the_frontmatter_name_is_withheld(worker, folder):
    put(folder, {"day.md": memory(OLD), "MEMORY.md": "- [[note]] — Tuesdays only\n"})
    rewrite(worker, NEW)
    assert f"- [[note]] — {NEW}" in worker("context", **HERE)["text"]


def test_a_purge_leaves_another_memorys_words_in_history(worker, folder):
    put(
        folder,
        {"a.md": "a", "b.md": "b", "MEMORY.md": "- [a](a.md) — mine, see [b](b.md)\n  - detail\n- [b](b.md) — B\n"},
    )
    revision = worker("deleteMemory", key=KEY, name="a")["revision"]
    worker("deleteMemory", key=KEY, name="b", purge=True)
    worker("restore", key=KEY, revision=revision)
    assert index(folder) == "- [a](a.md) — mine, see b\n  - detail\n"


def test_an_outdated_entry_is_still_withheld_after_a_share(worker, folder, zcode):
    put(folder_of(zcode, "other"), {"a.md": "Theirs"})
    put(folder, {"day.md": memory(OLD), "MEMORY.md": "- [Day](day.md) — Tuesdays only\n"})
    rewrite(worker, NEW)
    worker("adoptZcodeStore")
    assert f"- [Day](day.md) — {NEW}\n" in worker("context", **HERE)["text"]
