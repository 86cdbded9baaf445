import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.needs import set_limit
from tests.support.stores import KEY, memory, put
from tests.support.worker import validator_for
from zcode_memory.format.preview import render

NODES = validator_for({"type": "array", "items": {"$ref": "#/$defs/MarkdownNode"}})


def test_links_and_citations_lead_to_the_memories_they_mean(worker, folder):
    body = "[up](../b.md#x) [s](../部署 说明.md) [[b]] [[Titled|alias]] [[none]] "
    body += "[out](../../b.md) [w](https://example.com) `[[b]]`"
    put(folder, {"sub/a.md": memory("A", body), "b.md": "", "部署 说明.md": memory("C", name="Titled")})
    [paragraph] = worker("readFile", key=KEY, name="sub/a.md", render=True)["rendered"]["nodes"]
    found = [(n["children"][0], n.get("memory") or n.get("href")) for n in paragraph["children"] if n != " "]
    assert found == [
        *(("up", "b.md"), ("s", "部署 说明.md"), ("b", "b.md"), ("alias", "部署 说明.md")),
        *(("none", None), ("out", None), ("w", "https://example.com"), ("[[b]]", None)),
    ]


def test_citations_ignore_case_and_headings_and_prefer_a_sibling(worker, folder):
    body = "[[Deploy]] [[deploy#Steps]] [[b]] [[../b]] [[C#]] [[titled]] [[None]]"
    put(folder, {"sub/a.md": body, "sub/b.md": "", "b.md": "", "deploy.md": "", "C#.md": memory("C", name="Titled")})
    [paragraph] = worker("readFile", key=KEY, name="sub/a.md", render=True)["rendered"]["nodes"]
    found = [node.get("memory") for node in paragraph["children"] if node != " "]
    assert found == ["deploy.md", "deploy.md", "sub/b.md", "b.md", "C#.md", "C#.md", None]


def outline(nodes):
    """The tree as `tag(children)`, with an address or a task's state after the tag."""
    return "".join(
        node
        if isinstance(node, str)
        else f"{node['tag']}{node.get('href', node.get('checked', ''))}({outline(node['children'])})"
        for node in nodes
    )


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**为什么：**周末，见**「手册」**吧", "p(strong(为什么：)周末，见strong(「手册」)吧)"),
        ("甲 * 乙 * 丙", "p(甲 * 乙 * 丙)"),
        ("- [x] done\n- [ ] open", "ul(liTrue(done)liFalse(open))"),
        ("见https://x.test/a_b?c=1，好", "p(见ahttps://x.test/a_b?c=1(https://x.test/a_b?c=1)，好)"),
        ("(See http://x.test/a.)", "p((See ahttp://x.test/a(http://x.test/a).))"),
        ("[http://x.test](http://y.test)", "p(ahttp://y.test(http://x.test))"),
        ("<!-- a\n\nb -->\nc <!-- d --> `<!-- e -->`", "p(c  code(<!-- e -->))"),
        ("<!-- a --> **b**\n\n<div>c</div>\n\n<!-- open", "p(strong(b))p(<div>c</div>)p(<!-- open)"),
    ],
)
def test_text_shows_as_its_writer_meant_it(text, shown):
    assert outline(render(text, "a.md", lambda *_: None)) == shown


SWELLING = {
    "tables": ("|a" * 100 + "|\n" + "|-" * 100 + "|\n" + "b\n" * 600 + "\n") * 60,
    "references": "[r]: https://x.test/" + "a" * 28_000 + "\n\n" + "[r] " * 17_000,
    "images": "[r]: " + "a" * 28_000 + ".md\n\n" + "![][r] " * 10_000,
    "comments": "a <!-- " * 14_000,
    "addresses": "http://." * 12_000,
}


@pytest.mark.parametrize("kind", SWELLING)
def test_a_small_text_cannot_swell_the_worker_or_its_reply(start, folder, kind):
    def cap():
        set_limit("AS", 400 << 20)
        set_limit("CPU", 10)

    put(folder, {"a.md": SWELLING[kind]})
    rendered = start(preexec_fn=cap)("readFile", key=KEY, name="a.md", render=True)["rendered"]
    assert len(json.dumps(rendered)) < 3 << 20


PIECES = [
    *"\n\n[]()<>`*_|!#~ ",
    "- ",
    "1. ",
    "> ",
    "](",
    "[[",
    "]]",
    "javascript:x",
    "a.md",
    "<img src=x>",
    "*" * 60,
    "a",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_renders_to_the_contracts_few_elements(text):
    nodes = render(text, "a.md", lambda *_: None)
    NODES.validate(nodes)
    assert '"href"' not in json.dumps(nodes)
