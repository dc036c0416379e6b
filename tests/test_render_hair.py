"""pliant-post render --hair: its pictures, its added strands and its files of looks."""

import json
import re
import shutil
import subprocess
from dataclasses import is_dataclass

import numpy as np
import pytest
from harness import ROOT, run
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from pliant_post.drawing import sheet, stage
from pliant_post.drawing.camera import Camera
from pliant_post.frames import Series
from pliant_post.hair.look import LIGHTS, PRESETS, Light, Strands
from pliant_post.hair.look_file import read_look
from pliant_post.hair.strands import Groom
from post import post, refusal
from test_render import X, Y, Z, on_screen
from test_render_hair_shading import CHANGES

CELL = (200, 150)
ALL_OFF = {lobe: {"strength": 0} for lobe in CHANGES}
PLAIN = {"ambient": 0, "background": [0, 0, 0], "strands": {"variation": 0}}


def rod(points, radius, copies=({},), **more):
    return {
        "type": "rod",
        "mesh": {"curve": {"points": points, "segments": 8}},
        "copies": list(copies),
        "material": {"model": "elastic-rod", "young": 1e7, "poisson": 0.3, "density": 1}
        | {"radius": radius},
    } | more


def still(folder, bodies, **more):
    scene = {"bodies": bodies, "contact": {"method": "none"}, "time": {"step": 0.01, "end": 0.01}}
    return run(folder, scene | more).folder


@pytest.fixture(scope="module")
def fringe(tmp_path_factory):
    """Arcs fall over a unit cylinder along x, from 1 radian above its side at −y to 1 below.
    Each covers half of the gap to the next, and there are three layers."""
    copies = [
        {"translate": [0.02 * k - 0.5 + 0.007 * j, 0.05 * j, 0]}
        for k in range(50)
        for j in range(3)
    ]
    arcs = rod([0, "-cos(1 - 2 * s)", "sin(1 - 2 * s)"], 0.005, copies)
    return still(tmp_path_factory.mktemp("fringe"), {"hair": arcs})


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """From −y: a ball, a curtain of hair that covers 0.4 beside a closed rope, and a wall."""
    copies = [{"translate": [0.005 * k - 1, 0, 0]} for k in range(401)]
    wall = {"box": {"min": [-2, 0.3, -1], "max": [2, 0.4, 1], "cells": [1, 1, 1]}}
    rope = rod(["1.5 + 0.3 * cos(2 * pi * s)", 0, "0.3 * sin(2 * pi * s)"], 0.04)
    rope["mesh"]["curve"]["closed"] = True
    bodies = {
        "hair": rod([0, 0, "1 - 2 * s"], 0.001, copies),
        "rope": rope,
        "wall": {"type": "rigid", "mesh": wall, "material": {"density": 1}},
    }
    ball = {"sphere": {"center": [0, -0.5, 0], "radius": 0.25}}
    return still(tmp_path_factory.mktemp("mixed"), bodies, obstacles={"ball": ball})


def light_of(pixels):
    """By the definition of sRGB."""
    shares = np.asarray(pixels) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def half_step(light):
    """The most that rounding to 8 bits can have changed it by."""
    levels = light_of(np.arange(256))
    return light_of(np.searchsorted(levels, light - 1e-9) + 0.501) - light


@pytest.fixture
def render(tmp_path, capsys):
    """The light in a view of each look from −y, all drawn by one command."""

    def views(folder, looks, *options, cell=CELL):
        words = [*options, "--view=-y", "--up=z", "-o", tmp_path / "a.png"]
        for k, look in enumerate(looks):
            (tmp_path / f"{k}.yaml").write_text(json.dumps(PLAIN | look))
            words += ["--hair", tmp_path / f"{k}.yaml"]
        size = len(looks) * cell[0], cell[1]
        post(capsys, "render", folder, *words, "--size", "{}x{}".format(*size))
        rows = sheet.lay_out(len(looks), size, False)[0].view_size[1]
        return np.split(light_of(Image.open(tmp_path / "a.png"))[-rows:], len(looks), axis=1)

    return views


def pixels_of(folder, view, points):
    """Rows and columns, and the camera."""
    rows, columns, _ = view.shape
    camera = stage.set_stages([Series(folder)], columns / rows, Z, -Y)[0].camera
    x, y = on_screen(camera, np.atleast_2d(points), columns / rows)
    return (1 - y) * rows / 2, (1 + x) * columns / 2, camera


def round_about(folder, view, point):
    (row,), (column,), _ = pixels_of(folder, view, point)
    return view[int(row) - 3 : int(row) + 4, int(column) - 3 : int(column) + 4].mean(axis=(0, 1))


@pytest.mark.parametrize("lobe", CHANGES)
def test_in_a_picture_each_control_changes_only_its_own_lobe(fringe, render, lobe):
    """What the other lobes add to the picture stays the same, but for rounding to 8 bits."""
    lights = [{"azimuth": 35, "strength": 0.2}, {"azimuth": 165, "strength": 0.08}]
    base = {"preset": "blond", "lights": lights}
    controls = [{}, *({key: value} for key, value in CHANGES[lobe].items())]
    views = render(
        fringe, [base | off | {lobe: c} for off in ({}, ALL_OFF) for c in controls], "--strands=1"
    )
    whole, alone = np.array(views).reshape(2, len(controls), *views[0].shape)
    rest = whole[0] - alone[0]
    assert rest.max() > 0.03
    for k in range(1, len(controls)):
        rounding = sum(half_step(view) for view in (whole[0], alone[0], whole[k], alone[k]))
        assert (np.abs(whole[k] - whole[0]) > 3 * rounding).any(), controls[k]
        assert (np.abs(whole[k] - alone[k] - rest) <= rounding).all(), controls[k]


@pytest.mark.parametrize(("shift", "elevation"), [(-10, 0), (10, 0), (0, 50)])
def test_a_highlight_is_where_the_strand_halves_the_way_to_light_and_eye(
    fringe, render, shift, elevation
):
    look = ALL_OFF | {"primary": {"strength": 0.5, "width": 3, "shift": shift}, "self_shadow": 0}
    (view,) = render(fringe, [look | {"lights": [{"elevation": elevation}]}], "--strands=1")
    # At the angle a above the side, a light at the elevation e has θ = a − e.
    a = np.linspace(-1, 1, 2001)
    arc = np.column_stack([0 * a, 0.05 - np.cos(a), np.sin(a)])
    rows, _, camera = pixels_of(fringe, view, arc)
    _, y, z = (camera.eye - arc).T
    half = np.degrees(a - np.arctan2(z, -y) / 2) - elevation / 2
    expected = np.interp(shift + np.array([-3, 0, 3]), half, rows)
    profile, middles = view[:, 90:110, 0].mean(axis=1), np.arange(len(view)) + 0.5
    peak = np.average(middles, weights=profile)
    assert peak == pytest.approx(expected[1], abs=0.6)
    deviation = np.sqrt(np.average((middles - peak) ** 2, weights=profile))
    assert deviation == pytest.approx(np.ptp(expected) / 2, rel=0.08)


def test_multiple_scattering_is_most_of_blond_hair_and_little_of_dark(fringe, render):
    single = {"forward": {"strength": 0}, "back": {"strength": 0}}
    looks = [
        {"preset": name, "lights": "front"} | off
        for name in ("blond", "dark")
        for off in ({}, single)
    ]
    blond, blond_single, dark, dark_single = (v.sum() for v in render(fringe, looks, "--strands=1"))
    assert blond > 2 * blond_single
    assert dark_single < dark < 1.3 * dark_single
    assert blond > 5 * dark


def test_strands_shade_those_behind_them(fringe, render):
    looks = [ALL_OFF | {"primary": {}, "lights": [{}], "self_shadow": k} for k in (0, 1)]
    unshaded, shaded = (view.sum() for view in render(fringe, looks, "--strands=1"))
    assert 0.5 * unshaded < shaded < 0.85 * unshaded


def test_hair_shades_and_veils_a_wall_and_a_ball_hides_and_shades_the_hair(mixed, render):
    base = {"bodies": ["hair"], "lights": [{"azimuth": 45}]}
    black = base | ALL_OFF | {"color": [0, 0, 0]}
    shiny = black | {"primary": {"strength": 0.5, "width": 90}}
    dull, lit = render(mixed, [black, shiny], "--strands=1", cell=(400, 250))
    wall = light_of(255 * np.array(stage.BODY_COLOURS[2])) * np.cos(np.pi / 4)
    for x, part in ((-1.7, 1), (-1.17, np.exp(-0.4 * np.sqrt(2))), (0.87, 1 - 0.4)):
        assert_allclose(round_about(mixed, dull, [x, 0.3, 0.6]), part * wall, rtol=0.04)
    hair = lit - dull
    expected = 0.4 * 0.5 * np.cos(np.pi / 8)
    assert 0.8 * expected < round_about(mixed, hair, [0.55, 0, 0])[0] < 1.05 * expected
    assert not round_about(mixed, hair, [0, -0.75, 0]).any()
    assert not round_about(mixed, hair, [-0.55, 0, 0]).any()


def test_the_look_chooses_the_rods_and_other_bodies_keep_fields_and_edges(mixed, render):
    red = {"color": [1, 0, 0], "lights": [], "ambient": 0.5}
    both, one = render(mixed, [red, red | {"bodies": ["hair"]}], "--strands=1", cell=(400, 250))
    (row,), (column,), _ = pixels_of(mixed, both, [1.8, 0, 0])
    assert_allclose(both[int(row), int(column)], [0.5, 0, 0], atol=0.03)
    rope = light_of(255 * np.array(stage.BODY_COLOURS[1]))
    assert_allclose(one[int(row), int(column)], 0.5 * rope, atol=0.01)
    options = "--strands=1", "--field=position.x", "--colormap=bwr"
    (plain,), (meshed,) = (render(mixed, [red], *options, *more) for more in ([], ["--edges"]))
    blueness = (plain[..., 2] - plain[..., 0])[55]
    assert blueness[12] > 0.3 and blueness[130] < -0.3
    assert 100 < np.count_nonzero((meshed < plain - 0.1).any(axis=2)) < 1000


def test_the_legend_leaves_the_hair_out(mixed, tmp_path, capsys, monkeypatch):
    scales, look = [], tmp_path / "a.look"
    monkeypatch.setattr(sheet, "draw_legend", lambda picture, cell, scale, _: scales.append(scale))
    look.write_text("lights: []\nstrands: {count: 1}")
    words = "render", mixed, "--hair", look, "--size=200x150", "-o", tmp_path / "a.png"
    post(capsys, *words, "--field=position.y")
    assert (scales[0].least, scales[0].most) == pytest.approx((0.3, 0.4))  # the wall's two sides
    assert "no field 'tension' beside the hair" in refusal(capsys, *words, "--field=tension")


@pytest.fixture(scope="module")
def spun(tmp_path_factory):
    """Two bent strands fly and spin as one rigid body would, and are solved on two ranks."""
    spin = {"velocity": [1, 0, 0], "angular_velocity": [0, 0, 10]}
    hair = rod(["0.02 * s^3", 0, "0.2 * s"], 0.002, [{}, {"translate": [0, 0.01, 0]}], initial=spin)
    scene = {
        "bodies": {"hair": hair},
        "obstacles": {
            "floor": {"plane": {"point": [0, 0, -0.02], "normal": [0, 0, 1]}},
            "room": {"box": {"min": [-0.1, -0.1, -0.1], "max": [0.3, 0.1, 0.3]}, "inside": True},
        },
        "contact": {"method": "none"},
        "time": {"step": 0.005, "end": 0.1},
        "output": {"every": 0.05},
    }
    return run(tmp_path_factory.mktemp("spun"), scene, ranks=2).folder


def grown(folder, index, frames=True, **controls):
    series = Series(folder)
    groom = Groom(series.surfaces[0], Strands(**controls), {})
    centres, material_frames = series.centre_lines(index, groom.rod)
    return groom.hair(centres, material_frames if frames else None, Camera(0 * X, np.eye(3), 1))


def test_added_strands_and_their_glints_move_with_the_simulated_ones(spun):
    first, last = (grown(spun, index, count=30, spread=0.01) for index in (0, -1))
    assert_array_equal(first.chances, last.chances)
    assert len(np.unique(first.chances)) == 60
    before, after = (h.points.reshape(3, 30, -1) for h in (first, last))
    turn = np.array([[np.cos(1), -np.sin(1), 0], [np.sin(1), np.cos(1), 0], Z])
    offsets = [(points - points[:, :1]).reshape(3, -1) for points in (before, after)]
    assert_allclose(offsets[1], turn @ offsets[0], atol=1e-3)
    assert (grown(spun, 0, count=30, spread=0.01, seed=1).points != first.points).any()


@pytest.mark.parametrize("frames", [True, False])
def test_a_lock_narrows_round_the_smooth_strand_that_was_simulated(spun, frames):
    hair = grown(spun, 0, frames, count=400, spread=0.01, clump=0.75, frizz=0, wave=0)
    points = hair.points.reshape(3, 400, 2, -1)[:, :, 0]
    x, _, z = points[:, 0]
    assert len(z) > 24
    assert_allclose(x, 0.02 * (z / 0.2) ** 3, atol=2e-4)
    reach = np.linalg.norm(points - points[:, :1], axis=0).max(axis=0)
    assert_allclose(reach[[0, -1]], [0.01, 0.0025], rtol=0.02)


def test_only_many_thin_strands_are_filled_in_unasked(spun, mixed, fringe):
    counts = [Groom(Series(f).surfaces[0], Strands(), {}).count for f in (spun, fringe, mixed)]
    assert counts == [1, 2, 2]
    assert Groom(Series(mixed).surfaces[0], Strands(radius=1e-5), {}).count == 40


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_a_video_of_two_runs_follows_the_hair_and_needs_no_paraview(
    spun, tmp_path, capsys, monkeypatch
):
    (tmp_path / "ffmpeg").symlink_to(shutil.which("ffmpeg"))
    monkeypatch.setenv("PATH", str(tmp_path))
    video, other = tmp_path / "a.mp4", shutil.copytree(spun, tmp_path / "other")
    options = "--hair red --lights front --strands 9 --view -y --size 400x150"
    post(capsys, "render", spun, other, *options.split(), "-o", video)
    decode = ["ffmpeg", "-v", "error", "-i", video, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frames = np.frombuffer(subprocess.check_output(decode), np.uint8).reshape(3, 150, 2, 200, 3)
    is_red = frames[..., 0] > frames[..., 2].astype(int) + 30
    left, right = ([np.nonzero(frame[:, k])[1].mean() for frame in is_red] for k in (0, 1))
    assert (np.diff(left) > 5).all()
    assert_allclose(left, right, atol=1)


def test_a_file_changes_only_the_keys_that_it_has(tmp_path):
    path = tmp_path / "look.yaml"
    path.write_text('rim: {color: "#ff0033", width: 1e1}\npreset: dark\nlights: [{azimuth: 9}]\n')
    look, dark = read_look(str(path), {}).look, PRESETS["dark"]
    assert vars(look.rim) == vars(dark.rim) | {"color": (1, 0, 0.2), "width": 10}
    assert vars(look) == vars(dark) | {"rim": look.rim, "lights": (Light(azimuth=9),)}


def test_the_manual_names_every_key_and_its_example_is_a_look():
    page = (ROOT / "docs/hair.md").read_text()
    look = read_look(str(ROOT / "input/looks/auburn.look"), {}).look
    groups = [look, Light(), *filter(is_dataclass, vars(look).values())]
    names = {*PRESETS, *LIGHTS, *(key for group in groups for key in vars(group))}
    assert names <= set(re.findall(r"`(?:strands\.)?(\w+)`", page))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: it is empty"),
        ("- 1", ":1: a look must be a mapping"),
        ("rim: {\n\n]", ":3: it is not YAML"),
        ("a: \0", ": it is not YAML"),
        (
            "\ncolour: [1, 1, 1]",
            ":2: there is no key of a look named 'colour'; did you mean 'color'?",
        ),
        ("rim:\n  strenght: 1", ":2: there is no key of rim named 'strenght'; did you mean"),
        ("forward: {width: 1}", ":1: there is no key of forward named 'width'; try one of color,"),
        ("rim: {}\nrim: {}", ":2: a look has 'rim' twice"),
        ("preset: blonde", ":1: there is no preset 'blonde'; did you mean 'blond'?"),
        ("primary: {width: 0}", ":1: width needs a number from 0.1 to 90, not '0'"),
        ("ambient: nan", ":1: ambient needs a number"),
        ("ambient: [1]", ":1: ambient needs a number"),
        (
            "color: #ffeedd",
            ':1: color needs [red, green, blue] from 0 to 1, or "#rrggbb" in quotes',
        ),
        ("color: [255, 0, 0]", ":1: color needs a number from 0 to 1, not '255'"),
        ("strands: {count: 2.5}", ":1: count needs a whole number"),
        ("lights:\n- {}\n- {elevation: 91}", ":3: elevation needs a number from -90 to 90"),
        ("lights: sun", ":1: there is no set of lights 'sun'"),
        ("bodies: [hair, wall]", "named 'wall'; try one of hair, rope"),
        ("\nstrands: {radius: 0.5}", ":2: strands.radius is 0.5, but the strands of 'hair' are 2"),
        ("strands:\n  seed: 1\n  spread: 3", ":3: strands.spread is 3,"),
        ("strands: {count: 9999}", ":1: 9999 strands for each of 'hair'"),
    ],
)
def test_a_bad_look_gets_one_line_with_its_place(mixed, tmp_path, capsys, text, message):
    path = tmp_path / "look.yaml"
    path.write_text(text)
    line = refusal(capsys, "render", mixed, "--hair", path, "-o", tmp_path / "a.png")
    assert (f"{path}{message}" if message[0] == ":" else message) in line
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--hair blonde", "no such file or preset; did you mean 'blond'?"),
        ("--hair .", "cannot read it"),
        ("--lights back", "--lights is for hair"),
        ("--strands 3", "--strands is for hair"),
        ("--hair red --strands 0", "not a whole number from 1"),
        ("--hair red --strands 9999", "over 20,000,000 points: the most is 5333"),
        ("--hair red --strands 6000", "--strands: 6000 strands"),
        ("--hair red --field velocity", "--field is for the bodies beside the hair"),
        ("--hair red --edges", "--edges is for the bodies beside the hair"),
        (
            " ".join([*(f"--hair {p}" for p in PRESETS), *(f"--lights {k}" for k in LIGHTS)]),
            "25 views",
        ),
    ],
)
def test_a_bad_option_for_hair_gets_one_line(fringe, capsys, options, message):
    assert message in refusal(capsys, "render", fringe, *options.split())
