"""Scores recall on the technical notes: as one project, and as projects of three."""

import json
from pathlib import Path
from statistics import mean

from tests.support.stores import folder_of, memory, put

NOTES = json.loads(Path(__file__).with_name("technical_notes.json").read_text(encoding="utf-8"))


def scores(worker, root, project_size):
    names = list(NOTES["memories"])
    count = -(-len(names) // project_size)
    projects = {f"p{project_size}-{number}": names[number::count] for number in range(count)}
    for key, members in projects.items():
        texts = {name: NOTES["memories"][name] for name in members}
        put(folder_of(root, key), {f"{n}.md": memory(json.dumps(d), body, name=n) for n, (d, body) in texts.items()})

    def brings(key, query, wanted, **options):
        return not {f"{name}.md" for name in wanted}.isdisjoint(worker.names("recall", key=key, query=query, **options))

    asked = [
        (key, q, wanted) for q, wanted in NOTES["prompts"].items() for key in projects if wanted[0] in projects[key]
    ]
    return {
        "recall1": mean(brings(*question, limit=1) for question in asked),
        "recall5": mean(brings(*question, limit=5) for question in asked),
        "autoHit": mean(brings(*question, auto=True) for question in asked),
        "autoQuiet": mean(not brings(key, q, names, auto=True) for key in projects for q in NOTES["unrelated"]),
    }
