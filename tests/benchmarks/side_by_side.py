"""The worker against the in-process baseline and ripgrep."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks.report import table
from tests.support.dsh import WHEEL_DSH
from tests.support.worker import clean_environment


def run(store):
    copy = shutil.copytree(store.root, store.top / "copy")
    subprocess.run(["sync"], check=True)
    time.sleep(2.1)  # The worker rereads a file for as long as its timestamp is this fresh.
    settings = {
        "python": sys.executable,
        "ripgrep": shutil.which("rg") or f"{WHEEL_DSH}-rg",
        "copy": str(copy),
        "home": str(store.home),
        "root": str(store.root),
        "key": store.key,
        "workspace": store.workspace,
        "queries": store.queries(),
    }
    command = ["node", Path(__file__).with_name("compare.mjs")]
    output = subprocess.check_output(command, input=json.dumps(settings).encode(), env=clean_environment(store.top))
    result = json.loads(output)
    shutil.rmtree(copy)
    shutil.rmtree(store.home / "empty")

    def faster(row, theirs, ours):
        return f"{row[theirs] / row[ours]:.1f}" if theirs in row else ""

    table(
        f"{store.size}: warm",
        ["Job", "Baseline ms", "Ours ms", "Times faster", "Than ripgrep", "Without inotify"],
        [
            [
                r["job"],
                r["baseline"],
                r["ours"],
                faster(r, "baseline", "ours"),
                faster(r, "ripgrep", "ours"),
                faster(r, "baseline", "polled"),
            ]
            for r in result["warm"]
        ],
    )
    table(
        f"{store.size}: first call",
        ["Job", "Baseline ms", "Ours ms", "Times as long"],
        [[row["job"], row["baseline"], row["ours"], faster(row, "ours", "baseline")] for row in result["cold"]],
    )
    labels = {
        "imports": 'python -c "import fastjsonschema, orjson, yaml", ms',
        "firstContext": "Spawn to first context, ms",
        "context": "context, ms",
        "recall": "Warm recall, ms",
        "contextDuringSearch": "Slowest context during a first searchAll, ms",
        "contextDuringImport": "Slowest context during an import, ms",
        "peakMb": "Peak memory, MB",
    }
    table(
        f"{store.size}: turns and memory",
        ["Measure", "Value"],
        [[text, result["other"][key]] for key, text in labels.items()],
    )
