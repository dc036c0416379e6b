"""What stands between a distant light and a point: how many strands, and whether a surface."""

import math

import numpy as np

from pliant_post.drawing.camera import size_of, view_axes
from pliant_post.hair.raster import Array, batches, nearest_triangles
from pliant_post.hair.strands import Hair

CELLS = 160  # along the longest side of the box round the hair
MARGIN = 3  # cells
OWN_DEPTH = 1  # cells before a point that do not shade it, as its own strand is spread over them
TEXELS = 640  # along a side of the map of surfaces
SURFACE_BIAS, PENUMBRA = 1.5, 10  # texels


def light_axes(to_light: Array) -> Array:
    """In rows: two directions across the rays, and that in which they go."""
    return np.asarray(view_axes(to_light, np.array([0.0, 1, 0])) * [[1], [1], [-1]], np.float32)


def neighbours(places: Array, shape: tuple[int, ...]) -> list[tuple[Array, Array]]:
    """The nodes of a grid round each place, and their weights in linear interpolation."""
    nodes = [(np.zeros(places.shape[1], int), np.ones(places.shape[1], np.float32))]
    for place, count in zip(places, shape, strict=True):
        place = np.clip(place, 0, count - 1.001)
        low = np.floor(place)
        sides = (low.astype(int), low + 1 - place), (low.astype(int) + 1, place - low)
        nodes = [(node * count + k, weight * share) for node, weight in nodes for k, share in sides]
    return nodes


class HairShadow:
    """A grid along the light's rays, of the mean number of strands that they have crossed.

    That number grows in each cell by the area that its strands show to the light, over the cell's.
    """

    def __init__(self, hair: Hair, to_light: Array) -> None:
        self.axes = light_axes(to_light)
        points = self.axes @ hair.points
        extent = np.ptp(points, axis=1)
        self.cell = max(float(extent.max()) / CELLS, 2 * float(hair.radii.max()))
        self.corner = points.min(axis=1, keepdims=True) - MARGIN * self.cell
        self.shape = tuple(math.ceil(side / self.cell) + 2 * MARGIN + 1 for side in extent)
        areas = self.areas((points - self.corner) / self.cell, hair)
        for axis in (0, 1):
            areas = (np.roll(areas, 1, axis) + 2 * areas + np.roll(areas, -1, axis)) / 4
        self.counts = np.cumsum(areas, axis=2).ravel()

    def areas(self, places: Array, hair: Hair) -> Array:
        start = places.take(hair.starts, axis=1)
        step = places.take(hair.starts + 1, axis=1) - start
        length = np.hypot(step[0], step[1])
        samples = np.ceil(length / 2).astype(int)
        width = (hair.radii[hair.starts] + hair.radii[hair.starts + 1]) / self.cell
        area = width * length / np.maximum(samples, 1)
        areas = np.zeros(math.prod(self.shape), np.float32)
        for piece, k in batches(samples):
            shares = ((k + 0.5) / samples[piece]).astype(np.float32)
            at = start.take(piece, axis=1) + shares * step.take(piece, axis=1)
            nodes = np.ravel_multi_index(tuple((at + 0.5).astype(int)), self.shape)
            nodes, which = np.unique(nodes, return_inverse=True)
            areas[nodes] += np.bincount(which, area[piece])
        return areas.reshape(self.shape)

    def crossed(self, points: Array) -> Array:
        places = (self.axes @ points - self.corner) / self.cell
        # A node has counted all of its cell, which reaches half a cell beyond it.
        places[2] -= 0.5 + OWN_DEPTH
        around = neighbours(places, self.shape)
        return np.asarray(sum(self.counts[node] * weight for node, weight in around))


class SurfaceShadow:
    """A map of the depth at which the rays through an outline first meet a triangle."""

    def __init__(self, corners: Array, outline: Array, to_light: Array) -> None:
        self.axes = light_axes(to_light)
        self.texel = 1.2 * size_of(outline) / TEXELS
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        self.corner = (self.axes @ middle - self.texel * TEXELS / 2).astype(np.float32)
        places = (corners @ self.axes.T - self.corner) / self.texel
        depths = places[..., 2].copy()
        places[..., 2] = 1
        self.depths = nearest_triangles(places, depths, (TEXELS, TEXELS))[0]
        # What lies beyond the map reads its border, and is lit.
        rows = self.depths.reshape(TEXELS, TEXELS)
        rows[[0, 1, -2, -1]] = rows[:, [0, 1, -2, -1]] = np.inf

    def lit(self, points: Array, chances: Array | None = None) -> Array:
        """With a chance from 0 to 1, a point reads a place beside its own, which softens edges."""
        x, y, depth = (self.axes @ points - self.corner[:, None]) / self.texel
        if chances is not None:
            distance, angle = PENUMBRA * np.sqrt(chances * 61 % 1), 2 * np.pi * (chances * 997 % 1)
            x, y, depth = (
                x + distance * np.cos(angle),
                y + distance * np.sin(angle),
                depth - distance,
            )
        around = neighbours(np.array([y, x]) - 0.5, (TEXELS, TEXELS))
        depth -= SURFACE_BIAS
        return np.asarray(sum((depth < self.depths[node]) * weight for node, weight in around))
