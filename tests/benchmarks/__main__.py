"""`python -m tests.benchmarks` prints the speed and memory figures as Markdown. Linux only."""

import argparse
import compileall
import tempfile
from pathlib import Path

import zcode_memory
from tests.benchmarks import interfaces, page, side_by_side, steadiness
from tests.benchmarks.report import table
from tests.benchmarks.stores import SIZES, Store
from tests.support.dsh import Site, Web
from tests.support.model import Model

PARTS = ("compare", "page", "interfaces", "steadiness")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    compileall.compile_dir(Path(zcode_memory.__file__).parent, quiet=1)
    methods, pages = {}, {}
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as top:
            store = Store(Path(top), size, options.seed)
            if "compare" in options.parts:
                side_by_side.run(store)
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
                table("usual: steadiness", ["Measure", "Value"], steadiness.run(store).items())
    for title, columns in {"The page": pages, "Every method, ms": dict(sorted(methods.items()))}.items():
        rows = dict.fromkeys(row for column in columns.values() for row in column)
        if rows:
            table(title, ["", *columns], [[row, *(column.get(row, "") for column in columns.values())] for row in rows])


main()
