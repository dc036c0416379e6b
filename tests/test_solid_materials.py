"""The solids' materials against closed forms, their way back from chaos, and surface tension."""

import numpy as np
import pytest
from harness import error_of, run, write_scene
from scenes import MATERIALS, SOLID_MODELS, bar, free, lame, solid_response, static
from scipy.optimize import brentq
from solids import (
    TIGHT,
    affine,
    assert_near,
    cube,
    mirrors,
    moduli,
    side_by_side,
    solid,
    stresses,
    work,
    write_octant,
)

EACH_MODEL = {f"{m}{order}": cube(m, order=order) for m in SOLID_MODELS for order in (1, 2)}
CURVE = {"output": {"every": 1 / 8}, "solver": TIGHT}


def with_free_sides(material, stretch, pulled):
    """The gradient that has `stretch` along so many axes, and no stress along the others."""

    def gradient(side):
        return np.diag([stretch] * pulled + [side] * (3 - pulled))

    return gradient(brentq(lambda s: solid_response(material, gradient(s))[1][2, 2], 0.45, 1.6))


@pytest.mark.parametrize(
    ("axes", "strain"), [("x", 0.8), ("x", -0.35), ("xy", 0.3), ("xy", -0.15)], ids=str
)
def test_uniaxial_and_biaxial_curves(tmp_path, axes, strain):
    pulls = {
        a: {
            "where": f"{a} > 1 - 1e-9",
            "displacement": [f"{strain} * t" if a == b else "free" for b in "xyz"],
        }
        for a in axes
    }
    results = run(tmp_path, side_by_side(EACH_MODEL, static(8), {**mirrors(), **pulls}, **CURVE))
    for name, body in EACH_MODEL.items():
        for frame in range(1, 9):
            gradient = with_free_sides(body["material"], 1 + strain * frame / 8, len(axes))
            stress = solid_response(body["material"], gradient)[1]
            area = 1 if name.startswith("linear") else gradient[1, 1] * gradient[2, 2]
            assert_near(stresses(results, name, frame), stress, 1e-8)
            assert_near(results.history[f"x_{name}.fx"][frame], stress[0, 0] * area, 1e-8)
            moved = results.mesh(f"{name}/points") @ gradient
            assert_near(results.field(f"{name}/position", frame), moved, 1e-8)


def test_shear_curves(tmp_path):
    shear = np.outer([1, 0, 0], [0, 1, 0])
    skin = {"where": "min(x, y, z, 1 - x, 1 - y, 1 - z) < 1e-9", "displacement": affine(shear, "t")}
    results = run(tmp_path, side_by_side(EACH_MODEL, static(8), {"skin": skin}, **CURVE))
    for name, body in EACH_MODEL.items():
        for frame in range(1, 9):
            stress = solid_response(body["material"], np.eye(3) + shear * frame / 8)[1]
            assert_near(stresses(results, name, frame), stress, 1e-8)
        if "neo-hookean" in name or "rivlin" in name:  # Rivlin's: linear, at any shear
            assert_near(stresses(results, name)[:, 0, 1], lame(body["material"])[0], 1e-8)


def test_nearly_incompressible_mooney_rivlin_follows_the_textbook_to_thrice_its_length(tmp_path):
    material = moduli("mooney-rivlin", 0.49999)
    pull = {"where": "x > 1 - 1e-9", "displacement": ["2 * t", "free", "free"]}
    body = cube("mooney-rivlin", order=2, material=material)
    results = run(tmp_path, side_by_side({"a": body}, static(8), {**mirrors(), "pull": pull}))
    stretch = 1 + 2 * results.history["time"]
    force = 2 * (material["c10"] + material["c01"] / stretch) * (stretch - stretch**-2)
    assert_near(results.history["pull_a.fx"], force, 1e-3)


def rigid_misfit(results, body):
    """How far any vertex is from the rest shape, turned but not mirrored to fit."""
    rest, now = results.mesh(f"{body}/points"), results.field(f"{body}/position")
    rest, now = rest - rest.mean(axis=0), now - now.mean(axis=0)
    left, _, right = np.linalg.svd(rest.T @ now)
    left[:, 2] *= np.linalg.det(left @ right)
    return np.abs(rest @ left @ right - now).max()


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("model", ["corotated", "stable-neo-hookean"])
@pytest.mark.parametrize("integrator", ["static", "backward-euler", "generalized-alpha"])
def test_scrambled_cube_regains_its_shape(tmp_path, model, order, integrator):
    """A coarse quadratic mesh of `corotated` can end in another equilibrium (docs/solids.md)."""
    cells = 2 if (model, order) == ("stable-neo-hookean", 2) else 4
    body = cube(model, cells, order=order, initial={"jitter": 1}, damping={"mass": 10})
    time = {"integrator": integrator, "step": 1 if integrator == "static" else 0.05, "end": 1}
    pin = {"pin": {"where": {"near": [0, 0, 0]}}} if integrator == "static" else {}
    results = run(tmp_path, side_by_side({"cube": body}, time, pin))
    corners = results.field("cube/position", 0)[results.mesh("cube/cells")[:, :4]]
    assert np.mean(np.linalg.det(corners[:, 1:] - corners[:, :1]) < 0) > 0.3
    print(f"{work(results)}, {rigid_misfit(results, 'cube'):.1g} from its shape")
    assert rigid_misfit(results, "cube") < 1e-3
    assert "warning" not in results.log


@pytest.mark.parametrize(("order", "count"), [(1, 8), (2, 3)])
def test_surface_tension_gives_a_ball_laplace_s_pressure(tmp_path, order, count):
    """It is an eighth, so the planes of symmetry must bear no tension."""
    material = {**moduli("neo-hookean", 0.45, mu=1), "surface_tension": 0.5}
    mesh = write_octant(tmp_path / "ball.msh", count, order)
    scene = side_by_side(
        {"ball": solid(mesh, "neo-hookean", material=material)}, static(), mirrors()
    )
    results = run(tmp_path, scene)
    skin = np.linalg.norm(results.mesh("ball/points"), axis=1) > 1 - 1e-9
    radius = np.linalg.norm(results.field("ball/position")[skin], axis=1).mean()
    pressures = -results.field("ball/cell_stress")[:, ::4].mean(axis=1)
    assert_near(pressures.mean(), 2 * 0.5 / radius, 0.02, "mean")
    if order == 2:
        assert_near(stresses(results, "ball"), -2 * 0.5 / radius * np.eye(3), 0.02, "each node")


@pytest.mark.parametrize("order", [1, 2])
def test_surface_tension_stores_its_area_and_pulls_along_the_skin(tmp_path, order):
    """Stretched by 1.5, the four sides gain an area of 2 and pull with their girth of 4."""
    bodies = {"dry": cube(order=order), "wet": cube(order=order, material={"surface_tension": 1e5})}
    stretch = {"displacement": ["0.5 * x", 0, 0]}
    ends = {"end": {"where": "x > 1 - 1e-9", **stretch}, "all": stretch}
    history = run(tmp_path, side_by_side(bodies, static(), ends)).history
    assert_near(history["end_wet.fx"][-1] - history["end_dry.fx"][-1], 4e5, 1e-12)
    bulk = solid_response(MATERIALS["linear"], np.diag([1.5, 1, 1]))[0]
    assert_near(history["elastic"][-1], 2 * bulk + 2e5, 1e-12)


@pytest.mark.parametrize("order", [1, 2])
def test_surface_tension_rounds_a_soft_cube(tmp_path, order):
    material = {**moduli("neo-hookean", 0.45, mu=1e3), "surface_tension": 500}
    body = cube("neo-hookean", 6 // order, order=order, material=material)
    results = run(tmp_path, side_by_side({"cube": body}, static(), mirrors()))
    skin = results.mesh("cube/points").max(axis=1) > 1 - 1e-9
    radii = np.linalg.norm(results.field("cube/position")[skin], axis=1)
    assert radii.max() / radii.min() < 0.85 * np.sqrt(3)


@pytest.mark.parametrize(
    ("model", "keys", "words"),
    [
        ("mooney-rivlin", {"c10": 1, "c01": -1}, ["material: ", "c10 + c01"]),
        ("mooney-rivlin", {"bulk": 0}, ["material.bulk: ", "above 0"]),
        ("mooney-rivlin", {"young": 1}, ["material.young: "]),
        ("corotated", {"poisson": 0.5}, ["material.poisson: ", "below 0.5"]),
        ("stvk", {"surface_tension": -1}, ["material.surface_tension: ", "at least 0"]),
        ("stvk", {"viscosity": -1}, ["material.viscosity: ", "at least 0"]),
        (
            "stvk",
            {"prony": [{"g": 0.7, "tau": 1}, {"g": 0.5, "tau": 2}]},
            ["material.prony: ", "add up to 1.2"],
        ),
        ("stvk", {"prony": [{"g": 0.5, "tau": 0}]}, ["material.prony", "tau: ", "above 0"]),
        ("stvk", {"prony": [{"g": -0.5, "tau": 1}]}, ["material.prony", "g: ", "at least 0"]),
        ("stvk", {"prony": [{"g": 0.5}]}, ["material.prony", "'tau' is missing"]),
        ("kirchhoff-love", {"prony": [{"g": 0.5, "tau": 1}]}, ["material.prony: ", "remove"]),
        ("discrete-shell", {"surface_tension": 1}, ["material.surface_tension: ", "remove"]),
        ("discrete-shell", {"viscosity": 1}, ["material.viscosity: ", "remove"]),
    ],
)
def test_bad_material_gets_one_message_with_its_place(tmp_path, model, keys, words):
    message = error_of("check", write_scene(tmp_path, free(bar(model, material=keys))))
    assert "scene.yaml:" in message and "bodies.bar." in message
    assert all(word in message for word in words), message
