"""What a row of the benchmark's tables holds, and how it is judged."""

import math
import statistics
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field

from contestants import Measurement

AGREEMENT = 1e-5  # of the length of a probe's displacement


@dataclass(frozen=True)
class Round:
    pliant: Measurement
    peer: Measurement  # or whatever else Pliant is held against


def take_turns(name: str, repeats: int, run_both: Callable[[], Round]) -> list[Round]:
    rounds = []
    for number in range(1, repeats + 1):
        rounds.append(turn := run_both())
        times = f"{turn.pliant.seconds:.3g} s against {turn.peer.seconds:.3g} s"
        print(f"{name} {number} of {repeats}: {times}", flush=True)
    return rounds


def largest_difference(rounds: list[Round]) -> float:
    """Between the probes, as a share of the peer's. It is infinite if one is not a number."""
    shares = [
        math.dist(turn.pliant.probes[name], expected) / (math.hypot(*expected) or math.ulp(0))
        for turn in rounds
        for name, expected in turn.peer.probes.items()
    ]
    return max((math.inf if math.isnan(share) else share for share in shares), default=0)


def median_seconds(runs: Iterable[Measurement]) -> float:
    return statistics.median(run.seconds for run in runs)


def cost(runs: list[Measurement]) -> str:
    text = f"{median_seconds(runs):.2f} s, {max(run.memory_mb for run in runs):.0f} MB"
    if runs[0].crossings is None:
        return text
    return f"{text}, {max(run.crossing_count() for run in runs)} crossings"


@dataclass(frozen=True, kw_only=True)
class Outcome:
    name: str
    work: str
    rounds: list[Round] = field(default_factory=list)
    full_size: bool = True
    tolerance: float = AGREEMENT
    skipped: str = ""  # why, and what to do about it
    failed: str = ""

    def fault(self) -> str:
        if any(turn.pliant.crossing_count() for turn in self.rounds):
            return "CROSSES"
        if largest_difference(self.rounds) > self.tolerance:
            return "ANSWERS DIFFER"
        return "FAILED" if self.failed else ""

    def verdict(self) -> str:
        if self.skipped:
            return "skipped"
        return self.fault() or (self.grade() if self.full_size else "not full size")

    def grade(self) -> str:
        raise NotImplementedError

    def figure(self) -> float:
        raise NotImplementedError

    def cells(self) -> dict[str, str]:
        raise NotImplementedError

    def record(self) -> dict[str, object]:
        figure = self.figure() if self.rounds else None
        return {**asdict(self), "figure": figure, "verdict": self.verdict()}


@dataclass(frozen=True, kw_only=True)
class Race(Outcome):
    """Its figure is Pliant's speed-up over a peer."""

    peer: str
    must: float
    aim: float
    most_memory_mb: float | None = None
    most_memory_share: float | None = None  # of the peer's

    def memory_limit_mb(self) -> float:
        if self.most_memory_share:
            return self.most_memory_share * max(turn.peer.memory_mb for turn in self.rounds)
        return self.most_memory_mb or math.inf

    def figure(self) -> float:
        return statistics.median(turn.peer.seconds / turn.pliant.seconds for turn in self.rounds)

    def grade(self) -> str:
        if self.figure() < self.must:
            return "MISSED"
        if max(turn.pliant.memory_mb for turn in self.rounds) > self.memory_limit_mb():
            return "MISSED in memory"
        return "aim met" if self.figure() >= self.aim else "must met"

    def cells(self) -> dict[str, str]:
        rounds = self.rounds
        memory_limit = f", {self.most_memory_mb:g} MB" if self.most_memory_mb else ""
        if self.most_memory_share:
            memory_limit = f", {self.most_memory_share:.0%} of its memory"
        compared = rounds and rounds[0].peer.probes
        return {
            "Work": self.work,
            "Pliant": cost([turn.pliant for turn in rounds]) if rounds else "",
            "Peer": f"{self.peer}: {cost([turn.peer for turn in rounds])}" if rounds else self.peer,
            "Speed-up": f"{self.figure():.2f}x" if rounds else "",
            "Must": f"{self.must:g}x{memory_limit}",
            "Aim": f"{self.aim:g}x",
            "Difference": f"{largest_difference(rounds):.1e}" if compared else "",
            "Verdict": self.verdict(),
        }


@dataclass(frozen=True, kw_only=True)
class Overhead(Outcome):
    """Its figure is Pliant's time over a yardstick's, or with `in_seconds` beyond it."""

    yardstick: str
    most: float
    in_seconds: bool = False

    def figure(self) -> float:
        pairs = [(turn.pliant.seconds, turn.peer.seconds) for turn in self.rounds]
        return statistics.median(a - b if self.in_seconds else a / b for a, b in pairs)

    def grade(self) -> str:
        return "met" if self.figure() <= self.most else "MISSED"

    def cells(self) -> dict[str, str]:
        rounds, shown = self.rounds, ("{:+.2f} s" if self.in_seconds else "{:.2f}x").format
        theirs = f": {median_seconds(turn.peer for turn in rounds):.3g} s" if rounds else ""
        return {
            "Work": self.work,
            "Pliant": f"{median_seconds(turn.pliant for turn in rounds):.3g} s" if rounds else "",
            "Against": self.yardstick + theirs,
            "Cost": shown(self.figure()) if rounds else "",
            "At most": shown(self.most),
            "Verdict": self.verdict(),
        }
