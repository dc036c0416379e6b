"""The command line, the log and the folder of results."""

import os
import pty
import re
import subprocess

import numpy as np
import pytest
from harness import ENVIRONMENT, PROGRAM, ROOT, Results, check, error_of, pliant, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FLOOR, INTEGRATORS, MATERIALS, bar, cantilever, lame, merged

SCENE = cantilever(bar(), output={"every": 0.01})


def test_help_and_version_come_once():
    assert re.fullmatch(r"pliant \d+\.\d+\.\d+\n", pliant("--version", ranks=2).stdout)
    assert pliant("--help", ranks=2).stdout.count("Usage:") == 1
    assert "--overwrite" in pliant("run", "--help").stdout


def test_summary_names_the_instructions_that_the_program_does(tmp_path):
    named = pliant("--instructions", ranks=2).stdout
    assert re.fullmatch(r"[a-z0-9]+\n", named)
    assert run(tmp_path, SCENE).summary["instructions"] == named.strip()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a command"),
        ("rnu a.yaml", "did you mean 'run'"),
        ("run", "needs a SCENE file"),
        ("run a.yaml b.yaml", "'b.yaml' is one word too many"),
        ("run a.yaml --overwirte", "did you mean '--overwrite'"),
        ("run a.yaml -o", "-o needs DIR"),
        ("run a.yaml -ksp_monitor", "PETSc's options go after `--`"),
        ("run a.yaml --from", "--from needs CHECKPOINT"),
        *(
            (f"run a.yaml --walltime {time}", "as [D-]HH:MM:SS, such as 00:30:00 or 2-00:00:00")
            for time in ("30", "10:00", "0:00:00", "1:60:00", "1-2", "1:00:00x", "1e3:00:00")
        ),
        ("modes a.yaml", "`pliant modes` needs -n N"),
        ("run a.yaml", "cannot read a.yaml"),
    ],
)
def test_faults_in_the_command_line(tmp_path, words, cause):
    assert cause in error_of(*words.split(), cwd=tmp_path)


def test_check_gives_size_weight_wave_speed_and_load_totals(tmp_path):
    scene = cantilever(
        bar(), loads={"push": {"where": "z > 0.19", "pressure": "50 * t"}}, time={"end": 2}
    )
    facts = check(tmp_path, scene, ranks=2)
    mu, lam = lame(MATERIALS["neo-hookean"])
    speed = np.sqrt((lam + 2 * mu) / 1000)
    body = facts["bodies"]["bar"]
    assert_allclose(
        [*body["size"], body["mass"], body["weight"], body["wave_speed"]],
        [1, 0.2, 0.2, 40, 392.4, speed],
    )
    assert facts["constraints"]["wall"]["vertices"] == 9
    text = pliant("check", tmp_path / "scene.yaml").stdout
    for line in (
        "1 x 0.2 x 0.2",
        r"weight +392.4",
        f"wave speed +{speed:g}",
        r"area +0.2\n",
        r"20 = \|\(0, 0, -20\)\| at t = 2",
    ):
        assert re.search(line, text), text
    assert not list(tmp_path.glob("*.out"))


@pytest.mark.parametrize("ranks", [1, 2])
def test_batch_log_has_plain_lines(tmp_path, ranks):
    log = run(tmp_path, SCENE, ranks=ranks).log
    assert len(re.findall(r"^ *\d+ % .* \d+:\d\d:\d\d left$", log, re.M)) == 5
    assert "\033" not in log
    assert run(tmp_path, SCENE, "--quiet", ranks=ranks).log == ""


@pytest.mark.parametrize("launcher", [[], ["mpirun", "-n", "2"]])
def test_terminal_gets_one_line_that_rewrites_itself(tmp_path, launcher):
    scene = write_scene(tmp_path, merged(SCENE, {"time": {"end": 1e6}, "output": {"every": 0}}))
    reader, writer = pty.openpty()
    command = [*launcher, PROGRAM, "run", scene]
    environment = {**os.environ, **ENVIRONMENT}
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=writer,
        stderr=writer,
        cwd=tmp_path,
        env=environment,
    ) as process:
        os.close(writer)
        shown = b""
        while shown.count(b" left") < 3:
            shown += os.read(reader, 1000)
        process.terminate()
    os.close(reader)
    up_and_down = rb"\033\[A\r+\n" if launcher else b""
    assert re.search(rb"left\033\[K" + up_and_down + rb"\r +0 %", shown)


def test_layout_of_the_results(tmp_path):
    scene = merged(
        SCENE,
        {
            "bodies": {"sheet": bar("discrete-shell", cells=[2, 1])},
            "obstacles": FLOOR,
            "contact": {"method": "penalty"},
        },
    )
    pliant("run", write_scene(tmp_path, scene, "my scene.v2.yaml"), cwd=tmp_path, ranks=2)
    results = Results(tmp_path / "my scene.v2.out")
    files = {"mesh.h5", "blanks.h5", "frames", "history.csv", "scene.yaml", "summary.json"}
    files |= {"scene.source.yaml", "messages.txt"}
    files.add("checkpoints")
    series = {f"{name}.xdmf" for name in ("results", "bar", "sheet", "floor")}
    assert {path.name for path in results.folder.iterdir()} == files | series
    assert [frame.name for frame in results.frames] == [f"00000{k}.h5" for k in range(6)]
    assert " ".join(results.history) == (
        "step time dt kinetic elastic gravitational contact px py pz lx ly lz min_gap max_strain "
        "newton krylov tip.ux tip.uy tip.uz wall.fx wall.fy wall.fz wall.mx wall.my wall.mz "
        "floor.fx floor.fy floor.fz floor.mx floor.my floor.mz bar.max_von_mises"
    )
    assert results.history["newton"].sum() == results.summary["newton"]
    assert (
        " ".join(results.summary["seconds"])
        == "total setup stepping forces halo hessian solve contact output checkpoint"
    )
    assert len(results.summary["peak_memory_mb"]) == 2

    points = results.mesh("sheet/points")
    assert_allclose(points, [[x, y, 0] for y in (0, 0.2) for x in (0, 0.5, 1)])
    assert_array_equal(results.mesh("sheet/uv"), points[results.mesh("sheet/cells")][:, :, :2])
    assert_array_equal(
        results.field("sheet/position"), points + results.field("sheet/displacement")
    )


def test_history_rows_and_fields_can_be_thinned(tmp_path):
    results = run(tmp_path, merged(SCENE, {"output": {"history_every": 2, "fields": ["velocity"]}}))
    assert list(results.history["step"]) == [0, 2, 4, 5]
    assert results.field("bar/velocity").shape == results.field("bar/position").shape
    with pytest.raises(KeyError):
        results.field("bar/stress")
    explicit = run(tmp_path, merged(SCENE, {"time": {**INTEGRATORS["explicit"], "step": 1e-3}}))
    assert list(explicit.history["step"]) == [0, 10, 20, 30, 40, 50]


def test_saved_scene_repeats_the_run(tmp_path):
    first = run(tmp_path, SCENE, "--set", "bodies.bar.material.young=2e6")
    pliant("run", first.folder / "scene.yaml", "-o", tmp_path / "deep" / "again")
    assert (tmp_path / "deep/again/history.csv").read_text() == (
        first.folder / "history.csv"
    ).read_text()


def test_overwrite_replaces_the_results_and_nothing_else(tmp_path):
    folder = run(tmp_path, merged(SCENE, {"bodies": {"extra": bar()}})).folder
    for name in ("notes.txt", "mine.xdmf", "frames/best.h5"):
        (folder / name).write_text("mine")
    shorter = write_scene(tmp_path, merged(SCENE, {"time": {"end": 0.02}}))
    assert "--overwrite" in error_of("run", shorter, "-o", folder, ranks=2)
    assert (folder / "frames/000005.h5").exists()
    pliant("run", shorter, "-o", folder, "--overwrite")
    assert sorted(path.name for path in (folder / "frames").iterdir()) == [
        "000000.h5",
        "000001.h5",
        "000002.h5",
        "best.h5",
    ]
    assert sorted(path.name for path in folder.glob("*.xdmf")) == [
        "bar.xdmf",
        "mine.xdmf",
        "results.xdmf",
    ]
    assert (folder / "notes.txt").read_text() == "mine"


def test_users_own_scene_is_never_replaced(tmp_path):
    scene = write_scene(tmp_path, SCENE)
    before = scene.read_text()
    assert "is not a result of Pliant's" in error_of("run", scene, "-o", tmp_path, "--overwrite")
    assert scene.read_text() == before


def test_generated_derivatives_are_current(tmp_path):
    sympy = pytest.importorskip("sympy")
    committed = sorted((ROOT / "src/physics/generated").iterdir())
    if f"SymPy {sympy.__version__}." not in committed[0].read_text():
        pytest.skip("another version of SymPy orders its subexpressions differently")
    subprocess.run([ROOT / "src/physics/derive.py", tmp_path], check=True)
    assert {p.name: p.read_text() for p in tmp_path.iterdir()} == {
        p.name: p.read_text() for p in committed
    }


def test_folder_with_a_long_path(tmp_path):
    folder = tmp_path.joinpath(*["d" * 80] * 5)
    pliant("run", write_scene(tmp_path, SCENE), "-o", folder, ranks=2)
    assert len(Results(folder).frames) == 6
