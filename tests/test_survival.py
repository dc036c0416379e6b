"""A run among the hazards of a cluster: signals, kills, bad disks, rivals and wrong launchers."""

import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from folders import assert_same_results, checkpoints, contents, series_times, wait_until
from harness import (
    ROOT,
    Results,
    error_of,
    family_of,
    finish,
    kill,
    pliant,
    run,
    start,
    write_scene,
)
from numpy.testing import assert_allclose, assert_array_equal
from scenes import INTEGRATORS, bar, cantilever, merged, static

SHORT = cantilever(
    bar(),
    time={"step": 0.01, "end": 0.04},
    output={"every": 0.01},
    checkpoint={"every": 0.01, "keep": 1},
)
ENDLESS = {
    "implicit": cantilever(bar(), time={"step": 1e-3, "end": 1e4}),
    "explicit": cantilever(bar(), time={**INTEGRATORS["explicit"], "step": 1e-4, "end": 1e5}),
}


def start_endless(folder, kind="explicit", **options):
    scene, out = write_scene(folder, ENDLESS[kind]), folder / "out"
    process = start("run", scene, "-o", out, "--resume", **options)
    wait_until((out / "summary.json").exists, process)
    return scene, out, process


def assert_stopped_well(folder, kind, out, ranks=1):
    """It goes on to the results of a run that nothing disturbed."""
    summary = json.loads((out / "summary.json").read_text())
    assert summary["status"] == "stopped"
    assert checkpoints(out)[-1].name == f"{summary['steps']:06}.h5"
    assert not list(out.glob(".lock*"))
    end = round((summary["steps"] + 5) * ENDLESS[kind]["time"]["step"], 9)
    scene = write_scene(folder, merged(ENDLESS[kind], {"time": {"end": end}}))
    for each in (out, folder / "through"):
        pliant("run", scene, "-o", each, "--resume", ranks=ranks)
    assert_same_results(folder / "through", out)


@pytest.mark.parametrize(
    ("kind", "name", "ranks"),
    [
        ("implicit", "SIGUSR1", 1),
        ("implicit", "SIGINT", 1),
        ("explicit", "SIGTERM", 1),
        ("explicit", "SIGUSR2", 1),
        ("explicit", "SIGUSR1", 2),
    ],
)
def test_signal_leads_to_a_checkpoint_and_exit_75(tmp_path, kind, name, ranks):
    _, out, process = start_endless(tmp_path, kind, ranks=ranks)
    process.send_signal(signal.Signals[name])
    assert "run again with --resume" in finish(process, 75).stdout
    assert_stopped_well(tmp_path, kind, out, ranks)


def test_signal_to_one_rank_stops_all(tmp_path):
    _, out, process = start_endless(tmp_path, "implicit", ranks=2)
    os.kill(family_of(process.pid)[-1], signal.SIGTERM)
    finish(process, 75)
    assert_stopped_well(tmp_path, "implicit", out, 2)


def test_long_step_is_dropped_for_a_signal(tmp_path):
    """The program waits in mid-step for its full pipe to be read."""
    scene = write_scene(tmp_path, cantilever(bar("discrete-shell", [20, 4]), time=static()))
    out = tmp_path / "out"
    process = start("run", scene, "-o", out, "--", "-ksp_monitor", pipesize=4096)
    while "KSP Residual" not in process.stdout.readline():
        assert process.poll() is None
    process.send_signal(signal.SIGUSR1)
    assert "at step 0, having gained none" in finish(process, 75).stdout
    for each in (out, tmp_path / "through"):
        pliant("run", scene, "-o", each, "--resume")
    assert_same_results(tmp_path / "through", out)


@pytest.mark.parametrize("kind", ENDLESS)
def test_walltime_leads_to_a_checkpoint_and_exit_75(tmp_path, kind):
    scene, out = write_scene(tmp_path, ENDLESS[kind]), tmp_path / "out"
    process = pliant("run", scene, "-o", out, "--walltime", "0-00:00:01", expect=75)
    assert "the wall time is nearly over" in process.stdout
    assert_stopped_well(tmp_path, kind, out)


def wait_for_new(folder, pattern, process):
    old = set(folder.glob(pattern))
    wait_until(lambda: set(folder.glob(pattern)) - old, process)


@pytest.mark.long
def test_fifty_kills_lose_nothing(tmp_path):
    scene = merged(SHORT, {"time": {"end": 100}, "checkpoint": {"every": 0.02}})
    scene, out = write_scene(tmp_path, scene), tmp_path / "out"
    chance, torn = random.Random(1), []
    for turn in range(50):
        process = start("run", scene, "-o", out, "--resume", ranks=1 + (turn % 5 == 4))
        wait_for_new(out, ".lock*", process)
        for _ in range(chance.randrange(3)):
            wait_for_new(out, "checkpoints/*.h5", process)
        if moment := chance.choice([None, None, "frames/*.part", "checkpoints/*.part"]):
            wait_for_new(out, moment, process)
        else:
            time.sleep(chance.uniform(0, 0.03))
        kill(process)
        finish(process, None)
        assert process.returncode == -signal.SIGKILL
        torn += [path.parent.name for path in out.glob("*/*.part")]
    assert set(torn) == {"frames", "checkpoints"}

    end = (int(checkpoints(out)[-1].stem) + 3) / 100
    for each in (out, tmp_path / "through"):
        assert pliant("run", scene, "-o", each, "--resume", "--set", f"time.end={end}").stderr == ""
    resumed, through = Results(out), Results(tmp_path / "through")
    assert contents(out).keys() == contents(through.folder).keys()
    assert_array_equal(series_times(out / "results.xdmf"), through.frame_times())
    assert_array_equal(resumed.history["time"], through.history["time"])
    assert_allclose(resumed.vector("tip.u"), through.vector("tip.u"), atol=1e-6)


def test_series_is_whole_whenever_it_is_read(tmp_path):
    scene = merged(ENDLESS["implicit"], {"output": {"every": 1e-3}, "time": {"end": 100}})
    series = tmp_path / "out/results.xdmf"
    process = start("run", write_scene(tmp_path, scene), "-o", series.parent)
    wait_until(series.exists, process)
    texts = set()
    wait_until(lambda: texts.add(series.read_text()) or len(texts) > 10, process)
    process.terminate()
    finish(process, 75)
    assert all(text.endswith("</Xdmf>\n") for text in texts)
    assert_array_equal(series_times(series), Results(series.parent).frame_times())


@pytest.fixture(scope="module")
def faulty_disk(tmp_path_factory):
    library = tmp_path_factory.mktemp("disk") / "faulty_disk.so"
    source = ROOT / "tests/faulty_disk.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, source], check=True)
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": options}


@pytest.mark.parametrize(
    ("ranks", "fault", "name", "after"),
    [
        (1, "full", "checkpoints/000003.h5", 0),
        (1, "lost", "checkpoints/000003.h5", 9),
        (1, "kill", "checkpoints/000003.h5", 5),
        (3, "full", "checkpoints/000003.h5", 2),
        (3, "full", "checkpoints/000003.h5", 10),
        (3, "lost", "checkpoints/000003.h5", 3),
        (3, "full", "frames/000003.h5", 8),
    ],
)
def test_failing_disk_leaves_the_last_checkpoint_whole(
    tmp_path, faulty_disk, ranks, fault, name, after
):
    scene, out = write_scene(tmp_path, SHORT), tmp_path / "out"
    disk = {"DISK_FAULT": fault, "DISK_FILE": f"*/{name}.part", "DISK_AFTER": str(after)}
    code = -signal.SIGKILL if fault == "kill" else 1
    process = pliant("run", scene, "-o", out, ranks=ranks, env=faulty_disk | disk, expect=code)
    assert fault == "kill" or f"error: cannot write {out}/{name}" in process.stderr
    assert [path.name for path in checkpoints(out)] == ["000002.h5"]
    assert pliant("run", scene, "-o", out, "--resume").stderr == ""
    assert_array_equal(series_times(out / "results.xdmf"), [0, 0.01, 0.02, 0.03, 0.04])
    assert not list(out.rglob("*.part*"))


@pytest.mark.long
@pytest.mark.parametrize("ranks", [1, 2])
def test_limit_on_file_size_is_exit_1_with_the_name(tmp_path, ranks):
    time = {**INTEGRATORS["explicit"], "step": 1e-5, "end": 1e-5}
    scene = cantilever(bar(cells=[99, 29, 29]), time=time, output={"fields": []})
    scene, out = write_scene(tmp_path, scene), tmp_path / "out"
    pliant("run", scene, "-o", out, ranks=ranks)
    before = contents(out / "checkpoints")
    limit = 6 << 20  # which leaves room for MPI's own files
    process = pliant(
        *("run", scene, "-o", out, "--resume", "--set", "time.end=2e-5"),
        ranks=ranks,
        expect=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert f"error: cannot write {out}/checkpoints/000002.h5" in process.stderr
    assert contents(out / "checkpoints") == before


@pytest.mark.parametrize("system", ["lustre", "nfs"])
def test_file_system_that_refuses_locks(tmp_path, faulty_disk, system):
    env = faulty_disk | {"DISK_REFUSES_LOCKS": "1", "HDF5_USE_FILE_LOCKING": ""}
    if system == "nfs":
        env["DISK_IS_NFS"] = f"{tmp_path}/out*"
    scene, out = write_scene(tmp_path, SHORT), tmp_path / "out"
    for end in (0.02, 0.04):
        pliant("run", scene, "-o", out, "--resume", "--set", f"time.end={end}", ranks=3, env=env)
    pliant("run", scene, "-o", tmp_path / "through", ranks=3)
    assert_same_results(tmp_path / "through", out)


def test_frames_that_take_several_rounds_are_the_same_by_every_route(tmp_path, faulty_disk):
    body = merged(bar(cells=[30, 10, 15]), {"initial": {"displacement": ["1e-3 * x * y", 0, 0]}})
    scene = cantilever(body, time={**INTEGRATORS["explicit"], "step": 1e-6, "end": 1e-6})
    alone = run(tmp_path, scene)
    for env in ({}, faulty_disk | {"DISK_IS_NFS": f"{tmp_path}/run*"}):
        shared = run(tmp_path, scene, ranks=3, env=env)
        assert_array_equal(shared.mesh("bar/cells"), alone.mesh("bar/cells"))
        for field in ("bar/position", "bar/cell_stress"):
            assert_array_equal(shared.field(field, 0), alone.field(field, 0))


def test_second_job_is_refused_until_the_first_is_dead(tmp_path):
    scene, out, first = start_endless(tmp_path)
    first.send_signal(signal.SIGSTOP)
    before = contents(out)
    rivals = [start("run", scene, "-o", out, word) for word in ("--resume", "--overwrite")]
    for rival in rivals:
        assert f"another job is writing to {out}: process {first.pid}" in finish(rival, 2).stderr
    assert contents(out) == before
    first.kill()  # and left a zombie
    process = pliant("run", scene, "-o", out, "--resume", "--set", "time.end=1e-3")
    assert "waiting" not in process.stdout
    assert not list(out.glob(".lock*"))
    finish(first, -signal.SIGKILL)


def test_of_jobs_that_start_together_one_runs(tmp_path):
    scene = write_scene(tmp_path, ENDLESS["explicit"])
    sessions = [{"OMPI_MCA_orte_tmpdir_base": str(tmp_path / str(k))} for k in range(3)]
    jobs = [start("run", scene, "-o", tmp_path / "out", "--resume", env=env) for env in sessions]
    while sum(job.poll() is None for job in jobs) > 1:
        time.sleep(0.05)
    for job in jobs:
        job.terminate()
    assert sorted(finish(job, None).returncode for job in jobs) == [2, 2, 75]


@pytest.mark.long
def test_job_on_another_machine_counts_while_its_lock_is_touched(tmp_path):
    scene, out, first = start_endless(tmp_path, "implicit")
    # A second name for the living job's file, as another machine would see it.
    (lock,) = out.glob(".lock*")
    copy = tmp_path / "copy"
    copy.mkdir()
    os.link(lock, copy / ".lock.00ff.123.456.node7")
    assert "process 123 on node7" in error_of("run", scene, "-o", copy)
    lock.unlink()
    first.terminate()
    assert "the lock" in finish(first, 1).stderr
    assert not checkpoints(out)
    process = pliant("run", scene, "-o", copy, "--set", "time.end=1e-3")
    assert "whether the job on node7 still writes" in process.stdout
    assert not list(copy.glob(".lock*"))


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_wrong_launcher_is_refused_before_writing(tmp_path, variable):
    message = error_of("run", write_scene(tmp_path, SHORT), cwd=tmp_path, env={variable: "4"})
    assert "the launcher started 4 ranks, but MPI sees only one" in message
    assert not (tmp_path / "scene.out").exists()


def test_lone_rank_in_a_larger_allocation_is_welcome(tmp_path):
    env = {"SLURM_NTASKS": "8", "SLURM_STEP_NUM_TASKS": "1"}
    assert pliant("run", write_scene(tmp_path, SHORT), cwd=tmp_path, env=env).stderr == ""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(
    ("cores", "ranks", "threads", "bind", "warning"),
    [
        (1, 1, 2, "false", "2 threads of 1 rank are bound to 1 core,"),
        (2, 2, 2, "false", "4 threads of 2 ranks are bound to 2 cores"),
        (2, 3, 1, "false", "3 threads of 3 ranks are bound to 2 cores"),
        (2, 2, 1, "false", None),
        (2, 1, 2, "true", None),
    ],
)
def test_crowded_cores_get_one_warning(tmp_path, cores, ranks, threads, bind, warning):
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    process = start(
        *("run", write_scene(tmp_path, SHORT), "-o", tmp_path / "out"),
        ranks=ranks,
        threads=threads,
        env={"OMP_PROC_BIND": bind},
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    warnings = finish(process).stderr.splitlines()
    assert len(warnings) == bool(warning)
    assert not warning or warning in warnings[0]
