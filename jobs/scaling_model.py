#!/usr/bin/python3
"""Prints the tables of the MODEL in docs/scaling.md, which explains it. Nothing is measured here.

Usage: scaling_model.py [NAME=VALUE]...    changes an assumption, as in latency=1e-6
"""

import math
import sys
from dataclasses import dataclass, fields, replace

RUNS = [(tets, ranks) for tets in (1e8, 1e9) for ranks in (1000, 10000)]


@dataclass(frozen=True)
class Assumptions:
    # One core's seconds for each tet, and the counts of a step, rounded from the large block's.
    explicit_step: float = 17e-9
    newton_iteration: float = 250e-9
    krylov_iteration: float = 10e-9
    newton: float = 3
    krylov: float = 110
    reductions_per_level: float = 290  # to set GAMG up
    # The cluster.
    neighbours: float = 15
    latency: float = 2e-6
    bandwidth: float = 1e9  # bytes a second for each rank
    imbalance: float = 0.05


def model(given: Assumptions, tets: float, ranks: int) -> dict[str, dict[str, float]]:
    """The seconds of one step, by their cause."""
    own = tets / ranks
    side = (own / 6) ** (1 / 3)  # of a rank's cube, in cells of 6 tets
    extra = own * ((1 + 1 / side) ** 3 * (1 + given.imbalance) - 1)
    small_exchange = given.neighbours * given.latency
    halo = small_exchange + 24 * 6 * side**2 / given.bandwidth
    reduction = 2 * math.log2(ranks) * given.latency
    levels = math.ceil(math.log(tets / 6 / 100, 16))
    assembly = given.newton * given.newton_iteration
    iterations = given.krylov * given.krylov_iteration
    return {
        "Explicit": {
            "Work on a rank's share": own * given.explicit_step,
            "Repeated cells and imbalance": extra * given.explicit_step,
            "Halo": halo,
            "Reductions": reduction * (2 / 64 + max(1 / 64, min(own / 4e6, 1))),
        },
        "Implicit": {
            "Work on a rank's share": own * (assembly + iterations),
            "Repeated cells and imbalance": extra * assembly + own * given.imbalance * iterations,
            "Halo": (given.krylov + 2 * given.newton) * halo,
            "Reductions of CG and Newton": (3 * given.krylov + 12 * given.newton) * reduction,
            "Coarse cycles": given.krylov * levels * 6 * small_exchange,
            "Coarse set-up": given.newton * levels * given.reductions_per_level * reduction,
        },
    }


def print_table(kind: str, steps: list[dict[str, float]]) -> None:
    def row(title: str, cells: list[str]) -> None:
        print(f"| {title} | {' | '.join(cells)} |")

    row(f"{kind} step (model), ms", [f"{n / 1e6:,.0f} M tets, {p:,} ranks" for n, p in RUNS])
    print("|---" * (len(RUNS) + 1) + "|")
    digits = 3 if kind == "Explicit" else 0
    for cause in steps[0]:
        row(cause, [f"{1e3 * step[cause]:,.{digits}f}" for step in steps])
    shares = [step["Work on a rank's share"] / sum(step.values()) for step in steps]
    row("Efficiency", [f"{100 * share:.0f} %" for share in shares])
    print()


def main(words: list[str]) -> int:
    try:
        changes = {name: float(value) for name, value in (word.split("=") for word in words)}
        results = [model(replace(Assumptions(), **changes), *run) for run in RUNS]
    except (ValueError, TypeError, ZeroDivisionError):
        names = ", ".join(field.name for field in fields(Assumptions))
        print(f"error: write NAME=NUMBER, with one of {names}", file=sys.stderr)
        return 2
    for kind in results[0]:
        print_table(kind, [result[kind] for result in results])
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
