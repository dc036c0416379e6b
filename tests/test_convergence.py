"""Newton's method and the time loop in any units, at round-off, and when a step fails."""

import re

import numpy as np
import pytest
from harness import Results, check, error_of, pliant, run, write_scene
from numpy.testing import assert_allclose
from scenes import (
    FLOOR,
    INTEGRATORS,
    MATERIALS,
    OWN_DAMPING,
    SHELL_MODELS,
    SOLID_MODELS,
    bar,
    cantilever,
    free,
    lumped_masses,
    merged,
    static,
)
from solids import moduli

# The other solids have the damping of `stvk`.
DAMPED_APART = ["linear", "stvk", "neo-hookean", *SHELL_MODELS]

# The power of length in each unit of the reference, if mass and time keep theirs.
LENGTH_POWERS = {
    "1": 0,
    "length": 1,
    "force": 1,
    "force × length": 2,
    "force/length": 0,
    "force/length²": -1,
    "force × time/length": 0,
    "force × time/length²": -1,
    "force × length × time": 2,
    "mass/length²": -2,
    "mass/length³": -3,
}


@pytest.fixture(scope="module")
def units():
    """For each model that the program has, the unit of each of its parameters."""
    sections = re.findall(r"^### `([\w-]+)`\n(.*?)(?=^#)", pliant("keys").stdout, re.M | re.S)
    return {
        model: dict(re.findall(r"^\| `(\w+)` .* \| (.+) \|$", text, re.M))
        for model, text in sections
    }


def test_every_model_has_a_material_here(units):
    """Rods and rigid bodies have no surface like the others', and so have tests of their own."""
    assert set(units) == {*MATERIALS, "elastic-rod", "rigid"}


def in_units(model, units, size, time):
    """A cantilever that sags onto a floor, with `size` units to the metre."""
    material = {
        k: v if k == "model" else v * size ** LENGTH_POWERS[units[k]]
        for k, v in {**MATERIALS[model], **OWN_DAMPING.get(model, {})}.items()
    }
    return cantilever(
        bar(model, material=material, transform={"scale": size}, damping={"stiffness": 1e-4}),
        gravity=[0, 0, -9.81 * size],
        constraints={"wall": {"where": f"x < {0.11 * size}"}},
        obstacles={"floor": {"plane": {"point": [0, 0, -0.01 * size], "normal": [0, 0, 1]}}},
        contact={"method": "penalty"},
        time=time,
        output={"probes": {"tip": {"at": [size, 0, 0]}}},
    )


@pytest.mark.parametrize("model", MATERIALS)
@pytest.mark.parametrize(
    "time",
    [{"step": 0.01, "end": 0.1}, {**INTEGRATORS["explicit"], "step": "auto", "end": 0.1}, static()],
)
def test_millimetres_and_metres_agree(tmp_path, units, model, time):
    metres, millimetres = (
        run(tmp_path, in_units(model, units[model], size, time)) for size in (1, 1000)
    )
    assert metres.history["floor.fz"][-1] > 0 or metres.history["min_gap"][-1] < 0.01
    assert_allclose(
        millimetres.field("bar/displacement") / 1000, metres.field("bar/displacement"), atol=1e-8
    )
    for count in ("steps", "newton", "krylov"):
        assert millimetres.summary[count] == pytest.approx(metres.summary[count], rel=0.05, abs=1)


@pytest.mark.parametrize("model", SOLID_MODELS)
@pytest.mark.parametrize("strain", [1e-6, 1e-12])
def test_steel_converges_at_a_tiny_strain(tmp_path, model, strain):
    scene = free(
        bar(model, material={**moduli(model, 0.3, 2e11 / 2.6), "density": 7850}),
        constraints={
            f"no_{a}": {"where": f"{a} < 1e-9", "symmetry": np.eye(3)[i].tolist()}
            for i, a in enumerate("xyz")
        },
        loads={"pull": {"where": "x > 0.999", "traction": [2e11 * strain, 0, 0]}},
        time=static(),
    )
    results = run(tmp_path, scene)
    assert_allclose(results.vector("tip.u")[-1] / strain, [1, -0.3 * 0.2, 0], atol=1e-5)
    assert results.summary["newton"] <= 4
    assert "round-off" not in results.log


def test_a_heavy_body_does_not_loosen_a_light_one(tmp_path):
    alone = cantilever(
        bar("discrete-shell", material={"areal_density": 0.1}), time={"step": 0.02, "end": 0.2}
    )
    steel = bar(
        material={"young": 2e11, "density": 7850},
        transform={"scale": 100, "translate": [0, 100, 0]},
    )
    both = merged(
        alone,
        {"bodies": {"steel": steel}, "constraints": {"rock": {"body": "steel", "where": "x < 1"}}},
    )
    assert_allclose(
        run(tmp_path, both).vector("tip.u"), run(tmp_path, alone).vector("tip.u"), atol=1e-7
    )


@pytest.mark.parametrize("model", MATERIALS)
@pytest.mark.parametrize("time", [{"step": 0.01, "end": 0.05}, static(2)])
def test_scene_at_rest_converges_at_once(tmp_path, model, time):
    turned = {"rotate": {"axis": [1, 2, 3], "degrees": 40}, "translate": [1e3, 0, 0]}
    scene = free(
        bar(model, transform=turned), constraints={"pin": {"where": {"near": [0, 0, 0]}}}, time=time
    )
    results = run(tmp_path, merged(scene, {"output": {"probes": None}}))
    assert results.summary["newton"] == 0
    assert not results.field("bar/displacement").any()


def test_unloaded_body_returns_to_rest_and_stays(tmp_path):
    load = {"where": "x > 0.99", "force": [0, 0, "-100 * (t < 0.3)"]}
    results = run(tmp_path, cantilever(bar(), gravity=None, loads={"push": load}, time=static(5)))
    assert abs(results.history["tip.uz"][2]) < 1e-8 * abs(results.history["tip.uz"][1])
    assert not results.history["newton"][3:].any()


@pytest.mark.parametrize("model", MATERIALS)
def test_tolerance_below_round_off_ends_with_a_note(tmp_path, model):
    results = run(tmp_path, cantilever(bar(model), solver={"tolerance": 1e-20}))
    assert results.log.count("is below round-off") == 1
    assert results.summary["steps"] == 5
    assert results.summary["newton"] <= 7 * 5


@pytest.mark.parametrize("every", [0, 0.1, 0.07, "auto"])
def test_steps_of_a_hundredth_to_five_are_exactly_500(tmp_path, every):
    scene = free(
        bar(cells=[1, 1, 1]), time={"step": 0.01, "end": 5}, output={"every": every, "fields": []}
    )
    results = run(tmp_path, scene)
    assert results.summary["steps"] == 500
    assert results.summary["time"] == 5
    assert_allclose(results.history["dt"][1:], 0.01, rtol=1e-11)
    spacing = {0: 5, "auto": 0.05}.get(every, every)
    assert_allclose(results.frame_times(), [*np.arange(0, 4.999, spacing), 5], rtol=1e-15)


def test_steps_shorten_evenly_to_land_on_frames(tmp_path):
    results = run(tmp_path, free(bar(), time={"step": 0.01, "end": 0.06}, output={"every": 0.025}))
    assert_allclose(results.history["dt"][1:], [0.025 / 3] * 6 + [0.01])
    assert list(results.frame_times()) == [0, 0.025, 2 * 0.025, 0.06]


def test_one_newton_step_is_exact_for_a_linear_solid(tmp_path):
    scene = cantilever(
        bar("linear"),
        constraints={"wall": {"displacement": [0, "t", 0]}},
        solver={"tolerance": 1e-10},
    )
    full, single = run(tmp_path, scene), run(tmp_path, scene, "--set", "solver.newton_steps=1")
    assert single.summary["newton"] == single.summary["steps"] == 5
    assert_allclose(single.field("bar/displacement"), full.field("bar/displacement"), atol=1e-10)


def test_one_newton_step_is_exact_while_contact_springs_stay_closed(tmp_path):
    slope = {"slope": {"plane": {"point": [0, 0, 0], "normal": [1, 2, 3]}}}
    springs = {"method": "penalty", "stiffness": 100, "distance": 2}
    scene = cantilever(bar("linear"), obstacles=slope, contact=springs, solver={"tolerance": 1e-10})
    full, single = run(tmp_path, scene), run(tmp_path, scene, "--set", "solver.newton_steps=1")
    on_skin = 7 * 3 * 3 - 5
    assert single.field("bar/contact_force").all(axis=1).sum() == on_skin
    assert_allclose(single.field("bar/displacement"), full.field("bar/displacement"), atol=1e-9)


# Linearised once, a step this long would turn the tets inside out.
CRUSHED = free(
    bar(),
    constraints={"wall": {"where": "x < 1e-9"}},
    time={"integrator": "backward-euler", "step": 0.02, "end": 0.1},
    solver={"newton_steps": 1},
    loads={"push": {"where": "x > 0.99", "force": ["-2e5 * (t < 0.021)", 0, 0]}},
)


def test_failed_step_is_cut_and_the_pieces_grow_again(tmp_path):
    results = run(tmp_path, CRUSHED, ranks=2)
    assert "so the step is cut" in results.log
    times, steps = results.history["time"], results.history["dt"][1:]
    assert steps.min() <= 0.01 and steps[-1] == pytest.approx(0.02)
    assert_allclose(np.diff(times), steps)
    assert all(np.isclose(times, planned).any() for planned in np.arange(6) * 0.02)


def test_without_retries_a_failed_step_ends_the_run(tmp_path):
    results = run(tmp_path, CRUSHED, "--set", "time.retries=0", ranks=2, expect=3)
    assert re.search(
        r"error: .* at t = 0.02 in body 'bar' at rest position \(.*\); lower time.step", results.log
    )
    assert results.summary["status"] == "failed"


@pytest.mark.parametrize(
    ("model", "damping"), [(m, 0) for m in MATERIALS] + [(m, 1e-2) for m in DAMPED_APART]
)
def test_stable_step_is_near_the_true_limit(tmp_path, model, damping):
    body = bar(model, initial={"jitter": 1e-6}, damping={"stiffness": damping})
    scene = cantilever(body, gravity=None, time={**INTEGRATORS["explicit"], "step": "auto"})
    stable = check(tmp_path, scene)["stable_step"]

    def at(factor, **options):
        time = {"step": factor * stable, "end": 2000 * factor * stable}
        return run(
            tmp_path,
            merged(scene, {"time": time, "output": {"every": time["end"] / 40}}),
            **options,
        )

    # Just past the limit, damping that weakens with the strain can keep the noise finite.
    stays_finite = damping and model in ("stvk", "neo-hookean", "discrete-shell")
    good, bad = at(0.999), at(3 if stays_finite else 1.25, expect=3, ranks=2)
    if stays_finite:
        assert at(1.25).history["elastic"].max() > 1e3 * good.history["elastic"][0]
    assert "warning" not in good.log
    assert good.history["elastic"].max() <= 1.001 * good.history["elastic"][0]
    assert f"is above the stable step {stable:.3g}" in bad.log
    assert bad.log.count("error: the motion blew up at t = ") == 1
    assert bad.frame_times()[-1] == bad.history["time"][-1] == bad.summary["time"]
    for frame in range(len(bad.frames)):
        assert np.isfinite(bad.field("bar/velocity", frame)).all()
    assert all(
        np.isfinite(column).all() for name, column in bad.history.items() if name != "min_gap"
    )


def test_conditionally_stable_implicit_run_that_blows_up_fails(tmp_path):
    time = {"integrator": "newmark", "beta": 0.01, "step": 0.05, "end": 5, "retries": 0}
    assert "blew up" in run(tmp_path, cantilever(bar("linear"), time=time), expect=3).log


@pytest.mark.parametrize("speed", [10, 20])
def test_automatic_step_follows_a_body_that_stiffens_on_impact(tmp_path, speed):
    scene = free(
        bar(cells=[12, 3, 3], initial={"velocity": [-speed, 0, 0]}),
        obstacles={"wall": {"plane": {"point": [-0.5, 0, 0], "normal": [1, 0, 0]}}},
        contact={"method": "penalty"},
        time={**INTEGRATORS["explicit"], "step": "auto", "end": 0.15},
        output={"history_every": 5},
    )
    history = run(tmp_path, scene, ranks=2).history
    total = history["kinetic"] + history["elastic"] + history["contact"]
    assert history["px"][-1] > 0
    assert total.max() < 1.1 * total[0]


def test_stage_that_ends_just_short_of_a_frame_leaves_no_sliver(tmp_path):
    stages = [{"integrator": "newmark", "step": 0.01, "end": end} for end in (0.33333, 0.4)]
    results = run(tmp_path, free(bar(), time=None, stages=stages, output={"every": "1/3"}))
    assert results.history["dt"][1:].min() > 0.009
    assert list(results.frame_times()) == [0, 0.33333, 0.4]


def test_flat_start_ends_without_a_hang_or_a_nan(tmp_path):
    def squeezed(model, share):
        body = bar(model, initial={"displacement": [0, 0, f"-{share} * z"]})
        time = {**INTEGRATORS["explicit"], "step": "auto"}
        return write_scene(tmp_path, free(body, time=time))

    assert "all but flat" in error_of("check", squeezed("neo-hookean", 0.9999999), expect=3)
    pliant("run", squeezed("stvk", 1), cwd=tmp_path)
    assert np.isfinite(Results(tmp_path / "scene.out").field("bar/stress", 0)).all()


def test_cube_that_slides_freely_between_two_planes_converges(tmp_path):
    lid = {
        "plane": {"point": [0, 0, 0.2], "normal": [0, 0, -1]},
        "motion": {"translate": [0, 0, "-0.12 * t"]},
    }
    cube = bar(cells=[3, 3, 3], transform={"scale": [0.2, 1, 1]})
    scene = free(
        cube,
        obstacles={**FLOOR, "lid": lid},
        contact={"method": "penalty"},
        time=static(4),
        output={"probes": None},
    )
    results = run(tmp_path, scene)
    assert results.summary["newton"] < 250
    assert results.history["floor.fz"][-1] == pytest.approx(
        -results.history["lid.fz"][-1], rel=1e-5
    )


def test_nonlinear_solid_swings_round_its_pins_into_balance(tmp_path):
    scene = cantilever(bar(), constraints={"wall": {"where": "x + z < 1e-9"}}, time=static())
    results = run(tmp_path, scene)
    center = np.average(results.field("bar/position"), axis=0, weights=lumped_masses(results, 1000))
    assert center[0] == pytest.approx(0, abs=1e-5)
    assert center[2] < -0.5
