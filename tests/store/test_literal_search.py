import pytest

from tests.support.stores import KEY, folder_of, put


@pytest.mark.parametrize(
    ("text", "query", "count", "shown"),
    [
        ("设置止损线", "止损", 1, "止损"),
        ("c cc C++", "c++", 1, "C++"),
        ("axb( a.b(", "a.b(", 1, "a.b("),
        ("une école", "ÉCOLE", 1, "école"),
        ("une e\u0301cole", "ÉCOLE", 1, "école"),
        ("A Hit, a hit.\n" * 5, "hit", 10, "A Hit, a hit."),
        ("İ" * 100 + "Needle" + "." * 200, "needle", 1, "Needle"),
        ("\u212a" * 100 + "Needle" + "." * 200, "needle", 1, "Needle"),
    ],
)
def test_matches_are_literal_counted_and_shown(worker, folder, text, query, count, shown):
    put(folder, {"a.md": text, "b.md": "nothing"})
    for result in (worker("searchFiles", key=KEY, query=query), worker("searchAll", query=query)):
        [hit] = result["files"]
        assert (hit["name"], hit["matchCount"], hit["nameMatch"]) == ("a.md", count, False)
        assert shown in hit["firstSnippet"]


def test_names_match_too_and_a_blank_query_lists_all(worker, folder):
    put(folder, {"Deploy.md": "x"}, mtime=1)
    put(folder, {"b.md": "x"}, mtime=2)
    [hit] = worker("searchFiles", key=KEY, query="deploy")["files"]
    assert (hit["nameMatch"], hit["matchCount"], hit["firstSnippet"]) == (True, 0, "")
    assert (
        worker.names("searchFiles", key=KEY, query=" ") == worker.names("searchAll", query="") == ["b.md", "Deploy.md"]
    )


def test_a_list_that_was_cut_says_so_and_keeps_the_newest(worker, root):
    for number in range(5):
        put(folder_of(root, f"p{number}"), {"a.md": "hit"}, mtime=number)
    result = worker("searchAll", query="hit", limit=2)
    assert (result["total"], [file["key"] for file in result["files"]]) == (5, ["p4", "p3"])


def test_snippets_keep_their_case_in_a_store_too_large_to_hold_twice(worker, root):
    for number in range(3):
        put(folder_of(root, f"p{number}"), {"a.md": "x" * (20 << 20) + " NeedLe"})
    results = [worker("searchAll", query="needle"), worker("searchFiles", key="p0", query="needle")]
    assert [file["firstSnippet"][-6:] for result in results for file in result["files"]] == ["NeedLe"] * 4
