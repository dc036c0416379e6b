"""Runs Pliant or a peer once, on 2 cores, and reads what it measured."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
# Not in the project: conda's environments break in a path with spaces, and take long to make.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pliant"
PROGRAM = Path(os.environ.get("PLIANT") or BUILD / "pliant").resolve()
CORES = 2
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class BenchmarkError(Exception):
    """Something that the user must put right."""


@dataclass(frozen=True)
class Measurement:
    seconds: float  # of the work that is compared, such as stepping alone
    memory_mb: float = 0  # the peaks of all ranks together
    probes: dict[str, list[float]] = field(default_factory=dict)  # what is compared, at the end
    details: dict[str, Any] = field(default_factory=dict)
    crossings: dict[int, dict[str, int]] | None = None  # by frame, if they were counted

    def crossing_count(self) -> int:
        return sum(sum(faults.values()) for faults in (self.crossings or {}).values())


@dataclass(frozen=True)
class Peer:
    name: str
    packages: tuple[str, ...]  # of conda-forge
    launcher: tuple[str, ...]

    def environment_in(self, folder: Path) -> Path:
        return folder / self.name.lower()


FENICSX = Peer("FEniCSx", ("fenics-dolfinx=0.11.0", "mpich"), ("mpiexec", "-n", "2", "python"))
WARP = Peer("Warp", ("warp-lang=1.17.*=cpu*",), ("python",))


def output_of(command: Sequence[object], environment: Mapping[str, str]) -> str:
    words = [str(word) for word in command]
    if not shutil.which(words[0], path=environment.get("PATH")):
        raise BenchmarkError(f"cannot find {words[0]}")
    process = subprocess.run(
        words, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if process.returncode != 0:
        raise BenchmarkError(f"{shlex.join(words)} failed:\n{process.stdout}{process.stderr}")
    return process.stdout


def install(peer: Peer, environments: Path) -> None:
    prefix = peer.environment_in(environments)
    if (prefix / "bin" / "python").exists():
        return
    if not shutil.which("micromamba"):
        raise BenchmarkError(
            f"there is no {peer.name} in {prefix}: put micromamba on the PATH to install it, "
            "or give --environments"
        )
    print(f"Installing {peer.name} in {prefix}", flush=True)
    create = ["micromamba", "create", "--yes", "--prefix", prefix, "--override-channels"]
    output_of([*create, "--channel", "conda-forge", "python=3.12", *peer.packages], os.environ)


def keep_to_cores(count: int) -> None:
    """Whatever starts from here on inherits them. Two threads of one core count as one."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        cores.setdefault(siblings.read_text("utf-8") if siblings.exists() else str(cpu), cpu)
    os.sched_setaffinity(0, list(cores.values())[:count])


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="pliant-benchmark-") as name:
        yield Path(name)


def reported_in(output: str) -> Measurement:
    """Blender and PETSc print lines of their own round a peer's report."""
    for line in output.splitlines():
        if line.startswith("{"):
            return Measurement(**json.loads(line))
    raise BenchmarkError(f"the peer gave no figures:\n{output}")


def run_peer(peer: Peer, script: str, arguments: Sequence[str], environments: Path) -> Measurement:
    path = f"{peer.environment_in(environments) / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, **ONE_THREAD, "PATH": path}
    # These speak of the libraries that Pliant uses; the peer's own are newer.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PETSC_DIR", "PETSC_ARCH"):
        environment.pop(name, None)
    command = [*peer.launcher, HERE / script, *arguments]
    return reported_in(output_of(command, environment))


def mpirun(threads: int = 1) -> list[object]:
    """On 2 ranks, or on 1 with 2 threads, which Open MPI's own binding would give one core."""
    return ["mpirun", "-n", CORES // threads, "--bind-to", "none"]


def launch(command: Sequence[object], threads: int = 1) -> None:
    environment = {**os.environ, **ONE_THREAD, "OMP_NUM_THREADS": str(threads)}
    output_of([*mpirun(threads), *command], environment)


def run_scene(
    scene: Path, settings: Sequence[str], folder: Path, threads: int = 1, program: Path = PROGRAM
) -> Measurement:
    changes = [word for setting in settings for word in ("--set", setting)]
    if not shutil.which(program):
        raise BenchmarkError(f"cannot run {program}")
    launch([program, "run", scene, "--quiet", "-o", folder, *changes], threads)
    summary = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    return Measurement(summary["seconds"]["stepping"], sum(summary["peak_memory_mb"]), {}, summary)
