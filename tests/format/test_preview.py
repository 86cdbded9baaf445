import json

from hypothesis import given
from hypothesis import strategies as st

from tests.support.stores import KEY, memory, put
from zcode_memory.api.contract import validator_for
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
    nodes = render(text, "a.md", lambda _: None, lambda _: None)
    NODES.validate(nodes)
    assert '"href"' not in json.dumps(nodes)
