"""jobs/benchmark at its smallest sizes, with mocks of the peers."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from harness import PROGRAM, ROOT
from test_jobs import drive

# Its cloth of 4 × 4 cells lies under the floor in the one frame.
BLENDER = f"""#!{sys.executable}
import sys, numpy
y, x = numpy.indices((5, 5)).reshape(2, -1)
numpy.save(sys.argv[-1], [numpy.c_[x, y, 0 * x - 1]])
print('{{"seconds": 100, "memory_mb": 7, "probes": {{}}, "details": {{}}}}\\nBlender quit')
"""

needs_calculix = pytest.mark.skipif(
    not (shutil.which("ccx") and shutil.which("gmsh")), reason="CalculiX or gmsh is not installed"
)


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


def benchmark(folder, *arguments, **variables):
    """The process, and the rows of its figures by name."""
    raw = folder / "raw.json"
    common = "--repeats", "1", "--environments", folder, "--json", raw
    process = drive("peers/benchmark.py", *arguments, *common, **variables)
    record = json.loads(raw.read_text()) if raw.exists() else {"races": [], "overheads": []}
    return process, {row["name"]: row for row in record["races"] + record["overheads"]}


def in_peers(code):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=ROOT / "jobs" / "peers", text=True).splitlines()


@pytest.mark.parametrize(("height", "code"), [(1, 0), (-1, 1)])
def test_the_drape_compares_times_and_counts_the_crossings_of_both(tmp_path, height, code):
    write_program(tmp_path / "blender", BLENDER)
    process, rows = benchmark(
        tmp_path,
        *("--only", "drape", "--cells", "4", "--frames", "1", "--set", "contact.method=none"),
        *("--set", f"bodies.cloth.transform.translate=[0, 0, {height}]"),
        PATH=f"{tmp_path}:{os.environ['PATH']}",
    )
    assert process.returncode == code, process.stderr
    assert f"MB, {64 * code} crossings | Blender" in process.stdout
    (turn,) = rows["drape"]["rounds"]
    assert turn["peer"]["crossings"]["1"] == {"cloth enters floor": 32}
    assert turn["pliant"]["details"]["steps"] == 4
    assert rows["drape"]["figure"] == 100 / turn["pliant"]["seconds"]


def test_each_row_has_its_own_verdict_and_the_measured_ones_are_drawn(tmp_path):
    """The block falls freely, and each peer answers for the time of the explicit run."""
    answer = {"seconds": 100, "probes": {"tip": [0, 0, -9.81 * 0.02**2 / 2]}}
    write_program(tmp_path / "warp/bin/python", f"#!/bin/sh\necho '{json.dumps(answer)}'")
    write_program(tmp_path / "fenicsx/bin/python", "")
    write_program(
        tmp_path / "fenicsx/bin/mpiexec",
        f"#!/bin/sh\ncase $* in *=100000000.0*) echo broken; exit 1; esac\n"
        f"echo '{json.dumps(answer)}'",
    )
    only = "--only", "implicit,stiff,explicit", "--only", "dinosaur,pile"
    process, rows = benchmark(tmp_path, *only, "--cells=10", "--set=constraints.clamp.until=0")
    assert {name: row["verdict"] for name, row in rows.items()} == {
        "implicit": "ANSWERS DIFFER",
        "stiff": "FAILED",
        "dinosaur": "skipped",
        "explicit": "not full size",
        "pile": "skipped",
    }
    assert process.returncode == 1
    assert "error: implicit: answers differ" in process.stderr and "broken" in process.stderr
    assert "polyfem-data" in process.stdout and "dbb2b1a" in process.stdout

    picture = tmp_path / "plot.png"
    assert drive("benchmark_plot.py", tmp_path / "raw.json", "-o", picture).returncode == 0
    assert picture.read_bytes().startswith(b"\x89PNG")


def test_a_pile_must_end_as_high_as_the_baseline_has_it(tmp_path):
    scene = ROOT / "input" / "beam.yaml", "--set=time.end=0.02"
    later = write_program(tmp_path / "old", f'#!/bin/sh\nexec "{PROGRAM}" "$@" --set time.end=0.05')
    for baseline, code in (PROGRAM, 0), (later, 1):
        process, rows = benchmark(tmp_path, *scene, "--only", "pile", "--baseline", baseline)
        assert process.returncode == code, process.stderr
        assert (rows["pile"]["verdict"] == "ANSWERS DIFFER") == bool(code)


@needs_calculix
@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ("--ccx-solver=cholesky", "not full size"),
        ("--set=loads.pressure.pressure=1.01e6", "ANSWERS DIFFER"),
    ],
)
def test_the_static_plate_is_held_against_calculix(tmp_path, change, verdict):
    process, rows = benchmark(tmp_path, "--only=static", "--plate-size=0.4", change)
    assert rows["static"]["verdict"] == verdict, process.stderr
    (turn,) = rows["static"]["rounds"]
    # So coarse a mesh is 3.5 % from the stress that NAFEMS gives.
    assert turn["peer"]["probes"]["stress yy at D"] == pytest.approx([-5.38e6], rel=0.05)
    assert len(turn["pliant"]["details"]["peak_memory_mb"]) >= 3  # mpirun and its ranks


@needs_calculix
def test_the_modes_of_the_plate_are_held_against_calculix(tmp_path):
    process, rows = benchmark(tmp_path, "--only=modes", "--plate-size=0.4")
    assert rows["modes"]["verdict"] == "not full size", process.stderr
    (turn,) = rows["modes"]["rounds"]
    assert len(turn["peer"]["probes"]) == 10


def test_the_peaks_of_all_processes_are_summed():
    """Each of two grandchildren frees its 100 MB before it ends."""
    (line,) = in_peers("""
import os, sys, whole_process
hog = sys.executable + ''' -c 'import time; b"x" * (100 << 20); time.sleep(0.3)' '''
run = whole_process.measure(["sh", "-c", f"({hog}; :) & ({hog}; :); wait"], os.environ, ".")
print(run.seconds, run.memory_mb)
""")
    seconds, memory_mb = map(float, line.split())
    assert seconds > 0.3 and 200 < memory_mb < 260


def test_memory_may_be_limited_to_a_share_of_the_peers():
    assert in_peers("""
from outcomes import *
for memory in 50, 51:
    rounds = [Round(Measurement(1, memory), Measurement(2, 100))]
    race = Race(name="", work="", peer="", must=2, aim=4, most_memory_share=0.5, rounds=rounds)
    print(race.verdict())
""") == ["must met", "MISSED in memory"]


def test_overheads_are_held_against_their_yardsticks(tmp_path):
    only = "threads-explicit,start,setup,frame,checkpoint"
    process, rows = benchmark(tmp_path, "--only", only, "--cells", "10")
    assert process.returncode == 0, process.stderr
    turns = {name: row["rounds"][0] for name, row in rows.items()}
    layouts = [run["details"] for run in turns["threads-explicit"].values()]
    assert [(run["ranks"], run["threads"]) for run in layouts] == [(1, 2), (2, 1)]
    start, setup = turns["start"], turns["setup"]["pliant"]["details"]["seconds"]
    assert rows["start"]["figure"] == start["pliant"]["seconds"] - start["peer"]["seconds"]
    assert rows["setup"]["figure"] == pytest.approx(10 * setup["setup"] / setup["stepping"])
    for name in "frame", "checkpoint":
        assert turns[name]["peer"]["details"]["bytes"] > 99 * 3 * 8


def test_a_race_is_graded_by_its_median_ratio_and_its_memory():
    assert in_peers("""
from outcomes import *
for times, memory, answer in [
    ((1, 2.9, 9), 1, 1), ((1, 3, 9), 1, 1), ((6,), 1, 1), ((6,), 11, 1), ((6,), 1, math.nan)
]:
    ours = Measurement(1, memory, {"a": [1], "b": [answer]})
    rounds = [Round(ours, Measurement(t, 99, {"a": [1], "b": [1]})) for t in times]
    race = Race(name="", work="", peer="", must=3, aim=6, most_memory_mb=10, rounds=rounds)
    print(race.verdict())
""") == ["MISSED", "must met", "aim met", "MISSED in memory", "ANSWERS DIFFER"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--only implicit,piles", "there is no row 'piles': try implicit, stiff"),
        ("--only stiff --cells 15", "a multiple of 10"),
        ("--only pile --baseline missing", "cannot run"),
        ("--only drape,stiff a.yaml", "the rows that it is for"),
        ("--only modes --plate-size 0", "a length above 0"),
    ],
)
def test_bad_options_are_refused_before_any_run(tmp_path, arguments, words):
    process, rows = benchmark(tmp_path, *arguments.split())
    assert (process.returncode, rows) == (2, {})
    assert words in process.stderr
