"""`pliant-post view`, through its protocol. test_view_browser.py has the page."""

import http.client
import json
import os
import shutil
import signal
import socket
import time
from pathlib import Path
from unittest.mock import Mock
from urllib.parse import urlsplit

import h5py
import numpy as np
import pytest
from harness import ENVIRONMENT, ROOT, family_of, pliant, run, write_scene
from pliant_post.view import replay, scenery, worker
from post import launch, refusal
from viewers import Client, start_viewer, until

pytestmark = pytest.mark.slow

CUBE = {"box": {"min": [0, 0, 0], "max": [0.2, 0.2, 0.2], "cells": [2, 2, 2]}}
RUBBER = {"model": "stvk", "young": 1e6, "poisson": 0.3, "density": 1000}
SHEET = {
    "type": "shell",
    "mesh": {"grid": {"min": [0, 0], "max": [1, 1], "cells": [4, 4]}},
    "material": {"preset": "wool"},
}
FALLING = {
    "gravity": [0, -10, 0],
    "bodies": {"cube": {"type": "solid", "mesh": CUBE, "material": RUBBER}},
    "time": {"integrator": "newmark", "step": 0.01, "end": 0.1},
    "output": {"every": 0.01},
}
HANGING = {
    "gravity": [0, 0, -9.81],
    "bodies": {"sheet": SHEET},
    "constraints": {"hem": {"where": "y > 0.99"}},
    "contact": {"method": "none"},
    "time": {"step": 0.01, "end": 0.1},
    "solver": {"tolerance": 1e-9},
}


@pytest.fixture(scope="module")
def fall(tmp_path_factory):
    return run(tmp_path_factory.mktemp("fall"), FALLING).folder


def get(url, **headers):
    address = urlsplit(url)
    connection = http.client.HTTPConnection(address.netloc, timeout=60)
    connection.request("GET", address.path, headers=headers)
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


class Ruler:
    """Between the scene's units and the page's, from a body at its start."""

    def __init__(self, client, name, low, high):
        points = client.points(name)
        self.size = np.linalg.norm(np.subtract(high, low)) / np.linalg.norm(np.ptp(points, axis=0))
        self.origin = low - self.size * points.min(axis=0)
        self.client = client

    def position(self, name):
        return self.origin + self.size * self.client.points(name)


def step(client, count):
    last = client.state["step"]
    for _ in range(count):
        client.send("step")
    return client.until_step(last + count)


def pull(client, name, point, shift, grip=1):
    """Gives the target, in the page's units."""
    part = [part["name"] for part in client.scene["parts"]].index(name)
    target = client.points(name)[point] + shift
    scene = client.scene["serial"]
    client.send(
        "pull", scene=scene, part=part, point=point, target=list(target), grip=grip, stamp=7
    )
    return target


def test_server_answers_only_on_loopback_and_to_its_token(fall):
    viewer, other = start_viewer(fall), start_viewer(fall)
    address = urlsplit(viewer.url)
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in sockets if row[3] == "0A"]
    assert [at for at in listening if at.endswith(f":{address.port:04X}")] == [
        f"0100007F:{address.port:04X}"
    ]
    assert f"ssh -N -L {address.port}:127.0.0.1:{address.port} " in viewer.stdout.readline()
    page = get(viewer.url)
    assert page.status == 200 and "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert get(viewer.url[:-1]).headers["Location"] == address.path

    root, upgrade = f"http://{address.netloc}", {"Sec-WebSocket-Key": "a" * 22 + "=="}
    for folder in ("/", urlsplit(other.url).path, address.path[:-2] + "/", "/%C3%A9/"):
        for name in ("", "main.js", "link"):
            assert get(root + folder + name, **upgrade).status == 403
    for name in ("../server.py", "%2e%2e/server.py", "/main.js", "link"):
        assert get(viewer.url + name).status == 404
    for headers in (
        {"Host": "localhost.invalid"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ):
        assert get(viewer.url + "link", **upgrade, **headers).status == 403
    assert get(viewer.url, Host="localhost:1", Origin="http://localhost:1").status == 200

    # The example in section 1.3 of RFC 6455.
    assert "Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=" in Client(viewer.url).greeting
    for text in ('["seek", {"frame": -1}]', '["speed", {"ratio": NaN}]', "[" * 3000, " " * 5000):
        client = Client(viewer.url, gives_receipts=False).until(lambda: True)
        client.send_frame(0x81, text.encode())
        client.reader.read()  # to the end, since the server hangs up
    client = Client(viewer.url).until(lambda: True)
    client.send_frame(0x01, b'["seek", {"fra')
    client.send_frame(0x80, b'me": 3}]')
    client.until_phase("paused").until_step(3)
    viewer.send_signal(signal.SIGINT)
    assert viewer.communicate(timeout=60)[1] == "" and viewer.returncode == 130


def test_replay_shows_each_frame_and_follows_a_job(tmp_path, fall):
    folder = shutil.copytree(fall, tmp_path / "fall.out")
    client = Client(start_viewer(folder, "--paused", "--magnify", 2).url).until_phase("paused")
    ruler = Ruler(client, "cube", [0, 0, 0], [0.2] * 3)
    rest = ruler.position("cube")
    assert len(rest) == 26 and len(client.arrays["triangles 0"]) == 3 * 48
    assert client.scene["axes"][2] == [0, 1, 0] and client.status["frames"] == 11
    client.send("colour", field="velocity.y")
    client.send("seek", frame=5)
    client.until(lambda: client.state["step"] == 5 and client.state["legend"])
    assert np.abs(ruler.position("cube") - rest - [0, -10 * 0.05**2, 0]).max() < 1e-6
    legend = client.state["legend"]
    assert (legend["low"], legend["high"]) == pytest.approx((-1, 0))
    assert set(client.arrays["shades 0"]) <= {127, 128}

    scene, last = write_scene(tmp_path, FALLING), folder / "frames" / "000010.h5"
    whole = last.read_bytes()
    last.write_bytes(whole[:100])
    client.send("play")
    assert "000010.h5: it is damaged" in client.until_phase("failed").status["failure"]
    last.write_bytes(whole)
    client.until_phase("ended")
    pliant("run", scene, "-o", folder, "--resume", "--set", "time.end=0.15")
    assert client.until_step(15).state["time"] == 0.15

    finer = "bodies.cube.mesh.box.cells=[3, 3, 3]"
    pliant("run", scene, "-o", folder, "--overwrite", "--set", finer)
    client.until(lambda: len(client.points("cube")) == 56)
    client.until(lambda: client.status["frames"] == 11).until_phase("ended").until_step(10)
    (folder / "summary.json").write_text(json.dumps({"status": "running"}))
    client.until_phase("waiting")


def test_replay_of_modes_has_their_frequencies(tmp_path):
    folder = tmp_path / "modes"
    pliant("modes", write_scene(tmp_path, FALLING), "-n", 8, "-o", folder)
    source = replay.Replay(folder, 1)
    written = np.loadtxt(folder / "modes.csv", delimiter=",", skiprows=1)[:, 1]
    assert source.facts() == {"frames": 8, "frequencies": list(written)}
    assert "von_mises" in source.fields and "position_30" not in source.fields


def test_page_that_falls_behind_skips_to_the_newest_state(fall):
    url = start_viewer(fall, "--paused").url
    quick, slow = Client(url).until_phase("paused"), Client(url, gives_receipts=False)
    slow.until(lambda: True)
    for turn in range(1, 71):  # more than any round trip allows
        quick.send("seek", frame=turn % 9)
        quick.until_step(turn % 9)
    step(quick, 3).send("speed", ratio=4)
    slow.until(lambda: slow.status["speed"] == 4)
    assert len(slow.states) <= 63 and slow.state["step"] != 10
    slow.send("receipt")
    slow.receive()
    assert slow.state["step"] == 10


@pytest.mark.parametrize("ranks", [1, 2])
def test_live_scene_takes_the_steps_of_a_run_and_goes_on_past_its_end(tmp_path, ranks):
    results = run(tmp_path, HANGING, "--set", "time.end=0.12")
    private = tmp_path / "tmp"
    private.mkdir()
    arguments = (tmp_path / "scene.yaml", "--paused", "--ranks", ranks, "--speed", 0.25)
    viewer = start_viewer(*arguments, TMPDIR=str(private))
    client = Client(viewer.url).until_phase("paused")
    ruler = Ruler(client, "sheet", [0, 0, 0], [1, 1, 0])
    began = time.monotonic()
    client.send("play")
    client.until_phase("ended").until_step(10)
    assert time.monotonic() - began >= 0.09 / 0.25  # which no load on the machine can break
    step(client, 2).send("colour", field="rank")
    client.until(lambda: client.state["legend"])
    assert client.state["time"] == pytest.approx(0.12)
    assert np.abs(ruler.position("sheet") - results.field("sheet/position")).max() < 1e-6
    assert client.state["legend"]["onCells"] and len(set(client.arrays["shades 0"])) == ranks

    family = family_of(viewer.pid)
    viewer.send_signal(signal.SIGINT)
    assert viewer.communicate(timeout=60)[1] == "" and viewer.returncode == 130
    until(lambda: not any(Path(f"/proc/{pid}/cwd").exists() for pid in family))
    assert not list(private.iterdir())


def test_pull_leads_every_kind_of_body_until_its_page_goes(tmp_path):
    rod = {"model": "elastic-rod", "young": 1e8, "poisson": 0.3, "density": 1000, "radius": 0.01}
    bodies = {
        "solid": {"type": "solid", "mesh": CUBE, "material": RUBBER, "order": 2},
        "reduced": {"type": "solid", "mesh": CUBE, "material": RUBBER, "reduce": {"modes": 4}},
        "rigid": {"type": "rigid", "mesh": CUBE, "material": {"density": 1000}},
        "shell": SHEET,
        "rod": {"type": "rod", "mesh": {"curve": {"points": ["s", 0, 0], "segments": 6}}},
    }
    bodies["rod"]["material"] = rod
    scene = {
        "bodies": {name: body | {"damping": {"mass": 30}} for name, body in bodies.items()},
        "contact": {"method": "none"},
        "time": {"integrator": "backward-euler", "step": "1/20", "end": "10^2"},
    }
    url = start_viewer(write_scene(tmp_path, scene), "--paused").url
    client = Client(url).until_phase("paused")
    for name in bodies:
        target = pull(client, name, 0, [-0.1, 0, 0.02])
        assert step(client, 20).state["stamp"] == 7
        assert np.linalg.norm(client.points(name)[0] - target) < 0.02, name

    client.send("pull", scene=0, part=0, point=10**6, target=[0, 0, 0], grip=1, stamp=0)
    assert step(client, 1).status["phase"] != "failed"
    pull(client, "rod", 0, [1, 0, 0])
    client.close()
    client = Client(url).until(lambda: True)
    until(lambda: step(client, 1).state["stamp"] is None)


def test_pull_keeps_explicit_steps_stable(tmp_path):
    explicit = {"integrator": "newmark", "beta": 0, "step": "auto", "end": 100}
    scene = FALLING | {"gravity": [0, 0, 0], "time": explicit}
    client = Client(start_viewer(write_scene(tmp_path, scene)).url)
    start = client.until(lambda: client.state["step"] > 0).points("cube")
    pull(client, "cube", 0, [-0.2, 0, 0], grip=1e8)
    client.until(lambda: client.points("cube")[:, 0].mean() < start[:, 0].mean() - 0.1)
    client.until(lambda: client.state["time"] > 0.5)
    diagonals = [
        np.linalg.norm(points[0] - points[-1]) for points in (client.points("cube"), start)
    ]
    assert diagonals[0] == pytest.approx(diagonals[1], rel=0.2)


def test_pull_crushes_no_cell_of_a_scene_that_is_far_slower_than_the_clock():
    explicit = "time={integrator: newmark, beta: 0, step: auto}"
    client = Client(start_viewer(ROOT / "input" / "beam.yaml", "--set", explicit).url)
    start = client.until(lambda: client.state["step"] > 0).points("beam")
    pull(client, "beam", len(start) - 1, [-0.3, -0.3, -0.3])
    count = len(client.states)
    client.until(lambda: client.status["failure"] or len(client.states) > count + 25)
    assert client.status["failure"] is None
    assert np.all(client.points("beam")[-1] < start[-1] - 1e-3)


def test_pull_goes_evenly_to_its_target_over_the_steps_of_a_state():
    body, ranks = Mock(), worker.Worker()
    ranks.simulation = Mock(bodies={"cube": body}, obstacles={}, finished=False)
    ranks.advance(1, ("cube", 0, np.zeros(3), 1), {})
    ranks.advance(4, ("cube", 0, np.array([8.0, 0, 0]), 1), {})
    assert [call.args[1][0] for call in body.pull.call_args_list] == pytest.approx([0, 2, 4, 6, 8])
    ranks.advance(2, None, {})
    body.release.assert_called_once()


def test_failures_are_shown_and_restart_reads_the_scene_again(tmp_path):
    crushable = RUBBER | {"model": "neo-hookean"}
    crushed = {
        "bodies": {"cube": FALLING["bodies"]["cube"] | {"material": crushable}},
        "constraints": {"all": {"displacement": [0, 0, "-z * t * 0.6"]}},
        "time": {"integrator": "static", "step": 1, "end": 1},
        "stages": [{"end": 0.5}, {}],
    }
    path = write_scene(tmp_path, crushed)
    viewer = start_viewer(path, "--set", "time.retries=0", "--speed", "max", "--field", "von_mises")
    client = Client(viewer.url).until_phase("ended")
    client.send("play")
    failure = client.until_phase("failed").status["failure"]
    assert "'cube'" in failure and "checkpoint" not in failure

    path.write_text("gravity: [0, 0, 0]\nbodies: {cube: {tpye: solid}}\n")
    client.send("restart")
    client.until(lambda: f"{path}:2" in (client.status["failure"] or ""))
    springs = {
        "model": "mass-spring",
        "k_stretch": 10,
        "k_shear": 1,
        "k_bend": 1,
        "areal_density": 0.2,
    }
    write_scene(tmp_path, HANGING | {"bodies": {"sheet": SHEET | {"material": springs}}})
    client.send("restart")
    client.until_phase("ended").until_step(10)
    assert client.status["field"] == "none"
    os.kill(family_of(viewer.pid)[-1], signal.SIGKILL)
    client.send("play")
    assert "the solver ended with status -9" in client.until_phase("failed").status["failure"]


def test_restart_ends_a_step_that_never_would(tmp_path):
    viewer = start_viewer(write_scene(tmp_path, FALLING), "--paused")
    client, stuck = Client(viewer.url).until_phase("paused"), family_of(viewer.pid)[1]
    os.kill(stuck, signal.SIGSTOP)
    client.send("step")
    client.until_phase("pausing").send("restart")
    client.until_phase("loading").until_phase("paused")
    assert stuck not in family_of(viewer.pid)
    assert step(client, 1).state["time"] == 0.01


def test_bad_input_is_refused_before_anything_is_served(tmp_path, fall, capsys, monkeypatch):
    scene = write_scene(tmp_path, "bodies: {cube: {tpye: solid}}\n")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for words, message in (
            ([tmp_path / "none"], "none does not exist"),
            ([tmp_path], "has no mesh.h5"),
            ([fall / "results.xdmf"], "name their folder"),
            ([fall, "--set", "a=1"], "--set is for a scene"),
            ([fall, "--ranks", 2], "--ranks is for a scene"),
            ([scene, "--magnify", 2], "--magnify is for a folder"),
            ([fall, "--field", "heat"], "has no field 'heat', only displacement"),
            ([fall, "--speed", 0], "is not between"),
            ([fall, "--port", 70000], "from 0 to 65535"),
            ([fall, "--port", taken.getsockname()[1]], "cannot listen on port"),
        ):
            assert message in refusal(capsys, "view", *words)
    assert f"{scene}:1" in launch("view", scene, expect=2, **ENVIRONMENT).stderr

    with h5py.File(tmp_path / "mesh.h5", "w") as file:
        file.create_dataset("huge/cells", (replay.MOST_CELLS + 1, 4), "i8")
    assert "has 5,000,001 cells" in refusal(capsys, "view", tmp_path)
    monkeypatch.setattr(scenery, "MOST_TRIANGLES", 47)
    assert "has 48 triangles to draw" in refusal(capsys, "view", fall)
