"""The library: inside a C program, from Python, and its two examples."""

import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pliant
import pytest
from harness import ENVIRONMENT, PROGRAM, ROOT, STARTED, Results, finish, write_scene
from numpy.testing import assert_allclose, assert_array_equal

BUILD = PROGRAM.parent

BLOCK = """
bodies:
  block:
    type: solid
    mesh: {box: {min: [0, 0, 0], max: [0.2, 0.1, 0.1], cells: [3, 2, 2]}}
    material: {model: neo-hookean, young: 1e5, poisson: 0.3, density: 1000}
time: {step: 0.01, end: 0.1}
"""

# A Python that is not built with the sanitizers cannot load a library that is.
from_python = pytest.mark.slow


def launch(*command, cwd, ranks=1, **variables):
    environment = {"OMP_NUM_THREADS": "1", "PYTHONPATH": BUILD / "python"} | variables
    STARTED.append(
        subprocess.Popen(
            [*(["mpirun", "-n", str(ranks)] if ranks > 1 else []), *command],
            env=os.environ | ENVIRONMENT | environment,
            cwd=cwd,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
    )
    return STARTED[-1]


def test_it_lives_in_a_program_with_its_own_mpi_and_petsc(tmp_path):
    write_scene(tmp_path, BLOCK, "block.yaml")
    definition = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n'
    # It warns of the other categories, and so fails.
    make_locale = ["localedef", "--force", "--quiet", tmp_path / "comma"]
    subprocess.run(make_locale, input=definition, text=True, check=False)
    process = finish(launch(BUILD / "library_host", cwd=tmp_path, ranks=3))
    assert process.stdout + process.stderr == ""
    for name, ranks in [("lone.out", 1), ("pair.out", 2)]:
        run = Results(tmp_path / name)
        assert (run.summary["ranks"], run.history["time"][-1]) == (ranks, 0.1)


def test_only_the_header_s_names_are_exported():
    command = ["nm", "--dynamic", "--defined-only", BUILD / "lib/libpliant.so"]
    exported = re.findall(r" [A-Z] ([^_]\w+)", subprocess.check_output(command, text=True))
    declared = re.findall(r"^\w.*\b(pliant_\w+)\(", (ROOT / "include/pliant.h").read_text(), re.M)
    assert sorted(exported) == sorted(declared)


@from_python
@pytest.mark.parametrize(("ranks", "threads"), [(1, "2"), (3, "1")])
def test_the_cases_in_python(tmp_path, ranks, threads):
    options = ("-q", "-x", "-p", "no:cacheprovider", "-c", os.devnull, "--basetemp", tmp_path / "x")
    cases = ROOT / "tests/library"
    command = [sys.executable, "-m", "pytest", *options, "--confcutdir", cases, cases / "cases.py"]
    variables = {"OMP_NUM_THREADS": threads, "LIBRARY_FOLDER": tmp_path}
    process = finish(launch(*command, cwd=tmp_path, ranks=ranks, **variables))
    assert len(re.findall(r"\d\d passed", process.stdout)) == ranks


@from_python
def test_ctrl_c_in_python_leaves_a_checkpoint(tmp_path):
    write_scene(tmp_path, BLOCK)
    script = "import pliant; pliant.Simulation('scene.yaml', {'time.end': 1e5}).run('out')"
    process = launch(sys.executable, "-c", script, cwd=tmp_path)
    history = tmp_path / "out/history.csv"
    while process.poll() is None and not (history.exists() and history.read_text().count("\n") > 3):
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert "KeyboardInterrupt" in finish(process, -signal.SIGINT).stderr
    assert Results(tmp_path / "out").summary["status"] == "stopped"


@from_python
@pytest.mark.parametrize(
    ("mistake", "cause"),
    [("pliant.load('typo')", "does not exist"), ("pliant.Simulation('typo', comm=SELF)", "typo")],
)
def test_an_error_of_one_rank_s_python_ends_the_job(tmp_path, mistake, cause):
    write_scene(tmp_path, BLOCK)
    script = f"""
import pliant
from mpi4py.MPI import COMM_SELF as SELF
with pliant.Simulation('scene.yaml') as simulation:
    simulation.run() if simulation.rank else {mistake}
"""
    process = finish(launch(sys.executable, "-c", script, cwd=tmp_path, ranks=2), expect=1)
    assert cause in process.stderr


@from_python
def test_steps_without_a_folder_go_on_after_ctrl_c_and_mpi_may_end_first(tmp_path):
    write_scene(tmp_path, BLOCK)
    script = """
import os, threading, pliant
from mpi4py import MPI
simulation = pliant.Simulation('scene.yaml', {'time.end': 1e5})
try:
    threading.Timer(0.05, os.kill, (os.getpid(), 2)).start()
    simulation.advance()
except KeyboardInterrupt:
    before = simulation.steps
    simulation.step()
    print(simulation.steps - before)
MPI.Finalize()
"""
    assert finish(launch(sys.executable, "-c", script, cwd=tmp_path)).stdout == "1\n"


@from_python
def test_the_sweep_agrees_with_beam_theory(tmp_path):
    process = finish(launch(sys.executable, ROOT / "input/sweep/sweep.py", cwd=tmp_path))
    height, sag = np.loadtxt(process.stdout.splitlines(), skiprows=1, usecols=(0, 1)).T / 1e3
    assert len(height) == 5
    assert_allclose(sag, 4 * 100 / (2e11 * 0.04 * height**3), rtol=0.01)


def test_the_raft_floats_as_archimedes_says(tmp_path):
    text = (ROOT / "input/coupling/raft.yaml").read_text()
    scene = write_scene(tmp_path, text.replace("[20, 4, 4]", "[6, 1, 4]").replace("0.04", "1"))
    process = finish(launch(BUILD / "raft", scene, "out", cwd=tmp_path, ranks=2))
    assert "lies 0.0600 m deep" in process.stdout
    assert np.ptp(Results(tmp_path / "out").field("raft/displacement", 1)[:, 2]) > 0.03


def test_results_are_loaded_without_the_library():
    folder = ROOT / "tests/formats/1"
    run, expected = pliant.load(folder), Results(folder)
    assert_array_equal(run.times, expected.frame_times())
    assert_array_equal(run.history["tip.uz"], expected.history["tip.uz"])
    assert_array_equal(run.bodies["bar"].cells, expected.mesh("bar/cells"))
    assert_array_equal(run.bodies["bar"].series("velocity")[1], expected.field("bar/velocity", 1))
    assert "floor" in run.obstacles and run.frequencies is None
    with pytest.raises(pliant.BadInput, match="'bar' has no 'speed'; choose from .*velocity"):
        run.bodies["bar"].field("speed")
    with pytest.raises(pliant.BadInput, match="no frame 99"):
        run.bodies["bar"].field("position", 99)
    with pytest.raises(pliant.BadInput, match="does not exist"):
        pliant.load(folder / "absent")
