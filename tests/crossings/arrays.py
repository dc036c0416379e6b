"""Arrays of vectors, whose last axis is x, y, z."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# The node of a quadratic tet between two of its corners, or the corner itself, in VTK's order.
BETWEEN = np.array([[0, 4, 6, 7], [4, 1, 5, 8], [6, 5, 2, 9], [7, 8, 9, 3]])


def dot(a: Array, b: Array) -> Array:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])


def cross(a: Array, b: Array) -> Array:
    """Unlike NumPy's, this takes Python's long integers too."""
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return np.stack(parts, axis=-1)


def norm(a: Array) -> Array:
    return np.asarray(np.sqrt(dot(a, a)))


def sides(triangles: Array) -> list[tuple[Array, Array]]:
    return [(triangles[:, k], triangles[:, (k + 1) % 3]) for k in range(3)]


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The first place of each set of numbers among the rows, and how often it comes."""
    rows = np.sort(rows, axis=1)
    order = np.lexsort(rows.T)
    starts = np.flatnonzero(np.diff(rows[order], axis=0, prepend=-1).any(axis=1))
    return order[starts], np.diff(starts, append=len(rows))


def edges_of(triangles: Array) -> Array:
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    return np.asarray(edges[distinct_rows(edges)[0]])


def skin_of(cells: Array) -> Array:
    """Triangles as they are, or the faces that only one tet has, facing out. A rod has none.

    A face of a quadratic tet is the four flat triangles between its nodes.
    """
    if cells.shape[1] == 2:
        return np.empty((0, 3), int)
    if cells.shape[1] == 3:
        return cells
    faces = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]])
    places, uses = distinct_rows(cells[:, faces].reshape(-1, 3))
    if cells.shape[1] == 10:
        middles = BETWEEN[faces, np.roll(faces, -1, axis=1)]
        faces = np.hstack([*(BETWEEN[faces[:, [k]], faces] for k in range(3)), middles])
    cell, face = np.divmod(places[uses == 1], 4)
    return np.asarray(cells[cell[:, None], faces[face]].reshape(-1, 3))


def tangent_tets(nodes: Array) -> Array:
    """For each tet, the straight ones that have its Jacobians at its Gauss points."""
    if nodes.shape[1] == 4:
        return nodes[:, None]
    # With x = Σ lᵢ lⱼ cᵢⱼ for Bézier's control points c, their corners are Σ lⱼ cᵢⱼ.
    corners = nodes[:, :4]
    controls = 2 * nodes[:, BETWEEN] - (corners[:, :, None] + corners[:, None]) / 2
    gauss_points = (5 - np.sqrt(5)) / 20 + np.eye(4) / np.sqrt(5)
    return np.asarray(np.einsum("pj,cijx->cpix", gauss_points, controls))
