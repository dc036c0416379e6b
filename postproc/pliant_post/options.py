"""Reads the values of options that several commands have."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable

import numpy as np

from pliant_post.results import Numbers


def comma_separated(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def numbers(text: str, count: int, form: str) -> Numbers:
    try:
        values = [float(part) for part in text.split(",")]
    except ValueError:
        values = []
    if len(values) != count or not all(map(math.isfinite, values)):
        raise ArgumentTypeError(f"{text!r} is not {form}")
    return np.array(values)


def direction(text: str) -> Numbers:
    if re.fullmatch("[-+]?[xyz]", text):
        return np.asarray(np.eye(3)["xyz".index(text[-1])] * (-1 if text[0] == "-" else 1))
    vector = numbers(text, 3, "an axis such as -y, or X,Y,Z")
    if not vector.any():
        raise ArgumentTypeError("a direction cannot be zero")
    return vector / math.hypot(*vector)


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        (value,) = numbers(text, 1, "a number")
        if not low <= value <= high:
            raise ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return float(value)

    return number
