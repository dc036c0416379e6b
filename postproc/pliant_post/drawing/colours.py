"""Colours, and which values they stand for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pliant_post.errors import BadInput
from pliant_post.results import Numbers

WHOLE_FIELDS = ("rank", "region")


@dataclass(frozen=True)
class Scale:
    field: str
    low: float
    high: float
    least: float  # of the values shown, which may lie beyond the colours
    most: float

    def fractions(self, values: Numbers) -> Numbers:
        return np.nan_to_num(np.clip((values - self.low) / (self.high - self.low), 0, 1))


def read_colour_map(name: str | None) -> Numbers:
    from matplotlib import colormaps

    if name is None:
        # No shading would show on the darkest part.
        return np.asarray(colormaps["viridis"](np.linspace(0.2, 1, 256))[:, :3])
    if name not in colormaps:
        raise BadInput(f"--colormap {name}: Matplotlib has no such map; try viridis or coolwarm")
    return np.asarray(colormaps[name](np.linspace(0, 1, 256))[:, :3])


def to_linear(colours: Numbers) -> Numbers:
    """From sRGB to amounts of light, which can be added."""
    return np.where(colours <= 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)


def to_srgb(light: Numbers) -> Numbers:
    light = light.clip(0, 1)
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def fit_scale(field: str, frames: Iterable[Numbers], limits: Numbers | None = None) -> Scale:
    """One scale for the values of all frames.

    A peak at a corner or a contact would leave the rest in one colour. So where the extremes more
    than double the range, it spans only the 1st to the 99th percentile of every frame.
    """
    finite = (values[np.isfinite(values)] for values in frames)
    marks = [np.percentile(values, (0, 1, 99, 100)) for values in finite if len(values)]
    table = np.array(marks or [[0.0] * 4])
    (least, low), (high, most) = table[:, :2].min(axis=0), table[:, 2:].max(axis=0)
    if limits is not None:
        low, high = limits
    elif field in WHOLE_FIELDS:
        low, high = least - 0.5, most + 0.5
    elif math.isclose(least, most, rel_tol=1e-3):
        low, high = (min(0, least), max(0, most)) if most else (0, 1)
    elif not 1e-6 < (high - low) / (most - least) < 0.5:
        low, high = least, most
    return Scale(field, low, high, least, most)
