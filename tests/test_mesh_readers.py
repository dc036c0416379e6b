"""The formats of other programs, as those write them, and `pliant convert`."""

import itertools
import json
import locale
import os
import resource
import shutil
import struct
import subprocess
import zlib

import meshio
import numpy as np
import pytest
from harness import check, error_of, pliant
from numpy.testing import assert_allclose, assert_array_equal
from scenes import MATERIALS
from shapes import cube, write_obj
from test_meshes import BALL, BLOCK, needs_gmsh

POINTS, SKIN = cube([0, 0, 0], [1, 2, 3])
TETS = np.array([np.cumsum([0, *steps]) for steps in itertools.permutations([1, 2, 4])])
SOLID = {"vertices": 8, "tets": 6, "volume": pytest.approx(6), "area": pytest.approx(22)}
SURFACE = {**SOLID, "tets": 0, "triangles": 12, "closed": True}


def info(path, expected=None):
    found = json.loads(pliant("info", path, "--json").stdout)
    assert {key: found[key] for key in expected or {}} == (expected or {}), path
    return found


def cells_in(found, kind):
    return {name: cells[kind] for name, cells in found["group_cells"].items() if cells.get(kind)}


def gmsh(folder, geometry, name, *options):
    (folder / "shape.geo").write_text(geometry)
    command = ["gmsh", "-3", "shape.geo", "-o", name, *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / name


@needs_gmsh
def test_curved_tets_are_the_same_in_all_that_gmsh_writes(tmp_path):
    own = info(gmsh(tmp_path, BALL, "ball.msh", "-order", "2"))
    expected = {"tets": own["tets"], "curved_volume": pytest.approx(own["curved_volume"])}
    for name, *options in (["a.inp"], ["a.vtk"], ["b.vtk", "-bin"], ["a.mesh"]):
        info(gmsh(tmp_path, BALL, name, "-order", "2", *options), expected)
    for name in ("again.msh", "again.vtu"):
        pliant("convert", tmp_path / "ball.msh", "-o", tmp_path / name)
        info(tmp_path / name, expected)


@needs_gmsh
def test_groups_survive_conversion_and_other_programs_read_the_result(tmp_path):
    own = info(gmsh(tmp_path, BLOCK + 'Physical Point("<a> & b") = {1, 2};', "block.msh"))
    for name in ("a.msh", "a.vtu", "a.obj"):
        pliant("convert", tmp_path / "block.msh", "-o", tmp_path / name)
    gmsh_again = ["gmsh", "a.msh", "-save", "-o", "b.msh"]
    subprocess.run(gmsh_again, cwd=tmp_path, check=True, capture_output=True)
    for name in ("a.msh", "a.vtu", "b.msh"):
        info(tmp_path / name, {key: own[key] for key in ("tets", "group_cells")})
    skin = info(tmp_path / "a.obj", {"closed": True, "volume": pytest.approx(6)})
    assert cells_in(skin, "triangles")["left_side"] == cells_in(own, "triangles")["left side"]
    grid = meshio.read(tmp_path / "a.vtu")
    assert sum(block.sum() for block in grid.cell_data["<a> & b"]) == 2
    assert "mesh itself" in error_of("convert", tmp_path / "a.msh", "-o", tmp_path / "a.msh")
    assert ".msh, .obj, .vtu" in error_of("convert", tmp_path / "a.msh", "-o", tmp_path / "a.stl")


MESHIO_SOLIDS = {
    "text.vtk": {"binary": False},
    "binary.vtk": {"binary": True},
    "old.vtk": {"file_format": "vtk42", "binary": True},
    "text.vtu": {"binary": False},
    "plain.vtu": {"compression": None},
    "zlib.vtu": {"compression": "zlib"},
    "lzma.vtu": {"compression": "lzma", "header_type": "UInt64"},
    "a.mesh": {},
    "a.meshb": {},
    "a.node": {},
    "a.inp": {},
}


@pytest.mark.parametrize("name", MESHIO_SOLIDS)
def test_solids_from_meshio(tmp_path, name):
    marks = {"part": [np.array([3, 3, 3, 3, 5, 5])]}
    meshio.Mesh(POINTS, [("tetra", TETS)], cell_data=marks).write(
        tmp_path / name, **MESHIO_SOLIDS[name]
    )
    groups = cells_in(info(tmp_path / name, SOLID), "tets")
    prefix = "part_" if ".vt" in name else ""
    assert groups == ({} if name == "a.inp" else {f"{prefix}3": 4, f"{prefix}5": 2})


@pytest.mark.parametrize("extension", ["stl", "ply"])
@pytest.mark.parametrize("binary", [False, True])
def test_surfaces_from_meshio(tmp_path, extension, binary):
    path = tmp_path / f"a.{extension}"
    meshio.Mesh(POINTS, [("triangle", SKIN.astype(np.int32))]).write(path, binary=binary)
    if binary and extension == "stl":
        path.write_bytes(b"solid " + path.read_bytes()[6:])
    info(path, SURFACE)


@pytest.fixture
def own_locale():
    """VTK changes the process's."""
    before = locale.setlocale(locale.LC_ALL)
    yield
    locale.setlocale(locale.LC_ALL, before)


@pytest.mark.usefixtures("own_locale")
def test_every_flavour_that_vtk_writes(tmp_path):
    xml, legacy, core = (
        pytest.importorskip(f"vtkmodules.{name}")
        for name in ("vtkIOXML", "vtkIOLegacy", "vtkCommonCore")
    )
    data = {"cell_data": {"part": [np.arange(6) // 3]}, "point_data": {"speed": POINTS}}
    meshio.Mesh(POINTS, [("tetra", TETS)], **data).write(tmp_path / "start.vtu")
    pliant("convert", tmp_path / "start.vtu", "-o", tmp_path / "ours.vtu")
    grids = []
    for name in ("start.vtu", "ours.vtu"):
        reader = xml.vtkXMLUnstructuredGridReader()
        reader.SetFileName(str(tmp_path / name))
        reader.Update()
        grids.append(reader.GetOutput())
    assert grids[1].GetNumberOfCells() == 6
    note = core.vtkStringArray()
    note.SetName("note")
    note.InsertNextValue("two words")
    grids[0].GetFieldData().AddArray(note)
    grids[0].GetPoints().GetData().GetRange(-1)  # which gives it metadata
    flavours = {
        "1.vtu": "DataModeToAscii",
        "2.vtu": "DataModeToBinary CompressorTypeToNone ByteOrderToBigEndian",
        "3.vtu": "DataModeToAppended CompressorTypeToLZ4 HeaderTypeToUInt64",
        "4.vtu": "DataModeToAppended CompressorTypeToNone",
        "5.vtu": "DataModeToBinary CompressorTypeToLZMA",
        "6.vtk": "FileTypeToASCII",
        "7.vtk": "FileTypeToBinary",
    }
    for name, settings in flavours.items():
        is_xml = name.endswith("vtu")
        writer = (
            xml.vtkXMLUnstructuredGridWriter() if is_xml else legacy.vtkUnstructuredGridWriter()
        )
        for setting in settings.split():
            getattr(writer, f"Set{setting}")()
        writer.SetInputData(grids[0])
        writer.SetFileName(str(tmp_path / name))
        writer.Write()
        assert cells_in(info(tmp_path / name, SOLID), "tets") == {"part_0": 3, "part_1": 3}


@pytest.mark.skipif(not shutil.which("tetgen"), reason="TetGen is not installed")
@pytest.mark.parametrize("switches", ["-pA", "-pzAo2a0.5", "-pAgk"])
def test_what_tetgen_writes(tmp_path, switches):
    nodes = [f"{k} {x} {y} {z}" for k, (x, y, z) in enumerate(POINTS, 1)]
    facets = [f"1 0 {1 + (k >= 10)}\n3 {a} {b} {c}" for k, (a, b, c) in enumerate(SKIN + 1)]
    (tmp_path / "a.poly").write_text(
        "\n".join(["8 3 0 0", *nodes, "12 1", *facets, "0\n1\n1 .5 1 1 7 -1\n"])
    )
    subprocess.run(["tetgen", switches, "a.poly"], cwd=tmp_path, check=True, capture_output=True)
    for name in ["a.1.ele", *["a.1.mesh", "a.1.vtk"] * ("g" in switches)]:
        found = info(tmp_path / name, {"volume": pytest.approx(6)})
        assert list(cells_in(found, "tets").values()) == [found["tets"]]
    found = info(tmp_path / "a.1.node")
    assert found.get("curved_volume", 6) == pytest.approx(6)
    assert set(found["groups"]) == {"1", "2", "7"}


PART = """*Node
1, 0., 0., 0.
2, 1., 0., 0.
3, 0., 1., 0.
4, 0., 0., 1.D0
5, 1, 1, 1
*Element, type=C3D4H,
  elset=all
7, 1, 2,
 3, 4
8, 2, 3, 4, 5
*Element, type=MASS
9, 1
"""
ASSEMBLY = """*Heading
a job, with a comma
** *Node in a comment
*Part, name=Wedge
*INCLUDE, input=parts\\wedge.txt
*Nset, nset=Base, generate
1, 3
*End Part
*Assembly, name=Assembly
*Instance, name=Left, part=WEDGE
*End Instance
*Instance, name=Right, part=Wedge
 5., 0., 0.
 5., 0., 0., 5., 0., 1., 90.
*End Instance
*Nset, nset="the floor", instance=Right
base,
*Elset, elset="the floor", instance=Right
7,
*Nset, nset=tips
Left.5, right.5
*Surface, type=ELEMENT, name=Sole
Left.7, S1
Right.all, S3
*End Assembly
*Step
*Node Print
U
"""


def test_deck_with_parts_instances_includes_sets_and_surfaces(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "wedge.txt").write_text(PART)
    (tmp_path / "a.inp").write_text(ASSEMBLY)
    found = info(tmp_path / "a.inp", {"tets": 4, "triangles": 0, "volume": pytest.approx(1)})
    assert_allclose(list(found["bounds"].values()), [[0, 0, 0], [5, 1, 1]], atol=1e-15)
    sets = {"Base": 6, "Left.Base": 3, "Right.Base": 3, "the floor": 3, "tips": 2}
    assert cells_in(found, "points") == sets
    halves = dict.fromkeys(["Left", "Right", "Left.all", "Right.all"], 2)
    assert cells_in(found, "tets") == {"all": 4, **halves, "the floor.elements": 1}
    scene = {
        "bodies": {"b": {"type": "solid", "mesh": "a.inp", "material": MATERIALS["linear"]}},
        "constraints": {"held": {"where": {"group": "the floor"}}},
        "loads": {"push": {"where": {"group": "Sole"}, "pressure": 1}},
        "time": {"step": 1, "end": 1},
    }
    (tmp_path / "a.inp").write_text(ASSEMBLY.replace("Right.all, S3\n", ""))
    facts = check(tmp_path, scene)
    assert facts["constraints"]["held"]["vertices"] == 3
    assert_allclose(facts["loads"]["push"]["total"], [0, 0, 0.5], atol=1e-15)


def test_ply_keeps_its_texture_through_obj(tmp_path):
    header = "ply\nformat binary_big_endian 1.0\nelement vertex 4\n{}element face 1\n{}end_header\n"
    lists = "property list uchar int vertex_index\nproperty list uchar float texcoord\n"
    corners = np.array([[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0]])
    text = header.format("".join(f"property short {axis}\n" for axis in "xyz"), lists)
    face = struct.pack(">B4iB8f", 4, 0, 1, 2, 3, 8, *(corners[:, :2] / 2).ravel())
    (tmp_path / "a.ply").write_bytes(text.encode() + corners.astype(">i2").tobytes() + face)
    pliant("convert", tmp_path / "a.ply", "-o", tmp_path / "a.obj")
    rows = [line.split() for line in (tmp_path / "a.obj").read_text().splitlines()]
    uv = np.array([row[1:] for row in rows if row[0] == "vt"], float)
    used = [int(word.split("/")[0]) - 1 for row in rows if row[0] == "f" for word in row[1:]]
    assert_array_equal(2 * uv, corners[used, :2])


@pytest.mark.parametrize("extension", ["inp", "vtk", "vtu", "mesh", "stl", "ply", "msh"])
def test_text_as_people_save_it(tmp_path, extension):
    clean, is_surface = tmp_path / f"a.{extension}", extension in ("stl", "ply")
    options = {} if extension in ("inp", "mesh") else {"binary": False}
    cells = ("triangle", SKIN.astype(np.int32)) if is_surface else ("tetra", TETS)
    options |= {"file_format": "gmsh"} if extension == "msh" else {}
    meshio.Mesh(POINTS, [cells]).write(clean, **options)
    comment = {"inp": "** 1 2\r\n", "vtu": ""}.get(extension, "# 1 2\r\n")
    text = clean.read_text().replace("e+", "D+").replace("\n", f" \t\r\n\r\n{comment}")
    saved = tmp_path / f"pièce n° 1.{extension.upper()}"
    saved.write_bytes(b"\xef\xbb\xbf" + text.encode())
    assert info(saved) == info(clean)


def vtu(points, data, compressor="ZLib"):
    head = f"""<VTKFile type="UnstructuredGrid" compressor="vtk{compressor}DataCompressor">
<UnstructuredGrid><Piece NumberOfPoints="{points}" NumberOfCells="0"><Points>
<DataArray type="Float64" format="appended" offset="0"/></Points></Piece>
</UnstructuredGrid><AppendedData encoding="raw">_"""
    return head.encode() + data


ZEROS = zlib.compress(bytes(2400))
TET = "*NODE\n1,0,0,0\n2,1,0,0\n3,0,1,0\n4,0,0,1\n*ELEMENT,TYPE=C3D4\n1,1,2,3,4\n"
LEGACY = "# vtk DataFile Version 3.0\n\nASCII\nDATASET UNSTRUCTURED_GRID\n"
PLY = "ply\nformat ascii 1.0\nelement {}\nproperty {}\nend_header\n{}\n"
GMSH = "$MeshFormat\n{} 0 8\n$EndMeshFormat\n${}\n"
BOMB = struct.pack("<4I", 1, 24 * 10**8, 0, len(ZEROS)) + ZEROS
MANY, CLAIM = 99_999_999, "the header claims 99999999"
INSTANCES = "".join(f"*INSTANCE,NAME={k},PART=a\n*END INSTANCE\n" for k in range(10**4))
NODES = "".join(f"{k}\n" for k in range(10**4))
BAD_FILES = {
    **{f"{name}.vtu": (vtu(10**8, BOMB, name), "2000 to 1") for name in ("ZLib", "LZ4", "LZMA")},
    "nodes.msh": (GMSH.format(2.2, f"Nodes\n{MANY}"), CLAIM),
    "block.msh": (GMSH.format(4.1, f"Nodes\n1 1 1 1\n0 1 0 {MANY}"), CLAIM),
    "count.node": (f"{MANY} 3 0 0", CLAIM),
    "count.mesh": (f"MeshVersionFormatted 1\nTetrahedra {MANY}", CLAIM),
    "count.meshb": (struct.pack("<5i", 1, 2, 4, 0, MANY), CLAIM),
    "count.stl": (bytes(80) + struct.pack("<I", MANY), CLAIM),
    "count.ply": (PLY.format(f"vertex {MANY}", "float x", 0), CLAIM),
    "list.ply": (PLY.format("face 1", "list int int vertex_indices", MANY), CLAIM),
    "copies.inp": (f"*PART,NAME=a\n*NODE\n{NODES}*END PART\n{INSTANCES}", "lines in all"),
    "more.ply": (PLY.format("vertex 1", "float x", "0\n1"), ":7: expected no more items"),
    "faces.ply": (PLY.format("face 1", "list int int corners", 0), "no list 'vertex_indices'"),
    "many.vtu": (vtu(10**9, b""), ":2: NumberOfPoints is 1000000000, past the limit"),
    "blocks.vtu": (vtu(100, struct.pack("<4I", 2**31, 9, 0, 9)), ":3: the array has blocks of"),
    "spoilt.vtu": (vtu(100, struct.pack("<4I", 1, 2400, 0, 9) + ZEROS), "cannot be decompressed"),
    "entity.vtu": ('<!DOCTYPE a [<!ENTITY b "c">]><a/>', "DOCTYPE"),
    "deep.vtu": ("<a>" * 99, "nested more deeply"),
    "count.vtk": (LEGACY + "POINTS 999999 float\n0 0 0", ":5: the header claims 2999997"),
    "hex.vtk": (LEGACY + "POINTS 1 float\n0 0 0\nCELLS 1 2\n1 0\nCELL_TYPES 1\n12", "hexahedra"),
    "hex.inp": (TET.replace("C3D4", "C3D8R"), ":6: elements of the type C3D8R are not"),
    "node.inp": (TET.replace("3,4\n", "3,5\n"), ":7: the element has node 5, which is not"),
    "self.inp": ("*INCLUDE, INPUT=self.inp", "in a circle"),
    "set.inp": (TET + "*NSET,NSET=a\nb", ":9: there is no node 'b'"),
    "range.inp": (TET + "*NSET,NSET=a,GENERATE\n1,9999999999", ":9: the sets name more than"),
    "ngen.inp": (TET + "*NGEN\n1,2", ":8: *NGEN is not supported"),
    "alone.node": ("1 3 0 0\n1 0 0 0", "alone.ele: No such file"),
    "mfem.mesh": ("MFEM mesh v1.0", ":1: expected Medit's"),
    "more.mesh": ("MeshVersionFormatted 1\nVertices 1\n0 0 0 0\n1 1 1 0", ":4: expected a keyword"),
    "short.stl": (bytes(80) + struct.pack("<I", 9) + bytes(50), "the header claims 9 triangles"),
    "index.ply": (
        "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\n"
        "end_header\n3 0 1 2",
        ":6: there is no vertex 0",
    ),
}


def cap_memory_and_time():
    """The address sanitizer cannot work under a cap."""
    if "ASAN_OPTIONS" not in os.environ:
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gives_one_message_at_once_and_in_little_memory(tmp_path, name):
    content, cause = BAD_FILES[name]
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    message = error_of("info", tmp_path / name, preexec_fn=cap_memory_and_time)
    assert cause in message
    assert name in message


def test_a_surface_comes_back_from_each_written_format(tmp_path):
    path = write_obj(tmp_path / "a.obj", POINTS, SKIN, {10: "top"})
    for name in ("b.msh", "c.vtu", "d.obj"):
        pliant("convert", path, "-o", tmp_path / name, ranks=2 if name == "b.msh" else 1)
        assert cells_in(info(path := tmp_path / name, SURFACE), "triangles") == {"top": 2}


def test_no_group_is_written_as_a_comment_of_obj(tmp_path):
    corners = "vertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0"
    facet = f"facet normal 0 0 1\nouter loop\n{corners}\nendloop\nendfacet"
    (tmp_path / "a.stl").write_text(f"solid #1 of #2\n{facet}\nendsolid\n")
    pliant("convert", tmp_path / "a.stl", "-o", tmp_path / "a.obj")
    assert cells_in(info(tmp_path / "a.obj"), "triangles") == {"_1_of_#2": 1}
