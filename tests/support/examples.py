"""For each method, params that succeed and params for each of its errors, on one small store."""

from filelock import FileLock

from tests.support.secrets import SECRETS
from tests.support.stores import KEY, WORKSPACE, folder_of, memory, put
from zcode_memory.api.contract import CONTRACT
from zcode_memory.format.versions import version_of

NOTE = memory("Releases ship on Tuesdays", name="day")
VERSION = version_of(NOTE.encode())
PROJECT = {"key": KEY}
HERE = {"workspace": WORKSPACE}
SAVE = {"name": "new", "description": "New", "type": "user", "body": "Text."}
HUGE = "x" * ((5 << 20) + 1)


def make_store(top, root):
    put(
        folder_of(root),
        {"day.md": NOTE, "MEMORY.md": "- [Day](day.md) — Tuesdays\n- [X](gone.md)\n"},
        mtime=1_700_000_000,
    )
    put(
        folder_of(top / ".zcode/cli/memories"), {"day.md": "Theirs", "cli.md": "Run `zcode x`.", "MEMORY.md": "- cli\n"}
    )
    put(top / "renamed", {})


class Examples:
    """`call(method, **params)` must give the envelope; it is used to set the stage."""

    def __init__(self, top, root, call):
        self.top, self.root, self.call = top, root, call
        self.source = str(folder_of(top / ".zcode/cli/memories"))

    def success(self, method):
        if method in ("readRevision", "restore", "history"):
            revision = self._deleted("old.md", "Old text.")
            return PROJECT if method == "history" else PROJECT | {"revision": revision}
        if method in ("undoImport", "listImports"):
            import_id = self.call("importZcodeExecute")["value"]["importId"]
            return {"importId": import_id} if method == "undoImport" else {}
        if method == "settleEntry":
            return PROJECT | {"name": "day.md", "entry": "Tuesdays", "keep": False}
        if method == "removeSecrets":
            return PROJECT | {"name": "day.md", "expectedVersion": VERSION}
        if method == "importDiff":
            return PROJECT | {"planId": self.call("importZcodeScan")["value"]["planId"], "name": "day.md"}
        if method == "proposeTidy":
            put(folder_of(self.root), {"twin.md": NOTE}, mtime=1_700_000_000)
            ticket = self.call("prepareTidy", **HERE)["value"]["request"]["ticket"]
            reply = '{"proposals": [{"reason": "The same.", "keep": "day.md", "remove": ["twin.md"]}]}'
            return HERE | {"ticket": ticket, "reply": reply}
        if method == "undoChanges":
            self._deleted("old.md", "Old text.")
            return {"changeIds": [self.call("log")["value"]["events"][0]["changeId"]]}
        if method == "importClaude":
            put(self.top / ".claude/projects/-srv-work-demo/memory", {"lint.md": "Run the linter."})
            put(self.top / ".claude/projects/-srv-old/memory", {"old.md": "Old."})
            return {"workspaces": [WORKSPACE]}
        day = str(folder_of(self.root) / "day.md")
        return {
            "setRoot": {"memoryRoot": ""},
            "listFiles": PROJECT | {"details": True},
            "searchFiles": PROJECT | {"query": "tuesdays"},
            "searchAll": {"query": "ship"},
            "readFile": PROJECT | {"name": "day.md"},
            "projectKey": {"path": WORKSPACE},
            "context": HERE,
            "warmUp": HERE,
            "prepareWrite": HERE | {"path": day},
            "reviewWrite": HERE | {"path": day},
            "recall": PROJECT | {"query": "When do releases ship?"},
            "recallForPrompt": HERE | {"prompt": "thanks"},
            "runCommand": HERE | {"input": ""},
            "runTool": HERE | {"tool": "memory_save", "arguments": SAVE | {"name": "tool"}},
            "saveMemory": PROJECT | SAVE,
            "writeFile": PROJECT | {"name": "day.md", "content": "New.", "expectedVersion": VERSION},
            "listFolders": {"path": str(self.root / "projects" / "absent")},
            "deleteMemory": PROJECT | {"name": "day.md"},
            "promoteMemory": PROJECT | {"name": "day"},
            "linkProject": PROJECT | {"workspace": str(self.top / "renamed")},
            "editMemory": PROJECT | {"name": "day.md", "oldText": "Body.", "newText": "New."},
            "renameMemory": PROJECT | {"name": "day.md", "newName": "release-day"},
            "tidy": PROJECT,
            "prepareTidy": HERE,
            "applyTidy": {"rewrites": [PROJECT | {"name": "day.md", "expectedVersion": VERSION, "content": "New."}]},
            "log": PROJECT,
            "listChanges": PROJECT,
            "stats": PROJECT,
            "setLearning": {"enabled": True},
            "prepareLearning": HERE | {"conversation": "one", "messages": []},
            "applyLearning": HERE | {"conversation": "one", "ticket": ""},
            "unlinkProject": HERE,
            "listLinks": {"workspaces": [WORKSPACE]},
            "importProject": HERE | {"sourceDir": self.source},
            "attachProject": PROJECT | {"workspace": str(self.top / "renamed")},
        }.get(method, {})

    def failure(self, method, code):
        """For a `pinned` code, the worker must also be started with --root and --auto-learn."""
        params = self.success(method)
        source = next((f for f in ("sourceRoot", "sourceDir", "storeRoot", "configDir") if f in _fields(method)), None)
        match code:
            case "workspace/relative" if method in ("listProjects", "listLinks", "importClaude"):
                return {"workspaces": ["demo"]}
            case "workspace/relative":
                keep_key = method in ("attachProject", "linkProject")
                params = {field: value for field, value in params.items() if field != "key" or keep_key}
                return params | {"path" if method == "projectKey" else "workspace": "demo"}
            case "file/too-large" if method == "readFile":
                put(folder_of(self.root), {"big.md": HUGE})
                return params | {"name": "big.md"}
            case "file/too-large" if method == "readRevision":
                return params | {"revision": self._deleted("big.md", HUGE)}
            case "project/invalid-key" if "workspace" in _fields(method) and "key" not in _fields(method):
                folder_of(self.root).rename(self.top / "outside")
                folder_of(self.root).symlink_to(self.top / "outside")
                return params | ({"prompt": "When do releases ship?"} if method == "recallForPrompt" else {})
            case "project/invalid-key" if method == "importProject":
                return {"key": "../x", "sourceDir": params["sourceDir"]}
            case "import/unreadable":
                return params | {source: f"{self.source}/day.md"}
            case "file/changed" if method in ("restore", "settleEntry"):
                return params | {"expectedVersion" if method == "restore" else "entry": "0"}
            case "write/secret":
                text = SECRETS["GitHub token"]
                return params | ({"arguments": SAVE | {"body": text}} if method == "runTool" else {"content": text})
            case "file/ambiguous":
                self._deleted("day.md", "Another memory.")
                put(folder_of(self.root), {"day.md": NOTE})
                return params | {"purge": True}
            case "revision/not-found" if method == "deleteMemory":
                return params | {"purge": True, "revision": "0"}
            case "import/blocked":
                params = {"changeIds": [self.success("undoImport")["importId"]]} if method == "undoChanges" else params
                put(self.top / ".zcode/cli/memories/projects" / KEY, {"memory/cli.md": "Newer"})
                self.call("importZcodeExecute", resolutions=[PROJECT | {"name": "cli.md", "choice": "theirs"}])
                return params
            case "file/exists":
                put(folder_of(self.root, "global"), {"day.md": "Another text."})
                put(folder_of(self.root), {"release-day.md": "Another text."})
                rename = {"tool": "memory_edit", "arguments": {"name": "day", "newName": "release-day"}}
                return params | (rename if method == "runTool" else {})
            case "file/no-match":
                change = {"name": "day.md", "oldText": "Absent.", "newText": "New."}
                return params | ({"tool": "memory_edit", "arguments": change} if method == "runTool" else change)
            case "workspace/not-found" if method == "importClaude":
                return {"placements": [{"name": "-srv-old", "workspace": str(self.top / "nowhere")}]}
            case "model/busy":
                self.call("removeModel")
                self._held = FileLock(self.root.parent / "dsh-zcode-memory" / "models" / "install.lock")
                self._held.acquire()
                return params
            case "import/incomplete":
                put(folder_of(self.root, "blocked"), {"a.md": "a"})
                put(self.top / ".zcode/cli/memories/projects", {"blocked": "a file in the way"})
                return params
        change = {
            "request/invalid": {"unknown": 1},
            "root/pinned": {},
            "settings/pinned": {},
            "change/not-found": {"changeIds": ["0"]},
            "root/changed": {"expectedRoot": "/srv/other"},
            "root/relative": {"memoryRoot": "notes"},
            "root/write-failed": {"memoryRoot": f"{self.source}/day.md"},
            "workspace/not-found": {"workspace": str(self.top / "nowhere")},
            "project/invalid-key": {"key": "../x"},
            "project/link-invalid": {"key": "global"},
            "project/not-found": {"key": "other"},
            "file/invalid-name": {"name": "../x.md"},
            "file/not-found": {"name": "gone.md"},
            "file/too-large": {next((f for f in ("content", "newText") if f in _fields(method)), "body"): HUGE},
            "file/changed": {"name": "day.md", "expectedVersion": "0"},
            "write/refused": {"readOnly": True},
            "revision/not-found": {"revision": "0"},
            "import/relative": {source: "notes"},
            "import/nothing-to-import": {source: str(self.top / "nowhere")},
            "import/no-store": {source: str(self.top / "nowhere")},
            "import/plan-expired": {"planId": "0"},
            "import/not-found": {"importId": "../x"},
        }[code]
        if method == "applyTidy" and code.startswith(("file/", "project/")):
            return {"rewrites": [params["rewrites"][0] | ({"content": HUGE} if "body" in change else change)]}
        if method == "runTool" and code == "file/not-found":
            return params | {"tool": "memory_forget", "arguments": change}
        if method == "runTool" and code.startswith("file/"):
            return params | {"arguments": SAVE | change}
        return params | change

    def _deleted(self, name, text):
        put(folder_of(self.root), {name: text})
        return self.call("deleteMemory", key=KEY, name=name)["value"]["revision"]


def outcomes(method):
    return ["success", "request/invalid", *CONTRACT["methods"][method]["errors"]]


def _fields(method):
    return CONTRACT["methods"][method]["params"]["properties"]
