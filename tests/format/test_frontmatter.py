from datetime import UTC, datetime
from unittest import mock

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from zcode_memory.enums import MemoryType
from zcode_memory.format import frontmatter, yaml_values
from zcode_memory.format.memory_file import compose


def parse(header):
    return frontmatter.parse(f"---\n{header}\n---\nBody\n")


@pytest.mark.parametrize(
    ("header", "description", "kind"),
    [
        ("description: one\n  two\n  three\nmetadata: \n  type: user", "one two three", "user"),
        ("description: >-\n  one\n  two\ntype: feedback", "one two", "feedback"),
        ("metadata:\n  type: null\ntype: project", None, "project"),
        ("metadata:\n  type: odd\ntype: project", None, None),
        ("description: [a]\ntype: {a: b}", None, None),
        ("a: &x reference\ntype: *x", None, "reference"),
    ],
)
def test_description_and_type_are_read_as_zcode_reads_them(header, description, kind):
    parsed = parse(header)
    assert (parsed.description, parsed.type, parsed.problem) == (description, kind, None)


def test_scalars_stay_strings_as_written():
    assert parse("modified: 2026-05-01\nname: no\nv: 1.10").fields == {
        "modified": "2026-05-01",
        "name": "no",
        "v": "1.10",
    }


@pytest.mark.parametrize("description", ["Deploy: staging first", "@team owns it", '"Quoted" then more', "`x` is y"])
def test_an_unquoted_description_is_understood_and_named_as_a_problem(description):
    parsed = parse(f"description: {description}\ntype: user")
    assert (parsed.description, parsed.type, parsed.repairable) == (description, "user", True)
    assert "line 2" in parsed.problem


@pytest.mark.parametrize(
    "description",
    ["PR #412 moved invoices", "#88 froze the queue", "!important is banned", "&nbsp; breaks it", "2026", "a #1\n  b"],
)
def test_a_description_that_yaml_would_cut_is_read_whole_and_can_be_quoted(description):
    parsed = parse(f"description: {description}\ntype: user # usual")
    whole = description.replace("\n ", "")
    assert (parsed.description, parsed.type, parsed.repairable) == (whole, "user", True)
    assert parsed.source == f'description: "{description}"\ntype: user # usual\n'


@pytest.mark.parametrize(
    ("written", "description"),
    [
        (r'"Ship \ud83d\ude80"', "Ship 🚀"),
        (r'"half \uD83D"', "half \ufffd"),
        (r'"a \\ud83d"', r"a \ud83d"),
        (r"plain \ud83d\ude80", r"plain \ud83d\ude80"),
        ("a\u2028b\x85c\x1b", "a\u2028b\x85c\x1b"),
        ('"quoted" # why', "quoted"),
        ("C# and F#", "C# and F#"),
        ("|-\n  PR #412", "PR #412"),
        ("null", None),
    ],
)
def test_what_zcode_reads_rightly_is_no_problem(written, description):
    parsed = parse(f"description: {written}")
    assert (parsed.description, parsed.problem) == (description, None)


@pytest.mark.parametrize(
    ("header", "moment"),
    [
        ("modified: 2026-05-01", datetime(2026, 5, 1).astimezone()),
        ("metadata:\n  modified: 2026-05-01T10:20:30.000Z", datetime(2026, 5, 1, 10, 20, 30, tzinfo=UTC)),
        ("modified: '2026-05-01 18:00+08:00'", datetime(2026, 5, 1, 10, tzinfo=UTC)),
        ("modified: last week", None),
        ("modified: 2026-13-01", None),
        ("modified: [2026-05-01]", None),
    ],
)
def test_the_date_is_read_from_either_place(header, moment):
    assert parse(header).modified == moment


@pytest.mark.parametrize(
    ("header", "mended"),
    [('description: "one\ntwo"', 'description: "one\n  two"'), ("a:\n  b: [c,\n  d\n  ]", "a:\n  b: [c,\n    d\n  ]")],
)
def test_a_value_that_goes_on_without_indentation_is_an_error_for_zcode(header, mended):
    assert (parse(header).repairable, parse(header).source, parse(mended).problem) == (True, f"{mended}\n", None)


BOMB = "a0: &a0 [x]\n" + "\n".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 20))


@pytest.mark.parametrize(
    ("header", "problem"),
    [
        (BOMB, "expands"),
        ("a: &a " + "x" * 30_000 + "\nb: [" + "*a," * 2000 + "]", "expands"),
        ("a: &a [*a]", "expands"),
        ("a: " + "[" * 30_000, "nest"),
        ("- " * 30_000, "nest"),
        ("a: 1\na: 2", "twice"),
        ("just prose", "key: value"),
    ],
    ids=range(7),
)
def test_hostile_or_wrong_yaml_is_invalid_frontmatter(header, problem):
    parsed = parse(header)
    assert (parsed.fields, parsed.end) == (None, 0)
    assert problem in parsed.problem


YAMLISH = st.lists(
    st.sampled_from([*"\n\n:-[]{},&*!|>'\"#%@?\t ", "---", "description: ", "name: ", "metadata:\n  ", "type: ", "a"])
    | st.text(max_size=3)
).map("".join)


@given(YAMLISH)
def test_any_header_is_read_or_explained(header):
    parsed = parse(header)
    assert parsed.fields is not None or parsed.problem
    if parsed.repairable:
        assert frontmatter.parse(f"---\n{parsed.source}---\n").problem is None


@given(
    st.text(min_size=1).filter(str.strip) | YAMLISH.filter(str.strip),
    st.sampled_from(list(map(str, MemoryType))),
    YAMLISH,
)
def test_a_saved_memory_reads_back_and_keeps_its_other_keys(description, kind, earlier):
    text = compose("note", description, kind, "Body", f"---\n{earlier}\n---\n")
    parsed = frontmatter.parse(text)
    assert (parsed.description, parsed.type, parsed.problem, text[parsed.end :]) == (
        description,
        kind,
        None,
        "\nBody\n",
    )
    kept = {
        k: v for k, v in (parse(earlier).fields or {}).items() if k not in ("name", "description", "type", "metadata")
    }
    assert kept.items() <= parsed.fields.items()


@pytest.mark.parametrize("description", ["a: b", "a #b", "'q' \"q\"", "x]", "two\nlines", "no", "1.10", "2026-05-01"])
def test_a_typed_yaml_reader_also_gets_the_description_as_a_string(description):
    header = compose("no", description, "user", "").split("---\n")[1]
    assert yaml.safe_load(header) == {"name": "no", "description": description, "metadata": {"type": "user"}}


def test_saving_changes_only_its_own_lines():
    earlier = (
        "---\nname: Kept title\ndescription: folded\n  over lines\n# why\nmetadata: \n  node_type: memory\n"
        "  type: user\n  originSessionId: sess_1\nv: 1.10\n---\nOld\n"
    )
    expected = earlier.replace("folded\n  over lines", "New").replace("user", "project").replace("Old", "\nBody")
    assert compose("note", "New", "project", "Body", earlier) == expected


@pytest.mark.parametrize(
    "extra", ["tags:\n" + "  - t\n" * 27, "".join(f"k{n}: v\n" for n in range(40)), "metadata: {type: user, id: 7}\n"]
)
def test_crowded_frontmatter_is_made_to_fit_zcodes_30_lines(extra):
    text = compose("note", "New", "project", "Body", f"---\n{extra}---\n")
    fields = yaml_values.load(extra)
    added = {"name": "note", "description": "New", "metadata": fields.get("metadata", {}) | {"type": "project"}}
    assert "---" in text.split("\n")[1:30]
    assert frontmatter.parse(text).fields == fields | added


VALUES = st.lists(
    st.sampled_from([*"a发1 :#\"'\\-[,\t\xa0\x85\u3000\ufeff", "true", "null", "1.5", "word "]) | st.characters(),
    max_size=4,
).map("".join)
LINES = st.builds(
    str.format,
    st.sampled_from(["{}: a{}", "{}: a{}z", "{}: {}", '{}: "{}"', "  {}: a{}", "{}:{}", "metadata:\n  {}: a{}"]),
    st.sampled_from(["name", "description", "type", "metadata", "modified", "键"]),
    VALUES,
)


@settings(max_examples=2000)
@given(st.lists(LINES, min_size=1, max_size=3).map("\n".join))
def test_the_shortcut_for_plain_lines_reads_what_yaml_reads(header):
    with mock.patch.object(frontmatter, "_simple_fields", return_value=None):
        by_yaml = parse(header)
    assert parse(header) == by_yaml


def test_a_saved_note_is_read_without_yaml():
    text = compose("day", "Ships on Thursdays, at 10:30", "user", "Body", keywords=["a", "b"])
    with mock.patch.object(frontmatter, "load", side_effect=AssertionError):
        header = frontmatter.parse(text)
    assert (header.name, header.description, header.type) == ("day", "Ships on Thursdays, at 10:30", "user")
