"""One rank of a live scene. ranks.py runs main(), and sends the calls of Worker's methods."""

from contextlib import chdir, suppress
from multiprocessing.connection import Client
from pathlib import Path
from typing import Any

import pliant

from pliant_post.results import Numbers

Spring = tuple[str, int, Numbers, float]  # body, vertex, target and stiffness


class Worker:
    def __init__(self) -> None:
        self.simulation: pliant.Simulation
        self.spring: Spring | None = None
        self.warnings: list[str] = []

    def note(self, level: str, line: str) -> None:
        if level == "warning":
            self.warnings.append(line)

    def open(self, scene: Path, overrides: list[str], folder: Path) -> dict[str, Numbers]:
        """From the folder's checkpoint, if it has one. Gives the masses of the vertices."""
        self.close()
        self.simulation = pliant.Simulation(scene, overrides=overrides, log=self.note)
        self.simulation.open(folder, resume=True)
        self.spring = None
        return {name: body.mass for name, body in self.simulation.bodies.items()}

    def close(self) -> None:
        if hasattr(self, "simulation"):
            self.simulation.close()

    def hold(self, spring: Spring | None, share: float) -> None:
        """A spring that stays on its vertex goes that share of the way to its new target."""
        bodies, old = self.simulation.bodies, self.spring
        if old and spring and old[:2] == spring[:2]:
            spring = spring[0], spring[1], old[2] + share * (spring[2] - old[2]), spring[3]
        elif old:
            bodies[old[0]].release()
        if spring:
            bodies[spring[0]].pull(*spring[1:])
        self.spring = spring

    def advance(
        self, steps: int, spring: Spring | None, wanted: dict[str, list[str]]
    ) -> dict[str, Any]:
        """Takes so many steps, which may be none, and gives the arrays wanted of each group."""
        simulation = self.simulation
        for left in range(steps, 0, -1):
            if not simulation.finished:
                self.hold(spring, 1 / left)  # evenly, since a jerk rings on in an undamped body
                simulation.step()
        things = simulation.obstacles | simulation.bodies
        groups = {
            name: {array: things[name].field(array) for array in arrays}
            for name, arrays in wanted.items()
        }
        warnings, self.warnings = self.warnings, []
        return {
            "time": simulation.time,
            "step": simulation.steps,
            "finished": simulation.finished,
            "groups": groups,
            "warnings": warnings,
        }

    def answer(self, order: str, arguments: tuple[Any, ...]) -> Any:
        try:
            result = getattr(self, order)(*arguments)
        except pliant.SolveFailed as error:
            # The rest is about a folder that the user never sees.
            return pliant.Error(str(error).partition(" The last good state")[0])
        except pliant.Error as error:
            return error
        return result if self.simulation.rank == 0 else None


def main(address: str) -> None:
    worker, path = Worker(), Path(address)
    with chdir(path.parent):
        orders = Client(path.name, "AF_UNIX")
    with orders, suppress(EOFError, ConnectionError):
        while True:
            orders.send(worker.answer(*orders.recv()))
