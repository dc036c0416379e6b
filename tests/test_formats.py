"""What users stored with any release must open in this one. Never remake a folder of formats/."""

import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from folders import checkpoints, contents, datasets, series_times
from harness import PROGRAM, ROOT, Results, pliant
from numpy.testing import assert_allclose, assert_array_equal

STORED = sorted((ROOT / "tests/formats").iterdir())

# Checkpoints from the middle of small runs, each beside its scene and the unbroken run's history.
SAMPLES = sorted(ROOT.glob("tests/formats/*/samples/*/[0-9]*.h5"))

# The name in a call that registers state. The registry of run/bases.c is a cache's.
REGISTRATION = re.compile(
    r'\b(?:KEEP|keep_(?:rows|records|number)|model_keep_field|cell_rows_create)\([^";{]*"([^"]+)"'
)


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request):
    return request.param


def assert_restored(source, branch):
    """A reduced body's vertices are worked out from its frames and amplitudes, by this build."""
    restored = datasets(checkpoints(branch)[0])
    for name, values in datasets(source).items():
        body, _, field = name.rpartition("/")
        if f"{body}/basis" in restored and field in ("displacement", "velocity", "acceleration"):
            assert_allclose(restored[name], values, rtol=0, atol=1e-13 * abs(values).max())
        elif not name.startswith(("scene", "results")):
            assert_array_equal(restored[name], values, name)


def test_the_format_that_is_written_is_stored(tmp_path):
    pliant("run", STORED[-1] / "scene.yaml", "-o", tmp_path)
    with h5py.File(checkpoints(tmp_path)[-1]) as file:
        assert str(file.attrs["format_version"]) == STORED[-1].name


def test_every_stored_value_is_restored(tmp_path, stored):
    source = checkpoints(stored)[0]
    pliant("run", stored / "scene.yaml", "-o", tmp_path, "--from", source, ranks=3)
    assert_restored(source, tmp_path)


def test_stored_run_goes_on_to_its_stored_end(tmp_path, stored):
    out = shutil.copytree(stored, tmp_path / "out")
    assert "finished already" in pliant("run", stored / "scene.yaml", "-o", out, "--resume").stdout
    checkpoints(out)[-1].unlink()
    assert "changes" not in pliant("run", stored / "scene.yaml", "-o", out, "--resume").stdout

    old, new = Results(stored), Results(out)
    assert_array_equal(series_times(out / "results.xdmf"), old.frame_times())
    assert contents(out / "frames")["000001.h5"] == contents(stored / "frames")["000001.h5"]
    for column in ("step", "time", "kinetic", "elastic", "contact", "tip.uz", "wall.fz"):
        assert_allclose(new.history[column], old.history[column], rtol=1e-7)
    for name, values in datasets(old.frames[-1]).items():
        if not name.endswith("rank"):
            assert_allclose(new.field(name), values, atol=1e-7 * abs(values).max())


def test_stored_results_can_be_plotted(tmp_path, stored):
    picture = tmp_path / "history.svg"
    subprocess.run([PROGRAM.with_name("pliant-post"), "plot", stored, "-o", picture], check=True)
    assert "kinetic" in picture.read_text()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.stem}")
def test_a_sample_goes_on_as_its_unbroken_run_did(tmp_path, sample):
    scene = sample.with_name("scene.yaml")
    options = ("--from", sample, "--set", "checkpoint.keep=9")
    pliant("run", scene, "-o", tmp_path, *options)
    assert_restored(sample, tmp_path)

    history = np.genfromtxt(
        sample.with_name("history.csv"), delimiter=",", names=True, deletechars=""
    )
    old, new = history[int(sample.stem) :], Results(tmp_path).history
    assert len(old) > 2
    for column in set(old.dtype.names) - {"newton", "krylov"}:
        size = np.abs(np.nan_to_num(old[column])).max()
        assert_allclose(new[column], old[column], atol=1e-6 * size + 1e-9, err_msg=column)


def test_all_registered_state_is_in_a_sample():
    """If this fails for new state, add a sample that has it."""
    sources = [path for path in (ROOT / "src").rglob("*.c") if path.name != "bases.c"]
    names = {name for path in sources for name in REGISTRATION.findall(path.read_text("utf-8"))}
    assert {"state/time", "velocity", "cell_memory", "constraints/%s/pulls"} < names
    stored = "\n".join(name for sample in SAMPLES for name in datasets(sample))
    patterns = {name: re.sub("%[sc]", "[^/\n]+", name) for name in names}
    lacking = [
        name
        for name, pattern in patterns.items()
        if not re.search(f"(^|/){pattern}(/values)?$", stored, re.M)
    ]
    assert lacking == []


def test_stored_modes_are_replaced_by_the_same(tmp_path, stored):
    old = stored / "modes"
    new = shutil.copytree(old, tmp_path / "out")
    pliant("modes", old / "scene.yaml", "-n", 2, "-o", new, "--overwrite")
    assert contents(old).keys() <= contents(new).keys()
    tables = [np.loadtxt(out / "modes.csv", delimiter=",", skiprows=1) for out in (old, new)]
    assert_allclose(*tables, rtol=1e-8)
    for frame in (old / "frames").iterdir():
        before, now = datasets(frame), datasets(new / "frames" / frame.name)
        assert before.keys() <= now.keys()
        assert_allclose(abs(now["bar/displacement"]), abs(before["bar/displacement"]), atol=1e-7)
