"""What is measured on tracked and subdivided runs, with no code of the solver's."""

import shutil

import h5py
import numpy as np
from cloths import angles, hinges, length
from scenes import lumped_masses
from scipy.sparse import coo_matrix, diags, vstack


def size_of(results, body="cloth"):
    return np.linalg.norm(np.ptp(results.mesh(f"{body}/points"), axis=0))


def patch_means(results, values, body="cloth", patches=None):
    """Weighted by rest area, of values whose last axis but one is that of the vertices."""
    patches = results.field(f"{body}/patch") if patches is None else patches
    areas = lumped_masses(results, 1, body)
    weights = areas * (patches == np.arange(patches.max() + 1)[:, None])
    return weights / weights.sum(axis=1, keepdims=True) @ values


def in_all_frames(results, path):
    return np.array([results.field(path, frame) for frame in range(len(results.frames))])


def grid_guide(coarse, fine, body="cloth"):
    """A coarse grid's positions at the vertices of a finer one, in each of the latter's frames."""
    nodes, points = coarse.mesh(f"{body}/points")[:, :2], fine.mesh(f"{body}/points")[:, :2]
    side = round(len(nodes) ** 0.5)
    places = (points - nodes[0]) / np.ptp(nodes, axis=0) * (side - 1)
    cells = np.clip(places.astype(int), 0, side - 2)
    u, v = (places - cells).T
    first = cells @ [1, side]
    corners = [first, first + np.where(u > v, 1, side), first + side + 1]
    weights = [1 - np.maximum(u, v), abs(u - v), np.minimum(u, v)]
    frames, times = in_all_frames(coarse, f"{body}/position"), coarse.frame_times()
    shares = np.array([np.interp(fine.frame_times(), times, row) for row in np.eye(len(times))])
    frames = np.einsum("kf,kvi->fvi", shares, frames)
    return sum(w[:, None] * frames[:, c] for c, w in zip(corners, weights, strict=True))


def gaps(results, guide, body="cloth", patches=None):
    """Between each patch's mean and the guide's in each frame, in sizes of the body."""
    offsets = in_all_frames(results, f"{body}/position") - guide
    means = patch_means(results, offsets, body, patches)
    return np.linalg.norm(means, axis=-1) / size_of(results, body)


def total_curvature(points, triangles):
    """The integral of |κ₁| + |κ₂|, as the sum of the edges' lengths times their angles."""
    rows = hinges(triangles)
    return np.sum(length(points[rows[:, 1]] - points[rows[:, 0]]) * abs(angles(points, rows)))


def loop(triangles):
    """The matrix of one level of Loop's subdivision of a manifold, and the new triangles."""
    count = triangles.max() + 1
    sides = np.sort(np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=2), axis=2)
    keys, edge, uses = np.unique(sides @ [count, 1], return_inverse=True, return_counts=True)
    ends, edge = np.stack(np.divmod(keys, count), axis=1), edge.reshape(-1, 3)

    def sparse(rows, columns, height):
        return coo_matrix((np.ones(rows.size), (rows.ravel(), columns.ravel())), (height, count))

    inner = uses == 2
    at_ends = sparse(np.arange(2 * len(ends)) // 2, ends, len(ends))
    wings = sparse(edge, np.roll(triangles, 1, axis=1), len(ends))
    odd = diags(np.where(inner, 3 / 8, 1 / 2)) @ at_ends + diags(inner / 8) @ wings
    ring, rim = (sparse(some, some[:, ::-1], count) for some in (ends, ends[~inner]))
    valence, on_rim = ring @ np.ones(count), rim @ np.ones(count) > 0
    given = np.where(on_rim, 1 / 4, 5 / 8 - (3 / 8 + np.cos(2 * np.pi / valence) / 4) ** 2)
    even = diags(1 - given) + diags(~on_rim * given / valence) @ ring + rim / 8
    nodes = np.hstack([triangles, count + edge])
    children = nodes[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 4, 5, 3]].reshape(-1, 3)
    return vstack([even, odd]).tocsr(), children


def plain_loop(triangles, levels):
    matrix, triangles = loop(triangles)
    for _ in range(levels - 1):
        finer, triangles = loop(triangles)
        matrix = finer @ matrix
    return matrix


def as_plain_loop(coarse, smooth, levels, folder, body="cloth"):
    """A copy of a subdivided run in which nothing was held back."""
    matrix = plain_loop(coarse.mesh(f"{body}/cells"), levels)
    shutil.copytree(smooth.folder, folder)
    for frame, path in enumerate(smooth.frames):
        with h5py.File(folder / "frames" / path.name, "r+") as file:
            file[f"{body}/position"][...] = matrix @ coarse.field(f"{body}/position", frame)
    return folder
