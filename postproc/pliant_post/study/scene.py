"""What a study must know of its scene: the files that it reads, and how to make it larger.

Pliant alone checks and runs the scene. A larger case is the same file with more --set options.
"""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from pliant_post.errors import BadInput
from pliant_post.files import reading

Tree = dict[str, Any]

DIMENSIONS = {"solid": 3, "shell": 2, "rigid": 2, "rod": 1}  # of the cells


class TextLoader(yaml.CSafeLoader):
    """Leaves scalars as text, as Pliant does: a body may be called `on`."""

    yaml_implicit_resolvers = {
        start: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for start, resolvers in yaml.CSafeLoader.yaml_implicit_resolvers.items()
    }


def parse(text: str, source: str) -> Any:
    try:
        return yaml.load(text, TextLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise BadInput(f"{source}:{line}: {error.problem}") from error
    except (yaml.YAMLError, ValueError) as error:
        raise BadInput(f"{source}: it is not YAML: {error}") from error


def overridden(old: Any, path: Sequence[str], value: Any) -> Any:
    """A copy with --set applied: a map merges, and anything else replaces."""
    if not path:
        if not (isinstance(old, dict) and isinstance(value, dict)):
            return value
        return old | {key: overridden(old.get(key), [], item) for key, item in value.items()}
    if isinstance(old, list):
        index = int(path[0])
        item = overridden(old[index] if index < len(old) else None, path[1:], value)
        return old[:index] + ([] if item is None else [item]) + old[index + 1 :]
    members = old or {}
    return members | {path[0]: overridden(members.get(path[0]), path[1:], value)}


def files_named(text: str, folder: Path) -> Iterator[Path]:
    """Any word that names a file counts, so that no list of keys has to be kept up."""
    for token in yaml.scan(text, TextLoader):  # type: ignore[no-untyped-call]
        if isinstance(token, yaml.ScalarToken):
            try:
                if (folder / token.value).is_file():
                    yield (folder / token.value).absolute()
            except OSError:  # such as an expression that is too long for a name
                continue


@dataclass(frozen=True)
class Scene:
    path: Path
    tree: Any
    files: list[Path]  # the scene's own, and those that it names


def read_scene(path: Path, overrides: Sequence[str]) -> Scene:
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    tree = parse(text, str(path))
    files = [path.absolute(), *files_named(text, path.parent)]
    for override in overrides:
        key, _, value = override.partition("=")
        if not value:
            raise BadInput(f"--set {override}: the value is missing; write KEY=VALUE")
        try:
            tree = overridden(tree, key.split("."), parse(value, f"--set {key}"))
        except (ValueError, AttributeError, TypeError) as error:
            raise BadInput(f"--set {override}: {path} has no such place") from error
        files += files_named(value, Path())
    return Scene(path, tree, files)


def members(tree: Any) -> Tree:
    """A key set to null counts as left out."""
    return {key: value for key, value in (tree or {}).items() if value is not None}


def grown_cells(cells: Sequence[int], growth: float) -> list[int]:
    """The short sides are rounded first, and the longer ones make up for it."""
    grown = list(cells)
    for done, axis in enumerate(sorted(range(len(cells)), key=cells.__getitem__)):
        left = growth * math.prod(cells) / math.prod(grown)
        grown[axis] = max(cells[axis], round(cells[axis] * left ** (1 / (len(cells) - done))))
    return grown


def grow_body(name: str, body: Tree, growth: float) -> tuple[Tree, float]:
    """The keys to set, and how many times shorter the edges get."""
    generators = members(body["mesh"]) if isinstance(body["mesh"], dict) else {}
    dimension = DIMENSIONS[body["type"]]
    for kind, generator in generators.items():
        if not isinstance(generator, dict):
            continue
        key = "segments" if kind == "curve" else "cells"
        counts = [generator[key]] if kind == "curve" else generator[key]
        if all(map(str.isdecimal, counts)):
            cells = [int(count) for count in counts]
            grown = grown_cells(cells, growth ** (len(cells) / dimension))
            finer = max(new / old for new, old in zip(grown, cells, strict=True))
            return {
                f"bodies.{name}.mesh.{kind}.{key}": grown[0] if kind == "curve" else grown
            }, finer
    levels = round(math.log(growth, 2**dimension))
    keys = {f"bodies.{name}.refine": f"({body.get('refine', 0)}) + {levels}"}
    return (keys if levels else {}), 2.0**levels


def schedule(tree: Tree) -> dict[str, Tree]:
    """The maps that hold steps and ends, by their paths. A stage inherits from `time`."""
    time = members(tree.get("time"))
    path, stages = (
        ("time.stages", time["stages"]) if "stages" in time else ("stages", tree.get("stages", []))
    )
    return {"time": time} | {f"{path}.{i}": members(stage) for i, stage in enumerate(stages)}


def is_zero(text: str) -> bool:
    try:
        return float(text) == 0
    except ValueError:
        return False


def explicit_steps(tree: Tree) -> list[str]:
    time, *stages = schedule(tree).values()
    whole = [time | stage for stage in stages] or [time]
    return [
        stage["step"]
        for stage in whole
        if stage.get("integrator") == "newmark" and is_zero(stage.get("beta", ""))
    ]


def step_goes_with_edge(body: Tree) -> bool:
    materials = map(members, [body.get("material"), *members(body.get("regions")).values()])
    others = [keys.get(key, "0") for keys in materials for key in ("viscosity", "surface_tension")]
    damping = members(body.get("damping")).get("stiffness", "0")
    return body["type"] == "solid" and all(map(is_zero, [damping, *others]))


def time_factor(tree: Tree, finer: float) -> float:
    """A stable step goes with the edge h in a solid, but with h² under bending or damping.

    Under surface tension it lies between the two.
    """
    steps = explicit_steps(tree)
    if not steps or finer == 1:
        return 1
    if any(step != "auto" for step in steps):
        return 0.5 / finer**2  # the half, as split cells may be worse in shape
    bodies = [members(body) for body in members(tree["bodies"]).values()]
    goes_with_h = all(step_goes_with_edge(body) for body in bodies if body["type"] != "rigid")
    return 1 / finer if goes_with_h else 1 / finer**2


def scale_clock(tree: Tree, factor: float) -> Tree:
    """All times shrink alike, which keeps the numbers of steps, frames and checkpoints."""
    maps = schedule(tree) | {key: members(tree.get(key)) for key in ("output", "checkpoint")}
    for name, constraint in members(tree.get("constraints")).items():
        maps[f"constraints.{name}"] = members(constraint)
    return {
        f"{path}.{key}": f"({keys[key]}) * {factor:.6g}"
        for path, keys in maps.items()
        for key in ("step", "end", "every", "until")
        if keys.get(key, "auto") != "auto"
    }


def growth_overrides(scene: Scene, growth: float) -> list[str]:
    """The --set options that give the scene about `growth` times its cells."""
    keys: Tree = {}
    try:
        tree, finest = members(scene.tree), 1.0
        for name, body in members(tree["bodies"]).items():
            body_keys, finer = grow_body(name, members(body), growth)
            keys |= body_keys
            if body["type"] != "rigid":
                finest = max(finest, finer)
        if (factor := time_factor(tree, finest)) != 1:
            keys |= scale_clock(tree, factor)
    except (KeyError, AttributeError, TypeError, ZeroDivisionError) as error:
        raise BadInput(f"{scene.path} is no valid scene: `pliant check` tells why") from error
    return [f"{key}={json.dumps(value)}" for key, value in keys.items()]
