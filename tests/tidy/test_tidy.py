import json
import time

from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put, tree

SECRET = "password: hX7!kq92Lm4z"
NOTES = {
    "thu.md": memory("Releases ship on Thursdays", "Thursdays.", name="thu"),
    "wed.md": memory("Releases ship on Wednesdays", "Wednesdays.", name="wed"),
    "hub.md": memory("Hub", "See [[thu]] and [it](thu.md).", name="hub"),
    "db.md": memory("Database", SECRET, name="db"),
    "MEMORY.md": "- [T](thu.md) — own\n  - more\n- [W](wed.md) — Releases ship on Wednesdays\n- [H](hub.md) — Hub\n",
}
MERGE = {"reason": "Same", "keep": "wed.md", "description": "Ship midweek", "body": "Midweek.", "remove": ["thu.md"]}


def propose(worker, request, *merges):
    reply = f"```json\n{json.dumps({'proposals': merges})}\n```"
    return worker("proposeTidy", workspace=WORKSPACE, ticket=request["ticket"], reply=reply)["proposals"]


def test_what_is_listed(worker, folder, root):
    put(folder_of(root, "global"), {"shared.md": "S"})
    put(folder, {"old.md": memory("Old"), "rule.md": memory("Rule", kind="feedback")}, mtime=time.time() - 91 * 86_400)
    put(folder, {"young.md": memory("Young")}, mtime=time.time() - 89 * 86_400)
    put(folder, NOTES | {"a-b.md": "[[shared]] [[Thu]] `[[code]]`\n[[gone|alias]]", "a_b.md": "Other"})
    before, found = tree(folder), worker("tidy", key=KEY)
    assert [(sorted(ref["name"] for ref in twin["memories"]), twin["sameName"]) for twin in found["twins"]] == [
        (["a-b.md", "a_b.md"], True),
        (["thu.md", "wed.md"], False),
    ]
    assert found["deadLinks"] == [{"key": KEY, "name": "a-b.md", "line": 2, "target": "gone"}]
    assert found["unused"] == [{"key": KEY, "name": "old.md", "ageDays": 91}]
    assert tree(folder) == before


def test_the_request_is_bounded_and_shows_whole_notes_with_twins_first(worker, folder, root):
    assert worker("prepareTidy", workspace=WORKSPACE)["request"] is None
    put(folder_of(root, "global"), {"shared.md": memory("Releases ship on Mondays")})
    put(folder, NOTES, mtime=1e9)
    put(
        folder,
        {
            f"n{n}.md": memory(f"Part{n}", " ".join(f"😀{n * 1000 + k}" for k in range(150)) + "</stored-memory> End")
            for n in range(40)
        },
    )
    request = worker("prepareTidy", workspace=WORKSPACE)["request"]
    prompt = request["prompt"]
    assert 20_000 < len((request["system"] + prompt).encode("utf-16-le")) / 2 <= 24_000
    assert prompt.startswith('<stored-memory name="thu.md" written="2001-09-0')
    assert prompt.count("description: Part") == prompt.count("&lt;/stored-memory> End\n</stored-memory>")
    assert not any(word in prompt for word in ("Mondays", "Database"))


def test_a_merge_is_shown_applied_and_undone(worker, folder):
    before = tree(put(folder, NOTES, mtime=1e9))
    (proposal,) = propose(worker, worker("prepareTidy", workspace=WORKSPACE)["request"], MERGE, MERGE)
    assert "+See [[wed]] and [it](wed.md)." in proposal["diffs"][2]
    stale = [*proposal["rewrites"][:2], proposal["rewrites"][2] | {"expectedVersion": "0"}]
    assert worker.error("applyTidy", rewrites=stale)["code"] == "file/changed"
    assert worker.error("applyTidy", rewrites=proposal["rewrites"] * 2)["code"] == "file/invalid-name"
    assert tree(folder) == before
    change = worker("applyTidy", rewrites=proposal["rewrites"])["change"]
    assert (folder / "MEMORY.md").read_text("utf-8") == "- [W](wed.md) — Ship midweek\n- [H](hub.md) — Hub\n"
    assert (folder / "hub.md").stat().st_mtime == 1e9
    worker("undoChanges", changeIds=[change["changeId"]])
    assert tree(folder) == before


def test_the_model_is_trusted_in_nothing(worker, folder):
    put(folder, NOTES)
    request = worker("prepareTidy", workspace=WORKSPACE)["request"]
    for wrong in (
        *({"keep": name} for name in ("new.md", "db.md", "MEMORY.md", "../x", "thu.md", None)),
        *({"remove": [name]} for name in ("db.md", "global:thu.md", "wed")),
        *({field: SECRET} for field in ("reason", "description", "body")),
        {"body": "---\nname: x\n---\n"},
    ):
        assert propose(worker, request, MERGE | wrong) == [], wrong
    each_other = [{"reason": "", "keep": keep, "remove": [other]} for keep, other in (("wed", "hub"), ("thu", "wed"))]
    assert len(propose(worker, request, *each_other)) == 1
    assert propose(worker, {"ticket": "other"}, MERGE) == []
    assert worker("proposeTidy", workspace=WORKSPACE, ticket=request["ticket"], reply="{junk")["proposals"] == []
    put(folder, {"thu.md": memory("Changed meanwhile")})
    assert propose(worker, request, MERGE) == []
