"""Tables and plots of how runs scale with ranks and threads."""

import argparse
import csv
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pliant_post.figures import FORMATS, save_figure
from pliant_post.files import check_output, replacing
from pliant_post.results import PHASES
from pliant_post.scaling.cases import Row, Series, is_study, read_series
from pliant_post.scaling.figure import draw


class Column(NamedTuple):
    key: str
    title: str
    style: str
    unit: float = 1


LAYOUT = [Column("ranks", "ranks", ".0f"), Column("threads", "threads", ".0f")]
TABLES = {
    "Stepping": [
        Column("cells", "cells", ",.0f"),
        Column("steps", "steps", ".0f"),
        Column("repeats", "runs", ".0f"),
        Column("step_seconds", "ms/step", ",.3f", 1e-3),
        Column("spread", "spread", ".0%"),
        Column("core_ns_per_cell_step", "core ns/cell", ",.1f"),
        Column("speedup", "speed-up", ".2f"),
        Column("efficiency", "efficiency", ".0%"),
    ],
    "Milliseconds of a step by phase, and seconds outside the steps": [
        *(Column(f"{phase}_seconds", phase, ",.3f", 1e-3) for phase in (*PHASES, "other")),
        Column("setup_seconds", "setup s", ".2f"),
        Column("output_seconds", "output s", ".2f"),
    ],
    "Imbalance (largest rank over the mean), and memory": [
        Column("cell_imbalance", "cells", ".1%"),
        Column("vertex_imbalance", "vertices", ".1%"),
        Column("forces_imbalance", "force time", ".1%"),
        Column("repeated_cells", "repeated cells", ".1%"),
        Column("largest_memory_mb", "largest MB", ",.0f"),
        Column("mean_memory_mb", "mean MB", ",.0f"),
        Column("memory_bytes_per_cell", "bytes/cell", ",.0f"),
    ],
    "In each step: what a rank sends, and iterations": [
        Column("most_neighbours", "most neighbours", ".0f"),
        Column("messages_per_step", "messages", ",.1f"),
        Column("bytes_per_step", "bytes", ",.0f"),
        Column("reductions_per_step", "reductions", ",.2f"),
        Column("newton_per_step", "Newton", ".1f"),
        Column("krylov_per_step", "Krylov", ",.1f"),
        Column("krylov_ratio", "over first", ".2f"),
    ],
}


def table(rows: Sequence[Row], columns: Sequence[Column]) -> str:
    def cell(row: Row, column: Column) -> str:
        value = row[column.key] / column.unit
        return "-" if math.isnan(value) else format(value, "z" + column.style)

    lines = [[column.title for column in columns]]
    lines += [[cell(row, column) for column in columns] for row in rows]
    widths = [max(map(len, texts)) for texts in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.rjust, line, widths)) for line in lines)


def print_tables(series: Series) -> None:
    sizes = {row["cells"] for row in series.rows}
    print(f"{series.name}: {'strong' if len(sizes) == 1 else 'weak'} scaling")
    if series.is_oversubscribed():
        print(f"The machine had {series.machine_cores} cores, so times on more mean nothing.")
    iterations = [row["krylov_per_step"] for row in series.rows]
    if max(iterations) > 1.5 * min(iterations):
        print("Krylov iterations per step differ widely, and the efficiency includes that.")
    print()
    for title, columns in TABLES.items():
        print(f"{title}\n{table(series.rows, [*LAYOUT, *columns])}\n")


def as_text(cell: str) -> str:
    """A spreadsheet takes these starts for a formula, even in quotes. A path can start with ./"""
    cell = cell.replace("\r", "?")  # which would end the row, and which csv does not quote
    return f"./{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def save_csv(all_series: Sequence[Series], path: Path) -> None:
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["study", *all_series[0].rows[0]])
        for series in all_series:
            for row in series.rows:
                cells = ("" if math.isnan(value) else f"{value:.12g}" for value in row.values())
                writer.writerow([as_text(series.name), *cells])


def report(folders: Sequence[Path], output: Path | None) -> None:
    all_series = read_series(folders)
    home = folders[0] if len(folders) == 1 and is_study(folders[0]) else Path()
    output = output or home / "scaling.png"
    wants_figure = check_output(output, [*FORMATS, "csv"]) != "csv"
    sheet = output.with_suffix(".csv") if wants_figure else output
    save_csv(all_series, sheet)
    for series in all_series:
        print_tables(series)
    print(f"wrote {sheet}")
    if wants_figure:
        save_figure(draw(all_series), output)
        print(f"wrote {output}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders",
        metavar="DIR",
        nargs="+",
        type=Path,
        help="a study or another folder of runs, or the results of one run",
    )
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="a .png, .pdf or .svg, which gets a .csv beside it, or the .csv alone; "
        "by default scaling.png in the one study, or else here",
    )


def run(arguments: argparse.Namespace) -> None:
    report(arguments.folders, arguments.output)
