"""`track`: patches follow a guide, and what is finer stays free."""

import crossings
import numpy as np
import pytest
from cloths import alone, shell, square, together
from contact_scenes import brick
from folders import assert_same_results, checkpoints, copy_up_to
from harness import Results, check, error_of, pliant, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FLOOR, GRAVITY, INTEGRATORS, MATERIALS, SHELL_MODELS, merged
from scipy.sparse import coo_matrix, csgraph
from shapes import write_obj
from shots import gaps, grid_guide, in_all_frames, patch_means, total_curvature

SILK = {"model": "kirchhoff-love", "young": 2e5, "poisson": 0.3, "density": 400, "thickness": 5e-4}
WAVE = ["0.3 * t^2 - 0.3 * t^2 * x", 0, "0.4 * t^2 * sin(3 * x)"]


def wave(results, body="cloth"):
    rest, t = results.mesh(f"{body}/points"), results.frame_times()[:, None, None]
    x = rest[:, 0]
    return rest + t**2 * np.stack([0.3 - 0.3 * x, 0 * x, 0.4 * np.sin(3 * x)], axis=1)


def waving(cells=8, material=MATERIALS["discrete-shell"], time=None, track=None, **keys):
    body = shell(square(cells), material, track={"guide": WAVE, "patches": 6, **(track or {})})
    time = {"step": 0.02, "end": 0.2, **(time or {})}
    return alone(body, time, **{"gravity": GRAVITY, "output": {"every": 0.04}, **keys})


def thrown(cells, **keys):
    initial = {"velocity": [3, 0, "4 + 12 * (y - 0.5)^2"], "angular_velocity": [2, -6, 0]}
    return alone(
        shell(square(cells), SILK, initial=initial, **keys),
        {"step": 0.02, "end": 1},
        gravity=GRAVITY,
        loads={"air": {"wind": {"velocity": [0, 0, 0], "drag": 0.2}}},
        output={"every": 0.04},
    )


@pytest.mark.slow
def test_fine_run_is_the_coarse_shot_with_wrinkles(tmp_path):
    coarse, free = run(tmp_path, thrown(4)), run(tmp_path, thrown(20))
    many, few = (
        run(tmp_path, thrown(20, track={"guide": coarse.folder.name, "patches": patches}))
        for patches in (16, 3)
    )
    guide = grid_guide(coarse, many)
    assert gaps(many, guide).max() < 1e-4
    assert gaps(few, guide).max() < 1e-4
    assert gaps(free, guide, patches=many.field("cloth/patch")).max() > 0.1
    assert_allclose(in_all_frames(many, "cloth/guide"), guide, atol=1e-12)
    assert "warning" not in many.log

    cells = many.mesh("cloth/cells")
    assert total_curvature(many.field("cloth/position"), cells) > 1.3 * total_curvature(
        coarse.field("cloth/position"), coarse.mesh("cloth/cells")
    )
    strays = [np.std(r.field("cloth/position") - guide[-1]) for r in (many, few)]
    assert strays[1] > 1.5 * strays[0]


TIMES = {
    **INTEGRATORS,
    "explicit": {**INTEGRATORS["explicit"], "step": "auto"},
    "default": {},
    "static": {"integrator": "static"},
    "one solve": {},
}
SOLVERS = {"one solve": {"newton_steps": 1}}


@pytest.mark.parametrize("name", TIMES)
def test_every_model_tracks_with_every_integrator(tmp_path, name):
    track = {"guide": WAVE, "patches": 5}
    bodies = {model: shell(square(5), MATERIALS[model], track=track) for model in SHELL_MODELS}
    time = {"step": 0.02, "end": 0.12, **TIMES[name]}
    results = run(
        tmp_path,
        together(bodies, time, gravity=GRAVITY, output={"every": 0.04}, solver=SOLVERS.get(name)),
    )
    for body in bodies:
        found = gaps(results, wave(results, body), body)
        assert found.max() < 1e-4
        assert results.history[f"{body}.guide_gap"][-1] == pytest.approx(
            found[-1].max() * 2**0.5, abs=1e-12
        )


@pytest.mark.parametrize("name", ["default", "newmark", "explicit"])
def test_it_is_a_constraint_and_no_spring(tmp_path, name):
    """Under a guide that stands still, a mode with a mean of zero swings as if it were free."""
    mode = {"velocity": ["0.01 * cos(pi * x)", 0, 0]}
    bodies = {
        "free": shell(square(6), MATERIALS["kirchhoff-love"], initial=mode),
        "tracked": shell(square(6), MATERIALS["kirchhoff-love"], initial=mode),
    }
    bodies["tracked"]["track"] = {"guide": [0, 0, 0], "patches": 1}
    results = run(tmp_path, together(bodies, {"step": 0.001, "end": 0.02, **TIMES[name]}))
    free, tracked = (results.field(f"{body}/displacement") for body in bodies)
    assert abs(free).max() > 1e-5
    assert_allclose(tracked, free, atol=1e-4 * abs(free).max())


def test_patches_are_connected_alike_and_the_same_on_any_ranks(tmp_path):
    scene = waving(16, track={"patches": 12}, time={"end": 0.08}, solver={"tolerance": 1e-9})
    one, threaded, three = (
        run(tmp_path, scene, **options) for options in ({}, {"threads": 2}, {"ranks": 3})
    )
    patches = one.field("cloth/patch")
    assert_array_equal(three.field("cloth/patch"), patches)
    assert_allclose(three.field("cloth/position"), one.field("cloth/position"), atol=1e-7)
    assert_same_results(one.folder, threaded.folder)
    counts = np.bincount(patches)
    assert (
        check(tmp_path, waving(16, track={"patches": "auto"}))["bodies"]["cloth"]["patches"] == 18
    )
    assert len(counts) == 12
    assert counts.max() < 2 * counts.min()
    cells = one.mesh("cloth/cells")
    edges = np.stack([cells.ravel(), np.roll(cells, 1, axis=1).ravel()])
    within = edges[:, patches[edges[0]] == patches[edges[1]]]
    graph = coo_matrix((np.ones(within.shape[1]), within), (len(patches),) * 2)
    assert csgraph.connected_components(graph, directed=False)[0] == 12


def test_where_limits_tracking_and_constraints_keep_their_vertices(tmp_path):
    constraints = {
        "pins": {"where": "x < 0.01", "displacement": WAVE},
        "rails": {"directions": [[0, 1, 0]]},
    }
    scene = waving(track={"where": "x < 0.55", "patches": 4}, constraints=constraints)
    results = run(tmp_path, scene, ranks=2)
    x, guide = results.mesh("cloth/points")[:, 0], wave(results)
    assert_array_equal(results.field("cloth/patch") >= 0, x < 0.55)
    assert gaps(results, guide).max() < 1e-4
    offsets = results.field("cloth/position") - guide[-1]
    assert abs(offsets[x == 0]).max() < 1e-14
    assert offsets[x == 1, 2].max() < -0.05


def test_a_patch_for_each_vertex_and_tracking_that_ends(tmp_path):
    results = run(tmp_path, waving(3, track={"patches": 16, "until": 0.12}, time={"end": 0.4}))
    positions = in_all_frames(results, "cloth/position")
    assert_allclose(positions[:4], wave(results)[:4], atol=1e-4)
    heights = patch_means(results, positions, patches=np.zeros(16, int))[:, 0, 2]
    assert np.diff(heights, 2)[-1] / 0.04**2 == pytest.approx(-9.81, rel=1e-3)


@pytest.mark.parametrize(
    "options", [("-pc_type", "gamg"), ("-pc_type", "cholesky"), ("-ksp_type", "gmres")], ids=str
)
def test_petsc_solvers_track_too(tmp_path, options):
    taut = {"guide": ["t^2 * x", *WAVE[1:]]}
    scene = waving(track=taut, time={"end": 0.08}, solver={"tolerance": 1e-9})
    ours, theirs = run(tmp_path, scene), run(tmp_path, scene, "--", *options)
    assert_allclose(theirs.field("cloth/position"), ours.field("cloth/position"), atol=1e-7)


def dipping(time):
    """The guide goes through a ball and a floor, and comes back."""
    guide = [0, 0, {"keyframes": [[0, 0], [0.3, -0.5], [0.6, 0]], "smooth": True}]
    cloth = shell(square(10), {**SILK, "young": 2e6}, track={"guide": guide, "patches": 9})
    cloth["transform"] = {"translate": [-0.5, -0.5, 0.35]}
    ball = {"sphere": {"center": [0, 0, 0.1], "radius": 0.15}}
    return {
        "bodies": {"cloth": cloth},
        "obstacles": {**FLOOR, "ball": ball},
        "time": {"end": 1, **time},
        "output": {"every": 0.1},
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["default", "one solve"])
def test_contact_wins_and_the_cloth_returns_to_its_guide(tmp_path, name):
    results = run(tmp_path, merged(dipping({"step": 0.02}), {"solver": SOLVERS.get(name)}))
    assert crossings.found(results.folder) == {}
    assert results.log.count("the force of tracking is capped, so that contact wins") == 1
    assert results.history["cloth.capped"].max() == 9
    assert results.history["cloth.guide_gap"].max() > 0.15
    assert name == "one solve" or results.history["max_strain"].max() < 0.1
    assert gaps(results, results.mesh("cloth/points"))[-1].max() < 1e-4


def test_contact_wins_in_explicit_steps(tmp_path):
    """Springs could let the cloth through itself, and then keep it tangled."""
    results = run(tmp_path, {**dipping(TIMES["explicit"]), "contact": {"self": False}})
    assert "so that contact wins" in results.log
    assert in_all_frames(results, "cloth/position")[..., 2].min() > -0.02
    assert gaps(results, results.mesh("cloth/points"))[-1].max() < 1e-4


@pytest.mark.parametrize("name", ["default", "explicit"])
def test_max_traction_is_the_force_on_a_patch_that_lags(tmp_path, name):
    """Half of the weight is borne."""
    track = {"guide": [0, 0, 0], "max_traction": 9.81}
    results = run(tmp_path, waving(4, time=TIMES[name], track=track))
    speeds = in_all_frames(results, "cloth/velocity")[..., 2]
    assert_allclose((speeds[-1] - speeds[-2]) / 0.04, -9.81 / 2, rtol=1e-3)
    assert "leaves its guide" in results.log


@pytest.mark.parametrize("name", ["default", "newmark", "explicit"])
def test_tracked_run_resumes_to_the_bit_and_on_other_ranks(tmp_path, name):
    keys = {"checkpoint": {"every": 0.08, "keep": 9}, "solver": {"tolerance": 1e-9}}
    guide = run(tmp_path, waving(3)).folder.name
    scene = waving(time=TIMES[name], track={"guide": guide, "max_traction": 22}, **keys)
    through = run(tmp_path, scene, ranks=2)
    assert through.history["cloth.capped"].max() > 0
    for ranks in (2, 3):
        out = copy_up_to(through.folder, tmp_path / f"on{ranks}", checkpoints(through.folder)[0])
        pliant("run", tmp_path / "scene.yaml", "-o", out, "--resume", ranks=ranks)
    assert_same_results(through.folder, tmp_path / "on2")
    assert_allclose(
        Results(tmp_path / "on3").field("cloth/position"),
        through.field("cloth/position"),
        atol=1e-7,
    )


@pytest.mark.parametrize("change", ["until=1", "guide=[t, 0, 0.1]"])
def test_resuming_with_another_guide_kicks_nothing(tmp_path, change):
    body = {"bodies": {"cloth": {"initial": {"velocity": [1, 0, 0]}}}, "gravity": None}
    track = {"guide": ["t", 0, 0], "until": 0.1 if "until" in change else 1}
    first = run(tmp_path, merged(waving(3, time={"integrator": "newmark"}, track=track), body))
    settings = ("--set", "time.end=0.6", "--set", f"bodies.cloth.track.{change}")
    pliant("run", tmp_path / "scene.yaml", "-o", first.folder, "--resume", *settings)
    history = Results(first.folder).history
    assert history["kinetic"].max() < (1.001 if "until" in change else 3) * history["kinetic"][0]
    assert history["cloth.guide_gap"][-1] < 1e-4


def test_patch_that_constraints_hold_off_is_reported(tmp_path):
    results = run(tmp_path, waving(3, constraints={"all": {}}))
    assert "constraints hold it there" in results.log
    expected = gaps(results, wave(results))[-1].max() * 2**0.5
    assert results.history["cloth.guide_gap"][-1] == pytest.approx(expected)


SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)


def write_film(folder, count=11, scale=1):
    """Two triangles that rise by the square of their number, in files that are not padded."""
    for n in range(count):
        points = scale * (SQUARE + [0, 0, 1e-3 * n**2])
        write_obj(folder / "film" / f"{n + 1}.obj", points, [[0, 1, 2], [0, 2, 3]])
    return {"guide": "film/*.obj", "fps": 50}


def test_sequence_is_read_in_numeric_order_and_interpolated(tmp_path):
    track = {**write_film(tmp_path, scale=100), "transform": {"scale": 0.01}}
    results = run(tmp_path, waving(track=track, time={"step": 0.01}, output={"every": 0.01}))
    heights = patch_means(results, in_all_frames(results, "cloth/position"))[..., 2]
    expected = np.interp(results.frame_times(), np.arange(11) / 50, 1e-3 * np.arange(11) ** 2)
    assert abs(heights - expected[:, None]).max() < 1e-4


def test_shell_off_its_guide_turns_with_it(tmp_path):
    for n in range(11):
        c, s = np.cos(0.05 * n), np.sin(0.05 * n)
        turn = np.array([[1, 0, 0], [0, c, -s], [0, s, c]])
        write_obj(tmp_path / "film" / f"f{n}.obj", SQUARE @ turn.T, [[0, 1, 2, 3]])
    scene = waving(track={"guide": "film/f*.obj", "fps": 50})
    scene["bodies"]["cloth"]["transform"] = {"translate": [0.05, 0, 0.1]}
    results = run(tmp_path, scene)
    assert_allclose(results.field("cloth/guide"), results.mesh("cloth/points") @ turn.T, atol=1e-12)


def test_close_layers_follow_their_own_guides(tmp_path):
    def tubes(sides, **keys):
        tube = {"points": ["cos(2 * pi * u)", "sin(2 * pi * u)", "v"], "cells": [sides, 2]}
        mesh, copies = (
            {"surface": {**tube, "closed": [True, False]}},
            [{}, {"scale": [1.03, 1.03, 1]}],
        )
        initial = {"velocity": [0, 0, "x^2 + y^2 > 1.03"]}
        body = shell(mesh, MATERIALS["discrete-shell"], copies=copies, initial=initial, **keys)
        return alone(body, {"step": 0.05, "end": 0.1})

    guide = run(tmp_path, tubes(10)).folder.name
    results = run(tmp_path, tubes(30, track={"guide": guide, "patches": 8}))
    rises = (results.field("cloth/guide") - results.mesh("cloth/points"))[:, 2]
    assert_allclose(rises, np.repeat([0, 0.1], 90), atol=1e-9)


def test_tracked_shell_bears_what_is_tied_to_it(tmp_path):
    weight = brick([0.45, 0.45, -0.1], [0.55, 0.55, 0], cells=(1, 1, 1))
    keys = {"bodies": {"weight": weight}, "contact": {"method": "barrier"}}
    keys["constraints"] = {"tie": {"body": "weight", "where": "z > -0.01", "attach": "cloth"}}
    taut = {**SILK, "young": 2e6}
    results = run(tmp_path, merged(waving(4, taut, track={"guide": [0, 0, 0]}), keys))
    assert gaps(results, results.mesh("cloth/points")).max() < 1e-4


def without_frame(folder):
    track = write_film(folder)
    (folder / "film" / "4.obj").unlink()
    return track


def with_frame(points):
    def make(folder):
        track = write_film(folder)
        write_obj(folder / "film" / "7.obj", points, [[0, 1, 2], [0, 2, len(points) - 1]])
        return track

    return make


def of_run(damage=lambda _: None, **keys):
    def make(folder):
        results = run(folder, waving(2))
        damage(results)
        return {"guide": results.folder.name, **keys}

    return make


BAD_TRACKS = {
    "missing file": (without_frame, ["number 4 is missing", "3.obj"]),
    "more vertices": (with_frame(np.vstack([SQUARE, [0, 2, 0]])), ["7.obj has 5 vertices"]),
    "one frame's scale": (with_frame(100 * SQUARE), ["7.obj has another scale"]),
    "large": (lambda f: write_film(f, scale=100), ["film/*.obj has another scale", "0.01}"]),
    "small": (lambda f: write_film(f, scale=0.1), ["film/*.obj has another scale", "10}"]),
    "far": (
        lambda f: {**write_film(f), "transform": {"translate": [0, 0, 1]}},
        ["film/*.obj has another place"],
    ),
    "short": (lambda f: write_film(f, 9), ["ends early", "9.obj", "t = 0.16", "until 0.2"]),
    "no fps": (lambda _: {"guide": "film/*.obj"}, ["needs 'fps'"]),
    "no folder": (lambda _: {"guide": "absent"}, ["there is no folder", "absent"]),
    "missing frame": (of_run(lambda r: r.frames[2].unlink()), ["000002.h5 is missing"]),
    "short run": (of_run(lambda r: r.frames[-1].unlink()), ["ends early", "000004.h5"]),
    "other body": (of_run(body="cloht"), ["no body 'cloht'", "did you mean 'cloth'"]),
    "patches": (lambda _: {"patches": 82}, ["82 patches are more than the 81 vertices"]),
    "parts": (lambda _: {"patches": 1, "where": "abs(x - 0.5) > 0.2"}, ["2 separate parts"]),
    "not finite": (lambda _: {"guide": [0, 0, "sqrt(0.1 - t)"]}, ["not a finite number"]),
    "fps of a formula": (lambda _: {"fps": 24}, ["'fps' means nothing"]),
}


@pytest.mark.parametrize("name", BAD_TRACKS)
def test_bad_guide_is_refused_before_anything_is_written(tmp_path, name):
    make, words = BAD_TRACKS[name]
    path = write_scene(tmp_path, waving(track=make(tmp_path)))
    message = error_of("run", path, "-o", tmp_path / "out", ranks=2 if name == "short" else 1)
    assert [word for word in ["scene.yaml:", *words] if word not in message] == [], message
    assert not (tmp_path / "out").exists()


def test_what_cannot_work_is_refused_by_name(tmp_path):
    guide = run(tmp_path, waving(2)).folder
    path = write_scene(tmp_path, waving(track={"guide": guide.name}))
    assert "replace this guide" in error_of("run", path, "-o", guide, "--overwrite")
    assert "preonly" in error_of("run", path, "-o", tmp_path / "out", "--", "-ksp_type", "preonly")
    solid = {"type": "solid", "material": {**MATERIALS["stvk"]}}
    solid["mesh"] = {"box": {"min": [0, 0, 0], "max": [1, 1, 1], "cells": [1, 1, 1]}}
    scene = merged(waving(), {"bodies": {"block": {**solid, "track": {"guide": WAVE}}}})
    assert "only a shell can track" in error_of("check", write_scene(tmp_path, scene))
