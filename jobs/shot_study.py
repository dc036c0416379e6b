"""Measures tracking and subdivision at full size, as docs/shots.md reports them.

track      The thrown cloth of input/shot, in the air and without contact: its preview, and the fine
           run untracked and with many and few patches. About five minutes.
subdivide  Two levels on the benchmark's drape, made of a thinner cloth so that it crumples. The
           checker counts the crossings, also of plain Loop. About 20 minutes.
flicker    A coarser such drape in slow motion: how its adjusted places change between frames.

The exit code is 1 if a subdivided frame has a crossing.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import DEVNULL, run

import crossings
import numpy as np
import shots
from crossings.arrays import Array
from harness import PROGRAM, ROOT, Results

AIRBORNE = ("obstacles=null", "contact={method: none, friction: null}", "time.end=1")
CRUMPLED = (
    "bodies.cloth.material={young: 1e7, density: 1500, thickness: 1e-4}",
    "contact.distance=2e-4",
)


def pliant(*arguments: object) -> None:
    command = ["mpirun", "-n", 2, "-x", "OMP_NUM_THREADS=1", PROGRAM, *arguments, "--overwrite"]
    run([str(word) for word in command], check=True, stdout=DEVNULL)


def simulate(scene: str, out: Path, settings: Sequence[str]) -> Results:
    pliant("run", ROOT / scene, "-o", out, *(f"--set={setting}" for setting in settings))
    return Results(out)


def sized(cells: int) -> str:
    return f"bodies.cloth.mesh.grid.cells=[{cells}, {cells}]"


def curvature(results: Results) -> float:
    return float(
        shots.total_curvature(results.field("cloth/position"), results.mesh("cloth/cells"))
    )


def study_tracking(folder: Path, cells: int) -> None:
    preview = simulate("input/shot/preview.yaml", folder / "preview.out", AIRBORNE)
    tracks = {
        "49 patches": f"{{guide: '{preview.folder}'}}",
        "9 patches": f"{{guide: '{preview.folder}', patches: 9}}",
        "untracked": "null",
    }
    runs = {
        name: simulate(
            "input/shot/final.yaml",
            folder / f"{name.replace(' ', '-')}.out",
            [
                *AIRBORNE,
                sized(cells),
                f"bodies.cloth.track={track}",
            ],
        )
        for name, track in tracks.items()
    }
    guide = shots.grid_guide(preview, runs["untracked"])
    print("| Run | Worst patch's mean | Vertices, rms | Curvature over the guide's | A step |")
    print("|---|---|---|---|---|")
    for name, results in runs.items():
        patches = runs["49 patches" if name == "untracked" else name].field("cloth/patch")
        strays = np.linalg.norm(results.field("cloth/position") - guide[-1], axis=1)
        print(
            f"| {name} | {shots.gaps(results, guide, patches=patches).max():.2g} "
            f"| {np.sqrt(np.mean(strays**2)) / shots.size_of(results):.2g} "
            f"| {curvature(results) / curvature(preview):.1f} "
            f"| {results.summary['seconds']['stepping'] / results.summary['steps']:.2f} s |"
        )


def count_crossings(folder: Path, every: int) -> list[int]:
    checked = crossings.Folder(folder)
    frames = range(0, len(checked.frames), every)
    return [sum(crossings.Frame(checked, frame).faults().values()) for frame in frames]


def adjustments(drape: Results, smooth: Results) -> Iterator[Array]:
    """From plain Loop's positions to those written, in each frame."""
    matrix = shots.plain_loop(drape.mesh("cloth/cells"), 2)
    for frame in range(len(drape.frames)):
        yield smooth.field("cloth/position", frame) - matrix @ drape.field("cloth/position", frame)


def study_flicker(folder: Path, cells: int) -> None:
    settings = [*CRUMPLED, sized(cells), "output.fields=[]"]
    start = simulate("jobs/peers/drape.yaml", folder / "start.out", settings).folder
    out = folder / "slow.out"
    slowly = ["time={step: 2e-4, end: 2.04}", "output.every=2e-4"]
    last = max((start / "checkpoints").glob("*.h5"))
    pliant("run", start / "scene.yaml", "-o", out, "--from", last, *(f"--set={s}" for s in slowly))
    pliant("subdivide", out, "--levels", 2, "-o", folder / "slow-smooth.out")
    drape = Results(out)
    changes = np.array(list(adjustments(drape, Results(folder / "slow-smooth.out"))))
    jumps, moves = (
        np.linalg.norm(np.diff(values, axis=0), axis=2).max(axis=1)
        for values in (changes, shots.in_all_frames(drape, "cloth/position"))
    )
    print(f"Adjustments reach {np.linalg.norm(changes, axis=2).max():.2g}.")
    print(f"From frame to frame the cloth moves by up to {moves.max():.2g}.")
    print(
        f"They change by up to {jumps.max():.2g}, and {np.median(jumps):.2g} in the median frame."
    )


def study_subdivision(folder: Path, cells: int, every: int) -> bool:
    settings = [*CRUMPLED, sized(cells), "output.fields=[]"]
    drape = simulate("jobs/peers/drape.yaml", folder / "drape.out", settings)
    start = time.perf_counter()
    pliant("subdivide", drape.folder, "--levels", 2, "-o", folder / "smooth.out")
    print(f"A frame takes {2 * (time.perf_counter() - start) / len(drape.frames):.1f} s on a core.")
    smooth = Results(folder / "smooth.out")
    held = max(np.mean(abs(change).max(axis=1) > 1e-12) for change in adjustments(drape, smooth))
    print(f"At most {100 * held:.2f} % of a frame's vertices differ from plain Loop's.")
    ours = count_crossings(smooth.folder, every)
    print(f"Crossings by frame: {ours}", flush=True)
    with tempfile.TemporaryDirectory() as spare:
        plain = shots.as_plain_loop(drape, smooth, 2, Path(spare, "plain.out"))
        print(f"Of plain Loop, {8 * every} frames apart: {count_crossings(plain, 8 * every)}")
    return not any(ours)


def main() -> int:
    parser = argparse.ArgumentParser(
        "jobs/shot_study", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("--only", choices=["track", "subdivide", "flicker"])
    add("--cells", type=int, metavar="N", help="along the cloth (119, 149 and 39)")
    add("--every", type=int, default=1, metavar="N", help="checks only every Nth frame")
    add("-o", type=Path, metavar="DIR", help="keeps the results here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.o or Path(scratch)).resolve()
        if options.only in (None, "track"):
            study_tracking(folder, options.cells or 119)
        if options.only in (None, "flicker"):
            study_flicker(folder, options.cells or 39)
        if options.only in (None, "subdivide"):
            return not study_subdivision(folder, options.cells or 149, options.every)
    return 0


if __name__ == "__main__":
    sys.exit(main())
