#!/usr/bin/python3
"""Draws the speed-ups that jobs/benchmark measured, against what each must reach and its aim."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

MET, MISSED, INK = "#4c8fc4", "#e0a04a", "#222222"


def measured_races(paths: list[Path]) -> list[dict[str, Any]]:
    """Of two rows with one name, the later file's counts."""
    races: dict[str, dict[str, Any]] = {}
    for path in paths:
        try:
            record = json.loads(path.read_text(encoding="utf-8"))
            races |= {race["name"]: race for race in record["races"] if race["rounds"]}
        except (ValueError, LookupError, TypeError) as error:
            raise ValueError(f"{path} does not hold the figures of jobs/benchmark") from error
    if not races:
        raise ValueError("no row beside a peer has been measured")
    return list(races.values())


def draw_race(axes: Any, place: int, race: dict[str, Any]) -> float:
    """Gives how far to the right it reaches."""
    is_met = race["verdict"].endswith(" met")
    axes.barh(place, race["figure"], 0.5, color=MET if is_met else MISSED)
    rounds = [turn["peer"]["seconds"] / turn["pliant"]["seconds"] for turn in race["rounds"]]
    axes.plot(rounds, [place] * len(rounds), ".", color=INK, markersize=4, label="Single runs")
    span = place - 0.36, place + 0.36
    axes.vlines(race["must"], *span, color=INK, linewidth=2, label="Must")
    axes.vlines(race["aim"], *span, color=INK, linewidth=2, linestyle=":", label="Aim")
    words = f"{race['figure']:.1f}×, {race['verdict'].lower()}"
    axes.text(1.01, place, words, va="center", transform=axes.get_yaxis_transform())
    return float(max(*rounds, race["aim"]))


def draw(races: list[dict[str, Any]], path: Path) -> None:
    figure = Figure(figsize=(9, 1.1 + 0.55 * len(races)), layout="constrained")
    axes = figure.add_subplot()
    reach = max(draw_race(axes, place, race) for place, race in enumerate(races))
    axes.set_yticks(range(len(races)), [f"{r['work']}\nagainst {r['peer']}" for r in races])
    axes.set(xlim=(0, 1.04 * reach), ylim=(len(races) - 0.5, -0.5), axisbelow=True)
    axes.set_xlabel("Speed-up on 2 cores, in stepping unless stated")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}×"))
    axes.tick_params(left=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
    handles, labels = axes.get_legend_handles_labels()
    marks = dict(zip(labels, handles, strict=True))
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
    axes.legend(marks.values(), marks.keys(), ncol=len(marks), frameon=False, **above)
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", nargs="+", type=Path, metavar="JSON", help="the last one wins")
    parser.add_argument("-o", type=Path, required=True, metavar="FILE", help="the picture")
    options = parser.parse_args()
    try:
        draw(measured_races(options.figures), options.o)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
