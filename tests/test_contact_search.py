"""Contact finds what brute force finds, on any ranks and threads, and across a checkpoint."""

import numpy as np
import pytest
from contact_scenes import (
    CLOTH,
    SIDE,
    block,
    falling,
    run_apart,
    scene_of,
    sheet,
    track,
)
from crossings.surfaces import segment_to_triangle
from folders import assert_same_results, checkpoints, copy_up_to
from harness import Results, pliant, run
from numpy.testing import assert_allclose
from scenes import merged
from shapes import write_obj

WIDTH = 0.02


def gaps_between(triangles):
    """Of each triangle, the distance to the nearest other."""
    count = len(triangles)
    one, other = np.nonzero(~np.eye(count, dtype=bool))
    gaps = np.full((count, count), np.inf)
    sides = [triangles[one][:, [k - 1, k]] for k in range(3)]
    gaps[one, other] = np.min([segment_to_triangle(s, triangles[other]) for s in sides], axis=0)
    return np.minimum(gaps, gaps.T).min(axis=1)


def scattered_triangles(seed):
    """Of many sizes, each in a ball of its own."""
    random = np.random.default_rng(seed)
    centres, radii = np.empty((0, 3)), np.empty(0)
    while len(radii) < 40:
        centre, radius = random.uniform(-0.7, 0.7, 3), 0.4 / (1 + len(radii)) ** 0.4
        if np.all(np.linalg.norm(centres - centre, axis=1) > radii + radius + 2 * WIDTH):
            centres, radii = np.vstack([centres, centre]), np.append(radii, radius)
    turns = np.linalg.qr(random.normal(size=(len(radii), 3, 3)))[0]
    angles = 2 * np.pi * (np.arange(3) + random.uniform(-0.2, 0.2, (len(radii), 3))) / 3
    corners = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=-1) @ turns
    return centres[:, None] + radii[:, None, None] * corners


@pytest.mark.parametrize(("seed", "ranks"), [(1, 1), (2, 1), (3, 3)])
def test_just_the_triangles_that_brute_force_finds_near_are_pushed(tmp_path, seed, ranks):
    points = scattered_triangles(seed).reshape(-1, 3)
    write_obj(tmp_path / "swarm.obj", points, np.arange(len(points)).reshape(-1, 3))
    swarm = {"type": "shell", "mesh": "swarm.obj", "material": CLOTH}
    scene = scene_of({"swarm": swarm}, step=0.02, end=0.24, contact={"distance": WIDTH})
    inward = {"swarm": {"initial": {"velocity": ["-3 * x", "-3 * y", "-3 * z"]}}}
    scene = merged(scene, {"bodies": inward, "solver": {"tolerance": 1e-6}})
    results = run_apart(tmp_path, scene, ranks=ranks)

    cells = results.mesh("swarm/cells")
    gaps = np.array([gaps_between(now[cells]) for now in track(results, "swarm/position")])
    pushed = track(results, "swarm/contact_force")[:, cells].any(axis=(2, 3))
    assert pushed.sum() > 40
    assert pushed[gaps < 0.999 * WIDTH].all()
    assert not pushed[gaps > 1.001 * WIDTH].any()
    least = gaps.min(axis=1)
    reported = np.interp(results.frame_times(), results.history["time"], results.history["min_gap"])
    assert_allclose(reported[least < WIDTH], least[least < WIDTH], rtol=1e-9)


# Gravity is tilted, so friction holds everything once it has landed.
STACK = falling(
    {
        "base": block("soft"),
        "top": block("soft", (0.01, -0.005, 0.102), 0.05),
        "sheet": sheet(0.03, 3, (0.003, 0.007, 0.155), 1e-3),
    },
    gravity=[2, 1, -9.81],
    end=0.1,
    contact={"friction": 0.5},
    solver={"tolerance": 1e-8},
    checkpoint={"every": 0.04, "keep": 9},
)
# The pairs' shares of the barrier depend on the iterations, and with them the gaps, by about 1 % of
# the default distance of 0.0035 sides. See docs/barrier.md.
PATH_DEPENDENCE = 0.01 * 0.0035


@pytest.fixture(scope="module")
def on_one_rank(tmp_path_factory):
    return run_apart(tmp_path_factory.mktemp("one"), STACK)


def assert_same_motion(first, second, tolerance):
    for name in STACK["bodies"]:
        moved = [track(results, f"{name}/displacement") for results in (first, second)]
        assert_allclose(*moved, atol=tolerance * SIDE, rtol=0)


@pytest.mark.parametrize("ranks", [2, 3])
def test_ranks_agree(tmp_path, on_one_rank, ranks):
    assert_same_motion(run_apart(tmp_path, STACK, ranks=ranks), on_one_rank, PATH_DEPENDENCE)


def test_a_rank_may_own_nothing(tmp_path):
    write_obj(tmp_path / "one.obj", [[0, 0, 0.01], [0.1, 0, 0.02], [0, 0.1, 0.03]], [[0, 1, 2]])
    bodies = {"scrap": {"type": "shell", "mesh": "one.obj", "material": CLOTH}}
    ball = {"ball": {"sphere": {"center": [0.03, 0.03, -0.05], "radius": 0.05}}}
    scene = falling(bodies, ball, end=0.1, contact={"friction": 0.5}, solver={"tolerance": 1e-8})
    one, four = (run_apart(tmp_path, scene, ranks=ranks) for ranks in (1, 4))
    assert one.history["ball.fz"].max() > 0
    assert_allclose(four.field("scrap/position"), one.field("scrap/position"), atol=1e-7)


def test_threads_change_no_bit(tmp_path):
    """The sheet is fine enough for every loop to be shared."""
    fine = {"sheet": {"mesh": {"grid": {"cells": [24, 24]}}}}
    scene = merged(STACK, {"bodies": fine, "time": {"end": 0.04}, "solver": None})
    one, three = (run(tmp_path, scene, threads=threads) for threads in (1, 3))
    assert track(one, "sheet/contact_force").any()
    assert_same_results(one.folder, three.folder)


def test_a_sheet_catches_up_with_a_plate_that_sinks(tmp_path):
    """Each step's first guess keeps the gap, and a later iterate goes through the plate."""
    (tmp_path / "plate.obj").write_text("v -1 -1 0\nv 2 -1 0\nv -1 2 0\nf 1 2 3\n")
    plate = {"mesh": "plate.obj", "motion": {"translate": [0, 0, "-t"]}}
    body = sheet(cells=10, at=(0, 0, 0.01), initial={"velocity": [0, 0, -1]})
    scene = falling({"sheet": body}, {"plate": plate}, step=0.05, end=0.15)
    results = run(tmp_path, merged(scene, {"time": {"integrator": "backward-euler"}}))
    gaps = track(results, "sheet/position")[:, :, 2].min(axis=1) + results.frame_times()
    assert 0 < gaps.min() <= gaps[-1] < 0.002


def resumed(folder, through, checkpoint, ranks):
    out = copy_up_to(through.folder, folder / f"from{checkpoint.stem}", checkpoint)
    pliant("run", through.folder.parent / "scene.yaml", "-o", out, "--resume", ranks=ranks)
    return Results(out)


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_run_resumed_in_contact_has_the_same_bytes(tmp_path, ranks):
    through = run(tmp_path, merged(STACK, {"solver": None}), ranks=ranks)
    results = resumed(tmp_path, through, checkpoints(through.folder)[-2], ranks)
    assert_same_results(through.folder, results.folder)


def test_other_ranks_carry_on_without_a_jump(tmp_path, on_one_rank):
    results = resumed(tmp_path, on_one_rank, checkpoints(on_one_rank.folder)[-2], 3)
    assert_same_motion(results, on_one_rank, 1e-6)
    forces = on_one_rank.vector("floor.f")
    assert_allclose(results.vector("floor.f"), forces, atol=1e-4 * forces.max())


def test_what_sticks_stays_stuck_on_other_ranks(tmp_path):
    bodies = {"a": block(height=0.02), "b": block(at=(0.003, 0.002, 0.02), height=0.02)}
    keys = {"gravity": [4, 0, -8], "contact": {"friction": {"static": 0.6, "kinetic": 0.3}}}
    scene = falling(bodies, step=0.1, end=1.5, checkpoint={"every": 1}, **keys)
    through = run_apart(tmp_path, scene, ranks=2)
    moved = track(resumed(tmp_path, through, checkpoints(through.folder)[-2], 3), "b/displacement")
    assert np.abs(moved[10:] - moved[10]).max() < 1e-7 * SIDE


@pytest.mark.parametrize(
    ("options", "ranks"),
    [("-pc_type gamg", 2), ("-pc_type cholesky", 1), ("-ksp_type gmres -pc_type bjacobi", 1)],
)
def test_any_linear_solver_will_do(tmp_path, on_one_rank, options, ranks):
    results = run_apart(tmp_path, STACK, "--", *options.split(), ranks=ranks)
    assert_same_motion(results, on_one_rank, PATH_DEPENDENCE)
