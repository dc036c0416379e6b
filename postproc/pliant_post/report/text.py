"""The words and tables of a report: how a run ended, what it said and cost, and its scene."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from pliant_post.errors import BadInput
from pliant_post.files import reading
from pliant_post.frames import opened
from pliant_post.report.page import in_pairs, remark, table, tag
from pliant_post.results import PHASES, Numbers, read_history, result_file, using_summary

MOST_WARNINGS = 100
MOST_ROWS = 40  # of a table: a sheet of paper holds them
MOST_LINES, LONGEST_LINE = 1000, 2200  # of a listing

STATUSES = {
    "finished": ("success", "Finished"),
    "stopped": ("warning", "Stopped before its end, with a checkpoint,"),
    "running": ("warning", "Still running, or killed. It was last seen"),
    "failed": ("error", "Failed"),
}
CELLS = {2: "segments", 3: "triangles", 4: "tets", 10: "quadratic tets"}
PHASE_LABELS = {
    "total": "all",
    "setup": "set-up",
    "stepping": "stepping",
    **{phase: f"\N{EM SPACE}{phase}" for phase in PHASES},
    "output": "output",
    "checkpoint": "\N{EM SPACE}checkpoints",
}


def counted(number: float, noun: str) -> str:
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def short_table(heads: Sequence[str], rows: Sequence[Sequence[str]], file: str) -> list[Element]:
    rest = [remark(f"{file} has {len(rows) - MOST_ROWS:,} more.")] if len(rows) > MOST_ROWS else []
    return [table(heads, rows[:MOST_ROWS]), *rest]


class Messages:
    """The warnings and errors of messages.txt, each once, with the jobs that gave it."""

    def __init__(self, folder: Path) -> None:
        path = folder / "messages.txt"
        self.is_kept = path.exists()
        self.job_count = 0
        self.jobs_of: dict[tuple[str, str], dict[int, None]] = {}
        self.last_error: str | None = None  # of the last job
        if self.is_kept:
            with reading(path), path.open(encoding="utf-8", errors="replace") as lines:
                for line in lines:
                    kind, _, text = line.rstrip("\n").partition(": ")
                    self.add(kind, text)

    def add(self, kind: str, text: str) -> None:
        if kind == "job":
            self.job_count, self.last_error = self.job_count + 1, None
        elif kind in ("warning", "error"):
            self.jobs_of.setdefault((kind, text), {})[self.job_count] = None
        if kind == "error":
            self.last_error = text

    def item(self, kind: str, text: str) -> Element:
        jobs = list(self.jobs_of[kind, text])
        source = f"job {jobs[0]}" if len(jobs) == 1 else f"{len(jobs)} jobs"
        ending = f" ({source} of {self.job_count})" if self.job_count > 1 else ""
        return tag("li", text, tag("span", ending, class_="remark"), class_=kind)

    def warnings(self) -> list[Element]:
        """With the errors that ended earlier jobs."""
        if not self.is_kept:
            return [remark("Unknown: the folder has no messages.txt.")]
        found = [message for message in self.jobs_of if message != ("error", self.last_error)]
        if not found:
            return [tag("p", "None.")]
        more = len(found) - MOST_WARNINGS
        rest = [remark(f"messages.txt has {more:,} more.")] if more > 0 else []
        return [tag("ul", *(self.item(*message) for message in found[:MOST_WARNINGS])), *rest]


def is_subdivided(folder: Path) -> bool:
    path = folder / "scene.yaml"
    with reading(path), path.open("rb") as lines:
        return any(line.startswith(b"# Its shells are subdivided") for line in islice(lines, 2))


def progress(folder: Path, summary: dict[str, Any]) -> tuple[float, float]:
    """The time and the steps. While a run goes on, its summary is only as new as its checkpoint."""
    if summary["status"] == "running":
        with suppress(BadInput, KeyError):  # The history's own section says what is wrong.
            history = read_history(folder, lambda name: name == "step")
            return history["time"][-1], history["step"][-1]
    return summary["time"], summary["steps"]


def outcome(folder: Path, summary: dict[str, Any] | None, messages: Messages) -> list[Element]:
    """A folder of modes has no summary."""
    if summary is None:
        return [tag("p", "Natural frequencies, and the shapes of their modes.")]
    with using_summary(folder):
        style, words = STATUSES[summary["status"]]
        time, steps = progress(folder, summary)
        text = f"{words} at t = {time:.6g}, after {counted(steps, 'step')}"
    text += f" in {messages.job_count} jobs." if messages.job_count > 1 else "."
    parts = [tag("p", text, class_=style)]
    if messages.last_error:
        parts.append(tag("p", messages.last_error, class_="error"))
    if (folder / "scene.yaml").exists() and is_subdivided(folder):
        parts.append(
            remark("The shells are subdivided. The history and cost are the coarse run's.")
        )
    return parts


def meshes(folder: Path) -> list[Element]:
    rows = []
    with opened(result_file(folder, "mesh.h5")) as file:
        for name, group in sorted(file.items(), key=lambda item: "obstacle" in item[1].attrs):
            (count, corners), kind = group["cells"].shape, group.attrs.get("obstacle")
            sizes = [f"{len(group['points']):,}", f"{count:,} {CELLS[corners]}"]
            is_meshed = kind in (None, "mesh")
            rows.append(
                [name, f"{kind} obstacle" if kind else "body", *(sizes if is_meshed else ["", ""])]
            )
    return short_table(["Name", "Kind", "Vertices", "Cells"], rows, "mesh.h5")


def frequency_tables(frequencies: Numbers) -> list[Element]:
    rows = [(str(mode), f"{value:.7g}") for mode, value in enumerate(frequencies, 1)]
    length = min(MOST_ROWS, (len(rows) + 1) // 2)
    parts = [rows[start : start + length] for start in range(0, len(rows), length)]
    return in_pairs([table(["Mode", "Hz"], part) for part in parts])


def costs(folder: Path, summary: dict[str, Any]) -> list[Element]:
    with using_summary(folder):
        steps, seconds = summary["steps"], summary["seconds"]
        if summary["status"] == "running" and steps == summary["first_step"]:
            return [remark("Unknown until the job writes a checkpoint, or ends.")]
        figures = [
            ("Newton iterations", f"{summary['newton']:,.0f}"),
            ("\N{EM SPACE}per step", f"{summary['newton'] / max(steps, 1):,.1f}"),
            ("Krylov iterations", f"{summary['krylov']:,.0f}"),
            ("\N{EM SPACE}per step", f"{summary['krylov'] / max(steps, 1):,.1f}"),
            ("Steps of the last job", f"{steps - summary['first_step']:,.0f}"),
            ("Its ranks × threads", f"{summary['ranks']} × {summary['threads']}"),
            ("Its largest rank's memory", f"{max(summary['peak_memory_mb']):,.0f} MB"),
            ("Its version of Pliant", str(summary["version"])),
        ]
        phases = [
            (label, f"{seconds[key]:,.2f}", f"{seconds[key] / (seconds['total'] or 1):.0%}")
            for key, label in PHASE_LABELS.items()
        ]
    return in_pairs(
        [
            table(["Steps", f"{steps:,.0f}"], figures),
            table(["Wall time of the last job", "Seconds", "Share"], phases),
        ]
    )


def listing(path: Path) -> list[Element]:
    """A text file, if it is there. Of a long one, both ends."""
    if not path.exists():
        return []
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = (
            line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}…\n" for line in file
        )
        start = list(islice(lines, MOST_LINES // 2))
        end = deque(enumerate(lines), MOST_LINES // 2)
    gap = [f"… {counted(end[0][0], 'more line')} in {path.name} …\n"] if end and end[0][0] else []
    return [tag("pre", "".join([*start, *gap, *(line for _, line in end)]))]
