"""`prony` and `viscosity` against closed forms, on any ranks, and across checkpoints."""

import numpy as np
import pytest
from folders import assert_same_results, checkpoints
from harness import pliant, run, write_scene
from scenes import INTEGRATORS, MATERIALS, SOLID_MODELS, bar, lame, solid_response, static
from scipy.integrate import solve_ivp
from solids import (
    affine,
    assert_near,
    cube,
    mirrors,
    moduli,
    side_by_side,
    solid,
    stresses,
    write_tube,
)
from test_restart import assert_close_states, change_ranks, resume_from_each

PRONY = [{"g": 0.3, "tau": 0.02}, {"g": 0.5, "tau": 0.1}]
SLOPE = np.array([[0.6, 0.5, 0], [-0.1, -0.2, 0.2], [0.1, 0, -0.25]])
SKIN = "min(x, y, z, 1 - x, 1 - y, 1 - z) < 1e-9"
MU, LAMBDA = lame(MATERIALS["linear"])
STEPS = {
    "static": {"integrator": "static", "step": 1e-3},
    "generalized-alpha": {"step": 1e-3},
    "newmark": {"integrator": "newmark", "step": 1e-3},
    "explicit": {**INTEGRATORS["explicit"], "step": 2e-4},
    "rk": {"integrator": "rk"},
}


def relaxation(time):
    return 1 - sum(term["g"] * (1 - np.exp(-time / term["tau"])) for term in PRONY)


def relaxed(model, time):
    """The material with the same bulk modulus, and what is left of its shear modulus."""
    mu, bulk = MU * relaxation(time), LAMBDA + 2 * MU / 3
    return {"model": model, **moduli(model, (3 * bulk - 2 * mu) / (6 * bulk + 2 * mu), mu)}


@pytest.mark.parametrize("size", [1e-6, 1], ids=["small", "finite"])
@pytest.mark.parametrize("name", STEPS)
def test_shear_modulus_relaxes_under_a_fixed_strain(tmp_path, name, size):
    strained = affine(size * SLOPE)
    bodies = {
        f"{m}{order}": cube(
            m, order=order, material={"prony": PRONY}, initial={"displacement": strained}
        )
        for m in SOLID_MODELS
        for order in (1, 2)
    }
    time = {**STEPS[name], "end": 0.2}
    scene = side_by_side(bodies, time, {"skin": {"where": SKIN}}, output={"every": 0.04})
    results = run(tmp_path, scene)
    for body, given in bodies.items():
        for frame, now in enumerate(results.frame_times()):
            material = relaxed(given["material"]["model"], now)
            expected = solid_response(material, np.eye(3) + size * SLOPE)[1]
            assert_near(stresses(results, body, frame), expected, 1e-6)


@pytest.mark.parametrize("name", STEPS)
def test_stress_under_a_steady_shearing_is_the_integral_of_the_relaxation(tmp_path, name):
    material = {"prony": PRONY, "viscosity": 0.002 * MU}
    shear = ["1e-4 * t * y", 0, 0]
    bodies = {
        f"{m}{order}": cube(m, order=order, material=material)
        for m in SOLID_MODELS
        for order in (1, 2)
    }
    time = {**STEPS[name], "end": 0.1}
    scene = side_by_side(bodies, time, {"all": {"displacement": shear}}, output={"every": 0.02})
    results = run(tmp_path, scene)
    for frame, now in list(enumerate(results.frame_times()))[1:]:
        lost = sum(p["g"] * (now + p["tau"] * np.expm1(-now / p["tau"])) for p in PRONY)
        for body in bodies:
            found = stresses(results, body, frame)[:, 0, 1]
            assert_near(found, 1e-4 * MU * (now - lost + 0.002), 1e-4)


@pytest.mark.parametrize("poisson", [0.3, 0.499])
def test_creep_under_a_steady_pull(tmp_path, poisson):
    """The shear compliance of Kelvin and Voigt's solid, and of the standard one."""
    kinds = {"kelvin": {"viscosity": 0.2e6}, "standard": {"prony": [{"g": 0.6, "tau": 0.1}]}}
    bodies = {
        f"{kind}{order}": cube("stvk", order=order, material={**moduli("stvk", poisson), **keys})
        for kind, keys in kinds.items()
        for order in (1, 2)
    }
    pull = {"pull": {"where": "x > 1 - 1e-9", "traction": [1, 0, 0]}}
    scene = side_by_side(bodies, static(250), mirrors(), pull, output={"every": 0.2})
    results = run(tmp_path, scene)
    for frame, now in list(enumerate(results.frame_times()))[1:]:
        compliance = {"kelvin": -np.expm1(-now / 0.2), "standard": 2.5 - 1.5 * np.exp(-4 * now)}
        for body in bodies:
            along, across, _ = results.field(f"{body}/displacement", frame)[7]
            assert_near(along - across, compliance[body[:-1]] / 2e6, 0.01, body)
            assert_near(stresses(results, body, frame), np.diag([1, 0, 0]), 1e-4)


@pytest.mark.parametrize("order", [1, 2])
def test_viscosity_adds_to_the_second_piola_stress_and_ignores_a_turn(tmp_path, order):
    body = cube("neo-hookean", order=order, material={"viscosity": 1e5})
    turn = {"rotate": {"axis": [1, 2, 3], "degrees": "90 * t"}}
    scene = side_by_side({"sheared": body, "turned": body}, {**STEPS["explicit"], "end": 1})
    scene["constraints"] = {
        "shear": {"body": "sheared", "displacement": affine(SLOPE, "t")},
        "turn": {"body": "turned", "motion": turn},
    }
    results = run(tmp_path, scene)
    gradient = np.eye(3) + SLOPE
    viscous = 1e5 * gradient @ (gradient.T @ SLOPE + SLOPE.T @ gradient) @ gradient.T
    elastic = solid_response(body["material"], gradient)[1]
    assert_near(stresses(results, "sheared"), elastic + viscous / np.linalg.det(gradient), 1e-4)
    assert np.abs(stresses(results, "turned")).max() < 1e-4 * 1e5


def shear_wave(material, times):
    """The amplitude of sin(π x / 2), from rest with a unit speed."""
    rate = (np.pi / 2) ** 2 / 1000
    shares, taus = (np.array([p[key] for p in material.get("prony", [])]) for key in ("g", "tau"))

    def slope(_, state):
        u, v, trails = state[0], state[1], state[2:]
        force = MU * (u - shares @ trails) + material.get("viscosity", 0) * v
        return [v, -rate * force, *((u - trails) / taus)]

    start = [0, 1, *np.zeros(len(taus))]
    return solve_ivp(slope, (0, times[-1]), start, t_eval=times, rtol=1e-9, atol=1e-12).y[0]


@pytest.mark.parametrize("name", [name for name in STEPS if name != "static"])
@pytest.mark.parametrize("material", [{"viscosity": 2000}, {"prony": PRONY}], ids=["eta", "prony"])
def test_shear_wave_dies_away_at_the_right_rate(tmp_path, name, material):
    start = {"velocity": [0, "1e-3 * sin(pi / 2 * x)", 0]}
    bodies = {
        f"order{order}": bar("stvk", [n, 1, 1], order=order, material=material, initial=start)
        for order, n in ((1, 24), (2, 10))
    }
    holds = {"wall": {"where": "x < 1e-9"}, "across": {"displacement": [0, "free", 0]}}
    probes = {body: {"body": body, "at": [1, 0.1, 0.1]} for body in bodies}
    time = {**STEPS[name], "end": 0.4, **({"step": "auto"} if name == "explicit" else {})}
    output = {"every": 0.02, "fields": [], "probes": probes}
    history = run(tmp_path, side_by_side(bodies, time, holds, output=output)).history
    for body in bodies:
        assert_near(history[f"{body}.uy"], 1e-3 * shear_wave(material, history["time"]), 0.01, body)


@pytest.mark.parametrize("model", SOLID_MODELS)
def test_ringing_body_loses_energy_and_keeps_its_momentum(tmp_path, model):
    start = {"velocity": ["1 + 8 * x", "4 * x * x", 0]}
    body = bar(model, [3, 1, 1], order=2, material={"prony": PRONY}, initial=start)
    time = {**INTEGRATORS["explicit"], "step": 1e-4, "end": 0.3}
    results = run(tmp_path, side_by_side({"bar": body}, time, output={"history_every": 50}))
    total = results.history["kinetic"] + results.history["elastic"]
    assert results.history["elastic"].min() >= 0
    assert np.diff(total).max() < 0
    assert_near(results.vector("p"), results.vector("p")[0], 1e-12)
    if model != "linear":
        assert_near(results.vector("l"), results.vector("l")[0], 1e-12)


def test_relaxed_body_stores_the_energy_of_its_long_term_moduli(tmp_path):
    bodies = {m: cube(m, order=2, material={"prony": PRONY}) for m in SOLID_MODELS}
    ramp = {"all": {"displacement": affine(SLOPE, "min(t, 1)")}}
    history = run(tmp_path, side_by_side(bodies, {**static(4), "end": 4}, ramp)).history
    energies = [solid_response(relaxed(m, np.inf), np.eye(3) + SLOPE)[0] for m in SOLID_MODELS]
    assert_near(history["elastic"][-1], sum(energies), 1e-9)


def busy_scene(folder, time):
    """All that has a memory, in regions, on straight and curved tets of both orders."""
    near = {**MATERIALS["mooney-rivlin"], "bulk": 2e7, "prony": PRONY, "surface_tension": 1e4}
    tube = solid(
        write_tube(folder / "tube.msh", 2),
        "corotated",
        material={"viscosity": 3e3, "prony": PRONY[:1]},
        regions={"near": near},
    )
    material = {"viscosity": 1e3, "prony": PRONY, "surface_tension": 1e3}
    bodies = {f"bar{n}": bar(cells=[5, 1, 1], order=n, material=material) for n in (1, 2)}
    return side_by_side(
        {"tube": tube, **bodies},
        time,
        {"wall": {"where": "x < 1e-9", "displacement": [0, "0.02 * sin(20 * t)", 0]}},
        {"blow": {"where": "z < 1e-9", "pressure": "2e4 * t"}},
        gravity=[0, 0, -1],
        solver={"tolerance": 1e-10},
        output={"every": 0.02},
        checkpoint={"every": 0.04, "keep": 9},
    )


@pytest.mark.parametrize("name", ["static", "generalized-alpha", "explicit"])
def test_memory_resumes_to_the_bit_and_on_other_ranks(tmp_path, name):
    step = "auto" if name == "explicit" else 0.01
    scene = write_scene(tmp_path, busy_scene(tmp_path, {**STEPS[name], "step": step, "end": 0.08}))
    through = tmp_path / "through"
    pliant("run", scene, "-o", through, ranks=2)
    resume_from_each(scene, through, ranks=2, threads=2)
    last = change_ranks(scene, checkpoints(through)[0], (0.06, 0.08))
    assert_close_states(checkpoints(through)[-1], last, 1e-7)


def test_stages_of_every_kind_agree_on_any_ranks_and_resume(tmp_path):
    kinds = ["static", "explicit", "newmark", "static", "rk", "generalized-alpha"]
    stages = [
        {**STEPS[kind], "step": 1e-4 if kind == "explicit" else 0.01, "end": 0.02 * (k + 1)}
        for k, kind in enumerate(kinds)
    ]
    scene = {**busy_scene(tmp_path, stages), "checkpoint": {"every": 0.02, "keep": 9}}
    alone = run(tmp_path, scene)
    resume_from_each(tmp_path / "scene.yaml", alone.folder)
    assert_same_results(alone.folder, run(tmp_path, scene, threads=3).folder)
    for ranks in (2, 3):
        shared = run(tmp_path, scene, ranks=ranks)
        for body in scene["bodies"]:
            for path in (f"{body}/displacement", f"{body}/stress"):
                assert_near(shared.field(path), alone.field(path), 1e-7)
        for column in ("kinetic", "elastic", "gravitational", "py", "lx", "wall_tube.fy"):
            assert_near(shared.history[column], alone.history[column], 1e-7)
