"""A scene that is stepped from Python. Under mpirun, all ranks make every call together."""

import ctypes as c
import json
import logging
import math
import os
from collections.abc import Iterable, Mapping
from itertools import count, takewhile
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pliant.errors import BadInput
from pliant.library import (
    SHARE,
    WHOLE,
    Array,
    Handle,
    Log,
    ModeOptions,
    RunOptions,
    library,
    ranks_that_met,
)

Numbers = NDArray[np.float64]
Overrides = Mapping[str, Any] | Iterable[str]
AnyPath = str | os.PathLike[str]

BODY_TYPES = ("solid", "shell", "rod", "rigid")
WHOLE_NUMBERS = ("cells", "input_id", "region", "rank", "patch")


def encoded(text: AnyPath | None) -> bytes | None:
    if text is not None and "\0" in os.fspath(text):
        raise BadInput(f"{text!r} has a zero byte, which would cut it short")
    return None if text is None else os.fsencode(text)


def as_yaml(value: Any) -> str:
    def plain(other: Any) -> Any:
        return other.tolist() if isinstance(other, np.ndarray | np.generic) else os.fspath(other)

    return json.dumps(value, default=plain, ensure_ascii=False)


def scene_arguments(scene: AnyPath, overrides: Overrides) -> tuple[bytes | None, Any, int]:
    if isinstance(overrides, Mapping):
        overrides = [f"{key}={as_yaml(value)}" for key, value in overrides.items()]
    texts = [encoded(text) for text in ([overrides] if isinstance(overrides, str) else overrides)]
    return encoded(scene), (c.c_char_p * len(texts))(*texts), len(texts)


def to_logger(level: str, line: str) -> None:
    logging.getLogger("pliant").log(logging.WARNING if level == "warning" else logging.INFO, line)


class Field:
    """An attribute that reads an array. That is a copy, so it refuses changes in place."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, shape: "Shape | None", owner: type) -> NDArray[Any]:
        if shape is None:
            raise AttributeError(self.name)
        values = shape.field(self.name)
        values.flags.writeable = False
        return values

    def __set__(self, shape: "Shape", values: ArrayLike) -> None:
        shape.set(self.name, values)


class Shape:
    """A body or an obstacle. Its arrays are whole on each rank, in the order of mesh.h5."""

    __slots__ = ("_handle", "kind", "name", "vertices")

    points = Field()
    cells = Field()
    position = Field()
    displacement = Field()

    def __init__(self, handle: Handle, name: str, kind: str) -> None:
        self._handle, self.name, self.kind = handle, name, kind
        array = self._get("displacement", SHARE)
        self.vertices: int = array.total
        library().pliant_free_array(c.byref(array))

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name!r} of {self.vertices} vertices>"

    def _get(self, name: str, extent: int) -> Array:
        array = Array()
        self._handle.call("pliant_get", encoded(self.name), encoded(name), extent, c.byref(array))
        return array

    def field(self, name: str) -> NDArray[Any]:
        """A copy of any array that mesh.h5 or a frame can have, or of "mass" or "force"."""
        array = self._get(name, WHOLE)
        row = (3, 2) if name == "uv" else (array.width,) if array.width > 1 else ()
        values = np.ctypeslib.as_array(array.values, (array.rows, *row))
        copy = values.astype(np.int64 if name in WHOLE_NUMBERS else np.float64)
        library().pliant_free_array(c.byref(array))
        return copy

    def set(self, name: str, values: ArrayLike) -> None:
        """Takes a row for each vertex, or one for them all."""
        rows = np.asarray(values, dtype=np.float64)
        if rows.ndim < 2 and (rows.shape == (3,) or (rows.ndim == 0 and rows == 0)):
            rows = np.broadcast_to(rows, (self.vertices, 3))
        if rows.ndim != 2:
            raise BadInput(
                f"the {name} of {self.name!r} needs the shape ({self.vertices}, 3) or (3,), "
                f"and not {rows.shape}"
            )
        rows = np.ascontiguousarray(rows)
        array = Array(rows.ctypes.data_as(c.POINTER(c.c_double)), 0, len(rows), *rows.shape)
        self._handle.call("pliant_set", encoded(self.name), encoded(name), c.byref(array))


class Body(Shape):
    """Its position, displacement, velocity and force may be assigned to."""

    __slots__ = ()

    velocity = Field()
    force = Field()
    mass = Field()
    radius = Field()

    def pull(self, vertex: int, target: ArrayLike, stiffness: float) -> None:
        """Ties a vertex to a point by a spring, in place of any earlier one."""
        point = np.asarray(target, dtype=np.float64)
        if point.shape != (3,):
            raise BadInput(f"the target needs the shape (3,), and not {point.shape}")
        spring = c.c_longlong(vertex), (c.c_double * 3)(*point), c.c_double(stiffness)
        self._handle.call("pliant_pull", encoded(self.name), *spring)

    def release(self) -> None:
        self.pull(0, (0, 0, 0), 0)


class Simulation:
    """A loaded scene. `comm` is one of mpi4py's; `log` gets a level and a line, on rank 0."""

    def __init__(
        self, scene: AnyPath, overrides: Overrides = (), comm: Any = None, log: Log = to_logger
    ) -> None:
        self._handle = handle = Handle(comm, log)
        self.rank, self.ranks = handle.rank, handle.ranks
        try:
            handle.call("pliant_load", *scene_arguments(scene, overrides))
        except BadInput:
            handle.destroy()
            raise
        self.open()  # without a folder, so that Ctrl-C is heard
        self.bodies: dict[str, Body] = {}
        self.obstacles: dict[str, Shape] = {}
        for index in takewhile(lambda k: handle.ask("pliant_body_name", k), count()):
            name = handle.ask("pliant_body_name", index).decode()
            kind = handle.ask("pliant_body_kind", index).decode()
            if kind in BODY_TYPES:
                self.bodies[name] = Body(handle, name, kind)
            else:
                self.obstacles[name] = Shape(handle, name, kind)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        """Closing is collective, and other ranks may know nothing of the program's own error."""
        if error is None:
            self.close()
        elif ranks_that_met(error) >= self.ranks:
            self._handle.destroy()

    @property
    def time(self) -> float:
        return float(self._handle.ask("pliant_progress").time)

    @property
    def end(self) -> float:
        return float(self._handle.ask("pliant_progress").end)

    @property
    def steps(self) -> int:
        return int(self._handle.ask("pliant_progress").steps)

    @property
    def finished(self) -> bool:
        """Whether no step can follow."""
        return not self._handle.ask("pliant_can_step")

    def open(
        self,
        folder: AnyPath | None = None,
        *,
        overwrite: bool = False,
        resume: bool = False,
        source: AnyPath | None = None,
        seconds: float = 0,
    ) -> None:
        """Has the steps write to a folder, as `pliant run` does. `source` is its --from."""
        stop = library().bridge_stop_flag()
        folder = folder and Path(folder).absolute()  # the program may change its directory
        options = RunOptions(encoded(folder), overwrite, resume, encoded(source), seconds, stop)
        self._handle.call("pliant_open", c.byref(options))

    def step(self) -> None:
        self._handle.call("pliant_step")

    def advance(self, time: float = math.inf) -> None:
        """Steps to that time exactly, or to the end."""
        self._handle.call("bridge_advance", c.c_double(time))

    def run(self, folder: AnyPath | None = None, **options: Any) -> None:
        """Opens, with the options of open(), and advances to the end."""
        self.open(folder, **options)
        self.advance()

    def checkpoint(self) -> None:
        self._handle.call("pliant_checkpoint")

    def scale_load(self, load: str, factor: float) -> None:
        """From now on, a load of the scene is so many times what the scene says."""
        self._handle.call("pliant_scale_load", encoded(load), c.c_double(factor))

    def measure(self, column: str) -> float:
        """What a column of history.csv would have now."""
        value = c.c_double()
        self._handle.call("pliant_measure", encoded(column), c.byref(value))
        return value.value

    def close(self) -> None:
        """Leaves a checkpoint in any open folder, and frees the memory."""
        try:
            if self._handle.pointer is not None:
                self._handle.call("pliant_close")
        finally:
            self._handle.destroy()


def modes(
    scene: AnyPath,
    count: int,
    folder: AnyPath,
    overrides: Overrides = (),
    *,
    near: float = 0,
    overwrite: bool = False,
    comm: Any = None,
    log: Log = to_logger,
) -> Numbers:
    """As `pliant modes`. Gives the frequencies, and writes the shapes to the folder."""
    frequencies = np.zeros(max(count, 1))
    place = frequencies.ctypes.data_as(c.POINTER(c.c_double))
    options = ModeOptions(encoded(folder), count, near, overwrite, place)
    handle = Handle(comm, log)
    try:
        handle.call("pliant_modes", *scene_arguments(scene, overrides), c.byref(options))
    finally:
        handle.destroy()
    return frequencies
