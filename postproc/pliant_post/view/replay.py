"""A folder of results as the viewer's source. A job may still be writing it."""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.drawing.stage import find_up
from pliant_post.errors import BadInput
from pliant_post.frames import Frame, Series, frame_paths, opened
from pliant_post.results import read_frequencies, read_summary, result_file
from pliant_post.view.source import MOST_CELLS, Cast, Pull, check_size

SAMPLES = 12
SHORTEST, LONGEST = 0.5, 100  # of a run that is replayed in real time
FRAME_RATE = 25  # of any other
PHASE_OF_MODE = re.compile(r"position_\d")  # arrays that are there for ParaView to play


def version_of(path: Path) -> tuple[int, int]:
    """A job that resumes or starts afresh replaces files under their old names."""
    status = path.stat()
    return status.st_ino, status.st_mtime_ns


class Replay:
    is_live = False
    meanwhile: Callable[[], None]

    def __init__(self, folder: Path, magnify: float) -> None:
        self.path, self.magnify = folder, magnify
        self.read_meshes()

    def read_meshes(self) -> None:
        mesh = result_file(self.path, "mesh.h5")
        version = version_of(mesh)
        with opened(mesh) as file:
            cells = sum(len(file[name]["cells"]) for name in file)
        check_size(self.path, cells, MOST_CELLS, "cells")
        self.read_status()
        self.series = series = Series(self.path, self.magnify)
        self.versions = list(map(version_of, series.paths))
        self.cast = Cast(series.surfaces, series.obstacles, find_up(series))
        self.mesh_version = version
        self.find_fields()
        self.seek(0)

    def read_status(self) -> None:
        has_summary = (self.path / "summary.json").exists()
        self.is_running = has_summary and read_summary(self.path).get("status") == "running"
        frequencies = read_frequencies(self.path)
        self.frequencies = [] if frequencies is None else frequencies.tolist()

    def find_fields(self) -> None:
        found = self.series.fields(self.series.times[[0, -1]])
        names = dict.fromkeys(field for fields in found for field in fields)
        self.fields = [name for name in names if not PHASE_OF_MODE.match(name)]

    def read_new_frames(self) -> bool:
        """Whether the frame that is shown is among them."""
        series, paths = self.series, frame_paths(self.path)
        # Frames are only ever cut off and added at the end, so those before one that stands do too.
        kept = min(len(paths), len(self.versions))
        while kept and version_of(paths[kept - 1]) != self.versions[kept - 1]:
            kept -= 1
        if not paths or kept == len(paths) == len(self.versions):
            return False
        versions = self.versions[:kept] + list(map(version_of, paths[kept:]))
        times = np.append(series.times[:kept], list(map(series.time_of, paths[kept:])))
        self.versions, series.paths, series.times = versions, paths, times
        is_replaced = self.step >= kept
        self.seek(self.step)
        self.find_fields()
        return is_replaced

    def refresh(self) -> bool:
        # While a job clears the folder there is nothing to read, and the old picture stays.
        with suppress(BadInput, OSError):
            if version_of(self.path / "mesh.h5") != self.mesh_version:
                self.read_meshes()
                return True
            self.read_status()
            return self.read_new_frames()
        return False

    def seek(self, frame: int) -> None:
        self.step = min(frame, len(self.series.times) - 1)
        self.time = float(self.series.times[self.step])

    def restart(self) -> None:
        self.seek(0)

    def advance(self, span: float, pull: Pull | None) -> None:
        reached = self.series.nearest(self.time + span) if span < math.inf else 0
        self.seek(max(reached, self.step + 1))

    def halt(self) -> str | None:
        if self.step < len(self.series.times) - 1:
            return None
        return "waiting" if self.is_running else "ended"

    def go_on(self) -> None:
        self.seek(0)

    def frame(self, field: str, pixel: float) -> Frame:
        return self.series.frame(self.step, field, pixel)

    def samples(self, field: str) -> Iterator[Frame]:
        for index in np.unique(np.linspace(0, len(self.series.times) - 1, SAMPLES).astype(int)):
            yield self.series.frame(index, field)

    def facts(self) -> dict[str, Any]:
        return {"frames": len(self.series.times), "frequencies": self.frequencies}

    def natural_speed(self) -> float:
        duration = float(np.ptp(self.series.times))
        if self.is_running or self.frequencies or not duration or SHORTEST <= duration <= LONGEST:
            return 1
        speed = float(f"{FRAME_RATE * duration / (len(self.series.times) - 1):.1g}")
        return min(speed, 1) if duration < SHORTEST else max(speed, 1)

    def close(self) -> None:
        """No file stays open."""
