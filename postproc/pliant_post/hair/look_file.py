"""Reads a look from a YAML file. Each key replaces a field of the preset that it starts from."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import Any

import yaml

from pliant_post.errors import BadInput
from pliant_post.files import reading
from pliant_post.hair.look import LIGHTS, MOST_STRANDS, PRESETS, ChosenLook, Light

USUAL_PRESET = "brown"
MOST_CHARACTERS = 100_000
MOST_LIGHTS = 16
RANGES = {
    "strength": (0, 1000),
    "width": (0.1, 90),
    "shift": (-90, 90),
    "azimuth_width": (0.1, 180),
    "azimuths": (0, 180),
    "azimuth": (-360, 360),
    "elevation": (-90, 90),
    "self_shadow": (0, 100),
    "ambient": (0, 1000),
    "color": (0, 1),
    "background": (0, 1),
    "count": (1, MOST_STRANDS),
    "radius": (1e-15, 1e15),
    "spread": (0, 1e15),
    "clump": (0, 1),
    "wave": (0, 10),
    "frizz": (0, 10),
    "variation": (0, 1),
    "seed": (0, 1e9),
}
WHOLE_NUMBERS = ("count", "seed")


def advice(name: str, known: Iterable[str]) -> str:
    names = list(known)
    near = difflib.get_close_matches(name, names, 1)
    return f"did you mean {near[0]!r}?" if near else f"try one of {', '.join(names)}"


class Reader:
    """`rods` has the names of the rods in each run that the look is for."""

    def __init__(self, path: Path, rods: dict[Path, list[str]]) -> None:
        self.path, self.rods = path, rods
        self.places: dict[str, str] = {}  # of numbers, by their keys

    def place(self, node: yaml.Node) -> str:
        return f"{self.path}:{node.start_mark.line + 1}"

    def fault(self, node: yaml.Node, cause: str) -> BadInput:
        return BadInput(f"{self.place(node)}: {cause}")

    def name(self, node: yaml.Node, what: str, known: Iterable[str]) -> str:
        text = node.value if isinstance(node, yaml.ScalarNode) else "..."
        if text not in known:
            raise self.fault(node, f"there is no {what} {text!r}; {advice(text, known)}")
        return str(text)

    def entries(self, node: yaml.Node, owner: str, keys: Sequence[str]) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self.fault(node, f"{owner} must be a mapping, with keys among {', '.join(keys)}")
        entries = {}
        for key, value in node.value:
            name = self.name(key, f"key of {owner} named", keys)
            if name in entries:
                raise self.fault(key, f"{owner} has {name!r} twice")
            entries[name] = value
        return entries

    def items(self, node: yaml.Node, counts: range, demand: str) -> list[yaml.Node]:
        if not isinstance(node, yaml.SequenceNode) or len(node.value) not in counts:
            raise self.fault(node, demand)
        return list(node.value)

    def number(self, node: yaml.Node, key: str) -> float:
        (low, high), is_whole = RANGES[key], key in WHOLE_NUMBERS
        self.places[key] = self.place(node)
        try:
            value = int(node.value) if is_whole else float(node.value)
            if low <= value <= high:
                return value
        except (TypeError, ValueError):
            pass
        kind = "a whole number" if is_whole else "a number"
        given = f", not {node.value!r}" if isinstance(node, yaml.ScalarNode) else ""
        raise self.fault(node, f"{key} needs {kind} from {low:g} to {high:g}{given}")

    def value(self, node: yaml.Node, key: str, usual: Any) -> Any:
        if is_dataclass(usual):
            return self.changed(usual, self.entries(node, key, list(vars(usual))))
        is_text = isinstance(node, yaml.ScalarNode)
        match key:
            case "color" | "background" if is_text and re.fullmatch("#[0-9a-fA-F]{6}", node.value):
                return tuple(byte / 255 for byte in bytes.fromhex(node.value[1:]))
            case "color" | "background":
                demand = f'{key} needs [red, green, blue] from 0 to 1, or "#rrggbb" in quotes'
                return tuple(self.number(n, key) for n in self.items(node, range(3, 4), demand))
            case "azimuths":
                ends = self.items(node, range(2, 3), "azimuths needs [least, most]")
                return tuple(self.number(end, key) for end in ends)
            case "lights" if is_text:
                return LIGHTS[self.name(node, "set of lights", LIGHTS)]
            case "lights":
                demand = f"lights needs a name, or a list of at most {MOST_LIGHTS}"
                lights = self.items(node, range(MOST_LIGHTS + 1), demand)
                return tuple(self.value(light, "a light", Light()) for light in lights)
            case "bodies":
                names = self.items(node, range(1, MOST_CHARACTERS), "bodies needs a list of rods")
                for folder, rods in self.rods.items():
                    for name in names:
                        self.name(name, f"rod in {folder} named", rods)
                return tuple(name.value for name in names)
        return self.number(node, key)

    def changed(self, usual: Any, entries: dict[str, yaml.Node]) -> Any:
        values = {key: self.value(node, key, vars(usual)[key]) for key, node in entries.items()}
        return replace(usual, **values)

    def document(self) -> yaml.Node:
        with reading(self.path), self.path.open(encoding="utf-8-sig") as file:
            text = file.read(MOST_CHARACTERS + 1)
        if len(text) > MOST_CHARACTERS:
            raise BadInput(f"{self.path}: a look has at most {MOST_CHARACTERS:,} characters")
        try:
            node: yaml.Node | None = yaml.BaseLoader(text).get_single_node()
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise BadInput(f"{self.path}:{line}: it is not YAML: {error.problem}") from error
        except (yaml.YAMLError, RecursionError) as error:
            raise BadInput(f"{self.path}: it is not YAML: {error}") from error
        if node is None:
            raise BadInput(f"{self.path}:1: it is empty; start with a line such as preset: blond")
        return node


def read_look(name: str, rods: dict[Path, list[str]]) -> ChosenLook:
    """A preset, or else a file."""
    if name in PRESETS:
        return ChosenLook(PRESETS[name], {})
    if not Path(name).exists():
        raise BadInput(f"--hair {name}: there is no such file or preset; {advice(name, PRESETS)}")
    reader = Reader(Path(name), rods)
    entries = reader.entries(reader.document(), "a look", ["preset", *vars(PRESETS[USUAL_PRESET])])
    preset = entries.pop("preset", None)
    look = reader.changed(
        PRESETS[reader.name(preset, "preset", PRESETS) if preset else USUAL_PRESET], entries
    )
    return ChosenLook(look, reader.places)
