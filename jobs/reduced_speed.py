#!/usr/bin/python3
"""Times a swinging cantilever of 40 modes on two meshes, as docs/performance.md reports it.

It takes a few minutes, nearly all of them to make the larger mesh's basis.
"""

import argparse
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("PLIANT", str(ROOT / "build" / "pliant"))
STEPS = 2000


def scene_of(cells: list[int], cache: Path) -> dict[str, object]:
    beam = {
        "type": "solid",
        "mesh": {"box": {"min": [0, 0, 0], "max": [1, 0.1, 0.1], "cells": cells}},
        "material": {"model": "stvk", "young": 1e7, "poisson": 0.3, "density": 1000},
        "reduce": {"modes": 40, "cache": str(cache)},
    }
    return {
        "gravity": [0, 0, -9.81],
        "bodies": {"beam": beam},
        "constraints": {"wall": {"where": "x < 1e-9"}},
        "time": {"step": 0.01, "end": 0.01 * STEPS},
        "output": {"every": 0, "history_every": STEPS},
    }


def seconds_of(scene: Path, ranks: int) -> dict[str, float]:
    out = scene.with_suffix(".out")
    subprocess.run(
        ["mpirun", "-n", str(ranks), PROGRAM, "run", str(scene), "-o", str(out), "--overwrite"],
        check=True,
        capture_output=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    return dict(json.loads((out / "summary.json").read_text())["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2, help="that make the basis; one steps")
    options = parser.parse_args()
    print("| Tets | Step | Set-up, making the basis | Set-up, from the cache |\n|---|---|---|---|")
    for cells in ([68, 5, 5], [150, 15, 15]):
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, "beam.json")
            scene.write_text(json.dumps(scene_of(cells, Path(folder))))
            first, again = seconds_of(scene, options.ranks), seconds_of(scene, 1)
        print(
            f"| {6 * math.prod(cells):,} | {1e3 * again['stepping'] / STEPS:.2f} ms "
            f"| {first['setup']:.1f} s | {again['setup']:.2f} s |",
            flush=True,
        )


if __name__ == "__main__":
    main()
