"""tests/test_library.py runs cases.py in a pytest of its own on each rank, all in step."""

import json
import os
from itertools import count
from pathlib import Path

import pytest
from mpi4py import MPI

NUMBERS = count()


@pytest.fixture
def folder():
    """A new one, and the same on all ranks."""
    path = Path(os.environ["LIBRARY_FOLDER"], str(next(NUMBERS)))
    path.mkdir(exist_ok=True)
    return path


@pytest.fixture
def write(folder):
    def save(scene):
        if MPI.COMM_WORLD.rank == 0:
            (folder / "scene.yaml").write_text(json.dumps(scene))
        MPI.COMM_WORLD.barrier()
        return folder / "scene.yaml"

    return save
