"""The unit tests that are written for any number of ranks. CTest runs them on one."""

import os
import subprocess

import pytest
from harness import ENVIRONMENT, PROGRAM


@pytest.mark.parametrize(
    "name", ["test_compact", "test_links", "test_nearby", "test_records", "test_slab"]
)
def test_on_three_ranks(tmp_path, name):
    subprocess.run(
        ["mpirun", "-n", "3", PROGRAM.parent / "unit" / name],
        env={**os.environ, **ENVIRONMENT},
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        timeout=300,
        check=True,
    )
