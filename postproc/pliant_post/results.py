"""Reads a folder of results, which a run may still be writing."""

import csv
import json
import math
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pliant_post.errors import BadInput
from pliant_post.files import reading

Numbers = NDArray[np.float64]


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


def read_history(folder: Path) -> dict[str, Numbers]:
    """The columns of history.csv, with NaN for an empty cell."""
    path = result_file(folder, "history.csv")
    numbers = array("d")
    with reading(path), path.open(encoding="utf-8-sig") as file:
        # A line without its end is still being written, and its last number may lack digits.
        rows = csv.reader(line for line in file if line.endswith("\n"))
        names: list[str] = next(rows, [])
        for row in filter(None, rows):
            if len(row) != len(names):
                raise BadInput(f"{path}:{rows.line_num}: {len(row)} cells for {len(names)} columns")
            try:
                numbers.extend([float(cell) if cell else math.nan for cell in row])
            except ValueError as error:
                raise BadInput(f"{path}:{rows.line_num}: {error}") from error
    if not numbers:
        raise BadInput(f"{path} has no rows yet")
    return dict(zip(names, np.frombuffer(numbers).reshape(-1, len(names)).T, strict=True))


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
