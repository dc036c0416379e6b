"""The rows beside CalculiX: a static solve and the lowest modes of one plate of quadratic tets."""

import csv
import os
import shutil
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import calculix
import contestants
import h5py
import numpy as np
import whole_process
from contestants import HERE, ONE_THREAD, PROGRAM, BenchmarkError, Measurement
from entries import Entry
from outcomes import Race, Round
from solids import Array

PLATE_SIZE = 0.08  # the edge length for which the targets hold; it gives 160,000 unknowns
MODES = 10
PLATE_AGREEMENT = 0.005
D = (2, 0, 0.3)  # where NAFEMS gives the stress
CORNERS = {"D": D, "A": (0, 1, 0.3), "below D": (2, 0, -0.3), "below A": (0, 1, -0.3)}

Probes = dict[str, list[float]]


def static_probes(points: Array, displacements: Array, stress_yy: Array) -> Probes:
    def node_at(place: Sequence[float]) -> int:
        return int(np.linalg.norm(points - np.array(place), axis=1).argmin())

    probes = {name: displacements[node_at(place)].tolist() for name, place in CORNERS.items()}
    return {**probes, "stress yy at D": [float(stress_yy[node_at(D)])]}


def mode_probes(program: str, frequencies: list[float]) -> Probes:
    """One for each, so that the high ones cannot hide an error in the low ones."""
    if len(frequencies) != MODES:
        raise BenchmarkError(f"{program} gave {len(frequencies)} frequencies, not {MODES}")
    return {f"mode {number}": [hertz] for number, hertz in enumerate(frequencies, 1)}


def make_mesh(folder: Path, size: float) -> calculix.Mesh:
    path = folder / "plate.msh"
    command = ["gmsh", "-3", "-setnumber", "size", size, HERE / "plate.geo", "-o", path]
    contestants.output_of(command, os.environ)
    return calculix.read_mesh(path)


def run_pliant(options: Namespace, folder: Path, verb: str, *flags: object) -> Measurement:
    if not shutil.which(PROGRAM):
        raise BenchmarkError(f"cannot run {PROGRAM}")
    scene = shutil.copyfile(options.scene or HERE / "plate.yaml", folder / "plate.yaml")
    changes = [word for setting in options.set for word in ("--set", setting)]
    command = [*contestants.mpirun(), PROGRAM, verb, scene, *flags, "-o", folder / "out", *changes]
    return whole_process.measure(command, {**os.environ, **ONE_THREAD}, Path.cwd())


def race_static(options: Namespace, folder: Path, mesh: calculix.Mesh) -> Round:
    ours = run_pliant(options, folder, "run", "--quiet")
    last = max((folder / "out" / "frames").glob("*.h5"))
    with h5py.File(folder / "out" / "mesh.h5") as rest, h5py.File(last) as frame:
        stress_yy = frame["plate/stress"][:].reshape(-1, 3, 3)[:, 1, 1]
        probes = static_probes(rest["plate/points"][:], frame["plate/displacement"][:], stress_yy)
    theirs = calculix.run(folder, mesh, calculix.static_lines(mesh, options.ccx_solver))
    expected = static_probes(*calculix.read_static(folder, mesh))
    return Round(replace(ours, probes=probes), replace(theirs, probes=expected))


def race_modes(options: Namespace, folder: Path, mesh: calculix.Mesh) -> Round:
    ours = run_pliant(options, folder, "modes", "-n", MODES)
    with (folder / "out" / "modes.csv").open(encoding="utf-8", newline="") as file:
        probes = mode_probes("Pliant", [float(row["frequency_hz"]) for row in csv.DictReader(file)])
    theirs = calculix.run(folder, mesh, calculix.modes_lines(MODES))
    expected = mode_probes("CalculiX", calculix.read_frequencies(folder))
    return Round(replace(ours, probes=probes), replace(theirs, probes=expected))


def on_plate(race: Callable[[Namespace, Path, calculix.Mesh], Round], options: Namespace) -> Round:
    with contestants.scratch() as folder:
        return race(options, folder, make_mesh(folder, options.plate_size))


def entries(options: Namespace) -> list[Entry]:
    def blank(name: str, work: str) -> Race:
        return Race(
            name=name,
            work=f"{work}, whole process",
            peer="CalculiX",
            must=2,
            aim=4,
            most_memory_share=0.5,
            tolerance=PLATE_AGREEMENT,
            full_size=options.plate_size <= PLATE_SIZE,
        )

    static, modes = blank("static", "Static plate"), blank("modes", f"Plate's {MODES} modes")
    return [
        Entry(static, partial(on_plate, race_static, options), repeats=3),
        Entry(modes, partial(on_plate, race_modes, options), repeats=3),
    ]
