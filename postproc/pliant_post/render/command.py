"""Renders one run, or several side by side, as a picture or a video. It needs no display."""

import argparse
from contextlib import nullcontext
from typing import Any

from pliant_post.drawing import sheet
from pliant_post.drawing.colours import read_colour_map
from pliant_post.drawing.painter import PROGRAMS, start_painter
from pliant_post.drawing.video import default_rate, write_video
from pliant_post.errors import BadInput
from pliant_post.files import check_output, replacing
from pliant_post.frames import Series
from pliant_post.hair.views import always_hair, chosen_looks
from pliant_post.programs import require
from pliant_post.render.options import add_arguments
from pliant_post.render.views import Choices, Picture, choose_field, in_looks, plan_views
from pliant_post.results import default_output, named_runs
from pliant_post.timeline import choose_times, merge_times

__all__ = ["add_arguments", "run"]

MOST_VIEWS = 16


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
    hair = always_hair(list(runs.values()), looks.values()) if looks else set()
    if arguments.field:
        choose_field(list(runs.values()), times, arguments.field, hair)
    require([*(() if looks else PROGRAMS), *(["ffmpeg"] if video else ())])
    choices = Choices(
        arguments.field, arguments.up, arguments.view, arguments.close_up, arguments.range, hair
    )
    views = plan_views(runs, cells[: len(runs)], times, choices)
    if looks:
        views = in_looks(views, looks, cells, colour_map)
    picture = Picture(views, size, colour_map, arguments.edges, not (video or arguments.no_ghost))

    paraview: Any = nullcontext() if looks else start_painter(colour_map)
    with replacing(output) as draft, paraview as painter:
        pictures = (picture.at(time, painter) for time in times)
        if video:
            write_video(pictures, size, arguments.fps or default_rate(len(times)), draft)
        else:
            next(pictures).save(draft, format="png", optimize=True)
    print(f"Wrote {output}")
