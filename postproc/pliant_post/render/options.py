"""The options of render, and how their values are read."""

import argparse
import math
import re
from argparse import ArgumentTypeError
from pathlib import Path

from pliant_post.hair.look import LIGHTS, MOST_STRANDS, PRESETS
from pliant_post.options import between, direction, numbers
from pliant_post.results import Numbers

LARGEST_SIDE = 4096


def limits(text: str) -> Numbers:
    low, high = values = numbers(text, 2, "LOW,HIGH")
    if not 1e-300 < float(high) - float(low) < math.inf:
        raise ArgumentTypeError("LOW must be less than HIGH")
    return values


def strand_count(text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not 1 <= int(text) <= MOST_STRANDS:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 1 to {MOST_STRANDS}")
    return int(text)


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x(\d+)", text)
    if not match:
        raise ArgumentTypeError(f"{text!r} is not WIDTHxHEIGHT, such as 1920x1080")
    width, height = map(int, match.groups())
    if max(width, height) > LARGEST_SIDE:
        raise ArgumentTypeError(f"a side can have at most {LARGEST_SIDE} pixels")
    return width, height


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, add_moment = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("folders", metavar="DIR", type=Path, nargs="+", help="the results of a run")
    add("-o", "--output", metavar="FILE", type=Path, help=".png or .mp4 (NAME-render.png)")
    add_moment(
        "--frame", metavar="N", help="from 0, or -1 for the last; in a video FIRST:LAST[:STEP]"
    )
    add_moment("--time", metavar="T", help="the frame nearest to T; in a video FROM:TO")
    add(
        "--field",
        metavar="NAME",
        help="what colours the bodies, such as velocity, displacement.z, stress.xx, rank or none "
        "(von_mises if all have it, else displacement)",
    )
    add(
        "--range", metavar="LOW,HIGH", type=limits, help="of the colours (that of the frames shown)"
    )
    add("--colormap", metavar="NAME", help="one of Matplotlib's (the lighter part of viridis)")
    add("--view", metavar="X,Y,Z", type=direction, help="the side to look from; or an axis, as -y")
    add("--up", metavar="X,Y,Z", type=direction, help="or an axis (against gravity)")
    add("--magnify", metavar="K", type=between(0, 1e15), default=1, help="scales displacements")
    add("--edges", action="store_true", help="draw the mesh")
    add("--no-ghost", action="store_true", help="leave the faint first frame out of a picture")
    add("--close-up", action="store_true", help="frame only what is shown, not the whole run")
    add("--size", metavar="WxH", type=size, help="in pixels (1280x720, or 800x600 for each run)")
    add("--fps", type=between(0.1, 240), help="of a video (25, or fewer to last 2 seconds)")
    add(
        "--hair",
        metavar="LOOK",
        action="append",
        help=f"shade rods as hair: {', '.join(PRESETS)} or a YAML file; repeat it to compare",
    )
    add("--lights", action="append", choices=LIGHTS, help="on the hair (the look's); may repeat")
    add("--strands", metavar="N", type=strand_count, help="drawn for each simulated hair")
