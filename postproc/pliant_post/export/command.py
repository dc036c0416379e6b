"""Writes the frames of a run for other programs: OBJ, PLY or VTU sequences, or animated glTF."""

import argparse
import re
from pathlib import Path

import numpy as np

from pliant_post.drawing.stage import find_up
from pliant_post.errors import BadInput, warn
from pliant_post.export.clip import Clip, turn_between
from pliant_post.export.gltf import write_glb, write_gltf
from pliant_post.export.polygons import write_obj, write_ply
from pliant_post.export.vtu import COLLECTION, write_vtu
from pliant_post.files import check_folder, check_output, filling
from pliant_post.frames import Series
from pliant_post.options import between, comma_separated, direction
from pliant_post.results import Numbers, default_output, read_frequencies
from pliant_post.timeline import choose_times

# The first fill a folder, and the second write the file that they are given.
SEQUENCES = {"obj": write_obj, "ply": write_ply, "vtu": write_vtu}
ANIMATIONS = {"gltf": write_gltf, "glb": write_glb}
GLTF_UP = "y"


def axis(text: str) -> Numbers:
    if not re.fullmatch("[-+]?[xyz]", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not an axis, such as y or -z")
    return direction(text)


def axis_name(vector: Numbers) -> str:
    return f"{'-' if vector.sum() < 0 else ''}{'xyz'[np.abs(vector).argmax()]}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, add_frames = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("folder", metavar="DIR", type=Path, help="the results of run, modes or subdivide")
    add(
        "-o",
        "--output",
        metavar="OUT",
        type=Path,
        help="a .glb or .gltf (NAME-export.glb), or the folder for a sequence (NAME-FORMAT)",
    )
    add("--format", choices=[*SEQUENCES, *ANIMATIONS], help="(as OUT ends, or glb)")
    add_frames("--frame", metavar="FIRST:LAST[:STEP]", help="or one frame; -1 is the last (all)")
    add_frames("--time", metavar="FROM:TO", help="or the frame nearest to one time")
    add(
        "--bodies",
        metavar="A,B",
        action="extend",
        type=comma_separated,
        help="names of bodies and obstacles (all)",
    )
    add("--up", metavar="AXIS", type=axis, help="in the files (y in glTF, else as in the scene)")
    add("--scene-up", metavar="AXIS", type=axis, help="in the scene (against gravity)")
    add("--rods", choices=["tubes", "lines"], help="their surfaces, or their centre lines (tubes)")
    add("--fps", type=between(1e-3, 1e3), help="of glTF (each frame at its time, as seconds)")
    add("--overwrite", action="store_true", help="replace the files of an earlier export")


def choose_output(arguments: argparse.Namespace) -> tuple[str, Path]:
    """The format, and the file or folder."""
    output, ending = arguments.output, arguments.output and arguments.output.suffix[1:].lower()
    if ending in (*SEQUENCES, "pvd"):
        kind = "vtu" if ending == "pvd" else ending
        folder = output.with_suffix("")
        raise BadInput(f"{output}: a sequence fills a folder; give --format {kind} -o {folder}")
    kind = arguments.format or (ending if output else "glb")
    if kind in ANIMATIONS:
        output = output or default_output([arguments.folder], f"export.{kind}")
        return check_output(output, [kind]), output
    if kind not in SEQUENCES:
        raise BadInput(f"{output}: end the name in .glb or .gltf, or give --format obj, ply or vtu")
    if ending in ANIMATIONS:
        raise BadInput(f"{output}: --format {kind} fills a folder; give -o the name of one")
    output = output or default_output([arguments.folder], kind)
    if output.exists() and not output.is_dir():
        raise BadInput(f"{output} is a file, and --format {kind} fills a folder")
    check_folder(output if output.exists() else output.parent, output)
    return kind, output


def refuse_idle_options(arguments: argparse.Namespace, kind: str) -> None:
    if arguments.fps and kind not in ANIMATIONS:
        raise BadInput("--fps is for glTF: a sequence has a file for each frame")
    if arguments.rods == "tubes" and kind == "vtu":
        raise BadInput("--rods tubes is not for VTU, which has the segments and their radius")
    if arguments.scene_up is not None and arguments.up is None and kind not in ANIMATIONS:
        raise BadInput("--scene-up turns nothing without --up, the axis that is up in the files")


def choose_turn(arguments: argparse.Namespace, kind: str, series: Series) -> tuple[Numbers, str]:
    """With the words for it, since the scene's axis is a guess."""
    up = axis(GLTF_UP) if arguments.up is None and kind in ANIMATIONS else arguments.up
    if up is None:
        return np.eye(3), ""
    scene_up = find_up(series) if arguments.scene_up is None else arguments.scene_up
    start, end = axis_name(scene_up), axis_name(up)
    return turn_between(scene_up, up), f", turned from {start} up to {end} up" * (start != end)


def choose_clip(arguments: argparse.Namespace, series: Series, turn: Numbers) -> Clip:
    times = choose_times(series.times, arguments.frame, arguments.time, video=True)
    known = [shape.name for shape in (*series.surfaces, *series.obstacles)] + series.plane_names
    for name in arguments.bodies or []:
        if name not in known:
            raise BadInput(f"{series.folder} has no body {name!r}, only {', '.join(known)}")
    names = list(dict.fromkeys(arguments.bodies or known))
    return Clip(series, list(map(series.nearest, times)), names, turn, arguments.rods != "lines")


def earlier_files(kind: str, output: Path, clip: Clip) -> list[Path]:
    """With those of other frames, which would join the new sequence."""
    if kind in ANIMATIONS:
        paths = [output, output.with_suffix(".bin")] if kind == "gltf" else [output]
        return [path for path in paths if path.exists()]
    names = set(clip.names)
    return sorted(
        path
        for path in output.glob("*")
        if (kind == "vtu" and path.name == COLLECTION)
        or ((match := re.fullmatch(rf"(.*)\.\d{{6,}}\.{kind}", path.name)) and match[1] in names)
    )


def pace(times: Numbers) -> str:
    """What a reader of a sequence must be told, since its files have no times."""
    if len(times) < 2:
        return ""
    steps = np.diff(times)
    uneven = np.flatnonzero(np.abs(steps - steps[0]) > 1e-6 * steps[0])
    if len(uneven):
        start, end = times[uneven[0] : uneven[0] + 2]
        warn(f"the frames are {steps[0]:.6g} apart, but t = {end:.6g} follows {start:.6g}")
    return f", with fps: {1 / steps[0]:.9g}"


def run(arguments: argparse.Namespace) -> None:
    kind, output = choose_output(arguments)
    refuse_idle_options(arguments, kind)
    series = Series(arguments.folder)
    turn, turning = choose_turn(arguments, kind, series)
    clip = choose_clip(arguments, series, turn)
    earlier = earlier_files(kind, output, clip)
    if earlier and not arguments.overwrite:
        raise BadInput(f"{earlier[0]} is there already; choose another -o, or give --overwrite")
    with filling(output.parent if kind in ANIMATIONS else output, earlier) as draft:
        if kind in ANIMATIONS:
            ANIMATIONS[kind](clip, draft / output.name, arguments.fps)
        else:
            SEQUENCES[kind](clip, draft)
    frames = f"{len(clip.frames)} frame{'s' * (len(clip.frames) > 1)}"
    needs_pace = kind in ("obj", "ply") and read_frequencies(series.folder) is None
    print(f"Wrote {output}: {frames}{turning}{pace(clip.times) if needs_pace else ''}")
