"""Reads and compares whole folders of results, with their checkpoints."""

import shutil
import time
from xml.etree import ElementTree

import h5py
import numpy as np


def checkpoints(folder):
    return sorted((folder / "checkpoints").glob("*.h5"))


def datasets(path):
    """All of an HDF5 file, by name."""
    with h5py.File(path) as file:
        names = []
        file.visit(names.append)
        return {name: file[name][...] for name in names if isinstance(file[name], h5py.Dataset)}


def contents(folder):
    """The bytes of every file, hidden ones too."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_same_state(first, second, leave_out=("scene",)):
    a, b = datasets(first), datasets(second)
    assert a.keys() == b.keys()
    for name in a:
        if not name.startswith(leave_out):
            assert a[name].tobytes() == b[name].tobytes(), name


def assert_same_results(first, second):
    """The same files with the same bytes, and the same state at the end."""
    own = ("summary.json", "scene.", "messages.txt", "checkpoints")
    a, b = (
        {name: data for name, data in contents(folder).items() if not name.startswith(own)}
        for folder in (first, second)
    )
    assert a.keys() == b.keys()
    assert [name for name in a if a[name] != b[name]] == []
    assert_same_state(checkpoints(first)[-1], checkpoints(second)[-1], ("scene", "course"))


def series_times(path):
    """The times of an XDMF series, each of whose datasets must exist with the shape given."""
    times = []
    for frame in ElementTree.parse(path).find("Domain/Grid"):
        times.append(float(frame.find("Time").get("Value")))
        for item in frame.iter("DataItem"):
            name, dataset = item.text.split(":")
            with h5py.File(path.parent / name, locking=False) as file:
                assert file[dataset].shape == tuple(map(int, item.get("Dimensions").split()))
    return np.array(times)


def copy_up_to(folder, copy, checkpoint):
    """What a job that was killed some time after this checkpoint might have left."""
    shutil.copytree(folder, copy)
    for path in checkpoints(copy):
        if path.name > checkpoint.name:
            path.unlink()
    return copy


def wait_until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.002)
