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
from pliant_post.drawing.painter import PROGRAMS, start_painter
from pliant_post.drawing.video import default_rate, write_video
from pliant_post.errors import BadInput, Failure, warn
from pliant_post.frames import Series
from pliant_post.programs import require
from pliant_post.render import command as render
from pliant_post.report.page import embedded, in_pairs, remark, tag
from pliant_post.results import Numbers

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


def plan_view(series: Series, shown: list[int], arguments: argparse.Namespace) -> render.View:
    """As `render` would with these options, on the frames that are shown."""
    parser = argparse.ArgumentParser()
    render.add_arguments(parser)
    options = parser.parse_args(["DIR", "--close-up"])
    options.field, options.view, options.up = arguments.field, arguments.view, arguments.up
    cells = sheet.lay_out(1, SIZE, has_legend=arguments.field != "none")
    return render.plan_views({"": series}, cells, series.times[shown], options)[0]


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


def pictures(arguments: argparse.Namespace, frequencies: Numbers | None) -> list[Element]:
    """Of a run, or of modes if they have frequencies."""
    from PIL import Image

    series = Series(arguments.folder, arguments.magnify)
    count = len(series.times)
    video = count >= FEWEST_VIDEO_FRAMES and not arguments.no_video
    if frequencies is None:
        shown = spread(count, MOST_VIDEO_FRAMES if video else MOST_STILLS)
        labels = sheet.time_stamps(series.times)
    else:
        shown = list(range(min(count, MOST_MODES)))
        labels = [f"mode {t:.0f}, {frequencies[round(t) - 1]:.5g} Hz" for t in series.times]
    try:
        if arguments.field:
            render.choose_field([series], series.times[shown], arguments.field)
    except BadInput as error:
        raise BadOption(error) from error
    require(PROGRAMS)
    view, colour_map = plan_view(series, shown, arguments), render.read_colour_map(None)

    def paint(index: int) -> Any:
        picture = Image.new("RGB", SIZE, "white")
        painted = render.paint_view(painter, view, index, False, False)
        sheet.draw_view(picture, view.cell, painted, view.name, labels[index])
        if view.scale:
            sheet.draw_legend(picture, view.cell, view.scale, colour_map)
        return picture

    with start_painter(colour_map) as painter:
        if frequencies is None:
            parts = motion(paint, shown, labels, video)
        else:
            parts = in_pairs([captioned(still(paint(k), labels[k])) for k in shown])
    if arguments.magnify != 1:
        parts.insert(0, remark(f"Displacements are drawn {arguments.magnify:g} times as large."))
    return parts
