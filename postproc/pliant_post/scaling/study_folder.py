"""A study's folder: its cases, and the settings that all of them share."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pliant_post.errors import BadInput
from pliant_post.files import reading, replacing
from pliant_post.results import read_summary

STUDY_FILE = "study.json"
# What a study writes, apart from its settings.
OWN_NAMES = re.compile(r"\d+x\d+-\d+(\.log|\.sh|\.job)?|scaling\.(png|csv)")

Settings = dict[str, Any]


@dataclass(frozen=True)
class Case:
    study: Path
    ranks: int
    threads: int
    repeat: int
    command: list[str]  # without a launcher

    @property
    def cores(self) -> int:
        return self.ranks * self.threads

    @property
    def name(self) -> str:
        return case_name(self.ranks, self.threads, self.repeat)

    def file(self, suffix: str = "") -> Path:
        return self.study / (self.name + suffix)

    def is_finished(self) -> bool:
        return has_finished(self.file())


def runs_inside(folder: Path) -> list[Path]:
    return sorted(summary.parent for summary in folder.glob("*/summary.json"))


def has_finished(run: Path) -> bool:
    return (run / "summary.json").exists() and read_summary(run).get("status") == "finished"


def has_finished_case(folder: Path) -> bool:
    return any(map(has_finished, runs_inside(folder)))


def case_name(ranks: int, threads: int, repeat: int) -> str:
    return f"{ranks}x{threads}-{repeat}"


def checksums(files: Iterable[Path]) -> dict[str, str]:
    def checksum(path: Path) -> str:
        with reading(path), path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return {str(path): checksum(path) for path in files}


def read_settings(folder: Path) -> Settings:
    path = folder / STUDY_FILE
    if not path.exists():
        return {}
    try:
        with reading(path):
            return dict(json.loads(path.read_text(encoding="utf-8-sig")))
    except (ValueError, TypeError) as error:
        raise BadInput(f"{path}: it is damaged; choose another folder with -o") from error


def refuse_other_settings(folder: Path, old: Settings, new: Settings) -> None:
    for key, value in new.items():
        if old.get(key) == value:
            continue
        difference = f"its {key} was {json.dumps(old.get(key))}, not {json.dumps(value)}"
        if key == "files":
            changed = min(path for path, _ in old.get(key, {}).items() ^ value.items())
            difference = f"{changed} has changed"
        raise BadInput(
            f"{folder} holds another study: {difference}; "
            "choose another folder with -o, or start again with --overwrite"
        )


def discard_if_changed(case: Case, settings: Settings) -> None:
    """For a case that has just run, in case someone edited the scene or started another study."""
    now = checksums(map(Path, settings["files"]))
    changed = [path for path in now if now[path] != settings["files"][path]]
    if read_settings(case.study) != settings:
        changed.append(str(case.study / STUDY_FILE))
    if changed:
        shutil.rmtree(case.file())
        raise BadInput(f"{changed[0]} has changed during the study, so {case.name} is dropped")


def remove_cases(folder: Path) -> None:
    for path in list(folder.glob("*")):
        if OWN_NAMES.fullmatch(path.name):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()


def write_settings(folder: Path, settings: Settings) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(folder / STUDY_FILE) as draft:
        draft.write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")
