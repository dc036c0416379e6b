"""The rows that hold a cost of Pliant's against a yardstick: threads, start, set-up and output."""

import os
import shlex
import time
from argparse import Namespace
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import contestants
from contestants import HERE, BenchmarkError, Measurement
from entries import Entry
from outcomes import Overhead, Round
from solid_rows import EXPLICIT, FULL_SIZE, IMPLICIT, Case, probe_block, run_block

SMALL = replace(IMPLICIT, job=replace(IMPLICIT.job, cells_along=10, steps=1))
WRITING = replace(EXPLICIT, job=replace(EXPLICIT.job, steps=10))  # with a file for each step


def timed(work: Callable[[], object]) -> Measurement:
    start = time.perf_counter()
    work()
    return Measurement(time.perf_counter() - start)


def threads_and_ranks(case: Case, options: Namespace) -> Round:
    return Round(*(probe_block(case.sized(options), options, threads) for threads in (2, 1)))


def build_empty_program(program: Path) -> None:
    """With the PETSc that CMake would find."""
    environment = dict(os.environ)
    if "PETSC_DIR" in environment:
        own = Path(environment["PETSC_DIR"], environment.get("PETSC_ARCH", ""), "lib/pkgconfig")
        environment["PKG_CONFIG_PATH"] = f"{own}:{environment.get('PKG_CONFIG_PATH', '')}"
    flags = shlex.split(
        contestants.output_of(["pkg-config", "--cflags", "--libs", "PETSc"], environment)
    )
    paths = [f"-Wl,-rpath,{flag[2:]}" for flag in flags if flag.startswith("-L")]
    source = HERE.parent / "empty_petsc.c"
    contestants.output_of(["mpicc", "-O2", source, "-o", program, *flags, *paths], environment)


def start_and_end(options: Namespace) -> Round:
    with contestants.scratch() as folder:
        build_empty_program(folder / "empty")
        ours = timed(partial(run_block, SMALL, options, folder / "out"))
        return Round(ours, timed(partial(contestants.launch, [folder / "empty"])))


def set_up(options: Namespace) -> Round:
    run = probe_block(IMPLICIT.sized(options), options)
    step = Measurement(run.seconds / run.details["steps"])
    return Round(replace(run, seconds=run.details["seconds"]["setup"]), step)


def write_plainly(path: Path, content: bytes, sync_folder: bool) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if sync_folder:
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def plain_copies(files: list[Path], sync_folder: bool) -> Measurement:
    """The mean time to write the bytes of one of these files anew, beside it."""
    seconds = sum(
        timed(partial(write_plainly, f.with_suffix(".copy"), f.read_bytes(), sync_folder)).seconds
        for f in files
    )
    return Measurement(seconds / len(files), details={"bytes": files[-1].stat().st_size})


def write_files(
    options: Namespace, kind: str, changes: list[str], folder: Path
) -> tuple[Measurement, list[Path]]:
    run = run_block(WRITING.sized(options), options, folder, changes)
    return run, sorted((folder / kind).glob("*.h5"))


def frame(options: Namespace) -> Round:
    """What more frames add to the time of output, which also holds the mesh and a checkpoint."""
    with contestants.scratch() as folder:
        few, first_and_last = write_files(options, "frames", ["output.every=0"], folder / "few")
        every_step = [f"output.every={WRITING.job.step}"]
        many, files = write_files(options, "frames", every_step, folder / "many")
        if len(files) <= len(first_and_last):
            raise BenchmarkError("--set may not change how many frames this row writes")
        before, after = (run.details["seconds"] for run in (few, many))
        added = after["output"] - after["checkpoint"] - (before["output"] - before["checkpoint"])
        ours = replace(many, seconds=added / (len(files) - len(first_and_last)))
        return Round(ours, plain_copies(files, sync_folder=False))


def checkpoint(options: Namespace) -> Round:
    """All are kept, since the plain write removes nothing either."""
    changes = [f"checkpoint.every={WRITING.job.step}", f"checkpoint.keep={2 * WRITING.job.steps}"]
    with contestants.scratch() as folder:
        run, files = write_files(options, "checkpoints", changes, folder)
        ours = replace(run, seconds=run.details["seconds"]["checkpoint"] / len(files))
        return Round(ours, plain_copies(files, sync_folder=True))


def entries(options: Namespace) -> list[Entry]:
    def of_block(
        name: str, work: str, yardstick: str, most: float, run_both: Callable[[Namespace], Round]
    ) -> Entry:
        full_size = options.cells == FULL_SIZE
        blank = Overhead(name=name, work=work, yardstick=yardstick, most=most, full_size=full_size)
        return Entry(blank, partial(run_both, options))

    threads = [
        of_block(
            f"threads-{kind}",
            f"{kind.title()} block on 1 rank x 2 threads",
            "2 ranks x 1 thread",
            1.2,
            partial(threads_and_ranks, case),
        )
        for kind, case in (("implicit", IMPLICIT), ("explicit", EXPLICIT))
    ]
    work, empty = "Start and end of a small scene", "An empty PETSc program"
    start = Overhead(name="start", work=work, yardstick=empty, most=0.3, in_seconds=True)
    return [
        *threads,
        Entry(start, partial(start_and_end, options)),
        of_block("setup", "Set-up of the block", "An implicit step", 2, set_up),
        of_block("frame", "A frame of the block", "A plain write", 2, frame),
        of_block("checkpoint", "A checkpoint of the block", "A plain write", 2, checkpoint),
    ]
