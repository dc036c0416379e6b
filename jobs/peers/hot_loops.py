"""Profiles the benchmark's scenes on 2 ranks, and holds each hot loop against the machine's limits.

A loop's share is of both ranks' stepping time, by `perf`. Its bytes and operations are counted from
the source, for the block. Its bound is the time that they would take at STREAM's triad or at the
peak of arithmetic, whichever is longer. Data that stays in a cache can beat that.
"""

import argparse
import json
import math
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass

import contestants
import machine
from contestants import CORES, HERE, ONE_THREAD, PROGRAM, BenchmarkError
from report import markdown_table

SAMPLES_PER_SECOND = 1000
CELLS = (100, 20, 20)
TETS = 6 * math.prod(CELLS)
NODES = math.prod(count + 1 for count in CELLS)
# One along each axis, one across each face and one through each cell.
EDGES = math.prod(2 * count + 1 for count in CELLS) - NODES
BLOCKS = NODES + 2 * EDGES

SCENES = {
    "implicit": ("block.yaml", "time.end=0.2"),
    "explicit": ("block.yaml", "time={beta: 0, step: 5e-5, end: 0.1}"),
    "pile": ("pile.yaml", "time.end=0.5"),
    "drape": ("drape.yaml", "time.end=0.5"),
}


@dataclass(frozen=True)
class Loop:
    name: str
    functions: str  # a pattern
    per: str = ""  # what the next two are counted for, in the block
    bytes: float = 0
    operations: float = 0


FORCES = ".*_law_sum|gradient_run|.*_gradient"
LOOPS = [
    Loop(
        "Sparse product",
        "multiply_(inner|outer|rows)",
        "krylov",
        40 * (NODES + EDGES) + 56 * NODES,
        39 * EDGES + 30 * NODES,
    ),
    Loop("CG's vectors", "advance|turn_direction", "krylov", 332 * NODES, 110 * NODES),
    Loop("Coarse solve", "block_cholesky_solve|solve_upper|solve_lower"),
    Loop("Coarse factor", "block_cholesky_(factor|create)|plan_elimination"),
    Loop(
        "Hessian",
        "hessian_run|.*_hessian|(hyperelastic|hooke|membrane).*_blocks|__memset.*",
        "matrix",
        3 * 72 * BLOCKS + 152 * TETS,
        900 * TETS,
    ),
    Loop(
        "Coarse matrix and copy in floats",
        "project_rows|copy_chunk|copy_preconditioner|find_couplings|invert_diagonal",
        "matrix",
        (2 * 72 + 32) * BLOCKS,
        70 * BLOCKS,
    ),
    Loop("Forces", FORCES),
    Loop(
        "Contact's search and sweeps",
        "tree_.*|tracks_.*|lay_tracks|fill_boxes|meet_element|sift_waiting|consider|ask|search|"
        "separation_of|sweep.*|closest_points|try_segment|point_triangle|staleness_at|cut_items",
    ),
    Loop("Touches", "touch.*|wall_.*|obstacle_clearance|barrier_.*|draft_.*|compare_record_ids"),
]
EXPLICIT_LOOPS = [
    Loop("Whole step", ".*", "step", 88 * TETS + 368 * NODES, 260 * TETS + 40 * NODES),
    Loop("Forces", FORCES, "step", 88 * TETS + 76 * NODES, 260 * TETS),
    Loop("Nodes", "kick|drift|__memset.*", "step", 292 * NODES, 40 * NODES),
]


def profile(name: str) -> tuple[float, Counter[str], dict[str, int]]:
    """The stepping time, the samples in each function, and how often each thing was done."""
    scene, setting = SCENES[name]
    environment = {**os.environ, **ONE_THREAD}
    with contestants.scratch() as folder:
        data, results = folder / "perf.data", folder / "out"
        record = ["perf", "record", "-q", "-e", "cpu-clock", "-F", SAMPLES_PER_SECOND, "-o", data]
        run = ["mpirun", "-n", CORES, PROGRAM, "run", HERE / scene, "-o", results]
        settings = ["--set", setting, "--set", "output.fields=[displacement]"]
        log = contestants.output_of(
            [*record, *run, *settings, "--", "-newton_monitor"], environment
        )
        report = ["perf", "report", "-i", data, "--stdio", "-q", "-F", "sample,sym"]
        lines = contestants.output_of(report, environment).splitlines()
        summary = json.loads((results / "summary.json").read_text(encoding="utf-8"))
    samples: Counter[str] = Counter()
    for count, _, function, *_ in (line.split() for line in lines if line.strip()):
        samples[function.partition(".")[0]] += int(count)
    solves = re.findall(r"(\d+) Krylov iterations, share(.*)", log)
    counts = {
        "step": summary["steps"],
        "krylov": sum(int(iterations) for iterations, _ in solves),
        "matrix": sum("same matrix" not in rest for _, rest in solves),
    }
    return summary["seconds"]["stepping"], samples, counts


def rows_of(name: str, bandwidth: float, arithmetic: float) -> list[dict[str, str]]:
    stepping, samples, counts = profile(name)
    rows = []
    for loop in EXPLICIT_LOOPS if name == "explicit" else LOOPS:
        taken = sum(n for function, n in samples.items() if re.fullmatch(loop.functions, function))
        seconds = min(taken / SAMPLES_PER_SECOND / CORES, stepping)
        if seconds < 0.005 * stepping:
            continue
        row = {"Scene": name, "Loop": loop.name, "Share": f"{100 * seconds / stepping:.0f} %"}
        rates = {
            "Of the triad": loop.bytes / bandwidth,
            "Of the peak": loop.operations / arithmetic,
        }
        for title, least in rates.items():
            is_counted = loop.per and SCENES[name][0] == "block.yaml"
            row[title] = f"{100 * least * counts[loop.per] / seconds:.0f} %" if is_counted else ""
        rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SCENES, action="append", help="may be repeated")
    names = parser.parse_args().only or list(SCENES)
    triad, peak = (limit.by_cores[CORES] for limit in machine.limits([]))
    print(f"The triad runs at {triad:.1f} GB/s, and the peak is {peak:.0f} GFLOP/s.\n")
    print(markdown_table([row for name in names for row in rows_of(name, 1e9 * triad, 1e9 * peak)]))


if __name__ == "__main__":
    try:
        main()
    except (BenchmarkError, OSError) as error:
        sys.exit(f"error: {error}")
