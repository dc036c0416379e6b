"""Lays the views of the runs out in one picture, each with its name, time and legend."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.drawing.colours import WHOLE_FIELDS, Scale
from pliant_post.errors import BadInput
from pliant_post.figures import shortened
from pliant_post.results import Numbers

INK = (40, 40, 40)
CELL_PIXELS = (800, 600)
LONE_PIXELS = (1280, 720)
SMALLEST_CELL = (200, 150)

# In lines of text.
HEAD, LEGEND, MARGIN = 2.4, 7.5, 0.8


def default_size(count: int) -> tuple[int, int]:
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    down = math.ceil(count / across)
    return LONE_PIXELS if count == 1 else (across * CELL_PIXELS[0], down * CELL_PIXELS[1])


@dataclass(frozen=True)
class Cell:
    """The part of the picture that one run has, in pixels."""

    left: int
    top: int
    width: int
    height: int
    has_legend: bool

    @property
    def em(self) -> int:
        return round(4 + math.sqrt(self.width * self.height) / 52)

    @property
    def view_size(self) -> tuple[int, int]:
        legend = round(LEGEND * self.em) * self.has_legend
        return self.width - legend, self.height - round(HEAD * self.em)


def lay_out(count: int, size: tuple[int, int], has_legend: bool) -> list[Cell]:
    """The grid whose cells hold the largest pictures of the usual shape."""

    def cell_size(across: int) -> tuple[int, int]:
        return size[0] // across, size[1] // math.ceil(count / across)

    across = max(
        range(1, count + 1), key=lambda n: float(min(np.divide(cell_size(n), CELL_PIXELS)))
    )
    width, height = cell_size(across)
    if width < SMALLEST_CELL[0] or height < SMALLEST_CELL[1]:
        raise BadInput("--size is too small: each run needs {}x{} pixels".format(*SMALLEST_CELL))
    return [
        Cell(k % across * width, k // across * height, width, height, has_legend)
        for k in range(count)
    ]


@cache
def font(pixels: int, name: str = "DejaVuSans") -> Any:
    import matplotlib
    from PIL import ImageFont

    return ImageFont.truetype(
        str(Path(matplotlib.get_data_path(), f"fonts/ttf/{name}.ttf")), pixels
    )


def number_labels(values: Numbers, tolerance: float) -> list[str]:
    """All with one power of ten, and with the fewest decimals that keep within the tolerance."""
    exponent = math.floor(math.log10(np.abs(values).max() or 1))
    exponent = 0 if -3 <= exponent <= 4 else exponent
    scaled, tolerance = values / 10.0**exponent, tolerance / 10.0**exponent
    decimals = next(
        (n for n in range(15) if np.abs(scaled.round(n) - scaled).max() <= tolerance), 15
    )
    power = f"e{exponent}" if exponent else ""
    return [f"{value:.{decimals}f}{power if value else ''}".replace("-", "−") for value in scaled]


def number_label(value: float) -> str:
    return number_labels(np.array([value]), abs(value) / 200)[0]


def time_stamps(times: Numbers) -> list[str]:
    tolerance = min(times[-1] / 1000, np.diff(times).min(initial=np.inf) / 4)
    return [f"t = {label}" for label in number_labels(times, tolerance)]


def ticks(scale: Scale) -> dict[float, str]:
    """Round values on a scale, three to eight of them, and their labels."""
    span = scale.high - scale.low
    power = 10.0 ** math.floor(math.log10(span / 7.5))
    step = next(factor * power for factor in (1, 2, 5, 10) if span / (factor * power) <= 7.5)
    if scale.field in WHOLE_FIELDS:
        step = max(step, 1)
    first, last = math.ceil(scale.low / step - 0.01), math.floor(scale.high / step + 0.01)
    values = [k * step for k in range(first, last + 1)]
    return dict(zip(values, number_labels(np.array(values), step / 100), strict=True))


def draw_legend(picture: Any, cell: Cell, scale: Scale, colour_map: Numbers) -> None:
    from PIL import Image, ImageDraw

    em, pen = cell.em, ImageDraw.Draw(picture)
    left, right = cell.left + cell.view_size[0] + em // 2, cell.left + cell.width - em // 2
    length = min(round(0.5 * cell.height), 20 * em)
    top = cell.top + (cell.height - length) // 2 + em
    shades = np.round(255 * colour_map[::-1, None]).astype(np.uint8)
    picture.paste(Image.fromarray(shades).resize((em, length)), (left, top))
    small = font(round(0.85 * em))
    for value, label in ticks(scale).items():
        y = top + round((length - 1) * (scale.high - value) / (scale.high - scale.low))
        pen.line([left + em, y, left + 1.25 * em, y], INK)
        pen.text((left + 1.5 * em, y), label, INK, small, anchor="lm")

    def caption(text: str, y: float) -> None:
        pen.text((min(left, right - small.getlength(text)), y), text, INK, small, anchor="lm")

    cut_above, cut_below = scale.most > scale.high, scale.least < scale.low
    caption(scale.field, top - (1.3 + 1.2 * cut_above) * em)
    if cut_above:
        caption(f"max {number_label(scale.most)}", top - 1.3 * em)
    if cut_below:
        caption(f"min {number_label(scale.least)}", top + length + 1.3 * em)


def draw_view(picture: Any, cell: Cell, view: Any, name: str, stamp: str) -> None:
    from PIL import ImageDraw

    picture.paste(view, (cell.left, cell.top + cell.height - view.height))
    pen, plain, bold = ImageDraw.Draw(picture), font(cell.em), font(cell.em, "DejaVuSans-Bold")
    left, y = cell.left + MARGIN * cell.em, cell.top + 0.7 * HEAD * cell.em
    room = cell.width - 3 * MARGIN * cell.em - plain.getlength(stamp)
    names = (shortened(name, length) for length in range(min(len(name), 200) + 3, 2, -1))
    name = next((text for text in names if bold.getlength(text) <= room), "")
    pen.text((left, y), name, INK, bold, anchor="ls")
    pen.text((left + bold.getlength(name) + MARGIN * cell.em, y), stamp, INK, plain, anchor="ls")
