"""OBJ and PLY: a file for each mesh in each frame, with every digit of the results."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.export.clip import Clip, Mesh, file_name
from pliant_post.results import Numbers

# Gives a mesh's file, from its points. What all frames share is worked out before.
Encoder = Callable[[Numbers], bytes]


def lines(pattern: str, rows: Any) -> bytes:
    return (f"{pattern}\n" * len(rows) % tuple(rows.ravel().tolist())).encode()


def obj_encoder(mesh: Mesh) -> Encoder:
    if mesh.uv is None:
        cells = lines("l %d %d" if mesh.is_lines else "f %d %d %d", mesh.cells + 1)
    else:
        uv, of_corner = np.unique(mesh.uv.reshape(-1, 2), axis=0, return_inverse=True)
        corners = np.stack([mesh.cells, of_corner.reshape(mesh.cells.shape)], axis=2)
        cells = lines("vt %r %r", uv) + lines("f %d/%d %d/%d %d/%d", corners + 1)
    return lambda points: f"o {mesh.name}\n".encode() + lines("v %r %r %r", points) + cells


def ply_encoder(mesh: Mesh) -> Encoder:
    """Blender reads texture coordinates only as a vertex's s and t."""
    sources, cells, uv = mesh.cut_at_seams()
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(sources)}"]
    header += [f"property double {name}" for name in ("xyz" if uv is None else "xyzst")]
    if mesh.is_lines:
        header += [f"element edge {len(cells)}", "property int vertex1", "property int vertex2"]
        rows = cells.astype("<i4")
    else:
        header += [f"element face {len(cells)}", "property list uchar int vertex_indices"]
        rows = np.empty(len(cells), [("count", "u1"), ("corners", "<i4", 3)])
        rows["count"], rows["corners"] = 3, cells
    start = "\n".join([*header, "end_header\n"]).encode()

    def encode(points: Numbers) -> bytes:
        vertices = points[sources] if uv is None else np.hstack([points[sources], uv])
        return start + vertices.astype("<f8").tobytes() + rows.tobytes()

    return encode


def write_files(clip: Clip, folder: Path, extension: str, make: Callable[[Mesh], Encoder]) -> None:
    meshes = clip.meshes()
    encoders = list(map(make, meshes))
    for frame, all_points in clip.motion(meshes):
        for name, encode, points in zip(clip.names, encoders, all_points, strict=True):
            (folder / file_name(name, frame, extension)).write_bytes(encode(points))


def write_obj(clip: Clip, folder: Path) -> None:
    write_files(clip, folder, "obj", obj_encoder)


def write_ply(clip: Clip, folder: Path) -> None:
    write_files(clip, folder, "ply", ply_encoder)
