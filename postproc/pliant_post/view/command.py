"""Shows a scene in a browser as it runs, or replays a folder of results."""

import argparse
import math
import shlex
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from pliant_post.errors import BadInput
from pliant_post.options import between, direction
from pliant_post.view.live import Live
from pliant_post.view.player import Player, Settings
from pliant_post.view.replay import Replay
from pliant_post.view.server import LOOPBACK, Server, serving
from pliant_post.view.source import Source

MOST_RANKS = 1024


def whole_between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {low} to {high}")
        return int(text)

    return number


def speed(text: str) -> float:
    return math.inf if text == "max" else between(1e-30, 1e30)(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", metavar="SCENE|DIR", type=Path, help="a scene to run, or the results of a run")
    add("--port", metavar="N", type=whole_between(0, 65535), default=0, help="(any that is free)")
    add("--paused", action="store_true", help="wait for Play")
    add("--speed", metavar="K", type=speed, help="times real time, or max (1)")
    add("--field", metavar="NAME", default="none", help="what colours the bodies at first")
    add("--up", metavar="X,Y,Z", type=direction, help="or an axis (against gravity)")
    add = parser.add_argument_group("for a scene").add_argument
    add("--set", metavar="KEY=VALUE", action="append", help="as for pliant run")
    add("--ranks", metavar="N", type=whole_between(1, MOST_RANKS), help="MPI ranks (1)")
    add = parser.add_argument_group("for results").add_argument
    add("--magnify", metavar="K", type=between(0, 1e15), help="scales displacements")


def open_source(arguments: argparse.Namespace) -> Source:
    path = arguments.path
    if not path.exists():
        raise BadInput(f"{path} does not exist: name a scene, or a folder that pliant run wrote")
    if path.is_dir():
        for option in ("set", "ranks"):
            if getattr(arguments, option) is not None:
                raise BadInput(f"--{option} is for a scene, and {path} is a folder of results")
        return Replay(path, 1 if arguments.magnify is None else arguments.magnify)
    if path.suffix in (".xdmf", ".h5"):
        raise BadInput(f"{path} is one file of a run's results: name their folder")
    if arguments.magnify is not None:
        raise BadInput(f"--magnify is for a folder of results, and {path} is a scene")
    return Live(path, arguments.set or [], arguments.ranks or 1)


def announce(server: Server) -> None:
    forward = f"{server.port}:{LOOPBACK}:{server.port}"
    tunnel = shlex.join(["ssh", "-N", "-L", forward, socket.gethostname()])
    print(f"Open {server.url}")
    print(f"From another machine, first run there: {tunnel}")
    print("Ctrl-C ends the viewer.", flush=True)


def run(arguments: argparse.Namespace) -> None:
    # As when the terminal or the SSH session closes.
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, lambda number, _: sys.exit(128 + number))
    with closing(open_source(arguments)) as source:
        source.restart()
        if arguments.field not in (known := [*source.fields, "none"]):
            fault = f"has no field {arguments.field!r}, only {', '.join(known)}"
            raise BadInput(f"{source.path} {fault}")
        pace = arguments.speed or source.natural_speed()
        player = Player(source, Settings(arguments.field, pace, arguments.paused, arguments.up))
        with serving(arguments.port, player.board, player.inbox.put) as server:
            announce(server)
            player.run()
