"""The quality and topology of a mesh of tets, by formulas that share nothing with Pliant's."""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

OUTWARD_FACES = [[1, 2, 3], [0, 3, 2], [0, 1, 3], [0, 2, 1]]


@dataclass
class Shapes:
    volumes: Reals  # signed
    ratios: Reals  # 3 inradius / circumradius
    angles: Reals  # six for each tet, in degrees


def shapes_of(points: Reals, tets: Indices) -> Shapes:
    """The gradients of the barycentric coordinates are the faces' normals over their heights."""
    edges = points[tets[:, 1:]] - points[tets[:, :1]]
    inverse = np.linalg.inv(edges)
    gradients = np.concatenate([-inverse.sum(axis=2, keepdims=True), inverse], axis=2)
    steepness = np.linalg.norm(gradients, axis=1)
    centers = (inverse @ (edges**2).sum(axis=2, keepdims=True))[..., 0] / 2
    normals = gradients / steepness[:, None]
    cosines = [
        -(normals[..., i] * normals[..., j]).sum(axis=1)
        for i, j in itertools.combinations(range(4), 2)
    ]
    return Shapes(
        np.linalg.det(edges) / 6,
        3 / steepness.sum(axis=1) / np.linalg.norm(centers, axis=1),
        np.degrees(np.arccos(np.clip(cosines, -1, 1))).T,
    )


def skin_of(tets: Indices) -> Indices:
    faces = tets[:, OUTWARD_FACES].reshape(-1, 3)
    _, first, uses = np.unique(np.sort(faces), axis=0, return_index=True, return_counts=True)
    if uses.max() > 2:
        raise ValueError("a face lies in three tets")
    skin: Indices = faces[first[uses == 1]]
    return skin


def cycle_labels(*steps: Indices) -> Indices:
    """For each item, the least one that these permutations lead it to."""
    labels = np.arange(len(steps[0]))
    while True:
        lower: Indices = np.minimum.reduce([labels[labels], *(labels[step] for step in steps)])
        if np.array_equal(lower, labels):
            return labels
        labels = lower


def genera(triangles: Indices) -> list[int]:
    """Of each piece of a closed manifold, sorted. Any other surface is an error."""
    starts, ends = triangles.ravel(), np.roll(triangles, -1, axis=1).ravel()
    forward, backward = starts * (starts.max() + 1) + ends, ends * (starts.max() + 1) + starts
    if len(np.unique(forward)) < len(forward) or set(forward) != set(backward):
        raise ValueError("the edges do not pair up")
    twins = np.empty_like(starts)
    twins[np.argsort(forward)] = np.argsort(backward)
    following = np.roll(np.arange(len(starts)).reshape(-1, 3), -1, axis=1).ravel()
    if len(np.unique(cycle_labels(following[twins]))) != len(np.unique(starts)):
        raise ValueError("the surface is pinched at a vertex")
    pieces = cycle_labels(following, twins)
    sides = [starts[pieces == piece] for piece in np.unique(pieces)]
    return sorted((2 - len(np.unique(own)) + len(own) // 6) // 2 for own in sides)
