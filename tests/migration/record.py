"""Records the homes that an earlier release writes, with what that release answers and does in them.

uv run python -m tests.migration.record CHECKOUT NAME
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.migration import recorded
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put
from tests.support.worker import Worker
from zcode_memory.format.keys import project_key

INDEX = """# Memory

## Build
- [Ports](ports.md) — Ports of the services
- [Cache](cache.md) — my own words on the cache
  - it is cleared on Fridays
- [Linter](linter.md) — Which linter we use

## People
- [Owner](owner.md) — Who owns the release
- [Editor](editor.md) — The editor of choice
- [Twin](twin.md) — Ports again
"""
DESCRIPTIONS = {
    "ports": "Ports of the services",
    "cache": "Where the cache is",
    "linter": "Which linter we use",
    "owner": "Who owns the release",
    "editor": "The editor of choice",
    "twin": "Ports again",
}


class Release(Worker):
    """An earlier release answers by its own contract."""

    def __init__(self, checkout, base):
        python = checkout / ".venv/bin/python"
        super().__init__(base / "dsh", "--no-watch", command=[str(python), "-m", "zcode_memory"])
        self.methods = json.loads((checkout / "contract/zcode-memory.schema.json").read_text())["methods"]

    def envelope(self, method, /, **params):
        self.send(method, **params)
        return self.reply()["result"]

    def save(self, name, description, body, key=KEY):
        params = {"key": key, "name": name, "description": description, "type": "project", "body": body}
        present = self.envelope("readFile", key=key, name=f"{name}.md")
        self("saveMemory", **params, **({"expectedVersion": present["value"]["version"]} if present["ok"] else {}))

    def version(self, name):
        return self("readFile", key=KEY, name=name)["version"]

    def undo_latest(self):
        self("undoChanges", changeIds=[self("log")["events"][0]["changeId"]])


def note(name, description, body=None):
    return memory(description, body or f"The {name} text.", name=name)


def everyday(old, base):
    folder = folder_of(base / "dsh/memories")
    put(folder, {f"{name}.md": note(name, words) for name, words in DESCRIPTIONS.items()} | {"MEMORY.md": INDEX})
    put(folder, {"owner.md": note("owner", DESCRIPTIONS["owner"], "Ask about [[linter]].")})
    old.save("ports", "Ports of all services", "The shop listens on 8080.")
    old.save("reused", "First holder zebrafish", "About the zebrafish.")
    old("deleteMemory", key=KEY, name="reused.md")
    old.save("back", "It comes back", "About the boomerang.")
    old("deleteMemory", key=KEY, name="back.md")
    old("restore", key=KEY, revision=old("history", key=KEY, name="back.md")["revisions"][0]["revision"])
    old("deleteMemory", key=KEY, name="cache.md")
    old.save("reused", "Second holder quokka", "About the quokka.")
    old("prepareWrite", workspace=WORKSPACE, path=str(folder / "owner.md"))
    put(folder, {"owner.md": note("owner", DESCRIPTIONS["owner"], "Ask Kim about [[linter]].")})
    old("reviewWrite", workspace=WORKSPACE, path=str(folder / "owner.md"))


def imports(old, base):
    source = folder_of(base / ".zcode/cli/memories")
    index = "Read these first.\n\n- [Deploy](deploy.md) — How we deploy\n- [Dropped](dropped.md) — Not wanted\n"
    put(source, {"MEMORY.md": index, "deploy.md": note("deploy", "How we deploy"), "deep/er/x.md": note("x", "Deep")})
    put(source, {"dropped.md": note("dropped", "Not wanted"), "back.md": note("back", "It comes back", "Theirs.")})
    old("importZcodeExecute", resolutions=[{"key": KEY, "name": "back.md", "choice": "theirs"}])
    old("deleteMemory", key=KEY, name="dropped.md")
    put(base / "loose", {"loose.md": note("loose", "From a folder")})
    old("importProject", sourceDir=str(base / "loose"), workspace=WORKSPACE)
    old("undoImport", importId=old("listImports")["imports"][0]["importId"])
    put(source, {"deploy.md": note("deploy", "How we deploy", "Now by tag."), "new.md": note("new", "Came later")})
    old.save("moved", "From the old folder", "About the move.", key=project_key("/srv/gone"))
    old("attachProject", key=project_key("/srv/gone"), workspace=str(put(base / "shop", {})))
    put(folder_of(base / "dsh/memories"), {"unlisted.md": note("unlisted", "Has no entry")})
    old("doctor", key=KEY, fix=True)


def logged(old, base):
    old("recallForPrompt", workspace=WORKSPACE, prompt="Which linter do we use?", visible=[], conversation="one")
    old("renameMemory", key=KEY, name="linter.md", newName="lint.md")
    old.save("short", "Renamed and back", "About the yo-yo.")
    old("renameMemory", key=KEY, name="short.md", newName="long.md")
    old.undo_latest()
    old("promoteMemory", key=KEY, name="editor.md")
    old.save("visitor", "Promoted and back", "About the visitor.")
    old("promoteMemory", key=KEY, name="visitor.md")
    old.undo_latest()
    merged = note("ports", "Ports of all services", "The shop listens on 8080. The twin text.")
    rewrites = [{"name": "ports.md", "content": merged}, {"name": "twin.md", "content": None}]
    old("applyTidy", rewrites=[{"key": KEY, "expectedVersion": old.version(r["name"])} | r for r in rewrites])
    linked = put(base / "linked", {"far.md": note("far", "In a linked folder"), "MEMORY.md": "- [Far](far.md)\n"})
    old("linkProject", workspace=str(put(base / "site", {})), folder=str(linked))
    old.save("far", "Linked", "Changed there.", key="linked+" + project_key(str(linked)))


def shared(old, base):
    put(folder_of(base / "store", project_key("/srv/theirs")), {"theirs.md": note("theirs", "Was there")})
    old("adoptZcodeStore", storeRoot=str(base / "store"))
    old.save("deploy", "How we deploy", "Changed after the Share.")


def record(old, base):
    keys = [KEY, *(["global", "linked+" + project_key(str(base / "linked"))] if "log" in old.methods else [])]
    history = {key: old("history", key=key)["revisions"] for key in keys}
    for key, revisions in history.items():
        for row in revisions:
            row["content"] = old("readRevision", key=key, revision=row["revision"])["content"]
    questions = {
        "log": {"limit": 200},
        "stats": {"key": KEY},
        "listLinks": {},
        "listImports": {},
        "importZcodeScan": {},
    }
    questions["listImports"] = {"all": True} if "all" in old.methods["listImports"]["params"]["properties"] else {}
    answers = {name: [params, old(name, **params)] for name, params in questions.items() if name in old.methods}
    changes = dict.fromkeys(row.get("changeId") for row in (answers["log"][1]["events"] if "log" in answers else []))
    calls = [["restore", {"key": key, "revision": row["revision"]}] for key in keys for row in history[key]]
    calls += [["undoImport", {"importId": row["importId"]}] for row in answers["listImports"][1]["imports"]]
    calls += [["undoChanges", {"changeIds": [change]}] for change in changes if change]
    files, before = recorded.pack(base), recorded.notes(base)
    for call in calls:
        old.envelope(call[0], **call[1])
        call.append(recorded.difference(before, recorded.notes(base)))
        shutil.rmtree(base)
        recorded.unpack(base, files)
    return {"files": files, "history": history, "answers": answers, "calls": calls}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary).resolve()
        release = Release(Path(sys.argv[1]), top)
        for scenario in (everyday, imports, *([logged] if "log" in release.methods else [])):
            scenario(release, top)
        recorded.save(sys.argv[2], top, record(release, top))
        shared(release, top)
        recorded.save(f"{sys.argv[2]}-shared", top, record(release, top))
        release.close()
