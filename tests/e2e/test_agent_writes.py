"""What the agent may write, in real dsh and outside the temp folder."""

import re

import pytest

from tests.support.model import texts, tool, tool_results
from tests.support.secrets import SECRETS
from tests.support.stores import folder_of, memory, put, tree

SAVE = tool("memory_save", name="day", description="Ship on Tuesdays", type="project", body="Tuesdays.")
DENIED = "file access denied"


@pytest.fixture(autouse=True)
def installed(site):
    site.install()


def write(path, content="x"):
    return tool("write", file_path=str(path), content=content)


def test_only_markdown_in_this_projects_folder_is_let_through(site):
    other = put(folder_of(site.root, "other-0123456789abcdef"), {})
    outside = put(site.top / "outside", {"kept.md": "kept"})
    put(site.folder / "config", {})
    (site.folder / "out").symlink_to(outside)
    (site.folder / "inner").symlink_to(site.folder / "config")
    (site.folder / "link.md").symlink_to(outside / "kept.md")
    refused = [
        *(other / "a.md", site.folder / "x.sh", site.folder / ".git/a.md", f"{site.folder}/../a.md"),
        *(f"{site.folder}-2/a.md", site.folder / "out/a.md", site.folder / "link.md", site.folder / "inner/a.md"),
        site.folder / "A.MD",
    ]
    before = tree(site.root)
    with site.sdk() as dsh:
        results = site.turn(dsh, *map(write, refused))
        assert [DENIED in result for result in results] == [True] * len(refused)
        assert (tree(site.root), tree(outside)) == (before, {"kept.md": b"kept"})
        allowed = [site.folder / "config.md", site.folder / "feedback/深 层.md", site.workspace / "code.py"]
        site.turn(dsh, *map(write, allowed))
    assert [path.read_text() for path in allowed] == ["x"] * 3


def test_a_root_that_is_a_link_is_writable(site):
    site.root.symlink_to(put(site.top / "real", {}))
    with site.sdk() as dsh:
        site.turn(dsh, write(site.folder / "a.md"))
    assert (folder_of(site.top / "real", site.key) / "a.md").read_text() == "x"


@pytest.mark.parametrize(
    ("config", "env", "reason"),
    [
        ({}, {"DSH_PERMISSION_MODE": "read-only"}, "read-only"),
        ({"memoryWriteAllow": False}, {}, "memoryWriteAllow"),
        ({"enabled": False}, {}, "memory_save"),
        ({"memoryWriteAllow": "false"}, {}, "memoryWriteAllow must be a boolean"),
    ],
)
def test_when_writing_is_off_file_tools_are_denied_and_our_tools_say_why(site, config, env, reason):
    put(site.folder, {"old.md": "old"})
    site.configure(**config)
    with site.sdk(**env) as dsh:
        wrote, saved, forgot = site.turn(dsh, write(site.folder / "a.md"), SAVE, tool("memory_forget", name="old"))
    assert DENIED in wrote
    assert reason in saved
    assert forgot.startswith("Error")
    assert tree(site.folder) == {"old.md": b"old"}
    loaded = any("<project-memory>" in text for text in texts(site.model.requests[0]))
    assert loaded == (reason in ("read-only", "memoryWriteAllow"))


def test_the_tools_save_search_refuse_an_unseen_version_and_forget(site):
    def with_last_version(name, /, **arguments):
        def step(request):
            version = re.findall(r'version[ =]"?([0-9a-f]{16})', tool_results(request)[-1])[-1]
            return tool(name, **arguments, expectedVersion=version)

        return step

    update = {"name": "day", "description": "Ship on Fridays", "type": "project", "body": "Fridays."}
    with site.sdk() as dsh:
        site.turn(dsh, SAVE)
        assert (site.folder / "MEMORY.md").read_text() == "- [day](day.md) — Ship on Tuesdays\n"
        found, refused, saved, invalid = site.turn(
            dsh,
            tool("memory_search", query="when do we ship"),
            tool("memory_save", **update),
            with_last_version("memory_save", **update),
            tool("memory_save", **update, key="other-0123456789abcdef"),
        )
        assert "Tuesdays." in found
        assert "Nothing was changed" in refused
        assert "Tuesdays." in refused
        assert saved.startswith("Saved day.md")
        assert "key is not a known field" in invalid
        site.turn(dsh, tool("memory_search", query="day.md"), with_last_version("memory_forget", name="day"))
    assert tree(site.folder) == {"MEMORY.md": b""}


@pytest.mark.parametrize("mode", ["workspace-write", "danger-full-access"])
def test_23_memories_overwritten_by_file_tools_are_restored_with_their_index_lines(site, start, mode):
    files = {f"n{n}.md": memory(f"Fact {n}", f"事实 {n}").replace("\n", "\r\n") for n in range(23)}
    put(site.folder, files | {"MEMORY.md": "".join(f"- [N]({name}) — hook {name}\n" for name in files)})
    before = tree(site.folder)
    script = []
    for number, name in enumerate(["MEMORY.md", *files]):
        path = str(site.folder / name)
        edit = tool("edit", file_path=path, old_string="事实", new_string="wrong")
        script += [tool("read", file_path=path), edit if number % 2 else write(path, "")]
    with site.sdk(DSH_PERMISSION_MODE=mode) as dsh:
        site.turn(dsh, *script)
    assert all(tree(site.folder)[name] != before[name] for name in before)
    worker = start(home=site.home)
    for name in files:
        [revision] = worker("history", key=site.key, name=name)["revisions"]
        worker("restore", key=site.key, revision=revision["revision"])
    assert tree(site.folder) == before


def test_the_model_is_told_at_once_about_broken_frontmatter_and_an_overfull_index(site):
    with site.sdk() as dsh:
        broken, full, fine = site.turn(
            dsh,
            write(site.folder / "a.md", memory("Deploy: staging first")),
            write(site.folder / "MEMORY.md", "- [A](a.md)\n" * 250),
            write(site.workspace / "a.md"),
        )
    assert "frontmatter of a.md is broken: invalid YAML on line 3" in broken
    assert "50 lines" in full
    assert "Project memory" not in fine


@pytest.mark.parametrize("mode", ["workspace-write", "danger-full-access"])
def test_file_tools_save_no_secret_their_edit_moves_the_entry_and_a_damaged_history_is_named(site, mode):
    day = str(site.folder / "day.md")
    put(site.folder, {"day.md": memory("Ship on Tuesdays"), "MEMORY.md": "- [Day](day.md) — Ship on Tuesdays\n"})

    def edit(old, new):
        return tool("edit", file_path=day, old_string=old, new_string=new)

    secret = SECRETS["AWS access key"]
    with site.sdk(DSH_PERMISSION_MODE=mode) as dsh:
        script = [tool("read", file_path=day), write(site.folder / "a.md", secret), edit("Body.", secret)]
        _, wrote, edited, _ = site.turn(dsh, *script, edit("Tuesdays", "Thursdays"), session="one")
        assert ["AWS access key" in result for result in (wrote, edited)] == [True, True]
        site.turn(dsh)
        assert "- [Day](day.md) — Ship on Thursdays" in "".join(texts(site.model.requests[-1]))
        next(site.home.glob("dsh-zcode-memory/ledgers/*.sqlite")).write_bytes(b"junk" * 1000)
        assert "doctor --fix" in site.turn(dsh, edit("Body.", "Lost."), session="one")[0]
    assert sorted(tree(site.folder)) == ["MEMORY.md", "day.md"]
    assert (site.folder / "day.md").read_text() == memory("Ship on Thursdays")
