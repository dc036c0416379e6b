"""How accurate quadratic tets are: benchmarks, orders of convergence, and rubber."""

import shutil
import subprocess

import numpy as np
import pytest
from harness import run
from scenes import MATERIALS, SOLID_MODELS, lame, solid_response, static
from scipy.integrate import quad
from solids import (
    TIGHT,
    affine,
    assert_near,
    cube,
    mirrors,
    moduli,
    quadratic_cube,
    shape_functions,
    side_by_side,
    solid,
    stresses,
    work,
    write_tets,
    write_tube,
)

# A quarter of a plate 0.6 thick between two ellipses, in two layers so that it has a middle line.
THICK_PLATE = """
Point(1) = {0, 0, 0};
Point(2) = {2, 0, 0};  Point(3) = {3.25, 0, 0};  Point(4) = {0, 2.75, 0};  Point(5) = {0, 1, 0};
Line(1) = {2, 3};  Ellipse(2) = {3, 1, 3, 4};  Line(3) = {4, 5};  Ellipse(4) = {5, 1, 2, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
above[] = Extrude {0, 0, 0.3} {Surface{1};};
below[] = Extrude {0, 0, -0.3} {Surface{1};};
Physical Volume("plate") = {above[1], below[1]};
Physical Surface("top") = {above[0]};
Physical Surface("rim") = {above[3], below[3]};
Physical Curve("equator") = {2};
Field[1] = MathEval;
Field[1].F = "min(0.04 + 0.3 * sqrt((x - 2)^2 + y^2 + (z - 0.3)^2), 0.3)";
Background Field = 1;
"""


@pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")
def test_nafems_le10(tmp_path):
    (tmp_path / "plate.geo").write_text(THICK_PLATE)
    subprocess.run(["gmsh", "-3", "-order", "2", "plate.geo"], cwd=tmp_path, check=True)
    supports = {
        "rim": {"where": {"group": "rim"}, "displacement": [0, 0, "free"]},
        "equator": {"where": {"group": "equator"}, "displacement": ["free", "free", 0]},
    }
    scene = side_by_side(
        {"plate": solid("plate.msh", material={"young": 210e9})},
        static(),
        {**mirrors("xy"), **supports},
        {"press": {"where": {"group": "top"}, "pressure": 1e6}},
        output={"probes": {"d": {"at": [2, 0, 0.3], "fields": ["stress"]}}},
    )
    results = run(tmp_path, scene)
    found = results.history["d.syy"][-1]
    assert_near(found, -5.38e6, 0.02, f"{found:.4g} with {results.summary['cells']} tets")
    area = np.pi / 4 * (3.25 * 2.75 - 2)
    assert_near(results.history["equator_plate.fz"][-1], 1e6 * area, 1e-3)


WAVE = np.array([1.3, 0.9, -1.1])
PHASE = "({} * x + {} * y + {} * z)".format(*WAVE)


def manufactured(material):
    """The factors of sin(WAVE · x) in a displacement, and of cos(WAVE · x) in its stress. It
    swells so much that its pressure and its shear stress are alike."""
    mu, lam = lame(material)
    amplitude = 1e-3 * (np.cross(WAVE, [1, -2, 1.5]) + mu / lam * WAVE)
    slope = np.outer(amplitude, WAVE)
    return amplitude, mu * (slope + slope.T) + lam * np.trace(slope) * np.eye(3)


def wave_errors(results, body, amplitude, stress):
    """The root mean square errors of displacement and stress, at points all over each cell."""
    weights = shape_functions(np.random.default_rng(0).dirichlet(np.ones(4), 50))
    cells = results.mesh(f"{body}/cells")
    phase = weights @ results.mesh(f"{body}/points")[cells] @ WAVE
    expected = {
        "displacement": np.sin(phase)[..., None] * amplitude,
        "stress": np.cos(phase)[..., None] * stress.ravel(),
    }
    return [
        np.linalg.norm(weights @ results.field(f"{body}/{name}")[cells] - exact)
        / np.linalg.norm(exact)
        for name, exact in expected.items()
    ]


# With one pressure for each cell, as in rubber, theory promises an order less.
@pytest.mark.parametrize(("poisson", "order"), [(0.3, 3), (0.499, 2)])
@pytest.mark.parametrize("shape", ["straight", "curved"])
def test_order_of_convergence_to_a_manufactured_solution(tmp_path, shape, poisson, order):
    material = {**MATERIALS["linear"], "poisson": poisson}
    amplitude, stress = manufactured(material)
    if shape == "straight":
        bodies = {f"n{n}": cube(cells=n, order=2, material=material) for n in (4, 8)}
        held, loaded = "min(x, y, z, 1 - y, 1 - z) < 1e-9", "x > 1 - 1e-9"
        traction = [f"{row[0]} * cos{PHASE}" for row in stress]
    else:
        meshes = [write_tube(tmp_path / f"n{n}.msh", n) for n in (4, 8)]
        bodies = {mesh[:2]: solid(mesh, material=material) for mesh in meshes}
        held, loaded = "min(x, y, z, 1 - z, hypot(x, y) - 1) < 1e-9", "hypot(x, y) > 2 - 1e-9"
        traction = [f"({a} * x + {b} * y) / 2 * cos{PHASE}" for a, b, _ in stress]
    scene = side_by_side(
        bodies,
        static(),
        {"held": {"where": held, "displacement": [f"{a} * sin{PHASE}" for a in amplitude]}},
        {"pull": {"where": loaded, "traction": traction}},
        gravity=[f"{f / 1000} * sin{PHASE}" for f in stress @ WAVE],
        solver={"tolerance": 1e-8},
    )
    results = run(tmp_path, scene)
    coarse, fine = (wave_errors(results, body, amplitude, stress) for body in bodies)
    orders = np.log2(np.divide(coarse, fine))
    print(f"orders {orders}, errors {fine}")
    assert orders[0] > order - 0.1 and orders[1] > order - 1.1


@pytest.mark.parametrize("poisson", [0.3, 0.499])
def test_patch_of_uneven_tets_with_each_model(tmp_path, poisson):
    mesh = write_tets(tmp_path / "cube.msh", *quadratic_cube(2, seed=1))
    bodies = {m: solid(mesh, m, material=moduli(m, poisson)) for m in SOLID_MODELS}
    slope = np.array([[0.10, 0.04, -0.02], [-0.07, -0.05, 0.03], [0.01, 0.06, -0.04]])
    skin = {"where": "min(x, y, z, 1 - x, 1 - y, 1 - z) < 1e-9", "displacement": affine(slope)}
    results = run(tmp_path, side_by_side(bodies, static(), {"skin": skin}, solver=TIGHT))
    total = 0
    for name, body in bodies.items():
        energy, stress = solid_response(body["material"], np.eye(3) + slope)
        total += energy
        exact = results.mesh(f"{name}/points") @ slope.T
        assert_near(results.field(f"{name}/displacement"), exact, 1e-9)
        for field in ("stress", "cell_stress"):
            assert_near(results.field(f"{name}/{field}"), stress.ravel(), 1e-8)
    assert_near(results.history["elastic"][-1], total, 1e-10)
    assert_near(results.history["max_strain"][-1], np.linalg.norm(np.eye(3) + slope, 2) - 1, 1e-8)


@pytest.mark.parametrize(("poisson", "count", "share"), [(0.3, 2, 1e-8), (0.499, 6, 0.01)])
def test_pure_bending_at_nodes_and_probes(tmp_path, poisson, count, share):
    """Saint-Venant's solution is quadratic. So it is met exactly, unless a part of the pressure is
    one for each cell."""
    young, curvature, at = 1e6, 1e-3, (0.37, 0.61, 0.83)
    formulas = ["x * z", f"-{poisson} * y * z", f"-(x * x + {poisson} * (z * z - y * y)) / 2"]

    def exact(x, y, z):
        bent = [x * z, -poisson * y * z, -(x * x + poisson * (z * z - y * y)) / 2]
        return curvature * np.transpose(bent)

    mesh = write_tets(tmp_path / "cube.msh", *quadratic_cube(count, seed=2))
    scene = side_by_side(
        {"cube": solid(mesh, material={"poisson": poisson})},
        static(),
        {"wall": {"where": "x < 1e-9", "displacement": [f"{curvature} * {f}" for f in formulas]}},
        {"bend": {"where": "x > 1 - 1e-9", "traction": [f"{young * curvature} * z", 0, 0]}},
        solver=TIGHT,
        output={"probes": {"p": {"at": list(at), "fields": ["stress"]}}},
    )
    results = run(tmp_path, scene)
    points = results.mesh("cube/points")
    assert_near(results.field("cube/displacement"), exact(*points.T), share, "displacement")
    assert_near(results.vector("p.u")[-1], exact(*at), share, "probe")
    assert_near(
        stresses(results, "cube")[:, 0, 0], young * curvature * points[:, 2], share, "stress"
    )
    assert_near(results.history["p.sxx"][-1], young * curvature * at[2], share, "probe's stress")


def tube_under_pressure(folder, model, poisson, pressure, steps, count=4):
    """In plane strain."""
    body = solid(write_tube(folder / "tube.msh", count), model, material=moduli(model, poisson))
    scene = side_by_side(
        {"tube": body},
        static(steps),
        {**mirrors(), "lid": {"where": "z > 1 - 1e-9", "symmetry": [0, 0, 1]}},
        {"bore": {"where": "hypot(x, y) < 1 + 1e-9", "pressure": f"{pressure} * t"}},
    )
    return run(folder, scene)


@pytest.mark.parametrize("poisson", [0.3, 0.499, 0.49999])
def test_thick_cylinder_follows_lame(tmp_path, poisson):
    results = tube_under_pressure(tmp_path, "linear", poisson, 1, steps=1, count=6)
    outward = results.mesh("tube/points") * [1, 1, 0]
    squares = np.sum(outward**2, axis=1)
    exact = ((1 - 2 * poisson + 4 / squares) / 3 / 2e6)[:, None] * outward
    assert_near(results.field("tube/displacement"), exact, 0.005, f"{work(results)}, displacement")
    radial = np.einsum("ni,nj,n->nij", outward, outward, 1 / squares)
    plane = np.diag([1, 1, 0])
    stress = (
        np.diag([1, 1, 2 * poisson]) + (4 / squares)[:, None, None] * (plane - 2 * radial)
    ) / 3
    assert_near(stresses(results, "tube"), stress, 0.05, "stress")


def test_rubber_cantilever_bends_as_a_beam(tmp_path):
    """It is 20 times as long as thick, so that shear and the clamp change it by about 1 %."""
    box = {"box": {"min": [0, 0, 0], "max": [20, 1, 1], "cells": [40, 2, 2]}}
    scene = side_by_side(
        {"beam": solid(box, order=2, material={"poisson": 0.499})},
        static(),
        {"wall": {"where": "x < 1e-9"}},
        {"tip": {"where": "x > 20 - 1e-9", "force": [0, 0, 1]}},
        output={"probes": {"tip": {"at": [20, 0.5, 0.5]}}},
    )
    results = run(tmp_path, scene)
    assert_near(results.history["tip.uz"][-1], 20**3 / 3 / (1e6 / 12), 0.02, work(results))


@pytest.mark.parametrize("model", ["neo-hookean", "stable-neo-hookean", "mooney-rivlin"])
def test_rubber_tube_inflates_as_rivlin_found(tmp_path, model):
    """Without change of volume, the hoop stress exceeds the radial one by μ (λ² − λ⁻²)."""

    def pressure(bore):
        def slope(rest):
            square = 1 + (bore**2 - 1) / rest**2
            return 1e6 * (square - 1 / square) / square / rest

        return quad(slope, 1, 2)[0]

    results = tube_under_pressure(tmp_path, model, 0.499, pressure(1.6), steps=4)
    inner = np.hypot(*results.mesh("tube/points").T[:2]) < 1 + 1e-9
    bore = np.hypot(*results.field("tube/position")[inner].T[:2])
    assert_near(bore - 1, 0.6, 0.02, work(results))
    assert results.summary["steps"] == 4 and results.summary["newton"] <= 4 * 8


@pytest.mark.parametrize("poisson", [0.3, 0.499])
def test_bonded_block_is_squeezed_by_a_third_without_stalling(tmp_path, poisson):
    body = cube("neo-hookean", 5, order=2, material=moduli("neo-hookean", poisson))
    plates = {"plates": {"where": "min(z, 1 - z) < 1e-9", "displacement": [0, 0, "-t * z / 3"]}}
    results = run(tmp_path, side_by_side({"block": body}, static(5), plates))
    print(work(results))
    assert results.summary["steps"] == 5 and results.summary["newton"] <= 5 * 8
