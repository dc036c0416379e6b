"""jobs/benchmark at its smallest sizes, with mocks of the peers."""

import json
import os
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
    ],
)
def test_bad_options_are_refused_before_any_run(tmp_path, arguments, words):
    process, rows = benchmark(tmp_path, *arguments.split())
    assert (process.returncode, rows) == (2, {})
    assert words in process.stderr
