"""Checks a folder of results for crossings, with no code of the solver's.

assert crossings.found(results.folder) == {}
"""

from pathlib import Path

from .arrays import Array
from .faults import Frame
from .folder import Folder
from .knots import knot_determinant, linking_number, writhe
from .strands import strand_vertices
from .surfaces import self_crossings, surface_distance

__all__ = [
    "Folder",
    "Frame",
    "found",
    "knot_determinant",
    "least_distance",
    "linking_number",
    "self_crossings",
    "strands_of",
    "writhe",
]


def found(path: Path) -> dict[int, dict[str, int]]:
    """The frames that have faults, such as {3: {"cloth crosses cloth": 4}}."""
    folder = Folder(path)
    frames = range(len(folder.frames))
    return {frame: faults for frame in frames if (faults := Frame(folder, frame).faults())}


def least_distance(path: Path, first: str, second: str, frame: int = -1) -> float:
    """Between the triangles or centre lines of two bodies or obstacles, with no thickness."""
    folder = Folder(path)
    tiles = [folder.colliders[folder.numbers[name]].tiles for name in (first, second)]
    return surface_distance(folder.read(frame)[1], *tiles)


def strands_of(path: Path, rod: str, frame: int = -1) -> list[Array]:
    """The positions along each strand of a rod. A closed one ends with its first point again."""
    folder = Folder(path)
    segments, points = folder.colliders[folder.numbers[rod]].segments, folder.read(frame)[1]
    if len(segments) == 0:
        raise ValueError(f"{rod} is not a rod")
    return [points[vertices] for vertices in strand_vertices(segments)]
