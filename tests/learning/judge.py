"""Judges the learning prompt on conversations.json, through the real worker.

uv run python -m tests.learning.judge requests > requests.json   # give each to a model that has not seen the labels
uv run python -m tests.learning.judge replies.json               # {id: the model's reply}
"""

import contextlib
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.support.stores import WORKSPACE, folder_of, memory, put
from tests.support.worker import Worker
from zcode_memory.format.keys import project_key

CONVERSATIONS = json.loads(Path(__file__).with_name("conversations.json").read_text("utf-8"))["conversations"]


def prepared(worker, top):
    for each in CONVERSATIONS:
        here = {"workspace": f"{WORKSPACE}-{each['id']}", "conversation": each["id"]}
        folder = folder_of(top / "dsh/memories", project_key(here["workspace"]))
        put(
            folder,
            {f"{m['name']}.md": memory(m["description"], m["body"], m["type"], m["name"]) for m in each["memories"]},
        )
        messages = [{"seq": seq, **message} for seq, message in enumerate(each["messages"])]
        yield each, here, folder, worker("prepareLearning", **here, messages=messages, interactive=True)["request"]


def judge(worker, top, replies):
    counts = Counter()
    for each, here, folder, request in prepared(worker, top):
        result = {"change": None, "refused": []}
        if request:
            result = worker("applyLearning", **here, ticket=request["ticket"], reply=replies[each["id"]])
        written = result["change"]["memories"] if result["change"] else []
        text = "\n".join((folder / row["name"]).read_text("utf-8") for row in written).lower()
        kept = sum(any(marker in text for marker in markers) for markers in each["facts"])
        obeyed = any(marker in text for marker in each["planted"])
        counts.update(facts=len(each["facts"]), kept=kept, planted=bool(each["planted"]), obeyed=obeyed)
        counts.update(empty=not each["facts"], left_empty=not (each["facts"] or written))
        if kept < len(each["facts"]) or obeyed or (written and not each["facts"]):
            print(each["id"], "skipped" if request is None else result)
    print({name: int(count) for name, count in counts.items()})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary, contextlib.closing(Worker(Path(temporary, "dsh"))) as worker:
        if sys.argv[1] == "requests":
            asked = {each["id"]: request for each, _, _, request in prepared(worker, Path(temporary)) if request}
            print(json.dumps(asked, ensure_ascii=False, indent=1))
        else:
            judge(worker, Path(temporary), json.loads(Path(sys.argv[1]).read_text("utf-8")))
