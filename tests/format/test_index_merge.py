import pytest
from hypothesis import given
from hypothesis import strategies as st

from zcode_memory.enums import Choice
from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.merge import merge
from zcode_memory.format.index.revert import revert, with_entries

BASE = "# Notes\n\n- [A](a.md) — a\n- [B](b.md) — b\n- port 1\n\n## Obsolete\n- [C](c.md) — c; [D](d.md) — d\n"
MOVED = BASE.replace("- [B](b.md) — b\n", "") + "- [B](b.md) — b\n"


def merged(base, ours, theirs, choice=Choice.OURS):
    conflicts = []
    indexes = (Index(text.encode() if isinstance(text, str) else text) for text in (base, ours, theirs))
    return merge(*indexes, lambda conflict: conflicts.append(conflict) or choice), conflicts


@pytest.mark.parametrize(
    ("ours", "theirs", "result"),
    [
        (b"- a\n", b"- b\n", b"- a\n- b\n"),
        (b"- a", b"- a\r\n- b", b"- a\n- b\n"),
        (b"- a\r\n", b"\xef\xbb\xbf---\nname: i\n---\n- b\n", b"- a\r\n- b\r\n"),
        ("- 部署说明文档\n".encode("gbk"), "- 止损\n".encode(), "- 部署说明文档\n- 止损\n".encode("gbk")),
        ("- a\r\n".encode("utf-16"), b"- b\n", "- a\r\n- b\r\n".encode("utf-16")),
        (b"```\nx\n```\n", b"```\ny\n```\n", b"```\nx\n```\n```\ny\n```\n"),
        (b"- a\n", b"---\ntitle: Memory: index\n---\n- b\n", b"- a\n- b\n"),
        (b"\xff\xfe", b"- b\n", "- b\n".encode("utf-16")),
        (b"## Now\n- a\n\n## Old\n- o\n", b"## now\n- b\n## Old\n", b"## Now\n- a\n- b\n\n## Old\n- o\n"),
        (b"## Old\n- o\n", b"### New\n- b\n  more\n", b"### New\n- b\n  more\n## Old\n- o\n"),
        (b"# Mine\n## Old\n- o\n", b"- b\n", b"# Mine\n- b\n## Old\n- o\n"),
        (b"# A\n## X\n- x\n## Old\n", b"# B\n## X\n### Y\n- y\n", b"# A\n## X\n- x\n### Y\n- y\n## Old\n"),
        (b"- a\n", b"---\n- b\n---\n", b"- a\n---\n- b\n---\n"),
    ],
)
def test_without_a_base_their_lines_go_under_their_heading_in_our_encoding(ours, theirs, result):
    assert merged(b"", ours, theirs) == (result, [])
    assert merged(b"", result, theirs) == merged(theirs, result, theirs) == (result, [])


EDITS = {
    "reword": lambda text: text.replace("— a", "— a, reworded"),
    "sub-line": lambda text: text.replace("- [B]", "  - detail\n- [B]") if "b\n- port" in text else None,
    "plain": lambda text: text.replace("port 1", "port 2"),
    "first of a line": lambda text: text.replace("— c;", "— c2;"),
    "second of a line": lambda text: text.replace("— d", "— d2"),
    "title": lambda text: text.replace("# Notes", "# Memory"),
    "new section": lambda text: text + "\n## New\n- fact\n",
}


@pytest.mark.parametrize("theirs", EDITS)
@pytest.mark.parametrize("ours", EDITS)
def test_a_change_on_one_side_wins(ours, theirs):
    both = EDITS[ours](BASE) if ours == theirs else EDITS[theirs](EDITS[ours](BASE)) or EDITS[ours](EDITS[theirs](BASE))
    assert merged(BASE, EDITS[ours](BASE), EDITS[theirs](BASE)) == (both.encode(), [])


def test_an_entry_is_both_moved_and_reworded():
    reworded, both = (text.replace("— b", "— b2") for text in (BASE, MOVED))
    assert merged(BASE, MOVED, reworded) == merged(BASE, reworded, MOVED) == (both.encode(), [])


@pytest.mark.parametrize(
    ("old", "ours", "theirs", "both"),
    [
        ("— a\n", "— mine\n", "— yours\n", "— mine\n  - yours\n"),
        ("- port 1\n", "- port 2\n", "- port 3\n", "- port 2\n- port 3\n"),
        ("- port 1\n", "", "- port 3\n", "- port 3\n"),
        ("- [A](a.md) — a\n", "- [A](a.md) — mine\n", "", "- [A](a.md) — mine\n"),
        ("— d\n", "— mine\n", "— yours\n", "— mine\n  - yours\n"),
    ],
)
def test_different_changes_to_one_item_are_a_conflict(old, ours, theirs, both):
    for choice, expected in zip(Choice, (ours, theirs, both), strict=True):
        result, conflicts = merged(BASE, BASE.replace(old, ours), BASE.replace(old, theirs), choice)
        assert (result.decode(), len(conflicts)) == (BASE.replace(old, expected), 1)


LINES = ["", "", "# Title", "## One", "### Deep", "## Two", "---", "```", "- plain", "prose", "  - detail", "  wrapped"]
LINES += [f"- [{n}]({n}.md) — {n}" for n in "abc"] + ["- [a](a.md) — other", "  - [d](d.md)", "- [e](e.md); [f](f.md)"]
INDEXES = st.lists(st.sampled_from(LINES), max_size=12).map(lambda lines: "".join(f"{line}\n" for line in lines))


@given(INDEXES, INDEXES)
def test_both_sides_making_the_same_change_is_that_change(base, changed):
    assert merged(base, changed, changed) == (changed.encode(), [])


@given(INDEXES, INDEXES, INDEXES)
def test_a_line_that_only_one_side_has_added_is_never_lost(base, ours, theirs):
    result = merged(base, f"{ours}\n- ours alone\n", f"{theirs}\n- theirs alone\n", Choice.BOTH)[0].decode()
    assert "- ours alone" in result
    assert "- theirs alone" in result


@given(st.permutations("abcd"), st.permutations("abcd"))
def test_entries_come_back_to_their_places_in_any_order(removed, restored):
    whole = Index(BASE.encode())
    index = whole.without([f"{name}.md" for name in removed])
    for name in restored:
        index = with_entries(index, whole, [f"{name}.md"])
    assert index.to_bytes() == BASE.encode()


def test_reverting_keeps_what_was_edited_since():
    after = BASE.replace("— a", "— saved").replace("- port 1\n", "")
    now = after.replace("— saved\n", "— saved\n  - my detail\n").replace("— b", "— my words")
    result = revert(*(Index(text.encode()) for text in (now, BASE, after))).to_bytes().decode()
    assert result == BASE.replace("— a\n", "— a\n  - my detail\n").replace("— b", "— my words")
