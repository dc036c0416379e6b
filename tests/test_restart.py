"""A run that is stopped and resumed is the run that went through: every integrator and example."""

import re

import numpy as np
import pytest
import yaml
from examples import EXAMPLES, cheaply
from folders import assert_same_results, assert_same_state, checkpoints, copy_up_to, datasets
from harness import Results, pliant, write_scene
from scenes import FLOOR, INTEGRATORS, SHELL_MODELS, bar, cantilever, merged, static

TIMES = {
    **{name: {**time, "step": 0.01, "end": 0.12} for name, time in INTEGRATORS.items()},
    "explicit": {**INTEGRATORS["explicit"], "step": 2e-4, "end": 0.12},
    "explicit, automatic": {**INTEGRATORS["explicit"], "step": "auto", "end": 0.12},
    "static": {"integrator": "static", "step": 0.01, "end": 0.12},
}

# All that has a memory: a moving support, a release, loads in t, damping and contact.
BUSY = merged(
    cantilever(bar(damping={"mass": 0.5, "stiffness": 1e-4})),
    {
        "bodies": {"sheet": bar("discrete-shell", transform={"translate": [0, 1, 0.01]})},
        "constraints": {
            "wall": {"displacement": [0, "0.05 * sin(20 * t)", 0]},
            "prop": {"body": "bar", "where": "x > 0.9", "until": 0.055},
            "pins": {"body": "sheet", "where": "x < 0.11"},
        },
        "loads": {"blow": {"body": "bar", "where": "z > 0.19", "pressure": "2e4 * t"}},
        "obstacles": merged(FLOOR, {"floor": {"plane": {"point": [0, 0, -0.005]}}}),
        "contact": {"method": "penalty"},
        "output": {"every": 0.02},
        "checkpoint": {"every": 0.035, "keep": 9},
    },
)


def resume_from_each(scene, through, *arguments, **options):
    """Go on from every checkpoint but the last, and expect the same files."""
    assert len(checkpoints(through)) > 1
    for checkpoint in checkpoints(through)[:-1]:
        out = copy_up_to(through, through.with_name(checkpoint.stem), checkpoint)
        process = pliant("run", scene, "-o", out, "--resume", *arguments, **options)
        assert f"resuming from {out}/checkpoints/{checkpoint.name}" in process.stdout
        assert_same_results(through, out)
        totals = [Results(folder).summary for folder in (through, out)]
        for key in ("status", "time", "steps", "newton", "krylov"):
            assert totals[0][key] == totals[1][key]


def change_ranks(scene, source, ends, *arguments):
    """Branch from 2 ranks to 3 and then to 1. Each branch first saves the state that it read."""
    for ranks, end in zip((3, 1), ends, strict=True):
        out = source.parent.parent.with_name(f"on{ranks}")
        settings = (*arguments, "--set", f"time.end={end}", "--set", "checkpoint.keep=9")
        pliant("run", scene, "-o", out, "--from", source, *settings, ranks=ranks)
        assert_same_state(source, checkpoints(out)[0], ("scene", "results", "course"))
        source = checkpoints(out)[-1]
    return source


def assert_close_states(first, second, tolerance):
    a, b = datasets(first), datasets(second)
    assert a["state/time"] == b["state/time"]
    names = [name for name in a if name.endswith("/displacement")]
    assert names
    for name in names:
        np.testing.assert_allclose(a[name], b[name], rtol=0, atol=tolerance * np.abs(a[name]).max())


def test_every_integrator_is_walked():
    row = re.search(r"^\| `integrator` \|([^|]*)", pliant("keys").stdout, re.MULTILINE)
    assert set(re.findall(r"`([a-z-]+)`", row[1])) == {t["integrator"] for t in TIMES.values()}


@pytest.mark.parametrize("name", TIMES)
def test_integrator_resumes_to_the_bit_and_on_other_ranks(tmp_path, name):
    scene = write_scene(
        tmp_path, merged(BUSY, {"time": TIMES[name], "solver": {"tolerance": 1e-10}})
    )
    through = tmp_path / "through"
    pliant("run", scene, "-o", through, ranks=2)
    assert Results(through).history["contact"].max() > 0
    resume_from_each(scene, through, ranks=2, threads=2)
    last = change_ranks(scene, checkpoints(through)[0], (0.08, 0.12))
    assert_close_states(checkpoints(through)[-1], last, 1e-7)


@pytest.mark.long
@pytest.mark.parametrize("name", EXAMPLES)
def test_example_resumes_to_the_bit_and_on_other_ranks(tmp_path, name):
    scene = EXAMPLES[name]
    given = yaml.safe_load(scene.read_text())
    frame = min(0.02, given["time"]["end"] / 10)
    coarse = [*cheaply(name), "--set", f"output.every={frame}"]
    middle = frame * round(given["time"]["end"] / frame / 5)
    through = tmp_path / "through"
    ends = (middle + frame, middle + 2 * frame)
    settings = (*coarse, "--set", f"time.end={ends[1]}", "--set", f"checkpoint.every={middle}")
    pliant("run", scene, "-o", through, *settings, ranks=2)
    resume_from_each(scene, through, *settings, ranks=2)

    # Steps in contact stop at a loose tolerance by default, and where depends on the ranks.
    tight = ("--set", "solver.tolerance=1e-7")
    source, same = checkpoints(through)[0], tmp_path / "on2"
    pliant("run", scene, "-o", same, "--from", source, *settings, *tight, ranks=2)
    last = change_ranks(scene, source, ends, *coarse, *tight)
    # In an impact, the 1 % of the contact distance that docs/barrier.md allows shows in the speeds.
    assert_close_states(checkpoints(same)[-1], last, 1e-3 if name == "hammock" else 1e-4)


def run_through(folder, scene):
    path, out = write_scene(folder, scene), folder / "through"
    return path, out, pliant("run", path, "-o", out).stdout


@pytest.mark.parametrize("model", [m for m in SHELL_MODELS if m != "discrete-shell"])
def test_shell_model_resumes_to_the_bit_and_on_other_ranks(tmp_path, model):
    stages = [{**TIMES["explicit, automatic"], "end": 0.03}, {"step": 0.01}]
    scene = cantilever(
        bar(model, damping={"stiffness": 1e-4}, initial={"jitter": 1e-3}),
        loads={"gust": {"wind": {"velocity": [2, 0, "50 * t"], "drag": 0.7}}},
        time={"step": None, "end": 0.06, "stages": stages},
        solver={"tolerance": 1e-10},
        checkpoint={"every": 0.02, "keep": 9},
    )
    scene, through, _ = run_through(tmp_path, scene)
    resume_from_each(scene, through, threads=2)
    last = change_ranks(scene, checkpoints(through)[0], (0.04, 0.06))
    assert_close_states(checkpoints(through)[-1], last, 1e-7)


def test_stages_resume_within_and_between_them(tmp_path):
    stages = [
        {"integrator": "static", "step": 0.0175, "end": 0.035},
        {**TIMES["explicit, automatic"], "end": 0.08},
        TIMES["generalized-alpha"],
    ]
    scene, through, _ = run_through(tmp_path, merged(BUSY, {"time": None, "stages": stages}))
    resume_from_each(scene, through)


def test_resume_between_the_pieces_of_a_cut_step(tmp_path):
    turn = {"rotate": {"axis": [1, 0, 0], "center": [0, 0.1, 0.1], "degrees": "1500 * t"}}
    scene = cantilever(
        bar(),
        time={"integrator": "backward-euler", "step": 0.1, "end": 0.1},
        solver={"newton_steps": 1},
        checkpoint={"every": 0.02, "keep": 9},
    )
    scene["constraints"]["grip"] = {"where": "x > 0.9", "motion": turn}
    scene, through, log = run_through(tmp_path, scene)
    assert "the step is cut" in log
    assert any(datasets(path)["course/done"] > 0 for path in checkpoints(through))
    resume_from_each(scene, through)


@pytest.mark.parametrize("method", ["barrier", "penalty"])
def test_friction_and_wind_resume_with_one_linear_solve(tmp_path, method):
    rug = bar("baraff-witkin", transform={"translate": [0, 0, 0.005]})
    scene = {
        "bodies": {"rug": rug},
        "gravity": [5, 1, -10],
        "obstacles": FLOOR,
        "loads": {"gust": {"wind": {"velocity": [1, 0, "-x"], "drag": 0.7}}},
        "contact": {"method": method, "friction": 0.3},
        "time": {"step": 0.02, "end": 0.3},
        "solver": {"newton_steps": 1},
        "checkpoint": {"every": 0.1, "keep": 9},
    }
    scene, through, _ = run_through(tmp_path, scene)
    assert Results(through).history["floor.fx"][-1] != 0
    resume_from_each(scene, through, threads=2)


def test_resume_after_the_direct_solver_took_over(tmp_path):
    stiff = {"k_bend": 1e-3, "k_length": 1e6, "k_area": 1e7}
    body = bar("discrete-shell", [30, 8], material=stiff)
    scene = cantilever(
        body, time={"step": 0.02, "end": 0.12}, checkpoint={"every": 0.02, "keep": 4}
    )
    scene, through, log = run_through(tmp_path, scene)
    assert "a direct solver takes over" in log
    assert any(datasets(path)["implicit/direct_ration"] > 0 for path in checkpoints(through)[:-1])
    resume_from_each(scene, through)


def test_buckling_cloth_resumes_with_its_blend_of_hessians(tmp_path):
    scene = merged(
        yaml.safe_load(EXAMPLES["membrane"].read_text()),
        {
            "bodies": {"membrane": {"mesh": {"grid": {"cells": [10, 10]}}}},
            "time": {"step": 0.04, "end": 0.24},
            "output": {"every": 0.04},
            "checkpoint": {"every": 0.08, "keep": 9},
        },
    )
    scene, through, _ = run_through(tmp_path, scene)
    states = [datasets(path) for path in checkpoints(through)[:-1]]
    assert any(s["implicit/patience"] >= 7 and s["implicit/convexity"] >= 0.25 for s in states)
    resume_from_each(scene, through)


@pytest.mark.parametrize(
    "options",
    [
        "-pc_type gamg -pc_gamg_reuse_interpolation",
        "-pc_type cholesky -ksp_reuse_preconditioner",
        "-ksp_guess_type fischer",
    ],
)
def test_what_petsc_remembers_is_dropped_at_a_checkpoint(tmp_path, options):
    scene = cantilever(bar(), solver={"petsc": options}, checkpoint={"every": 0.03})
    resume_from_each(*run_through(tmp_path, scene)[:2])


@pytest.mark.parametrize("name", ["generalized-alpha", "explicit", "static"])
@pytest.mark.parametrize("output", [{"every": 0.02}, {"every": 0, "history_every": 4}])
def test_extended_run_is_the_run_that_never_ended(tmp_path, name, output):
    scene = merged(BUSY, {"time": TIMES[name], "output": output, "checkpoint": None})
    scene["constraints"]["prop"]["until"] = 0.06
    scene, through, _ = run_through(tmp_path, scene)
    out = tmp_path / "extended"
    for end in (0.03, 0.06, 0.12):
        pliant("run", scene, "-o", out, "--resume", "--set", f"time.end={end}")
        assert Results(out).frame_times()[-1] == Results(out).history["time"][-1] == end
    assert_same_results(through, out)


def test_run_of_less_than_a_stable_step_extends_to_the_same_state(tmp_path):
    time = {**INTEGRATORS["explicit"], "step": 1e-4, "end": 0.01}
    scene, through, _ = run_through(tmp_path, cantilever(bar(), time=time))
    out = tmp_path / "extended"
    for end in (1e-4, 0.01):
        pliant("run", scene, "-o", out, "--resume", "--set", f"time.end={end}")
    assert_same_results(through, out)


def test_checkpoints_change_no_bit_with_the_default_solver(tmp_path):
    scene = cantilever(bar(), time=static(4))
    scene, through, _ = run_through(tmp_path, scene)
    out = tmp_path / "often"
    pliant("run", scene, "-o", out, "--set", "checkpoint={wall_minutes: 1e-9, keep: 3}")
    assert [path.name for path in checkpoints(out)] == ["000002.h5", "000003.h5", "000004.h5"]
    assert_same_results(through, out)
