"""Paints hair, and the shapes round it, under the lights of a look. It needs no ParaView."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pliant_post.drawing.camera import VIEW_ANGLE, area_normals
from pliant_post.drawing.colours import to_linear, to_srgb
from pliant_post.drawing.painter import OVERSAMPLING, Shape, Style, by_style, joined
from pliant_post.drawing.stage import EDGES, GLASS
from pliant_post.hair import raster
from pliant_post.hair.look import Light, Look
from pliant_post.hair.raster import Array, Film, Lines
from pliant_post.hair.shading import Angles, arriving, rows_of, scattering
from pliant_post.hair.shadows import HairShadow, SurfaceShadow
from pliant_post.hair.strands import Hair
from pliant_post.tubes import dots, units

CREASE = math.cos(math.radians(25))  # a face further than this from a vertex's normal is flat there
NORMAL_OFFSET = 2  # texels, by which a surface is lifted out of its own shadow
SHOULDER = 0.6  # the brightness above which highlights are compressed, and not cut off
NEAREST = 1e-3  # depth, in units of the camera's distance
EDGE_WIDTH = 1.5  # of the finer pixels
EDGE_LIFT = 0.999  # brings an edge before its surface, and leaves its image as it was
SHADED_AT_ONCE = 1 << 15  # pixels


class Lamp:
    """A light, with the shadows that it casts."""

    def __init__(self, light: Light, hair: Hair, casters: Array, outline: Array) -> None:
        turn, rise = math.radians(light.azimuth), math.radians(light.elevation)
        way = np.array([math.sin(turn), 0, math.cos(turn)]) * math.cos(rise)
        way[1] = math.sin(rise)
        self.direction = way[:, None].astype(np.float32)
        self.colour = light.strength * rows_of(light.color)
        self.strands, self.surfaces = HairShadow(hair, way), SurfaceShadow(casters, outline, way)


def shade_hair(look: Look, lamps: Sequence[Lamp], hair: Hair, which: Array) -> Array:
    points, tangents = hair.points.take(which, axis=1), hair.tangents.take(which, axis=1)
    to_eye = -points / np.linalg.norm(points, axis=0)
    chances, total = hair.chances[which], look.ambient * rows_of(look.color)
    for lamp in lamps:
        angles = Angles.between(tangents, lamp.direction, to_eye)
        crossed = look.self_shadow * lamp.strands.crossed(points)
        lobes = scattering(look, angles, chances, crossed)
        total = total + lamp.colour * lamp.surfaces.lit(points, chances) * sum(lobes.values())
    return np.asarray(total * hair.shades[which])


def light_on_surface(look: Look, lamps: Sequence[Lamp], points: Array, normals: Array) -> Array:
    """Lambert's law, under the shadows of other surfaces and of the hair."""
    total = np.full(points.shape, look.ambient, np.float32)
    for lamp in lamps:
        facing = np.maximum((normals * lamp.direction).sum(axis=0), 0)
        lit = lamp.surfaces.lit(points + NORMAL_OFFSET * lamp.surfaces.texel * normals)
        direct, scattered = arriving(look, lamp.strands.crossed(points))
        total += lamp.colour * (facing * lit) * (direct + scattered * rows_of(look.color))
    return total


class Screen:
    """The finer pixels that are averaged into those of the picture."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.size = width, height = OVERSAMPLING * size[0], OVERSAMPLING * size[1]
        self.focus = height / 2 / math.tan(math.radians(VIEW_ANGLE / 2))
        # From the camera's axes to (x, y, 1) times the depth.
        self.matrix = np.array(
            [[self.focus, 0, -width / 2], [0, -self.focus, -height / 2], [0, 0, -1]]
        )

    def nearest(self, corners: Array) -> tuple[Array, Array]:
        return raster.nearest_triangles(corners @ self.matrix.T, -corners[..., 2], self.size)

    def lines(self, points: Array, radii: Array, ends: Array) -> Lines:
        places = self.matrix.astype(np.float32) @ points.astype(np.float32)
        depths = np.maximum(places[2], NEAREST)
        places[:2] /= depths
        ahead = (places[2][ends] > NEAREST).all(axis=0)
        return Lines(places, 2 * self.focus * radii / depths, ends[:, ahead])

    def weights(self, corners: Array, pixels: Array) -> Array:
        """Of the corners of a triangle for each pixel, at the point of it that is seen there."""
        y, x = np.divmod(pixels, self.size[0])
        rays: Array = (
            np.column_stack([x + 0.5, y + 0.5, np.ones(len(x))]) @ np.linalg.inv(self.matrix).T
        )
        weights = np.abs(dots(raster.corner_weights(corners), rays[:, None])) + 1e-300
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def corners_of(shapes: Sequence[Shape]) -> Array:
    return np.concatenate([np.empty((0, 3, 3)), *(s.points[s.triangles] for s in shapes)])


def corner_normals(points: Array, triangles: Array) -> Array:
    areas = area_normals(points, triangles)
    sums = [np.bincount(triangles.ravel(), part.repeat(3), len(points)) for part in areas.T]
    smooth, flat = units(np.column_stack(sums))[triangles], units(areas)[:, None]
    return np.where(dots(smooth, flat)[..., None] > CREASE, smooth, flat)


class Surfaces:
    """The opaque shapes of one style."""

    def __init__(self, style: Style, shapes: Sequence[Shape], colour_map: Array) -> None:
        self.style, self.colour_map = style, to_linear(colour_map)
        self.points, self.triangles, self.values = joined(shapes).values()
        self.normals = corner_normals(self.points, self.triangles)

    def colours(self, triangles: Array, weights: Array) -> Array:
        if self.style.values_on is None:
            return to_linear(np.array(self.style.colour))[:, None]
        if self.style.values_on == "CELLS":
            values = self.values[triangles]
        else:
            values = dots(self.values[self.triangles[triangles]], weights)
        return np.asarray(
            self.colour_map[np.rint(values * (len(self.colour_map) - 1)).astype(int)].T
        )

    def shade(
        self, look: Look, lamps: Sequence[Lamp], screen: Screen, triangles: Array, pixels: Array
    ) -> Array:
        corners = self.points[self.triangles[triangles]]
        weights = screen.weights(corners, pixels)
        colours = self.colours(triangles, weights)
        if not self.style.lit:
            return colours
        points = np.einsum("nk,nki->ni", weights, corners)
        normals = units(np.einsum("nk,nki->ni", weights, self.normals[triangles]))
        # A sheet is lit on the side that is seen.
        normals *= -np.sign(np.linalg.det(corners))[:, None]
        light = light_on_surface(look, lamps, points.T.astype("f4"), normals.T.astype("f4"))
        return compressed(colours * light)


def compressed(colours: Array) -> Array:
    """Below 1, with the same hue."""
    brightest = np.maximum(colours.max(axis=0), SHOULDER)
    shown = SHOULDER + (1 - SHOULDER) * np.tanh((brightest - SHOULDER) / (1 - SHOULDER))
    return np.asarray(colours * (shown / brightest))


def edges_of(shape: Shape) -> Shape:
    if shape.style.lines:
        return shape
    return Shape(shape.points, shape.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), EDGES)


def draw_edges(picture: Array, shapes: Sequence[Shape], screen: Screen, depths: Array) -> None:
    edges = [edges_of(shape) for shape in shapes if shape.style.lines or shape.style.edges]
    if edges:
        points, ends, _ = joined(edges).values()
        radii = -points[:, 2] * EDGE_WIDTH / 2 / screen.focus
        film = Film(screen.size, depths)
        film.draw(
            screen.lines(EDGE_LIFT * points.T, radii, ends.T), lambda _: rows_of(EDGES.colour)
        )
        picture *= film.clear
        picture += film.colour


def draw_glass(picture: Array, where: Array) -> None:
    picture[:, where] += GLASS.opacity * (rows_of(GLASS.colour) - picture[:, where])


def draw_hair(picture: Array, film: Film) -> None:
    hairy = np.flatnonzero(film.clear < 1)
    cover = 1 - film.clear[hairy]
    picture[:, hairy] += cover * (compressed(film.colour[:, hairy] / cover) - picture[:, hairy])


def developed(picture: Array, size: tuple[int, int]) -> Any:
    from PIL import Image

    fine = picture.reshape(3, size[1], OVERSAMPLING, size[0], OVERSAMPLING)
    total: Any = sum(fine[:, :, j, :, k] for j, k in np.ndindex(OVERSAMPLING, OVERSAMPLING))
    mean = np.moveaxis(total, 0, -1) / OVERSAMPLING**2
    return Image.fromarray(np.rint(255 * to_srgb(mean)).astype(np.uint8))


def paint(
    look: Look,
    hair: Hair,
    shapes: Sequence[Shape],
    outline: Array,
    size: tuple[int, int],
    colour_map: Array,
) -> Any:
    """The outline holds all that is to take shadows from surfaces."""
    screen = Screen(size)
    casters = corners_of([s for s in shapes if s.style.lit and s.style.casts_shadow])
    lamps = [Lamp(light, hair, casters, outline) for light in look.lights]
    opaque = by_style([s for s in shapes if s.style.opacity == 1 and not s.style.lines])
    depths, seen = screen.nearest(corners_of([s for group in opaque.values() for s in group]))
    film = Film(screen.size, depths)
    strands = screen.lines(hair.points, hair.radii, np.array([hair.starts, hair.starts + 1]))
    film.draw(strands, lambda which: shade_hair(look, lamps, hair, which))

    picture = np.repeat(rows_of(look.background), len(depths), axis=1)
    for style, group in opaque.items():
        surfaces = Surfaces(style, group, colour_map)
        pixels = np.flatnonzero((seen >= 0) & (seen < len(surfaces.triangles)))
        for some in np.array_split(pixels, 1 + len(pixels) // SHADED_AT_ONCE):
            picture[:, some] = surfaces.shade(look, lamps, screen, seen[some], some)
        seen -= len(surfaces.triangles)
    draw_edges(picture, shapes, screen, depths)

    glass = screen.nearest(corners_of([s for s in shapes if s.style == GLASS]))[0]
    draw_glass(picture, (film.front <= glass) & (glass < depths))
    draw_hair(picture, film)
    draw_glass(picture, glass < film.front)
    return developed(picture, size)
