"""drape.yaml in Blender: blender --background --python blender_drape.py -- CELLS FRAMES OUT.npy

OUT.npy gets the positions after each frame, with the vertices in Pliant's order.
"""

import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))

from solids import peak_memory_mb, report

RADIUS, HEIGHT, SPIN, FRICTION, AREAL_DENSITY, FPS = 0.2, 0.42, 2.0, 0.4, 0.15, 24
# Blender's own settings, tuned for the fewest crossings and the least stretch.
STEPS_PER_FRAME, COLLISION_PASSES, DISTANCE = 20, 4, 0.002
COTTON_VERTEX_MASS = 0.3  # for which its default stiffness and damping are meant


def make_collider() -> Any:
    """Of the object that was added last."""
    collider = bpy.context.object
    collider.modifiers.new("collision", "COLLISION")
    collider.collision.thickness_outer = DISTANCE / 2
    collider.collision.cloth_friction = 100 * FRICTION  # a percentage
    return collider


def add_obstacles(frames: int) -> None:
    bpy.ops.mesh.primitive_plane_add(size=4)
    make_collider()
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=5, radius=RADIUS, location=(0, 0, RADIUS))
    ball = make_collider()
    for frame in range(frames + 1):
        ball.rotation_euler[2] = SPIN * frame / FPS
        ball.keyframe_insert("rotation_euler", frame=frame + 1)


def add_sheet(side: int) -> Any:
    y, x = np.indices((side, side)).reshape(2, -1) / (side - 1) - 0.5
    corners = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    quads = corners + np.array([0, 1, side + 1, side])
    mesh = bpy.data.meshes.new("cloth")
    mesh.from_pydata(np.c_[x, y, np.full_like(x, HEIGHT)].tolist(), [], quads.tolist())
    sheet = bpy.data.objects.new("cloth", mesh)
    bpy.context.scene.collection.objects.link(sheet)
    return sheet


def make_cloth(sheet: Any, side: int, frames: int) -> None:
    cloth = sheet.modifiers.new("cloth", "CLOTH")
    cloth.point_cache.frame_end = frames + 1
    material, contact = cloth.settings, cloth.collision_settings
    material.quality, material.air_damping = STEPS_PER_FRAME, 0
    material.mass = AREAL_DENSITY / side**2
    material.time_scale = 1000**0.5 / FPS  # or it falls as if a frame were 1/31.6 s
    factors = {"tension": side / 5, "compression": side / 5, "shear": 1, "bending": 1}
    for kind, factor in factors.items():
        for name in (f"{kind}_stiffness", f"{kind}_damping"):
            cotton = getattr(material, name)
            setattr(material, name, cotton * factor * material.mass / COTTON_VERTEX_MASS)
    contact.use_self_collision, contact.self_friction = True, 100 * FRICTION
    contact.distance_min = contact.self_distance_min = DISTANCE
    contact.collision_quality = COLLISION_PASSES


def main(side: int, frames: int, out: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_end = FPS, frames + 1
    add_obstacles(frames)
    sheet = add_sheet(side)
    make_cloth(sheet, side, frames)
    scene.frame_set(1)

    positions, seconds = np.empty((frames, 3 * side**2), np.float32), []
    for frame in range(frames):
        start = time.perf_counter()
        scene.frame_set(frame + 2)
        seconds.append(time.perf_counter() - start)
        moved = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get())
        moved.data.vertices.foreach_get("co", positions[frame])
    np.save(out, positions.reshape(frames, -1, 3))
    report(sum(seconds), peak_memory_mb(), {}, version=bpy.app.version_string, by_frame=seconds)


if __name__ == "__main__":
    main(int(sys.argv[-3]) + 1, int(sys.argv[-2]), sys.argv[-1])
