"""Chooses columns of history.csv, and shares them out among the panels of a plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatchcase

import numpy as np

from pliant_post.errors import BadInput
from pliant_post.results import History

ENERGIES = ("kinetic", "elastic", "gravitational", "contact")
DEFAULT_GROUPS = ("energies", "probes", "reactions", "poses")

# The group that selects a quantity, its name on an axis, and its columns. A * is an owner's name.
QUANTITIES = (
    ("energies", "energy", (*ENERGIES, "total")),
    ("probes", "displacement", ("*.u[xyz]",)),
    ("probes", "stress", ("*.s[xyz][xyz]",)),
    ("reactions", "force", ("*.f[xyz]",)),
    ("poses", "centre of mass", ("*.c[xyz]",)),
    ("poses", "orientation", ("*.q[wxyz]",)),
    ("moments", "moment", ("*.m[xyz]",)),
    ("momenta", "momentum", ("p[xyz]",)),
    ("momenta", "angular momentum", ("l[xyz]",)),
    ("solver", "iterations", ("newton", "krylov")),
)
GROUPS = (*dict.fromkeys(group for group, _, _ in QUANTITIES), "all")

MOST_LINES = 10  # in a panel: as many as there are distinct colours
FEW_OWNERS = 4  # of a quantity, so that each can have its own panel
NOISE = 1e-6  # of the largest component: Newton's usual tolerance


@dataclass(frozen=True)
class Column:
    name: str
    group: str
    quantity: str
    owner: str  # a probe, constraint, obstacle or body; empty for the whole scene
    component: str


@dataclass(frozen=True)
class Panel:
    title: str
    quantity: str
    lines: dict[str, str]  # each column's label


def describe(name: str) -> Column:
    owner, _, component = name.rpartition(".")
    for group, quantity, patterns in QUANTITIES:
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            return Column(name, group, quantity, owner, component)
    return Column(name, "all", component, owner, component)


def with_total(history: History) -> History:
    """The same columns, and the sum of the energies after them."""
    if not all(name in history for name in ENERGIES):
        return history
    energies = {name: history[name] for name in ENERGIES}
    return {**energies, "total": np.sum(list(energies.values()), axis=0), **history}


def peaks_of(histories: Sequence[History]) -> dict[str, float]:
    """The largest magnitude in each column over all runs, or -1 where there is no number."""
    peaks: dict[str, float] = {}
    for history in histories:
        for name, values in history.items():
            peak = np.max(np.abs(values), where=np.isfinite(values), initial=-1)
            peaks[name] = max(peaks.get(name, -1), float(peak))
    return peaks


def worth_showing(columns: Sequence[Column], peaks: dict[str, float]) -> list[Column]:
    """Those that are more than zero, and more than noise beside their fellow components."""
    largest: dict[tuple[str, str], float] = {}
    for column in columns:
        key = column.owner, column.quantity
        largest[key] = max(largest.get(key, 0), peaks[column.name])
    return [c for c in columns if peaks[c.name] > NOISE * largest[c.owner, c.quantity]]


def stands_for(word: str, column: Column) -> bool:
    body, _, copy = column.owner.rpartition(".")
    owners = (column.owner, body) if copy.isdecimal() else (column.owner,)
    return word in (column.group, *owners, "all") or fnmatchcase(column.name, word)


def is_needed(words: Sequence[str], name: str) -> bool:
    """The energies always are, for their total."""
    return name in ENERGIES or any(stands_for(word, describe(name)) for word in words)


def matching(word: str, columns: Sequence[Column]) -> list[Column]:
    found = [column for column in columns if stands_for(word, column)]
    if not found and word not in GROUPS:
        raise no_such_column(word, [column.name for column in columns] + list(GROUPS))
    return found


def no_such_column(word: str, names: Sequence[str]) -> BadInput:
    near = get_close_matches(word, names, n=1)
    cure = f"did you mean {near[0]}?" if near else "its first line has the names"
    return BadInput(f"history.csv has no column {word!r}; {cure}")


def select(words: Sequence[str], peaks: dict[str, float]) -> list[Column]:
    """The columns that the words ask for. One that is zero throughout must be named in full."""
    columns = {name: describe(name) for name in peaks}
    others = [column for name, column in columns.items() if name not in ("step", "time")]
    chosen = []
    for word in words:
        if word not in columns:
            chosen += worth_showing(matching(word, others), peaks)
        elif peaks[word] >= 0:
            chosen.append(columns[word])
    return list(dict.fromkeys(chosen))


def panels_of_quantity(quantity: str, columns: Sequence[Column]) -> list[Panel]:
    """A panel for each owner, or for each component where the owners are many."""
    by_owner = len({column.owner for column in columns}) <= FEW_OWNERS
    shared: dict[str, list[tuple[str, str]]] = {}
    for column in columns:
        title, label = column.owner, column.component
        if not by_owner:
            title, label = label, title
        shared.setdefault(title or quantity, []).append((column.name, label))
    return [
        Panel(title, quantity, dict(lines[start : start + MOST_LINES]))
        for start in range(0, len(columns), MOST_LINES)
        for title, lines in shared.items()
        if start < len(lines)
    ]


def one_each(columns: Sequence[Column]) -> list[Panel]:
    return [Panel(c.name, c.quantity, {c.name: c.component}) for c in columns]


def arrange(columns: Sequence[Column], run_count: int) -> list[Panel]:
    """Colour tells columns apart in one run. It tells several runs apart, a column to a panel."""
    if run_count > 1:
        return one_each(columns)
    quantities: dict[str, list[Column]] = {}
    for column in columns:
        quantities.setdefault(column.quantity, []).append(column)
    return [panel for item in quantities.items() for panel in panels_of_quantity(*item)]
