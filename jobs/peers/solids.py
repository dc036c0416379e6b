"""What block.yaml and dinosaur.yaml tell Pliant, for the peers; and what their scripts share."""

import argparse
import json
import resource
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Point = tuple[float, float, float]

POISSON, DENSITY = 0.4, 1000.0
BLOCK_SIZE = (1.0, 0.2, 0.2)


@dataclass(frozen=True)
class Solid:
    gravity: Point
    held: tuple[Point, Point]  # the corners of a box
    probes: dict[str, Point]  # each stands for the nearest vertex

    def holds(self, points: Array) -> NDArray[np.bool_]:
        return np.asarray(((self.held[0] <= points) & (points <= self.held[1])).all(axis=1))

    def probed(self, points: Array, displacements: Array) -> dict[str, list[float]]:
        return {
            name: displacements[np.linalg.norm(points - probe, axis=1).argmin()].tolist()
            for name, probe in self.probes.items()
        }


BLOCK = Solid(
    (0, 0, -9.81), ((-1, -1, -1), (1e-9, 1, 1)), {"tip": (1, 0.1, 0.1), "near": (0.2, 0.1, 0.1)}
)
DINOSAUR = Solid(
    (0, -9.81, 0),
    ((-1, -1, -0.1), (1, -0.48, 1)),
    {"snout": (0, 0.37, 0.6), "hand": (0.2, 0.1, 0.4), "tail": (0.06, -0.43, -0.6)},
)


@dataclass(frozen=True)
class Job:
    young: float
    step: float
    steps: int
    cells_along: int = 0  # of the block
    mesh: str = ""  # of the dinosaur: a .npz file of its `points` and `tets`

    @property
    def solid(self) -> Solid:
        return BLOCK if self.cells_along else DINOSAUR

    @property
    def cells(self) -> list[int]:
        return [round(self.cells_along * side / BLOCK_SIZE[0]) for side in BLOCK_SIZE]

    @property
    def lame(self) -> tuple[float, float]:
        """μ and λ."""
        mu = self.young / (2 * (1 + POISSON))
        return mu, 2 * mu * POISSON / (1 - 2 * POISSON)

    def arguments(self) -> list[str]:
        fields = asdict(self).items()
        return [f"--{name.replace('_', '-')}={value}" for name, value in fields if value]


def job_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--young", type=float, required=True)
    parser.add_argument("--step", type=float, required=True)
    parser.add_argument("--steps", type=int, required=True)
    shape = parser.add_mutually_exclusive_group(required=True).add_argument
    shape("--cells-along", type=int, default=0, help="of the block: a multiple of 10")
    shape("--mesh", default="", help="of the dinosaur: a .npz file of its `points` and `tets`")
    return parser


def job_of(options: argparse.Namespace) -> Job:
    return Job(options.young, options.step, options.steps, options.cells_along, options.mesh)


def peak_memory_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def report(
    seconds: float, memory_mb: float, probes: Mapping[str, Iterable[float]], **details: object
) -> None:
    """Print the one line of JSON that the benchmark reads."""
    fields = {"seconds": seconds, "memory_mb": memory_mb, "probes": probes}
    print(json.dumps({**fields, "details": details}), flush=True)
