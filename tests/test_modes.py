"""`pliant modes` against the theory of beams, plates and spheres, and against a dense solver."""

import itertools

import h5py
import numpy as np
import plates
import pytest
import rods
import scipy.linalg
from contact_scenes import brick
from harness import ROOT, error_of, pliant, run, write_scene
from numpy.testing import assert_allclose
from rigid_scenes import cuboid
from scenes import MATERIALS, cube_mesh, lame, merged
from solids import assert_near, cube, quadratic_cube, solid, write_tets

STEEL = {"model": "linear", "young": 200e9, "poisson": 0.3, "density": 8000}
CLAMPED_ROOTS = np.array([1.875104, 4.694091, 7.854757])  # of cos β cosh β = −1
FREE_ROOT = 4.730041  # of cos β cosh β = 1
STIRRED = "bodies.b.initial.displacement=[1e-30, 0, 0]"  # which rules CG out
WALL = {"wall": {"where": "x < 1e-9"}}


class Modes:
    def __init__(self, folder, scene, count, *arguments, **options):
        self.folder = folder / f"modes{len(list(folder.glob('modes*.out')))}.out"
        path = write_scene(folder, scene) if isinstance(scene, dict) else scene
        process = pliant("modes", path, "-n", count, "-o", self.folder, *arguments, **options)
        self.log = process.stdout + process.stderr
        header, *rows = (self.folder / "modes.csv").read_text().splitlines()
        numbers, self.hz = np.loadtxt(rows, delimiter=",", ndmin=2).T
        assert header == "mode,frequency_hz"
        assert numbers.tolist() == list(range(1, count + 1))
        self.frames = sorted((self.folder / "frames").glob("*.h5"))

    def shape(self, number, body="b", field="displacement"):
        with h5py.File(self.frames[number]) as file:
            return file[f"{body}/{field}"][...]

    def mesh(self, path):
        with h5py.File(self.folder / "mesh.h5") as file:
            return file[path][...]


def beam(cells=(20, 1, 1), **keys):
    box = {"min": [0, 0, 0], "max": [1, 0.02, 0.03], "cells": list(cells)}
    return {"type": "solid", "order": 2, "mesh": {"box": box}, "material": STEEL, **keys}


def bending_hz(roots, rigidity, mass):
    return np.square(roots) * np.sqrt(rigidity / mass) / (2 * np.pi)


def beam_hz(root, depth):
    return bending_hz(root, STEEL["young"] * depth**2 / 12, STEEL["density"])


def test_a_cantilever_swings_as_theory_says(tmp_path):
    modes = Modes(tmp_path, {"bodies": {"b": beam()}, "constraints": WALL}, 4)
    expected = [beam_hz(root, depth) for root in CLAMPED_ROOTS[:2] for depth in (0.02, 0.03)]
    print("cantilever", modes.hz / expected - 1)
    assert_allclose(modes.hz, expected, rtol=0.01)
    x, beta = modes.mesh("b/points")[:, 0], CLAMPED_ROOTS[0]
    sigma = (np.cosh(beta) + np.cos(beta)) / (np.sinh(beta) + np.sin(beta))
    curve = np.cosh(beta * x) - np.cos(beta * x) - sigma * (np.sinh(beta * x) - np.sin(beta * x))
    sway = modes.shape(0)[:, 1]
    assert_near(2 * sway / sway[x.argmax()], curve, 0.01)


def test_a_free_beam_has_six_zero_modes(tmp_path):
    modes = Modes(tmp_path, {"bodies": {"b": beam()}}, 8)
    assert modes.hz[:6].tolist() == [0] * 6
    assert_allclose(modes.hz[6:], [beam_hz(FREE_ROOT, depth) for depth in (0.02, 0.03)], rtol=0.01)


@pytest.mark.long
@pytest.mark.parametrize("constraints", [{}, WALL], ids=["free", "held"])
def test_both_solvers_agree_on_a_large_body_with_a_softer_region(tmp_path, constraints):
    mesh = write_tets(tmp_path / "cube.msh", *quadratic_cube(11))
    body = {"type": "solid", "mesh": mesh, "material": STEEL}
    body["regions"] = {"far": {**STEEL, "young": 3e9, "density": 1000}}
    scene = {"bodies": {"b": body}, "constraints": constraints}
    by_cg = Modes(tmp_path, scene, 8, "--", "-eps_view", ranks=2)
    assert "type: gd" in by_cg.log
    assert (by_cg.hz == 0).sum() == (0 if constraints else 6)
    assert_allclose(by_cg.hz, Modes(tmp_path, scene, 8, "--set", STIRRED).hz, rtol=1e-5)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_free_body_gives_all_its_modes(tmp_path, ranks):
    points, tets = cube_mesh(1)
    scene = {"bodies": {"b": solid(write_tets(tmp_path / "cube.msh", points, tets))}}
    expected = dense_frequencies(points, tets, MATERIALS["linear"], np.zeros((8, 3), bool))
    for count in (23, 24):
        assert_allclose(Modes(tmp_path, scene, count, ranks=ranks).hz[6:], expected[6:count], 1e-7)
    assert_allclose(Modes(tmp_path, scene, 2, "--near", 1e30).hz, expected[-2:], 1e-6)


def test_a_squeezed_bar_has_its_most_unstable_modes_first(tmp_path):
    squeezed = {"displacement": ["-0.1 * x", "0.028 * y", "0.028 * z"]}
    body = beam(material={**STEEL, "model": "stvk"}, initial=squeezed)
    scene = {"bodies": {"b": body}, "constraints": {"ends": {"where": "abs(x - 0.5) > 0.4999"}}}
    many = Modes(tmp_path, scene, 40)
    assert many.hz[0] < 0 < many.hz[-1]
    assert "not stable" in many.log
    for count in (1, 4, 5):
        assert_allclose(Modes(tmp_path, scene, count).hz, many.hz[:count], rtol=1e-7)


def test_a_start_out_of_balance_is_warned_of(tmp_path):
    drop = cube("neo-hookean", material={"surface_tension": 1e3})
    assert "out of balance" in Modes(tmp_path, {"bodies": {"b": drop}}, 1).log


def dense_frequencies(points, tets, material, held):
    """Of linear tets with lumped masses."""
    mu, lam = lame(material)
    stiffness, mass = np.zeros((len(points), 3) * 2), np.zeros(len(points))
    for tet in tets:
        corners = np.column_stack([np.ones(4), points[tet]])
        volume, slopes = abs(np.linalg.det(corners)) / 6, np.linalg.inv(corners)[1:].T
        mass[tet] += material["density"] * volume / 4
        for (m, a), (n, b) in itertools.product(zip(tet, slopes, strict=True), repeat=2):
            block = lam * np.outer(a, b) + mu * (np.outer(b, a) + a @ b * np.eye(3))
            stiffness[m, :, n] += volume * block
    free = ~held.ravel()
    matrix = stiffness.reshape(free.size, -1)[np.ix_(free, free)]
    return np.sqrt(scipy.linalg.eigvalsh(matrix, np.diag(mass.repeat(3)[free])).clip(0)) / 2 / np.pi


@pytest.mark.parametrize("ranks", [1, 3])
@pytest.mark.parametrize("model", ["linear", "mooney-rivlin"])
def test_every_mode_of_a_small_mesh_is_that_of_a_dense_solver(tmp_path, model, ranks):
    points, tets = cube_mesh(2, seed=1)
    held = np.column_stack([points[:, 0] < 1e-9] * 2 + [points[:, 2] < 1e-9])
    constraints = {
        "side": {"where": "x < 1e-9", "displacement": [0, 0, "free"]},
        "base": {"where": "z < 1e-9", "symmetry": [0, 0, 1]},
    }
    body = solid(write_tets(tmp_path / "cube.msh", points, tets), model)
    scene = {"bodies": {"b": body}, "constraints": constraints}
    expected = dense_frequencies(points, tets, MATERIALS[model], held)
    assert_allclose(Modes(tmp_path, scene, len(expected), ranks=ranks).hz, expected, rtol=1e-7)
    near = Modes(tmp_path, scene, 5, "--near", 1.001 * expected[30], ranks=ranks).hz
    nearest = np.abs(expected - 1.001 * expected[30]).argsort()[:5]
    assert_allclose(near, expected[np.sort(nearest)], rtol=1e-7)
    message = error_of("modes", tmp_path / "scene.yaml", "-n", len(expected) + 1, ranks=ranks)
    assert "scene.yaml:" in message
    assert f"only {len(expected)} unknowns" in message


def write_hollow_sphere(path, count=4):
    """Eight mirrored octants of a cube without its core, with each of its shells made round."""
    points, cells = quadratic_cube(count)
    cells = cells[points[cells].mean(axis=1).max(axis=1) > 1 / count]
    shell = points.max(axis=1, keepdims=True).clip(1e-30)
    directions = np.tan(np.pi / 4 * points / shell)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-30)
    octant = (1.8 * (6 / 1.8) ** ((count * shell - 1) / (count - 1)) * directions)[cells]
    nodes = np.vstack([octant * signs for signs in itertools.product((1, -1), repeat=3)])
    points, cells = np.unique(nodes.reshape(-1, 3).round(12) + 0, axis=0, return_inverse=True)
    return write_tets(path, points, cells.reshape(-1, 10))


def test_the_hollow_sphere_of_nafems_fv42_breathes_at_its_frequency(tmp_path):
    body = {"type": "solid", "mesh": write_hollow_sphere(tmp_path / "a.msh"), "material": STEEL}
    modes = Modes(tmp_path, {"bodies": {"b": body}}, 6, "--near", 370)
    points = modes.mesh("b/points")
    outward = points / np.linalg.norm(points, axis=1, keepdims=True)
    radial = [
        hz
        for k, hz in enumerate(modes.hz)
        if abs((modes.shape(k) * outward).sum())
        > 0.99 * np.linalg.norm(modes.shape(k), axis=1).sum()
    ]
    print("FV42", radial)
    assert radial == [pytest.approx(369.91, rel=0.005)]


def test_a_supported_plate_rings_as_theory_says(tmp_path):
    scene = plates.shell(plates.grid([40, 40], 1), plates.material(poisson=0.3))
    modes = Modes(tmp_path, {**scene, "constraints": {"rim": {"where": plates.RIM}}}, 4, ranks=2)
    waves = np.pi * np.sqrt([2, 5, 5, 8])
    expected = bending_hz(waves, plates.rigidity(0.3), plates.DENSITY * plates.THICKNESS)
    print("plate", modes.hz / expected - 1)
    assert_allclose(modes.hz, expected, rtol=0.01)


def test_a_clamped_strip_swings_as_a_beam(tmp_path):
    scene = plates.shell(plates.grid([40, 4]), constraints=plates.WALL)
    expected = bending_hz(CLAMPED_ROOTS[:2], plates.rigidity(), plates.DENSITY * plates.THICKNESS)
    assert_allclose(Modes(tmp_path, scene, 2).hz, expected, rtol=0.01)


@pytest.mark.parametrize("inextensible", [False, True])
def test_a_clamped_rod_swings_two_ways_and_twists(tmp_path, inextensible):
    scene = rods.clamped(rods.rod(100, material={"inextensible": inextensible}))
    modes = Modes(tmp_path, scene, 9, ranks=2)
    bends = bending_hz(CLAMPED_ROOTS, rods.EI, rods.MASS).repeat(2)
    print("rod", modes.hz[:6] / bends - 1)
    assert_allclose(modes.hz[:6], bends, rtol=0.01)
    assert modes.hz[8] == pytest.approx(np.sqrt(rods.SHEAR / rods.DENSITY) / 4, rel=0.01)


def test_a_stretched_string_sounds_its_harmonics(tmp_path):
    body = rods.rod(100, material={"radius": 1e-4}, initial={"displacement": ["x / 1000", 0, 0]})
    ends = {"ends": {"where": {"ends": "both"}}, "spin": {"where": rods.FIRST, "clamp": True}}
    lowest = np.sqrt(1e-3 * rods.YOUNG / rods.DENSITY) / 2
    modes = Modes(tmp_path, rods.alone(body, constraints=ends), 4)
    assert "warning" not in modes.log
    assert_allclose(modes.hz, lowest * np.array([1, 1, 2, 2]), rtol=0.01)


FREE_BODIES = {
    "solid": cube("neo-hookean", 2),
    "shell": plates.shell(plates.grid([8, 4]))["bodies"]["s"],
    "rod": rods.rod(30, rods.COIL),
    "rigid": cuboid([0.1, 0.2, 0.3]),
    "reduced": cube("stvk", 2, reduce={"modes": 5, "derivatives": False}),
}


def apart(names):
    return {
        name: merged(FREE_BODIES[name], {"transform": {"translate": [0, 3 * k, 0]}})
        for k, name in enumerate(names)
    }


def test_each_free_body_adds_six_zeros_and_its_own_modes(tmp_path):
    together = Modes(tmp_path, {"bodies": apart(FREE_BODIES)}, 40, ranks=3).hz
    assert together[:30].tolist() == [0] * 30
    own = [Modes(tmp_path, {"bodies": apart([name])}, 16).hz[6:] for name in ("shell", "rod")]
    own.append(Modes(tmp_path, {"bodies": apart(["solid"])}, 16).hz[6:])
    own.append(own[-1][:5])
    assert_allclose(together[30:], np.sort(np.concatenate(own))[:10], rtol=1e-6)


def test_a_weight_tied_to_a_rod_lowers_its_pitch(tmp_path):
    side, density = 0.004, 1e8
    weight = cuboid([side] * 3, (1, 0, 0), density=density)
    tie = {"tie": {"body": "rod", "where": rods.LAST, "attach": "weight", "clamp": True}}
    scene = rods.clamped(rods.rod(100), {"wall": {"body": "rod"}, **tie}, bodies={"weight": weight})
    swung = density * side**3 + 33 / 140 * rods.MASS  # Rayleigh's estimate
    expected = np.sqrt(3 * rods.EI / swung) / (2 * np.pi)
    assert_allclose(Modes(tmp_path, scene, 2, ranks=2).hz, expected, rtol=0.01)


def test_two_halves_that_are_tied_swing_as_one_beam(tmp_path):
    halves = {
        name: brick([x, 0, 0], [x + 0.5, 0.02, 0.03], cells=(10, 1, 1), order=2, material=STEEL)
        for name, x in (("a", 0), ("b", 0.5))
    }
    constraints = {
        "wall": {"body": "a", "where": "x < 1e-9"},
        "glue": {"body": "b", "where": "x < 0.5001", "attach": "a"},
    }
    modes = Modes(tmp_path, {"bodies": halves, "constraints": constraints}, 2, ranks=2)
    assert_allclose(modes.hz, [beam_hz(CLAMPED_ROOTS[0], d) for d in (0.02, 0.03)], rtol=0.01)


def test_shapes_are_the_same_on_any_ranks_even_where_frequencies_are_equal(tmp_path):
    scene = {"bodies": {"b": cube(cells=3)}}
    alone, shared = Modes(tmp_path, scene, 12), Modes(tmp_path, scene, 12, ranks=3, threads=2)
    assert_allclose(shared.hz, alone.hz, rtol=1e-8)
    for k in range(12):
        assert_near(shared.shape(k), alone.shape(k), 1e-5)


def test_a_modes_stress_and_mass_belong_to_its_shape(tmp_path):
    body = {**beam(), "material": {**STEEL, "poisson": 0}}
    rails = {"rails": {"displacement": ["free", 0, 0]}, **WALL}
    modes = Modes(tmp_path, {"bodies": {"b": body}, "constraints": rails}, 1)
    x, u = modes.mesh("b/points")[:, 0], modes.shape(0)[:, 0]
    tip = u[x.argmax()]
    pull = STEEL["young"] * tip * np.pi / 2 * np.cos(np.pi / 2 * x)
    assert_near(modes.shape(0, field="stress")[:, 0], pull, 0.01)
    with h5py.File(modes.frames[0]) as file:
        assert file.attrs["frequency_hz"] == pytest.approx(5000 / 4, rel=1e-4)
        assert file.attrs["modal_mass"] == pytest.approx(8000 * 6e-4 * tip**2 / 2, rel=1e-3)


def test_the_tuning_fork_has_a_mode_at_concert_pitch(tmp_path):
    modes = Modes(tmp_path, ROOT / "input/fork.yaml", 4)
    assert np.abs(modes.hz / 440 - 1).min() < 0.005


def test_earlier_results_are_replaced_only_on_request(tmp_path):
    scene = {"bodies": {"b": cube()}, "time": {"step": 0.1, "end": 0.1}}
    folder = run(tmp_path, scene).folder
    command = ["modes", tmp_path / "scene.yaml", "-o", folder, "-n"]
    assert "--overwrite" in error_of(*command, 9)
    assert (folder / "history.csv").exists()
    pliant(*command, 9, "--overwrite")
    pliant(*command, 2, "--overwrite")
    assert not (folder / "history.csv").exists()
    assert sorted(path.name for path in folder.glob("mode.*")) == ["mode.1.xdmf", "mode.2.xdmf"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "needs -n"),
        (["-n", "0"], "-n"),
        (["-n", "two"], "two"),
        (["-n", "3", "--near", "-5"], "-5"),
        (["-n", "25"], "only 24 unknowns"),
    ],
)
def test_bad_requests_leave_no_folder(tmp_path, arguments, cause):
    path = write_scene(tmp_path, {"bodies": {"b": cube()}})
    assert cause in error_of("modes", path, *arguments, cwd=tmp_path)
    assert list(tmp_path.iterdir()) == [path]
