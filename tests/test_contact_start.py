"""How a run under the barrier starts: what touches runs, and what crosses is refused."""

import os
import re
import tempfile

import crossings
import numpy as np
import pytest
from harness import Results, check, error_of, pliant, run, start, write_scene
from scenes import FLOOR, GRAVITY, MATERIALS, cube_mesh, merged, write_gmsh

# The default contact distance of a unit cube is a thousandth of its diagonal.
SLACK = 1e-2 * 1e-3 * 3**0.5


def block(low=(0, 0, 0), high=(1, 1, 1), cells=2, **keys):
    box = {"min": list(low), "max": list(high), "cells": [cells] * 3}
    return {"type": "solid", "mesh": {"box": box}, "material": MATERIALS["neo-hookean"], **keys}


MESHES = tempfile.TemporaryDirectory(prefix="pliant-")


def obj(points, faces):
    lines = [f"v {x!r} {y!r} {z!r}" for x, y, z in np.array(points, float).tolist()]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    with tempfile.NamedTemporaryFile("w", dir=MESHES.name, suffix=".obj", delete=False) as file:
        print(*lines, sep="\n", file=file)
    return file.name


def sheet(shape=lambda u, v: (u, v, 0), cells=(4, 4), **keys):
    """A grid on the unit square, mapped by `shape`."""
    rows = cells[1] + 1
    u, v = np.indices((cells[0] + 1, rows)).reshape(2, -1) / np.c_[cells].T
    first = np.flatnonzero((u < 1) & (v < 1))[:, None]
    faces = np.r_[first + [0, rows, rows + 1], first + [0, rows + 1, 1]]
    return shell(obj(np.transpose(np.broadcast_arrays(*shape(u, v))), faces), **keys)


def shell(mesh, **keys):
    return {"type": "shell", "mesh": mesh, "material": MATERIALS["discrete-shell"], **keys}


def box(low, high, **keys):
    return {"box": {"min": list(low), "max": list(high)}, **keys}


def scene_of(obstacles=None, **bodies):
    scene = {"bodies": bodies, "obstacles": obstacles, "contact": {"method": "barrier"}}
    return merged({"time": {"step": 0.01, "end": 0.02}, "output": {"every": 0}}, scene)


def noisy(u, v):
    return u, v, 1e-7 * np.sin(1000 * u + 77 * v)


def ring(u, v):
    return (1 + v) * np.cos(2 * np.pi * u), (1 + v) * np.sin(2 * np.pi * u), 0


def tube(u, v):
    return np.cos(2 * np.pi * u), np.sin(2 * np.pi * u), v


def bowl(u, v):
    return u, v, 1 - np.sqrt(1 - (u - 0.5) ** 2 - (v - 0.5) ** 2)


CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
CUBE = obj(CORNERS, SIDES)
UNWELDED = obj(CORNERS[np.ravel(SIDES)], np.arange(24).reshape(6, 4))
TABLE = {"table": box((-1, -1, -1), (2, 2, 0))}
BASE = block((-1, -1, -1), (2, 2, 0), cells=1)
SQUARE = {"square": {"mesh": obj(3 * CORNERS[::2] - [1, 1, 0], [[0, 2, 3, 1]])}}
BALL = {"ball": {"sphere": {"center": [0.4, 0.3, -1], "radius": 1}}}
TILT = {"rotate": {"axis": [1, 2, 3], "degrees": 40}, "translate": [3e4, -2e4, 1e4]}

TOUCHING = {
    "block on a plane": scene_of(FLOOR, a=block()),
    "block a little in a plane": scene_of(FLOOR, a=block((0, 0, -0.9 * SLACK))),
    "block on a box": scene_of(TABLE, a=block(initial={"jitter": 1e-7})),
    "block on a box of its size": scene_of({"table": box((0, 0, -1), (1, 1, 0))}, a=block()),
    "block on an open mesh": scene_of(SQUARE, a=block(initial={"jitter": 1e-7})),
    "block on a sphere": scene_of(BALL, a=block()),
    "block on a capsule": scene_of(
        {"rod": {"capsule": {"from": [-1, 0.3, -1], "to": [2, 0.4, -1], "radius": 1}}}, a=block()
    ),
    "block that fits a box": scene_of({"bin": box((0, 0, 0), (1, 1, 1), inside=True)}, a=block()),
    "block that fits a mesh": scene_of({"bin": {"mesh": CUBE, "inside": True}}, a=block()),
    "block that fits a shell": scene_of(a=block(), b=shell(CUBE)),
    "block displaced onto a plane": scene_of(
        FLOOR, a=block((0, 0, 0.3), (1, 1, 1.3), initial={"displacement": [0, 0, -0.3]})
    ),
    "wall of copies": scene_of(
        FLOOR, a=block(copies=[{"translate": corner} for corner in CORNERS.tolist()])
    ),
    "unaligned blocks, tilted and far away": scene_of(
        a=block(cells=3, transform=TILT),
        b=block((0.2, 0.1, 1), (1.3, 0.8, 2), transform=TILT),
    ),
    "sheet in a plane": scene_of(FLOOR, a=sheet(noisy)),
    "sheet over a box's edges": scene_of({"table": box((0.2, 0.25, -1), (0.7, 2, 0))}, a=sheet()),
    "sheet in an open mesh": scene_of(SQUARE, a=sheet(noisy)),
    "sheet on a sphere": scene_of(BALL, a=sheet()),
    "sheet on a coarse solid": scene_of(a=sheet(noisy), b=BASE),
    "sheet between a plane and a block": scene_of(FLOOR, a=sheet(), b=block(cells=3)),
    "slit annulus": scene_of(a=sheet(ring, (12, 3))),
    "slit annulus in a plane": scene_of(FLOOR, a=sheet(ring, (12, 3))),
    "slit tube": scene_of(a=sheet(tube, (24, 3))),
    "sheets edge to edge": scene_of(a=sheet(), b=sheet(lambda u, v: noisy(1 + u, v + 0.1), (3, 5))),
    "unwelded seams": scene_of(a=shell(UNWELDED)),
    "edge on a sheet's lines": scene_of(a=sheet(), b=sheet(lambda u, v: (u, 0.5, v))),
    "edge on a sheet's faces": scene_of(
        a=sheet(), b=sheet(lambda u, v: (0.1 + 0.8 * u, 0.4 + 0.1 * u + 0.3 * v, v))
    ),
    "crease on a sheet": scene_of(a=sheet(), b=sheet(lambda u, v: (u, v, abs(v - 0.5)))),
    "ridge on a ridge": scene_of(
        a=sheet(lambda u, v: (u, v, abs(v - 0.5)), (3, 4)),
        b=sheet(lambda u, v: (u, v, -abs(u - 0.5)), (4, 3)),
    ),
    "sheet in a tray": scene_of({"tray": {"mesh": obj(CORNERS, SIDES[:5])}}, a=sheet()),
    "closed shell on a sheet": scene_of(
        a=sheet(lambda u, v: (3 * u - 1, 3 * v - 1, 0)), b=shell(CUBE, refine=3)
    ),
    "closed shell under an open mesh": scene_of(
        SQUARE, a=shell(CUBE, refine=2, transform={"translate": [0, 0, -1]})
    ),
    "bowl on a plane": scene_of(FLOOR, a=sheet(bowl)),
    "bowl on a sheet's vertex": scene_of(a=sheet(bowl, cells=(8, 8)), b=sheet()),
    "layers nearer than their thickness": scene_of(
        a=sheet(
            copies=[{"translate": [0, 0, z]} for z in (0, 1e-3, 1.005e-3)],
            material={**MATERIALS["discrete-shell"], "thickness": 0.01},
        )
    ),
}


@pytest.mark.parametrize("name", TOUCHING)
def test_what_touches_stays_at_rest(tmp_path, name):
    results = run(tmp_path, TOUCHING[name])
    assert crossings.found(results.folder) == {}
    for body in TOUCHING[name]["bodies"]:
        first, last = (results.field(f"{body}/position", frame) for frame in (0, -1))
        assert abs(last - first).max() < SLACK / 10
        moved = results.mesh(f"{body}/points") + results.field(f"{body}/displacement")
        assert np.array_equal(moved, last)
    assert not any(results.history["min_gap"] <= 0)


def side_by_side(names):
    """Several scenes without obstacles as one."""
    bodies = {}
    for k, name in enumerate(names):
        for key, body in TOUCHING[name]["bodies"].items():
            bodies[f"{key}{k}"] = merged(body, {"transform": {"translate": [10 * k, 0, 0]}})
    return scene_of(**bodies)


def test_the_nudge_is_small_and_alike_on_any_ranks(tmp_path):
    scene = side_by_side(
        ["block that fits a shell", "slit annulus", "unwelded seams", "closed shell on a sheet"]
    )
    alone, shared = run(tmp_path, scene), run(tmp_path, scene, ranks=3, threads=2)
    given = run(tmp_path, merged(scene, {"contact": {"method": "none"}}))
    for body in scene["bodies"]:
        points = f"{body}/points"
        assert np.array_equal(alone.mesh(points), shared.mesh(points))
        assert abs(alone.mesh(points) - given.mesh(points)).max() < 20 * SLACK
    assert alone.history["elastic"].max() == 0


def test_what_does_not_touch_is_not_moved(tmp_path):
    results = run(tmp_path, scene_of(FLOOR, a=block((0, 0, 2 * SLACK), cells=1)))
    assert set(results.mesh("a/points").ravel()) == {0, 2 * SLACK, 1}


@pytest.mark.parametrize("size", [1e-3, 100])
def test_a_stack_bears_its_weight_at_any_size(tmp_path, size):
    material = {**MATERIALS["neo-hookean"], "young": 1e8 * size}
    copies = [{"translate": [0, 0, k * size]} for k in range(3)]
    scene = scene_of(FLOOR, a=block(high=[size] * 3, material=material, copies=copies))
    time = {"step": 0.05 * size**0.5, "end": 0.5 * size**0.5}
    results = run(tmp_path, merged(scene, {"gravity": GRAVITY, "time": time}))
    assert results.history["floor.fz"][-1] == pytest.approx(3 * 9810 * size**3, rel=0.01)
    assert results.field("a/displacement")[:, 2].max() <= 0
    assert crossings.found(results.folder) == {}


@pytest.mark.parametrize(("gravity", "side"), [(None, 1), ([0, 0, 1], -1), ([0, 0, "t"], -1)])
def test_a_sheet_in_an_open_mesh_goes_against_gravity_or_along_the_winding(tmp_path, gravity, side):
    results = run(tmp_path, merged(TOUCHING["sheet in an open mesh"], {"gravity": gravity}))
    assert (side * results.field("a/position")[:, 2]).min() > 0


def test_a_held_vertex_that_is_nudged_keeps_its_motion(tmp_path):
    grip = {"grip": {"body": "a", "where": "z < 0.1", "displacement": [0, 0, "0.25 + t"]}}
    scene = scene_of({"roof": box((-1, -1, -1), (2, 2, 0.25))}, a=block())
    results = run(tmp_path, merged(scene, {"constraints": grip}))
    held = results.mesh("a/points")[:, 2] < 0.1
    assert results.field("a/displacement")[held] == pytest.approx(np.tile([0, 0, 0.27], (9, 1)))
    assert crossings.found(results.folder) == {}


def ball(center, radius, **keys):
    return {"o": {"sphere": {"center": center, "radius": radius}, **keys}}


def rod(start, end):
    return {"o": {"capsule": {"from": start, "to": end, "radius": 0.01}}}


def cube(size, corner, **keys):
    return {"mesh": CUBE, "transform": {"scale": size, "translate": [corner] * 3}, **keys}


def loop(u, v):
    return (3 * u - 1.5) ** 3 - (3 * u - 1.5), v, (3 * u - 1.5) ** 2


COARSE = sheet(cells=(1, 1))
SMALL = block((0.4, 0.4, 0.4), (0.6, 0.6, 0.6))
UPRIGHT = sheet(lambda u, v: (u, 0.4, v - 0.4))
INSIDE = "body 'b' lies inside body 'a'"
IN_SHEET = "body 'a' crosses or lies in body 'b'"
IN_OBSTACLE = "body 'a' reaches into obstacle 'o'"
IN_SOLID = "obstacle 'o' lies inside body 'a'"

CROSSED = {
    "blocks": (scene_of(a=block(), b=block((0.3, 0.2, 0.999), (2, 2, 2))), "'a' crosses body 'b'"),
    "aligned blocks": (scene_of(a=block(), b=block((0, 0, 0.5), (1, 1, 1.5))), "crosses body 'b'"),
    "twins": (scene_of(a=block(copies=[{}, {}])), "body 'a' crosses itself"),
    "sheets": (scene_of(a=sheet(), b=UPRIGHT), IN_SHEET),
    "sheets along their lines": (
        scene_of(a=sheet(), b=sheet(lambda u, v: (u, 0.5, v - 0.5))),
        IN_SHEET,
    ),
    "sheets in each other": (
        scene_of(a=sheet(), b=sheet(lambda u, v: (u + 0.3, v + 0.1, 0))),
        f"{IN_SHEET}.*need a gap",
    ),
    "loop": (scene_of(a=sheet(loop, (15, 2))), "in itself.*self: false"),
    "displaced": (scene_of(FLOOR, a=block(initial={"displacement": [0, 0, -1e-3]})), "'floor'"),
    "sphere in a face": (scene_of(ball([0.7, 0.2, 0.005], 0.01), a=COARSE), IN_OBSTACLE),
    "capsule through a face": (
        scene_of(rod([0.7, 0.2, -1], [0.7, 0.2, 1]), a=COARSE),
        IN_OBSTACLE + r" near \(0.7, 0.2, 0\)",
    ),
    "box through a face": (
        scene_of({"o": box((0.7, 0.2, -1), (0.71, 0.21, 1))}, a=COARSE),
        IN_OBSTACLE,
    ),
    "open mesh": (scene_of(SQUARE, a=UPRIGHT), "body 'a' crosses obstacle 'square'"),
    "in a sphere": (scene_of(ball([0, 0, 0], 9), a=block()), IN_OBSTACLE),
    "out of a sphere": (scene_of(ball([0, 0, 0], 1.7, inside=True), a=block()), "reaches out of"),
    "in a box": (scene_of({"o": box([-1] * 3, [2] * 3)}, a=sheet()), "lies inside obstacle 'o'"),
    "in a mesh": (scene_of({"o": cube(3, -1)}, a=block()), "lies inside obstacle 'o'"),
    "outside a mesh": (scene_of({"o": cube(1, 5, inside=True)}, a=block()), "lies outside"),
    "solid in a solid": (scene_of(a=block(), b=SMALL), INSIDE),
    "sheet in a solid": (scene_of(a=block([-1] * 3, [2] * 3, 3), b=sheet()), INSIDE),
    "copy in a copy": (
        scene_of(a=block(copies=[{}, {"scale": 0.2, "translate": [0.5] * 3}])),
        "body 'a' lies inside itself",
    ),
    "sphere in a solid": (scene_of(ball([0.5] * 3, 0.1), a=block()), IN_SOLID),
    "mesh in a solid": (scene_of({"o": cube(0.1, 0.5)}, a=block()), IN_SOLID),
}


@pytest.mark.parametrize("name", CROSSED)
def test_what_crosses_is_refused(tmp_path, name):
    scene, words = CROSSED[name]
    message = error_of("check", write_scene(tmp_path, scene))
    assert re.search(rf"scene.yaml:\d+: the start is crossed at 1 place: .*{words}", message)


def test_a_distance_grid_may_be_touched_but_not_entered_or_swallowed(tmp_path):
    pliant("sdf", CUBE, "--cells", 8, "-o", tmp_path / "cube.h5")
    grid = {"o": {"sdf": "cube.h5"}}
    results = run(tmp_path, scene_of(grid, a=block((0.3, 0.3, 1), (0.7, 0.7, 2))))
    assert crossings.found(results.folder) == {}
    for body, words in (SMALL, IN_OBSTACLE), (block([-1] * 3, [2] * 3, 1), IN_SOLID):
        assert words in error_of("check", write_scene(tmp_path, scene_of(grid, a=body)))


def held(*bodies):
    return {"constraints": {f"hold_{body}": {"body": body} for body in bodies}}


def test_what_may_cross_is_not_refused(tmp_path):
    points, tets = cube_mesh(3)
    tets = tets[abs(points[tets].mean(axis=1) - 0.5).max(axis=1) > 1 / 6]
    hollow = {**block(), "mesh": write_gmsh(tmp_path / "a.msh", points, [(1, tet) for tet in tets])}
    for scene in [
        merged(CROSSED["blocks"][0], {"contact": {"exclude": [["a", "b"]]}}),
        merged(CROSSED["solid in a solid"][0], {"contact": {"exclude": [["b", "a"]]}}),
        merged(CROSSED["loop"][0], {"contact": {"self": False}}),
        merged(CROSSED["sheets"][0], {"contact": {"method": "penalty"}}),
        merged(scene_of({**FLOOR, "o": cube(3, -1)}, a=block(), b=SMALL, c=UPRIGHT), held(*"abc")),
        scene_of(ball([0.36] * 3, 0.01), a=hollow, b=SMALL),
        scene_of(a=shell(CUBE), b=SMALL),
    ]:
        assert check(tmp_path, scene)["bodies"].keys() == scene["bodies"].keys()


def test_every_place_is_listed_alike_on_any_ranks(tmp_path):
    spots = [(x + 0.03, y + 0.02) for x in range(1, 10, 2) for y in range(1, 10, 2)]
    pins = block([0, 0, -0.05], [0.05] * 3, 1, copies=[{"translate": [*at, 0]} for at in spots])
    scene = write_scene(
        tmp_path, scene_of(a=sheet(lambda u, v: (10 * u, 10 * v, 0), (7, 7)), b=pins)
    )
    alone = pliant("run", scene, "-o", tmp_path / "out", expect=2)
    assert not (tmp_path / "out").exists()
    log = alone.stdout + alone.stderr
    places = re.findall(r"note: body 'a' crosses body 'b' near \((.*)\)", log)
    found = np.array([place.split(",") for place in places], float)
    assert found == pytest.approx(np.c_[spots, np.zeros(25)], abs=0.051)
    message = error_of("check", scene, ranks=3, threads=2)
    assert message in alone.stderr
    assert f"and {25 - message.count('near')} more" in message


@pytest.mark.parametrize("turn", [0, 7])
def test_a_heap_in_one_place_is_refused_in_little_memory(tmp_path, turn):
    copies = [{"rotate": {"axis": [1, k % 5, 2], "degrees": turn * k}} for k in range(200)]
    scene = write_scene(tmp_path, scene_of(a=block([-1] * 3, cells=3, copies=copies)))
    process = start("check", scene)
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == 2
    assert "at 1 place: body 'a' crosses itself" in process.communicate()[1]
    assert usage.ru_maxrss < 500e3


def moved(scene, rise):
    return merged(scene, {"obstacles": {"table": {"motion": {"translate": [0, 0, rise]}}}})


THICK = {**MATERIALS["discrete-shell"], "thickness": 0.1}
HOVERING = scene_of(TABLE, a=sheet(lambda u, v: (u, v, 0.1), material=THICK))
LOWERED = {"grip": {"body": "a", "where": "x < 0.1", "displacement": [0, 0, -0.2]}}


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        (moved(HOVERING, 0.07), "obstacle 'table' jumps at t = 0.02.*'a' has no gap to obstacle"),
        (moved(HOVERING, 0.5), "obstacle 'table' jumps at t = 0.02.*'a' lies inside obstacle"),
        (merged(HOVERING, {"constraints": LOWERED}), "constraint 'grip' jumps.*'a' reaches into"),
    ],
)
def test_a_jump_that_leaves_no_gap_is_refused(tmp_path, changed, words):
    grip = {"constraints": {"grip": {**LOWERED["grip"], "displacement": [0, 0, 0]}}}
    out = run(tmp_path, merged(HOVERING, grip)).folder
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    scene = write_scene(tmp_path, merged(merged(grip, changed), {"time": {"end": 0.04}}))
    assert re.search(words, error_of("run", scene, "-o", out, "--resume", ranks=3))
    assert re.search(words, error_of("run", scene, "-o", tmp_path / "branch", "--from", out))
    assert before == {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    assert not (tmp_path / "branch").exists()


def test_a_resumed_run_keeps_its_nudge_whatever_the_start_is_now(tmp_path):
    scene = merged(scene_of(TABLE, a=block()), {"gravity": GRAVITY, "checkpoint": {"every": 0.02}})
    scene["solver"] = {"tolerance": 1e-10}  # a change of motion starts the iterations elsewhere
    later = {"time": {"end": 0.04}}
    whole, part = run(tmp_path, merged(scene, later)), run(tmp_path, scene)
    sunk = write_scene(tmp_path, moved(merged(scene, later), "0.5 * (t < 0.005)"))
    assert "reaches into" in error_of("check", sunk)
    branch = run(tmp_path, sunk.read_text(), "--from", part.folder, ranks=3)
    assert np.array_equal(branch.mesh("a/points"), whole.mesh("a/points"))
    assert crossings.found(branch.folder) == {}
    pliant("run", sunk, "-o", part.folder, "--resume")
    resumed = Results(part.folder)
    assert resumed.field("a/position") == pytest.approx(whole.field("a/position"), abs=1e-12)
