"""An import's plan and report, for people."""

from __future__ import annotations

from typing import TYPE_CHECKING

from zcode_memory.cli.output import print_table, say
from zcode_memory.enums import ChangeKind, ConflictReason, Difference, PlanAction
from zcode_memory.store.layout import LINKED

if TYPE_CHECKING:
    from zcode_memory.api import results

REASONS = {
    ConflictReason.CONTENT: "the texts differ",
    ConflictReason.CASE: "ours has the same name in another case",
    ConflictReason.NOT_A_FILE: "a link or folder is in the way",
    ConflictReason.LINES: "both sides changed the same lines; the rest is merged",
    ConflictReason.DELETED: "a different text of this name was deleted here",
}
SIDES = {
    ChangeKind.IMPORT: "ours is the text here, theirs the one being imported.",
    ChangeKind.SHARE: "ours is the text in ZCode's store, theirs the one from dsh.",
    ChangeKind.ATTACH: "ours is the new folder's text, theirs the old project's.",
}
DIFFERENCES = {
    Difference.FORM: "Only the line ends or the encoding differ.",
    Difference.NONE: "The contents are the same.",
    Difference.BINARY: "They are not text, and they differ.",
}
_NOTICES = {
    PlanAction.SKIP_DELETED: "Deleted here, and stays so without --bring-back",
    PlanAction.SKIP_KEPT: "Stays as the target has it, which was chosen or edited later",
    PlanAction.REPLACE: "Replaced, since only the source has changed it",
    PlanAction.REMOVE: "Removed, since the source deleted this text",
}


def plan(value: results.Plan) -> None:
    say(f"From {value['sourceRoot']}\nTo   {value['targetRoot']}")
    if value["sameStore"] or not value["sourceExists"]:
        say("They are the same folder." if value["sameStore"] else "There is no store there.")
        return
    projects = value["projects"]
    rows = [
        (
            p["key"],
            "existing" if p["exists"] else "new",
            p["copyCount"],
            p["mergeCount"],
            p["skipCount"],
            p["conflictCount"],
        )
        for p in projects
    ]
    print_table(("Project", "State", "Copy", "Merge", "Skip", "Conflicts"), rows)
    for project in projects:
        if "workspace" in project:
            say(f"{project['key']} is {project['workspace']}")
        if project["key"].startswith(LINKED):
            say(f"{project['key']} is written to the linked folder {project['targetDir']}, which others may read.")
    for project in projects:
        for file in project["files"]:
            if file["action"] == PlanAction.CONFLICT:
                say(f"Conflict: {project['key']}/{file['name']}: {REASONS[file['reason']]}")
                for line in file.get("lines", ()):
                    say(f"  ours:   {line['ours'] or '(removed)'}\n  theirs: {line['theirs'] or '(removed)'}")
            elif file["action"] in _NOTICES:
                say(f"{_NOTICES[file['action']]}: {project['key']}/{file['name']}")
        if usage := project.get("indexOverLimit"):
            say(
                f"Over the limit: {project['key']}/MEMORY.md will have {usage['lines']} lines, "
                f"of which ZCode loads the first {usage['loadedLines']}. Here, entries are chosen to fit."
            )
    _notes(value)
    for homeless in value.get("unplaced", ()):
        say(unplaced(homeless))
    if value.get("unplaced"):
        say("To bring one of those, add: --place NAME=DIR")
    totals = value["totals"]
    say(
        f"New projects: {totals['copyProjects']}. Files into existing projects: {totals['copyFiles']}. "
        f"Indexes to merge: {totals['mergeIndexes']}. Skipped: {totals['skipFiles']}. Conflicts: {totals['conflicts']}."
    )


def unplaced(project: results.Unplaced) -> str:
    candidates = f" It may be {' or '.join(project['candidates'])}" if project["candidates"] else ""
    return f"Not placed: {project['name']} (files: {project['fileCount']}).{candidates}"


def report(value: results.Report, followed: results.Plan) -> None:
    if value["importId"]:
        say(
            f"Copied projects: {len(value['copiedProjects'])}. Files into existing projects: {value['copiedFiles']}. "
            f"Merged indexes: {len(value['mergedIndexes'])}. Skipped: {value['skippedFiles']}."
        )
    else:
        say("Nothing was written.")
    for conflict in value["conflicts"]:
        say(f"Kept ours: {conflict['key']}/{conflict['name']}")
    for resolved in value["resolved"]:
        say(f"Conflict, incoming text saved as: {resolved['key']}/{resolved['savedAs']}")
    for field in ("replaced", "removed"):
        for file in value[field]:
            say(f"{field.capitalize()}: {file['key']}/{file['name']}")
    _notes(value)
    if left := followed.get("unplaced"):
        say(f"Not placed, so not imported: {', '.join(project['name'] for project in left)}")
    if followed["kind"] == ChangeKind.SHARE:
        say(f"The root is {value['targetRoot']}")
    if value["importId"]:
        say(f"To undo: zcode-memory undo {value['importId']}")


def _notes(value: results.Plan | results.Report) -> None:
    for warning in value["warnings"]:
        say(f"ZCode only: {warning['key']}/{warning['name']}:{warning['line']}: {warning['snippet']}")
        say(f"  {warning['suggestion']}")
    for left in value["leftOut"]:
        say(f"Left out ({left['reason']}): {left['key']}/{left['name']}")
