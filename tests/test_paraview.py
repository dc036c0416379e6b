"""Real ParaView reads the right values at the right times."""

import json
import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from harness import ENVIRONMENT, ROOT, Results, pliant, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import FLOOR, bar, cantilever
from test_modes import Modes

VTK_CELL_TYPES = {2: 4, 3: 5, 4: 10, 10: 24}
ROPE = {
    "type": "rod",
    "mesh": {"curve": {"points": ["s", 1, 1], "segments": 9}},
    "material": {
        "model": "elastic-rod",
        "young": 1e6,
        "poisson": 0.3,
        "density": 1,
        "radius": 0.01,
    },
}
BRICK = {
    "type": "rigid",
    "mesh": {"box": {"min": [0, 2, 1], "max": [1, 3, 2], "cells": [1, 1, 1]}},
    "material": {"density": 1},
}


pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("pvbatch"), reason="ParaView is not installed"),
]


def seen_by_readers(paths):
    process = subprocess.run(
        ["pvbatch", ROOT / "tests/paraview_dump.py", *paths],
        env={**os.environ, **ENVIRONMENT, "PATH": "/usr/bin:" + os.environ["PATH"]},
        capture_output=True,
        text=True,
        check=True,
    )
    seen = json.loads(process.stdout.splitlines()[-1])
    assert len(seen) == 3
    return list(seen.values())


def test_every_reader_sees_every_field_of_every_frame(tmp_path):
    scene = cantilever(
        bar(initial={"velocity": [0, "x", 0]}),
        bodies={
            "sheet": bar("discrete-shell"),
            "rope": ROPE,
            "quadratic": bar(order=2, transform={"translate": [0, -1, 0]}),
            "brick": BRICK,
        },
        obstacles={"floor": {**FLOOR["floor"], "motion": {"translate": [0, 0, "-t / 100"]}}},
        contact={"method": "penalty"},
        output={"every": "1/48"},
    )
    folder = tmp_path / "a <b> & 'c', é"
    pliant("run", write_scene(tmp_path, scene), "-o", folder, ranks=3)
    results = Results(folder)
    names = list(scene["bodies"])
    files = {"results": [*names, "floor"], **{name: [name] for name in names}}
    seen = seen_by_readers(folder / f"{name}.xdmf" for name in files)
    for reader in seen:
        for bodies, frames in zip(files.values(), reader, strict=True):
            assert [frame["time"] for frame in frames] == [0, 1 / 48, 2 / 48, 0.05]
            for frame, path in zip(frames, results.frames, strict=True):
                for body, grid in zip(bodies, frame["grids"], strict=True):
                    assert_same(grid, results, path, body)
    # Otherwise one of the readers would draw only the fields in common.
    for frame in (frame for reader in seen for frames in reader for frame in frames):
        assert len({frozenset(grid) for grid in frame["grids"]}) == 1


def test_every_reader_plays_a_mode_as_a_cosine(tmp_path):
    modes = Modes(tmp_path, cantilever(bar(order=2)), 2, ranks=2)
    rest, shape = modes.mesh("bar/points"), modes.shape(1, "bar")
    for (frames,) in seen_by_readers([modes.folder / "mode.2.xdmf"]):
        assert len(frames) == 12
        for frame in frames:
            expected = rest + np.cos(2 * np.pi * frame["time"]) * shape
            assert_allclose(frame["grids"][0]["position"], expected, atol=1e-6)


def assert_same(grid, results, path, body):
    cells = results.mesh(f"{body}/cells")
    assert grid["cell_type"] == VTK_CELL_TYPES[cells.shape[1]]
    assert_array_equal(grid["cells"], cells.ravel())
    if cells.shape[1] == 2:
        assert_array_equal(grid["radius"], results.mesh(f"{body}/radius"))
    with h5py.File(path) as file:
        for name, values in file[body].items():
            assert_array_equal(grid[name], values[...])
