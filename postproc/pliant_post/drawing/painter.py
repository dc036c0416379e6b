"""Has ParaView draw shapes, on a virtual display. Its side of this is paraview_script.py."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from pliant_post.drawing.camera import VIEW_ANGLE
from pliant_post.errors import Failure
from pliant_post.programs import Helper
from pliant_post.results import Indices, Numbers

PROGRAMS = ("pvbatch", "Xvfb", "xvfb-run", "xauth")
OVERSAMPLING = 2

# Without -noreset Xvfb restarts when ParaView's first connection closes, and may miss the next.
COMMAND = (
    *("xvfb-run", "--auto-servernum", "--server-args=-screen 0 640x480x24 -noreset"),
    *("pvbatch", "--no-mpi", "--disable-registry", "--force-offscreen-rendering"),
    str(Path(__file__).with_name("paraview_script.py")),
)


@dataclass(frozen=True)
class Style:
    colour: tuple[float, ...] = (0.68, 0.68, 0.7)
    values_on: str | None = None  # POINTS or CELLS, for the colour map in place of the colour
    opacity: float = 1
    lit: bool = True
    edges: bool = False
    lines: bool = False  # its "triangles" have two points each
    casts_shadow: bool = True  # if it is lit, in a picture of hair; ParaView draws no shadows


@dataclass(frozen=True)
class Shape:
    """Triangles as seen by a camera at the origin that looks down the z axis."""

    points: Numbers
    triangles: Indices
    style: Style
    values: Numbers | None = None  # from 0 to 1 along the colour map


def by_style(shapes: Sequence[Shape]) -> dict[Style, list[Shape]]:
    """ParaView needs a pipeline for each, which would be slow for each of many bodies."""
    groups: dict[Style, list[Shape]] = {}
    for shape in shapes:
        groups.setdefault(shape.style, []).append(shape)
    return groups


def joined(shapes: Sequence[Shape]) -> dict[str, Any]:
    firsts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
    return {
        "points": np.concatenate([shape.points for shape in shapes]),
        "triangles": np.concatenate([s.triangles + firsts[k] for k, s in enumerate(shapes)]),
        "values": np.concatenate([[] if s.values is None else s.values for s in shapes]),
    }


class Painter:
    def __init__(self, paraview: Helper, folder: Path, colour_map: Numbers) -> None:
        self.paraview = paraview
        self.folder = folder
        places = np.linspace(0, 1, len(colour_map))
        self.colour_points = np.column_stack([places, colour_map]).ravel().tolist()

    def paint(self, shapes: Sequence[Shape], size: tuple[int, int]) -> Any:
        try:
            return self.exchange(shapes, size)
        except OSError as error:
            fault = (
                f"cannot pass a picture through {self.folder.parent} ({error.strerror or error})"
            )
            raise Failure(f"{fault}; if there is no room, set TMPDIR") from error

    def exchange(self, shapes: Sequence[Shape], size: tuple[int, int]) -> Any:
        from PIL import Image

        arrays: dict[str, Any] = {}
        styles = by_style(shapes)
        for k, group in enumerate(styles.values()):
            arrays |= {f"{name}{k}": array for name, array in joined(group).items()}
        np.savez(self.folder / "shapes.npz", **arrays)
        order = {
            "arrays": str(self.folder / "shapes.npz"),
            "picture": str(self.folder / "picture.bmp"),
            "size": [OVERSAMPLING * side for side in size],
            "view_angle": VIEW_ANGLE,
            "colour_points": self.colour_points,
            "styles": [asdict(style) for style in styles],
        }
        self.paraview.send(json.dumps(order).encode() + b"\n")
        self.paraview.wait_for(b"painted\n")
        with Image.open(self.folder / "picture.bmp") as picture:
            return picture.reduce(OVERSAMPLING)


@contextmanager
def start_painter(colour_map: Numbers) -> Iterator[Painter]:
    # ParaView's Python takes its modules from the first python3 on the PATH.
    home = Path(shutil.which("pvbatch") or "").parent
    environment = {**os.environ, "PATH": f"{home}{os.pathsep}{os.environ.get('PATH', os.defpath)}"}
    with (
        TemporaryDirectory(prefix="pliant-post-") as folder,
        Helper("ParaView", COMMAND, environment) as paraview,
    ):
        yield Painter(paraview, Path(folder), colour_map)
