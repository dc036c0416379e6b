"""glTF 2.0. The first frame is each mesh's shape, and every later one is a morph target."""

import json
import os
import shutil
import struct
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import quote

import numpy as np

from pliant_post.drawing.colours import to_linear
from pliant_post.drawing.stage import BODY_COLOURS, SOLID
from pliant_post.errors import BadInput
from pliant_post.export.clip import Clip, Mesh
from pliant_post.results import Numbers

# A reader holds a weight for each target at each time, so its work grows as the frames squared.
MOST_FRAMES = 2000
MOST_GLB_BYTES = 2**32 - 1  # its length has 32 bits
TARGET_JSON_BYTES = 400  # at most

# The specification's numbers.
FLOAT, UNSIGNED_INT = 5126, 5125
VERTEX_DATA, INDEX_DATA = 34962, 34963
LINES, TRIANGLES = 1, 4

Json = dict[str, Any]


class Buffer:
    """Arrays go straight to a file. All numbers have 4 bytes, so none needs padding."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.views: list[Json] = []
        self.accessors: list[Json] = []

    def view(self, values: Any, **keys: int) -> int:
        self.views.append(
            {"buffer": 0, "byteOffset": self.file.tell(), "byteLength": values.nbytes, **keys}
        )
        self.file.write(values.tobytes())
        return len(self.views) - 1

    def accessor(self, kind: str, count: int, number: int = FLOAT, **keys: Any) -> int:
        self.accessors.append({"type": kind, "count": count, "componentType": number, **keys})
        return len(self.accessors) - 1

    def floats(self, rows: Numbers, **keys: int) -> int:
        """With their bounds. Zeros need no data."""
        values = rows.astype("<f4")
        kind = "SCALAR" if values.shape[1] == 1 else f"VEC{values.shape[1]}"
        data = {"bufferView": self.view(values, **keys)} if values.any() else {}
        low, high = values.min(axis=0).tolist(), values.max(axis=0).tolist()
        return self.accessor(kind, len(values), min=low, max=high, **data)

    def weights(self, frame_count: int) -> int:
        """Frame k has 1 for target k - 1. Only the ones are stored, or the file would be square."""
        targets = frame_count - 1
        places = (targets + np.arange(targets) * frame_count).astype("<u4")
        sparse = {
            "count": targets,
            "indices": {"bufferView": self.view(places), "componentType": UNSIGNED_INT},
            "values": {"bufferView": self.view(np.ones(targets, "<f4"))},
        }
        return self.accessor("SCALAR", frame_count * targets, sparse=sparse)


class Actor:
    """A mesh, and the targets that it has so far."""

    def __init__(self, buffer: Buffer, mesh: Mesh, points: Numbers) -> None:
        self.buffer, self.mesh, self.start = buffer, mesh, points
        self.sources, cells, uv = mesh.cut_at_seams()
        self.attributes = {"POSITION": buffer.floats(points[self.sources], target=VERTEX_DATA)}
        if uv is not None:  # In glTF, v runs down the picture.
            self.attributes["TEXCOORD_0"] = buffer.floats([0, 1] + uv * [1, -1], target=VERTEX_DATA)
        view = buffer.view(cells.astype("<u4"), target=INDEX_DATA)
        self.indices = buffer.accessor("SCALAR", cells.size, UNSIGNED_INT, bufferView=view)
        self.targets: list[Json] = []
        self.resting_frames = 0  # before it first moves; one that never does gets no targets

    def add_frame(self, points: Numbers) -> None:
        shifts = (points - self.start)[self.sources]
        if not self.targets and not shifts.any():
            self.resting_frames += 1
            return
        waiting = [] if self.targets else [0 * shifts] * self.resting_frames
        for target in (*waiting, shifts):
            self.targets.append({"POSITION": self.buffer.floats(target, target=VERTEX_DATA)})

    def entry(self, material: int, frames: list[int]) -> Json:
        mode = LINES if self.mesh.is_lines else TRIANGLES
        primitive = {
            "attributes": self.attributes,
            "indices": self.indices,
            "mode": mode,
            "material": material,
        }
        if not self.targets:
            return {"name": self.mesh.name, "primitives": [primitive]}
        return {
            "name": self.mesh.name,
            "primitives": [primitive | {"targets": self.targets}],
            "extras": {"targetNames": [f"frame {frame}" for frame in frames[1:]]},
        }


def material(mesh: Mesh, number: int) -> Json:
    """In the colours of `render`, which are sRGB where glTF's are linear."""
    colour = SOLID.colour if mesh.surface.kind else BODY_COLOURS[number % len(BODY_COLOURS)]
    linear = to_linear(np.array(colour)).round(3).tolist()
    surface = {"baseColorFactor": [*linear, 1], "metallicFactor": 0, "roughnessFactor": 0.7}
    # A container faces inward, so a reader that culls leaves out the walls before its contents.
    sides = {"doubleSided": not mesh.surface.is_container}
    return {"name": mesh.name, "pbrMetallicRoughness": surface, **sides}


def key_times(clip: Clip, fps: float | None) -> Numbers:
    if len(clip.frames) > MOST_FRAMES:
        step = -(-len(clip.frames) // MOST_FRAMES)
        raise BadInput(
            f"{len(clip.frames):,} frames are more than the {MOST_FRAMES:,} of one glTF file; "
            f"choose fewer, as with --frame ::{step}, or export a sequence"
        )
    times = np.arange(len(clip.frames)) / fps if fps else clip.times - clip.times[0]
    if not (np.diff(times.astype(np.float32)) > 0).all():
        raise BadInput("some frames are too close in time for glTF's 7 digits; give --fps")
    return np.asarray(times)


def describe(clip: Clip, meshes: list[Mesh], times: Numbers, file: IO[bytes]) -> Json:
    """Writes the buffer to the file, and gives the document that says what is in it."""
    buffer, motion = Buffer(file), clip.motion(meshes)
    actors = [Actor(buffer, *pair) for pair in zip(meshes, next(motion)[1], strict=True)]
    for _, all_points in motion:
        for actor, points in zip(actors, all_points, strict=True):
            actor.add_frame(points)
    document: Json = {
        "asset": {"version": "2.0", "generator": "Pliant"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(actors)))}],
        "nodes": [{"name": mesh.name, "mesh": k} for k, mesh in enumerate(meshes)],
        "meshes": [actor.entry(k, clip.frames) for k, actor in enumerate(actors)],
        "materials": [material(mesh, k) for k, mesh in enumerate(meshes)],
    }
    if moving := [k for k, actor in enumerate(actors) if actor.targets]:
        sampler = {"input": buffer.floats(times[:, None]), "output": buffer.weights(len(times))}
        channels = [{"sampler": 0, "target": {"node": k, "path": "weights"}} for k in moving]
        document["animations"] = [{"name": "run", "samplers": [sampler], "channels": channels}]
    buffers = [{"byteLength": file.tell()}]
    return document | {
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": buffers,
    }


def encoded(document: Json) -> bytes:
    return json.dumps(document, separators=(",", ":")).encode()


def write_gltf(clip: Clip, path: Path, fps: float | None) -> None:
    """With its buffer in a .bin beside it."""
    times, data = key_times(clip, fps), path.with_suffix(".bin")
    with data.open("wb") as file:
        document = describe(clip, clip.meshes(), times, file)
    document["buffers"][0]["uri"] = quote(os.fsencode(data.name))
    path.write_bytes(encoded(document))


def refuse_large_glb(meshes: list[Mesh], frame_count: int) -> None:
    """As if all of them moved."""
    size = 0
    for mesh in meshes:
        vertices = len(mesh.cut_at_seams()[0])
        size += (
            frame_count * (12 * vertices + TARGET_JSON_BYTES) + 8 * vertices + 4 * mesh.cells.size
        )
    if size > MOST_GLB_BYTES:
        raise BadInput(
            f"these frames take up to {size / 2**30:.1f} GiB, and a .glb holds 4; "
            "choose fewer frames or bodies, or write a .gltf"
        )


def write_glb(clip: Clip, path: Path, fps: float | None) -> None:
    """A header, and then the document and the buffer, each after its length and its kind."""
    times, meshes = key_times(clip, fps), clip.meshes()
    refuse_large_glb(meshes, len(times))
    with TemporaryFile(dir=path.parent) as data, path.open("wb") as file:
        text = encoded(describe(clip, meshes, times, data))
        text += b" " * (-len(text) % 4)
        file.write(struct.pack("<4sII", b"glTF", 2, 28 + len(text) + data.tell()))
        file.write(struct.pack("<I4s", len(text), b"JSON") + text)
        file.write(struct.pack("<I4s", data.tell(), b"BIN\0"))
        data.seek(0)
        shutil.copyfileobj(data, file)
