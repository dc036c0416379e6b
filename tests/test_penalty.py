"""Penalty contact against mechanics: weights, slopes, impacts, and sheets that stay apart."""

import numpy as np
import pytest
from harness import Results, check, pliant, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FLOOR, GRAVITY, INTEGRATORS, MATERIALS, bar, free, merged, static
from test_restart import resume_from_each

G = 9.81
AUTO = {**INTEGRATORS["explicit"], "step": "auto"}
RUBBER = {"model": "neo-hookean", "young": 1e7, "poisson": 0.3, "density": 1000}
STEEL = {"model": "neo-hookean", "young": 2e11, "poisson": 0.3, "density": 7800}
FOAM = {"model": "neo-hookean", "young": 1e7, "poisson": 0.1, "density": 50}
CLOTH = {**MATERIALS["discrete-shell"], "k_bend": 1e-5, "k_length": 10, "areal_density": 0.2}
CLOTH |= {"k_area": 50}


def block(low, high, cells, material=RUBBER, **keys):
    mesh = {"box": {"min": low, "max": high, "cells": cells}}
    return {"type": "solid", "mesh": mesh, "material": material, **keys}


def sheet(low, high, cells, height, thickness=0, **keys):
    return {
        "type": "shell",
        "mesh": {"grid": {"min": low, "max": high, "cells": cells}},
        "material": {**CLOTH, "thickness": thickness},
        "transform": {"translate": [0, 0, height]},
        **keys,
    }


def scene_of(bodies, end, **keys):
    scene = {
        "gravity": GRAVITY,
        "bodies": bodies,
        "contact": {"method": "penalty"},
        "time": {**AUTO, "end": end},
        "output": {"every": end / 10, "history_every": 20, "fields": ["velocity", "contact_force"]},
    }
    return merged(scene, keys)


def write_obj(path, points, faces):
    lines = [f"v {x} {y} {z}" for x, y, z in points]
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    path.write_text("\n".join(lines) + "\n")
    return path.name


def write_floor(path):
    """An open mesh in z = 0, whose triangles wind either way."""
    points = [(x / 20 - 0.2, y / 20 - 0.2, 0) for x in range(21) for y in range(9)]
    starts = [9 * x + y for x in range(20) for y in range(8)]
    faces = [face for k in starts for face in ((k, k + 9, k + 10), (k, k + 1, k + 10))]
    return write_obj(path, points, faces)


def write_slab(path):
    """A closed mesh, whose top is z = 0."""
    points = [(x, y, z) for z in (-0.2, 0) for y in (-0.2, 0.2) for x in (-0.2, 0.8)]
    faces = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
    return write_obj(path, points, faces)


def ground(kind, folder):
    """The keys of a scene for something to stand on at z = 0."""
    if kind == "body":
        base = block([-0.13, -0.13, -0.03], [0.5, 0.17, 0], [9, 4, 1], damping={"stiffness": 2e-5})
        return {
            "bodies": {"base": base},
            "constraints": {"floor": {"body": "base", "where": "z < -0.02"}},
        }
    if kind == "sdf":
        pliant(
            "sdf", folder / write_slab(folder / "slab.obj"), "--cells", 25, "-o", folder / "slab.h5"
        )
    shapes = {
        "plane": FLOOR["floor"],
        "box": {"box": {"min": [-0.2, -0.2, -0.1], "max": [0.8, 0.2, 0]}},
        "open mesh": {"mesh": write_floor(folder / "floor.obj")},
        "closed mesh": {"mesh": write_slab(folder / "slab.obj")},
        "sdf": {"sdf": "slab.h5"},
        "sphere": {"sphere": {"center": [0, 0, -100], "radius": 100}},
        "capsule": {"capsule": {"from": [-1, 0, -100], "to": [1, 0, -100], "radius": 100}},
        "bin": {"box": {"min": [-1, -1, 0], "max": [1, 1, 1]}, "inside": True},
        "bowl": {"sphere": {"center": [0, 0, 99.9999], "radius": 100}, "inside": True},
    }
    return {"obstacles": {"floor": shapes[kind]}}


def tile(**keys):
    """Of 0.3 kg, and too flat to tip."""
    return block(
        [-0.05, -0.05, 0], [0.05, 0.05, 0.03], [2, 2, 1], damping={"stiffness": 2e-5}, **keys
    )


def on_ground(kind, folder, friction, end, **keys):
    scene = scene_of({"tile": tile()}, end, contact={"friction": friction})
    return merged(merged(scene, ground(kind, folder)), keys)


def on_slope(kind, folder, friction, end, **keys):
    """Gravity tilts to tan θ = 0.5 within 0.1 s."""
    pull = [f"{G / 5**0.5} * min(max(20 * t - 1, 0), 1)", 0, f"{-2 * G / 5**0.5} * min(20 * t, 1)"]
    return on_ground(kind, folder, friction, end, gravity=pull, **keys)


def mean_x(results, field, body="tile"):
    frames = range(len(results.frames))
    return np.array([results.field(f"{body}/{field}", k)[:, 0].mean() for k in frames])


def total_energy(results):
    return sum(results.history[name] for name in ("kinetic", "elastic", "gravitational", "contact"))


SLOPES = ["plane", "box", "open mesh", "body"]


@pytest.mark.parametrize("kind", SLOPES)
def test_slope_holds_without_creep(tmp_path, kind):
    results = run(tmp_path, on_slope(kind, tmp_path, 0.51, 0.5))
    assert np.ptp(mean_x(results, "position")[5:]) < 1e-8
    if kind != "body":
        assert_allclose(
            results.vector("floor.f")[-1], 0.3 * G / 5**0.5 * np.array([-1, 0, 2]), atol=2e-3
        )


@pytest.mark.parametrize("friction", [0.49, {"static": 0.45, "kinetic": 0.3}], ids=["0.49", "0.3"])
@pytest.mark.parametrize("kind", SLOPES)
def test_slope_slides_at_the_kinetic_rate(tmp_path, kind, friction):
    results = run(tmp_path, on_slope(kind, tmp_path, friction, 0.5))
    kinetic = friction if friction == 0.49 else friction["kinetic"]
    rate = np.polyfit(results.frame_times()[4:], mean_x(results, "velocity")[4:], 1)[0]
    assert rate == pytest.approx(G * (1 - 2 * kinetic) / 5**0.5, rel=0.02)


def test_undamped_block_slides_without_chatter(tmp_path):
    cube = block([0, 0, 0], [0.1, 0.1, 0.05], [4, 4, 2])
    scene = scene_of({"cube": cube}, 0.4, obstacles=FLOOR, contact={"friction": 0.49})
    history = run(tmp_path, {**scene, "gravity": [G / 5**0.5, 0, -2 * G / 5**0.5]}).history
    late = history["time"] > 0.2
    rate = np.polyfit(history["time"][late], history["px"][late] / 0.5, 1)[0]
    assert rate == pytest.approx(G * 0.02 / 5**0.5, rel=0.02)


def test_friction_stays_kinetic_while_a_block_hops(tmp_path):
    scene = on_ground("open mesh", tmp_path, {"static": 0.6, "kinetic": 0.2}, 0.3)
    hopping = {"damping": None, "initial": {"velocity": [1, 0, 0.03]}}
    results = run(tmp_path, merged(scene, {"bodies": {"tile": hopping}}))
    assert np.nanmax(results.history["min_gap"]) > 1e-5
    rate = np.polyfit(results.history["time"], results.history["px"] / 0.3, 1)[0]
    assert rate == pytest.approx(-0.2 * G, rel=0.02)


@pytest.mark.parametrize(
    "kind", [*SLOPES[:3], "closed mesh", "sdf", "sphere", "capsule", "bin", "bowl"]
)
def test_obstacle_stops_and_drags(tmp_path, kind):
    """A tile that lands on a belt comes to rest on it, which has then given it its momentum."""
    belt = {"floor": {"motion": {"translate": ["-0.1 * t", 0, 0]}}}
    scene = on_ground(kind, tmp_path, 0.5, 0.2, obstacles=belt)
    results = run(
        tmp_path,
        merged(
            scene,
            {
                "bodies": {
                    "tile": {
                        "transform": {"translate": [0, 0, 1e-4]},
                        "damping": {"stiffness": 2e-4},
                    }
                }
            },
        ),
    )
    assert results.history["px"][-1] == pytest.approx(-0.1 * 0.3, rel=1e-3)
    late = results.history["time"] > 0.1
    assert results.history["floor.fz"][late].mean() == pytest.approx(0.3 * G, rel=1e-3)
    assert -2e-5 < results.history["min_gap"][-1] < 0


PAIRS = {
    "alike": (RUBBER, 2, RUBBER, 2),
    "fine on coarse": (RUBBER, 6, RUBBER, 1),
    "steel on foam": (STEEL, 2, FOAM, 3),
}


def impact(pair, friction):
    first, first_cells, second, second_cells = PAIRS[pair]
    bodies = {
        "a": block([0.03, 0.02, 0.101], [0.09, 0.08, 0.16], [first_cells] * 3, first),
        "b": block([0, 0, 0], [0.1, 0.1, 0.1], [second_cells] * 3, second),
    }
    bodies["a"]["initial"] = {"velocity": [0.7, 0.2, -2]}
    return scene_of(
        bodies, 0.004, gravity=None, contact={"friction": friction}, output={"history_every": 10}
    )


@pytest.mark.parametrize("friction", [0, 0.5])
@pytest.mark.parametrize("pair", PAIRS)
def test_free_bodies_keep_momentum_and_gain_no_energy(tmp_path, pair, friction):
    scene = impact(pair, friction)
    step = check(tmp_path, scene)["stable_step"]
    results = run(tmp_path, merged(scene, {"time": {"step": min(step, 2e-6)}}))
    momentum, energy = results.vector("p"), total_energy(results)
    assert_allclose(momentum, momentum[:1].repeat(len(momentum), 0), rtol=1e-10)
    parting = results.field("a/velocity").mean(axis=0) - results.field("b/velocity").mean(axis=0)
    assert parting[2] > 0
    assert (parting[0] < 0.6) == (friction > 0)
    assert energy.max() < 1.002 * energy[0]
    assert energy[-1] > 0.99 * energy[0] or friction


@pytest.mark.parametrize("stiffness", ["auto", 1e8])
@pytest.mark.parametrize("kind", ["bin", "body"])
def test_stable_step_covers_closed_springs(tmp_path, kind, stiffness):
    """A step that is too long for them would make a tile that is pressed on hop and jitter."""
    scene = on_ground(kind, tmp_path, 0.8, 0.02, contact={"stiffness": stiffness})
    scene = merged(
        scene, {"gravity": [0, 0, "-100 * min(100 * t, 1)"], "bodies": {"tile": {"damping": None}}}
    )
    results = run(
        tmp_path, merged(scene, {"time": {"step": check(tmp_path, scene)["stable_step"]}})
    )
    assert results.history["kinetic"].max() < 0.05 * results.history["elastic"][-1]


def test_stable_step_is_that_of_the_springs_where_they_rule(tmp_path):
    """2/ω for the lightest vertex, on one spring along the normal."""
    scene = free(bar(cells=[1, 1, 1]), obstacles=FLOOR)
    scene["contact"] = {"method": "penalty", "stiffness": 1e12, "self": False}
    lightest = 40 / 6 / 4 * 2
    assert check(tmp_path, scene)["stable_step"] == pytest.approx(
        1.8 * (lightest / 1e12) ** 0.5, rel=1e-3
    )


def stack(cells, **keys):
    cube = block([0, 0, 0], [0.1, 0.1, 0.1], [cells] * 3, damping={"mass": 300})
    bodies = {
        name: {**cube, "transform": {"translate": [0, 0, 0.1 * k]}} for k, name in enumerate("abc")
    }
    return scene_of(bodies, 0.1, obstacles=FLOOR, **keys)


def assert_stack_stands(results):
    assert results.history["floor.fz"][-1] == pytest.approx(3 * G, rel=1e-3)
    assert results.field("c/contact_force")[:, 2].sum() == pytest.approx(G, rel=1e-3)
    assert results.field("c/position")[:, 2].min() == pytest.approx(0.2, abs=1e-4)


@pytest.mark.parametrize("cells", [1, 3])
@pytest.mark.parametrize("friction", [0, 0.3])
def test_blocks_of_one_size_stand_on_each_other(tmp_path, cells, friction):
    assert_stack_stands(run(tmp_path, stack(cells, contact={"friction": friction})))


def test_block_stands_on_a_box_of_its_size(tmp_path):
    pedestal = {"floor": {"plane": None, "box": {"min": [0, 0, -0.1], "max": [0.1, 0.1, 0]}}}
    assert_stack_stands(
        run(tmp_path, merged(stack(1, contact={"friction": 0.3}), {"obstacles": pedestal}))
    )


@pytest.mark.parametrize(
    "time", [static(2), {"step": 0.05, "end": 0.5}], ids=["static", "implicit"]
)
def test_stack_stands_under_newtons_method(tmp_path, time):
    scene = stack(2, contact={"friction": 0.3})
    results = run(tmp_path, {**scene, "time": time, "output": {"every": 0}}, ranks=2)
    assert_stack_stands(results)
    assert "cut" not in results.log


@pytest.mark.parametrize("kind", ["open mesh", "body"])
def test_long_implicit_steps_slide_over_many_triangles(tmp_path, kind):
    scene = on_slope(kind, tmp_path, {"static": 0.45, "kinetic": 0.3}, 0.7)
    results = run(
        tmp_path, {**scene, "time": {"integrator": "backward-euler", "step": 0.07, "end": 0.63}}
    )
    rate = np.polyfit(results.frame_times()[4:], mean_x(results, "velocity")[4:], 1)[0]
    assert rate == pytest.approx(G * 0.4 / 5**0.5, rel=0.02)
    assert "cut" not in results.log


def test_thin_solids_are_not_pushed_by_far_faces(tmp_path):
    plates = {
        name: block([0, 0, z], [0.1, 0.1, z + 2e-4], [2, 2, 1])
        for name, z in (("a", 0), ("b", 2e-4))
    }
    results = run(tmp_path, scene_of(plates, 2e-4, gravity=None))
    assert results.history["kinetic"].max() < 1e-25


def test_vertex_has_one_spring_over_edges_and_corners(tmp_path):
    """The sheet's vertices lie over the floor's corners, edges and faces."""
    cloth = sheet([0, 0], [0.1, 0.1], [4, 4], 0.004, thickness=0.01)
    scene = scene_of({"cloth": cloth}, 1e-6, contact={"stiffness": 50, "distance": 0.002})
    results = run(tmp_path, merged(scene, ground("open mesh", tmp_path)))
    assert_allclose(results.field("cloth/contact_force", 0), [[0, 0, 50 * 0.003]] * 25, atol=1e-12)


@pytest.mark.parametrize("kind", ["open mesh", "closed mesh"])
def test_soft_springs_hold_a_vertex_that_sinks_deep(tmp_path, kind):
    """Nine springs bear the tile, at a depth of most of its height, while it slides."""
    scene = on_ground(kind, tmp_path, 0, 0.6, contact={"stiffness": 0.3 * G / 9 / 0.025})
    sliding = {"material": {"young": 1e5}, "damping": {"mass": 30}}
    scene = merged(scene, {"gravity": [10, 0, -G], "bodies": {"tile": sliding}})
    position = run(tmp_path, scene).field("tile/position")
    assert position[:, 0].mean() > 0.15
    assert position[:, 2].mean() == pytest.approx(0.015 - 0.025, abs=1e-3)


def test_vertex_that_slides_under_a_face_brings_no_energy(tmp_path):
    """The base's vertices meet a soft tile that has sunk in, and pass under its front edge."""
    scene = on_ground("body", tmp_path, 0, 0.3, gravity=[0, 0, -300])
    undamped = {"damping": None, "material": {"young": 1e6}}
    tile_keys = {**undamped, "initial": {"velocity": [1, 0, 0]}}
    scene = merged(scene, {"bodies": {"base": undamped, "tile": tile_keys}, "time": {"step": 5e-5}})
    energy = total_energy(run(tmp_path, scene))
    assert energy.max() - energy[0] < 0.002 * 0.3 / 2


def two_sheets(thickness, end):
    bodies = {
        "net": sheet([0, 0], [0.4, 0.4], [8, 8], 0, thickness, damping={"mass": 10}),
        "cloth": sheet([0.11, 0.09], [0.31, 0.29], [6, 6], 0.05, thickness, damping={"mass": 10}),
    }
    rim = {"rim": {"body": "net", "where": "max(abs(x - 0.2), abs(y - 0.2)) > 0.199"}}
    return scene_of(bodies, end, constraints=rim, contact={"friction": 0.3})


@pytest.mark.parametrize("thickness", [0, 0.004])
def test_sheet_lands_on_a_sheet(tmp_path, thickness):
    results = run(tmp_path, two_sheets(thickness, 1))
    assert results.history["rim.fz"][-1] == pytest.approx(0.2 * (0.16 + 0.04) * G, rel=0.02)
    assert (
        results.field("cloth/position")[:, 2].min()
        > results.field("net/position")[:, 2].min() - 1e-3
    )


@pytest.mark.parametrize("thickness", [0, 0.004])
def test_sheet_folds_onto_itself(tmp_path, thickness):
    """One half is held level, with nothing under it. The other starts bent over it, and falls."""
    turn = 2.6
    folded = [f"max(x, 0) * {np.cos(turn) - 1}", 0, f"max(x, 0) * {np.sin(turn)}"]
    strip = sheet([-0.3, 0], [0.2, 0.1], [20, 4], 0, thickness, damping={"mass": 10})
    strip = merged(strip, {"initial": {"displacement": folded}, "material": {"k_bend": 1e-6}})
    held = {"half": {"body": "strip", "where": "x < 0.001"}}
    results = run(
        tmp_path, scene_of({"strip": strip}, 1.3, constraints=held, contact={"friction": 0.3})
    )
    assert results.history["kinetic"][-1] < 1e-4 * results.history["kinetic"].max()
    x, y, _ = results.mesh("strip/points").T
    flap = results.field("strip/position")[(x > 0.1) & (abs(y - 0.05) < 0.04)]  # its rim may droop
    assert flap[:, 0].max() < -0.09
    assert flap[:, 2].min() > thickness - 2e-5
    assert np.median(flap[:, 2]) < thickness + 2e-4


def test_ranks_and_threads_agree(tmp_path):
    scene = merged(
        two_sheets(0.002, 0.15), {"bodies": {"net": {"mesh": {"grid": {"cells": [16, 16]}}}}}
    )
    alone = run(tmp_path, scene)
    assert alone.history["contact"].max() > 0
    position = alone.field("cloth/position")
    assert_array_equal(run(tmp_path, scene, threads=2).field("cloth/position"), position)
    assert_allclose(run(tmp_path, scene, ranks=3).field("cloth/position"), position, atol=1e-8)


def heap():
    """Soft blocks and a sheet, thrown into a bin."""
    places = [{"translate": [0.04 * k, 0.03 * k, 0.11 * k]} for k in range(3)]
    cubes = block([0, 0, 0], [0.1, 0.1, 0.1], [2, 2, 2], {**RUBBER, "young": 2e4}, copies=places)
    cubes["initial"] = {"velocity": [0, 0, -2.5]}
    cloth = sheet([0, 0], [0.2, 0.2], [5, 5], 0.33, initial={"velocity": [0.1, 0, -2.5]})
    bin_ = {"bin": {"box": {"min": [-0.02, -0.02, 0], "max": [0.3, 0.3, 1]}, "inside": True}}
    friction = {"friction": {"static": 0.4, "kinetic": 0.2}}
    return scene_of({"cubes": cubes, "cloth": cloth}, 0.15, obstacles=bin_, contact=friction)


# Without the sheet, it is the squashed blocks that set the step, and make it shrink.
SQUASHED = {"bodies": {"cloth": None, "cubes": {"initial": {"velocity": [0, 0, -5]}}}}


@pytest.mark.parametrize("changes", [{}, SQUASHED], ids=["with a sheet", "squashed"])
def test_heap_gains_no_energy_and_resumes_to_the_bit(tmp_path, changes):
    scene = merged(heap(), changes)
    scene = write_scene(tmp_path, {**scene, "checkpoint": {"every": 0.045, "keep": 9}})
    through = tmp_path / "through"
    pliant("run", scene, "-o", through, ranks=2)
    energy = total_energy(Results(through))
    assert energy.max() < 1.02 * energy[0]
    assert energy[-1] < 0.95 * energy[0]
    resume_from_each(scene, through, ranks=2)
