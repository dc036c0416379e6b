"""Reads the surfaces of a run's bodies and obstacles, and the fields on them, frame by frame."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.errors import BadInput
from pliant_post.results import Indices, Numbers, result_file
from pliant_post.tubes import Skin, Tube

# Each faces outward on a tet of positive volume.
TET_FACES = ((0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3))
# A quadratic tet has a node on each of their sides, in turn. Four flat triangles join a face's six
# nodes, and six segments run round it.
SIDE_NODES = ((6, 5, 4), (4, 8, 7), (7, 9, 6), (5, 9, 8))
FLAT_FACES = ((0, 3, 5), (3, 1, 4), (5, 4, 2), (4, 5, 3))
FLAT_SIDES = ((0, 3), (3, 1), (1, 4), (4, 2), (2, 5), (5, 0))
CELL_FIELDS = ("cell_stress", "material_frame", "rank", "region", "tension", "twist")
COMPONENTS = {3: list("xyz"), 9: [row + column for row in "xyz" for column in "xyz"]}


@dataclass(frozen=True)
class Surface:
    """What can be seen of a body or an obstacle."""

    name: str
    vertices: Indices  # in the body; a rod has each once for every point of its ring
    cells: Indices  # of the body, one for each triangle
    triangles: Indices  # into vertices
    rest: Numbers
    region: Numbers
    kind: str | None  # of an obstacle
    is_container: bool
    tube: Tube | None = None  # of a rod
    edges: Indices | None = None  # of quadratic cells, which have fewer than their triangles


@dataclass(frozen=True)
class Frame:
    time: float
    points: list[Numbers]  # of each surface
    values: list[Numbers | None]  # None where a body lacks the field
    planes: list[Numbers]  # the four corners of each
    obstacles: list[Numbers]  # the points of each of the others
    stripes: Numbers  # the corners of the triangles that show how rods are twisted


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    import h5py

    try:
        # Files are whole once they have their names, and Lustre and NFS may refuse a lock.
        with h5py.File(path, "r", locking=False) as file:
            yield file
    except (OSError, KeyError, IndexError, RuntimeError, ValueError) as error:
        raise BadInput(f"{path}: it is damaged, or not of this run: {error}") from error


def boundary(cells: Indices) -> tuple[Indices, Indices]:
    """The faces that can be seen, of three or six nodes, and the cell of each."""
    if cells.shape[1] == 3:
        return cells, np.arange(len(cells))
    faces = cells[:, TET_FACES].reshape(-1, 3)
    keys = np.sort(faces, axis=1)
    order = np.lexsort(keys.T)
    keys = keys[order]
    differs = np.pad(np.any(keys[1:] != keys[:-1], axis=1), 1, constant_values=True)
    lone = np.sort(order[differs[1:] & differs[:-1]])
    if cells.shape[1] == 10:
        faces = np.hstack([faces, cells[:, SIDE_NODES].reshape(-1, 3)])
    return faces[lone], lone // 4


def read_rod(name: str, group: Any) -> Surface:
    tube = Tube(group["cells"][...], group["radius"][...], group["section"][...])
    (triangles, cells), vertices = tube.faces(), tube.vertex.repeat(tube.sides)
    rest, region = group["points"][...][vertices], group["region"][...][cells]
    return Surface(name, vertices, cells, triangles, rest, region.astype(float), None, False, tube)


def read_material_frames(group: Any) -> Numbers | None:
    return np.asarray(group["material_frame"]) if "material_frame" in group else None


def read_skin(group: Any, surface: Surface, points: Numbers, pixel: float) -> Skin:
    if surface.tube is None:
        return Skin(points, np.empty((0, 3, 3)))
    return surface.tube.skin(points[:: surface.tube.sides], read_material_frames(group), pixel)


def read_surface(name: str, group: Any) -> Surface:
    if group["cells"].shape[1] == 2:
        return read_rod(name, group)
    faces, cells = boundary(group["cells"][...])
    vertices, nodes = np.unique(faces, return_inverse=True)
    triangles, edges = nodes.reshape(faces.shape), None
    if faces.shape[1] == 6:
        edges = triangles[:, FLAT_SIDES].reshape(-1, 2)
        triangles, cells = triangles[:, FLAT_FACES].reshape(-1, 3), cells.repeat(len(FLAT_FACES))
    rest, region = group["points"][...][vertices], group["region"][...][cells].astype(float)
    kind, is_container = group.attrs.get("obstacle"), group.attrs.get("free_side") == "inside"
    return Surface(name, vertices, cells, triangles, rest, region, kind, is_container, edges=edges)


def read_position(file: Any, surface: Surface) -> Numbers:
    position = file[surface.name]["position"][...][surface.vertices]
    if not np.isfinite(position).all():
        raise ValueError(f"{surface.name} has a position that is not a number")
    return np.asarray(position)


def is_on_cells(field: str) -> bool:
    return field.partition(".")[0] in CELL_FIELDS


def read_field(group: Any, surface: Surface, points: Numbers, field: str) -> Numbers | None:
    """A scalar, a vector's magnitude, or the component after the dot."""
    name, _, component = field.partition(".")
    if name == "region":
        return surface.region
    if name == "displacement" and name not in group:
        values = points - surface.rest
    elif name in group:
        values = group[name][...][surface.cells if is_on_cells(name) else surface.vertices]
    else:
        return None
    if component:
        values = values[:, COMPONENTS[values.shape[1]].index(component)]
    elif values.ndim > 1:
        values = np.linalg.norm(values, axis=1)
    return np.asarray(values, dtype=float)


def fields_of(group: Any) -> list[str]:
    widths = {name: data.shape[1:] for name, data in group.items()}
    fields = []
    for name, width in {"displacement": (3,), **widths, "region": ()}.items():
        if width in ((), (3,)) and name != "position":
            fields.append(name)
        fields += [f"{name}.{component}" for component in COMPONENTS.get(sum(width), ())]
    return fields


def frame_paths(folder: Path) -> list[Path]:
    numbered = [path for path in (folder / "frames").glob("*.h5") if path.stem.isdecimal()]
    return sorted(numbered, key=lambda path: int(path.stem))


class Series:
    """The frames that a run has written so far."""

    def __init__(self, folder: Path, magnify: float = 1) -> None:
        self.folder = folder
        self.magnify = magnify
        with opened(result_file(folder, "mesh.h5")) as file:
            shapes = [read_surface(name, file[name]) for name in file]
        self.surfaces = [shape for shape in shapes if shape.kind is None]
        self.plane_names = [shape.name for shape in shapes if shape.kind == "plane"]
        self.obstacles = [shape for shape in shapes if shape.kind not in (None, "plane")]
        if not self.surfaces:
            raise BadInput(f"{folder / 'mesh.h5'} has no body")
        self.paths = frame_paths(folder)
        if not self.paths:
            raise BadInput(f"{folder} has no frames yet")
        self.times = np.array([self.time_of(path) for path in self.paths])

    @staticmethod
    def time_of(path: Path) -> float:
        with opened(path) as file:
            return float(file.attrs["time"])

    def nearest(self, time: float) -> int:
        after = min(int(np.searchsorted(self.times, time)), len(self.times) - 1)
        before = max(after - 1, 0)
        return before if time - self.times[before] < self.times[after] - time else after

    def fields(self, times: Numbers, left_out: Container[str] = ()) -> Iterator[list[str]]:
        """Of each body at each time, since a resumed run may write others."""
        names = [surface.name for surface in self.surfaces if surface.name not in left_out]
        for index in sorted({self.nearest(time) for time in times}):
            with opened(self.paths[index]) as file:
                found = [fields_of(file[name]) for name in names]
            yield from found

    def magnified(self, surface: Surface, position: Numbers) -> Numbers:
        return surface.rest + self.magnify * (position - surface.rest)

    def centre_lines(self, index: int, rod: Surface) -> tuple[Numbers, Numbers | None]:
        """The centre of each ring of a rod's tube, and its material frames if they were written."""
        assert rod.tube
        with opened(self.paths[index]) as file:
            centres = self.magnified(rod, read_position(file, rod))[:: rod.tube.sides]
            return centres, read_material_frames(file[rod.name])

    def frame(self, index: int, field: str = "none", pixel: float = 0) -> Frame:
        """Given the length that a pixel shows, thin rods are widened and thick ones striped."""
        skins, values = [], []
        with opened(self.paths[index]) as file:
            for surface in self.surfaces:
                position = read_position(file, surface)
                shown = self.magnified(surface, position)
                skins.append(read_skin(file[surface.name], surface, shown, pixel))
                values.append(read_field(file[surface.name], surface, position, field))
            planes = [file[name]["position"][...] for name in self.plane_names]
            obstacles = [read_position(file, obstacle) for obstacle in self.obstacles]
        points, stripes = [s.points for s in skins], np.concatenate([s.stripe for s in skins])
        return Frame(float(self.times[index]), points, values, planes, obstacles, stripes)
