"""Wraps a rod's centre lines in triangles, with a ring of points at each vertex."""

from dataclasses import dataclass

import numpy as np

from pliant_post.results import Indices, Numbers

SIDES = 12  # so that neighbouring faces differ by less than the angle that is drawn as a crease
FEW_SIDES, MANY_SEGMENTS = 4, 10_000
LEAST_RADIUS = 0.6  # in pixels
STRIPED_RADIUS = 2  # in pixels
STRIPE_STEPS = 4  # in a segment
STRIPE_ANGLES = np.array([-0.2, 0.2])
STRIPE_LIFT = 1.04  # of the radius
SHARPEST_MITRE = 0.5  # the cosine of half a bend


@dataclass(frozen=True)
class Skin:
    points: Numbers
    stripe: Numbers  # the three corners of each of its triangles


def units(vectors: Numbers) -> Numbers:
    """A vector of no length becomes the x axis."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0, vectors / np.where(lengths > 0, lengths, 1), [1.0, 0, 0])


def dots(a: Numbers, b: Numbers) -> Numbers:
    return np.asarray(np.einsum("...i,...i", a, b))


def angles_from(axes: Numbers, vectors: Numbers) -> Numbers:
    return np.asarray(np.arctan2(dots(vectors, axes[:, 1]), dots(vectors, axes[:, 0])))


def turned(axes: Numbers, angles: Numbers) -> Numbers:
    cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
    u, v = axes[:, 0], axes[:, 1]
    return np.stack([cos * u + sin * v, cos * v - sin * u], axis=1)


def carried(across: Numbers, tangents: Numbers, new_tangents: Numbers) -> Numbers:
    """Parallel transport, which for a vector across is the reflection in the plane of the mitre."""
    mitres = units(tangents + new_tangents)
    return across - 2 * dots(across, mitres)[:, None] * mitres


def untwisted_axes(tangents: Numbers) -> Numbers:
    """Two directions across each segment, which parallel transport takes to those of the next."""
    across = units(np.cross(tangents, np.eye(3)[np.abs(tangents).argmin(axis=1)]))
    axes = np.stack([across, np.cross(tangents, across)], axis=1)
    arrived = carried(across[:-1], tangents[:-1], tangents[1:])
    return turned(axes, np.append(0, np.cumsum(angles_from(axes[1:], arrived))))


def outlines(radius: Numbers, section: Numbers, sides: int) -> tuple[Numbers, Numbers]:
    """Of each ring: a circle, and its rectangle if it has one, with a point at each corner."""
    angles = 2 * np.pi * np.arange(sides) / sides + np.pi / 4
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    square = circle / np.abs(circle).max(axis=1, keepdims=True)
    return radius[:, None, None] * circle, section[:, None] / 2 * square


class Tube:
    """A closed strand has two rings where it closes, since its material frame may jump there."""

    def __init__(self, segments: Indices, radius: Numbers, section: Numbers) -> None:
        self.segments = segments
        self.sides = SIDES if len(segments) <= MANY_SEGMENTS else FEW_SIDES
        is_last = np.append(segments[:-1, 1] != segments[1:, 0], True)
        # Each segment has the ring at its start, and the last of a strand that at its end too.
        self.segment = np.repeat(np.arange(len(segments)), 1 + is_last)
        self.is_end = np.append(False, np.diff(self.segment) == 0)
        self.is_start = np.roll(self.is_end, 1)
        self.vertex = segments[self.segment, self.is_end.astype(int)]
        self.neighbour = self.neighbours()
        self.radius = radius[self.vertex]
        self.is_bar = section[self.segment].all(axis=1)
        self.circles, self.rectangles = outlines(self.radius, section[self.segment], self.sides)

    def neighbours(self) -> Indices:
        """The other segment at each ring, or its own at an open end."""
        before, after = np.full((2, self.segments.max() + 1), -1)
        before[self.segments[:, 1]] = after[self.segments[:, 0]] = np.arange(len(self.segments))
        other = np.where(self.is_end, after[self.vertex], before[self.vertex])
        return np.where(other < 0, self.segment, other)

    def faces(self) -> tuple[Indices, Indices]:
        """The triangles, facing out, and the segment of each."""
        k, sides = np.arange(self.sides), self.sides
        after = (k + 1) % sides
        wall = np.column_stack([k, after, after + sides, k, after + sides, k + sides]).reshape(
            -1, 3
        )
        cap = np.column_stack([0 * k, k, after])[1:-1]
        is_open = self.neighbour == self.segment
        triangles, cells = [], []
        for pattern, wanted in (
            (wall, ~self.is_end),
            (cap[:, ::-1], self.is_start & is_open),
            (cap, self.is_end & is_open),
        ):
            rings = np.flatnonzero(wanted)
            triangles.append((sides * rings[:, None, None] + pattern).reshape(-1, 3))
            cells.append(self.segment[rings].repeat(len(pattern)))
        return np.concatenate(triangles), np.concatenate(cells)

    def ring_angles(self, axes: Numbers, material_frames: Numbers) -> Numbers:
        """How far the section is turned from the untwisted axes."""
        angles = np.unwrap(angles_from(axes, material_frames[:, :3]))
        other = np.where(self.is_start | self.is_end, self.segment, self.neighbour)
        return np.asarray((angles[self.segment] + angles[other]) / 2)

    def mitred(self, axes: Numbers, tangents: Numbers) -> Numbers:
        """Each ring's axes, slid along its segment into the plane that halves the bend."""
        axes, along = axes[self.segment], tangents[self.segment]
        normals = units(along + tangents[self.neighbour])
        slides = dots(axes, normals[:, None]) / dots(along, normals).clip(SHARPEST_MITRE)[:, None]
        return np.asarray(axes - slides[..., None] * along[:, None])

    def stripe(self, centres: Numbers, axes: Numbers, angles: Numbers, pixel: float) -> Numbers:
        """A narrow band on the width's director, on round segments that are thick enough."""
        is_thick = (self.radius >= STRIPED_RADIUS * pixel) & (self.sides == SIDES)
        rings = np.flatnonzero(is_thick & ~self.is_bar & ~self.is_end)
        shares = np.linspace(0, 1, STRIPE_STEPS + 1)

        def between(values: Numbers) -> Numbers:
            ends = np.stack([values[rings], values[rings + 1]], axis=-1)
            return np.asarray(np.moveaxis(ends @ [1 - shares, shares], -1, 1))

        turns = between(angles)[..., None] + STRIPE_ANGLES
        arms = between(STRIPE_LIFT * self.radius[:, None, None] * axes)
        borders = between(centres)[:, :, None] + np.stack([np.cos(turns), np.sin(turns)], -1) @ arms
        quads = np.concatenate([borders[:, :-1], borders[:, 1:]], axis=2)
        return np.asarray(quads[:, :, [0, 1, 3, 0, 3, 2]].reshape(-1, 3, 3))

    def skin(self, centres: Numbers, material_frames: Numbers | None, pixel: float) -> Skin:
        """Round the centre of each ring. `pixel` is the length that one pixel shows."""
        tangents = units(np.diff(centres, axis=0)[~self.is_end[:-1]])
        segment_axes = untwisted_axes(tangents)
        axes = self.mitred(segment_axes, tangents)
        offsets, stripe = self.circles @ axes, np.empty((0, 3, 3))
        if material_frames is not None:
            angles = self.ring_angles(segment_axes, material_frames)
            bars = self.is_bar
            offsets[bars] = self.rectangles[bars] @ turned(axes[bars], angles[bars])
            if pixel > 0:
                stripe = self.stripe(centres, axes, angles, pixel)
        widening = np.maximum(1, LEAST_RADIUS * pixel / self.radius)
        return Skin((centres[:, None] + widening[:, None, None] * offsets).reshape(-1, 3), stripe)
