"""A rod's tube as another program needs it: welded where a strand closes, and steady in time."""

from typing import Any

import numpy as np

from pliant_post.frames import Surface, read_material_frames, read_position
from pliant_post.results import Numbers
from pliant_post.tubes import dots


def quarter_on(arms: Numbers) -> Numbers:
    """Arms go from a ring's centre to its points, with a row for each ring."""
    return np.roll(arms, -arms.shape[1] // 4, axis=1)


def turned(arms: Numbers, angles: Numbers) -> Numbers:
    """Each ring within itself, also where a mitre has made it an ellipse."""
    cos, sin = np.cos(angles)[:, None, None], np.sin(angles)[:, None, None]
    return np.asarray(cos * arms + sin * quarter_on(arms))


def lags(arms: Numbers, goals: Numbers) -> Any:
    """For each ring, a complex number at the angle that turns it nearest to its goal."""
    return (dots(arms, goals) + 1j * dots(quarter_on(arms), goals)).sum(axis=1)


class Sleeve:
    """A closed strand's last ring is dropped, and its first takes that place."""

    def __init__(self, rod: Surface, first_frame: Any) -> None:
        assert rod.tube
        self.rod, self.tube = rod, rod.tube
        self.strand = np.cumsum(self.tube.is_start) - 1
        starts, ends = np.flatnonzero(self.tube.is_start), np.flatnonzero(self.tube.is_end)
        self.closed = self.tube.vertex[starts] == self.tube.vertex[ends]
        self.starts, self.ends = starts[self.closed], ends[self.closed]
        rings, sides = np.arange(len(self.strand)), self.tube.sides
        self.along = (rings - starts[self.strand]) / (ends - starts)[self.strand]
        self.kept = np.isin(rings, self.ends, invert=True)
        self.before: Numbers | None = None  # the arms in the last frame that was read

        # Round a loop the rings come back turned. Joining each point to its nearest takes up whole
        # sides of that, and the rest is shared along the strand.
        arms = self.rings(first_frame)[1]
        self.lag = np.angle(lags(arms[self.ends], arms[self.starts]))
        self.shifts = np.rint(self.lag / (2 * np.pi) * sides).astype(int)
        numbers = sides * (np.cumsum(self.kept) - 1)[:, None] + np.arange(sides)
        nearest = (np.arange(sides) - self.shifts[:, None]) % sides
        numbers[self.ends] = numbers[self.starts, :1] + nearest
        self.triangles = numbers.ravel()[rod.triangles]
        self.point_count = sides * int(self.kept.sum())

    def rings(self, frame: Any) -> tuple[Numbers, Numbers]:
        """Their centres and arms."""
        centres = read_position(frame, self.rod)[:: self.tube.sides]
        skin = self.tube.skin(centres, read_material_frames(frame[self.rod.name]), 0)
        return centres[:, None], skin.points.reshape(len(centres), -1, 3) - centres[:, None]

    def closing_angles(self, arms: Numbers) -> Numbers:
        """The lag is followed past half a turn, so that no ring jumps between frames."""
        self.lag += np.angle(lags(arms[self.ends], arms[self.starts]) * np.exp(-1j * self.lag))
        rest = np.zeros(len(self.closed))
        rest[self.closed] = self.lag - 2 * np.pi * self.shifts / self.tube.sides
        return np.asarray(rest[self.strand] * self.along)

    def points(self, frame: Any) -> Numbers:
        """For frames in their order. A strand's round rings lie nearest to those of the one before.

        Else a tube would shrink between two frames, where a player moves its points straight.
        """
        centres, arms = self.rings(frame)
        is_round = ~(self.tube.is_bar & ("material_frame" in frame[self.rod.name]))
        arms = turned(arms, is_round * self.closing_angles(arms))
        if self.before is not None:
            lag = is_round * lags(arms, self.before)
            cos, sin = np.bincount(self.strand, lag.real), np.bincount(self.strand, lag.imag)
            arms = turned(arms, is_round * np.arctan2(sin, cos)[self.strand])
        self.before = arms
        return np.asarray((centres + arms)[self.kept].reshape(-1, 3))
