"""The benchmark's tables, and the file of its raw figures."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from contestants import CORES
from machine import Limit
from outcomes import Outcome, Overhead, Race


def markdown_table(rows: list[dict[str, str]]) -> str:
    widths = {title: max(len(title), *(len(row[title]) for row in rows)) for title in rows[0]}
    heading = [{title: title for title in widths}, {title: "-" * widths[title] for title in widths}]
    return "\n".join(
        "| " + " | ".join(row[title].ljust(width) for title, width in widths.items()) + " |"
        for row in heading + rows
    )


@dataclass
class Report:
    hardware: dict[str, object]
    arguments: list[str]
    outcomes: list[Outcome] = field(default_factory=list)
    limits: list[Limit] = field(default_factory=list)

    def of_kind(self, kind: type[Outcome]) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, kind)]

    def save(self, path: Path) -> None:
        record = {
            "date": datetime.now().astimezone().isoformat(timespec="seconds"),
            "hardware": self.hardware,
            "arguments": self.arguments,
            "races": [outcome.record() for outcome in self.of_kind(Race)],
            "overheads": [outcome.record() for outcome in self.of_kind(Overhead)],
            "limits": [asdict(limit) for limit in self.limits],
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")

    def show(self) -> None:
        races = [o.cells() for o in self.of_kind(Race)]
        tables = {
            "Median time (of stepping, unless stated) and peak memory": races,
            "Median overheads": [o.cells() for o in self.of_kind(Overhead)],
            "The best rates": [limit.cells() for limit in self.limits],
        }
        for title, rows in tables.items():
            if rows:
                print(f"\n{title}, on {CORES} cores of {self.hardware['cpu']}:\n")
                print(markdown_table(rows))
        for outcome in self.outcomes:
            if outcome.skipped:
                print(f"\nSkipped {outcome.name}: {outcome.skipped}.")

    def errors(self) -> list[str]:
        return [f"{o.name}: {o.failed or o.fault().lower()}" for o in self.outcomes if o.fault()]
