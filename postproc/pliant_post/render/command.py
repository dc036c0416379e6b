"""Renders one run, or several side by side, as a picture or a video. It needs no display."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from pliant_post.drawing import sheet, stage
from pliant_post.drawing.colours import Scale, fit_scale, read_colour_map
from pliant_post.drawing.painter import PROGRAMS, Painter, start_painter
from pliant_post.drawing.video import default_rate, write_video
from pliant_post.errors import BadInput
from pliant_post.files import check_output, replacing
from pliant_post.frames import Series
from pliant_post.hair.look import Look
from pliant_post.hair.views import HairView, chosen_looks
from pliant_post.programs import require
from pliant_post.render.options import add_arguments
from pliant_post.results import Numbers, default_output, named_runs
from pliant_post.timeline import choose_times, merge_times

__all__ = ["add_arguments", "read_colour_map", "run"]

MOST_VIEWS = 16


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


def choose_field(runs: Sequence[Series], times: Numbers, asked: str | None) -> str:
    if asked is None:
        stressed = all("von_mises" in fields for run in runs for fields in run.fields(times))
        return "von_mises" if stressed else "displacement"
    for run in runs:
        known = dict.fromkeys(
            [*(field for fields in run.fields(times) for field in fields), "none"]
        )
        if asked not in known:
            raise BadInput(f"{run.folder} has no field {asked!r}, only {', '.join(known)}")
    return asked


def shown_values(runs: Sequence[Series], times: Numbers, field: str) -> Iterator[Numbers]:
    for run in runs:
        for index in {run.nearest(time) for time in times}:
            values = [part for part in run.frame(index, field).values if part is not None]
            yield np.concatenate([np.empty(0), *values])


def plan_views(
    runs: dict[str, Series], cells: list[sheet.Cell], times: Numbers, arguments: argparse.Namespace
) -> list[View]:
    """Variants of one scene share a camera and a range of colours."""
    everything = list(runs.values())
    groups = [everything] if stage.are_alike(everything) else [[run] for run in everything]
    width, height = cells[0].view_size
    settings = []
    for group in groups:
        field = choose_field(group, times, arguments.field)
        values = shown_values(group, times, field)
        scale = None if field == "none" else fit_scale(field, values, arguments.range)
        stages = stage.set_stages(
            group,
            width / height,
            arguments.up,
            arguments.view,
            times if arguments.close_up else None,
        )
        settings += [(setting, scale) for setting in stages]
    return [
        View(name, run, cell, setting, scale, sheet.time_stamps(run.times))
        for (name, run), cell, (setting, scale) in zip(runs.items(), cells, settings, strict=True)
    ]


def in_looks(
    views: list[View], looks: dict[str, Look], cells: list[sheet.Cell], colour_map: Numbers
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


def paint_view(painter: Painter, view: View, index: int, edges: bool, ghost: bool) -> Any:
    if view.hair:
        return view.hair.paint(view.stage, index, view.scale, view.cell.view_size, edges)
    pixel = view.stage.camera.pixel(view.cell.view_size[1])
    frame = view.series.frame(index, view.scale.field if view.scale else "none", pixel)
    shapes = stage.body_shapes(view.series, view.stage, frame, view.scale, edges)
    shapes += stage.obstacle_shapes(view.series, view.stage, frame)
    shapes += stage.plane_shapes(view.series, view.stage, frame)
    if ghost:
        shapes += stage.ghost_shapes(view.series, view.stage, frame, pixel)
    return painter.paint(shapes, view.cell.view_size)


def check_options(arguments: argparse.Namespace, video: bool) -> None:
    size = arguments.size
    if video and size and (size[0] % 2 or size[1] % 2):
        raise BadInput(f"--size {size[0]}x{size[1]}: the sides of a video must be even")
    if arguments.fps and not video:
        raise BadInput("--fps is for a video: give -o a name that ends in .mp4")
    if arguments.range is not None and arguments.field == "none":
        raise BadInput("--range has no meaning with --field none")
    for option in ("lights", "strands"):
        if vars(arguments)[option] and not arguments.hair:
            raise BadInput(f"--{option} is for hair: give a look too, as in --hair blond")


def run(arguments: argparse.Namespace) -> None:
    from PIL import Image

    folders = named_runs(arguments.folders, MOST_VIEWS)
    output = arguments.output or default_output(arguments.folders, "render.png")
    video = check_output(output, ("png", "mp4")) == "mp4"
    if arguments.hair:
        arguments.field = arguments.field or "none"
    check_options(arguments, video)
    runs = {name: Series(folder, arguments.magnify) for name, folder in folders.items()}
    looks = chosen_looks(list(runs.values()), arguments) if arguments.hair else {}
    count = len(runs) * max(1, len(looks))
    if count > MOST_VIEWS:
        raise BadInput(f"{count} views are more than the {MOST_VIEWS} that one picture holds")
    size = arguments.size or sheet.default_size(count)
    cells = sheet.lay_out(count, size, has_legend=arguments.field != "none")
    all_times = merge_times([series.times for series in runs.values()])
    times = choose_times(all_times, arguments.frame, arguments.time, video)
    colour_map = read_colour_map(arguments.colormap)
    if arguments.field:
        choose_field(list(runs.values()), times, arguments.field)
    require([*(() if looks else PROGRAMS), *(["ffmpeg"] if video else ())])
    views = plan_views(runs, cells[: len(runs)], times, arguments)
    if looks:
        views = in_looks(views, looks, cells, colour_map)
    ghost = not (video or arguments.no_ghost)

    def picture_at(painter: Painter, time: float) -> Any:
        picture = Image.new("RGB", size, "white")
        for view in views:
            index = view.series.nearest(time)
            painted = paint_view(painter, view, index, arguments.edges, ghost)
            sheet.draw_view(picture, view.cell, painted, view.name, view.stamps[index])
            if view.scale:
                sheet.draw_legend(picture, view.cell, view.scale, colour_map)
        return picture

    paraview: Any = nullcontext() if looks else start_painter(colour_map)
    with replacing(output) as draft, paraview as painter:
        pictures = (picture_at(painter, time) for time in times)
        if video:
            write_video(pictures, size, arguments.fps or default_rate(len(times)), draft)
        else:
            next(pictures).save(draft, format="png", optimize=True)
    print(f"Wrote {output}")
