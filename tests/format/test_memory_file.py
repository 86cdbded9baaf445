from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.stores import memory, put
from zcode_memory.format import frontmatter
from zcode_memory.format.memory_file import body_of, compose, with_date

TODAY = date(2026, 6, 2)
PASTED = "---\nname: Title\n# why\ndescription: Old\ntags: [a, b]\nmetadata:\n  type: user\n  owner: kim\n---\n\nBody\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\n \n", "\ufeff"], ids=["plain", "blank lines", "bom"])
def test_a_body_with_frontmatter_gives_one_header(start, newline):
    body = (start + PASTED).replace("\n", newline)
    assert compose("note", "New", None, body) == PASTED.replace("Old", "New")
    assert body_of(body) == "Body\n"


def test_the_keys_of_the_body_and_of_the_earlier_text_all_stay():
    earlier = "---\n# note\ntags: [old]\nlinks: [x]\nmetadata:\n  type: feedback\n  originSessionId: s1\n---\nOld\n"
    text = compose("note", "New", None, PASTED, earlier)
    metadata = {"type": "feedback", "owner": "kim", "originSessionId": "s1"}
    expected = {"name": "Title", "description": "New", "tags": ["a", "b"], "links": ["x"], "metadata": metadata}
    assert frontmatter.parse(text).fields == expected
    assert {"# why", "# note"} < set(text.split("\n"))


@pytest.mark.parametrize(
    "body",
    ["---\nProse\n---\nMore\n", "---\n# Title\n---\n", "---\nNote: ask first\n---\n", "---\n- a\n---\n", "---\na\n"],
)
def test_a_body_that_starts_with_a_rule_stays_a_body(body):
    assert body_of(body) == body
    assert compose("note", "New", None, body).endswith(f"type: project\n---\n\n{body}")


def test_broken_frontmatter_in_a_body_stays_as_text():
    text = compose("note", "New", None, "---\nname: x\ntags: [a\n---\nBody\n")
    assert text.endswith("project\n---\n\n```yaml\nname: x\ntags: [a\n```\nBody\n")


@pytest.mark.parametrize(
    ("kind", "earlier", "saved"), [(None, "user", "user"), (None, "odd", "odd"), ("reference", "user", "reference")]
)
def test_the_type_stays_unless_one_is_given(kind, earlier, saved):
    text = compose("note", "New", kind, "Body", f"---\ntype: {earlier}\n---\n")
    assert frontmatter.parse(text).fields == {"name": "note", "description": "New", "type": saved}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("metadata:\n  type: user", "metadata:\n  type: user\n  modified: 2026-06-02"),
        ("modified: 2020-01-01\ntype: user", "modified: 2026-06-02\ntype: user"),
        (
            "metadata:\n  modified: 2020-01-01T00:00:00Z\n  type: user",
            "metadata:\n  modified: 2026-06-02\n  type: user",
        ),
    ],
)
def test_a_save_records_the_date_where_the_file_has_it(before, after):
    start = "---\nname: note\ndescription: New\n"
    assert compose("note", "New", None, "Body", f"{start}{before}\n---\n", TODAY) == f"{start}{after}\n---\n\nBody\n"


@pytest.mark.parametrize(
    "text",
    [
        "---\nmodified: {}  # by hand\n---\nmodified: 2020-01-01\n",
        "\ufeff---\r\ndescription: 部署🚀: PR #4\r\nmetadata:\r\n  modified: {}\r\n---\r\nBody",
        "---\rmetadata: {{note: 🚀, modified: {}, type: user}}\r---\r",
        "---\nother:\n  modified: 2020-01-01\n---\n",
        "---\ncreated: &day 2020-01-01\nmodified: *day\n---\n",
        "modified: 2020-01-01\n",
    ],
    ids=range(6),
)
def test_dating_a_text_changes_only_an_existing_date(text):
    assert with_date(text.format("'2020-01-01T10:00:00Z'"), TODAY) == text.format("2026-06-02")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_the_doctor_quotes_a_cut_description_and_leaves_an_escaped_emoji(worker, folder, newline):
    cut, emoji = memory("PR #412 moved").replace("\n", newline), memory(r'"Ship \ud83d\ude80"')
    put(folder, {"a.md": cut, "b.md": emoji, "MEMORY.md": "- [a](a.md) — PR #412 moved\n- [b](b.md) — Ship 🚀\n"})
    worker("doctor", fix=True)
    assert (folder / "a.md").read_bytes().decode() == cut.replace("PR #412 moved", '"PR #412 moved"')
    assert (folder / "b.md").read_bytes().decode() == emoji


LINES = ["modified:", "modified: x", "metadata:", "  modified: 1", "metadata: x", "type: user", "a: [b]", "  c: {d: e}"]
HEADERS = st.lists(
    st.sampled_from([*LINES, "# c", "description: a #b", "name:", "modified: >", "  x"]), max_size=5
).map(lambda lines: "\n".join(["---", *lines, "---", "Body\n"]))


@given(HEADERS, HEADERS)
def test_any_two_headers_make_one_that_zcode_reads(body, earlier):
    saved = frontmatter.parse(compose("note", "New", "user", body, earlier, TODAY))
    assert (saved.description, saved.type, saved.modified.date(), saved.problem) == ("New", "user", TODAY, None)
    assert (frontmatter.parse(with_date(body, TODAY)).fields or {}).keys() == (
        frontmatter.parse(body).fields or {}
    ).keys()
