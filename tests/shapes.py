"""Surfaces for the tests of obstacles, and their geometry by formulas and brute force."""

import itertools

import numpy as np

CUBE_QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def cube(low=-1, high=1):
    """Its points and triangles, which face outward. The last two are the top."""
    corners = np.array(list(itertools.product([0, 1], repeat=3)))
    points = np.add(low, corners * np.subtract(high, low), dtype=float)
    return points, np.array(CUBE_QUADS)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def octahedron():
    signs = list(itertools.product([0, 3], repeat=3))
    faces = [np.add(s, [0, 1, 2])[:: -1 if sum(s) % 2 else 1] for s in signs]
    return np.concatenate([np.eye(3), -np.eye(3)]), np.array(faces)


def torus(around=24, across=12, seam=False):
    """Of radii 1 and 0.4. With a `seam` the first and last rings are different vertices."""
    rings = around + seam
    u, v = np.meshgrid(np.arange(rings) / around, np.arange(across) / across, indexing="ij")
    u, v = 2 * np.pi * u.ravel(), 2 * np.pi * v.ravel()
    reach = 1 + 0.4 * np.cos(v)
    points = np.column_stack([reach * np.cos(u), reach * np.sin(u), 0.4 * np.sin(v)])
    i, j = np.divmod(np.arange(around * across), across)
    steps = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
    corners = [(i + di) % rings * across + (j + dj) % across for di, dj in steps]
    return points, np.column_stack(corners).reshape(-1, 3)


def joined(*surfaces):
    firsts = np.cumsum([0, *(len(points) for points, _ in surfaces)])
    faces = [faces + first for (_, faces), first in zip(surfaces, firsts, strict=False)]
    return np.concatenate([points for points, _ in surfaces]), np.concatenate(faces)


def write_obj(path, points, faces, groups=None):
    """`groups` names the group that starts at each of some faces."""
    lines = ["v " + " ".join(f"{x:.17g}" for x in point) for point in points]
    for k, face in enumerate(faces):
        lines += [f"g {groups[k]}"] if k in (groups or {}) else []
        lines.append("f " + " ".join(str(corner + 1) for corner in face))
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return str(path)


def volume(points, triangles):
    return np.linalg.det((points - points.mean(axis=0))[triangles]).sum() / 6


def from_box(points, low, high):
    beyond = np.maximum(np.subtract(low, points), np.subtract(points, high))
    return np.linalg.norm(np.maximum(beyond, 0), axis=-1) + np.minimum(beyond.max(axis=-1), 0)


def from_segment(points, start, end):
    axis, arm = np.subtract(end, start), points - start
    share = np.clip(arm @ axis / (axis @ axis), 0, 1)
    return np.linalg.norm(arm - share[:, None] * axis, axis=1)


def from_surface(points, vertices, triangles):
    """Without a sign."""
    least = np.full(len(points), np.inf)
    for corners in vertices[triangles]:
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        over = np.ones(len(points), bool)
        for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
            least = np.minimum(least, from_segment(points, start, end))
            over &= (points - start) @ np.cross(normal, end - start) >= 0
        height = np.abs((points - corners[0]) @ normal) / np.linalg.norm(normal)
        least = np.where(over, height.clip(max=least), least)
    return least


def turned(profile, around, closed=False):
    """The surface of revolution about z of (radius, height) pairs, which has fans on the axis."""
    angles = 2 * np.pi * np.arange(around) / around
    points, rings = [], []
    for radius, z in profile:
        rings.append(len(points) + np.arange(around) * (radius > 0))
        points += [
            (radius * np.cos(a), radius * np.sin(a), z) for a in angles[: None if radius else 1]
        ]
    faces = []
    for low, high in itertools.pairwise(rings + rings[:closed]):
        quads = np.column_stack([low, np.roll(low, -1), np.roll(high, -1), high])
        faces += [t for t in quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3) if len(set(t)) == 3]
    return np.array(points), np.array(faces)


def sphere(radius=1, center=0, rings=24):
    angles = np.pi * np.arange(1, rings) / rings
    points, faces = turned(
        [(0, -1), *np.column_stack([np.sin(angles), -np.cos(angles)]), (0, 1)], 2 * rings
    )
    return radius * points + center, faces
