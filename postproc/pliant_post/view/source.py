"""What the viewer shows: a scene as it runs, or a folder of results."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from pliant_post.errors import BadInput
from pliant_post.frames import Frame, Surface
from pliant_post.results import Numbers

MOST_CELLS = 5_000_000
MOST_TRIANGLES = 1_000_000


@dataclass(frozen=True)
class Cast:
    """What there is to see. The frames have their points in the same order."""

    bodies: list[Surface]
    obstacles: list[Surface]  # but for planes
    up: Numbers


@dataclass(frozen=True)
class Pull:
    body: str
    vertex: int
    target: Numbers
    grip: float  # times the usual stiffness
    reach: float  # the spring pulls no harder than at this length


class Source(Protocol):
    path: Path
    is_live: bool
    cast: Cast  # a new one when the meshes change
    fields: list[str]
    time: float
    step: int  # or frame
    meanwhile: Callable[[], None]  # the player sets it, and any long wait calls it now and then

    def restart(self) -> None:
        """Goes to the start, also the first time."""

    def advance(self, span: float, pull: Pull | None) -> None:
        """By one step, or by as many as fill that span of the scene's time and are quick."""

    def seek(self, frame: int) -> None: ...

    def refresh(self) -> bool:
        """Looks for changes from outside, and says whether what it shows has changed."""

    def halt(self) -> str | None:
        """Why it cannot advance: "ended" or "waiting"."""

    def go_on(self) -> None:
        """If it has ended: past that end, or else from the start."""

    def frame(self, field: str, pixel: float) -> Frame: ...

    def samples(self, field: str) -> Iterable[Frame]:
        """A few frames from all that are known, for the camera and the colours."""

    def facts(self) -> dict[str, Any]:
        """For the page."""

    def natural_speed(self) -> float: ...

    def close(self) -> None: ...


def check_size(path: Path, count: int, most: int, things: str) -> None:
    if count > most:
        raise BadInput(
            f"{path} has {count:,} {things}, and the viewer takes at most {most:,}: "
            "use a coarser mesh, or open the results in ParaView"
        )
