"""Procedural animation: keyframes, nested motions, and vertices that follow a mesh."""

import crossings
import numpy as np
import pytest
import rods
from cloths import alone, shell, square, together
from contact_scenes import brick, falling, run_apart, sheet
from folders import assert_same_results, checkpoints, copy_up_to
from harness import error_of, pliant, run, write_scene
from numpy.testing import assert_allclose
from scenes import MATERIALS, bar, cantilever, free, merged
from scipy.interpolate import PchipInterpolator
from scipy.spatial.transform import Rotation
from shapes import cube, write_obj
from shots import in_all_frames

CLOTH = MATERIALS["discrete-shell"]


def driven(constraint, end=1, **keys):
    time, output = {"step": 0.05, "end": end}, {"every": 0.05}
    return alone(
        shell(square(2), CLOTH), time, constraints={"all": constraint}, output=output, **keys
    )


def test_smooth_keyframes_are_monotone_cubics_that_ease_in_and_out(tmp_path):
    times, values = [0.1, 0.3, 0.4, 0.8, 0.9], [0, 1, 3, 2.5, -1]
    loop = [[0.1, 0], [0.2, 1], [0.45, -2], [0.5, 0]]
    displacement = [
        {"keyframes": list(map(list, zip(times, values, strict=True))), "smooth": True},
        {"keyframes": loop, "repeat": True},
        {"keyframes": loop, "repeat": True, "smooth": True},
    ]
    results = run(tmp_path, driven({"displacement": displacement}))
    t, found = results.frame_times(), in_all_frames(results, "cloth/displacement")[:, 0]
    eased = PchipInterpolator([-1, *times, 2], [0, *values, -1])
    keys = np.array([[time + 0.4 * k, value] for k in range(-2, 4) for time, value in loop[:-1]])
    expected = [eased(t), np.interp(t, *keys.T), PchipInterpolator(*keys.T)(t)]
    assert_allclose(found.T, expected, atol=1e-12)


def turn(axis, center, rate):
    return {"rotate": {"axis": axis, "center": center, "degrees": f"{rate} * t"}}


HIP = {**turn([0, 0, 1], [1, 0, 0], 400), "translate": ["t", 0, "t^2"]}
KNEE = {**turn([1, 1, 0], [0, 0.5, 0], 250), "parent": "hip"}
FOOT = {**turn([0, 1, 0], [0, 0, 1], -100), "translate": [0, "t", 0], "parent": KNEE}


def by_foot(points, t):
    for axis, center, rate, shift in (
        ([0, 1, 0], [0, 0, 1], -100, [0, t, 0]),
        ([0.5**0.5, 0.5**0.5, 0], [0, 0.5, 0], 250, 0),
        ([0, 0, 1], [1, 0, 0], 400, [t, 0, t * t]),
    ):
        rotation = Rotation.from_rotvec(np.radians(rate * t) * np.array(axis))
        points = rotation.apply(points - center) + center + shift
    return points


def far_ball(motion):
    return {"sphere": {"center": [0, 0, 9], "radius": 0.1}, "motion": motion}


def test_nested_motions_move_obstacles_and_constraints(tmp_path):
    obstacles = {"hip": far_ball(HIP), "foot": far_ball(FOOT)}
    results = run(tmp_path, driven({"motion": {"parent": "foot"}}, obstacles=obstacles))
    for name in ("cloth", "foot"):
        expected = [by_foot(results.mesh(f"{name}/points"), t) for t in results.frame_times()]
        assert_allclose(in_all_frames(results, f"{name}/position"), expected, atol=1e-12)


def test_clamps_turn_with_nested_motions(tmp_path):
    """In statics, what is held by a clamp alone moves rigidly."""
    bodies = {model: bar(model, [4, 1]) for model in ("kirchhoff-love", "discrete-shell")}
    bodies["rod"] = rods.rod(4, ("s", "0.3 * s^2", 0))
    constraints = {
        f"{name}_end": {"body": name, "where": "x < 0.01", "clamp": True, "motion": FOOT}
        for name in bodies
    }
    time = {"integrator": "static", "step": 0.005, "end": 1}
    scene = together(bodies, time, constraints=constraints, obstacles={"hip": far_ball(HIP)})
    results = run(tmp_path, scene)
    for name in bodies:
        expected = by_foot(results.mesh(f"{name}/points"), 1)
        assert_allclose(results.field(f"{name}/position"), expected, atol=1e-3, err_msg=name)


def test_bad_animation_is_refused(tmp_path):
    def message(constraint, **obstacles):
        scene = driven(constraint, obstacles=obstacles or None)
        return error_of("check", write_scene(tmp_path, scene))

    assert "did you mean 'hip'" in message({"motion": {"parent": "hips"}}, hip=far_ball(HIP))
    assert "in a circle" in message({"motion": KNEE}, hip=far_ball({"parent": "all"}))
    jump = {"keyframes": [[0, 0], [1, 2]], "repeat": True}
    assert "jump from 2 back to 0" in message({"displacement": [jump, 0, 0]})
    follow = {"guide": "film/*.obj", "fps": 1}
    assert "contradict" in message({"follow": follow, "displacement": [0, 0, 0]})
    assert "does not turn with `follow`" in message({"follow": follow, "clamp": True})


def swollen(points, t):
    return points * (1 + t) + [0.1 * t, 0, 0]


def write_film(folder, points, faces, shape=swollen):
    for n in range(6):
        write_obj(folder / "film" / f"{n}.obj", shape(points, n / 10), faces)
    return "film/*.obj"


def test_vertices_follow_the_nearest_points_of_a_sequence_and_then_a_motion(tmp_path):
    follow = {"guide": write_film(tmp_path, *cube([-1, -1, -1], [2, 2, 0])), "fps": 10}
    follow["start"] = 0.1
    constraint = {"where": "x < 0.6", "follow": follow, "motion": {"translate": [0, 0, "t"]}}
    scene = driven(constraint, end=0.8, checkpoint={"every": 0.3, "keep": 9})
    results = run(tmp_path, scene, ranks=2)
    rest = results.mesh("cloth/points")
    held = rest[:, 0] < 0.6
    expected = [swollen(rest, np.clip(t - 0.1, 0, 0.5)) + [0, 0, t] for t in results.frame_times()]
    positions = in_all_frames(results, "cloth/position")
    assert_allclose(positions[:, held], np.array(expected)[:, held], atol=1e-12)
    assert_allclose(results.field("cloth/velocity", 6)[held], rest[held] + [0.1, 0, 1], atol=1e-9)

    out = copy_up_to(results.folder, tmp_path / "again", checkpoints(results.folder)[0])
    pliant("run", tmp_path / "scene.yaml", "-o", out, "--resume", ranks=2)
    assert_same_results(results.folder, out)


def test_ribbon_turns_with_a_line_that_it_follows(tmp_path):
    turns = [Rotation.from_rotvec([0, 0.2 * n, 0.4 * n]) for n in range(6)]
    (tmp_path / "film").mkdir()
    for n, rotation in enumerate(turns):
        rods.write_lines(
            tmp_path / "film" / f"{n}.obj", rotation.apply([[0, 0, 0], [1, 0, 0]]), [[0, 1]]
        )
    scene = driven({"follow": {"guide": "film/*.obj", "fps": 10}}, end=0.5)
    scene["bodies"]["cloth"]["transform"] = {"scale": [1, 0.1, 1]}
    results = run(tmp_path, scene)
    expected = turns[-1].apply(results.mesh("cloth/points"))
    assert_allclose(results.field("cloth/position"), expected, atol=1e-12)


@pytest.mark.parametrize("order", [1, 2])
def test_solid_follows_an_earlier_run(tmp_path, order):
    body = bar(order=order)
    first = run(tmp_path, cantilever(body, output={"every": 0.01}))
    constraints = {"all": {"follow": {"guide": first.folder.name}}}
    second = run(tmp_path, free(body, constraints=constraints, output={"every": 0.01}))
    assert_allclose(*(in_all_frames(r, "bar/position") for r in (first, second)), atol=1e-14)


def test_body_whose_mesh_is_a_sequence_is_driven_and_others_collide_with_it(tmp_path):
    film = write_film(tmp_path, *cube([-0.1, -0.1, -0.05], [0.1, 0.1, 0.1]))
    figure = shell({"file": film, "fps": 10}, CLOTH, refine=1)
    block = brick([-0.03, -0.03, 0.105], [0.03, 0.03, 0.13], cells=(1, 1, 1))
    bodies = {"figure": figure, "block": block, "cloth": sheet(0.05, 3, at=(0, 0, 0.14))}
    results = run_apart(tmp_path, falling(bodies, step=0.02, end=0.4), ranks=2)
    expected = swollen(results.mesh("figure/points"), 0.4)
    assert_allclose(results.field("figure/position"), expected, atol=1e-12)
    assert results.field("block/position")[:, 2].min() == pytest.approx(0.14, abs=0.003)
    assert crossings.least_distance(results.folder, "block", "figure") < 0.003

    scene = merged(falling(bodies), {"bodies": {"figure": {"copies": [{}]}}})
    assert "cannot have `copies`" in error_of("check", write_scene(tmp_path, scene))
