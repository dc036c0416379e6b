"""A folder of results as NumPy arrays, read when they are asked for. It needs no MPI."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pliant_post.frames import Series, frame_paths, opened
from pliant_post.results import (
    History,
    Numbers,
    read_frequencies,
    read_history,
    read_summary,
    result_file,
)

from pliant.errors import BadInput


class StoredBody:
    """A body or an obstacle of a run."""

    def __init__(self, name: str, mesh: Path, frames: list[Path]) -> None:
        self.name, self._mesh, self._frames = name, mesh, frames

    def __repr__(self) -> str:
        return f"<{self.name!r} in {self._mesh.parent}>"

    @cached_property
    def points(self) -> Numbers:
        return self.field("points")

    @cached_property
    def cells(self) -> NDArray[np.int64]:
        return self.field("cells")

    def field(self, name: str, frame: int = -1) -> NDArray[Any]:
        """An array of mesh.h5, or of a frame: counted from 0, or from the end if negative."""
        known: list[str] = []
        for is_fixed in (True, False):
            with opened(self._mesh if is_fixed else self._frame(frame)) as file:
                known += file[self.name]
                if name in known:
                    return np.asarray(file[self.name][name])
        raise BadInput(
            f"{self._frame(frame)}: {self.name!r} has no {name!r}; choose from {', '.join(known)}"
        )

    def series(self, name: str, rows: Any = slice(None)) -> NDArray[Any]:
        """A field in every frame, of all vertices or cells or of those that `rows` picks."""
        frames = range(len(self._frames))
        return np.array([self.field(name, frame)[rows].copy() for frame in frames])

    def _frame(self, index: int) -> Path:
        if not -len(self._frames) <= index < len(self._frames):
            folder = self._mesh.parent
            raise BadInput(f"{folder} has {len(self._frames)} frames, and so no frame {index}")
        return self._frames[index]


class Results:
    """The frames are those that were there when it was loaded."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        mesh, self._frames = result_file(folder, "mesh.h5"), frame_paths(folder)
        self.bodies: dict[str, StoredBody] = {}
        self.obstacles: dict[str, StoredBody] = {}
        with opened(mesh) as file:
            for name, group in file.items():
                found = self.obstacles if "obstacle" in group.attrs else self.bodies
                found[name] = StoredBody(name, mesh, self._frames)

    def __repr__(self) -> str:
        return f"<{self.folder}: {len(self._frames)} frames of {', '.join(self.bodies)}>"

    @cached_property
    def times(self) -> Numbers:
        """Of the frames."""
        return np.array([Series.time_of(path) for path in self._frames])

    @cached_property
    def history(self) -> History:
        """The columns of history.csv by their names. An empty cell is NaN."""
        return read_history(self.folder)

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_summary(self.folder)

    @cached_property
    def frequencies(self) -> Numbers | None:
        """Of a folder of modes, which has a frame for each."""
        return read_frequencies(self.folder)


def load(folder: str | os.PathLike[str]) -> Results:
    """Opens what `pliant run`, `modes` or `subdivide` wrote, also while a run goes on."""
    return Results(Path(folder).absolute())
