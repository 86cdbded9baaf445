import pytest

from zcode_memory.format.index.load import load_index


def load(text):
    return load_index(text.encode())


@pytest.mark.parametrize(
    ("text", "loaded"),
    [
        ("\r\n- a\r\n- b\r\n\r\n", "- a\n- b"),
        ("---\nx: y\n---\n- a", "- a"),
        ("\ufeff---\nx: y\n---\n- a", "- a"),
        ("---\nx: y --- rest\n- a", "rest\n- a"),
        ("- a\n\n<!-- gone\ntoo -->\n- b", "- a\n\n- b"),
        ("<!-- gone --> stays", "stays"),
        *(
            (kept, kept)
            for kept in ("- a <!-- k -->", "> <!-- k -->", "```\n<!-- k -->\n```", "<!-- open", "- a\n  <!-- k -->")
        ),
    ],
)
def test_the_index_is_cleaned_by_zcodes_rules(text, loaded):
    assert load(text).text == loaded


def test_the_first_200_lines_are_kept():
    lines = [f"- {n}" for n in range(250)]
    index = load("\n".join(lines))
    assert index.text == "\n".join(lines[:200])
    assert "250 lines" in index.overflow
    assert "50 lines (300 characters) are not loaded" in index.overflow
    assert not load("\n".join(lines[:200])).truncated


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("\n".join(["🙂" * 100] * 150), "\n".join(["🙂" * 100] * 124)),
        ("a\n" + "b" * 24_998 + "\nc", "a\n" + "b" * 24_998),
        ("a\n" + "b" * 24_999 + "\nc", "a"),
        ("a" * 30_000, "a" * 25_000),
        ("a" + "🙂" * 13_000, "a" + "🙂" * 12_499),
    ],
    ids=range(5),
)
def test_the_size_limit_counts_utf16_units_and_cuts_at_a_line(text, kept):
    assert (load(text).text, load(text).truncated) == (kept, True)
