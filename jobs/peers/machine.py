"""What the machine is, and the most that it can do, by triad.c and limits.c."""

import os
import platform
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import contestants
from contestants import CORES, HERE

WORKING_SETS_MB = (4, 16, 64, 512)
COMPILER_FLAGS = ("-O3", "-march=native", "-ffp-contract=fast", "-fopenmp")


@dataclass(frozen=True)
class Limit:
    name: str
    unit: str
    by_cores: dict[int, float]

    def cells(self) -> dict[str, str]:
        rates = {
            f"{cores} core{'s' * (cores > 1)}": f"{rate:.1f} {self.unit}"
            for cores, rate in self.by_cores.items()
        }
        return {"Limit": self.name, **rates}


def hardware() -> dict[str, object]:
    lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "cpu": models[0] if models else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory_mb": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 2**20,
        "system": platform.platform(),
    }


def measure(name: str, command: Sequence[object]) -> Limit:
    """The command's line ends with a rate and its unit."""
    rates = {}
    for cores in range(1, CORES + 1):
        threads = {"OMP_NUM_THREADS": str(cores), "OMP_PLACES": "cores", "OMP_PROC_BIND": "true"}
        *_, rate, unit = contestants.output_of(command, {**os.environ, **threads}).split()
        rates[cores] = float(rate)
    return Limit(name, unit, rates)


def limits(working_sets_mb: Sequence[float]) -> list[Limit]:
    compiler = [*shlex.split(os.environ.get("CC") or "cc"), *COMPILER_FLAGS]
    with contestants.scratch() as folder:
        triad, others = folder / "triad", folder / "limits"
        for program in triad, others:
            source = HERE.parent / f"{program.name}.c"
            contestants.output_of([*compiler, source, "-o", program], os.environ)
        return [
            measure("STREAM's triad", [triad]),
            *(measure(f"Reading {size:g} MB", [others, "read", size]) for size in working_sets_mb),
            measure("Multiply-adds in doubles", [others, "fma"]),
        ]
