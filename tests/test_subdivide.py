"""`pliant subdivide`, against Loop's rules in NumPy and the independent checker."""

import crossings
import h5py
import numpy as np
import pytest
import rods
from cloths import alone, shell, square, write_textured
from contact_scenes import block, brick, scene_of, sheet, write_grid
from folders import contents, series_times
from harness import ROOT, Results, error_of, pliant, run
from numpy.testing import assert_allclose, assert_array_equal
from scenes import MATERIALS, free
from scipy.spatial import Delaunay
from shapes import cube, octahedron, write_obj
from shots import as_plain_loop, in_all_frames, loop, plain_loop

CLOTH = MATERIALS["discrete-shell"]


def subdivide(results, levels=2, name="smooth", **options):
    out = results.folder.with_name(name)
    pliant("subdivide", results.folder, "--levels", levels, "-o", out, **options)
    return Results(out)


def uneven_sheet(folder):
    random = np.random.default_rng(1)
    lattice = np.indices((9, 9)).reshape(2, -1).T / 8
    inner = (lattice % 1 != 0).all(axis=1, keepdims=True)
    points = (lattice + inner * random.uniform(-0.04, 0.04, lattice.shape)) ** 1.5
    triangles = Delaunay(points).simplices
    points = np.column_stack([points, 0.2 * np.sin(3 * points[:, 0])])
    return write_textured(folder / "sheet.obj", points, triangles, 2 * points[triangles, :2])


@pytest.mark.parametrize("shape", ["grid", "uneven", "closed"])
def test_away_from_contact_it_is_plain_loop(tmp_path, shape):
    closed = write_obj(tmp_path / "closed.obj", *octahedron())
    mesh = {"grid": square(4), "uneven": uneven_sheet(tmp_path), "closed": closed}[shape]
    body = shell(mesh, MATERIALS["kirchhoff-love"], initial={"velocity": [0, 0, "sin(4 * y)"]})
    coarse = run(tmp_path, alone(body, {"step": 0.02, "end": 0.06}, output={"every": 0.02}))
    smooth = subdivide(coarse)
    cells = coarse.mesh("cloth/cells")
    matrix = plain_loop(cells, 2)
    assert_array_equal(smooth.mesh("cloth/cells"), loop(loop(cells)[1])[1])
    assert_allclose(smooth.mesh("cloth/points"), matrix @ coarse.mesh("cloth/points"), atol=1e-14)
    for field in ("position", "displacement", "velocity", "von_mises"):
        expected = [matrix @ values for values in in_all_frames(coarse, f"cloth/{field}")]
        assert_allclose(in_all_frames(smooth, f"cloth/{field}"), expected, rtol=1e-12, atol=1e-14)
    assert_array_equal(series_times(smooth.folder / "results.xdmf"), coarse.frame_times())
    if shape == "uneven":
        corners = smooth.mesh("cloth/points")[smooth.mesh("cloth/cells")]
        assert_allclose(smooth.mesh("cloth/uv"), 2 * corners[..., :2], atol=1e-14)


def test_a_seam_of_the_texture_stays_a_seam(tmp_path):
    tube = {"points": ["cos(2 * pi * u)", "sin(2 * pi * u)", "v"], "cells": [6, 3]}
    coarse = run(tmp_path, alone(shell({"surface": {**tube, "closed": [True, False]}}, CLOTH)))
    uv = subdivide(coarse).mesh("cloth/uv")
    assert np.ptp(uv[..., 0]) == np.ptp(coarse.mesh("cloth/uv")[..., 0])
    assert np.ptp(uv[..., 0], axis=1).max() < 0.3 * np.ptp(uv[..., 0]) / 4


def tent(height=0.1):
    """A pyramid of eight triangles, whose tip Loop's rules lower to 5/8 and less."""
    body = sheet(0.1, 2, thickness=0)
    body["initial"] = {"displacement": [0, 0, f"{height} * (x^2 + y^2 < 1e-6)"]}
    return body


def under_the_tip(folder, kind):
    """Bodies and obstacles that reach up to 0.085."""
    box = [-0.003, -0.003, 0.05], [0.003, 0.003, 0.085]
    mesh = write_obj(folder / "box.obj", *cube(*box))
    center = np.array([0, 0, 0.065])
    grid = write_grid(
        folder / "ball.h5",
        center - 0.03,
        center + 0.03,
        0.003,
        lambda points: np.linalg.norm(points - center, axis=-1) - 0.018,
    )
    bodies = {
        "solid": brick(*box),
        "quadratic": brick(*box, order=2),
        "rigid": {"type": "rigid", "mesh": mesh, "material": {"density": 1}},
        "rod": rods.rod(3, ("0.006 * s - 0.003", 0, 0.083), material={"radius": 0.002}),
        "shell": sheet(0.004, 2, at=(0, 0, 0.085)),
    }
    obstacles = {
        "sphere": {"sphere": {"center": [0, 0, 0.075], "radius": 0.01}},
        "capsule": {"capsule": {"from": [0, 0, 0], "to": [0, 0, 0.08], "radius": 0.005}},
        "box": {"box": {"min": box[0], "max": box[1]}},
        "mesh": {"mesh": mesh},
        "sdf": {"sdf": grid},
    }
    return tuple({"other": some[kind]} if kind in some else {} for some in (bodies, obstacles))


KINDS = ["solid", "quadratic", "rigid", "rod", "shell", "sphere", "capsule", "box", "mesh", "sdf"]


@pytest.mark.parametrize("kind", KINDS)
def test_smoothing_stops_at_what_is_in_its_way(tmp_path, kind):
    bodies, obstacles = under_the_tip(tmp_path, kind)
    coarse = run(tmp_path, scene_of({"cloth": tent(), **bodies}, obstacles, step=1e-7, end=1e-7))
    smooth = subdivide(coarse)
    assert crossings.found(coarse.folder) == crossings.found(smooth.folder) == {}
    plain = plain_loop(coarse.mesh("cloth/cells"), 2) @ coarse.field("cloth/position")
    points = smooth.field("cloth/position")
    assert plain[:, 2].max() < 0.06
    assert 0.08 < points[:, 2].max() < 0.095
    far = abs(smooth.mesh("cloth/points")).max(axis=1) > 0.08
    assert_allclose(points[far], plain[far], atol=1e-15)
    assert len(series_times(smooth.folder / "results.xdmf")) == 2


def test_what_is_held_back_changes_as_smoothly_as_its_cause(tmp_path):
    """A ball rises slowly within the tent, and holds up more and more of it."""
    ball = {"sphere": {"center": [0.002, 0.001, 0.03], "radius": 0.01}}
    ball["motion"] = {"translate": [0, 0, "0.045 * t"]}
    scene = scene_of({"cloth": tent()}, {"ball": ball}, step=0.01, end=1, constraints={"all": {}})
    positions = in_all_frames(subdivide(run(tmp_path, scene)), "cloth/position")
    assert np.ptp(positions[:, 4, 2]) > 0.02
    assert np.linalg.norm(np.diff(positions, axis=0), axis=2).max() < 5 * 0.045 * 0.01


def test_what_is_attached_stays_so_and_corners_stay_on_request(tmp_path):
    scene = alone(shell(square(3), CLOTH), {"step": 0.01, "end": 0.1}, gravity=[0, 0, -9.81])
    scene["bodies"]["rope"] = rods.rod(4, (0, 0, "-s"))
    scene["bodies"]["panel"] = shell(square(3), CLOTH, transform={"translate": [1, 0, 0]})
    scene["constraints"] = {
        "pins": {"body": "cloth", "where": "y > 0.99"},
        "knot": {"body": "rope", "where": {"ends": "first"}, "attach": "cloth"},
        "seam": {"body": "panel", "where": "x < 1.01", "attach": "cloth"},
    }
    coarse = run(tmp_path, {**scene, "output": {"every": 0.01}})
    before, rounded = (in_all_frames(r, "cloth/position") for r in (coarse, subdivide(coarse)))
    attached, corner = [0, 3, 7, 11, 15], 12
    assert_array_equal(rounded[:, attached], before[:, attached])
    assert np.linalg.norm(rounded[0, corner] - before[0, corner]) > 0.05
    out = tmp_path / "kept"
    pliant("subdivide", coarse.folder, "--levels", 2, "-o", out, "--keep-corners")
    assert_array_equal(in_all_frames(Results(out), "cloth/position")[:, corner], before[:, corner])


@pytest.mark.slow
def test_crumpled_drape_has_no_crossing_where_plain_loop_has(tmp_path):
    settings = ["bodies.cloth.mesh.grid.cells=[14, 14]", "time.step=0.02", "output.every=0.2"]
    settings += ["time.end=0.8"]  # It crumples as it lands. Later, chance decides where it lies.
    out = tmp_path / "drape"
    pliant(
        "run",
        ROOT / "jobs/peers/drape.yaml",
        "-o",
        out,
        *(f"--set={setting}" for setting in settings),
    )
    coarse = Results(out)
    smooth, shared = subdivide(coarse), subdivide(coarse, name="shared", ranks=3, threads=2)
    assert contents(smooth.folder) == contents(shared.folder)
    assert crossings.found(smooth.folder) == {}
    faults = crossings.found(as_plain_loop(coarse, smooth, 2, tmp_path / "plain"))
    assert "cloth crosses cloth" in set().union(*faults.values())


def test_bad_input_changes_nothing(tmp_path):
    results, out = run(tmp_path, alone(shell(square(2), CLOTH))), tmp_path / "smooth"

    def message(*arguments, folder=results.folder, **options):
        return error_of("subdivide", folder, *arguments, **options)

    assert "needs --levels" in message("-o", out)
    assert "needs -o" in message("--levels", 1)
    assert "whole number" in message("--levels", 1.5, "-o", out)
    assert "past the limit" in message("--levels", 12, "-o", out)
    assert "the run itself" in message("--levels", 1, "-o", results.folder, "--overwrite")
    assert "no folder" in message("--levels", 1, "-o", out, folder=tmp_path / "absent")
    assert "has no mesh.h5" in message("--levels", 1, "-o", out, folder=tmp_path)
    solid = run(tmp_path, free(block(), output={"probes": None})).folder
    assert "no shell" in message("--levels", 1, "-o", out, folder=solid)
    assert not out.exists()

    before = contents(subdivide(results, 1).folder)
    assert "--overwrite" in message("--levels", 2, "-o", out)
    assert contents(out) == before
    with h5py.File(results.frames[1], "r+") as file:
        file["cloth/position"][3, 1] = np.nan
    assert "000001.h5: row 3" in message("--levels", 1, "-o", out, "--overwrite", ranks=2)
