"""Small scenes for the tests to vary, and reference formulas that share no code with the solver."""

import copy

import numpy as np

HOOKE_MODELS = ["linear", "corotated", "stvk", "neo-hookean", "stable-neo-hookean"]
SOLID_MODELS = [*HOOKE_MODELS, "mooney-rivlin"]

# One material of each model. test_convergence.py checks that none is missing.
MATERIALS = {
    **{m: {"model": m, "young": 1e6, "poisson": 0.3, "density": 1000} for m in HOOKE_MODELS},
    "mooney-rivlin": {  # with the same moduli at small strain
        "model": "mooney-rivlin",
        "c10": 1e6 / 2.6 * 0.35,
        "c01": 1e6 / 2.6 * 0.15,
        "bulk": 1e6 / 1.2,
        "density": 1000,
    },
    "discrete-shell": {
        "model": "discrete-shell",
        "k_bend": 0.5,
        "k_length": 300,
        "k_area": 2000,
        "areal_density": 2,
    },
    "kirchhoff-love": {
        "model": "kirchhoff-love",
        "young": 1e6,
        "poisson": 0.3,
        "density": 200,
        "thickness": 0.01,
    },
    "baraff-witkin": {
        "model": "baraff-witkin",
        "k_stretch": 5000,
        "k_shear": 1500,
        "k_bend": 2,
        "areal_density": 2,
    },
    "mass-spring": {
        "model": "mass-spring",
        "k_stretch": 4000,
        "k_shear": 1500,
        "k_bend": 500,
        "areal_density": 2,
    },
}
SHELL_MODELS = [model for model in MATERIALS if model not in SOLID_MODELS]

# The parameters by which a model damps itself.
OWN_DAMPING = {
    "kirchhoff-love": {"viscosity": 100},
    "baraff-witkin": {"d_stretch": 0.5, "d_shear": 0.2, "d_bend": 2e-4},
    "mass-spring": {"damping": 0.4},
}

INTEGRATORS = {
    "explicit": {"integrator": "newmark", "beta": 0},
    "newmark": {"integrator": "newmark"},
    "generalized-alpha": {"integrator": "generalized-alpha", "rho_inf": 0.5},
    "backward-euler": {"integrator": "backward-euler"},
    "rk": {"integrator": "rk"},
}

GRAVITY = [0, 0, -9.81]
FLOOR = {"floor": {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}}


def merged(base, changes):
    """A copy of a scene with maps merged into it, as by --set."""
    result = copy.deepcopy(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = copy.deepcopy(value)
    return result


def bar(model="neo-hookean", cells=None, **keys):
    """A body 1 long and 0.2 wide: a solid as deep as wide, or a strip of shell in z = 0."""
    if model in SOLID_MODELS:
        mesh = {"box": {"min": [0, 0, 0], "max": [1, 0.2, 0.2], "cells": cells or [6, 2, 2]}}
        body = {"type": "solid", "mesh": mesh}
    else:
        mesh = {"grid": {"min": [0, 0], "max": [1, 0.2], "cells": cells or [10, 3]}}
        body = {"type": "shell", "mesh": mesh}
    return merged({**body, "material": MATERIALS[model]}, keys)


def free(body, **keys):
    """A scene of one body with nothing acting on it."""
    scene = {
        "bodies": {"bar": body},
        "contact": {"method": "none"},
        "time": {"step": 0.01, "end": 0.05},
        "output": {"every": 0, "probes": {"tip": {"body": "bar", "at": [1, 0.2, 0]}}},
    }
    return merged(scene, keys)


def cantilever(body, **keys):
    """The same, held at one end under gravity."""
    wall = {"wall": {"body": "bar", "where": "x < 0.11"}}
    return merged(free(body, gravity=GRAVITY, constraints=wall), keys)


def static(steps=1):
    return {"integrator": "static", "step": 1 / steps, "end": 1}


def lumped_masses(results, density, body="bar"):
    points, cells = results.mesh(f"{body}/points"), results.mesh(f"{body}/cells")
    edges = points[cells[:, 1:]] - points[cells[:, :1]]
    if cells.shape[1] == 4:
        shares = np.linalg.det(edges) / 6 / 4
    else:
        shares = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / 2 / 3
    return np.bincount(cells.ravel(), np.repeat(density * shares, cells.shape[1]))


def density_of(material):
    """Per volume of a solid, and per area of a shell."""
    return material.get("areal_density") or material["density"] * material.get("thickness", 1)


def lame(material):
    if material["model"] == "mooney-rivlin":
        mu = 2 * (material["c10"] + material["c01"])
        return mu, material["bulk"] - 2 * mu / 3
    young, poisson = material["young"], material["poisson"]
    return young / (2 + 2 * poisson), young * poisson / ((1 + poisson) * (1 - 2 * poisson))


def mooney_rivlin_response(material, gradient):
    c10, c01, bulk = (material[key] for key in ("c10", "c01", "bulk"))
    one, volume = np.eye(3), np.linalg.det(gradient)
    left = gradient @ gradient.T / volume ** (2 / 3)
    inverse = np.linalg.inv(left)
    energy = c10 * (np.trace(left) - 3) + c01 * (np.trace(inverse) - 3)
    extra = 2 * (c10 * left - c01 * inverse) / volume
    stress = extra + (bulk * (volume - 1) - np.trace(extra) / 3) * one
    return energy + bulk / 2 * (volume - 1) ** 2, stress


def solid_response(material, gradient):
    """The energy density and Cauchy's stress at a deformation gradient, from the textbooks."""
    mu, lam = lame(material)
    one, volume = np.eye(3), np.linalg.det(gradient)
    left = gradient @ gradient.T
    if material["model"] == "mooney-rivlin":
        return mooney_rivlin_response(material, gradient)
    if material["model"] == "corotated":
        squares, axes = np.linalg.eigh(left)
        stretch = axes * np.sqrt(squares) @ axes.T
        biot = 2 * mu * (stretch - one) + lam * np.trace(stretch - one) * one
        return np.sum(biot * (stretch - one)) / 2, biot @ stretch / volume
    if material["model"] == "stable-neo-hookean":
        swelling = volume - 1
        energy = mu / 2 * (np.trace(left) - 3) - mu * swelling + (lam + mu) / 2 * swelling**2
        return energy, mu * left / volume + ((lam + mu) * swelling - mu) * one
    if material["model"] == "neo-hookean":
        log = np.log(volume)
        energy = mu / 2 * (np.trace(left) - 3) - mu * log + lam / 2 * log**2
        return energy, (mu * (left - one) + lam * log * one) / volume
    linear = material["model"] == "linear"
    strain = (gradient + gradient.T) / 2 - one if linear else (gradient.T @ gradient - one) / 2
    stress = 2 * mu * strain + lam * np.trace(strain) * one
    return np.sum(
        stress * strain
    ) / 2, stress if linear else gradient @ stress @ gradient.T / volume


def shell_energy(material, rest, now, triangles):
    """Grinspun, Hirani, Desbrun and Schröder's energy, term by term."""

    def normal(points, triangle):
        a, b, c = points[triangle]
        return np.cross(b - a, c - a)

    def area(points, triangle):
        return np.linalg.norm(normal(points, triangle)) / 2

    def angle(points, edge, first, second):
        m, n, e = normal(points, first), normal(points, second), points[edge[1]] - points[edge[0]]
        return np.arctan2(np.cross(m, n) @ e / np.linalg.norm(e), m @ n)

    sides, energy = {}, 0.0
    for triangle in triangles:
        size = area(rest, triangle)
        energy += material["k_area"] * (1 - area(now, triangle) / size) ** 2 * size
        for k in range(3):
            sides.setdefault(tuple(sorted((triangle[k - 1], triangle[k]))), []).append(triangle)
    for (i, j), around in sides.items():
        length = np.linalg.norm(rest[j] - rest[i])
        energy += (
            material["k_length"] * (1 - np.linalg.norm(now[j] - now[i]) / length) ** 2 * length
        )
        if len(around) == 2:
            third_of_height = np.mean([2 * area(rest, t) / length for t in around]) / 3
            turn = angle(now, (i, j), *around) - angle(rest, (i, j), *around)
            energy += material["k_bend"] * turn**2 * length / third_of_height
    return energy


def write_gmsh(path, points, cells, groups=()):
    """A Gmsh 2.2 file. `cells` are (group number, vertices); `groups` are (dimension, name)."""
    kinds = {1: 15, 2: 1, 3: 2, 4: 4, 8: 5, 10: 11}
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$PhysicalNames", len(groups)]
    lines += [f'{dimension} {k + 1} "{name}"' for k, (dimension, name) in enumerate(groups)]
    lines += ["$EndPhysicalNames", "$Nodes", len(points)]
    lines += [
        f"{10 * (k + 1)} {x!r} {y!r} {z!r}" for k, (x, y, z) in enumerate(np.array(points).tolist())
    ]
    lines += ["$EndNodes", "$Elements", len(cells)]
    for k, (group, corners) in enumerate(cells):
        tags = " ".join(str(10 * (corner + 1)) for corner in corners)
        lines.append(f"{k + 1} {kinds[len(corners)]} 2 {group} {group} {tags}")
    path.write_text("\n".join(map(str, [*lines, "$EndElements", ""])))
    return path.name


def cube_mesh(count, seed=None):
    """The unit cube in 6 count³ tets, with its inner vertices shaken if there is a seed."""
    index = np.indices((count + 1,) * 3).reshape(3, -1).T
    points = index / count
    if seed is not None:
        inner = np.all((index > 0) & (index < count), axis=1)
        points[inner] += np.random.default_rng(seed).uniform(-0.2, 0.2, (inner.sum(), 3)) / count
    x, y, z = (count + 1) ** 2, count + 1, 1
    paths = np.array([[0, a, a + b, x + y + z] for a in (x, y, z) for b in (x, y, z) if a != b])
    return points, (np.flatnonzero(np.all(index < count, axis=1))[:, None, None] + paths).reshape(
        -1, 4
    )
