"""pliant-post export, read back by meshio, by Pliant, and by glTF's specification."""

import json
import os
import shutil
import struct
import subprocess
import sys
from urllib.parse import unquote
from xml.etree import ElementTree

import h5py
import meshio
import numpy as np
import pytest
from folders import contents, datasets
from harness import ROOT, Results, pliant, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from post import post, refusal
from scenes import FLOOR, GRAVITY, MATERIALS, bar, cantilever
from shapes import volume

# Two squares in one strip, which lie apart in the texture: the side that they share is a seam.
SEAMED = """v 0 1 1\nv 1 1 1\nv 2 1 1\nv 0 2 1\nv 1 2 1\nv 2 2 1
vt 0 0\nvt .4 0\nvt 0 .9\nvt .4 .9\nvt .6 .1\nvt 1 .1\nvt .6 1\nvt 1 1
f 1/1 2/2 5/4\nf 1/1 5/4 4/3\nf 2/5 3/6 6/8\nf 2/5 6/8 5/7
"""
RADIUS = 0.02
ROD = {"model": "elastic-rod", "young": 1e5, "poisson": 0.3, "density": 1000, "radius": RADIUS}
SCENE = {
    "gravity": GRAVITY,
    "bodies": {
        "bar": bar(cells=[2, 1, 1], order=2, transform={"translate": [0, 0, 1]}),
        "cloth": {"type": "shell", "mesh": "seamed.obj", "material": MATERIALS["kirchhoff-love"]},
        "rope": {
            "type": "rod",
            "mesh": {"curve": {"points": ["s", -1, 1], "segments": 4}},
            "copies": [{}, {"translate": [0, -1, 0]}],
            "material": ROD,
            "initial": {"angular_velocity": [0, 0, 2]},
        },
    },
    "constraints": {
        name + "_end": {"body": name, "where": "x < 0.1"} for name in ("bar", "cloth", "rope")
    },
    "obstacles": {
        **FLOOR,
        "lift": {
            "box": {"min": [3, 0, 0], "max": [4, 1, 1]},
            "motion": {"translate": [0, 0, "max(0, t - 0.11)"]},
        },
    },
    "contact": {"method": "none"},
    "time": {"step": 0.05, "end": 0.2},
    "output": {"every": 0.05},
}
NAMES = ["bar", "cloth", "rope", "floor", "lift"]
FRAMES = range(5)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    (folder / "seamed.obj").write_text(SEAMED)
    return run(folder, SCENE, ranks=2)


@pytest.fixture
def export(results, tmp_path, capsys):
    def written(name, *options, folder=results.folder):
        assert post(capsys, "export", folder, "-o", tmp_path / name, *options) == ""
        return tmp_path / name

    return written


def y_up(vectors):
    return vectors[..., [0, 2, 1]] * [1, 1, -1]


def read_obj(path):
    """meshio refuses seams. The points, and for v and vt the corners' numbers from 0."""
    rows = {"v": [], "vt": [], "f": [], "l": [], "o": []}
    for kind, *words in map(str.split, path.read_text().splitlines()):
        rows[kind].append([word.split("/") for word in words] if kind in "fl" else words)
    corners = np.array(rows["f"] or rows["l"], int) - 1
    return np.array(rows["v"], float), corners, np.array(rows["vt"], float)


class Gltf:
    def __init__(self, path):
        data = path.read_bytes()
        if path.suffix == ".glb":
            magic, version, length, size, kind = struct.unpack_from("<4sIII4s", data)
            assert (magic, version, length, size % 4, kind) == (b"glTF", 2, len(data), 0, b"JSON")
            self.document, self.buffer = json.loads(data[20 : 20 + size]), data[28 + size :]
            assert data[20 + size : 28 + size] == struct.pack("<I4s", len(self.buffer), b"BIN\0")
        else:
            self.document = json.loads(data)
            self.buffer = path.with_name(unquote(self.document["buffers"][0]["uri"])).read_bytes()
        assert self.document["buffers"][0]["byteLength"] == len(self.buffer)
        self.nodes = {node["name"]: k for k, node in enumerate(self.document["nodes"])}

    def view(self, owner, number):
        view = self.document["bufferViews"][owner["bufferView"]]
        kind = {5125: "<u4", 5126: "<f4"}[number]
        return np.frombuffer(self.buffer, kind, view["byteLength"] // 4, view["byteOffset"])

    def array(self, index):
        given = self.document["accessors"][index]
        values = np.zeros(given["count"] * {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[given["type"]])
        if "bufferView" in given:
            values = self.view(given, given["componentType"])
        if sparse := given.get("sparse"):
            values[self.view(sparse["indices"], 5125)] = self.view(sparse["values"], 5126)
        values = values.reshape(given["count"], -1)
        if "min" in given:
            assert_array_equal([values.min(0), values.max(0)], [given["min"], given["max"]])
        return values

    def primitive(self, name):
        mesh = self.document["nodes"][self.nodes[name]]["mesh"]
        return self.document["meshes"][mesh]["primitives"][0]

    def played(self, name):
        """The times of the keys, and the points at each."""
        (animation,), primitive = self.document["animations"], self.primitive(name)
        (channel,) = (c for c in animation["channels"] if c["target"]["node"] == self.nodes[name])
        sampler = animation["samplers"][channel["sampler"]]
        times = self.array(sampler["input"]).ravel()
        weights = self.array(sampler["output"]).reshape(len(times), -1)
        targets = [self.array(target["POSITION"]) for target in primitive["targets"]]
        base = self.array(primitive["attributes"]["POSITION"])
        return times, base + np.tensordot(weights, targets, 1)


def test_obj_keeps_every_digit_and_the_seam(results, export):
    out = export("obj", "--format", "obj", "--rods", "lines")
    assert set(contents(out)) == {f"{name}.{k:06}.obj" for name in NAMES for k in FRAMES}
    for name in ("cloth", "rope", "lift"):
        for frame in FRAMES:
            points, corners, _ = read_obj(out / f"{name}.{frame:06}.obj")
            assert_array_equal(points, results.field(f"{name}/position", frame))
            assert_array_equal(corners[..., 0], results.mesh(f"{name}/cells"))
    _, corners, uv = read_obj(out / "cloth.000004.obj")
    _, given_corners, given_uv = read_obj(results.folder.with_name("seamed.obj"))
    assert_array_equal(uv[corners[..., 1]], given_uv[given_corners[..., 1]])
    points, corners, _ = read_obj(out / "bar.000000.obj")
    assert volume(points, corners[..., 0]) == pytest.approx(1 * 0.2 * 0.2)


def test_ply_copies_only_the_vertices_of_the_seam(results, export):
    out = export("ply", "--format", "ply", "--up", "y", "--bodies", "cloth", "--frame", "2::2")
    assert list(contents(out)) == ["cloth.000002.ply", "cloth.000004.ply"]
    mesh, position = meshio.read(out / "cloth.000004.ply"), y_up(results.field("cloth/position"))
    triangles = mesh.cells_dict["triangle"]
    assert len(mesh.points) == 6 + 2
    assert_array_equal(mesh.points[:6], position)
    assert_array_equal(mesh.points[triangles], position[results.mesh("cloth/cells")])
    uv = np.column_stack([mesh.point_data["s"], mesh.point_data["t"]])
    assert_array_equal(uv[triangles], results.mesh("cloth/uv"))


def test_vtu_has_every_cell_and_field(results, export):
    out = export("vtu", "--format", "vtu")
    entries = ElementTree.parse(out / "results.pvd").findall("Collection/DataSet")
    assert sorted(entry.get("name") for entry in entries) == sorted(NAMES * len(FRAMES))
    stored, times = datasets(results.folder / "mesh.h5"), results.frame_times().tolist()
    for entry in entries:
        name, mesh = entry.get("name"), meshio.read(out / entry.get("file"))
        expected = stored | datasets(results.frames[times.index(float(entry.get("timestep")))])
        (block,) = mesh.cells
        assert block.type == {"bar": "tetra10", "rope": "line"}.get(name, "triangle")
        found = {key: values[0] for key, values in mesh.cell_data.items()} | mesh.point_data
        found |= {"position": mesh.points, "cells": block.data}
        keys = {key.split("/")[1] for key in expected if key.startswith(f"{name}/")}
        assert found.keys() == keys - {"points"}
        for key, values in found.items():
            assert_array_equal(values.ravel(), expected[f"{name}/{key}"].ravel())


def test_vectors_and_tensors_turn_with_the_points(results, export):
    out = export("vtu", "--format", "vtu", "--up", "y", "--time", "0.2")
    solid, rope = (meshio.read(out / f"{name}.000004.vtu") for name in ("bar", "rope"))
    assert_array_equal(solid.point_data["velocity"], y_up(results.field("bar/velocity")))
    xx, xy, xz, yx, yy, yz, zx, zy, zz = results.field("bar/stress").T
    assert_array_equal(solid.point_data["stress"].T, [xx, xz, -xy, zx, zz, -zy, -yx, -yz, yy])
    directors = y_up(results.field("rope/material_frame").reshape(-1, 3))
    assert_array_equal(rope.cell_data["material_frame"][0].reshape(-1, 3), directors)


@pytest.mark.parametrize("up", ["x", "y", "z", "-x", "-y", "-z"])
def test_any_axis_can_be_up_and_nothing_is_mirrored(export, up):
    out = export("obj", "--format", "obj", "--up", up, "--bodies", "bar", "--frame", "0")
    points, corners, _ = read_obj(out / "bar.000000.obj")
    heights = points[:, "xyz".index(up[-1])] * (-1 if "-" in up else 1)
    assert (heights.min(), heights.max()) == (1, 1.2)
    assert volume(points, corners[..., 0]) == pytest.approx(0.04)


@pytest.mark.parametrize("name", ["a.glb", "=<a> & 'b', \"c\" #%20.gltf"])
def test_gltf_plays_each_frame_at_its_time_with_y_up(results, export, name):
    gltf = Gltf(export(name, "--rods", "lines"))
    for body in ("cloth", "rope", "lift"):
        (times, points), cells = gltf.played(body), results.mesh(f"{body}/cells")
        corners = gltf.array(gltf.primitive(body)["indices"]).reshape(cells.shape)
        expected = np.array([results.field(f"{body}/position", frame) for frame in FRAMES])
        assert_allclose(times, results.frame_times(), rtol=1e-7)
        assert_allclose(points[:, corners], y_up(expected[:, cells]), atol=3e-7)
    cloth = gltf.primitive("cloth")
    u, v = gltf.array(cloth["attributes"]["TEXCOORD_0"])[gltf.array(cloth["indices"]).ravel()].T
    assert_allclose(np.c_[u, 1 - v], results.mesh("cloth/uv").reshape(-1, 2), atol=1e-7)
    assert (cloth["mode"], gltf.primitive("rope")["mode"]) == (4, 1)
    assert "targets" not in gltf.primitive("floor")


def test_tubes_keep_their_radius_between_frames(results, export):
    times, points = Gltf(export("a.glb", "--bodies", "rope", "--fps", "2", "--up", "z")).played(
        "rope"
    )
    assert_array_equal(times, [0, 0.5, 1, 1.5, 2])
    rings = points.reshape(len(FRAMES), 10, -1, 3)
    assert_allclose(rings[-1].mean(axis=1), results.field("rope/position"), atol=3e-7)
    halfway = (rings[1:] + rings[:-1]) / 2
    radii = np.linalg.norm(halfway - halfway.mean(axis=2, keepdims=True), axis=3)
    assert_allclose(radii.min(axis=2), RADIUS, rtol=0.02)  # A mitre widens a ring one way.


@pytest.mark.parametrize(
    "section", [{"radius": RADIUS}, {"section": {"width": 0.04, "height": 0.02}}]
)
def test_a_closed_strand_is_a_watertight_tube_of_its_volume(export, tmp_path, section):
    """Parallel transport round a trefoil comes back turned, and by more as the knot flattens."""
    turns = ["sin(2*pi*s) + 2*sin(4*pi*s)", "cos(2*pi*s) - 2*cos(4*pi*s)", "sin(6*pi*s)"]
    knot = {
        "type": "rod",
        "mesh": {"curve": {"points": turns, "segments": 90, "closed": True}},
        "copies": [{}, {"scale": [1, 1, 0.5], "translate": [9, 0, 0]}],
        "material": {key: value for key, value in ROD.items() if key != "radius"} | section,
        "initial": {"velocity": [0, 0, "-2 * z"]},
    }
    scene = {"bodies": {"knot": knot}} | {key: SCENE[key] for key in ("contact", "time", "output")}
    knots = run(tmp_path, scene)
    out, cells = export("obj", "--format=obj", folder=knots.folder), knots.mesh("knot/cells")
    area = 3 * RADIUS**2 if "radius" in section else 0.04 * 0.02  # A circle has 12 sides.
    for frame in FRAMES:
        points, corners, _ = read_obj(out / f"knot.{frame:06}.obj")
        sides = set(map(tuple, corners[:, [0, 1, 1, 2, 2, 0], 0].reshape(-1, 2).tolist()))
        assert len(sides) == corners.size and sides == {(b, a) for a, b in sides}
        segments = np.diff(knots.field("knot/position", frame)[cells], axis=1)
        expected = area * np.linalg.norm(segments, axis=2).sum()
        assert volume(points, corners[..., 0]) == pytest.approx(expected, rel=0.005)
        if "radius" in section:  # No segment has more than its share of half a turn.
            lengthwise = np.diff(points[corners[::24, 1:, 0]], axis=1)
            aside = np.linalg.norm(np.cross(lengthwise, segments), axis=2)
            assert (aside < RADIUS * np.pi / 90 * np.linalg.norm(segments, axis=2)).all()


def test_it_says_how_it_turns_the_scene_whatever_the_name_and_locale(results, tmp_path):
    name = os.fsencode(tmp_path) + b"/\xff\n.glb"
    words = [sys.executable, ROOT / "postproc", "export", results.folder, "--up=-x", "-o", name]
    printed = subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "utf-8"})
    assert printed == b"Wrote " + name + b": 5 frames, turned from z up to -x up\n"


def test_gltf_grows_as_its_frames_do_up_to_its_limits(
    results, export, tmp_path, capsys, monkeypatch
):
    long = shutil.copytree(results.folder, tmp_path / "long")
    for frame in range(5, 200):
        with h5py.File(
            shutil.copy(results.frames[-1], long / f"frames/{frame:06}.h5"), "r+"
        ) as file:
            file.attrs["time"] = frame
    small, large = (
        export(f"{last}.glb", "--bodies=cloth", f"--frame=:{last}", folder=long).stat().st_size
        for last in (99, 199)
    )
    assert large < 2.05 * small
    monkeypatch.setattr("pliant_post.export.gltf.MOST_GLB_BYTES", small)
    assert "write a .gltf" in refusal(capsys, "export", long, "-o", tmp_path / "a.glb")
    monkeypatch.setattr("pliant_post.export.gltf.MOST_FRAMES", 90)
    assert "--frame ::3" in refusal(capsys, "export", long, "-o", tmp_path / "a.glb")


@pytest.mark.parametrize("kind", ["obj", "ply"])
def test_a_sequence_comes_back_as_an_obstacle(results, export, tmp_path, kind):
    export("back", "--format", kind, "--frame", "::2")
    obstacles = {name: {"mesh": f"back/{name}.*.{kind}", "fps": 10} for name in ("cloth", "lift")}
    scene = cantilever(bar(), obstacles=obstacles, time=SCENE["time"], output={"every": 0.1})
    again = run(tmp_path, scene)
    for name in obstacles:
        for frame in range(3):
            found = again.field(f"{name}/position", frame)[again.mesh(f"{name}/cells")]
            given = results.field(f"{name}/position", 2 * frame)[results.mesh(f"{name}/cells")]
            assert_allclose(found, given, atol=1e-14)


def test_a_sequence_comes_back_as_a_guide(results, export, tmp_path):
    export("back", "--format", "obj")
    follow = {"guide": "back/cloth.*.obj", "fps": 20}
    scene = {
        "bodies": {"cloth": SCENE["bodies"]["cloth"] | {"mesh": "back/cloth.000000.obj"}},
        "constraints": {"all": {"body": "cloth", "follow": follow}},
        **{key: SCENE[key] for key in ("contact", "time", "output")},
    }
    again = run(tmp_path, scene)
    assert_allclose(again.field("cloth/position"), results.field("cloth/position"), atol=1e-12)
    assert_array_equal(again.mesh("cloth/uv"), results.mesh("cloth/uv"))


def test_modes_and_subdivided_shells_export_as_runs_do(results, export, tmp_path):
    modes, smooth = tmp_path / "modes", tmp_path / "smooth"
    pliant("modes", write_scene(tmp_path, cantilever(bar())), "-n", 2, "-o", modes)
    mesh = meshio.read(export("vtu", "--format", "vtu", folder=modes) / "bar.000001.vtu")
    assert_array_equal(mesh.points, datasets(modes / "frames/000001.h5")["bar/position"])
    pliant("subdivide", results.folder, "--levels", 1, "-o", smooth)
    points, corners, uv = read_obj(
        export("obj", "--format=obj", folder=smooth) / "cloth.000004.obj"
    )
    assert_array_equal(points, Results(smooth).field("cloth/position"))
    assert_array_equal(uv[corners[..., 1]], Results(smooth).mesh("cloth/uv"))


def test_only_an_earlier_export_is_replaced_and_only_by_a_whole_one(
    results, export, tmp_path, capsys
):
    out = export("obj", "--format", "obj", "--bodies", "cloth,rope")
    (out / "cloth.obj").write_text("mine")
    before, options = contents(out), ("-o", out, "--format", "obj", "--bodies", "cloth")
    assert "--overwrite" in refusal(capsys, "export", results.folder, *options)
    spoilt = shutil.copytree(results.folder, tmp_path / "spoilt")
    with h5py.File(spoilt / "frames/000003.h5", "r+") as file:
        del file["cloth/position"]
    assert "000003.h5" in refusal(capsys, "export", spoilt, *options, "--overwrite")
    assert "000003.h5" in refusal(capsys, "export", spoilt, "-o", out, "--format", "vtu")
    assert contents(out) == before
    post(capsys, "export", results.folder, *options, "--overwrite", "--frame", ":2")
    assert before.keys() - contents(out).keys() == {"cloth.000003.obj", "cloth.000004.obj"}


def test_uneven_frames_get_a_warning(results, tmp_path, capsys):
    gappy = shutil.copytree(results.folder, tmp_path / "gappy")
    (gappy / "frames/000003.h5").unlink()
    printed = post(capsys, "export", gappy, "-o", tmp_path / "obj", "--format", "obj")
    assert printed == "warning: the frames are 0.05 apart, but t = 0.2 follows 0.1\n"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("-o a", "give --format"),
        ("-o a.pvd", "--format vtu -o a"),
        ("-o a.glb --format obj", "fills a folder"),
        ("-o a.glb --format gltf", "must end in"),
        ("-o no/a --format obj", "there is no folder no"),
        ("-o /dev/null --format obj", "is a file"),
        ("--bodies sail", "no body 'sail'"),
        ("--frame 5", "from 0 to 4"),
        ("--up 1,1,0", "not an axis"),
        ("--format obj --fps 24", "--fps is for glTF"),
        ("--format obj --scene-up y", "without --up"),
        ("--format vtu --rods tubes", "not for VTU"),
    ],
)
def test_bad_options_get_one_line(results, tmp_path, capsys, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in refusal(capsys, "export", results.folder, *options.split())
    assert list(tmp_path.iterdir()) == []
