"""jobs/shell_study, in its quick form."""

import re
import shutil

import numpy as np
import pytest
from harness import ROOT, Results
from scipy.integrate import solve_bvp
from test_jobs import drive

# At the full load, in the order of the page's columns, with the error allowed in each.
PUBLISHED = {
    "cantilever": ([3.286, 6.698], {"rel": 0.02}),
    "annulus": ([13.891, 17.528], {"rel": 0.02}),
    "hemisphere": ([4.067, 8.178], {"rel": 0.02}),
    "roof": ([0.30059], {"rel": 0.02}),
    "plate": ([0.00406235], {"rel": 0.02}),
    "strip": ([1 - 0.159223, 0.937524], {"abs": 0.005}),
}


def table(page, name):
    rows = re.search(rf"<!-- table: {name} -->\n\n((\|.*\n)+)", page.read_text("utf-8"))[1]
    return [row.strip("| ").split(" | ") for row in rows.splitlines()[2:]]


@pytest.mark.long
def test_coarse_meshes_of_both_kinds_meet_every_benchmark_and_fill_the_page(tmp_path):
    page = tmp_path / "page.md"
    shutil.copy(ROOT / "docs" / "shell-verification.md", page)
    process = drive("shell_study.py", "--quick", "--page", page)
    assert process.returncode == 0, process.stdout + process.stderr
    assert len(table(page, "runs")) == 2 * len(PUBLISHED)
    for name, (expected, tolerance) in PUBLISHED.items():
        references, *found = np.array(table(page, name)[-1][1:], float).reshape(-1, 3).T
        assert references == pytest.approx(expected, rel=1e-5)
        for values in found:
            assert values == pytest.approx(expected, **tolerance)
    pictures = {f"images/{path.name}" for path in (tmp_path / "images").iterdir()}
    assert pictures == set(re.findall(r"images/\w+\.png", page.read_text("utf-8")))


def test_cantilever_tends_to_the_elastica(tmp_path):
    """θ″ = −(F L²/EI) cos θ. Its tip is 0.1 % from the published one."""
    arc = np.linspace(0, 1, 50)
    elastica = solve_bvp(
        lambda _, y: [y[1], -4 * np.cos(y[0]), np.cos(y[0]) - 1, np.sin(y[0])],
        lambda root, tip: [root[0], tip[1], root[2], root[3]],
        arc,
        np.zeros((4, 50)),
        tol=1e-7,
    )
    assert drive("shell_study.py", "cantilever", "-o", tmp_path).returncode == 0
    for kind in ("structured", "gmsh"):
        tip = Results(tmp_path / f"cantilever-{kind}-4.out").vector("p0.u")[-1]
        assert tip[[0, 2]] == pytest.approx(10 * elastica.y[2:, -1], rel=2e-4)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["plate", "--set", "bodies.shell.material.bending_scale=1.1"], 1, "beyond 2 %"),
        (["plate", "--set", "bodies.shell.material.young=-1"], 1, "pliant exits with 2"),
        (["dome"], 2, "there is no problem 'dome'"),
    ],
    ids=["miss", "failed run", "unknown problem"],
)
def test_study_says_what_went_wrong(arguments, code, words):
    process = drive("shell_study.py", "--quick", *arguments)
    assert process.returncode == code
    assert words in process.stderr
