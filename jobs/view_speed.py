"""Times `pliant-post view` in headless Chromium, while the mouse leads a vertex round a loop.

It prints the table of docs/view.md, and exits 1 if a scene shows under 30 new states a second.
"""

import argparse
import math
import sys
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from browser import Browser
from viewers import Relay, start_viewer, until

INPUT = Path(__file__).resolve().parent.parent / "input"
GRABS = {"live_cloth": 30, "live_solid": -1}  # a free corner, among the points of the surface
WINDOW = 960, 600
SETTLING = 2  # seconds of the scene before the grab
LOOP, PERIOD = (90, 45), 2  # its half axes in pixels, and seconds
POSE = 760, 230  # of the pointer in a picture
MOUSE_RATE = 60
LEAST_RATE = 30
HEADINGS = (
    "Scene",
    "Round trip",
    "New states that arrive",
    "New states drawn",
    "Times real time",
    "Delay: median",
    "95th percentile",
    "The vertex moves",
)


def lead(browser: Any, point: int, seconds: float) -> float:
    """Gives how far across the window the vertex goes, as a share of the pointer's way."""
    browser.element("play").click()  # so that the vertex waits to be caught
    browser.until_phase("paused")
    start = browser.place_of(point % len(browser.points()))
    browser.press(start)
    held = browser.ask("viewer.pointer.held.point")
    browser.ask("viewer.link.send('play')")
    browser.until_phase("running")
    across: list[float] = []
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < seconds:
        angle = 2 * math.pi * elapsed / PERIOD
        browser.move(start + np.multiply(LOOP, [math.sin(angle), math.cos(angle) - 1]))
        if elapsed > (len(across) + 0.5) * PERIOD / 2:
            across.append(browser.place_of(held)[0])
        time.sleep((began - time.monotonic()) % (1 / MOUSE_RATE))
    return float(np.abs(np.diff(across)).mean() / (2 * LOOP[0]))


def per_second(records: list[dict[str, float]], amount: float) -> float:
    return 1000 * amount / (records[-1]["at"] - records[0]["at"])


def measure(browser: Any, name: str, round_trip: int, options: argparse.Namespace) -> float:
    """Prints a row, and gives its rate of states drawn."""
    settings = [f"--set={setting}" for setting in ("time.end=1000", *options.set)]
    with ExitStack() as stack:
        viewer = stack.enter_context(start_viewer(INPUT / f"{name}.yaml", *settings))
        stack.callback(viewer.terminate)
        url = viewer.url
        if round_trip:
            url = stack.enter_context(closing(Relay(url, round_trip / 2000))).url
        browser.open(url)
        until(lambda: browser.ask("viewer.state.time") >= SETTLING)
        share = lead(browser, GRABS[name], options.seconds)
        meter = browser.ask("viewer.meter")
        if options.pictures and round_trip == options.round_trips[0]:
            browser.move(POSE)
            time.sleep(2)
            browser.picture().save(options.pictures / f"{name}.png", optimize=True)
        browser.release((0, 0))
    arrivals, drawings = meter["arrivals"], meter["drawings"]
    rates = [per_second(records, len(records) - 1) for records in (arrivals, drawings)]
    delays = np.percentile([record["delay"] for record in meter["delays"]], (50, 95))
    cells = [
        f"`{name}`",
        f"{round_trip} ms",
        *(f"{rate:.0f}/s" for rate in rates),
        f"{per_second(arrivals, arrivals[-1]['time'] - arrivals[0]['time']):.2f}",
        *(f"{delay:.0f} ms" for delay in delays),
        f"{100 * share:.0f} %",
    ]
    print("|", " | ".join(cells), "|", flush=True)
    return rates[1]


def main() -> int:
    parser = argparse.ArgumentParser("jobs/view_speed", description=__doc__)
    add = parser.add_argument
    add("--scenes", nargs="+", choices=GRABS, default=list(GRABS))
    add("--round-trips", nargs="+", type=int, default=[0, 100], metavar="MS", help="to add (0 100)")
    add("--seconds", type=int, choices=range(2, 31), default=10, metavar="N", help="2 to 30 (10)")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="as in `pliant run`")
    add("--pictures", type=Path, metavar="DIR", help="gets a picture of each scene's page")
    options = parser.parse_args()
    if options.pictures:
        options.pictures.mkdir(exist_ok=True)
    print("|", " | ".join(HEADINGS), "|\n" + "|---" * len(HEADINGS) + "|")
    with closing(Browser(*WINDOW)) as browser:
        rates = [
            measure(browser, name, round_trip, options)
            for name in options.scenes
            for round_trip in options.round_trips
        ]
    return int(min(rates) < LEAST_RATE)


if __name__ == "__main__":
    sys.exit(main())
