"""Plots the history of one run, or of several over each other."""

import argparse
import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.errors import BadInput, warn
from pliant_post.figures import FORMATS, add_legend, new_figure, save_figure, shortened
from pliant_post.files import check_output
from pliant_post.options import comma_separated
from pliant_post.plot import columns
from pliant_post.plot.columns import Panel
from pliant_post.results import History, Numbers, default_output, named_runs, read_history

MOST_PANELS = 36
MOST_RUNS = 40  # ten colours in four dashes
DASHES = ("-", "--", ":", "-.")
PANEL_INCHES = (4.8, 2.7)
SLICES = 1500  # of the time axis, more than a panel has pixels
FEW_ROWS = 25  # so that each gets a dot

# A component has the same colour in every plot, whichever others are shown.
COLOURS = {"kinetic": "C0", "elastic": "C1", "gravitational": "C2", "contact": "C3", "total": "k"}
COLOURS |= {kind + axis: f"C{k}" for kind in "ufmplcq" for k, axis in enumerate("xyz")}
COLOURS |= {"qw": "C3"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="the results of a run")
    add("-o", "--output", metavar="FILE", type=Path, help=".png, .pdf or .svg (NAME-plot.png)")
    add(
        "-c",
        "--columns",
        metavar="A,B",
        action="extend",
        type=comma_separated,
        help="columns of history.csv, patterns such as '*.uz', names of probes or constraints, "
        f"or the groups {', '.join(columns.GROUPS)} ({','.join(columns.DEFAULT_GROUPS)})",
    )
    add("--against", metavar="COLUMN", default="time", help="the horizontal axis (time)")
    add("--log", action="store_true", help="plot magnitudes on a logarithmic axis")


def thinned(time: Numbers, x: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """The rows that draw the same line: the ends, extremes and a gap of each slice of time."""
    if len(time) <= 4 * SLICES:
        return x, y
    cuts = np.searchsorted(time, np.linspace(time[0], time[-1], SLICES, endpoint=False))
    kept = []
    for start, end in pairwise(np.unique([0, *cuts, len(time)])):
        kept += [start, end - 1]
        for values in (x[start:end], y[start:end]):
            empty = np.isnan(values)
            kept.append(start + empty.argmax())
            if not empty.all():
                kept += [start + np.nanargmin(values), start + np.nanargmax(values)]
    rows = np.unique(kept)
    return x[rows], y[rows]


def draw_line(axes: Any, history: History, against: str, name: str, **style: Any) -> None:
    values = np.abs(history[name]) if axes.get_yscale() == "log" else history[name]
    x, y = thinned(history["time"], history[against], values)
    known = np.pad(np.isfinite(x) & np.isfinite(y), 1)
    # A value between two empty cells has no line to show it.
    dotted = known[1:-1] & ((len(x) <= FEW_ROWS) | ~(known[:-2] | known[2:]))
    axes.plot(x, y, marker="." if dotted.any() else "", markevery=dotted, **style)


def run_style(index: int, count: int) -> dict[str, Any]:
    """Earlier runs are wider, so that they show beneath later ones that agree with them."""
    width = 2.4 - 1.4 * index / (count - 1) if count <= 4 else 1.2
    return {"color": f"C{index % 10}", "linestyle": DASHES[index // 10], "linewidth": width}


def draw_columns(axes: Any, panel: Panel, history: History, against: str) -> None:
    fixed = all(label in COLOURS for label in panel.lines.values())
    for index, (name, label) in enumerate(panel.lines.items()):
        colour = COLOURS[label] if fixed else f"C{index}"
        draw_line(axes, history, against, name, color=colour, ls="--" if name == "total" else "-")
    labels = [shortened(label, 24) for label in panel.lines.values()]
    if labels != [panel.quantity]:
        add_legend(axes, axes.lines, labels, loc="upper left", bbox_to_anchor=(1, 1))


def draw_runs(axes: Any, panel: Panel, histories: Sequence[History], against: str) -> None:
    (name,) = panel.lines
    for index, history in enumerate(histories):
        if name in history and against in history:
            draw_line(axes, history, against, name, **run_style(index, len(histories)))


def label_decades(axes: Any) -> None:
    """The axis gets whole decades, in plain text since the style has switched formulas off."""
    low, high = np.log10(axes.get_ylim())
    axes.set_ylim(10.0 ** math.floor(low), 10.0 ** math.ceil(high))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")


def draw_panel(
    axes: Any, panel: Panel, histories: Sequence[History], against: str, log: bool = False
) -> None:
    axes.set_title(shortened(panel.title, 40))
    axes.set(xlabel=against, ylabel=f"|{panel.quantity}|" if log else panel.quantity)
    if log:
        axes.set_yscale("log", nonpositive="mask")
    if len(histories) > 1:
        draw_runs(axes, panel, histories, against)
    else:
        draw_columns(axes, panel, histories[0], against)
    if log:
        label_decades(axes)


def name_runs(figure: Any, labels: Sequence[str]) -> None:
    """Makes the figure taller by a legend of the runs, above the panels."""
    from matplotlib.lines import Line2D

    labels = [shortened(label, 80) for label in labels]
    width, height = figure.get_size_inches()
    across = max(1, int(width / (0.8 + 0.08 * max(map(len, labels)))))
    band = 0.2 + 0.19 * math.ceil(len(labels) / across)
    figure.set_size_inches(width, height + band)
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + band)))
    lines = [Line2D([], [], **run_style(index, len(labels))) for index in range(len(labels))]
    add_legend(figure, lines, labels, loc="upper center", ncol=across)


def draw(
    panels: Sequence[Panel], runs: dict[str, History], against: str = "time", log: bool = False
) -> Any:
    histories = list(runs.values())
    across = 1 if len(panels) <= 2 else 2 if len(panels) in (3, 4) else 3
    down = math.ceil(len(panels) / across)
    figure = new_figure(max(7.5, PANEL_INCHES[0] * across), PANEL_INCHES[1] * down + 0.3)
    for index, panel in enumerate(panels):
        draw_panel(figure.add_subplot(down, across, index + 1), panel, histories, against, log)
    if against == "time":
        for axes in figure.axes[1:]:
            axes.sharex(figure.axes[0])
        figure.axes[0].autoscale(axis="x")
    if len(runs) > 1:
        name_runs(figure, list(runs))
    else:
        figure.suptitle(shortened(next(iter(runs)), 80))
    return figure


def choose_panels(runs: dict[str, History], words: list[str] | None, against: str) -> list[Panel]:
    peaks = columns.peaks_of(list(runs.values()))
    if against not in peaks:
        raise columns.no_such_column(against, list(peaks))
    if words:
        for word in words:
            if not columns.select([word], peaks):
                warn(f"{word} is empty or zero throughout")
    # Where nothing has happened yet, zeros are the truth.
    chosen = columns.select(words or columns.DEFAULT_GROUPS, peaks) or columns.select(
        [] if words else [name for name in columns.ENERGIES if name in peaks], peaks
    )
    if not chosen:
        raise BadInput("there is nothing to plot: choose other columns with --columns")
    panels = columns.arrange(chosen, len(runs))
    if len(panels) > MOST_PANELS:
        excess = f"{len(panels)} panels are more than the {MOST_PANELS} that a figure holds"
        if words:
            raise BadInput(f"{excess}: choose fewer columns")
        first = next(iter(panels[MOST_PANELS].lines))
        warn(f"{excess}: leaving out those from {first} on; choose with --columns")
    return panels[:MOST_PANELS]


def run(arguments: argparse.Namespace) -> None:
    folders = named_runs(arguments.folders, MOST_RUNS)
    output = arguments.output or default_output(arguments.folders, "plot.png")
    check_output(output, FORMATS)
    needed = partial(
        columns.is_needed, [*(arguments.columns or columns.DEFAULT_GROUPS), arguments.against]
    )
    runs = {
        label: columns.with_total(read_history(folder, needed)) for label, folder in folders.items()
    }
    panels = choose_panels(runs, arguments.columns, arguments.against)
    for label, history in runs.items():
        shown = any(name in history for panel in panels for name in panel.lines)
        if not shown or arguments.against not in history:
            warn(f"{label} lacks the columns that are plotted")
    save_figure(draw(panels, runs, arguments.against, arguments.log), output)
    print(f"Wrote {output}")
