"""Finds the pixels that triangles and thin lines cover. It knows nothing of light or of runs.

Pixels are counted row by row, and the middle of the first is at (0.5, 0.5). Many vectors or
colours are held as three rows, which NumPy works through several times as fast as three columns.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BATCH = 1 << 19
OPAQUE = 0.004  # what a pixel lets through, below which nothing more is drawn in it


def batches(counts: Array) -> Iterator[tuple[Array, Array]]:
    """All pairs (k, j) with j < counts[k], in order, and few enough at a time to bound memory."""
    ends = np.cumsum(counts, dtype=np.int64)
    marks = np.arange(0, counts.sum(dtype=np.int64), BATCH)
    cuts = np.unique(np.append(np.searchsorted(ends, marks, side="right"), len(counts)))
    for low, high in zip(cuts[:-1], cuts[1:], strict=True):
        some = counts[low:high]
        owner = np.repeat(np.arange(low, high), some)
        yield owner, np.arange(len(owner)) - np.repeat(np.cumsum(some) - some, some)


def pixel_span(low: Array, high: Array, limit: Array | int) -> tuple[Array, Array]:
    """The first pixel whose middle is in [low, high), and how many such there are."""
    first, end = (np.ceil(np.clip(edge - 0.5, 0, limit)).astype(np.int32) for edge in (low, high))
    return first, np.maximum(end - first, 0)


def corner_weights(corners: Array) -> Array:
    """For corners (xw, yw, w), the rows that take a pixel (x, y, 1) to a multiple of each corner's
    weight. All three are positive only on the triangle and before the eye, so none needs clipping.
    """
    rows = np.cross(np.roll(corners, -1, axis=1), np.roll(corners, -2, axis=1))
    return np.asarray(rows * np.sign(np.sum(rows[:, 0] * corners[:, 0], axis=1))[:, None, None])


def triangle_pixels(
    corners: Array, depths: Array, size: tuple[int, int]
) -> Iterator[tuple[Array, Array, Array]]:
    """Batches of pixels, with the triangle that covers each and its depth there."""
    weights, ahead = corner_weights(corners), corners[..., 2] > 0
    heights = corners[..., 1] / np.where(ahead, corners[..., 2], 1)
    whole = ahead.all(axis=1)
    top, rows = pixel_span(
        np.where(whole, heights.min(axis=1), 0),
        np.where(whole, heights.max(axis=1), np.inf),
        size[1],
    )
    for triangle, row in batches(rows * (ahead.any(axis=1) & weights.any(axis=(1, 2)))):
        y = top[triangle] + row
        slope, rise, offset = weights[triangle].T
        offset = offset + rise * (y + 0.5)
        crossing = -offset / np.where(slope == 0, 1, slope)
        left, columns = pixel_span(
            np.where(slope > 0, crossing, -np.inf).max(axis=0),
            np.where(slope < 0, crossing, np.inf).min(axis=0),
            size[0],
        )
        z = depths[triangle].T
        a, b, c, d = (part.sum(axis=0) for part in (slope * z, offset * z, slope, offset))
        for span, column in batches(columns * ((slope != 0) | (offset >= 0)).all(axis=0)):
            x = left[span] + column
            total = np.maximum(c[span] * (x + 0.5) + d[span], 1e-100)
            yield y[span] * size[0] + x, triangle[span], (a[span] * (x + 0.5) + b[span]) / total


def nearest_triangles(corners: Array, depths: Array, size: tuple[int, int]) -> tuple[Array, Array]:
    """At each pixel, the least depth and the triangle that has it, or else infinity and −1."""
    least = np.full(size[0] * size[1], np.inf, np.float32)
    nearest = np.full(len(least), -1, np.int32)
    order = np.argsort(-depths.sum(axis=1))
    for pixel, triangle, depth in triangle_pixels(corners[order], depths[order], size):
        depth = depth.astype(np.float32)
        # Of those that share a pixel the last is kept, which is mostly the nearest.
        while (nearer := depth < least[pixel]).any():
            pixel, triangle, depth = pixel[nearer], triangle[nearer], depth[nearer]
            least[pixel], nearest[pixel] = depth, order[triangle]
    return least, nearest


@dataclass(frozen=True)
class Lines:
    places: Array  # three rows: x and y in pixels, and depth
    widths: Array  # at each place, in pixels
    ends: Array  # two rows: the places that each line joins


def line_pixels(lines: Lines, size: tuple[int, int]) -> Iterator[tuple[Array, Array, Array, Array]]:
    """Batches of pixels, with the line that crosses each, how far along it, and the part covered.

    A line steps along u, the axis that it follows most. At each step it shares its thickness along
    the other axis, v, among the fewest pixels that can hold it.
    """
    (x, y), (dx, dy) = (
        lines.places[:2, lines.ends[0]],
        np.diff(lines.places[:2, lines.ends], 1, 1)[:, 0],
    )
    steep = np.abs(dy) > 1.01 * np.abs(dx)  # so that round-off does not choose on a diagonal
    u, v, du, dv = (np.where(steep, *pair) for pair in ((y, x), (x, y), (dy, dx), (dx, dy)))
    u_limit, v_limit = np.where(steep, *size[::-1]), np.where(steep, *size)
    first, steps = pixel_span(np.minimum(u, u + du), np.maximum(u, u + du), u_limit)
    du = np.where(steps > 0, du, 1)
    thickness = np.minimum(lines.widths[lines.ends].mean(axis=0) * np.hypot(1, dv / du), v_limit)
    rows = np.ceil(thickness).astype(np.int32)
    cover, start = (
        (thickness / np.maximum(rows, 1)).astype(np.float32),
        (first + 0.5 - u).astype(np.float32),
    )
    v = (v + (1 - rows) / 2).astype(np.float32)
    for line, count in batches(steps * rows):
        step, row = np.divmod(count.astype(np.int32), rows[line])
        share = (start[line] + step.astype(np.float32)) / du[line]
        along, across = first[line] + step, np.floor(v[line] + share * dv[line]).astype(int) + row
        pixel = np.where(steep[line], along * size[0] + across, across * size[0] + along)
        inside = (across >= 0) & (across < v_limit[line])
        yield pixel, line, share, cover[line] * inside


class Film:
    """Lines, laid one behind another in front of opaque surfaces."""

    def __init__(self, size: tuple[int, int], surface_depths: Array) -> None:
        self.size = size
        self.limit = surface_depths.copy()  # beyond which nothing shows
        self.colour = np.zeros((3, len(self.limit)), np.float32)  # times what it covers
        self.clear = np.ones(len(self.limit), np.float32)  # the part that is not covered
        self.front = surface_depths.copy()  # the depth of the first thing seen

    def draw(self, lines: Lines, shade: Callable[[Array], Array]) -> None:
        """`shade` gives the colours at some of the places, and is asked only for those seen."""
        depths = lines.places[2]
        ends = lines.ends[:, np.argsort(depths[lines.ends].sum(axis=0))]
        near, further = depths[ends[0]], depths[ends[1]] - depths[ends[0]]
        colours = np.full((3, len(depths)), np.nan, np.float32)
        for pixel, line, share, cover in line_pixels(
            Lines(lines.places, lines.widths, ends), self.size
        ):
            depth = near[line] + share * further[line]
            shown = np.flatnonzero((depth < self.limit.take(pixel, mode="clip")) & (cover > 0))
            if len(shown) == 0:
                continue
            line, share = line[shown], share[shown]
            places = ends.take(line[np.diff(line, prepend=-1) > 0], axis=1).ravel()
            new = np.unique(places[np.isnan(colours[0, places])])
            colours[:, new] = shade(new)
            start, end = (colours.take(side[line], axis=1) for side in ends)
            self.blend(pixel[shown], depth[shown], cover[shown], start + share * (end - start))

    def blend(self, pixel: Array, depth: Array, cover: Array, colour: Array) -> None:
        """Each counts by its cover, times the product of 1 − cover over those before it."""
        keys = np.sort(pixel.astype(np.int64) << 32 | np.arange(len(pixel)))
        pixel, order = keys >> 32, keys & 0xFFFFFFFF
        is_first = np.diff(pixel, prepend=-1) > 0
        firsts, group, cover = np.flatnonzero(is_first), np.cumsum(is_first) - 1, cover[order]
        logs = np.append(0, np.cumsum(np.log1p(-np.minimum(cover, 1 - 1e-6)), dtype=float))
        weights = cover * np.exp((logs[:-1] - logs[firsts][group]).astype(np.float32))
        pixel = pixel[firsts]
        clear = self.clear[pixel]
        for total, part in zip(self.colour, colour, strict=True):
            total[pixel] += clear * np.bincount(group, part[order] * weights).astype(np.float32)
        fresh = clear == 1
        self.front[pixel[fresh]] = depth[order[firsts[fresh]]]
        clear *= np.exp(np.diff(logs[firsts], append=logs[-1]).astype(np.float32))
        self.clear[pixel] = clear
        self.limit[pixel[clear < OPAQUE]] = 0
