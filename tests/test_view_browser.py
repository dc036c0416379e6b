"""The page of `pliant-post view`, in Chromium."""

import shutil
from contextlib import closing

import numpy as np
import pytest
from harness import ROOT, pliant, write_scene
from viewers import Relay, start_viewer, until

pytest.importorskip("selenium")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("chromedriver"), reason="needs Chromium and its driver"),
]

MARKUP = """=<img src=x onerror="alert(1)">&amp;, 'é'"""
SKY = 20, 250  # a place in the window that nothing covers


@pytest.fixture(scope="module")
def browser():
    from browser import Browser

    with closing(Browser(720, 480)) as browser:
        yield browser


def blue(browser):
    """The places of the pixels that have the first body's colour, beside the texts."""
    red, _, blue = np.moveaxis(np.asarray(browser.picture(), dtype=int), 2, 0)
    rows, columns = np.nonzero((blue - red)[:360, 200:] > 35)
    return np.column_stack([columns + 200, rows])


def choose(browser, menu, value):
    browser.element(menu).find_element("css selector", f"[value='{value}']").click()


def test_mouse_orbits_pauses_and_pulls_a_live_cloth(browser):
    coarse = ("--set", "bodies.cloth.mesh.grid.cells=[8, 8]", "--set", "obstacles.ball=null")
    viewer = start_viewer(
        ROOT / "input" / "live_cloth.yaml", *coarse, "--set=time.end=1e4", "--paused"
    )
    browser.open(viewer.url)
    rest, before = browser.points(), blue(browser)
    assert len(before) > 2000
    assert np.abs(before - browser.place_of(40)).sum(axis=1).min() <= 1

    browser.drag(SKY, np.add(SKY, (0, 40)))
    from_above = blue(browser)
    assert len(from_above) > 1.2 * len(before)
    browser.mouse("mouseWheel", SKY, deltaX=0, deltaY=600)
    until(lambda: browser.ask("viewer.camera.distance") > 4)
    far = blue(browser)
    browser.drag(SKY, np.add(SKY, (50, 0)), "right")
    assert len(far) < 0.5 * len(from_above)
    assert blue(browser).mean(axis=0) - far.mean(axis=0) == pytest.approx([50, 0], abs=6)

    browser.element("step").click()
    until(lambda: browser.text("clock") == "t = 0.02 · step 1")
    corner = browser.place_of(0)
    browser.press(corner)
    assert browser.ask("viewer.pointer.held.point") == 0
    target = corner + 0.4 * (browser.place_of(40) - corner) - (0, 30)
    browser.move(target)
    browser.ask("document.getElementById('play').click()")
    until(lambda: browser.ask("viewer.state.time") > 1)
    assert browser.text("held") == "pulling cloth" and "frames/s" in browser.text("rates")
    assert np.linalg.norm(browser.place_of(0) - target) < 6
    browser.release(target)
    until(lambda: browser.place_of(0)[1] > target[1] + 30)

    browser.element("play").click()
    browser.until_phase("paused")
    still, clock = browser.picture(), browser.text("clock")
    assert browser.picture() == still and browser.text("clock") == clock
    browser.element("restart").click()
    until(lambda: browser.text("clock") == "t = 0 · step 0")
    assert np.array_equal(browser.points(), rest)
    assert browser.errors() == []
    viewer.terminate()
    browser.until_phase("disconnected")


def test_replay_through_a_tunnel_has_colours_and_keeps_names_as_text(browser, tmp_path):
    scene = ROOT / "input" / "beam.yaml"
    coarse = ("--set", "bodies.beam.mesh.box.cells=[8, 1, 1]", "--set", "time.end=0.2")
    pliant("run", scene, "-o", tmp_path / MARKUP, *coarse)
    with closing(Relay(start_viewer(tmp_path / MARKUP, "--paused").url, 0.02)) as tunnel:
        browser.open(tunnel.url)
        assert browser.text("name") == MARKUP and browser.driver.title == f"{MARKUP} · Pliant"
        browser.element("frame").send_keys("\ue010")  # End
        until(lambda: browser.text("clock") == "t = 0.2 · frame 5")
        choose(browser, "field", "displacement")
        until(lambda: browser.text("legend-name") == "displacement")
        picture, ends = browser.picture(), (browser.place_of(0), browser.place_of(35))
        wall, tip = (picture.getpixel(tuple(np.dot(w, ends))) for w in ((0.9, 0.1), (0.05, 0.95)))
        # Viridis goes from blue to yellow.
        assert wall[2] > wall[1] and tip[1] > 2 * tip[2]
        assert browser.text("low") == "0"
        browser.ask("viewer.link.socket.close()")
        browser.until_phase("disconnected")
        browser.until_phase("paused")
        until(lambda: browser.ask("viewer.state"))
        assert np.array_equal(browser.place_of(35), ends[1])


def test_message_about_a_scene_stays_text(browser, tmp_path):
    scene = write_scene(tmp_path, (ROOT / "input" / "beam.yaml").read_text(), f"{MARKUP}.yaml")
    browser.open(start_viewer(scene, "--paused").url)
    scene.write_text("<b>bold</b>: 1\n")
    browser.element("restart").click()
    browser.until_phase("failed")
    assert MARKUP in browser.text("notice") and "<b>bold</b>" in browser.text("notice")
    assert browser.driver.find_elements("css selector", "img, b") == []
