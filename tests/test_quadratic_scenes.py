"""Quadratic tets with all that a scene has: mass, loads, contact, ties, meshes and ranks."""

import numpy as np
import pytest
from contact_scenes import SIDE, G, block, falling, run_apart, sheet
from folders import assert_same_results
from harness import check, error_of, run, write_scene
from scenes import (
    GRAVITY,
    INTEGRATORS,
    MATERIALS,
    bar,
    cantilever,
    cube_mesh,
    free,
    static,
)
from solids import (
    RESULT_EDGES,
    TIGHT,
    affine,
    assert_near,
    cube,
    mirrors,
    moduli,
    quadratic_cube,
    side_by_side,
    solid,
    stresses,
    with_middles,
    write_tets,
    write_tube,
)

EXPLICIT = {**INTEGRATORS["explicit"], "step": "auto"}
TIMES = {
    **{name: {**time, "step": 0.01} for name, time in INTEGRATORS.items()},
    "explicit": EXPLICIT,
    "rk": {**INTEGRATORS["rk"], "step": 1e-3},  # stable, so that round-off does not grow
}
MIXED = [
    {**TIMES[name], "end": 0.03 * (k + 1)}
    for k, name in enumerate(["explicit", "newmark", "rk", "generalized-alpha", "explicit"])
]
TUBE_MASS = 1000 * 3 * np.pi / 4


def alone(body, time, *arguments, **keys):
    return side_by_side({"a": body}, time, *arguments, **keys)


@pytest.mark.parametrize("name", [*TIMES, "mixed"])
def test_free_fall_strains_nothing(tmp_path, name):
    time = MIXED if name == "mixed" else {**TIMES[name], "end": 0.15}
    body = solid(write_tube(tmp_path / "tube.msh", 2), "neo-hookean")
    results = run(tmp_path, alone(body, time, gravity=GRAVITY, solver=TIGHT))
    assert_near(results.field("a/velocity"), [0, 0, -G * 0.15], 1e-9)
    assert np.abs(results.field("a/stress")).max() < 1e-9 * 1000 * G
    history = results.history
    assert_near(history["pz"], -TUBE_MASS * G * history["time"], 1e-3)
    if name != "backward-euler":
        assert np.ptp(history["kinetic"] + history["gravitational"]) < 1e-8 * history["kinetic"][-1]


def test_consistent_mass_gives_a_quadratic_motion_its_energy_and_momenta(tmp_path):
    body = cube(cells=2, order=2, initial={"velocity": [0, "x * x", 0]})
    history = run(tmp_path, alone(body, {"step": 1e-3, "end": 1e-3})).history
    for column, integral in (("kinetic", 1 / 10), ("py", 1 / 3), ("lz", 1 / 4), ("lx", -1 / 6)):
        assert_near(history[column][0], 1000 * integral, 1e-13)


@pytest.mark.parametrize("name", ["explicit", "newmark", "generalized-alpha"])
def test_tumbling_body_keeps_its_momentum_and_energy(tmp_path, name):
    start = {"velocity": [1, -2, 0.5], "angular_velocity": [1, 2, 3]}
    body = solid(write_tube(tmp_path / "tube.msh", 2), "mooney-rivlin", initial=start)
    time = {**TIMES[name], "step": 5e-4 if name == "explicit" else 5e-3, "end": 0.5}
    results = run(tmp_path, alone(body, time, output={"every": 0.05}))
    assert_near(results.vector("p"), results.vector("p")[0], 1e-12)
    assert_near(results.vector("p")[0], TUBE_MASS * np.array(start["velocity"]), 1e-3)
    assert_near(results.vector("l"), results.vector("l")[0], 1e-12 if name == "explicit" else 1e-3)
    total = results.history["kinetic"] + results.history["elastic"]
    assert_near(total, total[0], 1e-3)


def test_free_body_keeps_its_momentum_and_energy_from_stage_to_stage(tmp_path):
    body = bar("stvk", [5, 1, 1], order=2, initial={"velocity": ["cos(pi * x) + x * x", 0, 0]})
    stages = [{**stage, "step": 2e-4} for stage in MIXED]
    history = run(tmp_path, alone(body, stages, output={"every": 0.01})).history
    assert_near(history["px"], history["px"][0], 1e-12)
    assert_near(history["kinetic"] + history["elastic"], history["kinetic"][0], 0.01)


def test_static_equilibrium_under_gravity_lasts_through_an_explicit_stage(tmp_path):
    stages, base = [static(), {**EXPLICIT, "end": 1.2}], {"base": {"where": "z < 1e-9"}}
    scene = alone(cube("stvk", 2, order=2), stages, base, gravity=GRAVITY, solver=TIGHT)
    history = run(tmp_path, {**scene, "output": {"every": 0.05}}).history
    assert_near(history["base_a.fz"][1:], 1000 * G, 1e-8)


def test_lumped_mass_converges_to_a_bar_s_first_mode_at_second_order(tmp_path):
    keys = {"material": {"poisson": 0}, "initial": {"velocity": ["sin(pi / 2 * x)", 0, 0]}}
    bodies = {
        f"n{n}": bar("linear", [n, 1, 1], order=2, transform={"scale": [1, 5 / n, 5 / n]}, **keys)
        for n in (10, 20)
    }
    probes = {f"n{n}": {"body": f"n{n}", "at": [1, 0.5 / n, 0.5 / n]} for n in (10, 20)}
    time, output = {**EXPLICIT, "step": 1e-4, "end": 0.15}, {"every": 0.01, "probes": probes}
    scene = side_by_side(bodies, time, {"wall": {"where": "x < 1e-9"}}, output=output)
    history = run(tmp_path, scene).history
    omega = np.pi / 2 * np.sqrt(1000)
    exact = np.sin(omega * history["time"]) / omega
    coarse, fine = (np.abs(history[f"{name}.ux"] - exact).max() for name in bodies)
    assert np.log2(coarse / fine) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("name", ["newmark", "explicit"])
def test_rayleigh_s_damping_slows_a_shear_wave_in_rubber(tmp_path, name):
    start, omega = {"velocity": [0, "1e-3 * sin(pi / 2 * x)", 0]}, np.pi / 2 * np.sqrt(1000)
    keys = {"material": moduli("stvk"), "damping": {"mass": 4, "stiffness": 1e-5}}
    body = bar("stvk", [8, 1, 1], order=2, initial=start, transform={"scale": [1, 1, 0.5]}, **keys)
    holds = {"wall": {"where": "x < 1e-9"}, "across": {"displacement": [0, "free", 0]}}
    time = {**TIMES[name], "end": 0.2, **({"step": 1e-3} if name == "newmark" else {})}
    output = {"every": 0.01, "fields": [], "probes": {"tip": {"at": [1, 0.1, 0.05]}}}
    history = run(tmp_path, alone(body, time, holds, output=output)).history
    decay, now = (4 + 1e-5 * omega**2) / 2, history["time"]
    damped = np.sqrt(omega**2 - decay**2)
    assert_near(
        history["tip.uy"], 1e-3 / damped * np.exp(-decay * now) * np.sin(damped * now), 0.01
    )


@pytest.mark.parametrize("poisson", [0.3, 0.499])
def test_stable_step_is_near_the_true_limit(tmp_path, poisson):
    body = bar(
        "linear", [3, 1, 1], order=2, material={"poisson": poisson}, initial={"jitter": 1e-6}
    )
    stable = check(tmp_path, alone(body, {**EXPLICIT, "end": 1}))["stable_step"]
    good, bad = ({**EXPLICIT, "step": f * stable, "end": 2000 * f * stable} for f in (0.999, 1.25))
    energy = run(tmp_path, alone(body, good)).history["elastic"]
    assert energy[-1] < energy[0]
    assert "blew up" in run(tmp_path, alone(body, bad), expect=3).log


@pytest.mark.parametrize("name", ["explicit", "newmark", "generalized-alpha", "rk"])
def test_reaction_has_the_weight_and_inertia_of_all(tmp_path, name):
    """A body with a mass damping of 2 is lifted whole, and another by its base."""
    lift = {"displacement": [0, 0, "2 * t * t"]}
    bodies = {"a": cube(order=2, damping={"mass": 2}), "b": cube(order=2)}
    time = {**TIMES[name], "step": 2e-4, "end": 0.04}
    scene = side_by_side(bodies, time, gravity=GRAVITY, output={"history_every": 1})
    scene["constraints"] = {
        "whole": {"body": "a", **lift},
        "base": {"body": "b", "where": "z < 1e-9", **lift},
    }
    history = run(tmp_path, scene).history
    now = history["time"]
    assert_near(history["whole.fz"], 1000 * (G + 4 + 2 * 4 * now), 1e-5)
    gain = np.gradient(history["pz"], now) - 4000
    assert_near(history["base.fz"][1:-1], 1000 * G + gain[1:-1], 5e-3)


def test_hanging_bar_is_exact(tmp_path):
    bodies = {name: cube(cells=2, order=2, material={"poisson": 0}) for name in ("a", "b")}
    scene = side_by_side(bodies, static(), {"top": {"where": "z > 0.999"}}, solver=TIGHT)
    scene["loads"] = {"lift": {"body": "b", "force": [0, 0, 3000 * G]}}
    results = run(tmp_path, {**scene, "gravity": GRAVITY})
    for name, weight in (("a", 1000 * G), ("b", -2000 * G)):
        z = results.mesh(f"{name}/points")[:, 2]
        assert_near(results.field(f"{name}/displacement")[:, 2], weight / 2e6 * (z * z - 1), 1e-9)
        assert_near(stresses(results, name)[:, 2, 2], weight * z, 1e-9)
        assert_near(results.history[f"top_{name}.fz"][-1], weight, 1e-9)


@pytest.mark.parametrize(
    "load",
    [
        {"force": [0, 0, -1]},
        {"traction": [0, 0, -1]},
        {"pressure": 1},
        {"wind": {"velocity": [0, 0, -2], "drag": 0.25}},
    ],
    ids=lambda load: next(iter(load)),
)
def test_load_on_a_face_gives_an_even_stress(tmp_path, load):
    mesh = write_tets(tmp_path / "cube.msh", *quadratic_cube(2, seed=3))
    bodies = {model: solid(mesh, model) for model in ("linear", "stvk")}
    loads = {"top": {"where": "z > 1 - 1e-9", **load}}
    results = run(tmp_path, side_by_side(bodies, static(), mirrors(), loads, solver=TIGHT))
    for name in bodies:
        assert_near(stresses(results, name), np.diag([0, 0, -1]), 1e-5)


def test_force_on_an_edge_is_shared_as_by_simpson_s_rule(tmp_path):
    edge = "y + z < 1e-9"
    holds = {"end": {"where": {"near": [0, 0, 0]}}, "middle": {"where": {"near": [0.5, 0, 0]}}}
    loads = {"line": {"where": edge, "force": [0, 0, -6]}}
    history = run(tmp_path, alone(cube(order=2), static(), {**holds, "rest": {}}, loads)).history
    assert_near([history[f"{name}_a.fz"][-1] for name in holds], [1, 4], 1e-13)


def test_pressure_all_round_a_curved_body_follows_it_and_is_even(tmp_path):
    body = solid(write_tube(tmp_path / "tube.msh", 4), "stable-neo-hookean")
    results = run(tmp_path, alone(body, static(2), mirrors(), {"p": {"pressure": "3e5 * t"}}))
    assert_near(stresses(results, "a"), -3e5 * np.eye(3), 2e-3, "stress")


def test_probe_finds_its_place_in_a_curved_tet(tmp_path):
    """The outer point is beyond the flat faces through the corners."""
    places = {"inner": [1.1, 0.3, 0.4], "outer": [1.97 * 0.6, 1.97 * 0.8, 0.7]}
    slope = 0.01 * np.arange(9).reshape(3, 3)
    scene = alone(
        solid(write_tube(tmp_path / "tube.msh", 1)),
        static(),
        {"all": {"displacement": affine(slope)}},
        output={"probes": {name: {"at": at} for name, at in places.items()}},
    )
    results = run(tmp_path, scene)
    for name, at in places.items():
        assert_near(results.vector(f"{name}.u")[-1], slope @ at, 1e-10)


@pytest.mark.parametrize("method", ["barrier", "penalty", "explicit"])
def test_stack_comes_to_rest_with_its_weight_on_the_floor(tmp_path, method):
    keys = {"order": 2, "damping": {"mass": 30}, "cells": (1, 1, 1)}
    bodies = {
        "low": block("soft", (0, 0, 0.001), **keys),
        "high": block("soft", (0.01, 0.02, SIDE + 0.002), **keys),
    }
    contact = {"method": "barrier" if method == "barrier" else "penalty", "friction": 0.5}
    scene = falling(bodies, contact=contact, end=1, output={"every": 0.1})
    if method == "explicit":
        scene["time"].update(EXPLICIT)
    results = (run_apart if method == "barrier" else run)(tmp_path, scene)
    assert_near(results.history["floor.fz"][-1], 2 * G, 1e-3)
    assert_near(results.field("high/contact_force")[:, 2].sum(), G, 1e-3)


def test_block_slides_down_a_slope_at_coulomb_s_rate(tmp_path):
    body = block("stiff", (0, 0, 1e-4), height=0.03, order=2)
    scene = falling({"a": body}, gravity=[5, 0, -10], contact={"friction": 0.3}, end=0.3)
    momentum = run_apart(tmp_path, scene).history["px"]
    assert_near((momentum[-1] - momentum[-11]) / 0.1, 0.3 * (5 - 0.3 * 10), 0.02)


@pytest.mark.parametrize("name", ["generalized-alpha", "explicit"])
def test_colliding_bodies_of_both_orders_keep_their_momentum(tmp_path, name):
    bodies = {
        "a": block("soft", order=2, initial={"velocity": [1, 0, 0]}),
        "b": block("soft", (SIDE + 0.01, 0.02, 0.01)),
    }
    scene = falling(bodies, None, gravity=None, time={**TIMES[name], "end": 0.1})
    results = run(tmp_path, scene)
    assert results.field("b/velocity")[:, 0].mean() > 0.4
    assert_near(results.vector("p"), [1, 0, 0], 1e-10)


def test_flat_press_squeezes_a_block_evenly(tmp_path):
    floor = {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}
    scene = alone(
        cube(cells=3, order=2),
        static(),
        {**mirrors("xy"), "top": {"where": "z > 0.999", "displacement": ["free", "free", -0.05]}},
        obstacles={"floor": floor},
        contact={"method": "barrier", "distance": 1e-4},
    )
    results = run(tmp_path, scene)
    assert_near(stresses(results, "a"), np.diag([0, 0, -5e4]), 0.02, "stress")


def test_ties_hold_to_and_from_quadratic_tets(tmp_path):
    bodies = {
        "beam": bar("stvk", [3, 1, 1], order=2, material={"young": 1e8}),
        "weight": block("stiff", (0.8, 0.1, -SIDE), order=2, cells=(1, 1, 1)),
        "flag": sheet(0.04, 2, at=(0.5, 0.1, 0.2)),
    }
    constraints = {
        "wall": {"body": "beam", "where": "x < 1e-9"},
        "glue": {"body": "weight", "where": "z > -1e-9", "attach": "beam"},
        "pins": {"body": "flag", "attach": "beam"},
    }
    scene = {"gravity": GRAVITY, "bodies": bodies, "constraints": constraints, "time": static()}
    probes = {name: {"body": name, "at": [0.8, 0.1, 0]} for name in ("beam", "weight")}
    results = run(tmp_path, {**scene, "output": {"probes": probes}}, ranks=2)
    assert_near(results.history["glue.fz"][-1], G, 1e-4)
    assert_near(results.history["wall.fz"][-1], (41 + 0.2 * 0.08**2) * G, 1e-4)
    assert_near(results.vector("weight.u")[-1], results.vector("beam.u")[-1], 0.01)


def test_regions_in_series_stretch_by_their_own_moduli(tmp_path):
    mesh = write_tets(tmp_path / "cube.msh", *quadratic_cube(2))
    stiff = {**MATERIALS["corotated"], "young": 4e6, "poisson": 0}
    body = solid(mesh, material={"poisson": 0}, regions={"far": stiff})
    pull = {"pull": {"where": "x > 0.999", "traction": [1e4, 0, 0]}}
    results = run(tmp_path, alone(body, static(), mirrors(), pull, solver=TIGHT))
    x = results.mesh("a/points")[:, 0]
    exact = np.interp(x, [0, 0.5, 1], [0, 0.005, 0.00625])
    assert_near(results.field("a/displacement")[:, 0], exact, 1e-9)


def test_mirrored_copy_of_a_curved_mesh_deforms_as_its_image(tmp_path):
    mesh = write_tube(tmp_path / "tube.msh", 2)
    copies = [{"translate": [1, 0, 0]}, {"scale": [-1, 1, 1], "translate": [-1, 0, 0]}]
    scene = alone(
        solid(mesh, "neo-hookean", copies=copies, material={"surface_tension": 1e4}),
        static(),
        {"base": {"where": "z < 1e-9"}},
        {"squeeze": {"pressure": 5e4}},
        gravity=GRAVITY,
        solver=TIGHT,
    )
    first, second = np.split(run(tmp_path, scene).field("a/displacement"), 2)
    assert_near(second * [-1, 1, 1], first, 1e-9)


def test_order_2_raises_a_linear_file_to_the_quadratic_one_and_order_1_lowers_it(tmp_path):
    files = {
        1: write_tets(tmp_path / "1.msh", *cube_mesh(2, seed=1)),
        2: write_tets(tmp_path / "2.msh", *quadratic_cube(2, seed=1)),
    }
    bodies = {f"b{n}{order}": solid(files[n], order=order) for n in files for order in (1, 2)}
    scene = side_by_side(bodies, static(), {"w": {"where": "x < 1e-9"}}, gravity=GRAVITY)
    results = run(tmp_path, {**scene, "solver": TIGHT})
    for order in (1, 2):
        first, second = (
            results.field(f"b{n}{order}/position")[results.mesh(f"b{n}{order}/cells")]
            for n in files
        )
        assert_near(first, second, 1e-10)
    nodes = results.mesh("b12/points")[results.mesh("b12/cells")]
    assert_near(nodes[:, 4:], nodes[:, RESULT_EDGES].mean(axis=2), 1e-15)


def test_refined_mesh_keeps_its_curves_and_groups(tmp_path):
    mesh = write_tube(tmp_path / "tube.msh", 2)
    heavy = {"far": {**MATERIALS["linear"], "density": 3000}}
    bodies = {f"r{n}": solid(mesh, refine=n, regions=heavy) for n in (0, 1, 2)}
    results = run(tmp_path, side_by_side(bodies, static(), {"all": {}}, gravity=GRAVITY), ranks=2)
    weights = [results.history[f"all_{name}.fz"][-1] for name in bodies]
    assert_near(weights, weights[0], 1e-13)
    assert_near(weights[0], G * 1000 * np.pi / 4 * (1.25 + 3 * 1.75), 1e-3)
    assert results.mesh("r2/cells").shape == (48 * 64, 10)
    assert len(results.mesh("r2/points")) == 17**3


@pytest.mark.parametrize("name", ["generalized-alpha", "explicit"])
def test_ranks_agree_and_threads_change_no_bit(tmp_path, name):
    tube = solid(write_tube(tmp_path / "tube.msh", 2), "neo-hookean", refine=1)
    scene = cantilever(
        bar("mooney-rivlin", [8, 2, 2], order=2, transform={"translate": [0, 0, 0.001]}),
        bodies={"tube": tube},
        loads={
            "air": {"body": "tube", "wind": {"velocity": [9, "3 * z", 0], "drag": 5}},
            "push": {"body": "tube", "where": {"group": "far"}, "force": [100, 0, 0]},
        },
        obstacles={"floor": {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}},
        contact={"method": "penalty", "exclude": [["bar", "tube"]]},
        time={**TIMES[name], "step": 2e-4 if name == "explicit" else 0.02, "end": 0.06},
        solver={"tolerance": 1e-10},
        output={"probes": {"tip": {"fields": ["stress"]}}},
    )
    first = run(tmp_path, scene)
    assert first.history["floor.fz"][-1] > 0
    assert_same_results(first.folder, run(tmp_path, scene, threads=3).folder)
    for ranks in (2, 3):
        shared = run(tmp_path, scene, ranks=ranks)
        for body in ("bar", "tube"):
            for path in (f"{body}/points", f"{body}/cells"):
                assert np.array_equal(shared.mesh(path), first.mesh(path))
            for path in (f"{body}/displacement", f"{body}/stress"):
                assert_near(shared.field(path), first.field(path), 1e-7)
        assert_near(shared.field("tube/contact_force"), first.field("tube/contact_force"), 1e-7)
        for column in ("kinetic", "elastic", "wall.fz", "floor.fz", "tip.uz", "tip.sxx"):
            assert_near(shared.history[column], first.history[column], 1e-7)


def refusal(folder, points, cells, **options):
    scene = alone(solid(write_tets(folder / "bad.msh", points, cells)), {"step": 1, "end": 1})
    return error_of("run", write_scene(folder, scene), "-o", folder / "out", **options)


@pytest.mark.parametrize("ranks", [1, 2])
def test_folded_tet_is_named(tmp_path, ranks):
    points, cells = with_middles(np.vstack([np.zeros(3), np.eye(3)]), np.array([[0, 1, 2, 3]]))
    points[cells[0, 4]] = [0.2, 0, 0]
    message = refusal(tmp_path, points, cells, ranks=ranks)
    for words in ("scene.yaml:4: tet 1 of ", "bad.msh", "negative at (0, 0, 0)"):
        assert words in message


def test_quarter_point_tet_is_allowed(tmp_path):
    points, cells = with_middles(np.vstack([np.zeros(3), np.eye(3)]), np.array([[0, 1, 2, 3]]))
    points[cells[0, 4]] = [0.25, 0, 0]
    check(
        tmp_path, alone(solid(write_tets(tmp_path / "a.msh", points, cells)), {"step": 1, "end": 1})
    )


def test_neighbours_with_different_middles_are_named(tmp_path):
    points, cells = quadratic_cube(1)
    points = np.vstack([points, [0.5, 0.5, 0.5]])
    cells[0, 7] = len(points) - 1
    message = refusal(tmp_path, points, cells)
    assert "bad.msh" in message and "its neighbour has another" in message


def test_file_of_both_orders_is_refused(tmp_path):
    points, cells = quadratic_cube(1)
    assert "bad.msh" in refusal(tmp_path, points, [*cells[:3], *cells[3:, :4]])


@pytest.mark.parametrize(
    ("model", "order", "words"),
    [("kirchhoff-love", 2, "only a solid"), ("stvk", 3, "at most 2")],
)
def test_bad_order_is_refused(tmp_path, model, order, words):
    message = error_of("check", write_scene(tmp_path, free(bar(model, order=order))))
    assert "bodies.bar.order: " in message and words in message
