"""Gives CalculiX the problem of plate.yaml, on the nodes and tets of a Gmsh file."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import whole_process
from contestants import CORES, BenchmarkError, Measurement
from solids import Array

JOB = "plate"
THREADS = {
    "OMP_NUM_THREADS": str(CORES),
    **{f"CCX_NPROC_{part}": str(CORES) for part in ("STIFFNESS", "EQUATION_SOLVER", "RESULTS")},
    "OPENBLAS_NUM_THREADS": "1",  # more would fight SPOOLES's threads for the cores
}
# All that Debian's build has. SPOOLES is its default, but is slower here and takes far more memory.
SOLVERS = {"cholesky": "ITERATIVE CHOLESKY", "scaling": "ITERATIVE SCALING", "spooles": "SPOOLES"}
BEST_SOLVER = "cholesky"
NODE_ORDER = (0, 1, 2, 3, 4, 5, 6, 7, 9, 8)  # of C3D10, among Gmsh's
FACE_OPPOSITE = (3, 4, 2, 1)  # CalculiX's number for the face that lacks each corner
HELD_AXES = {"cut_x": (1, 1), "cut_y": (2, 2), "rim": (1, 2), "equator": (3, 3)}  # first, last
MATERIAL = """\
*MATERIAL, NAME=steel
*ELASTIC
210e9, 0.3
*DENSITY
7800
*SOLID SECTION, ELSET=plate, MATERIAL=steel"""


@dataclass(frozen=True)
class Mesh:
    points: dict[int, list[float]]
    groups: dict[str, list[list[int]]]  # the nodes of each one's cells

    def nodes_of(self, group: str) -> set[int]:
        return {node for cell in self.groups[group] for node in cell}


def read_mesh(path: Path) -> Mesh:
    """Of Gmsh's format 2.2, as text."""
    text = path.read_text(encoding="utf-8")

    def rows(section: str) -> Iterator[list[str]]:
        lines = text.partition(f"${section}\n")[2].partition("$End")[0].splitlines()
        return (line.split() for line in lines[1:])

    names = {tag: name.strip('"') for _, tag, name in rows("PhysicalNames")}
    groups: dict[str, list[list[int]]] = {name: [] for name in names.values()}
    for _, _, tag_count, *rest in rows("Elements"):
        groups[names[rest[0]]].append([int(node) for node in rest[int(tag_count) :]])
    return Mesh({int(node): [float(x) for x in point] for node, *point in rows("Nodes")}, groups)


def model_lines(mesh: Mesh) -> Iterator[str]:
    yield "*NODE, NSET=nodes"
    for node, point in mesh.points.items():
        # CalculiX reads only 20 characters of a number.
        yield ",".join([str(node), *(f"{x:.13g}" for x in point)])
    yield "*ELEMENT, TYPE=C3D10, ELSET=plate"
    for number, tet in enumerate(mesh.groups["plate"], 1):
        yield ",".join([str(number), *(str(tet[place]) for place in NODE_ORDER)])
    for group, (first, last) in HELD_AXES.items():
        yield f"*NSET, NSET={group}"
        yield from map(str, sorted(mesh.nodes_of(group)))
        yield f"*BOUNDARY\n{group}, {first}, {last}"
    yield MATERIAL


def static_lines(mesh: Mesh, solver: str) -> Iterator[str]:
    yield f"*STATIC, SOLVER={SOLVERS[solver]}\n*DLOAD"
    top = mesh.nodes_of("top")
    for number, tet in enumerate(mesh.groups["plate"], 1):
        below = [corner for corner in range(4) if tet[corner] not in top]
        if len(below) == 1:
            yield f"{number}, P{FACE_OPPOSITE[below[0]]}, 1e6"
    # OUTPUT is binary where FILE is text, and NOE leaves out an error estimate.
    yield "*NODE OUTPUT\nU\n*ELEMENT OUTPUT\nS, NOE"


def modes_lines(count: int) -> list[str]:
    """SPOOLES is the only solver in Debian's build that can serve ARPACK."""
    return ["*FREQUENCY, SOLVER=SPOOLES", str(count), "*NODE OUTPUT", "U"]


def run(folder: Path, mesh: Mesh, step: Iterable[str]) -> Measurement:
    lines = [*model_lines(mesh), "*STEP", *step, "*END STEP", ""]
    (folder / f"{JOB}.inp").write_text("\n".join(lines), encoding="utf-8")
    return whole_process.measure(["ccx", JOB], {**os.environ, **THREADS}, folder)


def read_field(results: bytes, name: str, components: int, mesh: Mesh) -> Array:
    """From a binary .frd file, in the order of the mesh's points."""
    heading = re.search(rf" -4  {name} .*\n( -5 .*\n)+".encode(), results)
    if not heading:
        raise BenchmarkError(f"CalculiX wrote no {name}")
    layout = np.dtype([("node", "i4"), ("values", "f4", (components,))])
    records = np.frombuffer(results, layout, len(mesh.points), heading.end())
    by_node = dict(zip(records["node"].tolist(), records["values"], strict=True))
    return np.array([by_node[node] for node in mesh.points], dtype=float)


def read_static(folder: Path, mesh: Mesh) -> tuple[Array, Array, Array]:
    """The points, their displacements and their stresses yy."""
    results = (folder / f"{JOB}.frd").read_bytes()
    points = np.array(list(mesh.points.values()))
    return (
        points,
        read_field(results, "DISP", 3, mesh),
        read_field(results, "STRESS", 6, mesh)[:, 1],
    )


def read_frequencies(folder: Path) -> list[float]:
    """The first table has each mode's number, eigenvalue, rad/s, Hz and imaginary part."""
    table = (folder / f"{JOB}.dat").read_text(encoding="utf-8").partition("P A R T I C I P")[0]
    rows = [line.split() for line in table.splitlines()]
    return [float(row[3]) for row in rows if row and row[0].isdigit()]
