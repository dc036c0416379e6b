"""The crossing checker, on folders whose answers are known."""

import itertools
import subprocess
from fractions import Fraction

import crossings
import h5py
import numpy as np
import pytest
from crossings.boxes import near_pairs
from crossings.predicates import meetings, orientation
from crossings.values import evaluate
from harness import ROOT, pliant, run, write_scene
from scenes import FLOOR, bar, free
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

TURN = Rotation.from_rotvec([0.5, 0.7, 0.2]).as_matrix()
WIDE = np.array([[-9.0, -9, 0], [9, -9, 0], [0, 9, 0]])
UPRIGHT = np.array([[0.0, 0, -1], [1, 0, 1], [0, 1, 1]])  # two of its sides pierce WIDE
CORNERS = np.array([[1.0, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1]])
FACES = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]]


def sheet(*triangles):
    points = np.vstack(triangles)
    return {"type": "shell", "mesh": "a"}, points, np.arange(len(points)).reshape(-1, 3)


def tets(*corners):
    points = np.vstack(corners)
    return {"type": "solid", "mesh": "a"}, points, np.arange(len(points)).reshape(-1, 4)


def quadratic_tets(*corners, moves=None):
    """Straight, but for the nodes of the first that are moved."""
    ends = [[0, 1, 2, 3, 0, 1, 2, 0, 1, 2], [0, 1, 2, 3, 1, 2, 0, 3, 3, 3]]
    points = np.vstack([four[np.array(ends)].mean(axis=0) for four in corners])
    for node, move in (moves or {}).items():
        points[node] += move
    return {"type": "solid", "mesh": "a"}, points, np.arange(len(points)).reshape(-1, 10)


def rod(*strands, radius=0.01, closed=False):
    points, cells, first = np.vstack(strands).astype(float), [], 0
    for strand in strands:
        cells += [
            [first + k, first + (k + 1) % len(strand)] for k in range(len(strand) - 1 + closed)
        ]
        first += len(strand)
    return {"type": "rod", "mesh": "a", "radius": radius}, points, np.array(cells)


def rigid(*corners, copies=1):
    cells = np.vstack([np.add(FACES, 4 * k) for k in range(len(corners))])
    return {"type": "rigid", "mesh": "a", "copies": [{}] * copies}, np.vstack(corners), cells


def line(start, end, segments=10):
    return np.linspace(start, end, segments + 1)


def obstacle(points=CORNERS, cells=FACES, **keys):
    return keys, points, cells


def grid(n):
    u, v = np.indices((n, n)).reshape(2, -1) / (n - 1)
    corners = np.arange(n * n).reshape(n, n)[:-1, :-1].reshape(-1, 1)
    return u, v, (corners + [0, n, n + 1, 0, n + 1, 1]).reshape(-1, 3)


@pytest.fixture
def faults(tmp_path):
    """Writes a folder of one frame, and checks it."""

    def of(scene=None, time=1, move=lambda points: points, **things):
        scene = {"bodies": {}, "obstacles": {}, **(scene or {})}
        (tmp_path / "frames").mkdir(exist_ok=True)
        paths = tmp_path / "mesh.h5", tmp_path / "frames" / "000000.h5"
        with h5py.File(paths[0], "w") as mesh, h5py.File(paths[1], "w") as frame:
            frame.attrs["time"] = time
            for name, (keys, points, cells) in things.items():
                scene["bodies" if "type" in keys else "obstacles"][name] = keys
                mesh[f"{name}/points"], mesh[f"{name}/cells"] = points, cells
                mesh[f"{name}/region"] = np.zeros(len(cells), int)
                if keys.get("type") == "rod":
                    mesh[f"{name}/radius"] = np.broadcast_to(keys["radius"], len(points))
                frame[f"{name}/position"] = move(points)
        write_scene(tmp_path, scene)
        return crossings.found(tmp_path).get(0, {})

    return of


def test_orientations_of_nearly_flat_tets_are_exact():
    random = np.random.default_rng(1)
    corners = (random.normal(size=(300, 4, 3)) * [1, 1, 0]) @ TURN
    exact = np.vectorize(Fraction)(corners)
    expected = [
        np.sign(sum(u[i] * (v[i - 2] * w[i - 1] - v[i - 1] * w[i - 2]) for i in range(3)))
        for u, v, w in exact[:, 1:] - exact[:, :1]
    ]
    assert orientation(*corners.transpose(1, 0, 2)).tolist() == expected


@pytest.mark.parametrize("sizes", [(3, 3, 3), (4, 4, 1), (4, 2, 1)])
def test_meetings_on_a_lattice_agree_with_a_linear_program(sizes):
    shear = [[1, 0, 1], [0, 1, 2], [0, 0, 1]]
    corners = 1.0 * np.random.default_rng(2).integers(sizes, size=(200, 5, 3)) @ shear
    signs, sums = np.array([1, 1, -1, -1, -1]), [[1, 1, 0, 0, 0], [0, 0, 1, 1, 1]]
    expected = [
        linprog(np.zeros(5), A_eq=[*five.T * signs, *sums], b_eq=[0, 0, 0, 1, 1]).success
        for five in corners
    ]
    assert 20 < sum(expected) < 180
    assert meetings(corners[:, :2], corners[:, 2:])[0].tolist() == expected


@pytest.mark.parametrize("reach", [0, 1.5])
@pytest.mark.parametrize("counts", [(0, 3), (1, 1), (2, 5), (64, 65), (700, 300)])
def test_near_pairs_agree_with_brute_force(counts, reach):
    random = np.random.default_rng(3)
    a, b = (1.0 * random.integers(8, size=(count, 2, 3)) for count in counts)
    gaps = np.maximum(a.min(1)[:, None] - b.max(1), b.min(1) - a.max(1)[:, None]).clip(0)
    pairs = sorted(pair for batch in near_pairs(a, b, reach) for pair in np.c_[batch].tolist())
    assert pairs == np.argwhere(np.linalg.norm(gaps, axis=2) <= reach).tolist()


def test_a_few_huge_triangles_add_only_a_few_pairs_for_each_small_one():
    u, v, triangles = grid(60)
    small = (np.c_[u, v, 0 * u] @ TURN)[triangles]
    both = np.vstack([small, [(WIDE + [0, 0, z]) @ TURN for z in (-0.1, 0.1)]])
    alone, mixed = (sum(len(i) for i, _ in near_pairs(t, t)) for t in (small, both))
    assert mixed == alone + 4 * len(small) + 4


@pytest.mark.slow
def test_a_rolled_cloth_is_clear_until_one_vertex_pokes_through_a_layer():
    u, v, triangles = grid(150)
    angle, radius = 6 * np.pi * u, 0.05 + 0.006 * u
    points = np.c_[radius * np.cos(angle), radius * np.sin(angle), v]
    assert crossings.self_crossings(points @ TURN, triangles) == 0
    points[75 * 150 + 75, :2] *= 1 + 0.0025 / 0.053
    assert crossings.self_crossings(points @ TURN, triangles) >= 6  # its own edges


def test_triangles_that_share_a_corner_may_cross():
    points = np.vstack([WIDE, [[0, 0, -1], [0, 0, 1]]])
    assert crossings.self_crossings(points, np.array([[0, 1, 2], [0, 3, 4]])) == 1
    points[3, 2] = 1e-30
    assert crossings.self_crossings(points, np.array([[0, 1, 2], [0, 3, 4]])) == 0


def test_the_scene_says_what_may_cross(faults):
    pair = {"a": sheet(WIDE), "no": sheet(UPRIGHT)}
    assert faults(**pair) == faults({"contact": {"self": False}}, **pair) == {"a crosses no": 2}
    assert faults({"contact": {"exclude": [["no", "a"]]}}, **pair) == {}
    assert faults(a=sheet(WIDE, UPRIGHT)) == {"a crosses a": 2}
    assert faults({"contact": {"self": False}}, a=sheet(WIDE, UPRIGHT)) == {}
    walls = {name: obstacle(pair[name][1], [[0, 1, 2]], mesh="a") for name in pair}
    assert faults(far=sheet(WIDE + 50), **walls) == {}


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ({}, 0),
        ({"where": "z > -2 && !(x^2 > 4)"}, 0),
        ({"where": {"box": [[-1, -1, -1], [1, 1, "2/2"]]}}, 0),
        ({"where": "x < 0.5"}, 1),
        ({"where": {"near": [0, 0, 0]}}, 2),
        ({"until": 0.5}, 2),
        ({"displacement": [0, "free", "t"]}, 2),
        ({"symmetry": [0, 0, 1]}, 2),
    ],
)
def test_only_wholly_prescribed_parts_may_cross_an_obstacle(faults, keys, count):
    wall = obstacle(WIDE, [[0, 1, 2]], mesh="a")
    found = faults({"constraints": {"hold": keys}}, a=sheet(UPRIGHT), wall=wall)
    assert sum(found.values()) == count


def test_things_may_touch_at_the_start_only(faults):
    floor = obstacle(WIDE, [[0, 1, 2]], **FLOOR["floor"])
    standing = {"a": sheet(WIDE), "b": sheet(UPRIGHT + [0, 0, 1]), "floor": floor}
    assert faults(time=0, **standing) == {}
    assert faults(time=1, **standing) == {"a touches b": 2}


def test_parts_on_the_wrong_side_of_a_closed_surface(faults):
    speck = sheet(UPRIGHT / 10)
    assert faults(a=tets(CORNERS), b=speck) == {"b lies inside a": 1}
    assert faults(a=tets(CORNERS, CORNERS / 2, CORNERS + 5)) == {"a lies inside a": 1}
    assert faults(a=tets(CORNERS), b=sheet(UPRIGHT / 10 - 0.8)) == {}
    assert faults(a=speck, b=obstacle(mesh="a")) == {"a lies inside b": 1}
    assert faults(a=speck, b=obstacle(mesh="a", inside=True)) == {}
    assert faults(a=sheet(UPRIGHT + 5), b=obstacle(mesh="a", inside=True)) == {
        "a lies outside b": 1
    }
    assert faults(a=speck, b=obstacle(cells=FACES[1:], mesh="a")) == {}
    ball = obstacle(CORNERS / 10, sphere={"center": [0, 0, 0], "radius": 0.18})
    assert faults(a=tets(CORNERS), ball=ball) == {"ball lies inside a": 1}


def test_inverted_tets_and_lost_vertices(faults):
    assert faults(a=tets(CORNERS, 5 - CORNERS)) == {"a has inverted tets": 1}
    assert faults(a=sheet(WIDE * [1, np.nan, 1])) == {"a is not finite": 3}


@pytest.mark.parametrize("node", range(4, 10))
def test_a_quadratic_tet_crosses_with_the_node_of_any_edge(faults, node):
    straight = quadratic_tets(CORNERS)
    outward = straight[1][node]  # along an axis, and as far out as any corner
    bulging = quadratic_tets(CORNERS, moves={node: 0.2 * outward})
    wall = obstacle(plane={"point": (1.1 * outward).tolist(), "normal": (-outward).tolist()})
    assert faults(a=straight, wall=wall) == {}
    assert faults(a=bulging, wall=wall) == {"a enters wall": 6}
    blade = sheet(1.1 * outward + np.roll(WIDE, abs(outward).argmax() + 1, axis=1))
    assert faults(a=bulging, b=blade) == {"a crosses b": 6}


def test_quadratic_tets_enclose_and_invert(faults):
    assert faults(a=quadratic_tets(CORNERS), b=tets(CORNERS / 9)) == {"b lies inside a": 1}
    assert faults(a=quadratic_tets(CORNERS, 5 - CORNERS)) == {"a has inverted tets": 1}
    # A node slides along its edge. At the Gauss point ahead, the Jacobian is 1 − 4 share/√5.
    for share, expected in ((0.55, None), (0.57, 1)):
        folded = quadratic_tets(CORNERS, moves={4: share * (CORNERS[1] - CORNERS[0])})
        assert faults(a=folded).get("a has inverted tets") == expected


# With how far each reaches from the origin along (1, 1, 1)/√3.
SHAPES = [
    ({"plane": {"point": [1, 0, 0], "normal": [2, 2, 2]}}, 3**-0.5),
    ({"sphere": {"center": [0, 0, 0], "radius": "1/2"}}, 0.5),
    ({"box": {"min": [-1, -1, -1], "max": [0.1, 0.2, 0.3]}}, 0.6 / 3**0.5),
    ({"capsule": {"from": [-1, 0, 0], "to": [0.3, 0, 0], "radius": 0.1}}, 0.3 / 3**0.5 + 0.1),
]


@pytest.mark.parametrize(("shape", "reach"), SHAPES)
def test_a_placed_and_moved_shape_pokes_the_middle_of_a_wide_triangle(faults, shape, reach):
    transform = {"scale": 2, "rotate": {"axis": [0, 0, 3], "degrees": 90}, "translate": [1, 2, 3]}
    thing = obstacle(**shape, transform=transform)
    for depth, expected in ((-1e-9, {}), (1e-9, {"a enters b": 1})):
        x, y, z = (30 * np.eye(3) - 10 + (reach - depth) / 3**0.5).T
        triangle = sheet(2 * np.c_[-y, x, z] + [1, 2, 3])
        assert faults(a=triangle, b=thing, move=lambda points: points @ TURN + 100) == expected


@pytest.mark.parametrize("shape", [shape for shape, _ in SHAPES])
def test_a_container_must_hold_every_corner(faults, shape):
    held, thing = UPRIGHT / 100, obstacle(**shape, inside=True)
    assert faults(a=sheet(held), b=thing) == {}
    assert faults(a=sheet(held), b=obstacle(**shape)) == {"a enters b": 1}
    assert faults(a=sheet([*held[:2], [1, 1, 1]]), b=thing) == {"a enters b": 1}


def test_a_side_of_a_triangle_cuts_an_edge_of_a_box_and_a_capsule(faults):
    box = obstacle(box={"min": [-1, -1, -5], "max": [0, 0, 5]})
    pole = obstacle(capsule={"from": [-1, -1, -5], "to": [-1, -1, 5], "radius": "sqrt(2)"})
    for thing, depth in itertools.product((box, pole), (-1e-9, 1e-9)):
        triangle = np.array([[3.0, -3, -1], [-3, 3, 1], [4, 4, 3]]) - [depth, depth, 0]
        assert bool(faults(a=sheet(triangle), b=thing)) == (depth > 0)


@pytest.mark.parametrize("inside", [False, True])
def test_a_grid_is_sampled_trilinearly(faults, tmp_path, inside):
    x, y, z = np.indices((3, 4, 5)) * np.reshape([1, 0.5, 0.25], (3, 1, 1, 1))
    with h5py.File(tmp_path / "grid.h5", "w") as file:
        file.update(distance=x * y * z - 0.5, origin=[-1, 0, 0], spacing=[1, 0.5, 0.25])
    thing = obstacle(sdf=str(tmp_path / "grid.h5"), inside=inside, transform={"scale": 2})
    for place, is_in in ((1.25 - 1e-6, True), (1.25 + 1e-6, False), (-9, False)):
        speck = sheet(2 * np.array([place - 1, 2 / 3, 0.6]) + 1e-8 * UPRIGHT)
        assert bool(faults(a=speck, b=thing)) == (is_in != inside)


def test_least_distances_between_faces_and_between_edges(faults, tmp_path):
    crosswise = np.array([[0.0, -12, -3], [0, -12, 3], [0, -20, 0]])
    faults(a=sheet(WIDE), b=sheet(UPRIGHT + [0, 0, 1.25]), c=sheet(crosswise), d=sheet(UPRIGHT))
    distances = [crossings.least_distance(tmp_path, "a", other) for other in "bcd"]
    assert distances == pytest.approx([0.25, 3, 0], abs=1e-14)


def test_a_rod_against_triangles(faults):
    assert faults(a=sheet(WIDE), b=rod(line([0, 0, -1], [0, 0, 2]))) == {"a crosses b": 1}
    assert faults(a=sheet(WIDE), b=rod(line([0, 0, 0], [0, 0, 2]))) == {"a touches b": 1}
    assert faults(a=sheet(WIDE), b=rod(line([0, 0, 1e-30], [0, 0, 2]))) == {}
    specks = rod(*(line([0, y, 0], [0.1, y, 0]) for y in (0, 0.1, 5)))
    for holder in (tets(CORNERS), rigid(CORNERS), obstacle(mesh="a")):
        assert faults(a=specks, b=holder) == {"a lies inside b": 2}


@pytest.mark.parametrize(("shape", "reach"), SHAPES)
def test_a_shape_pokes_the_middle_of_a_long_segment(faults, shape, reach):
    tip = {"box": [0.1, 0.2, 0.3], "capsule": [0.3, 0, 0]}.get(next(iter(shape)), [0, 0, 0])
    for depth, expected in ((-1e-9, {}), (1e-9, {"a enters b": 1})):
        middle = tip + (reach - depth - sum(tip) / 3**0.5) / 3**0.5 * np.ones(3)
        across = np.array([9, -9, 0])
        assert faults(a=rod([middle - across, middle + across]), b=obstacle(**shape)) == expected


def lowered(points):
    """What is at z = 1 comes down to z = 0.0149."""
    return points * [1, 1, 0.0149]


def test_rods_overlap_within_half_the_sum_of_their_radii(faults):
    along, across = line([-1, 0, 0], [1, 0, 0], 5), line([0, -1, 1], [0, 1, 1], 5)
    pair = {"a": rod(along), "b": rod(across, radius=0.02)}
    assert faults(move=lowered, **pair) == {"a overlaps b": 1}
    assert faults(move=lambda points: points * [1, 1, 0.0151], **pair) == {}
    assert faults({"contact": {"exclude": [["a", "b"]]}}, move=lowered, **pair) == {}
    both = rod(along, across, radius=0.015)
    assert faults(move=lowered, a=both) == {"a overlaps a": 1}
    assert faults({"contact": {"self": False}}, move=lowered, a=both) == {}
    assert faults(a=rod(along), b=rod(lowered(across), radius=0.02)) == {}, "they started so"


def test_a_strand_overlaps_itself_but_not_its_neighbours(faults):
    loop = [[-1, 0, 0], [1, 0, 0], [0, 1, 1], [0, -1, 1]]
    assert faults(move=lowered, a=rod(loop, radius=0.015)) == {"a overlaps a": 1}
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ring = np.c_[np.cos(angles), np.sin(angles), 0 * angles]
    assert faults(move=lambda points: points / 2, a=rod(ring, radius=0.1, closed=True)) == {}
    assert faults(move=lambda points: points / 2, a=rod(ring, radius=0.1)) != {}


def test_a_rigid_part_has_an_inside_and_never_counts_against_itself(faults):
    shifted = CORNERS + [0.3, 0.2, 0.1]
    assert faults(a=rigid(CORNERS, shifted)) == faults(a=rigid(CORNERS, CORNERS / 2)) == {}
    assert "a crosses a" in faults(a=rigid(CORNERS, shifted, copies=2))
    assert faults(a=rigid(CORNERS, CORNERS / 2, copies=2)) == {"a lies inside a": 1}
    hollow = rigid(CORNERS, CORNERS[[1, 0, 2, 3]] / 2)
    assert faults(a=hollow, b=sheet(UPRIGHT / 100)) == {}


def attached(target, where=None, bodies="a"):
    where = where or {"ends": "first"}
    return {"constraints": {b: {"body": b, "where": where, "attach": target} for b in bodies}}


ROOTED = line([0, 0, -0.005], [0, 0, 0.995])


@pytest.mark.parametrize(
    ("where", "count"),
    [
        ({"ends": "first"}, 0),
        ({"ends": "both"}, 0),
        ({"ends": "last"}, 1),
        ({"near": [0, 0, 0]}, 0),
        ({"box": [[-1, -1, -1], [1, 1, 0]]}, 0),
        ({"group": "roots"}, 0),
        ("z < 0", 0),
        ("z > 0.15", 1),
    ],
)
def test_an_attached_root_may_cross_its_target(faults, where, count):
    ball = obstacle(sphere={"center": [0, 0, -1], "radius": 1})
    for target in (sheet(WIDE), obstacle(WIDE, [[0, 1, 2]], **FLOOR["floor"]), ball):
        assert sum(faults(attached("b", where), a=rod(ROOTED), b=target).values()) == count


def test_an_attachment_excuses_nothing_else(faults):
    def bent(points):
        return np.where(points[:, 2:] > 0.9, [1, 0, -0.5], points)

    scene, hair = attached("b"), rod(ROOTED)
    floor = obstacle(WIDE, [[0, 1, 2]], **FLOOR["floor"])
    assert faults(scene, move=bent, a=hair, b=sheet(WIDE)) == {"a crosses b": 1}
    assert faults(scene, move=bent, a=hair, b=floor) == {"a enters b": 1}
    assert faults(scene, a=hair, b=sheet(WIDE), c=sheet(WIDE + [0, 0, 0.01])) == {"a crosses c": 1}
    far = sheet(WIDE, WIDE + [30, 0, 0])
    assert faults(scene, move=lambda p: p + [30 * (len(p) > 6), 0, 0], a=hair, b=far) == {
        "a crosses b": 1
    }


def test_a_rod_attached_to_a_body_may_not_lie_in_it(faults):
    on_face = -np.ones(3) / 3
    outward, inward = (line(0.99 * on_face, factor * on_face, 4) for factor in (3, -1))
    assert faults(attached("b"), a=rod(outward), b=rigid(CORNERS)) == {}
    inward[0] = 1.01 * on_face
    assert faults(attached("b"), a=rod(inward), b=rigid(CORNERS)) == {"a lies inside b": 1}
    through = rod([*outward[::-1], *inward[1:]])
    scene = attached("b", {"near": on_face.tolist()})
    assert faults(scene, a=through, b=rigid(CORNERS)) == {"a lies inside b": 1}


def test_a_target_may_dip_into_what_is_attached_to_it(faults):
    spike = rigid(CORNERS / 10 - 0.42)
    assert faults(a=tets(CORNERS), b=spike) == {"a crosses b": 3}
    assert faults(attached("b", "x + y + z < 0"), a=tets(CORNERS), b=spike) == {}


def test_things_attached_to_one_target_may_cross_where_they_touch_at_rest(faults):
    def pinched(points):
        return points * [1, 0.1, 1] if len(points) > 3 else points

    def fork(gap):
        ends = {"a": [1, 0, 1], "c": [-1, 0, 1]}
        roots = {"a": [0, 0, 0.001], "c": [0, gap, 0.001]}
        return {name: rod(line(roots[name], ends[name])) for name in ends} | {"b": sheet(WIDE)}

    assert faults(attached("b", bodies="ac"), move=pinched, **fork(0.02)) == {}
    assert faults(attached("b"), move=pinched, **fork(0.02)) == {"a overlaps c": 1}
    assert faults(attached("b", bodies="ac"), move=pinched, **fork(0.06)) == {"a overlaps c": 1}


def test_strands_come_in_order_and_have_distances(faults, tmp_path):
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    lines = line([0.5, -1, 2], [0.5, 2, 2], 1), line([5, 5, 5], [6, 6, 6])
    faults(a=rod(square, closed=True), b=rod(*lines), c=sheet(WIDE - [0, 0, 1]))
    assert [ring.tolist() for ring in crossings.strands_of(tmp_path, "a")] == [square + square[:1]]
    for strand, expected in zip(crossings.strands_of(tmp_path, "b"), lines, strict=True):
        assert strand.tolist() == expected.tolist()
    assert [crossings.least_distance(tmp_path, "b", other) for other in "ac"] == [2, 3]


def test_expressions_follow_the_manual():
    texts = ["2^3^2", "-2^2", "2^-1", "!0 + !0", "1 < 2 && 0 || 3 != 3", "max(1, 5, 2)", "acos(1)"]
    assert [evaluate(text) for text in texts] == [512, -4, 0.5, 2, 0, 5, 0]


def test_every_kind_of_obstacle_passes_through_a_sheet_in_a_run(tmp_path):
    lines = [f"v {x} {y} {z}" for x, y, z in CORNERS / 4]
    lines += [f"f {a} {b} {c}" for a, b, c in np.add(FACES, 1)]
    (tmp_path / "tet.obj").write_text("\n".join(lines) + "\n")
    pliant("sdf", "tet.obj", "--cells", 16, "-o", "tet.h5", cwd=tmp_path)
    shapes = {
        "ball": {"sphere": {"center": [0, 0, 0], "radius": 0.1}},
        "brick": {"box": {"min": [-0.1] * 3, "max": [0.1] * 3}},
        "pill": {"capsule": {"from": [0, -0.1, 0], "to": [0, 0.1, 0], "radius": 0.01}},
        "tet": {"mesh": "tet.obj"},
        "rock": {"sdf": "tet.h5"},
        "bin": {"sphere": {"center": [0, 0, 0], "radius": 1}, "inside": True},
    }
    # At t = 1, the quarter turn about x has brought each to the middle of the sheet.
    placing = {
        "transform": {"translate": [0.5, 0.1, -5]},
        "motion": {"rotate": {"axis": [1, 0, 0], "center": [0, 2.6, -2.5], "degrees": "-90 * t"}},
    }
    obstacles = {name: shape | placing for name, shape in shapes.items()}
    # Of this one, only the top collides, and that stays above the sheet.
    lid = {"box": {"min": [0.41, 0.03, -1], "max": [0.63, 0.17, 1], "cells": [1, 1, 1]}}
    obstacles["lid"] = {"mesh": lid, "where": "z > 0"}
    scene = free(bar("discrete-shell"), obstacles=obstacles, time={"step": 1, "end": 2})
    found = crossings.found(run(tmp_path, scene | {"output": {"every": 1}}).folder)
    entered = {f"bar enters {name}" for name in ("ball", "brick", "pill", "rock")}
    assert found[0] == found[2] == {"bar enters bin": 60}
    assert found[1].keys() - {"bar touches tet"} == {"bar crosses tet", *entered}


def test_a_run_with_attachments_is_clear_only_thanks_to_them(tmp_path):
    material = {
        "model": "elastic-rod",
        "young": 1e8,
        "poisson": 0.3,
        "density": 1e3,
        "radius": 0.01,
    }
    curve = {"points": [0.01, 0.02, "1.002 - 0.504 * s"], "segments": 10}
    box = {"min": [-0.1, -0.1, 0.3], "max": [0.1, 0.1, 0.5], "cells": [1, 1, 1]}
    scene = {
        "gravity": [1, 0, -10],
        "bodies": {
            "rope": {"type": "rod", "mesh": {"curve": curve}, "material": material},
            "bob": {"type": "rigid", "mesh": {"box": box}, "material": {"density": 100}},
        },
        "obstacles": {"roof": {"plane": {"point": [0, 0, 1], "normal": [0, 0, -1]}}},
        "constraints": {
            "top": {"body": "rope", "where": {"ends": "first"}, "attach": "roof"},
            "tie": {"body": "rope", "where": {"ends": "last"}, "attach": "bob", "clamp": True},
        },
        "time": {"step": 0.02, "end": 0.1},
    }
    folder = run(tmp_path, scene).folder
    assert crossings.found(folder) == {}
    write_scene(folder, scene | {"constraints": {}})
    assert crossings.found(folder)[1] == {"rope crosses bob": 1, "rope enters roof": 1}


def test_the_command_follows_a_block_through_a_sheet_and_into_the_floor(tmp_path):
    block = bar(transform={"translate": [0.013, 0.017, 0.55]}, initial={"velocity": [0, 0, -1]})
    scene = free(block, obstacles=FLOOR, time={"step": 0.2, "end": 0.6})
    scene["bodies"]["sheet"] = bar("discrete-shell", transform={"translate": [0, 0, 0.4]})
    scene["output"] = {"every": 0.2}
    folder = run(tmp_path, scene).folder.rename(tmp_path / "-my $results 'é'")
    found = {frame: list(faults) for frame, faults in crossings.found(folder).items()}
    assert found == {1: ["bar crosses sheet"], 3: ["bar enters floor"]}
    assert crossings.least_distance(folder, "bar", "sheet", 2) == pytest.approx(0.05)

    def command():
        words = [ROOT / "jobs" / "crossings", "--", folder.name]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    process = command()
    assert process.returncode == 1
    assert "000002.h5: 0\n" in process.stdout and "2 of 4 frames have" in process.stdout
    for frame in (1, 3):
        (folder / "frames" / f"00000{frame}.h5").unlink()
    assert command().returncode == 0
    (folder / "frames" / "000002.h5").write_text("cut off")
    process = command()
    assert process.returncode == 2
    assert process.stderr.startswith("error: cannot check") and process.stderr.count("\n") == 1
