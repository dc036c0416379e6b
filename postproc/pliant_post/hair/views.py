"""What render does with --hair: which looks are shown, and which rods wear them."""

import argparse
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pliant_post.drawing import stage as staging
from pliant_post.drawing.colours import Scale
from pliant_post.errors import BadInput
from pliant_post.frames import Series, Surface
from pliant_post.hair import painter
from pliant_post.hair.look import LIGHTS, ChosenLook, Look
from pliant_post.hair.look_file import read_look
from pliant_post.hair.strands import Groom, Hair
from pliant_post.results import Numbers, run_labels


def is_hair(surface: Surface, look: Look) -> bool:
    return surface.tube is not None and (look.bodies is None or surface.name in look.bodies)


def check_other_bodies(runs: Sequence[Series], look: Look, arguments: argparse.Namespace) -> None:
    if all(is_hair(surface, look) for run in runs for surface in run.surfaces):
        for option, given in (("--field", arguments.field != "none"), ("--edges", arguments.edges)):
            if given:
                raise BadInput(f"{option} is for the bodies beside the hair, and there are none")


def chosen_looks(runs: Sequence[Series], arguments: argparse.Namespace) -> dict[str, ChosenLook]:
    """Each look under each set of lights, by a label that tells it from the others."""
    rods = {run.folder: [s.name for s in run.surfaces if s.tube] for run in runs}
    for folder, names in rods.items():
        if not names:
            raise BadInput(f"--hair shades rods, and {folder} has none")
    given = list(dict.fromkeys(arguments.hair))
    looks = {}
    for name, label in zip(given, run_labels([Path(name) for name in given]), strict=True):
        chosen = read_look(name, rods)
        look, places = chosen.look, chosen.places
        check_other_bodies(runs, look, arguments)
        if arguments.strands:
            look = replace(look, strands=replace(look.strands, count=arguments.strands))
            places |= {"count": "--strands"}
        for lights in arguments.lights or ():
            looks[f"{label}, {lights} light"] = ChosenLook(
                replace(look, lights=LIGHTS[lights]), places
            )
        if not arguments.lights:
            looks[label] = ChosenLook(look, places)
    return looks


def always_hair(runs: Sequence[Series], looks: Collection[ChosenLook]) -> set[str]:
    """The names of the bodies that are hair in every view."""
    bodies = [surface for run in runs for surface in run.surfaces]
    others = {body.name for body in bodies for chosen in looks if not is_hair(body, chosen.look)}
    return {body.name for body in bodies} - others


class HairView:
    """One run in one look."""

    def __init__(self, series: Series, chosen: ChosenLook, colour_map: Numbers) -> None:
        self.series, self.look, self.colour_map = series, chosen.look, colour_map
        self.grooms = {
            surface.name: Groom(surface, self.look.strands, chosen.places)
            for surface in series.surfaces
            if is_hair(surface, self.look)
        }

    def paint(
        self,
        stage: staging.Stage,
        index: int,
        scale: Scale | None,
        size: tuple[int, int],
        edges: bool,
    ) -> Any:
        series, camera = self.series, stage.camera
        frame = series.frame(index, scale.field if scale else "none", camera.pixel(size[1]))
        frame = replace(frame, stripes=frame.stripes[:0])
        shapes = staging.body_shapes(series, stage, frame, scale, edges, self.grooms)
        shapes += staging.obstacle_shapes(series, stage, frame)
        shapes += staging.plane_shapes(series, stage, frame)
        hair = Hair.joined(
            [g.hair(*series.centre_lines(index, g.rod), camera) for g in self.grooms.values()]
        )
        outline = camera.local(stage.outline)
        return painter.paint(self.look, hair, shapes, outline, size, self.colour_map)
