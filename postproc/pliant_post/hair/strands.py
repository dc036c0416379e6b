"""Grows a lock of fine, smooth strands round each one that was simulated."""

import math
from dataclasses import dataclass

import numpy as np

from pliant_post.drawing.camera import Camera
from pliant_post.errors import BadInput
from pliant_post.frames import Surface
from pliant_post.hair.look import Strands
from pliant_post.hair.raster import Array
from pliant_post.tubes import Tube, angles_from, carried, turned, units, untwisted_axes

FEWEST_PIECES, MOST_PIECES = 24, 96  # that a strand is cut into, so that highlights are smooth
USUAL_PIECES = 1_000_000  # in all strands
FULL_HEAD, LARGEST_LOCK, FEWEST_LOCKS = 40_000, 40, 100  # strands, if the look gives no count
MOST_POINTS = 20_000_000
LARGEST = {"radius": 0.02, "spread": 1}  # that a look may give, as parts of a strand's length
WAVES = 2  # along a strand
WIDEST_LOCK = 0.08  # of its length
SHORTEST, TIP = 0.75, 0.15  # of its length: the shortest added strand, and the part that tapers


@dataclass(frozen=True)
class Hair:
    """Points along strands, in the camera's axes and units."""

    points: Array  # three rows
    tangents: Array  # three rows, toward the tip
    radii: Array
    chances: Array  # from 0 to 1, the same along a strand
    shades: Array  # about 1, likewise
    starts: Array  # the points that are joined to the next

    @staticmethod
    def joined(parts: list["Hair"]) -> "Hair":
        firsts = np.cumsum([0, *(len(part.radii) for part in parts)])
        arrays = {
            name: np.concatenate([vars(part)[name] for part in parts], axis=-1)
            for name in vars(parts[0])
        }
        starts = np.concatenate([part.starts + firsts[k] for k, part in enumerate(parts)])
        return Hair(**arrays | {"starts": starts})


def root_spacing(roots: Array) -> float:
    """The usual distance to the nearest other root, from a sample of them."""
    distances = (np.linalg.norm(roots - root, axis=1) for root in roots[:: len(roots) // 100 + 1])
    return float(np.median([apart[apart > 0].min(initial=np.inf) for apart in distances]))


class Curves:
    """Smooth curves through a rod's vertices, as points. Each lies some share of the way from one
    of its tube's rings to the next."""

    def __init__(self, tube: Tube, least_pieces: int) -> None:
        self.tube, self.root_rings = tube, np.flatnonzero(tube.is_start)
        segments = np.flatnonzero(tube.is_end) - self.root_rings
        strand = np.cumsum(tube.is_start) - 1
        cuts = np.where(tube.is_end, 1, -(-least_pieces // segments[strand]))
        self.ring = np.repeat(np.arange(len(cuts)), cuts)
        self.share = (np.arange(cuts.sum()) - (np.cumsum(cuts) - cuts)[self.ring]) / cuts[self.ring]
        self.strand, self.is_tip = strand[self.ring], tube.is_end[self.ring]
        self.roots = np.searchsorted(self.ring, self.root_rings)

    def through(self, centres: Array) -> tuple[Array, Array]:
        """The points and tangents of Hermite's cubics."""
        ahead = centres[np.arange(len(centres)) + ~self.tube.is_end] - centres
        chords = units(ahead[~self.tube.is_end])
        tangents = units(chords[self.tube.segment] + chords[self.tube.neighbour])
        chord, s = ahead[self.ring], self.share[:, None]
        length = np.linalg.norm(chord, axis=1, keepdims=True)
        first, last = tangents[self.ring], tangents[self.ring + ~self.is_tip]
        bow = (1 - s) * (length * first - chord) - s * (length * last - chord)
        return centres[self.ring] + s * chord + s * (1 - s) * bow, units(first + s * (last - first))

    def distances(self, points: Array) -> Array:
        """Along each strand, from its root."""
        travelled = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
        return np.asarray(travelled - travelled[self.roots][self.strand])

    def steps(self, values: Array) -> Array:
        """Differences along the last axis, between each point's neighbours in its strand."""
        here = np.arange(len(self.ring))
        before, after = here - ~np.roll(self.is_tip, 1), here + ~self.is_tip
        return np.asarray(values.take(after, axis=-1) - values.take(before, axis=-1))


class Groom:
    """All that stays the same from frame to frame, for one rod."""

    def __init__(self, rod: Surface, controls: Strands, places: dict[str, str]) -> None:
        assert rod.tube
        self.rod, self.controls = rod, controls
        self.tube, rest = rod.tube, rod.rest[:: rod.tube.sides]
        corners = Curves(self.tube, 1)
        self.length = float(np.median(corners.distances(rest)[corners.is_tip]))
        usual_spread = min(root_spacing(rest[corners.roots]), WIDEST_LOCK * self.length)
        self.spread = usual_spread if controls.spread is None else controls.spread
        locks = len(corners.roots)
        self.count = controls.count or self.usual_count(locks)
        pieces = np.clip(USUAL_PIECES // (self.count * locks), FEWEST_PIECES, MOST_PIECES)
        self.curves = curves = Curves(self.tube, int(pieces))
        self.check_sizes(places)
        points, tangents = curves.through(rest)
        self.rest_tangents = tangents[curves.roots]
        distances = curves.distances(points)
        self.along = (distances / distances[curves.is_tip][curves.strand]).astype(np.float32)
        self.radii = np.broadcast_to(controls.radius or self.tube.radius[curves.ring], len(points))

    def usual_count(self, locks: int) -> int:
        if locks < FEWEST_LOCKS:
            return 1
        side_by_side = int(self.spread / 2 / (self.controls.radius or self.tube.radius.max()))
        return max(1, min(LARGEST_LOCK, math.ceil(FULL_HEAD / locks), side_by_side))

    def check_sizes(self, places: dict[str, str]) -> None:
        name, most = self.rod.name, max(1, MOST_POINTS // len(self.curves.ring))
        if self.count > most:
            raise BadInput(
                f"{places.get('count', '--hair')}: {self.count} strands for each of {name!r} would "
                f"have over {MOST_POINTS:,} points: the most is {most}"
            )
        for key, part in LARGEST.items():
            if (given := vars(self.controls)[key]) and given > part * self.length:
                raise BadInput(
                    f"{places[key]}: strands.{key} is {given:g}, but the strands of {name!r} are "
                    f"{self.length:.3g} long: the most is {part * self.length:.3g}"
                )

    def axes(self, tangents: Array, material_frames: Array | None) -> Array:
        """Two directions across each point, which turn with the root and do not twist beyond it."""
        curves, at_rest = self.curves, self.rest_tangents
        if material_frames is None:
            directors = carried(untwisted_axes(at_rest)[:, 0], at_rest, tangents[curves.roots])
        else:
            directors = material_frames[self.tube.segment[curves.root_rings], :3]
        axes = untwisted_axes(tangents)
        return turned(axes, angles_from(axes[curves.roots], directors)[curves.strand])

    def chances(self, purpose: str) -> Array:
        """From 0 to 1, in a row for each of a lock's strands: the same at all its points."""
        generator = np.random.default_rng([self.controls.seed, *purpose.encode()])
        by_strand = generator.random((self.count, len(self.curves.roots)), np.float32)
        return np.asarray(by_strand.take(self.curves.strand, axis=1))

    def offsets(self) -> tuple[Array, Array]:
        """Along the two axes, in units of the spread. The first strand is the simulated one."""
        s, controls, chances = self.along, self.controls, self.chances
        # Most strands wander a little from their places, and a few a long way.
        wander = 0.5 + 2 * chances("wander") ** 3 + 12 * chances("stray") ** 24
        # Those of a lock wave together, so they all take the chances of its first.
        waves = WAVES * (0.7 + 0.6 * chances("waves")[0])
        radii_and_turns = (
            (np.sqrt(chances("distance")) * (1 - controls.clump * s), chances("side")),
            (controls.frizz * s * wander, chances("heading") + s * (3 * chances("curl") - 1.5)),
            (controls.wave * np.sqrt(s), chances("phase")[0] + s * waves),
        )
        u, v = np.zeros((2, self.count, len(s)), np.float32)
        for radius, turns in radii_and_turns:
            u += radius * np.cos(2 * np.pi * turns)
            v += radius * np.sin(2 * np.pi * turns)
        u[0] = v[0] = 0
        return u, v

    def hair(self, centres: Array, material_frames: Array | None, camera: Camera) -> Hair:
        guides, tangents = self.curves.through(centres)
        arms = self.axes(tangents, material_frames) @ camera.axes.T * self.spread / camera.distance
        (u, v), (across, beside) = self.offsets(), np.moveaxis(arms, 0, -1).astype("f4", order="C")
        offsets = u * across[:, None] + v * beside[:, None]
        guides, tangents = camera.local(guides).T, camera.axes @ tangents.T
        # A strand leans from the simulated one by as much as its offset changes along it.
        steps = tangents * np.linalg.norm(self.curves.steps(guides), axis=0)
        steps = steps[:, None].astype("f4") + self.curves.steps(offsets)
        taper = np.clip((1 - (1 - SHORTEST) * self.chances("length") - self.along) / TIP, 0, 1)
        taper[0] = 1
        shades = self.chances("shade")
        return Hair(
            points=(guides[:, None].astype("f4") + offsets).reshape(3, -1),
            tangents=(steps / np.linalg.norm(steps, axis=0).clip(1e-30)).reshape(3, -1),
            radii=((self.radii / camera.distance).astype("f4") * taper).ravel(),
            chances=self.chances("light").ravel(),
            # Half of the variation is between locks, and half within them.
            shades=(1 + self.controls.variation * (shades + shades[0] - 1)).ravel(),
            starts=np.flatnonzero((taper > 0) & ~self.curves.is_tip),
        )
