"""Turns surfaces and frames into messages for the page.

Points go in single precision, so they are given from the middle of the scene, in units of its size.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pliant_post.drawing import camera
from pliant_post.drawing.colours import Scale, fit_scale
from pliant_post.drawing.stage import BODY_COLOURS, is_framed
from pliant_post.frames import Frame, Surface, is_on_cells
from pliant_post.results import Indices, Numbers
from pliant_post.view.board import Message
from pliant_post.view.source import MOST_TRIANGLES, Pull, Source, check_size

ASPECT = 1.6  # of a usual window
PIXELS = 500  # across the scene in one, for the least width of a rod
REACH = 0.06  # of the scene's size, so that a flick of the mouse tears nothing
LONGEST_FALL = 3  # times the bodies' size: a live view takes in a plane that is nearer


@dataclass(frozen=True)
class Part:
    """The triangles of a surface that look alike."""

    surface: int  # among the bodies and then the obstacles
    look: str  # "body", "solid", "lining" or "glass"
    triangles: Indices


def obstacle_parts(index: int, obstacle: Surface) -> list[Part]:
    collides = obstacle.region == 0
    look = "lining" if obstacle.is_container else "solid"
    parts = [
        Part(index, look, obstacle.triangles[collides]),
        Part(index, "glass", obstacle.triangles[~collides]),
    ]
    return [part for part in parts if len(part.triangles)]


def outline_of(frames: list[Frame], may_fall: bool) -> Numbers:
    """The outermost points of the bodies, and of the obstacles that matter to them."""

    def outermost(clouds: list[Numbers]) -> Numbers:
        return camera.outermost(np.concatenate(clouds), camera.COMPASS)

    bodies = outermost([outermost(frame.points) for frame in frames])
    if may_fall:
        landings = [camera.shadow(bodies, corners) for corners in frames[0].planes]
        reach = LONGEST_FALL * camera.size_of(bodies)
        bodies = outermost([bodies, *(at for at in landings if camera.gap(at, bodies) < reach)])
    obstacles = [outermost([points]) for frame in frames for points in frame.obstacles]
    return outermost([bodies, *(points for points in obstacles if is_framed(points, bodies))])


class Palette:
    """The range of a field's colours. It widens to hold each frame shown, and never narrows."""

    def __init__(self, field: str, samples: Iterable[Frame]) -> None:
        self.field = field
        self.scale: Scale | None = None
        for frame in samples:
            self.widen(frame)

    def widen(self, frame: Frame) -> Scale | None:
        """None if no body has the field."""
        values = [part for part in frame.values if part is not None]
        if not values:
            return None
        new, old = fit_scale(self.field, [np.concatenate(values)]), self.scale
        # The range of a field that is all zero, as at the start, says nothing of its size.
        if old is None or old.least == old.most == 0:
            self.scale = new
        elif new.least or new.most:
            low, least = min(old.low, new.low), min(old.least, new.least)
            high, most = max(old.high, new.high), max(old.most, new.most)
            self.scale = Scale(self.field, low, high, least, most)
        return self.scale


class Scenery:
    def __init__(self, source: Source, serial: int, up: Numbers | None) -> None:
        self.cast, self.serial = source.cast, serial
        bodies, obstacles = self.cast.bodies, self.cast.obstacles
        self.parts = [Part(k, "body", body.triangles) for k, body in enumerate(bodies)]
        for k, obstacle in enumerate(obstacles, len(bodies)):
            self.parts += obstacle_parts(k, obstacle)
        triangles = sum(len(part.triangles) for part in self.parts)
        check_size(source.path, triangles, MOST_TRIANGLES, "triangles to draw")
        samples = list(source.samples("none"))
        self.first = samples[0]
        self.outline = outline_of(samples, source.is_live)
        self.middle = (self.outline.min(axis=0) + self.outline.max(axis=0)) / 2
        self.size = camera.size_of(self.outline)
        self.pixel = self.size / PIXELS
        self.up = self.cast.up if up is None else up

    def local(self, points: Numbers) -> Numbers:
        return np.asarray((points - self.middle) / self.size)

    def packed(self, frame: Frame) -> dict[str, bytes]:
        clouds = enumerate([*frame.points, *frame.obstacles])
        return {f"points {k}": self.local(points).astype("<f4").tobytes() for k, points in clouds}

    def first_view(self) -> Numbers:
        shapes = zip(self.first.points, self.cast.bodies, strict=True)
        areas = [camera.area_normals(points, body.triangles) for points, body in shapes]
        walls = [camera.plane_axes(corners)[2] for corners in self.first.planes]
        return camera.best_direction(self.outline, np.concatenate(areas), walls, self.up, ASPECT)

    def scene(self) -> Message:
        """The points of the first frame tell the page which edges are creases."""
        surfaces = [*self.cast.bodies, *self.cast.obstacles]
        parts = [
            {
                "name": surfaces[part.surface].name,
                "surface": part.surface,
                "look": part.look,
                "colour": BODY_COLOURS[part.surface % len(BODY_COLOURS)],
                "isRod": surfaces[part.surface].tube is not None,
            }
            for part in self.parts
        ]
        facts = {
            "serial": self.serial,
            "parts": parts,
            "axes": np.array([*camera.level_axes(self.up), self.up]).tolist(),
            "towardEye": self.first_view().tolist(),
            "outline": self.local(self.outline).tolist(),
        }
        triangles = {
            f"triangles {k}": part.triangles.astype("<u4").tobytes()
            for k, part in enumerate(self.parts)
        }
        return Message("scene", facts, triangles | self.packed(self.first))

    def state(self, frame: Frame, palette: Palette, facts: dict[str, Any]) -> Message:
        arrays, legend = self.packed(frame), None
        if scale := palette.widen(frame):
            legend = vars(scale) | {"onCells": is_on_cells(scale.field)}
            for k, values in enumerate(frame.values):
                shares = np.empty(0) if values is None else scale.fractions(values)
                arrays[f"shades {k}"] = np.rint(255 * shares).astype(np.uint8).tobytes()
        planes = [
            {"point": self.local(corners[0]).tolist(), "axes": camera.plane_axes(corners).tolist()}
            for corners in frame.planes
        ]
        return Message("state", {**facts, "legend": legend, "planes": planes}, arrays)

    def pull(self, asked: dict[str, Any]) -> Pull | None:
        """None if the page means a point that this scene lacks, as it may just after a restart."""
        if asked["scene"] != self.serial or asked["part"] >= len(self.cast.bodies):
            return None
        body = self.cast.bodies[asked["part"]]
        if asked["point"] >= len(body.vertices):
            return None
        target = self.middle + self.size * np.array(asked["target"])
        vertex = int(body.vertices[asked["point"]])
        return Pull(body.name, vertex, target, asked["grip"], REACH * self.size)
