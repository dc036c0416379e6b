"""What is exported: some frames of some bodies, turned upright, and the meshes that show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pliant_post.export.sleeves import Sleeve
from pliant_post.frames import Series, Surface, opened, read_position, read_surface
from pliant_post.results import Indices, Numbers


def turn_between(start: Numbers, end: Numbers) -> Numbers:
    """The least rotation that takes one axis to another. Its entries are 0, 1 and -1."""
    if start @ end == 0:
        pivot = np.cross(start, end)
        return np.asarray(np.outer(end, start) - np.outer(start, end) + np.outer(pivot, pivot))
    pivot = np.roll(start, 1)
    return np.eye(3) if start @ end > 0 else 2 * np.outer(pivot, pivot) - np.eye(3)


class Mesh:
    """The triangles of a body's or an obstacle's surface, or the segments of a rod."""

    def __init__(self, surface: Surface, group: Any, sleeve: Sleeve | None) -> None:
        self.name, self.surface, self.sleeve = surface.name, surface, sleeve
        self.is_lines = surface.tube is not None and sleeve is None
        self.cells: Indices = surface.triangles
        self.point_count = len(surface.vertices)
        if sleeve:
            self.cells, self.point_count = sleeve.triangles, sleeve.point_count
        elif self.is_lines:
            self.cells, self.point_count = group["cells"][...], len(group["points"])
        has_uv = "uv" in group and group["cells"].shape[1] == 3
        self.uv: Numbers | None = group["uv"][...] if has_uv else None  # at each corner

    def points(self, frame: Any) -> Numbers:
        if self.sleeve:
            return self.sleeve.points(frame)
        points = read_position(frame, self.surface)  # which also checks a rod's
        return np.asarray(frame[self.name]["position"]) if self.is_lines else points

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
        rods = [rod for rod in known.values() if rod.tube and rod.name in self.names]
        with opened(self.series.paths[self.frames[0]]) as file:
            sleeves = {rod.name: Sleeve(rod, file) for rod in rods if self.has_tubes}
        with opened(self.series.folder / "mesh.h5") as file:
            return [
                Mesh(
                    known.get(name) or read_surface(name, file[name]), file[name], sleeves.get(name)
                )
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
