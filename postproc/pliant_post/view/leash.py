"""How far a pull may lead its vertex in explicit steps.

Those may run thousands of times slower than the clock, so that a hand outruns sound, and nothing
keeps a cell from being crushed. The lead starts short, and grows while the cells round it bear it.
"""

import numpy as np

from pliant_post.results import Indices, Numbers

FIRST_LEAD = 0.05  # of the shortest edge at the vertex
STEADY_STRAIN = 0.1  # with none the lead doubles in each state, and with twice this it is lost


class Leash:
    def __init__(self, cells: Indices, vertex: int, position: Numbers) -> None:
        self.vertex = vertex
        self.neighbours = np.setdiff1d(cells[(cells == vertex).any(axis=1)], [vertex])
        self.edges_at_grab = self.edges(position)
        self.lead = 0.0

    def edges(self, position: Numbers) -> Numbers:
        return np.asarray(np.linalg.norm(position[self.neighbours] - position[self.vertex], axis=1))

    def allow(self, wanted: float, position: Numbers) -> float:
        """Call it once for each state."""
        strain = np.abs(self.edges(position) / self.edges_at_grab - 1).max()
        last = max(self.lead, FIRST_LEAD * self.edges_at_grab.min())
        self.lead = min(wanted, last * max(2 - strain / STEADY_STRAIN, 0))
        return self.lead
