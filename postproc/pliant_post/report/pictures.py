"""The stills and the video of a report, from one start of ParaView."""

import argparse
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from pliant_post.drawing import sheet
from pliant_post.drawing.colours import read_colour_map
from pliant_post.drawing.painter import PROGRAMS, start_painter
from pliant_post.drawing.video import default_rate, write_video
from pliant_post.errors import BadInput, Failure, warn
from pliant_post.frames import Series
from pliant_post.programs import require
from pliant_post.render.views import Choices, Picture, choose_field, plan_views
from pliant_post.report.page import embedded, in_pairs, remark, tag

SIZE = (960, 540)
MOST_VIDEO_FRAMES, FEWEST_VIDEO_FRAMES = 100, 3
MOST_STILLS = 5
MOST_MODES = 12

Paint = Callable[[int], Any]  # gives the picture of a frame


class BadOption(BadInput):
    """The user's to mend, so no reason to leave the pictures out."""


def spread(count: int, most: int) -> list[int]:
    """Evenly among the numbers below `count`, with both ends."""
    return list(map(int, np.linspace(0, count - 1, min(count, most)).round()))


def still(picture: Any, label: str) -> Element:
    data = BytesIO()
    picture.save(data, format="jpeg", quality=88, subsampling=0)
    return tag("img", src=embedded("image/jpeg", data.getvalue()), alt=label)


def captioned(image: Element) -> Element:
    """For a small picture, whose own label is hard to read."""
    return tag("figure", image, tag("figcaption", image.attrib["alt"]))


def film(paint: Paint, shown: list[int], stills: dict[int, Any]) -> bytes:
    """Fills in the stills that it comes by."""

    def pictures() -> Iterator[Any]:
        for index in shown:
            picture = paint(index)
            if index in stills:
                stills[index] = picture
            yield picture

    with TemporaryDirectory(prefix="pliant-post-") as folder:
        path = Path(folder, "video.mp4")
        write_video(pictures(), SIZE, default_rate(len(shown)), path)
        return path.read_bytes()


def motion(paint: Paint, shown: list[int], labels: list[str], video: bool) -> list[Element]:
    """The last frame stands in for the video on paper, and earlier ones follow it."""
    stills: dict[int, Any] = {shown[k]: None for k in spread(len(shown), MOST_STILLS)}
    source, remarks = None, []
    if video:
        try:
            require(["ffmpeg"])
            source = embedded("video/mp4", film(paint, shown, stills))
        except Failure as failure:
            warn(f"leaving out the video: {failure}")
            remarks.append(remark(f"The video is left out: {failure}"))
    *earlier, last = (still(picture or paint(k), labels[k]) for k, picture in stills.items())
    earlier = list(map(captioned, earlier))
    if source is None:
        return [last, *in_pairs(earlier), *remarks]
    last.set("class", "on-paper")
    player = tag("video", src=source, poster=last.attrib["src"], controls="", loop="", muted="")
    if len(shown) < len(labels):
        remarks.append(remark(f"The video has {len(shown)} of the {len(labels):,} frames."))
    return [player, last, *in_pairs(earlier), *remarks]


def pictures(arguments: argparse.Namespace, are_modes: bool) -> list[Element]:
    series = Series(arguments.folder, 1 if arguments.magnify is None else arguments.magnify)
    count = len(series.times)
    video = count >= FEWEST_VIDEO_FRAMES and not arguments.no_video
    if are_modes:
        shown = list(range(min(count, MOST_MODES)))
    else:
        shown = spread(count, MOST_VIDEO_FRAMES if video else MOST_STILLS)
    try:
        if arguments.field:
            choose_field([series], series.times[shown], arguments.field)
    except BadInput as error:
        raise BadOption(error) from error
    require(PROGRAMS)
    cells = sheet.lay_out(1, SIZE, has_legend=arguments.field != "none")
    choices = Choices(arguments.field, arguments.up, arguments.view, close_up=True)
    views = plan_views({"": series}, cells, series.times[shown], choices)
    picture, labels = Picture(views, SIZE, read_colour_map(None)), views[0].stamps

    with start_painter(picture.colour_map) as painter:

        def paint(index: int) -> Any:
            return picture.at(series.times[index], painter)

        if are_modes:
            parts = in_pairs([captioned(still(paint(k), labels[k])) for k in shown])
        else:
            parts = motion(paint, shown, labels, video)
    if are_modes and len(shown) < count:
        parts.append(remark(f"pliant-post render draws the other {count - len(shown):,}."))
    if series.magnify != 1:
        parts.insert(0, remark(f"Displacements are drawn {series.magnify:g} times as large."))
    return parts
