"""Every operation on memories, at random, with a model of what each may and must do.

Each text has a marker of its own: `n3b7z` is a body of note 3, `n3d8z` a description of it, and `u9z` is something
that the user wrote in an index. So the model can tell from the bytes alone where everything went.
"""

import random
import re
from collections import Counter, defaultdict
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tests.support.secrets import made_up
from tests.support.stores import folder_of, memory, put
from zcode_memory.format.keys import project_key

INDEX = "MEMORY.md"
NAMES = [f"{letter * 2}.md" for letter in "abcdef"]
BODY = re.compile(r"n(\d+)b\d+z")
WORDS = re.compile(r"u\d+z")
SECRET = re.compile(r"ghp_\w{36}")
GENERATED = re.compile(r"\]\(([^()]+\.md)\)(?: — (Fact n\d+d\d+z)|$)")
LEADING_LINK = re.compile(r"- \[[^]]*\]\(([^()]+\.md)\)")
WEIGHTS = {
    "save": 5,
    "edit": 3,
    "write": 2,
    "file_tool": 2,
    "rename": 3,
    "promote": 2,
    "delete": 3,
    "restore": 4,
    "tidy": 1,
    "repair": 1,
    "purge": 2,
    "remove_secrets": 1,
    "link": 1,
    "run_import": 4,
    "share": 1,
    "attach": 1,
    "undo": 5,
    "undo_latest": 3,
    "undo_standing": 4,
    "edit_note_outside": 2,
    "edit_index_outside": 5,
    "edit_in_zcode": 4,
}


def random_steps(seed, length):
    """Each step has a seed of its own, so a failing list can be shortened."""
    rng = random.Random(seed)
    return [(name, rng.getrandbits(32)) for name in rng.choices(list(WEIGHTS), list(WEIGHTS.values()), k=length)]


def note_in(text):
    return (found := BODY.search(text or "")) and found[1]


def lines_of(text):
    return {line.strip() for line in (text or "").splitlines()} - {""}


def differing(before, after):
    return {path for path in before.keys() | after.keys() if before.get(path) != after.get(path)}


def with_parents(text):
    """Yield each line of an index, and the same together with the list item that it stands under."""
    parent = ""
    for line in filter(str.strip, text.splitlines()):
        parent = parent if line[0].isspace() else line
        yield line.strip(), f"{parent} {line}"


class Done(NamedTuple):
    id: str
    before: dict
    after: dict
    erasures: int
    root: Path
    operation: str


class Run:
    def __init__(self, worker, home, zcode, notes=None):
        """`notes` is a folder to start from, on our side and on ZCode's."""
        self.worker, self.home, self.zcode, self.root = worker, home, zcode, home / "memories"
        self.work, self.moved, self.shop, self.linked = (
            put(home.parent / name, {}) for name in ("work", "moved", "shop", "linked")
        )
        self.key, self.numbers, self.log = project_key(str(self.work)), count(1), []
        self.done, self.tried, self.erasures = [], set(), 0
        self.family = defaultdict(set)
        """The notes that took each other's place, and so may be erased together."""
        self.copied = set()
        """The notes that have been two memories of one root."""
        self.retired = set()
        """What has been removed from some index, which an import may carry over to another."""
        self.removed_outside = {}
        start = self._marked_copy(notes) if notes else self._new_folder(NAMES[:4])
        put(folder_of(self.root, self.key), start)
        put(folder_of(zcode, self.key), start if notes else self._new_folder(NAMES[3:5]))
        put(self.linked, self._new_folder(NAMES[:1]))
        self.linked_key = worker("linkProject", workspace=str(self.shop), folder=str(self.linked))["key"]
        self.is_linked = True
        self.workspaces = {project_key(str(path)): path for path in (self.work, self.moved)}
        self.files = self._read()
        self.given = lines_of(start[INDEX]) if notes else set()

    def step(self, name, seed):
        self.rng, self.change_id, self.before = random.Random(seed), None, self.files
        self.log.append(f"{name}:")
        getattr(self, name)()
        self.files = self._read()
        if self.change_id and self.files != self.before:
            self.done.append(Done(self.change_id, self.before, self.files, self.erasures, self.root, name))
        self._learn()
        self._check_entries()

    # The user's and the agent's operations.

    def save(self):
        key, path = self._pick(new=True)
        note = self._note_at(path)
        draft = {"name": path.name, "description": self._fact(note), "type": "user", "body": self._body(note)}
        draft |= {"expectedVersion": version} if (version := self._version(key, path)) else {}
        if key in self.workspaces and self.rng.random() < 0.5 and not SECRET.search(draft["body"]):
            saved = self._call("runTool", workspace=str(self.workspaces[key]), tool="memory_save", arguments=draft)
            path = saved and self._path(**saved["change"]["memories"][0])
        else:
            saved = self._call("saveMemory", key=key, **draft)
        after = self._expect({path} if saved else set(), rewords=True)
        assert not saved or (draft["body"] in after[path] and path.stem in after[path.with_name(INDEX)])

    def edit(self):
        key, path = self._pick()
        note = self._note_at(path)
        edit = self.rng.choice([{"newText": self._body(note)}, {"description": self._fact(note)}])
        saved = self._call("editMemory", key=key, name=path.name, **edit)
        after = self._expect({path} if saved else set(), rewords=True)
        assert not saved or all(text in after[path] for text in edit.values())

    def write(self):
        key, path = self._pick(new=True)
        version = self._version(key, path)
        saved = self._call("writeFile", key=key, name=path.name, content=self._text(path), expectedVersion=version)
        self._expect({path} if saved else set())

    def file_tool(self):
        _, path = self._pick(new=True, key=self.key)
        where = {"workspace": str(self.work), "path": str(path)}
        if self._call("prepareWrite", **where):
            put(path.parent, {path.name: self._text(path)})
            self._call("reviewWrite", **where, created=path not in self.before)
        self._expect({path})

    def rename(self):
        key, path = self._pick()
        renamed = self._call("renameMemory", key=key, name=path.name, newName=self.rng.choice(NAMES))
        if not renamed:
            return self._expect(set())
        new, citing = self._path(**renamed), {self._path(**each) for each in renamed["relinked"]}
        after = self._expect({path, new} | citing)
        assert new == path or not (path in after or new in self.before)
        for old, now in {path: new, **{each: each for each in citing}}.items():
            assert BODY.findall(self.before[old]) == BODY.findall(after[now])
        return None

    def promote(self):
        key, path = self._pick()
        target = self._path("global", path.name)
        replaces = {"replaces": version} if (version := self._version("global", target)) else {}
        moved = self._call("promoteMemory", key=key, name=path.name, **replaces)
        after = self._expect({path, target} if moved else set(), rewords=True)
        assert not moved or (after[target] == self.before[path] and path not in after)

    def delete(self):
        key, path = self._pick()
        deleted = self._call("deleteMemory", key=key, name=path.name)
        after = self._expect({path} if deleted else set(), rewords=True)
        assert not deleted or path not in after

    def restore(self):
        key = self._key()
        if not (row := self._revision(key)):
            return
        text = self.worker("readRevision", key=key, revision=row["revision"])["content"]
        path = self._path(key, row["name"])
        restored = self._call("restore", key=key, revision=row["revision"])
        self.log.append(f"    that is {row['name']} before a {row['action']}")
        after = self._expect({path} if restored else set())
        assert not restored or BODY.search(after[path])[0] == BODY.search(text)[0]

    def tidy(self):
        key, kept = self._pick()
        _, merged = self._pick(key=key)
        if kept != merged and {kept, merged} <= self.before.keys():
            rewrites = [
                {"key": key, "name": path.name, "expectedVersion": self._version(key, path) or "0", "content": content}
                for path, content in ((kept, self._text(kept)), (merged, None))
            ]
            applied = self._call("applyTidy", rewrites=rewrites)
            self._expect({kept, merged} if applied else set(), rewords=True)
            self._relate(note_in(self.before[kept]), note_in(self.before[merged]))

    def repair(self):
        report = self._call("doctor", key=self._key(), fix=True) or {"fixed": []}
        named = {(each["key"], each.get("target") or each["name"]) for each in report["fixed"]}
        paths = {self._path(*each) for each in named}
        after = self._expect(paths, may_go=self.given if paths else ())
        assert all(note_in(after.get(path)) == note_in(self.before.get(path)) for path in paths)

    def link(self):
        target = self.rng.choice([{"key": self.key}, {"folder": str(self.linked)}, {"folder": str(self.linked)}, None])
        self._call("linkProject" if target else "unlinkProject", workspace=str(self.shop), **target or {})
        self.is_linked = "folder" in (target or {})
        self._expect(set())

    # Erasing.

    def purge(self):
        key, path = self._pick()
        text, which = self.before.get(path), {}
        if self.rng.random() < 0.4 and (row := self._revision(key)):
            path, which = self._path(key, row["name"]), {"revision": row["revision"]}
            text = self.worker("readRevision", key=key, revision=row["revision"])["content"]
        kept = self._kept()
        purged = text and self._call("deleteMemory", key=key, name=path.name, purge=True, **which)
        if not purged:
            self._expect(set())
            return
        self.erasures += 1
        note, erased = note_in(text), purged["erased"]
        after, left = self._expect({path} if erased["exists"] or path not in self.before else set(), True), self._kept()
        assert not erased["exists"] or note_in(self.before[path]) in self._relatives(note), "another memory was erased"
        lost = {found[0] for found in BODY.finditer(kept) if found[0] not in left}
        assert {note_in(each) for each in lost} <= self._relatives(note), "another memory lost its history"
        has_twin = self._relatives(note) & self.copied or any("(in history)" in path for path in erased["elsewhere"])
        is_imported_again = any(note_in(text) == note for each, text in after.items() if self._is_in_use(each))
        if not (has_twin or (is_imported_again and erased["elsewhere"])):
            left += "".join(text for each, text in after.items() if each.name == INDEX and self._is_in_use(each))
            assert not (rest := re.findall(rf"n{note}[bd]\d+z", left)), f"a purged text is still kept: {rest}"
        for other in after:
            assert after[other] != text or erased["elsewhere"] or not self._is_in_use(other), "a copy is not named"

    def remove_secrets(self):
        key, path = self._pick()
        kept, version = self._kept(), self._version(key, path)
        removed = self._call("removeSecrets", key=key, name=path.name, expectedVersion=version)
        self.erasures += 1
        after, left = self._expect({path} if removed else set()), self._kept()
        assert BODY.findall(after.get(path, "")) == BODY.findall(self.before.get(path, ""))
        assert {found[0] for found in BODY.finditer(kept)} <= {found[0] for found in BODY.finditer(left)}
        for secret in SECRET.findall(self.before.get(path, "")) if removed else ():
            assert secret not in after[path]
            assert secret not in left or self._relatives(note_in(after[path])) & self.copied, "a secret is still kept"

    # Transfers.

    def run_import(self):
        if self._transfer("importZcodeExecute", self._call("importZcodeScan")):
            again = [file for project in self.worker("importZcodeScan")["projects"] for file in project["files"]]
            assert [file for file in again if not file["action"].startswith("skip")] == [], "it is not finished"

    def share(self):
        self._transfer("adoptZcodeStore", self._call("adoptZcodeStore", dryRun=True))

    def attach(self):
        request = {"key": self.key, "workspace": str(self.moved)}
        self._transfer("attachProject", self._call("attachProject", **request, dryRun=True), **request)

    def _transfer(self, method, plan, **request):
        if not plan or plan["sameStore"]:
            return None
        planned = [(project, file) for project in plan["projects"] for file in project["files"]]
        choices, touched, may_go = [], set(), set(self.retired)
        for project, file in planned:
            choice = self.rng.choice(file["choices"]) if file["choices"] else None
            choices += [{"key": project["key"], "name": file["name"], "choice": choice}] if choice else []
            if choice == "theirs" or (choice is None and not file["action"].startswith("skip")):
                touched.add(Path(project["targetDir"], file["name"]))
            if method == "adoptZcodeStore" and choice != "both":
                # Whichever text stays takes over the history of both.
                sides = (Path(project[side], file["name"]) for side in ("sourceDir", "targetDir"))
                self._relate(*(note_in(self.before.get(path)) for path in sides))
            for conflict in file.get("lines", []):
                loser = "" if choice == "both" else conflict["theirs" if choice == "ours" else "ours"]
                may_go |= lines_of(conflict["ours"]) | set(WORDS.findall(loser))
        self.log.append(f"    {[(file['name'], file['action']) for _, file in planned if file['name'] in NAMES]}")
        report = self._call(method, **request, planId=plan["planId"], resolutions=choices)
        assert report and report["errors"] == []
        here = {note_in(text) for path, text in self.before.items() if self._is_in_use(path)}
        self.root = Path(report.get("memoryRoot", self.root))
        folders = {project["key"]: project["targetDir"] for project in plan["projects"]}
        chosen = {Path(folders[row["key"]], row["savedAs"]) for row in report["resolved"]}
        self.retired |= may_go
        after, kept = self._expect(touched | chosen - self.before.keys(), rewords=True, may_go=may_go), self._kept()
        # A note that was removed here, and comes again with a text that it never had here, is another memory.
        for text in (text for path, text in after.items() if self._is_in_use(path) and note_in(text) not in here):
            if (found := BODY.search(text)) and f"n{found[1]}b" in kept and found[0] not in kept:
                self.copied.add(found[1])
        if method == "importZcodeExecute":
            self.copied |= here & {note_in(after[path]) for path in after.keys() - self.before.keys()} - {None}
        for path in touched & self.before.keys():
            found = BODY.search(self.before[path])
            assert not found or found[0] in kept + after.get(path, ""), "a replaced text is not in history"
        assert all(
            path.stem in after[path.with_name(INDEX)] for path in chosen - self.before.keys() if path.name != INDEX
        )
        for project in plan["projects"]:
            self._check_arrival(project, choices, after, may_go)
        return report

    def _check_arrival(self, project, choices, after, may_go):
        """The user's words in the source's index come along, unless they are about a text that does not."""
        left = [file["name"] for file in project["files"] if file["action"] in ("skip-kept", "skip-deleted")]
        left += [row["name"] for row in choices if row["choice"] == "ours"]
        for line, item in with_parents(self.before.get(Path(project["sourceDir"], INDEX), "")):
            missing = set(WORDS.findall(line)) - set(WORDS.findall(after.get(Path(project["targetDir"], INDEX), "")))
            assert missing <= may_go or any(f"({name})" in item for name in left), f"words did not arrive: {line}"

    # Undo.

    def undo(self):
        if self.done:
            self._undo(self.rng.choice(self.done[-8:]))

    def undo_latest(self):
        """After an undo, this is the undo of that."""
        if self.done:
            self._undo(self.done[-1])

    def undo_standing(self):
        standing = [done for done in self.done if done.id not in self.tried and not done.operation.startswith("undo")]
        if standing:
            self._undo(standing[-1])

    def _undo(self, done):
        # A Share takes the earlier changes along to the other root.
        was, became = (self._in_this_root(files, done.root) for files in (done.before, done.after))
        touched, known = differing(was, became), self._logged()
        is_fresh = done.id not in self.tried and (done.erasures, done.root) == (self.erasures, self.root)
        since = differing(became, self.before)
        # The undo of a Share or an attach spares the copy of a text that its source no longer has.
        is_intact = not (since if done.operation in ("share", "attach") else since & touched)
        is_due = is_fresh and is_intact and self._is_reachable(touched)
        self.tried.add(done.id)
        result = self._call("undoChanges", changeIds=[done.id])
        if not result:
            assert not (is_due and done is self.done[-1]), "the latest change cannot be undone"
            self._expect(set())
            return
        assert not result.get("errors") or not self._is_reachable(touched)
        self.root = Path(result.get("memoryRoot", self.root))
        self.change_id = None if "memoryRoot" in result else next(iter(self._logged() - known), None)
        brought = set()
        for path in touched:
            old, new = (lines_of(text) | set(WORDS.findall(text or "")) for text in (was.get(path), became.get(path)))
            brought |= new - old
        moved = {self._path(**each) for each in result.get("movedBack", [])}
        moved |= {self._path("global", path.name) for path in moved}
        after = self._expect(touched | moved, may_go=brought)
        for path in differing(self.before, after) & self.before.keys() - moved:
            found, written = (SECRET.sub("[removed]", files.get(path, "")) for files in (self.before, became))
            assert path.name == INDEX or found == written, "a later text was undone"
        if is_due and not moved:
            wrong = differing(was, after) & touched
            assert not wrong, f"undo did not restore {[(p.name, was.get(p), after.get(p)) for p in wrong]}"

    def _in_this_root(self, files, root):
        own = {self.root / path.relative_to(root): text for path, text in files.items() if root in path.parents}
        return {path: text for path, text in files.items() if self.root not in path.parents} | own

    def _logged(self):
        events = self.worker("log", limit=1)["events"]
        return {event.get("changeId") for event in events if event["via"] == "undo"}

    # Other programs. They keep their own entries true.

    def edit_in_zcode(self):
        self.rng.choice([self.edit_note_outside, self.edit_index_outside])(folder_of(self.zcode, self.key))

    def edit_note_outside(self, folder=None):
        path = self._name_in(folder or self._path(self._key(), INDEX).parent, new=True)
        index, link = self.before.get(path.with_name(INDEX), ""), re.escape(f"]({path.name})")
        text = self._text(path)
        fact = re.search(r"Fact \w+", text)[0]
        alone = rf"(?m)^- \[[^]]*{link} — Fact \w+\n(?![ \t])"
        if index.count(path.name) == len(re.findall(alone, index)) == 1 and self.rng.random() < 0.3:
            self.removed_outside[path] = note_in(self.before.get(path))
            path.unlink()
            put(path.parent, {INDEX: re.sub(alone, "", index)})
            self.log.append(f"    removes {self._short(path)}")
            return
        index = re.sub(rf"({link} — )Fact \w+", rf"\1{fact}", index)
        if path.stem not in index:
            index = "\n".join([*index.splitlines(), f"- [{path.stem}]({path.name}) — {fact}", ""])
        put(path.parent, {path.name: text, INDEX: index})
        self.log.append(f"    writes {self._short(path)}: {fact}")

    def edit_index_outside(self, folder=None):
        path = (folder or self._path(self._key(), INDEX).parent) / INDEX
        lines, words = self.before.get(path, "").splitlines(), f"u{next(self.numbers)}z"
        alone = [n for n, line in enumerate(lines) if LEADING_LINK.match(line) and line.count("](") == 1]
        ends = [n for n in range(len(lines) + 1) if not "".join(lines[n : n + 1]).startswith((" ", "\t"))]
        alone, place = [n for n in alone if n + 1 in ends], self.rng.choice(ends[-12:])
        kind = self.rng.choice(["reword", "sub-line", "move", "plain", "shared"]) if alone else "plain"
        at = self.rng.choice(alone[-6:] or [0])
        if kind == "reword":
            lines[at] = f"{LEADING_LINK.match(lines[at])[0]} — mine {words}"
        elif kind == "sub-line":
            lines.insert(at + 1, f"  - detail {words}")
        elif kind == "move":
            lines.insert(place - (place > at), lines.pop(at))
        elif kind == "shared" and at + 1 in alone:
            lines[at : at + 2] = [f"{lines[at]} · {lines[at + 1][2:]}"]
        else:
            lines.insert(place, self.rng.choice([f"- tip {words}", f"Prose {words}"]))
        put(path.parent, {INDEX: "\n".join([*lines, ""])})
        self.log.append(f"    {kind} in {self._short(path)}: {lines[-12:]}")

    # The checks.

    def _expect(self, touched, rewords=False, may_go=()):
        """Check that only these memories and their entries changed. Unless it `rewords`, the user's words stay."""
        after = self._read()
        changed = differing(self.before, after)
        others = {path for path in changed - touched if path.name != INDEX or not (touched or self.change_id or may_go)}
        assert not others, f"other files changed: {others}"
        for index in (path for path in changed if path.name == INDEX):
            text, stems = after.get(index, ""), [path.stem for path in touched if path.name != INDEX]
            for line, item in with_parents(self.before.get(index, "")):
                is_touched = any(stem in item for stem in stems)
                lost = {words for words in WORDS.findall(line) if words not in text and words not in may_go}
                assert not lost or (is_touched and rewords), f"the user's words are gone: {line}"
                # A line with several entries may be put together in another way.
                links = re.findall(r"\]\([^()]+\)", line)
                is_kept = line in text or (links and all(link in text for link in links) and line not in self.given)
                is_brought = links and all(any(link in each for each in may_go) or link in text for link in links)
                assert is_kept or is_touched or line in may_go or is_brought, f"a line is gone: {line}"
        return after

    def _check_entries(self):
        for index in {path.with_name(INDEX) for path in differing(self.before, self.files)}:
            lines = [line for line in self.files.get(index, "").splitlines() if line not in self.given]
            entries = [entry for line in lines for entry in GENERATED.findall(line)]
            for name, fact in entries:
                assert index.with_name(name) in self.files, f"the entry of {name} is dead"
                assert fact in self.files[index.with_name(name)], f"the entry of {name} is stale"
            counts = Counter(name for name, _ in entries)
            assert max(counts.values(), default=1) == 1, f"an entry is doubled: {counts}"

    def _learn(self):
        for path in differing(self.before, self.files):
            old, new = self.before.get(path, ""), self.files.get(path, "")
            if path.name == INDEX:
                self.retired |= (lines_of(old) - lines_of(new)) | (set(WORDS.findall(old)) - set(WORDS.findall(new)))
            else:
                self._relate(note_in(old) or self.removed_outside.get(path), note_in(new))
        counts = Counter(note_in(text) for path, text in self.files.items() if self._is_in_use(path))
        self.copied |= {note for note, number in counts.items() if note and number > 1}

    def _relate(self, one, other):
        if one and other:
            family = self._relatives(one) | self._relatives(other)
            self.family.update(dict.fromkeys(family, family))

    def _relatives(self, note):
        return self.family[note] | {note}

    # Plumbing.

    def _call(self, method, **params):
        """Return the value, or None after a refusal."""
        envelope = self.worker.envelope(method, **params)
        value = envelope.get("value")
        assert envelope["ok"] or envelope["error"]["code"] != "internal", envelope
        made = value and (value.get("changeId") or value.get("importId") or (value.get("change") or {}).get("changeId"))
        self.change_id = made or self.change_id
        outcome = value if method == "undoChanges" else made
        self.log.append(f"    {method} {params} -> {outcome if envelope['ok'] else envelope['error']['message']}")
        return value

    def _read(self):
        folders = [*self.home.glob("memories/projects/*/memory"), *self.zcode.glob("projects/*/memory"), self.linked]
        paths = (path for folder in folders for path in folder.glob("*.md"))
        return {path: path.read_bytes().decode(errors="surrogateescape") for path in paths}

    def _kept(self):
        """Return all that the home holds besides the memories: ledgers, caches and state."""
        paths = (path for top in self.home.iterdir() if top.name != "memories" for path in (top, *top.rglob("*")))
        return " ".join(
            found.decode()
            for path in paths
            if path.is_file()
            for found in re.findall(rb"n\d+[bd]\d+z|ghp_\w{36}", path.read_bytes())
        )

    def _is_in_use(self, path):
        return self.root in path.parents or path.parent == self.linked

    def _is_reachable(self, paths):
        return self.is_linked or all(path.parent != self.linked for path in paths)

    def _key(self):
        return self.rng.choice([self.key] * 8 + ["global", self.linked_key, project_key(str(self.moved))])

    def _path(self, key, name, **_):
        return (self.linked if key == self.linked_key else folder_of(self.root, key)) / name

    def _short(self, path):
        return path.relative_to(self.home.parent)

    def _pick(self, new=False, key=None):
        key = key or self._key()
        return key, self._name_in(self._path(key, INDEX).parent, new)

    def _name_in(self, folder, new):
        present = sorted(path.name for path in self.before if path.parent == folder and path.name != INDEX)
        recent = [name for name in present if name in NAMES] * (len(present) // 6)
        return folder / self.rng.choice(present + recent + (NAMES if new or not present else []))

    def _version(self, key, path):
        read = self.worker.envelope("readFile", key=key, name=path.name)
        return read["value"]["version"] if read["ok"] else None

    def _revision(self, key):
        rows = self.worker("history", key=key)["revisions"] if self._is_reachable([self._path(key, INDEX)]) else []
        return self.rng.choice([row for row in rows if row["name"] != INDEX][:8] or [None])

    def _note_at(self, path):
        return note_in(self.before.get(path)) or next(self.numbers)

    def _fact(self, note):
        return f"Fact n{note}d{next(self.numbers)}z"

    def _body(self, note):
        number = next(self.numbers)
        extras = ["", "", f" See [[{self.rng.choice(NAMES)[:-3]}]].", f" ghp_{made_up(30)}{number:06}"]
        return f"Text n{note}b{number}z.{self.rng.choice(extras)}"

    def _text(self, path):
        note = self._note_at(path)
        return memory(self._fact(note), self._body(note), name=path.stem)

    def _new_folder(self, names):
        files, lines = {}, ["# Notes", ""]
        for name in names:
            fact = self._fact(note := next(self.numbers))
            files[name] = memory(fact, f"Text n{note}b0z.", name=name[:-3])
            lines += ["", "## Never do"] * (name == NAMES[2]) + [f"- [{name[:-3]}]({name}) — {fact}"]
        return files | {INDEX: "\n".join([*lines, ""])}

    def _marked_copy(self, folder):
        texts = {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*.md"))}
        return {name: text + f"\nn{next(self.numbers)}b0z\n" * (name != INDEX) for name, text in texts.items()}
