"""The job scripts, with mocks of the schedulers' commands and of the program."""

import os
import signal
import subprocess
import sys
import time

import pytest
from harness import ENVIRONMENT, PROGRAM, ROOT

FOLDER = "-my $results 'é'"

# Each records its arguments, one to a line, in a file of its name.
MOCKS = {
    "squeue": "[[ $3 == *%e ]] && echo ${END:-$(($(date +%s) + LIMIT))} || echo ${STATE:-RUNNING}",
    "qstat": "printf '    Resource_List.walltime = %02d:09:00\\n' $((LIMIT / 3600))",
    "scontrol": "",
    "qsub": "printenv SCENE OUT >>qsub",
    "srun": 'while [[ $1 != */pliant ]]; do shift; done; exec "$@"',
    "mpirun": 'while [[ $1 != */pliant ]]; do shift; done; exec "$@"',
    "pliant": """
        trap 'WAIT=' TERM
        echo "threads: $OMP_NUM_THREADS $OMP_PLACES $OMP_PROC_BIND"
        mkdir -p -- "$4"
        printf '{\\n  "steps": %d,\\n  "first_step": 90,\\n' "$STEPS" >"$4/summary.json"
        while [[ $WAIT ]]; do sleep 0.02; done
        exit "$EXIT"
    """,
}


class Job:
    def __init__(self, scheduler, folder):
        self.scheduler, self.folder = scheduler, folder
        (folder / "bin").mkdir()
        for name, script in MOCKS.items():
            path = folder / "bin" / name
            path.write_text(f'#!/bin/bash\nprintf "%s\\n" "$@" >{name}\n{script}\n')
            path.chmod(0o755)
        (folder / "nodes").write_text("a\na\na\nb\nb\nb\n")

    def start(self, **changes):
        variables = {
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "PLIANT": self.folder / "bin" / "pliant",
            **{"EXIT": 75, "STEPS": 100, "LIMIT": 32 * 3600 + 540},
        }
        words = ["bash", ROOT / "jobs" / f"{self.scheduler}.sh"]
        if self.scheduler == "slurm":
            variables |= {"SLURM_JOB_ID": 42, "SLURM_CPUS_PER_TASK": 4}
            words += ["a scene.yaml", FOLDER, "--set", "time={end: 2}"]
        else:
            variables |= {"PBS_JOBID": 42, "PBS_O_WORKDIR": self.folder, "PBS_NODEFILE": "nodes"}
            variables |= {"OMP_NUM_THREADS": 4, "SCENE": "a scene.yaml", "OUT": FOLDER}
        with (self.folder / f"{FOLDER}.log").open("a") as log:
            return subprocess.Popen(
                words,
                env={name: str(value) for name, value in (variables | changes).items()},
                cwd=self.folder if self.scheduler == "slurm" else "/",
                stdout=log if self.scheduler == "slurm" else subprocess.DEVNULL,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def run(self, **changes):
        return self.start(**changes).wait(timeout=60)

    def call(self, name):
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else None

    def next_job(self):
        return self.call("scontrol" if self.scheduler == "slurm" else "qsub")

    def log(self):
        return (self.folder / f"{FOLDER}.log").read_text()


@pytest.fixture(params=["slurm", "pbs"])
def job(request, tmp_path):
    return Job(request.param, tmp_path)


def test_a_stopped_run_goes_back_into_the_queue(job):
    assert job.run() == 0
    again = ["-v", "SCENE,OUT,PLIANT", str(ROOT / "jobs" / "pbs.sh"), "a scene.yaml", FOLDER]
    assert job.next_job() == (["requeue", "42"] if job.scheduler == "slurm" else again)
    assert job.run(EXIT=0) == 0
    assert job.log().count("threads: 4 cores close") == 2


def test_the_run_resumes_and_ends_a_minute_before_the_job(job):
    job.run()
    words = job.call("pliant")
    assert words[:6] == ["run", "a scene.yaml", "-o", FOLDER, "--resume", "--walltime"]
    assert "1-08:07:50" <= words[6] <= "1-08:08:00"
    assert words[7:] == (["--set", "time={end: 2}"] if job.scheduler == "slurm" else [])


def test_a_branch_resumes_once_it_has_a_checkpoint(job):
    job.run(PLIANT_FROM="old.out")
    assert job.call("pliant")[4:6] == ["--from", "old.out"]
    (job.folder / FOLDER / "checkpoints").mkdir()
    (job.folder / FOLDER / "checkpoints" / "000090.h5").touch()
    job.run(PLIANT_FROM="old.out")
    assert job.call("pliant")[4] == "--resume"


def test_each_rank_gets_a_core_for_each_thread(job):
    job.run()
    if job.scheduler == "slurm":
        assert job.call("srun")[:2] == ["--cpus-per-task=4", "--cpu-bind=cores"]
    else:
        expected = "-n 6 -hostfile nodes --map-by ppr:3:node:PE=4 --bind-to core -x OMP_NUM_THREADS"
        assert " ".join(job.call("mpirun")).startswith(expected)


@pytest.mark.parametrize("code", [0, 1, 2, 3, 137])
def test_any_other_end_is_the_last(job, code):
    assert job.run(EXIT=code) == code
    assert job.next_job() is None


def test_a_job_that_gained_no_step_is_the_last(job):
    assert job.run(STEPS=90) == 75
    assert job.next_job() is None
    assert "gained no step" in job.log()


def test_a_cancelled_job_waits_for_the_checkpoint_and_is_the_last(job):
    process = job.start(WAIT=1, STATE="COMPLETING")
    deadline = time.monotonic() + 60
    while not (job.folder / FOLDER / "summary.json").exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGTERM)
    assert process.wait(timeout=60) == 75
    assert job.next_job() is None


def test_a_slurm_job_may_have_no_time_limit_but_not_one_within_the_margin(tmp_path):
    job = Job("slurm", tmp_path)
    assert job.run(LIMIT=60) == 2
    assert job.call("pliant") is None
    assert job.run(END="NONE", EXIT=0) == 0


def drive(script, *arguments, **variables):
    """Runs the Python behind a command, which leaves out its build."""
    return subprocess.run(
        [sys.executable, ROOT / "jobs" / script, *arguments],
        env={**os.environ, **ENVIRONMENT, "PLIANT": str(PROGRAM), **variables},
        capture_output=True,
        text=True,
    )


def falling_vertex(x, label):
    """From z = 1 to −1, so it lands on the triangle at t = 1/2 if x is between 0 and 3."""
    face = [(0, 0, 0), (4, 0, 0), (0, 4, 0)]
    corners = [(x, 1, 1), *face, (x, 1, -1), *face]
    return "".join(f"{x * 10**30},{10**30},{y},1,{z},1,{label}\r\n" for x, y, z in corners)


@pytest.mark.parametrize(
    ("queries", "impact", "code", "words"),
    [
        (falling_vertex(1, 1) + falling_vertex(9, 0), 0.5, 0, "0 missed, 0 late, 0 false"),
        (falling_vertex(1, 0), "", 0, "0 missed, 0 late, 1 false"),
        (falling_vertex(1, 1) + falling_vertex(9, 1), 0.5, 1, "a_vf.csv:9"),
        (falling_vertex(1, 1), 0.4, 1, "0 missed, 1 late"),
        (falling_vertex(1, 1)[:-9], "", 2, "a_vf.csv:8: expected"),
        (falling_vertex(1, 1), "soon", 2, "per_query.tsv:2: expected"),
        ("", "", 2, "holds no queries"),
    ],
    ids=["right", "alarm", "missed", "late", "cut off", "bad time", "empty"],
)
def test_swept_queries_are_judged_by_their_labels(tmp_path, queries, impact, code, words):
    (tmp_path / "a_vf.csv").write_text(queries, encoding="utf-8-sig")
    (tmp_path / "per_query.tsv").write_text(f"file\tquery\tfirst_toi\na_vf.csv\t0\t{impact}\n")
    process = drive("ccd_queries.py", tmp_path)
    assert process.returncode == code
    assert words in process.stdout + process.stderr
