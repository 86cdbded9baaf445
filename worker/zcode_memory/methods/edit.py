"""Saving, deleting, history and repairs."""

from zcode_memory.doctor.checkup import Doctor
from zcode_memory.doctor.findings import Finding
from zcode_memory.errors import CodedError
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.names import check_name, is_name, with_suffix
from zcode_memory.format.text import MAX_TEXT_BYTES, decode
from zcode_memory.service import Call, Json
from zcode_memory.store.editor import Editor
from zcode_memory.store.history import Earlier


def save_memory(call: Call, params: Json) -> Json:
    name, expected = with_suffix(params["name"]), params.get("expectedVersion")
    editor = _editor(call, params, name)
    version = editor.save(name, params["description"], params["type"], params["body"], expected)
    return {"key": editor.key, "name": name, "version": version}


def write_file(call: Call, params: Json) -> Json:
    name = check_name(params["name"])
    editor = _editor(call, params, name)
    return {
        "key": editor.key,
        "name": name,
        "version": editor.write(name, params["content"], params["expectedVersion"]),
    }


def delete_memory(call: Call, params: Json) -> Json:
    name = with_suffix(params["name"])
    editor = _editor(call, params, name)
    if params.get("purge") and editor.writer.current(editor.key, name) is None:
        # In a worktree, only history says which of its two projects had the file.
        editor = next((e for e in map(call.editor, call.keys(params)) if e.history.revisions(e.key, name)), editor)
    return {
        "key": editor.key,
        "revision": editor.delete(name, params.get("purge", False), params.get("expectedVersion", ...)),
    }


def history(call: Call, params: Json) -> Json:
    name = with_suffix(params["name"]) if "name" in params else None
    rows = [row for key in call.keys(params) for row in call.editor(key).history.revisions(key, name)]
    rows.sort(key=lambda row: -row[3])
    return {
        "revisions": [dict(zip(("revision", "name", "action", "atMs", "sizeBytes"), row, strict=True)) for row in rows]
    }


def read_revision(call: Call, params: Json) -> Json:
    editor, earlier = _revision(call, params)
    if len(earlier.content) > MAX_TEXT_BYTES:
        raise CodedError("file/too-large", "That text is over 5 MiB. Restore it to read it.")
    # Undoing an import also keeps attachments, which are not memories.
    present = call.catalog.read(editor.key, earlier.name) if is_name(earlier.name) else None
    content, now = decode(earlier.content).text, decode(present.data).text if present else ""
    diff = unified_diff(content, now, (params["revision"], earlier.name), call.job.pause)
    return {"name": earlier.name, "content": content, "diff": diff, "exists": present is not None}


def restore(call: Call, params: Json) -> Json:
    editor, earlier = _revision(call, params)
    return {"key": editor.key, "name": earlier.name, "version": editor.restore(earlier)}


def doctor(call: Call, params: Json) -> Json:
    named = "key" in params or "workspace" in params
    examine = call.service.cache(Doctor).examine
    result: Json = {"findings": [], "fixed": [], "revisions": []}
    for listing in call.catalog.require(call.keys(params)) if named else call.catalog.listings(call.job):
        key, checkup = listing.key, examine(call.catalog, listing, call.job)
        if params.get("fix") and checkup.repairs:
            revisions = checkup.fix(call.editor(key), call.job)
            result["revisions"] += [{"key": key, "name": name, "revision": revision} for name, revision in revisions]
            result["fixed"] += [_finding(key, finding) for finding in checkup.findings if finding.fixable]
            call.catalog.refresh()
            checkup = examine(call.catalog, call.catalog.require([key])[0], call.job)
        result["findings"] += [_finding(key, finding) for finding in checkup.findings]
    return result


def _finding(key: str, finding: Finding) -> Json:
    return {"key": key} | {field: value for field, value in finding._asdict().items() if value is not None}


def _editor(call: Call, params: Json, name: str) -> Editor:
    return call.editor(call.holder(call.keys(params, remember=True), name, params.get("expectedVersion")))


def _revision(call: Call, params: Json) -> tuple[Editor, Earlier]:
    for editor in map(call.editor, call.keys(params)):
        if earlier := editor.history.get(editor.key, params["revision"]):
            return editor, earlier
    raise CodedError("revision/not-found", f"This project's history has no revision {params['revision'][:80]!r}.")
