"""Refined and generated meshes are right, the same on any ranks, and shared out evenly."""

from itertools import combinations, product

import numpy as np
import pytest
from harness import ROOT, check, error_of, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import MATERIALS, cube_mesh, merged, solid_response, static, write_gmsh

INSTANT = {
    "contact": {"method": "none"},
    "time": {"integrator": "newmark", "beta": 0, "step": 1e-9, "end": 1e-9},
    "output": {"every": 0, "fields": ["rank"]},
}
MIRROR = {"scale": [-1, 2, 1], "rotate": {"axis": [1, 2, 3], "degrees": 40}}


def solid(mesh, **keys):
    return {"type": "solid", "mesh": mesh, "material": MATERIALS["linear"], **keys}


def shell(mesh, **keys):
    return {"type": "shell", "mesh": mesh, "material": MATERIALS["discrete-shell"], **keys}


def box(*cells, **keys):
    return solid({"box": {"min": [0, 0, 0], "max": [*cells], "cells": [*cells]}}, **keys)


def grid(*cells, **keys):
    return shell({"grid": {"min": [0, 0], "max": [*cells], "cells": [*cells]}}, **keys)


def build(folder, ranks=1, **bodies):
    return run(folder, {"bodies": bodies, **INSTANT}, ranks=ranks)


def mesh_of(results, body):
    return results.mesh(f"{body}/points"), results.mesh(f"{body}/cells")


def mesh_bytes(results):
    return (results.folder / "mesh.h5").read_bytes()


def sides(cells, corners):
    """Each cell's sides of so many corners, sorted within themselves."""
    chosen = list(combinations(range(cells.shape[1]), corners))
    return np.sort(cells[:, chosen].reshape(-1, corners), axis=1)


def volumes(points, tets):
    return np.linalg.det(points[tets[:, 1:]] - points[tets[:, :1]]) / 6


def normals(points, triangles):
    a, b, c = points[triangles.T]
    return np.cross(b - a, c - a) / 2


def shapes(points, tets):
    """The volume over the cube of the root mean square edge."""
    ends = points[sides(tets, 2)].reshape(len(tets), 6, 2, 3)
    squares = np.sum((ends[:, :, 0] - ends[:, :, 1]) ** 2, axis=2)
    return volumes(points, tets) / np.mean(squares, axis=1) ** 1.5


def imbalance(results):
    counts = results.summary["by_rank"]
    return max(max(counts[key]) / np.mean(counts[key]) - 1 for key in ("cells", "vertices"))


def write_cube(folder, count):
    """A shaken cube in two halves, with the group `top` at z = 1, `rim` along it and a `corner`."""
    points, tets = cube_mesh(count, seed=2)
    cells = [(1 + (points[tet, 0].mean() > 0.5), tet) for tet in tets]
    top = np.array([face for face in sides(tets, 3) if np.all(points[face, 2] == 1)])
    cells += [(3, face) for face in top]
    cells += [(4, edge) for edge in sides(top, 2) if np.all(points[edge, 1] == 0)]
    groups = [(3, "left"), (3, "right"), (2, "top"), (1, "rim"), (0, "corner")]
    return write_gmsh(folder / "cube.msh", points, [*cells, (5, [0])], groups)


def test_each_level_adds_the_middles_of_the_sorted_edges(tmp_path):
    cube, paper = write_cube(tmp_path, 2), str(ROOT / "input/meshes/paper.obj")
    bodies = {f"solid{n}": solid(cube, refine=n) for n in range(3)}
    results = build(tmp_path, **bodies, **{f"shell{n}": shell(paper, refine=n) for n in range(3)})
    for (kind, size, children), n in product(
        [("solid", volumes, 8), ("shell", normals, 4)], [0, 1]
    ):
        old, parents = mesh_of(results, f"{kind}{n}")
        points, cells = mesh_of(results, f"{kind}{n + 1}")
        edges = np.unique(sides(parents, 2), axis=0)
        assert_array_equal(points, np.concatenate([old, old[edges].mean(axis=1)]))
        ids = [*results.mesh(f"{kind}{n}/input_id"), *[-1] * len(edges)]
        assert_array_equal(results.mesh(f"{kind}{n + 1}/input_id"), ids)
        shares = np.repeat(size(old, parents), children, axis=0) / children
        assert_allclose(size(points, cells), shares, atol=1e-12 * np.abs(shares).max())
        centres = points[cells].reshape(len(parents), -1, 3).mean(axis=1)
        assert_allclose(centres, old[parents].mean(axis=1), atol=1e-14)
    _, uses = np.unique(sides(results.mesh("solid2/cells"), 3), axis=0, return_counts=True)
    assert (uses.max(), np.sum(uses == 1)) == (2, 6 * 2 * 8**2)


def test_shapes_do_not_decay_and_the_first_diagonal_is_the_shortest(tmp_path):
    corners = np.random.default_rng(5).normal(size=(12, 4, 3))
    tets = [(1, tet) for tet in np.arange(48).reshape(-1, 4)]
    mesh = write_gmsh(tmp_path / "tets.msh", corners.reshape(-1, 3), tets)
    results = build(tmp_path, once=solid(mesh, refine=1), often=solid(mesh, refine=4))
    once, often = (shapes(*mesh_of(results, body)).reshape(12, -1) for body in ("once", "often"))
    assert_allclose(often.min(axis=1), once.min(axis=1), rtol=1e-9)
    points, cells = mesh_of(results, "once")
    for (a, b, c, d), family in zip(corners, cells.reshape(12, 8, 4), strict=True):
        edges, uses = np.unique(sides(family, 2), axis=0, return_counts=True)
        [[start, end]] = points[edges[uses == 4]]
        shortest = np.linalg.norm([a + b - c - d, a + c - b - d, a + d - b - c], axis=1).min() / 2
        assert np.linalg.norm(end - start) < 1.007 * shortest


def test_a_refined_box_is_the_box_of_more_cells_in_any_units(tmp_path):
    moved = {"scale": 0.0254, "rotate": MIRROR["rotate"], "translate": [100, 7, -3]}
    results = build(
        tmp_path,
        refined=box(3, 2, 1, refine=2),
        moved=box(3, 2, 1, refine=2, transform=moved),
        fine=box(12, 8, 4, transform={"scale": 0.25}),
        sheet=grid(3, 2, refine=2),
    )
    assert_array_equal(results.mesh("moved/cells"), results.mesh("refined/cells"))

    def tets_by_position(body):
        points, cells = mesh_of(results, body)
        return {frozenset(map(tuple, tet)) for tet in points[cells]}

    assert tets_by_position("refined") == tets_by_position("fine")
    points, cells = mesh_of(results, "sheet")
    assert_array_equal(results.mesh("sheet/uv"), points[cells][:, :, :2])


def test_groups_and_regions_are_carried_along(tmp_path):
    heavy = {**MATERIALS["linear"], "density": 3000}
    body = solid(write_cube(tmp_path, 4), refine=3, regions={"right": heavy})
    scene = {
        "bodies": {"cube": {**body, "copies": [{}, {"scale": [-2, 1, 1]}]}},
        "constraints": {name: {"where": {"group": name}} for name in ("top", "rim", "corner")},
        "loads": {
            "pull": {"where": {"group": "top"}, "traction": [5, 0, 0]},
            "press": {"where": {"group": "top"}, "pressure": 7},
        },
        **INSTANT,
    }
    facts = check(tmp_path, scene, ranks=3)
    points, tets = cube_mesh(4, seed=2)
    right = np.abs(volumes(points, tets))[points[tets, 0].mean(axis=1) > 0.5].sum()
    cube = facts["bodies"]["cube"]
    assert (cube["vertices"], cube["tets"]) == (2 * 33**3, 2 * 6 * 32**3)
    assert cube["mass"] == pytest.approx(3 * (1000 + 2000 * right), rel=1e-10)
    assert [held["vertices"] for held in facts["constraints"].values()] == [2 * 33**2, 2 * 33, 2]
    assert_allclose(facts["loads"]["pull"]["total"], [15, 0, 0], atol=1e-10)
    assert_allclose(facts["loads"]["press"]["total"], [0, 0, -21], atol=1e-10)


def test_a_cell_that_is_no_side_stays_whole(tmp_path):
    points, tets = cube_mesh(2)
    cells = [*((1, tet) for tet in tets), (2, [0, 26]), (2, [0, 1])]
    mesh = write_gmsh(tmp_path / "cube.msh", points, cells, [(3, "all"), (1, "wire")])
    held = {"wire": {"where": {"group": "wire"}}}
    scene = {"bodies": {"cube": solid(mesh, refine=3)}, "constraints": held, **INSTANT}
    assert check(tmp_path, scene, ranks=2)["constraints"]["wire"]["vertices"] == 9 + 1
    assert "`refine` leaves 1 cell of group 'wire' whole" in run(tmp_path, scene).log


def test_patch_test_on_a_refined_mesh(tmp_path):
    gradient = np.array([[0.02, 0.01, 0], [-0.03, 0.01, 0.02], [0, 0.04, -0.01]])
    skin = {
        "where": "x * (1 - x) * y * (1 - y) * z * (1 - z) < 1e-12",
        "displacement": [f"{a} * x + {b} * y + {c} * z" for a, b, c in gradient],
    }
    scene = {
        "bodies": {"cube": solid(write_cube(tmp_path, 4), refine=2)},
        "constraints": {"skin": skin},
        "time": static(),
        "solver": {"tolerance": 1e-11},
        "output": {"probes": {"inside": {"at": [0.3, 0.4, 0.7]}}},
    }
    results = run(tmp_path, scene, ranks=3)
    exact = results.mesh("cube/points") @ gradient.T
    assert_allclose(results.field("cube/displacement"), exact, atol=1e-10)
    assert_allclose(results.vector("inside.u")[-1], gradient @ [0.3, 0.4, 0.7], atol=1e-10)
    energy, _ = solid_response(MATERIALS["linear"], np.eye(3) + gradient)
    assert results.history["elastic"][-1] == pytest.approx(energy, rel=1e-9)


# Between them, the bodies take every route to the ranks, with and without refinement.
def mixed_scene(folder, generated):
    bodies = {
        "cube": solid(write_cube(folder, 3), refine=2, regions={"left": MATERIALS["stvk"]}),
        "paper": shell(str(ROOT / "input/meshes/paper.obj"), refine=2, transform=MIRROR),
        "crumb": box(1, 1, 1, refine=1),
    }
    if generated:
        bodies |= {
            "block": box(19, 17, 11, transform=MIRROR, copies=[{}, {"scale": [1, -1, 1]}]),
            "rod": box(1, 1, 301, refine=1),
            "sheet": grid(61, 43, copies=[MIRROR, {}]),
            "cloth": grid(29, 23, refine=1),
            "scrap": grid(2, 1),
        }
    for body in bodies.values():
        body["initial"] = {"jitter": 1e-4}
    return merged(INSTANT, {"bodies": bodies, "output": {"fields": ["velocity"]}})


# After one step from a jittered start, a velocity is right only if every stencil was there.
@pytest.mark.parametrize("generated", [False, True])
def test_same_mesh_and_forces_on_any_ranks(tmp_path, generated):
    scene = mixed_scene(tmp_path, generated)
    one = run(tmp_path, scene)
    for ranks in (2, 3, 5):
        many = run(tmp_path, scene, ranks=ranks)
        assert mesh_bytes(many) == mesh_bytes(one)
        assert_allclose(many.history["elastic"], one.history["elastic"], rtol=1e-10)
        for body in scene["bodies"]:
            expected = one.field(f"{body}/velocity")
            assert np.abs(expected).max() > 0
            error = many.field(f"{body}/velocity") - expected
            assert np.abs(error).max() < 1e-10 * np.abs(expected).max()


def test_ranks_generate_what_rank_zero_would(tmp_path):
    placed = {"transform": MIRROR, "copies": [{"translate": [0.1, 0, 0]}, MIRROR]}
    small = {"rod": box(7, 3, 2, **placed), "sheet": grid(9, 5, refine=1, **placed)}
    whole = build(tmp_path, **small)
    shared = build(tmp_path, 5, **small, large=box(21, 20, 20))
    for body, name in [*product(small, ["points", "cells", "input_id"]), ("sheet", "uv")]:
        assert_array_equal(shared.mesh(f"{body}/{name}"), whole.mesh(f"{body}/{name}"))
    points, cells = mesh_of(shared, "large")
    assert_array_equal(points, np.indices((21, 21, 22)).reshape(3, -1).T[:, ::-1])
    assert_allclose(volumes(points, cells), 1 / 6)
    assert_array_equal(points[cells[::6, 0]], np.indices((20, 20, 21)).reshape(3, -1).T[:, ::-1])


def test_ranks_that_own_nothing(tmp_path):
    tet = write_gmsh(tmp_path / "tet.msh", [[0, 0, 0], *np.eye(3)], [(1, [0, 1, 2, 3])])
    one, many = (build(tmp_path, ranks, tet=solid(tet, refine=1)) for ranks in (1, 5))
    assert 0 in many.summary["by_rank"]["vertices"]
    assert mesh_bytes(many) == mesh_bytes(one)


RING = str(ROOT / "input/meshes/ring.msh")


@pytest.mark.parametrize(
    ("ranks", "bodies"),
    [
        (5, {"ring": solid(RING)}),
        (7, {"ring": solid(RING, refine=2), "crumb": box(1, 1, 1, refine=3)}),
        (7, {"ring": solid(RING), "plate": box(70, 70, 1), "wire": box(5000, 1, 1)}),
        pytest.param(32, {"cube": box(1, 1, 1, refine=5)}, marks=pytest.mark.long),
        pytest.param(13, {"block": box(100, 20, 20)}, marks=pytest.mark.slow),
    ],
)
def test_ranks_get_even_shares(tmp_path, ranks, bodies):
    assert imbalance(build(tmp_path, ranks, **bodies)) < 0.05


def test_ghost_layer_does_not_grow_with_refinement(tmp_path):
    summary = build(tmp_path, 2, bar=box(16, 4, 1, refine=3)).summary
    one_layer = 6 * 32 * 8  # of a flat cut; a level that kept its ghosts' children would double it
    assert one_layer <= sum(summary["by_rank"]["cells"]) - summary["cells"] < 2 * one_layer


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (box(1, 1, 1, refine=12), "4.123e+11 tets, which takes the scene past the limit"),
        (box(2000, 2000, 2000), "at least 480 ranks, or use fewer cells"),
        (box(*[10**8] * 3, refine=20), "lower `refine`"),
        (box(30, 30, 30, transform={"scale": 1e29}), "past the limit of 1e+30"),
        (box(30, 30, 30, transform={"translate": [1e16, 0, 0]}), "tet 0 of box, at (1e+16"),
        (box(2, 2, 2, refine=3, transform={"translate": [4e13, 0, 0]}), "a part of tet 0 of box"),
        (box(500, 500, 500, type="shell", material=MATERIALS["discrete-shell"]), "use a grid"),
    ],
)
def test_refusals(tmp_path, body, words):
    path = write_scene(tmp_path, {"bodies": {"bar": body}, **INSTANT})
    assert words in error_of("check", path, ranks=2)


def test_a_message_names_the_cell_of_the_file(tmp_path):
    body = {"type": "solid", "mesh": write_cube(tmp_path, 2), "refine": 3}
    scene = {"bodies": {"cube": {**body, "regions": {"left": MATERIALS["stvk"]}}}, **INSTANT}
    message = error_of("check", write_scene(tmp_path, scene), ranks=2)
    assert "tet 25 of body 'cube' is in none of its regions" in message
