"""Runs a strong or weak scaling study of a scene, here or as batch jobs. See docs/scaling.md."""

import argparse
import os
import re
import shlex
import socket
from collections.abc import Sequence
from pathlib import Path

from pliant_post.cli import Parser
from pliant_post.errors import BadInput
from pliant_post.options import comma_separated
from pliant_post.scaling import study_folder
from pliant_post.scaling.command import report
from pliant_post.scaling.study_folder import Case, Settings
from pliant_post.study.batch import Batch, job_in_queue, submit, write_script
from pliant_post.study.local import count_cores, find_mpirun, run_case
from pliant_post.study.scene import Scene, growth_overrides, read_scene

BUILT_PROGRAM = Path(__file__).resolve().parents[3] / "build" / "pliant"
LIMIT_CASES = 1000
ONLY_WITH_BATCH = ("walltime", "cores_per_node", "directive", "dry_run")


def count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1")
    return int(text)


def counts(text: str) -> list[int]:
    return sorted(set(map(count, comma_separated(text))))


def walltime(text: str) -> str:
    """Without days, which PBS lacks."""
    match = re.fullmatch("(?:([0-9]+)-)?([0-9]+)(:[0-5][0-9]:[0-5][0-9])", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not [D-]HH:MM:SS")
    return f"{24 * int(match[1] or 0) + int(match[2]):02}{match[3]}"


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = Parser(prog="jobs/scaling", description=__doc__)
    parser.epilog = "Options after -- go to PETSc. PLIANT names a program other than build/pliant."
    add = parser.add_argument
    add("scene", metavar="SCENE", type=Path)
    add("--ranks", metavar="N,...", type=counts, default=[1], help="as in 1,2,4; by default 1")
    add("--threads", metavar="N,...", type=counts, default=[1], help="of each rank; by default 1")
    add("--weak", action="store_true", help="grow the meshes with the cores")
    add("--repeats", metavar="N", type=count, default=1, help="run all the cases N times over")
    add("--set", metavar="KEY=VALUE", action="append", default=[], help="as for pliant run")
    add(
        "-o", "--output", metavar="DIR", type=Path, help="by default SCENE-STEM-strong.out or -weak"
    )
    add("--overwrite", action="store_true", help="remove the cases that DIR holds")
    add("--oversubscribe", action="store_true", help="allow cases with more cores than there are")
    add("--mpirun", metavar="PROGRAM", help="Open MPI's or MPICH's launcher; by default mpirun")
    add = parser.add_argument_group("batch jobs").add_argument
    add("--batch", choices=["slurm", "pbs"], help="submit a job for each case")
    add("--walltime", metavar="[D-]HH:MM:SS", type=walltime, help="of a job; by default 00:30:00")
    add("--cores-per-node", metavar="N", type=count, help="how many to use; PBS needs it")
    add("--directive", metavar="TEXT", action="append", help="as in --directive=--account=abc")
    add("--dry-run", action="store_true", help="write the scripts, and submit none")
    split = words.index("--") if "--" in words else len(words)
    arguments = parser.parse_args(words[:split])
    arguments.petsc = words[split:]
    kind = "weak" if arguments.weak else "strong"
    arguments.output = arguments.output or Path(f"{arguments.scene.stem}-{kind}.out")
    return arguments


def refuse_what_cannot_work(arguments: argparse.Namespace) -> None:
    for name in ONLY_WITH_BATCH:
        if getattr(arguments, name) and not arguments.batch:
            raise BadInput(f"--{name.replace('_', '-')} goes only with --batch")
    if arguments.batch and arguments.oversubscribe:
        raise BadInput("--oversubscribe does not go with --batch")
    if arguments.batch == "slurm" and arguments.mpirun:
        raise BadInput("--mpirun does not go with --batch slurm, whose jobs use srun")
    if arguments.batch == "pbs" and not arguments.cores_per_node:
        raise BadInput("--batch pbs needs --cores-per-node")
    if any("\n" in directive for directive in arguments.directive or []):
        raise BadInput("a --directive is one line; give the option once for each")
    ranks, threads = arguments.ranks[-1], arguments.threads[-1]
    if threads > (arguments.cores_per_node or threads):
        raise BadInput(f"{threads} threads do not fit --cores-per-node {arguments.cores_per_node}")
    if len(arguments.ranks) * len(arguments.threads) * arguments.repeats > LIMIT_CASES:
        raise BadInput(f"ranks, threads and repeats make more than {LIMIT_CASES} runs")
    if not (arguments.batch or arguments.oversubscribe) and ranks * threads > count_cores():
        raise BadInput(
            f"{ranks} × {threads} cores are more than the {count_cores()} here: ask for fewer, "
            "use --batch, or add --oversubscribe for the counts that need no clock"
        )


def find_program() -> Path:
    program = Path(os.environ.get("PLIANT") or BUILT_PROGRAM).absolute()
    if not (program.is_file() and os.access(program, os.X_OK)):
        raise BadInput(f"there is no program {program}: build it, or name another in PLIANT")
    return program


def settings_of(arguments: argparse.Namespace, scene: Scene, old: Settings) -> Settings:
    """All that a case depends on, but for its ranks and threads."""
    fewest = arguments.ranks[0] * arguments.threads[0]
    # Cases that are added to a weak study grow from the same base.
    base = min(fewest, old.get("weak base") or fewest) if arguments.weak else None
    return {
        "program": str(find_program()),
        "scene": str(scene.path.absolute()),
        "--set": arguments.set,
        "PETSc options": arguments.petsc[1:],
        "PETSC_OPTIONS": os.environ.get("PETSC_OPTIONS"),
        "weak base": base,
        "machine": arguments.batch or socket.gethostname(),
        "cores": None if arguments.batch else count_cores(),
        "--cores-per-node": arguments.cores_per_node,
        "--directive": arguments.directive,
        "files": study_folder.checksums([find_program(), *scene.files]),
    }


def plan_cases(arguments: argparse.Namespace, scene: Scene, settings: Settings) -> list[Case]:
    """Repeat by repeat, so that a machine whose speed drifts treats all layouts alike."""

    def case(ranks: int, threads: int, repeat: int) -> Case:
        overrides = list(arguments.set)
        if arguments.weak and ranks * threads > settings["weak base"]:
            overrides += growth_overrides(scene, ranks * threads / settings["weak base"])
        results = arguments.output.absolute() / study_folder.case_name(ranks, threads, repeat)
        command = [settings["program"], "run", settings["scene"], "-o", str(results), "--overwrite"]
        command += [f"--set={override}" for override in overrides]
        return Case(arguments.output, ranks, threads, repeat, command + arguments.petsc)

    return [
        case(ranks, threads, repeat)
        for repeat in range(1, arguments.repeats + 1)
        for threads in arguments.threads
        for ranks in arguments.ranks
    ]


def open_folder(folder: Path, old: Settings, settings: Settings, overwrite: bool) -> None:
    """Settings bind a study once a case has finished under them, or may yet."""
    if not old and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise BadInput(f"{folder} is there already and is no study: choose another with -o")
    if old == settings and not overwrite:
        return
    for record in sorted(folder.glob("*.job")):
        if job := job_in_queue(record):
            raise BadInput(f"{folder} has the job {job} in the queue: cancel it, or use another -o")
    if not overwrite and study_folder.has_finished_case(folder):
        study_folder.refuse_other_settings(folder, old, settings)
    study_folder.remove_cases(folder)
    study_folder.write_settings(folder, settings)


def run_here(cases: Sequence[Case], arguments: argparse.Namespace, settings: Settings) -> None:
    mpirun, cores = find_mpirun(arguments.mpirun or "mpirun"), count_cores()
    for number, case in enumerate(cases, 1):
        print(f"running {case.name}, {number} of {len(cases)}", flush=True)
        run_case(case, mpirun, crowded=case.cores > cores)
        study_folder.discard_if_changed(case, settings)


def run_as_jobs(cases: Sequence[Case], arguments: argparse.Namespace, settings: Settings) -> None:
    batch = Batch(
        arguments.batch,
        arguments.walltime or "00:30:00",
        arguments.cores_per_node,
        arguments.directive or [],
        find_mpirun(arguments.mpirun or "mpirun") if arguments.batch == "pbs" else None,
    )
    for case in cases:
        if case.file(".job").exists() and (job := job_in_queue(case.file(".job"))):
            print(f"{case.name} is in the queue as job {job}")
            continue
        write_script(batch, case, settings["files"])
        if arguments.dry_run:
            print(f"wrote {case.file('.sh')}")
        else:
            print(f"submitted {case.name} as job {submit(batch, case)}", flush=True)
    folder = shlex.quote(str(arguments.output))
    lead = "Submit these with sbatch or qsub. When they" if arguments.dry_run else "When the jobs"
    print(f"{lead} have ended, run this again, or: pliant-post scaling {folder}")


def run_study(words: list[str]) -> None:
    arguments = parse_arguments(words)
    refuse_what_cannot_work(arguments)
    scene = read_scene(arguments.scene, arguments.set)
    old = study_folder.read_settings(arguments.output)
    settings = settings_of(arguments, scene, {} if arguments.overwrite else old)
    cases = plan_cases(arguments, scene, settings)
    open_folder(arguments.output, old, settings, arguments.overwrite)

    left = [case for case in cases if not case.is_finished()]
    if len(left) < len(cases):
        print(f"{len(cases) - len(left)} of {len(cases)} runs have finished before")
    if left and arguments.batch:
        run_as_jobs(left, arguments, settings)
        return
    if left:
        run_here(left, arguments, settings)
    print()
    report([arguments.output], None)
