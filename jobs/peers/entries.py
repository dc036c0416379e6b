"""What a row of the benchmark is before it has run."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from contestants import BenchmarkError
from outcomes import Outcome, Round, take_turns


class Skipped(Exception):
    """The row needs something that the user did not give."""


@dataclass(frozen=True)
class Entry:
    blank: Outcome  # all but its rounds
    run_both: Callable[[], Round]
    repeats: int = 5

    def measure(self, repeats: int | None) -> Outcome:
        """A failure spoils this row alone, since the others may have taken long."""
        try:
            rounds = take_turns(self.blank.name, repeats or self.repeats, self.run_both)
        except Skipped as reason:
            return replace(self.blank, skipped=str(reason))
        except (BenchmarkError, OSError) as error:
            return replace(self.blank, failed=str(error))
        return replace(self.blank, rounds=rounds)
