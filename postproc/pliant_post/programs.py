"""Other programs that work alongside this one, fed through a pipe."""

import shutil
from collections.abc import Sequence
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from typing import Self

from pliant_post.errors import Failure

# What each program belongs to, and its packages on Debian.
PROGRAMS = {
    "pvbatch": ("ParaView", "paraview python3-paraview"),
    "Xvfb": ("Xvfb", "xvfb xauth"),
    "xvfb-run": ("Xvfb", "xvfb xauth"),
    "xauth": ("Xvfb", "xvfb xauth"),
    "ffmpeg": ("ffmpeg", "ffmpeg"),
}


def require(programs: Sequence[str]) -> None:
    missing = [program for program in programs if not shutil.which(program)]
    if missing:
        products = dict(PROGRAMS[program] for program in missing)
        raise Failure(
            f"rendering needs {' and '.join(products)}, but the PATH has no {', '.join(missing)}; "
            f"on Debian: apt-get install {' '.join(products.values())}"
        )


def first_complaint(log: str) -> str:
    lines = [line.strip() for line in log.splitlines() if line.strip()]
    complaints = (line for line in lines if "ERR|" in line or "rror" in line)
    return next(complaints, lines[-1] if lines else "it gave no reason")


class Helper:
    """A program that ends when its input does, which happens however this one ends."""

    def __init__(
        self, name: str, command: Sequence[str], environment: dict[str, str] | None = None
    ) -> None:
        self.name = name
        self.log = TemporaryFile()  # noqa: SIM115
        # In a session of its own, since Ctrl-C would stop it before it has tidied up.
        self.process = Popen(
            command,
            stdin=PIPE,
            stdout=PIPE,
            stderr=self.log,
            env=environment,
            start_new_session=True,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self.log:
            self.process.communicate()
            if failure is None and self.process.returncode != 0:
                raise self.failure()

    def failure(self) -> Failure:
        code = self.process.wait()
        self.log.seek(0)
        reason = first_complaint(self.log.read().decode(errors="replace"))
        return Failure(f"{self.name} failed with status {code}: {reason}")

    def send(self, data: bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(data)
            self.process.stdin.flush()
        except BrokenPipeError:
            raise self.failure() from None

    def wait_for(self, answer: bytes) -> None:
        assert self.process.stdout
        if not any(line.endswith(answer) for line in self.process.stdout):
            raise self.failure()
