"""The failures that end a command with one line and no traceback."""

import sys


class Failure(Exception):
    """A fault of the system, such as a missing program."""

    exit_code = 1


class BadInput(Failure):
    """A fault of the command line or of a file that it names."""

    exit_code = 2


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
