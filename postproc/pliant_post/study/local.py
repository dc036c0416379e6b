"""Runs the cases of a study on this machine, each rank on cores of its own."""

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from pliant_post.errors import BadInput, Failure
from pliant_post.scaling.study_folder import Case

# For Open MPI. Other MPIs need neither.
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
YIELDING = {"OMPI_MCA_mpi_yield_when_idle": "1"}


@dataclass(frozen=True)
class Mpirun:
    program: str
    is_open_mpi: bool  # or else MPICH's Hydra

    def bound(self, case: Case, mapping: str = "slot") -> list[str]:
        """Each rank gets as many cores as it has threads."""
        binding = ["-bind-to", f"core:{case.threads}"]
        if self.is_open_mpi:
            binding = ["--map-by", f"{mapping}:PE={case.threads}", "--bind-to", "core"]
        return [self.program, "-n", str(case.ranks), *binding]

    def crowded(self, case: Case) -> list[str]:
        consent = ["--oversubscribe"] if self.is_open_mpi else []
        return [self.program, "-n", str(case.ranks), *consent, "--bind-to", "none"]


def find_mpirun(name: str) -> Mpirun:
    program = shutil.which(name)
    if not program:
        raise BadInput(f"cannot find {name}: load Pliant's MPI, or name its launcher with --mpirun")
    version = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
    is_open_mpi = "Open MPI" in version or "OpenRTE" in version
    if not is_open_mpi and "HYDRA" not in version:
        raise BadInput(
            f"{program} is neither Open MPI's nor MPICH's, so its binding is unknown: "
            "use --batch slurm, or run the cases by hand and give them to pliant-post scaling"
        )
    return Mpirun(str(Path(program).absolute()), is_open_mpi)


def thread_variables(case: Case) -> dict[str, str]:
    """For ranks that are bound. Unbound ones would all take the same first cores."""
    return {"OMP_NUM_THREADS": str(case.threads), "OMP_PLACES": "cores", "OMP_PROC_BIND": "close"}


def count_cores() -> int:
    """Those that this process may use. The hardware threads of a core count once."""
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    return len({Path(topology.format(cpu)).read_text() for cpu in os.sched_getaffinity(0)})


def failure_of(case: Case, exit_code: int) -> Failure:
    """With Pliant's own message, and its exit code if that is bad input or a failed solve."""
    lines = case.file(".log").read_text(errors="replace").splitlines()
    errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
    cause = errors[0] if errors else f"it ended with the exit code {exit_code}"
    failure = Failure(f"{cause} (case {case.name}, whose log is {case.file('.log')})")
    failure.exit_code = exit_code if errors and exit_code in (2, 3) else Failure.exit_code
    return failure


def run_case(case: Case, mpirun: Mpirun, crowded: bool) -> None:
    launcher, variables = mpirun.bound(case), thread_variables(case)
    if crowded:
        launcher = mpirun.crowded(case)
        variables |= {"OMP_PROC_BIND": "false", "OMP_WAIT_POLICY": "passive", **YIELDING}
    command = [*launcher, *case.command]
    with case.file(".log").open("w", errors="surrogateescape") as log:
        settings = [f"{name}={value}" for name, value in variables.items()]
        print(shlex.join([*settings, *command]), file=log, flush=True)
        environment = os.environ | AS_ROOT | variables
        # In a session of its own, Ctrl-C reaches the launcher once, from here, and not twice.
        process = subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
        try:
            process.wait()
        finally:
            process.terminate()
            process.wait()
    if process.returncode != 0 or not case.is_finished():
        raise failure_of(case, process.returncode)
