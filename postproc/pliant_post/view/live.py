"""A scene that runs as it is shown.

The solver writes its meshes and first frame to a temporary folder, which is read as any results
are. Later states come straight from its ranks. The checkpoint at the end lets it go on past that.
"""

import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

import numpy as np

from pliant_post.drawing.gravity import value_of
from pliant_post.errors import BadInput, Failure, warn
from pliant_post.frames import Frame, opened, read_field, read_position, read_skin
from pliant_post.results import Numbers, read_scene_as_run
from pliant_post.view.leash import Leash
from pliant_post.view.ranks import Ranks
from pliant_post.view.replay import Replay
from pliant_post.view.source import Pull

NO_OUTPUT = [
    "output={every: 0, history_every: 1000000000}",
    "checkpoint={every: 0, wall_minutes: 1e9, keep: 1}",
]
EXTENSION = 1000  # times the last stage, each time that the scene goes on past its end
BATCH = 0.02  # seconds: further steps wait until this state has been shown
MOST_WARNINGS = 20
SWING = 0.5  # radians of a free body's swing on the spring, from one state to the next
EXPLICIT_SHARE = 0.05  # of m/h²; the stable step leaves 0.76 of it to spare


@dataclass(frozen=True)
class Stage:
    end: float
    end_key: str
    implicit_step: float | None


def read_stage(given: dict[str, Any], key: str) -> Stage:
    def number(name: str) -> float:
        try:
            return float(value_of(given[name], {"pi": math.pi}))
        except (SyntaxError, KeyError, ValueError) as error:
            raise BadInput(f"{key}.{name}: the viewer cannot work out {given[name]!r}") from error

    is_explicit = given["integrator"] == "rk" or ("beta" in given and number("beta") == 0)
    return Stage(number("end"), f"{key}.end", None if is_explicit else number("step"))


def read_stages(folder: Path) -> list[Stage]:
    """From the scene as it is run, which has all defaults."""
    scene = read_scene_as_run(folder)
    time = scene.get("time", {})
    for key, stages in (("stages", scene.get("stages")), ("time.stages", time.get("stages"))):
        if stages:
            return [read_stage(stage, f"{key}.{k}") for k, stage in enumerate(stages)]
    return [read_stage(time, "time")]


class Live:
    is_live = True

    def __init__(self, scene: Path, overrides: list[str], rank_count: int) -> None:
        self.path, self.overrides, self.rank_count = scene, [*overrides, *NO_OUTPUT], rank_count
        self.private = TemporaryDirectory(prefix="pliant-view-")
        self.folder = Path(self.private.name, "results")
        self.ranks: Ranks | None = None
        self.warnings: list[str] = []
        self.meanwhile: Callable[[], None] = lambda: None

    def close(self) -> None:
        with self.private:
            if self.ranks:
                self.ranks.close()

    def ask(self, order: str, *arguments: Any) -> Any:
        assert self.ranks
        return self.ranks.ask(order, *arguments)

    def restart(self) -> None:
        """In new processes, which read the scene again."""
        if self.ranks:
            self.ranks.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        self.warnings, self.field = [], "none"
        self.ranks = Ranks(self.rank_count, Path(self.private.name), lambda: self.meanwhile())
        self.masses: dict[str, Numbers] = self.ask("open", self.path, self.overrides, self.folder)
        self.stages = read_stages(self.folder)
        start = Replay(self.folder, 1)
        self.cast, self.fields, self.planes = start.cast, start.fields, start.series.plane_names
        with opened(start.series.paths[0]) as file:
            self.arrays = {name: list(file[name]) for name in file}
        self.step_length = self.step_cost = 0.0
        self.grab_step: float | None = None
        self.fewest_steps = 1
        self.leashes: dict[tuple[str, int], Leash] = {}
        self.exchange(0, None)

    def exchange(self, steps: int, spring: Any) -> None:
        shown = ("position", "material_frame", self.field.partition(".")[0])
        wanted = {name: [a for a in arrays if a in shown] for name, arrays in self.arrays.items()}
        report = self.ask("advance", steps, spring, wanted)
        for name, group in report["groups"].items():
            if not np.isfinite(group["position"]).all():
                raise Failure(f"the motion of {name!r} blew up by t = {report['time']:g}")
        self.time, self.step = report["time"], report["step"]
        self.is_finished, self.groups = report["finished"], report["groups"]
        for line in report["warnings"]:
            if line not in self.warnings and len(self.warnings) < MOST_WARNINGS:
                self.warnings = [*self.warnings, line]
                warn(line)

    def spring(self, pull: Pull, steps: int) -> tuple[str, int, Numbers, float] | None:
        """Its stiffness comes from the body's mass and the time between states, so that it suits
        any units. A step counts as long as it was at the grab, though it may shorten."""
        stage = next((stage for stage in self.stages if self.time < stage.end), self.stages[-1])
        mass, step = self.masses[pull.body], stage.implicit_step or self.step_length
        if not step:
            return None
        # Steps that make up for lost time must not slacken it.
        self.fewest_steps = steps if self.grab_step is None else min(steps, self.fewest_steps)
        self.grab_step = self.grab_step or step
        stiffness = pull.grip * mass.sum() * (SWING / (self.fewest_steps * self.grab_step)) ** 2
        most = math.inf if stage.implicit_step else EXPLICIT_SHARE * mass[pull.vertex] / step**2
        position = self.groups[pull.body]["position"]
        place = position[pull.vertex]
        distance = math.dist(place, pull.target)
        lead = min(distance, pull.reach)
        if not stage.implicit_step:
            lead = self.leash(pull, position).allow(lead, position)
        target = place + lead / (distance or 1) * (pull.target - place)
        return pull.body, pull.vertex, target, min(stiffness, most)

    def leash(self, pull: Pull, position: Numbers) -> Leash:
        if (held := (pull.body, pull.vertex)) not in self.leashes:
            with opened(self.folder / "mesh.h5") as file:
                cells = file[pull.body]["cells"][...]
            self.leashes = {held: Leash(cells, pull.vertex, position)}
        return self.leashes[held]

    def advance(self, span: float, pull: Pull | None) -> None:
        steps = 1
        if self.step_length:
            steps = max(1, round(min(span / self.step_length, BATCH // self.step_cost)))
        if pull is None:
            self.grab_step, self.leashes = None, {}
        spring = self.spring(pull, steps) if pull else None
        clock, time, step = monotonic(), self.time, self.step
        self.exchange(steps, spring)
        if self.step > step and self.time > time:  # Unstable automatic steps are taken back.
            self.step_length = (self.time - time) / (self.step - step)
            self.step_cost = (monotonic() - clock) / (self.step - step)

    def halt(self) -> str | None:
        return "ended" if self.is_finished else None

    def go_on(self) -> None:
        if self.is_finished:
            start = self.stages[-2].end if len(self.stages) > 1 else 0
            later = start + EXTENSION * (self.time - start)
            # Any stage may take its end from time.end, which must else agree with the last one's.
            ends = {stage.end_key: stage.end for stage in self.stages}
            ends |= {self.stages[-1].end_key: later, "time.end": later}
            overrides = [f"{key}={end!r}" for key, end in ends.items()]
            self.ask("open", self.path, [*self.overrides, *overrides], self.folder)
            self.exchange(0, None)

    def frame(self, field: str, pixel: float) -> Frame:
        if field != self.field:
            self.field = field
            self.exchange(0, None)
        points, values = [], []
        for body in self.cast.bodies:
            group, position = self.groups[body.name], read_position(self.groups, body)
            points.append(read_skin(group, body, position, pixel).points)
            values.append(read_field(group, body, position, field))
        planes = [self.groups[name]["position"] for name in self.planes]
        obstacles = [read_position(self.groups, obstacle) for obstacle in self.cast.obstacles]
        return Frame(self.time, points, values, planes, obstacles, np.empty((0, 3, 3)))

    def samples(self, field: str) -> list[Frame]:
        return [self.frame(field, 0)]

    def seek(self, frame: int) -> None:
        """There is only the present."""

    def refresh(self) -> bool:
        return False

    def facts(self) -> dict[str, Any]:
        return {"warnings": self.warnings}

    def natural_speed(self) -> float:
        return 1
