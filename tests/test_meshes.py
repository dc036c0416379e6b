"""`pliant info` on meshes as Gmsh and people write them."""

import json
import math
import shutil
import subprocess

import pytest
from harness import error_of, pliant

needs_gmsh = pytest.mark.skipif(not shutil.which("gmsh"), reason="gmsh is not installed")

# A 1 x 2 x 3 block. One face is in two groups, one of them reversed, and number 7 is used twice.
BLOCK = """
SetFactory("OpenCASCADE");
Box(1) = {0, 0, 0, 1, 2, 3};
Mesh.MeshSizeMax = 1;
Physical Volume("bulk") = {1};
Physical Volume(7) = {1};
Physical Surface("left side") = {1};
Physical Surface(7) = {-1, 2};
Physical Curve(30) = {1};
"""
BRICKS = (
    BLOCK
    + """
Transfinite Curve{:} = 3;
Transfinite Surface{:};
Transfinite Volume{:};
Recombine Surface{:};
"""
)
BALL = 'SetFactory("OpenCASCADE");\nSphere(1) = {0, 0, 0, 1};\nMesh.MeshSizeMax = 0.4;\n'

TET_MSH = """$MeshFormat
2.2 0 8
$EndMeshFormat
$PhysicalNames
1
3 1 "pièce"
$EndPhysicalNames
$Nodes
4
1 0 0 0
2 1.5e+00 0 0
3 0 2 0
4 0 0 4
$EndNodes
$Elements
1
1 4 2 1 1 1 2 3 4
$EndElements
"""
L_SHAPE_OBJ = """o pièce
v 2 1 0
v 1 1 0
v 1 2.0e+00 0
v 0 2 0
v 0 0 0
v 2 0 0
f 1 2 3 4 5 6
"""


def save(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def info(path, **options):
    return json.loads(pliant("info", path, "--json", **options).stdout)


def defects(report):
    return {name: count for name, count in report["defects"].items() if count}


def gmsh(folder, script, options):
    path = folder / "part.msh"
    command = ["gmsh", save(folder, "part.geo", script), *options.split(), "-o", path]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return path


def cube(corner, size, inward=False):
    """OBJ text for a cube of quadrangles."""
    lines = [
        "v " + " ".join(str(corner + size * (i >> axis & 1)) for axis in range(3)) for i in range(8)
    ]
    for face in ["0231", "4576", "0154", "2673", "0462", "1375"]:
        lines.append("f " + " ".join(str(int(i) - 8) for i in face[:: -1 if inward else 1]))
    return "\n".join(lines) + "\n"


@needs_gmsh
@pytest.mark.parametrize("extra", ["", "-save_parametric -order 2"])
@pytest.mark.parametrize("flavour", ["msh22", "msh22 -bin", "msh41", "msh41 -bin"])
def test_every_gmsh_flavour_gives_the_block(tmp_path, flavour, extra):
    report = info(gmsh(tmp_path, BLOCK, f"-3 -format {flavour} {extra}"))
    assert report["volume"] == pytest.approx(6, rel=1e-12)
    assert report["area"] == pytest.approx(22, rel=1e-12)
    assert report["bounds"] == {"min": [0, 0, 0], "max": [1, 2, 3]}
    assert report["closed"]
    assert defects(report) == {}
    assert report.get("curved_volume") == (pytest.approx(6, rel=1e-9) if extra else None)

    groups = report["group_cells"]
    assert sorted(report["groups"]) == ["30", "bulk", "left side", "surface_7", "volume_7"]
    assert groups["bulk"]["tets"] == groups["volume_7"]["tets"] == report["tets"]
    assert 0 < groups["left side"]["triangles"] < report["triangles"]
    assert groups["surface_7"]["triangles"] == report["triangles"]
    assert groups["30"]["segments"] == report["segments"] > 0


@needs_gmsh
def test_quadratic_tets_follow_a_ball(tmp_path):
    report = info(gmsh(tmp_path, BALL, "-3 -order 2"))
    assert report["curved_volume"] == pytest.approx(4 / 3 * math.pi, rel=1e-3)
    assert report["volume"] < 0.98 * report["curved_volume"]


@needs_gmsh
def test_quadrangles_of_a_surface_become_triangles(tmp_path):
    report = info(gmsh(tmp_path, BRICKS, "-2 -format msh22"))
    assert (report["vertices"], report["triangles"], report["closed"]) == (18, 16, False)
    assert report["area"] == pytest.approx(12)


@needs_gmsh
@pytest.mark.parametrize(
    ("script", "options", "cause"),
    [
        (BRICKS, "-3 -format msh22", "hexahedra with 8 nodes"),
        (BRICKS, "-3 -format msh41 -bin -order 2", "hexahedra with 27 nodes"),
        (BRICKS, "-2 -order 2", "quadrangles with 9 nodes"),
        (BLOCK, "-3 -format msh22 -bin -order 3", "tetrahedra with 20 nodes"),
        (BLOCK, "-3 -format msh40", "version 4.0"),
        (BLOCK, "-3 -format msh1", "version 1.0"),
        (BLOCK, "-3 -part 2", "partitioned"),
    ],
    ids=lambda value: "geo" if "\n" in value else value,
)
def test_what_gmsh_can_write_but_pliant_cannot_use_is_named(tmp_path, script, options, cause):
    assert cause in error_of("info", gmsh(tmp_path, script, options))


@pytest.mark.parametrize(
    ("name", "text", "size"),
    [("tet.msh", TET_MSH, {"volume": 2}), ("ell.obj", L_SHAPE_OBJ, {"area": 3})],
    ids=["msh", "obj"],
)
def test_files_as_people_save_them(tmp_path, name, text, size):
    clean = info(save(tmp_path, name, text))
    assert clean["groups"] == ["pièce"]
    assert size.items() <= clean.items()
    windows = "\ufeff" + text.replace("\n", "\r\n").rstrip()
    typed = text.replace(" ", " \t").replace("\n", " \n\n  ").replace("e+00", "D+00")
    assert info(save(tmp_path, "mon été " + name.upper(), windows)) == clean
    assert info(save(tmp_path, name, typed)) == clean
    assert "UTF-16" in error_of("info", save(tmp_path, name, text.encode("utf-16")))


def test_any_bytes_in_a_name_make_valid_json(tmp_path):
    names = b'g caf\xe9 "a\\b" \x01 \xed\xa0\x80 \xc0\xaf \xf0\x9f\x8e\xa9 \xe2\x82\n'
    report = info(save(tmp_path, "a.obj", names + cube(0, 1).encode()))
    assert report["groups"] == ["caf%E9", '"a\\b"', "%01", "%ED%A0%80", "%C0%AF", "🎩", "%E2%82"]


@pytest.mark.parametrize(
    ("text", "volume"),
    [
        (cube(1e6, 2, inward=True), 8),
        (cube(0, 3) + cube(1, 1, inward=True), 26),
        (cube(0, 3) + cube(1, 1), 26),
        (cube(0, 3) + cube(5, 1, inward=True), 28),
    ],
    ids=["far and inside out", "cavity", "cavity wound alike", "apart"],
)
def test_the_volume_within_a_closed_surface(tmp_path, text, volume):
    report = info(save(tmp_path, "a.obj", text))
    assert report["closed"]
    assert report["volume"] == pytest.approx(volume, rel=1e-12)


def test_defects_are_reported_and_not_refused(tmp_path):
    fin_and_sliver = "v 0 -1 -1\nv 0 -2 -2\nv 9 9 9\nf 1 2 9\nf 1 9 10\n"
    report = info(save(tmp_path, "a.obj", cube(0, 1) + fin_and_sliver))
    assert (report["vertices"], report["closed"], report["components"]) == (10, False, 1)
    assert defects(report) == {
        "unused_nodes": 1,
        "flat": 1,
        "holes": 1,
        "boundary_edges": 3,
        "non_manifold_edges": 1,
    }
    report = info(save(tmp_path, "a.msh", TET_MSH.replace("1 2 3 4", "2 1 3 4")))
    assert (report["volume"], defects(report)) == (2, {"inverted": 1})


def test_curves_have_a_length(tmp_path):
    report = info(save(tmp_path, "a.obj", "v 0 0 0\nv 3 0 0\nv 3 4 0\nl 1 2 3 1\n"))
    assert (report["segments"], report["length"], report["closed"]) == (3, 12, True)


def test_the_report_for_a_person(tmp_path):
    text = pliant("info", save(tmp_path, "a.msh", TET_MSH)).stdout
    rows = [" ".join(line.split()) for line in text.splitlines()]
    assert {"tets 1", "volume 2", "groups pièce: 1 tet", "defects none"} <= set(rows)


def test_many_groups_are_ordinary(tmp_path):
    parts = (f"g part{i}\nv {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf -1 -2 -3\n" for i in range(50_000))
    report = info(save(tmp_path, "a.obj", "".join(parts)))
    assert len(report["groups"]) == report["components"] == 50_000


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.msh", "", "the file is empty"),
        ("a.msh", TET_MSH[:-30], "a.msh:16: the header claims 1 elements"),
        ("a.msh", BLOCK, "not a Gmsh mesh"),
        ("a.obj", "v 0 0 0\n", "no elements or faces"),
        ("a.obj", "v 0 0 0\nf" + " 1" * 2049, "a.obj:2: the polygon has 2049 corners"),
        ("a.obj", "g" + " a" * 101, "a.obj:1: the line names more than the limit of 100"),
        ("a.STL", "solid", "a.STL:1: expected 'facet' or 'endsolid'"),
        ("a.step", "", "use one of .msh, .obj, .inp"),
    ],
    ids=range(8),
)
def test_a_bad_file_gives_one_message(tmp_path, name, content, cause):
    assert cause in error_of("info", save(tmp_path, name, content))


def test_a_missing_file_is_named(tmp_path):
    assert "absent.msh: No such file" in error_of("info", tmp_path / "absent.msh")
