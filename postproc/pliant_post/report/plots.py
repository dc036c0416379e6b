"""The sections of a report that come from history.csv. Each has plots and a table."""

from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from pliant_post.figures import new_figure
from pliant_post.plot import columns
from pliant_post.plot.columns import Column, Panel
from pliant_post.plot.command import draw_panel
from pliant_post.report.page import embedded, in_pairs, remark, tag
from pliant_post.report.text import short_table
from pliant_post.results import History, read_history

# A heading, and its words as for `plot --columns`.
SECTIONS = {
    "Energies": ["energies"],
    "Probes": ["probes"],
    "Reactions": ["reactions", "moments"],
    "Rigid bodies": ["poses"],
    "Extremes": ["*.max_von_mises", "max_strain", "min_gap", "*.guide_gap", "*.capped"],
    "Solver": ["newton", "krylov", "dt"],
}
MOST_PANELS = 8  # in a section
WIDE_INCHES, NARROW_INCHES = (8.6, 3.0), (4.2, 2.5)
DOTS_PER_INCH = 200


def picture_of(panel: Panel, history: History, inches: tuple[float, float]) -> Element:
    """In pixels, whose size does not grow with the history."""
    figure, data = new_figure(*inches), BytesIO()
    axes = figure.add_subplot()
    draw_panel(axes, panel, [history], "time")
    if panel.lines.keys() <= set(SECTIONS["Solver"]):  # or equal steps would show their round-off
        axes.set_ylim(0, 1.1 * axes.dataLim.y1)
    figure.savefig(data, format="png", dpi=DOTS_PER_INCH)
    description = f"{', '.join(panel.lines)} against time"
    return tag("img", src=embedded("image/png", data.getvalue()), alt=description)


def plots(chosen: Sequence[Column], history: History) -> list[Element]:
    # Krylov iterations would dwarf Newton's.
    panels = columns.one_each(chosen) if chosen[0].group == "solver" else columns.arrange(chosen, 1)
    if len(panels) == 1:
        return [picture_of(panels[0], history, WIDE_INCHES)]
    parts = in_pairs([picture_of(panel, history, NARROW_INCHES) for panel in panels[:MOST_PANELS]])
    if len(panels) > MOST_PANELS:
        parts.append(remark(f"pliant-post plot draws the other {len(panels) - MOST_PANELS:,}."))
    return parts


def extremes(name: str, history: History) -> list[str]:
    values = history[name]
    figures = np.nanmin(values), np.nanmax(values), values[-1]
    return [name, *("" if np.isnan(figure) else f"{figure:z.6g}" for figure in figures)]


def section(words: Sequence[str], history: History, peaks: dict[str, float]) -> list[Element]:
    """The table also has the columns that stay at zero, last, where a long one is cut."""
    described = [columns.describe(name) for name, peak in peaks.items() if peak >= 0]
    found = [c for word in words for c in described if columns.stands_for(word, c)]
    if not found:
        return []
    chosen = columns.worth_showing(found, peaks)
    heads = ["", "Least", "Most", f"At t = {history['time'][-1]:.6g}"]
    rows = [
        extremes(column.name, history) for column in sorted(found, key=lambda c: not peaks[c.name])
    ]
    return [*(plots(chosen, history) if chosen else []), *short_table(heads, rows, "history.csv")]


def history_sections(folder: Path) -> dict[str, list[Element]]:
    history = columns.with_total(read_history(folder))
    # The first row follows no step.
    history |= {
        name: np.where(history["step"] > 0, history[name], np.nan)
        for name in SECTIONS["Solver"]
        if name in history and "step" in history
    }
    peaks = columns.peaks_of([history])
    return {heading: section(words, history, peaks) for heading, words in SECTIONS.items()}
