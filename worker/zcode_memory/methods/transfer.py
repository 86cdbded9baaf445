"""Every kind of import, on one planner and one writer."""

import os
from pathlib import Path
from typing import Any

from zcode_memory.errors import CodedError
from zcode_memory.format.diff import unified_diff
from zcode_memory.format.names import check_key, is_markdown
from zcode_memory.format.text import decode
from zcode_memory.job import Job
from zcode_memory.service import Call, Json
from zcode_memory.store import files
from zcode_memory.store.catalog import Catalog
from zcode_memory.store.history import History, Known
from zcode_memory.store.settings import typed_path
from zcode_memory.store.writer import IMPORT_LOCK, Writer
from zcode_memory.transfer.apply import Importer, Outcome
from zcode_memory.transfer.journal import Journal
from zcode_memory.transfer.plan import Plan, make_plan
from zcode_memory.transfer.source_files import Source, one_folder, whole_store
from zcode_memory.transfer.sources import zcode_root
from zcode_memory.transfer.undo import Undone, undo
from zcode_memory.transfer.wire import plan_json, report_json

_PLANS_KEPT = 3


class _ShownPlans(dict[str, Plan]):
    """In memory only, since a scan writes nothing."""


def import_zcode_scan(call: Call, params: Json) -> Json:
    return _show(call, _plan(call, whole_store(zcode_root(params.get("sourceRoot", "")))))


def import_diff(call: Call, params: Json) -> Json:
    plan, name = call.service.cache(_ShownPlans).get(params["planId"]), params["name"]
    if plan is None:
        raise CodedError("import/plan-expired", "The worker no longer holds that plan. Scan again.")
    project = next((project for project in plan.projects if project.key == params["key"]), None)
    item = next((item for item in project.items if item.name == name), None) if project else None
    if project is None or item is None:
        raise CodedError("file/not-found", "That plan has no such file.")
    ours = files.read_bytes(os.path.join(project.target_dir, name)) if item.ours else None
    theirs = files.read_bytes(os.path.join(project.source_dir, name))
    texts = decode(ours or b"").text, decode(theirs or b"").text
    return {"diff": unified_diff(*texts, ("ours", "theirs"), call.job.pause)}


def import_zcode_execute(call: Call, params: Json) -> Json:
    shown = call.service.cache(_ShownPlans).get(params.get("planId", ""))
    if shown and "sourceRoot" not in params:
        return _execute(call, shown.source, params)
    return _execute(call, whole_store(zcode_root(params.get("sourceRoot", ""))), params)


def import_project(call: Call, params: Json) -> Json:
    folder = typed_path(params["sourceDir"], "import/relative")
    if os.path.isdir(inner := os.path.join(folder, "memory")) and not any(map(is_markdown, os.listdir(folder))):
        folder = inner
    key = call.keys(params, remember=not params.get("dryRun"))[0]
    if files.is_inside(call.catalog.root, folder) or any(Path(zcode_root(folder)).glob("projects/*/memory")):
        message = f"{folder} holds a whole store. Import it as a store, or name one project's memory folder."
        raise CodedError("import/nothing-to-import", message)
    source = one_folder(folder, key)
    if params.get("dryRun"):
        return _show(call, _check_not_empty(_plan(call, source)))
    return _execute(call, source, params)


def attach_project(call: Call, params: Json) -> Json:
    [old] = call.catalog.require([check_key(params["key"])])
    project = {"workspace": typed_path(params["workspace"], "workspace/relative")}
    if not os.path.isdir(project["workspace"]):
        raise CodedError("workspace/not-found", f"There is no folder {project['workspace']}.")
    key = call.keys(project, remember=True)[0]
    report = _keeping_both(call, one_folder(old.folder, key), call.catalog, attached=old.key)
    if key != old.key and not report["errors"]:
        call.service.workspaces.attach(old.key, key)
    return {"key": key, **report}


def adopt_zcode_store(call: Call, params: Json) -> Json:
    settings = call.service.settings
    settings.check_not_pinned()
    store = zcode_root(params.get("storeRoot", ""))
    if not os.path.isdir(os.path.join(store, "projects")):
        raise CodedError("import/no-store", f"ZCode has no memory store in {store}.")
    ours, theirs = call.catalog.root, Catalog(store, watch=False)
    theirs.refresh()
    if os.path.realpath(ours) == os.path.realpath(store):
        return {"sameStore": True, "memoryRoot": ours, **report_json(Plan(whole_store(ours), store), Outcome())}
    before = _stamps(call, call.job)
    report = _keeping_both(call, whole_store(ours), theirs, earlierRoot=settings.saved_root())
    causes = report["errors"] + [
        f"{left['key']}/{left['name']} was left out ({left['reason']})"
        for left in report["leftOut"]
        if left["reason"] != "git"
    ]
    with Writer(call.catalog, call.job).locked():
        if _stamps(call, Job()) != before:
            causes.append("a memory changed while the import ran; run it again")
        if causes:
            message = f"Not every file arrived, so the root is unchanged: {causes[0]}."
            raise CodedError("import/incomplete", message, **report)
        settings.set_root(store)
    return {"sameStore": False, "memoryRoot": store, **report}


def undo_import(call: Call, params: Json) -> Json:
    settings = call.service.settings
    journal = Journal.open(settings, params["importId"])
    root = journal.header["targetRoot"]
    writer = Writer(Catalog(root, watch=False), call.job)
    with writer.locked(IMPORT_LOCK):
        repeated = journal.undone
        undone = Undone() if repeated else undo(journal, writer, History(settings, root), call.job)
    if not repeated and "attached" in journal.header:
        call.service.workspaces.attach(journal.header["attached"], "")
    switched = {}
    if not repeated and "earlierRoot" in journal.header and call.root == (root, "settings"):
        settings.set_root(journal.header["earlierRoot"])
        switched = {"memoryRoot": settings.root().path}
    lists = {"restored": undone.restored, "removed": undone.removed, "leftAlone": undone.left_alone}
    named = {field: [{"key": step.key, "name": step.name} for step in steps[::-1]] for field, steps in lists.items()}
    return {**named, **switched, "errors": undone.errors}


def list_imports(call: Call, params: Json) -> Json:
    return {
        "imports": [
            {"importId": journal.id, "sourceRoot": journal.header["sourceRoot"], "atMs": journal.at_ms}
            for journal in Journal.all(call.service.settings)
            if journal.header["targetRoot"] == call.root.path and not journal.undone
        ]
    }


def import_progress(call: Call, params: Json) -> Json:
    done, total = call.service.progress or (0, 0)
    return {"running": call.service.progress is not None, "done": done, "total": total}


def _stamps(call: Call, job: Job) -> list[tuple[str, object]]:
    call.catalog.refresh()
    return [(listing.key, entry.stamp) for listing in call.catalog.listings(job) for entry in listing.entries]


def _plan(call: Call, source: Source) -> Plan:
    return make_plan(source, call.catalog, History(call.service.settings, call.catalog.root).known(), call.job)


def _show(call: Call, plan: Plan) -> Json:
    result, shown = plan_json(plan), call.service.cache(_ShownPlans)
    shown.pop(result["planId"], None)
    shown[result["planId"]] = plan
    if len(shown) > _PLANS_KEPT:
        del shown[next(iter(shown))]
    return result


def _check_not_empty(plan: Plan) -> Plan:
    # Any folder can be named as a project, so that one must show a .md file.
    whole = all(project.source_dir != plan.source.root for project in plan.projects)
    has_memories = any(whole or is_markdown(item.name) for project in plan.projects for item in project.items)
    if not (has_memories or plan.same_store or plan.left_out):
        problem = "holds no memories" if plan.source.exists else "is not there, or is not a memory store"
        raise CodedError("import/nothing-to-import", f"Nothing to import: {plan.source.root} {problem}.")
    return plan


def _execute(call: Call, source: Source, params: Json) -> Json:
    if not source.exists or os.path.realpath(source.root) == os.path.realpath(call.catalog.root):
        return report_json(_check_not_empty(_plan(call, source)), Outcome())
    choices = {(choice["key"], choice["name"]): choice["choice"] for choice in params.get("resolutions", ())}
    writer = Writer(call.catalog, call.job)
    with writer.locked(IMPORT_LOCK):
        plan = _confirmed(call, source, params["planId"]) if "planId" in params else _plan(call, source)
        return report_json(plan, Importer(call.service.settings, writer, call.job, _check_not_empty(plan)).run(choices))


def _confirmed(call: Call, source: Source, plan_id: str) -> Plan:
    plan = call.service.cache(_ShownPlans).pop(plan_id, None)
    # A store may have gained projects since; one folder must still be meant for the same project.
    same_projects = plan and not set(plan.source.projects).isdisjoint(source.projects)
    if plan and same_projects and plan.target_root == call.catalog.root:
        return plan
    if (plan := _plan(call, source)).id == plan_id:
        return plan
    raise CodedError("import/plan-expired", "That plan no longer matches the stores. Scan again.")


def _keeping_both(call: Call, source: Source, target: Catalog, **journal_header: Any) -> Json:
    """Every file must arrive, so what was once deleted in the target is no reason to skip one."""
    writer = Writer(target, call.job)
    with writer.locked(IMPORT_LOCK):
        plan = make_plan(source, target, Known({}, {}), call.job)
        return report_json(
            plan, Importer(call.service.settings, writer, call.job, plan, **journal_header).run({}, "both")
        )
