"""Writes a job script for each case of a study, and submits it."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pliant_post.errors import BadInput, Failure
from pliant_post.scaling.study_folder import Case
from pliant_post.study.local import Mpirun, thread_variables

# How to submit a script, and how to list a job if it still waits or runs.
SUBMIT = {"slurm": ["sbatch", "--parsable"], "pbs": ["qsub"]}
LIST = {"slurm": ["squeue", "--noheader", "--jobs"], "pbs": ["qstat"]}

SCRIPT = """#!/bin/bash
{directives}
set -e
exec >>{log} 2>&1
cd {folder}
# The program, the scene and its meshes must still be those of the study.
sha256sum --check --quiet <<'END'
{checksums}
END
export {variables}
{launcher} \\
    {command}
"""


@dataclass(frozen=True)
class Batch:
    scheduler: str
    walltime: str
    cores_per_node: int | None
    directives: Sequence[str]
    mpirun: Mpirun | None  # for PBS

    def ranks_per_node(self, case: Case) -> int:
        return min((self.cores_per_node or case.cores) // case.threads, case.ranks)


def slurm_lines(batch: Batch, case: Case) -> tuple[list[str], str]:
    """The directives and the launcher. Since Slurm 22.05, srun must be told the cores again."""
    cpus = f"--cpus-per-task={case.threads}"
    options = [f"--job-name=pliant-{case.name}", f"--ntasks={case.ranks}", cpus]
    if batch.cores_per_node:
        options.append(f"--nodes={-(-case.ranks // batch.ranks_per_node(case))}")
    options += ["--hint=nomultithread", "--exclusive", f"--time={batch.walltime}"]
    options += [f"--output={case.name}.log", "--open-mode=append", *batch.directives]
    return [f"#SBATCH {option}" for option in options], f"srun {cpus} --cpu-bind=cores"


def pbs_lines(batch: Batch, mpirun: Mpirun, case: Case) -> tuple[list[str], str]:
    per_node = batch.ranks_per_node(case)
    full_nodes, rest = divmod(case.ranks, per_node)
    chunks = "+".join(
        f"{count}:ncpus={ranks * case.threads}:mpiprocs={ranks}:ompthreads={case.threads}"
        for count, ranks in [(full_nodes, per_node), (1, rest)]
        if ranks
    )
    options = [f"-N pliant-{case.name}", f"-l select={chunks}", "-l place=scatter:excl"]
    options += [f"-l walltime={batch.walltime}", "-S /bin/bash", "-j oe", "-V", *batch.directives]
    words = mpirun.bound(case, f"ppr:{per_node}:node")
    if mpirun.is_open_mpi:  # which passes on only the variables that it is told to
        for name in [*thread_variables(case), *os.environ.keys() & {"LD_LIBRARY_PATH"}]:
            words += ["-x", name]
    launcher = f'{shlex.join(words)} -hostfile "$PBS_NODEFILE"'
    return [f"#PBS {option}" for option in options], launcher


def checksum_line(path: str, checksum: str) -> str:
    """As sha256sum writes it: a backslash in front says that the name has escapes."""
    escaped = path.replace("\\", "\\\\").replace("\n", "\\n")
    return f"{checksum}  {path}" if escaped == path else f"\\{checksum}  {escaped}"


def write_script(batch: Batch, case: Case, checksums: dict[str, str]) -> None:
    directives, launcher = (
        pbs_lines(batch, batch.mpirun, case) if batch.mpirun else slurm_lines(batch, case)
    )
    text = SCRIPT.format(
        directives="\n".join(directives),
        log=shlex.quote(str(case.file(".log").absolute())),
        folder=shlex.quote(str(Path.cwd())),
        checksums="\n".join(checksum_line(*item) for item in checksums.items()),
        variables=" ".join(f"{name}={value}" for name, value in thread_variables(case).items()),
        launcher=launcher,
        command=shlex.join(case.command),
    )
    case.file(".sh").write_text(text, encoding="utf-8", errors="surrogateescape")


def ask(command: Sequence[str], folder: Path) -> subprocess.CompletedProcess[str]:
    if not shutil.which(command[0]):
        raise BadInput(f"cannot find {command[0]}; --dry-run writes the scripts without it")
    return subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )


def job_in_queue(record: Path) -> str | None:
    """The job that the .job file names, unless it has left the queue."""
    scheduler, _, job = record.read_text().strip().partition(" ")
    if scheduler not in LIST:
        return None
    return job if ask([*LIST[scheduler], job], record.parent).stdout.strip() else None


def submit(batch: Batch, case: Case) -> str:
    """From the study's folder, as a directive cannot hold every path."""
    answer = ask([*SUBMIT[batch.scheduler], case.file(".sh").name], case.study)
    if answer.returncode != 0 or not answer.stdout.strip():
        raise Failure(f"{case.file('.sh')} was not accepted: {answer.stderr.strip()}")
    job = answer.stdout.split()[-1].partition(";")[0]
    case.file(".job").write_text(f"{batch.scheduler} {job}\n")
    return job
