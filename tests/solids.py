"""Meshes of quadratic tets, and scenes of solids, made with no code of the solver's."""

import numpy as np
from scenes import MATERIALS, cube_mesh, merged, write_gmsh

GMSH_EDGES = np.array([[0, 1], [1, 2], [0, 2], [0, 3], [2, 3], [1, 3]])
RESULT_EDGES = GMSH_EDGES[[0, 1, 2, 3, 5, 4]]  # as in VTK and XDMF
TIGHT = {"tolerance": 1e-11}


def quadratic_cube(count, seed=None):
    """The unit cube's points, and its tets with ten nodes in Gmsh's order."""
    return with_middles(*cube_mesh(count, seed))


def with_middles(points, tets):
    ends = np.sort(tets[:, GMSH_EDGES]).reshape(-1, 2)
    edges, middles = np.unique(ends, axis=0, return_inverse=True)
    cells = np.hstack([tets, len(points) + middles.reshape(-1, 6)])
    return np.vstack([points, points[edges].mean(axis=1)]), cells


def write_tets(path, points, cells):
    """With the groups `near` and `far` of the first and second half of the cells."""
    numbered = [(1 + 2 * k // len(cells), cell) for k, cell in enumerate(cells)]
    return write_gmsh(path, points, numbered, [(3, "near"), (3, "far")])


def write_tube(path, count, height=1.0):
    """A quarter of a tube along z with the radii 1 and 2, in 6 count³ curved tets."""
    points, cells = quadratic_cube(count)
    radius, angle, z = 1 + points[:, 0], np.pi / 2 * points[:, 1], height * points[:, 2]
    points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle), z])
    return write_tets(path, points, cells)


def write_octant(path, count, order):
    """An eighth of the unit ball, as the cube with each of its shells made round."""
    points, cells = (quadratic_cube if order == 2 else cube_mesh)(count)
    shell = points.max(axis=1, keepdims=True)
    directions = np.tan(np.pi / 4 * points / shell.clip(1e-30))
    lengths = np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-30)
    return write_tets(path, shell * directions / lengths, cells)


def shape_functions(barycentric):
    """At some points, for the ten nodes of a cell in the results."""
    ends = barycentric[:, RESULT_EDGES]
    return np.hstack([barycentric * (2 * barycentric - 1), 4 * ends.prod(axis=2)])


def solid(mesh, model="linear", **keys):
    return merged({"type": "solid", "mesh": mesh, "material": MATERIALS[model]}, keys)


def cube(model="linear", cells=1, **keys):
    box = {"min": [0, 0, 0], "max": [1, 1, 1], "cells": [cells] * 3}
    return solid({"box": box}, model, **keys)


def moduli(model, poisson=0.499, mu=1e6):
    """The parameters of any model, from those at small strain."""
    young = 2 * mu * (1 + poisson)
    if model == "mooney-rivlin":
        return {"c10": 0.35 * mu, "c01": 0.15 * mu, "bulk": young / (3 - 6 * poisson)}
    return {"young": young, "poisson": poisson}


def work(results):
    return f"{results.summary['newton']} Newton, {results.summary['krylov']} Krylov"


def mirrors(axes="xyz"):
    """Planes of symmetry through the origin."""
    return {
        f"no_{a}": {"where": f"{a} < 1e-9", "symmetry": [int(a == b) for b in "xyz"]} for a in axes
    }


def affine(matrix, factor="1"):
    return [f"{factor} * ({a} * x + {b} * y + {c} * z)" for a, b, c in np.asarray(matrix).tolist()]


def side_by_side(bodies, time, constraints=None, loads=None, **keys):
    """Bodies that ignore each other. Each gets all constraints and loads, as NAME_BODY."""

    def on_each(items):
        return {
            f"{name}_{body}": {**item, "body": body}
            for body in bodies
            for name, item in (items or {}).items()
        }

    scene = {
        "bodies": bodies,
        "constraints": on_each(constraints),
        "loads": on_each(loads),
        "contact": {"method": "none"},
        "stages" if isinstance(time, list) else "time": time,
        "output": {"every": 0},
    }
    return merged(scene, keys)


def stresses(results, body, frame=-1):
    return results.field(f"{body}/stress", frame).reshape(-1, 3, 3)


def assert_near(found, expected, share, what=""):
    """To a share of the largest expected value. `pytest -rP` shows the errors that have a name."""
    error = np.abs(np.subtract(found, expected)).max() / np.abs(expected).max()
    if what:
        print(f"{what}: off by {error:.2g}")
    assert error <= share, f"{what} is off by {error:.3g}"
