from pathlib import Path

from tests.support.stores import KEY, memory, put, tree
from tests.support.worker import obey_permissions


def kinds(findings):
    return sorted((finding["name"], finding["kind"], finding["fixable"]) for finding in findings)


def test_a_healthy_project_has_no_findings(worker, folder):
    index = "# Notes\n- [A](a.md) · [B](<b c.md>)\nSee [A](a.md) and [the site](https://example.com/x.md).\n"
    put(folder, {"a.md": memory("A"), "b c.md": memory("B"), "MEMORY.md": index})
    assert worker("doctor", fix=True) == {"findings": [], "fixed": [], "revisions": []}


def test_each_kind_is_found_and_only_safe_repairs_are_made_and_can_be_undone(worker, folder):
    index = ["# 项目的索引", "- [A](a.md) — a", "- [A](a.md) — a", "- [A](a.md) — other words", "- [X](gone.md) — x"]
    index += ["Ask first: [Y](gone.md).", "- [C](colon.md)", "- [D](dup.md)", "- [L](latin.md)", *["prose"] * 200]
    files = {
        "a.md": memory("A", "Run `zcode doctor`."),
        "colon.md": memory("部署: staging first").replace("\n", "\r\n").encode("utf-16"),
        "dup.md": "---\na: 1\na: 2\n---\n",
        "latin.md": memory("café x").encode("cp1252"),
        "new.md": "No frontmatter",
        "MEMORY.md": "\r\n".join(index).encode("gbk"),
    }
    before = tree(put(folder, files))
    fixable = [
        ("MEMORY.md", "dead-entry", True),
        ("MEMORY.md", "repeated-entry", True),
        ("colon.md", "invalid-frontmatter", True),
        ("new.md", "unindexed", True),
    ]
    lasting = [
        ("MEMORY.md", "dead-entry", False),
        ("MEMORY.md", "index-over-limit", False),
        ("MEMORY.md", "repeated-entry", False),
        ("a.md", "zcode-reference", False),
        ("dup.md", "invalid-frontmatter", False),
        ("latin.md", "encoding", False),
        ("new.md", "missing-description", False),
    ]
    assert kinds(worker("doctor", key=KEY)["findings"]) == sorted(fixable + lasting)
    assert tree(folder) == before

    result = worker("doctor", key=KEY, fix=True)
    assert (kinds(result["fixed"]), kinds(result["findings"])) == (fixable, lasting)
    assert tree(folder) == before | {
        "colon.md": memory('"部署: staging first"').replace("\n", "\r\n").encode("utf-16"),
        "MEMORY.md": "\r\n".join([*index[:2], index[3], *index[5:], "- [new](new.md)", ""]).encode("gbk"),
    }
    worker("undoImport", importId=result["importId"])
    assert tree(folder) == before
    for revision in worker("doctor", key=KEY, fix=True)["revisions"]:
        worker("restore", key=KEY, revision=revision["revision"])
    assert tree(folder) == before


def test_an_entry_for_a_file_in_a_closed_folder_is_not_dead(start, folder):
    put(folder, {"sub/a.md": memory("A"), "MEMORY.md": "- [A](sub/a.md)\n"})
    (folder / "sub").chmod(0)
    result = start(preexec_fn=obey_permissions)("doctor", fix=True)
    (folder / "sub").chmod(0o700)
    assert (kinds(result["findings"]), result["fixed"]) == ([("", "unreadable", False)], [])


def test_a_link_into_the_repository_is_never_removed(worker, root, tmp_path):
    workspace = put(tmp_path / "shop", {"docs/architecture.md": "", "notes.md": ""})
    index = "".join(f"- [X]({name}) — in the repo\n" for name in ("docs/architecture.md", "notes.md", "docs/moved.md"))
    folder = put(Path(worker("context", workspace=str(workspace))["memoryDir"]), {"MEMORY.md": index})
    findings = worker("doctor", fix=True)["findings"]
    assert [(finding["target"], finding["fixable"]) for finding in findings] == [("docs/moved.md", False)]
    assert tree(folder) == {"MEMORY.md": index.encode()}


def test_what_a_merge_or_a_sync_left_is_reported_and_is_no_memory(worker, folder):
    index = "<<<<<<< HEAD\n- [A](a.md) — a\n=======\n- [X](gone.md)\n>>>>>>> theirs\n"
    before = tree(put(folder, {"a.md": memory("A"), "MEMORY.md": index, "MEMORY.sync-conflict-1.md": "kafka"}))
    assert kinds(worker("doctor", fix=True)["findings"]) == [
        ("MEMORY.md", "conflict-markers", False),
        ("MEMORY.md", "dead-entry", False),
        ("MEMORY.sync-conflict-1.md", "sync-conflict", False),
    ]
    assert (tree(folder), worker.names("recall", key=KEY, query="kafka")) == (before, [])


def test_a_damaged_history_is_set_aside_whole(worker, folder, home):
    put(folder, {"a.md": "a", "b.md": "b"})
    worker("deleteMemory", key=KEY, name="a")
    [file] = home.glob("*/ledgers/*.sqlite")
    file.write_bytes(b"junk" * 1000)
    assert ("", "history-damaged", True) in kinds(worker("doctor", key=KEY, fix=True)["fixed"])
    assert [kept.read_bytes() for kept in file.parent.glob("*.damaged-*")] == [b"junk" * 1000]
    assert worker("deleteMemory", key=KEY, name="b")["revision"]
