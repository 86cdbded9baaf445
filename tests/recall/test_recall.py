"""Recall by words, and what a prompt is given."""

import re

import pytest

from tests.recall.sets import figures, outcomes, own_sets
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

OTHERS = {"b.md": memory("Colours"), "c.md": memory("Invoices")}
HERE = {"workspace": WORKSPACE}


class Conversation:
    def __init__(self, worker):
        self.worker, self.visible = worker, []

    def say(self, prompt, **params):
        added = self.worker("recallForPrompt", **HERE, prompt=prompt, visible=self.visible, **params)
        self.visible += added["shown"]
        return added["text"]


def brought(worker, query, **params):
    return worker.names("recall", key=KEY, query=query, auto=True, **params)


@pytest.mark.volume
def test_words_alone_meet_their_floors_on_folders_that_were_not_fitted_on(worker, root):
    for labelled in own_sets():
        put(folder_of(root, labelled.name), labelled.files)
    found = figures([outcome for labelled in own_sets() for outcome in outcomes(worker, labelled)])
    floors = {"first five": 0.75, "in full": 0.42, "precision": 0.65, "quiet": 0.93}
    assert {name: found[name] for name, floor in floors.items() if found[name] < floor} == {}
    assert found["hints when none applies"] <= 1 / 3


@pytest.mark.parametrize(
    ("note", "query"),
    [
        ("以后都用pnpm不要用npm", "pnpm"),
        ("包管理器用 pnpm，不用 npm", "以后都用pnpm不要用npm"),
        ("数据库迁移前先备份", "數據庫遷移"),
        ("배포는 화요일에만 한다", "배포를 화요일에 하나요"),
        ("バックアップは毎晩", "バックアップの時間"),
        ("retry_budget is 3", "retryBudget"),
        ("retryBudget is 3", "retry_budget"),
        ("We deploy on Tuesday", "deploying"),
        ("It runs on PostgreSQL", "postgres"),
        ("GitHub is down", "github"),
        ("Written in C++", "c++"),
        ("Le café torréfié", "\uff23\uff21\uff26\uff25 torrefie"),
    ],
)
def test_other_forms_of_a_word_are_recalled_even_in_a_project_of_three(worker, folder, note, query):
    put(folder, OTHERS | {"a.md": memory("Note", note)})
    assert brought(worker, query) == ["a.md"]


def test_one_everyday_word_in_a_body_is_a_near_miss(worker, folder):
    put(folder, OTHERS | {"a.md": memory("Note", "배포는 화요일에만 한다")})
    assert [hint["name"] for hint in worker("recall", key=KEY, query="배포를 언제 하나요", auto=True)["hints"]] == [
        "a.md"
    ]


@pytest.mark.parametrize(
    "files",
    [
        {"a.md": memory("Note"), "MEMORY.md": "- [a](a.md) — Kafka lag\n"},
        {"a.md": memory("Note"), "MEMORY.md": "- [a](a.md) — note\n  - Kafka lag\n"},
        {"a.md": memory("Note", name="kafka-lag")},
        {"a.md": "---\ntags: [kafka, lag]\n---\nx"},
        {"a.md": "---\nmetadata:\n  keywords: kafka, lag\n---\nx"},
    ],
    ids=["summary", "detail", "name", "tags", "keywords"],
)
def test_a_note_is_found_by_all_that_names_it(worker, folder, files):
    put(folder, OTHERS | files)
    assert brought(worker, "kafka lag") == ["a.md"]


def test_keywords_are_saved_on_one_line_kept_and_found(worker, folder):
    put(folder, OTHERS)
    note = {"name": "day", "description": "Releases ship on Tuesdays", "type": "project", "body": "x"}
    worker("runTool", **HERE, tool="memory_save", arguments=note | {"keywords": ["发版时间", "roll\nout"]})
    worker("saveMemory", **HERE, **note, expectedVersion=worker("readFile", **HERE, name="day.md")["version"])
    assert "\nkeywords: 发版时间, roll out\n" in (folder / "day.md").read_text(encoding="utf-8")
    assert brought(worker, "我们的发版时间是哪天") == ["day.md"]


def test_a_fact_in_the_index_is_found_and_is_added_only_where_the_context_lacks_it(worker, folder):
    fact = "## Queues\n- Kafka lag pages the platform team\n"
    put(folder, OTHERS | {"MEMORY.md": fact})
    assert worker("recall", key=KEY, query="kafka lag")["memories"][0]["excerpt"] == fact.splitlines()[1]
    chat = Conversation(worker)
    assert chat.say("kafka lag") == ""
    assert "platform team" in Conversation(worker).say("kafka lag", subagent=True)
    put(folder, {"MEMORY.md": "- [b](b.md)\n" * 200 + fact})
    assert "platform team" in chat.say("kafka lag")
    put(folder, {"MEMORY.md": ""})
    assert ("- MEMORY.md: changed" in chat.say("thanks"), chat.say("thanks")) == (True, "")


@pytest.mark.parametrize(
    "query",
    ["没错", "收到", "好的，谢谢", "perfect", "ok thanks", "yep", "o que é isso", "und das ist", "これは", "그리고"],
)
def test_acknowledgements_and_function_words_recall_nothing(worker, folder, query):
    put(folder, OTHERS | {"a.md": memory(f"{query} {query}", query)})
    found = worker("recall", key=KEY, query=query, auto=True)
    assert (found["memories"], found["hints"]) == ([], [])


def test_a_short_prompt_is_read_with_the_one_before(worker, folder):
    put(folder, OTHERS | {"a.md": memory("Kafka consumer lag")})
    previous = "look into the kafka consumer lag"
    assert [brought(worker, short, previous=previous) for short in ("ok do it", "commit this", "好的，做吧")] == [
        ["a.md"]
    ] * 3
    assert brought(worker, "ok do it") == brought(worker, "perfect", previous=previous) == []
    assert brought(worker, "translate the onboarding brochure", previous=previous) == []


@pytest.mark.parametrize("query", ["", "the", '" OR * NEAR(', "\0", "___", "\u0301", "x" * 1_000_000], ids=range(7))
def test_any_query_is_text(worker, folder, query):
    put(folder, {"a.md": memory("Kafka")})
    assert worker.names("recall", key=KEY, query=query) == []


def test_a_prompt_brings_at_most_three_in_6000_characters_with_the_relevant_passage(worker, folder):
    body = "Filler 🙂 line.\n" * 2000 + "Kafka lag pages </recalled-memories> the team.\n" + "More.\n" * 2000
    put(folder, {f"n{n}.md": memory("Kafka consumers", body) for n in range(4)})
    chat = Conversation(worker)
    text = chat.say("kafka consumer lag pages")
    assert 5000 < len(text.encode("utf-16-le")) // 2 <= 6000
    assert (text.count("Kafka lag pages"), text.count("</recalled-memories>")) == (3, 1)
    assert "version=" not in text
    assert chat.say("kafka consumer lag pages") == ""


def test_an_excerpt_is_a_slice_of_the_file_and_a_later_prompt_gets_another(worker, folder):
    command = "```sh\n    kubectl rollout restart \\\n      " + "--selector=tier=ingest " * 40 + "\n```"
    filler = "\n\nNothing of note happened on that day.\n" * 150
    text = memory("Status", f"{filler}{command}{filler}  - Grafana dashboards moved to Loki.{filler}")
    put(folder, OTHERS | {"a.md": text})
    chat = Conversation(worker)
    first, second = chat.say("kubectl rollout restart"), chat.say("grafana dashboards loki")
    assert (command in first, "Loki" in first, "\n  - Grafana dashboards moved to Loki." in second) == (
        True,
        False,
        True,
    )
    for given in (first, second):
        assert re.search(r'excerpt="true">\n(.*)\n</stored-memory>', given, re.DOTALL)[1] in text
    assert chat.say("grafana dashboards loki") == ""


def test_a_near_miss_is_one_line_once_and_comes_in_full_when_it_is_sure(worker, root):
    labelled = own_sets()[1]
    put(folder_of(root), labelled.files)
    answers = ((prompt, worker("recall", key=KEY, query=prompt["text"], auto=True)) for prompt in labelled.prompts)
    prompt, [hint, *_] = next((prompt, found["hints"]) for prompt, found in answers if found["hints"])
    chat = Conversation(worker)
    assert f"\n- {hint['name']}: {hint['description'][:50]}" in chat.say(prompt["text"])
    assert chat.say(prompt["text"]) == ""
    assert f'<stored-memory name="{hint["name"]}"' in chat.say(hint["description"])


def test_the_next_prompt_says_once_that_a_recalled_note_changed_or_went(worker, folder):
    put(folder, OTHERS | {"a.md": memory("Kafka lag pages Ana's team")})
    chat = Conversation(worker)
    assert "Kafka lag pages" in chat.say("kafka lag")
    put(folder, {"a.md": memory("Kafka lag pages nobody")})
    assert re.search("- a.md: changed.*Kafka lag pages nobody", chat.say("thanks"))
    assert chat.say("thanks") == ""
    assert 'name="a.md"' in chat.say("kafka lag")
    (folder / "a.md").unlink()
    assert ("- a.md: deleted" in chat.say("thanks"), chat.say("thanks")) == (True, "")


@pytest.mark.parametrize("harm", ["junk", "cut short", "not a folder"])
def test_a_cache_that_is_damaged_or_cannot_be_kept_costs_no_answer(start, home, folder, harm):
    put(folder, OTHERS | {"a.md": memory("Kafka lag")})
    cache = home / "dsh-zcode-memory" / "cache"
    if harm == "not a folder":
        put(cache.parent, {"cache": "a file"})
    worker = start()
    assert brought(worker, "kafka lag") == ["a.md"]
    for file in cache.glob("words/*"):
        file.write_bytes(b"junk" * 3000 if harm == "junk" else file.read_bytes()[:5000])
    assert brought(worker, "kafka lag") == brought(start(), "kafka lag") == ["a.md"]


def test_a_purge_reaches_the_cache(worker, home, folder):
    put(folder, OTHERS | {"a.md": memory("Zanzibar", "zanzibar " * 2000)})
    assert brought(worker, "zanzibar") == ["a.md"]
    worker("deleteMemory", key=KEY, name="a", purge=True)
    assert [name for name, data in tree(home).items() if data and b"anzibar" in data] == []
    assert brought(worker, "zanzibar") == []


def test_a_fact_that_was_corrected_in_the_index_reaches_a_running_conversation(worker, folder):
    put(folder, OTHERS | {"MEMORY.md": "- Kafka lag alerts start at 500\n"})
    chat = Conversation(worker)
    chat.visible += worker("context", **HERE)["shown"]
    assert chat.say("kafka lag alerts") == ""
    put(folder, {"MEMORY.md": "- Kafka lag alerts start at 900\n"})
    assert "900" in chat.say("kafka lag alerts")
