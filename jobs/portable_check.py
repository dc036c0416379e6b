#!/usr/bin/python3
"""Checks that a portable build suits itself to the CPU, and is as fast as a native one.

It needs an x86-64 machine with AVX2, qemu-x86_64 (Debian's qemu-user), and both builds:

    cmake --preset release && cmake --build build --parallel
    cmake --preset portable && cmake --build build-portable --parallel

It then takes about two minutes. The exit code is 1 if a check fails; the times are only printed.
"""

import argparse
import csv
import json
import math
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build" / "pliant"
BLOCK = ROOT / "jobs" / "peers" / "block.yaml"
SMALL = ("bodies.beam.mesh.box.cells=[10, 2, 2]", "time.end=0.02")
PORTABLE = ROOT / "build-portable" / "pliant"
# QEMU emulates no AVX-512. Sandy Bridge has AVX, but neither AVX2 nor fused multiply-adds.
CHOICES = {"Nehalem": "sse2", "SandyBridge": "sse2", "Haswell": "avx2"}
WORK = {
    "implicit": ["time.end=0.06"],
    "explicit": ["time={integrator: newmark, beta: 0, step: 2e-5, end: 0.01}"],
}


def block_command(program: Path, out: Path, settings: Sequence[str]) -> list[str | Path]:
    changes = [word for setting in settings for word in ("--set", setting)]
    return [program, "run", BLOCK, "-o", out, "--overwrite", "--quiet", *changes]


def stepping_seconds(program: Path, out: Path, settings: Sequence[str]) -> float:
    subprocess.run(block_command(program, out, settings), check=True)
    return float(json.loads((out / "summary.json").read_bytes())["seconds"]["stepping"])


def emulate(cpu: str, *command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["qemu-x86_64", "-cpu", cpu, *command], capture_output=True, text=True)


def variant(name: str) -> Path:
    return PORTABLE.parent / "libexec" / name / "pliant"


def tip_of(out: Path) -> float:
    with (out / "history.csv").open(newline="") as file:
        return float(list(csv.DictReader(file))[-1]["tip.uz"])


def report(claim: str, holds: bool) -> bool:
    print(f"{'ok    ' if holds else 'FAILED'} {claim}", flush=True)
    return holds


def check_cpu(folder: Path, cpu: str, expected: str) -> bool:
    """QEMU lets go of a process that becomes another program, so the variant is run by itself."""
    chosen = emulate(cpu, PORTABLE, "--instructions").stdout.strip()
    out = folder / cpu
    ran = emulate(cpu, *block_command(variant(expected), out, SMALL))
    agrees = ran.returncode == 0 and math.isclose(tip_of(out), tip_of(folder / "out"), rel_tol=1e-8)
    return report(
        f"{cpu} gets {expected}, which runs there to the native answer",
        chosen == expected and agrees,
    )


def check_refusal(name: str, program: Path, cpu: str) -> bool:
    ended = emulate(cpu, program, "--version")
    clear = ended.returncode == 1 and ended.stderr.count("error: this build of Pliant needs") == 1
    return report(f"the {name} program ends with one message on {cpu}", clear)


def print_speeds(folder: Path, repeats: int) -> None:
    programs = {"Native": PROGRAM, "Portable": PORTABLE, "Its sse2": variant("sse2")}
    print(f"\n| Seconds of stepping | {' | '.join(programs)} |\n|---|{'---|' * len(programs)}")
    for work, settings in WORK.items():
        rounds = [
            [stepping_seconds(p, folder / "out", settings) for p in programs.values()]
            for _ in range(repeats)
        ]
        medians = (statistics.median(runs) for runs in zip(*rounds, strict=True))
        print(f"| {work} | {' | '.join(f'{median:.2f}' for median in medians)} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--repeats", type=int, default=3, help="of each timed run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stepping_seconds(PROGRAM, folder / "out", SMALL)
        passed = [check_cpu(folder, cpu, expected) for cpu, expected in CHOICES.items()]
        passed.append(check_refusal("native", PROGRAM, "Nehalem"))
        passed.append(check_refusal("avx512", variant("avx512"), "Haswell"))
        print_speeds(folder, options.repeats)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
