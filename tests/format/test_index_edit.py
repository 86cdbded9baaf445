import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from zcode_memory.format.index.edit import Index
from zcode_memory.format.index.line import entry_line
from zcode_memory.format.index.revert import with_entries
from zcode_memory.format.names import is_name


def set_entry(index, name, description):
    if entry := index.own_entry(name):
        index.set_summary(entry, description, sure=False)
    else:
        index.add([entry_line(name, description)])


def edited(data, edit):
    index = Index(data)
    result = edit(index)
    return index.to_bytes(), result


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("- [A](a.md) — hook\n", ""),
        ("  1. **[A](./a.md#top)**: hook\n", ""),
        ("| [A](a.md) | hook |\n", ""),
        ("- [A](a.md) — hook, see [the wiki](https://example.com/a)\n", ""),
        ("- ⚠️ [A](a.md) — hook\n", ""),
        ("- **Deploy**: [A](a.md) — hook\n", ""),
        ("-\xa0[A](a.md)\xa0— hook\n", ""),
        ("- [A](a.md) — use port 80; see also [B](b.md)\n", "- [b](b.md)\n"),
        ("- [A](a.md) — hook like [B](b.md)\n", "- [b](b.md)\n"),
        ("- [A](a.md) — A, which replaces [Z](z.md)\n", ""),
        ("- [A](a.md) — wrapped\n  over lines\n  - and a detail\n\n  and more\n", ""),
        ("- [A](a.md) — a\n  - detail\n  - [B](b.md) — b\n    - its own\n", "- [B](b.md) — b\n  - its own\n"),
        ("- [B](b.md) — b\n  - [A](a.md) — a\n    more\n  - detail\n", "- [B](b.md) — b\n  - detail\n"),
        ("- [[a]] — cited\n", ""),
        ("- **[A](a.md)** — a; **[B](b.md)** — b\n", "- **[B](b.md)** — b\n"),
        ("For ports, read [A](a.md) — use port 80\n", "For ports, read A\n"),
        ("- [A](a.md) · [B](b.md)\n", "- [B](b.md)\n"),
        ("- [B](b.md), [A](a.md)\n", "- [B](b.md)\n"),
        ("- [A](a.md) — its hook; [B](b.md) — another\n", "- [B](b.md) — another\n"),
        ("- [B](b.md) — see also [A](a.md)\n", "- [B](b.md) — see also A\n"),
        ("Read [A](a.md) first, and never push on Friday.\n", "Read A first, and never push on Friday.\n"),
        ("| [A](a.md) | [B](b.md) |\n", "| A | [B](b.md) |\n"),
        *((kept, kept) for kept in ("`[A](a.md)`\n", "```\n- [A](a.md)\n```\n", "<!--\n- [A](a.md)\n-->\n")),
        *((kept, kept) for kept in ("- [A](data.md)\n", "- [A](x/a.md)\n", "- [A](https://example.com/a.md)\n")),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_removing_an_entry_touches_nothing_else_and_can_be_undone(line, left, encoding):
    def index_with(middle):
        return f"# 项目的记忆索引\n\nProse.\n\n{middle}\n- [Z](z.md) — z".replace("\n", "\r\n").encode(encoding)

    removed, _ = edited(index_with(line), lambda index: index.remove("a.md"))
    assert removed == index_with(left)
    assert with_entries(Index(removed), Index(index_with(line)), ["a.md"]).to_bytes() == index_with(line)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("* [My title](a.md) - old\n- z", "* [My title](a.md) — new\n- z"),
        ("- [A](a.md) · [B](b.md)\n", "- [A](a.md) · [B](b.md)\n"),
        ("- ⚠️ **[A](a.md)**: old [w](https://example.com)\n", "- ⚠️ **[A](a.md)** — new\n"),
        ("- [A](a.md) — old; see [B](b.md)\n", "- [A](a.md) — new; see [B](b.md)\n"),
        ("- [A](a.md) — old (see also [C](c.md))\n", "- [A](a.md) — new (see also [C](c.md))\n"),
        *((same, same) for same in ("- [A](a.md) — like [C](c.md) on Tuesdays\n", "| [A](a.md) | user | old |\n")),
        ("| [A](a.md) | old |\n", "| [A](a.md) | new |\n"),
        ("- [A](a.md) — old\n  and wrapped\n  - detail\n", "- [A](a.md) — new\n  - detail\n"),
        ("- z\r- [A](a.md) — old\r- y\r", "- z\r- [A](a.md) — new\r- y\r"),
        ("# Memory\n\n- z\n", "# Memory\n\n- z\n- [a](a.md) — new\n"),
        ("# Memory\n- z\n\n## Obsolete\n- y\n", "# Memory\n- z\n- [a](a.md) — new\n\n## Obsolete\n- y\n"),
        ("Obsolete\n---\n- y\n", "- [a](a.md) — new\nObsolete\n---\n- y\n"),
        ("- z", "- z\n- [a](a.md) — new\n"),
    ],
)
def test_saving_refreshes_only_the_memorys_own_line(before, after):
    assert edited(before.encode(), lambda index: set_entry(index, "a.md", "new"))[0] == after.encode()


@pytest.mark.parametrize("href", ["部署 说明.md", "<部署 说明.md>", "%E9%83%A8%E7%BD%B2%20%E8%AF%B4%E6%98%8E.md"])
def test_a_name_with_a_space_is_recognised_however_it_is_written(href):
    assert [entry.name for entry in Index(f"- [x]({href})".encode()).entries()] == ["部署 说明.md"]


PIECES = [*"\n\n\r[]()<>`*|\\#%&! ", "- ", "](", "```", "<!--", "-->", "[B](b.md)", "[A](a.md)", " — ", "中", ", "]
MARKDOWN = st.lists(st.sampled_from(PIECES) | st.text(max_size=2)).map("".join)
NAMES = MARKDOWN.map(lambda stem: f"x{stem}.md").filter(is_name)


@given(NAMES, MARKDOWN)
def test_a_new_entry_is_one_line_that_links_to_its_file_alone(name, description):
    line = entry_line(name, description)
    assert len(line.splitlines()) == 1
    assert [entry.name for entry in Index(line.encode()).entries()] == [name]


@given(MARKDOWN)
def test_removal_keeps_every_line_without_the_link(text):
    data = text.encode()
    removed, _ = edited(data, lambda index: index.remove("a.md"))
    untouched = [line for line in data.split(b"\n") if line and b"a.md" not in line]
    remaining = iter(removed.split(b"\n"))
    assert all(line in remaining for line in untouched)


@example(b"\x81\xa1\xa1")
@given(MARKDOWN.map(str.encode) | st.binary())
def test_adding_an_entry_keeps_every_old_byte_in_order(data):
    added, _ = edited(data, lambda index: set_entry(index, "new.md", "hook"))
    remaining = iter(added)
    assert all(byte in remaining for byte in data)
    assert len(added) > len(data)


def test_an_index_with_bytes_that_are_no_text_is_edited_around_them():
    damaged = "- 部署说明".encode()[:-1] + b"\x81\xff\n"
    assert edited(damaged + b"- [A](a.md)\n", lambda index: index.remove("a.md"))[0] == damaged


def test_an_entry_is_not_put_back_inside_a_code_block_that_has_moved():
    earlier = Index(b"```\nx\n```\n- [A](a.md) - hook\n")
    restored = with_entries(Index(b"1\n2\n```\nx\n```\n"), earlier, ["a.md"]).to_bytes()
    assert restored == b"1\n2\n```\nx\n```\n- [A](a.md) - hook\n"


@pytest.mark.parametrize("margin", ["  ", ""])
def test_a_citation_that_starts_a_wrapped_line_is_no_entry(margin):
    text = f"- [A](a.md) — follows\n{margin}[[x]] and more\n"
    assert edited(f"{text}- [X](x.md) — x\n".encode(), lambda index: index.remove("x.md"))[0] == text.encode()
