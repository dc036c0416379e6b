"""Reads a folder of results, which a run may still be writing."""

import csv
import json
import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pliant_post.errors import BadInput, warn
from pliant_post.files import reading

Numbers = NDArray[np.float64]
Indices = NDArray[np.int64]
History = dict[str, Numbers]

PHASES = ("forces", "halo", "hessian", "solve", "contact")  # of stepping, in summary.json


def result_file(folder: Path, name: str) -> Path:
    if not folder.is_dir():
        fault = "is not a folder" if folder.exists() else "does not exist"
        raise BadInput(f"{folder} {fault}: name a folder that pliant run wrote")
    if not (folder / name).exists():
        raise BadInput(f"{folder} has no {name}: name a folder that pliant run wrote")
    return folder / name


def read_summary(folder: Path) -> dict[str, Any]:
    path = result_file(folder, "summary.json")
    with reading(path):
        text = path.read_text(encoding="utf-8-sig")
    try:
        summary = json.loads(text)
    except json.JSONDecodeError as error:
        raise BadInput(f"{path}:{error.lineno}: it is not JSON: {error.msg}") from error
    if not isinstance(summary, dict):
        raise BadInput(f"{path}:1: it is not the summary of a run")
    return summary


@contextmanager
def using_summary(folder: Path) -> Iterator[None]:
    """Blames summary.json for a key that it lacks, or a value of the wrong kind."""
    path = folder / "summary.json"
    try:
        yield
    except KeyError as key:
        raise BadInput(f"{path} lacks {key}: run the scene again") from key
    except (TypeError, ValueError, ZeroDivisionError) as error:
        raise BadInput(f"{path}: it is not the summary of a run") from error


def read_scene_as_run(folder: Path) -> Any:
    """All scalars stay text. In a path, what PyYAML would refuse becomes a question mark."""
    import yaml

    text = (folder / "scene.yaml").read_text(encoding="utf-8", errors="surrogateescape")
    return yaml.load(yaml.reader.Reader.NON_PRINTABLE.sub("?", text), yaml.BaseLoader)


def read_frequencies(folder: Path) -> Numbers | None:
    """Those of modes.csv, or None for a folder that is not of modes."""
    path = folder / "modes.csv"
    if not path.exists():
        return None
    with reading(path):
        _, *rows = path.read_text(encoding="utf-8-sig").splitlines() or [""]
    frequencies = []
    for line, row in enumerate(rows or [""], 2):
        try:
            frequencies.append(float(row.partition(",")[2]))
        except ValueError as error:
            raise BadInput(f"{path}:{line}: it is not a mode's number and frequency") from error
    return np.array(frequencies)


def whole_lines(lines: Iterable[str], path: Path) -> Iterator[str]:
    """A line without its end is being written or was cut off: its last number may lack digits."""
    for number, line in enumerate(lines, 1):
        if not line.endswith("\n"):
            warn(f"{path}:{number}: leaving out the last line, which is not complete")
            return
        yield line


def read_history(folder: Path, wanted: Callable[[str], bool] = lambda _: True) -> History:
    """The columns of history.csv. NaN is an empty cell, or one that is not wanted and not read."""
    path = result_file(folder, "history.csv")
    numbers = array("d")
    with reading(path), path.open(encoding="utf-8-sig") as file:
        rows = csv.reader(whole_lines(file, path))
        try:
            names: list[str] = next(rows, [])
            if names and "time" not in names:
                raise ValueError("there is no column 'time' among names parted by commas")
            read = [name == "time" or wanted(name) for name in names]
            for row in filter(None, rows):
                if len(row) != len(names):
                    raise ValueError(f"there are {len(row)} cells for {len(names)} columns")
                numbers.fromlist(
                    [float(cell) if cell else math.nan for cell in compress(row, read)]
                )
        except UnicodeDecodeError:
            raise
        except (ValueError, csv.Error) as error:
            raise BadInput(f"{path}:{rows.line_num}: {error}") from error
    if not numbers:
        raise BadInput(f"{path} has no rows yet")
    table = np.frombuffer(numbers).reshape(-1, sum(read))
    empty = dict.fromkeys(names, np.broadcast_to(np.nan, len(table)))
    return empty | dict(zip(compress(names, read), table.T, strict=True))


def run_labels(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of the folders' paths that tell them apart."""
    paths = [folder.resolve().parts for folder in folders]

    def label(parts: tuple[str, ...]) -> str:
        others = [other for other in paths if other != parts]
        length = 1
        while any(other[-length:] == parts[-length:] for other in others):
            length += 1
        return str(Path(*parts[-length:]))

    return [label(parts) for parts in paths]


def named_runs(folders: Sequence[Path], most: int) -> dict[str, Path]:
    """The folders by their labels. One that is given twice counts once."""
    if len(folders) > most:
        raise BadInput(f"{len(folders)} runs are more than the {most} that one picture holds")
    return dict(zip(run_labels(folders), folders, strict=True))


def default_output(folders: Sequence[Path], ending: str) -> Path:
    """A file in the working directory, named after the run if there is just one."""
    name = folders[0].resolve().name.removesuffix(".out") if len(folders) == 1 else "runs"
    return Path(f"{name}-{ending}")
