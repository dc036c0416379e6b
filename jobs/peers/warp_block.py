"""The block by central differences, with Warp kernels written for it: doubles, 2 CPU threads."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import solids
import warp as wp
from numpy.typing import NDArray
from solids import BLOCK, Array, Job

Indices = NDArray[np.int64]

wp.config.log_level = wp.LOG_WARNING
wp.set_module_options({"enable_backward": False, "fast_math": True, "optimization_level": 3})


@wp.kernel  # type: ignore[misc]
def add_forces(  # type: ignore[no-untyped-def]
    tets: wp.array[wp.vec4i],
    inverse_edges: wp.array[wp.mat33d],
    volume: wp.array[wp.float64],
    u: wp.array[wp.vec3d],
    mu: wp.float64,
    lam: wp.float64,
    force: wp.array[wp.vec3d],
):
    e = wp.tid()
    tet, inverse = tets[e], inverse_edges[e]
    u0 = u[tet[0]]
    change = wp.matrix_from_cols(u[tet[1]] - u0, u[tet[2]] - u0, u[tet[3]] - u0)
    f = wp.identity(3, dtype=wp.float64) + change * inverse
    cofactor = wp.matrix_from_rows(wp.cross(f[1], f[2]), wp.cross(f[2], f[0]), wp.cross(f[0], f[1]))
    j = wp.dot(f[0], cofactor[0])
    pull = inverse * wp.transpose(mu * f + (lam * wp.log(j) - mu) / j * cofactor) * volume[e]
    # Not +=, which Warp would make atomic.
    force[tet[0]] = force[tet[0]] + pull[0] + pull[1] + pull[2]
    force[tet[1]] = force[tet[1]] - pull[0]
    force[tet[2]] = force[tet[2]] - pull[1]
    force[tet[3]] = force[tet[3]] - pull[2]


@wp.kernel  # type: ignore[misc]
def advance(  # type: ignore[no-untyped-def]
    force: wp.array[wp.vec3d],
    other_force: wp.array[wp.vec3d],
    inverse_mass: wp.array[wp.float64],
    gravity: wp.vec3d,
    kick: wp.float64,
    dt: wp.float64,
    v: wp.array[wp.vec3d],
    u: wp.array[wp.vec3d],
):
    i = wp.tid()
    if inverse_mass[i] > wp.float64(0):
        v[i] = v[i] + kick * (inverse_mass[i] * (force[i] + other_force[i]) + gravity)
        u[i] = u[i] + dt * v[i]
    force[i] = wp.vec3d()
    other_force[i] = wp.vec3d()


def edges_of(points: Array, tets: Indices) -> Array:
    """For each tet, a matrix whose columns are the edges from its first node."""
    edges: Array = points[tets[:, 1:]] - points[tets[:, :1]]
    return edges.transpose(0, 2, 1)


def box(cells: list[int]) -> tuple[Array, Indices]:
    """Points and positive tets: six round the diagonal of each cell."""
    shape = [count + 1 for count in cells]
    points = np.indices(shape).reshape(3, -1).T / cells * solids.BLOCK_SIZE
    corners = np.arange(len(points)).reshape(shape)[:-1, :-1, :-1]
    strides = (shape[1] * shape[2], shape[2], 1)
    paths = np.array([np.cumsum((0, *order)) for order in itertools.permutations(strides)])
    tets = (corners.reshape(-1, 1, 1) + paths).reshape(-1, 4)
    inverted = np.linalg.det(edges_of(points, tets)) < 0
    tets[inverted] = tets[inverted][:, [0, 1, 3, 2]]
    return points, tets


class Body:
    """Recorded launches. One runs on a single thread, so each half of the tets has its own."""

    def __init__(self, points: Array, tets: Indices, job: Job) -> None:
        self.lame, dt = job.lame, job.step
        self.arrays: list[Any] = []  # a recorded launch holds only their addresses
        self.u, v, *forces = (self.keep(np.zeros_like(points), wp.vec3d) for _ in range(4))
        edges = edges_of(points, tets)
        volume = np.linalg.det(edges) / 6
        self.halves = [
            self.record_forces(tets[half], edges[half], volume[half], force)
            for half, force in zip(np.array_split(np.arange(len(tets)), 2), forces, strict=True)
        ]
        mass = np.bincount(tets.ravel(), np.repeat(solids.DENSITY * volume / 4, 4))
        inverse_mass = self.keep(~BLOCK.holds(points) / mass, wp.float64)
        nodal = [*forces, inverse_mass, wp.vec3d(*BLOCK.gravity)]
        self.first_advance, self.later_advance = (
            wp.launch(advance, len(points), [*nodal, kick, dt, v, self.u], record_cmd=True)
            for kick in (dt / 2, dt)
        )

    def keep(self, values: Array | Indices, kind: Any) -> Any:
        self.arrays.append(wp.array(values, dtype=kind))
        return self.arrays[-1]

    def record_forces(self, tets: Indices, edges: Array, volume: Array, force: Any) -> Any:
        rest = [
            self.keep(tets, wp.vec4i),
            self.keep(np.linalg.inv(edges), wp.mat33d),
            self.keep(volume, wp.float64),
        ]
        inputs = [*rest, self.u, *self.lame, force]
        return wp.launch(add_forces, len(tets), inputs, record_cmd=True)


def simulate(body: Body, steps: int) -> None:
    with ThreadPoolExecutor(1) as helper:
        for step in range(steps):
            other_half = helper.submit(body.halves[1].launch)
            body.halves[0].launch()
            other_half.result()
            (body.later_advance if step else body.first_advance).launch()


def main() -> None:
    job = solids.job_of(solids.job_parser(__doc__).parse_args())
    wp.set_device("cpu")
    points, tets = box(job.cells)
    body = Body(points, tets, job)
    start = time.perf_counter()
    simulate(body, job.steps)
    seconds = time.perf_counter() - start

    probes = BLOCK.probed(points, body.u.numpy())
    solids.report(seconds, solids.peak_memory_mb(), probes, version=wp.__version__)


if __name__ == "__main__":
    main()
