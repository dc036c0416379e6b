"""Times Pliant beside its peers, 2 cores each, and checks that they give the same answers.

Runs take turns, and the ratios of neighbouring runs are compared, since a shared machine's speed
drifts. The exit code is 1 if an answer differs, Pliant's frames have a crossing or a run fails; a
missed target is only reported. The drape takes many minutes. Results are written in TMPDIR.
"""

import argparse
import math
import shutil
import sys
from pathlib import Path

import calculix
import contact_rows
import contestants
import machine
import overhead_rows
import plate_rows
import solid_rows
from contact_rows import BASELINE_COMMIT, DRAPE_CELLS, DRAPE_FRAMES
from contestants import BenchmarkError
from entries import Entry
from plate_rows import PLATE_SIZE
from report import Report
from solid_rows import DINOSAUR_SOURCE, FULL_SIZE

MACHINE = "machine"
PLATE_ROWS = {"static", "modes"}
# The other rows share the block's.
SCENE_OF = {name: name for name in ("dinosaur", "drape", "pile")} | dict.fromkeys(
    PLATE_ROWS, "plate"
)


def all_entries(options: argparse.Namespace) -> dict[str, Entry]:
    groups = solid_rows, plate_rows, contact_rows, overhead_rows
    return {entry.blank.name: entry for group in groups for entry in group.entries(options)}


def row_names() -> list[str]:
    sizes = argparse.Namespace(
        cells=FULL_SIZE, cloth_cells=DRAPE_CELLS, frames=DRAPE_FRAMES, plate_size=PLATE_SIZE
    )
    return [*all_entries(sizes), MACHINE]


def full_path(text: str) -> Path:
    return Path(text).resolve()


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="jobs/benchmark", description=__doc__)
    add = parser.add_argument
    add("scene", nargs="?", type=Path, help="in place of the one in jobs/peers, of the chosen rows")
    add(
        "--only",
        action="extend",
        type=lambda text: text.split(","),
        metavar="NAME[,NAME]",
        help=f"the rows to run, of: {', '.join(row_names())}",
    )
    add("--mesh", type=full_path, metavar="FILE", help=f"the dinosaur: {DINOSAUR_SOURCE}")
    baseline = f"for the pile: Pliant as of commit {BASELINE_COMMIT}"
    add("--baseline", type=full_path, metavar="PROGRAM", help=baseline)
    add(
        "--repeats",
        type=int,
        metavar="N",
        help="runs of each program (5; pile, static and modes 3; drape 1)",
    )
    cells = f"along the block ({FULL_SIZE}), or the cloth if only the drape runs"
    add("--cells", type=int, metavar="N", help=cells)
    add("--cloth-cells", type=int, metavar="N", help=f"along the cloth ({DRAPE_CELLS})")
    add("--frames", type=int, metavar="N", help=f"of the drape ({DRAPE_FRAMES})")
    add("--plate-size", type=float, metavar="M", help=f"of the plate's tets ({PLATE_SIZE})")
    add(
        "--ccx-solver",
        choices=calculix.SOLVERS,
        default=calculix.BEST_SOLVER,
        help="CalculiX's, in the row static (%(default)s: CG with incomplete factors)",
    )
    changes = "change Pliant's scenes, and the baseline's"
    add("--set", action="append", default=[], metavar="KEY=VALUE", help=changes)
    add(
        "--working-set",
        action="append",
        type=float,
        metavar="MB",
        help=f"a size at which to time reading {machine.WORKING_SETS_MB}",
    )
    add(
        "--environments",
        type=full_path,
        default=contestants.CACHE,
        metavar="DIR",
        help="holds the conda environments fenicsx/ and warp/, or gets them from micromamba "
        "(%(default)s)",
    )
    results = contestants.BUILD / "benchmark.json"
    add("--json", type=Path, default=results, metavar="FILE", help="the raw figures (%(default)s)")
    return parser


def complaint_about(options: argparse.Namespace) -> str | None:
    names, chosen = row_names(), set(options.only)
    if unknown := sorted(chosen - set(names)):
        return f"there is no row '{unknown[0]}': try {', '.join(names)}"
    for name in ("repeats", "cells", "cloth_cells", "frames"):
        if vars(options)[name] is not None and vars(options)[name] < 1:
            return f"--{name.replace('_', '-')} must be at least 1"
    if not all(0 < size < math.inf for size in options.working_set or ()):
        return "--working-set must be a size above 0"
    if "drape" not in chosen and (options.frames or options.cloth_cells):
        return "--frames and --cloth-cells need the drape"
    if options.plate_size is not None and not 0 < options.plate_size < math.inf:
        return "--plate-size must be a length above 0"
    if options.plate_size and not chosen & PLATE_ROWS:
        return "--plate-size needs the row static or modes"
    if chosen != {"drape"} and (options.cells or 0) % 10 != 0:
        return "--cells must be a multiple of 10, so that the probes are nodes"
    if options.scene and len({SCENE_OF.get(name) for name in chosen - {MACHINE}}) > 1:
        return "with a scene, --only must choose the rows that it is for"
    if options.mesh and not options.mesh.is_file():
        return f"there is no file {options.mesh}"
    if options.baseline and not shutil.which(options.baseline):
        return f"cannot run {options.baseline}"
    return None


def read_options() -> argparse.Namespace:
    parser = make_parser()
    options = parser.parse_args()
    options.only = options.only or row_names()
    if complaint := complaint_about(options):
        parser.error(complaint)
    cloth_cells = options.cells if set(options.only) == {"drape"} else None
    options.cloth_cells = options.cloth_cells or cloth_cells or DRAPE_CELLS
    options.cells, options.frames = options.cells or FULL_SIZE, options.frames or DRAPE_FRAMES
    options.plate_size = options.plate_size or PLATE_SIZE
    return options


def main() -> list[str]:
    options = read_options()
    report = Report(machine.hardware(), sys.argv[1:])
    contestants.keep_to_cores(contestants.CORES)
    try:
        for name, entry in all_entries(options).items():
            if name in options.only:
                report.outcomes.append(entry.measure(options.repeats))
                report.save(options.json)
        if MACHINE in options.only:
            report.limits = machine.limits(options.working_set or machine.WORKING_SETS_MB)
            report.save(options.json)
    finally:
        report.show()
    print(f"\nThe raw figures are in {options.json}")
    return report.errors()


if __name__ == "__main__":
    try:
        errors = main()
    except (BenchmarkError, OSError) as error:
        errors = [str(error)]
    sys.exit("\n".join(f"error: {message}" for message in errors) or None)
