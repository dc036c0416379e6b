"""Answers against references from outside Pliant."""

import numpy as np
import pytest
import scipy.linalg
from harness import ROOT, check, run
from numpy.testing import assert_allclose
from scenes import (
    FLOOR,
    GRAVITY,
    INTEGRATORS,
    MATERIALS,
    SHELL_MODELS,
    SOLID_MODELS,
    bar,
    cantilever,
    cube_mesh,
    density_of,
    free,
    lame,
    lumped_masses,
    merged,
    shell_energy,
    solid_response,
    static,
    write_gmsh,
)

# Computed with FEniCSx 0.11; the explicit rows agree with a Warp kernel to ten digits.
BLOCK_ROWS = [
    (20, 0.25, 0.02, 0.2, "tip", [-3.138553856e-2, 5.721092168e-3, -2.420179310e-1]),
    (20, 0, 5e-5, 0.2, "tip", [-3.091251404e-2, 6.089147436e-3, -2.405750802e-1]),
    pytest.param(
        100,
        0.25,
        0.02,
        0.2,
        "tip",
        [-3.543548e-2, 2.297478e-4, -2.573834e-1],
        marks=pytest.mark.long,
    ),
    pytest.param(
        100,
        0,
        5e-5,
        0.02,
        "near",
        [-3.519675677e-6, 1.040389078e-6, -1.686941323e-3],
        marks=pytest.mark.long,
    ),
]


@pytest.mark.parametrize(("cells", "beta", "step", "end", "probe", "expected"), BLOCK_ROWS)
def test_block(tmp_path, cells, beta, step, end, probe, expected):
    scene = cantilever(
        bar(cells=[cells, cells // 5, cells // 5], material={"poisson": 0.4}),
        constraints={"wall": {"where": "x < 1e-9"}},
        time={"integrator": "newmark", "beta": beta, "step": step, "end": end},
        output={
            "fields": [],
            "probes": {"tip": {"at": [1, 0.1, 0.1]}, "near": {"at": [0.2, 0.1, 0.1]}},
        },
    )
    found = run(tmp_path, scene, ranks=2).vector(f"{probe}.u")[-1]
    assert np.linalg.norm(found - expected) < 1e-5 * np.linalg.norm(expected)


@pytest.mark.parametrize("model", SOLID_MODELS)
def test_patch_of_uneven_tets_to_round_off(tmp_path, model):
    points, tets = cube_mesh(4, seed=1)
    mesh = write_gmsh(tmp_path / "cube.msh", points, [(1, tet) for tet in tets])
    slope = np.array([[0.10, 0.04, -0.02], [-0.07, -0.05, 0.03], [0.01, 0.06, 0.08]])
    skin = {
        "where": "min(x, y, z) < 1e-9 || max(x, y, z) > 1 - 1e-9",
        "displacement": [f"t * ({a} * x + {b} * y + {c} * z)" for a, b, c in slope],
    }
    scene = free(
        {"type": "solid", "mesh": mesh, "material": MATERIALS[model]},
        constraints={"skin": skin},
        time=static(),
        solver={"tolerance": 1e-15},
        output={"probes": {"tip": {"at": [0.3, 0.41, 0.77], "fields": ["stress"]}}},
    )
    results = run(tmp_path, scene, ranks=2)
    energy, stress = solid_response(MATERIALS[model], np.eye(3) + slope)
    assert_allclose(results.field("bar/displacement"), points @ slope.T, atol=1e-15)
    for field in ("bar/stress", "bar/cell_stress"):
        assert np.abs(results.field(field) - stress.ravel()).max() < 1e-13 * np.abs(stress).max()
    deviator = stress - np.trace(stress) / 3 * np.eye(3)
    von_mises = np.sqrt(1.5 * np.sum(deviator**2))
    assert_allclose(results.field("bar/von_mises"), von_mises, rtol=1e-12)

    last = {name: column[-1] for name, column in results.history.items()}
    assert last["elastic"] == pytest.approx(energy, rel=1e-12)
    assert last["bar.max_von_mises"] == pytest.approx(von_mises, rel=1e-12)
    assert last["max_strain"] == pytest.approx(np.linalg.norm(np.eye(3) + slope, 2) - 1, rel=1e-12)
    assert_allclose(results.vector("tip.u")[-1], slope @ [0.3, 0.41, 0.77], atol=1e-15)
    for name in ("xx", "yy", "zz", "xy", "yz", "xz"):
        assert last[f"tip.s{name}"] == pytest.approx(
            stress["xyz".index(name[0]), "xyz".index(name[1])], rel=1e-11
        )


@pytest.mark.parametrize("mesh", ["hat.msh", "paper.obj"])
def test_shell_energy_on_curved_and_creased_rest_shapes(tmp_path, mesh):
    material = {**MATERIALS["discrete-shell"], "k_bend": 0.01, "k_length": 3, "k_area": 200}
    body = {
        "type": "shell",
        "mesh": str(ROOT / "input" / "meshes" / mesh),
        "material": material,
        "initial": {"displacement": ["0.1 * y", "0.02 * sin(20 * x)", "2 * x * y"], "jitter": 1e-3},
    }
    scene = free(body, time={"step": 1e-6, "end": 1e-6}, output={"probes": None})
    results = run(tmp_path, scene, ranks=3)
    rest, now, cells = (
        results.mesh("bar/points"),
        results.field("bar/position", 0),
        results.mesh("bar/cells"),
    )
    assert results.history["elastic"][0] == pytest.approx(
        shell_energy(material, rest, now, cells), rel=1e-10
    )

    def edges(points):
        return (points[cells[:, 1:]] - points[cells[:, :1]]).transpose(0, 2, 1)

    stretch = np.linalg.norm(edges(now) @ np.linalg.pinv(edges(rest)), 2, axis=(1, 2)).max()
    assert results.history["max_strain"][0] == pytest.approx(stretch - 1, rel=1e-9)


# One free corner of one tet, moving along z: a mass ρ V / 4 on a spring (λ + 2μ) V.
OMEGA = np.sqrt(4 * (2 * lame(MATERIALS["linear"])[0] + lame(MATERIALS["linear"])[1]) / 1000)


def oscillator(folder, time, **body):
    mesh = write_gmsh(folder / "tet.msh", [[0, 0, 0], *np.eye(3)], [(1, [0, 1, 2, 3])])
    body = {"type": "solid", "mesh": mesh, "material": MATERIALS["linear"], **body}
    body["initial"] = {"displacement": [0, 0, "0.01 * z"], "velocity": [0, 0, "0.5 * z"]}
    scene = free(
        body, constraints={"base": {"where": "z < 0.5"}}, time=time, solver={"tolerance": 1e-12}
    )
    return merged(scene, {"output": {"history_every": 1, "probes": {"tip": {"at": [0, 0, 1]}}}})


@pytest.mark.parametrize(
    ("integrator", "order"),
    [
        (INTEGRATORS["explicit"], 2),
        (INTEGRATORS["newmark"], 2),
        ({"integrator": "newmark", "beta": 1 / 6}, 2),
        (INTEGRATORS["generalized-alpha"], 2),
        ({"integrator": "generalized-alpha"}, 2),
        (INTEGRATORS["backward-euler"], 1),
        ({"integrator": "newmark", "beta": 0, "gamma": 0.8}, 1),
    ],
)
def test_order_in_time_against_a_damped_oscillator(tmp_path, integrator, order):
    damping = {"mass": 3, "stiffness": 2e-3}
    motion = np.array([[0, 1], [-(OMEGA**2), -damping["mass"] - damping["stiffness"] * OMEGA**2]])
    errors = []
    for steps in (200, 400):
        time = {**integrator, "step": 0.1 / steps, "end": 0.1}
        history = run(tmp_path, oscillator(tmp_path, time, damping=damping)).history
        exact = [(scipy.linalg.expm(motion * t) @ [0.01, 0.5])[0] for t in history["time"]]
        errors.append(np.abs(history["tip.uz"] - exact).max())
    assert np.log2(errors[0] / errors[1]) == pytest.approx(order, abs=0.1)


@pytest.mark.parametrize("model", ["neo-hookean", "discrete-shell"])
@pytest.mark.parametrize("name", ["explicit", "newmark"])
def test_second_order_in_large_motion_with_a_moving_support(tmp_path, model, name):
    motion = {"rotate": {"axis": [0, 1, 0], "degrees": "2e5 * t^3"}}
    body = bar(model, damping={"stiffness": 1e-4})
    tips = []
    for step in (2e-4, 1e-4, 5e-5):
        scene = cantilever(
            body,
            constraints={"wall": {"motion": motion}},
            time={**INTEGRATORS[name], "step": step, "end": 0.04},
            solver={"tolerance": 1e-10},
        )
        tips.append(run(tmp_path, scene).field("bar/displacement"))
    ratio = np.linalg.norm(tips[0] - tips[1]) / np.linalg.norm(tips[1] - tips[2])
    assert np.log2(ratio) == pytest.approx(2, abs=0.1)


@pytest.mark.parametrize("gamma", [0.5, 0.9])
def test_stable_step_of_an_oscillator(tmp_path, gamma):
    time = {"integrator": "newmark", "beta": 0, "gamma": gamma, "step": "auto", "end": 1}
    limit = np.sqrt(2 / gamma) / OMEGA
    assert check(tmp_path, oscillator(tmp_path, time))["stable_step"] == pytest.approx(
        0.9 * limit, rel=1e-5
    )


@pytest.mark.parametrize(
    ("name", "model"),
    sorted(
        {
            (name, model)
            for name in INTEGRATORS
            for model in ("neo-hookean", "stvk", "discrete-shell")
        }
        | {(name, model) for name in ("explicit", "generalized-alpha") for model in SHELL_MODELS}
    ),
)
def test_tumbling_body_keeps_its_momentum(tmp_path, model, name):
    initial = {"velocity": [1, -2, 0.5], "angular_velocity": [3, 5, 7], "jitter": 1e-3}
    time = {**INTEGRATORS[name], "step": "auto" if name == "explicit" else 0.02, "end": 0.6}
    results = run(
        tmp_path, free(bar(model, initial=initial), time=time, output={"every": 0.1}), ranks=2
    )
    mass = lumped_masses(results, density_of(MATERIALS[model]))
    momentum = mass.sum() * np.array(initial["velocity"])
    assert np.abs(results.vector("p") - momentum).max() < 1e-12 * np.linalg.norm(momentum)

    spin = np.cross(
        results.field("bar/position"), mass[:, None] * results.field("bar/velocity")
    ).sum(axis=0)
    # The section's own angular momentum, m h² ω / 12, is in no frame. It may turn right round.
    section = mass.sum() * MATERIALS[model].get("thickness", 0) ** 2 / 12
    unseen = 2 * section * np.linalg.norm(initial["angular_velocity"])
    assert_allclose(results.vector("l")[-1], spin, rtol=1e-12, atol=unseen)
    if name == "explicit":
        assert np.abs(results.vector("l") - spin).max() < 1e-12 * np.linalg.norm(spin) + unseen


@pytest.mark.parametrize("model", ["neo-hookean", "discrete-shell"])
def test_energy_is_kept_through_a_bounce(tmp_path, model):
    scene = free(
        bar(
            model,
            transform={"rotate": {"axis": [0, 1, 0], "degrees": -20}, "translate": [0, 0, 0.05]},
        ),
        gravity=GRAVITY,
        obstacles=FLOOR,
        contact={"method": "penalty"},
        time={**INTEGRATORS["explicit"], "step": 2e-5, "end": 0.3},
        output={"history_every": 100, "probes": None},
    )
    history = run(tmp_path, scene).history
    total = sum(history[name] for name in ("kinetic", "elastic", "gravitational", "contact"))
    assert history["contact"].max() > 0
    assert np.ptp(total) < 1e-3 * history["kinetic"].max()
