"""The model of hair, its shadows and the rasteriser, against values that come from elsewhere."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pliant_post.hair import raster, shading
from pliant_post.hair.look import PRESETS
from pliant_post.hair.shading import Angles, arriving, fibre_for, scattering
from pliant_post.hair.shadows import HairShadow, SurfaceShadow
from pliant_post.hair.strands import Hair

BLOND, DARK = PRESETS["blond"], PRESETS["dark"]
X, Y, Z = np.eye(3)

GLOW = {"color": (0.2, 0.5, 0.9), "strength": 0.45}
LOBE = GLOW | {"width": 20, "shift": 17}
CHANGES = {
    "primary": LOBE,
    "secondary": LOBE,
    "glints": LOBE | {"azimuth_width": 8, "azimuths": (5, 15)},
    "rim": LOBE | {"azimuth_width": 6},
    "forward": GLOW,
    "back": LOBE | {"width": 3},
}


def changed(look, lobe, **controls):
    return replace(look, **{lobe: replace(getattr(look, lobe), **controls)})


def direction(theta, phi):
    """In degrees, about a strand that grows along z."""
    theta, phi = np.radians(np.broadcast_arrays(np.atleast_1d(theta), phi))
    return np.array([np.cos(theta) * np.cos(phi), np.cos(theta) * np.sin(phi), np.sin(theta)])


def lobes(look, light, eye, crossed=0.0, place=0.5):
    angles = Angles.between(Z[:, None], direction(*light), direction(*eye))
    return scattering(look, angles, np.atleast_1d(place), np.atleast_1d(crossed))


@pytest.mark.parametrize(("lobe", "control"), [(k, c) for k in CHANGES for c in CHANGES[k]])
def test_each_control_changes_its_own_lobe_and_no_other(lobe, control):
    a, b, phi, crossed, place = np.random.default_rng(0).random((5, 4000))
    where = (180 * a - 90, 0), (180 * b - 90, 360 * phi), 3 * crossed, place
    before = lobes(BLOND, *where)
    after = lobes(changed(BLOND, lobe, **{control: CHANGES[lobe][control]}), *where)
    assert set(before) == set(CHANGES)
    assert np.abs(after[lobe] - before[lobe]).max() > 0.1 * before[lobe].max()
    for other in set(CHANGES) - {lobe}:
        assert_array_equal(after[other], before[other])


def half_height_width(x, curve):
    return np.ptp(x[curve >= curve.max() / 2])


@pytest.mark.parametrize(
    ("lobe", "phi"), [("primary", 0), ("secondary", 0), ("glints", 37.5), ("rim", 180)]
)
@pytest.mark.parametrize(("width", "shift"), [(2, -7), (9, 11)])
def test_width_shift_and_strength_are_those_asked_and_leave_each_other_alone(
    lobe, phi, width, shift
):
    """Light and eye rise together, so θ_h is their θ, and a strand catches cos θ of the light."""
    look = changed(BLOND, lobe, color=(1, 0.5, 0), strength=0.7, width=width, shift=shift)
    theta = np.linspace(-60, 60, 12001)
    red, green, blue = lobes(look, (theta, 0), (theta, phi))[lobe] / np.cos(np.radians(theta))
    assert theta[red.argmax()] == pytest.approx(shift, abs=0.01)
    assert half_height_width(theta, red) == pytest.approx(2.3548 * width, abs=0.03)
    assert_allclose([red.max(), green.max(), blue.max()], [0.7, 0.7 * 0.21404, 0], rtol=1e-4)


def test_a_highlight_lies_on_the_mirror_cone_turned_by_twice_its_shift():
    theta = np.linspace(-80, 80, 1601)
    look = changed(BLOND, "primary", width=1, shift=-5)
    for phi in (0, 60, 120):
        red = lobes(look, (30, 0), (theta, phi))["primary"][0]
        assert theta[red.argmax()] == pytest.approx(-40, abs=0.11)
        slant = np.cos(np.radians(30)) / np.cos(np.radians(35)) ** 2
        assert red.max() == pytest.approx(0.2 * np.cos(np.radians(phi / 2)) * slant, rel=1e-3)


def test_round_the_strand_the_rim_is_opposite_the_light_and_glints_are_a_pair():
    phi = np.linspace(0, 360, 3601)
    look = changed(changed(BLOND, "rim", azimuth_width=10), "glints", azimuths=(30, 40))
    found = lobes(look, (0, 0), (0, phi), place=0.2)
    assert phi[found["rim"][0].argmax()] == pytest.approx(180)
    assert half_height_width(phi, found["rim"][0]) == pytest.approx(23.5, abs=0.2)
    glints = found["glints"][0]
    assert_allclose(phi[glints > 0.9999 * glints.max()], [32, 328])


def test_no_direction_gives_a_value_that_is_negative_or_not_finite():
    a, b, phi = (grid.ravel() for grid in np.meshgrid(*[[-90, 0, 90]] * 2, [0, 180]))
    for colour in ((0, 0, 0), (1, 1, 1)):
        for crossed in (0, 1e4):
            total = sum(lobes(replace(BLOND, color=colour), (a, 0), (b, phi), crossed).values())
            assert ((total >= 0) & (total < 30)).all()


def test_the_surface_reflects_fresnels_share():
    incoming = np.arcsin((np.arange(10_000) + 0.5) / 10_000)
    inside = np.arcsin(np.sin(incoming) / 1.55)
    shares = [(f(incoming - inside) / f(incoming + inside)) ** 2 for f in (np.sin, np.tan)]
    assert np.mean(shares) == pytest.approx(shading.REFLECTED, abs=0.001)


def test_the_light_that_comes_through_is_the_mean_over_random_rays():
    met = np.random.default_rng(0).poisson(2.5, 200_000)
    direct, scattered = arriving(BLOND, np.array([2.5]))
    assert direct == pytest.approx(np.mean(met == 0), rel=0.02)
    through = np.mean((met > 0) * fibre_for(BLOND.color).forward ** met, axis=1)
    assert_allclose(scattered[:, 0], 0.7 * through, rtol=0.01)


@pytest.mark.parametrize("name", ["blond", "brown", "dark"])
def test_the_light_that_comes_back_is_that_of_a_pile_of_plates(name):
    """Stokes's sum of all paths, by adding one layer at a time. The model stops at three turns."""
    fibre = fibre_for(PRESETS[name].color)
    t, r, pile = fibre.forward.astype(float), fibre.backward.astype(float), 0
    for _ in range(500):
        pile = r + t**2 * pile / (1 - r * pile)
    assert (t + r < 1).all()
    assert_allclose(fibre.returned, pile - r, rtol=0.1)


def test_behind_other_strands_blond_hair_glows_ever_redder_and_dark_hair_does_not():
    def multiple(look, crossed):
        found = lobes(look, (0, 0), (0, 20), crossed)
        return (found["forward"] + found["back"])[:, 0]

    lead = [multiple(BLOND, crossed)[0] / multiple(DARK, crossed)[0] for crossed in (0, 3, 6)]
    assert 10 < lead[0] < lead[1] < lead[2]
    assert multiple(BLOND, 6)[0] > 20 * lobes(BLOND, (0, 0), (0, 20), 6)["secondary"][0]
    redness = [np.divide(*multiple(BLOND, crossed)[[0, 2]]) for crossed in (0, 3, 6)]
    assert 1 < redness[0] < redness[1] < redness[2]


def strands(points, radius):
    """From an array of strand × point × 3."""
    count, length, _ = points.shape
    tangents = np.gradient(points, axis=1).reshape(-1, 3).T
    ones = np.ones(count * length, np.float32)
    starts = np.flatnonzero(np.arange(count * length) % length < length - 1)
    tangents /= np.linalg.norm(tangents, axis=0)
    places = points.reshape(-1, 3).T
    return Hair(places.astype("f4"), tangents.astype("f4"), radius * ones, ones / 2, ones, starts)


@pytest.mark.parametrize(
    ("to_light", "slant"), [(Z, 1), (0.6 * X + 0.8 * Z, 1 / 0.8), (0.6 * Y + 0.8 * Z, 1)]
)
def test_layers_of_known_coverage_shade_what_is_behind_them_only(to_light, slant):
    """Strands along y, 1/500 apart and 0.4 of that thick, in layers at z = 0 and z = −0.2.
    Rays that lean across them meet more, but not rays that lean along them."""
    x, y = np.meshgrid(np.linspace(-1, 1, 1001), np.linspace(-1, 1, 8), indexing="ij")
    y += np.random.default_rng(0).uniform(0, 0.1, (1001, 1))
    layers = np.concatenate([np.stack([x, y, 0 * x + z], axis=-1) for z in (0, -0.2)])
    shadow = HairShadow(strands(layers, 0.0004), to_light)
    spots = np.random.default_rng(1).uniform(-0.2, 0.2, (3, 200)) * [[1], [1], [0]]
    for z, count in ((5, 0), (0.1, 0), (-0.1, 1), (-0.3, 2), (-0.5, 2)):
        crossed = shadow.crossed(spots + z * Z[:, None])
        assert crossed.mean() == pytest.approx(0.4 * count * slant, rel=0.02)
        assert_allclose(crossed, 0.4 * count * slant, rtol=0.25)
    assert not shadow.crossed(spots + [[3], [0], [-0.5]]).any()
    assert shadow.crossed(spots).mean() < 0.08, "a layer hardly shades itself"


def test_a_triangle_shades_what_lies_behind_it_along_the_rays():
    corners, outline = (
        np.array([[[0.0, 0, 0], [1, 0, 0], [0, 1, 0]]]),
        np.array([[-1] * 3, [1] * 3]),
    )
    shadow = SurfaceShadow(corners, outline, 0.6 * X + 0.8 * Z)
    points = [[-0.5, 0.2, -0.8], [0.5, 0.2, -0.8], [0.8, 0.2, 0.8], [0.2, 0.2, 0], [40, 0, -1]]
    assert_allclose(shadow.lit(np.array(points).T), [0, 1, 1, 1, 1], atol=1e-6)


def test_the_nearest_triangles_are_those_that_rays_meet(monkeypatch):
    """Some of them reach behind the eye, and one has no area."""
    monkeypatch.setattr(raster, "BATCH", 100)
    corners = np.random.default_rng(2).uniform([-30, -30, -0.5], [60, 50, 2], (25, 3, 3))
    corners[0] = corners[0, 0]
    depths, seen = raster.nearest_triangles(corners, corners[..., 2], (40, 30))
    y, x = np.divmod(np.arange(1200), 40)
    weights = np.linalg.inv(corners[1:].transpose(0, 2, 1)) @ [x + 0.5, y + 0.5, 0 * x + 1]
    hits = np.where((weights >= 0).all(axis=1), 1 / weights.sum(axis=1), np.inf)
    assert_allclose(depths, hits.min(axis=0), rtol=1e-5)
    assert_array_equal(seen, np.where(np.isfinite(depths), hits.argmin(axis=0) + 1, -1))


def exposed(places, width, ends, colours, wall=np.inf):
    film = raster.Film((100, 80), np.full(8000, wall, np.float32))
    lines = raster.Lines(np.array(places, "f4").T, np.full(len(places), width), np.array(ends).T)
    film.draw(lines, lambda which: np.array(colours, "f4")[which].T)
    return film


@pytest.mark.parametrize("width", [0.02, 0.6, 3.3])
@pytest.mark.parametrize("degrees", [0, 25, 45, 100, 200])
def test_a_line_covers_its_length_times_its_width(width, degrees):
    heading = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees)), 0])
    places = [50.2, 40.3, 1] + np.linspace(-35, 35, 12)[:, None] * heading
    film = exposed(places, width, [[k, k + 1] for k in range(11)], np.ones((12, 3)))
    assert np.sum(1 - film.clear) == pytest.approx(70 * width, rel=0.02)
    y, x = np.divmod(np.arange(8000), 100)
    middle = np.average([x + 0.5, y + 0.5], axis=1, weights=1 - film.clear)
    assert_allclose(middle, [50.2, 40.3], atol=0.7)


@pytest.mark.parametrize("batch", [1, 10_000])
def test_lines_hide_each_other_by_depth_and_a_surface_hides_them(monkeypatch, batch):
    monkeypatch.setattr(raster, "BATCH", batch)
    places = [[x, 9.5, depth] for depth in (2, 9, 1) for x in (-20, 300)]
    film = exposed(places, 0.4, [[0, 1], [2, 3], [4, 5]], np.eye(3).repeat(2, axis=0), wall=5)
    assert_allclose(film.colour[:, 950], [0.6 * 0.4, 0, 0.4], rtol=1e-5)
    assert_allclose([film.clear[950], film.front[950]], [0.36, 1], rtol=1e-5)
    assert np.count_nonzero(film.clear < 1) == 100
