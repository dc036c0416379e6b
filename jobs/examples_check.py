"""Runs the examples in input/, and counts the crossings in all their frames.

Each runs on every count of ranks, with one thread to a rank, and with its step multiplied by every
factor. A factor other than 1 writes a frame after each step, since frames any closer would shorten
it. A row of the table gives a run's steps, how many were cut, its Newton iterations, its seconds on
the clock, and what jobs/crossings counts in its frames.

An example that chooses its own steps runs with the factor 1 only. Nothing keeps that one, or one
without contact, from crossing, so their counts stand in brackets.

The exit code is 1 if a run fails, or has a crossing that is not in brackets.
"""

import argparse
import json
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import product, starmap
from pathlib import Path

import crossings
import yaml

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("PLIANT") or ROOT / "build" / "pliant").resolve()
EXAMPLES = {path.stem: path for path in sorted((ROOT / "input").glob("*.yaml"))}
HEADINGS = ("Example", "Ranks", "Step", "Steps", "Cuts", "Newton", "Seconds", "Frames", "Crossings")


@dataclass(frozen=True)
class Case:
    example: str
    ranks: int
    factor: float

    def written(self, section: str, key: str) -> str:
        scene = yaml.safe_load(EXAMPLES[self.example].read_bytes())
        return str(scene.get(section, {}).get(key, ""))

    @property
    def is_adaptive(self) -> bool:
        return self.written("time", "integrator") == "rk"

    @property
    def has_barrier(self) -> bool:
        return not self.is_adaptive and self.written("contact", "method") in ("", "barrier")

    @property
    def step(self) -> str:
        if self.is_adaptive:
            return "adaptive"
        return f"{self.factor * float(self.written('time', 'step')):.12g}"

    def command(self, out: Path, settings: list[str]) -> list[str | Path]:
        if self.factor != 1:
            settings = [*settings, f"time.step={self.step}", f"output.every={self.step}"]
        launcher = ["mpirun", "-n", str(self.ranks)] if self.ranks > 1 else []
        options = [word for setting in settings for word in ("--set", setting)]
        return [
            *launcher,
            PROGRAM,
            "run",
            EXAMPLES[self.example],
            "-o",
            out,
            "--overwrite",
            *options,
        ]


def print_row(name: str, *cells: object) -> None:
    print(f"| {name:<10} |", *(f"{cell!s:>9} |" for cell in cells), flush=True)


def passes(case: Case, folder: Path, settings: list[str]) -> bool:
    out = folder / f"{case.example}-{case.ranks}-x{case.factor:g}.out"
    process = subprocess.run(
        case.command(out, settings),
        env={**os.environ, "OMP_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    log, label = process.stdout, (case.example, case.ranks, case.step)
    out.with_suffix(".log").write_text(log)
    if process.returncode != 0:
        print_row(*label, *["-"] * 5, f"exit {process.returncode}")
        print(*re.findall(r"(?m)^error: .*", log) or [log], sep="\n", file=sys.stderr)
        return False
    summary = json.loads((out / "summary.json").read_text())
    cuts = re.search(r"were cut: (\d+)", log)
    work = summary["steps"], cuts[1] if cuts else 0, summary["newton"]
    frames = len(list((out / "frames").glob("*.h5")))
    count = sum(sum(faults.values()) for faults in crossings.found(out).values())
    seconds = f"{summary['seconds']['total']:.1f}"
    print_row(*label, *work, seconds, frames, count if case.has_barrier else f"({count})")
    return count == 0 or not case.has_barrier


def counts(text: str) -> list[int]:
    values = [int(word) for word in text.split(",")]
    if min(values) < 1:
        raise argparse.ArgumentTypeError("each must be at least 1")
    return values


def factors(text: str) -> list[float]:
    values = [float(word) for word in text.split(",")]
    if not all(0 < value < math.inf for value in values):
        raise argparse.ArgumentTypeError("each must be finite and above 0")
    return values


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "jobs/examples_check", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("examples", nargs="*", metavar="EXAMPLE", help=f"default: {' '.join(EXAMPLES)}")
    add("--ranks", type=counts, default=[1, 2, 3], metavar="N,...", help="default: 1,2,3")
    add("--factors", type=factors, default=[1, 10], metavar="F,...", help="default: 1,10")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as in `pliant run`")
    add("-o", type=Path, metavar="DIR", help="keeps results and logs here, replacing older ones")
    options = parser.parse_args()
    for name in options.examples:
        if name not in EXAMPLES:
            parser.error(f"there is no example '{name}': try {', '.join(EXAMPLES)}")
    return options


def main() -> int:
    options = read_options()
    choices = product(options.examples or EXAMPLES, options.ranks, options.factors)
    cases = [case for case in starmap(Case, choices) if case.factor == 1 or not case.is_adaptive]
    try:
        with tempfile.TemporaryDirectory(prefix="pliant-examples-") as scratch:
            folder = (options.o or Path(scratch)).absolute()
            folder.mkdir(parents=True, exist_ok=True)
            print_row(*HEADINGS)
            print_row("-" * 10, *["--------:"] * (len(HEADINGS) - 1))
            verdicts = [passes(case, folder, options.set) for case in cases]
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
