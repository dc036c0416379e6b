"""The light that a strand sends to the eye. docs/hair.md has the formulas and their sources.

Single scattering is that of Sadeghi, Pritchett, Jensen and Tamstorf (2010): lobes of unit height,
each with its own controls. Multiple scattering is Zinke's dual scattering, as they use it, but for
a fibre that depends on the pigment alone, so that no lobe's control reaches into it.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from pliant_post.drawing.colours import to_linear
from pliant_post.hair.look import Colour, Glow, Lobe, Look
from pliant_post.hair.raster import Array

REFLECTED = 0.075  # by the surface: Fresnel's share at an index of 1.55, averaged across a strand
BACKWARD = math.sqrt(0.5)  # the part of cos(φ/2) that lies within 90° of the light
DENSITY = 0.7  # the factors d_f and d_b of dual scattering
FORWARD_SPREAD = math.radians(6)  # that passing through one strand adds
FIBRE_WIDTH = math.radians(10)  # of the last scattering, toward the eye
FIBRE_AZIMUTH_WIDTH = math.radians(15)  # over which that turns from backward to forward
LEAST_COSINE = 0.3  # of θ_d, whose square divides everything


@dataclass(frozen=True)
class Angles:
    """In radians. θ rises from the plane across a strand toward its tip."""

    half: Array  # θ_h, the mean of the light's θ and the eye's
    azimuth: Array  # φ, round the strand between light and eye, from 0 to π
    slant: Array  # cos θ_i / cos² θ_d, where θ_d is half the difference of the two

    @staticmethod
    def between(tangents: Array, to_light: Array, to_eye: Array) -> "Angles":
        sin_i, sin_r = (np.clip((tangents * way).sum(axis=0), -1, 1) for way in (to_light, to_eye))
        theta_i, theta_r = np.arcsin(sin_i), np.arcsin(sin_r)
        cos_i, cos_d = np.abs(np.cos(theta_i)), np.cos((theta_r - theta_i) / 2)
        across = (to_light * to_eye).sum(axis=0) - sin_i * sin_r
        azimuth = np.arccos(np.clip(across / np.maximum(cos_i * np.cos(theta_r), 1e-9), -1, 1))
        return Angles((theta_i + theta_r) / 2, azimuth, cos_i / cos_d.clip(LEAST_COSINE) ** 2)


@dataclass(frozen=True)
class Fibre:
    """Where the light goes that meets a strand, for red, green and blue."""

    pigment: Array  # what is left of it after crossing the inside once
    forward: Array  # a_f
    backward: Array  # a_b

    @staticmethod
    def of(pigment: Array) -> "Fibre":
        through = (1 - REFLECTED) ** 2 * pigment
        reflected = REFLECTED * (1 + through * pigment)
        return Fibre(pigment, through + (1 - BACKWARD) * reflected, BACKWARD * reflected)

    @property
    def returned(self) -> Array:
        """A_b: what the strands behind send back, over all paths that turn once or three times."""
        turn = self.backward / (1 - self.forward**2)
        return np.asarray(self.forward**2 * (turn + turn**3))


@cache
def fibre_for(colour: Colour) -> Fibre:
    """The one that returns this colour, as a part of what one with no pigment returns."""
    trials = Fibre.of(np.linspace(0, 1, 1001))
    pigment = np.interp(rows_of(colour), trials.returned / trials.returned[-1], trials.pigment)
    return Fibre.of(pigment.astype(np.float32))


def rows_of(colour: tuple[float, ...]) -> Array:
    return to_linear(np.array(colour, np.float32))[:, None]


def bell(angle: Array, degrees: float) -> Array:
    """A Gaussian of unit height."""
    return np.asarray(np.exp(-0.5 * (angle / math.radians(degrees)) ** 2))


def density(angle: Array, variance: Array) -> Array:
    """A Gaussian of unit area."""
    return np.asarray(np.exp(-0.5 * angle**2 / variance) / np.sqrt(2 * np.pi * variance))


def tint(look: Look, controls: Glow) -> Array:
    pigment = fibre_for(look.color).pigment
    return controls.strength * (pigment**2 if controls.color is None else rows_of(controls.color))


def single_scattering(look: Look, angles: Angles, glint_places: Array) -> dict[str, Array]:
    """`glint_places` puts each strand's glint within the look's azimuths, from 0 to 1."""

    def lobe(controls: Lobe, round_strand: Array) -> Array:
        along = bell(angles.half - math.radians(controls.shift), controls.width)
        return np.asarray(tint(look, controls) * (along * round_strand))

    low, high = map(math.radians, look.glints.azimuths)
    off_glint = angles.azimuth - (low + glint_places * (high - low))
    facing = np.abs(np.cos(angles.azimuth / 2))
    return {
        "primary": lobe(look.primary, facing),
        "secondary": lobe(look.secondary, facing),
        "glints": lobe(look.glints, bell(off_glint, look.glints.azimuth_width)),
        "rim": lobe(look.rim, bell(np.pi - angles.azimuth, look.rim.azimuth_width)),
    }


def arriving(look: Look, crossed: Array) -> tuple[Array, Array]:
    """The light that has met no strand, and that which has come on through some.

    Among strands that lie at random, the number N on a ray has Poisson's distribution about the
    mean n, `crossed`. So N = 0 has the chance exp(−n), and a_f^N has the mean exp(−n (1 − a_f)).
    """
    direct = np.exp(-crossed)
    return direct, DENSITY * (np.exp(crossed * (fibre_for(look.color).forward - 1)) - direct)


def scattering(look: Look, angles: Angles, glint_places: Array, crossed: Array) -> dict[str, Array]:
    """Each lobe under a white light of strength 1, that crosses so many strands on its way."""
    fibre = fibre_for(look.color)
    direct, scattered = (angles.slant * part for part in arriving(look, crossed))
    # σ_f², from the mean number of strands that the scattered light has passed.
    passed = np.maximum(crossed * fibre.forward, 1e-6)
    spread = FORWARD_SPREAD**2 * passed / -np.expm1(-passed)
    # Scattered light comes from a whole half circle, so the eye gets a_f of it or a_b.
    onward = 1 / (1 + np.exp((np.pi / 2 - angles.azimuth) / FIBRE_AZIMUTH_WIDTH))
    share = fibre.backward + onward * (fibre.forward - fibre.backward)
    forward = scattered * share * density(angles.half, FIBRE_WIDTH**2 + spread) / 2
    # Light that turns once has passed 2 / (1 − a_f²) strands on its way in and out.
    variance = math.radians(look.back.width) ** 2 + 2 * FORWARD_SPREAD**2 / (1 - fibre.forward**2)
    off_peak = angles.half - math.radians(look.back.shift)
    back = direct * density(off_peak, variance) + scattered * density(off_peak, variance + spread)
    single = single_scattering(look, angles, glint_places)
    return {name: direct * lobe for name, lobe in single.items()} | {
        "forward": tint(look, look.forward) * forward,
        "back": tint(look, look.back) * 2 * DENSITY * fibre.returned * back,
    }
