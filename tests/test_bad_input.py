"""Each fault gives one message and exit 2, on any number of ranks, and harms no earlier result."""

import os

import numpy as np
import pytest
from harness import error_of, run, write_scene
from scenes import FLOOR, MATERIALS, bar, cantilever, free, merged, static, write_gmsh

GOOD = cantilever(bar(cells=[8, 3, 3]))
CORNERS = [[0, 0, 0], *np.eye(3)]


def body(**keys):
    return {"bodies": {"bar": keys}}


def constraint(**keys):
    return {"constraints": {"other": {"where": "x < 1e-9", **keys}}}


FAULTS = {
    "misspelt key": (body(material={"yuong": 1}), ["scene.yaml:", "yuong", "did you mean 'young'"]),
    "incompressible": (body(material={"poisson": 0.5}), ["scene.yaml:", "poisson", "0.5"]),
    "barrier with rk": (
        {"time": {"integrator": "rk"}, "contact": {"method": "barrier"}},
        ["explicit stage (integrator: rk)"],
    ),
    "missing mesh": (body(mesh="none.msh"), ["scene.yaml:", "none.msh", "No such file"]),
    "truncated mesh": (body(mesh="cut.msh"), ["cut.msh:"]),
    "hexahedra": (body(mesh="hex.msh"), ["hex.msh:", "hexahedr"]),
    "NaN in a mesh": (body(mesh="nan.msh"), ["nan.msh:", "nan"]),
    "flat tet": (body(mesh="flat.msh"), ["flat.msh", "flat"]),
    "NaN in a scene": ({"gravity": [0, 0, float("nan")]}, ["scene.yaml:", "gravity"]),
    "NaN in gravity": (
        {"gravity": [0, 0, "log(x - 0.5)"]},
        ["scene.yaml:", "gravity is not a finite", "(0, 0, 0)"],
    ),
    "NaN later on": (
        {"loads": {"push": {"force": [0, 0, "sqrt(0.04 - t)"]}}},
        ["scene.yaml:", "load 'push' is not a finite"],
    ),
    "NaN at the start": (
        body(initial={"velocity": ["sqrt(0.9 - x)", 0, 0]}),
        ["initial velocity", "(1, 0, 0)"],
    ),
    "NaN in a selection": (
        constraint(where="sqrt(x - 0.5) > 0"),
        ["`where` of constraint 'other' is not a number"],
    ),
    "NaN in a constraint": (
        constraint(where="x > 0.99", displacement=["1 / (1 - x)", 0, 0]),
        ["'other' is not a finite"],
    ),
    "inverted start": (
        body(initial={"displacement": ["-2 * x", 0, 0]}),
        ["scene.yaml:", "inverts a cell of body 'bar'"],
    ),
    "empty selection": (
        constraint(where="x > 1000"),
        ["scene.yaml:", "selects no vertex", "to (1, 0.2, 0.2)"],
    ),
    "unknown group": (constraint(where={"group": "top"}), ["scene.yaml:", "top"]),
    "no face": (
        {"loads": {"push": {"where": {"near": [1, 0, 0]}, "pressure": 1}}},
        ["'push' selects no whole triangle"],
    ),
    "disagreement": (
        constraint(displacement=["free", 0.1, "free"]),
        ["scene.yaml:", "'wall' and 'other' disagree"],
    ),
    "disagreement later on": (
        constraint(displacement=[0, 0, "max(t - 0.04, 0)"]),
        ["disagree at t = 0.05"],
    ),
    "disagreement at a round frequency": (
        constraint(displacement=[0, 0, "0.01 * sin(2 * pi * 1280 * t)"]) | {"time": {"step": 1e-5}},
        ["disagree"],
    ),
    "NaN at one step": (
        {"loads": {"push": {"force": [0, 0, "1 / (t - 0.02)"]}}},
        ["not a finite number at t = 0.02 "],
    ),
    "free to turn in linear statics": (
        {
            **body(material={"model": "linear"}),
            "constraints": {"wall": {"where": "x + z < 1e-9"}},
            "time": static(),
        },
        ["from turning"],
    ),
    "group without its key": (constraint(where="left"), ["{group: left}"]),
    "integrator by another name": ({"time": {"integrator": "explicit"}}, ["`beta: 0`"]),
    "probe off the body": (
        {"output": {"probes": {"tip": {"at": [1000, 0, 0]}}}},
        ["scene.yaml:", "probe 'tip' is 999 away"],
    ),
    "loose in statics": (
        {"constraints": None, "time": static()},
        ["scene.yaml:", "can hold body 'bar'"],
    ),
    "released in statics": (
        {"constraints": {"wall": {"until": 0.5}}, "time": static(2)},
        ["can hold body 'bar'"],
    ),
    "free to slide in statics": (
        {"constraints": {"wall": {"directions": [[1, 0, 0]]}}, "time": static()},
        ["net load of (0, 0, -392)"],
    ),
    "loose part in statics": (
        {**body(copies=[{}, {"translate": [2, 0, 0]}]), "time": static()},
        ["separate part of body 'bar' at rest position (2, 0, 0)"],
    ),
    "under the ceiling in statics": (
        {
            "constraints": None,
            "time": static(),
            "gravity": [0, 0, 1],
            "obstacles": FLOOR,
            "contact": {"method": "penalty"},
        },
        ["can hold body 'bar'"],
    ),
    "too many cells": (body(mesh={"box": {"cells": [9999, 9999, 9999]}}), ["scene.yaml:", "limit"]),
    "no count to fill": (body(mesh={"box": None, "fill": "a.stl"}), ["'vertices' is missing"]),
    "filled shell": (
        body(type="shell", mesh={"box": None, "fill": "part.stl", "vertices": 99}),
        ["mesh.fill", "only a solid is filled"],
    ),
}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def earlier(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    write_gmsh(
        folder / "hex.msh", np.indices((2, 2, 2)).reshape(3, -1).T, [(1, [0, 4, 6, 2, 1, 5, 7, 3])]
    )
    write_gmsh(folder / "nan.msh", [*CORNERS[:3], [0, 0, np.nan]], [(1, [0, 1, 2, 3])])
    write_gmsh(folder / "flat.msh", [*CORNERS, [1, 1, 0]], [(1, [0, 1, 2, 3]), (1, [0, 1, 2, 4])])
    (folder / "cut.msh").write_bytes((folder / "flat.msh").read_bytes()[:-22])
    return run(folder, GOOD).folder


@pytest.mark.parametrize("fault", FAULTS)
def test_fault(earlier, fault):
    changes, words = FAULTS[fault]
    before = contents(earlier)
    arguments = [
        "run",
        write_scene(earlier.parent, merged(GOOD, changes)),
        "-o",
        earlier,
        "--overwrite",
    ]
    message = error_of(*arguments)
    for word in words:
        assert word in message
    assert error_of(*arguments, ranks=3) == message
    assert contents(earlier) == before


def test_regions_must_cover_each_cell_once(tmp_path):
    cells = [(1, [0, 1, 2, 3]), (2, [1, 2, 3, 4]), (3, [1, 2, 3, 4])]
    mesh = write_gmsh(
        tmp_path / "two.msh", [*CORNERS, [1, 1, 1]], cells, [(3, "a"), (3, "b"), (3, "c")]
    )

    def error(*regions):
        solid = {
            "type": "solid",
            "mesh": mesh,
            "regions": dict.fromkeys(regions, MATERIALS["stvk"]),
        }
        return error_of("check", write_scene(tmp_path, free(solid, output=None)), ranks=2)

    assert "tet 2 of body 'bar' is in none of its regions" in error("a")
    assert "regions 'b' and 'c' of body 'bar' overlap" in error("a", "b", "c")


def test_too_many_triangles_at_one_edge(tmp_path):
    wings = [[np.cos(k), np.sin(k), 0.5] for k in range(33)]
    fan = write_gmsh(
        tmp_path / "fan.msh",
        [[0, 0, 0], [0, 0, 1], *wings],
        [(1, [0, 1, 2 + k]) for k in range(33)],
    )
    shell = {"type": "shell", "mesh": fan, "material": MATERIALS["discrete-shell"]}
    message = error_of("check", write_scene(tmp_path, free(shell)))
    assert "33 triangles meet at the edge from vertex 10 to 20, past the limit of 32" in message


def test_fault_at_one_moment_of_a_long_run_ends_it_there(tmp_path):
    time = {"integrator": "newmark", "beta": 0, "step": 1e-3, "end": 2}
    push = {"where": {"near": [1, 0, 0]}, "force": [0, 0, "log(abs(t - 0.03) > 1e-9)"]}
    results = run(
        tmp_path, merged(GOOD, {"loads": {"push": push}, "time": time}), ranks=3, expect=2
    )
    assert results.log.count("load 'push' is not a finite number at t = 0.03 ") == 1
    assert results.summary["status"] == "failed"


PENALTY = {"obstacles": FLOOR, "contact": {"method": "penalty"}}
DOUBTS = {
    "upside-down floor": (
        {
            **PENALTY,
            "obstacles": {"floor": {"plane": {"point": [0, 0, -1], "normal": [0, 0, -1]}}},
            "contact": {"method": "penalty", "stiffness": 1},
        },
        "starts 1.2 deep in obstacle 'floor'",
    ),
    "undamped impacts": ({**PENALTY, "time": {"integrator": "newmark"}}, "can gain much energy"),
    "small beta": (
        {"time": {"integrator": "newmark", "beta": 0.1, "step": 1e-3}},
        "only short steps are stable",
    ),
    "one step of statics": (
        {"time": static(), "solver": {"newton_steps": 1}},
        "not in equilibrium",
    ),
    "field of a shell": ({"output": {"fields": ["stress", "strain"]}}, "model gives `strain`"),
    "solver of explicit steps": (
        {"time": {"integrator": "rk", "end": 1e-3}, "solver": {"newton_steps": 1}},
        "solver.newton_steps: has no effect",
    ),
    "inside out": (
        body(material={"model": "stvk"}, initial={"displacement": ["-2 * x", 0, 0]}),
        "turned inside out",
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_doubtful_scene_runs_with_one_warning(tmp_path, doubt):
    changes, words = DOUBTS[doubt]
    log = run(tmp_path, merged(GOOD, changes), ranks=2).log
    assert log.count("warning: ") == 1
    assert words in log


def test_a_path_that_a_checkpoint_cannot_hold_is_refused_at_the_start(tmp_path):
    folder = tmp_path / os.fsdecode(b"d\xe9j\xe0")
    folder.mkdir()
    body = {"type": "shell", "mesh": "a.obj", "material": {"preset": "cotton"}}
    scene = write_scene(folder, {"bodies": {"sheet": body}, "time": {"step": 1, "end": 1}})
    message = error_of("run", scene, cwd=tmp_path, errors="replace")
    assert "scene.yaml:4: bodies.sheet.mesh: a run could not store the path" in message
