"""Runs pliant-post as a user would, or inside the test where starting Python is all the cost."""

import os
import signal
import subprocess

from harness import PROGRAM
from pliant_post.cli import main

LAUNCHER = PROGRAM.with_name("pliant-post")


def launch(*arguments, launcher=LAUNCHER, cwd=None, expect=0, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    process = subprocess.run(
        [launcher, *map(str, arguments)],
        env=environment | variables,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert process.returncode == expect, process.stdout + process.stderr
    return process


def post(capsys, *arguments, expect=0):
    """What a command prints as warnings and errors."""
    handler = signal.getsignal(signal.SIGTERM)
    code = main(list(map(str, arguments)))
    signal.signal(signal.SIGTERM, handler)
    printed = capsys.readouterr().err
    assert code == expect, printed
    return printed


def refusal(capsys, *arguments, expect=2):
    (line,) = (
        line
        for line in post(capsys, *arguments, expect=expect).splitlines()
        if not line.startswith("warning: ")
    )
    assert line.startswith("error: ")
    return line
