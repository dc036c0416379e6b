"""What a page may ask for."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


def is_count(value: Any) -> bool:
    return type(value) is int and value >= 0


def is_between(low: float, high: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and low <= value <= high


def is_point(value: Any) -> bool:
    return type(value) is list and len(value) == 3 and all(map(is_between(-1e6, 1e6), value))


FORMS: dict[str, dict[str, Callable[[Any], bool]]] = {
    "receipt": {},
    "play": {},
    "pause": {},
    "step": {},
    "restart": {},
    "seek": {"frame": is_count},
    "colour": {"field": lambda value: type(value) is str},
    "speed": {"ratio": lambda value: value is None or is_between(1e-30, 1e30)(value)},
    "pull": {
        "scene": is_count,
        "part": is_count,
        "point": is_count,
        "target": is_point,
        "grip": is_between(1e-12, 1e12),
        "stamp": is_between(0, 1e15),
    },
    "release": {},
}


@dataclass(frozen=True)
class Command:
    name: str  # one of FORMS; or "join" or "leave", which the server gives for a page
    page: object
    values: dict[str, Any] = field(default_factory=dict)


def read_command(text: bytes, page: object) -> Command:
    """From [NAME, {all of its values}]. Anything else ends the connection."""
    try:
        name, values = json.loads(text)
        if all(is_valid(values[key]) for key, is_valid in FORMS[name].items()):
            return Command(name, page, values)
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise ConnectionError("this is not a command of the page")
