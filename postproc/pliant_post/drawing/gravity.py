"""Reads gravity from the scene that a run leaves, so that pictures can stand upright."""

import ast
import math
import operator
from pathlib import Path
from typing import Any

import numpy as np

from pliant_post.errors import warn
from pliant_post.results import Numbers, read_scene_as_run

# With ** for ^, Pliant's arithmetic reads as Python's. Its logical operators are not followed here.
OPERATORS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
FUNCTIONS: dict[str, Any] = {**vars(math), "abs": abs, "min": min, "max": max, "sign": np.sign}
SAMPLES = 64


def evaluate(node: ast.expr, names: dict[str, float]) -> float:
    match node:
        case ast.Constant(value):
            return float(value)
        case ast.Name(name):
            return names[name]
        case ast.UnaryOp(sign, operand):
            function, operands = OPERATORS[type(sign)], [operand]
        case ast.BinOp(left, symbol, right):
            function, operands = OPERATORS[type(symbol)], [left, right]
        case ast.Compare(left, [relation], [right]):
            function, operands = OPERATORS[type(relation)], [left, right]
        case ast.Call(ast.Name(name), operands):
            function = FUNCTIONS[name]
        case _:
            raise ValueError(node)
    return float(function(*(evaluate(operand, names) for operand in operands)))


def value_of(given: Any, names: dict[str, float]) -> Any:
    """Of an expression, a list or keyframes, as YAML gives them when all scalars stay text."""
    if isinstance(given, list):
        return [value_of(part, names) for part in given]
    if isinstance(given, dict):
        times, values = zip(*value_of(given["keyframes"], names), strict=True)
        return np.apply_along_axis(lambda keys: np.interp(names["t"], times, keys), 0, values)
    return evaluate(ast.parse(given.replace("^", "**").strip(), mode="eval").body, names)


def mean_gravity(folder: Path, point: Numbers, end: float) -> Numbers:
    """At a point, over the time up to the end. It is zero if the scene has none."""
    place = {"pi": math.pi, **dict(zip("xyz", point.tolist(), strict=True))}
    times = (np.arange(SAMPLES) + 0.5) * end / SAMPLES
    try:
        given = read_scene_as_run(folder).get("gravity", ["0"] * 3)
        samples = [value_of(given, {**place, "t": time}) for time in times.tolist()]
        return np.asarray(np.mean(samples, axis=0).reshape(3))
    except Exception:  # Whatever the reason, the picture is still worth having.
        cure = "if the wrong side is up, give --up, or --scene-up to export"
        warn(f"{folder / 'scene.yaml'}: cannot work out gravity; {cure}")
        return np.zeros(3)
