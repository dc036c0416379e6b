"""One body or obstacle of a folder of results."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from .arrays import Array, distinct_rows, norm, skin_of
from .strands import strand_ends
from .values import numbers, selected


@dataclass
class Collider:
    """A body or an obstacle. Its cells and triangles use the vertex numbers of the whole folder."""

    name: str
    keys: dict[str, Any]  # from the scene
    is_body: bool
    vertices: slice
    rest: Array
    reach: Array  # of each vertex: a rod's radius, or half a shell's thickness
    cells: Array
    triangles: Array  # those that collide
    is_closed: bool  # so that nothing may lie on one side of its triangles

    @property
    def is_mesh(self) -> bool:
        return "mesh" in self.keys

    @property
    def is_container(self) -> bool:
        return is_true(self.keys.get("inside", "false"))

    @property
    def is_rigid(self) -> bool:
        return self.keys.get("type") == "rigid"

    @property
    def segments(self) -> Array:
        return self.cells if self.cells.shape[1] == 2 else np.empty((0, 2), int)

    @property
    def tiles(self) -> Array:
        """Its triangles, or a rod's segments as triangles with their last corner twice."""
        return np.vstack([self.triangles, self.segments[:, [0, 1, 1]]])

    @property
    def mean_edge(self) -> float:
        corners = self.rest[self.cells.T[:4] - self.vertices.start]
        return float(np.mean([norm(a - b) for a, b in combinations(corners, 2)]))

    def links(self) -> Array:
        """Pairs of vertices of one part. A rigid copy is one part, even if it is in pieces."""
        rows = self.cells if self.is_body else self.triangles
        if self.is_rigid:
            rows = rows.reshape(len(self.keys.get("copies", [{}])), -1)
        return np.column_stack([rows[:, 0].repeat(rows.shape[1] - 1), rows[:, 1:].ravel()])

    def selected(self, where: Any) -> Array | None:
        if isinstance(where, dict) and "ends" in where:
            ends = strand_ends(self.segments, where["ends"])
            return np.isin(np.arange(self.vertices.start, self.vertices.stop), ends)
        return selected(where, self.rest)


def is_true(text: str) -> bool:
    return text.lower() == "true"


def read_reach(group: Any, keys: dict[str, Any]) -> Array:
    if "radius" in group:
        return np.asarray(group["radius"][...])
    materials = [keys.get("material", {}), *keys.get("regions", {}).values()]
    thickness = max(float(numbers(material.get("thickness", "0"))) for material in materials)
    return np.full(len(group["points"]), thickness / 2)


def read_collider(group: Any, name: str, keys: dict[str, Any], first: int) -> Collider:
    rest, cells = group["points"][...], group["cells"][...].astype(int)
    triangles, is_body = skin_of(cells), "type" in keys
    if is_body:
        is_closed = keys["type"] in ("solid", "rigid")
    else:
        triangles = triangles[group["region"][...] == 0]
        uses = distinct_rows(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))[1]
        is_closed = not (uses % 2).any()
    vertices, reach = slice(first, first + len(rest)), read_reach(group, keys)
    return Collider(
        name, keys, is_body, vertices, rest, reach, cells + first, triangles + first, is_closed
    )
