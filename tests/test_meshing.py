"""The meshes that `pliant mesh` makes, measured from its files alone."""

import json
import re

import meshio
import numpy as np
import pytest
import shapes
from harness import error_of, pliant
from scipy.spatial.transform import Rotation
from tet_measures import genera, shapes_of, skin_of

SLANT = Rotation.from_rotvec([0.3, 0.5, 0.7]).as_matrix()
# A flange with a bore and a chamfer, in the long thin triangles of a CAD program.
FLANGE = [(0.4, 0), (1.5, 0), (1.5, 0.4), (0.9, 0.4), (0.9, 1.2), (0.7, 1.4), (0.4, 1.4)]


class Filled:
    def __init__(self, folder, surface, vertices, *options, groups=None, **how):
        source = shapes.write_obj(folder / "surface.obj", *surface, groups)
        self.path = folder / "filled.msh"
        self.log = pliant("mesh", source, "--vertices", vertices, *options, "-o", self.path, **how)
        self.mesh = meshio.read(self.path, "gmsh")
        self.points, self.tets = self.mesh.points, self.mesh.cells_dict["tetra"]
        self.shapes, self.skin = shapes_of(self.points, self.tets), skin_of(self.tets)
        self.on_skin = self.points[np.unique(self.skin)]
        assert len(np.unique(self.tets)) == len(self.points) == vertices
        assert self.shapes.volumes.min() > 0
        assert genera(self.skin) == genera(surface[1])
        self.volume = self.shapes.volumes.sum()

    def assert_good(self, least_angle=15):
        assert self.shapes.ratios.mean() >= 0.85
        assert np.percentile(self.shapes.ratios, 1) >= 0.5
        assert self.shapes.angles.min() >= least_angle
        assert "radius ratio" not in self.log.stderr

    def turns_along(self, radius, z):
        """How far round the axis the skin's edges go that lie on a circle of 120 corners."""
        off = abs(np.hypot(*self.points.T[:2]) / radius - 1)
        is_on = (self.points[:, 2] == z) & (off < 1.01 * (1 - np.cos(np.pi / 120)))
        edges = np.unique(np.sort(self.skin[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
        ends = self.points[edges[is_on[edges].all(axis=1)]] @ [1, 1j, 0]
        return abs(np.angle(ends[:, 0] / ends[:, 1])).sum() / (2 * np.pi)


def refusal(folder, surface, vertices=500):
    source = shapes.write_obj(folder / "surface.obj", *surface)
    message = error_of("mesh", source, "--vertices", vertices, "-q", "-o", folder / "no.msh")
    assert "surface.obj" in message
    assert not (folder / "no.msh").exists()
    return message


def test_a_torus_is_filled_with_round_tets(tmp_path):
    surface = shapes.torus(64, 32)
    filled = Filled(tmp_path, surface, 2000)
    filled.assert_good()
    assert not filled.log.stderr
    assert filled.volume == pytest.approx(shapes.volume(*surface), rel=0.005)
    x, y, z = filled.on_skin.T
    assert np.hypot(np.hypot(x, y) - 1, z) == pytest.approx(0.4, abs=0.01)


def test_a_cavity_stays_empty_and_a_ball_within_it_is_filled(tmp_path):
    outer, cavity, core = (shapes.sphere(radius) for radius in (1, 0.6, 0.3))
    filled = Filled(tmp_path, shapes.joined(outer, cavity, core), 3000)
    filled.assert_good()
    assert filled.volume == pytest.approx(shapes.volume(*outer) * (1 - 0.6**3 + 0.3**3), rel=0.005)
    radii = np.linalg.norm(filled.points[filled.tets].mean(axis=1), axis=1)
    assert radii.min() < 0.3
    assert not np.any((radii > 0.3) & (radii < 0.6))


def test_small_pieces_and_narrow_gaps_survive(tmp_path):
    pieces = [shapes.cube(0, 1), shapes.cube([1.002, 0.1, 0.1], [2, 0.9, 0.9])]
    filled = Filled(tmp_path, shapes.joined(*pieces, shapes.sphere(0.03, [0.5, 0.5, 1.1], 8)), 1500)
    assert filled.volume == pytest.approx(1 + 0.998 * 0.64, rel=1e-3)
    in_ball = filled.points[filled.tets, 2].min(axis=1) > 1
    share = filled.shapes.volumes[in_ball].sum() / shapes.volume(*shapes.sphere(0.03, 0, 8))
    assert share > 0.75
    assert (f"keeps {100 * share:.0f} % of its own" in filled.log.stderr) == (share < 0.9)


def test_the_creases_and_plane_faces_of_a_turned_part_are_exact(tmp_path):
    surface = shapes.turned(FLANGE, 120, closed=True)
    filled = Filled(tmp_path, surface, 3000)
    filled.assert_good()
    assert filled.volume == pytest.approx(shapes.volume(*surface), rel=0.005)
    for radius, z in FLANGE:
        assert filled.turns_along(radius, z) == pytest.approx(1)
    floor = filled.points[filled.skin[(filled.points[filled.skin, 2] == 0).all(axis=1)]]
    area = -np.cross(floor[:, 1] - floor[:, 0], floor[:, 2] - floor[:, 0])[:, 2].sum() / 2
    assert area == pytest.approx(np.pi * (1.5**2 - 0.4**2), rel=0.01)


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-6, 0), (1e3, 1e7)])
def test_a_slanted_box_keeps_its_corners_in_any_units(tmp_path, scale, offset):
    points, faces = shapes.cube([0, 0, 0], [2, 1, 1])
    corners = scale * points @ SLANT + offset
    filled = Filled(tmp_path, (corners, faces), 600)
    filled.assert_good()
    assert filled.volume == pytest.approx(2 * scale**3, rel=1e-9)
    assert {tuple(p) for p in corners} <= {tuple(p) for p in filled.points}


def test_a_cone_keeps_its_tip_and_a_prism_its_shallow_edges(tmp_path):
    cone = shapes.turned([(0, 0), (1, 0), (0, 2)], 90)
    assert [0, 0, 2] in Filled(tmp_path, cone, 400).points.tolist()
    prism = shapes.turned([(0, 0), (1, 0), (1, 2), (0, 2)], 12)  # its sides meet at 30°
    assert Filled(tmp_path, prism, 1500).volume == pytest.approx(6, rel=1e-12)


def test_a_drill_point_keeps_its_tip(tmp_path):
    drill = shapes.turned([(0, 0), (1, 0), (1, 2), (0, 2.6)], 90)  # of 118°
    assert [0, 0, 2.6] in Filled(tmp_path, drill, 400).points.tolist()


def test_a_small_fillet_leaves_no_teeth_and_the_plane_beside_it_whole(tmp_path):
    arc = [(0.98 + 0.02 * np.sin(a), 0.02 - 0.02 * np.cos(a)) for a in np.linspace(0, np.pi / 2, 7)]
    surface = shapes.turned([(0, 0), *arc, (1, 1), (0, 1)], 120)
    filled = Filled(tmp_path, surface, 2500)
    assert filled.points[:, 2].min() == 0
    assert filled.turns_along(0.98, 0) == pytest.approx(1)
    middles = filled.points[filled.skin].mean(axis=1)
    distance = shapes.from_surface(middles[middles[:, 2] < 0.1], *surface).max()
    assert distance < 0.02  # the radius of the fillet
    assert distance <= 1.01 * float(re.search(r"skin is within (\S+)", filled.log.stdout)[1]) < 0.02


def test_a_thin_pin_keeps_its_girth(tmp_path):
    surface = shapes.turned([(0, 0), (1, 0), (1, 2), (0.02, 2), (0.02, 2.3), (0, 2.3)], 48)
    filled = Filled(tmp_path, surface, 2500)
    in_pin = filled.points[filled.tets, 2].mean(axis=1) > 2
    assert filled.shapes.volumes[in_pin].sum() == pytest.approx(np.pi * 0.02**2 * 0.3, rel=0.1)


def test_a_curved_gap_is_never_closed_in_silence(tmp_path):
    pin = shapes.turned([(0, 0.1), (0.98, 0.1), (0.98, 0.9), (0, 0.9)], 96)
    bush = shapes.turned([(1, 0), (1.5, 0), (1.5, 1), (1, 1)], 96, closed=True)
    message = refusal(tmp_path, shapes.joined(pin, bush), 100)
    needed = int(re.search(r"needs about (\d+)", message)[1])
    filled = Filled(tmp_path, shapes.joined(pin, bush), needed)
    assert (
        json.loads(pliant("info", filled.path, "--json").stdout)["defects"]["self_crossings"] == 0
    )


def test_cracks_of_round_off_are_closed(tmp_path):
    points, faces = shapes.cube(0, 1)
    soup = points[faces].reshape(-1, 3) + 1e-7 * np.random.default_rng(0).random((36, 3))
    source = shapes.write_obj(tmp_path / "soup.obj", soup, np.arange(36).reshape(-1, 3))
    pliant("mesh", source, "--vertices", 100, "-o", tmp_path / "a.vtu")
    mesh = meshio.read(tmp_path / "a.vtu")
    assert shapes_of(mesh.points, mesh.cells_dict["tetra"]).volumes.sum() == pytest.approx(1)


def test_the_crease_angle_decides_what_is_rounded(tmp_path):
    def corners_kept(*options):
        filled = Filled(tmp_path, shapes.octahedron(), 300, *options)
        return np.sum(np.abs(filled.points).max(axis=1) == 1)

    assert corners_kept() == 6
    assert corners_kept("--crease", 180) < 6


def test_the_bumps_of_a_scan_are_not_creases(tmp_path):
    points, faces = shapes.torus(120, 48)
    outward = points - points * [1, 1, 0] / np.hypot(*points.T[:2])[:, None]
    rough = points + 0.03 * outward * np.random.default_rng(1).standard_normal((len(points), 1))
    filled = Filled(tmp_path, (rough, faces), 1500)
    filled.assert_good(least_angle=20)
    assert filled.volume == pytest.approx(shapes.volume(rough, faces), rel=0.01)


def test_a_flat_triangle_at_a_t_junction_hides_no_crease(tmp_path):
    points, faces = shapes.cube(0, 1)
    a, b, c = faces[0]
    points = np.vstack([points, (points[a] + points[b]) / 2])
    faces = np.vstack([[[a, 8, c], [8, b, c], [a, b, 8]], faces[1:]])
    assert Filled(tmp_path, (points, faces), 300).volume == pytest.approx(1, rel=1e-12)


def test_groups_keep_their_borders_even_within_a_plane(tmp_path):
    groups = {0: "walls", 10: "lid half", 11: "lid"}  # the top's two triangles
    filled = Filled(tmp_path, shapes.cube(0, 1), 500, groups=groups)
    triangles = filled.points[filled.mesh.cells_dict["triangle"]]
    areas = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
    sets = {
        name: cells["triangle"]
        for name, cells in filled.mesh.cell_sets_dict.items()
        if "triangle" in cells
    }
    assert np.linalg.norm(areas[sets["walls"]], axis=1).sum() == pytest.approx(5)
    assert areas[sets["lid"]].sum(axis=0) == pytest.approx([0, 0, 1])
    assert areas[sets["half"]].sum(axis=0) == pytest.approx([0, 0, 0.5])


def test_gradation_makes_the_inside_coarser_than_the_skin(tmp_path):
    def growth(gradation):
        filled = Filled(tmp_path, shapes.sphere(), 2500, "--gradation", gradation)
        filled.assert_good()
        radii = np.linalg.norm(filled.points[filled.tets].mean(axis=1), axis=1)
        volumes = filled.shapes.volumes
        return np.cbrt(volumes[radii < 0.4].mean() / volumes[radii > 0.85].mean())

    # Sizes go as 1 + K (1 − r), and the two regions lie at r = 0.3 and 0.93.
    assert growth(0) == pytest.approx(1, abs=0.1)
    assert growth(2) == pytest.approx(2.4 / 1.14, rel=0.25)


def test_thin_parts_get_smaller_tets(tmp_path):
    profile = [(0, 0), (1, 0), (1, 2), (0.2, 2), (0.2, 4), (0, 4)]
    filled = Filled(tmp_path, shapes.turned(profile, 60), 2500)
    filled.assert_good()
    z, volumes = filled.points[filled.tets, 2].mean(axis=1), filled.shapes.volumes
    assert np.cbrt(volumes[z < 1].mean() / volumes[z > 2.5].mean()) > 3


def test_a_wall_with_no_room_inside_gets_all_its_vertices(tmp_path):
    points, faces = shapes.cube([0, 0, 0], [1, 1, 0.03])
    filled = Filled(tmp_path, (points @ SLANT, faces), 1000)
    assert filled.volume == pytest.approx(0.03, rel=1e-9)
    assert filled.shapes.angles.min() > 15


def test_only_the_seed_changes_the_mesh(tmp_path):
    def text(*options, **how):
        return Filled(tmp_path, shapes.torus(), 5000, *options, **how).path.read_bytes()

    assert text(threads=1) == text(threads=3) != text("--seed", 7)


@pytest.mark.parametrize("vertices", [1, 12])
def test_too_few_vertices_are_told_a_number_that_works(tmp_path, vertices):
    needed = int(
        re.search(r"too few.*needs about (\d+)", refusal(tmp_path, shapes.torus(), vertices))[1]
    )
    assert needed < 300
    assert Filled(tmp_path, shapes.torus(), needed).volume == pytest.approx(2.98, rel=0.05)


def test_a_box_needs_only_its_corners(tmp_path):
    assert Filled(tmp_path, shapes.cube(0, 1), 8).volume == pytest.approx(1)
    assert "needs about 8" in refusal(tmp_path, shapes.cube(0, 1), 5)


def test_a_surface_without_one_inside_is_refused_with_the_place(tmp_path):
    points, faces = shapes.cube(0, 1)
    assert "1 hole: 4 edges at (0.5, 0.5, 1)" in refusal(tmp_path, (points, faces[:-2]))
    overlapping = shapes.joined((points, faces), shapes.cube(0.5, 1.5))
    assert re.search(r"crosses or touches itself.* at \(", refusal(tmp_path, overlapping))

    def welded(other):
        both, triangles = shapes.joined((points, faces), other)
        unique, number = np.unique(both, axis=0, return_inverse=True)
        return unique, number.ravel()[triangles]

    assert "1 point: (1, 1, 1)" in refusal(tmp_path, welded(shapes.cube(1, 2)))
    assert "1 edge: (1, 1, 0.5)" in refusal(tmp_path, welded(shapes.cube([1, 1, 0], [2, 2, 1])))


@pytest.mark.parametrize("seed", range(6))
def test_any_turned_outline_is_filled_whole(tmp_path, seed):
    random = np.random.default_rng(seed)
    angles = 2 * np.pi * (np.arange(7) + 0.5 * random.random(7)) / 7
    outline = random.uniform(0.4, 1, (7, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
    points, faces = shapes.turned(outline + np.array([1.5, 0]), random.integers(3, 40), closed=True)
    surface = points @ Rotation.random(random_state=seed).as_matrix(), faces
    filled = Filled(tmp_path, surface, 1500, "--gradation", random.uniform(0, 3))
    assert filled.volume == pytest.approx(shapes.volume(*surface), rel=0.01)
    assert filled.shapes.ratios.mean() > 0.8
