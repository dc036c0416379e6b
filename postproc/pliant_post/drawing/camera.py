"""Where to look from. This is geometry alone: no files, and no ParaView."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from pliant_post.results import Indices, Numbers

VIEW_ANGLE = 16  # degrees, from the bottom of the picture to its top
FILL = 0.94  # of the picture's width or height

# In degrees and in order of preference. Azimuth 0 looks along +y when z is up, with x to the right.
AZIMUTHS = (30, 60, -30, -60, 150, 120, -150, -120)
ELEVATIONS = (25, 42)
GOOD_ENOUGH = 0.6  # of the best view's score

COMPASS = np.array([step for step in product((-1.0, 0.0, 1.0), repeat=3) if any(step)])


@dataclass(frozen=True)
class Camera:
    eye: Numbers
    axes: Numbers  # in rows: to the right, upward, and toward the eye
    distance: float  # to the middle of what it frames

    def local(self, points: Numbers) -> Numbers:
        """In the camera's axes and in units of its distance, where single precision is enough."""
        return np.asarray((points - self.eye) @ self.axes.T / self.distance)

    def pixel(self, rows: int) -> float:
        """The length that one pixel shows, in the middle of what it frames."""
        return 2 * self.distance * math.tan(math.radians(VIEW_ANGLE / 2)) / rows


def unit(vector: Numbers) -> Numbers:
    return vector / math.hypot(*vector)


def size_of(points: Numbers) -> float:
    return math.hypot(*np.ptp(points, axis=0))


def gap(first: Numbers, second: Numbers) -> float:
    """Between the boxes round two sets of points."""
    apart = np.maximum(
        first.min(axis=0) - second.max(axis=0), second.min(axis=0) - first.max(axis=0)
    )
    return math.hypot(*np.maximum(apart, 0))


def nearest_axis(vector: Numbers) -> Numbers:
    axis = np.argmax(np.abs(vector))
    return np.asarray(np.sign(vector[axis]) * np.eye(3)[axis])


def level_axes(up: Numbers) -> tuple[Numbers, Numbers]:
    """The directions to the right and to the front, at azimuth 0."""
    right = np.eye(3)[int(abs(up[0]) > 0.9)]
    right = unit(right - (right @ up) * up)
    return right, np.cross(right, up)


def view_axes(toward_eye: Numbers, up: Numbers) -> Numbers:
    right = np.cross(up, toward_eye)
    right = unit(right) if np.linalg.norm(right) > 1e-6 else level_axes(up)[0]
    return np.array([right, np.cross(toward_eye, right), toward_eye])


def slopes(aspect: float) -> Numbers:
    """How far the framed pyramid widens to each side and upward, per unit of depth."""
    return FILL * math.tan(math.radians(VIEW_ANGLE / 2)) * np.array([aspect, 1.0])


def side_normals(axes: Numbers, aspect: float) -> Numbers:
    """Outward from the right, top, left and bottom of that pyramid."""
    lean = np.outer(slopes(aspect), axes[2])
    return np.concatenate([lean + axes[:2], lean - axes[:2]])


def outermost(points: Numbers, directions: Numbers) -> Numbers:
    return points[[np.argmax(points @ direction) for direction in directions]]


def fit(points: Numbers, axes: Numbers, aspect: float) -> Camera:
    """The nearest camera that has all the points in its picture, and in the middle of it.

    A point p is inside where n·p <= n·eye for the normal n of each side. Two opposite sides give
    the eye's place across them, and the least distance at which both hold.
    """
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    ahead, behind = np.max((points - middle) @ side_normals(axes, aspect).T, axis=0).reshape(2, 2)
    distance = max(float(np.max((ahead + behind) / 2 / slopes(aspect))), size_of(points))
    return Camera(middle + np.append((ahead - behind) / 2, distance) @ axes, axes, distance)


def area_normals(points: Numbers, triangles: Indices) -> Numbers:
    a, b, c = np.moveaxis(points[triangles], 1, 0)
    return np.asarray(np.cross(b - a, c - a) / 2)


def face_the_origin(points: Numbers, triangles: Indices) -> Any:
    return np.sum(area_normals(points, triangles) * points[triangles[:, 0]], axis=1) < 0


def best_direction(
    points: Numbers, areas: Numbers, walls: Sequence[Numbers], up: Numbers, aspect: float
) -> Numbers:
    """The first of the usual views in which the surfaces fill nearly as much as in any.

    `areas` has each triangle's normal times its area, and `walls` the normals of the planes, which
    are better seen from the side that the bodies are on.
    """
    right, front = level_axes(up)
    directions = [
        math.cos(rise) * (math.cos(turn) * front + math.sin(turn) * right) + math.sin(rise) * up
        for rise, turn in product(np.radians(ELEVATIONS), np.radians(AZIMUTHS))
    ]

    def score(direction: Numbers) -> float:
        distance = fit(points, view_axes(direction, up), aspect).distance
        in_the_way = sum(1 for normal in walls if normal @ direction < 0)
        return float(np.abs(areas @ direction).sum() / distance**2 / 2**in_the_way)

    scores = np.array([score(direction) for direction in directions])
    return np.asarray(directions[int(np.argmax(scores >= GOOD_ENOUGH * scores.max()))])


def plane_axes(corners: Numbers) -> Numbers:
    """Two directions in the square that stands for a plane, and the plane's normal."""
    across, along = unit(corners[1] - corners[0]), unit(corners[2] - corners[0])
    return np.array([across, along, np.cross(across, along)])


def heights(points: Numbers, corners: Numbers) -> Numbers:
    return np.asarray((points - corners[0]) @ plane_axes(corners)[2])


def shadow(points: Numbers, corners: Numbers) -> Numbers:
    return points - np.outer(heights(points, corners), plane_axes(corners)[2])


def patch(corners: Numbers, outline: Numbers) -> Numbers:
    """The corners of the part of a plane that lies under an outline, with a border."""
    axes = plane_axes(corners)[:2]
    places = (outline - corners[0]) @ axes.T
    border = 0.06 * size_of(outline)
    low, high = places.min(axis=0) - border, places.max(axis=0) + border
    return np.asarray(
        corners[0] + np.array([low, [high[0], low[1]], [low[0], high[1]], high]) @ axes
    )
