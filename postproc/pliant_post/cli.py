"""The command line. NAME/command.py has add_arguments(parser) and run(arguments)."""

import argparse
import importlib
import re
import signal
import sys
from collections.abc import Callable
from io import TextIOWrapper
from types import ModuleType
from typing import Any, NoReturn, cast

from pliant_post.errors import BadInput, Failure

# Only the module of the command that is asked for gets imported.
COMMANDS = {
    "plot": "energies, probes and reactions against time",
    "render": "a picture or a video of the bodies, also shaded as hair",
    "report": "one HTML page about a run, which also prints",
    "export": "OBJ, PLY or VTU sequences, or animated glTF",
    "scaling": "tables and plots of how runs scale with ranks and threads",
    "view": "a scene as it runs, or its results, in a browser",
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)
        # What argparse takes for a value, not an option. Its own rule misses -1e5, -1,0,1 and -y.
        self._negative_number_matcher = re.compile(r"-(\.?\d|[xyz]$)")

    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}; see {self.prog} --help")


def usage() -> str:
    rows = "".join(f"  {name:<9}{purpose}\n" for name, purpose in COMMANDS.items())
    return (
        f"usage: pliant-post COMMAND DIR... [-o FILE]\n\n{rows}\n"
        "pliant-post COMMAND --help lists a command's options."
    )


def load_command(name: str) -> ModuleType:
    if name not in COMMANDS:
        raise BadInput(f"{name!r} is not a command; the commands are {', '.join(COMMANDS)}")
    return importlib.import_module(f"pliant_post.{name}.command")


def run_command(name: str, words: list[str]) -> None:
    command = load_command(name)
    parser = Parser(prog=f"pliant-post {name}", description=command.__doc__)
    command.add_arguments(parser)
    command.run(parser.parse_args(words))


def fail(message: str, exit_code: int) -> int:
    print("error:", " ".join(message.splitlines()), file=sys.stderr)
    return exit_code


def exit_code_of(work: Callable[[], None]) -> int:
    """A failure becomes one line."""
    try:
        work()
    except Failure as failure:
        return fail(str(failure), failure.exit_code)
    except ModuleNotFoundError as error:
        cure = "install it, or choose another Python with cmake -DPLIANT_PYTHON=PATH"
        return fail(f"{sys.executable} lacks the module {error.name}: {cure}", Failure.exit_code)
    except BrokenPipeError:  # As when the output goes to head.
        return 128 + signal.SIGPIPE
    except OSError as error:
        return fail(str(error), Failure.exit_code)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0


def main(words: list[str]) -> int:
    if not words:
        return fail(f"name a command: {', '.join(COMMANDS)}", BadInput.exit_code)
    if words[0] in ("-h", "--help", "help"):
        return exit_code_of(lambda: print(usage()))
    # A file's name need not be UTF-8, and most locales would have print() refuse it.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="surrogateescape")
    # Unwinding removes temporary files and ends the programs that were started.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return exit_code_of(lambda: run_command(words[0], words[1:]))
