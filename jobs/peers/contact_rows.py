"""The rows with contact, whose frames are checked for crossings: the drape and the pile."""

import csv
import os
import shutil
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from pathlib import Path

import contestants
import h5py
import numpy as np
import yaml
from contestants import HERE, BenchmarkError, Measurement
from entries import Entry, Skipped
from outcomes import Race, Round

sys.path.insert(0, str(HERE.parent.parent / "tests"))

import crossings

DRAPE_CELLS, DRAPE_FRAMES = 149, 48  # for which the targets hold
BASELINE_COMMIT = "dbb2b1a"
PILE_AGREEMENT = 0.01  # of the last height of its centre of mass; 1 and 2 ranks differ by 0.001


def drape_settings(scene: Path, cells: int, frames: int) -> list[str]:
    """The scene's own cloth and frames, at another size."""
    try:
        every = yaml.safe_load(scene.read_bytes())["output"]["every"]
    except (yaml.YAMLError, LookupError, TypeError) as error:
        raise BenchmarkError(f"{scene} is not laid out like {HERE / 'drape.yaml'}") from error
    return [
        f"bodies.cloth.mesh.grid.cells={[cells, cells]}",
        f"time.end={frames} * ({every})",
    ]


def run_blender(folder: Path, cells: int, frames: int) -> Measurement:
    """Puts its cloth in the place of Pliant's, so that one checker judges both."""
    command = ["blender", "--background", "--factory-startup", "--threads", 2]
    command += ["--python-exit-code", 1, "--python", HERE / "blender_drape.py"]
    output = contestants.output_of([*command, "--", cells, frames, folder / "b.npy"], os.environ)
    for number, positions in enumerate(np.load(folder / "b.npy"), 1):
        with h5py.File(folder / "frames" / f"{number:06}.h5", "r+") as frame:
            frame["cloth/position"][...] = positions
    return contestants.reported_in(output)


def checked(measurement: Measurement, folder: Path) -> Measurement:
    return replace(measurement, crossings=crossings.found(folder))


def race_drape(options: Namespace) -> Round:
    if not shutil.which("blender"):
        raise BenchmarkError("cannot find blender")
    scene, size = options.scene or HERE / "drape.yaml", (options.cloth_cells, options.frames)
    settings = [*drape_settings(scene, *size), *options.set]
    with contestants.scratch() as folder:
        ours = checked(contestants.run_scene(scene, settings, folder), folder)
        print(f"Pliant took {ours.seconds:.2f} s; Blender is next", flush=True)
        return Round(ours, checked(run_blender(folder, *size), folder))


def run_pile(options: Namespace, program: Path) -> Measurement:
    """With the floor at z = 0, the energy of gravity is the weight times the centre's height."""
    with contestants.scratch() as folder:
        scene = options.scene or HERE / "pile.yaml"
        measurement = contestants.run_scene(scene, options.set, folder, program=program)
        with (folder / "history.csv").open(encoding="utf-8", newline="") as file:
            *_, last = csv.DictReader(file)
        probes = {"gravitational": [float(last["gravitational"])]}
        return checked(replace(measurement, probes=probes), folder)


def race_pile(options: Namespace) -> Round:
    if not options.baseline:
        raise Skipped(
            f"give --baseline PROGRAM; `git worktree add ../baseline {BASELINE_COMMIT} && cd "
            "../baseline && cmake -B build && cmake --build build` makes it as build/pliant there"
        )
    return Round(run_pile(options, contestants.PROGRAM), run_pile(options, options.baseline))


def entries(options: Namespace) -> list[Entry]:
    side = options.cloth_cells + 1
    drape = Race(
        name="drape",
        work=f"Drape of {side} x {side} vertices, {options.frames} frames",
        peer="Blender",
        must=1.5,
        aim=5,
        most_memory_mb=1000,
        full_size=(options.cloth_cells, options.frames) == (DRAPE_CELLS, DRAPE_FRAMES),
    )
    work = "Pile of soft blocks"
    pile = Race(name="pile", work=work, peer="Baseline", must=2, aim=4, tolerance=PILE_AGREEMENT)
    return [
        Entry(drape, partial(race_drape, options), repeats=1),
        Entry(pile, partial(race_pile, options), repeats=3),
    ]
