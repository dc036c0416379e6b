"""Each example does what its first lines say."""

import json
import os
import subprocess

import crossings
import numpy as np
import pytest
from examples import EXAMPLES, SHELL_MODELS, cheaply
from harness import ENVIRONMENT, PROGRAM, ROOT, Results, pliant
from shots import total_curvature

pytestmark = pytest.mark.slow


def example(folder, name, may_cross=False, ranks=1):
    settings = (*cheaply(name), "--set", "output.every=0.2")
    process = pliant("run", EXAMPLES[name], *settings, cwd=folder, ranks=ranks)
    assert "warning" not in process.stderr
    assert may_cross or crossings.found(folder / f"{name}.out") == {}
    return Results(folder / f"{name}.out")


def comes_to_rest(results):
    return results.history["kinetic"][-1] < 0.01 * results.history["kinetic"].max()


def test_every_example_is_tested():
    alone = {"beam", "drop", "hat", "paper"}
    contact = {"spin", "curtain", "tablecloth", "twist", "pile", "pour"}
    cloth = {"sheets", "flag", "springs", "membrane", "cushion", "can"}
    rods = {"knot", "plectoneme", "wilberforce", "hair", "hammock"}
    solids = {"le10", "seal", "ball", "droplet", "fork", "heap"}
    live = {"live_cloth", "live_solid"}
    assert set(EXAMPLES) == alone | contact | cloth | rods | solids | live | {"puppet", "robe"}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_starts_as_written(name):
    process = pliant("check", EXAMPLES[name], "--json")
    assert "warning" not in process.stderr
    if name == "pour":
        mass = sum(body["mass"] for body in json.loads(process.stdout)["bodies"].values())
        assert mass == pytest.approx(200 * 1000 * 0.056**3)


def test_beam_swings_and_settles(tmp_path):
    history = example(tmp_path, "beam").history
    assert history["tip.uz"].min() < 1.3 * history["tip.uz"][-1] < 0
    assert history["wall.fz"][-1] == pytest.approx(10 * 9.81, rel=0.1)


@pytest.mark.parametrize(
    ("name", "body", "height"), [("drop", "ring", 0.08), ("hat", "hat", 0.125)]
)
def test_dropped_body_ends_on_the_floor_in_its_own_shape(tmp_path, name, body, height):
    results = example(tmp_path, name)
    heights = results.field(f"{body}/position")[:, 2]
    assert 0 < heights.min() < 0.001 + 0.0015  # half the hat's thickness, and the barrier's reach
    assert np.ptp(heights) == pytest.approx(height, rel=0.15)
    assert results.history["gravitational"].argmax() == 0
    assert comes_to_rest(results)


def test_puppet_bows_and_wrinkles_at_the_waist(tmp_path):
    results = example(tmp_path, "puppet")
    rest, cells = results.mesh("puppet/points"), results.mesh("puppet/cells")
    bowed, guide = (results.field(f"puppet/{name}", 2) for name in ("position", "guide"))
    assert bowed[rest[:, 2] > 0.55, 0].mean() > 0.15
    assert results.history["puppet.guide_gap"].max() < 1e-4
    waist = cells[(abs(rest[cells, 2] - 0.2) < 0.11).all(axis=1)]
    assert total_curvature(bowed, waist) > 1.2 * total_curvature(guide, waist)


def test_robe_walks_with_the_figure(tmp_path):
    results = example(tmp_path, "robe")
    robe, head = (results.field(f"{name}/position").mean(axis=0) for name in ("robe", "head"))
    assert head[0] == pytest.approx(1.1 * (3 - 0.3), abs=1e-3)
    assert abs(robe - head)[:2].max() < 0.15
    assert np.ptp(results.history["left_shin.fx"]) > 0


def test_shot_goes_from_preview_to_smooth_frames(tmp_path):
    shot, settings = ROOT / "input" / "shot", ("--set", "output.every=0.25")
    pliant(
        "run", shot / "preview.yaml", "--set", "bodies.cloth.mesh.grid.cells=[7, 7]", cwd=tmp_path
    )
    cloth = (
        "bodies.cloth={mesh: {grid: {cells: [15, 15]}}, track: {guide: preview.out, patches: 16}}"
    )
    pliant("run", shot / "final.yaml", "--set", cloth, *settings, cwd=tmp_path)
    pliant("subdivide", "final.out", "--levels", 1, "-o", "smooth.out", cwd=tmp_path)
    assert crossings.found(tmp_path / "smooth.out") == {}
    ends = [Results(tmp_path / f"{n}.out").field("cloth/position") for n in ("preview", "smooth")]
    assert np.linalg.norm(ends[0].mean(axis=0) - ends[1].mean(axis=0)) < 0.05
    assert ends[1][:, 2].max() < 0.6


def test_crease_stiffens_the_paper(tmp_path):
    history = example(tmp_path, "paper").history
    assert history["flat_tip.uz"][-1] < -0.1
    assert history["creased_tip.uz"][-1] > -0.005


def test_ball_drags_the_cloth_round(tmp_path):
    results = example(tmp_path, "spin")
    assert np.median(results.history["lz"][50:120]) > 1e-3
    assert results.field("cloth/position")[:, 2].max() == pytest.approx(0.3, abs=0.02)
    assert comes_to_rest(results)


def test_curtain_ends_folded_over_itself(tmp_path):
    results = example(tmp_path, "curtain")
    along, position = results.mesh("curtain/points")[:, 0], results.field("curtain/position")
    hem = position[along > 1.59]
    assert hem[:, 0].max() < position[:, 0].max() - 0.1
    assert hem[:, 2].max() < 0.15
    assert comes_to_rest(results)


def test_tablecloth_is_pushed_down_between_the_legs(tmp_path):
    results = example(tmp_path, "tablecloth")
    assert all(results.history[f"leg{n}.fz"].max() > 0.1 for n in range(1, 5))
    middle = np.abs(results.mesh("cloth/points")[:, :2]).max(axis=1) < 0.11
    assert (
        results.field("cloth/position")[middle, 2].max()
        < results.field("ball/position")[:, 2].max()
    )


def test_twisted_strip_is_wrung_into_a_cord(tmp_path):
    results = example(tmp_path, "twist")
    middle = results.field("strip/position")[np.abs(results.mesh("strip/points")[:, 0]) < 0.01]
    assert np.ptp(middle[:, 1:], axis=0).max() < 0.5 * 0.16
    assert results.history["contact"][-1] > 0
    assert results.history["left.mx"][-1] < 0 < results.history["right.mx"][-1]


@pytest.mark.parametrize(("name", "ground"), [("pile", "floor"), ("pour", "box")])
def test_heap_comes_to_rest_on_the_ground(tmp_path, name, ground):
    results = example(tmp_path, name)
    bodies = json.loads(pliant("check", EXAMPLES[name], *cheaply(name), "--json").stdout)["bodies"]
    weight = 9.81 * sum(body["mass"] for body in bodies.values())
    assert results.history[f"{ground}.fz"][-20:].mean() == pytest.approx(weight, rel=0.05)
    assert results.history["gravitational"].argmax() == 0
    assert comes_to_rest(results)


def largest_stretch(results, body):
    cells = results.mesh(f"{body}/cells")
    rest, now = (
        points[cells[:, 1:]] - points[cells[:, :1]]
        for points in (results.mesh(f"{body}/points"), results.field(f"{body}/position"))
    )
    return np.linalg.norm(np.linalg.pinv(rest) @ now, ord=2, axis=(1, 2)).max()


def test_sheets_sag_unless_their_strain_is_limited(tmp_path):
    results = example(tmp_path, "sheets")
    for model in SHELL_MODELS:
        assert 1.04 < largest_stretch(results, f"{model}_limited") <= 1.05
        assert largest_stretch(results, model) > 1.1


def test_flag_flies_out_and_waves(tmp_path):
    history = example(tmp_path, "flag").history
    assert history["fly.uz"].min() > -0.3
    assert np.count_nonzero(np.diff(history["fly.uy"] > 0)) >= 8  # of the wind's 10 turns


def test_springs_come_to_rest_on_the_pumpkin(tmp_path):
    results = example(tmp_path, "springs", may_cross=True)
    heights = results.field("cloth/position")[:, 2]
    assert heights.max() == pytest.approx(0.3, abs=0.01)
    assert heights.min() < 0.1
    assert np.ptp(results.history["dt"][1:]) > 0
    assert comes_to_rest(results)


def test_membrane_falls_in_folds(tmp_path):
    """The heap is chaotic, and its highest fold most of all, so this judges all of its vertices."""
    _, y, z = example(tmp_path, "membrane").field("membrane/position").T
    assert z.mean() < 0.05  # 0.022 ± 0.005 over jitters; 0.2 if it stood
    assert 0.015 < y.std() < 0.09  # 0.051 ± 0.007; 0 if it stood, and 0.13 if it had toppled flat


def test_cushion_swells_and_draws_its_seam_in(tmp_path):
    results = example(tmp_path, "cushion")
    rest, now = results.mesh("cushion/points"), results.field("cushion/position")
    assert np.ptp(now[:, 2]) > 3 * np.ptp(rest[:, 2])
    assert np.ptp(now[np.abs(rest[:, 1]) < 1e-9, 0]) < 0.9 * 0.4


def test_can_buckles_below_the_load_of_a_perfect_cylinder(tmp_path):
    results = example(tmp_path, "can")
    load = -results.history["lid.fz"]
    classical = 2 * np.pi * 68.9e9 * 4e-4**2 / np.sqrt(3 * (1 - 0.33**2))
    straight = 68.9e9 * 2 * np.pi * 0.033 * 4e-4 * 0.0012 * results.history["time"] ** 2 / 0.07
    assert load[3] == pytest.approx(straight[3], rel=0.05)
    assert np.diff(load).min() < 0
    assert load.max() < classical < straight[-1]
    x, y, _ = results.field("can/position").T
    dents = np.hypot(x, y) - 0.033
    assert dents.min() < -3 * 4e-4


def test_knot_is_twisted_each_way_and_ends_tight(tmp_path):
    results = example(tmp_path, "knot")
    torque = results.history["right.mx"]
    assert torque.min() < -0.02 and torque.max() > 0.02
    (rope,) = crossings.strands_of(results.folder, "rope")
    assert crossings.knot_determinant(rope) == 3
    assert np.ptp(rope[:, 1:], axis=0).max() < 8 * 0.005


def test_cord_trades_its_twist_for_writhe(tmp_path):
    """Their sum is the number of turns (Călugăreanu, White and Fuller)."""
    results = example(tmp_path, "plectoneme")
    (cord,) = crossings.strands_of(results.folder, "cord")
    twist = results.field("cord/twist").mean() / (2 * np.pi)
    back = [[100, 0, 0], [100, 0, 100], [-100, 0, 100], [-100, 0, 0], cord[0]]
    writhe = crossings.writhe(np.vstack([cord, back]))
    assert writhe > 3
    assert twist + writhe == pytest.approx(8, abs=0.05)


def test_bob_trades_bounce_for_spin_and_back(tmp_path):
    history = example(tmp_path, "wilberforce").history
    angle = np.unwrap(2 * np.arctan2(history["bob.qz"], history["bob.qw"]))
    seconds = [np.floor(history["time"]) == second for second in range(1, 15)]
    bounce, spin = (np.array([np.ptp(x[s]) for s in seconds]) for x in (history["bob.cz"], angle))
    assert bounce.min() < 0.25 * bounce[0] and bounce[-1] > 2 * bounce.min()
    assert abs(spin.argmax() - bounce.argmin()) <= 2
    assert spin.max() > 3 * spin[0]


def test_hair_hangs_on_the_head_and_turns_with_it(tmp_path):
    results = example(tmp_path, "hair")
    (root, *_, tip), *_ = crossings.strands_of(results.folder, "hair", 5)
    assert np.degrees(np.arctan2(root[1], root[0])) == pytest.approx(70)
    assert tip[2] < 0


def test_hammock_catches_the_jelly_and_the_brick(tmp_path):
    results = example(tmp_path, "hammock", ranks=2)
    lowest = results.field("cloth/position")[:, 2].min()
    for body in ("jelly", "brick"):
        assert lowest < results.field(f"{body}/position")[:, 2].min() < lowest + 0.1
    corners = results.field("cloth/position")[[-1, -7, 0, 6]]
    knots = [rope[0] for rope in crossings.strands_of(results.folder, "ropes")]
    assert np.abs(corners - knots).max() < 1e-5


def test_le10_has_the_stress_that_nafems_gives(tmp_path):
    assert example(tmp_path, "le10").history["d.syy"][-1] == pytest.approx(-5.38e6, rel=0.015)


def test_seal_is_squeezed_and_rolls_with_the_door(tmp_path):
    results = example(tmp_path, "seal")
    rest, now = results.mesh("seal/points"), results.field("seal/position")
    assert now[:, 2].max() == pytest.approx(17.2 - 7, abs=0.05)
    assert (now - rest)[rest[:, 2] > 16.9, 0].mean() == pytest.approx(6, rel=0.1)
    assert 4 < -results.history["door.fz"].min() < 4.5


def test_ball_bounces_ever_lower_and_settles(tmp_path):
    results = example(tmp_path, "ball")
    gap = 0.12 + results.history["middle.uz"]
    tops = gap[1:-1][(gap[1:-1] > gap[:-2]) & (gap[1:-1] > gap[2:]) & (gap[1:-1] > 0.001)]
    shares = tops / [0.12, *tops[:-1]]
    assert len(tops) >= 3 and shares[0] > 0.25 and shares.max() < 0.4
    weight = 9.81 * 1100 * 4 / 3 * np.pi * 0.03**3
    assert results.history["floor.fz"][-20:].mean() == pytest.approx(weight, rel=0.01)
    assert comes_to_rest(results)


def test_droplet_grows_round(tmp_path):
    history = example(tmp_path, "droplet").history
    ratio = np.sqrt(3) * (5e-4 + history["corner.uz"]) / (5e-4 + history["face.uz"])
    assert (np.diff(ratio) < 0).all()
    assert 1 < ratio[-1] < 1.2


def test_fork_rings_at_concert_pitch(tmp_path):
    history = example(tmp_path, "fork").history
    free = history["time"] > 0.001
    time, swing, step = history["time"][free], history["tip.ux"][free], history["dt"][-1]
    k = np.flatnonzero(np.diff(swing > 0))
    zeros = time[k] - step * swing[k] / (swing[k + 1] - swing[k])
    period = 2 * np.polyfit(np.arange(len(k)), zeros, 1)[0]
    # The trapezoidal rule lengthens a period by a known amount.
    assert np.tan(np.pi * step / period) / (np.pi * step) == pytest.approx(440, abs=2)
    energy = (history["kinetic"] + history["elastic"])[free]
    assert np.ptp(energy) < 1e-5 * energy[0]


def test_reduced_bodies_come_to_rest_in_a_heap(tmp_path):
    results = example(tmp_path, "heap", ranks=2)
    assert comes_to_rest(results)
    assert 0.15 < results.field("rings/position")[:, 2].max() < 0.35


def test_live_cloth_comes_to_lie_against_the_ball(tmp_path):
    results = example(tmp_path, "live_cloth", may_cross=True)
    assert results.history["ball.fy"][-1] < 0
    assert results.field("cloth/position")[:, 2].min() < 0.4
    assert comes_to_rest(results)


def test_live_solid_sways_and_comes_upright(tmp_path):
    results = example(tmp_path, "live_solid")
    assert np.count_nonzero(np.diff(results.history["px"] > 0)) >= 6
    assert np.abs(results.field("post/displacement")).max() < 0.02


def examples_check(folder, *arguments):
    return subprocess.run(
        [ROOT / "jobs" / "examples_check", *arguments],
        env={**os.environ, **ENVIRONMENT, "PLIANT": str(PROGRAM)},
        cwd=folder,
        capture_output=True,
        text=True,
    )


def rows_of(process):
    return [line.replace("|", " ").split() for line in process.stdout.splitlines()[2:]]


def test_check_of_the_examples_tabulates_ranks_and_long_steps(tmp_path):
    words = ["spin", "--ranks", "1,2", "--factors", "10", "--set", "time.end=0.6", "-o", "a b"]
    process = examples_check(tmp_path, *words, *cheaply("spin"))
    assert process.returncode == 0, process.stderr
    for ranks, row in zip((1, 2), rows_of(process), strict=True):
        summary = Results(tmp_path / "a b" / f"spin-{ranks}-x10.out").summary
        assert summary["ranks"] == ranks
        assert row[:4] == ["spin", str(ranks), "0.2", str(summary["steps"])]
        assert row[-2:] == ["4", "0"]


def test_check_of_the_examples_fails_on_a_crossing_or_a_failed_run(tmp_path):
    words = ["spin", "--ranks", "1", "--factors", "10", *cheaply("spin"), "--set"]
    process = examples_check(tmp_path, *words, "contact={method: penalty, stiffness: 0.1}")
    assert process.returncode == 1
    assert int(rows_of(process)[0][-1]) > 0
    process = examples_check(tmp_path, *words, "time.end=-1")
    assert process.returncode == 1
    assert rows_of(process)[0][-2:] == ["exit", "2"]
    assert "there is no example 'spun'" in examples_check(tmp_path, "spun").stderr


def test_check_of_the_examples_brackets_what_no_barrier_guards(tmp_path):
    process = examples_check(
        tmp_path, "springs", "sheets", "--ranks", "1", "--set", "time.end=0.01"
    )
    assert process.returncode == 0, process.stderr
    assert [(row[0], row[2], row[-1]) for row in rows_of(process)] == [
        ("springs", "adaptive", "(0)"),
        ("sheets", "0.02", "(0)"),
        ("sheets", "0.2", "(0)"),
    ]
