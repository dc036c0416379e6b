"""Turns the summaries of runs into the rows of a scaling table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from pliant_post.errors import BadInput, warn
from pliant_post.files import reading
from pliant_post.results import PHASES, read_summary, run_labels, using_summary
from pliant_post.scaling.study_folder import STUDY_FILE, read_settings, runs_inside

Row = dict[str, float]


@dataclass(frozen=True)
class Run:
    folder: Path
    scene: str
    row: Row


@dataclass(frozen=True)
class Series:
    """Cases that are compared with the first of them, which has the fewest cores."""

    name: str
    rows: list[Row]
    machine_cores: int | None = None  # of a study that ran on one machine

    def is_oversubscribed(self) -> bool:
        return self.rows[-1]["cores"] > (self.machine_cores or math.inf)


def ratio(top: float, bottom: float) -> float:
    return top / bottom if bottom else math.nan


def imbalance(by_rank: Sequence[float]) -> float:
    return ratio(max(by_rank), fmean(by_rank)) - 1


def measure(summary: dict[str, Any]) -> Row:
    """Times and messages are those of the last job, and iterations those of the whole run."""
    by_rank, seconds, memory = summary["by_rank"], summary["seconds"], summary["peak_memory_mb"]
    steps, cells = summary["steps"] - summary["first_step"], summary["cells"]
    cores = summary["ranks"] * summary["threads"]
    # Means over the ranks, since the slowest rank of each phase is a different one.
    phases = {phase: fmean(by_rank["seconds"][phase]) / steps for phase in PHASES}
    phases["other"] = fmean(by_rank["seconds"]["stepping"]) / steps - sum(phases.values())
    row = {
        "ranks": summary["ranks"],
        "threads": summary["threads"],
        "cores": cores,
        "cells": cells,
        "vertices": summary["vertices"],
        "steps": steps,
        "step_seconds": seconds["stepping"] / steps,
        "core_ns_per_cell_step": 1e9 * cores * seconds["stepping"] / (cells * steps),
        **{f"{phase}_seconds": value for phase, value in phases.items()},
        "setup_seconds": seconds["setup"],
        "output_seconds": seconds["output"],
        "cell_imbalance": imbalance(by_rank["cells"]),
        "vertex_imbalance": imbalance(by_rank["vertices"]),
        "forces_imbalance": imbalance(by_rank["seconds"]["forces"]),
        "repeated_cells": sum(by_rank["cells"]) / cells - 1,
        "most_neighbours": max(by_rank["neighbours"]),
        "ghosts": fmean(by_rank["ghosts"]),
        "messages_per_step": fmean(by_rank["messages"]) / steps,
        "bytes_per_step": fmean(by_rank["bytes"]) / steps,
        "reductions_per_step": max(by_rank["reductions"]) / steps,
        "newton_per_step": summary["newton"] / summary["steps"],
        "krylov_per_step": summary["krylov"] / summary["steps"],
        "largest_memory_mb": max(memory),
        "mean_memory_mb": fmean(memory),
        "memory_bytes_per_cell": 2**20 * sum(memory) / cells,
    }
    return {key: float(value) for key, value in row.items()}


def read_run(folder: Path, statuses: Sequence[str]) -> Run | None:
    summary = read_summary(folder)
    with using_summary(folder):
        if summary["status"] not in statuses:
            warn(f"{folder} is left out, as its status is {summary['status']}")
            return None
        if summary["steps"] == summary["first_step"]:
            warn(f"{folder} is left out, as its last job took no step")
            return None
        row = measure(summary)
    scene = folder / "scene.yaml"
    with reading(scene):
        return Run(folder, scene.read_text(errors="replace") if scene.exists() else "", row)


def warn_of_other_scenes(runs: Sequence[Run]) -> None:
    first_of_size: dict[float, Run] = {}
    for run in runs:
        first = first_of_size.setdefault(run.row["cells"], run)
        if first.scene != run.scene:
            warn(f"{run.folder} and {first.folder} ran different scenes: see their scene.yaml")


def typical(repeats: Sequence[Row]) -> Row:
    """The repeat with the median time, whole, so that its phases add up."""
    rows = sorted(repeats, key=lambda row: row["step_seconds"])
    middle = rows[(len(rows) - 1) // 2]
    spread = ratio(rows[-1]["step_seconds"] - rows[0]["step_seconds"], middle["step_seconds"])
    return {**middle, "repeats": len(rows), "spread": spread if len(rows) > 1 else math.nan}


def compared(row: Row, base: Row) -> Row:
    """By the cost of a cell's step, which makes one formula of strong and weak scaling."""
    efficiency = ratio(base["core_ns_per_cell_step"], row["core_ns_per_cell_step"])
    return {
        **row,
        "speedup": efficiency * row["cores"] / base["cores"],
        "efficiency": efficiency,
        "krylov_ratio": ratio(row["krylov_per_step"], base["krylov_per_step"]),
    }


def make_rows(name: str, folders: Sequence[Path], statuses: Sequence[str]) -> list[Row]:
    runs = [run for folder in folders if (run := read_run(folder, statuses))]
    if not runs:
        raise BadInput(f"{name}: it holds no finished run whose last job took a step")
    warn_of_other_scenes(runs)
    cases: dict[tuple[float, float, float, str], list[Row]] = {}
    for run in runs:
        key = (run.row["cores"], run.row["threads"], run.row["cells"], run.scene)
        cases.setdefault(key, []).append(run.row)
    rows = [typical(cases[key]) for key in sorted(cases, key=lambda key: key[:3])]
    return [compared(row, rows[0]) for row in rows]


def read_study(name: str, folder: Path) -> Series:
    rows = make_rows(str(folder), runs_inside(folder), ["finished"])
    return Series(name, rows, read_settings(folder).get("cores"))


def is_study(folder: Path) -> bool:
    if (folder / "summary.json").exists():
        return False
    return (folder / STUDY_FILE).exists() or bool(runs_inside(folder))


def read_series(folders: Sequence[Path]) -> list[Series]:
    """One for each folder of runs, and one for all the runs that are named themselves."""
    distinct = list({folder.resolve(): folder for folder in folders}.values())
    studies = [folder for folder in distinct if is_study(folder)]
    series = [
        read_study(name, study) for name, study in zip(run_labels(studies), studies, strict=True)
    ]
    if named := [folder for folder in distinct if folder not in studies]:
        series.append(Series("runs", make_rows("runs", named, ["finished", "stopped"])))
    return series
