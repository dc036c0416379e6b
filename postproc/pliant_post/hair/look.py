"""The controls of how hair looks, and the looks and lights that have names.

The fields are the keys of a look's file. Angles are in degrees, and colours in sRGB.
"""

from dataclasses import dataclass

Colour = tuple[float, float, float]
WHITE = (1.0, 1.0, 1.0)
MOST_STRANDS = 10_000  # for each simulated one


@dataclass(frozen=True)
class Glow:
    color: Colour | None  # None leaves it to the hair's pigment
    strength: float


@dataclass(frozen=True)
class Lobe(Glow):
    width: float
    shift: float


@dataclass(frozen=True)
class Rim(Lobe):
    azimuth_width: float


@dataclass(frozen=True)
class Glints(Rim):
    azimuths: tuple[float, float]  # between which each strand has its own


@dataclass(frozen=True)
class Light:
    azimuth: float = 0  # from the camera, toward the right
    elevation: float = 0
    color: Colour = WHITE
    strength: float = 1


@dataclass(frozen=True)
class Strands:
    count: int | None = None  # for each simulated one; None chooses by their number
    radius: float | None = None  # None is the rod's
    spread: float | None = None  # None is the distance between roots
    clump: float = 0.6
    wave: float = 0.12
    frizz: float = 0.2
    variation: float = 0.35
    seed: int = 0


WARM = (1.0, 0.97, 0.92)
LIGHTS = {
    "studio": (Light(-30, 35, WARM, 1), Light(55, 10, WHITE, 0.2), Light(140, 25, WHITE, 0.6)),
    "front": (Light(-20, 30, WHITE, 1.2),),
    "side": (Light(-75, 15, WARM, 1.3), Light(40, 20, WHITE, 0.15)),
    "top": (Light(-15, 70, WHITE, 1.3), Light(30, 0, WHITE, 0.15)),
    "back": (Light(172, 5, WARM, 1.1), Light(-30, 30, WHITE, 0.2)),
}


@dataclass(frozen=True)
class Look:
    color: Colour
    primary: Lobe = Lobe(WHITE, 0.2, 3, -4)
    secondary: Lobe = Lobe(None, 0.25, 8, 6)
    glints: Glints = Glints(None, 1, 5, 6, 1.5, (25, 50))
    rim: Rim = Rim(None, 2, 8, 2, 25)
    forward: Glow = Glow(WHITE, 1)
    back: Lobe = Lobe(WHITE, 1, 12, 0)
    self_shadow: float = 1
    lights: tuple[Light, ...] = LIGHTS["studio"]
    ambient: float = 0.04
    background: Colour = (0.25, 0.28, 0.33)
    strands: Strands = Strands()
    bodies: tuple[str, ...] | None = None  # None is all rods


@dataclass(frozen=True)
class ChosenLook:
    look: Look
    places: dict[str, str]  # the file and line, or the option, that gave a key of `strands`


PRESETS = {
    "blond": Look((0.84, 0.69, 0.46)),
    "red": Look((0.66, 0.3, 0.13)),
    "brown": Look((0.38, 0.24, 0.14)),
    "dark": Look((0.11, 0.08, 0.06)),
    "white": Look((0.93, 0.93, 0.92)),
}
