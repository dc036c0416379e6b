"""The rows in which Pliant and a peer solve the same equations: the blocks and the dinosaur."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import contestants
import h5py
import numpy as np
from contestants import FENICSX, HERE, WARP, BenchmarkError, Measurement, Peer
from entries import Entry, Skipped
from outcomes import Race, Round
from solids import Array, Job

FULL_SIZE = 100  # the cells along the block for which the targets hold
DINOSAUR_SOURCE = (
    "contact/meshes/3D/creatures/dinosaur.msh of github.com/polyfem/polyfem-data, at commit 03ef6a2"
)
DINOSAUR_TETS = 49973


@dataclass(frozen=True)
class Case:
    job: Job
    beta: float = 0.25
    peer: Peer = FENICSX
    script: str = "fenicsx_solid.py"
    tuning: tuple[str, ...] = ()  # the fastest that was found

    def sized(self, options: Namespace) -> "Case":
        return replace(self, job=replace(self.job, cells_along=options.cells))


IMPLICIT = Case(Job(1e6, 0.02, 10))
STIFF = Case(Job(1e8, 0.02, 10), tuning=("--lag=10",))
DINOSAUR = Case(Job(1e7, 0.02, 10), tuning=("--coast=0", "--forcing=0.02"))
EXPLICIT = Case(Job(1e6, 5e-5, 400), 0, WARP, "warp_block.py")


def stepping_settings(case: Case, body: str) -> list[str]:
    job = case.job
    return [
        f"bodies.{body}.material.young={job.young}",
        f"time.beta={case.beta}",
        f"time.step={job.step}",
        f"time.end={job.step * job.steps}",
    ]


def read_body(folder: Path, body: str) -> tuple[Array, Array, Array]:
    """Its rest positions, its tets and its last displacements."""
    last = max((folder / "frames").glob("*.h5"))
    with h5py.File(folder / "mesh.h5") as mesh, h5py.File(last) as frame:
        points = mesh[body]["points"][:]
        return points, mesh[body]["cells"][:], frame[body]["position"][:] - points


def run_block(
    case: Case, options: Namespace, folder: Path, changes: Sequence[str] = (), threads: int = 1
) -> Measurement:
    settings = [f"bodies.beam.mesh.box.cells={case.job.cells}", *stepping_settings(case, "beam")]
    scene = options.scene or HERE / "block.yaml"
    return contestants.run_scene(scene, [*settings, *changes, *options.set], folder, threads)


def probe_block(case: Case, options: Namespace, threads: int = 1) -> Measurement:
    with contestants.scratch() as folder:
        measurement = run_block(case, options, folder, threads=threads)
        points, _, displacements = read_body(folder, "beam")
    return replace(measurement, probes=case.job.solid.probed(points, displacements))


def run_peer(case: Case, job: Job, options: Namespace) -> Measurement:
    contestants.install(case.peer, options.environments)
    arguments = [*job.arguments(), *case.tuning]
    return contestants.run_peer(case.peer, case.script, arguments, options.environments)


def race_block(case: Case, options: Namespace) -> Round:
    return Round(probe_block(case, options), run_peer(case, case.job, options))


def race_dinosaur(options: Namespace) -> Round:
    """The peer gets the vertices and tets as Pliant read them."""
    if not options.mesh:
        raise Skipped(f"give --mesh FILE, which is published as {DINOSAUR_SOURCE}")
    scene, job = options.scene or HERE / "dinosaur.yaml", DINOSAUR.job
    mesh = f"bodies.dinosaur.mesh={json.dumps(str(options.mesh.resolve()), ensure_ascii=False)}"
    settings = [mesh, *stepping_settings(DINOSAUR, "dinosaur"), *options.set]
    with contestants.scratch() as folder:
        ours = contestants.run_scene(scene, settings, folder)
        points, tets, displacements = read_body(folder, "dinosaur")
        if len(tets) < DINOSAUR_TETS:
            raise BenchmarkError(f"{options.mesh} is not the dinosaur, {DINOSAUR_SOURCE}")
        np.savez(folder / "mesh.npz", points=points, tets=tets)
        theirs = run_peer(DINOSAUR, replace(job, mesh=str(folder / "mesh.npz")), options)
    return Round(replace(ours, probes=job.solid.probed(points, displacements)), theirs)


def entries(options: Namespace) -> list[Entry]:
    def block(
        name: str, work: str, case: Case, must: float, aim: float, memory_mb: float | None = None
    ) -> Entry:
        blank = Race(
            name=name,
            work=f"{work}, {case.job.steps} steps",
            peer=case.peer.name,
            must=must,
            aim=aim,
            most_memory_mb=memory_mb,
            full_size=options.cells == FULL_SIZE,
        )
        return Entry(blank, partial(race_block, case.sized(options), options))

    work = f"Dinosaur, {DINOSAUR.job.steps} steps"
    dinosaur = Race(name="dinosaur", work=work, peer=DINOSAUR.peer.name, must=2, aim=4)
    return [
        block("implicit", "Implicit block", IMPLICIT, must=3, aim=6, memory_mb=350),
        block("stiff", "Implicit block with E = 1e8", STIFF, must=2, aim=4),
        Entry(dinosaur, partial(race_dinosaur, options)),
        block("explicit", "Explicit block", EXPLICIT, must=3.5, aim=7),
    ]
