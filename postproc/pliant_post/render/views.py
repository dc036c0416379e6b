"""Plans the view of each run, and puts the views of one moment together in a picture."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from pliant_post.drawing import sheet, stage
from pliant_post.drawing.colours import Scale, fit_scale
from pliant_post.drawing.painter import Painter
from pliant_post.errors import BadInput
from pliant_post.frames import Series
from pliant_post.hair.look import ChosenLook
from pliant_post.hair.views import HairView
from pliant_post.results import Numbers, read_frequencies


@dataclass(frozen=True)
class Choices:
    """The user's, by the names of render's options. None leaves one to the runs."""

    field: str | None
    up: Numbers | None
    view: Numbers | None
    close_up: bool
    range: Numbers | None = None
    hair: Container[str] = ()  # the bodies that take no colours from the field


@dataclass(frozen=True)
class View:
    """One run in the picture."""

    name: str
    series: Series
    cell: sheet.Cell
    stage: stage.Stage
    scale: Scale | None
    stamps: list[str]
    hair: HairView | None = None


def stamps_of(run: Series) -> list[str]:
    """A frame of modes has its mode's number for a time."""
    frequencies = read_frequencies(run.folder)
    if frequencies is None:
        return sheet.time_stamps(run.times)
    endings = {mode: f", {hertz:.5g} Hz" for mode, hertz in enumerate(frequencies, 1)}
    return [f"mode {time:.0f}{endings.get(int(time), '')}" for time in run.times]


def choose_field(
    runs: Sequence[Series], times: Numbers, asked: str | None, hair: Container[str] = ()
) -> str:
    if asked is None:
        stressed = all("von_mises" in fields for run in runs for fields in run.fields(times))
        return "von_mises" if stressed else "displacement"
    for run in runs:
        found = [field for fields in run.fields(times, hair) for field in fields]
        known = dict.fromkeys([*found, "none"])
        if found and asked not in known:
            fault = f"has no field {asked!r}{' beside the hair' if hair else ''}"
            raise BadInput(f"{run.folder} {fault}, only {', '.join(known)}")
    return asked


def shown_values(
    runs: Sequence[Series], times: Numbers, field: str, hair: Container[str]
) -> Iterator[Numbers]:
    for run in runs:
        for index in {run.nearest(time) for time in times}:
            parts = zip(run.surfaces, run.frame(index, field).values, strict=True)
            values = [part for body, part in parts if part is not None and body.name not in hair]
            yield np.concatenate([np.empty(0), *values])


def plan_views(
    runs: dict[str, Series], cells: list[sheet.Cell], times: Numbers, choices: Choices
) -> list[View]:
    """Variants of one scene share a camera and a range of colours."""
    everything = list(runs.values())
    groups = [everything] if stage.are_alike(everything) else [[run] for run in everything]
    width, height = cells[0].view_size
    framed = times if choices.close_up else None
    settings = []
    for group in groups:
        field = choose_field(group, times, choices.field, choices.hair)
        values = shown_values(group, times, field, choices.hair)
        scale = None if field == "none" else fit_scale(field, values, choices.range)
        stages = stage.set_stages(group, width / height, choices.up, choices.view, framed)
        settings += [(setting, scale) for setting in stages]
    return [
        View(name, run, cell, setting, scale, stamps_of(run))
        for (name, run), cell, (setting, scale) in zip(runs.items(), cells, settings, strict=True)
    ]


def in_looks(
    views: list[View], looks: dict[str, ChosenLook], cells: list[sheet.Cell], colour_map: Numbers
) -> list[View]:
    """Each view in each look."""
    return [
        replace(
            view,
            name=label if len(views) == 1 < len(looks) else f"{view.name}, {label}",
            cell=cell,
            hair=HairView(view.series, look, colour_map),
        )
        for (view, (label, look)), cell in zip(product(views, looks.items()), cells, strict=True)
    ]


@dataclass(frozen=True)
class Picture:
    """All that stays the same from one moment to the next."""

    views: list[View]
    size: tuple[int, int]
    colour_map: Numbers
    edges: bool = False
    ghost: bool = False

    def paint_view(self, painter: Painter, view: View, index: int) -> Any:
        size = view.cell.view_size
        if view.hair:
            return view.hair.paint(view.stage, index, view.scale, size, self.edges)
        pixel = view.stage.camera.pixel(size[1])
        frame = view.series.frame(index, view.scale.field if view.scale else "none", pixel)
        shapes = stage.body_shapes(view.series, view.stage, frame, view.scale, self.edges)
        shapes += stage.obstacle_shapes(view.series, view.stage, frame)
        shapes += stage.plane_shapes(view.series, view.stage, frame)
        if self.ghost:
            shapes += stage.ghost_shapes(view.series, view.stage, frame, pixel)
        return painter.paint(shapes, size)

    def at(self, time: float, painter: Painter) -> Any:
        from PIL import Image

        image = Image.new("RGB", self.size, "white")
        for view in self.views:
            index = view.series.nearest(time)
            painted = self.paint_view(painter, view, index)
            sheet.draw_view(image, view.cell, painted, view.name, view.stamps[index])
            if view.scale:
                sheet.draw_legend(image, view.cell, view.scale, self.colour_map)
        return image
