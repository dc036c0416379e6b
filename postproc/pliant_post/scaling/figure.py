"""The figure of a scaling study: eight panels against the cores, and the phases as bars."""

from collections.abc import Sequence
from typing import Any

from pliant_post.figures import add_legend, new_figure, shortened
from pliant_post.results import PHASES
from pliant_post.scaling.cases import Row, Series

# A panel's title, its unit, and its one or two quantities, each with a label.
PANELS: list[tuple[str, float, dict[str, str]]] = [
    ("Speed-up", 1, {"speedup": ""}),
    ("Efficiency, %", 0.01, {"efficiency": ""}),
    ("Imbalance, %", 0.01, {"cell_imbalance": "cells", "forces_imbalance": "time of forces"}),
    ("Memory of a rank, MB", 1, {"largest_memory_mb": "largest", "mean_memory_mb": "mean"}),
    ("Iterations per step", 1, {"krylov_per_step": "Krylov", "newton_per_step": "Newton"}),
    ("kB sent per rank and step", 1000, {"bytes_per_step": ""}),
    ("Messages per rank and step", 1, {"messages_per_step": ""}),
    ("Reductions per step", 1, {"reductions_per_step": ""}),
]
STROKES = ({"linestyle": "-", "marker": "o"}, {"linestyle": ":", "marker": "x"})
IDEAL = {"color": "0.6", "linestyle": "--", "linewidth": 1, "zorder": 1}
PHASE_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#aa3377", "#bbbbbb")

Curve = tuple[str, list[Row]]


def split_into_curves(series: Series) -> list[Curve]:
    """One for each number of threads, unless only the threads vary."""
    if len({row["ranks"] for row in series.rows}) == 1:
        return [(series.name, series.rows)]
    counts = sorted({row["threads"] for row in series.rows})
    return [
        (
            f"{series.name}, threads: {threads:.0f}" if len(counts) > 1 else series.name,
            [row for row in series.rows if row["threads"] == threads],
        )
        for threads in counts
    ]


def draw_panel(axes: Any, curves: Sequence[Curve], unit: float, labels: dict[str, str]) -> None:
    for (key, label), stroke in zip(labels.items(), STROKES, strict=False):
        for number, (_, rows) in enumerate(curves):
            cores, values = [row["cores"] for row in rows], [row[key] / unit for row in rows]
            axes.plot(cores, values, color=f"C{number}", markersize=4, clip_on=False, **stroke)
        if label:
            axes.plot([], [], color="0.3", markersize=4, label=label, **stroke)
    if len(labels) > 1:
        axes.legend(fontsize=8)
    axes.set_xscale("log", base=2)
    ticks = sorted({row["cores"] for _, rows in curves for row in rows})
    ticks = ticks[:: 1 + len(ticks) // 8]
    axes.set_xticks(ticks, [f"{tick:.0f}" for tick in ticks])
    axes.set_xlabel("cores")


def draw_ideals(speedup: Any, efficiency: Any, all_series: Sequence[Series]) -> None:
    for series in all_series:
        first, last = series.rows[0]["cores"], series.rows[-1]["cores"]
        speedup.plot([first, last], [1, last / first], **IDEAL)
        if series.is_oversubscribed():
            for axes in (speedup, efficiency):
                axes.axvspan(series.machine_cores, last, color="0.93", zorder=0)
                axes.set_xlabel("cores (grey: more than the machine had)")
    speedup.set_yscale("log", base=2)
    speedup.yaxis.set_major_formatter("{x:g}")
    efficiency.axhline(100, **IDEAL)


def draw_phases(axes: Any, series: Series) -> None:
    """In core time per cell, so that perfect scaling gives bars of one height."""
    places, bottoms = range(len(series.rows)), [0.0] * len(series.rows)
    for phase, colour in zip((*PHASES, "other"), PHASE_COLOURS, strict=True):
        heights = [
            1e9 * row[f"{phase}_seconds"] * row["cores"] / row["cells"] for row in series.rows
        ]
        if any(heights):
            axes.bar(places, heights, 0.7, bottom=bottoms, color=colour, label=phase, zorder=2)
        bottoms = [bottom + height for bottom, height in zip(bottoms, heights, strict=True)]
    layouts = [f"{row['ranks']:.0f}×{row['threads']:.0f}" for row in series.rows]
    axes.set_xticks(places, layouts, rotation=90 if len(layouts) > 8 else 0)
    axes.set(title=f"Phases of {shortened(series.name, 40)}", xlabel="ranks × threads")
    axes.set_ylabel("core ns per cell and step")
    axes.set_ylim(0, 1.05 * max(bottoms) or None)
    axes.xaxis.grid(False)
    axes.legend(fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))


def draw(all_series: Sequence[Series]) -> Any:
    bar_rows = (len(all_series) + 1) // 2
    curves = [curve for series in all_series for curve in split_into_curves(series)]
    heights = [0.15 + 0.25 * ((len(curves) + 2) // 3), 5.4, 2.6 * bar_rows]
    figure = new_figure(11, sum(heights))
    top, upper, lower = figure.subfigures(3, 1, height_ratios=heights)
    strip = top.subplots()
    panels = list(upper.subplots(2, 4).flat)
    for axes, (title, unit, labels) in zip(panels, PANELS, strict=True):
        draw_panel(axes, curves, unit, labels)
        axes.set_title(title)
    draw_ideals(panels[0], panels[1], all_series)
    for axes in panels[1:]:
        axes.set_ylim(0, 1.1 * axes.dataLim.y1 if axes.dataLim.y1 > 0 else 1)
    strip.axis("off")
    names = [shortened(name, 50) for name, _ in curves]
    add_legend(strip, panels[0].lines[: len(curves)], names, loc="center", ncols=3)
    for number, series in enumerate(all_series, 1):
        draw_phases(lower.add_subplot(bar_rows, min(len(all_series), 2), number), series)
    return figure
