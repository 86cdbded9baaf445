"""Timing and Markdown tables."""

import time


def elapsed_ms(job, *args, **kwargs):
    start = time.perf_counter()
    job(*args, **kwargs)
    return (time.perf_counter() - start) * 1000


def table(title, headings, rows):
    def cell(value):
        return (f"{value:.0f}" if value >= 100 else f"{value:.3g}") if isinstance(value, float) else str(value)

    lines = [headings, ["---"] * len(headings), *rows]
    print(f"\n### {title}\n", *(f"| {' | '.join(map(cell, line))} |" for line in lines), sep="\n", flush=True)
