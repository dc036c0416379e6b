"""`pliant mesh` as a command, and `fill` in a scene with its cache."""

import re
import shutil

import meshio
import numpy as np
import pytest
import shapes
from folders import assert_same_results, checkpoints, copy_up_to
from harness import check, error_of, pliant, run, write_scene
from scenes import MATERIALS, merged

VERTICES = 200
GROUPS = {0: "root", 2: "rest"}  # the first is the face at x = 0
VOLUME = 2


@pytest.fixture
def block(tmp_path):
    return shapes.write_obj(tmp_path / "block.obj", *shapes.cube([0, 0, 0], [2, 1, 1]), GROUPS)


def scene_of(mesh=None, **keys):
    mesh = {"fill": "block.obj", "vertices": VERTICES, **(mesh or {})}
    return {
        "bodies": {"b": {"type": "solid", "mesh": mesh, "material": MATERIALS["linear"], **keys}},
        "constraints": {"wall": {"where": {"group": "root"}}},
        "gravity": [0, 0, -10],
        "contact": {"method": "none"},
        "time": {"step": 0.01, "end": 0.02},
        "checkpoint": {"every": 0.01, "keep": 9},
    }


def cache_in(folder):
    return {"XDG_CACHE_HOME": str(folder / "cache")}


def entries(folder):
    return sorted((folder / "cache/pliant/meshes").iterdir())


def test_the_command_writes_what_it_reports(tmp_path, block):
    out = tmp_path / "a.msh"
    log = pliant("mesh", block, "--vertices", VERTICES, "-o", out).stdout
    mesh = meshio.read(out)
    tets = mesh.cells_dict["tetra"]
    volumes = np.linalg.det(mesh.points[tets[:, 1:]] - mesh.points[tets[:, :1]]) / 6
    assert (len(mesh.points), volumes.sum()) == (VERTICES, pytest.approx(VOLUME))
    assert volumes.min() > 0
    assert re.search(rf"tets +{len(tets)}\n", log)
    assert re.search(rf"volume +{VOLUME}, [+-]0.000 % from the surface's {VOLUME}\n", log)
    assert re.match(r"measuring the surface\n", log)
    assert not set(log) & set("\r\033")
    told = pliant("info", out).stdout
    assert told[told.index("  angles") :] in log

    pliant("mesh", block, "--vertices", VERTICES, "--seed", 1, "-o", tmp_path / "other.vtu")
    assert not np.array_equal(meshio.read(tmp_path / "other.vtu").points, mesh.points)
    again = tmp_path / "b.msh"
    quiet = pliant("mesh", block, f"--vertices={VERTICES}", "-q", "-o", again, ranks=2, threads=2)
    assert (quiet.stdout, again.read_bytes()) == ("", out.read_bytes())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("-o a.msh", "needs --vertices"),
        ("--vertices 2e3 -o a.msh", "--vertices 2e3: give a whole number"),
        ("--vertices 99999999999 -o a.msh", "past the limit"),
        ("--vertices 99 --gradation nan -o a.msh", "--gradation nan"),
        ("--vertices 99 --crease 181 -o a.msh", "from 0 to 180"),
        ("--vertices 99", "needs -o"),
        ("--vertices 99 -o a.stl", ".msh, .obj, .vtu"),
        ("--vertices 99 -o no/a.msh", "cannot write"),
        ("--vertices 99 -o ./bad.obj", "mesh itself"),
    ],
)
def test_options_are_checked_before_the_surface_is_read(tmp_path, arguments, cause):
    (tmp_path / "bad.obj").write_text("f 1 2 3\n")
    assert cause in error_of("mesh", "bad.obj", *arguments.split(), cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["bad.obj"]


def test_a_scene_gets_the_mesh_of_the_command(tmp_path):
    shapes.write_obj(tmp_path / "block.obj", *shapes.torus(), GROUPS)
    options = {"vertices": 400, "gradation": 0.2, "crease": 70, "seed": 3}
    words = [f"--{key}={value}" for key, value in options.items()]
    pliant("mesh", "block.obj", *words, "-o", "a.vtu", cwd=tmp_path)
    results, made = run(tmp_path, scene_of(options)), meshio.read(tmp_path / "a.vtu")
    assert np.array_equal(results.mesh("b/points"), made.points)
    assert np.array_equal(results.mesh("b/cells"), made.cells_dict["tetra"])


def test_fresh_cached_and_resumed_runs_are_the_same(tmp_path, block):
    env = cache_in(tmp_path)
    fresh, cached = (run(tmp_path, scene_of(), env=env) for _ in range(2))
    assert f"b: meshing {block} with {VERTICES} vertices" in fresh.log
    assert f"b: read the cached mesh {entries(tmp_path)[0]}" in cached.log
    assert "b: meshing" not in cached.log
    assert_same_results(fresh.folder, cached.folder)
    is_held = ~fresh.field("b/displacement").any(axis=1)
    assert np.array_equal(is_held, abs(fresh.mesh("b/points")[:, 0]) < 1e-12)

    shutil.rmtree(tmp_path / "cache")
    out = copy_up_to(fresh.folder, tmp_path / "resumed", checkpoints(fresh.folder)[-2])
    log = pliant("run", fresh.folder / "scene.yaml", "-o", out, "--resume", env=env).stdout
    assert "b: meshing" in log
    assert "resuming from" in log
    assert_same_results(fresh.folder, out)


def test_the_cache_goes_by_content_and_request(tmp_path, block):
    def is_made(**mesh):
        path = write_scene(tmp_path, scene_of(mesh))
        return "b: meshing" in pliant("check", path, env=cache_in(tmp_path)).stdout

    assert is_made()
    text = (tmp_path / "block.obj").read_text()
    (tmp_path / "copy.obj").write_text("# the same\n" + text.replace("v 2 ", "v 2.0 "))
    assert not is_made(fill="copy.obj", gradation=1, crease=40, seed=0)
    for change in ({"vertices": VERTICES + 1}, {"gradation": 0}, {"crease": 30}, {"seed": 1}):
        assert is_made(**change)
    for old, new in [("v 2 ", "v 2.1 "), ("g rest", "g sides")]:
        (tmp_path / "block.obj").write_text(text.replace(old, new))
        assert is_made()
    assert len(entries(tmp_path)) == 7


def test_a_relative_cache_home_is_ignored(tmp_path, block):
    env = {"XDG_CACHE_HOME": "here", "HOME": str(tmp_path / "home")}
    pliant("check", write_scene(tmp_path, scene_of()), env=env, cwd=tmp_path)
    assert len(list((tmp_path / "home/.cache/pliant/meshes").iterdir())) == 1
    assert not (tmp_path / "here").exists()


def test_a_faulty_cache_stops_nothing(tmp_path, block):
    path, env = write_scene(tmp_path, scene_of()), cache_in(tmp_path)
    unkept = pliant("check", path, "--json", env={"XDG_CACHE_HOME": block})
    assert "the mesh is not kept" in unkept.stderr
    pliant("check", path, env=env)
    (entry,) = entries(tmp_path)
    whole = entry.read_bytes()
    for damaged in (b"", whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:]):
        entry.write_bytes(damaged)
        process = pliant("check", path, "--json", env=env)
        assert "damaged; making it anew" in process.stderr
        assert (process.stdout, entry.read_bytes()) == (unkept.stdout, whole)


def test_the_warnings_of_a_cached_mesh_are_repeated(tmp_path):
    points = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0.02], [1, 0, 0]])
    faces = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]]
    shapes.write_obj(tmp_path / "block.obj", points, faces, {0: "root", 1: "rest"})
    path = write_scene(tmp_path, scene_of({"vertices": 60}))
    fresh, cached = (pliant("check", path, env=cache_in(tmp_path)) for _ in range(2))
    assert "read the cached mesh" in cached.stdout
    assert "radius ratio" in fresh.stderr
    assert cached.stderr == fresh.stderr


def test_a_filled_body_is_placed_copied_and_refined_on_ranks(tmp_path, block):
    copies = [{"translate": [0, 0, 0]}, {"translate": [0, 5, 0]}]
    scene = scene_of(transform={"scale": [1, -3, 1]}, copies=copies, refine=1)
    plain = check(tmp_path, scene_of())["bodies"]["b"]
    body = check(tmp_path, scene, ranks=2, env=cache_in(tmp_path))["bodies"]["b"]
    assert (plain["vertices"], body["tets"]) == (VERTICES, 2 * 8 * plain["tets"])
    assert body["mass"] == pytest.approx(2 * 3 * VOLUME * 1000)


def test_modes_of_quadratic_tets_and_a_reduced_run(tmp_path, block):
    """With no Poisson's ratio, a held bar has a mode along itself at c / 4 L."""
    scene = merged(scene_of(order=2), {"bodies": {"b": {"material": {"poisson": 0}}}})
    log = pliant("modes", write_scene(tmp_path, scene), "-n", 4, cwd=tmp_path).stdout
    frequencies = np.array(re.findall(r"^ +\d  (\S+)$", log, re.M), float)
    assert abs(frequencies / (np.sqrt(1e6 / 1000) / 8) - 1).min() < 1e-4
    full, reduced = (run(tmp_path, scene_of(**keys)) for keys in ({}, {"reduce": {"modes": 8}}))
    drops = [results.field("b/displacement")[:, 2].mean() for results in (full, reduced)]
    assert drops[1] == pytest.approx(drops[0], rel=0.1)


def test_an_open_surface_is_refused_on_all_ranks_and_not_cached(tmp_path):
    points, faces = shapes.cube()
    shapes.write_obj(tmp_path / "block.obj", points, faces[:-2], GROUPS)
    path = write_scene(tmp_path, scene_of())
    message = error_of("check", path, ranks=2, env=cache_in(tmp_path))
    assert "1 hole" in message
    assert "(0, 0, 1)" in message
    assert not (tmp_path / "cache").exists()
