"""The library through its Python module, on any number of ranks."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pliant
import pytest
from mpi4py import MPI
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

BOX = {"box": {"min": [0, 0, 0], "max": [0.2, 0.1, 0.1], "cells": [4, 2, 2]}}
RUBBER = {"model": "stvk", "young": 1e5, "poisson": 0.3, "density": 1000}
SHEET = {"model": "kirchhoff-love", "young": 1e6, "poisson": 0.3, "density": 500, "thickness": 4e-3}
ARCH = {"surface": {"points": ["0.2 * u", "0.1 * v", "0.1 * u * (1 - u)"], "cells": [5, 3]}}
CORD = {"model": "elastic-rod", "young": 1e6, "poisson": 0.3, "density": 1000, "radius": 5e-3}
BODIES = {
    "solid": {"type": "solid", "mesh": BOX, "material": RUBBER},
    "quadratic": {"type": "solid", "mesh": BOX, "order": 2, "material": RUBBER},
    "reduced": {"type": "solid", "mesh": BOX, "material": RUBBER, "reduce": {"modes": 7}},
    "shell": {"type": "shell", "mesh": ARCH, "material": SHEET},
    "rod": {
        "type": "rod",
        "mesh": {"curve": {"points": ["0.2 * s", "0", "0"], "segments": 8}},
        "material": CORD,
    },
    "rigid": {"type": "rigid", "mesh": BOX, "material": {"density": 1000}},
}
METHODS = {
    "alpha": {"step": 0.005},
    "newmark": {"integrator": "newmark", "step": 0.005},
    "explicit": {"integrator": "newmark", "beta": 0, "step": "auto"},
    "rk": {"integrator": "rk", "tolerance": 1e-6},
}
FLOOR = {"floor": {"plane": {"point": [0, 0, 0], "normal": [0, 0, 1]}}}
WALL = {"wall": {"body": "it", "where": "x < 1e-9"}}
STATIC = {"integrator": "static", "step": 1, "end": 9}

every_body = pytest.mark.parametrize("kind", BODIES)


def scene_of(kind, method="alpha", body=None, **more):
    return {
        "bodies": {"it": BODIES[kind] | (body or {})},
        "contact": {"method": "none"},
        "time": METHODS[method] | {"end": 0.04},
        "solver": {"tolerance": 1e-9},
        "output": {"every": 0.02},
    } | more


def measured(simulation, prefix):
    return np.array([simulation.measure(prefix + axis) for axis in "xyz"])


def refused(cause):
    return pytest.raises(pliant.BadInput, match=cause)


def test_what_is_read_is_what_is_written(write, folder):
    bodies = {
        kind: body | {"transform": {"translate": [0, 0.2 * k, 0.01]}}
        for k, (kind, body) in enumerate(BODIES.items())
    }
    ball = {"sphere": {"center": [1, 1, 1], "radius": 0.1}, "motion": {"translate": ["t", 0, 0]}}
    scene = scene_of("solid", bodies=bodies, obstacles=FLOOR | {"ball": ball}, contact={})
    with pliant.Simulation(write(scene), {"gravity": [0, 0, -20], "solver": None}) as simulation:
        simulation.run(folder / "out")
        MPI.COMM_WORLD.barrier()
        run = pliant.load(folder / "out")
        assert run.summary["status"] == "finished" and simulation.finished
        assert_allclose(run.times, [0, 0.02, 0.04])
        assert (set(run.bodies), set(run.obstacles)) == (set(BODIES), {"floor", "ball"})
        assert simulation.obstacles["ball"].kind == "sphere"
        for name, stored in (run.bodies | run.obstacles).items():
            shape = (simulation.bodies | simulation.obstacles)[name]
            for field in ("points", "cells", "region", "position", "displacement"):
                assert_array_equal(shape.field(field), stored.field(field), f"{name} {field}")
        for name, field in [("solid", "cell_stress"), ("shell", "von_mises"), ("rod", "rank")]:
            assert_array_equal(simulation.bodies[name].field(field), run.bodies[name].field(field))
        assert simulation.measure("floor.fz") == run.history["floor.fz"][-1] > 0
        assert_allclose(run.obstacles["ball"].series("displacement", 0)[:, 0], run.times)
        assert simulation.bodies["rigid"].mass.sum() == pytest.approx(2)


@pytest.mark.parametrize("method", ["alpha", "explicit"])
def test_looking_between_steps_changes_nothing(write, folder, method):
    scene = scene_of("solid", method, constraints=WALL, gravity=[0, 0, -9.81])
    with pliant.Simulation(write(scene)) as whole, pliant.Simulation(write(scene)) as stepped:
        whole.run(folder / "out")
        while not stepped.finished:
            stepped.step()
            stepped.measure("wall.fz")
            stepped.bodies["it"].field("stress")
            stepped.advance(stepped.time)
            for name in ("position", "velocity", "force") if not stepped.finished else ():
                stepped.bodies["it"].set(name, stepped.bodies["it"].field(name))
        assert stepped.steps == whole.steps >= 8
        assert_array_equal(stepped.bodies["it"].position, whole.bodies["it"].position)


@pytest.mark.parametrize(
    ("kind", "method"),
    [(kind, "alpha") for kind in BODIES]
    + [("solid", m) for m in METHODS]
    + [("reduced", "explicit"), ("rigid", "explicit")],
)
def test_a_force_gives_its_impulse_from_when_it_is_set(write, kind, method):
    with pliant.Simulation(write(scene_of(kind, method))) as simulation:
        body = simulation.bodies["it"]
        forces = np.zeros((body.vertices, 3))
        forces[-1] = total = body.mass.sum() * np.array([0.3, -0.2, 0.1])
        simulation.advance(0.007)
        body.force = forces
        simulation.advance(0.0305)
        assert simulation.time == 0.0305
        assert_array_equal(body.force, forces)
        body.force = 0
        simulation.advance()
        assert_allclose(measured(simulation, "p"), total * (0.0305 - 0.007), rtol=1e-6)


@pytest.mark.parametrize("kind", [kind for kind in BODIES if kind != "rigid"])
def test_forces_in_proportion_to_the_masses_act_as_gravity(write, kind):
    scene = write(scene_of(kind, constraints=WALL))
    with (
        pliant.Simulation(scene, {"gravity": [0, 1, -5]}) as heavy,
        pliant.Simulation(scene) as pushed,
    ):
        body = pushed.bodies["it"]
        body.force = np.outer(body.mass, [0, 1, -5])
        heavy.advance()
        pushed.advance()
        assert_allclose(body.displacement, heavy.bodies["it"].displacement, atol=1e-10)
        assert_allclose(measured(pushed, "wall.f"), measured(heavy, "wall.f"), atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "key", "value"),
    [
        ("solid", "force", lambda k: [0, 0, f"{k} * 40 * t"]),
        ("reduced", "force", lambda k: [0, 0, f"{k} * 40 * t"]),
        ("reduced", "traction", lambda k: [0, 0, f"{k} * 400 * x"]),
        ("quadratic", "pressure", lambda k: 100 * k),
        ("shell", "pressure", lambda k: f"{k} * 10 * x"),
        ("rigid", "moment", lambda k: [0, 0.01 * k, 0]),
    ],
)
def test_a_scaled_load_is_the_larger_one_of_a_scene(write, kind, key, value):
    scene = write(scene_of(kind, loads={"push": {"body": "it", key: value(1)}}))
    larger = {f"loads.push.{key}": value(3)}
    with pliant.Simulation(scene, larger) as given, pliant.Simulation(scene) as scaled:
        scaled.scale_load("push", 3)
        given.advance()
        scaled.advance()
        expected = given.bodies["it"].displacement
        assert_allclose(scaled.bodies["it"].displacement, expected, atol=1e-7 * abs(expected).max())


@every_body
@pytest.mark.parametrize("steps", [0, 2])
def test_a_body_that_is_turned_and_spun_is_not_strained(write, kind, steps):
    with pliant.Simulation(write(scene_of(kind))) as simulation:
        body = simulation.bodies["it"]
        simulation.advance(0.005 * steps)
        turn = Rotation.from_rotvec([0, 1.5, 2] if kind == "rod" else [np.pi, 0, 0])
        body.position = place = turn.apply(body.points.copy()) + [1, 2, 3]
        body.velocity = flow = np.cross([0, 0.2, 0.1], place - place.mean(axis=0)) + [0.5, 0, 0]
        assert_allclose(body.position, place, atol=1e-9)
        assert_allclose(body.velocity, flow, atol=1e-9)
        kinetic = simulation.measure("kinetic")
        assert kinetic == pytest.approx(body.mass.sum() * 0.5**2 / 2, rel=0.01)
        simulation.advance(simulation.time + 0.02)
        # The spin stresses the box by at most ρ ω² r², and that swings to twice as much.
        assert abs(simulation.measure("elastic")) < (2 * 1000 * 0.05 * 0.1**2) ** 2 / 2e5 * 2e-3
        assert_allclose(body.position, place + 0.02 * flow, atol=3e-6)


@pytest.mark.parametrize("kind", ["solid", "reduced", "rod"])
def test_a_state_that_is_set_is_an_initial_one(write, kind):
    scene = write(scene_of(kind, constraints=WALL))
    initial = {"displacement": [0, 0, "0.2 * x^2"], "velocity": [0, "x^2", 0]}
    with (
        pliant.Simulation(scene, {"bodies.it.initial": initial}) as given,
        pliant.Simulation(scene) as changed,
    ):
        body = changed.bodies["it"]
        x = body.points[:, 0]
        body.displacement = np.outer(0.2 * x**2 + (x == 0) * (kind != "reduced"), [0, 0, 1])
        body.velocity = np.outer(x**2, [0, 1, 0])
        given.advance()
        changed.advance()
        assert_allclose(body.displacement, given.bodies["it"].displacement, atol=1e-6)


def test_a_shell_that_is_bent_has_the_energy_of_a_plate(write):
    """Rolled to a radius R, it stores D / (2 R²) per area. Its free ends have less."""
    strip = {"mesh": {"grid": {"min": [0, 0], "max": [0.2, 0.02], "cells": [40, 2]}}}
    with pliant.Simulation(write(scene_of("shell", body=strip))) as simulation:
        body = simulation.bodies["it"]
        x, y, _ = body.points.T
        body.position = np.column_stack([0.1 * np.sin(x / 0.1), y, 0.1 * (1 - np.cos(x / 0.1))])
        rigidity = 1e6 * 4e-3**3 / (12 * (1 - 0.3**2))
        assert simulation.measure("elastic") == pytest.approx(rigidity / 0.02 * 0.004, rel=0.04)


def test_a_body_is_moved_among_others_but_not_into_them(write):
    beside = BODIES["solid"] | {"transform": {"translate": [0.5, 0, 0]}}
    bodies = {"it": BODIES["solid"], "other": beside}
    scene = scene_of("solid", bodies=bodies, obstacles=FLOOR, gravity=[0, 0, -10])
    with pliant.Simulation(
        write(scene | {"contact": {"friction": 0.5}}), "time.end=1"
    ) as simulation:
        body = simulation.bodies["it"]
        simulation.advance(0.1)
        for shift in ([0.45, 0.01, 0.02], [0, 0, -0.03]):
            body.displacement = shift
            with refused("the state that was set: .*crossed.*'it'"):
                simulation.step()
        body.displacement, body.velocity = [0.5, 0, 0.3], 0
        simulation.advance(0.2)
        assert_allclose(body.displacement - [0.5, 0, 0.3 - 10 * 0.1**2 / 2], 0, atol=3e-3)
        assert simulation.measure("floor.fz") == pytest.approx(20, rel=0.1)
        body.displacement, body.velocity = 0, 0
        simulation.advance(0.4)
        assert simulation.measure("floor.fz") == pytest.approx(40, rel=0.1)
        assert body.position[:, 2].min() > 0


@pytest.mark.parametrize("kind", ["solid", "reduced", "rod"])
def test_a_pulled_vertex_feels_the_force_of_the_spring(write, kind):
    wall = {"wall": WALL["wall"] | ({"clamp": True} if kind == "rod" else {})}
    with pliant.Simulation(write(scene_of(kind, constraints=wall, time=STATIC))) as simulation:
        body = simulation.bodies["it"]
        target = body.points[-1] + [-0.002, 0.01, 0.02]
        for stiffness in (1, 1e2, 1e6):
            body.pull(body.vertices - 1, target, stiffness)
            simulation.step()
            force = stiffness * (target - body.position[-1])
            assert_allclose(measured(simulation, "wall.f"), -force, atol=1e-4 * abs(force).max())
        assert_allclose(body.position[-1], target, atol=1e-4)
        body.release()
        simulation.step()
        assert_allclose(body.displacement, 0, atol=1e-6)


def test_a_rigid_body_on_a_hinge_turns_to_the_pull(write):
    hinge = {"hinge": {"body": "it", "where": "x + y < 1e-9"}}
    damped = {"damping": {"mass": 40}}
    scene = scene_of("rigid", body=damped, constraints=hinge, time={"step": 0.02, "end": 1})
    with pliant.Simulation(write(scene)) as simulation:
        body = simulation.bodies["it"]
        vertex = np.linalg.norm(body.points - [0.2, 0, 0.05], axis=1).argmin()
        body.pull(vertex, [0.24, 0.18, 0.05], 500)
        simulation.advance()
        assert_allclose(body.position[vertex], [0.16, 0.12, 0.05], atol=1e-5)
        assert_allclose(measured(simulation, "hinge.f"), [-40, -30, 0], atol=0.01)


@pytest.mark.parametrize("method", ["newmark", "explicit"])
@pytest.mark.parametrize("kind", ["rigid", "reduced"])
def test_a_body_swings_on_a_spring(write, kind, method):
    """Pulled in line with its centre of mass, it gets to twice the stretch in half a period."""
    stiff = {"material": RUBBER | {"young": 1e6}} if kind == "reduced" else {}
    with pliant.Simulation(write(scene_of(kind, method, stiff)), ["time.end=1"]) as simulation:
        body = simulation.bodies["it"]
        vertex = np.linalg.norm(body.points - [0.2, 0.05, 0.05], axis=1).argmin()
        body.pull(vertex, [0.21, 0.05, 0.05], 2 * (np.pi / 0.25) ** 2)
        simulation.advance(0.25)
        assert body.displacement[:, 0].mean() == pytest.approx(0.02, rel=5e-3)


@pytest.mark.parametrize("kind", ["solid", "reduced", "shell", "rigid"])
def test_a_checkpoint_holds_all_that_was_set(write, folder, kind):
    scene = write(scene_of(kind, loads={"push": {"body": "it", "force": [0.01, 0, 0]}}))
    with pliant.Simulation(scene) as first:
        body = first.bodies["it"]
        first.step()
        first.open(folder / "out")
        first.step()
        body.displacement, body.force = [0, 0, 0.01], [0, 1e-4, 0]
        body.pull(3, [0, 0, 0.1], 0.5)
        first.scale_load("push", -2)
        first.checkpoint()
        first.advance()
        source = folder / "out/checkpoints/000002.h5"
        with pliant.Simulation(scene) as same:
            same.run(source=source)
            assert_array_equal(same.bodies["it"].position, body.position)
        with pliant.Simulation(scene, comm=MPI.COMM_SELF) as alone:
            alone.run(source=source)
            assert_allclose(alone.bodies["it"].position, body.position, atol=1e-9)
    assert_allclose(pliant.load(folder / "out").times, [0.005, 0.02, 0.04])


@pytest.mark.parametrize("method", ["alpha", "explicit"])
def test_a_run_without_a_folder_goes_on_after_a_failed_step(write, method):
    body = {"material": RUBBER | {"model": "neo-hookean"}}
    scene = scene_of("solid", method, body, constraints=WALL)
    with pliant.Simulation(write(scene), {"time.step": 1e-3}) as simulation:
        simulation.step()
        simulation.bodies["it"].force = [-1e30, 0, 0]
        with pytest.raises(pliant.SolveFailed, match="body 'it'.*last good one, at t = 0.001"):
            simulation.step()
        simulation.bodies["it"].force = 0
        simulation.advance()
        assert abs(simulation.measure("kinetic")) < 1e-12


def test_a_run_that_is_closed_or_out_of_time_can_be_resumed(write, folder):
    scene, out = write(scene_of("solid", gravity=[0, 0, -1])), folder / "out"
    with pliant.Simulation(scene) as simulation:
        simulation.open(out)
        simulation.advance(0.013)
    with pliant.Simulation(scene) as simulation:
        for name, cause in [(out, "holds the results of an earlier run"), ("", "is empty")]:
            with refused(cause):
                simulation.run(name)
        simulation.run(folder / "other")
    with pytest.raises(pliant.Stopped), pliant.Simulation(scene) as simulation:
        simulation.run(out, resume=True, seconds=1e-9)
    MPI.COMM_WORLD.barrier()
    assert "note: the wall time is nearly over" in (out / "messages.txt").read_text()
    with pliant.Simulation(scene) as simulation:
        simulation.bodies["it"].force = [0, 0, 1]
        simulation.bodies["it"].pull(0, [0, 0, 1], 1)
        simulation.open(out, resume=True)
        assert simulation.time == 0.013
        simulation.advance()
        assert_allclose(simulation.bodies["it"].displacement[:, 2], -(0.04**2) / 2)
    with refused("closed"):
        simulation.step()


def test_what_cannot_be_is_refused_and_harms_nothing(write):
    lines = []
    bodies = {kind: BODIES[kind] for kind in ("rigid", "rod", "shell")}
    bodies["it"] = BODIES["solid"] | {"material": RUBBER | {"model": "neo-hookean"}}
    scene = write(scene_of("solid", bodies=bodies))
    with refused("scene.yaml:1: .*'gravity'|--set.*'gravity'"):
        pliant.Simulation(scene, {"gravty": [0, 0, 1]})
    with pliant.Simulation(scene, log=lambda *words: lines.append(words)) as simulation:
        assert lines == [("note", "contact: off")][simulation.rank > 0 :]
        rigid, rod, shell, solid = simulation.bodies.values()
        simulation.step()
        for body, values, cause in [
            (rigid, 2 * rigid.points, "would deform body 'rigid'"),
            (rod, -rod.points, "turns it right round"),
            (shell, 0, "leaves an edge no length"),
            (solid, solid.points[1:], "has 45 rows of 3 numbers, and not 44 of 3"),
            (solid, solid.mass, r"needs the shape \(45, 3\)"),
        ]:
            with refused(cause):
                body.position = values
        with refused("nothing sets a body's 'mass'"):
            solid.set("mass", 0)
        with refused("'rod' has no array 'stress'"):
            rod.field("stress")
        with refused("no vertex 45"):
            solid.pull(45, [0, 0, 0], 1)
        with refused("did you mean 'kinetic'"):
            simulation.measure("kinetik")
        with refused("cannot go back"):
            simulation.advance(0)
        with pytest.raises(ValueError, match="read-only"):
            solid.force[0] = 1
        solid.position = solid.points * [-1, 1, 1]
        with refused("the state that was set: .*inverts"):
            simulation.step()
        solid.displacement = 0
        simulation.advance()
        assert simulation.measure("kinetic") == simulation.measure("elastic") == 0


def test_a_refused_state_does_not_cost_the_checkpoint(write, folder):
    body = {"material": RUBBER | {"model": "neo-hookean"}}
    scene = write(scene_of("solid", body=body, gravity=[0, 0, -1]))
    with refused("inverts"), pliant.Simulation(scene) as simulation:
        simulation.open(folder / "out")
        simulation.advance(0.01)
        simulation.bodies["it"].position = -simulation.bodies["it"].points
        simulation.step()
    with pliant.Simulation(scene) as simulation:
        simulation.open(folder / "out", resume=True)
        assert simulation.steps == 2
        simulation.advance()
        assert_allclose(simulation.bodies["it"].displacement[:, 2], -(0.04**2) / 2)


def test_a_rigid_body_s_masses_have_its_centre_and_it_can_be_put_back(write, folder):
    corners = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\n"
    faces = "f 1 4 3 2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n"
    if MPI.COMM_WORLD.rank == 0:
        (folder / "peak.obj").write_text(corners + faces)
    peaks = {"mesh": "peak.obj", "copies": [{"scale": 1}, {"scale": 2, "translate": [3, 0, 0]}]}
    with pliant.Simulation(write(scene_of("rigid", body=peaks))) as simulation:
        body = simulation.bodies["it"]
        body.force = np.outer(body.mass, [10, 0, 0])
        simulation.advance(0.02)
        assert_allclose(body.displacement - [10 * 0.02**2 / 2, 0, 0], 0, atol=1e-12)
        with refused("would deform"):
            body.position = 1.1 * body.points + [100, 0, 0]
        body.position = body.points
        assert_allclose(body.displacement, 0, atol=1e-12)


def test_steering_one_body_leaves_another_alone(write):
    bodies = {
        "it": BODIES["solid"] | {"initial": {"velocity": [0, 0, "x"]}},
        "far": BODIES["rigid"],
    }
    scene = write(scene_of("solid", bodies=bodies, constraints=WALL))
    with pliant.Simulation(scene) as plain, pliant.Simulation(scene) as steered:
        plain.advance()
        while not steered.finished:
            steered.bodies["far"].displacement = [steered.time, 0, 0]
            steered.step()
        expected = plain.bodies["it"].displacement
        assert_allclose(steered.bodies["it"].displacement, expected, atol=1e-6 * expected.max())


def test_a_stiff_pull_gives_no_energy_with_one_newton_step(write):
    scene = write(scene_of("rigid", solver={"newton_steps": 1}))
    with pliant.Simulation(scene, {"time.end": 0.2}) as simulation:
        body = simulation.bodies["it"]
        body.pull(0, [0, 0, 0.001], 1e6)
        simulation.advance()
        assert simulation.measure("kinetic") < 1e6 * 0.001**2 / 2


def test_only_the_main_thread_steps(write):
    with ThreadPoolExecutor() as pool, refused("only the main thread"):
        pool.submit(pliant.Simulation, write(scene_of("solid"))).result()


def test_modes_are_given_and_stored(write, folder):
    """A cantilever's first frequency is 3.516 √(E I / (ρ A)) / (2 π L²)."""
    rod = {"mesh": {"curve": {"points": ["0.2 * s", "0", "0"], "segments": 40}}}
    scene = scene_of("rod", body=rod, constraints={"wall": WALL["wall"] | {"clamp": True}})
    frequencies = pliant.modes(write(scene), 2, folder / "modes")
    assert_allclose(frequencies, 3.516 * np.sqrt(1e3) * 2.5e-3 / (2 * np.pi * 0.04), rtol=0.01)
    MPI.COMM_WORLD.barrier()
    assert_allclose(pliant.load(folder / "modes").frequencies, frequencies)
