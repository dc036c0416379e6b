"""What is exported: some frames of some bodies, turned upright, and the meshes that show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pliant_post.frames import Series, Surface, opened, read_position, read_skin, read_surface
from pliant_post.results import Indices, Numbers
from pliant_post.tubes import Tube, dots


def turn_between(start: Numbers, end: Numbers) -> Numbers:
    """The least rotation that takes one axis to another. Its entries are 0, 1 and -1."""
    if start @ end == 0:
        pivot = np.cross(start, end)
        return np.asarray(np.outer(end, start) - np.outer(start, end) + np.outer(pivot, pivot))
    pivot = np.roll(start, 1)
    return np.eye(3) if start @ end > 0 else 2 * np.outer(pivot, pivot) - np.eye(3)


def steadied(tube: Tube, arms: Numbers, before: Numbers, is_round: Any) -> Numbers:
    """Turns each strand's round rings about it, to lie nearest to those of the frame before.

    Else a tube would shrink between two frames, where a player moves its points in straight lines.
    Arms go from a ring's centre to its points.
    """
    across = np.roll(arms, -tube.sides // 4, axis=1)
    strand = np.cumsum(tube.is_start) - 1
    cos, sin = (np.bincount(strand, is_round * dots(a, before).sum(axis=1)) for a in (arms, across))
    angles = (is_round * np.arctan2(sin, cos)[strand])[:, None, None]
    return np.asarray(np.cos(angles) * arms + np.sin(angles) * across)


class Mesh:
    """The triangles of a body's or an obstacle's surface, or the segments of a rod."""

    def __init__(self, surface: Surface, group: Any, has_tubes: bool) -> None:
        self.name, self.surface = surface.name, surface
        self.is_lines = surface.tube is not None and not has_tubes
        self.cells: Indices = group["cells"][...] if self.is_lines else surface.triangles
        self.point_count = len(group["points"] if self.is_lines else surface.vertices)
        has_uv = "uv" in group and group["cells"].shape[1] == 3
        self.uv: Numbers | None = group["uv"][...] if has_uv else None  # at each corner
        self.arms: Numbers | None = None  # of a tube, in the last frame that was read

    def points(self, frame: Any) -> Numbers:
        points, tube, group = (
            read_position(frame, self.surface),
            self.surface.tube,
            frame[self.name],
        )
        if tube is None:
            return points
        if self.is_lines:
            return np.asarray(group["position"])
        arms = (read_skin(group, self.surface, points, 0).points - points).reshape(
            -1, tube.sides, 3
        )
        if self.arms is not None:
            arms = steadied(tube, arms, self.arms, ~(tube.is_bar & ("material_frame" in group)))
        self.arms = arms
        return np.asarray(points + arms.reshape(-1, 3))

    def cut_at_seams(self) -> tuple[Indices, Indices, Numbers | None]:
        """For formats with one uv to a vertex: each new vertex's point, the cells, and the uv.

        The points keep their numbers, and the copies that seams need come after them.
        """
        if self.uv is None:
            return np.arange(self.point_count), self.cells, None
        corners = np.column_stack([self.cells.ravel(), self.uv.reshape(-1, 2)])
        distinct, of_corner = np.unique(corners, axis=0, return_inverse=True)
        order = np.argsort(np.diff(distinct[:, 0], prepend=-1) == 0, kind="stable")
        cells = np.argsort(order)[of_corner].reshape(self.cells.shape)
        return distinct[order, 0].astype(np.int64), cells, distinct[order, 1:]


@dataclass(frozen=True)
class Clip:
    series: Series
    frames: list[int]
    names: list[str]
    turn: Numbers  # from the scene's axes to the files'
    has_tubes: bool

    @property
    def times(self) -> Numbers:
        return np.asarray(self.series.times[self.frames])

    def meshes(self) -> list[Mesh]:
        known = {shape.name: shape for shape in (*self.series.surfaces, *self.series.obstacles)}
        with opened(self.series.folder / "mesh.h5") as file:
            return [
                Mesh(known.get(name) or read_surface(name, file[name]), file[name], self.has_tubes)
                for name in self.names
            ]

    def motion(self, meshes: list[Mesh]) -> Iterator[tuple[int, list[Numbers]]]:
        """Each frame in turn, with the points of each mesh."""
        for frame in self.frames:
            with opened(self.series.paths[frame]) as file:
                points = [mesh.points(file) @ self.turn.T for mesh in meshes]
            yield frame, points


def file_name(name: str, frame: int, extension: str) -> str:
    """No body's name has a dot, so NAME.*.obj matches one body alone."""
    return f"{name}.{frame:06}.{extension}"
