"""Scaling studies: jobs/scaling, and the tables and plots of pliant-post scaling."""

import csv
import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from harness import ENVIRONMENT, PROGRAM, ROOT, Results, pliant, write_scene

BAR = """
gravity: [0, 0, -9.81]
bodies:
  on:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [1, 0.5, 0.5], cells: [8, 4, 4]}}
    material: {model: linear, young: 1e6, poisson: 0.3, density: 1000}
time: {integrator: newmark, beta: 0, step: 1/10000, end: 0.001}
output: {every: 0}
"""
AWKWARD = "a b'c\"$d%j\\é"


def command(*words, cwd, expect=0, **variables):
    variables["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's idle threads would spin
    process = subprocess.run(
        list(map(str, words)),
        env={**os.environ, **ENVIRONMENT, "PLIANT": str(PROGRAM), **variables},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert process.returncode == expect, process.stdout + process.stderr
    if expect:
        assert process.stderr.count("error: ") == 1 and "Traceback" not in process.stderr
    return process.stdout + process.stderr


def study(folder, *words, **options):
    return command(ROOT / "jobs" / "scaling", *words, cwd=folder, **options)


def post(folder, *words, **options):
    return command(sys.executable, ROOT / "postproc", "scaling", *words, cwd=folder, **options)


def sheet(path):
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    numbers = {key: [float(row[key] or "nan") for row in rows] for key in list(rows[0])[1:]}
    return {"study": [row["study"] for row in rows], **numbers}


def mock(folder, name, script):
    """A program for the front of the PATH, which is returned."""
    path = folder / "bin" / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/bash\n{script}\n")
    path.chmod(0o755)
    return f"{path.parent}:{os.environ['PATH']}"


def fake_run(folder, ranks, seconds, cells=1200, steps=10, **changes):
    """Rank 0 has a share of 3 in everything, and the others 1."""
    shares = [3] + [1] * (ranks - 1)
    times = dict.fromkeys(["stepping", "forces", "halo", "hessian", "solve", "contact"], 0)
    times |= {"stepping": seconds, "forces": seconds / 2, "setup": 1, "output": 2}
    counts = ["vertices", "ghosts", "cells", "neighbours", "messages", "bytes", "reductions"]
    by_rank = {key: [100 * share for share in shares] for key in counts}
    by_rank["seconds"] = {phase: [value] * ranks for phase, value in times.items()}
    summary = {
        **{"status": "finished", "ranks": ranks, "threads": 1, "cells": cells, "vertices": 1},
        **{"steps": steps, "first_step": 0, "newton": 20, "krylov": 100 * ranks},
        **{"peak_memory_mb": shares, "seconds": times, "by_rank": by_rank},
    }
    folder.mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps(summary | changes))


def test_tables_compare_the_median_repeats_with_the_fewest_cores(tmp_path):
    for name, ranks, seconds in [("z", 2, 8), ("a", 8, 2.5), ("b", 8, 2), ("c", 8, 7)]:
        fake_run(tmp_path / name, ranks, seconds)
    fake_run(tmp_path / "failed", 1, 1, status="failed")
    text = post(tmp_path, "a", "b", "c", "./c", "z", "failed", "-o", "t.csv")
    assert "failed is left out" in text and "strong scaling" in text and " 80%" in text
    table = sheet(tmp_path / "t.csv")
    expected = {
        "repeats": [1, 3],
        "speedup": [1, 3.2],
        "efficiency": [1, 0.8],
        "other_seconds": [0.4, 0.125],
        "cell_imbalance": [0.5, 1.4],
        "bytes_per_step": [20, 12.5],
        "reductions_per_step": [30, 30],
        "krylov_ratio": [1, 4],
        "largest_memory_mb": [3, 3],
    }
    assert {key: table[key] for key in expected} == expected


def test_efficiency_counts_the_cells_and_the_steps_of_the_timed_job(tmp_path):
    name = "_$x^$, " + AWKWARD
    fake_run(tmp_path / name / "1", 1, seconds=1, cells=1000, steps=10)
    fake_run(tmp_path / name / "4", 4, seconds=8, cells=8000, steps=50, first_step=30)
    assert "weak scaling" in post(tmp_path, name, "-o", "f.svg")
    assert sheet(tmp_path / "f.csv")["efficiency"] == [1, 0.5]
    assert sheet(tmp_path / "f.csv")["study"] == [name, name]
    assert f"<!-- {name} -->" in (tmp_path / "f.svg").read_text()


def test_runs_of_different_scenes_are_no_repeats(tmp_path):
    for name in "ab":
        fake_run(tmp_path / name, 1, 1)
        (tmp_path / name / "scene.yaml").write_text(name)
    assert "different scenes" in post(tmp_path, "a", "b", "-o", "t.csv")
    assert sheet(tmp_path / "t.csv")["repeats"] == [1, 1]


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"by_rank": {}}, "lacks 'seconds'"),
        ({"cells": "many"}, "not the summary of a run"),
        ({"status": "running"}, "no finished run"),
        ({"first_step": 10}, "took no step"),
    ],
)
def test_a_run_that_cannot_be_measured_is_named(tmp_path, changes, complaint):
    fake_run(tmp_path / "a", 1, 1)
    path = tmp_path / "a" / "summary.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    assert complaint in post(tmp_path, "a", expect=2)


@pytest.mark.long
def test_a_study_runs_each_case_once_and_refuses_other_settings(tmp_path):
    scene = write_scene(tmp_path, BAR, AWKWARD + ".yaml")
    words = [scene.name, "--oversubscribe", "--set", "time.end=0.002", "-o", "s"]
    log = study(tmp_path, *words, "--ranks", "2,1", "--repeats", "2")
    order = [line.split()[1] for line in log.splitlines() if line.startswith("running")]
    assert order == ["1x1-1,", "2x1-1,", "1x1-2,", "2x1-2,"]

    log = study(tmp_path, *words, "--ranks", "2", "--threads", "1,3")
    assert log.count("running") == 1
    table = sheet(tmp_path / "s" / "scaling.csv")
    assert (table["ranks"], table["threads"], table["steps"]) == ([1, 2, 2], [1, 1, 3], [20] * 3)
    # Each ghost is three doubles, once a step, and two ranks send each other one message.
    assert table["bytes_per_step"] == [24 * ghosts for ghosts in table["ghosts"]]
    assert table["messages_per_step"] == [0, 1, 1]
    assert (tmp_path / "s" / "scaling.png").read_bytes().startswith(b"\x89PNG")

    assert "--set was" in study(tmp_path, *words, "--set", "gravity=null", expect=2)
    assert "weak base" in study(tmp_path, *words, "--weak", expect=2)
    assert "PETSc options" in study(tmp_path, *words, "--", "-log_view", expect=2)
    scene.write_text(BAR.replace("1e6", "2e6"))
    assert f"{scene} has changed" in study(tmp_path, *words, expect=2)
    assert Results(tmp_path / "s" / "2x1-2").summary["status"] == "finished"


def test_a_changed_mesh_makes_another_study(tmp_path):
    shutil.copytree(ROOT / "input", tmp_path / "in")
    words = ["in/drop.yaml", "--batch", "slurm", "--dry-run", "--ranks", "1,2", "-o", "s"]
    study(tmp_path, *words)
    fake_run(tmp_path / "s" / "1x1-1", 1, 1)
    (tmp_path / "s" / "notes.txt").touch()
    with (tmp_path / "in" / "meshes" / "ring.msh").open("a") as mesh:
        mesh.write("\n")
    assert "ring.msh has changed" in study(tmp_path, *words, expect=2)

    assert subprocess.run(["bash", tmp_path / "s" / "2x1-1.sh"]).returncode == 1
    assert "ring.msh: FAILED" in (tmp_path / "s" / "2x1-1.log").read_text()

    study(tmp_path, *words, "--overwrite")
    left = sorted(path.name for path in (tmp_path / "s").iterdir())
    assert left == ["1x1-1.sh", "2x1-1.sh", "notes.txt", "study.json"]


def test_a_mistake_is_told_in_pliants_words_and_binds_nothing(tmp_path):
    scene = write_scene(tmp_path, BAR)
    message = study(tmp_path, scene, "--set", "time.edn=1", expect=2)
    assert "did you mean 'end'" in message and "1x1-1.log" in message
    study(tmp_path, scene, "--batch", "slurm", "--dry-run")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["--ranks", "100000"], "--oversubscribe"),
        (["--ranks", "1,0"], "'0' is not a whole number"),
        (["--repeats", "1001"], "more than 1000"),
        (["--dry-run"], "only with --batch"),
        (["--batch", "pbs"], "needs --cores-per-node"),
        (["--batch", "slurm", "--threads", "8", "--cores-per-node", "4"], "do not fit"),
        (["--mpirun", "true"], "neither Open MPI's nor MPICH's"),
        (["--set", "gravity=[1,"], "--set gravity:"),
        (["-o", "."], "is no study"),
    ],
)
def test_a_study_that_cannot_work_is_refused(tmp_path, words, complaint):
    assert complaint in study(tmp_path, write_scene(tmp_path, BAR), *words, expect=2)


@pytest.mark.parametrize(
    ("version", "binding"),
    [
        ("mpirun (Open MPI) 4.1.4", "--map-by slot:PE=1 --bind-to core"),
        ("HYDRA build details:", "-bind-to core:1"),
    ],
)
def test_each_mpi_gets_its_own_binding(tmp_path, version, binding):
    path = mock(tmp_path, "mpirun", f'echo "{version}"; echo "$OMP_NUM_THREADS $*" >call')
    study(tmp_path, write_scene(tmp_path, BAR), PATH=path, OMP_NUM_THREADS="7", expect=1)
    assert (tmp_path / "call").read_text().startswith(f"1 -n 1 {binding} {PROGRAM} run")


@pytest.mark.slow
def test_slurm_jobs_are_submitted_once_and_run_from_any_folder(tmp_path):
    home = tmp_path / AWKWARD
    home.mkdir()
    mock(tmp_path, "sbatch", 'echo "$2" >>../submitted; echo "$(wc -l <../submitted);cluster"')
    mock(tmp_path, "squeue", "[[ $3 == 2 ]] && echo 2 PENDING")
    path = mock(tmp_path, "srun", 'shift 2; exec "$@"')
    words = [write_scene(home, BAR), "--batch", "slurm", "--ranks", "1,5,9", "--threads", "2"]
    words += ["--cores-per-node", "8", "--directive=--account=a", "--set", "time.end=3/10000"]
    study(home, *words, "-o", "s", PATH=path)
    script = (home / "s" / "9x2-1.sh").read_text().splitlines()
    for option in ["--ntasks=9", "--nodes=3", "--cpus-per-task=2", "--account=a"]:
        assert f"#SBATCH {option}" in script

    command("bash", home / "s" / "1x2-1.sh", cwd="/", PATH=path)
    summary = Results(home / "s" / "1x2-1").summary
    assert (summary["threads"], summary["steps"]) == (2, 3)
    # The first has finished, the second waits, and the third has vanished.
    study(home, *words, "-o", "s", PATH=path)
    assert (home / "submitted").read_text().split() == [f"{n}x2-1.sh" for n in (1, 5, 9, 9)]
    assert "job 2" in study(home, *words, "-o", "s", "--overwrite", PATH=path, expect=2)


def test_pbs_jobs_fill_their_nodes(tmp_path):
    mock(tmp_path, "mpirun", "echo Open MPI")
    path = mock(tmp_path, "qsub", "echo 7.server")
    words = ["--batch", "pbs", "--ranks", "10", "--threads", "2", "--cores-per-node", "9"]
    scene = write_scene(tmp_path, BAR)
    assert "7.server" in study(tmp_path, scene, *words, "--walltime", "1-02:00:00", PATH=path)
    script = (tmp_path / "scene-strong.out" / "10x2-1.sh").read_text()
    assert "select=2:ncpus=8:mpiprocs=4:ompthreads=2+1:ncpus=4:mpiprocs=2:ompthreads=2\n" in script
    assert "walltime=26:00:00\n" in script and "-n 10 --map-by ppr:4:node:PE=2 " in script


def weak_case(folder, scene, ranks, *words):
    """The options of pliant for the larger case of a weak study."""
    batch = ["--batch", "slurm", "--dry-run", "-o", "s"]
    study(folder, scene, "--weak", "--ranks", f"1,{ranks}", *batch, *words)
    last_line = (folder / "s" / f"{ranks}x1-1.sh").read_text().splitlines()[-1]
    return [word for word in shlex.split(last_line) if word.startswith("--set")]


def facts(scene, *options):
    report = json.loads(pliant("check", scene, "--json", *options).stdout)
    cells = sum(body.get("tets") or body["triangles"] for body in report["bodies"].values())
    return cells, report["stable_step"]


SHEET = """
bodies:
  sheet:
    type: shell
    mesh: {grid: {min: [0, 0], max: [1, 1], cells: [6, 3]}}
    material: {model: discrete-shell, k_bend: 1, k_length: 1, k_area: 1, areal_density: 1}
contact: {method: none}
time: {step: 1, end: 1}
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "ranks", "growth"),
    [(BAR, 3, 3), (SHEET, 7, 7), ("drop.yaml", 5, 8), ("paper.yaml", 4, 4), ("ball.yaml", 8, 8)],
    ids=["box", "grid", "file", "two shells", "quadratic"],
)
def test_a_weak_case_grows_and_keeps_its_steps_stable(tmp_path, scene, ranks, growth):
    path = ROOT / "input" / scene if scene.endswith(".yaml") else write_scene(tmp_path, scene)
    cells, stable = facts(path)
    time = f"time={{integrator: newmark, beta: 0, step: {stable}, end: 6 * {stable}}}"
    options = weak_case(tmp_path, path, ranks, "--set", time, "--set", "output.every=0")
    log = pliant("run", path, "-o", tmp_path / "out", *options).stderr
    summary = Results(tmp_path / "out").summary
    assert summary["cells"] == pytest.approx(growth * cells, rel=0.05)
    assert summary["steps"] == 6
    assert "above the stable step" not in log


@pytest.mark.parametrize(
    ("keys", "factor"), [("", 0.5), ("viscosity: 1", 0.25), ("surface_tension: 1", 0.25)]
)
def test_a_weak_case_shortens_its_time_as_the_material_shortens_its_steps(tmp_path, keys, factor):
    scene = f"""
        bodies:
          gel:
            type: solid
            order: 2
            mesh: {{box: {{min: [0, 0, 0], max: [1, 1, 1], cells: [1, 1, 1]}}}}
            material: {{model: corotated, young: 1, poisson: 0.3, density: 1, {keys}}}
        time: {{integrator: newmark, beta: 0, step: auto, end: 1}}
    """
    options = weak_case(tmp_path, write_scene(tmp_path, scene), 8)
    assert f'--set=time.end="(1) * {factor}"' in options


@pytest.mark.slow
@pytest.mark.parametrize("segments", ["10", "2*5"])
def test_a_weak_case_grows_rods_and_rigid_bodies(tmp_path, segments):
    scene = f"""
        bodies:
          rope:
            type: rod
            mesh: {{curve: {{points: [s, 0, 0], segments: {segments}}}}}
            material: {{model: elastic-rod, young: 1e6, poisson: 0.3, density: 1, radius: 0.01}}
          brick:
            type: rigid
            mesh: {{box: {{min: [0, 1, 0], max: [1, 2, 1], cells: [1, 1, 1]}}}}
            material: {{density: 1}}
        time: {{step: 0.01, end: 0.01}}
    """
    path = write_scene(tmp_path, scene)
    pliant("run", path, "-o", tmp_path / "grown", *weak_case(tmp_path, path, 4))
    assert Results(tmp_path / "grown").summary["cells"] == 4 * (10 + 12)


def test_a_weak_case_keeps_the_steps_of_its_stages(tmp_path):
    scene = write_scene(tmp_path, BAR + "constraints: {grip: {where: x < 0.01, until: 0.00025}}")
    stages = "stages=[{end: 0.0005}, {beta: 0.25, step: 0.001, end: 0.0025}]"
    sets = ["--set", stages, "--set", "time.end=null", "--set", "output={every: 0.0005}"]
    for name, options in [("base", sets), ("grown", weak_case(tmp_path, scene, 2, *sets))]:
        pliant("run", scene, "-o", tmp_path / name, *options)
    base, grown = Results(tmp_path / "base"), Results(tmp_path / "grown")
    assert list(grown.history["step"]) == list(base.history["step"])
    assert len(grown.frames) == len(base.frames)


def test_an_implicit_weak_case_grows_the_mesh_that_set_gave_and_keeps_its_time(tmp_path):
    sets = ["--set", "time.beta=1/4", "--set", "bodies.on.mesh.box.cells.0=5"]
    options = weak_case(tmp_path, write_scene(tmp_path, BAR), 8, *sets)
    assert options[2:] == ["--set=bodies.on.mesh.box.cells=[10, 8, 8]"]


def test_the_manual_shows_what_the_model_prints():
    tables = command(ROOT / "jobs" / "scaling_model.py", cwd=ROOT)
    assert tables.count("Efficiency") == 2
    assert tables in (ROOT / "docs" / "scaling.md").read_text(encoding="utf-8")
