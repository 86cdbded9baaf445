"""`python -m tests.benchmarks` prints the speed and memory figures as Markdown. Linux only."""

import argparse
import compileall
import tempfile
from pathlib import Path

import zcode_memory
from tests.benchmarks import importing, interfaces, page, recalling, side_by_side, steadiness
from tests.benchmarks.report import table
from tests.benchmarks.stores import SIZES, Store
from tests.recall.sets import FIGURES, figures, outcomes, own_sets, sets_in
from tests.support.dsh import Site, Web
from tests.support.embedding import install_model
from tests.support.model import Model
from tests.support.stores import folder_of, put
from tests.support.worker import Worker

PARTS = ("compare", "page", "interfaces", "import", "steadiness", "recall", "recall-speed")


def recall(sets):
    rows = []
    for mode in ("Words only", "With the model"):
        with tempfile.TemporaryDirectory() as top:
            home = Path(top, "dsh")
            if mode == "With the model":
                install_model(home)
            worker = Worker(home)
            for labelled in sets:
                put(folder_of(home / "memories", labelled.name), labelled.files)
            rows.append([mode, *figures([each for labelled in sets for each in outcomes(worker, labelled)]).values()])
            worker.close()
    table("Recall", ["", *FIGURES], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sets", help="labelled folders for the recall part, as tests.recall.fit takes them")
    options = parser.parse_args()
    compileall.compile_dir(Path(zcode_memory.__file__).parent, quiet=1)
    methods, pages, recalls = {}, {}, {}
    if "recall" in options.parts:
        recall(sets_in(options.sets) if options.sets else own_sets())
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as top:
            store = Store(Path(top), size, options.seed)
            if "compare" in options.parts:
                side_by_side.run(store)
            if "import" in options.parts:
                importing.run(store)
            if "recall-speed" in options.parts:
                recalls[size] = recalling.run(store)
            if {"page", "interfaces"} & set(options.parts):
                web = Web(Site(store.top, Model()))
                try:
                    if "page" in options.parts:
                        pages[size] = page.run(store, web)
                    if "interfaces" in options.parts:
                        methods |= {f"{name}, {size}": times for name, times in interfaces.run(store, web).items()}
                finally:
                    web.close()
            if "steadiness" in options.parts and size == "usual":
                table(
                    "usual: steadiness",
                    ["Measure", "Value"],
                    (steadiness.run(store) | steadiness.turns(store.top)).items(),
                )
    for title, columns in {
        "Recall": recalls,
        "The page": pages,
        "Every method, ms": dict(sorted(methods.items())),
    }.items():
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        if rows:
            table(title, ["", *columns], [[row, *(column.get(row, "") for column in columns.values())] for row in rows])


main()
