"""Reduced solids against the full ones, and against the laws that any body keeps."""

import numpy as np
import pytest
from contact_scenes import G, brick, falling, mean_track, run_apart, sheet, track
from folders import assert_same_results
from harness import error_of, run, write_scene
from rigid_scenes import (
    STEPPERS,
    assert_resumes,
    assert_same_on_any_ranks,
    cuboid,
    period_of,
)
from scenes import GRAVITY, cube_mesh, lumped_masses, merged, static
from solids import assert_near, write_tets
from test_modes import Modes

STVK = {"model": "stvk", "young": 1e8, "poisson": 0.3, "density": 1000}
MASS = 1000 * 0.06 * 0.08
NEWMARK = {"integrator": "newmark"}


def beam(modes=None, cells=(20, 2, 2), **keys):
    body = brick([0, 0, 0], [1, 0.06, 0.08], cells=cells, material=STVK)
    return merged({**body, "reduce": {"modes": modes}} if modes else body, keys)


def loose(body, **keys):
    scene = {
        "bodies": {"b": body},
        "time": {"step": 0.005, "end": 0.1},
        "output": {"every": 0, "probes": {"tip": {"body": "b", "at": [1, 0.03, 0.04]}}},
    }
    return merged(scene, keys)


def held(body, **keys):
    return merged(loose(body, constraints={"wall": {"body": "b", "where": "x < 1e-9"}}), keys)


def pushed(body, force, **keys):
    return held(body, loads={"push": {"body": "b", "where": "x > 0.999", "force": force}}, **keys)


def tip(results):
    return results.vector("tip.u")


def lump(at, modes=12, **keys):
    body = brick(at, np.add(at, [0.2, 0.06, 0.05]), cells=(4, 2, 2), reduce={"modes": modes})
    return merged({**body, "material": {**STVK, "young": 2e5}}, keys)


@pytest.mark.parametrize(("order", "force"), [(1, 420), (2, 190)])
def test_twenty_modes_bend_far_only_with_their_derivatives(tmp_path, order, force):
    full, enriched, plain = (
        tip(
            run(
                tmp_path, pushed(beam(order=order, **keys), [0, f"-{force} * t", 0], time=static(5))
            )
        )
        for keys in ({}, {"modes": 20}, {"modes": 20, "reduce": {"derivatives": False}})
    )
    errors = [
        np.linalg.norm(u[-1] - full[-1]) / np.linalg.norm(full[-1]) for u in (enriched, plain)
    ]
    print("tip", full[-1], "errors", errors)
    assert full[-1, 1] < -1 / 3
    assert errors[0] < 0.05 < 0.5 < errors[1]


@pytest.mark.parametrize("model", ["stvk", "linear"])
def test_a_basis_of_every_mode_is_the_full_body(tmp_path, model):
    body = beam(cells=(3, 1, 1), material={"model": model}, damping={"mass": 2, "stiffness": 1e-3})
    whole = merged(body, {"reduce": {"modes": 36, "derivatives": False}})
    keys = {"gravity": GRAVITY, "solver": {"tolerance": 1e-11}}
    full, reduced = (run(tmp_path, pushed(b, [0, "2e4 * t", 500], **keys)) for b in (body, whole))
    for prefix in ("tip.u", "wall.f", "wall.m", "p", "l"):
        assert_near(reduced.vector(prefix), full.vector(prefix), 1e-6, prefix)
    for column in ("kinetic", "elastic", "gravitational", "b.max_von_mises"):
        assert_near(reduced.history[column], full.history[column], 1e-6, column)
    for field in ("position", "velocity", "stress"):
        assert_near(reduced.field(f"b/{field}"), full.field(f"b/{field}"), 1e-6, field)


LOADS = {
    "gravity": {"gravity": [0, "-30 * x * t", "-9.81"]},
    "traction": {"loads": {"l": {"where": "y > 0.059", "traction": [0, "-4000 * t * x", 0]}}},
    "pressure": {"loads": {"l": {"where": "y > 0.059", "pressure": "6000 * t"}}},
    "wind": {"loads": {"l": {"wind": {"velocity": [0, "50 * t", 0], "drag": 1}}}},
}


@pytest.mark.parametrize("load", LOADS)
def test_every_load_bends_it_as_the_full_body(tmp_path, load):
    full, reduced = (
        run(tmp_path, held(beam(modes), time=static(4), **LOADS[load]), ranks=2)
        for modes in (None, 24)
    )
    assert np.linalg.norm(tip(full)[-1]) > 0.03
    for prefix in ("tip.u", "wall.f", "wall.m"):
        assert_near(reduced.vector(prefix)[1:], full.vector(prefix)[1:], 1e-3, prefix)


@pytest.mark.parametrize("stepper", STEPPERS)
def test_it_swings_at_its_first_frequency_under_every_integrator(tmp_path, stepper):
    period = 1 / float(Modes(tmp_path, held(beam()), 1).hz[0])
    body = beam(1, reduce={"derivatives": False}, initial={"velocity": [0, "0.01 * x^2", 0]})
    timing = {"time": {"step": period / 200, "end": 1.7 * period}, "output": {"history_every": 1}}
    results = run(tmp_path, merged(held(body, **timing), STEPPERS[stepper]))
    if stepper == "explicit":  # whose own step would be a sixth of the period
        assert results.summary["steps"] < 20
        results = run(tmp_path, merged(held(body, **timing), {"time": {"beta": 0, **NEWMARK}}))
    assert period_of(results, tip(results)[:, 1]) == pytest.approx(period, rel=0.005)


TUMBLING = {"velocity": [1, "2 * (2 * x - 1)^2", 3], "angular_velocity": [2, 3, 4]}


@pytest.mark.parametrize("stepper", ["newmark", "explicit", "rk"])
def test_a_free_body_tumbles_and_flexes_as_the_full_one(tmp_path, stepper):
    timing = {"time": {"step": 5e-4}, "gravity": GRAVITY, "output": {"every": 0.02}}
    full = run(tmp_path, merged(loose(beam(initial=TUMBLING), **timing), STEPPERS["newmark"]))
    reduced = run(tmp_path, merged(loose(beam(16, initial=TUMBLING), **timing), STEPPERS[stepper]))
    assert_near(track(reduced, "b/displacement"), track(full, "b/displacement"), 0.01, "motion")
    time, momentum = reduced.history["time"], reduced.vector("p")
    assert_near(momentum, full.vector("p")[0] + MASS * np.outer(time, GRAVITY), 1e-6, "momentum")
    energy = sum(reduced.history[key] for key in ("kinetic", "elastic", "gravitational"))
    assert_near(energy, energy[0], 0.01, "energy")
    assert reduced.history["elastic"].max() == pytest.approx(full.history["elastic"].max(), rel=0.3)


def test_a_force_on_a_free_body_turns_it_as_the_full_one(tmp_path):
    loads = {"push": {"where": "x > 0.999", "force": [0, "300 * t", 10]}}
    full, reduced = (run(tmp_path, loose(beam(modes), loads=loads)) for modes in (None, 12))
    for prefix in ("tip.u", "p", "l"):
        assert_near(reduced.vector(prefix), full.vector(prefix), 0.005, prefix)


def test_one_copy_may_be_held_while_another_falls(tmp_path):
    body = beam(8, copies=[{}, {"translate": [0.5, 0, -1], "scale": 0.5}])
    results = run(tmp_path, held(body, gravity=GRAVITY, time=NEWMARK), ranks=2)
    alone = run(tmp_path, held(beam(8), gravity=GRAVITY, time=NEWMARK))
    assert_near(tip(results), tip(alone), 1e-5)
    fallen = results.field("b/displacement")[results.mesh("b/points")[:, 2] < -0.5]
    assert_near(fallen, [0, 0, -G * 0.1**2 / 2], 1e-6)


def heap(**keys):
    turned = {"rotate": {"axis": [0.1, 0, 1], "degrees": 70, "center": [0.1, 0.03, 0.1]}}
    bodies = {"low": lump([0, 0, 0.005]), "high": lump([0, 0, 0.075], 10, transform=turned)}
    return falling(bodies, **{"contact": {"friction": 0.5}, **keys})


@pytest.mark.parametrize("method", ["barrier", "penalty"])
def test_two_come_to_rest_on_the_floor_and_on_each_other(tmp_path, method):
    scene = heap(step=0.02, end=1.5, output={"every": 0.1})
    scene["contact"]["method"] = method
    results = (run_apart if method == "barrier" else run)(tmp_path, scene, ranks=2)
    weight = G * sum(lumped_masses(results, 1000, name).sum() for name in scene["bodies"])
    assert abs(results.vector("floor.f")[-1, 2]) == pytest.approx(weight, rel=0.005)
    heights = [mean_track(results, scene, name)[-1, 2] for name in ("low", "high")]
    assert_near(heights, [0.025, 0.075], 0.06)


def test_it_meets_solids_shells_and_rigid_bodies(tmp_path):
    others = {
        "solid": brick([0.01, 0.01, 0.06], [0.05, 0.05, 0.08], "soft", (1, 1, 1)),
        "rigid": cuboid([0.03] * 3, (0.1, 0.03, 0.08)),
        "cloth": sheet(0.02, 2, (0.17, 0.03, 0.07)),
    }
    scene = falling({"b": lump([0, 0, 0.005]), **others}, end=0.4, contact={"friction": 0.5})
    results = run_apart(tmp_path, scene, ranks=3)
    for name in others:
        assert 0.045 < results.field(f"{name}/position")[:, 2].min() < 0.055


def test_friction_stops_it_where_coulomb_says(tmp_path):
    body = lump([0, 0, 1e-4], initial={"velocity": [1, 0, 0]})
    scene = falling({"b": body}, step=0.005, end=0.4, contact={"friction": 0.4})
    slid = mean_track(run_apart(tmp_path, scene), scene, "b", "displacement")[-1, 0]
    assert slid == pytest.approx(1 / (2 * 0.4 * G), rel=0.03)


def test_it_carries_a_weight_that_is_tied_to_it(tmp_path):
    def sag(modes):
        scene = held(
            beam(modes),
            bodies={"weight": cuboid([0.1] * 3, (1.05, 0.03, 0.04), density=1e4)},
            constraints={"tie": {"body": "b", "where": "x > 0.999", "attach": "weight"}},
            gravity=GRAVITY,
            time=static(),
        )
        return run(tmp_path, scene, ranks=2).vector("weight.c")[-1] - [1.05, 0.03, 0.04]

    assert_near(sag(20), sag(None), 0.01)


@pytest.mark.parametrize("ranks", [1, 3])
def test_it_bends_far_from_a_rigid_body_that_holds_it(tmp_path, ranks):
    load = [0, "-400 * t", 0]
    ties = {"wall": {"attach": "post"}, "ground": {"body": "post"}}
    post = {"post": cuboid([0.2] * 3, (-0.1, 0.03, 0.04))}
    tied = merged(pushed(beam(20), load, time=static(5), bodies=post), {"constraints": ties})
    full = run(tmp_path, pushed(beam(), load, time=static(5)))
    assert_near(tip(run(tmp_path, tied, ranks=ranks)), tip(full), 0.02, "tip")
    lowest = Modes(tmp_path, held(beam()), 4).hz
    assert_near(Modes(tmp_path, tied, 4, ranks=ranks).hz / lowest, 1, 1e-3, "modes")


@pytest.mark.parametrize(("modes", "kept"), [(1, 1), (3, 2), (10, 4)])
def test_a_small_basis_keeps_the_lowest_modes(tmp_path, modes, kept):
    full, reduced = (Modes(tmp_path, held(beam(r)), kept).hz for r in (None, modes))
    assert_near(reduced / full, 1, 1e-3)


def test_a_linear_body_has_its_stress_in_its_frame(tmp_path):
    def stress(turned):
        bent = ["1e-4 * x * y", "-5e-5 * x^2", 0]
        quarter = [f"-(y + {bent[1]}) - x", f"x + {bent[0]} - y", 0]
        initial = {"displacement": quarter if turned else bent}
        body = beam(8, material={"model": "linear"}, initial=initial)
        return run(tmp_path, loose(body), ranks=2).field("b/stress").reshape(-1, 3, 3)

    turn = np.array([[0, -1, 0], [1, 0, 0], [0, 0, 1]])
    assert_near(stress(True), turn @ stress(False) @ turn.T, 1e-4)


SCENES = {
    "alone": (pushed(beam(10, damping={"stiffness": 1e-3}), [0, "2000 * t", 0]), "wall.f"),
    "in contact": (heap(end=0.15, solver={"tolerance": 1e-10}), "floor.f"),
}


@pytest.mark.parametrize("name", SCENES)
def test_ranks_and_threads_change_nothing(tmp_path, name):
    scene, column = SCENES[name]
    scene = merged(scene, {"checkpoint": {"every": scene["time"]["end"]}})
    assert_same_on_any_ranks(tmp_path, scene, [column], 1e-6)


@pytest.mark.parametrize("name", SCENES)
def test_it_resumes(tmp_path, name):
    assert_resumes(tmp_path, SCENES[name][0], 1e-6)


def test_a_basis_made_on_other_ranks_moves_the_body_alike(tmp_path):
    scene = pushed(beam(12, reduce={"cache": "none"}), [0, "2000 * t", 0])
    alone, shared = run(tmp_path, scene), run(tmp_path, scene, ranks=3)
    assert "making a basis" in shared.log
    assert_near(tip(shared), tip(alone), 1e-6)


def test_the_basis_is_cached_until_its_inputs_change(tmp_path):
    points, tets = cube_mesh(2)
    body = beam(6, reduce={"cache": "my bases"})
    scene = held({**body, "mesh": write_tets(tmp_path / "a.msh", points, tets)}, gravity=GRAVITY)

    def is_made(changes, **options):
        return "making a basis" in run(tmp_path, merged(scene, changes), **options).log

    first, again = run(tmp_path, scene), run(tmp_path, scene)
    assert "making a basis" in first.log
    assert "read the cached basis" in again.log
    assert_same_results(first.folder, again.folder)
    assert not is_made({"gravity": [1, 0, 0], "time": {"step": 0.01}}, ranks=2)
    assert is_made({"constraints": {"wall": {"where": "y < 1e-9"}}})
    for change in (
        {"material": {"poisson": 0.2}},
        {"material": {"model": "linear"}},
        {"reduce": {"modes": 7}},
        {"reduce": {"derivatives": False}},
        {"order": 2},
    ):
        assert is_made({"bodies": {"b": change}})
    points[13] += 0.01
    write_tets(tmp_path / "a.msh", points, tets)
    assert is_made({})
    for path in (tmp_path / "my bases").iterdir():
        path.write_bytes(path.read_bytes()[:3000])
    assert is_made({}, ranks=2)
    assert not is_made({})


def test_a_cache_that_cannot_be_written_is_passed_over(tmp_path):
    assert "is not kept" in run(tmp_path, held(beam(4, reduce={"cache": "scene.yaml"}))).log


def on_body(**keys):
    return {"bodies": {"b": keys}}


def on_wall(**keys):
    return {"constraints": {"wall": keys}}


REFUSED = {
    "neo-hookean": on_body(material={"model": "neo-hookean"}),
    "prony": on_body(material={"prony": [{"g": 0.5, "tau": 1}]}),
    "viscosity": on_body(material={"viscosity": 1}),
    "surface_tension": on_body(material={"surface_tension": 1}),
    "has only 12 to give": on_body(mesh={"box": {"cells": [1, 1, 1]}}, reduce={"modes": 13}),
    "moves": on_wall(displacement=["t", 0, 0]),
    "ends": on_wall(until=0.05),
    "away from rest": on_wall(displacement=[0.1, 0, 0]),
    "leave 3 of the six": on_wall(symmetry=[1, 0, 0]),
    "solid": on_body(type="rigid", material={"model": None, "young": None, "poisson": None}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_it_cannot_represent_is_refused_by_name(tmp_path, cause):
    path = write_scene(tmp_path, merged(held(beam(4)), REFUSED[cause]))
    message = error_of("run", path, "-o", tmp_path / "out", ranks=2)
    print(message)
    assert "scene.yaml:" in message
    assert "reduce" in message
    assert cause in message
    assert not (tmp_path / "out").exists()
