"""pliant-post on rods and rigid bodies: tubes, bars, stripes, and the plots of poses."""

import numpy as np
import pytest
from harness import run
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pliant_post import tubes
from pliant_post.drawing import camera, sheet
from pliant_post.frames import Series
from pliant_post.plot import columns
from pliant_post.results import read_history
from post import launch
from test_render import coloured, needs_paraview


def rod(y, **material):
    return {
        "type": "rod",
        "mesh": {"curve": {"points": ["s", y, 0], "segments": 20}},
        "material": {"model": "elastic-rod", "young": 1e7, "poisson": 0.3, "density": 1} | material,
    }


SCENE = {
    "bodies": {
        "bar": rod(0, section={"width": 0.08, "height": 0.02}, rest_twist="pi/2"),
        "cone": rod(0.2, radius="0.05 - 0.03 * x", twist="2*pi"),
        "hair": rod(0.4, radius=1e-6),
        "dice": {
            "type": "rigid",
            "mesh": {"box": {"min": [0, 0.5, 0], "max": [0.1, 0.6, 0.1], "cells": [1, 1, 1]}},
            "copies": [{}, {"translate": [0.5, 0, 0]}],
            "material": {"density": 1},
        },
    },
    "constraints": {"ends": {"body": "cone", "where": {"ends": "both"}, "clamp": True}},
    "contact": {"method": "none"},
    "time": {"step": 0.01, "end": 0.01},
}


@pytest.fixture(scope="module")
def rods(tmp_path_factory):
    return run(tmp_path_factory.mktemp("rods"), SCENE)


def volume(points, triangles):
    return np.sum(camera.area_normals(points, triangles) * points[triangles[:, 0]]) / 3


def share_of_circle(sides):
    return np.sin(2 * np.pi / sides) * sides / (2 * np.pi)


def drawn(folder, name, **options):
    series = Series(folder)
    k = [surface.name for surface in series.surfaces].index(name)
    frame = series.frame(0, **options)
    return frame.points[k], series.surfaces[k], frame.values[k]


def test_tubes_bars_and_rigid_bodies_enclose_their_true_volumes(rods):
    a, b = rods.mesh("cone/radius")[rods.mesh("cone/cells")].T
    cone = np.pi * np.mean(a**2 + a * b + b**2) / 3 * share_of_circle(tubes.SIDES)
    for name, expected, error in (
        ("cone", cone, 1e-9),
        ("bar", 0.0016, 0.07),
        ("dice", 2e-3, 1e-9),
    ):
        points, surface, _ = drawn(rods.folder, name)
        assert volume(points + 5, surface.triangles) == pytest.approx(expected, rel=error)


def test_a_bar_follows_its_material_frame(rods):
    points, surface, _ = drawn(rods.folder, "bar")
    rings = (points - surface.rest).reshape(21, -1, 3)
    for end in (0, -1):
        frame = rods.field("bar/material_frame", 0)[end].reshape(3, 3)
        assert_allclose(np.ptp(rings[end] @ frame.T, axis=0), [0.08, 0.02, 0], atol=1e-12)


def test_a_stripe_follows_the_twist_of_thick_round_rods_only(rods):
    x, y, z = (Series(rods.folder).frame(0, pixel=1e-3).stripes.mean(axis=1) - [0, 0.2, 0]).T
    assert_allclose(
        np.hypot(y, z), np.interp(20 * x, range(21), rods.mesh("cone/radius")), rtol=0.05
    )
    width = rods.field("cone/material_frame", 0)[(20 * x).astype(int), :3]
    assert ((y * width[:, 1] + z * width[:, 2]) / np.hypot(y, z) > 0.95).all()


def test_only_thin_rods_are_widened(rods):
    thickest = rods.mesh("cone/radius").max()
    for name, radius in (("hair", 1e-3 * tubes.LEAST_RADIUS), ("cone", thickest)):
        points, surface, _ = drawn(rods.folder, name, pixel=1e-3)
        assert_allclose(np.linalg.norm(points - surface.rest, axis=1).max(), radius)


def test_a_tube_has_the_values_of_its_segments(rods):
    points, surface, values = drawn(rods.folder, "cone", field="twist")
    segments = np.minimum(20 * points[surface.triangles, 0].mean(axis=1), 19).astype(int)
    assert_array_equal(values, rods.field("cone/twist", 0)[segments])
    assert drawn(rods.folder, "dice", field="tension")[2] is None


def test_without_material_frames_a_bar_is_a_tube(tmp_path):
    points, surface, _ = drawn(run(tmp_path, SCENE | {"output": {"fields": []}}).folder, "bar")
    assert_allclose(np.linalg.norm(points - surface.rest, axis=1), np.hypot(0.04, 0.01))


def test_a_tube_keeps_its_width_round_the_corners_of_open_and_closed_strands():
    square = [[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]
    centres = np.array([*square, [0, 0, 1], [1, 0, 1], [1, 1, 1], [1, 1, 2]], float)
    segments = np.array([[0, 1], [1, 2], [2, 3], [3, 0], [4, 5], [5, 6], [6, 7]])
    tube = tubes.Tube(segments, np.full(8, 0.1), np.zeros((7, 2)))
    points = tube.skin(centres[tube.vertex], None, 0).points
    expected = 7 * np.pi * 0.01 * share_of_circle(tubes.SIDES)
    assert volume(points, tube.faces()[0]) == pytest.approx(expected)


def test_the_name_of_a_rigid_body_plots_the_poses_of_its_copies(rods):
    peaks = columns.peaks_of([read_history(rods.folder)])
    chosen = columns.select(["dice"], peaks)
    assert chosen == columns.select(["poses"], peaks)
    assert [(panel.title, panel.quantity) for panel in columns.arrange(chosen, 1)] == [
        (f"dice.{k}", quantity) for quantity in ("centre of mass", "orientation") for k in (0, 1)
    ]


@pytest.mark.long
@needs_paraview
def test_paraview_draws_a_taper_and_a_hair(rods, tmp_path):
    options = "--size 800x600 --view z --up y --frame 0 --field tension --colormap cool"
    launch("render", rods.folder, *options.split(), "-o", tmp_path / "a.png")
    cell = sheet.lay_out(1, (800, 600), True)[0]
    pixels = np.array(Image.open(tmp_path / "a.png"))[-cell.view_size[1] :, : cell.view_size[0]]
    left, right = np.flatnonzero(coloured(pixels).any(axis=0))[[0, -1]]
    for x in (0.25, 0.75):
        column = pixels[:, round(left + x * (right - left))].min(axis=1) < 230
        hair, cone, _ = np.diff(np.flatnonzero(np.diff(column)))[::2]
        assert 1 <= hair <= 3
        assert cone / (right - left) == pytest.approx(2 * (0.05 - 0.03 * x), rel=0.1)
