"""The quality and the defects that `pliant info` finds, in its reports and as fields."""

import itertools
import json

import meshio
import numpy as np
import pytest
import shapes
from harness import error_of, pliant
from scipy.spatial import Delaunay

CORNER = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], float)


def survey(folder, points, cells, **options):
    """The JSON report, and what is set in each field."""
    kind = {2: "line", 3: "triangle", 4: "tetra"}[len(cells[0])]
    meshio.write(folder / "in.vtu", meshio.Mesh(points, [(kind, np.array(cells))]))
    process = pliant("info", folder / "in.vtu", "--json", "-o", folder / "out.vtu", **options)
    out = meshio.read(folder / "out.vtu")
    assert np.array_equal(out.points, points)
    assert np.array_equal(out.cells[0].data, cells)
    fields = out.point_data | {name: blocks[0] for name, blocks in out.cell_data.items()}
    return json.loads(process.stdout), {name: field.ravel() for name, field in fields.items()}


def defects(report, fields):
    """Each one's count, and the vertices or cells that its field marks."""
    found = {
        name: (count, set(np.flatnonzero(fields[name])))
        for name, count in report["defects"].items()
    }
    return {name: pair for name, pair in found.items() if pair != (0, set())}


def radius_ratios(corners):
    """By the Gram matrix, whose inverse holds the squares of one over the heights."""
    edges = corners[:, 1:] - corners[:, :1]
    gram = edges @ edges.transpose(0, 2, 1)
    inverse, squares = np.linalg.inv(gram), np.einsum("nii->ni", gram)
    outer = np.sqrt(np.einsum("ni,nij,nj->n", squares, inverse, squares)) / 2
    inner = 1 / (np.sqrt(np.einsum("nii->ni", inverse)).sum(1) + np.sqrt(inverse.sum((1, 2))))
    return edges.shape[1] * inner / outer


def angles(corners):
    """At each corner of a triangle or edge of a tet, between the arms to the other two corners."""
    found = []
    for pair in itertools.combinations(range(corners.shape[1]), 2):
        hinge = np.delete(corners, pair, axis=1)
        a, b = (corners[:, k] - hinge[:, 0] for k in pair)
        if hinge.shape[1] == 2:
            a, b = (np.cross(arm, hinge[:, 1] - hinge[:, 0]) for arm in (a, b))
        found.append(np.arctan2(np.linalg.norm(np.cross(a, b), axis=1), (a * b).sum(1)))
    return np.degrees(found).T


@pytest.mark.parametrize(("dimension", "angle"), [(2, "angle"), (3, "dihedral")])
def test_quality_agrees_with_numpy(tmp_path, dimension, angle):
    points = np.random.default_rng(1).random((400, 3))
    points[:, dimension:] = 0
    cells = Delaunay(points[:, :dimension]).simplices
    report, fields = survey(tmp_path, points, cells)
    ratios, degrees = radius_ratios(points[cells]), angles(points[cells])
    assert fields["radius_ratio"] == pytest.approx(ratios, abs=1e-7)
    assert fields[f"min_{angle}"] == pytest.approx(degrees.min(1), abs=1e-6)
    assert fields[f"max_{angle}"] == pytest.approx(degrees.max(1), abs=1e-6)

    quality = report["quality"]
    assert quality["histogram"] == list(np.histogram(ratios, 10, (0, 1))[0])
    assert quality["p1_radius_ratio"] == pytest.approx(np.percentile(ratios, 1, method="lower"))
    assert quality["mean_radius_ratio"] == pytest.approx(ratios.mean())
    assert quality[f"min_{angle}"] == pytest.approx(degrees.min())
    assert quality[f"max_{angle}"] == pytest.approx(degrees.max())
    slivers = set(np.flatnonzero((abs(degrees - 90) > 85).any(1)))
    found = defects(report, fields)
    assert found["slivers"] == (len(slivers), slivers)
    assert "self_crossings" not in found

    rows = [line.split() for line in pliant("info", tmp_path / "in.vtu").stdout.splitlines()]
    assert [int(row[3]) for row in rows if row[-1].startswith("#")] == quality["histogram"]
    assert ["angles", f"{degrees.min():.4g}", "to", f"{degrees.max():.4g}"] in [r[:4] for r in rows]


def test_holes_are_counted_by_their_rims(tmp_path):
    points, faces = shapes.torus()
    gone = [0, 1, 100, 300]
    report, fields = survey(tmp_path, points, np.delete(faces, gone, axis=0))
    found = defects(report, fields)
    assert found.pop("holes") == (3, set(faces[gone].ravel()))
    assert (found["boundary_edges"][0], len(found.pop("boundary_edges")[1]), found) == (10, 10, {})


def test_a_seam_has_duplicate_vertices_and_no_crossing(tmp_path):
    found = defects(*survey(tmp_path, *shapes.torus(24, 12, seam=True)))
    assert found["duplicate_vertices"] == (12, {*range(12), *range(288, 300)})
    assert set(found) == {"duplicate_vertices", "holes", "boundary_edges"}


def test_a_corner_that_pokes_through_a_face(tmp_path):
    """Its four faces go through the first of the two triangles on top of the cube."""
    points, faces = shapes.octahedron()
    tip = (0.1 * points + [0.5, -0.5, 1.05], faces)
    report, fields = survey(tmp_path, *shapes.joined(shapes.cube(), tip), ranks=2)
    crossing = {10, *(12 + np.flatnonzero((faces == 5).any(1)))}
    assert defects(report, fields) == {"self_crossings": (4, crossing)}
    assert set(np.flatnonzero(fields["any_defect"])) == crossing


def test_surfaces_that_meet_at_a_vertex(tmp_path):
    points, faces = shapes.joined(shapes.cube(0, 1), shapes.cube(1, 2))
    report, fields = survey(tmp_path, points, np.where(faces == 8, 7, faces))
    assert defects(report, fields) == {"non_manifold_vertices": (1, {7}), "unused_nodes": (1, {8})}
    assert np.array_equal(fields["any_defect"], np.isin(faces, [7, 8]).any(1))


@pytest.mark.parametrize(
    ("more", "tets", "expected"),
    [
        (-CORNER[1:], [[0, 5, 4, 6]], {"non_manifold_vertices": (1, {0})}),
        (-CORNER[1:3], [[0, 4, 5, 3]], {"non_manifold_edges": (1, {0, 1})}),
        (CORNER + 0.25, [[4, 5, 6, 7]], {"self_crossings": (3, {0, 1})}),
        ([[1, 1, 1]], [[2, 1, 3, 4]], {"inverted": (1, {1})}),
        (
            [[1, 1, 1]],
            [[1, 2, 3, 4], [0, 1, 2, 3]],
            {"duplicate": (1, {2}), "non_manifold_faces": (1, {0, 1, 2})},
        ),
        ([[0.25, 0.25, 0]], [[0, 2, 1, 4]], {"flat": (1, {1})}),
    ],
    ids=["vertex", "edge", "overlap", "inverted", "twice", "flat"],
)
def test_defects_of_a_solid(tmp_path, more, tets, expected):
    report, fields = survey(tmp_path, np.vstack([CORNER, more]), [[0, 1, 2, 3], *tets])
    assert defects(report, fields) == expected


def test_the_ends_of_a_curve(tmp_path):
    report, fields = survey(tmp_path, CORNER, [[0, 1], [1, 2], [2, 3]])
    assert defects(report, fields) == {"free_ends": (2, {0, 3})}


def test_the_fields_go_only_to_a_new_vtu_file(tmp_path):
    meshio.write(tmp_path / "a.vtu", meshio.Mesh(CORNER, [("tetra", [[0, 1, 2, 3]])]))
    for name, cause in [("b.msh", ".vtu"), ("a.vtu", "mesh itself"), ("no/b.vtu", "cannot write")]:
        assert cause in error_of("info", "a.vtu", "-o", name, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["a.vtu"]
