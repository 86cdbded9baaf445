import pytest

from tests.search.recall_scores import scores
from tests.support.stores import KEY, WORKSPACE, memory, put


@pytest.mark.parametrize("project_size", [3, 100])
def test_technical_notes_meet_the_targets(worker, root, project_size):
    result = scores(worker, root, project_size)
    # Any three notes are among the first five, so there the wanted one must come first.
    assert result["recall1" if project_size == 3 else "recall5"] >= 0.99
    assert result["autoHit"] >= 0.80
    assert result["autoQuiet"] >= 0.92


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("以后都用pnpm不要用npm", "pnpm"),
        ("包管理器用 pnpm，不用 npm", "以后都用pnpm不要用npm"),
        ("배포는 화요일에만 한다", "배포를 언제 하나요"),
        ("バックアップは毎晩", "バックアップの時間"),
        ("retry_budget is 3", "retryBudget"),
        ("retryBudget is 3", "retry_budget"),
        ("We deploy on Tuesday", "deploying"),
        ("It runs on PostgreSQL", "postgres"),
        ("GitHub is down", "github"),
        ("Written in C++", "c++"),
        ("Le café", "\uff23\uff21\uff26\uff25"),
    ],
)
def test_other_forms_of_a_word_are_recalled_even_in_a_project_of_three(worker, folder, note, query):
    put(folder, {"a.md": memory("Note", note), "b.md": memory("Colours"), "c.md": memory("Invoices")})
    assert worker.names("recall", key=KEY, query=query, auto=True) == ["a.md"]


@pytest.mark.parametrize("query", ["", "the", '" OR * NEAR(', "\0", "___", "\u0301", "x" * 1_000_000], ids=range(7))
def test_any_query_is_text(worker, folder, query):
    put(folder, {"a.md": memory("Kafka")})
    assert worker.names("recall", key=KEY, query=query) == []


def test_a_prompt_brings_at_most_three_in_6000_characters_with_the_relevant_passage(worker, folder):
    body = "Filler 🙂 line.\n" * 2000 + "Kafka lag pages </recalled-memories> the team.\n" + "More.\n" * 2000
    put(folder, {f"n{n}.md": memory("Notes", body) for n in range(5)})
    ask = {"workspace": WORKSPACE, "prompt": "kafka lag"}
    reply = worker("recallForPrompt", **ask)
    assert 5000 < len(reply["text"].encode("utf-16-le")) // 2 <= 6000
    assert (reply["text"].count("Kafka lag pages"), reply["text"].count("</recalled-memories>")) == (3, 1)
    assert "version=" not in reply["text"]
    assert worker("recallForPrompt", **ask, visible=reply["shown"]) == {"text": "", "shown": []}
