"""jobs/rod_study, in its quick form, against values from theory and the literature."""

import math
import re
import shutil

import pytest
from harness import ROOT
from test_jobs import drive
from test_shell_study import table

MICHELL = 2 * math.pi * math.sqrt(3)
BLADE = 3.516015 * math.sqrt(2e11 / 7850 / 12)

# The rows of the page, with the error allowed in each.
EXPECTED = [
    ([0.991246, 0.123471], {"abs": 0.005}),
    ([0.656354, 0.700200], {"abs": 0.005}),
    ([0.159223, 0.937524], {"abs": 0.005}),
    ([47.15, 15.69, 53.47], {"abs": 0.3}),
    *(([MICHELL * ratio], {"rel": 0.02}) for ratio in (0.5, 1, 2)),
    ([0.91855], {"rel": 0.03}),
    ([0], {"abs": 0.03}),
    *(([BLADE * side], {"rel": 0.005}) for side in (0.02, 0.01)),
    ([56.8609], {"rel": 0.02}),
]


@pytest.mark.long
def test_coarse_rods_meet_every_benchmark_and_fill_the_page(tmp_path):
    page = tmp_path / "page.md"
    shutil.copy(ROOT / "docs" / "rod-verification.md", page)
    before = table(page, "summary")
    process = drive("rod_study.py", "--quick", "--page", page)
    assert process.returncode == 0, process.stdout + process.stderr
    assert table(page, "summary") != before
    for row, (expected, tolerance) in zip(table(page, "summary"), EXPECTED, strict=True):
        found, references = ([float(x) for x in cell.split(", ")] for cell in row[3:5])
        assert references == pytest.approx(expected, rel=1e-5), row
        assert found == pytest.approx(expected, **tolerance), row
    pictures = {f"images/{path.name}" for path in (tmp_path / "images").iterdir()}
    assert pictures == set(re.findall(r"images/\w+\.png", page.read_text("utf-8")))
