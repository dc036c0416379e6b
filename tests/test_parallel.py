"""The answer does not depend on ranks, threads or the linear solver."""

import numpy as np
import pytest
from harness import Results, error_of, pliant, run, write_scene
from numpy.testing import assert_allclose, assert_array_equal
from scenes import (
    FLOOR,
    GRAVITY,
    INTEGRATORS,
    MATERIALS,
    SHELL_MODELS,
    bar,
    cantilever,
    merged,
    static,
    write_gmsh,
)

# Enough cells for several runs of batches, and so for threads, on each of two ranks.
EVERYTHING = {
    "gravity": GRAVITY,
    "bodies": {
        "bar": bar(cells=[25, 8, 8], damping={"stiffness": 1e-4}, initial={"jitter": 1e-4}),
        "sheet": bar(
            "discrete-shell",
            cells=[50, 30],
            material={"k_bend": 1e-3, "k_length": 10},
            damping={"mass": 1, "stiffness": 1e-5},
            initial={"jitter": 1e-5, "seed": 3},
        ),
    },
    "constraints": {
        "wall": {"body": "bar", "where": "x < 1e-9", "motion": {"translate": [0, "t^2", 0]}},
        "rail": {"body": "sheet", "where": "y < 1e-9", "directions": [[0, 1, 1]]},
    },
    "loads": {
        "pull": {"body": "bar", "where": "x > 0.99", "force": ["1000 * t", 0, 0]},
        "blow": {"body": "sheet", "pressure": "30 * x"},
        "squeeze": {"body": "bar", "pressure": 500},
    },
    "obstacles": FLOOR,
    "contact": {"method": "penalty", "exclude": [["bar", "sheet"]]},
    "stages": [
        {**INTEGRATORS["explicit"], "step": "auto", "end": 0.002},
        {"step": 0.004, "end": 0.01},
    ],
    "solver": {"tolerance": 1e-10},
    "output": {"every": 0, "probes": {"tip": {"body": "bar", "at": [0.93, 0.1, 0.07]}}},
}


@pytest.fixture(scope="module")
def serial(tmp_path_factory):
    return run(tmp_path_factory.mktemp("serial"), EVERYTHING)


@pytest.mark.parametrize(
    ("ranks", "threads"), [(1, 2), (2, 1), (2, 2), (3, 1), (3, 2), (5, 1), (5, 2)]
)
def test_same_answer_on_any_layout(tmp_path, serial, ranks, threads):
    results = run(tmp_path, EVERYTHING, ranks=ranks, threads=threads)
    assert (results.summary["ranks"], results.summary["threads"]) == (ranks, threads)
    for body in EVERYTHING["bodies"]:
        for name in ("points", "cells", "input_id"):
            assert_array_equal(results.mesh(f"{body}/{name}"), serial.mesh(f"{body}/{name}"))
    for name in (
        "bar/displacement",
        "bar/stress",
        "bar/cell_stress",
        "sheet/velocity",
        "sheet/contact_force",
    ):
        assert (
            np.abs(results.field(name) - serial.field(name)).max()
            < 1e-7 * np.abs(serial.field(name)).max()
        )
    for name in (
        "time",
        "kinetic",
        "elastic",
        "contact",
        "max_strain",
        "tip.uz",
        "wall.fz",
        "rail.fy",
        "floor.my",
    ):
        assert_allclose(results.history[name], serial.history[name], rtol=1e-6, atol=1e-12)
    owners = np.concatenate([results.field(f"{body}/rank") for body in EVERYTHING["bodies"]])
    assert set(owners) == set(range(ranks))


@pytest.mark.parametrize("ranks", [1, 3])
def test_same_bits_on_a_rerun_and_with_threads(tmp_path, ranks):
    first, *others = (
        run(tmp_path, EVERYTHING, ranks=ranks, threads=threads) for threads in (2, 2, 1)
    )
    for other in others:
        for name in ("history.csv", "mesh.h5", "frames/000001.h5", "results.xdmf"):
            assert (other.folder / name).read_bytes() == (first.folder / name).read_bytes()


@pytest.mark.parametrize("name", ["backward-euler", "explicit"])
def test_threads_change_no_bit_of_a_large_solid(tmp_path, name):
    """From 8,192 nodes on, a rank's matrix has several chunks for threads to take."""
    step = 1e-5 if name == "explicit" else 2e-3
    time = {**INTEGRATORS[name], "step": step, "end": 2 * step}
    scene = cantilever(bar(cells=[56, 16, 16]), time=time)
    one, three = (run(tmp_path, scene, threads=threads) for threads in (1, 3))
    assert len(one.mesh("bar/points")) > 2 * 8192
    for path in ("history.csv", "frames/000001.h5"):
        assert (one.folder / path).read_bytes() == (three.folder / path).read_bytes()


@pytest.mark.parametrize("model", [m for m in SHELL_MODELS if m != "discrete-shell"])
def test_shell_model_on_ranks_and_threads(tmp_path, model):
    scene = cantilever(
        bar(model, [50, 24], damping={"stiffness": 1e-5}, initial={"jitter": 1e-5}),
        loads={"gust": {"wind": {"velocity": [2, 0, "5 * x"], "drag": 0.7}}},
        time=None,
        stages=[
            {**INTEGRATORS["explicit"], "step": "auto", "end": 2e-4},
            {**INTEGRATORS["rk"], "end": 4e-4},
            {"step": 0.002, "end": 0.002},
        ],
        solver={"tolerance": 1e-10},
    )
    one, threaded, three = (
        run(tmp_path, scene, **layout) for layout in ({}, {"threads": 2}, {"ranks": 3})
    )
    assert threaded.frames[-1].read_bytes() == one.frames[-1].read_bytes()
    moved = one.field("bar/displacement")
    assert_allclose(three.field("bar/displacement"), moved, atol=1e-7 * np.abs(moved).max())


@pytest.mark.parametrize("time", [*INTEGRATORS.values(), {"integrator": "static"}])
def test_more_ranks_than_elements(tmp_path, time):
    tet = write_gmsh(tmp_path / "tet.msh", [[0, 0, 0], *np.eye(3)], [(1, [0, 1, 2, 3])])
    scene = cantilever(
        {"type": "solid", "mesh": tet, "material": MATERIALS["stvk"]},
        bodies={"sheet": bar("discrete-shell", cells=[1, 1])},
        constraints={"pins": {"body": "sheet", "where": "x + y < 1.1"}},
        time={**time, "step": 1e-3, "end": 5e-3},
        output={"probes": {"tip": {"at": [1, 0, 0]}}},
    )
    one, many = run(tmp_path, scene), run(tmp_path, scene, ranks=5)
    assert one.history["tip.uz"][-1] < 0
    for name in ("bar/displacement", "sheet/displacement"):
        assert_allclose(many.field(name), one.field(name), atol=1e-12)


SAGGING = cantilever(
    bar(cells=[20, 4, 4]), solver={"tolerance": 1e-9}, time={"step": 0.03, "end": 0.06}
)


@pytest.mark.parametrize(
    "options",
    [
        "-pc_type gamg",
        "-pc_type pbjacobi",
        "-pc_type bjacobi -sub_pc_type icc",
        "-ksp_type gmres -pc_type asm",
        "-ksp_type preonly -pc_type lu",
        "-ksp_type pipecg",
        "-ksp_initial_guess_nonzero",
        "-ksp_rtol 1e-3 -ksp_max_it 500",
        "-coarse_pc_type gamg",
    ],
)
def test_petsc_options_give_the_same_answer(tmp_path, options):
    scene = merged(SAGGING, {"bodies": {"loose": bar()}})
    default = run(tmp_path, scene, ranks=2)
    results = run(tmp_path, scene, "--", *options.split(), ranks=2)
    assert_allclose(results.vector("tip.u"), default.vector("tip.u"), atol=1e-9)
    assert "warning" not in results.log


def test_command_line_options_beat_the_scenes_and_unused_ones_are_named(tmp_path):
    scene = merged(SAGGING, {"solver": {"petsc": "-pc_type jacobi -ksp_view"}})
    assert "type: jacobi" in run(tmp_path, scene).log
    log = run(tmp_path, scene, "--", "-pc_type", "sor", "-ksp_monitr").log
    assert "type: sor" in log
    assert "nothing used the PETSc option -ksp_monitr" in log


@pytest.mark.parametrize(
    "options", ["-pc_type nonsense", "-pc_type ilu", "-ksp_rtol much", "-coarse_pc_type nonsense"]
)
def test_options_that_petsc_refuses_are_bad_input(tmp_path, monkeypatch, options):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # PETSc leaks on its way out of an error
    path = write_scene(tmp_path, SAGGING)
    pliant("run", path, "-o", tmp_path / "out")
    message = error_of(
        "run", path, "-o", tmp_path / "out", "--overwrite", "--", *options.split(), ranks=2
    )
    assert "PETSc cannot work with the options given" in message
    assert Results(tmp_path / "out").summary["status"] == "finished"


@pytest.mark.parametrize(
    ("ranks", "cells"), [(1, 40), (2, 40), pytest.param(2, 130, marks=pytest.mark.long)]
)
def test_direct_solver_takes_over_for_a_stiff_shell(tmp_path, ranks, cells):
    material = {"k_bend": 1e-3, "k_length": 1e4, "areal_density": 1e-6}
    scene = cantilever(
        bar("discrete-shell", cells=[cells, cells], material=material), time=static()
    )
    results = run(tmp_path, scene, ranks=ranks)
    assert "a direct solver takes over" in results.log
    assert results.history["wall.fz"][-1] == pytest.approx(0.2 * 1e-6 * 9.81, rel=1e-4)


def test_iterations_hardly_grow_with_the_mesh_or_the_ranks(tmp_path):
    def per_solve(cells, ranks):
        summary = run(
            tmp_path, merged(SAGGING, {"bodies": {"bar": bar(cells=cells)}}), ranks=ranks
        ).summary
        return summary["krylov"] / summary["newton"]

    coarse = per_solve([20, 4, 4], 1)
    assert per_solve([40, 8, 8], 1) < 1.3 * coarse
    assert per_solve([40, 8, 8], 4) < 1.3 * coarse


def test_users_factorisation_survives_an_indefinite_hessian(tmp_path, monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # PETSc leaks on its way out of an error
    squeezed = {"displacement": ["-0.05 * x", 0, 0], "jitter": 1e-3}
    sheet = bar("discrete-shell", cells=[30, 30], material={"k_bend": 1e-4}, initial=squeezed)
    scene = cantilever(sheet, time={"step": 0.05})
    options = "-pc_type cholesky -pc_factor_mat_solver_type cholmod -newton_monitor"
    results = run(tmp_path, scene, "--", *options.split())
    assert "convexity 0, 0 Krylov iterations, share 0 taken" in results.log
    assert results.summary["status"] == "finished"
