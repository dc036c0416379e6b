"""Which moments of the runs are shown."""

from collections.abc import Sequence

import numpy as np

from pliant_post.errors import BadInput
from pliant_post.results import Numbers

ROUND_OFF = 1e-9  # of the last time


def merge_times(runs: Sequence[Numbers]) -> Numbers:
    """The times of the run with the most frames, extended by those of the others at either end."""
    merged, *others = sorted(runs, key=len, reverse=True)
    for times in others:
        slack = ROUND_OFF * times[-1]
        before, after = times[times < merged[0] - slack], times[times > merged[-1] + slack]
        merged = np.concatenate([before, merged, after])
    return merged


def by_frame(times: Numbers, text: str) -> Numbers:
    """For N or FIRST:LAST[:STEP], both ends included. Negative numbers count from the end."""
    try:
        numbers = [int(part) if part else None for part in text.split(":")]
        first, last, step = numbers + [None] * (3 - len(numbers))
    except ValueError:
        raise BadInput(f"--frame {text}: give a whole number, or FIRST:LAST[:STEP]") from None
    if any(not -len(times) <= number < len(times) for number in (first or 0, last or 0)):
        raise BadInput(f"--frame {text}: the frames go from 0 to {len(times) - 1}")
    if step is not None and step < 1:
        raise BadInput(f"--frame {text}: the step must be at least 1")
    if len(numbers) == 1:
        last = first
    return times[first : None if last in (None, -1) else (last or 0) + 1 : step]


def by_time(times: Numbers, text: str) -> Numbers:
    """For T, the nearest frame. For FROM:TO, those between."""
    slack = ROUND_OFF * times[-1]
    try:
        if ":" in text:
            start, end = text.split(":")
            low, high = float(start or "-inf"), float(end or "inf")
            return times.compress((low - slack <= times) & (times <= high + slack))
        time = float(text)
    except ValueError:
        raise BadInput(f"--time {text}: give a number, or FROM:TO") from None
    inside = times[0] - slack <= time <= times[-1] + slack
    return times[[np.argmin(np.abs(times - time))] if inside else []]


def choose_times(times: Numbers, frame: str | None, time: str | None, video: bool) -> Numbers:
    if frame is not None:
        option, chosen = f"--frame {frame}", by_frame(times, frame)
    elif time is not None:
        option, chosen = f"--time {time}", by_time(times, time)
    else:
        return times if video else times[-1:]
    if len(chosen) == 0:
        span = f"{len(times)}, from t = {times[0]:.12g} to {times[-1]:.12g}"
        raise BadInput(f"{option} selects no frame; there are {span}")
    if len(chosen) > 1 and not video:
        raise BadInput(f"{option} selects {len(chosen)} frames: name one, or write an .mp4")
    return chosen
