import pytest

from tests.support.stores import KEY, folder_of, memory, put, tree

NOTES = {
    "release-day.md": memory("Day"),
    "feedback_small_prs.md": memory("Small"),
    "user_editor.md": memory("Mine"),
    "project_editor.md": memory("Ours"),
    "feedback_tone.md": memory("Tone here"),
}


@pytest.mark.parametrize(
    ("link", "target"),
    [
        ("[[release-day]](a remark)", {"memory": "release-day.md"}),
        ("[[release-day]](正本)", {"memory": "release-day.md"}),
        ("[[release_day]]", {"memory": "release-day.md"}),
        ("[[Release Day]]", {"memory": "release-day.md"}),
        ("[[global:tone]]", {"memory": "tone.md", "key": "global"}),
        ("[[tone]]", {"memory": "tone.md", "key": "global"}),
        ("[[small-prs]]", {"memory": "feedback_small_prs.md"}),
        ("[[1]](https://example.com)", {"href": "https://example.com"}),
        ("[[editor]]", {}),
        ("[[gone]](a remark)", {}),
        ("[[global:release-day]]", {}),
    ],
)
def test_the_preview_and_tidy_agree_on_a_link(worker, cli, root, folder, link, target):
    put(folder_of(root, "global"), {"tone.md": memory("Tone")})
    put(folder, NOTES | {"hub.md": link})
    [paragraph] = worker("readFile", key=KEY, name="hub.md", render=True)["rendered"]["nodes"]
    assert {key: value for key, value in paragraph["children"][0].items() if key not in ("tag", "children")} == target
    assert ("dead link" in cli("tidy", "-k", KEY).stdout) == (not target)


def test_a_rename_is_followed_by_links_with_a_remark_or_without_the_type(worker, folder):
    put(folder, NOTES | {"hub.md": "[[feedback_small_prs]](a remark) [[small-prs]](正本) [[editor]]"})
    worker("renameMemory", key=KEY, name="feedback_small_prs", newName="prs")
    assert (folder / "hub.md").read_text("utf-8") == "[[prs]](a remark) [[prs]](正本) [[editor]]"


def test_a_rename_does_not_hand_a_link_to_a_note_in_the_same_folder(worker, folder):
    put(folder, {"sub/a.md": "[[c]]", "sub/b.md": "Near", "c.md": "Far"})
    assert worker.error("renameMemory", key=KEY, name="sub/b", newName="sub/c")["code"] == "file/exists"
    worker("renameMemory", key=KEY, name="c", newName="b")
    assert (folder / "sub/a.md").read_text() == "[[../b]]"
    worker("renameMemory", key=KEY, name="sub/a", newName="a")
    assert (folder / "a.md").read_text() == "[[b]]"


@pytest.mark.parametrize("name", ["small-prs", "[[small-prs]]", "[[note]]", "a b"])
def test_a_loose_or_ambiguous_name_changes_no_note(worker, folder, tool, name):
    before = tree(put(folder, NOTES | {"a-b.md": "One", "a_b.md": "Two"}))
    assert tool("edit", name=name, newText="More.").startswith("file/")
    assert tool("forget", name=name).startswith(("file/not-found", "file/invalid-name"))
    worker.envelope("deleteMemory", key=KEY, name=name, purge=True)
    assert tree(folder) == before


def test_a_search_follows_a_link_as_the_preview_does(folder, tool):
    put(folder, NOTES)
    assert tool("search", query="[[small-prs]]").count('name="feedback_small_prs.md"') == 1
