"""Prints the tables of docs/meshing.md, in about five minutes on 2 cores.

growth   How time and memory grow with the vertices.
quality  Pliant, Gmsh and TetGen fill the same surfaces.
reading  Pliant and Gmsh read a million tets.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import meshio
import numpy as np
from tet_measures import Indices, Reals, genera, shapes_of, skin_of

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = str(Path(os.environ.get("PLIANT") or ROOT / "build" / "pliant").resolve())
THREADS = "2"

# In the language of Gmsh's OpenCASCADE kernel, each with the length of its edges.
SHAPES = {
    "torus": ("Torus(1) = {0, 0, 0, 1, 0.4};", 0.05),
    "cavity": (
        "Sphere(1) = {0, 0, 0, 1}; Sphere(2) = {0.2, 0, 0, 0.4};"
        "BooleanDifference{Volume{1}; Delete;}{Volume{2}; Delete;}"
        "Mesh.StlOneSolidPerSurface = 1;",  # or Gmsh cannot tell the cavity from the matter
        0.06,
    ),
    "bracket": (
        "Box(1) = {0, 0, 0, 4, 2, 0.5}; Box(2) = {0, 0, 0, 0.5, 2, 2};"
        "Wedge(3) = {0.5, 0.8, 0.5, 1, 1, 0.4}; Cylinder(4) = {3, 1, 0, 0, 0, 1, 0.6};"
        "BooleanUnion(5) = {Volume{1}; Delete;}{Volume{2:4}; Delete;};"
        "Cylinder(6) = {3, 1, -1, 0, 0, 3, 0.3}; Cylinder(7) = {-1, 1, 1.5, 3, 0, 0, 0.2};"
        "BooleanDifference{Volume{5}; Delete;}{Volume{6, 7}; Delete;}",
        0.08,
    ),
}


def timed(*command: str) -> tuple[float, float]:
    """The seconds and megabytes of the whole process."""
    start = time.perf_counter()
    with Path("log").open("w") as log:
        process = subprocess.Popen(
            command, stdout=log, stderr=log, env=os.environ | {"OMP_NUM_THREADS": THREADS}
        )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{Path('log').read_text()}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def ask(*words: str) -> dict[str, float]:
    answer = subprocess.run([PROGRAM, *words, "--json"], check=True, capture_output=True)
    return dict(json.loads(answer.stdout))


def draw(name: str) -> float:
    geometry, length = SHAPES[name]
    sizes = f"Mesh.MeshSizeMin = {length}; Mesh.MeshSizeMax = {length};"
    Path("shape.geo").write_text(f'SetFactory("OpenCASCADE");\n{geometry}\n{sizes}\n')
    timed("gmsh", "-2", "shape.geo", "-o", "surface.stl")
    return length


def take_skin(path: Path) -> float:
    timed(PROGRAM, "convert", str(path), "-o", "skin.obj")
    skin = meshio.read("skin.obj")
    faces = skin.cells_dict["triangle"]
    meshio.write_points_cells("surface.stl", skin.points, [("triangle", faces)])
    return float(np.linalg.norm(np.diff(skin.points[faces], axis=1), axis=2).mean())


def read_tets(path: str) -> tuple[Reals, Indices]:
    mesh = meshio.read(path, "tetgen" if path.endswith(".node") else "gmsh")
    return mesh.points, mesh.cells_dict["tetra"].astype(np.int64)


def stable_step(path: str) -> float:
    material = {"model": "linear", "young": 1e6, "poisson": 0.3, "density": 1000}
    body = {"type": "solid", "mesh": path, "material": material}
    Path("scene.json").write_text(
        json.dumps({"bodies": {"b": body}, "time": {"step": 1, "end": 1}})
    )
    return ask("check", "scene.json")["stable_step"]


def print_row(shape: str, mesher: str, command: list[str], path: str) -> int:
    seconds, _ = timed(*command)
    points, tets = read_tets(path)
    measured = shapes_of(points, tets)
    ratios, skin = measured.ratios, meshio.read("surface.stl").cells_dict["triangle"]
    if measured.volumes.min() <= 0:
        mesher += " (has inverted tets)"
    if genera(skin_of(tets)) != genera(skin.astype(np.int64)):
        mesher += " (has another topology)"
    error = measured.volumes.sum() / ask("info", "surface.stl")["volume"] - 1
    print(
        f"| {shape} | {mesher} | {len(points):,} | {round(100 * error, 2) + 0:+.2f} % "
        f"| {ratios.min():.2f} / {np.percentile(ratios, 1):.2f} / {ratios.mean():.2f} "
        f"| {measured.angles.min():.1f}° to {measured.angles.max():.0f}° "
        f"| {1e6 * stable_step(path):.0f} µs | {seconds:.1f} s |",
        flush=True,
    )
    return len(points)


def fill_command(vertices: int, *options: str) -> list[str]:
    return [PROGRAM, "mesh", "surface.stl", "--vertices", str(vertices), *options, "-o", "own.msh"]


def gmsh_command(length: float, algorithm: int) -> list[str]:
    Path("fill.geo").write_text(
        'Merge "surface.stl"; Surface Loop(1) = Surface{:}; Volume(1) = {1};\n'
        f"Mesh.MeshSizeMax = {length}; Mesh.Algorithm3D = {algorithm};\n"
    )
    return ["gmsh", "-3", "-nt", THREADS, "-bin", "fill.geo", "-o", "gmsh.msh"]


def compare(shape: str, length: float) -> None:
    """Pliant is asked for as many vertices as Gmsh's HXT makes."""
    vertices = print_row(shape, "Gmsh, HXT", gmsh_command(length, 10), "gmsh.msh")
    print_row("", "Gmsh, Delaunay", gmsh_command(length, 1), "gmsh.msh")
    if shape == "cavity":  # TetGen fills all that no seed empties
        surface = meshio.read("surface.stl")
        lines = [f"{len(surface.points)} 3 0 0"]
        lines += [f"{k} {x} {y} {z}" for k, (x, y, z) in enumerate(surface.points)]
        lines.append(f"{len(surface.cells[0])} 0")
        lines += [f"3 {a} {b} {c}" for a, b, c in surface.cells[0].data]
        Path("surface.smesh").write_text("\n".join([*lines, "1", "0 0.2 0 0", "0", ""]))
    source = "surface.smesh" if shape == "cavity" else "surface.stl"
    print_row("", "TetGen", ["tetgen", "-Q", "-pq1.2/15", source], "surface.1.node")
    print_row("", "**Pliant**", fill_command(vertices), "own.msh")
    print_row("", "**Pliant**, gradation 0", fill_command(vertices, "--gradation", "0"), "own.msh")


def quality(meshes: list[Path]) -> None:
    print(
        "| Shape | Mesher | Vertices | Volume | Radius ratio: least / 1st percentile / mean "
        "| Dihedral angles | Stable step | Time |\n|---|---|---|---|---|---|---|---|"
    )
    for name in SHAPES:
        compare(name, draw(name))
    for path in meshes:
        compare(path.stem, take_skin(path))


def growth(_: list[Path]) -> None:
    """It comes first, since a child's peak of memory starts at its parent's."""
    print("| Vertices | Time | Memory |\n|---|---|---|")
    draw("torus")
    for vertices in (6_500, 65_000, 650_000):
        seconds, megabytes = timed(*fill_command(vertices))
        print(f"| {vertices:,} | {seconds:.1f} s | {megabytes:.0f} MB |", flush=True)


def reading(_: list[Path]) -> None:
    """Gmsh only parses the file; `pliant info` also surveys the mesh. The best of three."""
    draw("torus")
    timed(*fill_command(175_000))
    print(f"| {ask('info', 'own.msh')['tets']:,} tets as | `pliant info` | Gmsh |\n|---|---|---|")
    formats: dict[str, list[str]] = {
        "text.msh": [],
        "binary.msh": ["-bin"],
        "text22.msh": ["-format", "msh22"],
        "text.vtk": [],
        "text.mesh": [],
    }
    for name, options in formats.items():
        timed("gmsh", "-0", "own.msh", *options, "-o", name)
        own, peer = (
            min(timed(*command)[0] for _ in range(3))
            for command in ([PROGRAM, "info", name], ["gmsh", name, "-parse_and_exit"])
        )
        print(f"| `{name}` | {own:.2f} s | {peer:.2f} s |", flush=True)


def main() -> None:
    tables = {table.__name__: table for table in (growth, quality, reading)}
    parser = argparse.ArgumentParser(
        "jobs/mesh_study", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--only", choices=tables, help="one table")
    parser.add_argument(
        "--mesh", type=Path, action="append", default=[], help="a further shape, of one piece"
    )
    options = parser.parse_args()
    meshes = [path.resolve() for path in options.mesh]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in [options.only] if options.only else tables:
            tables[name](meshes)
            print()


if __name__ == "__main__":
    main()
