"""Runs inside Blender, for jobs/blender_check. What is expected comes from the HDF5 files alone."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import h5py
import numpy as np
from mathutils.kdtree import KDTree

POSTPROC = Path(__file__).resolve().parents[1] / "postproc"
TOLERANCE = 1e-6  # of the largest coordinate, or of a texture: Blender's numbers have 7 digits
RATE = 24
MOST_FILES = 10  # of a body's sequence that are imported

Shown = Iterator[tuple[int, str, Any]]  # a frame, a body's name, and Blender's mesh of it


def array_of(items: Any, name: str, width: int, kind: type = np.float32) -> Any:
    values: Any = np.empty(len(items) * width, kind)
    if len(items):
        items.foreach_get(name, values)
    return values.reshape(-1, width)


def nearest(points: Any, among: Any) -> Any:
    tree = KDTree(len(among))
    for index, point in enumerate(among.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(point)[1] for point in points.tolist()])


def errors(mesh: Any, stored: Any, position: Any, start: Any) -> tuple[float, float]:
    """In positions and in uv. `start` is the pair of Blender's and Pliant's points in frame 0."""
    points, cells = array_of(mesh.vertices, "co", 3), stored["cells"][...]
    corners, uv_error = array_of(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 3), 0.0
    if cells.shape[1] == 3:
        gaps = points[corners] - position[cells]
        if "uv" in stored:
            uv = array_of(mesh.uv_layers[0].data, "uv", 2).reshape(-1, 3, 2)
            uv_error = np.abs(uv - stored["uv"][...]).max()
    elif cells.shape[1] > 3:
        gaps = points - position[nearest(*start)]
    elif len(corners) == 0:
        ends = np.sort(array_of(mesh.edges, "vertices", 2, np.int32))
        assert set(map(tuple, ends.tolist())) == set(map(tuple, np.sort(cells).tolist()))
        gaps = points - position
    else:  # A tube has a ring round each segment's start, and round each open strand's end.
        is_last = np.append(cells[:-1, 1] != cells[1:, 0], True)
        is_last[is_last] = cells[is_last, 1] != cells[np.roll(is_last, 1), 0]
        centres = position[cells[np.column_stack([np.ones_like(is_last), is_last])]]
        gaps = points.reshape(len(centres), -1, 3).mean(axis=1, dtype=float) - centres
    return np.abs(gaps).max(), uv_error


def play_gltf(path: Path, names: list[str], frame_count: int) -> Shown:
    # With NumPy 1.24, Blender 3.4's importer fails on any file unless it is told the shading.
    bpy.ops.import_scene.gltf(filepath=str(path), import_shading="FLAT")
    for frame in range(frame_count):
        bpy.context.scene.frame_set(frame)
        for name in names:
            shown = bpy.data.objects[name].evaluated_get(bpy.context.evaluated_depsgraph_get())
            assert np.array_equal(shown.matrix_world, np.eye(4))
            yield frame, name, shown.data


def play_sequence(folder: Path, names: list[str], frame_count: int) -> Shown:
    for frame in range(0, frame_count, -(-frame_count // MOST_FILES)):
        for name in names:
            (path,) = folder.glob(f"{name}.{frame:06}.*")
            if path.suffix == ".obj":  # Its importer takes y to be up, and that of PLY z.
                bpy.ops.wm.obj_import(filepath=str(path))
            else:
                bpy.ops.import_mesh.ply(filepath=str(path))
            shown = bpy.context.selected_objects[0]
            shown.data.transform(shown.matrix_world)
            yield frame, name, shown.data
            bpy.data.objects.remove(shown)


def compare(folder: Path, kind: str, rods: str, scratch: Path) -> bool:
    is_gltf = kind in ("glb", "gltf")
    out = scratch / (f"run.{kind}" if is_gltf else "run")
    options = ["--format", kind, "--rods", rods, "--scene-up", "z"]
    options += ["--fps", str(RATE)] if is_gltf else ["--up", "y" if kind == "obj" else "z"]
    command = [sys.executable, str(POSTPROC), "export", str(folder), "-o", str(out), *options]
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - began
    megabytes = sum(path.stat().st_size for path in scratch.rglob("*.*")) / 1e6

    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = RATE
    frames = sorted((folder / "frames").glob("*.h5"))
    worst, size, starts = np.zeros(2), 0.0, {}
    with h5py.File(folder / "mesh.h5") as stored:
        play = play_gltf if is_gltf else play_sequence
        for frame, name, mesh in play(out, list(stored), len(frames)):
            with h5py.File(frames[frame]) as file:
                position = file[name]["position"][...]
            if frame == 0:
                starts[name] = array_of(mesh.vertices, "co", 3), position
            worst = np.maximum(worst, errors(mesh, stored[name], position, starts[name]))
            size = max(size, np.abs(position).max())
    worst /= size, 1
    print(
        f"{folder.name} as {kind} with {rods}: {len(frames)} frames, {megabytes:.2f} MB in "
        f"{seconds:.1f} s; errors of {worst[0]:.1e} in position and {worst[1]:.1e} in uv",
        file=sys.stderr,
    )
    return bool(worst.max() < TOLERANCE)


def has_rods(folder: Path) -> bool:
    with h5py.File(folder / "mesh.h5") as stored:
        return any("radius" in group for group in stored.values())


def main() -> None:
    agree = True
    for folder in map(Path, sys.argv[sys.argv.index("--") + 1 :]):
        for kind in ("obj", "ply", "gltf", "glb"):
            for rods in ("tubes", "lines") if has_rods(folder) else ("tubes",):
                with TemporaryDirectory() as scratch:
                    agree &= compare(folder, kind, rods, Path(scratch))
    if not agree:
        raise RuntimeError(f"an error is above {TOLERANCE:g}")


main()
