#!/usr/bin/python3
"""Times what a run spends outside its steps, each against the least that it could take.

A small scene is set against an empty PETSc program, the set-up of the benchmark's block against
one of its implicit steps, and a frame and a checkpoint against a plain write of their bytes.
Each figure is the median of runs that alternate. It takes about two minutes.
"""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("PLIANT") or ROOT / "build" / "pliant").resolve()
BLOCK = ROOT / "jobs" / "peers" / "block.yaml"
EMPTY = """#include <petscsys.h>
int main(int count, char **words) {
    return PetscInitialize(&count, &words, NULL, NULL) || PetscFinalize();
}
"""
SMALL = ("bodies.beam.mesh.box.cells=[10, 2, 2]", "time.end=0.02")
FILES, SHORT_STEP = 10, 2.0**-20

Pair = tuple[float, float]


def launch(ranks: int, *command: str | Path) -> float:
    launcher = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
    start = time.perf_counter()
    subprocess.run([*launcher, *command], check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})
    return time.perf_counter() - start


def as_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def run_block(folder: Path, ranks: int, *settings: str, program: Path = PROGRAM) -> dict[str, Any]:
    """The summary of a run into a new folder, with the launcher's time as `wall`."""
    out = folder / "out"
    shutil.rmtree(out, ignore_errors=True)
    wall = launch(ranks, program, "run", BLOCK, "-o", out, "--quiet", *as_options(settings))
    return {"wall": wall, **json.loads((out / "summary.json").read_text())}


def run_short_steps(folder: Path, ranks: int, steps: int, saving: str) -> dict[str, float]:
    """The seconds of a run in which `saving` happens after each step."""
    timing = f"time={{integrator: newmark, beta: 0, step: {SHORT_STEP}, end: {steps * SHORT_STEP}}}"
    return dict(run_block(folder, ranks, timing, f"{saving}.every={SHORT_STEP}")["seconds"])


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


def write_plainly(model: Path, is_checkpoint: bool) -> float:
    """The seconds for one copy of a file, with the syncs that the program owes it.

    A checkpoint follows the history and the frames to the disk, and then replaces an old one.
    """
    data, folder = model.read_bytes(), model.parent
    start = time.perf_counter()
    for copy in range(FILES):
        for name in ("history.csv", "frames") if is_checkpoint else ():
            sync(folder.parent / name)
        with (folder / f"plain{copy}").open("wb", buffering=0) as file:
            file.write(data)
            os.fsync(file.fileno())
        if is_checkpoint:
            sync(folder)
            (folder / f"plain{copy - 2}").unlink(missing_ok=True)
    return (time.perf_counter() - start) / FILES


def small_scene(folder: Path, ranks: int) -> Pair:
    small = run_block(folder, ranks, *SMALL)
    return small["wall"], launch(ranks, folder / "empty")


def set_up(folder: Path, ranks: int) -> Pair:
    summary = run_block(folder, ranks)
    return summary["seconds"]["setup"], summary["seconds"]["stepping"] / summary["steps"]


def frame(folder: Path, ranks: int) -> Pair:
    few, many = (run_short_steps(folder, ranks, steps, "output") for steps in (1, 1 + FILES))
    more = (many["output"] - many["checkpoint"]) - (few["output"] - few["checkpoint"])
    return more / FILES, write_plainly(max((folder / "out" / "frames").iterdir()), False)


def checkpoint(folder: Path, ranks: int) -> Pair:
    seconds = run_short_steps(folder, ranks, FILES, "checkpoint")["checkpoint"] / FILES
    return seconds, write_plainly(max((folder / "out" / "checkpoints").iterdir()), True)


COSTS: dict[str, tuple[Callable[[Path, int], Pair], str]] = {
    "start": (small_scene, "an empty PETSc program"),
    "setup": (set_up, "an implicit step"),
    "frame": (frame, "a plain write"),
    "checkpoint": (checkpoint, "a plain write"),
}


def build_empty_program(folder: Path) -> None:
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "PETSc"], text=True)
    (folder / "empty.c").write_text(EMPTY)
    subprocess.run(["mpicc", "empty.c", "-o", "empty", *shlex.split(flags)], cwd=folder, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=COSTS, default=list(COSTS))
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--disk", type=Path, default=Path(), help="a folder on the disk to write to"
    )
    options = parser.parse_args()
    print("| Cost | Ranks | Seconds | Against | Seconds | Ratio |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=options.disk) as name:
        folder = Path(name).resolve()
        if "start" in options.only:
            build_empty_program(folder)
        for cost in options.only:
            measure, yardstick = COSTS[cost]
            for ranks in options.ranks:
                pairs = [measure(folder, ranks) for _ in range(options.repeats)]
                ours, least = (statistics.median(pair[k] for pair in pairs) for k in (0, 1))
                cells = (
                    cost,
                    ranks,
                    f"{ours:.4f}",
                    yardstick,
                    f"{least:.4f}",
                    f"{ours / least:.2f}",
                )
                print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
