import json

import pytest

from tests.support.secrets import SECRETS, VALUES
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

HERE = {"workspace": WORKSPACE}
SAVE = {"name": "a", "description": "Kafka access", "type": "reference", "body": "x"}
SENTENCE, VALUE = SECRETS["GitHub token"], VALUES["GitHub token"]
FILES = {"a.md": memory(f"Kafka {VALUE}", f"{SENTENCE}\nMore."), "MEMORY.md": f"- [a](a.md) — Kafka {VALUE}\n"}


def told(worker, folder):
    """Everything that a model can be given."""
    return [
        worker("context", **HERE),
        worker("recallForPrompt", **HERE, prompt="Kafka releases pushed from CI"),
        worker("recall", **HERE, query="kafka"),
        worker("runCommand", **HERE, input=""),
        worker("runTool", **HERE, tool="memory_search", arguments={"query": "a.md"}),
        worker.error("runTool", **HERE, tool="memory_forget", arguments={"name": "a"}),
        worker("reviewWrite", **HERE, path=str(put(folder, {"b.md": memory(f"Use {VALUE}")}) / "b.md")),
    ]


def test_the_agent_cannot_save_a_credential_and_is_told_which_kind(worker, folder):
    for kind, sentence in SECRETS.items():
        for error in (
            worker.error("runTool", **HERE, tool="memory_save", arguments=SAVE | {"body": sentence}),
            worker.error("prepareWrite", **HERE, path=str(folder / "a.md"), content=sentence),
        ):
            assert (error["code"], kind in error["message"]) == ("write/secret", True)
            assert VALUES[kind] not in json.dumps(error)
    assert tree(folder) == {}


def test_an_edit_cannot_complete_a_secret_but_may_work_around_one(worker, folder):
    path = str(put(folder, {"a.md": f"{SENTENCE}\nSpare: {VALUE[:8]}REST\n"}) / "a.md")
    assert worker("prepareWrite", **HERE, path=path, oldString="Spare", newString="Other")["allowedDir"]
    assert (
        worker.error("prepareWrite", **HERE, path=path, oldString="REST", newString=VALUE[:7:-1])["code"]
        == "write/secret"
    )


def test_one_on_disk_is_masked_everywhere_and_the_file_is_untouched(worker, folder):
    before = tree(put(folder, FILES))
    for given in map(json.dumps, told(worker, folder)):
        assert (VALUE in given, "[masked secret: GitHub token]" in given) == (False, True)
    assert tree(folder).items() >= before.items()


def test_a_mask_is_never_saved_over_the_value(worker, folder):
    before = tree(put(folder, FILES))
    seen = worker.error("runTool", **HERE, tool="memory_save", arguments=SAVE)["details"]
    arguments = SAVE | {"body": seen["content"], "expectedVersion": seen["version"]}
    assert worker.error("runTool", **HERE, tool="memory_save", arguments=arguments)["code"] == "write/secret"
    assert (
        worker.error("prepareWrite", **HERE, path=str(folder / "a.md"), content=seen["content"])["code"]
        == "write/secret"
    )
    assert tree(folder) == before


def test_a_summary_that_is_cut_short_holds_no_part_of_the_users_secret(worker):
    worker("saveMemory", **HERE, **SAVE | {"description": f"{'word ' * 32}{VALUE}"})
    assert VALUE[:12] not in worker("context", **HERE)["text"]


@pytest.mark.parametrize("deleted", [False, True])
def test_the_doctor_reports_it_and_removes_it_from_history_and_backups_too(worker, cli, home, folder, zcode, deleted):
    put(folder, FILES)
    put(folder_of(zcode), {"a.md": FILES["a.md"] + "Theirs.", "MEMORY.md": "- theirs\n"})
    import_id = worker("importZcodeExecute", resolutions=[{"key": KEY, "name": "a.md", "choice": "theirs"}])["importId"]
    if deleted:
        worker("deleteMemory", key=KEY, name="a")
    assert VALUE not in json.dumps(worker("doctor", key=KEY))
    cli("remove-secrets", "a", "-k", KEY, "--yes")
    assert [name for name, data in tree(home).items() if data and VALUE.encode() in data] == []
    assert [finding for finding in worker("doctor", key=KEY)["findings"] if finding["kind"] == "secret"] == []
    assert deleted or (folder / "a.md").read_text() == FILES["a.md"].replace(VALUE, "[removed]") + "Theirs."
    assert worker("undoImport", importId=import_id)["errors"] == []


def test_the_setting_switches_all_of_it_off(start, folder):
    worker = start("--no-mask-secrets")
    put(folder, FILES)
    assert all(VALUE in json.dumps(given) for given in told(worker, folder))
    worker("runTool", **HERE, tool="memory_save", arguments=SAVE | {"name": "c", "body": SENTENCE})
    assert "secret" not in {finding["kind"] for finding in worker("doctor", key=KEY)["findings"]}


def test_a_password_that_is_also_a_word_is_removed_only_where_it_is_a_password(worker, folder):
    url = "postgres://app:{}@localhost/app runs postgres 16"
    before = tree(put(folder, {"a.md": url.format("postgres"), "MEMORY.md": "- [T](postgres.md) — Tuning postgres\n"}))
    worker("removeSecrets", key=KEY, name="a.md", expectedVersion=worker("readFile", key=KEY, name="a.md")["version"])
    assert tree(folder) == before | {"a.md": url.format("[removed]").encode()}


def test_a_mask_that_is_in_the_file_cannot_be_moved_over_a_value(worker, folder):
    mask = "[masked secret: GitHub token]"
    path = str(put(folder, {"a.md": f"One {mask}\nTwo {VALUE}\n"}) / "a.md")
    assert worker.error("prepareWrite", **HERE, path=path, content=f"One\nTwo {mask}\n")["code"] == "write/secret"


def test_a_password_on_the_line_after_its_label_is_masked(worker, folder):
    put(folder, {"a.md": memory(f">\n  The staging password is\n  {VALUES['password']} for grafana")})
    assert (
        VALUES["password"] not in worker("runTool", **HERE, tool="memory_search", arguments={"query": "a.md"})["text"]
    )


@pytest.mark.parametrize(
    "spelt",
    [
        r'"Kafka: the password is \"Kt4wRn8pLx2q\""',
        "'Kafka: the password is ''Kt4wRn8pLx2q'''",
        r'"Kafka \u5bc6\u7801\uff1aKt4wRn8pLx2q"',
        "Kafka, where the password\n  is Kt4wRn8pLx2q",
    ],
    ids=["double quotes", "single quotes", "escapes", "folded"],
)
def test_a_secret_is_found_in_a_description_as_yaml_reads_it(worker, folder, spelt):
    put(folder, {"a.md": memory(spelt, "Releases are pushed from CI.")})
    assert "Kt4wRn8pLx2q" not in json.dumps(told(worker, folder))
    assert ("a.md", "secret") in [(f["name"], f["kind"]) for f in worker("doctor", key=KEY)["findings"]]
    save = SAVE | {"name": "c", "description": worker("readFile", key=KEY, name="a.md")["description"]}
    assert worker.error("runTool", **HERE, tool="memory_save", arguments=save)["code"] == "write/secret"
