"""Every method, through stdio, the command line and dsh's gateway."""

import json
import shutil
import subprocess
from itertools import count
from statistics import median

from tests.benchmarks.report import elapsed_ms
from tests.support.stores import folder_of, memory, put
from tests.support.worker import COMMAND, Worker, clean_environment
from zcode_memory.api.contract import CONTRACT

RUNS = 3


def timed_round(store, call, number, keeps_plans):
    """Calls every method once, on the biggest project, and leaves the store as it was. Gives the times."""
    times = {}

    def timed(method, /, **params):
        result = []
        times[method] = elapsed_ms(lambda: result.append(call(method, params)))
        return result[0]

    project, here, queries = {"key": store.key}, {"workspace": store.workspace}, store.queries()
    word, prompt, name = queries["rare"][number], queries["prompts"][number], f"bench-{number}.md"
    path, note = str(folder_of(store.root, store.key) / name), {"description": prompt, "type": "user", "body": prompt}
    source = store.top / f"source-{number}"
    put(folder_of(source, store.key), {f"new-{number}.md": memory(word), "MEMORY.md": f"- {word}\n"})
    renamed = put(store.top / f"renamed-{number}", {})

    for method in ("status", "listProjects", "listImports", "importProgress"):
        timed(method)
    timed("setRoot", memoryRoot="")
    timed("projectKey", path=store.workspace)
    timed("listFiles", **project, details=True)
    timed("searchFiles", **project, query=word)
    timed("searchAll", query=word)
    timed("recall", **project, query=prompt)
    timed("context", **here)
    timed("recallForPrompt", **here, prompt=prompt)
    timed("runCommand", **here, input=prompt)
    timed("runTool", **here, tool="memory_search", arguments={"query": prompt})
    for method in ("doctor", "tidy", "log", "stats"):
        timed(method, **project)
    call("setLearning", {"enabled": True})
    talk = here | {"conversation": f"bench-{number}"}
    asked = timed("prepareLearning", **talk, messages=[{"seq": 1, "role": "user", "text": prompt}], interactive=True)
    timed("applyLearning", **talk, ticket=asked["request"]["ticket"], reply='{"memories": []}')
    call("setLearning", {"enabled": False})
    timed("linkProject", **project, workspace=str(renamed))
    timed("listLinks", workspaces=[str(renamed)])
    call("unlinkProject", {"workspace": str(renamed)})
    version = timed("saveMemory", **project, name=name, **note)["version"]
    timed("readFile", **project, name=name, render=True)
    timed("writeFile", **project, name=name, content=memory(word), expectedVersion=version)
    timed("editMemory", **project, name=name, description=prompt)
    timed("renameMemory", **project, name=name, newName=f"renamed-{name}")
    call("renameMemory", project | {"name": f"renamed-{name}", "newName": name})
    timed("promoteMemory", **project, name=name)
    timed("undoChanges", changeIds=[call("log", {"limit": 1})["events"][0]["changeId"]])
    timed("prepareWrite", **here, path=path)
    timed("reviewWrite", **here, path=path)
    revision = timed("deleteMemory", **project, name=name)["revision"]
    timed("history", **project)
    timed("readRevision", **project, revision=revision)
    timed("restore", **project, revision=revision)
    call("deleteMemory", project | {"name": name, "purge": True})
    plan_id = timed("importZcodeScan", sourceRoot=str(source))["planId"]
    if keeps_plans:
        timed("importDiff", **project, planId=plan_id, name=f"new-{number}.md")
    timed("undoImport", importId=timed("importZcodeExecute", sourceRoot=str(source))["importId"])
    for method, params in {
        "importProject": here | {"sourceDir": str(folder_of(source, store.key))},
        "attachProject": project | {"workspace": str(renamed)},
        "adoptZcodeStore": {"storeRoot": str(source)},
    }.items():
        if method != "adoptZcodeStore" or store.size != "huge":
            call("undoImport", {"importId": timed(method, **params)["importId"]})
    shutil.rmtree(source)
    return times


def run(store, web):
    """By interface and method, the median milliseconds."""
    worker, numbers = Worker(store.home), count()
    env = clean_environment(store.top, DSH_HOME=str(store.home))

    def stdio(method, params):
        worker.send(method, **params)
        return worker.reply()["result"]["value"]

    def command_line(method, params):
        return json.loads(subprocess.check_output([*COMMAND, "call", method, json.dumps(params)], env=env))

    def gateway(method, params):
        return web.call(method, **params)["value"] if CONTRACT["methods"][method]["browser"] else stdio(method, params)

    result = {}
    for name, call in {"stdio": stdio, "command line": command_line, "gateway": gateway}.items():
        rounds = [timed_round(store, call, next(numbers), call is not command_line) for _ in range(RUNS)]
        result[name] = {
            method: median(times[method] for times in rounds)
            for method in rounds[0]
            if name != "gateway" or CONTRACT["methods"][method]["browser"]
        }
    worker.close()
    return result
