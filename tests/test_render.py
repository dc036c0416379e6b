"""pliant-post render: what it reads, its camera and colours, and real ParaView and ffmpeg."""

import json
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import run
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pliant_post.drawing import camera, sheet, stage
from pliant_post.drawing.colours import fit_scale
from pliant_post.drawing.gravity import mean_gravity
from pliant_post.frames import Series
from pliant_post.render.views import choose_field
from pliant_post.timeline import choose_times, merge_times
from post import launch, refusal
from scenes import FLOOR, GRAVITY, bar, free

X, Y, Z = np.eye(3)

needs_paraview = pytest.mark.skipif(
    not all(map(shutil.which, ["pvbatch", "xvfb-run", "ffmpeg"])),
    reason="ParaView, Xvfb or ffmpeg is not installed",
)


@pytest.fixture(scope="module")
def thrown(tmp_path_factory):
    """A spinning bar flies along x, over a sheet that lies on the floor and far under a roof."""
    flight = {"velocity": [10, 0, 0], "angular_velocity": [0, 0, 5]}
    scene = free(
        bar(transform={"translate": [0, 0, 0.3]}, initial=flight),
        bodies={"sheet": bar("discrete-shell", transform={"translate": [0, -0.5, 0]})},
        gravity=GRAVITY,
        obstacles={**FLOOR, "roof": {"plane": {"point": [0, 0, 50], "normal": [0, 0, -1]}}},
        contact={"method": "penalty"},
        time={"step": 0.02, "end": 0.1},
        output={"every": 0.02, "probes": None},
    )
    return run(tmp_path_factory.mktemp("thrown"), scene)


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """A sheet in millimetres falls along −y, with no fields in its frames."""
    body = bar("discrete-shell", transform={"scale": 1000})
    scene = free(body, gravity=[0, -9810, 0], output={"fields": [], "probes": None})
    return run(tmp_path_factory.mktemp("bare"), scene)


@pytest.fixture(scope="module")
def quadratic(tmp_path_factory):
    """A bar of six quadratic tets."""
    body = bar(order=2, mesh={"box": {"cells": [1, 1, 1]}}, initial={"velocity": ["x^2", 0, 0]})
    return run(tmp_path_factory.mktemp("quadratic"), free(body))


def on_screen(eye, points, aspect):
    """From −1 to 1 inside the picture."""
    x, y, z = eye.local(points).T
    assert (z < 0).all()
    return np.array([x / aspect, y]) / -z / np.tan(np.radians(camera.VIEW_ANGLE / 2))


def test_a_close_up_holds_only_the_frames_shown(thrown):
    series = Series(thrown.folder)
    (close,) = stage.set_stages([series], 1.5, None, None, series.times[:1])
    first, last = (on_screen(close.camera, series.frame(k).points[0], 1.5) for k in (0, 5))
    assert abs(first).max() < 1 < abs(last).max()


def test_a_solids_surface_is_closed_and_faces_outward(thrown):
    solid, shell = Series(thrown.folder).surfaces
    areas = camera.area_normals(solid.rest, solid.triangles)
    assert_allclose(np.linalg.norm(areas, axis=1).sum(), 4 * 0.2 + 2 * 0.04)
    assert_allclose(np.sum(areas * solid.rest[solid.triangles[:, 0]]) / 3, 0.04)
    assert len(shell.triangles) == 60


def test_a_quadratic_surface_passes_through_its_nodes(quadratic):
    series = Series(quadratic.folder)
    (solid,) = series.surfaces
    areas = camera.area_normals(solid.rest, solid.triangles)
    assert_allclose(np.linalg.norm(areas, axis=1).sum(), 4 * 0.2 + 2 * 0.04)
    assert_allclose(np.sum(areas * solid.rest[solid.triangles[:, 0]]) / 3, 0.04)
    assert (len(solid.vertices), len(solid.triangles), len(solid.edges)) == (26, 48, 72)
    nodes = quadratic.mesh("bar/cells")[solid.cells]
    assert (solid.vertices[solid.triangles][..., None] == nodes[:, None]).any(axis=2).all()
    assert (np.isin(solid.vertices[solid.edges], nodes[:, :4]).sum(axis=1) == 1).all()
    stress = quadratic.field("bar/cell_stress")[solid.cells, 0]
    assert_array_equal(series.frame(-1, "cell_stress.xx").values[0], stress)


def test_fields_are_those_of_the_frame(thrown):
    series = Series(thrown.folder)
    solid = series.surfaces[0]
    speed = np.linalg.norm(thrown.field("bar/velocity", 2), axis=1)
    assert_array_equal(series.frame(2, "velocity").values[0], speed[solid.vertices])
    shear, lacking = series.frame(2, "cell_stress.yz").values
    assert_array_equal(shear, thrown.field("bar/cell_stress", 2)[solid.cells, 5])
    assert lacking is None


def test_the_field_is_chosen_from_the_frames_shown(tmp_path):
    results = run(tmp_path, free(bar()))
    with h5py.File(results.frames[-1], "r+") as file:
        del file["bar/von_mises"]  # As after a resume with other output.fields.
    series = Series(results.folder)
    assert choose_field([series], series.times[:1], None) == "von_mises"
    assert choose_field([series], series.times, None) == "displacement"
    assert choose_field([series], series.times, "von_mises") == "von_mises"


def test_displacement_needs_no_field_and_can_be_magnified(bare):
    series = Series(bare.folder, magnify=3)
    frame, fall = series.frame(1, "displacement.y"), -9810 * 0.05**2 / 2
    assert_allclose(frame.values[0], fall, rtol=1e-5)
    assert_allclose((frame.points[0] - series.surfaces[0].rest) @ Y, 3 * fall, rtol=1e-5)


@pytest.mark.parametrize("size", [1e-9, 1, 1e9])
@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 0), (0.01, 0, 1)])
@pytest.mark.parametrize("toward_eye", [Z, -Y, camera.unit(np.array([1.0, -2, 1]))])
def test_the_camera_holds_all_points_at_any_size(size, shape, toward_eye):
    points = size * (100 + shape * np.random.default_rng(1).normal(size=(200, 3)))
    eye = camera.fit(points, camera.view_axes(toward_eye, Z), 1.5)
    screen = on_screen(eye, points, 1.5)
    assert np.abs(screen).max() <= 0.95
    assert_allclose(np.linalg.det(eye.axes), 1)
    if shape[2] == 0 or toward_eye is not Z:
        assert np.ptp(screen, axis=1).max() > 1.85


def test_the_camera_frames_the_whole_flight_and_not_the_far_roof(thrown):
    series = Series(thrown.folder)
    (setting,) = stage.set_stages([series], 1.5, None, None)
    assert [series.plane_names[k] for k in setting.planes] == ["floor"]
    path = [thrown.field(f"{body}/position", k) for body in ("bar", "sheet") for k in range(6)]
    screen = on_screen(setting.camera, np.concatenate(path), 1.5)
    assert np.abs(screen).max() < 1
    assert np.ptp(screen, axis=1).max() > 1.2
    assert setting.camera.axes[1] @ Z > 0.7


def test_a_container_is_framed_and_hides_nothing(tmp_path):
    obstacles = {
        "ball": {"sphere": {"center": [1.3, 0, 0], "radius": 0.2}},
        "bin": {"box": {"min": [-1, -1, -1], "max": [2, 1, 1]}, "inside": True},
        "slab": {"box": {"min": [-90, -90, -2], "max": [90, 90, 0]}},
    }
    results = run(tmp_path, free(bar(), obstacles=obstacles))
    series = Series(results.folder)
    (setting,) = stage.set_stages([series], 1.5, None, None)
    assert 0.8 < np.abs(on_screen(setting.camera, results.mesh("bin/points"), 1.5)).max() < 1
    ball, far_walls, near_walls, _ = stage.obstacle_shapes(series, setting, series.frame(0))
    assert (ball.style.opacity, far_walls.style.opacity) == (1, 1)
    assert (len(near_walls.triangles), near_walls.style.opacity < 0.2) == (6, True)
    inner = far_walls.points[far_walls.triangles]
    assert (np.linalg.det(inner) < 0).all(), "each shows its inner side to the eye"


def test_up_is_against_gravity_and_a_sheet_is_seen_from_its_face(bare):
    (setting,) = stage.set_stages([Series(bare.folder)], 1.5, None, None)
    _, upward, toward_eye = setting.camera.axes
    assert upward @ Y > 0.7
    assert abs(toward_eye @ Z) > 0.6


def test_only_variants_of_a_scene_share_a_camera(thrown, bare):
    assert stage.are_alike([Series(thrown.folder), Series(thrown.folder)])
    assert not stage.are_alike([Series(thrown.folder), Series(bare.folder)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[10 * sin(pi / 6), 0, -2^2]", [5, 0, -4]),
        ("[0, '-8 * min(1, 2 * t)', 4 * x * (t > 0.5)]", [0, -6, 2]),
        ("{keyframes: [[0, [0, 0, 0]], [1/2, [8, 0, 0]]]}", [6, 0, 0]),
        ("[0, {keyframes: [[0, 1e1]]}, 0]", [0, 10, 0]),
    ],
)
def test_gravity_in_all_its_forms(tmp_path, text, expected):
    (tmp_path / "scene.yaml").write_text(f"gravity: {text}\n")
    assert_allclose(mean_gravity(tmp_path, X, 1), expected)


def test_gravity_is_found_beside_a_path_of_any_bytes(tmp_path):
    (tmp_path / "scene.yaml").write_bytes(b'gravity: [0, -1, 0]\nmesh: "/d\xe9/\xc2\x92.obj"\n')
    assert_allclose(mean_gravity(tmp_path, X, 1), [0, -1, 0])


def test_gravity_that_cannot_be_worked_out_is_a_warning(tmp_path, capsys):
    (tmp_path / "scene.yaml").write_text("gravity: [0, 0, t > 1 && t < 2]\n")
    assert not mean_gravity(tmp_path, X, 1).any()
    assert "give --up" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("field", "frames", "expected"),
    [
        ("a", [[1, 2], [3, np.nan, 5]], (1, 5)),
        ("a", [[0] * 50 + [2] * 150 + [1000]], (0, 2)),
        ("a", [[0] * 500 + [7]], (0, 7)),
        ("a", [[0, 0], []], (0, 1)),
        ("a", [[-3, -3 - 1e-12]], (-3, 0)),
        ("rank", [[0, 2]], (-0.5, 2.5)),
    ],
)
def test_one_range_of_colours_serves_all_frames(field, frames, expected):
    scale = fit_scale(field, (np.array(values, dtype=float) for values in frames))
    assert_allclose((scale.low, scale.high), expected)


def test_labels_are_round_and_tell_neighbours_apart():
    ticks = sheet.ticks(fit_scale("a", [np.array([-1e5, 2.6e5])]))
    assert list(ticks.values())[:4] == ["−1.0e5", "−0.5e5", "0.0", "0.5e5"]
    assert sheet.ticks(fit_scale("rank", [np.zeros(1)])) == {0: "0"}
    assert sheet.time_stamps(np.array([0, 0.02, 0.1])) == ["t = 0.00", "t = 0.02", "t = 0.10"]
    assert sheet.time_stamps(np.array([1000, 1000.001]))[1] == "t = 1000.001"


@pytest.mark.parametrize(
    ("frame", "time", "video", "expected"),
    [
        (None, None, False, [0.4]),
        (None, None, True, [0, 0.1, 0.2, 0.3, 0.4]),
        ("0", None, False, [0]),
        ("-2", None, False, [0.3]),
        ("1:-1:3", None, True, [0.1, 0.4]),
        (None, "0.17", False, [0.2]),
        (None, "0.2:0.3", True, [0.2, 0.3]),
    ],
)
def test_the_moments_shown_span_a_run_and_its_branch(frame, time, video, expected):
    times = merge_times([np.array([0, 0.1, 0.2]), 0.1 * np.arange(1, 5)])
    assert_allclose(choose_times(times, frame, time, video), expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--field strain", "has no field 'strain', only displacement, displacement.x"),
        ("--frame 6", "the frames go from 0 to 5"),
        ("--frame 1:2", "selects 2 frames"),
        ("--frame 1.5", "give a whole number"),
        ("--time 7", "selects no frame; there are 6, from t = 0 to 0.1"),
        ("--time 0 --frame 0", "not allowed with"),
        ("--range -1e3,-2e3", "LOW must be less than HIGH"),
        ("--view 0,0,0", "cannot be zero"),
        ("--up -y --colormap mud", "no such map"),
        ("--size 9000x100", "at most 4096"),
        ("--size 100x100", "too small"),
        ("--size 301x200 -o a.mp4", "must be even"),
        ("--fps 10", "is for a video"),
        ("--hair blond", "--hair shades rods, and"),
        ("-o a.gif", "must end in one of .png, .mp4"),
    ],
)
def test_a_bad_option_gets_one_line(thrown, capsys, options, message):
    assert message in refusal(capsys, "render", thrown.folder, *options.split())


def test_a_damaged_frame_is_named_and_an_unfinished_one_passed_over(bare, tmp_path, capsys):
    folder = shutil.copytree(bare.folder, tmp_path / "copy")
    (folder / "frames/000002.h5.part").write_bytes(b"half")
    assert_array_equal(Series(folder).times, [0, 0.05])
    (folder / "frames/000001.h5").write_bytes(b"half")
    assert "000001.h5: it is damaged" in refusal(capsys, "render", folder)
    shutil.rmtree(folder / "frames")
    assert "has no frames yet" in refusal(capsys, "render", folder)


@pytest.mark.parametrize(
    ("missing", "message"),
    [
        ("pvbatch", "needs ParaView, but"),
        ("Xvfb", "apt-get install xvfb"),
        ("ffmpeg", "needs ffmpeg, but"),
        ("", "ParaView failed with status 3: Error: no luck"),
    ],
)
def test_a_missing_or_broken_program_is_named(
    bare, tmp_path, capsys, monkeypatch, missing, message
):
    for name in {"pvbatch", "Xvfb", "xvfb-run", "xauth", "ffmpeg"} - {missing}:
        (tmp_path / name).write_text("#!/bin/sh\necho 'Error: no luck' >&2\nexit 3\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    output = tmp_path / "a.mp4"
    assert message in refusal(capsys, "render", bare.folder, "-o", output, expect=1)
    assert not output.exists()


def coloured(pixels):
    return np.ptp(pixels.astype(int), axis=-1) > 30


@pytest.mark.slow
@needs_paraview
def test_paraview_draws_runs_side_by_side(thrown, bare, tmp_path):
    folder = shutil.copytree(bare.folder, tmp_path / "-$a$ 'é' %d")
    options = "--size 800x300 --view z --up y --frame 0 --field position.x --colormap bwr"
    launch("render", thrown.folder, folder, *options.split(), cwd=tmp_path)
    pixels = np.array(Image.open(tmp_path / "runs-render.png")).astype(int)
    assert pixels.shape == (300, 800, 3)
    width = sheet.lay_out(2, (800, 300), True)[0].view_size[0]

    # The floor shows, and hides neither the bar nor the sheet that lies in it.
    left = pixels[:, :width]
    assert np.count_nonzero(np.diff(coloured(left).any(axis=1))) == 4
    assert np.mean(~coloured(left) & (left[..., 0] < 240)) > 0.2

    # The other sheet is five times as long as wide, and goes from blue to red along x.
    right = pixels[:, 400 : 400 + width]
    rows, columns = np.nonzero(coloured(right))
    assert_allclose([np.ptp(columns), 5 * np.ptp(rows)], 0.94 * width, rtol=0.04)
    start, end = right[int(rows.mean()), [columns.min() + 3, columns.max() - 3]]
    assert start[2] > 200 > 60 > start[0]
    assert end[0] > 200 > 60 > end[2]


@pytest.mark.long
@needs_paraview
def test_the_edges_drawn_are_those_of_the_quadratic_cells(quadratic, tmp_path):
    options = "--size 600x300 --view z --up y --field none --edges -o a.png"
    launch("render", quadratic.folder, *options.split(), cwd=tmp_path)
    pixels = np.array(Image.open(tmp_path / "a.png"))
    rows, columns = np.nonzero(coloured(pixels))
    across = pixels[rows.min() + 4 : rows.max() - 3, columns.min() + np.ptp(columns) // 4, 2]
    assert np.count_nonzero(np.diff(across < 0.8 * np.median(across))) == 2  # one diagonal


@pytest.mark.slow
@needs_paraview
def test_a_video_has_every_frame_in_a_form_that_players_open(thrown, tmp_path):
    video = tmp_path / "a: %d.mp4"
    launch("render", thrown.folder, "-o", video, "--size=320x240", "--fps=12", "--field=velocity")
    probe = ["ffprobe", "-v", "error", "-show_streams", "-of", "json", video]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    keys = ("codec_name", "pix_fmt", "nb_frames", "r_frame_rate")
    assert [stream[key] for key in keys] == ["h264", "yuv420p", "6", "12/1"]
    decode = ["ffmpeg", "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(6, 240, 320, 3)
    width = sheet.lay_out(1, (320, 240), True)[0].view_size[0]
    fronts = [np.nonzero(coloured(frame[:, :width]))[1].max() for frame in frames]
    assert (np.diff(fronts) > 0).all()
    assert fronts[-1] < width - 1
